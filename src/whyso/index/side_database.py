"""A cache database beside the catalog, for text that most commands never read."""

import os
import sqlite3
from collections.abc import Callable
from contextlib import closing
from tempfile import TemporaryDirectory
from typing import TypeVar

from whyso.base.errors import RefusedError
from whyso.base.locks import Lock
from whyso.base.messages import tr
from whyso.index.cache_dir import Sealed
from whyso.index.fulltext import is_engine_failure

Result = TypeVar("Result")


def run(
    parent: str,
    name: str,
    schema: str,
    job: Callable[[sqlite3.Connection, Sealed], Result],
    warn: Callable[[str], object],
) -> Result:
    """Do a job on the locked database `name` under `parent`. A damaged one is built again."""

    def attempt(parent: str, *, afresh: bool) -> Result:
        os.makedirs(os.path.dirname(parent), mode=0o700, exist_ok=True)
        os.makedirs(parent, mode=0o700, exist_ok=True)
        with _lock(parent, name):
            sealed = Sealed(parent, name)
            with closing(_connect(sealed, schema, afresh=afresh)) as database:
                return job(database, sealed)

    for afresh in (False, True):
        try:
            return attempt(parent, afresh=afresh)
        except BaseException as error:
            if not (isinstance(error, (sqlite3.Error, EOFError)) or is_engine_failure(error)):
                raise
    # Some hosts' sandboxes forbid writing to the home folder.
    warn(tr("Cannot write to {folder}, so the text is indexed for this one search.", folder=parent))
    with TemporaryDirectory(prefix="whyso-", ignore_cleanup_errors=True) as scratch:
        try:
            return attempt(scratch, afresh=True)
        except (sqlite3.Error, ValueError) as error:
            raise RefusedError("Cannot build an index: {why}. Free some disk space.", why=error) from error


def discard(parent: str, name: str) -> None:
    with _lock(parent, name):
        Sealed(parent, name).discard()


def _lock(parent: str, name: str) -> Lock:
    return Lock(os.path.join(parent, f"{name}.lock"))


def _connect(sealed: Sealed, schema: str, *, afresh: bool) -> sqlite3.Connection:
    is_new = afresh or not sealed.is_intact()
    if is_new:
        sealed.start_afresh()
        os.chmod(sealed.folder, 0o700)
        # Sealed while empty, to vouch for the version alone: SQLite's journal lets progress survive a kill.
        sealed.seal()
    database = sqlite3.connect(os.path.join(sealed.folder, "texts.db"))
    database.executescript("PRAGMA synchronous = OFF; PRAGMA secure_delete = ON")
    if is_new:
        database.executescript(f"PRAGMA page_size = 16384; BEGIN; {schema} COMMIT")
    return database
