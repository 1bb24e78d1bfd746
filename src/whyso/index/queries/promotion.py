"""What promotion asks of the catalog."""

from whyso.base.entries import Entry
from whyso.base.vocabulary import LONG_TERM_LAYERS
from whyso.index.catalog import Catalog, quoted


def settled_notes(catalog: Catalog) -> list[int]:
    query = "SELECT row FROM entries WHERE state = 'applied' AND layer = 'daily' AND NOT is_copy"
    return [row for (row,) in catalog.database.execute(query)]


def notes_signature(catalog: Catalog) -> tuple[int, float]:
    """How many notes are in force, and a number that changes with any of them."""
    query = "SELECT count(*), total(row) FROM entries WHERE state = 'applied' AND layer = 'daily'"
    count, total = catalog.database.execute(query).fetchone()
    return count, total


def promoted_rows(catalog: Catalog) -> set[int]:
    query = "SELECT target FROM links INDEXED BY links_restating WHERE kind = 'restates'"
    return {row for (row,) in catalog.database.execute(query)}


def stale_copies(catalog: Catalog) -> list[Entry]:
    linked = catalog.select(f"layer IN ('adr', {quoted(LONG_TERM_LAYERS)}) AND remarks IS NOT NULL")
    return [entry for entry in linked if "Stale" in entry.fields]
