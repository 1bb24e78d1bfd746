import pytest

from whyso import RefusedError
from whyso.base.entries import new_id
from whyso.formats import daily
from whyso.operations.promotion.promote import promote
from whyso.search.similarity import Groups

RULES = "memory/global_mem_insight.txt"
AGENT_RULES = "# [Global Memory Insight]\nL2: 现空\nL3: one_sop | two_sop\n| three.py\nL4: L4_raw_sessions/\n\n[RULES]\n1. 搜索: 先查"


def noted(scratch, day, topic, conclusion, **more):
    identity = new_id()
    text = daily.render(
        daily.Note(topic, conclusion, **more), identity, f"2026-03-{day:02} 10:00:00", chinese=False
    )
    path = f"memory/daily_logs/2026-03-{day:02}.md"
    scratch.write(path, (scratch.read(path) + "\n" if (scratch.root / path).exists() else "") + text)
    return identity


@pytest.mark.parametrize(
    "wordings",
    [
        (
            "Always run migrations on a copy of the database first",
            "Run database migrations against a copy before production",
            "Try each migration on a database copy before running it",
        ),
        ("导入前必须先校验时区", "每次导入数据之前都要校验时区", "先校验时区，再导入潮位"),
    ],
)
def test_a_rule_in_other_words_is_proposed_with_its_sources(scratch, project, wordings):
    conclusions = ("The index was rebuilt", "告警改用短信", "Stations have codes now")
    ids = [
        noted(scratch, day, "T", conclusions[day - 1], rules=(rule,)) for day, rule in enumerate(wordings, 1)
    ]
    noted(
        scratch,
        4,
        "Other",
        "Charts use metres",
        rules=("Run the linter before a commit", "发布前先备份数据库"),
    )
    (candidate,) = project.candidates()
    assert (candidate.to, [source.id for source in candidate.sources]) == ("L1", ids)
    assert not (scratch.root / RULES).exists()
    project.promote(candidate.entry.id, to="L1")
    assert scratch.read(RULES).split("[RULES]\n")[1].startswith(f"1. T: {wordings[2]} (source: {ids[2]}")
    assert project.candidates() == []
    with pytest.raises(RefusedError, match="already promoted"):
        project.promote(ids[0], to="L1")


def test_opposites_and_routine_reports_do_not_recur(scratch, project):
    noted(
        scratch,
        1,
        "A",
        "Fixed the login bug and all tests pass.",
        rules=("Always mock the network in unit tests",),
    )
    noted(
        scratch,
        2,
        "B",
        "Fixed the export bug and all tests pass.",
        rules=("Never mock the network in unit tests",),
    )
    assert project.candidates() == []


def test_one_day_superseded_entries_and_drafts_do_not_qualify(scratch, project):
    same = "Tide tables are stored in millimetres"
    ids = [noted(scratch, day, "Units", same, upgrade="L2" if day == 2 else "none") for day in (1, 1, 2)]
    scratch.write(
        "memory/daily_logs_backfill/2026-03-05.md",
        scratch.read("memory/daily_logs/2026-03-02.md").replace(ids[2], "1a111111"),
    )
    assert len(project.candidates()) == 2
    project.note("Units", conclusion="Feet after all", supersedes=ids[2])
    assumed = project.record("Units?", chosen=same, why="Simple", reversible=True).entry
    assert project.candidates() == []
    for identity in (ids[2], "1a111111", assumed.id):
        with pytest.raises(RefusedError):
            project.promote(identity, to="L2")


def test_facts_and_procedures_keep_the_pointers_in_step(scratch, project):
    scratch.write("agentmain.py", "")
    scratch.write(RULES, AGENT_RULES.replace("\n", "\r\n"))
    scratch.write(
        "memory/global_mem.txt", "# [Global Memory - L2]\n## [DB]\npassword: " + "kept9On" + "Purpose7"
    )
    identity = noted(scratch, 1, "Gauge port", "The gauge listens on 5020", decisions=("Ask the vendor",))
    shown = scratch.run("promote", identity, "--to", "L2").stdout
    project.promote(identity, to="L3")
    project.promote(identity, to="L1", text="Never assume port 502")
    assert "Purpose7" not in shown
    assert "Purpose7\n\n## [Gauge port]\nThe gauge listens on 5020" in scratch.read("memory/global_mem.txt")
    assert "- Ask the vendor" in scratch.read("memory/gauge_port_sop.md")
    expected = AGENT_RULES.replace("现空", "Gauge port").replace("three.py", "three.py | gauge_port_sop")
    assert scratch.read(
        RULES
    ) == f"{expected}\n2. Gauge port: Never assume port 502 (source: {identity})\n".replace("\n", "\r\n")
    assert project.recall("gauge port")[0].layer == "daily"


def test_generic_agent_gets_to_write_its_own_rules_first(scratch, project):
    scratch.write("agentmain.py", "")
    identity = noted(scratch, 1, "Port", "The gauge listens on 5020")
    project.promote(identity, to="L3")
    with pytest.raises(RefusedError, match="Start GenericAgent"):
        project.promote(identity, to="L1")
    assert not (scratch.root / RULES).exists()


