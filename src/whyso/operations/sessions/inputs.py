"""What a caller gives a session, in the form in which it is stored: files, reports and decisions."""

import os
import re
from collections.abc import Iterable, Mapping
from functools import cache
from typing import TYPE_CHECKING

from whyso.base import layout
from whyso.base.errors import UsageError
from whyso.base.text import folded, shorten, tidy
from whyso.formats.session.edit import link
from whyso.formats.session.escaping import inline, words
from whyso.formats.session.parse import CHANGES
from whyso.operations.workspace import Workspace

if TYPE_CHECKING:
    from whyso.base.entries import Entry
    from whyso.index.catalog import Catalog

_RECENT_ENTRIES = 100
Files = Mapping[str, str] | Iterable[str]

CITATION = r"\b\d[a-z][0-9a-z]{6}\b"
LONGEST = 2_000

_CHANGE_WORDS = {word: name for name, written in CHANGES.items() for word in (name, written)}
_CHANGE_WORDS |= {"added": "new", "created": "new", "modified": "changed", "removed": "deleted"}
_LONGEST_PATH = 900


def texts(values: str | Iterable[str]) -> list[str]:
    """Masked, one-line values without blanks or repeats. A lone string is one value."""
    given = [values] if isinstance(values, str) else values
    return list(dict.fromkeys(filter(None, (words(value, LONGEST) for value in given))))


def changes(workspace: Workspace, given: Files) -> dict[str, str]:
    """The kind of change by path from the root. Takes that mapping, or `PATH` and `PATH:new` strings."""
    if isinstance(given, Mapping):
        pairs = list(given.items())
    else:
        pairs = [_with_change(value) for value in ([given] if isinstance(given, str) else given)]
    if not all(change in _CHANGE_WORDS for _, change in pairs):
        raise UsageError(f"A file's kind of change must be one of: {', '.join(CHANGES)}.")
    return {_from_root(workspace, path): _CHANGE_WORDS[change] for path, change in pairs if path.strip()}


def _with_change(value: str) -> tuple[str, str]:
    path, _, change = value.replace("：", ":").replace("=", ":").rpartition(":")
    change = change.strip().lower()
    return (value[: len(path)], change) if path and change in _CHANGE_WORDS else (value, "changed")


def _from_root(workspace: Workspace, path: str) -> str:
    absolute = os.path.normpath(os.path.join(workspace.folder, tidy(path).replace("\\", "/")))
    if not layout.is_within(workspace.root, absolute):  # a host may spell the project through a link
        absolute = os.path.realpath(absolute)
    is_inside = layout.is_within(workspace.root, absolute)
    shown = workspace.layout.relative(absolute) if is_inside else absolute.replace(os.sep, "/")
    # A code span knows no escapes, and DevCodex finds its comments even there.
    return words(shown, _LONGEST_PATH).replace("<!--", "<! --")


def report_link(workspace: Workspace, report: str, folder: str, active_root: str) -> str:
    """A path, URL or link, with an optional ` — purpose`, as a link that works from `folder`."""
    target, _, purpose = report.partition(" — ")
    name = target.rstrip("/").replace("\\", "/").rpartition("/")[2]
    if target.startswith("[") and target.endswith(")") and "](" in target:
        name, _, target = target[1:-1].partition("](")
    if not target.startswith(("http://", "https://")):
        places = [os.path.join(base, target) for base in (workspace.folder, workspace.root, active_root)]
        path = os.path.normpath(next(filter(os.path.exists, places), places[0]))
        if os.path.splitdrive(path)[0] == os.path.splitdrive(folder)[0]:
            path = os.path.relpath(path, folder)
        target = path.replace(os.sep, "/")
    return link(name, target) + (f" — {inline(purpose)}" if purpose else "")


def _recent(catalog: "Catalog") -> "list[Entry]":
    """A session's decisions are recent ones."""
    from whyso.index.catalog import Filter

    return catalog.newest(Filter(["journal"]), _RECENT_ENTRIES)


def cited(workspace: Workspace, decisions: list[str]) -> list[str]:
    """Decisions, with each that names or repeats a journal entry given as its title and id."""
    if not decisions:
        return []
    names = [text for text in decisions if re.fullmatch(rf"(?i)(?:Q\d+ ?)?\(?{CITATION}\)?|Q\d+", text)]
    citations = {}
    with workspace.index.open(("journal", "staged")) as catalog:
        recent = cache(lambda: _recent(catalog))
        for text in decisions:
            if text in names:
                found = catalog.named(text)
            else:
                same = catalog.with_question(text) or [
                    each for each in recent() if folded(text) in map(folded, (each.title, each.choice))
                ]
                found = [each for each in same if each.state != "superseded"]
            if len(found) == 1:
                citations[text] = f"{shorten(found[0].title, 120) if text in names else text} ({found[0].id})"
    return list(dict.fromkeys(citations.get(text, text) for text in decisions))
