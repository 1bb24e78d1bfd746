"""The raw layer: exact words from this project's transcripts. Without any, nothing is made or loaded."""

import os
from datetime import date
from functools import partial

from whyso import hosts
from whyso.base import layout
from whyso.base.entries import Entry
from whyso.base.errors import UnreadableError
from whyso.base.text import folded, shorten
from whyso.base.vocabulary import Layer
from whyso.hosts.common.project_scope import Scope
from whyso.hosts.common.transcript import USER, Source
from whyso.index.catalog import Filter
from whyso.operations import callers, conversation
from whyso.operations.workspace import Workspace
from whyso.search.transcripts import exchanges
from whyso.search.transcripts.exchanges import ASKING_NOW

_RECENT = 20


def search(workspace: Workspace, query: str, n: int, wanted: Filter) -> list[Entry]:
    """The exchanges that best match `query`, best first. The first search builds the index."""
    if Layer.RAW not in (wanted.layers or Layer) or wanted.states:
        return []
    scope, sources = locate(workspace)
    if not sources:
        return []

    from whyso.search.transcripts import index, ranking

    rank = partial(ranking.rank, where=workspace.layout, text=query, n=n, wanted=wanted)
    return index.query(scope, sources, workspace.index.check_cost, rank)


def answers(workspace: Workspace, query: str, n: int, wanted: Filter) -> list[Entry]:
    """The same, less the question itself: the agent is often asking what its user has just asked."""
    said = without_own_prompt(workspace, search(workspace, query, n, wanted))
    return [hit for hit in said if not (query.endswith(("?", "？")) and folded(query) in folded(hit.text))]


def current(workspace: Workspace, n: int) -> list[Entry]:
    """The current session's last exchanges, newest first. It needs no index."""
    return _current(workspace, *locate(workspace), n)


def without_own_prompt(workspace: Workspace, said: list[Entry]) -> list[Entry]:
    """Leave out the turn in progress, as far as the host or the hooks say which that is."""
    if not said:
        return said
    session = callers.host_session(workspace)
    is_among = session and any(entry.fields["Session"] in (session, session[:8]) for entry in said)
    turns = current(workspace, _RECENT) if is_among else []
    last = next((entry for entry in turns if entry.text.startswith(USER)), None)
    hooked = conversation.live(workspace.root, session)
    prompt = hooked.prompt[:40] if hooked else ""

    def is_own(entry: Entry) -> bool:
        is_in_last_turn = last is not None and entry.path == last.path and entry.line >= last.line
        is_hooks_prompt = bool(prompt) and entry.title.startswith(prompt) and entry.date == str(date.today())
        return is_in_last_turn or is_hooks_prompt or ASKING_NOW in entry.fields

    return [entry for entry in said if not is_own(entry)]


def find(workspace: Workspace, id: str) -> Entry | None:
    """The exchange with an id that `search`, `current` or a draft gave."""
    identity = id.strip().lower()
    if len(identity) != 8:
        return None
    scope, sources = locate(workspace)
    recent = next(
        (entry for entry in _current(workspace, scope, sources, _RECENT) if entry.id == identity), None
    )
    if recent or not sources:
        return recent
    from whyso.search.transcripts import index

    found = index.query(scope, sources, workspace.index.check_cost, lambda store: store.with_id(identity))
    return found[1].entry(found[0], workspace.layout) if found else None


def locate(workspace: Workspace) -> tuple[Scope, list[Source]]:
    """The project's transcripts, newest first. Once the hosts have deleted them all, the index goes too."""
    scope = Scope(workspace.layout, workspace.warn)
    sources = hosts.sources(scope)
    if not sources:
        purge(workspace)
    return scope, sources


def purge(workspace: Workspace) -> None:
    """Remove the index, and with it whyso's copy of what was said."""
    cache = layout.user_cache(workspace.layout.main_root)
    if os.path.exists(os.path.join(cache, "transcripts.seal")) and os.access(cache, os.W_OK):
        from whyso.search.transcripts import index

        index.discard(workspace.layout.main_root)


def _current(workspace: Workspace, scope: Scope, sources: list[Source], n: int) -> list[Entry]:
    sessions = [callers.host_session(workspace), *hosts.session_ids()]

    def unlikeliness(source: Source) -> tuple[bool, bool]:
        # Gemini's file names hold only the start of an id, and GenericAgent's archives are never current.
        is_named = source.session and any(source.session in (each, each[:8]) for each in sessions)
        return not is_named, not (source.session or source.is_lines)

    for source in sorted(sources, key=unlikeliness):
        if entries := _last_of(source, scope, n):
            return entries
    return []


def _last_of(source: Source, scope: Scope, n: int) -> list[Entry]:
    try:
        found = [] if hosts.is_subagent(source) else exchanges.last(source, scope, n)
    except (UnreadableError, OSError) as error:
        scope.warn(str(error))
        return []
    entries = [exchange.entry(source, scope.layout) for exchange in found]
    for entry, exchange in zip(entries, found, strict=True):
        # The very last reply is often a bare acknowledgement to a hook.
        speaker, words = max(exchange.said[1:][-2:] or exchange.said, key=lambda each: len(each[1]))
        entry.fields["Excerpt"] = f"{speaker}: {shorten(words, 300)}"
    return [entry._replace(score=float(at)) for at, entry in enumerate(entries, 1)][::-1]
