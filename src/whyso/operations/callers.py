"""Which conversation a call comes from, and where it works.

Hosts tell their hooks both, but tell an MCP server or a command little. So a hook leaves a note just before
each call. The notes are in the main worktree, which every other one can find.
"""

import json
import os
import time
import zlib
from collections.abc import Mapping
from contextlib import suppress
from contextvars import ContextVar
from typing import TYPE_CHECKING, NamedTuple

from whyso.base import files
from whyso.base.layout import state_file
from whyso.operations.workspace import Workspace

if TYPE_CHECKING:
    from whyso.hosts.common.events import Event

_OWN_TOOL = "whyso_"
_COMMAND = "command"
_COMMAND_SECONDS = 60
_TOOL_SECONDS = 3600  # a call may wait for a person's permission


class Caller(NamedTuple):
    session: str = ""  # the host's id for the conversation
    root: str = ""  # of its worktree


_calling: ContextVar[str | None] = ContextVar("calling", default=None)


def follow(workspace: Workspace, event: "Event") -> None:
    """Leave the notes that a hook's event calls for."""
    caller = Caller(event.session, workspace.root)
    if event.kind == "before" and event.tool.startswith(_OWN_TOOL):
        _write(workspace, _call_key(event.tool.removeprefix(_OWN_TOOL), event.arguments), caller)
    if "whyso" in event.command and event.kind == "before":
        _write(workspace, _COMMAND + workspace.root, caller)
    elif "whyso" in event.command:
        _remove(workspace, _COMMAND + workspace.root)
    # A subagent shares its parent's id, but may have a worktree of its own.
    if event.session and not event.subagent:
        known = _read(workspace, event.session)
        if (known or workspace.layout.is_linked_worktree) and known != caller:
            _write(workspace, event.session, caller)


def take_call(workspace: Workspace, tool: str, arguments: Mapping[str, object], session: str) -> Workspace:
    """Make an MCP call's conversation the calling one in this context, and give the worktree that it is in.

    `session` is what the client says of itself, which may be nothing.
    """
    key = _call_key(tool, arguments)
    if caller := _read(workspace, key, _TOOL_SECONDS):
        _remove(workspace, key)
    else:
        session = session or _from_environment()
        caller = (_read(workspace, session) if session else None) or Caller(session, workspace.root)
    _calling.set(caller.session)
    others = workspace.other_worktrees() if caller.root != workspace.root else []
    return next((each for each in others if each.root == caller.root), workspace)


def host_session(workspace: Workspace) -> str:
    """The host's id for the calling conversation; empty if it is not known."""
    if (session := _calling.get()) is not None:
        return session
    noted = (_read(workspace, _COMMAND + workspace.root, _COMMAND_SECONDS) or Caller()).session
    return noted if noted and noted in os.environ.values() else _from_environment() or noted


def _from_environment() -> str:
    from whyso import hosts  # loading them all takes a fifth of a command's time

    return next(iter(hosts.session_ids()), "")


def _call_key(tool: str, arguments: Mapping[str, object]) -> str:
    return json.dumps([tool, arguments], sort_keys=True)


def _name(key: str) -> str:
    """With the prefix by which old conversations are cleared away."""
    return f"conversation-{zlib.crc32(key.encode(errors='replace')):08x}.caller"


def _path(workspace: Workspace, key: str) -> str:
    return f"{workspace.layout.main_root}/.whyso/state/{_name(key)}"


def _write(workspace: Workspace, key: str, caller: Caller) -> None:
    path = state_file(workspace.layout.main_root, _name(key))
    files.replace(path, json.dumps(caller).encode(), 0o600, sync=False)


def _read(workspace: Workspace, key: str, most_seconds: float = float("inf")) -> Caller | None:
    path = _path(workspace, key)
    with suppress(OSError, ValueError, TypeError):
        if os.path.isfile(path) and time.time() - os.path.getmtime(path) < most_seconds:
            with open(path, "rb") as file:
                return Caller(*map(str, json.loads(file.read(100_000))))
    return None


def _remove(workspace: Workspace, key: str) -> None:
    with suppress(OSError):
        os.unlink(_path(workspace, key))
