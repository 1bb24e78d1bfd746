"""The layers `docs` and `commit`: a second catalog, opened only when no record answers."""

import marshal
import os
import re
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from sqlite3 import Connection

from whyso.base import files, git, layout, limits
from whyso.base.entries import Entry
from whyso.base.errors import UnreadableError
from whyso.base.messages import tr
from whyso.base.vocabulary import Layer
from whyso.formats import commits, documents, kinds, places
from whyso.index import side_database
from whyso.index.cache_dir import Sealed
from whyso.index.catalog import Catalog, details
from whyso.index.fulltext import CheckCost, FullText
from whyso.index.index import Index
from whyso.index.listing import settling_time
from whyso.index.schema import SCHEMA
from whyso.index.side_database import Result

_NAME = "search-unreviewed"  # the prefix lets `Index.purge` remove it
_MOST_COMMITS = 50_000
_MOST_FOLDERS = 2_000  # outside git
_LARGEST_DOCUMENT = 2 * limits.MB
_SKILLS = r"\.[^/]+/skills/"  # how agents work, and nothing on this project
_PRIVATE = (".whyso/", ".memory/", ".devcodex/", "memory/L4_raw_sessions/")


def query(
    index: Index, layers: Collection[str], warn: Callable[[str], object], ask: Callable[[FullText], Result]
) -> Result | None:
    """Call `ask` with these layers up to date; None if the project has neither. `index` must be closed."""
    where = index.layout
    with index.open() as catalog:
        records = {path for path, kind in catalog.files().items() if kinds.named(kind).is_whole}
    paths = [path for path in _documents(where) if path not in records] if Layer.DOCS in layers else []
    tip = _tip(where) if Layer.COMMIT in layers else ""
    if not (paths or tip):
        return None

    def job(database: Connection, sealed: Sealed) -> Result:
        with database:
            if Layer.DOCS in layers:
                _update_documents(database, where.root, paths, index.check_cost)
            if Layer.COMMIT in layers:
                _update_commits(database, where.root, tip, index.check_cost)
        return ask(FullText(Catalog(database), sealed.folder, sealed.generation, index.check_cost))

    return side_database.run(index.folder or layout.user_cache(where.root), _NAME, SCHEMA, job, warn)


def _documents(where: layout.Layout) -> list[str]:
    """What git tracks or would add, less other people's files."""
    paths: Iterable[str] = _walk(where.root)
    with suppress(git.GitError):
        if where.git_dir:
            patterns = [f":(icase)*{ending}" for ending in documents.ENDINGS]
            paths = git.paths(where.root, "ls-files", "-co", "--exclude-standard", "--", *patterns)
    own = [
        path
        for path in paths
        if path.lower().endswith(documents.ENDINGS)
        and not (path.startswith(_PRIVATE) or re.match(_SKILLS, path))
        and not places.is_foreign(path.lower().rpartition("/")[0])
        # What a link leads to is either listed itself, or not the project's to show.
        and not os.path.islink(f"{where.root}/{path}")
    ]
    return list(filter(str.isprintable, dict.fromkeys(own + documents.instruction_paths(where.root))))


def _walk(root: str) -> Iterator[str]:
    for folder, below, names in islice(os.walk(root), _MOST_FOLDERS):
        below[:] = sorted(name for name in below if _is_own_folder(folder, name))
        yield from (os.path.relpath(os.path.join(folder, name), root).replace(os.sep, "/") for name in names)


def _is_own_folder(parent: str, name: str) -> bool:
    is_repository = os.path.exists(os.path.join(parent, name, ".git"))
    return not (name[0] == "." or places.is_foreign(name.lower()) or is_repository)


def _update_documents(database: Connection, root: str, paths: list[str], check_cost: CheckCost) -> None:
    known = dict(database.execute("SELECT path, fingerprint FROM files"))
    now = {}
    for path in paths:
        with suppress(OSError):
            now[path] = os.stat(os.path.join(root, path))
    changed = [path for path, status in now.items() if known.get(path) != files.fingerprint(status)]
    outdated = [path for path in known if path not in now] + changed
    _remove(database, "path", outdated)
    database.executemany("DELETE FROM files WHERE path = ?", [(path,) for path in outdated])
    advance = check_cost(sum(now[path].st_size for path in changed), tr("reading documents"))
    for path in changed:
        with suppress(UnreadableError):
            _add(database, documents.parse(files.read(root, path, _LARGEST_DOCUMENT), path))
        # Another edit in the same tick of the clock would leave the same fingerprint.
        is_settled = abs(time.time_ns() - now[path].st_mtime_ns) > settling_time(now[path])
        values = path, files.fingerprint(now[path]) if is_settled else 0
        database.execute("INSERT INTO files (path, fingerprint) VALUES (?, ?)", values)
        advance(now[path].st_size)


def _tip(where: layout.Layout) -> str:
    try:
        return git.commit_of(where.root, "HEAD") if where.git_dir else ""
    except git.GitError:
        return ""


def _update_commits(database: Connection, root: str, tip: str, check_cost: CheckCost) -> None:
    """Read what HEAD has gained since the last time, and forget what it has lost."""
    state = " ".join([tip, *sorted(git.cut_off_commits(root))]) if tip else ""
    known = Catalog(database).cached("commits") or ""
    if state == known:
        return
    old, _, cut_off = known.partition(" ")
    if not (old and tip and cut_off == state.partition(" ")[2] and git.commit_of(root, old)):
        old = ""
        _remove(database, "layer", [Layer.COMMIT])
    else:
        lost = git.ask(root, "rev-list", old, f"^{tip}", "--").split()
        _remove(database, "id", [name[: commits.ID_LENGTH] for name in lost])
    if tip:
        options = ("-z", f"--format={commits.LOG_FORMAT}", "--encoding=UTF-8", f"-{_MOST_COMMITS}")
        output = git.run(root, "log", *options, tip, *([f"^{old}"] if old else []), "--")
        advance = check_cost(len(output), tr("reading commits"))
        # A merge that says only "Merge branch ..." explains nothing.
        found = commits.parse(output)
        _add(database, [each for each in found if "\n" in each.text or not each.text.startswith("Merge ")])
        advance(len(output))
    database.execute("INSERT OR REPLACE INTO memo VALUES ('commits', ?)", (marshal.dumps(state),))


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
