import re
import shlex

from support.hook_host import Host

from whyso.base import secrets
from whyso.formats.session.escaping import words


def test_a_notice_is_no_round_and_closing_early_loses_none(host, repository, project):
    host.send("prompt", prompt="Add the export")
    host.send("prompt", prompt="<task-notification>Done</task-notification>")
    repository.run("session", "close", "current")
    host.stop(last_assistant_message="Added it")
    (session,) = project.list(layers=["session"])
    assert (session.state, session.text.count("| Add the export | Added it")) == ("completed", 1)
    assert "notification" not in session.text


def test_the_hard_pause_denies_edits_until_the_save(host, repository, project):
    host.send("prompt", prompt="Build the exporter")
    identity = project.resume().chosen.id
    for number in range(14):
        project.session_round(identity, user="More", did="More", files=[f"file{number}"])
    host.stop()
    assert "PAUSE" in host.context("prompt", prompt="More")
    denial = host.denial(**host.tool_call("a", "a", "b"))
    repository.run(*shlex.split(re.search(r"`whyso (.*?)`", denial)[1]))
    assert host.denial(**host.tool_call("a", "a", "b")) == ""


def test_the_agents_own_saves_go_to_the_hooks_session(host, repository, project):
    host.send("prompt", prompt="hello there")
    host.edit("a.py")
    started = repository.json(
        "session", "start", "--agent", "claude-code", "--intent", "dev", "--summary", "Export tides"
    )
    saved = repository.json("session", "save", "current", "--followup", "Add a test")
    (session,) = project.list(layers=["session"])
    assert started["id"] == saved["id"] == session.id
    assert all(words in session.text for words in ("hello there", "Export tides", "Add a test", "a.py"))


def test_files_are_named_from_the_root_when_the_agent_is_in_a_subfolder(repository, project):
    repository.write("web/index.js", "")
    host = Host(repository.at(repository.root / "web"))
    host.send("prompt", prompt="Add a page")
    host.edit("page.js")
    host.stop()
    assert project.resume().session.files == {"web/page.js": "new"}


def test_a_secret_in_a_prompt_reaches_no_file(host, repository):
    secret = "zx81" + "Qw7pLm42"
    host.send("prompt", prompt=f"Log in, 密码：{secret}")
    host.stop(last_assistant_message=f"The password is {secret}")
    assert not [
        path for path in repository.root.rglob("*") if path.is_file() and secret.encode() in path.read_bytes()
    ]


def test_only_the_start_of_a_huge_prompt_is_screened(monkeypatch):
    sizes, mask = [], secrets.mask
    monkeypatch.setattr(secrets, "mask", lambda text: sizes.append(len(text)) or mask(text))
    assert words("Read this log: " + "line\n" * 1_000_000, 20) == "Read this log: line…"
    assert max(sizes) < 30_000
    token = "ghp_" + "a1B2c3" * 6
    assert not any("a1B2" in words("x" + " " * gap + token, 500) for gap in range(19_950, 20_001, 7))


def test_resume_leaves_out_the_session_that_asks(repository, project, monkeypatch):
    Host(repository, session="old").send("prompt", prompt="Add the export")
    Host(repository, session="new").send("prompt", prompt="Where were we?")
    assert "2 sessions are unfinished" in project.resume().text
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "new")
    assert "Goal: Add the export" in (text := project.resume().text) and "Where were we" not in text
    project.session_close(project.resume().chosen.id)
    assert "resume current" in project.resume().text
    assert "Where were we" in project.resume("current").text


def test_a_summary_follows_its_agent_to_a_worktree(host, repository, project):
    host.send("prompt", prompt="Add the export")
    repository.git("worktree", "add", "-q", "../export")
    moved = Host(repository.at(repository.root.parent / "export"))
    moved.edit("export.py")
    moved.stop(last_assistant_message="Added it")
    moved.send("prompt", prompt="Now test it")
    session = project.resume().session
    assert (session.branch, session.files) == ("export", {"export.py": "new"})
    assert [(each.user, each.did) for each in session.rounds] == [("Add the export", "Added it")]


def test_a_failed_edit_is_no_work_and_a_new_branch_is_noted(host, repository, project):
    host.send("prompt", prompt="Add the export")
    repository.git("switch", "-qc", "export")
    host.send("after", hook_event_name="PostToolUseFailure", **host.tool_call("a", "a", "b\n" * 20))
    assert host.stop() == ""
    assert (project.resume().session.branch, project.resume().session.files) == ("export", {})
