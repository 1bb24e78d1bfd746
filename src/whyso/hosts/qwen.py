"""Qwen Code. Transcripts: `projects/<slug>/chats/<session>.jsonl`."""

import os
from collections.abc import Iterator

from whyso.base.messages import translatable
from whyso.hosts.common import jsonl, protocols, questions
from whyso.hosts.common.events import Payload
from whyso.hosts.common.host import HOOK_SECONDS, MCP_SERVER, Host, Wiring
from whyso.hosts.common.project_scope import Scope
from whyso.hosts.common.transcript import ANSWER, PLAN, ROLES, Place, Source, Turn, host_folder

NAME = "qwen"
_SETTINGS = ".qwen/settings.json"
_EVENTS = protocols.CLAUDE_EVENTS | protocols.FAILURE_EVENT
_TOOLS = "run_shell_command|edit|write_file|notebook_edit|ask_user_question|mcp__whyso__.*"
_MATCHERS = {
    "PreToolUse": f"^({_TOOLS})$",
    "PostToolUse": f"^(read_file|exit_plan_mode|{_TOOLS})$",
    "PostToolUseFailure": "^run_shell_command$",
}
_MARKS = (b'"text"', b'"ask_user_question_answers"', b'"plan_summary"')


def sources(scope: Scope) -> Iterator[Source]:
    home = host_folder("QWEN_RUNTIME_DIR", host_folder("QWEN_HOME", "~/.qwen"))
    return scope.filed_by_slug(NAME, os.path.join(home, "projects"))


def turns(source: Source, start: Place) -> Iterator[Turn]:
    for place, row in jsonl.rows(source.path, start, _MARKS):
        shown = jsonl.table(row, "toolCallResult", "resultDisplay")
        speaker, text = (
            ROLES.get(jsonl.string(row, "type")),
            jsonl.text_of(jsonl.dig(row, "message", "parts")),
        )
        if "answers" in shown:  # each with its question
            speaker, text = ANSWER, questions.answered({"questions": shown["answers"]}, shown)
        elif questions.is_approval(shown.get("message")):
            speaker, text = PLAN, jsonl.string(shown, "plan")
        if speaker and row.get("provenance") != "system":
            yield Turn(speaker, text, jsonl.string(row, "timestamp"), place, jsonl.string(row, "cwd"))


def _normalised(payload: Payload) -> Payload:
    """Some versions set `stop_hook_active` on the first stop. whyso counts its own reminders anyway."""
    return {**payload, "stop_hook_active": False}


HOST = Host(
    NAME,
    Wiring(
        "Qwen Code",
        translatable("Start it in the project's root. It asks before it uses the MCP server whyso."),
        signs=(".qwen", "QWEN.md"),
        programs=("qwen",),
        user_folder="~/.qwen",
        needs_root=True,
        hooks_file=_SETTINGS,
        # Every version reads a number of this size as milliseconds.
        hooks=protocols.groups(_EVENTS, _MATCHERS, protocols.handler(NAME, HOOK_SECONDS * 1000)),
        server_files=(_SETTINGS,),
        server={**MCP_SERVER, "alwaysLoadTools": True},  # or they hide behind its tool search
    ),
    _EVENTS,
    protocols.claude_reply,
    shell_tools=("run_shell_command",),
    recognises=lambda payload: "QWEN_PROJECT_DIR" in os.environ,
    normalised=_normalised,
    asks_on=("PreToolUse",),
    may_skip_start=True,
    hears_before_tools=False,
    mcp_client_name="qwen",
    session_variables=("QWEN_CODE_SESSION_ID",),
    injected_tags="qwen:[a-z-]{1,40}",
    shell_variables=("QWEN_CODE",),
    sources=sources,
    turns=turns,
)
