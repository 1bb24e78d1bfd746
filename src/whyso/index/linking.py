"""After an intake: point links at their targets, and compute again the states of the chains touched."""

import marshal
from bisect import bisect_left
from functools import cache

from whyso.base.entries import is_id
from whyso.index.annotating import standings, store_cues
from whyso.index.catalog import Catalog, listed

# A whole entry in its final file stands; a torn or staged copy of it is hidden.
_BEST_COPY_FIRST = "claimed = 'incomplete', path LIKE '%.staged.md' OR path LIKE '.whyso/%', path, line"
_COPIES_POINT_AT_THE_ORIGINAL = """UPDATE entries AS copy SET head = (
    SELECT coalesce(head, row) FROM entries WHERE id = copy.id AND NOT is_copy) WHERE is_copy"""
_NEARBY = 50

_Place = tuple[str, int, int, int | None]  # path, line, row and question


def relink(catalog: Catalog, first_new_row: int, unsettled: set[int], lost_ids: set[str]) -> None:
    execute = catalog.database.execute
    doubled = """SELECT id FROM entries AS new
                 WHERE row >= ? AND EXISTS (SELECT 1 FROM entries WHERE id = new.id AND row != new.row)"""
    for identity in lost_ids | {identity for (identity,) in execute(doubled, (first_new_row,))}:
        unsettled |= _hide_copies(catalog, identity)
    among = listed(unsettled)
    stale_links = f"""
        SELECT rowid FROM links WHERE row >= :new OR target IN ({among}) OR row IN ({among})
        UNION SELECT links.rowid FROM entries JOIN links ON links.name = entries.id WHERE entries.row >= :new
        UNION SELECT links.rowid FROM names INDEXED BY names_by_row JOIN links
            ON links.name = substr(names.name, instr(names.name, char(10)) + 1) AND links.scoped = names.name
            WHERE names.row >= :new
        UNION SELECT links.rowid FROM names INDEXED BY names_by_row JOIN links
            ON links.fallback = names.name AND links.fallback != '' WHERE names.row >= :new
    """
    query = f"SELECT rowid, row, name, scoped, fallback, target FROM links WHERE rowid IN ({stale_links})"
    targets = _Targets(catalog)
    for key, row, name, scoped, fallback, old_target in execute(query, {"new": first_new_row}).fetchall():
        target = targets.of(row, name, (scoped, fallback))
        if target != old_target:
            execute("UPDATE links SET target = ? WHERE rowid = ?", (target, key))
            unsettled.update(filter(None, (row, target, old_target)))
    repeated = """SELECT row FROM entries AS new WHERE row >= ? AND question IS NOT NULL
                  AND EXISTS (SELECT 1 FROM entries WHERE question = new.question AND row != new.row)"""
    unsettled.update(row for (row,) in execute(repeated, (first_new_row,)))
    if unsettled:
        _settle(catalog, unsettled)
        execute(_COPIES_POINT_AT_THE_ORIGINAL)


def _hide_copies(catalog: Catalog, identity: str) -> set[int]:
    """An interrupted merge or a repeated cherry-pick leaves one entry in two places."""
    query = "SELECT row, title, claimed FROM entries JOIN bodies USING (row) WHERE id = ?"
    copies = catalog.database.execute(f"{query} ORDER BY {_BEST_COPY_FIRST}", (identity,)).fetchall()
    for row, title, claimed in copies:
        is_copy = row != copies[0][0] and (title == copies[0][1] or claimed == "incomplete")
        catalog.database.execute("UPDATE entries SET is_copy = ? WHERE row = ?", (is_copy, row))
    return {row for row, _, _ in copies}


class _Targets:
    """Finds the entry that a link names."""

    def __init__(self, catalog: Catalog) -> None:
        self._execute = catalog.database.execute
        self._former_ids = cache(lambda: catalog.former_ids(catalog))
        self._holders: dict[str, list[_Place]] = {}

    def of(self, row: int, name: str, scoped_names: tuple[str, str]) -> int | None:
        query = "SELECT path, line, row, question FROM entries WHERE row = ? AND NOT is_copy"
        if not (source := self._execute(query, (row,)).fetchone()):
            return None
        query = "SELECT row FROM entries WHERE id = ? AND NOT is_copy AND row != ?"
        if by_id := self._execute(query, (name, row)).fetchone():
            return int(by_id[0])
        for scoped in filter(None, scoped_names):
            nearby = self._nearby(scoped, source)
            if len(nearby) > 1 and name[4:5] == "-" and name[:4].isdigit() and not name.endswith(".md"):
                # A date that several entries share names the one that asked the same question, or none.
                nearby = [place for place in nearby if source[3] and place[3] == source[3]]
            if nearby:
                return nearby[0][2]
        renamed = is_id(name) and self._execute(query, (self._former_ids()(name), row)).fetchone()
        return int(renamed[0]) if renamed else None

    def _nearby(self, scoped: str, source: _Place) -> list[_Place]:
        """Labels repeat. The nearest one above is meant, failing that one below, and then another file's."""
        if scoped not in self._holders:
            query = """SELECT path, line, row, question FROM names JOIN entries USING (row)
                       WHERE name = ? AND NOT is_copy"""
            self._holders[scoped] = sorted(self._execute(query, (scoped,)))
        holders = self._holders[scoped]
        at = bisect_left(holders, source[:3])
        around = [*reversed(holders[max(0, at - _NEARBY) : at]), *holders[at : at + _NEARBY]]
        return sorted(
            (place for place in around if place[2] != source[2]), key=lambda place: place[0] != source[0]
        )


def _asking_the_same(catalog: Catalog, rows: set[int]) -> set[int]:
    asked = f"SELECT question FROM entries WHERE row IN ({listed(rows)})"
    query = f"SELECT row FROM entries WHERE question IS NOT NULL AND question IN ({asked}) AND NOT is_copy"
    return {row for (row,) in catalog.database.execute(query)}


def _settle(catalog: Catalog, unsettled: set[int]) -> None:
    rows, edges = catalog.linked_rows(unsettled)
    # Two answers to one question bear on each other's states, even with no link between them.
    while rivals := _asking_the_same(catalog, rows) - rows:
        rows, edges = catalog.linked_rows(rows | rivals)
    entries = catalog.by_rows(rows, as_claimed=True)
    for (row,) in catalog.database.execute("SELECT row FROM entries WHERE is_copy"):
        if row in entries:  # a copy is no second answer
            entries[row] = entries[row]._replace(listed=False)
    computed = standings(entries, edges)
    store_cues(catalog, entries, computed)
    catalog.database.executemany(
        "UPDATE entries SET state = ?, head = ?, remarks = ? WHERE row = ?",
        [
            (str(state), None if head == row else head, marshal.dumps(remarks) if remarks else None, row)
            for row, (state, head, remarks) in computed.items()
        ],
    )
