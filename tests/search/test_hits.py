"""What a hit says: the sentence that matched, the reason, what was ruled out, and what came later."""

import json

import pytest

from whyso.formats import agent_text
from whyso.search.prompts import bearing_on

LOG = "docs/DECISIONS.md"
SUBJECTS = "invoices passwords releases backups fonts icons exports alerts tides buoys ropes sails".split()


def write(scratch, *entries):
    """Thirty-six unrelated entries, and then these, each a heading and its text."""
    others = [
        (f"2020-01-01 — {subject} {aspect}", f"The {aspect} of {subject} stay as agreed.")
        for subject in SUBJECTS
        for aspect in ("owners", "budgets", "schedules")
    ]
    scratch.write(LOG, "# Decisions\n\n" + "".join(f"## {a}\n\n{b}\n\n" for a, b in (*others, *entries)))


def told(project, prompt):
    with project.index.open():
        return bearing_on(project.index, prompt, 3)


def coverage(project):
    options = ["Codecov (an outside service)", "A local report"]
    return project.record(
        "How is coverage shown?", chosen=options[1], options=options, why="No account " * 60, by="human"
    ).entry


def test_a_ruled_out_option_leads_wherever_it_is_named(scratch, project):
    write(scratch)
    entry = coverage(project)
    lead = f"  Ruled out on {entry.date}: Codecov (an outside service)"
    assert scratch.run("recall", "can we add codecov?").stdout.split("\n")[3] == lead
    padding = "The pipeline has grown slow, and nobody reads what it prints. " * 40
    for prompt in ("Add Codecov to the pipeline", f"{padding}Upload the results to Codecov. {padding}"):
        (hit,) = told(project, prompt)
        assert agent_text.brief(hit, 40).split("\n")[1] == lead


def test_options_are_shown_as_ruled_out_even_when_not_named(scratch, project):
    coverage(project)
    assert "Ruled out: Codecov (an outside service)" in scratch.run("recall", "coverage").stdout


def test_a_task_finds_its_decision_and_a_chore_that_shares_one_name_does_not(scratch, project):
    text = "The tide-gauge client retries a timeout three times with backoff, then marks the station offline."
    write(scratch, ("2021-01-01 — Flaky stations", text))
    task = "Readings vanish at night whenever one station hits a timeout. Make the client retry before it gives up."
    assert [hit.title for hit in told(project, task)] == ["Flaky stations"]
    assert told(project, "The tide-gauge folder has a typo in its second heading. Please correct it.") == []


def test_cues_find_an_entry_in_other_words_and_are_never_shown(scratch, project):
    write(scratch)
    cues = ["pictures load slowly on phones", "图片加载太慢"]
    entry = project.note("Thumbnails", conclusion="Serve WebP at 480 px.", cues=cues).entry
    for question in ("why do pictures load slowly?", "图片为什么加载慢"):
        said = scratch.run("recall", question).stdout
        assert entry.id in said.split("\n")[2] and "phones" not in said and "太慢" not in said
    task = "Customers say that the pictures in the gallery load slowly on their phones. Speed that up."
    assert [hit.id for hit in told(project, task)] == [entry.id]


@pytest.mark.parametrize(
    "text",
    [
        "**Decision:** Use WebP for screenshots.\n\nThey come out a third smaller, so they cost fewer tokens.",
        "**Context:** PNG files cost too many tokens.\n\n**Decision:** Use WebP for screenshots.",
        "Screenshots are WebP. "
        + "The viewer shows them. " * 2
        + "We chose it because PNG costs more tokens.",
    ],
)
def test_a_hit_gives_the_reason_even_with_no_field_for_it(scratch, text):
    write(scratch, ("2021-01-01 — Screenshot format", text))
    said = scratch.run("recall", "why webp?").stdout
    assert "WebP" in said and "tokens" in said


