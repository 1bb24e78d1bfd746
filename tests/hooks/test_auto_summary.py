import re
import shlex

from support.hook_host import Host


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
