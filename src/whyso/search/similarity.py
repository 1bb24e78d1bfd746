"""Statements that say the same thing in other words."""

import math
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any

from whyso.search import question

_ALIKE = 0.4
_FEWEST_SHARED = 3
# Comparing only statements that share a rare term keeps the cost linear.
_RAREST_TERMS = 5
_MOST_COMPARED = 30
# Without this, a handful of statements would make every shared term look common.
_IMAGINED_STATEMENTS = 30
# What closes the report of any task, and so shows nothing to have come up again.
_SIGNING_OFF = r"(?i)(?:all )?(?:the )?tests? (?:now |all )?pass\w*|测试(?:全部|均|都|已)?通过|已?完成"
_ROUTINE = {"fix", "bug", "done"}
_POLARITY = {"alway", "never", "avoid", "must", "必须", "不要", "不能", "禁止", "不得"}
_FORBIDDING = ("never", "not ", "n't ", "avoid", "不要", "不能", "禁止", "不得", "别")


class Groups:
    """Sorts statements into groups as they come, looking at each once.

    What it has learnt is in `changed`, as plain values. Given a `stored` that reads them back, it goes on.
    """

    def __init__(self, stored: Callable[[str], Any] = lambda key: None) -> None:
        self.changed: dict[str, Any] = {}
        self._stored = cache(stored)

    def get(self, key: str) -> Any:
        return self.changed.get(key) or self._stored(key)

    def add(self, statement: str) -> int:
        """The number of the statement's group."""
        terms = _terms(statement)
        forbids = any(sign in statement.lower() for sign in _FORBIDDING)
        spelled = " ".join(sorted(terms)).encode()
        same_words = f"words {forbids} {zlib.crc32(spelled)} {zlib.adler32(spelled)}"
        if terms and (group := self.get(same_words)):
            return int(group)
        number = self.changed["count"] = (self.get("count") or 0) + 1
        postings: dict[str, tuple[int, list[int]]] = {
            term: self.get(f"term {term}") or (0, []) for term in sorted(terms)
        }
        for term, (count, holders) in postings.items():
            self.changed[f"term {term}"] = (count + 1, [*holders[1 - _MOST_COMPARED :], number])
        rarest = sorted((each for each in postings.values() if each[0]), key=lambda each: each[0])
        nearby = Counter(other for _, holders in rarest[:_RAREST_TERMS] for other in holders)
        group = self._nearest(terms, forbids, (other for other, _ in nearby.most_common(_RAREST_TERMS)))
        self.changed[f"statement {number}"] = (terms, forbids, group or number)
        self.changed[same_words] = group or number
        return group or number

    def _nearest(self, terms: frozenset[str], forbids: bool, others: Iterable[int]) -> int:
        """The group of the most alike of the other statements; 0 if none is alike."""
        best = (_ALIKE, 0)
        for other_terms, other_forbids, group in (self.get(f"statement {other}") for other in others):
            shared = terms & other_terms
            # "Always mock it" and "never mock it". Reworded further, a negation may well mean the same.
            are_opposed = forbids != other_forbids and not any(
                map(_is_word, (terms ^ other_terms) - _POLARITY)
            )
            if sum(map(_is_word, shared)) >= _FEWEST_SHARED and not are_opposed:
                best = max(
                    best, (2 * self._size(shared) / (self._size(terms) + self._size(other_terms)), group)
                )
        return best[1]

    def _size(self, terms: frozenset[str]) -> float:
        total = self.changed["count"] + _IMAGINED_STATEMENTS
        return math.fsum(math.log(total / self.get(f"term {term}")[0]) * _worth(term) for term in terms)


def groups(statements: Sequence[str]) -> list[list[int]]:
    """The positions of alike statements, in groups of two or more."""
    sorter, found = Groups(), defaultdict(list)
    for at, statement in enumerate(statements):
        found[sorter.add(statement)].append(at)
    return [group for group in found.values() if len(group) > 1]


def _terms(statement: str) -> frozenset[str]:
    asked = question.parse(re.sub(_SIGNING_OFF, " ", statement[:500]))
    return frozenset((*asked.words, *asked.han)) - _ROUTINE


def _is_word(term: str) -> bool:
    return len(term) > 1


def _worth(term: str) -> float:
    """Rewording breaks most pairs of Chinese characters, and keeps the characters."""
    return 0.4 if len(term) == 2 and not term.isascii() else 1.0
