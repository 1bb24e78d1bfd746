"""Using the index from a hook, which never waits for a long job: a short-lived process is left to do it."""

import sys
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import TypeVar

from whyso.base import limits
from whyso.base.errors import BusyError
from whyso.base.layout import state_file
from whyso.base.locks import Lock
from whyso.formats import kinds
from whyso.index.catalog import Catalog
from whyso.operations.conversation import Conversation
from whyso.operations.workspace import Workspace

WARM_UP = "warm-up"
JOURNALS = ("journal", "staged", "annotations")  # the formats in which rulings arrive in mid-turn
# A hook has just written the session's file, and looks for nothing in it.
_BUT_SESSIONS = tuple(each.name for each in kinds.FORMATS if each is not kinds.SESSION)
_QUICK_BYTES = limits.MB
Result = TypeVar("Result")


def query_if_ready(
    workspace: Workspace, question: Callable[[Catalog], Result], formats: Collection[str] = _BUT_SESSIONS
) -> Result | None:
    """The answer, or None if the index is not ready."""
    try:
        with without_long_jobs(workspace).index.open(formats) as catalog:
            return question(catalog)
    except BusyError:
        start_warm_up(workspace)
        return None


def formats_to_check(conversation: Conversation) -> tuple[str, ...]:
    """A start or a prompt brings every format up to date, so after one a tool call need check few."""
    return JOURNALS if conversation.began else _BUT_SESSIONS


def without_long_jobs(workspace: Workspace) -> Workspace:
    """From now on its index raises BusyError rather than read much."""
    workspace.index.most_bytes = _QUICK_BYTES
    return workspace


def start_warm_up(workspace: Workspace) -> None:
    import subprocess

    try:
        with _warm_up_lock(workspace):
            pass
    except (BusyError, OSError):
        return
    # -P keeps a folder called whyso in the project from being run in our place.
    subprocess.Popen(
        [sys.executable, "-P", "-m", "whyso", "-C", workspace.root, "hook", WARM_UP],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=getattr(subprocess, "DETACHED_PROCESS", 0),
    )


def warm_up(workspace: Workspace) -> None:
    """Build all that a hook may ask for."""
    from whyso.operations.promotion import candidates

    # The lock is busy while another process is at it.
    with suppress(BusyError), _warm_up_lock(workspace), workspace.index.open():
        workspace.index.full_text()
        candidates.count(workspace)


def _warm_up_lock(workspace: Workspace) -> Lock:
    return Lock(state_file(workspace.root, "warm-up.lock"), 0)
