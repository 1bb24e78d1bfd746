"""Remembering that an agent has made its end-of-task judgment, so that the stop hook need not ask."""

import os
import time
import zlib
from contextlib import suppress

from whyso import hosts
from whyso.base.errors import WhysoError
from whyso.base.layout import state_file
from whyso.operations.workspace import Workspace


def host_session() -> str:
    """The host's id for the conversation that this process serves, where the host gives it."""
    return next(iter(hosts.session_ids()), "")


def mark(workspace: Workspace, session: str = "") -> None:
    with suppress(OSError, WhysoError):  # in a read-only project the reminder is merely given once more
        path = _marker(workspace, session or host_session())
        with open(path, "wb"):
            os.utime(path, (time.time(),) * 2)  # the disk's own clock lags


def last_made(workspace: Workspace, session: str) -> float:
    """When that conversation, or one that the host did not name, last judged."""
    paths = (_marker(workspace, name) for name in (session, ""))
    return max((os.path.getmtime(path) for path in paths if os.path.exists(path)), default=0.0)


def _marker(workspace: Workspace, session: str) -> str:
    return state_file(workspace.root, f"judged-{zlib.crc32(session.encode(errors='replace')):08x}")
