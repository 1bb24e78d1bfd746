"""What waits for a person, in every local worktree."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from whyso.base import git_state
from whyso.base.entries import Entry
from whyso.base.vocabulary import OPEN_STATES, State
from whyso.index.catalog import Filter
from whyso.operations import repositories
from whyso.operations.journal import elsewhere
from whyso.operations.lookup.browse import with_dates
from whyso.operations.review.neighbours import Neighbours, neighbours
from whyso.operations.second_copy.lost import lost_entries
from whyso.operations.stale.hits import marked
from whyso.operations.workspace import Workspace, again_if_damaged


class Waiting(NamedTuple):
    entry: Entry  # one from another worktree or repository has the fields `Repository` and `Branch`
    neighbours: Neighbours


def review(workspace: Workspace) -> list[Entry]:
    """What waits for a person: escalations, rivals and then assumptions, each oldest first."""
    return [item.entry for item in waiting(workspace)]


@again_if_damaged
def waiting(workspace: Workspace) -> list[Waiting]:
    """Where this worktree has an entry, its state here counts. Rivals follow one another."""
    items = {item.entry.id: item for item in _open_in(workspace)}
    for other in elsewhere.others(workspace):
        theirs, branch = _open_in(other), {"Branch": branch_name(other)}
        with workspace.index.open() as catalog:
            for entry, beside in theirs:
                if entry.id not in items and not catalog.named(entry.id):
                    entry = repositories.seen_from(workspace, other, entry)
                    items[entry.id] = Waiting(entry._replace(fields=entry.fields | branch), beside)
    oldest_first = sorted(items.values(), key=lambda item: item.entry.date)
    places = {item.entry.id: place for place, item in enumerate(oldest_first)}

    def urgency(item: Waiting) -> tuple[int, int]:
        rivals = item.neighbours.get("Conflicts with", []) if item.entry.state == State.CONFLICT else []
        first = min(places[each.id] for each in (item.entry, *rivals) if each.id in places)
        return OPEN_STATES.index(item.entry.state), first

    return sorted(oldest_first, key=urgency)


def lost(workspace: Workspace) -> list[Entry]:
    with workspace.index.open() as catalog:
        return lost_entries(workspace, catalog)


def holder_of(workspace: Workspace, id: str) -> Workspace | None:
    """The worktree in which to rule on an entry, if any has it."""
    for each in (workspace, *elsewhere.others(workspace)):
        with each.index.open() as catalog:
            if catalog.named(id):
                return each
    return None


def branch_name(workspace: Workspace) -> str:
    """A worktree with no branch goes by its folder's name."""
    return git_state.branch(workspace.layout.git_dir) or os.path.basename(workspace.root)


def _open_in(workspace: Workspace) -> Sequence[Waiting]:
    with workspace.index.open() as catalog:
        entries = catalog.newest(Filter(states=OPEN_STATES))[::-1]
        beside = [neighbours(catalog, entry) for entry in entries]
    return list(map(Waiting, marked(workspace, with_dates(workspace, entries)), beside))
