"""Ruling on an entry only as the person saw it, while teammates, agents and git change the files."""

import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Literal, NamedTuple

from whyso.base import files
from whyso.base.entries import Entry
from whyso.base.vocabulary import State
from whyso.index.catalog import Catalog
from whyso.operations.journal import elsewhere, rulings
from whyso.operations.review.neighbours import SIDES
from whyso.operations.review.queue import holder_of
from whyso.operations.workspace import Workspace

_CLOSED = (State.SUPERSEDED, State.CONFIRMED, State.RETRACTED, State.REJECTED)


class Fate(NamedTuple):
    """What has become of an entry that a person was shown."""

    word: Literal["open", "closed", "absent", "gone"]  # gone: it waits no more, and no ruling replaced it
    standing: Entry | None  # the entry itself, or the one that replaced it


def fingerprint(entry: Entry) -> str:
    """Changes with the entry's words, its state, and what a ruling on it would replace."""
    shown = (entry.text, entry.state, *(entry.fields.get(name, "") for name in SIDES))
    return f"{zlib.crc32(repr(shown).encode()):x}"


@contextmanager
def unchanged(workspace: Workspace, id: str, seen: str) -> Iterator[Workspace]:
    """The worktree that holds an entry, locked. An empty `seen` accepts the entry as it is."""
    holder = holder_of(workspace, id) or workspace
    with files.write_lock(holder.root):
        with holder.index.open() as catalog:
            if not _as_seen(catalog, id, seen):
                raise rulings.ClosedError("{id} has changed since it was shown. Nothing was written.", id=id)
        yield holder


def confirm(workspace: Workspace, seen: Mapping[str, str]) -> dict[str, Entry]:
    """Confirm those that still wait as they were seen, in one append a worktree. Gives the approvals."""
    with workspace.index.open() as catalog:
        here = {id for id in seen if catalog.named(id)}
    batches: dict[Workspace | None, list[str]] = {}
    for id in seen:
        batches.setdefault(workspace if id in here else holder_of(workspace, id), []).append(id)
    approvals: dict[str, Entry] = {}
    for holder in filter(None, batches):
        with files.write_lock(holder.root):
            with holder.index.open() as catalog:
                found = {id: _as_seen(catalog, id, seen[id]) for id in batches[holder]}
            ids = [id for id, entry in found.items() if entry and entry.state.is_open]
            approvals |= zip(ids, rulings.confirm(holder, *ids, only_open=True) if ids else (), strict=True)
    return approvals


def fates(workspace: Workspace, ids: Sequence[str]) -> dict[str, Fate]:
    found = dict.fromkeys(ids, Fate("absent", None))
    for each in (*elsewhere.others(workspace)[::-1], workspace):
        with each.index.open() as catalog:
            found |= {id: _fate(catalog, entry) for id in ids for entry in catalog.named(id)[:1]}
    return found


def _as_seen(catalog: Catalog, id: str, seen: str) -> Entry | None:
    entry = catalog.find(id) if catalog.named(id) else None
    return entry if entry and seen in ("", fingerprint(entry)) else None


def _fate(catalog: Catalog, entry: Entry) -> Fate:
    if entry.state.is_open or entry.state == State.DRAFT:
        return Fate("open", entry)
    return Fate("closed", catalog.in_force(entry)) if entry.state in _CLOSED else Fate("gone", entry)
