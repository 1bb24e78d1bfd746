"""A project's session files: naming, reading and rewriting them, under DevCodex's lock where it is in use."""

import os
import re
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress

from whyso.base import files, layout
from whyso.base.errors import Parameter, RefusedError, UsageError, WhysoError
from whyso.formats.session import location
from whyso.formats.session.blocks import Block, SessionId, blocks, number_of
from whyso.operations.second_copy import keeping
from whyso.operations.workspace import Workspace

_LEAST_TIMEOUT_SECONDS = 3  # even a hook would rather wait that long than lose a round

_AGENT = r"[a-z0-9](?:[a-z0-9._-]{0,62}[a-z0-9])?"
_ACTIVITY = ".whyso/state/sessions"


def agent_name(given: str) -> str:
    name = given.strip().lower()
    if not re.fullmatch(_AGENT, name):
        raise UsageError(
            "{agent} takes a name of letters, digits and dashes, such as claude-code or codex.",
            agent=Parameter("agent"),
        )
    return name


def session_id(given: str) -> SessionId:
    match = re.fullmatch(r"(\w[\w.-]{0,63})/(\d{4})-?(\d\d)-?(\d\d)#([\w.]{1,64})", given.strip())
    if not match:
        raise UsageError("A session's id looks like codex/2026-03-14#01. `whyso resume` lists the open ones.")
    return SessionId(match[1].lower(), "-".join(match.group(2, 3, 4)), number_of(match[5]))


def daily_file(identity: SessionId) -> str:
    return f"{location.CLIENTS}/{identity.agent}/tasks/{identity.file_name}"


def index_file(agent: str) -> str:
    return f"{location.CLIENTS}/{agent}/SUMMARY.md"


def block_in(text: str, identity: SessionId) -> Block:
    for block in blocks(text):
        if block.number == identity.number:
            return block
    raise RefusedError("There is no session {id}. `whyso resume` lists the open ones.", id=identity)


class Store:
    """Its methods take paths that start from the active root."""

    def __init__(self, workspace: Workspace, home: location.SessionHome | None = None) -> None:
        self.workspace = workspace
        self.layout = workspace.layout
        self._timeout = max(workspace.timeout, _LEAST_TIMEOUT_SECONDS)
        self.home = home or location.session_home(workspace.layout, workspace.folder)
        real = os.path.realpath(self.home.active_root)
        folder = os.path.relpath(real, self.home.boundary).replace(os.sep, "/")
        self._prefix = "" if folder == "." else f"{folder}/"

    def others(self) -> list["Store"]:
        return [Store(self.workspace, home) for home in location.other_homes(self.home)]

    def with_session(self, identity: SessionId) -> "Store":
        """The store that has a session, which an agent may have begun in another package's folder."""
        others = self.others()
        stores = [self, *others] if others else []
        return next((store for store in stores if identity.number in store.numbers(identity)), self)

    def numbers(self, identity: SessionId) -> set[str]:
        """Those in use for this session's agent and day."""
        return {block.number for block in blocks(self.read(daily_file(identity)))}

    def absolute(self, relative: str) -> str:
        return os.path.normpath(os.path.join(self.home.active_root, relative))

    def shown(self, relative: str) -> str:
        return self.layout.relative(self.absolute(relative))

    def read(self, relative: str) -> str:
        return files.read(self.home.boundary, self._prefix + relative)

    def locked(self, *relatives: str) -> ExitStack:
        """Every lock at once, so that a busy one leaves nothing half done."""
        with ExitStack() as stack:
            stack.enter_context(files.write_lock(self.layout.main_root, self._timeout))
            if self.home.state_root:
                from whyso.operations.sessions.devcodex_lock import holding

                for relative in relatives:
                    stack.enter_context(holding(self.home, relative))
            for relative in relatives:
                keeping.put_back_session(self.layout, self.absolute(relative))
            return stack.pop_all()

    def rewrite(self, relative: str, change: Callable[[str], str]) -> None:
        def change_in_private(text: str) -> str:
            # `git clean` may have struck since the lock was taken.
            new = change(text or keeping.kept_session(self.layout, self.absolute(relative)))
            layout.private_folder(self.home.boundary, self._prefix + location.CLIENTS)
            return new

        files.rewrite(
            self.layout.main_root,
            self._prefix + relative,
            change_in_private,
            mode=0o600,
            boundary=self.home.boundary,
        )
        keeping.keep_session(self.layout, self.absolute(relative))

    def note_activity(self, identity: SessionId, *, is_open: bool) -> None:
        """The format has no place for the time of a round. Losing this only makes a session look older."""
        with suppress(OSError, WhysoError):
            path = layout.inside(self.layout.main_root, f"{_ACTIVITY}/{'_'.join(identity)}")
            if is_open:
                os.makedirs(path, exist_ok=True)
                os.utime(path, (time.time(), time.time()))
            else:
                os.rmdir(path)

    def last_activity(self, identity: SessionId) -> float:
        """Seconds since the epoch; 0 for a session that whyso has not written to."""
        try:
            return os.lstat(f"{self.layout.main_root}/{_ACTIVITY}/{'_'.join(identity)}").st_mtime
        except OSError:
            return 0
