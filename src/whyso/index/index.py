"""The index's life: where it is kept, its lock, and keeping it true to the files on every use.

It is kept in the project if that is writable, else in the user's cache folder, else in memory.
Take the project's write lock before opening the index, never while it is open.
"""

import marshal
import os
import sqlite3
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from threading import RLock
from typing import TYPE_CHECKING, Any

from whyso.base import files, git_state, layout, limits, sparse
from whyso.base.errors import BusyError, DamagedError, UnreadableError, WhysoError
from whyso.base.locks import Lock
from whyso.base.messages import tr
from whyso.index import side_values
from whyso.index.cache_dir import Sealed, in_project, in_user_cache
from whyso.index.catalog import Catalog, quoted
from whyso.index.discovery import Memo, Sources, discover
from whyso.index.schema import PRAGMAS, SCHEMA

if TYPE_CHECKING:
    from whyso.index.fulltext import FullText

_LONG_JOB_BYTES = 4 * limits.MB
_IN_MEMORY = ""


class Index:
    """`with index.open() as catalog:` gives the entries as the files have them now."""

    def __init__(
        self,
        where: layout.Layout,
        progress: Callable[[str, int], Callable[[int], object]],
        warn: Callable[[str], object],
        timeout: float,
    ) -> None:
        self.layout = where
        self.progress = progress
        self.folder = _IN_MEMORY
        self.generation = ""
        self.most_bytes: int | None = None  # a caller that cannot wait gets BusyError rather than a long job
        self._warn = warn
        self._warned: set[str] = set()
        self._timeout = timeout
        self._threads = RLock()
        self._is_open = False
        self._checked_out_at = 0  # the fingerprint of git's index
        self._sealed: Sealed | None = None
        self._catalog: Catalog | None = None
        self._sources = Sources({}, {})
        self._first_look: Memo = {}
        self._seen: tuple[object, Memo, dict[str, int]] = (None, {}, {})
        self._full_text: FullText | None = None

    @contextmanager
    def open(self, kinds: Collection[str] = ()) -> Iterator[Catalog]:
        """Naming `kinds` spares checking the other files, whose entries may then be out of date."""
        with self._threads, ExitStack() as held:
            if not self._is_open:
                self._is_open = True
                held.callback(setattr, self, "_is_open", False)
                self._check_out_records()
                self._lock_first_writable_folder(held)
                self._bring_up_to_date(kinds)
            try:
                yield self.catalog
            except BaseException as error:
                if not _is_damage(error, self.folder):
                    raise
                self._remove_stores()
                raise DamagedError(
                    "The index failed ({cause}) and has been removed. Run this again.", cause=error
                ) from error

    @property
    def catalog(self) -> Catalog:
        assert self._catalog and self._is_open, "the index is not open"
        return self._catalog

    def full_text(self, *, follow: bool = True) -> "FullText":
        """The ranked search, level with the open catalog."""
        from whyso.index.fulltext import FullText

        self._full_text = self._full_text or FullText(
            self.catalog, self.folder, self.generation, self.check_cost
        )
        if follow:
            self._full_text.follow(can_wait=self.most_bytes is None)
        return self._full_text

    def appended(self, path: str, before: int) -> None:
        """Take in what the caller has just appended to a file that had the fingerprint `before`."""
        try:
            if path in self._sources.kinds:
                query = "SELECT 1 FROM files WHERE path = ? AND fingerprint = ?"
                was_known = self.catalog.database.execute(query, (path, before)).fetchone()
                self._take_in([path], [], None, only_appended=bool(was_known))
            else:
                self._refresh(())
        except (OSError, sqlite3.Error):
            # The write itself has succeeded, and must not be reported as a failure.
            self._fall_back_to_memory(())

    def cache_all(self, values: Mapping[str, Any]) -> None:
        """Store something costly that was derived from the open catalog, for as long as the catalog lasts."""
        try:
            with self.catalog.database as database:
                rows = [(name, marshal.dumps(value)) for name, value in values.items()]
                database.executemany("INSERT OR REPLACE INTO memo VALUES (?, ?)", rows)
            if self._sealed:
                self._sealed.seal(self._sealed.note)
        except (OSError, sqlite3.Error):
            self._discard()

    def cache(self, name: str, value: Any) -> None:
        self.cache_all({name: value})

    def purge(self) -> None:
        """Remove every stored copy of the files' text."""
        with self.open():
            self._remove_stores()

    def check_cost(self, size: int, label: str) -> Callable[[int], object]:
        """Allow or refuse a job over `size` bytes, and give what to call as it advances."""
        if self.most_bytes is not None and size > self.most_bytes:
            raise BusyError("The index is not built yet. Any `whyso recall` builds it.")
        return self.progress(label, size) if size > _LONG_JOB_BYTES else lambda done: None

    def _remove_stores(self) -> None:
        # Windows removes no file that is open.
        self.catalog.database.close()
        self.generation, self._full_text = "", None
        for name in ("catalog", "search") if self.folder else ():
            Sealed(self.folder, name).discard()

    def _check_out_records(self) -> None:
        git_dir = self.layout.git_dir
        status = git_state.index_status(git_dir) if sparse.is_sparse(git_dir) else None
        if status and files.fingerprint(status) != self._checked_out_at:
            with suppress(OSError, WhysoError):  # as in a folder that is read-only
                files.check_out_records(self.layout.root)
                self._checked_out_at = files.fingerprint(status)

    def _bring_up_to_date(self, kinds: Collection[str]) -> None:
        try:
            self._connect()
            self._refresh(kinds)
        except (OSError, sqlite3.Error):
            self._fall_back_to_memory(kinds)
        for problem in set(self.catalog.problems().values()) - self._warned:
            self._warned.add(problem)
            self._warn(problem)

    def _fall_back_to_memory(self, kinds: Collection[str]) -> None:
        self._discard()
        self.folder, self.generation = _IN_MEMORY, ""
        self._connect()
        self._refresh(kinds)

    def _discard(self) -> None:
        if self._sealed:
            with suppress(OSError):  # what cannot be removed no longer matches its seal
                self._sealed.discard()

    def _lock_first_writable_folder(self, held: ExitStack) -> None:
        root = self.layout.root
        previous, self.folder = self.folder, _IN_MEMORY
        # `.whyso/` marks a project's root, so a look at a folder with no records leaves none.
        if os.path.lexists(os.path.join(root, ".whyso")) or self._has_records():
            for place in (in_project, in_user_cache):
                try:
                    folder, lock_path = place(root)
                    held.enter_context(Lock(lock_path, self._timeout))
                except (OSError, UnreadableError):
                    continue
                self.folder = folder
                break
        if self.folder != previous:
            self.generation = ""

    def _has_records(self) -> bool:
        """With no cache in the project, the user's remembers that a repository has none."""
        folder = layout.user_cache(self.layout.root)
        known = self._first_look or side_values.load(folder, "discovery")
        sources, self._first_look = discover(self.layout, known)
        if self.layout.git_dir and not sources.kinds and self._first_look != known:
            side_values.store(folder, "discovery", self._first_look)
        return bool(sources.kinds)

    def _connect(self) -> None:
        sealed = self._sealed = Sealed(self.folder, "catalog") if self.folder else None
        is_built = sealed.is_intact() if sealed else bool(self.generation)
        if is_built and (not sealed or sealed.generation == self.generation):
            return
        if self._catalog:
            self._catalog.database.close()
        self.generation, self._seen, self._full_text = "", (None, {}, {}), None
        if sealed and not is_built:
            sealed.start_afresh()
        path = os.path.join(sealed.folder, "catalog.db") if sealed else ":memory:"
        database = sqlite3.connect(path, check_same_thread=False)
        database.executescript(PRAGMAS)
        if not is_built:
            database.executescript(f"BEGIN; {SCHEMA} COMMIT")
            if sealed:
                sealed.seal()
        self._catalog = Catalog(database, self._former_ids)
        self.generation = sealed.generation if sealed else os.urandom(4).hex()

    def _former_ids(self, catalog: Catalog) -> Callable[[str], str]:
        from whyso.index.former_ids import FormerIds  # it imports the parsers

        return FormerIds(catalog, self.layout.root).current

    def _refresh(self, kinds: Collection[str]) -> None:
        memo, known = self._last_seen(tuple(kinds))
        self._sources, new_memo = discover(self.layout, memo or self._first_look)
        paths = (
            [path for path, kind in self._sources.kinds.items() if kind in kinds]
            if kinds
            else self._sources.kinds
        )
        now = files.fingerprints(self.layout.root, paths)
        if now != known or new_memo != memo:
            changed = sorted(path for path, fingerprint in now.items() if known.get(path) != fingerprint)
            self._take_in(
                changed, [path for path in known if path not in now], new_memo if new_memo != memo else None
            )

    def _last_seen(self, kinds: tuple[str, ...]) -> tuple[Memo, dict[str, int]]:
        """What the catalog knows of the folders and files. A server keeps it until someone writes."""
        database = self.catalog.database
        version = (
            self.generation,
            database.execute("PRAGMA data_version").fetchone(),
            database.total_changes,
            kinds,
        )
        if self._seen[0] != version:
            narrowed = f"WHERE kind IN ({quoted(kinds)})" if kinds else ""
            self._seen = (
                version,
                self.catalog.cached("discovery") or {},
                dict(database.execute(f"SELECT path, fingerprint FROM files {narrowed}")),
            )
        return self._seen[1:]

    def _take_in(
        self, changed: list[str], gone: list[str], memo: Memo | None, *, only_appended: bool = False
    ) -> None:
        database = self.catalog.database
        with ExitStack() as after_commit, database:
            if memo is not None:
                database.execute(
                    "INSERT OR REPLACE INTO memo VALUES ('discovery', ?)", (marshal.dumps(memo),)
                )
            if changed or gone:
                from whyso.index.ingest import Ingest

                sizes = {path: self._unread_bytes(path) for path in changed}
                advance = self.check_cost(size := sum(sizes.values()), tr("reading records"))
                ingest = Ingest(self.catalog, self.layout.root, self._sources, advance)
                for path in gone:
                    ingest.forget(path)
                if size > _LONG_JOB_BYTES and self._sealed and self._holds_no_file():
                    from whyso.index import parallel

                    parallel.read_all(ingest, sizes, self._sealed.folder, after_commit)
                else:
                    for path in changed:
                        ingest.read(path, only_appended=only_appended)
                ingest.finish()
        if self._sealed:
            self._sealed.seal(self.catalog.language())

    def _holds_no_file(self) -> bool:
        return not self.catalog.database.execute("SELECT 1 FROM files").fetchone()

    def _unread_bytes(self, path: str) -> int:
        """Exact for a new or grown file, and a guess for an edited one."""
        query = "SELECT size FROM files WHERE path = ?"
        (known,) = self.catalog.database.execute(query, (path,)).fetchone() or (0,)
        try:
            size = os.path.getsize(os.path.join(self.layout.root, path))
        except OSError:
            return 0
        return 0 if size > limits.FILE_BYTES else size - known if size >= known else size


def _is_damage(error: BaseException, folder: str) -> bool:
    """The engines report damage themselves. Another error is damage only if a store changed under us."""
    if type(error) is sqlite3.DatabaseError or type(error).__name__ == "PanicException":
        return True
    if not folder or isinstance(error, WhysoError) or not isinstance(error, Exception):
        return False
    seals = (name for name in layout.names_in(folder) if name.startswith("search") and name.endswith(".seal"))
    stores = ("catalog", *(name.removesuffix(".seal") for name in seals))
    return not all(Sealed(folder, name).is_intact() for name in stores)
