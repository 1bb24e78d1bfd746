"""The private index of a project's transcripts. It lives in the user's cache folder, never in the project."""

from collections.abc import Callable, Sequence
from sqlite3 import Connection

from whyso.base import layout
from whyso.hosts.common.project_scope import Scope
from whyso.hosts.common.transcript import Source
from whyso.index import side_database
from whyso.index.cache_dir import Sealed
from whyso.index.fulltext import CheckCost
from whyso.index.side_database import Result
from whyso.search.transcripts.store import SCHEMA, Store

_NAME = "transcripts"


def query(
    scope: Scope, sources: Sequence[Source], check_cost: CheckCost, ask: Callable[[Store], Result]
) -> Result:
    """Call `ask` with the store, up to date with `sources`."""

    def job(database: Connection, sealed: Sealed) -> Result:
        store = Store(database, sealed.folder, scope, sources, check_cost)
        store.refresh()
        return ask(store)

    return side_database.run(layout.user_cache(scope.layout.main_root), _NAME, SCHEMA, job, scope.warn)


def discard(main_root: str) -> None:
    side_database.discard(layout.user_cache(main_root), _NAME)
