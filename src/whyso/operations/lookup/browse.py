"""Looking through entries without a question: `list` and `show`."""

from collections.abc import Iterator, Sequence
from datetime import date
from functools import partial
from itertools import chain
from operator import attrgetter
from typing import Any, NamedTuple

from whyso.base.entries import Entry, is_id
from whyso.base.errors import UsageError
from whyso.base.vocabulary import REVIEWED_LAYERS, Layer
from whyso.index.catalog import Catalog, Filter, unknown
from whyso.operations import inputs, repositories
from whyso.operations.stale.hits import marked
from whyso.operations.workspace import Workspace, again_if_damaged
from whyso.search.later_links import with_later

UNLISTED_LAYERS = (Layer.DOCS, Layer.COMMIT, Layer.RAW)


class Shown(NamedTuple):
    entry: Entry
    chain: list[Entry]  # all that is linked to it, itself included, oldest first
    in_force: Entry

    def to_json(self) -> dict[str, Any]:
        chain = [entry.to_json() for entry in self.chain]
        return {**self.entry.to_json(), "in_force": self.in_force.id, "chain": chain}


@again_if_damaged
def list_entries(
    workspace: Workspace,
    *,
    layers: Sequence[str] = (),
    states: Sequence[str] = (),
    since: str | date = "",
    until: str | date = "",
    n: int = 20,
    offset: int = 0,
    pinned: bool = False,
) -> list[Entry]:
    """Entries, newest first; all of them if `n` is 0. `pinned` keeps the key decisions alone."""
    wanted = inputs.entry_filter(layers, states, since, until)
    n = inputs.how_many(n)
    if layer := next((each for each in wanted.layers if each in UNLISTED_LAYERS), None):
        raise UsageError(
            "The layer {layer} is searched, not listed. Use `whyso recall --layer {layer}`.", layer=layer
        )
    return newest(workspace, wanted, n, offset, pinned=pinned)


def newest(
    workspace: Workspace, wanted: Filter, n: int, offset: int = 0, *, pinned: bool = False
) -> list[Entry]:
    """From this repository, and from its parents or neighbours."""
    if not repositories.others(workspace):
        return _newest_in(workspace, wanted, n, offset, pinned)
    read = partial(_newest_in, wanted=wanted, n=n and n + offset, offset=0, pinned=pinned)
    found = chain(*repositories.gathered(workspace, read))
    return sorted(found, key=attrgetter("date", "time"), reverse=True)[offset:][: n or None]


def _newest_in(workspace: Workspace, wanted: Filter, n: int, offset: int, pinned: bool) -> list[Entry]:
    with workspace.index.open() as catalog:
        is_plain = not (pinned or has_git_dates(workspace, catalog, wanted))
        if is_plain:
            entries = catalog.newest(wanted, n, offset)
        else:
            entries = catalog.pinned()[::-1] if pinned else catalog.newest(wanted.at_any_time())
    entries = with_dates(workspace, entries)
    return entries if is_plain else list(filter(wanted.admits, entries))[offset:][: n or None]


@again_if_damaged
def show(workspace: Workspace, id: str) -> Shown:
    """One entry, by id or label, with its chain."""
    for entry, in_force, *linked in filter(None, _look_ups(workspace, id)):
        return Shown(entry, linked, in_force)
    raise unknown(id)


def _look_ups(workspace: Workspace, id: str) -> Iterator[list[Entry]]:
    """The cheapest first. `review` and `record` give the ids of other worktrees' entries too."""
    yield from repositories.gathered(workspace, partial(_with_chain, id=id))
    for tree in workspace.other_worktrees() if workspace.layout.git_dir and is_id(id) else ():
        yield [repositories.seen_from(workspace, tree, entry) for entry in _with_chain(tree, id)]
    yield from repositories.gathered(workspace, partial(_unlisted, id=id))


def _with_chain(workspace: Workspace, id: str) -> list[Entry]:
    """The entry, the one in force for it, and then its chain."""
    with workspace.index.open() as catalog:
        if not catalog.named(id):
            return []
        entry = with_later(catalog, catalog.find(id))
        found = [entry, catalog.in_force(entry), *catalog.chain(entry)]
    return marked(workspace, with_dates(workspace, found))


def _unlisted(workspace: Workspace, id: str) -> list[Entry]:
    from whyso.operations.lookup import transcripts, unreviewed

    entry = transcripts.find(workspace, id) or unreviewed.find(workspace, id)
    return [entry, entry, entry] if entry else []


def has_git_dates(workspace: Workspace, catalog: Catalog, wanted: Filter) -> bool:
    """Whether a filter on dates must wait for those that only git knows."""
    is_asked = workspace.layout.git_dir and (wanted.since or wanted.until)
    return bool(is_asked and catalog.undated(Filter(REVIEWED_LAYERS), 1))


def with_dates(workspace: Workspace, entries: list[Entry]) -> list[Entry]:
    """An entry with no date gets git's. Call it with the index closed, since git may be slow."""
    is_any_undated = any(not entry.date and entry.layer in REVIEWED_LAYERS for entry in entries)
    if not (workspace.layout.git_dir and is_any_undated):
        return entries
    from whyso.operations.history.git_dates import dated

    return dated(workspace, entries)
