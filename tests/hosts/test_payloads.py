"""Each host's payloads become the same events, and each answer takes the shape that its host reads."""

import json
import os
import re
import subprocess
import tracemalloc

import pytest
from support.hook_host import PRICING, Host
from support.paths import PROGRAM_FOLDER

from whyso import hosts
from whyso.hosts.common import payloads
from whyso.hosts.common.events import Answer, Question

HERE = os.path.abspath("/work/project")
QUESTION = {"id": "db", "header": "DB", "question": "Which DB?", "options": [{"label": "SQLite"}]}


def event_of(name, event, tool, arguments, **more):
    host = hosts.named(name)
    payload = {"hook_event_name": event, "cwd": HERE, "tool_name": tool, "tool_input": arguments, **more}
    return payloads.read(name, host, host.normalised(payload))


def is_delivered(name, event, tool):
    entry = hosts.named(name).wiring.hooks.get(event)
    return bool(entry and re.search(entry.get("matcher", ""), tool))


def hook(label, payload, folder, mark=b""):
    command = [PROGRAM_FOLDER / "whyso", "hook", label]
    done = subprocess.run(command, input=mark + json.dumps(payload).encode(), cwd=folder, capture_output=True)
    assert done.stderr == b""
    return json.loads(done.stdout or "{}")


@pytest.mark.parametrize(
    ("name", "event", "tool", "key"),
    [
        ("claude-code", "PreToolUse", "Read", "file_path"),
        ("copilot", "PreToolUse", "Read", "path"),
        ("codebuddy", "PostToolUse", "Read", "file_path"),
        ("cursor", "postToolUse", "Read", "file_path"),
        ("gemini", "AfterTool", "read_file", "file_path"),
        ("qwen", "PostToolUse", "read_file", "file_path"),
    ],
)
def test_a_read_comes_when_its_host_passes_context_on(name, event, tool, key):
    assert is_delivered(name, event, tool)
    assert event_of(name, event, tool, {key: "a.py"}).reads == [os.path.join(HERE, "a.py")]


@pytest.mark.parametrize(
    ("name", "event", "tool", "key", "can_ask"),
    [
        ("gemini", "BeforeTool", "run_shell_command", "dir_path", False),
        ("qwen", "PreToolUse", "run_shell_command", "directory", True),
        ("opencode", "before", "bash", "workdir", False),
        ("cursor", "preToolUse", "Shell", "working_directory", False),
    ],
)
def test_a_command_has_its_own_folder(name, event, tool, key, can_ask):
    found = event_of(name, event, tool, {"command": "ls", key: "memory"})
    assert (found.command, found.folder, found.can_ask) == ("ls", os.path.join(HERE, "memory"), can_ask)


def test_cursors_own_shell_and_mcp_events_can_ask():
    shell = event_of("cursor", "beforeShellExecution", "", None, command="ls")
    assert (shell.command, shell.folder, shell.can_ask) == ("ls", HERE, True)
    ours = event_of("cursor", "beforeMCPExecution", "answer", '{"id": "a"}', command="whyso mcp")
    assert (ours.tool, ours.arguments, ours.can_ask) == ("whyso_answer", {"id": "a"}, True)
    assert event_of("cursor", "beforeMCPExecution", "delete", '{"path": "a"}', command="files") is None
    assert hosts.named("cursor").reply("beforeShellExecution", Answer(ask="Sure?"))["permission"] == "ask"


@pytest.mark.parametrize(
    "tool", ["mcp__whyso__record", "mcp__plugin_whyso_whyso__record", "mcp_whyso_record", "whyso-record"]
)
def test_whysos_tools_have_one_name(tool):
    assert event_of("copilot", "PreToolUse", tool, {"why": "x"}).tool == "whyso_record"


def test_only_a_command_counts_when_it_has_failed():
    assert event_of("claude-code", "PostToolUseFailure", "Bash", {"command": "make"}).failed
    assert event_of("claude-code", "PostToolUseFailure", "Write", {"file_path": "a", "content": ""}) is None


