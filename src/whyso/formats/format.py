"""What the rest of whyso needs to know about a kind of record file."""

from collections.abc import Callable
from typing import NamedTuple

from whyso.base.entries import Entry
from whyso.base.vocabulary import Layer


class Place(NamedTuple):
    """Where a file is in its project, in lower case."""

    folder: str
    name: str
    is_named: bool = False  # by the `sources` setting or `.adr-dir`
    is_foreign: bool = False  # among other people's files, or samples


class Format(NamedTuple):
    """`parse(text, path, first_line)` is given masked text with plain newlines."""

    name: str
    layer: Layer
    matches: Callable[[Place], object]
    parse: Callable[[str, str, int], list[Entry]]
    endings: tuple[str, ...] = (".md",)
    append_only: bool = False
    redactable: bool = False
    is_whole: bool = True  # false where only some sections of a file are read
    # Whether parsing from an entry's first line gives what parsing the whole file does.
    resumable: Callable[[Entry], bool] | None = None
    # An entry's words without its template. Otherwise a question about "tags" would match every note.
    searchable_text: Callable[[str], str] = str
