"""Looking through entries without a question: `list`, `show` and the `review` queue."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from whyso.base.entries import OPEN_STATES, Entry
from whyso.base.errors import UsageError
from whyso.operations import inputs
from whyso.operations.workspace import Workspace
from whyso.search.catalog import Filter


class Shown(NamedTuple):
    entry: Entry
    chain: list[Entry]  # all that is linked to it, itself included, oldest first
    in_force: Entry

    def to_json(self) -> dict[str, Any]:
        chain = [entry.to_json() for entry in self.chain]
        return {**self.entry.to_json(), "in_force": self.in_force.id, "chain": chain}


def list_entries(
    workspace: Workspace,
    *,
    layers: Sequence[str] = (),
    states: Sequence[str] = (),
    since: str = "",
    until: str = "",
    n: int = 20,
    offset: int = 0,
) -> list[Entry]:
    """Entries, newest first; all of them if `n` is 0."""
    wanted = inputs.entry_filter(layers, states, since, until)
    if "raw" in wanted.layers:
        raise UsageError("Transcripts are searched, not listed. Use `whyso recall --raw`.")
    with workspace.index.open() as catalog:
        return catalog.newest(wanted, inputs.how_many(n), offset)


def show(workspace: Workspace, id: str) -> Shown:
    """One entry, by id or label, with its chain."""
    with workspace.index.open() as catalog:
        entry = catalog.find(id)
        return Shown(entry, catalog.chain(entry), catalog.in_force(entry))


def review(workspace: Workspace) -> list[Entry]:
    """What waits for a person: escalations, rivals and then assumptions, each oldest first."""
    with workspace.index.open() as catalog:
        waiting = reversed(catalog.newest(Filter(states=OPEN_STATES)))
        return sorted(waiting, key=lambda entry: OPEN_STATES.index(entry.state))
