"""What every host's transcript is reduced to."""

import os
import stat
from collections.abc import Iterator
from typing import NamedTuple

USER = "User"
AGENT = "Agent"
ROLES = {"user": USER, "assistant": AGENT}


class Place(NamedTuple):
    """Where reading can start again: a byte offset, and the line that begins there."""

    offset: int = 0
    line: int = 1


class Source(NamedTuple):
    """A transcript: a file, an archive, or one session of a database."""

    host: str
    path: str
    session: str  # empty where the file's name is not the session's for good
    stamp: int  # differs whenever the content does
    size: int
    modified: float
    is_subagent: bool = False
    is_lines: bool = True  # whether reading can start at any line

    @property
    def key(self) -> str:
        return ascii(f"{self.path}#{self.session}")


class Turn(NamedTuple):
    """One message. A transcript that is only ever read whole gives every turn the offset 0."""

    speaker: str
    text: str
    time: str  # ISO 8601, local unless it has a zone; empty if the host keeps none
    place: Place
    folder: str = ""  # where the host was working, if it says so
    member: str = ""  # the session's name within an archive or a digest
    is_digest: bool = False  # a shortened copy of what was said


def file_source(
    host: str, path: str, session: str, *, is_subagent: bool = False, is_lines: bool = True
) -> Iterator[Source]:
    """The file as a source, unless it is gone, empty or no regular file."""
    try:
        status = os.stat(path)
    except OSError:
        return
    if stat.S_ISREG(status.st_mode) and status.st_size:
        from whyso.base.files import fingerprint

        stamp = fingerprint(status)
        yield Source(host, path, session, stamp, status.st_size, status.st_mtime, is_subagent, is_lines)


def host_folder(variable: str, usual: str) -> str:
    return os.path.abspath(os.path.expanduser(os.environ.get(variable) or usual))


def same_path(path: str) -> str:
    return os.path.normcase(os.path.realpath(path))
