"""Reading and writing a project's records.

Every write goes through `append` or `rewrite`: it is screened for secrets, made under the project's lock,
kept inside the project and synced to disk before it is acknowledged. A failed write changes nothing.
"""

import codecs
import os
import stat
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager

from whyso.base import layout, limits, sparse
from whyso.base.errors import RefusedError, UnreadableError
from whyso.base.git_state import wait_for_git
from whyso.base.layout import inside, state_file
from whyso.base.locks import TIMEOUT_SECONDS, Lock
from whyso.base.messages import translatable

_APPEND_TRIES = 5
_CHECK_OUT_SECONDS = 2  # a reader may hold another worktree's write lock


@contextmanager
def write_lock(root: str, timeout: float = TIMEOUT_SECONDS) -> Iterator[None]:
    """Hold this to judge the files and then write, with no other writer in between.

    On POSIX `git clean` can delete a lock file that is held, but not the project's folder. The file is still
    needed: Windows cannot lock a folder, and NFS does so for one machine only.
    """
    with ExitStack() as locks:
        try:
            if os.name == "posix":
                locks.enter_context(Lock(root, timeout))
            locks.enter_context(Lock(state_file(root, "write.lock"), timeout))
        except OSError as error:
            raise _unwritable(".whyso/state", error) from error
        yield


def fingerprint(status: os.stat_result) -> int:
    """Differs whenever a file's content does. A copy or a clone never has the original's."""
    # On Windows `st_ctime` is the time of creation from `stat`, but of the last change from `fstat`.
    identity = status.st_ino if os.name == "nt" else status.st_ctime_ns
    return hash((status.st_size, status.st_mtime_ns, identity))


def fingerprints(root: str, paths: Collection[str]) -> dict[str, int]:
    """By path, for those that exist."""
    found = {}
    for path in paths:
        try:
            found[path] = fingerprint(os.stat(path if os.path.isabs(path) else f"{root}/{path}"))
        except OSError:
            continue
    return found


def fingerprints_or_zero(paths: Iterable[str]) -> dict[str, int]:
    """The same for absolute paths, with 0 for a file that does not exist."""
    absent = dict.fromkeys(paths, 0)
    return absent | fingerprints("", absent)


def decode(data: bytes, name: str, first_line: int = 1) -> str:
    """Text with no BOM and the line endings as they are. A character torn off at the end is left out."""
    if len(data) > limits.LINE_BYTES and _has_long_line(data):
        raise UnreadableError(
            "{path} has a line over {size} MB. Break it up.", path=name, size=limits.LINE_BYTES // limits.MB
        )
    try:
        return codecs.getincrementaldecoder("utf-8-sig")().decode(data)
    except UnicodeDecodeError as error:
        line = first_line + error.object.count(b"\n", 0, error.start)
        raise UnreadableError(
            "{path} is not UTF-8 (line {line}). Save it as UTF-8.", path=name, line=line
        ) from None


def plain_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def as_text(data: bytes, name: str) -> str:
    return plain_newlines(decode(data, name))


def encoded_like(text: str, original: bytes) -> bytes:
    """Text that has plain newlines, with the BOM and line endings of `original`."""
    mark = codecs.BOM_UTF8 if original.startswith(codecs.BOM_UTF8) else b""
    return mark + text.encode().replace(b"\n", _newline_of(original))


def check_size(status: os.stat_result, name: str, limit: int = limits.FILE_BYTES) -> None:
    if not stat.S_ISREG(status.st_mode):
        raise UnreadableError("{path} is not a regular file. Move it away.", path=name)
    if status.st_size > limit:
        raise UnreadableError(
            "{path} is over the limit of {size} MB. Move part of it elsewhere.",
            path=name,
            size=limit // limits.MB,
        )


