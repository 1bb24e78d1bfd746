"""Reading a record file a stretch at a time, from where the last reading can be resumed."""

import re
import zlib
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

from whyso.base import files, limits, secrets
from whyso.base.entries import Entry
from whyso.base.errors import UnreadableError
from whyso.formats import kinds

_STRETCH = 2 * limits.MB
# A dated heading, or the opening of a journal or daily entry.
_MAY_RESUME = rb"\n(?:## \\?\[?\d|(?:[-*] )?(?:\*\*|__)(?i:id|question|chosen)|meta)"


class Position(NamedTuple):
    """How much of a file has been read, and the start of its last entry that can be read by itself."""

    size: int = 0
    checksum: int = 0
    offset: int = 0
    line: int = 1
    was_cleaned: bool = False  # of a secret or a terminal control


def has_only_grown(file: BinaryIO, known: Position) -> bool:
    file.seek(0)
    checksum, left = 0, known.size
    while left and (block := file.read(min(left, limits.MB))):
        checksum, left = zlib.crc32(block, checksum), left - len(block)
    return not left and checksum == known.checksum


def may_close_a_fence(file: BinaryIO, known: Position) -> bool:
    """Whether what was appended could end a fence or comment, and so change what the text above it means."""
    file.seek(max(0, known.size - 4))
    blocks = iter(lambda: file.read(limits.MB) + file.readline(limits.LINE_BYTES), b"")
    return any(b"\n```" in block or b"\n~~~" in block or b"-->" in block for block in blocks)


def _check_stretch(pending: bytes, path: str) -> None:
    openings = (b"\n#", b"\n|", b"\n- ", b"\n* ", b"\n```") if len(pending) > limits.MB else ()
    if len(pending) > limits.STRETCH_BYTES or sum(map(pending.count, openings)) > limits.BLOCKS_IN_A_STRETCH:
        raise UnreadableError(
            "{path} goes on for over {size} MB, or {count:,} headings, rows and bullets,"
            " without a dated entry. Split it.",
            path=path,
            size=limits.STRETCH_BYTES // limits.MB,
            count=limits.BLOCKS_IN_A_STRETCH,
        )


def stretches(
    file: BinaryIO, path: str, kind: str, known: Position
) -> Iterator[tuple[list[Entry], Position]]:
    """The entries from `known.offset` on, in batches, each with the position that it reaches."""
    form = kinds.named(kind)
    size, checksum, offset, line, was_cleaned = known
    file.seek(offset)
    pending = file.read(size - offset)
    while True:
        wanted = max(_STRETCH, len(pending))
        block = file.read(wanted)
        is_last = len(block) < wanted
        if not is_last:
            block += file.readline(limits.LINE_BYTES + 1)
        size, checksum = size + len(block), zlib.crc32(block, checksum)
        pending += block
        _check_stretch(pending, path)
        if not (is_last or (form.resumable and re.search(_MAY_RESUME, block))):
            continue  # no entry would be handed on, and all of it would be parsed again
        text = files.plain_newlines(files.decode(pending, path, line))
        safe = secrets.safe(text)
        was_cleaned = was_cleaned or safe != text
        entries = form.parse(safe, path, line)
        later_first = reversed(range(len(entries)))
        resume = next((at for at in later_first if form.resumable and form.resumable(entries[at])), 0)
        if resume:
            skipped = sum(map(len, pending.splitlines(keepends=True)[: entries[resume].line - line]))
            offset, line, pending = offset + skipped, entries[resume].line, pending[skipped:]
        yield entries if is_last else entries[:resume], Position(size, checksum, offset, line, was_cleaned)
        if is_last:
            return
