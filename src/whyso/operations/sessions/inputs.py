"""What a caller gives a session, in the form in which it is stored: files, reports and decisions."""

import os
import re
from collections.abc import Iterable, Mapping
from functools import cache

from whyso.base import layout
from whyso.base.errors import UsageError
from whyso.base.text import folded, shorten, tidy
from whyso.base.vocabulary import Layer, State
from whyso.formats.session.blocks import SessionId
from whyso.formats.session.edit import link
from whyso.formats.session.escaping import inline, words
from whyso.formats.session.parse import CHANGES
from whyso.operations.sessions.store import Store, daily_file
from whyso.operations.workspace import Workspace

_RECENT_ENTRIES = 100  # a session's decisions are recent ones
Paths = Iterable[str | os.PathLike[str]]
Files = Mapping[str, str] | Paths

CITATION = r"\b\d[a-z][0-9a-z]{6}\b"
LONGEST = 2_000

_CHANGE_WORDS = {word: name for name, written in CHANGES.items() for word in (name, written)}
_CHANGE_WORDS |= {"added": "new", "created": "new", "modified": "changed", "removed": "deleted"}
_LONGEST_PATH = 900


def path_texts(values: Paths) -> list[str]:
    """A lone string or path is one value."""
    return [os.fspath(each) for each in ([values] if isinstance(values, str | os.PathLike) else values)]


def texts(values: Paths) -> list[str]:
    """Masked, one-line values without blanks or repeats."""
    return list(dict.fromkeys(filter(None, (words(value, LONGEST) for value in path_texts(values)))))


def changes(workspace: Workspace, given: Files) -> dict[str, str]:
    """The kind of change by path from the root. Takes that mapping, or `PATH` and `PATH:new` strings."""
    pairs = [*(given.items() if isinstance(given, Mapping) else map(_with_change, path_texts(given)))]
    if not all(change in _CHANGE_WORDS for _, change in pairs):
        raise UsageError("A file's kind of change must be one of: {kinds}.", kinds=", ".join(CHANGES))
    return {_from_root(workspace, str(path)): _CHANGE_WORDS[how] for path, how in pairs if str(path).strip()}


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


def report_link(workspace: Workspace, report: str, store: Store, identity: SessionId) -> str:
    """A path, URL or link, with an optional ` — purpose`, as a link that works from the session's file."""
    folder, active_root = os.path.dirname(store.absolute(daily_file(identity))), store.home.active_root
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


def cited(workspace: Workspace, decisions: list[str]) -> list[str]:
    """Decisions, with each that names or repeats a journal entry given as its title and id."""
    if not decisions:
        return []
    from whyso.index.catalog import Filter  # the hooks' saves need no index

    names = [text for text in decisions if re.fullmatch(rf"(?i)(?:Q\d+ ?)?\(?{CITATION}\)?|Q\d+", text)]
    citations = {}
    with workspace.index.open(("journal", "staged", "annotations")) as catalog:
        recent = cache(lambda: catalog.newest(Filter([Layer.JOURNAL]), _RECENT_ENTRIES))
        for text in decisions:
            if text in names:
                found = catalog.named(text)
            else:
                same = catalog.with_question(text) or [
                    each for each in recent() if folded(text) in map(folded, (each.title, each.choice))
                ]
                found = [each for each in same if each.state != State.SUPERSEDED]
            if len(found) == 1:
                citations[text] = f"{shorten(found[0].title, 120) if text in names else text} ({found[0].id})"
    return list(dict.fromkeys(citations.get(text, text) for text in decisions))
