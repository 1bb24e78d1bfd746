"""Everything that whyso knows of an agent host, as one record."""

import os
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple, Protocol

from whyso.base.messages import translatable
from whyso.base.programs import on_path
from whyso.hosts.common.events import VOICE, Answer, Kind, Payload
from whyso.hosts.common.project_scope import Scope
from whyso.hosts.common.transcript import Place, Source, Turn, without_blocks

AGENTS_FILE = "AGENTS.md"
SHARED_SKILLS = ".agents/skills"
MCP_SERVER = {"command": "whyso", "args": ["mcp"]}
SHARED_SERVER_FILE = ".mcp.json"
# Without `alwaysLoad` the model has to search for the tools before it can call them.
SHARED_SERVER = {**MCP_SERVER, "alwaysLoad": True}
HOOK_SECONDS = 10
_SHARED_TAGS = r"whyso-[\w-]{1,40}|system[-_]reminder|hook_context"
_IMPORTS_AGENTS_FILE = r"(?<!\S)@(?:\.\.?/)?AGENTS\.md\b"


class Files(Protocol):
    """A project's files, as they will be when `init` has done what it has planned so far."""

    root: str

    def first(self, *paths: str) -> str:
        """The first of these that exists; empty if none does."""

    def read(self, relative: str) -> str: ...

    def settings(self, path: str) -> dict[str, Any]:
        """A JSON or TOML file. An absolute path is the user's own, and counts as empty if it is broken."""


class Wiring(NamedTuple):
    """How to tell that a host is in use, and what `init` writes for it."""

    title: str
    approvals: str = translatable("Restart it. It asks for no approval.")
    signs: tuple[str, ...] = ()  # in a project that uses it
    programs: tuple[str, ...] = ()
    user_folder: str = ""
    needs_root: bool = False  # started in a subfolder, it runs none of the project's hooks
    own_file: str = ""  # marks the installation of a host that takes that for its project
    skills: str = SHARED_SKILLS
    instruction_files: tuple[str, ...] = (AGENTS_FILE,)  # it reads the first that exists, else AGENTS.md
    choose_instructions: Callable[[Files], str] | None = None  # where its settings have a say
    importer: Callable[[Files], str] = lambda files: ""  # a file to import AGENTS.md, where that is hidden
    hooks_file: str = ""
    hooks: Mapping[str, Payload] = {}  # an entry for each event
    former_matchers: tuple[str, ...] = ()  # as earlier releases wrote them; `init` replaces these
    plugin: tuple[str, str] | None = None  # its path, and its name in `assets/`
    server_files: tuple[str, ...] = ()  # the first that exists, else the last
    server_table: str = "mcpServers"
    server: Payload = MCP_SERVER
    skeletons: Mapping[str, Payload] = {}  # by settings file: what the host wants in it
    outstanding_approvals: Callable[[Files], Iterable[tuple[str, str]]] = lambda files: ()  # cause, remedy

    def instructions(self, files: Files) -> str:
        """Where the note for agents belongs. A new file would hide the one that the host reads now."""
        choose = self.choose_instructions
        own = choose(files) if choose else files.first(*self.instruction_files)
        return own if own and not re.search(_IMPORTS_AGENTS_FILE, files.read(own)) else AGENTS_FILE

    def is_installed(self) -> bool:
        return os.path.isdir(os.path.expanduser(self.user_folder)) or any(map(on_path, self.programs))


class Host(NamedTuple):
    name: str
    wiring: Wiring
    events: Mapping[str, Kind]  # by the host's name for each
    reply: Callable[[str, Answer], Payload]  # takes the host's name for the event
    shell_tools: tuple[str, ...] = ("bash", "powershell")
    lends_hooks: bool = False  # other hosts run the hooks that were installed for this one
    recognises: Callable[[Payload], bool] = lambda payload: False  # its own payloads, in such a hook
    normalised: Callable[[Payload], Payload] = lambda payload: payload  # in Claude Code's terms
    roots: Callable[[Payload], list[str]] = lambda payload: []  # its open folders, if `cwd` may be foreign
    asks_on: tuple[str, ...] = ()  # the events at which it puts `Answer.ask` to the person
    may_skip_start: bool = False  # a session's first event may be its prompt
    needs_reply: bool = False  # takes silence for a refusal
    hears_before_tools: bool = True  # passes on the context that a hook gives before a tool runs
    injects_rules: bool = False  # puts the standing rules in every prompt itself
    mcp_client_name: str = ""  # a part of it
    session_variables: tuple[str, ...] = ()
    shell_variables: tuple[str, ...] = ()  # others that it sets in the agent's shell
    injected_tags: str = ""  # a regular expression, for the blocks that it adds to messages
    injected_openings: tuple[str, ...] = ()  # of the messages that it writes in the user's name
    sources: Callable[[Scope], Iterable[Source]] = lambda scope: ()  # reads as little as it can
    turns: Callable[[Source, Place], Iterable[Turn]] = lambda source, start: ()
    is_subagent: Callable[[Source], bool] = lambda source: source.is_subagent

    def spoken(self, text: str, *, by_user: bool) -> str:
        """A message without what the host, hooks and whyso itself put there."""
        text = without_blocks(text, "|".join(filter(None, [_SHARED_TAGS, self.injected_tags]))).strip()
        return "" if by_user and text.startswith((VOICE, *self.injected_openings)) else text