def read_bytes(root: str, relative: str, limit: int = limits.FILE_BYTES) -> bytes:
    """A project's file as it is; empty if there is none."""
    path = inside(root, relative)
    try:
        check_size(os.stat(path), relative, limit)
        with open(path, "rb") as file:
            return file.read()
    except (FileNotFoundError, NotADirectoryError):
        return b""
    except OSError as error:
        raise UnreadableError("Cannot read {path}: {cause}.", path=relative, cause=error.strerror) from error


def readable_bytes(root: str, relative: str, limit: int = limits.FILE_BYTES) -> bytes:
    """The same, but empty too if it cannot be read."""
    try:
        return read_bytes(root, relative, limit)
    except UnreadableError:
        return b""


def read(root: str, relative: str, limit: int = limits.STRETCH_BYTES) -> str:
    """A project's file with plain newlines and its secrets unmasked; empty if there is none."""
    return as_text(read_bytes(root, relative, limit), relative)


def append(root: str, relative: str, text: str, header: str = "", *, known_readable: bool = False) -> int:
    """Add `text` after a blank line, in the file's own line endings. A new file starts with `header`.

    `known_readable` spares reading the file again when the caller has just read all of it. The result is the
    fingerprint that the file had just before.
    """
    _screen(text)
    with write_lock(root):
        if _check_out(root, relative) or not known_readable:
            decode(read_bytes(root, relative), relative)
        path = inside(root, relative)
        try:
            for _ in range(_APPEND_TRIES):
                before, after = _append_once(path, header, text)
                # A checkout that found the file clean just before our write goes on to replace it.
                wait_for_git(root)
                is_in_place = os.path.exists(path) and fingerprint(os.stat(path)) == after
                if is_in_place or text.strip() in read(root, relative, limits.FILE_BYTES):
                    return before
        except OSError as error:
            raise _unwritable(relative, error) from error
    raise RefusedError("Another program keeps replacing {path}. Try again when it is done.", path=relative)


def _screen(text: str) -> None:
    from whyso.base import secrets  # most hooks only read

    secrets.screen({"text": text})


def _check_out(root: str, relative: str) -> bool:
    """Put a file in place that a sparse checkout leaves out, or a write would replace what git has of it."""
    if data := sparse.withheld(root, relative):
        try:
            replace(inside(root, relative), data)
        except OSError as error:
            raise _unwritable(relative, error) from error
        sparse.reveal(root, [relative])
    return bool(data)


def check_out_records(root: str) -> None:
    """The same for all of whyso's own records, or readers would miss what waits and what was ruled."""
    from whyso.base import git

    own = [f":(icase){layout.JOURNAL}", layout.STAGED_JOURNAL, layout.TEAM_STAGING, layout.ANNOTATIONS]
    own += [layout.DAILY_LOGS, layout.RULES, layout.FACTS]
    if blobs := {path: blob for path, blob in sparse.left_out(root, own).items() if blob}:
        with write_lock(root, _CHECK_OUT_SECONDS):
            for path, data in zip(blobs, git.contents(root, [*blobs.values()]), strict=True):
                if not os.path.lexists(absolute := inside(root, path)):
                    replace(absolute, data, sync=False)
            sparse.reveal(root, blobs)


def _append_once(path: str, header: str, text: str) -> tuple[int, int]:
    """The file's fingerprints before and after."""
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "a+b", buffering=0) as file:
        before = os.fstat(file.fileno())
        file.seek(max(0, before.st_size - 4096))
        addition = _appendix(file.read(), header, text)
        try:
            _write_all(file.fileno(), addition)
        except OSError:
            file.truncate(before.st_size)
            raise
        if not before.st_size:
            _sync_folder(path)
        return fingerprint(before), fingerprint(os.fstat(file.fileno()))


