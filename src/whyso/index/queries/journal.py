"""What `record` and the rulings ask of the catalog."""

from collections.abc import Iterable

from whyso.base.entries import Entry
from whyso.index.catalog import Catalog, listed


def decision_ids(catalog: Catalog) -> set[str]:
    """Those of the journal's entries and the ADRs."""
    # One string is several times as quick to fetch as a row for each.
    query = "SELECT group_concat(id, ' ') FROM entries WHERE +layer IN ('journal', 'adr')"
    return set((catalog.database.execute(query).fetchone()[0] or "").split())


def with_ids(catalog: Catalog, ids: Iterable[str]) -> list[Entry]:
    return [entry for identity in sorted(ids) for entry in catalog.select("id = ? AND NOT is_copy", identity)]


def heads_and_cues(catalog: Catalog, rows: Iterable[int]) -> dict[int, tuple[int, str]]:
    query = f"""SELECT row, coalesce(head, row), cues FROM entries JOIN bodies USING (row)
                WHERE row IN ({listed(rows)}) AND NOT is_copy"""
    return {row: (head, cues or "") for row, head, cues in catalog.database.execute(query)}


def overrulings(catalog: Catalog) -> list[Entry]:
    """The entries with an `Overrules` field, oldest first. Each supersedes another, and few entries do."""
    rows = """SELECT row FROM links CROSS JOIN entries USING (row)
              WHERE kind = 'supersedes' AND instr(field_names, '|Overrules|') AND NOT is_copy"""
    return catalog.select(f"row IN ({rows})")