def test_the_rules_file_never_passes_thirty_lines(scratch, project):
    full = "[RULES]\n" + "".join(f"{number}. A rule\n" for number in range(1, 30))
    scratch.write(RULES, full)
    identity = noted(scratch, 1, "Port", "The gauge listens on 5020")
    for layer in ("L1", "L2"):
        with pytest.raises(RefusedError, match="30 lines"):
            project.promote(identity, to=layer)
    assert scratch.read(RULES) == full
    assert not (scratch.root / "memory/global_mem.txt").exists()


def test_superseding_a_promoted_entry_names_the_stale_text(scratch, project):
    identity = noted(scratch, 1, "Port", "The gauge listens on 5020")
    project.promote(identity, to="L2")
    said = scratch.run("note", "Port", "--conclusion", "It is 80", "--supersedes", identity).stdout
    assert "stale" in said
    assert "memory/global_mem.txt" in said
    assert [entry["path"] for entry in scratch.json("promote")["stale"]] == ["memory/global_mem.txt"]


@pytest.mark.parametrize(
    ("name", "model", "new_name", "opening"),
    [
        (None, None, "docs/adr/0001-which-queue.md", "# 1. Which queue?\n\nDate: "),
        (
            "doc/adr/007-x.md",
            "# ADR-007: X\n\n* Status: old\n\n## Decision\n",
            "doc/adr/008-which-queue.md",
            "# ADR-008: Which queue?\n\n* Status: Accepted",
        ),
        (
            "adr/2020-01-01-x.md",
            "---\ntitle: X\n---\n## Context\n",
            "-which-queue.md",
            '---\ntitle: "Which queue?"\n---\n\n## Context',
        ),
    ],
)
def test_an_adr_follows_the_projects_style_and_is_one_decision_with_its_source(
    scratch, project, name, model, new_name, opening
):
    if name:
        scratch.write(name, model)
    source = project.record("Which queue?", chosen="A table", why="No new server", by="human").entry
    made = project.promote(source.id, to="adr").entry
    assert made.path.endswith(new_name)
    assert made.text.startswith(opening)
    assert "No new server" in made.text
    assert [(hit.id, hit.fields["Promoted to"]) for hit in project.recall("queue")] == [
        (source.id, made.path)
    ]
    with pytest.raises(RefusedError, match="already promoted"):
        project.promote(source.id, to="adr")


TWO_RULES = ("Run database migrations on a copy first", "Convert buoy times to UTC before storing them")


@pytest.mark.parametrize("to", ["L1", "L2", "L3"])
@pytest.mark.parametrize("text", ["", "Said quite otherwise"])
def test_each_of_a_notes_rules_is_offered_in_turn_and_written_as_offered(scratch, project, to, text):
    for day, conclusion in enumerate(("The index was rebuilt", "告警改用短信", "Stations have codes"), 1):
        noted(scratch, day, "T", conclusion, rules=TWO_RULES)
    first, second = project.candidates()
    assert (first.statement, second.statement, first.entry.id) == (*TWO_RULES, second.entry.id)
    for candidate, other, left in ((second, first, [first.statement]), (first, second, [])):
        given = {"to": to, "rule": candidate.rule, "text": text and f"{text} {candidate.rule}"}
        preview = promote(project, candidate.entry.id, **given, dry_run=True).changes[0].added
        made = promote(project, candidate.entry.id, **given).entry
        for written in (preview, made.text):
            assert (given["text"] or candidate.statement) in written
            assert other.statement not in written
        assert [each.statement for each in project.candidates()] == left


def test_a_note_nominated_for_l1_offers_the_rule_that_is_written(scratch, project):
    noted(scratch, 1, "Clock", "The buoy runs on local time", rules=TWO_RULES[1:], upgrade="L1")
    (candidate,) = project.candidates()
    assert candidate.statement == TWO_RULES[1]
    assert candidate.statement in project.promote(candidate.entry.id, to="L1").entry.text
    assert project.candidates() == []


def test_candidates_follow_each_change_and_read_only_new_notes(scratch, project, monkeypatch):
    def sources():
        return [[source.id for source in each.sources] for each in project.candidates()]

    same = "Tide tables are stored in millimetres"
    ids = [noted(scratch, day, "Units", same) for day in (2, 3)]
    assert sources() == [ids]
    added, add = [], Groups.add
    monkeypatch.setattr(Groups, "add", lambda groups, text: added.append(text) or add(groups, text))
    ids.insert(0, noted(scratch, 1, "Units", "We store the tide tables as millimetres"))
    assert (sources(), len(added)) == ([ids], 1)
    project.note("Units", conclusion="Feet after all", supersedes=ids[2])
    assert sources() == [ids[:2]]
    (scratch.root / "memory/daily_logs/2026-03-01.md").unlink()
    assert (sources(), len(added)) == ([], 2)
