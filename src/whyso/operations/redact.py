"""`redact`: replace leaked secrets with a marker. Ids stay, since they are derived from masked text.

Long-term memory, where GenericAgent keeps credentials on purpose, and transcripts are never touched.
"""

import os
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, NamedTuple

from whyso.base import files, limits, secrets
from whyso.base.errors import RefusedError
from whyso.base.layout import is_within
from whyso.base.text import shorten, without_controls
from whyso.base.vocabulary import LONG_TERM_LAYERS
from whyso.formats import journal, kinds
from whyso.formats.format import Format
from whyso.formats.session import location
from whyso.index.discovery import discover
from whyso.operations.append_only.compare import leaks_in, redacted
from whyso.operations.lookup import transcripts
from whyso.operations.second_copy.store import ENTRIES, PROMOTIONS, SESSIONS, Copies, session_path
from whyso.operations.sessions.store import Store, index_file
from whyso.operations.workspace import Workspace


class Leak(NamedTuple):
    path: str
    line: int
    kind: str
    context: str  # the line, with the secret masked


class Redaction(NamedTuple):
    leaks: Sequence[Leak]
    is_done: bool
    failures: Sequence[str]  # why a file could not be read or rewritten

    def to_json(self) -> dict[str, Any]:
        leaks = [leak._asdict() for leak in self.leaks]
        return {"secrets": leaks, "redacted": self.is_done, "failures": list(self.failures)}


def redact(workspace: Workspace, *, dry_run: bool = False) -> Redaction:
    """Find the secrets in the journal, daily logs, drafts and sessions, and replace them unless `dry_run`."""
    leaks: list[Leak] = []
    failures = []
    own = Store(workspace)
    stores = [own, *own.others()]
    boundaries = {kinds.DRAFT: workspace.layout.main_root, kinds.SESSION: own.home.boundary}
    for path, kind in _targets(workspace, stores).items():
        absolute = os.path.normpath(os.path.join(workspace.root, path))
        boundary = boundaries.get(kind, workspace.root)
        relative = os.path.relpath(absolute, boundary)
        try:
            found = _leaks(path, files.read(boundary, relative, limits.FILE_BYTES))
            if found and not dry_run:
                owner = workspace.layout.main_root if kind in boundaries else workspace.root
                with _session_lock(stores, absolute) if kind is kinds.SESSION else nullcontext():
                    files.rewrite(owner, relative, redacted, boundary=boundary)
            leaks += found
        except RefusedError as error:
            failures.append(str(error))
    if not dry_run:
        # Also when nothing was found: it may have been taken out by hand, or by a run that was killed.
        try:
            _refresh_copies(workspace)
        except RefusedError as error:
            failures.append(str(error))
        # Opening it for one small kind spares indexing the journal only to throw that away.
        with workspace.index.open(["rules"]):
            workspace.index.purge()
        if leaks:
            transcripts.purge(workspace)
    return Redaction(leaks, bool(leaks) and not dry_run, failures)


def _refresh_copies(workspace: Workspace) -> None:
    """Make each second copy say what its record says now, or mask it if the record is not here."""
    where = workspace.layout
    entries, sessions = Copies(where, ENTRIES), Copies(where, SESSIONS)
    present: dict[str, str] = {}
    if names := entries.names():
        with workspace.index.open() as catalog:
            held = [entry for name in names for entry in catalog.named(name)]
        present = {entry.id: f"{entry.text}\n" for entry in held if not journal.is_cut_short(entry)}
    for name in sessions.names():
        present[name] = files.readable_bytes(where.main_root, session_path(name)).decode(errors="replace")
    for store in (entries, sessions, Copies(where, PROMOTIONS)):
        for name in sorted(store.names(), key=store.written_at):
            path, text = store.read(name)
            if (clean := redacted(present.get(name) or text)) != text:
                store.replace(name, path, clean)


def _leaks(path: str, text: str) -> list[Leak]:
    found = leaks_in(text)
    lines = without_controls(redacted(text)).split("\n") if found else []
    return [
        Leak(secrets.safe_path(path), line, kind, _around_marker(lines[line - 1])) for line, kind in found
    ]


def _around_marker(line: str) -> str:
    start = max(0, line.find("[redacted") - 60)
    return ("…" if start else "") + shorten(line[start : start + 200], 140)


def _targets(workspace: Workspace, stores: Sequence[Store]) -> dict[str, Format]:
    """The format of each file, by its path from the root."""
    where = workspace.layout
    records = {path: kinds.named(name) for path, name in discover(where, {})[0].kinds.items()}
    # A session's SUMMARY.md repeats its words, though the index does not read it.
    for store in stores:
        for agent in location.agents_in(store.home.active_root):
            records[store.shown(index_file(agent))] = kinds.SESSION

    def is_link_to_memory(path: str) -> bool:
        real = where.relative(os.path.realpath(os.path.join(where.root, path)))
        return (real in records and records[real].layer in LONG_TERM_LAYERS) or "L4_raw_sessions" in real

    return {p: records[p] for p in sorted(records) if records[p].redactable and not is_link_to_memory(p)}


def _session_lock(stores: Sequence[Store], absolute: str) -> AbstractContextManager[object]:
    """Homes may lie within each other, and a file belongs to the innermost."""
    holders = [store for store in stores if is_within(store.home.active_root, absolute)]
    store = max(holders, key=lambda store: len(store.home.active_root), default=stores[0])
    return store.locked(os.path.relpath(absolute, store.home.active_root).replace(os.sep, "/"))
