import subprocess
import sys

import pytest

from whyso import RefusedError, UsageError

CALL = {"chosen": "5m", "why": "The page is read-only", "reversible": True}


@pytest.mark.parametrize(
    ("facts", "verdict"),
    [
        ({"in_spec": True}, "skip"),
        ({"in_spec": True, "risks": ["spend"]}, "escalate"),
        ({"risks": ["data-loss"], "evidence": ["issue #4"]}, "escalate"),
        ({"reversible": False, "evidence": ["issue #4"]}, "escalate"),
        ({"evidence": ["issue #4"], "impact": "large"}, "decide"),
        ({}, "assume"),
        ({"impact": "large"}, "escalate"),
        ({"reversible": False, "by": "human"}, "decide"),
    ],
)
def test_the_first_matching_rule_gives_the_verdict(project, facts, verdict):
    recorded = project.record("How long?", **CALL | facts)
    states = {"skip": [], "decide": ["applied"], "assume": ["assumed"], "escalate": ["escalated"]}
    assert recorded.verdict == verdict
    assert [entry.state for entry in project.list()] == states[verdict]


@pytest.mark.parametrize(
    "evidence",
    [
        "https://example.com/a",
        "#41",
        "OPS-12",
        "src/cache.py:12",
        "manual, section 4",
        "手册第 4 节",
        "见src/cache.py",
        "README §Caching",
        "官方 doc 段落 4.1",
        "《接口规范》4.2节",
        "工单 12345",
        "RFC 9110 section 15.5 says that a 404 is cacheable",
        "see #41 for the crash",
        "OPS-12 (the outage's postmortem)",
        "the limit is set in src/cache.py",
    ],
)
def test_what_can_be_looked_up_is_evidence(scratch, project, evidence):
    scratch.write("src/cache.py", "")
    assert project.record("How long?", **CALL, evidence=[evidence]).verdict == "decide"


@pytest.mark.parametrize(
    "evidence",
    [
        "it feels right",
        "感觉更好",
        "src/missing.py",
        "best practice for UTF-8",
        "3fv8w1tc",
        "it is the #1 choice",
        "ISO-8601 feels nicer",
        "/etc/passwd",
        "ed25519 is modern",
        "colour #333 is pretty",
        "ISO-8601 looks nice",
        "table 2 looks better",
        "we use https:// everywhere",
        "no evidence at all (not even in src/cache.py)",
        "commit 3fa9c1e",
        "ADR-999",
        "docs/missing.md, section 4",
        "DECISIONS.md",
        "我觉得第 3 章不错",
    ],
)
def test_a_feeling_a_scrap_or_a_missing_source_is_not_evidence(scratch, project, evidence):
    scratch.write("src/cache.py", "")
    scratch.write("DECISIONS.md", "")
    assert project.record("How long?", **CALL, evidence=[evidence]).verdict == "assume"


def test_an_entry_is_evidence_only_while_it_is_settled_and_in_force(project):
    def verdict(question, entry):
        return project.record(question, **CALL, evidence=[f"as in {entry.id}"]).verdict

    earlier = project.record("Which store?", **CALL).entry
    assert verdict("How long?", earlier) == "assume"
    project.confirm(earlier.id)
    assert verdict("Which port?", earlier) == "decide"
    project.revise(earlier.id, chosen="A file")
    assert verdict("Which font?", earlier) == "assume"


def test_a_commit_or_an_adr_is_evidence_if_it_is_there_and_in_force(repository, project):
    repository.write("docs/adr/0001-old.md", "# 1. Tar\n\n## Status\n\nDeprecated\n")
    repository.write("docs/adr/0002-new.md", "# 2. Paint\n\n## Status\n\nAccepted\n")
    commit = repository.git("rev-parse", "HEAD")[:12]
    given = [
        f"commit {commit}",
        "ADR 2",
        "docs/adr/0002-new.md",
        "commit 0000000",
        "ADR-1",
        "docs/adr/0001-old.md",
    ]
    verdicts = [project.record(f"Q{n}?", **CALL, evidence=[each]).verdict for n, each in enumerate(given)]
    assert verdicts == ["decide"] * 3 + ["assume"] * 3


def test_a_risk_from_the_settings_escalates_and_an_unknown_one_is_refused(scratch, project):
    with pytest.raises(UsageError, match="data-loss"):
        project.record("Publish?", **CALL, risks=["legal"])
    scratch.write(".whyso/config.toml", 'risks = ["legal"]')
    assert project.record("Publish?", **CALL, risks=["legal"]).verdict == "escalate"


def test_an_escalation_keeps_the_suggestion_apart_and_stops_the_shell(scratch):
    entry = scratch.json("record", "Drop the table?", "--chosen", "Yes", "--irreversible", status=3)
    assert (entry["fields"]["Chosen"], entry["fields"]["Proposed"]) == ("—", "Yes")
    assert scratch.read("DECISIONS.md").startswith("<!-- AI-maintained, append-only -->\n\n## ")


