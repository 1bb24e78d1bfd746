"""What is staged, and what a sparse checkout leaves out."""

import os

import pytest
from support.teamwork import HEADER, TOKEN, decide, entry, join_team

from whyso import Project

JOURNAL = HEADER + entry(1, "cache")


def rules(place, *flags):
    return sorted({each["rule"] for each in place.json("check", *flags, status=None)["problems"]})


@pytest.fixture
def hooked(repository):
    repository.write("DECISIONS.md", JOURNAL)
    repository.commit()
    os.chmod(repository.write(".git/hooks/pre-commit", "#!/bin/sh\nexec whyso check\n"), 0o755)
    return repository


def commits(place, *flags):
    head = place.git("rev-parse", "HEAD")
    place.git("commit", "-qm", "Work", *flags, check=False)
    return place.git("rev-parse", "HEAD") != head


@pytest.mark.parametrize("staged", [JOURNAL.replace("plain", "fancy"), JOURNAL + entry(2, TOKEN), None])
def test_a_hook_refuses_a_staged_fault_that_the_work_tree_no_longer_has(hooked, staged):
    hooked.write("DECISIONS.md", staged or JOURNAL)
    hooked.git(*(["add"] if staged else ["rm", "--cached"]), "DECISIONS.md")
    hooked.write("DECISIONS.md", JOURNAL)
    assert rules(hooked) == []
    assert rules(hooked, "--staged")
    assert not commits(hooked)


def test_a_hook_passes_a_commit_that_leaves_a_fault_unstaged(hooked):
    hooked.write("DECISIONS.md", JOURNAL + entry(2, "queue"))
    hooked.git("add", "DECISIONS.md")
    hooked.write("DECISIONS.md", HEADER)
    hooked.write("docs/adr/0001-x.md", f"# X\n\n## Decision\n\nUse {TOKEN}\n")
    assert commits(hooked)
    assert not commits(hooked, "--all")


@pytest.fixture(params=["--no-local", "--filter=blob:none"])
def sparse(repository, request):
    Project(repository.root).note("First", conclusion="One is so.")
    repository.write("src/a.py", "")
    repository.commit()
    repository.git("config", "uploadpack.allowFilter", "true")
    clone = repository.root.parent / "sparse"
    repository.git("clone", "-q", "--sparse", request.param, repository.root.as_uri(), clone)
    place = repository.at(clone)
    place.git("sparse-checkout", "set", "src")
    place.is_partial = request.param != "--no-local"
    return place


def test_a_sparse_checkout_has_removed_nothing(sparse):
    assert rules(sparse) == rules(sparse, "--base", "main") == rules(sparse, "--staged") == []


def test_a_note_in_a_sparse_checkout_keeps_the_days_others(sparse):
    done = sparse.run("note", "Second", "--conclusion", "Two is so.", status=None)
    if sparse.is_partial:
        assert done.returncode == 1 and "git sparse-checkout add" in done.stderr
        assert sparse.git("status", "--porcelain") == ""
    else:
        added, removed, _ = sparse.git("diff", "--numstat", "--", "*/20*.md").split()
        assert int(added) > 0 and removed == "0" and rules(sparse) == []


def test_the_gate_sees_an_escalation_that_a_sparse_checkout_leaves_out(repository):
    join_team(repository)
    repository.git("switch", "-qc", "feature")
    decide(repository, "paint", reversible=False)
    repository.commit()
    repository.git("sparse-checkout", "set", "src")
    assert not list(repository.root.glob(".whyso/staged/*.md"))
    assert "open-escalation" in repository.run("check", "--base", "main", status=1).stdout


def test_a_secret_in_a_files_name_fails_and_is_not_printed(repository):
    repository.write(f"docs/adr/0001-{TOKEN}.md", "# Use X\n\n## Decision\n\nUse zebra.\n")
    said = repository.run("check", status=1)
    assert "name holds a secret" in said.stdout and TOKEN not in said.stdout + said.stderr


@pytest.mark.parametrize("team", [False, True])
def test_an_escalation_outside_a_sparse_checkout_still_waits(repository, team):
    if team:
        join_team(repository)
    repository.git("switch", "-qc", "feature")
    waiting = decide(repository, "paint", reversible=False)
    repository.commit()
    repository.git("sparse-checkout", "set", "--no-cone", "/src")
    assert not (repository.root / waiting.path).exists()
    assert [each["id"] for each in repository.json("review")["entries"]] == [waiting.id]
    assert repository.git("status", "--porcelain") == ""


def test_a_forbidden_name_follows_a_renamed_folder(repository):
    repository.write("src/db/a.py", "import sqlite3\n")
    ruling = decide(repository, "driver")
    repository.run("annotate", ruling.id, "--forbid", "psycopg2", "--ref", "src/db/", "--by", "human")
    repository.commit()
    repository.git("mv", "src/db", "src/store")
    repository.commit()
    repository.write("src/store/x.py", "import psycopg2\n")
    assert "[forbidden]" in repository.run("check", status=1).stdout
