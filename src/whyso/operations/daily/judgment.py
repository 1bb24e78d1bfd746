"""Remembering that an agent has made its end-of-task judgment, so that the stop hook need not ask."""

import os
import time
import zlib
from contextlib import suppress

from whyso.base.errors import WhysoError
from whyso.base.layout import state_file
from whyso.operations import callers, conversation
from whyso.operations.workspace import Workspace

UNNAMED = ""  # stands for any conversation whose host did not say which it is


def mark(workspace: Workspace, session: str = "") -> None:
    with suppress(OSError, WhysoError):  # in a read-only project the reminder is merely given once more
        if not (session or any(conversation.recent(workspace.root))):
            return  # no hook will ask
        path = _marker(workspace, session or callers.host_session(workspace))
        with open(path, "wb"):
            os.utime(path, (time.time(),) * 2)  # the disk's own clock lags


def claim(workspace: Workspace, session: str) -> None:
    """Give an unnamed judgment to the conversation that a hook has seen making it."""
    if last_made(workspace, UNNAMED) > last_made(workspace, session):
        os.replace(_marker(workspace, UNNAMED), _marker(workspace, session))


def last_made(workspace: Workspace, session: str) -> float:
    path = _marker(workspace, session)
    return os.path.getmtime(path) if os.path.exists(path) else 0.0


def _marker(workspace: Workspace, session: str) -> str:
    return state_file(workspace.root, f"judged-{zlib.crc32(session.encode(errors='replace')):08x}")
