"""Putting a later word on the same subject ahead of an earlier one that the question happens to echo.

Chains already stand in for what is wholly superseded. This is for an entry that is amended in part, and for
logs that change their mind without naming the old entry. It only reorders: the earlier entry follows next.
"""

from collections.abc import Mapping
from typing import NamedTuple

from whyso.base.entries import AMENDED_BY, AMENDS, Entry
from whyso.search import matches
from whyso.search.catalog import Catalog, listed

CONTENDERS = 10
_CHALLENGED = 3
# How much of the earlier entry's score the later one needs.
_CLOSE = 0.6
_RELATED = 0.15
_SAME_SUBJECT = 0.4  # of the question's terms that the earlier entry holds
_STANDING = ("applied", "assumed", "confirmed", "amended")
_FREE_FORM = ("log", "adr")  # whyso's own formats say what they supersede
_CHANGE_WORDS = (
    *("no longer", "anymore", "supersed", "replac", "revers", "revert", "deprecat", "remov", "delet", "drop"),
    *("retir", "switch", "moved", "migrat", "renam"),
    *"不再 改为 改成 改用 改回 取代 替代 删除 移除 取消 撤销 废止 废弃 迁移".split(),
)
_LONGEST_READ = 20_000


class Candidate(NamedTuple):
    """An entry that matched, before its text is loaded. Candidates sort oldest first."""

    moment: str
    path: str
    line: int
    row: int
    head: int
    layer: str
    state: str
    date: str
    listed: bool


def overtakers(
    catalog: Catalog,
    best: list[Candidate],
    scores: Mapping[int, float],
    weights: Mapping[str, float],
    *,
    about_now: bool,
) -> list[tuple[int, int]]:
    """The pairs of rows among `best` that belong in the order (later, earlier), the oldest challenged first."""
    rows = listed(each.row for each in best)
    query = f"SELECT row, kind, target FROM links WHERE row IN ({rows}) AND +target IN ({rows})"
    amended = {
        (target, row) if kind == AMENDS else (row, target)
        for row, kind, target in catalog.database.execute(query)
        if kind in (AMENDS, AMENDED_BY)
    }
    pairs = []
    for old in sorted(best[:_CHALLENGED]):
        rivals = [new for new in best if new.listed and new.state in _STANDING and new.head != old.head]
        close = [new for new in rivals if scores[new.row] >= _CLOSE * scores[old.row]]
        related = [new for new in rivals if scores[new.row] >= _RELATED * scores[old.row]]
        later = [new.row for new in (related if about_now else close) if (old.row, new.row) in amended]
        if about_now and old.layer in _FREE_FORM and old.row == old.head:
            later += _changing(catalog, old.row, [new.row for new in close if new > old], weights)
        pairs += [(row, old.row) for row in later]
    return pairs


def _changing(catalog: Catalog, old: int, later: list[int], weights: Mapping[str, float]) -> list[int]:
    """The later entries whose title, or a sentence of theirs that tells of a change, is on the old subject."""
    if not later:
        return []
    entries = catalog.by_rows([old, *later])
    subject = matches.held(entries[old].text[:_LONGEST_READ], weights)
    needed = _SAME_SUBJECT * sum(subject.values())
    return [
        row
        for row in later
        if any(sum(matches.held(each, subject).values()) > needed for each in _statements(entries[row]))
    ]


def _statements(entry: Entry) -> list[str]:
    text = entry.text[:_LONGEST_READ].lower()
    said = [word for word in _CHANGE_WORDS if word in text]
    for mark in (". ", ".\n", "。", "；", "|", "\n\n", "\n-", "\n*", "\n#") if said else ():
        text = text.replace(mark, "\0")
    return [entry.title, *(each for each in text.split("\0") if any(word in each for word in said))]
