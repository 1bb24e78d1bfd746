import json
import re
import subprocess
import sys

import pytest
from support.hook_host import NAMES, PRICING, Host


@pytest.mark.parametrize("name", NAMES)
def test_a_whole_conversation_on_every_host(repository, project, name):
    decision = project.record("What is our pricing model?", **PRICING).entry
    other = project.record("Which font?", chosen="Serif", by="human", refs=["src/style.css"]).entry
    host = Host(repository, name)
    assert "waiting for review: 1" in host.context("start", source="startup")
    assert decision.id in host.context("prompt", prompt="Fix it: what did we decide about pricing?")
    assert "--supersedes" in host.denial(
        **host.tool_call("DECISIONS.md", "**Chosen:** Serif", "**Chosen:** Sans")
    )
    assert other.id in host.edit("src/style.css")
    assert host.edit("src/style.css") == host.edit("src/billing.py") == ""
    assert "wrap" in host.stop(last_assistant_message="Restyled the page")
    assert host.stop() == ""
    host.send("end")
    (session,) = project.list(layers=["session"])
    assert (session.id.split("/")[0], session.state) == (name, "completed")
    assert all(words in session.text for words in ("about pricing?", "Restyled the page", "src/style.css"))
    assert len(project.list(layers=["journal", "daily"])) == 2


def test_gemini_reminder_is_no_prompt_and_no_loop(repository, project):
    host = Host(repository, "gemini")
    host.send("prompt", prompt="<hook_context>briefing</hook_context>\n\nAdd the export")
    host.edit("a")
    host.send("prompt", prompt=host.stop())
    assert host.stop(stop_hook_active=False) == ""
    assert [each["user"] for each in project.resume().to_json()["session"]["rounds"]] == ["Add the export"]


def test_cursor_running_claude_codes_hook_as_well_acts_once(repository, project):
    own, borrowed = Host(repository, "cursor"), Host(repository, "cursor", label="claude-code")
    assert [bool(host.context("start")) for host in (own, borrowed)] == [True, False]
    for host in (own, borrowed):
        host.send("prompt", prompt="Add the export")
    assert own.stop(status="completed") == borrowed.stop(status="completed") == ""
    assert project.resume().to_json()["session"]["round"] == 1


@pytest.mark.parametrize(
    ("arguments", "stdin"),
    [
        (["claude-code"], "{"),
        (["claude-code"], "[]"),
        (["claude-code"], ""),
        (["nobody"], "{}"),
        ([], "{}"),
        (["--x", "gemini"], "[" * 10**5),
    ],
    ids=range(6),
)
def test_bad_input_never_blocks_and_is_left_for_doctor(repository, arguments, stdin):
    assert repository.run("hook", *arguments, stdin=stdin).stdout == ""
    assert "hook" in repository.read(".whyso/state/hook-failures.log")


def test_compaction_is_never_blocked(host, repository):
    host.edit("a")
    event = json.dumps({"hook_event_name": "PreCompact", "session_id": "s1", "cwd": str(repository.root)})
    assert [repository.run("hook", "claude-code", stdin=event).stdout for _ in range(3)] == [""] * 3


def test_a_hook_with_nothing_to_do_imports_nothing_heavy(host, repository):
    event = json.dumps(host.payload("before", tool_name="Bash", tool_input={"command": "ls"}))
    command = [sys.executable, "-X", "importtime", "-m", "whyso", "hook", "claude-code"]
    imported = subprocess.run(command, input=event, capture_output=True, text=True).stderr
    assert "whyso.interfaces.hooks.entry" in imported
    assert not re.findall(
        r"\b(?:argparse|sqlite3|tantivy|mcp|subprocess|dataclasses)$", imported, re.MULTILINE
    )
