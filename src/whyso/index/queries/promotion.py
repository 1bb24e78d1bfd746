"""What promotion asks of the catalog."""

from collections.abc import Iterable

from whyso.base.entries import Entry
from whyso.base.vocabulary import LONG_TERM_LAYERS, State
from whyso.index.catalog import Catalog, listed, quoted


def notes_after(catalog: Catalog, row: int) -> list[int]:
    return _rows(catalog, "SELECT row FROM entries WHERE row > ? AND +layer = 'daily'", row)


def removed_after(catalog: Catalog, sequence: int) -> list[int]:
    return _rows(catalog, "SELECT row FROM removed WHERE sequence > ?", sequence)


def unsettled_notes(catalog: Catalog) -> set[int]:
    """Those that are replaced, open or repeats: few, beside the rest."""
    states = quoted(state for state in State if state != State.APPLIED)
    query = f"""SELECT row FROM entries INDEXED BY entries_by_state
                WHERE state IN ({states}) AND layer = 'daily'
                UNION SELECT row FROM entries INDEXED BY entries_that_repeat WHERE is_copy"""
    return set(_rows(catalog, query))


def settled_days(catalog: Catalog, rows: Iterable[int]) -> dict[int, tuple[str, str]]:
    """The moment and date of each of these notes that is in force."""
    query = f"""SELECT row, moment, date FROM entries
                WHERE row IN ({listed(rows)}) AND +state = 'applied' AND NOT is_copy"""
    return {row: (moment, date) for row, moment, date in catalog.database.execute(query)}


def promotions(catalog: Catalog) -> list[tuple[int, int]]:
    """The row of each long-term text or ADR that cites sources, with that of the first."""
    query = """SELECT row, target, min(rowid) FROM links INDEXED BY links_restating
               WHERE kind = 'restates' AND target > 0 GROUP BY row"""
    return [(row, source) for row, source, _ in catalog.database.execute(query)]


def stale_copies(catalog: Catalog) -> list[Entry]:
    linked = catalog.select(f"layer IN ('adr', {quoted(LONG_TERM_LAYERS)}) AND remarks IS NOT NULL")
    return [entry for entry in linked if "Stale" in entry.fields]


def _rows(catalog: Catalog, query: str, *values: int) -> list[int]:
    return [row for (row,) in catalog.database.execute(query, values)]
