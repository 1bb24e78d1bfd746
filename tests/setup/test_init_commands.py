"""The commands that `init` writes are run exactly as written: hooks, the merge driver and the workflow."""

import json
import os
import re
import shutil
import subprocess
import sys
import textwrap
import tomllib

import pytest

from whyso.operations.setup import executable, merge_driver, team
from whyso.operations.setup.init import init
from whyso.operations.workspace import Workspace

HOOK_FILES = {
    "claude-code": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "gemini": ".gemini/settings.json",
    "cursor": ".cursor/hooks.json",
}
SHELLS = [
    ["sh", "-c"],
    ["bash", "-c"],
    *([["pwsh", "-NoProfile", "-Command"]] if shutil.which("pwsh") else []),
]
WORKFLOW = ".github/workflows/whyso.yml"


@pytest.fixture
def without_whyso(home):
    return os.pathsep.join(each for each in os.get_exec_path() if not shutil.which("whyso", path=each))


@pytest.fixture
def awkward_program(tmp_path):
    path = tmp_path / "张 三's 100%B" / "bin" / "whyso"
    path.parent.mkdir(parents=True)
    shutil.copy(os.path.join(os.path.dirname(sys.executable), "whyso"), path)
    return path


def run(command, folder, stdin="", **variables):
    environment = {**os.environ, **variables}
    return subprocess.run(command, cwd=folder, input=stdin, env=environment, capture_output=True, text=True)


def record(project, question):
    project.run("record", question, "--chosen", "Yes", "--why", "It is cheap", "--reversible")


def hook_command(project, host):
    init(Workspace(project.root), [host])
    (command,) = set(re.findall(r'"command": "(whyso hook[^"]*)"', project.read(HOOK_FILES[host])))
    return command


@pytest.mark.parametrize("shell", SHELLS, ids=lambda shell: shell[0])
@pytest.mark.parametrize("host", HOOK_FILES)
def test_a_hook_runs_from_an_awkward_folder_and_is_harmless_without_whyso(
    scratch, host, shell, awkward_program, without_whyso
):
    scratch.run("record", "缓存保留五分钟吗？", "--chosen", "是", "--irreversible", status=3)
    command = [*shell, hook_command(scratch, host)]
    start = {"hook_event_name": "SessionStart", "source": "startup", "cwd": str(scratch.root)}
    if host == "cursor":
        start = {"hook_event_name": "sessionStart", "cursor_version": "3", "conversation_id": "s"}
    payload = json.dumps({**start, "session_id": "s", "workspace_roots": [str(scratch.root)]})
    done = run(command, scratch.root, payload, PATH=f"{awkward_program.parent}{os.pathsep}{without_whyso}")
    assert done.returncode == 0 and "缓存保留五分钟吗" in str(json.loads(done.stdout))
    done = run(command, scratch.root, payload, PATH=without_whyso)
    # Cursor blocks on status 2, and perhaps on silence with status 0. Gemini blocks on most failures.
    assert done.stdout == "" and (done.returncode not in (0, 2) if host == "cursor" else done.returncode == 0)


def test_init_says_when_a_host_will_not_find_whyso(scratch, monkeypatch, without_whyso, awkward_program):
    monkeypatch.setenv("PATH", without_whyso)
    said = scratch.run("init", "--host", "codex").stdout
    assert "not on the PATH" in said and os.path.dirname(sys.executable) in said
    monkeypatch.setenv("PATH", f"{awkward_program.parent}{os.pathsep}{without_whyso}")
    assert "PATH" not in scratch.run("init").stdout
    (awkward_program.parents[1] / "pyvenv.cfg").touch()
    assert "virtual environment" in scratch.run("init").stdout


def diverge(repository):
    repository.commit()
    repository.git("switch", "-qc", "side")
    record(repository, "Is theirs kept?")
    repository.commit()
    repository.git("switch", "-q", "main")
    record(repository, "Is ours kept?")
    repository.commit()


def test_the_attributes_name_the_append_only_records_alone(repository):
    init(Workspace(repository.root))
    merged = ["DECISIONS.md", "DECISIONS.staged.md", "memory/daily_logs/2026-08-12.md", ".whyso/staged/a.md"]
    others = ["docs/DECISIONS.md", "memory/daily_logs/README.md"]
    lines = repository.git("check-attr", "merge", *merged, *others).split("\n")
    assert [line.partition(":")[0] for line in lines if line.endswith("whyso")] == merged


def test_the_driver_joins_entries_where_git_has_another_path(
    repository, monkeypatch, awkward_program, without_whyso
):
    monkeypatch.setattr(executable, "own", lambda: str(awkward_program))
    init(Workspace(repository.root))
    diverge(repository)
    done = run(["git", "merge", "side"], repository.root, PATH=without_whyso)
    assert done.returncode == 0, done.stdout + done.stderr
    assert len(repository.json("list")["entries"]) == 2


