"""What the search for stale decisions asks of the catalog."""

import json
from collections.abc import Iterable

from whyso.base.entries import Entry
from whyso.index.catalog import Catalog


def mentioning(catalog: Catalog, names: Iterable[str]) -> list[Entry]:
    """The entries that name any of these files or folders, or a glob."""
    if not (lowered := [name.lower() for name in names]):
        return []
    rows = """SELECT row FROM mentions WHERE name IN (SELECT value FROM json_each(?))
              UNION SELECT row FROM mentions WHERE name GLOB '*[*]*'"""
    return catalog.select(f"row IN ({rows}) AND NOT is_copy", json.dumps(lowered))


def outdated_copies(catalog: Catalog) -> list[tuple[Entry, Entry]]:
    """Each promoted text whose source is no longer in force, with that source."""
    query = """SELECT links.row, target FROM links INDEXED BY links_restating
               JOIN entries ON target = entries.row WHERE kind = 'restates' AND state IN ('superseded', 'retracted')"""
    pairs = dict(catalog.database.execute(query))
    entries = catalog.by_rows({*pairs, *pairs.values()})
    return [(entries[copy], entries[source]) for copy, source in pairs.items()]
