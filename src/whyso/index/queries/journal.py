"""What `record` and the rulings ask of the catalog."""

from collections.abc import Collection, Iterable

from whyso.base.entries import Entry
from whyso.index.catalog import Catalog, listed

_DECISIONS = "FROM entries WHERE layer IN ('journal', 'adr') AND NOT is_copy"


def decision_ids(catalog: Catalog) -> set[str]:
    return {identity for (identity,) in catalog.database.execute(f"SELECT id {_DECISIONS}")}


def decisions_beyond(catalog: Catalog, known: Collection[str]) -> list[Entry]:
    """The journal's entries and the ADRs whose ids are not known."""
    found = catalog.database.execute(f"SELECT id, row {_DECISIONS}")
    return list(catalog.by_rows(row for identity, row in found if identity not in known).values())


def heads_and_cues(catalog: Catalog, rows: Iterable[int]) -> dict[int, tuple[int, str]]:
    query = f"""SELECT row, coalesce(head, row), cues FROM entries JOIN bodies USING (row)
                WHERE row IN ({listed(rows)}) AND NOT is_copy"""
    return {row: (head, cues or "") for row, head, cues in catalog.database.execute(query)}


def overrulings(catalog: Catalog) -> list[Entry]:
    """The entries with an `Overrules` field, oldest first. Each supersedes another, and few entries do."""
    rows = """SELECT row FROM links CROSS JOIN entries USING (row)
              WHERE kind = 'supersedes' AND instr(field_names, '|Overrules|') AND NOT is_copy"""
    return catalog.select(f"row IN ({rows})")
