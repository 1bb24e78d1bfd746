"""GitHub Copilot, in its CLI and in VS Code. Transcripts, of the CLI: `session-state/<id>/events.jsonl`."""

import os
from collections.abc import Iterator

from whyso.base.messages import translatable
from whyso.hosts.common import jsonl, protocols, questions
from whyso.hosts.common.events import Answer, Payload
from whyso.hosts.common.host import SHARED_SERVER, SHARED_SERVER_FILE, Host, Wiring
from whyso.hosts.common.project_scope import Scope
from whyso.hosts.common.transcript import AGENT, ANSWER, USER, Place, Source, Turn, file_source, host_folder

NAME = "copilot"
_EVENTS = protocols.CLAUDE_EVENTS | protocols.SUBAGENT_EVENT
_HOOKS_FILE = ".github/hooks/whyso.json"
_SPEAKERS = {"user.message": USER, "assistant.message": AGENT}
_MARKS = (b'.message"', b'"ask_user"', b'"User ')


def sources(scope: Scope) -> Iterator[Source]:
    top = os.path.join(host_folder("COPILOT_HOME", "~/.copilot"), "session-state")
    for path in scope.started_here(top, ("data", "context", "cwd"), depth=1):
        yield from file_source(NAME, path, os.path.basename(os.path.dirname(path)))


def turns(source: Source, start: Place) -> Iterator[Turn]:
    calls: dict[str, tuple[Place, object]] = {}
    for place, row in jsonl.rows(source.path, start, _MARKS):
        data, time = jsonl.table(row, "data"), jsonl.string(row, "timestamp")
        if row.get("agentId") or data.get("source"):  # a subagent's, or sent in the user's name
            continue
        if data.get("toolName") == "ask_user" and "arguments" in data:
            calls[jsonl.string(data, "toolCallId")] = place, data["arguments"]
        elif call := calls.pop(jsonl.string(data, "toolCallId"), None):
            # A hook's context is added to the result, after an empty line.
            result = jsonl.string(data, "result", "content").partition("\n\n")[0]
            yield Turn(ANSWER, questions.answered(call[1], result), time, call[0])
        elif speaker := _SPEAKERS.get(jsonl.string(row, "type")):
            yield Turn(speaker, jsonl.string(data, "content"), time, place)


def _recognises(payload: Payload) -> bool:
    return "timestamp" in payload or "hookEventName" in payload or "COPILOT_CLI" in os.environ


def _normalised(payload: Payload) -> Payload:
    """VS Code spells keys in camel case, as does the CLI for a subagent's start, which it leaves unnamed."""
    unnamed = "SubagentStart" if "agentName" in payload else ""
    event = jsonl.first_string(payload, "hook_event_name", "hookEventName") or unnamed
    session = jsonl.first_string(payload, "parent_agent_id", "session_id", "sessionId")
    if os.name == "nt" and payload.get("tool_name") in ("Bash", "run_in_terminal"):  # whatever the shell is
        payload = {**payload, "tool_name": "PowerShell"}
    return {**payload, "hook_event_name": event, "session_id": session}


def _reply(event_name: str, answer: Answer) -> Payload:
    """The CLI reads context and a stop's decision at the top, and VS Code inside `hookSpecificOutput`."""
    reply = protocols.claude_reply(event_name, answer)
    if answer.followup:
        return {**reply, "hookSpecificOutput": {"hookEventName": event_name, **reply}}
    return {**reply, "additionalContext": answer.context} if answer.context else reply


def _hook(event: str) -> Payload:
    matcher = protocols.CLAUDE_MATCHERS.get(event)
    return {**protocols.handler(NAME), **({"matcher": matcher} if matcher else {})}


HOST = Host(
    NAME,
    Wiring(
        "GitHub Copilot",
        translatable(
            "Trust the folder. It asks before it starts the MCP server whyso, and before each tool."
        ),
        signs=(".github/copilot-instructions.md", ".github/hooks"),
        programs=("copilot",),
        user_folder="~/.copilot",
        hooks_file=_HOOKS_FILE,
        hooks={event: _hook(event) for event in _EVENTS},
        server_files=(SHARED_SERVER_FILE,),
        server=SHARED_SERVER,
        skeletons={_HOOKS_FILE: {"version": 1}},
    ),
    _EVENTS,
    _reply,
    shell_tools=("bash", "powershell", "run_in_terminal"),
    recognises=_recognises,
    normalised=_normalised,
    asks_on=("PreToolUse",),
    mcp_client_name="copilot",
    session_variables=("COPILOT_AGENT_SESSION_ID",),
    shell_variables=("COPILOT_CLI",),
    sources=sources,
    turns=turns,
)
