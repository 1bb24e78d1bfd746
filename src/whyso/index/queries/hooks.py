"""What the hooks ask of the catalog."""

import json

from whyso.base.entries import Entry
from whyso.index.catalog import Catalog

_JOURNAL = "layer = 'journal' AND listed AND NOT is_copy"


def escalations(catalog: Catalog) -> list[Entry]:
    """Open or closed."""
    return catalog.select(f"claimed = 'escalated' AND {_JOURNAL}")


def decisions_with(catalog: Catalog, word: str) -> list[Entry]:
    """The journal's settled decisions whose text has a word."""
    return catalog.select(
        f"state IN ('applied', 'confirmed', 'amended') AND {_JOURNAL} AND instr(text, ?)", word
    )


def paths_mentioned(catalog: Catalog) -> list[str]:
    query = "SELECT DISTINCT name FROM mentions WHERE name NOT LIKE '`%'"
    return [name for (name,) in catalog.database.execute(query)]


def quoting(catalog: Catalog, identifiers: set[str]) -> dict[str, list[Entry]]:
    """For each identifier that only a few entries quote, those of them that are in force."""
    query = """SELECT name, group_concat(row) FROM mentions WHERE name IN (SELECT value FROM json_each(?))
               GROUP BY name HAVING count(*) <= 3 ORDER BY count(*), length(name) DESC LIMIT 20"""
    found = {}
    for name, rows in catalog.database.execute(query, (json.dumps([f"`{each}" for each in identifiers]),)):
        entries = catalog.by_rows(map(int, rows.split(","))).values()
        if in_force := [entry for entry in entries if entry.state.is_in_force and entry.listed]:
            found[name[1:]] = in_force
    return found
