"""What the review page and the export ask of the catalog. `paths` limits a query to those files."""

import json
from collections import Counter
from collections.abc import Collection

from whyso.base.vocabulary import OPEN_STATES, REVIEWED_LAYERS, Layer
from whyso.index.catalog import Catalog, quoted

_IN_PATHS = "(:paths IS NULL OR +path IN (SELECT value FROM json_each(:paths)))"
_IS_REVIEWED = f"+layer IN ({quoted(REVIEWED_LAYERS)}) AND NOT is_copy AND {_IN_PATHS}"
_STAYS = f"""
    SELECT claimed = 'escalated' OR state = 'conflict', date,
        CASE WHEN state NOT IN ({quoted(OPEN_STATES)}) THEN coalesce((
            SELECT min(closer.date) FROM links JOIN entries AS closer USING (row)
            WHERE target = waiting.row AND kind IN ('supersedes', 'amends', 'retracts') AND {_IS_REVIEWED}
        ), '') END
    FROM entries AS waiting
    WHERE (claimed IN ({quoted(OPEN_STATES)}) OR state = 'conflict') AND listed AND {_IS_REVIEWED}
"""

Paths = Collection[str] | None


def stays_in_queue(catalog: Catalog, paths: Paths) -> Counter[tuple[bool, str, str | None]]:
    """Whatever has ever waited: whether it is urgent, the day it came, and the day it left, if it has."""
    return Counter(catalog.database.execute(_STAYS, _named(paths)))


def last_day(catalog: Catalog, paths: Paths) -> str:
    query = f"SELECT date FROM entries WHERE listed AND {_IS_REVIEWED} ORDER BY moment DESC LIMIT 1"
    return next((date for (date,) in catalog.database.execute(query, _named(paths))), "")


def rows_in(catalog: Catalog, layers: Collection[Layer], paths: Paths) -> list[int]:
    query = f"SELECT row FROM entries WHERE layer IN ({quoted(layers)}) AND NOT is_copy AND {_IN_PATHS}"
    return [row for (row,) in catalog.database.execute(query, _named(paths))]


def dates_by_row(catalog: Catalog, layers: Collection[Layer]) -> dict[int, str]:
    """Of the listed entries, newest first."""
    query = f"""SELECT row, date FROM entries WHERE +layer IN ({quoted(layers)}) AND listed AND NOT is_copy
                ORDER BY moment DESC, path DESC, line DESC"""
    return dict(catalog.database.execute(query))


def files_version(catalog: Catalog) -> int:
    return hash(tuple(catalog.database.execute("SELECT path, fingerprint FROM files")))


def _named(paths: Paths) -> dict[str, str | None]:
    return {"paths": None if paths is None else json.dumps(list(paths))}
