"""The records that may be published, with states and remarks as if no others existed."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable

from whyso.base.entries import Entry
from whyso.base.vocabulary import REVIEWED_LAYERS, Layer
from whyso.index import annotating
from whyso.index.chains import Edge
from whyso.index.queries.review import rows_in
from whyso.operations.lookup.browse import with_dates
from whyso.operations.review.attachments import Attachments
from whyso.operations.review.chain_view import Story, told
from whyso.operations.review.neighbours import cited
from whyso.operations.workspace import Workspace

# An accepted draft's `meta` names the draft and the transcript that it came from.
_PRIVATE_META = r"(?im)^[ \t-]*(?:source|accepts) ?[:：].*\n?"


def published(workspace: Workspace) -> list[Story]:
    """The reviewed entries in the files that git tracks or would add, newest first."""
    with workspace.index.open() as catalog:
        paths = set(filter(Attachments(workspace).is_shareable, catalog.files()))
        rows = rows_in(catalog, (*REVIEWED_LAYERS, Layer.ANNOTATION), paths)
        claimed = catalog.by_rows(rows, as_claimed=True)
        edges = [edge for edge in catalog.linked_rows(rows)[1] if edge[0] in claimed and edge[2] in claimed]
    computed = annotating.standings(claimed, edges)
    claimed, edges = annotating.without_annotations(claimed, edges)
    entries = {
        row: _public(entry._replace(state=computed[row].state, fields=entry.fields | computed[row].remarks))
        for row, entry in zip(claimed, with_dates(workspace, [*claimed.values()]), strict=True)
    }
    by_id = {entry.id: [entry] for entry in entries.values()}
    stories = {
        row: told(entries, chain, at, links)._replace(
            in_force=entries[computed[row].head], neighbours=cited(entries[row], lambda id: by_id.get(id, ()))
        )
        for chain, links in _chains(entries, edges)
        for at, row in enumerate(chain)
        if entries[row].listed or len(chain) > 1
    }
    newest_first = [stories[row] for row in reversed(entries) if row in stories]
    return sorted(newest_first, key=lambda story: story.entry.date, reverse=True)


def _chains(rows: Collection[int], edges: list[Edge]) -> Iterable[tuple[list[int], list[Edge]]]:
    """The rows in groups that are linked at any remove, each in the order given, with its links."""
    groups = {row: [row] for row in rows}
    for row, _, target in edges:
        small, large = sorted((groups[row], groups[target]), key=len)
        if small is not large:
            large += small
            groups.update(dict.fromkeys(small, large))
    chains: dict[int, tuple[list[int], list[Edge]]] = defaultdict(lambda: ([], []))
    for row in rows:
        chains[groups[row][0]][0].append(row)
    for edge in edges:
        chains[groups[edge[0]][0]][1].append(edge)
    return chains.values()


def _public(entry: Entry) -> Entry:
    if entry.layer != Layer.DAILY:
        return entry
    opening, heading, rest = entry.text.partition("\n### ")
    fields = {name: value for name, value in entry.fields.items() if name not in ("Source", "Accepts")}
    return entry._replace(text=re.sub(_PRIVATE_META, "", opening) + heading + rest, fields=fields)
