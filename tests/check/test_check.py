"""Each rule of `check` fails when it should, and each allowed change passes."""

import json
from datetime import date

import pytest
from support.teamwork import (
    DAY,
    HEADER,
    TOKEN,
    daily_entry,
    decide,
    entry,
    join_team,
    register_driver,
    worktree,
)

from whyso.base.errors import RefusedError
from whyso.operations.check.rules import check
from whyso.operations.journal.rulings import answer, confirm, revise
from whyso.operations.merge.fold import merge
from whyso.operations.workspace import Workspace

FIRST, SECOND = entry(1, "cache", Ref="src/cache.py"), entry(2, "queue")
THIRD = entry(3, "new queue", Supersedes="Q2 — slow")
JOURNAL = HEADER + FIRST + SECOND + THIRD
LOG = "# 2026-08-12\n" + daily_entry("cache") + daily_entry("queue", "11:00:00")


@pytest.fixture
def branch(repository):
    """A feature branch, off a main that has a journal and a daily log."""
    repository.write("DECISIONS.md", JOURNAL)
    repository.write(DAY, LOG)
    repository.commit()
    repository.git("checkout", "-qb", "feature")
    return repository


def found(place, base="", severity="error"):
    return sorted({p.rule for p in check(Workspace(place.root), base) if p.severity == severity})


@pytest.mark.parametrize(
    ("path", "text", "rule"),
    [
        ("DECISIONS.md", JOURNAL.replace("plain cache", "fancy cache"), "entry-edited"),
        ("DECISIONS.md", JOURNAL + "And one more thing.\n", "entry-edited"),
        ("DECISIONS.md", JOURNAL.replace("Q2 — slow", "Q1 — slow"), "entry-edited"),
        ("DECISIONS.md", HEADER + SECOND + THIRD, "entry-removed"),
        ("DECISIONS.md", HEADER + "<!--\n" + FIRST + "-->\n" + SECOND + THIRD, "entry-removed"),
        ("DECISIONS.md", HEADER + SECOND + FIRST + THIRD, "entry-reordered"),
        (DAY, LOG.replace("cache holds", "cache fails"), "entry-edited"),
        (DAY, "# 2026-08-12\n" + daily_entry("cache"), "entry-removed"),
        (DAY, "# 2026-08-12\n" + daily_entry("queue", "11:00:00") + daily_entry("cache"), "entry-reordered"),
    ],
)
def test_tampering_fails_before_and_after_it_is_committed(branch, path, text, rule):
    branch.write(path, text)
    assert rule in found(branch)
    branch.commit()
    assert found(branch) == []
    assert rule in found(branch, "main")


def test_deleting_the_files_fails(branch):
    branch.git("rm", "-q", "DECISIONS.md", DAY)
    assert {p.path for p in check(Workspace(branch.root)) if p.rule == "entry-removed"} == {
        "DECISIONS.md",
        DAY,
    }


@pytest.mark.parametrize(
    "text",
    [
        JOURNAL + entry(4, "lock"),
        JOURNAL + "\n---\n" + entry(4, "lock"),
        JOURNAL.replace("src/cache.py", "src/store.py, 1a2b3c4"),
        HEADER + FIRST + SECOND + "**Ref:** src/queue.py\n" + THIRD,
        JOURNAL.replace("\n", "\r\n"),
        "\ufeff" + JOURNAL.rstrip(),
        "# Decisions\n\nRead these first.\n" + JOURNAL,
        HEADER + FIRST + entry(2, "lock") + entry(3, "queue") + entry(4, "new queue", Supersedes="Q3 — slow"),
    ],
    ids=["append", "rule", "ref", "new-ref", "crlf", "bom", "preamble", "renumbering"],
)
def test_allowed_changes_pass(branch, text):
    branch.write("DECISIONS.md", text)
    assert check(Workspace(branch.root), "main") == []


