"""A month of work, from the first note to long-term memory."""

import time

import pytest
from support.transcript_hosts import say

RULES = (
    "Check the gauge clock before importing readings",
    "Before an import of readings, always check the clock of the gauge",
    "Never import readings until the gauge clock is checked",
)


@pytest.fixture
def go_to(monkeypatch):
    """Turns the calendar that daily notes go by."""
    real = time.strftime

    def turn(day):
        moment = time.strptime(f"2026-03-{day:02} 10:00", "%Y-%m-%d %H:%M")
        monkeypatch.setattr(time, "strftime", lambda form, given=moment: real(form, given))

    return turn


def test_a_month_of_notes_drafts_and_promotions(scratch, project, go_to):
    earlier = {}

    def on(day):
        for path, data in earlier.items():
            assert path.read_bytes().startswith(data), path
        earlier.update({path: path.read_bytes() for path in scratch.root.glob("memory/daily_logs*/*.md")})
        go_to(day)

    def first(question):
        hit = project.recall(question)[0]
        return hit.layer, hit.id, hit.date

    on(2)
    cache = project.note("预报缓存", conclusion="预报缓存十分钟", why="页面只读").entry
    project.note("Import lag", conclusion="The lag came from drift", rules=[RULES[0]])
    on(9)
    retries = project.note("Upload retries", conclusion="Uploads retry three times", rules=[RULES[1]]).entry
    on(16)
    corrected = project.note("预报缓存", conclusion="改为缓存一小时", supersedes=cache.id).entry
    rule = project.note("Doubled rows", conclusion="Rows were doubled by a reset", rules=[RULES[2]]).entry
    on(23)
    reply = "Done. We decided to store sluice logs in Parquet instead of CSV, because the monthly query got ten times faster. All tests pass."
    say(
        "claude-code",
        scratch.root,
        "Move the sluice logs to a faster format",
        reply,
        "The lighthouse keeper is away",
        "Noted.",
    )
    (draft,) = project.backfill()
    assert project.backfill() == []
    assert first("how did we decide to store sluice logs?")[:2] == ("backfill", draft.id)
    accepted = project.accept(draft.id)[0]
    on(30)
    (candidate,) = project.candidates()
    made = [project.promote(candidate.entry.id, to=layer).entry for layer in ("L1", "L2", "L3", "adr")]
    on(31)

    assert candidate.entry.id == rule.id
    assert [entry.layer for entry in made] == ["rules", "facts", "sop", "adr"]
    assert (
        first("之前预报缓存是怎么定的？")
        == first("为什么缓存十分钟？")
        == ("daily", corrected.id, "2026-03-16")
    )
    assert first("what did we decide about upload retries?") == ("daily", retries.id, "2026-03-09")
    assert first("how did we decide to store sluice logs?") == ("daily", accepted.id, "2026-03-23")
    assert first("why were rows doubled?") == ("daily", rule.id, "2026-03-16")
    assert project.recall("gauge clock", layers=["rules"])[0].id == made[0].id
    for question in (
        "when did I say the lighthouse keeper is away?",
        "sluice logs verbatim",
        "sluice logs 原话",
    ):
        assert first(question)[::2] == ("raw", "2026-03-14")
    for question in ("what were we just doing?", "我们刚才在做什么？"):
        assert "lighthouse" in project.recall(question)[0].text


def test_a_question_that_a_record_answers_never_opens_the_transcripts(scratch, project, home):
    say("claude-code", scratch.root, "Which buoy colour?", "Red, I think.")
    project.record("Which buoy colour?", chosen="Red", by="human")
    assert [hit.layer for hit in project.recall("buoy colour")] == ["journal"]
    assert not (home / ".cache/whyso").exists()
    exchange = project.recall("buoy colour", raw=True)[0]
    assert (exchange.layer, project.show(exchange.id).entry.text) == ("raw", exchange.text)