@pytest.mark.parametrize(
    ("name", "event", "tool", "result"),
    [
        ("claude-code", "PostToolUse", "AskUserQuestion", {"answers": {"Which DB?": "SQLite"}}),
        ("codex", "PostToolUse", "request_user_input", '{"answers":{"db":{"answers":["SQLite"]}}}'),
        ("gemini", "AfterTool", "ask_user", {"llmContent": '{"answers":{"0":"SQLite"}}'}),
        ("qwen", "PostToolUse", "ask_user_question", {"llmContent": "The answers:\n\n**DB**: SQLite"}),
        ("codebuddy", "PostToolUse", "AskUserQuestion", " · Which DB? → SQLite"),
        ("copilot", "PostToolUse", "AskUserQuestion", {"text_result_for_llm": "User selected: SQLite"}),
    ],
)
def test_an_answer_is_read_and_a_dismissal_is_none(name, event, tool, result):
    assert is_delivered(name, event, tool)
    for given, answer in ((result, "SQLite"), ({"llmContent": "User dismissed the dialog."}, "")):
        found = event_of(name, event, tool, {"questions": [QUESTION]}, tool_response=given)
        assert found.questions == [Question("Which DB?", ["SQLite"], answer)]


@pytest.mark.parametrize(
    ("result", "answers"),
    [
        (" · Which DB? → SQLite\n · DB? → No", ["SQLite", "No"]),
        (" · Which DB? → SQLite", ["SQLite", ""]),
        ("**DB**: SQLite", ["", ""]),
        ("User selected: SQLite", ["", ""]),
        ({"answers": [[], ["A", "B"]]}, ["", "A, B"]),
        ({"answers": {"DB?": "No"}, "annotations": {"DB?": {"notes": "too big"}}}, ["", "No (too big)"]),
    ],
)
def test_an_answer_never_goes_to_another_question(result, answers):
    arguments = {"questions": [QUESTION, {"header": "DB", "question": "DB?"}]}
    found = event_of("codebuddy", "PostToolUse", "AskUserQuestion", arguments, tool_response=result)
    assert [question.answer for question in found.questions] == answers


def test_an_answer_that_the_agent_filled_in_itself_is_none():
    arguments = {"questions": [QUESTION], "answers": {"Which DB?": "SQLite"}}
    assert event_of("claude-code", "PreToolUse", "AskUserQuestion", arguments).questions[0].answer == ""


@pytest.mark.parametrize(
    ("result", "is_approved"),
    [
        ({"returnDisplay": "Plan approved: /p.md"}, True),
        ({"returnDisplay": "Feedback: Plan approved? No"}, False),
    ],
)
def test_only_an_approved_plan_is_an_event(result, is_approved):
    assert bool(event_of("gemini", "AfterTool", "exit_plan_mode", {}, tool_response=result)) == is_approved


@pytest.mark.parametrize(
    "value", [None, 7, "", "{", [], [None], {"questions": [1], "edits": [2], "answers": [3]}]
)
def test_no_shape_of_a_field_is_an_error(value):
    tools = ("Bash", "Edit", "Read", "AskUserQuestion", "ExitPlanMode", "whyso_note", value)
    for host in hosts.every():
        for event, tool in ((event, tool) for event in host.events for tool in tools):
            found = event_of(host.name, event, tool, value, tool_response=value, prompt=value, cwd=value)
            assert found is None or not (found.edits or found.reads or found.plan_approved)


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("Edit", {"path": "DECISIONS.md", "old_str": "A flat fee", "new_str": "No fee"}),
        ("Write", {"path": "DECISIONS.md", "file_text": "Empty"}),
        ("create_file", {"filePath": "DECISIONS.md", "content": "Empty"}),
        ("replace_string_in_file", {"filePath": "DECISIONS.md", "oldString": "A flat fee", "newString": ""}),
        (
            "multi_replace_string_in_file",
            {"replacements": [{"filePath": "DECISIONS.md", "oldString": "A flat"}]},
        ),
        ("Edit", "*** Begin Patch\n*** Delete File: DECISIONS.md\n*** End Patch"),
        ("run_in_terminal", {"command": "rm DECISIONS.md"}),
    ],
)
def test_copilot_and_vs_code_cannot_rewrite_the_journal_through_claude_codes_hook(
    repository, project, tool, arguments
):
    project.record("What is our pricing model?", **PRICING)
    payload = {"hookEventName": "PreToolUse", "sessionId": "1", "tool_name": tool, "tool_input": arguments}
    reply = hook("claude-code", {**payload, "cwd": str(repository.root)}, repository.root)
    assert reply["hookSpecificOutput"]["permissionDecision"] == "deny"


