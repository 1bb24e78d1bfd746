"""`doctor` finds what is wrong with a set-up, and its remedy mends it."""

import json
import os
import shutil
from datetime import datetime

import pytest
from support.hook_host import codex_approvals

from whyso.operations.setup import executable
from whyso.operations.setup.doctor import doctor
from whyso.operations.setup.init import init
from whyso.operations.workspace import Workspace

HOSTS = ["claude-code", "codex", "cursor", "gemini", "opencode"]


@pytest.fixture
def ready(repository, tmp_path, monkeypatch):
    """A project with every host set up. Only git is on the PATH, which spares each test the slow probe."""
    folder = tmp_path / "programs"
    folder.mkdir()
    (folder / "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(folder))
    init(Workspace(repository.root), HOSTS, team=True)
    return repository


def faults(project):
    checks = doctor(Workspace(project.root))
    return [check for check in checks if check.status != "ok" and check.name != "program"]


def test_a_sound_set_up_passes_and_is_left_as_it_is(repository):
    repository.run("init", "--host", "claude-code")
    repository.commit()
    report = repository.json("doctor")
    passed = {check["name"] for check in report["checks"] if check["status"] == "ok"}
    assert report["ok"] and passed == {"program", "settings", "records", "claude-code", "git", "hooks"}
    assert repository.git("status", "--short") == ""
    assert not (repository.root / ".memory").exists()


def test_a_missing_program_is_an_error_that_says_where_it_is(ready):
    said = ready.run("doctor", status=1).stdout
    assert "not on the PATH" in said and "uv tool install" in said


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("#!/gone/python\n", "does not run"),
        ("#!/bin/sh\necho whyso 0.0.0\n", "another version"),
        ('#!/bin/sh\n[ "$1" = hook ] || exec whyso "$@"\n', "no briefing"),
        ('#!/bin/sh\n[ "$1" = mcp ] || exec whyso "$@"\n', "MCP"),
    ],
)
def test_a_broken_program_is_named(scratch, text, cause):
    path = scratch.write("whyso", text)
    path.chmod(0o755)
    assert cause in executable.fault_of(str(path))


def test_a_project_with_no_set_up_is_pointed_to_init(scratch):
    (fault,) = faults(scratch)
    assert fault.status == "warning" and "whyso init" in fault.remedy
    assert os.listdir(scratch.root) == []


@pytest.mark.parametrize(
    ("path", "name", "status"),
    [
        (".claude/settings.json", "claude-code", "error"),
        (".mcp.json", "claude-code", "error"),
        (".claude/skills/summary/SKILL.md", "claude-code", "warning"),
        (".codex/config.toml", "codex", "error"),
        (".cursor/hooks.json", "cursor", "error"),
        ("GEMINI.md", "gemini", "warning"),
        (".opencode/plugins/whyso.js", "opencode", "error"),
        (".gitattributes", "git", "warning"),
        (".github/workflows/whyso.yml", "team", "warning"),
    ],
)
def test_a_lost_file_is_named_and_the_remedy_brings_it_back(ready, path, name, status):
    (ready.root / path).unlink()
    (fault,) = faults(ready)
    assert (fault.name, fault.status) == (name, status) and path in fault.message
    ready.run(*fault.remedy.split("`")[1].split()[1:])
    assert faults(ready) == []


def test_one_lost_event_is_noticed(ready):
    settings = json.loads(ready.read(".gemini/settings.json"))
    del settings["hooks"]["AfterAgent"]
    ready.write(".gemini/settings.json", json.dumps(settings))
    assert [(fault.name, fault.status) for fault in faults(ready)] == [("gemini", "error")]


def test_one_broken_file_hides_no_other(ready):
    ready.append(".mcp.json", "}")
    ready.append(".whyso/config.toml", "colour = 1\n")
    ready.write("DECISIONS.md", b"\xff\xfe")
    ready.write(".gitignore", "memory/\n")
    ready.write(".gemini/settings.json", '{"whyso"')
    ready.git("config", "--remove-section", "merge.whyso")
    said = [fault.message for fault in faults(ready)]
    causes = ("colour", "not UTF-8", ".mcp.json", ".gemini/settings.json", "no merge driver", "Git ignores")
    assert [cause in message for cause, message in zip(causes, said, strict=True)] == [True] * 6


def test_a_hosts_own_switches_and_approvals_are_read(ready, home):
    user = ready.at(home)
    user.write(".codex/config.toml", "")
    user.write(".gemini/trustedFolders.json", "{}")
    ready.write(".claude/settings.local.json", '{"disableAllHooks": true}')
    assert [fault.name for fault in faults(ready)] == ["claude-code", "codex", "codex", "gemini"]
    user.write(
        ".codex/config.toml", f'[projects."{ready.root}"]\ntrust_level = "trusted"\n{codex_approvals(ready)}'
    )
    user.write(".gemini/trustedFolders.json", json.dumps({str(ready.root.parent): "TRUST_FOLDER"}))
    ready.write(".claude/settings.local.json", "{}")
    assert faults(ready) == []


@pytest.mark.parametrize(("old", "new"), [("Read|", ""), ('"timeout": 3', '"timeout": 2')])
def test_a_codex_hook_that_changed_since_its_approval_is_named(ready, home, old, new):
    trust = f'[projects."{ready.root}"]\ntrust_level = "trusted"\n'
    ready.at(home).write(".codex/config.toml", trust + codex_approvals(ready))
    ready.write(".codex/hooks.json", ready.read(".codex/hooks.json").replace(old, new))
    (fault,) = faults(ready)
    assert fault.message.endswith(": SessionEnd." if new else ": PreToolUse.")


def test_a_set_up_that_git_ignores_is_named_by_init_and_doctor(repository):
    repository.write(".gitignore", ".claude/\n")
    said = repository.run("init", "--host", "claude-code").stdout
    (fault,) = faults(repository)
    for text in (said, fault.message):
        assert "Git ignores .claude/settings.json, .claude/skills/" in text
    repository.git("add", "-f", ".claude")
    assert faults(repository) == []


def test_in_a_subfolder_it_names_the_hosts_that_would_skip_the_hooks(ready):
    (ready.root / "web").mkdir()
    assert [fault.name for fault in faults(ready.at(ready.root / "web"))] == ["claude-code", "gemini"]


@pytest.mark.parametrize("command", ["init", "doctor"])
def test_each_source_is_listed_with_its_count_and_so_is_what_was_passed_over(repository, command):
    for number in (1, 2):
        repository.write(f"docs/adr/000{number}-queue.md", f"# Use queue {number}\n\n## Status\n\nAccepted\n")
        repository.write(f"docs/decisions/000{number}-cache.org", "* Use a cache\n")
    repository.commit()
    said = repository.run(command).stdout
    assert "docs/adr/: 2 entries (adr)" in said and "docs/decisions" in said


def test_a_failed_hook_is_reported(ready):
    ready.run("hook", "claude-code", stdin="{not json")
    (fault,) = faults(ready)
    assert fault.name == "hooks" and "claude-code" in fault.message


def test_old_failures_are_dropped_and_secrets_are_masked(ready):
    ready.write(".whyso/state/hook-failures.log", "2001-01-01T00:00:00 long ago\n")
    assert faults(ready) == []
    token = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"
    ready.append(".whyso/state/hook-failures.log", f"{datetime.now().isoformat()} \x1b[2J{token}\n")
    (fault,) = faults(ready)
    assert "[redacted" in fault.message and token not in fault.message and "\x1b" not in fault.message
