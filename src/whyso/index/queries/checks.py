"""What `check` asks of the catalog. Each query loads only the entries that may be at fault."""

from collections.abc import Sequence

from whyso.base.entries import Entry
from whyso.index.catalog import Catalog

_WHOLE = "layer = 'journal' AND listed AND NOT is_copy AND state != 'incomplete'"
_HAS_FIELD = "instr(field_names, '|' || ? || '|')"


def dangling_links(catalog: Catalog) -> list[tuple[Entry, list[str]]]:
    """Entries with the names that they supersede or amend, and that no entry has."""
    query = """SELECT row, name FROM links JOIN entries USING (row) WHERE target IS NULL AND NOT is_copy
               AND kind IN ('supersedes', 'amends') AND layer IN ('journal', 'daily')
               AND state != 'incomplete'"""
    missing: dict[int, list[str]] = {}
    for row, name in catalog.database.execute(query):
        missing.setdefault(row, []).append(name)
    return [(entry, missing[row]) for row, entry in catalog.by_rows(missing).items()]


def unlinked_with(catalog: Catalog, field: str) -> list[Entry]:
    return catalog.select(f"{_WHOLE} AND {_HAS_FIELD} AND row NOT IN (SELECT row FROM links)", field)


def lacking_any(catalog: Catalog, fields: Sequence[str]) -> list[Entry]:
    return catalog.select(f"{_WHOLE} AND NOT ({' AND '.join(_HAS_FIELD for _ in fields)})", *fields)


def copies(catalog: Catalog) -> list[Entry]:
    return catalog.select("is_copy AND claimed != 'incomplete' AND +layer IN ('journal', 'daily')")


def torn(catalog: Catalog) -> list[Entry]:
    return catalog.select(
        "state = 'incomplete' AND NOT is_copy AND layer IN ('journal', 'daily', 'annotation')"
    )


def staged_in(catalog: Catalog, path: str) -> list[Entry]:
    return catalog.select("path = ? AND (listed OR layer IN ('journal', 'annotation'))", path)


def numbers_in(catalog: Catalog, path: str) -> list[tuple[int | None, int]]:
    """Each journal entry's `Q` number and line."""
    query = "SELECT number, line FROM entries WHERE path = ? AND layer = 'journal' ORDER BY line"
    return catalog.database.execute(query, (path,)).fetchall()