def test_renumbering_that_leaves_a_link_behind_fails(branch):
    branch.write("DECISIONS.md", HEADER + FIRST + entry(2, "lock") + THIRD + entry(4, "queue"))
    assert "entry-edited" in found(branch)


def test_the_base_is_where_the_branch_left_it(branch):
    branch.git("checkout", "-q", "main")
    branch.append("DECISIONS.md", entry(4, "lock"))
    branch.commit()
    branch.git("checkout", "-q", "feature")
    assert found(branch, "main") == []


def test_an_escalation_blocks_only_the_branch_that_added_it(branch):
    asked = decide(branch, "table to drop", risks=["data-loss"])
    assert (found(branch), found(branch, "main")) == ([], ["open-escalation"])
    branch.commit()
    assert (found(branch, "feature"), found(branch, "feature", "warning")) == ([], ["open-escalation"])
    answer(Workspace(branch.root), asked.id, chosen="none")
    assert check(Workspace(branch.root), "main") == []


@pytest.mark.parametrize("path", ["DECISIONS.md", DAY, "docs/adr/0001-use-redis.md", "memory/global_mem.txt"])
def test_a_secret_fails_even_if_the_base_had_it_and_is_never_shown(branch, path):
    branch.write(path, f"Deploy with {TOKEN}\n" + {"DECISIONS.md": JOURNAL, DAY: "\n" + LOG}.get(path, ""))
    branch.commit()
    done = branch.run("check", status=1)
    assert f"{path}:1: error" in done.stdout and "[secret]" in done.stdout
    assert TOKEN not in done.stdout + done.stderr


def test_a_secret_in_an_ignored_file_passes_and_so_does_a_redaction(branch):
    branch.write(".gitignore", "memory/global_mem.txt\n")
    branch.write("memory/global_mem.txt", f"## [Keys]\ntoken = {TOKEN}\n")
    branch.append("DECISIONS.md", entry(4, f"use of {TOKEN}"))
    branch.commit()
    branch.run("redact")
    assert found(branch) == []


FAULTS = {
    "dangling-supersedes": ("DECISIONS.md", JOURNAL + entry(4, "lock", Supersedes="Q9 — gone")),
    "rival-successors": ("DECISIONS.md", JOURNAL + entry(4, "other queue", Supersedes="Q2 — slow")),
    "conflict-marker": (
        "DECISIONS.md",
        JOURNAL + entry(4, "lock") + "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> x\n",
    ),
    "second-journal": ("packages/api/DECISIONS.md", HEADER + entry(1, "port")),
    "split-daily-log": ("memory/daily_logs/2026-08-13-cache.md", daily_entry("cache size")),
}


@pytest.mark.parametrize("rule", FAULTS)
def test_a_fault_of_form_is_an_error_until_the_base_has_it(branch, rule):
    branch.write(*FAULTS[rule])
    assert found(branch) == [rule]
    branch.commit()
    assert found(branch, "main") == [rule]
    assert (found(branch), found(branch, severity="warning")) == ([], [rule])


def test_a_split_log_may_be_moved_into_its_day(branch):
    path = "memory/daily_logs/2026-08-12-port.md"
    branch.write(path, daily_entry("port"))
    branch.commit()
    branch.git("rm", "-q", path)
    branch.append(DAY, daily_entry("port"))
    assert check(Workspace(branch.root)) == []


@pytest.mark.parametrize(
    ("said", "rules"), [("the old one", ["dangling-supersedes"]), ("(none)", []), ("—", [])]
)
def test_a_supersedes_must_name_an_entry_unless_it_is_a_placeholder(branch, said, rules):
    branch.append("DECISIONS.md", entry(4, "lock", Supersedes=said))
    assert found(branch) == rules