def test_a_hit_shows_the_sentence_that_matched_when_its_fields_do_not(scratch, project):
    filler = "Nothing else changes for the crew. " * 30
    text = (
        f"**Decision:** One ferry.\n\n**Why:** Cost.\n\n{filler}In fog it waits at the lighthouse. {filler}"
    )
    write(scratch, ("2021-01-01 — Crossing", text))
    assert (
        project.recall("ferry in fog")[0].fields["Excerpt"].startswith("In fog it waits at the lighthouse.")
    )
    assert "Excerpt" not in project.recall("ferry cost")[0].fields


def test_later_holds_what_a_link_or_close_words_say_may_change_a_hit(scratch, project):
    write(
        scratch,
        ("D1 — Nightly archives", "Nightly archives go to tape."),
        ("D2 — Cloud archives", "Nightly archives no longer go to tape, as the drive wore out."),
        ("D3 — Lamp oil", "The lamp burns paraffin."),
        ("D4 — Electric light", "A bulb does the job."),
    )
    ids = {entry.label: entry.id for entry in project.list(n=0)}
    assert project.recall("nightly archives tape")[0].later == (ids["D2"],)
    scratch.run("annotate", "D4", "--supersedes", "D3")
    (hit,) = scratch.json("recall", "paraffin")["entries"]
    assert (hit["state"], hit["later"]) == ("applied", [ids["D4"]])
    for command in (("recall", "paraffin"), ("show", "D3")):
        assert f"Later: {ids['D4']} Electric light" in scratch.run(*command).stdout


def test_a_note_that_rests_on_an_overruled_entry_follows_the_ruling(project):
    assumed = project.record("How is quality set?", chosen="An env var", why="Tokens", reversible=True).entry
    note = project.note(
        "Picture sharpness", conclusion=f"Sharpness comes from the shell ({assumed.id})."
    ).entry
    assert "Rests on" not in project.recall("picture sharpness")[0].fields
    ruling = project.revise(assumed.id, chosen="A tool parameter", why="Desktop users have no shell")
    first, second = project.recall("picture sharpness")
    assert (first.id, second.id) == (ruling.id, note.id)
    assert second.fields["Rests on"] == f"{assumed.id}, which {ruling.id} overruled"
    later = project.note("Sharpness again", conclusion=f"{ruling.id} replaced {assumed.id}.").entry
    assert "Rests on" not in next(hit for hit in project.recall("sharpness") if hit.id == later.id).fields


@pytest.mark.parametrize(
    "title", ["A long title about the harbour and all else " * 4, "港口的一个很长的标题" * 12]
)
def test_a_search_with_no_answer_is_a_line_a_hit_and_under_500_bytes(scratch, title):
    write(scratch, *((f"2021-01-01 — {title} {n}", "About the harbour.") for n in range(20)))
    said = scratch.run(
        "recall", "does kubernetes schedule ingress rollouts in the harbour?", "-n", "20"
    ).stdout
    assert (
        said.startswith(("Nothing fits well", "没有很匹配的结果"))
        and "About the" not in said
        and len(said.encode()) < 500
    )


def test_a_hit_says_who_decided_and_an_unknown_status_as_written(scratch, project):
    project.record("Which rope?", chosen="Hemp", why="Cheap", reversible=True)
    project.record("Which sail?", chosen="Gaff", why="Tradition", by="human")
    scratch.write(
        "docs/adr/0001-mast.md", "# 1. One mast\n\nStatus: marinating\n\n## Decision\n\nOne mast.\n"
    )
    assert "an agent's call" in scratch.run("recall", "rope").stdout
    assert "an agent's call" not in (ruled := scratch.run("recall", "sail").stdout) and "rul" in ruled
    assert "“marinating”: not binding" in scratch.run("recall", "mast").stdout
    assert "marinating" in scratch.run("list").stdout


