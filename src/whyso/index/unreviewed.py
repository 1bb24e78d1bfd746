"""The layers `docs` and `commit`: a second catalog, opened only when no record answers."""

import marshal
import os
import re
import time
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from functools import lru_cache
from sqlite3 import Connection
from typing import Any

from whyso.base import files, git, git_state, layout, limits, secrets
from whyso.base.entries import Entry
from whyso.base.errors import UnreadableError
from whyso.base.messages import tr
from whyso.base.vocabulary import Layer
from whyso.formats import commits, documents, kinds, places
from whyso.index.cache_dir import Sealed
from whyso.index.catalog import Catalog, details
from whyso.index.fulltext import CheckCost, FullText
from whyso.index.index import Index
from whyso.index.listing import Walk, settling_time
from whyso.index.schema import SCHEMA
from whyso.index.side_database import Result, SideDatabase

_NAME = "search-unreviewed"  # the prefix lets `Index.purge` remove it
_MOST_COMMITS = 50_000
_LARGEST_DOCUMENT = 2 * limits.MB
_SKILLS = r"\.[^/]+/skills/"  # how agents work, and nothing on this project
_PRIVATE = (".whyso/", ".memory/", ".devcodex/", "memory/L4_raw_sessions/")


class Unreviewed:
    """One project's documents and commits. Git is asked only when its state or a folder has changed."""

    def __init__(self, index: Index, parent: str) -> None:
        self._index, self._where = index, index.layout
        self._side = SideDatabase(parent, _NAME, SCHEMA)
        self._full_text: FullText | None = None

    def query(
        self, layers: Collection[str], warn: Callable[[str], object], ask: Callable[[FullText], Result]
    ) -> Result:
        """Call `ask` with these layers up to date. The records' index must be closed."""

        def job(database: Connection, sealed: Sealed) -> Result:
            check_cost = self._index.check_cost
            if not self._full_text or self._full_text.catalog.database is not database:
                self._full_text = FullText(Catalog(database), sealed.folder, sealed.generation, check_cost)
            catalog = self._full_text.catalog
            with database:
                if Layer.DOCS in layers:
                    _update_documents(database, self._where.root, self._documents(catalog), check_cost, warn)
                if Layer.COMMIT in layers and self._where.git_dir:
                    _update_commits(catalog, self._where, check_cost)
            return ask(self._full_text)

        return self._side.run(job, warn)

    def _documents(self, catalog: Catalog) -> list[str]:
        where = self._where
        listings, git_state_then, paths = catalog.cached("documents") or ({}, None, [])
        folders = {path.rpartition("/")[0] for path in paths}
        now = Walk(where.root, bool(where.git_dir), _own_documents).listings(folders, listings)
        status = git_state.index_status(where.git_dir)
        git_state_now = status and files.fingerprint(status), files.fingerprints(where.root, [".gitignore"])
        if (now, git_state_now) != (listings, git_state_then):
            paths = self._list([path for _, found, _ in now.values() for path in found])
            _remember(catalog, "documents", (now, git_state_now, paths))
        return list(paths)

    def _list(self, paths: list[str]) -> list[str]:
        """What git tracks or would add, or outside git the `paths` that were seen, less the records."""
        root = self._where.root
        if self._where.git_dir:
            patterns = [f":(icase)*{ending}" for ending in documents.ENDINGS]
            try:
                paths = _own_documents(
                    git.paths(root, "ls-files", "-co", "--exclude-standard", "--", *patterns)
                )
            except git.GitError:
                paths = []
        with self._index.open() as catalog:
            records = {path for path, kind in catalog.files().items() if kinds.named(kind).is_whole}
        # What a link leads to is either listed itself, or not the project's to show.
        own = [path for path in paths if path not in records and not os.path.islink(f"{root}/{path}")]
        return list(filter(str.isprintable, dict.fromkeys(own + documents.instruction_paths(root))))


def of(index: Index) -> Unreviewed:
    """Kept open for a server's next search. A folder with no records gets no `.whyso/` for this."""
    return _kept(index, index.folder or layout.user_cache(index.layout.root))


_kept = lru_cache(maxsize=8)(Unreviewed)


