"""Sparing an ordinary command or read the cost of opening the index.

A list holds the checksums of whatever the records could have something to say about. It is made again when
its files have changed. It may say yes wrongly, which costs a look at the index, but never no.
"""

import os
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING

from whyso.base import files, layout
from whyso.base.errors import UnreadableError
from whyso.hosts.common.events import Answer, Edit, Event
from whyso.operations.conversation import Conversation
from whyso.operations.hooks import turns
from whyso.operations.shell.risks import statements
from whyso.operations.workspace import Workspace

if TYPE_CHECKING:
    from whyso.index.catalog import Catalog
    from whyso.operations.shell.script import Command

Keys = Callable[[Workspace, "Catalog"], Iterable[str]]
_TOKEN = r"[!#-&*+\--:=@-_a-~]+"  # ASCII, without quotation marks and the shell's separators


def may_be_quoted(workspace: Workspace, commands: "list[Command]") -> bool:
    """Whether an escalation in any worktree has one of these programs with an argument, or a statement."""
    keys = (
        f"{command.program} {token}"
        for command in commands
        for token in ["", *_tokens(" ".join([*command.texts[:1], *command.words])[:2000])]
    )
    openings = (" ".join(_tokens(each)[:2]) for command in commands for each in statements(command))
    worktrees = [workspace, *workspace.other_worktrees()]
    listed = _current(worktrees, "commands", _version(worktrees), _command_keys)
    return listed is None or any(_checksum(key) in listed for key in (*keys, *openings))


def for_reads(workspace: Workspace, conversation: Conversation, event: Event) -> Answer | None:
    paths = list(turns.work_files(workspace, event._replace(edits=[*map(Edit, event.reads)])))
    # Until a start or a prompt has brought the catalog up to date, its seal vouches for nothing.
    if paths and conversation.began:
        version = _version([workspace], f"{layout.CACHE}/catalog.seal")
        listed = _current([workspace], "paths", version, _path_keys)
        paths = [
            path
            for path in paths
            if listed is None or any(_checksum(key) in listed for key in _keys_of(path))
        ]
        paths = [path for path in paths if conversation.tell_once(event.subagent, f"read {path} {version}")]
    if not paths:
        return None
    from whyso.operations.hooks.relevant_decisions import for_files

    return for_files(workspace, conversation, event)


def _tokens(text: str) -> list[str]:
    return [token.rstrip(".:!") for token in re.findall(_TOKEN, text.lower())]


def _command_keys(workspace: Workspace, catalog: "Catalog") -> Iterator[str]:
    from whyso.index.queries.hooks import escalations

    for entry in escalations(catalog):
        text = f"{entry.fields.get('Proposed', '')} {entry.fields.get('Question', '')} end"
        for first, second in pairwise(_tokens(text)):
            program = first.rpartition("/")[2].removesuffix(".exe")
            yield from [f"{program} {second}", f"{program} "] if "/" in first else [f"{program} {second}"]


def _keys_of(path: str) -> list[str]:
    """The ends of the path, and the folders above it with their slash."""
    parts = path.lower().split("/")
    return [key for at in range(len(parts)) for key in ("/".join(parts[at:]), "/".join(parts[:at]) + "/")]


def _path_keys(workspace: Workspace, catalog: "Catalog") -> Iterator[str]:
    from whyso.index.catalog import ANY_GLOB
    from whyso.index.queries.hooks import paths_mentioned
    from whyso.operations.history.links import Linker

    names, linker = paths_mentioned(catalog), Linker(workspace, catalog)
    yield from names
    tops = {name.lower() for name in layout.names_in(workspace.root)}
    folders = (name for name in names if name.partition("/")[0] in tops and not os.path.splitext(name)[1])
    yield from (f"{folder}/" for folder in folders if any(linker.by_scope(f"{folder}/_")))
    for entry in catalog.naming(ANY_GLOB):
        globs = re.findall(r"([^\s,;`*?]*)[^\s,;`*]*\*\S*", entry.fields.get("Ref", "").lower())
        yield from (start.removeprefix("./").lstrip("/").rpartition("/")[0] + "/" for start in globs)


def _version(worktrees: list[Workspace], *more: str) -> str:
    signs: list[int] = []
    for root in (worktree.root for worktree in worktrees):
        staged = (
            f"{layout.TEAM_STAGING}/{name}" for name in layout.names_in(f"{root}/{layout.TEAM_STAGING}")
        )
        paths = [layout.journal_name(root), layout.STAGED_JOURNAL, layout.ANNOTATIONS, *staged, *more]
        signs += files.fingerprints(root, paths).values()
    return f"{hash(tuple(signs))}\n"


def _current(worktrees: list[Workspace], name: str, version: str, keys: Keys) -> str | None:
    """The list; None while an index is not ready, or if there is nowhere to keep one."""
    try:
        path = layout.state_file(worktrees[0].root, f"watched-{name}")
    except (OSError, UnreadableError):
        return None
    if os.path.isfile(path):
        with open(path, encoding="latin-1") as file:
            if (listed := file.read()).startswith(version):
                return listed
    from whyso.operations.hooks.background_index import JOURNALS, query_if_ready

    listed = version
    for worktree in worktrees:
        found = query_if_ready(worktree, partial(_collected, keys, worktree), JOURNALS)
        if found is None:
            return None
        listed += "".join(map(_checksum, found))
    with suppress(OSError):
        files.replace(path, listed.encode(), sync=False)
    return listed


def _collected(keys: Keys, workspace: Workspace, catalog: "Catalog") -> set[str]:
    return set(keys(workspace, catalog))


def _checksum(key: str) -> str:
    return f"{zlib.crc32(key.encode(errors='replace')):08x}\n"
