"""DevCodex's lock on one memory file: a folder that names its owner. Hold whyso's write lock around it.

DevCodex gives a folder with no owner 30 minutes. whyso leaves a note beside the folder while it makes one,
so that a kill between the two steps costs its next command seconds instead.
"""

import json
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from hashlib import sha256
from socket import gethostname
from typing import Any

from whyso.base import files, limits
from whyso.base.errors import BusyError, WhysoError
from whyso.base.layout import inside
from whyso.formats.session.location import SessionHome

TIMEOUT_SECONDS = 5.0

_SCHEMA = "MemoryWriterLockV2"
_OWNER = "owner.json"
_UNOWNED_SECONDS = 30 * 60
_INTERRUPTED_SECONDS = 2


@contextmanager
def holding(home: SessionHome, relative: str) -> Iterator[None]:
    """Keep DevCodex from writing the file at `relative`, which starts from the active root."""
    path = os.path.join(home.active_root, *relative.split("/"))
    key = sha256(os.fsencode(f"{home.active_root}\0{path}")).hexdigest()
    locks = inside(home.boundary, os.path.join(home.state_root, "memory-locks"))
    os.makedirs(locks, exist_ok=True)
    folder, token = os.path.join(locks, key), os.urandom(16).hex()
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not _take(folder, token, relative):
        if time.monotonic() >= deadline:
            raise BusyError(
                "DevCodex holds the lock on {file}, so nothing was written. Try again;"
                " if DevCodex is not running anywhere, delete {folder}.",
                file=relative,
                folder=folder,
            )
        if _is_stale(folder):
            _remove(folder)
        time.sleep(0.002)
    try:
        yield
    finally:
        if _owner(folder).get("token") == token:
            _remove(folder)


def _take(folder: str, token: str, relative: str) -> bool:
    if os.path.lexists(folder):
        return False
    owner = {"schemaVersion": _SCHEMA, "pid": os.getpid(), "host": gethostname(), "token": token}
    owner |= {"file": relative, "acquiredAt": time.strftime("%Y-%m-%dT%H:%M:%S.000Z", time.gmtime())}
    os.makedirs(_note(folder), exist_ok=True)
    try:
        os.mkdir(folder)
    except FileExistsError:
        os.rmdir(_note(folder))
        return False
    with open(os.path.join(folder, _OWNER), "x", encoding="utf-8") as file:
        file.write(json.dumps(owner))
    os.rmdir(_note(folder))
    return True


def _note(folder: str) -> str:
    return f"{folder}.whyso"


def _owner(folder: str) -> dict[str, Any]:
    try:
        owner = json.loads(files.read(folder, _OWNER, limits.SETTINGS_BYTES))
    except (WhysoError, ValueError, RecursionError):
        return {}
    return owner if isinstance(owner, dict) else {}


def _is_stale(folder: str) -> bool:
    owner = _owner(folder)
    if _is_running(owner.get("pid")):
        return False
    if owner.get("schemaVersion") == _SCHEMA:
        # The owner may have released it and ended just now, and another have taken it.
        return owner.get("host") == gethostname() and _owner(folder) == owner
    try:
        age = time.time() - os.lstat(folder).st_mtime
    except FileNotFoundError:
        return False
    return age > (_INTERRUPTED_SECONDS if not owner and os.path.isdir(_note(folder)) else _UNOWNED_SECONDS)


def _is_running(pid: object) -> bool:
    if not isinstance(pid, int) or not 0 < pid < 2**31:
        return False
    try:
        if sys.platform == "win32":  # where signal 0 is Ctrl+C
            import _winapi

            _winapi.CloseHandle(_winapi.OpenProcess(_winapi.SYNCHRONIZE, False, pid))
        else:
            os.kill(pid, 0)
    except OSError as error:
        return isinstance(error, PermissionError)
    return True


def _remove(folder: str) -> None:
    """The rename frees the lock in one step. What cannot be deleted after it is in nobody's way."""
    aside = f"{folder}.stale.{os.urandom(4).hex()}"
    with suppress(OSError):
        os.rename(folder, aside)
        for name in () if os.path.islink(aside) else os.listdir(aside):
            os.unlink(os.path.join(aside, name))
        os.rmdir(aside)
