"""Keeping a second copy of each entry and session summary that whyso writes.

An entry's copy is named for its id. It is made first, as pending, and counts once the entry is in its file:
so a writer that is killed leaves neither an entry with no copy nor a copy that looks lost.
"""

import os
import re
from collections.abc import Iterator
from contextlib import suppress

from whyso.base import files, secrets
from whyso.base.errors import WhysoError
from whyso.base.layout import Layout, is_within, private_folder
from whyso.formats.session.location import CLIENTS
from whyso.operations.second_copy.store import ENTRIES, OWN_ID, PENDING, SESSIONS, Copies, session_name
from whyso.operations.workspace import Workspace

_COMMITTED_ENTRIES_KEPT = 300
_WRITES_BETWEEN_PRUNINGS = 100
_SESSION_FILES_KEPT = 60


def append(
    workspace: Workspace, path: str, text: str, header: str = "", *, known_readable: bool = False
) -> int:
    """`files.append`, for entries that whyso has rendered."""
    secrets.screen({"text": text})
    store, entries = Copies(workspace.layout, ENTRIES), dict(_entries_in(text))
    with files.write_lock(workspace.root):
        try:
            with suppress(OSError):  # with no room for a copy, the record is still worth writing
                for identity, entry in entries.items():
                    store.write(identity + PENDING, path, entry)
            before = files.append(workspace.root, path, text, header, known_readable=known_readable)
        except WhysoError:
            for identity in entries:
                store.remove(identity + PENDING)
            raise
        for identity in entries:
            store.rename(identity + PENDING, identity)
    names = store.names()
    if len(names) > _COMMITTED_ENTRIES_KEPT and len(names) % _WRITES_BETWEEN_PRUNINGS < len(entries):
        with suppress(WhysoError):
            _prune(workspace, store, names)
    return before


def note_move(workspace: Workspace, path: str, identities: set[str]) -> None:
    """Say where entries are now, so that a branch which has them there is seen to hold them."""
    store = Copies(workspace.layout, ENTRIES)
    with suppress(OSError):
        for identity in sorted(identities & store.names(), key=store.written_at):
            store.write(identity, path, store.read(identity)[1])


def keep_session(layout: Layout, absolute: str) -> None:
    """Copy a session file that has just been written. Only where `git clean` could remove it."""
    if not (layout.git_dir and is_within(layout.main_root, absolute)):
        return
    store, path = Copies(layout, SESSIONS), _from_main_root(layout, absolute)
    with suppress(OSError, WhysoError):
        store.write(session_name(path), path, files.read(layout.main_root, path))
        store.keep_newest(_SESSION_FILES_KEPT)


def kept_session(layout: Layout, absolute: str) -> str:
    """The copy of a session file that is gone; empty if the file is there, or has no copy."""
    if os.path.lexists(absolute) or not is_within(layout.main_root, absolute):
        return ""
    path = _from_main_root(layout, absolute)
    return secrets.safe(Copies(layout, SESSIONS).read(session_name(path))[1]) if CLIENTS in path else ""


def put_back_session(layout: Layout, absolute: str) -> None:
    """Restore a session file if it is gone, as a writer must before it starts the file afresh."""
    if text := kept_session(layout, absolute):
        path = _from_main_root(layout, absolute)
        private_folder(layout.main_root, path.partition(CLIENTS)[0] + CLIENTS)
        files.rewrite(layout.main_root, path, lambda present: present or text, mode=0o600)


def _from_main_root(layout: Layout, absolute: str) -> str:
    return os.path.relpath(absolute, layout.main_root).replace(os.sep, "/")


def _entries_in(text: str) -> Iterator[tuple[str, str]]:
    for entry in f"\n{text}".split("\n## ")[1:]:
        if found := re.search(OWN_ID, entry[entry.find("\n") :]):
            yield found[1], f"## {entry.rstrip()}\n"


def _prune(workspace: Workspace, store: Copies, names: set[str]) -> None:
    """Let go of older copies that git holds too. Outside git, of those that the files still hold."""
    from whyso.operations.second_copy.holders import Search

    older = sorted(names, key=store.written_at)[:-_COMMITTED_ENTRIES_KEPT]
    paths = {identity: store.likely_paths(identity) for identity in older}
    search = Search(workspace.layout, paths)
    if workspace.layout.git_dir:
        search.in_revisions({name: {} for name in ("HEAD", *search.branches())})
    else:
        search.in_worktrees()
    for identity in paths.keys() - search.missing:
        store.remove(identity)