def test_a_merge_of_branches_that_disagree_on_order_is_no_tampering(branch):
    register_driver(branch)
    tips = {}
    for name in ("main", "feature"):
        branch.git("checkout", "-q", name)
        branch.append("DECISIONS.md", entry(4, f"{name} lock"))
        branch.commit()
        tips[name] = branch.git("rev-parse", "HEAD")
    for name, other in (("feature", tips["main"]), ("main", tips["feature"]), ("main", "feature")):
        branch.git("checkout", "-q", name)
        branch.git("merge", "--no-edit", other)
    assert found(branch, "feature") == []
    branch.write("DECISIONS.md", branch.read("DECISIONS.md").replace(FIRST + SECOND, SECOND + FIRST))
    branch.commit()
    assert found(branch, "feature") == ["entry-reordered"]


def test_a_merge_commit_cannot_hide_a_reordering(branch):
    branch.commit()
    branch.git("checkout", "-q", "main")
    branch.append("DECISIONS.md", entry(4, "lock"))
    branch.commit()
    branch.git("checkout", "-q", "feature")
    branch.git("merge", "--no-commit", "main")
    branch.write("DECISIONS.md", HEADER + entry(4, "lock") + FIRST + SECOND + THIRD)
    branch.commit()
    assert found(branch, "main") == ["entry-reordered"]


def test_a_free_form_log_in_a_package_is_no_second_journal(branch):
    branch.write("packages/api/DECISIONS.md", "# Notes\n\n## D-001 — Use gRPC\n\nIt streams.\n")
    branch.write("docs/DECISIONS.md", entry(1, "port"))
    assert found(branch) == []


def test_removing_the_target_of_an_old_link_is_an_error(branch):
    branch.write("docs/adr/0001-use-redis.md", "# 1. Use Redis\n\n## Status\n\nAccepted\n")
    revise(Workspace(branch.root), branch.json("list", "--layer", "adr")["entries"][0]["id"], chosen="Valkey")
    branch.commit()
    branch.git("rm", "-q", "docs/adr/0001-use-redis.md")
    assert found(branch) == ["dangling-supersedes"]


def test_rivals_that_a_merge_brought_together_fail_until_one_is_confirmed(branch):
    join_team(branch)
    other = worktree(branch, "other")
    for place, choice in ((branch, "Redis"), (other, "memory")):
        kept = revise(Workspace(place.root), "Q1", chosen=choice)
        place.commit()
    branch.git("merge", "--no-edit", "other")
    assert found(branch) == ["rival-successors"]
    confirm(Workspace(branch.root), kept.id)
    assert found(branch) == []


def test_staged_entries_may_be_committed_but_not_merged(branch):
    tree = worktree(branch, "tree")
    decide(tree, "lock")
    tree.commit()
    assert (found(tree), found(tree, "main")) == ([], ["left-staged"])
    merge(Workspace(tree.root))
    assert (found(tree), found(tree, "main")) == ([], [])


@pytest.mark.parametrize("team", [False, True])
def test_a_staged_entry_may_leave_only_for_the_journal_and_only_intact(branch, team):
    if team:
        join_team(branch)
    tree = worktree(branch, "tree")
    staged = decide(tree, "lock")
    tree.commit()
    (tree.root / staged.path).unlink()
    assert found(tree) == ["entry-removed"]
    tree.append("DECISIONS.md", "\n" + staged.text.replace("plain", "fancy") + "\n")
    assert found(tree) == ["entry-removed"]
    tree.write("DECISIONS.md", f"{JOURNAL}\n{staged.text}\n")
    assert found(tree) == []


@pytest.mark.parametrize(
    ("addition", "rule"),
    [
        (entry("2020-01-05", "lock", Outcome="assumed"), "stale-assumption"),
        (entry(4, "lock", Justification=""), "missing-field"),
        (entry(4, "lock").replace("**Decided-by:**", "Decided-by:"), "missing-field"),
        (entry(3, "lock"), "numbering"),
        (entry(9, "lock"), "numbering"),
        ("\n## 2026-08-12 — Lock\n\n**Id:** 3fv8w1tc\n**Question:** Whi", "incomplete"),
    ],
)
def test_warnings_do_not_fail(branch, addition, rule):
    branch.append("DECISIONS.md", addition)
    assert [(p["rule"], p["severity"]) for p in branch.json("check")["problems"]] == [(rule, "warning")]


