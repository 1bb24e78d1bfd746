"""Reading a zip that may be a bomb. Its own directory is judged before anything is unpacked."""

import os
import zipfile
import zlib
from collections.abc import Iterator
from io import BufferedReader
from typing import IO

from whyso.base import limits
from whyso.base.errors import UnreadableError
from whyso.base.messages import tr

MOST_RATIO = 100
ALWAYS_ALLOWED_BYTES = 2 * limits.MB
UNPACKED_BYTES = 2048 * limits.MB
DIRECTORY_BYTES = 2 * limits.MB
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError)
# The other methods unpack with no bound on memory.
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)


def members(path: str, first_offset: int) -> Iterator[tuple[int, str, IO[bytes]]]:
    """The `.txt` members from an offset in the archive on, each after its own offset and name."""
    _check_directory(path)
    try:
        archive = zipfile.ZipFile(path)
    except (NotImplementedError, ValueError) as error:
        raise zipfile.BadZipFile(error) from error
    with archive:
        listed = [info for info in archive.infolist() if info.filename.endswith(".txt")]
        _check_members(path, listed)
        for info in sorted(listed, key=lambda info: info.header_offset):
            if info.header_offset >= first_offset:
                with BufferedReader(archive.open(info)) as member:  # type: ignore[type-var]
                    yield info.header_offset, info.filename.removesuffix(".txt"), member


def _check_directory(path: str) -> None:
    """`zipfile` holds the whole directory before it can be asked how big that is."""
    with open(path, "rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - 66 * limits.KB))
        tail = file.read()
    end = tail.rfind(b"PK\x05\x06")
    is_zip64 = tail[end - 20 : end - 16] == b"PK\x06\x07"
    if end >= 0 and (is_zip64 or int.from_bytes(tail[end + 12 : end + 16], "little") > DIRECTORY_BYTES):
        raise _refused(path, tr("it lists too many files"))


def _check_members(path: str, listed: list[zipfile.ZipInfo]) -> None:
    # `zipfile` stops at the size that a member declares, so a false one gains nothing.
    unpacked = sum(info.file_size for info in listed)
    # Members may overlap, or a bomb may hide beside padding, so both the whole and each part are judged.
    sizes = [(unpacked, os.path.getsize(path)), *((info.file_size, info.compress_size) for info in listed)]
    is_bomb = any(size > max(ALWAYS_ALLOWED_BYTES, MOST_RATIO * packed) for size, packed in sizes)
    if is_bomb or unpacked > UNPACKED_BYTES:
        raise _refused(path, tr("it would unpack to {size:,} MB", size=unpacked // limits.MB))
    if any(info.compress_type not in _METHODS or info.flag_bits & 0x61 for info in listed):
        raise _refused(path, tr("it is encrypted, or packed by another method than deflate"))


def _refused(path: str, cause: str) -> UnreadableError:
    return UnreadableError(
        "{path} is not read: {cause}. Pack its logs again in smaller zips, or move it away.",
        path=path,
        cause=cause,
    )
