"""Keeping the proposals for promotion level with the notes, at a cost that grows only with what changed.

A note's statements are its conclusion, numbered 0, and its rules, from 1. Each joins a group of alike ones
when first read. The groups are kept with the index, and only those that a change touches are weighed again.
"""

from collections.abc import Callable, Iterable
from typing import Any

from whyso.base.entries import Entry
from whyso.index.catalog import Catalog
from whyso.index.index import Index
from whyso.index.queries import promotion as queries

_DAYS_FOR_A_RULE = 3
_QUICK_ENOUGH = 200  # new notes
_PREFIX = "promotion "

# Plain tuples, since the index stores them. The newest source's moment, the row and number of the statement,
# its group, the layer proposed, the days on which it came up (0 if nominated) and the rows of its sources.
Proposal = tuple[str, int, int, int, str, int, tuple[int, ...]]
# The catalog's last changes, the notes that were not in force then, and the proposals of each group.
_Stored = tuple[tuple[int, int], set[int], dict[int, list[Proposal]]]


def statements_of(note: Entry) -> list[str]:
    if "Future rules" not in note.fields:
        return [note.choice]
    from whyso.formats.daily import bullets_in

    return [note.choice, *bullets_in(note.fields["Future rules"])]


def groups_of(catalog: Catalog, row: int) -> list[int]:
    """The group of each of a note's statements, once `current` has read it."""
    return list(catalog.cached(f"{_PREFIX}note {row}") or ())


def current(index: Index, instead_of_waiting: Callable[[], object] | None = None) -> list[Proposal]:
    """Newest first. Where much is new, a caller that gives an alternative gets the last look's proposals."""
    catalog = index.catalog
    stored: _Stored = catalog.cached(f"{_PREFIX}all") or ((0, 0), set(), {})
    (last_row, last_removal), was_unsettled, by_group = stored
    new, unsettled = queries.notes_after(catalog, last_row), queries.unsettled_notes(catalog)
    changed = {*queries.removed_after(catalog, last_removal), *(unsettled ^ was_unsettled)}
    if instead_of_waiting and len(new) > _QUICK_ENOUGH:
        instead_of_waiting()
    elif new or changed:
        learnt = _grouped(catalog, catalog.by_rows(new)) if new else {}
        touched = {group for row in changed for group in groups_of(catalog, row)}
        touched |= {group for row in new for group in learnt[f"note {row}"]}
        for group in touched:
            by_group.pop(group, None)
            members = learnt.get(f"group {group}") or catalog.cached(f"{_PREFIX}group {group}")
            if proposals := _proposed(catalog, group, members):
                by_group[group] = proposals
        learnt["all"] = (catalog.last_changes(), unsettled, by_group)
        index.cache_all({_PREFIX + key: value for key, value in learnt.items()})
    found = [proposal for proposals in by_group.values() for proposal in proposals]
    # Notes that share a rule often share a conclusion too, and are proposed for the rule alone.
    for_a_rule = {rows for _, _, number, _, _, days, rows in found if number and days}
    found = [each for each in found if each[2] or each[6] not in for_a_rule]
    return sorted(found, key=lambda each: (each[0], each[1], -each[2], each[5]), reverse=True)


def _grouped(catalog: Catalog, notes: dict[int, Entry]) -> dict[str, Any]:
    from whyso.search.similarity import Groups

    groups = Groups(lambda key: catalog.cached(_PREFIX + key))
    for row, note in notes.items():
        statements, layer = statements_of(note), note.fields.get("Upgrade", "none")
        # A note that nominates itself for L1 offers its rules, and for the other layers its conclusion.
        offers_rules = layer == "L1" and len(statements) > 1
        groups.changed[f"note {row}"] = numbers = [groups.add(statement) for statement in statements]
        for number, group in enumerate(numbers):
            nominated = layer if layer != "none" and offers_rules == bool(number) else ""
            members = groups.changed.setdefault(f"group {group}", groups.get(f"group {group}") or [])
            members.append((row, number, nominated))
    return groups.changed


def _proposed(catalog: Catalog, group: int, members: Iterable[tuple[int, int, str]]) -> list[Proposal]:
    members = list(members)
    if len(members) == 1 and not members[0][2]:
        return []
    days = queries.settled_days(catalog, {row for row, _, _ in members})
    settled = sorted((days[row][0], row, number, layer) for row, number, layer in members if row in days)
    found = [
        (moment, row, number, group, layer, 0, (row,)) for moment, row, number, layer in settled if layer
    ]
    if (count := len({date for _, date in days.values()})) <= 1:
        return list(found)
    _, row, number, _ = ([each for each in settled if each[2]] or settled)[-1]
    layer = "L1" if number and count >= _DAYS_FOR_A_RULE else "L3"
    rows = tuple(dict.fromkeys(each[1] for each in settled))
    return [(settled[-1][0], row, number, group, layer, count, rows), *found]