def test_an_undated_assumption_ages_by_its_commit(branch):
    branch.append("DECISIONS.md", entry(4, "lock", Outcome="assumed"))
    branch.git("commit", "-qam", "Old", "--date=2020-01-05T12:00:00")
    branch.append(
        "DECISIONS.md", entry(5, "port", Outcome="assumed") + entry(str(date.today()), "x", Outcome="assumed")
    )
    [problem] = check(Workspace(branch.root))
    assert problem.rule == "stale-assumption" and "2020-01-05" in problem.message


def test_an_unreadable_record_fails_and_mending_it_passes(branch):
    branch.write("DECISIONS.md", JOURNAL.encode() + entry(4, "缓存").replace("—", "-").encode("gbk"))
    branch.commit()
    assert found(branch) == ["unreadable"]
    branch.write("DECISIONS.md", JOURNAL + entry(4, "缓存"))
    assert found(branch) == []


def test_a_shallow_clone_is_told_to_fetch(branch, tmp_path):
    branch.write("DECISIONS.md", HEADER)
    branch.commit()
    branch.git("clone", "-q", "--depth=1", "--no-single-branch", branch.root.as_uri(), tmp_path / "clone")
    for base in ("origin/main", "HEAD~1"):
        assert (
            "fetch-depth: 0" in branch.at(tmp_path / "clone").json("check", "--base", base, status=1)["error"]
        )


@pytest.mark.parametrize("base", ["nowhere", "--output=written", "-h"])
def test_a_base_that_is_no_commit_is_refused(branch, base):
    with pytest.raises(RefusedError, match="knows no commit"):
        check(Workspace(branch.root), base)
    assert not (branch.root / "written").exists()


def test_it_works_outside_git_and_before_the_first_commit(scratch):
    scratch.write(*FAULTS["dangling-supersedes"])
    assert found(scratch) == ["dangling-supersedes"]
    assert "git repository" in scratch.run("check", "--base", "main", status=1).stderr
    scratch.git("init", "-q")
    assert found(scratch) == ["dangling-supersedes"]


def test_output_as_json_and_as_annotations(branch):
    branch.write("packages/a,b/DECISIONS.md", entry(1, "port"))
    branch.append("DECISIONS.md", entry(4, "100% lock", Supersedes="Q9"))
    data = branch.json("check", status=1)
    assert data == json.loads(branch.run("check", "--format", "json", status=1).stdout)
    assert list(data["problems"][0]) == ["rule", "severity", "path", "line", "message"]
    first, second, _ = branch.run("check", "--format", "github", status=1).stdout.splitlines()
    line = JOURNAL.count("\n") + 2
    assert first.startswith(f"::error file=DECISIONS.md,line={line},title=whyso dangling-supersedes::")
    assert "100%25 lock" in first and "file=packages/a%2Cb/DECISIONS.md," in second


@pytest.mark.parametrize(
    ("opener", "closer", "hides"), [("<!--", "-->", True), ("```", "```", True), ("<!-- a -->", "-->", False)]
)
def test_appended_text_cannot_hide_entries_far_above_it(repository, opener, closer, hides):
    filler = "".join(f"## 2026-02-01 — Note {n}\n\n{'Calm sea. ' * 100}\n\n" for n in range(30))
    repository.write("DECISIONS.md", f"{HEADER}{opener}\n\n{FIRST}\n{filler}")
    repository.git("add", "-A")
    repository.git("commit", "-qm", "Start")
    repository.append("DECISIONS.md", f"{closer}\n")
    assert (repository.run("check", "--base", "HEAD", status=None).returncode == 1) == hides