def _own_documents(paths: list[str]) -> list[str]:
    return [
        path
        for path in paths
        if path.lower().endswith(documents.ENDINGS)
        and not (path.startswith(_PRIVATE) or re.match(_SKILLS, path))
        and not places.is_foreign(path.lower().rpartition("/")[0])
    ]


def _update_documents(
    database: Connection, root: str, paths: list[str], check_cost: CheckCost, warn: Callable[[str], object]
) -> None:
    known = dict(database.execute("SELECT path, fingerprint FROM files"))
    now = {}
    for path in paths:
        with suppress(OSError):
            now[path] = os.stat(os.path.join(root, path))
    changed = [path for path, status in now.items() if known.get(path) != files.fingerprint(status)]
    outdated = [path for path in known if path not in now] + changed
    if not outdated:
        return
    _remove(database, "path", outdated)
    database.executemany("DELETE FROM files WHERE path = ?", [(path,) for path in outdated])
    advance = check_cost(sum(now[path].st_size for path in changed), tr("reading documents"))
    for path in changed:
        try:
            _add(database, documents.parse(files.read(root, path, _LARGEST_DOCUMENT), path))
        except UnreadableError as error:
            warn(secrets.mask(str(error)))
        # Another edit in the same tick of the clock would leave the same fingerprint.
        is_settled = abs(time.time_ns() - now[path].st_mtime_ns) > settling_time(now[path])
        values = path, files.fingerprint(now[path]) if is_settled else 0
        database.execute("INSERT INTO files (path, fingerprint) VALUES (?, ?)", values)
        advance(now[path].st_size)


def _update_commits(catalog: Catalog, where: layout.Layout, check_cost: CheckCost) -> None:
    """Read what HEAD has gained since the last time, and forget what it has lost."""
    root, move = where.root, git_state.last_move(where.git_dir)
    last_move, old, old_cut_off = catalog.cached("commits") or (None, "", set())
    if move == last_move:
        return
    try:
        tip, cut_off = git.commit_of(root, "HEAD"), git.cut_off_commits(root)
        if old and tip and cut_off == old_cut_off and git.commit_of(root, old):
            lost = git.ask(root, "rev-list", old, f"^{tip}", "--").split()
            _remove(catalog.database, "id", [name[: commits.ID_LENGTH] for name in lost])
            span = [tip, f"^{old}"]
        else:
            _remove(catalog.database, "layer", [Layer.COMMIT])
            span = [tip]
        options = ("-z", f"--format={commits.LOG_FORMAT}", "--encoding=UTF-8", f"-{_MOST_COMMITS}")
        output = git.run(root, "log", *options, *span, "--") if tip else b""
    except git.GitError:
        tip, cut_off, output = "", set(), b""  # with no readable history, the documents still answer
    advance = check_cost(len(output), tr("reading commits"))
    # A merge that says only "Merge branch ..." explains nothing.
    found = [
        each for each in commits.parse(output) if "\n" in each.text or not each.text.startswith("Merge ")
    ]
    _add(catalog.database, found)
    advance(len(output))
    _remember(catalog, "commits", (move, tip, cut_off))


def _remember(catalog: Catalog, name: str, value: tuple[Any, ...]) -> None:
    catalog.database.execute("INSERT OR REPLACE INTO memo VALUES (?, ?)", (name, marshal.dumps(value)))


def _add(database: Connection, entries: list[Entry]) -> None:
    facts = """INSERT INTO entries (id, label, layer, state, date, moment, path, line, listed)
               VALUES (?, '', ?, ?, ?, ?, ?, ?, 1)"""
    body = "INSERT INTO bodies (row, title, text, details) VALUES (?, ?, ?, ?)"
    for each in entries:
        values = each.id, each.layer, each.state, each.date, f"{each.date}T{each.time}", each.path, each.line
        row = database.execute(facts, values).lastrowid
        database.execute(body, (row, each.title, each.text, details(each)))


def _remove(database: Connection, column: str, values: Iterable[str]) -> None:
    rows = f"SELECT row FROM entries WHERE {column} = ?"
    parameters = [(value,) for value in values]
    database.executemany(f"INSERT INTO removed (row) {rows}", parameters)
    for table in ("bodies", "entries"):
        database.executemany(f"DELETE FROM {table} WHERE row IN ({rows})", parameters)
