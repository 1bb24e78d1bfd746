"""Codex. Transcripts: `sessions/YYYY/MM/DD/rollout-<time>-<id>.jsonl`, all projects' together.

Messages come from `event_msg` rows. `response_item` rows repeat them, mixed with instructions and hooks'
text, and are read only for the question tool.
"""

import json
import os
import re
from collections.abc import Iterator
from itertools import chain, pairwise

from whyso.base.messages import tr, translatable
from whyso.hosts.common import jsonl, protocols, questions
from whyso.hosts.common.events import Payload
from whyso.hosts.common.host import MCP_SERVER, Files, Host, Wiring
from whyso.hosts.common.project_scope import Scope
from whyso.hosts.common.transcript import (
    AGENT,
    ANSWER,
    PLAN,
    USER,
    Place,
    Source,
    Turn,
    file_source,
    host_folder,
    same_path,
)

NAME = "codex"
_EVENTS = protocols.CLAUDE_EVENTS | protocols.SUBAGENT_EVENT
_HOOKS_FILE = ".codex/hooks.json"
_APPROVAL = "Implement the plan."  # what Codex sends as the user
_SPEAKERS = {
    "UserMessage": USER,
    "AgentMessage": AGENT,
    "user_message": USER,
    "agent_message": AGENT,
    "Plan": PLAN,
}
_MARKS = (
    b'Message"',
    b'_message"',
    b'"turn_context"',
    b'"session_meta"',
    b'"Plan"',
    b"request_user_input",
    b"answers",
)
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
    """A plan is only the agent's word, unless the next message approves it."""
    for turn, following in pairwise(chain(_messages(source, start), [None])):
        is_approved = following and (following.speaker, following.text.strip()) == (USER, _APPROVAL)
        if turn:
            yield turn._replace(speaker=AGENT) if turn.speaker == PLAN and not is_approved else turn


def _messages(source: Source, start: Place) -> Iterator[Turn]:
    folder, previous = "", ("", "", "")
    calls: dict[str, tuple[Place, object]] = {}
    for place, row in jsonl.rows(source.path, start, _MARKS):
        payload = row.get("payload")
        if row.get("type") in ("session_meta", "turn_context"):
            folder = jsonl.string(payload, "cwd") or folder
        elif jsonl.string(payload, "name") == "request_user_input":
            calls[jsonl.string(payload, "call_id")] = place, jsonl.decoded(jsonl.dig(payload, "arguments"))
        elif jsonl.dig(payload, "output") and (call := calls.pop(jsonl.string(payload, "call_id"), None)):
            # At the question's place, so that reading again from there finds both rows.
            if text := questions.answered(call[1], jsonl.dig(payload, "output")):
                yield Turn(ANSWER, text, jsonl.string(row, "timestamp"), call[0], folder)
        elif row.get("type") == "event_msg":
            item = jsonl.dig(payload, "item") if jsonl.dig(payload, "type") == "item_completed" else payload
            kind = jsonl.string(item, "type")
            text = jsonl.text_of(jsonl.dig(item, "content")) or jsonl.first_string(item, "message", "text")
            if not text or kind not in _SPEAKERS:
                continue
            # A file may hold one message in both the older and the newer form.
            if previous[:2] != (_SPEAKERS[kind], text) or previous[2] == kind:
                previous = (_SPEAKERS[kind], text, kind)
                yield Turn(_SPEAKERS[kind], text, jsonl.string(row, "timestamp"), place, folder)


def _recognises(payload: Payload) -> bool:
    return "turn_id" in payload or "rollout-" in os.path.basename(jsonl.string(payload, "transcript_path"))


def _roots(payload: Payload) -> list[str]:
    """A tool event's `cwd` is the call's. The hook itself runs in the session's folder."""
    return ["."] if "tool_name" in payload else []


def _outstanding_approvals(files: Files) -> Iterator[tuple[str, str]]:
    if not HOST.wiring.is_installed() and not os.environ.get("CODEX_HOME"):
        return
    config = files.settings(os.path.join(host_folder("CODEX_HOME", "~/.codex"), "config.toml"))
    projects = {same_path(path): entry for path, entry in jsonl.table(config, "projects").items()}
    if jsonl.dig(projects, same_path(files.root), "trust_level") != "trusted":
        yield tr("Codex has not been told to trust this project."), tr("Start `codex` here, and accept.")
    states = jsonl.table(config, "hooks", "state")
    # A key is the file's path, the event and two positions.
    approved = {
        tuple(key.rsplit(":", 3)[1:]): jsonl.string(state, "trusted_hash")
        for key, state in states.items()
        if same_path(key.rsplit(":", 3)[0]) == same_path(os.path.join(files.root, _HOOKS_FILE))
        and jsonl.dig(state, "enabled") is not False
    }
    hashes = hook_hashes(files.settings(_HOOKS_FILE))
    if skipped := [event for event, key, current in hashes if approved.get(key) != current]:
        cause = tr("Codex skips hooks that are new, changed or off: {events}.", events=", ".join(skipped))
        yield cause, tr("Approve them in Codex's `/hooks`.")


def hook_hashes(settings: Payload) -> Iterator[tuple[str, tuple[str, ...], str]]:
    """For each of whyso's handlers: its event, its key, and the hash by which Codex knows it unchanged."""
    from hashlib import sha256

    for event in _EVENTS:
        name = re.sub(r"\B(?=[A-Z])", "_", event).lower()
        for position, group in enumerate(jsonl.items(settings, "hooks", event)):
            for inner, handler in enumerate(jsonl.items(group, "hooks")):
                if "whyso" in jsonl.string(handler, "command"):
                    filled = {"async": False, "timeout": 1 if event == "SessionEnd" else 600, **handler}
                    identity = {**group, "event_name": name, "hooks": [filled]}
                    text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
                    digest = sha256(text.encode(errors="replace")).hexdigest()
                    yield event, (name, str(position), str(inner)), f"sha256:{digest}"


HOST: Host = Host(
    NAME,
    Wiring(
        "Codex",
        translatable(
            "Trust the project, then approve whyso's hooks in `/hooks`. Until then they are skipped."
        ),
        signs=(".codex",),
        programs=("codex",),
        user_folder="~/.codex",
        instruction_files=("AGENTS.override.md",),
        hooks_file=_HOOKS_FILE,
        hooks=protocols.claude_hooks(NAME, _EVENTS),
        former_matchers=protocols.FORMER_CLAUDE_MATCHERS,
        server_files=(".codex/config.toml",),
        server={**MCP_SERVER, "omit_tools_from": ["deferred"]},  # or they hide behind its tool search
        outstanding_approvals=_outstanding_approvals,
    ),
    _EVENTS,
    protocols.claude_reply,
    shell_tools=("bash", "powershell", "shell", "exec_command"),
    recognises=_recognises,
    roots=_roots,
    mcp_client_name="codex",
    session_variables=("CODEX_SESSION_ID", "CODEX_THREAD_ID"),
    injected_tags="environment_context|hook_prompt|subagent_notification|user_instructions|turn_aborted",
    injected_openings=("# AGENTS.md instructions",),
    shell_variables=("CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED"),
    sources=sources,
    turns=turns,
    is_subagent=is_subagent,
)
