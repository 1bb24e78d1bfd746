"""The private index of a project's transcripts. It lives in the user's cache folder, never in the project."""

from collections.abc import Callable, Sequence
from contextlib import closing
from sqlite3 import Connection

from whyso.base import layout
from whyso.hosts.common.project_scope import Scope
from whyso.hosts.common.transcript import Source
from whyso.index.cache_dir import Sealed
from whyso.index.fulltext import CheckCost
from whyso.index.side_database import Result, SideDatabase
from whyso.search.transcripts.store import SCHEMA, Store


def query(
    scope: Scope, sources: Sequence[Source], check_cost: CheckCost, ask: Callable[[Store], Result]
) -> Result:
    """Call `ask` with the store, up to date with `sources`."""

    def job(database: Connection, sealed: Sealed) -> Result:
        store = Store(database, sealed.folder, scope, sources, check_cost)
        store.refresh()
        return ask(store)

    with closing(_database(scope.layout.main_root)) as database:
        return database.run(job, scope.warn)


def discard(main_root: str) -> None:
    _database(main_root).discard()


def _database(main_root: str) -> SideDatabase:
    return SideDatabase(layout.user_cache(main_root), "transcripts", SCHEMA)
