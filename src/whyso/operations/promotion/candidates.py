"""What may deserve long-term memory: entries that nominate themselves, and statements that recur."""

from collections.abc import Callable
from typing import Any, NamedTuple

from whyso.base.entries import Entry
from whyso.index.catalog import Catalog
from whyso.index.queries import promotion as queries
from whyso.operations.workspace import Workspace

_DAYS_FOR_A_RULE = 3
_QUICK_ENOUGH = 200

# The layer proposed, the statement, its ground, and the rows of its sources.
Proposal = tuple[str, str, str, list[int]]


class Candidate(NamedTuple):
    entry: Entry  # the newest source; its id is what `promote` takes
    to: str  # L1, L2 or L3
    statement: str
    ground: str
    sources: list[Entry]  # oldest first

    def to_json(self) -> dict[str, Any]:
        sources = [{"id": s.id, "date": s.date, "path": s.path, "line": s.line} for s in self.sources]
        proposal = {"to": self.to, "statement": self.statement, "ground": self.ground, "sources": sources}
        return self.entry.to_json() | proposal


def candidates(workspace: Workspace, *, n: int = 0) -> list[Candidate]:
    """Candidates that have not been promoted, newest first; all of them if `n` is 0."""
    with workspace.index.open() as catalog:
        return _loaded(catalog, _waiting(catalog, _proposals(workspace, catalog))[: n or None])


def count(workspace: Workspace, instead_of_waiting: Callable[[], object] | None = None) -> int:
    """Where looking again would take long, a caller that gives an alternative gets the last look's number."""
    with workspace.index.open() as catalog:
        return len(_waiting(catalog, _proposals(workspace, catalog, instead_of_waiting)))


def backing(workspace: Workspace, entry: Entry) -> list[Candidate]:
    """The proposals that an entry is a source of, promoted or not."""
    with workspace.index.open() as catalog:
        row = catalog.row_of(entry)
        return _loaded(catalog, [each for each in _proposals(workspace, catalog) if row in each[3]])


def stale_texts(workspace: Workspace) -> list[Entry]:
    """Long-term text and ADRs whose source has since been superseded."""
    with workspace.index.open() as catalog:
        return queries.stale_copies(catalog)


def _loaded(catalog: Catalog, proposals: list[Proposal]) -> list[Candidate]:
    entries = catalog.by_rows({row for proposal in proposals for row in proposal[3]})
    return [
        Candidate(entries[rows[-1]], layer, statement, ground, [entries[row] for row in rows])
        for layer, statement, ground, rows in proposals
    ]


def _waiting(catalog: Catalog, proposals: list[Proposal]) -> list[Proposal]:
    promoted = queries.promoted_rows(catalog)
    return [proposal for proposal in proposals if promoted.isdisjoint(proposal[3])]


def _proposals(
    workspace: Workspace, catalog: Catalog, instead_of_waiting: Callable[[], object] | None = None
) -> list[Proposal]:
    signature = queries.notes_signature(catalog)
    known_signature, proposals = catalog.cached("proposals") or ((0, 0.0), [])
    if known_signature != signature and instead_of_waiting and signature[0] > _QUICK_ENOUGH:
        instead_of_waiting()
    elif known_signature != signature:
        proposals = _proposed(catalog.by_rows(queries.settled_notes(catalog)))
        workspace.index.cache("proposals", (signature, proposals))
    return list(proposals)


def _proposed(entries: dict[int, Entry]) -> list[Proposal]:
    from whyso.formats.daily import bullets_in
    from whyso.search.similarity import groups

    statements = [(row, entry.choice, False) for row, entry in entries.items() if entry.choice]
    for row, entry in entries.items():
        statements += [(row, rule, True) for rule in bullets_in(entry.fields.get("Future rules", ""))]
    proposals: dict[tuple[int, ...], Proposal] = {}
    age = {row: position for position, row in enumerate(entries)}
    for group in groups([text for _, text, _ in statements]):
        members = sorted((statements[at] for at in group), key=lambda member: (age[member[0]], member[2]))
        rows = list(dict.fromkeys(row for row, _, _ in members))
        days = len({entries[row].date for row in rows})
        rules = [text for _, text, is_rule in members if is_rule]
        if days > 1 and (rules or tuple(rows) not in proposals):
            layer = "L1" if rules and days >= _DAYS_FOR_A_RULE else "L3"
            statement = rules[-1] if rules else members[-1][1]
            proposals[tuple(rows)] = (layer, statement, f"recurs on {days} days", rows)
    nominated = [
        (entry.fields["Upgrade"], entry.choice, "nominated by the entry", [row])
        for row, entry in entries.items()
        if entry.fields.get("Upgrade", "none") != "none"
    ]
    return sorted([*proposals.values(), *nominated], key=lambda proposal: -age[proposal[3][-1]])
