"""CodeBuddy Code. Transcripts: `projects/<slug>/<session>.jsonl`."""

import os
import time
from collections.abc import Iterator
from typing import Any

from whyso.base.messages import translatable
from whyso.hosts.common import jsonl, protocols, questions
from whyso.hosts.common.events import Answer, Payload
from whyso.hosts.common.host import SHARED_SERVER, SHARED_SERVER_FILE, Host, Wiring
from whyso.hosts.common.project_scope import Scope
from whyso.hosts.common.transcript import ANSWER, PLAN, ROLES, Place, Source, Turn, host_folder

NAME = "codebuddy"
_MATCHERS = {
    "PreToolUse": f"^({protocols.CLAUDE_TOOLS})$",
    "PostToolUse": f"^(Read|ExitPlanMode|{protocols.CLAUDE_TOOLS})$",
}
_MARKS = (b'"role"', b'"AskUserQuestion"', b'"ExitPlanMode"')
_NOT_SAID = ("skipRun", "isMeta", "isCompactInternal")


def sources(scope: Scope) -> Iterator[Source]:
    home = host_folder("CODEBUDDY_CONFIG_DIR", "~/.codebuddy")
    return scope.filed_by_slug(NAME, os.path.join(home, "projects"))


def turns(source: Source, start: Place) -> Iterator[Turn]:
    calls: dict[str, tuple[Place, object]] = {}
    for place, row in jsonl.rows(source.path, start, _MARKS):
        details, call = jsonl.table(row, "providerData"), jsonl.string(row, "callId")
        speaker, text = ROLES.get(jsonl.string(row, "role")), jsonl.text_of(row.get("content"))
        if row.get("type") == "function_call":
            calls[call] = place, jsonl.decoded(row.get("arguments"))
        elif row.get("name") == "AskUserQuestion" and call in calls:
            place, arguments = calls.pop(call)
            speaker, text = ANSWER, questions.answered(arguments, jsonl.dig(row, "output", "text"))
        elif row.get("name") == "ExitPlanMode":
            speaker, text = PLAN, jsonl.string(details, "toolResult", "rawResponse", "plan")
        if speaker and not any(map(details.get, _NOT_SAID)):
            yield Turn(speaker, text, _iso(row.get("timestamp")), place, jsonl.string(row, "cwd"))


def _iso(milliseconds: Any) -> str:
    try:
        return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(milliseconds / 1000))
    except (TypeError, ValueError, OverflowError, OSError):
        return ""


def _reply(event_name: str, answer: Answer) -> Payload:
    if answer.followup:  # here `continue: false` keeps the agent from stopping
        return {"continue": False, "decision": "block", "reason": answer.followup}
    return protocols.claude_reply(event_name, answer)


HOST = Host(
    NAME,
    Wiring(
        "CodeBuddy",
        translatable(
            "Trust the folder. It asks before it starts the MCP server whyso, and before each tool."
        ),
        signs=(".codebuddy", "CODEBUDDY.md"),
        programs=("codebuddy",),
        user_folder="~/.codebuddy",
        instruction_files=("CODEBUDDY.md", ".codebuddy/CODEBUDDY.md"),
        hooks_file=".codebuddy/settings.json",
        hooks=protocols.groups(protocols.CLAUDE_EVENTS, _MATCHERS, protocols.handler(NAME)),
        server_files=(SHARED_SERVER_FILE,),
        server=SHARED_SERVER,
    ),
    protocols.CLAUDE_EVENTS,
    _reply,
    recognises=lambda payload: "CODEBUDDY_PROJECT_DIR" in os.environ,
    asks_on=("PreToolUse",),
    hears_before_tools=False,
    mcp_client_name="codebuddy",
    session_variables=("CODEBUDDY_SESSION_ID",),
    injected_openings=("Stop hook feedback:",),
    sources=sources,
    turns=turns,
)
