"""Everything that waits for a person, and closing it when others may be doing the same."""

from collections.abc import Sequence
from typing import NamedTuple

from whyso.base import files
from whyso.base.entries import Entry
from whyso.base.vocabulary import OPEN_STATES, Layer, State
from whyso.index.catalog import Filter
from whyso.index.queries.review import files_version
from whyso.operations.daily import drafts
from whyso.operations.journal import rulings
from whyso.operations.lookup import browse
from whyso.operations.promotion import candidates
from whyso.operations.workspace import Workspace

_MOST_RULINGS = 500
_MOST_SUGGESTIONS = 30


class Group(NamedTuple):
    name: str  # an open state, `draft` or `candidate`
    total: int
    first: Sequence[Entry] | Sequence[candidates.Candidate]  # as many as a person would work through


class Status(NamedTuple):
    version: str  # differs whenever a record file does, and from one process to the next
    problems: list[str]  # files that could not be read
    layers: list[Layer]  # those that have entries


def status(workspace: Workspace) -> Status:
    with workspace.index.open() as catalog:
        layers = sorted(map(Layer, catalog.layers()), key=list(Layer).index)
        return Status(f"{files_version(catalog):x}", [*catalog.problems().values()], layers)


def groups(workspace: Workspace) -> list[Group]:
    """In the order of urgency, empty groups included."""
    with workspace.index.open() as catalog:
        queue = browse.review(workspace)
        by_state = {state: [entry for entry in queue if entry.state == state] for state in OPEN_STATES}
        unreviewed = Filter([Layer.BACKFILL], [State.DRAFT])
        return [
            *(Group(state, len(found), found[:_MOST_RULINGS]) for state, found in by_state.items()),
            Group("draft", catalog.count(unreviewed), catalog.newest(unreviewed, _MOST_SUGGESTIONS)),
            _candidates(workspace),
        ]


def _candidates(workspace: Workspace) -> Group:
    """One for each entry, since `promote` takes an entry and several proposals may end in the same one."""
    found = candidates.candidates(workspace, n=_MOST_SUGGESTIONS)
    by_entry: dict[str, candidates.Candidate] = {}
    for candidate in found:
        by_entry.setdefault(candidate.entry.id, candidate)
    return Group("candidate", candidates.count(workspace) - len(found) + len(by_entry), [*by_entry.values()])


def confirm_open(workspace: Workspace, ids: Sequence[str]) -> dict[str, Entry]:
    """Confirm those entries that still wait, in one append. Gives the approval for each of them, by id."""
    with files.write_lock(workspace.root), workspace.index.open() as catalog:
        waiting = list({entry.id: None for entry in map(catalog.find, ids) if entry.state.is_open})
        return dict(zip(waiting, rulings.confirm(workspace, *waiting, only_open=True), strict=True))


def close_draft(workspace: Workspace, id: str, *, is_accepted: bool) -> Entry:
    """Accept or dismiss a draft, unless someone else has."""
    with files.write_lock(workspace.root):
        entry = browse.show(workspace, id).entry
        if entry.layer == Layer.BACKFILL and entry.state != State.DRAFT:
            raise rulings.ClosedError("{id} is already accepted or dismissed.", id=entry.id)
        return drafts.accept(workspace, id)[0] if is_accepted else drafts.dismiss(workspace, id)[0]