@pytest.mark.parametrize(
    ("text", "question"),
    [
        ("दिन में मौसम गरम रहता है", "मौसम"),
        ("हम स्वतंत्र सर्वर रखते हैं", "स्वतंत्र सर्वर?"),
        ("เพราะสำรองน้ำได้ง่าย", "สำรอง"),
        ("Поливаем теплицы ночью", "Почему теплица?"),
        ("Храним отчёты год", "отчет"),
        ("نستخدم الخوادم المحلية", "خوادم"),
        ("Le re\u0301sume\u0301 est court", "résumé"),
    ],
)
def test_other_scripts_are_found(scratch, project, text, question):
    write(scratch, ("2021-01-01 — Right", text), ("2021-01-02 — Other", "ฝนตก वर्षा дождь مطر"))
    assert [(hit.title, hit.weak) for hit in project.recall(question)][:1] == [("Right", False)]


def test_any_count_is_safe(scratch, project):
    write(scratch)
    assert (
        len(json.loads(scratch.run("recall", "ropes", "-n", 2_000_000_000, "--json").stdout)["entries"]) == 3
    )


def test_a_hit_repeats_nothing_that_its_other_lines_say(scratch, project):
    project.record(
        "Where do sessions go?", options=["SQLite", "Redis"], chosen="SQLite", why="Small", by="human"
    )
    project.record("What backs the login store?", chosen="Redis", why="It is fast", reversible=True)
    said = scratch.run("recall", "can we use redis for the login store?").stdout
    assert "Proposed: Redis" in said and ": Redis\n  Chosen: SQLite" in said and "Text:" not in said


@pytest.mark.parametrize("choice", ["PostgreSQL, because we need transactions.", "PostgreSQL."])
def test_no_text_is_shown_that_adds_nothing(scratch, choice):
    context = "## Context\n\nWe need a store.\n\n" if "because" in choice else ""
    adr = f"# 1. Choose a store\n\n## Status\n\nAccepted\n\n{context}## Decision\n\n{choice}\n"
    scratch.write("docs/adr/0001-store.md", adr)
    said = scratch.run("recall", "why postgresql?").stdout
    assert choice in said and "Text:" not in said


def test_a_word_of_the_title_names_no_option(project):
    options = ["changesets", "semantic-release"]
    project.record("Which release tool?", chosen="changesets", options=options, why="Known", by="human")
    assert agent_text.NAMED_OPTIONS not in project.recall("who does a release?")[0].fields
    assert project.recall("semantic-release")[0].fields[agent_text.NAMED_OPTIONS] == "semantic-release"


@pytest.mark.parametrize(("said", "is_later"), [("works well", False), ("is replaced by a table", True)])
def test_a_note_is_later_only_if_it_reports_a_change(scratch, project, said, is_later):
    write(scratch, ("2021-01-01 — Gauge cache", "The gauge cache is a file. One gauge cache is enough."))
    note = project.note("Gauge cache", conclusion=f"The gauge cache {said}.", why="We watched it for a week.")
    first = next(hit for hit in project.recall("gauge cache") if hit.layer == "log")
    assert first.later == ((note.entry.id,) if is_later else ())


def test_a_retracted_entry_is_no_answer_unless_it_is_asked_for(project):
    kept = project.record("Which queue?", chosen="SQS", why="Hosted", reversible=True).entry
    wrong = project.record("Which queue?", chosen="Kafka", why="Fast", reversible=True, supersedes=kept.id)
    project.retract(wrong.entry.id, why="Another project's")
    hits = project.recall("is the queue kafka?")
    assert [hit.id for hit in hits] == [kept.id, wrong.entry.id] and hits[1].weak
    assert not project.recall("kafka", states=["retracted"])[0].weak


def test_a_promoted_copy_is_not_among_what_a_hit_replaced(project):
    entry = coverage(project)
    project.promote(entry.id, to="adr")
    assert [(hit.id, hit.history) for hit in project.recall("coverage")] == [(entry.id, ())]


def test_a_notes_text_line_is_the_field_that_matched_and_never_its_template(project):
    project.note("Fonts", conclusion="Host them.", background="Schools block the CDN.", cues=["slow page"])
    assert project.recall("blocked in schools")[0].fields["Excerpt"] == "Schools block the CDN."
    for question in ("fonts", "slow page"):
        assert "Text:" not in agent_text.brief(project.recall(question)[0])
