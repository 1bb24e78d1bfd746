"""What `init` writes reaches the agent, survives formatters, and is all there or not at all."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from whyso import Project, RefusedError, hosts
from whyso.base import files

RELEASED = json.loads((Path(__file__).parent / "set-up-by-0.1.0.json").read_text(encoding="utf-8"))
HOSTS_OF_THE_RELEASE = ["claude-code", "codex", "cursor", "gemini", "opencode", "generic-agent"]
CODING_HOSTS = [name for name in hosts.MODULES if name != "generic-agent"]
STAMP = re.compile(r"until you edit it\. \w+")
LONG_RULES = "".join(f"- Keep rule {number}.\n" for number in range(3000))


def contents(scratch):
    paths = scratch.git("ls-files", "--cached", "--others", "--exclude-standard").splitlines()
    return {path: scratch.read(path) for path in paths}


def prettier(scratch, *arguments):
    if not shutil.which("prettier"):
        pytest.skip("prettier is not installed")
    done = subprocess.run(
        [shutil.which("prettier"), *arguments], cwd=scratch.root, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.fixture
def released(repository):
    for path, text in RELEASED.items():
        repository.write(path, text)
    return repository


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_project_of_the_last_release_becomes_like_a_new_one(released, tmp_path, newline):
    for path, text in RELEASED.items():
        released.write(path, text.replace("\n", newline))
    faulted = {check.name for check in Project(released.root).doctor() if check.status != "ok"}
    assert faulted >= set(HOSTS_OF_THE_RELEASE)
    upgrade = Project(released.root).init()
    assert upgrade.hosts == HOSTS_OF_THE_RELEASE and "Kept" not in str(upgrade.notes)

    new = released.at(tmp_path / "new")
    new.write("agentmain.py", "")
    new.git("init", "-q")
    Project(new.root).init(HOSTS_OF_THE_RELEASE, team=True)
    upgraded, fresh = contents(released), contents(new)
    assert upgraded.keys() == fresh.keys()
    for path, text in fresh.items():
        if path.endswith(".json"):
            assert json.loads(upgraded[path]) == json.loads(text), path
        else:  # a file whose text is the same keeps its earlier stamp
            assert STAMP.sub("", upgraded[path]).split() == STAMP.sub("", text).split(), path
    assert Project(released.root).init().changes == []


def test_the_last_releases_set_up_can_be_removed(released):
    Project(released.root).init(remove=True)
    assert set(contents(released)) == {"agentmain.py", "DECISIONS.md", "memory/daily_logs/README.md"}


def test_an_upgrade_does_not_widen_the_matcher_of_a_users_own_hook(released):
    settings = json.loads(released.read(".claude/settings.json"))
    (group,) = settings["hooks"]["PreToolUse"]
    group["hooks"].append({"type": "command", "command": "make guard"})
    released.write(".claude/settings.json", json.dumps(settings))
    Project(released.root).init()
    own, ours = json.loads(released.read(".claude/settings.json"))["hooks"]["PreToolUse"]
    assert own == {"matcher": group["matcher"], "hooks": group["hooks"][1:]}
    assert "Read" in ours["matcher"] and ours["hooks"] == group["hooks"][:1]


def test_prettier_finds_nothing_to_change(repository):
    project = Project(repository.root)
    project.init(CODING_HOSTS, team=True)
    project.record("Which glob?", chosen="*.py  and __init__", why="- one\n* two", reversible=True)
    project.note("Watering", conclusion="Sprinklers run after dark.")
    prettier(repository, "--check", ".")


def test_files_that_a_formatter_laid_out_otherwise_are_still_whysos(repository):
    project = Project(repository.root)
    project.init(CODING_HOSTS, team=True)
    before = contents(repository)
    prettier(repository, "--write", "--prose-wrap=always", "--single-quote", "--no-semi", "--use-tabs", ".")
    assert contents(repository) != before
    again = project.init()
    assert again.changes == [] and "Kept" not in str(again.notes)
    project.init(remove=True)
    assert set(contents(repository)) == {"DECISIONS.md", "memory/daily_logs/README.md"}


@pytest.mark.parametrize("path", ["memory", ".claude", ".claude/skills", ".whyso"])
def test_a_file_in_a_folders_place_stops_it_with_nothing_written(repository, path):
    repository.write(path, "x")
    assert path in repository.run("init", "--host", "claude-code", status=1).stderr
    assert list(contents(repository)) == [path]
    assert {each.name for each in repository.root.iterdir()} <= {".git", ".whyso", path.split("/")[0]}


@pytest.mark.parametrize("remove", [False, True])
def test_a_failed_write_undoes_the_earlier_ones(released, monkeypatch, remove):
    released.append(".gitattributes", "*.png binary\n")
    before, replace = contents(released), files.replace

    def full_disk(path, *arguments):
        if path.endswith(".gitattributes"):
            raise OSError(28, "No space left on device")
        replace(path, *arguments)

    monkeypatch.setattr(files, "replace", full_disk)
    with pytest.raises(RefusedError, match="No space left"):
        Project(released.root).init(remove=remove)
    assert contents(released) == before


def test_a_file_outside_a_sparse_checkout_is_not_taken_for_empty(repository):
    repository.run("init", "--host", "claude-code")
    repository.commit()
    repository.git("sparse-checkout", "set", "src")
    assert "git sparse-checkout add .claude" in repository.run("init", status=1).stderr
    assert "git sparse-checkout add .claude" in repository.run("doctor", status=1).stdout
    repository.git("sparse-checkout", "add", ".claude")
    assert repository.json("init")["changes"] == []


def test_a_locked_git_configuration_leaves_nothing(repository):
    repository.write(".git/config.lock", "")
    repository.run("init", "--host", "codex", status=1)
    assert contents(repository) == {}


@pytest.mark.parametrize(
    "opening", ["", "# Rules\n\n", "---\ntitle: Rules\n---\n\n# Rules\n\n", "\ufeff# Rules\r\n"]
)
def test_in_a_long_file_the_note_goes_first_and_leaves_no_trace(scratch, project, opening):
    scratch.write("AGENTS.md", opening + LONG_RULES)
    project.init(["codex"])
    text = scratch.read("AGENTS.md")
    assert text.startswith(opening.rstrip()) and text.index("whyso:end") < text.index("rule 0")
    assert project.init().changes == []
    project.init(remove=True)
    assert scratch.read("AGENTS.md") == opening + LONG_RULES


def test_a_note_that_the_file_has_outgrown_is_moved_up(scratch, project):
    project.init(["codex"])
    scratch.write("AGENTS.md", f"{LONG_RULES}\n{scratch.read('AGENTS.md')}")
    assert "AGENTS.md" in str([check for check in project.doctor() if check.status != "ok"])
    project.init()
    assert scratch.read("AGENTS.md").endswith(f"whyso:end -->\n\n{LONG_RULES}")


@pytest.mark.parametrize("path", ["CLAUDE.local.md", "../CLAUDE.md", "../.claude/CLAUDE.md"])
def test_a_file_that_hides_the_note_from_claude_code_is_met_with_an_import(scratch, project, path):
    project.init(["claude-code", "codex"])
    scratch.write(path, "Mine\n")
    assert "CLAUDE.md: import" in str(project.doctor())
    assert [change.path for change in project.init().changes] == ["CLAUDE.md"]
    project.init(["codex"], remove=True)
    assert "\n@AGENTS.md\n" in scratch.read("CLAUDE.md") and "whyso:begin" in scratch.read("AGENTS.md")
    project.init(remove=True)
    assert not (scratch.root / "CLAUDE.md").exists()


@pytest.mark.parametrize("name", ["claude-code", "codebuddy", "copilot"])
def test_hosts_that_share_the_servers_file_are_told_apart(scratch, project, name):
    project.init(["claude-code", "codebuddy", "copilot"])
    project.init(list({"claude-code", "codebuddy", "copilot"} - {name}), remove=True)
    again = project.init()
    assert (again.hosts, again.changes) == ([name], [])


def test_annotating_is_offered_for_a_log_without_cues(scratch, project):
    assert "annotate" not in str(project.init(["codex"]).notes)
    for number in range(10):
        scratch.write(f"docs/adr/{number:04}-a.md", f"# Use queue {number}\n\n## Status\n\nAccepted\n")
    assert "10 entries have no cues" in str(project.init().notes)
    assert "name: annotate" in scratch.read(".agents/skills/annotate/SKILL.md")
