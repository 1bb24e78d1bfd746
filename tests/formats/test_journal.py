import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import paths
from support.strategies import awkward_text

from whyso import Project, RefusedError
from whyso.formats import journal, kinds

SAMPLE = (paths.FIXTURES / "journal/DECISIONS.md").read_text(encoding="utf-8")
SAMPLE_STATES = [
    "amended",
    "assumed",
    "confirmed",
    "escalated",
    "superseded",
    "applied",
    "applied",
    "applied",
]
CALL = {"chosen": "五分钟", "why": "只读页面", "reversible": True}

FREE_FIELDS = [
    "Question",
    "Context",
    "Options considered",
    "Chosen",
    "Proposed",
    "Justification",
    "Evidence",
    "Ref",
]


@given(st.lists(st.fixed_dictionaries(dict.fromkeys(FREE_FIELDS, awkward_text)), min_size=1, max_size=3))
def test_rendering_then_parsing_returns_any_entry_unchanged(given_fields):
    closing = {"Decided-by": "agent (decide)", "Outcome": "applied", "Recorded": "2026-08-12T14:03:22+08:00"}
    written = [{"Id": f"{number}fv8w1tc", **fields, **closing} for number, fields in enumerate(given_fields)]
    text = "\n".join(journal.render(f"2026-08-12 — {fields['Question']}", fields) for fields in written)
    parsed = kinds.JOURNAL.parse(text, "DECISIONS.md", 1)
    assert [entry.fields for entry in parsed] == written
    assert {entry.state for entry in parsed} == {"applied"}


@pytest.mark.parametrize(
    "saved",
    [
        SAMPLE,
        "\ufeff" + SAMPLE,
        SAMPLE.replace("\n", "\r\n"),
        SAMPLE.replace("\n", "\r"),
        SAMPLE.replace(":**", "：**"),
        SAMPLE.replace(":**", "**:"),
        SAMPLE.replace("**Outcome:** assumed", "**OUTCOME:** Assumed").replace("**Chosen", "**chosen"),
        "A title\n\n" + SAMPLE.rstrip(),
    ],
    ids=["clean", "bom", "crlf", "cr", "wide-colon", "colon-outside", "case", "title-and-no-newline"],
)
def test_a_hand_written_journal_gets_its_states_however_it_was_saved(scratch, project, saved):
    scratch.write("DECISIONS.md", SAMPLE)
    clean_ids = [entry.id for entry in project.list()]
    scratch.write("DECISIONS.md", saved)
    assert [entry.state for entry in reversed(project.list())] == SAMPLE_STATES
    assert [entry.id for entry in project.list()] == clean_ids
    assert [entry.label or entry.date for entry in project.review()] == ["Q4", "2026-03-03"]
    assert project.recall("polling alerts")[0].label == "Q7"
    assert project.record("New?", **CALL).entry.text.startswith("## Q9 — ")
    assert scratch.read("DECISIONS.md").startswith(saved)


def test_appending_keeps_the_files_line_endings(scratch, project):
    scratch.write("DECISIONS.md", SAMPLE.replace("\n", "\r\n"))
    project.record("New?", **CALL | {"why": "one\ntwo"})
    assert "\n" not in scratch.read("DECISIONS.md").replace("\r\n", "")


def test_a_numbered_journal_cites_label_and_id(scratch, project):
    scratch.write("DECISIONS.md", SAMPLE)
    escalation = project.show("q4").entry
    assert project.answer("Q4", chosen="Move them").fields["Supersedes"].startswith(f"Q4 ({escalation.id})")
    assert project.show(f"Q4 ({escalation.id})").entry.state == "superseded"


def test_a_derived_id_survives_renumbering_a_new_ref_and_redaction(scratch, project):
    entry = "## Q{} — db — tradeoff\n\n**Question:** Login?\n**Chosen:** password: {}\n**Ref:** {}\n"
    scratch.write("DECISIONS.md", entry.format(1, "x9Kq" + "72mPzz", "a.py"))
    before = project.list()[0]
    scratch.write("DECISIONS.md", entry.format(5, before.choice.partition(": ")[2], "b.py"))
    assert "x9Kq" not in before.text
    assert project.list()[0].id == before.id


def test_a_repeated_hand_written_entry_has_an_id_of_its_own(scratch, project):
    entry = "## Q{} — db — tradeoff\n\n**Question:** Which?\n**Chosen:** This\n**Decided-by:** {}\n**Outcome:** {}\n"
    scratch.write("DECISIONS.md", entry.format(1, "agent", "assumed"))
    project.list()
    scratch.append(
        "DECISIONS.md", "\n" + entry.format(2, "human", "applied") + "**Supersedes:** Q1 — revised\n"
    )
    second, first = project.list()
    assert (first.state, second.state) == ("confirmed", "applied")
    assert first.id != second.id


