"""An entry with the links of its chain, and the same for every record that may be published."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from whyso.base.entries import AMENDED_BY, AMENDS, SUPERSEDED_BY, SUPERSEDES, Entry
from whyso.base.vocabulary import Layer
from whyso.index.chains import Edge, standings
from whyso.index.queries.review import reviewed_rows
from whyso.operations.workspace import Workspace

_MOST_IN_CHAIN = 40
_INVERSES = {SUPERSEDED_BY: SUPERSEDES, AMENDED_BY: AMENDS}
# An accepted draft's `meta` names the draft and the transcript that it came from.
_PRIVATE_META = r"(?im)^[ \t-]*(?:source|accepts) ?[:：].*\n?"


class Story(NamedTuple):
    entry: Entry
    in_force: Entry
    chain: list[Entry]  # oldest first; of a long chain, the part around the entry
    links: list[Edge]  # by position in `chain`: the later word, its kind, and what it is about
    left_out: int


def story(workspace: Workspace, id: str) -> Story | None:
    with workspace.index.open() as catalog:
        if not catalog.named(id):
            return None
        entry = catalog.find(id)
        row = catalog.row_of(entry)
        rows, edges = catalog.linked_rows([row])
        entries = catalog.by_rows(rows)
        order = list(entries)
        return _story(entries, order, order.index(row), catalog.in_force(entry), _by_source(edges))


def published(workspace: Workspace) -> list[Story]:
    """The reviewed records, newest first, with states and remarks as if no other layer existed."""
    with workspace.index.open() as catalog:
        rows = reviewed_rows(catalog)
        claimed = catalog.by_rows(rows, as_claimed=True)
        edges = [edge for edge in catalog.linked_rows(rows)[1] if edge[0] in claimed and edge[2] in claimed]
    computed = standings(claimed, edges)
    entries = {
        row: _public(entry._replace(state=computed[row].state, fields=entry.fields | computed[row].remarks))
        for row, entry in claimed.items()
    }
    by_source = _by_source(edges)
    stories = {
        row: _story(entries, chain, at, entries[computed[row].head], by_source)
        for chain in _chains(entries, edges)
        for at, row in enumerate(chain)
        if entries[row].listed or len(chain) > 1
    }
    return [stories[row] for row in reversed(entries) if row in stories]


def _story(
    entries: Mapping[int, Entry], chain: list[int], at: int, in_force: Entry, edges: Mapping[int, list[Edge]]
) -> Story:
    start = max(0, min(at - _MOST_IN_CHAIN // 2, len(chain) - _MOST_IN_CHAIN))
    positions = {row: position for position, row in enumerate(chain[start : start + _MOST_IN_CHAIN])}
    links = {
        (positions[target], _INVERSES[kind], position)
        if kind in _INVERSES
        else (position, kind, positions[target])
        for row, position in positions.items()
        for _, kind, target in edges.get(row, ())
        if target in positions
    }
    shown = [entries[row] for row in positions]
    return Story(entries[chain[at]], in_force, shown, sorted(links), len(chain) - len(shown))


def _by_source(edges: Iterable[Edge]) -> dict[int, list[Edge]]:
    grouped = defaultdict(list)
    for edge in edges:
        grouped[edge[0]].append(edge)
    return grouped


def _chains(rows: Collection[int], edges: Iterable[Edge]) -> Iterable[list[int]]:
    """The rows in groups that are linked at any remove, each in the order given."""
    groups = {row: [row] for row in rows}
    for row, _, target in edges:
        small, large = sorted((groups[row], groups[target]), key=len)
        if small is not large:
            large += small
            groups.update(dict.fromkeys(small, large))
    chains = defaultdict(list)
    for row in rows:
        chains[groups[row][0]].append(row)
    return chains.values()


def _public(entry: Entry) -> Entry:
    if entry.layer != Layer.DAILY:
        return entry
    opening, heading, rest = entry.text.partition("\n### ")
    fields = {name: value for name, value in entry.fields.items() if name not in ("Source", "Accepts")}
    return entry._replace(text=re.sub(_PRIVATE_META, "", opening) + heading + rest, fields=fields)