def test_skip_writes_nothing(scratch):
    assert scratch.json("record", "Which port?", "--in-spec") == {"verdict": "skip"}
    assert not list(scratch.root.iterdir())


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["--chosen", "5m", "--why", "x"], "--reversible"),
        (["--chosen", "5m", "--reversible"], "--why"),
        (["--why", "x", "--reversible"], "--chosen"),
        (["--reversible", "--irreversible"], "not allowed"),
    ],
)
def test_a_missing_fact_is_named(scratch, arguments, named):
    assert named in scratch.json("record", "How long?", *arguments, status=2)["error"]


def test_submitting_one_decision_five_times_leaves_one_entry(project):
    spellings = ["How long?", "how long", "How  long ?", "How long？", "How long?"]
    assert len({project.record(question, **CALL).entry.id for question in spellings}) == 1
    assert len(project.list()) == 1


def test_a_retry_of_an_approved_choice_is_decided(project):
    project.answer(project.record("Delete?", chosen="Yes", risks=["data-loss"]).entry.id, chosen="Yes")
    again = project.record("Delete?", chosen="Yes", risks=["data-loss"])
    assert (again.verdict, again.is_new) == ("decide", False)


def test_an_agent_cannot_get_round_an_escalation(project):
    waiting = project.record("Delete?", chosen="Yes", reversible=False).entry
    for extra in ({}, {"supersedes": waiting.id}, {"in_spec": True}, {"evidence": ["#4"]}):
        again = project.record("Delete?", **CALL, **extra)
        assert (again.verdict, again.entry.id) == ("escalate", waiting.id)
    assert project.record("Other words?", **CALL, supersedes=waiting.id).verdict == "escalate"
    assert len(project.list()) == 1


def test_a_ruling_stays_in_force_until_its_reopening_is_answered(project):
    ruling = project.record("How long?", chosen="1h", by="human").entry
    reopened = project.record("How long?", **CALL, supersedes=ruling.id)
    assert reopened.verdict == "escalate"
    assert project.show(ruling.id).entry.state == "applied"
    assert project.record("How long?", **CALL).entry.id == reopened.entry.id
    answer = project.answer(reopened.entry.id, chosen="30m")
    assert [(hit.id, hit.history) for hit in project.recall("long")] == [
        (answer.id, (ruling.id, reopened.entry.id))
    ]


def test_newly_stated_danger_is_no_retry(project):
    project.record("Prune the archive?", **CALL)
    assert project.record("Prune the archive?", **CALL, risks=["data-loss"]).verdict == "escalate"
    assert [entry.state for entry in project.review()] == ["escalated"]


def test_another_choice_needs_a_context_or_a_target(scratch, project):
    first = project.record("Which timeout?", **CALL).entry
    before = scratch.read("DECISIONS.md")
    with pytest.raises(RefusedError, match=f"`supersedes` {first.id}.*`context`"):
        project.record("Which timeout?", **CALL | {"chosen": "1h"})
    project.record("Which timeout?", **CALL, context="uploads")
    project.record("Which timeout?", **CALL | {"chosen": "1h"}, context="uploads")
    project.record("Which timeout?", **CALL | {"chosen": "2h"}, supersedes=first.id)
    assert [entry.state for entry in project.list()] == ["assumed", "assumed", "superseded", "superseded"]
    assert scratch.read("DECISIONS.md").startswith(before)


def test_a_ruling_from_a_shell_with_no_terminal_is_marked_as_relayed(scratch):
    entry = scratch.json("record", "Which font?", "--chosen", "Serif", "--by", "human")
    assert entry["fields"]["Decided-by"] == "human (relayed by agent)"


def _race(scratch, script):
    program = f"import sys, whyso\nproject, me = whyso.Project('.'), sys.argv[1]\n{script}"
    writers = [
        subprocess.Popen([sys.executable, "-c", program, str(number)], cwd=scratch.root)
        for number in range(8)
    ]
    assert [writer.wait() for writer in writers] == [0] * 8
    return scratch.json("list", "-n", "0")["entries"]


def test_eight_writers_leave_400_whole_entries(scratch):
    entries = _race(
        scratch, "for n in range(50): project.record(f'问题 {me}-{n}?', chosen='a', why='b', reversible=True)"
    )
    assert len({entry["id"] for entry in entries}) == len({entry["title"] for entry in entries}) == 400
    assert {entry["state"] for entry in entries} == {"assumed"}


def test_eight_writers_of_one_call_leave_one_entry(scratch):
    assert len(_race(scratch, "project.record('Same?', chosen='a', why='b', reversible=True)")) == 1