@pytest.mark.parametrize("program_text", [None, "#!/gone/python\n", "#!/bin/sh\nexit 1\n"])
def test_a_missing_or_broken_whyso_leaves_ordinary_conflict_markers(
    repository, monkeypatch, awkward_program, without_whyso, program_text
):
    monkeypatch.setattr(executable, "own", lambda: str(awkward_program))
    init(Workspace(repository.root))
    diverge(repository)
    if program_text:
        awkward_program.write_text(program_text)
    else:
        awkward_program.unlink()
    assert run(["git", "merge", "side"], repository.root, PATH=without_whyso).returncode == 1
    assert re.search(
        r"(?s)<<<<<<< ours.*Is ours kept.*=======.*Is theirs kept", repository.read("DECISIONS.md")
    )


def test_a_linked_worktree_shares_the_driver(repository, tmp_path):
    repository.git("worktree", "add", "-q", tmp_path / "linked")
    init(Workspace(tmp_path / "linked"))
    assert merge_driver.registered(str(repository.root)) == merge_driver.driver_command()


def test_team_mode_takes_the_default_branch_from_the_remote(repository, tmp_path):
    repository.git("branch", "-m", "release+1")
    repository.git("clone", "-q", ".", tmp_path / "clone")
    clone = repository.at(tmp_path / "clone")
    clone.git("switch", "-qc", "main")
    assert "WHYSO_SOURCE" in clone.run("init", "--team").stdout
    assert tomllib.loads(clone.read(".whyso/config.toml")) == {"team": True, "default_branch": "release+1"}
    assert r'branches: ["release\\+1"]' in clone.read(WORKFLOW)
    assert "- [ ] I have read the assumptions" in clone.read(".github/pull_request_template.md")


def test_team_mode_needs_git(scratch):
    assert "git init" in scratch.run("init", "--team", status=1).stderr
    assert os.listdir(scratch.root) == []


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("https://dev:hunter2@example.com/a/whyso.git?t=1", "git+https://example.com/a/whyso.git@abc123"),
        ("ssh://git@example.com:22/a/whyso", "git+ssh://git@example.com:22/a/whyso@abc123"),
        ("file:///srv/whyso", ""),
        ("https://example.com/a'b", ""),
    ],
)
def test_the_workflow_installs_from_where_this_whyso_came(repository, tmp_path, monkeypatch, url, expected):
    site = repository.at(tmp_path / "site")
    site.write("whyso-1.dist-info/METADATA", "Name: whyso\nVersion: 1\n")
    origin = {"url": url, "vcs_info": {"vcs": "git", "commit_id": "abc123"}}
    site.write("whyso-1.dist-info/direct_url.json", json.dumps(origin))
    with monkeypatch.context() as installed:
        installed.syspath_prepend(site.root)
        setup = init(Workspace(repository.root), team=True)
    if not executable.remote_source():
        assert init(Workspace(repository.root), team=True).changes == []
    assert re.findall(r"vars\.WHYSO_SOURCE(?: \|\| '(.*)')? }}", repository.read(WORKFLOW)) == [expected]
    assert any("WHYSO_SOURCE" in note.message for note in setup.notes) != bool(expected)
    assert not re.search(r"hunter2|pip install whyso", repository.read(WORKFLOW))


def step(project, name, **variables):
    """Run one step of the workflow as GitHub does."""
    script = re.search(rf"name: {name}\n +run: \|?(.*\n(?: {{10}}.*\n)*)", project.read(team.WORKFLOW))[1]
    return run(["bash", "-ec", textwrap.dedent(script)], project.root, **variables)


def test_the_workflow_checks_a_pull_request_and_folds_after_its_merge(repository, tmp_path):
    init(Workspace(repository.root), team=True)
    repository.commit()
    repository.git("clone", "-q", "--bare", ".", tmp_path / "remote")
    repository.git("remote", "add", "-f", "origin", tmp_path / "remote")
    unset = step(repository, "Install whyso", WHYSO_SOURCE="")
    assert unset.returncode and "Set this repository variable" in unset.stderr

    repository.git("switch", "-qc", "side")
    repository.run("record", "Drop the table?", "--chosen", "Yes", "--irreversible", status=3)
    repository.commit()
    refused = step(repository, "Check the records", GITHUB_BASE_REF="main")
    assert refused.returncode == 1 and "::error" in refused.stdout
    repository.run("answer", repository.json("review")["entries"][0]["id"], "--chosen", "No")
    repository.commit()
    repository.git("switch", "-q", "--detach")
    assert step(repository, "Check the records", GITHUB_BASE_REF="main").returncode == 0

    repository.git("switch", "-q", "main")
    repository.git("merge", "side")
    repository.git("push", "-q", "origin", "main")
    assert "Drop the table?" not in repository.read("DECISIONS.md")
    for _ in range(2):
        folded = step(repository, "Fold staged entries", GITHUB_REF="refs/heads/main")
        assert folded.returncode == 0, folded.stderr
    assert repository.git("log", "--format=%s", "side..origin/main") == "Fold staged decisions"
    assert "Drop the table?" in repository.git("show", "origin/main:DECISIONS.md")
