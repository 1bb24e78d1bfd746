"""Later entries that change a hit, or may.

Chains already stand in for what is wholly superseded. This is for an entry that is amended in part, and for
logs that change their mind without naming the old entry. No state changes here.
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


class Changes(NamedTuple):
    later: list[int]  # the rows that take up the subject of the best hit
    ahead: list[int]  # those that belong before it


def changes_to_first(
    catalog: Catalog,
    ranked: list[Candidate],
    scores: Mapping[int, float],
    weights: Mapping[str, float],
    *,
    about_now: bool,
) -> Changes:
    """Asked how or why, the first of `ranked` holds the answer unless an amendment is about that very point.

    Asked whether something holds, it gives way to any related amendment, or to a later change.
    """
    old, *best = ranked[:_CONTENDERS]
    rivals = [new for new in best if new.listed and State(new.state).is_in_force and new.head != old.head]
    close = [new for new in rivals if scores[new.row] >= _CLOSE * scores[old.row]]
    query = """SELECT row FROM links WHERE target = :old AND kind = :amends
               UNION SELECT target FROM links WHERE row = :old AND kind = :amended_by"""
    found = catalog.database.execute(query, {"old": old.row, "amends": AMENDS, "amended_by": AMENDED_BY})
    amending = {row for (row,) in found}
    possible = [new.row for new in close if new.row in amending or (new > old and old.row == old.head)]
    later = _changing(catalog, old.row, possible, weights)
    if not about_now:
        return Changes(later, [row for row in later if row in amending])
    stated = [new.row for new in rivals if new.row in amending]
    return Changes(later, stated + later if old.layer in _FREE_FORM else stated)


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
        # A note on a decision's subject mostly reports work on it.
        is_report = entry.layer == Layer.DAILY != entries[old].layer
        is_same_title = not is_report and share(entry.title) >= in_title
        return is_same_title or any(share(each) >= _SAME_SUBJECT for each in changes)

    return [row for row in later if is_about_it(entries[row])]
