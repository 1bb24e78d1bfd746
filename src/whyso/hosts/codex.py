"""Codex. Transcripts: `sessions/YYYY/MM/DD/rollout-<time>-<id>.jsonl`, all projects' together.

Only `event_msg` rows are read. `response_item` rows repeat them, mixed with instructions and hooks' text.
"""

import os
from collections.abc import Iterator

from whyso.hosts.common import jsonl, protocols
from whyso.hosts.common.events import Payload
from whyso.hosts.common.host import Files, Host, Wiring
from whyso.hosts.common.project_scope import Scope
from whyso.hosts.common.transcript import (
    AGENT,
    USER,
    Place,
    Source,
    Turn,
    file_source,
    host_folder,
    same_path,
)

NAME = "codex"
_SPEAKERS = {"UserMessage": USER, "AgentMessage": AGENT, "user_message": USER, "agent_message": AGENT}
_MARKS = (b'Message"', b'_message"', b'"turn_context"', b'"session_meta"')
_FOLDER_KEYS = ("payload", "cwd")
_BEFORE_ID = len("rollout-2026-01-02T03-04-05-")


def sources(scope: Scope) -> Iterator[Source]:
    home = host_folder("CODEX_HOME", "~/.codex")
    for top in ("sessions", "archived_sessions"):
        for path in scope.started_here(os.path.join(home, top), _FOLDER_KEYS, depth=3):
            name = os.path.basename(path).removesuffix(".jsonl")
            yield from file_source(NAME, path, name[_BEFORE_ID:] or name)


def is_subagent(source: Source) -> bool:
    """Only the file's first row says so, which is too slow to read for every listing."""
    opening = jsonl.first_row_with(source.path, *_FOLDER_KEYS).get("payload")
    return bool(jsonl.dig(opening, "parent_thread_id") or jsonl.dig(opening, "source", "subagent"))


def turns(source: Source, start: Place) -> Iterator[Turn]:
    folder, previous = "", ("", "", "")
    for place, row in jsonl.rows(source.path, start, _MARKS):
        payload = row.get("payload")
        if row.get("type") in ("session_meta", "turn_context"):
            folder = jsonl.string(payload, "cwd") or folder
        elif row.get("type") == "event_msg":
            item = jsonl.dig(payload, "item") if jsonl.dig(payload, "type") == "item_completed" else payload
            kind = jsonl.string(item, "type")
            text = jsonl.text_of(jsonl.dig(item, "content")) or jsonl.string(item, "message")
            if not text or kind not in _SPEAKERS:
                continue
            # A file may hold one message in both the older and the newer form.
            if previous[:2] != (_SPEAKERS[kind], text) or previous[2] == kind:
                previous = (_SPEAKERS[kind], text, kind)
                yield Turn(_SPEAKERS[kind], text, jsonl.string(row, "timestamp"), place, folder)


def _recognises(payload: Payload) -> bool:
    return "turn_id" in payload or "rollout-" in os.path.basename(jsonl.string(payload, "transcript_path"))


def _outstanding_approvals(files: Files) -> Iterator[tuple[str, str]]:
    if not HOST.wiring.is_installed() and not os.environ.get("CODEX_HOME"):
        return
    config = files.settings(os.path.join(host_folder("CODEX_HOME", "~/.codex"), "config.toml"))
    projects = {same_path(path): entry for path, entry in jsonl.table(config, "projects").items()}
    if jsonl.dig(projects, same_path(files.root), "trust_level") != "trusted":
        yield "Codex has not been told to trust this project.", "Start `codex` here, and accept."
    # A key is the file's path, the event and two positions.
    approved = {same_path(key.rsplit(":", 3)[0]) for key in jsonl.table(config, "hooks", "state")}
    if same_path(os.path.join(files.root, HOST.wiring.hooks_file)) not in approved:
        yield "No hook of this project is approved, so Codex skips them.", "Approve them in Codex's `/hooks`."


HOST: Host = Host(
    NAME,
    Wiring(
        "Codex",
        "Trust the project, then approve whyso's hooks in `/hooks`. Until then they are skipped.",
        signs=(".codex",),
        programs=("codex",),
        user_folder="~/.codex",
        instruction_files=("AGENTS.override.md",),
        hooks_file=".codex/hooks.json",
        hooks=protocols.claude_hooks(NAME),
        server_files=(".codex/config.toml",),
        outstanding_approvals=_outstanding_approvals,
    ),
    protocols.CLAUDE_EVENTS,
    protocols.claude_reply,
    shell_tools=("bash", "powershell", "shell", "exec_command"),
    recognises=_recognises,
    mcp_client_name="codex",
    session_variables=("CODEX_SESSION_ID", "CODEX_THREAD_ID"),
    injected_tags="environment_context|hook_prompt|subagent_notification|user_instructions|turn_aborted",
    injected_openings=("# AGENTS.md instructions",),
    sources=sources,
    turns=turns,
    is_subagent=is_subagent,
)
