"""What every host's transcript is reduced to."""

import os
import re
import stat
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

USER = "User"
AGENT = "Agent"
ANSWER = "Answer from the user"  # to the agent's question tool, as "question → answer"
PLAN = "Approved plan"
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


def file_source(host: str, path: str, session: str, **traits: bool) -> Iterator[Source]:
    """The file as a source, unless it is gone, empty or no regular file."""
    from whyso.base.files import fingerprint

    with suppress(OSError):
        if stat.S_ISREG((status := os.stat(path)).st_mode) and status.st_size:
            yield Source(host, path, session, fingerprint(status), status.st_size, status.st_mtime, **traits)


def host_folder(variable: str, usual: str) -> str:
    return os.path.abspath(os.path.expanduser(os.environ.get(variable) or usual))


def same_path(path: str) -> str:
    return os.path.normcase(os.path.realpath(path))


def without_blocks(text: str, tags: str) -> str:
    """Drop each block whose tag matches `tags`. One in mid-line that never closes is just a word."""
    if "<" not in text:
        return text
    pattern = re.compile(rf"<({tags})(?: [^<>\n]{{0,300}})?>")
    kept, done, position, never_closed = [], 0, 0, set[str]()
    while tag := pattern.search(text, position):
        closing = f"</{tag[1]}>"
        end = -1 if closing in never_closed or len(never_closed) > 50 else text.find(closing, tag.end())
        if end >= 0 or text[tag.start() - 1 : tag.start()] in ("", "\n"):
            kept.append(text[done : tag.start()])
            done = position = end + len(closing) if end >= 0 else len(text)
        else:
            never_closed.add(closing)
            position = tag.end()
    return "".join([*kept, text[done:]])
