"""After an intake: point links at their targets, and compute again the states of the chains touched."""

import marshal

from whyso.search.catalog import Catalog, listed

# A whole entry in its final file stands; a torn or staged copy of it is hidden.
_BEST_COPY_FIRST = "claimed = 'incomplete', path LIKE '%.staged.md' OR path LIKE '.whyso/%', path, line"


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
    for key, row, name, scoped, fallback, old_target in execute(query, {"new": first_new_row}).fetchall():
        target = _target(catalog, row, name, (scoped, fallback))
        if target != old_target:
            execute("UPDATE links SET target = ? WHERE rowid = ?", (target, key))
            unsettled.update(filter(None, (row, target, old_target)))
    if unsettled:
        _settle(catalog, unsettled)


def _hide_copies(catalog: Catalog, identity: str) -> set[int]:
    """An interrupted merge or a repeated cherry-pick leaves one entry in two places."""
    query = "SELECT row, title, claimed FROM entries JOIN bodies USING (row) WHERE id = ?"
    copies = catalog.database.execute(f"{query} ORDER BY {_BEST_COPY_FIRST}", (identity,)).fetchall()
    for row, title, claimed in copies:
        is_copy = row != copies[0][0] and (title == copies[0][1] or claimed == "incomplete")
        catalog.database.execute("UPDATE entries SET is_copy = ? WHERE row = ?", (is_copy, row))
    return {row for row, _, _ in copies}


def _target(catalog: Catalog, row: int, name: str, scoped_names: tuple[str, str]) -> int | None:
    execute = catalog.database.execute
    path, line, question, is_copy = execute(
        "SELECT path, line, question, is_copy FROM entries WHERE row = ?", (row,)
    ).fetchone()
    if is_copy:
        return None
    if by_id := execute(
        "SELECT row FROM entries WHERE id = ? AND NOT is_copy AND row != ?", (name, row)
    ).fetchone():
        return int(by_id[0])
    for scoped in filter(None, scoped_names):
        # Labels repeat. The nearest one above is meant, and failing that the first one below.
        candidates: list[tuple[int, int | None]] = execute(
            """SELECT row, question FROM names JOIN entries USING (row)
               WHERE name = :name AND row != :row AND NOT is_copy
               ORDER BY path != :path, line > :line, abs(line - :line) LIMIT 100""",
            {"name": scoped, "row": row, "path": path, "line": line},
        ).fetchall()
        if len(candidates) > 1 and name[4:5] == "-" and not name.endswith(".md") and name[:4].isdigit():
            # A date that several entries share names the one that asked the same question, or none.
            candidates = [candidate for candidate in candidates if question and candidate[1] == question]
        if candidates:
            return candidates[0][0]
    return None


def _settle(catalog: Catalog, unsettled: set[int]) -> None:
    from whyso.search.chains import standings

    rows, edges = catalog.linked_rows(unsettled)
    computed = standings(catalog.by_rows(rows, as_claimed=True), edges)
    catalog.database.executemany(
        "UPDATE entries SET state = ?, head = ?, remarks = ? WHERE row = ?",
        [
            (state, None if head == row else head, marshal.dumps(remarks) if remarks else None, row)
            for row, (state, head, remarks) in computed.items()
        ],
    )
