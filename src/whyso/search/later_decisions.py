"""Putting a later word on the same subject ahead of an earlier one that the question happens to echo.

Chains already stand in for what is wholly superseded. This is for an entry that is amended in part, and for
logs that change their mind without naming the old entry. It only reorders: the earlier entry follows next.
"""

import re
from collections.abc import Mapping
from typing import NamedTuple

from whyso.base.entries import AMENDED_BY, AMENDS, Entry
from whyso.base.vocabulary import Layer, State
from whyso.index.catalog import Catalog
from whyso.search import matches

_CONTENDERS = 10
_CLOSE = 0.7  # of the earlier entry's score
_SAME_SUBJECT = 0.3  # of the question's terms that the earlier entry holds
_FREE_FORM = (Layer.LOG, Layer.ADR)  # whyso's own formats say what they supersede
_CHANGE = (
    "no longer|anymore|supersed|replac|revers|revert|deprecat|remov|delet|drop|retir|amend|switch|moved"
    "|migrat|renam|不再|改[为成用回]|取代|替代|删除|移除|取消|撤销|废[止弃]|迁移"
)
_SENTENCE_END = r"\.\s|[。；|]|\n[-*#\n]"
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
    ranked: list[Candidate],
    scores: Mapping[int, float],
    weights: Mapping[str, float],
    *,
    about_now: bool,
) -> list[int]:
    """The rows among `ranked` that belong ahead of its first.

    Asked how or why, the first entry holds the answer unless an amendment is about that very point. Asked
    whether something holds, it gives way to any related amendment, and to a later change that names none.
    """
    old, *best = ranked[:_CONTENDERS]
    rivals = [new for new in best if new.listed and State(new.state).is_in_force and new.head != old.head]
    close = [new for new in rivals if scores[new.row] >= _CLOSE * scores[old.row]]
    query = """SELECT row FROM links WHERE target = :old AND kind = :amends
               UNION SELECT target FROM links WHERE row = :old AND kind = :amended_by"""
    found = catalog.database.execute(query, {"old": old.row, "amends": AMENDS, "amended_by": AMENDED_BY})
    amending = {row for (row,) in found}
    if not about_now:
        return _changing(catalog, old.row, [new.row for new in close if new.row in amending], weights)
    stated = [new.row for new in rivals if new.row in amending]
    if old.layer not in _FREE_FORM or old.row != old.head:
        return stated
    return stated + _changing(catalog, old.row, [new.row for new in close if new > old], weights)


def _changing(catalog: Catalog, old: int, later: list[int], weights: Mapping[str, float]) -> list[int]:
    """The later entries that take up the old subject, in their title or in a sentence about a change."""
    if not later:
        return []
    entries = catalog.by_rows([old, *later])
    subject = matches.held(entries[old].text[:_LONGEST_READ], weights)

    def share(text: str) -> float:
        return sum(matches.held(text, subject).values()) / (sum(subject.values()) or 1)

    in_title = max(_SAME_SUBJECT, share(entries[old].title))

    def is_about_it(entry: Entry) -> bool:
        sentences = re.split(_SENTENCE_END, entry.text[:_LONGEST_READ].lower())
        changes = (each for each in sentences if re.search(_CHANGE, each))
        return share(entry.title) >= in_title or any(share(each) >= _SAME_SUBJECT for each in changes)

    return [row for row in later if is_about_it(entries[row])]
