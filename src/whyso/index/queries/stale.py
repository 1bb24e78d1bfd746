"""What the search for stale decisions asks of the catalog."""

import json
from collections.abc import Collection

from whyso.base.entries import Entry
from whyso.index.catalog import ANY_GLOB, Catalog


def mentioning(catalog: Catalog, names: Collection[str]) -> list[Entry]:
    """The entries that name any of these files or folders, or a glob, themselves or in an annotation."""
    if not names:
        return []
    query = "SELECT DISTINCT name FROM mentions WHERE name IN (SELECT value FROM json_each(?))"
    mentioned = catalog.database.execute(query, (json.dumps([ANY_GLOB, *map(str.lower, names)]),)).fetchall()
    return [entry for (name,) in mentioned for entry in catalog.naming(name, limit=-1)]


def outdated_copies(catalog: Catalog) -> list[tuple[Entry, Entry]]:
    """Each promoted text whose source is no longer in force, with that source."""
    query = """SELECT links.row, target FROM links INDEXED BY links_restating
               JOIN entries ON target = entries.row
               WHERE kind = 'restates' AND state IN ('superseded', 'retracted')"""
    pairs = dict(catalog.database.execute(query))
    entries = catalog.by_rows({*pairs, *pairs.values()})
    return [(entries[copy], entries[source]) for copy, source in pairs.items()]
