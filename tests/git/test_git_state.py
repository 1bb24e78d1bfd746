import os
import subprocess

import pytest
from support.paths import PROGRAM_FOLDER

from whyso.base import git_state


@pytest.fixture(params=["files", "reftable"])
def either_repository(request, scratch, monkeypatch):
    # `.ci/run` puts a git that knows reftables here when the system's is older.
    monkeypatch.setenv("PATH", f"{PROGRAM_FOLDER.parent / 'git/bin'}{os.pathsep}{os.environ['PATH']}")
    flags = ["--ref-format=reftable"] if request.param == "reftable" else []
    if subprocess.run(["git", "init", "-q", *flags], cwd=scratch.root, capture_output=True).returncode:
        pytest.skip("this git has no reftable")
    scratch.commit("Start")
    return scratch


def test_branches_are_read_however_refs_are_stored(either_repository, tmp_path):
    either_repository.git("worktree", "add", "-qb", "feature/a", tmp_path / "linked")
    either_repository.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/develop")
    own, linked = (git_state.git_dir_of(str(top)) for top in (either_repository.root, tmp_path / "linked"))
    assert (git_state.branch(own), git_state.branch(linked)) == ("main", "feature/a")
    assert git_state.remote_default_branch(linked) == "develop"
    assert git_state.linked_worktrees(own) == [str(tmp_path.resolve() / "linked")]
    either_repository.git("checkout", "-q", "--detach")
    assert git_state.branch(own) == ""


def test_a_commit_is_noticed_and_a_checkout_is_not(either_repository):
    git_dir = git_state.git_dir_of(str(either_repository.root))
    _, mark = git_state.committed_since(git_dir, -1)
    either_repository.git("checkout", "-qb", "other")
    assert not git_state.committed_since(git_dir, mark)[0]
    either_repository.commit()
    assert git_state.committed_since(git_dir, mark)[0]


def test_team_mode_stages_on_a_branch_and_folds_on_the_default(either_repository):
    def record(question):
        return either_repository.json("record", question, "--chosen", "Red", "--by", "human")["path"]

    either_repository.write(".whyso/config.toml", "team = true\n")
    assert record("Which buoy?") == "DECISIONS.md"
    either_repository.commit()
    either_repository.git("checkout", "-qb", "feature")
    assert record("What colour is the flag?").startswith(".whyso/staged/feature-")
    either_repository.commit()
    either_repository.git("checkout", "-q", "main")
    either_repository.git("merge", "-q", "feature")
    either_repository.run("merge")
    assert "flag" in either_repository.read("DECISIONS.md")


def test_an_empty_git_folder_is_no_repository(repository):
    (repository.root / "src/.git").mkdir(parents=True)
    repository.at(repository.root / "src").run("record", "Which buoy?", "--chosen", "Red", "--by", "human")
    assert "Which buoy?" in repository.read("DECISIONS.md")
