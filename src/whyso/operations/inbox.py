"""Everything that waits for a person, and confirming a batch that others may be working on too."""

from collections.abc import Sequence
from typing import NamedTuple

from whyso.base import files
from whyso.base.entries import OPEN_STATES, Entry
from whyso.operations import browse, candidates, rulings
from whyso.operations.workspace import Workspace
from whyso.search.catalog import Filter

_MOST_RULINGS = 500
_MOST_SUGGESTIONS = 30


class Group(NamedTuple):
    name: str  # an open state, `draft` or `candidate`
    total: int
    first: Sequence[Entry] | Sequence[candidates.Candidate]  # as many as a person would work through


def groups(workspace: Workspace) -> list[Group]:
    """In the order of urgency, empty groups included."""
    with workspace.index.open() as catalog:
        queue = browse.review(workspace)
        by_state = {state: [entry for entry in queue if entry.state == state] for state in OPEN_STATES}
        drafts = Filter(["backfill"], ["draft"])
        return [
            *(Group(state, len(found), found[:_MOST_RULINGS]) for state, found in by_state.items()),
            Group("draft", catalog.count(drafts), catalog.newest(drafts, _MOST_SUGGESTIONS)),
            Group(
                "candidate",
                candidates.count(workspace),
                candidates.candidates(workspace, n=_MOST_SUGGESTIONS),
            ),
        ]


def confirm_open(workspace: Workspace, ids: Sequence[str]) -> dict[str, Entry]:
    """Confirm those entries that still wait, in one append. Gives the approval for each of them, by id."""
    with files.write_lock(workspace.root), workspace.index.open() as catalog:
        waiting = list({entry.id: None for entry in map(catalog.find, ids) if entry.state in OPEN_STATES})
        return dict(zip(waiting, rulings.confirm(workspace, *waiting, only_open=True), strict=True))


def version(workspace: Workspace) -> str:
    """Differs whenever a record file does."""
    with workspace.index.open() as catalog:
        return f"{hash(tuple(catalog.database.execute('SELECT path, fingerprint FROM files'))):x}"
