"""The private index of a project's transcripts. It lives in the user's cache folder, never in the project."""

import os
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from tempfile import TemporaryDirectory
from typing import TypeVar

from whyso.base import layout
from whyso.base.errors import RefusedError
from whyso.base.locks import Lock
from whyso.hosts.common.project_scope import Scope
from whyso.hosts.common.transcript import Source
from whyso.index.cache_dir import Sealed
from whyso.index.fulltext import CheckCost, is_engine_failure
from whyso.search.transcripts.store import SCHEMA, Store

NAME = "transcripts"
Result = TypeVar("Result")


def query(
    scope: Scope, sources: Sequence[Source], check_cost: CheckCost, ask: Callable[[Store], Result]
) -> Result:
    """Call `ask` with the store, up to date with `sources`. A damaged index is built again."""

    def attempt(parent: str, *, afresh: bool) -> Result:
        os.makedirs(os.path.dirname(parent), mode=0o700, exist_ok=True)
        os.makedirs(parent, mode=0o700, exist_ok=True)
        with Lock(os.path.join(parent, f"{NAME}.lock")):
            sealed = Sealed(parent, NAME)
            with closing(_connect(sealed, afresh=afresh)) as database:
                store = Store(database, sealed.folder, scope, sources, check_cost)
                store.refresh()
                return ask(store)

    for afresh in (False, True):
        try:
            return attempt(layout.user_cache(scope.layout.main_root), afresh=afresh)
        except BaseException as error:
            if not (isinstance(error, sqlite3.Error) or is_engine_failure(error)):
                raise
    # Some hosts' sandboxes forbid writing to the home folder.
    scope.warn(f"Cannot write to {layout.user_cache()}, so transcripts are indexed for this one search.")
    with TemporaryDirectory(prefix="whyso-", ignore_cleanup_errors=True) as parent:
        try:
            return attempt(parent, afresh=True)
        except (sqlite3.Error, ValueError) as error:
            raise RefusedError(
                "Cannot index transcripts: {error}. Free some disk space.", error=error
            ) from error


def discard(main_root: str) -> None:
    parent = layout.user_cache(main_root)
    with Lock(os.path.join(parent, f"{NAME}.lock")):
        Sealed(parent, NAME).discard()


def _connect(sealed: Sealed, *, afresh: bool) -> sqlite3.Connection:
    is_new = afresh or not sealed.is_intact()
    if is_new:
        sealed.start_afresh()
        os.chmod(sealed.folder, 0o700)
        # Sealed while empty, to vouch for the version alone: SQLite's journal lets progress survive a kill.
        sealed.seal()
    database = sqlite3.connect(os.path.join(sealed.folder, "exchanges.db"))
    database.executescript("PRAGMA synchronous = OFF; PRAGMA secure_delete = ON")
    if is_new:
        database.executescript(f"PRAGMA page_size = 16384; BEGIN; {SCHEMA} COMMIT")
    return database
