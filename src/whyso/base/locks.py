"""Locks across processes and threads. The system releases one when its holder dies, so none stays stuck."""

import os
import sys
import time
from collections.abc import Callable
from contextvars import ContextVar
from threading import get_ident

from whyso.base.errors import BusyError

TIMEOUT_SECONDS = 120.0

if sys.platform == "win32":
    import msvcrt

    def _try_lock(descriptor: int) -> None:
        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)

else:
    import fcntl

    def _try_lock(descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)


# Whether the caller has given up. It then gets no lock, and so writes nothing.
is_cancelled: ContextVar[Callable[[], bool]] = ContextVar("is_cancelled", default=lambda: False)
_held: set[tuple[str, int]] = set()


def _refuse_if_cancelled() -> None:
    if is_cancelled.get()():
        raise BusyError("The call was cancelled.")


class Lock:
    """Holds a file, or on POSIX a folder, for a `with` block. A thread that has it may take it again."""

    def __init__(self, path: str, timeout: float = TIMEOUT_SECONDS) -> None:
        self._path = path
        self._timeout = timeout
        self._descriptor: int | None = None

    def __enter__(self) -> None:
        _refuse_if_cancelled()
        holder = (self._path, get_ident())
        if holder in _held:
            return
        deadline = time.monotonic() + self._timeout
        while (descriptor := self._take()) is None:
            if time.monotonic() >= deadline:
                raise BusyError(
                    "Another whyso process still holds {path}. Try again when it is done.", path=self._path
                )
            time.sleep(0.002)
            _refuse_if_cancelled()
        self._descriptor = descriptor
        _held.add(holder)

    def __exit__(self, *_: object) -> None:
        if self._descriptor is not None:
            _held.discard((self._path, get_ident()))
            os.close(self._descriptor)
            self._descriptor = None

    def _take(self) -> int | None:
        access = os.O_RDONLY if os.path.isdir(self._path) else os.O_RDWR | os.O_CREAT
        descriptor = os.open(self._path, access | getattr(os, "O_NOFOLLOW", 0), 0o666)
        try:
            _try_lock(descriptor)
            # A file that was deleted while we opened it locks nobody out.
            if os.path.samestat(os.fstat(descriptor), os.stat(self._path)):
                return descriptor
        except (BlockingIOError, PermissionError, FileNotFoundError):
            pass
        os.close(descriptor)
        return None
