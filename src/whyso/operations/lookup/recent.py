"""Answers that need no search: the newest records, the queue, a day, or the last session."""

from whyso.base.entries import Entry
from whyso.base.vocabulary import REVIEWED_LAYERS, Layer, State
from whyso.index.catalog import Filter
from whyso.operations.lookup import browse
from whyso.operations.workspace import Workspace
from whyso.search.topicless import Wish

_NOT_REPLACED = tuple(state for state in State if state.is_current)


def wished_for(workspace: Workspace, wish: Wish, n: int, wanted: Filter) -> list[Entry]:
    since, until = max(wanted.since, wish.since), min(wanted.until or wish.until, wish.until or wanted.until)
    layers = [layer for layer in wanted.layers or REVIEWED_LAYERS if layer not in browse.UNLISTED_LAYERS]
    # What was decided on a day is history, whatever became of it.
    states = wanted.states or wish.states or (() if wish.since or wanted.layers else _NOT_REPLACED)
    found = browse.newest(workspace, Filter(layers, states, since, until), n) if layers else []
    if (wish.is_about_work or not (found or wish.states)) and not (wanted.layers or wanted.states):
        found = _last_session(workspace, since, until) + found
    return _as_hits(found)


def just_now(workspace: Workspace, n: int) -> list[Entry]:
    """The current transcript's last exchanges; without one, the latest session summary."""
    from whyso.operations.lookup import transcripts

    said = transcripts.without_own_prompt(workspace, transcripts.current(workspace, n + 1))
    return said or _as_hits(browse.newest(workspace, Filter([Layer.SESSION]), 1))


def without_own_session(workspace: Workspace, hits: list[Entry]) -> list[Entry]:
    """The session that asks holds the question, and not its answer."""
    if not any(hit.layer == Layer.SESSION for hit in hits):
        return hits
    from whyso.operations.sessions.update import current

    own = current(workspace)
    return [hit for hit in hits if hit.id != own]


def _last_session(workspace: Workspace, since: str, until: str) -> list[Entry]:
    sessions = browse.newest(workspace, Filter([Layer.SESSION], (), since, until), 2)
    return without_own_session(workspace, sessions)[:1]


def _as_hits(entries: list[Entry]) -> list[Entry]:
    return [entry._replace(score=1.0) for entry in entries]
