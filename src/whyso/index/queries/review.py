"""What the review page and the export ask of the catalog."""

from collections import Counter

from whyso.base.vocabulary import OPEN_STATES, REVIEWED_LAYERS
from whyso.index.catalog import Catalog, quoted

_IS_REVIEWED = f"+layer IN ({quoted(REVIEWED_LAYERS)}) AND NOT is_copy"
_STAYS = f"""
    SELECT claimed = 'escalated' OR state = 'conflict', date,
        CASE WHEN state NOT IN ({quoted(OPEN_STATES)}) THEN coalesce((
            SELECT min(closer.date) FROM links JOIN entries AS closer USING (row)
            WHERE target = waiting.row AND kind IN ('supersedes', 'amends') AND listed AND {_IS_REVIEWED}
        ), '') END
    FROM entries AS waiting
    WHERE (claimed IN ({quoted(OPEN_STATES)}) OR state = 'conflict') AND listed AND {_IS_REVIEWED}
"""


def stays_in_queue(catalog: Catalog) -> Counter[tuple[bool, str, str | None]]:
    """Whatever has ever waited: whether it is urgent, the day it came, and the day it left, if it has."""
    return Counter(catalog.database.execute(_STAYS))


def last_day(catalog: Catalog) -> str:
    query = f"SELECT date FROM entries WHERE listed AND {_IS_REVIEWED} ORDER BY moment DESC LIMIT 1"
    return next((date for (date,) in catalog.database.execute(query)), "")


def reviewed_rows(catalog: Catalog) -> list[int]:
    return [row for (row,) in catalog.database.execute(f"SELECT row FROM entries WHERE {_IS_REVIEWED}")]


def files_version(catalog: Catalog) -> int:
    return hash(tuple(catalog.database.execute("SELECT path, fingerprint FROM files")))
