"""The agent hosts. Each is one module with a `HOST` record, and one line below.

A hook loads a host's module on every tool call, so the module imports nothing heavy at its top.
"""

import os
from collections.abc import Iterator
from importlib import import_module

from whyso.hosts.common.host import Host
from whyso.hosts.common.project_scope import Scope
from whyso.hosts.common.transcript import USER, Place, Source, Turn

MODULES = {
    "claude-code": "whyso.hosts.claude_code",
    "codex": "whyso.hosts.codex",
    "cursor": "whyso.hosts.cursor",
    "gemini": "whyso.hosts.gemini",
    "opencode": "whyso.hosts.opencode",
    "qwen": "whyso.hosts.qwen",
    "codebuddy": "whyso.hosts.codebuddy",
    "copilot": "whyso.hosts.copilot",  # after those whose payloads also have a timestamp
    "generic-agent": "whyso.hosts.generic_agent",
}


def named(name: str) -> Host:
    host: Host = import_module(MODULES[name]).HOST
    return host


def every() -> list[Host]:
    return [named(name) for name in MODULES]


def of_mcp_client(client_name: str) -> Host | None:
    found = (host for host in every() if host.mcp_client_name and host.mcp_client_name in client_name.lower())
    return next(found, None)


def session_ids() -> list[str]:
    """The ids that hosts have left in the environment for the conversation that this process serves."""
    names = ["WHYSO_SESSION", *(name for host in every() for name in host.session_variables)]
    return [os.environ[name] for name in names if os.environ.get(name)]


def is_agent_shell() -> bool:
    """Whether this process was started by an agent, even if it has a terminal."""
    return bool(session_ids()) or any(name in os.environ for host in every() for name in host.shell_variables)


def sources(scope: Scope) -> list[Source]:
    """The project's transcripts, newest first."""
    found = [source for host in every() for source in host.sources(scope)]
    scope.remember()
    return sorted(found, key=lambda source: source.modified, reverse=True)


def turns(source: Source, start: Place) -> Iterator[Turn]:
    """What was said from `start` on, without injected context. Secrets are not yet masked."""
    host = named(source.host)
    for turn in host.turns(source, start):
        if text := host.spoken(turn.text, by_user=turn.speaker == USER):
            yield turn._replace(text=text)


def is_subagent(source: Source) -> bool:
    return named(source.host).is_subagent(source)
