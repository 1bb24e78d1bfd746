"""Everything that the page puts before a person, in the order of urgency."""

from collections.abc import Sequence
from typing import NamedTuple

from whyso.base.entries import Entry
from whyso.base.vocabulary import OPEN_STATES, Layer, State
from whyso.index.catalog import Filter
from whyso.operations.journal import follow_through
from whyso.operations.promotion import candidates
from whyso.operations.review import queue, stale
from whyso.operations.review.neighbours import Neighbours
from whyso.operations.stale.decisions import Stale
from whyso.operations.workspace import Workspace

_MOST_RULINGS = 500
_MOST_SUGGESTIONS = 30


class Card(NamedTuple):
    entry: Entry
    neighbours: Neighbours
    candidate: candidates.Candidate | None = None
    stale: Stale | None = None


class Group(NamedTuple):
    name: str  # `lost`, an open state, `stale`, `draft` or `candidate`
    total: int
    first: Sequence[Card]  # as many as a person would work through


class Inbox(NamedTuple):
    groups: list[Group]  # empty ones included
    to_carry_out: list[Entry]  # rulings that the code may not follow yet
    pinned: list[Entry]


def inbox(workspace: Workspace) -> Inbox:
    # These two open other indexes and start git, so this index is not held meanwhile.
    waiting = [Card(*item) for item in queue.waiting(workspace)]
    outdated = [Card(each.entry, {}, stale=each) for each in stale.waiting(workspace)]
    with workspace.index.open() as catalog:
        unreviewed = Filter([Layer.BACKFILL], [State.DRAFT])
        drafts = [Card(entry, {}) for entry in catalog.newest(unreviewed, _MOST_SUGGESTIONS)]
        groups = [
            _group("lost", [Card(entry, {}) for entry in queue.lost(workspace)]),
            *(
                _group(state, [card for card in waiting if card.entry.state == state])
                for state in OPEN_STATES
            ),
            _group("stale", outdated),
            Group("draft", catalog.count(unreviewed), drafts),
            _candidates(workspace),
        ]
        return Inbox(groups, follow_through.pending(catalog), catalog.pinned())


def _group(name: str, cards: list[Card]) -> Group:
    return Group(name, len(cards), cards[:_MOST_RULINGS])


def _candidates(workspace: Workspace) -> Group:
    """A statement that both recurs and is nominated gets one card."""
    found = candidates.candidates(workspace, n=_MOST_SUGGESTIONS)
    cards: dict[tuple[str, int], Card] = {}
    for each in found:
        cards.setdefault((each.entry.id, each.rule), Card(each.entry, {}, each))
    return Group("candidate", candidates.count(workspace) - len(found) + len(cards), [*cards.values()])
