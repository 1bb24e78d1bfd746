"""Cursor. Transcripts: `projects/<slug>/agent-transcripts/<id>/<id>.jsonl`, with neither times nor folders.

So the slug is traced through the file system, and one that could also be another project's is left out.
"""

import os
import re
from collections.abc import Iterator

from whyso.base.layout import ancestors, names_in
from whyso.base.messages import translatable
from whyso.hosts.common import jsonl, protocols
from whyso.hosts.common.events import Answer, Kind, Payload
from whyso.hosts.common.host import HOOK_SECONDS, Host, Wiring
from whyso.hosts.common.project_scope import Scope
from whyso.hosts.common.transcript import ROLES, USER, Place, Source, Turn, file_source

NAME = "cursor"
_EVENTS = protocols.events("sessionStart beforeSubmitPrompt preToolUse postToolUse stop sessionEnd")
_MORE_EVENTS: dict[str, Kind] = {
    "beforeShellExecution": "before",
    "beforeMCPExecution": "before",
    "postToolUseFailure": "after",
    "afterFileEdit": "after",
    "afterAgentResponse": "reply",
    "preCompact": "compacting",
}
# Commands and MCP calls have events of their own, at which Cursor can ask.
_MATCHERS = {
    "preToolUse": {"matcher": "Write|Delete"},
    "postToolUse": {"matcher": "Shell|Read|Write|Delete|MCP:.*"},
    "postToolUseFailure": {"matcher": "Shell"},
}
# No `exit 0`: Cursor lets a tool run after a hook that fails, but may block it after a silent one.
_HOOK = {"command": "whyso hook cursor", "timeout": HOOK_SECONDS}


def sources(scope: Scope) -> Iterator[Source]:
    projects = os.path.expanduser(os.path.join("~", ".cursor", "projects"))
    for name in names_in(projects):
        if _is_ours(_slug(name), scope):
            for folder, _, names in os.walk(os.path.join(projects, name, "agent-transcripts")):
                is_subagent = os.path.basename(folder) == "subagents"
                for stem, suffix in map(os.path.splitext, names):
                    if suffix == ".jsonl":
                        path = os.path.join(folder, stem + suffix)
                        yield from file_source(NAME, path, stem, is_subagent=is_subagent)


def turns(source: Source, start: Place) -> Iterator[Turn]:
    for place, row in jsonl.rows(source.path, start, (b'"role"',)):
        speaker = ROLES.get(jsonl.string(row, "role"))
        text = jsonl.text_of(jsonl.dig(row, "message", "content"))
        if speaker == USER and "<user_query>" in text:
            text = text.partition("<user_query>")[2].rsplit("</user_query>", 1)[0]
        if speaker and text:
            yield Turn(speaker, text, "", place)


def _slug(path: str) -> str:
    """Looser than Cursor's own, and ending in a hyphen, so that a folder's starts with its parent's."""
    return "".join(f"{word}-" for word in re.findall(r"[^\W_]+", path.lower()))


def _is_ours(slug: str, scope: Scope) -> bool:
    above = [root for root in scope.roots if slug.startswith(_slug(root))]
    folders = {found for root in above for found in _with_slug(root, slug)}
    if folders:
        folders.update(_with_slug(ancestors(above[0])[-1], slug))
    return bool(folders) and all(map(scope.owns, folders))


def _with_slug(folder: str, slug: str) -> Iterator[str]:
    own = _slug(folder)
    if own == slug:
        yield folder
        return
    for name in names_in(folder):
        step = _slug(name)
        if step and slug.startswith(own + step) and os.path.isdir(os.path.join(folder, name)):
            yield from _with_slug(os.path.join(folder, name), slug)


def _normalised(payload: Payload) -> Payload:
    event, tool = jsonl.string(payload, "hook_event_name"), jsonl.string(payload, "tool_name")
    arguments = payload.get("tool_input")
    if event == "beforeMCPExecution":
        tool = f"whyso_{tool}" if "whyso" in jsonl.string(payload, "command") else ""
    elif not tool and event in _MORE_EVENTS:  # these carry the arguments at the top
        tool, arguments = "edit" if "file_path" in payload else "shell", {**payload, "cwd": ""}
    # A file's folder tells which of several roots it is in.
    path = jsonl.first_string(arguments, "file_path", "path")
    folder = os.path.dirname(path) if os.path.isabs(path) else _native(jsonl.string(payload, "cwd"))
    return {**payload, "tool_name": tool.replace("MCP:", "whyso_"), "tool_input": arguments, "cwd": folder}


def _native(path: str) -> str:
    """On Windows, Cursor gives the path of a URL: `/c:/work`."""
    return re.sub(r"^/(?=[a-zA-Z]:)", "", path)


def _reply(event_name: str, answer: Answer) -> Payload:
    if reason := answer.deny or answer.ask:
        return {
            "permission": "deny" if answer.deny else "ask",
            "agent_message": reason,
            "user_message": reason,
        }
    is_prompt = HOST.events.get(event_name) == "prompt"
    said = {"continue": is_prompt, "additional_context": answer.context, "followup_message": answer.followup}
    return {key: value for key, value in said.items() if value}


HOST: Host = Host(
    NAME,
    Wiring(
        "Cursor",
        translatable("Trust the workspace and turn on the MCP server whyso. It asks before each tool call."),
        signs=(".cursor", ".cursorrules"),
        programs=("cursor", "cursor-agent"),
        user_folder="~/.cursor",
        hooks_file=".cursor/hooks.json",
        hooks={event: {**_HOOK, **_MATCHERS.get(event, {})} for event in _EVENTS | _MORE_EVENTS},
        former_matchers=("Shell|Write|Delete|MCP:save", "Shell|Write|Delete|MCP:.*"),
        server_files=(".cursor/mcp.json",),
        server={"type": "stdio", "command": "whyso", "args": ["-C", "${workspaceFolder}", "mcp"]},
        skeletons={".cursor/hooks.json": {"version": 1}},
    ),
    protocols.CLAUDE_EVENTS | _EVENTS | _MORE_EVENTS,
    _reply,
    shell_tools=("shell", "bash"),
    recognises=lambda payload: "cursor_version" in payload if payload else "CURSOR_VERSION" in os.environ,
    normalised=_normalised,
    roots=lambda payload: [_native(jsonl.string(root)) for root in jsonl.items(payload, "workspace_roots")],
    asks_on=("beforeShellExecution", "beforeMCPExecution"),
    needs_reply=True,
    hears_before_tools=False,
    mcp_client_name="cursor",
    shell_variables=("CURSOR_AGENT",),
    sources=sources,
    turns=turns,
)