def test_a_tear_at_any_byte_spoils_neither_the_entry_before_nor_the_next(scratch, project):
    first = project.record("第一个问题？", **CALL).entry
    start = len(scratch.read("DECISIONS.md").encode())
    project.record("第二个问题？", **CALL, supersedes=first.id)
    whole = scratch.read("DECISIONS.md").encode()
    for cut in range(start + 5, len(whole) - 1, 2):
        scratch.write("DECISIONS.md", whole[:cut])
        torn = "assumed" if b"(assum" in whole[start:cut] else "incomplete"  # it may be open, so it waits
        assert sorted(entry.state for entry in project.list()) == ["assumed", torn], whole[start:cut]
        project.record("第三个问题？", **CALL)
        entries = sorted(project.list(), key=lambda entry: entry.line)
        assert [entry.state for entry in entries] == ["assumed", torn, "assumed"], whole[start:cut]
        assert [journal.is_cut_short(entry) for entry in entries] == [False, True, False]
        assert scratch.read("DECISIONS.md").encode().startswith(whole[:cut])


def test_a_file_that_is_not_utf8_is_named_and_never_appended_to(scratch):
    damaged = "## 2026-01-01 — 缓存\n\n五分钟\n".encode("gbk")
    scratch.write("DECISIONS.md", damaged)
    scratch.write("docs/decisions.md", "## 2026-01-02 — Queue\n\nWe use a queue.\n")
    refusal = scratch.run("record", "New?", "--chosen", "a", "--by", "human", status=1)
    found = scratch.run("recall", "queue")
    assert "DECISIONS.md is not UTF-8" in refusal.stderr
    assert "DECISIONS.md is not UTF-8" in found.stderr
    assert "We use a queue" in found.stdout
    assert (scratch.root / "DECISIONS.md").read_bytes() == damaged


def test_free_form_entries_in_the_root_file_stay_a_log(scratch, project):
    scratch.write(
        "DECISIONS.md", "# Decisions\n\n## Use Postgres\n\nIt is known.\n\n## Drop Redis\n\nUnused.\n"
    )
    project.record("New?", **CALL)
    assert [entry.layer for entry in project.list()] == ["journal", "log", "log"]


def test_the_root_is_the_git_top_level(repository):
    repository.write("packages/web/index.js", "")
    Project(repository.root / "packages/web").record("New?", **CALL)
    assert "New?" in repository.read("DECISIONS.md")


def test_a_journal_that_links_out_of_the_project_is_left_alone(scratch, project, home):
    outside = home / "notes.md"
    outside.write_text("## 2026-01-01 — Private\n\nWords.\n")
    (scratch.root / "DECISIONS.md").symlink_to(outside)
    assert project.list() == []
    with pytest.raises(RefusedError, match="leads out of the project"):
        project.record("New?", **CALL)
    assert "New?" not in outside.read_text()


@pytest.mark.parametrize(
    ("outcome", "state"),
    [
        ("Implemented in 2.1", "applied"),
        ("rejected", "rejected"),
        ("reverted", "rejected"),
        ("not applied", "rejected"),
        ("pending review", "escalated"),
        ("待定", "escalated"),
        ("mothballed", "escalated"),
    ],
)
def test_an_outcome_that_is_not_plainly_applied_is_not_in_force(outcome, state):
    text = f"## 2026-01-02 — Which?\n\n**Chosen:** This\n**Decided-by:** agent\n**Outcome:** {outcome}\n"
    assert [entry.state for entry in kinds.JOURNAL.parse(text, "DECISIONS.md", 1)] == [state]


@pytest.mark.parametrize(
    ("intact", "damaged"),
    [
        ("## ", ""),
        ("## ", "### "),
        ("## ", "# "),
        ("**Recorded:**", "Recorded"),
        ("**Outcome:** escalated\n", ""),
    ],
)
@pytest.mark.parametrize("earlier", [[], ["Which hut?"]])
def test_a_damaged_escalation_stays_in_the_queue(scratch, project, intact, damaged, earlier):
    for question in earlier:
        project.record(question, chosen="North", why="Near", by="human")
    escalation = project.record("Paint the pier?", chosen="Yes", risks=["data-loss"]).entry
    text = scratch.read("DECISIONS.md")
    scratch.write("DECISIONS.md", text.replace(escalation.text, escalation.text.replace(intact, damaged)))
    assert [(entry.id, entry.state) for entry in project.review()] == [(escalation.id, "escalated")]


def test_a_format_example_is_no_entry(scratch, project):
    scratch.write(
        "DECISIONS.md", "格式示例：\n\n## YYYY-MM-DD — 标题\n**Question:** 问题\n**Chosen:** 选择\n"
    )
    assert project.list() == []
