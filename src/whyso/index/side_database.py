"""A cache database beside the catalog, for text that most commands never read."""

import os
import sqlite3
from collections.abc import Callable
from contextlib import closing
from typing import TypeVar

from whyso.base.errors import RefusedError
from whyso.base.locks import Lock
from whyso.base.messages import tr
from whyso.index.cache_dir import Sealed
from whyso.index.fulltext import is_engine_failure

Result = TypeVar("Result")
Job = Callable[[sqlite3.Connection, Sealed], Result]


class SideDatabase:
    """The database `name` under `parent`. It stays open between jobs, until `close`."""

    def __init__(self, parent: str, name: str, schema: str) -> None:
        self._parent, self._name, self._schema = parent, name, schema
        self._open: tuple[str, sqlite3.Connection] | None = None  # with its folder

    def run(self, job: Job[Result], warn: Callable[[str], object]) -> Result:
        """Do a job under the database's lock. A damaged one is built again."""
        for afresh in (False, True):
            try:
                return self._attempt(job, afresh=afresh)
            except BaseException as error:
                if not (isinstance(error, (sqlite3.Error, EOFError)) or is_engine_failure(error)):
                    raise
        from tempfile import TemporaryDirectory

        # Some hosts' sandboxes forbid writing to the home folder.
        warn(tr("Cannot write to {folder}, so the text is indexed for this one search.", folder=self._parent))
        with (
            TemporaryDirectory(prefix="whyso-", ignore_cleanup_errors=True) as folder,
            closing(SideDatabase(folder, self._name, self._schema)) as scratch,
        ):
            try:
                return scratch._attempt(job, afresh=True)
            except (sqlite3.Error, ValueError) as error:
                raise RefusedError(
                    "Cannot build an index: {why}. Free some disk space.", why=error
                ) from error

    def close(self) -> None:
        if self._open:
            self._open[1].close()
        self._open = None

    def discard(self) -> None:
        with self._lock():
            Sealed(self._parent, self._name).discard()

    def _attempt(self, job: Job[Result], *, afresh: bool) -> Result:
        if not os.path.isdir(self._parent):
            os.makedirs(os.path.dirname(self._parent), mode=0o700, exist_ok=True)
            os.makedirs(self._parent, mode=0o700, exist_ok=True)
        with self._lock():
            sealed = Sealed(self._parent, self._name)
            is_new = afresh or not sealed.is_intact()
            if is_new or not self._open or self._open[0] != sealed.folder:
                self.close()
                database = _connect(sealed, self._schema, is_new=is_new)
                self._open = sealed.folder, database
            return job(self._open[1], sealed)

    def _lock(self) -> Lock:
        return Lock(os.path.join(self._parent, f"{self._name}.lock"))


def _connect(sealed: Sealed, schema: str, *, is_new: bool) -> sqlite3.Connection:
    if is_new:
        sealed.start_afresh()
        os.chmod(sealed.folder, 0o700)
        # Sealed while empty, to vouch for the version alone: SQLite's journal lets progress survive a kill.
        sealed.seal()
    database = sqlite3.connect(os.path.join(sealed.folder, "texts.db"), check_same_thread=False)
    database.executescript("PRAGMA synchronous = OFF; PRAGMA secure_delete = ON")
    if is_new:
        database.executescript(f"PRAGMA page_size = 16384; BEGIN; {schema} COMMIT")
    return database