def rewrite(
    root: str, relative: str, change: Callable[[str], str], *, mode: int = 0o666, boundary: str = ""
) -> bool:
    """Replace a file, all at once, with `change(its text)`, and say whether it differs.

    `change` sees and returns plain newlines; the file keeps its own, its BOM and its permissions. Only the
    lines that are new are screened, so an old leak does not block an unrelated write. For a file that is kept
    above the project, `relative` starts from the folder `boundary`.
    """
    with write_lock(root):
        _check_out(boundary or root, relative)
        data = read_bytes(boundary or root, relative)
        old = as_text(data, relative)
        new = change(old)
        if new == old:
            return False
        known = set() if new.startswith(old) else set(old.split("\n"))
        _screen("\n".join(line for line in new.removeprefix(old).split("\n") if line not in known))
        try:
            replace(inside(boundary or root, relative), encoded_like(new, data), mode)
        except OSError as error:
            raise _unwritable(relative, error) from error
        return True


def replace(path: str, data: bytes, mode: int = 0o666, *, sync: bool = True) -> None:
    """Put `data` at an absolute path through a sibling file, so that a kill leaves the old or the new."""
    folder, name = os.path.split(path)
    os.makedirs(folder, exist_ok=True)
    sibling = os.path.join(folder, f".{name}.{os.urandom(4).hex()}.tmp")
    try:
        with open(sibling, "xb", buffering=0, opener=lambda path, flags: os.open(path, flags, mode)) as file:
            _write_all(file.fileno(), data, sync=sync)
        if os.path.exists(path):
            os.chmod(sibling, stat.S_IMODE(os.stat(path).st_mode))
        _rename(sibling, path)
    finally:
        if os.path.exists(sibling):
            os.unlink(sibling)
    if sync:
        _sync_folder(path)


def _rename(source: str, target: str) -> None:
    # Windows refuses while a reader has the target open, which is never for long.
    for _ in range(100 if os.name == "nt" else 0):
        try:
            return os.replace(source, target)
        except PermissionError:
            time.sleep(0.01)
    return os.replace(source, target)


def _appendix(tail: bytes, header: str, text: str) -> bytes:
    newline = _newline_of(tail)
    if not tail.removeprefix(codecs.BOM_UTF8):
        lead = f"{header}\n\n".encode() if header else b""
        return (lead + text.encode()).replace(b"\n", newline)
    gap = 0 if tail.endswith(newline * 2) else 1 if tail.endswith(newline) else 2
    return _rest_of_torn_character(tail) + (b"\n" * gap + text.encode()).replace(b"\n", newline)


def _rest_of_torn_character(tail: bytes) -> bytes:
    """Bytes that finish a character cut short by a crash, so that the file is UTF-8 again."""
    decoder = codecs.getincrementaldecoder("utf-8")("ignore")
    decoder.decode(tail[-4:])
    torn, _ = decoder.getstate()
    if not torn:
        return b""
    length = 2 if torn[0] < 0xE0 else 3 if torn[0] < 0xF0 else 4
    filler = b"\x80" if torn[0] in (0xED, 0xF4) else b"\xa0"
    return filler * (length - len(torn))


def _newline_of(data: bytes) -> bytes:
    last = data.rfind(b"\n")
    return b"\r\n" if last > 0 and data[last - 1] == 0x0D else b"\n"


def _has_long_line(data: bytes) -> bool:
    start = 0
    while len(data) - start > limits.LINE_BYTES:
        end = start + limits.LINE_BYTES + 1
        start = max(data.rfind(b"\n", start, end), data.rfind(b"\r", start, end)) + 1
        if not start:
            return True
    return False


def _write_all(descriptor: int, data: bytes, *, sync: bool = True) -> None:
    rest = memoryview(data)
    while rest:
        rest = rest[os.write(descriptor, rest) :]
    if sync:
        os.fsync(descriptor)


def _sync_folder(path: str) -> None:
    if os.name == "posix":  # Windows cannot open a folder
        descriptor = os.open(os.path.dirname(path), os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _unwritable(relative: str, error: OSError) -> RefusedError:
    message = translatable("Cannot write {path}: {cause}. Nothing was changed; mend that and retry.")
    return RefusedError(message, path=relative, cause=error.strerror)
