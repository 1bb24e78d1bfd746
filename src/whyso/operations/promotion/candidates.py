"""What may deserve long-term memory: notes that nominate themselves, and statements that recur."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from whyso.base.entries import Entry
from whyso.base.messages import tr
from whyso.index.catalog import Catalog
from whyso.index.queries import promotion as queries
from whyso.operations.promotion import proposals
from whyso.operations.promotion.proposals import Proposal, statements_of
from whyso.operations.workspace import Workspace


class Candidate(NamedTuple):
    entry: Entry  # the source of the statement; `promote` takes its id, and `rule`
    to: str  # L1, L2 or L3
    statement: str
    ground: str
    sources: list[Entry]  # oldest first
    rule: int = 0  # which of the entry's rules the statement is, from 1; 0 for its conclusion

    def to_json(self) -> dict[str, Any]:
        sources = [{"id": s.id, "date": s.date, "path": s.path, "line": s.line} for s in self.sources]
        proposal = {"to": self.to, "statement": self.statement, "rule": self.rule, "ground": self.ground}
        return self.entry.to_json() | proposal | {"sources": sources}


class Statement(NamedTuple):
    """A note's conclusion or one of its rules, with what is known of it."""

    number: int
    text: str
    alike: list[Entry]  # the notes in which it recurs, oldest first
    copies: list[Entry]  # the long-term texts that it has been promoted to


def candidates(workspace: Workspace, *, n: int = 0) -> list[Candidate]:
    """Candidates that have not been promoted, newest first; all of them if `n` is 0."""
    return newest(workspace, n)[0]


def newest(workspace: Workspace, n: int) -> tuple[list[Candidate], int]:
    """The same, with how many there are in all."""
    with workspace.index.open() as catalog:
        waiting = _waiting(catalog, proposals.current(workspace.index))
        entries = catalog.by_rows({row for proposal in waiting[: n or None] for row in proposal[-1]})
    shown = [
        Candidate(
            entries[row],
            layer,
            statements_of(entries[row])[number],
            tr("recurs on {days} days", days=days) if days else tr("nominated by the entry"),
            [entries[source] for source in rows],
            number,
        )
        for _, row, number, _, layer, days, rows in waiting[: n or None]
    ]
    return shown, len(waiting)


def count(workspace: Workspace, instead_of_waiting: Callable[[], object] | None = None) -> int:
    """Where looking again would take long, a caller that gives an alternative gets the last look's number."""
    with workspace.index.open() as catalog:
        return len(_waiting(catalog, proposals.current(workspace.index, instead_of_waiting)))


def statements(workspace: Workspace, note: Entry) -> list[Statement]:
    """In the order of their numbers."""
    with workspace.index.open() as catalog:
        recurring = {each[3]: each[-1] for each in proposals.current(workspace.index) if each[5]}
        copies = _copies_by_group(catalog)
        groups = proposals.groups_of(catalog, catalog.row_of(note))

        def loaded(rows: Iterable[int]) -> list[Entry]:
            return list(catalog.by_rows(rows).values())

        return [
            Statement(number, text, loaded(recurring.get(group, ())), loaded(copies[group]))
            for number, (text, group) in enumerate(zip(statements_of(note), groups, strict=True))
        ]


def stale_texts(workspace: Workspace) -> list[Entry]:
    """Long-term text and ADRs whose source has since been superseded."""
    with workspace.index.open() as catalog:
        return queries.stale_copies(catalog)


def rule_mark(number: int) -> str:
    """Follows the citation of a reworded rule, to say which of its note's rules it is."""
    return f"(rule {number})"


def _waiting(catalog: Catalog, found: list[Proposal]) -> list[Proposal]:
    promoted = _copies_by_group(catalog) if found else {}
    return [proposal for proposal in found if proposal[3] not in promoted]


def _copies_by_group(catalog: Catalog) -> dict[int, list[int]]:
    """The rows of the texts that restate each group. A text's later sources are alike notes, and add none."""
    found = defaultdict(list)
    for row, source_row in queries.promotions(catalog):
        groups = proposals.groups_of(catalog, source_row)
        if len(groups) > 1:
            entries = catalog.by_rows([row, source_row])
            groups = [
                groups[number] for number in _restated(entries[row], statements_of(entries[source_row]))
            ]
        for group in groups:
            found[group].append(row)
    return found


def _restated(copy: Entry, texts: list[str]) -> list[int]:
    if marked := [number for number in range(len(texts)) if rule_mark(number) in copy.text]:
        return marked
    written = _letters(copy.text)
    quoted = [number for number, text in enumerate(texts) if _letters(text) in written]
    return quoted or ([0, 1] if len(texts) == 2 else [0])


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text)
