"""Hosts' transcripts, read as one stream of turns.

A host is a module with `sources(scope)`, which lists the project's transcripts and reads as little as it can,
and `turns(source, start)`, which streams one from a place that an earlier turn gave. Nothing here writes to a
host's files.
"""

from collections.abc import Iterator

from whyso.hosts import claude_code, codex, cursor, gemini, generic_agent, opencode
from whyso.hosts.common.project_scope import Scope
from whyso.hosts.common.transcript import Place, Source, Turn

_HOSTS = {host.NAME: host for host in (claude_code, codex, cursor, gemini, generic_agent, opencode)}


def sources(scope: Scope) -> list[Source]:
    """The project's transcripts, newest first."""
    found: list[Source] = [source for host in _HOSTS.values() for source in host.sources(scope)]
    scope.remember()
    return sorted(found, key=lambda source: source.modified, reverse=True)


def turns(source: Source, start: Place) -> Iterator[Turn]:
    """Unmasked, and with injected context. `exchanges.read` is what other packages use."""
    yield from _HOSTS[source.host].turns(source, start)


def is_subagent(source: Source) -> bool:
    """Whether another agent, not a person, gave the prompts."""
    return codex.is_subagent(source) if source.host == codex.NAME else source.is_subagent
