"""Answers that need no search: the newest records, the queue, a day, or the last session."""

from collections.abc import Iterator
from functools import partial

from whyso.base.entries import Entry
from whyso.base.vocabulary import REVIEWED_LAYERS, Layer, State
from whyso.index.catalog import Filter
from whyso.operations import repositories
from whyso.operations.lookup import browse
from whyso.operations.workspace import Workspace
from whyso.search.periods import Period
from whyso.search.topicless import Wish

_MOST_YEARS = 10
_NOT_REPLACED = tuple(state for state in State if state.is_current)


def wished_for(workspace: Workspace, wish: Wish, n: int, wanted: Filter) -> list[Entry]:
    layers = [layer for layer in wanted.layers or REVIEWED_LAYERS if layer not in browse.UNLISTED_LAYERS]
    # What was decided on a day is history, whatever became of it.
    states = wanted.states or wish.states or (() if wish.period or wanted.layers else _NOT_REPLACED)
    for since, until in _spans(wish.period, wanted) if layers else ():
        newest = partial(browse.newest, wanted=Filter(layers, states, since, until), n=n)
        found = (wish.is_pinned and newest(workspace, pinned=True)) or newest(workspace)
        if wish.states:  # the queue covers every worktree
            found += repositories.only_in_worktrees(workspace, newest)
        if (wish.is_about_work or not (found or wish.states)) and not (wanted.layers or wanted.states):
            found = _last_session(workspace, since, until) + found
        if found:
            return _as_hits(found)
    return []


def just_now(workspace: Workspace, n: int) -> list[Entry]:
    """The current transcript's last exchanges; without one, the latest session summary."""
    from whyso.operations.lookup import transcripts

    said = transcripts.without_own_prompt(workspace, transcripts.current(workspace, n + 1))
    return said or _as_hits(browse.newest(workspace, Filter([Layer.SESSION]), 1))


def without_own_session(workspace: Workspace, hits: list[Entry]) -> list[Entry]:
    """The session that asks holds the question, and not its answer."""
    if not any(hit.layer == Layer.SESSION for hit in hits):
        return hits
    from whyso.operations import callers, conversation

    asking = conversation.live(workspace.root, callers.host_session(workspace))
    return [hit for hit in hits if not (asking and hit.id == asking.summary)]


def _spans(period: Period | None, wanted: Filter) -> Iterator[tuple[str, str]]:
    """A day or month with no year is the latest one on which anything was written."""
    if not period:
        yield wanted.since, wanted.until
        return
    for back in range(_MOST_YEARS if period.any_year else 1):
        first, last = (f"{day.year - back:04}-{day:%m-%d}" for day in (period.first, period.last))
        yield max(wanted.since, first), min(wanted.until or last, last)


def _last_session(workspace: Workspace, since: str, until: str) -> list[Entry]:
    sessions = browse.newest(workspace, Filter([Layer.SESSION], (), since, until), 2)
    return without_own_session(workspace, sessions)[:1]


def _as_hits(entries: list[Entry]) -> list[Entry]:
    return [entry._replace(score=1.0) for entry in entries]
