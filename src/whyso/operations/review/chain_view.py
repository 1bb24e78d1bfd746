"""An entry with the links of its chain, and the other entries that bear on it."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from whyso.base.entries import AMENDED_BY, AMENDS, SUPERSEDED_BY, SUPERSEDES, Entry
from whyso.index.catalog import Catalog
from whyso.index.chains import Edge
from whyso.operations.lookup.browse import with_dates
from whyso.operations.review import suggested_links
from whyso.operations.review.neighbours import Neighbours, neighbours
from whyso.operations.stale.hits import marked
from whyso.operations.workspace import Workspace
from whyso.search.later_links import with_later

_MOST_IN_CHAIN = 40
_INVERSES = {SUPERSEDED_BY: SUPERSEDES, AMENDED_BY: AMENDS}


class Story(NamedTuple):
    entry: Entry
    in_force: Entry
    chain: list[Entry]  # oldest first; of a long chain, the part around the entry
    links: list[Edge]  # by position in `chain`: the later word, its kind, and what it is about
    left_out: int
    neighbours: Neighbours
    suggested: Mapping[str, str] = {}  # the kind of each suggested link, by the other entry's id

    @property
    def outcomes(self) -> list[Entry]:
        """The results that were reported of this entry, or of one that it confirms."""
        observed = self.entry.fields.get("Observed", "")
        reports = [each for each in self.chain if "Follows" in each.fields] if observed else []
        return [each for each in reports if each.fields.get("Result", "") in observed]


def story(workspace: Workspace, id: str) -> Story:
    with workspace.index.open() as catalog:
        entry = catalog.find(id)
        row = catalog.row_of(entry)
        rows, edges = catalog.linked_rows([row], with_annotations=False)
        entries, in_force = catalog.by_rows(rows), catalog.in_force(entry)
        beside = _with_later(catalog, entry, neighbours(catalog, entry))
        suggested = {e.id: suggested_links.kind(catalog, entry, e) for e in beside.get("May change", ())}
        suggested |= {
            e.id: suggested_links.kind(catalog, e, entry) for e in beside.get("May be changed by", ())
        }
    in_force, *dated = with_dates(workspace, [in_force, *entries.values()])
    entries = dict(zip(entries, dated, strict=True))
    [entries[row]] = marked(workspace, [entries[row]])
    chain = list(entries)
    return told(entries, chain, chain.index(row), edges)._replace(
        in_force=in_force, neighbours=beside, suggested=suggested
    )


def told(entries: Mapping[int, Entry], chain: list[int], at: int, edges: Iterable[Edge]) -> Story:
    """The story of the entry at a position in its chain, as if it were in force and had no neighbours."""
    start = max(0, min(at - _MOST_IN_CHAIN // 2, len(chain) - _MOST_IN_CHAIN))
    positions = {row: position for position, row in enumerate(chain[start : start + _MOST_IN_CHAIN])}
    links = {
        (positions[target], _INVERSES[kind], positions[row])
        if kind in _INVERSES
        else (positions[row], kind, positions[target])
        for row, kind, target in edges
        if row in positions and target in positions
    }
    shown, entry = [entries[row] for row in positions], entries[chain[at]]
    return Story(entry, entry, shown, sorted(links), len(chain) - len(shown), {})


def _with_later(catalog: Catalog, entry: Entry, beside: Neighbours) -> Neighbours:
    known = {other.id for others in beside.values() for other in others} | {catalog.in_force(entry).id}
    later = [catalog.find(id) for id in with_later(catalog, entry).later if id not in known]
    return beside | {"Later": later} if later else beside
