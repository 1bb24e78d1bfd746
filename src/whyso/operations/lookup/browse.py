"""Looking through entries without a question: `list`, `show` and the `review` queue."""

from collections.abc import Sequence
from datetime import date
from typing import Any, NamedTuple

from whyso.base.entries import Entry
from whyso.base.errors import UsageError
from whyso.base.vocabulary import OPEN_STATES, REVIEWED_LAYERS, Layer
from whyso.index.catalog import Catalog, Filter, unknown
from whyso.operations import inputs
from whyso.operations.workspace import Workspace, again_if_damaged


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
) -> list[Entry]:
    """Entries, newest first; all of them if `n` is 0."""
    wanted = inputs.entry_filter(layers, states, since, until)
    n = inputs.how_many(n)
    if Layer.RAW in wanted.layers:
        raise UsageError("Transcripts are searched, not listed. Use `whyso recall --raw`.")
    with workspace.index.open() as catalog:
        is_plain = not has_git_dates(workspace, catalog, wanted)
        entries = catalog.newest(wanted, n, offset) if is_plain else catalog.newest(wanted.at_any_time())
    entries = with_dates(workspace, entries)
    return entries if is_plain else list(filter(wanted.admits, entries))[offset:][: n or None]


@again_if_damaged
def show(workspace: Workspace, id: str) -> Shown:
    """One entry, by id or label, with its chain."""
    with workspace.index.open() as catalog:
        entry = catalog.find(id) if catalog.named(id) else None
        found = [entry, catalog.in_force(entry), *catalog.chain(entry)] if entry else []
    if found:
        entry, in_force, *chain = with_dates(workspace, found)
        return Shown(entry, chain, in_force)
    from whyso.operations.lookup import transcripts

    if exchange := transcripts.find(workspace, id):
        return Shown(exchange, [exchange], exchange)
    raise unknown(id)


@again_if_damaged
def review(workspace: Workspace) -> list[Entry]:
    """What waits for a person: escalations, rivals and then assumptions, each oldest first."""
    with workspace.index.open() as catalog:
        waiting = reversed(catalog.newest(Filter(states=OPEN_STATES)))
    return with_dates(workspace, sorted(waiting, key=lambda entry: OPEN_STATES.index(entry.state)))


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