def test_copilot_gets_context_and_a_reminder_in_both_places():
    reply = hosts.named("copilot").reply
    told, reminded = reply("SessionStart", Answer(context="Hi")), reply("Stop", Answer(followup="Log it"))
    assert told["additionalContext"] == told["hookSpecificOutput"]["additionalContext"] == "Hi"
    assert reminded["decision"] == reminded["hookSpecificOutput"]["decision"] == "block"


def test_qwen_is_briefed_and_reminded_when_it_sends_no_start(repository, project):
    host = Host(repository, "qwen")
    assert "recall" in host.context("prompt", prompt="Add the export")
    host.edit("export.py")
    assert host.send("prompt", prompt="") == {}
    assert host.stop(stop_hook_active=True) and not host.stop(stop_hook_active=True)


@pytest.mark.parametrize("is_repository", [False, True])
def test_codexs_call_in_a_foreign_folder_stays_with_the_project(repository, project, tmp_path, is_repository):
    project.record("What is our pricing model?", **PRICING)
    (tmp_path / "foreign").mkdir()
    if is_repository:
        repository.at(tmp_path / "foreign").git("init", "-q")
    call = {"tool_name": "Bash", "cwd": str(tmp_path / "foreign")}
    host = Host(repository, "codex")
    assert host.denial(**call, tool_input={"command": "rm ../project/DECISIONS.md"})
    assert not host.denial(**call, tool_input={"command": "rm DECISIONS.md"})
    assert not (tmp_path / "foreign/.whyso").exists()


@pytest.mark.parametrize("is_the_projects_hook", [True, False])
def test_cursors_prompt_goes_to_the_root_that_uses_whyso(
    repository, project, tmp_path, home, is_the_projects_hook
):
    project.init(["cursor"])
    other = repository.at(tmp_path / "other")
    other.write("DECISIONS.md" if is_the_projects_hook else "README.md", "")
    roots = ["/c:/gone", str(other.root), str(repository.root)]
    payload = Host(repository, "cursor").payload("prompt", prompt="Add the export", workspace_roots=roots)
    folder = repository.root if is_the_projects_hook else home
    assert hook("cursor", payload, folder, b"\xef\xbb\xbf" * 2)["continue"]
    assert "Add the export" in project.list(layers=["session"])[0].text
    assert len(os.listdir(other.root)) == 1


def test_claude_codes_hook_leaves_a_command_to_cursors_own_which_can_ask(repository, project):
    project.init(["claude-code", "cursor"])
    command = {"command": "git push --force origin main"}
    assert (
        Host(repository, "cursor", label="claude-code").send("before", tool_name="Shell", tool_input=command)
        == {}
    )
    reply = Host(repository, "cursor").send("before", hook_event_name="beforeShellExecution", **command)
    assert reply["permission"] == "ask"


def test_cursors_windows_roots_lose_their_slash():
    assert hosts.named("cursor").roots({"workspace_roots": ["/c:/work/a", "/work/c:"]}) == [
        "c:/work/a",
        "/work/c:",
    ]


def test_of_a_huge_prompt_only_the_ends_are_looked_at():
    prompt = "Why does this fail? " + "<a <system-reminder x " * 1_500_000 + " Thanks."
    tracemalloc.start()
    found = event_of("claude-code", "UserPromptSubmit", "", None, prompt=prompt)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found.text.startswith("Why does") and found.text.endswith("Thanks.") and peak < 1_000_000
