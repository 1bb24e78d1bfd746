"""Statements that say the same thing in other words."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence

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


def groups(statements: Sequence[str]) -> list[list[int]]:
    """The positions of alike statements, in groups of two or more."""
    term_sets = [_terms(statement) for statement in statements]
    frequency = Counter(term for terms in set(term_sets) for term in terms)
    total = len(statements) + _IMAGINED_STATEMENTS
    weights = {term: math.log(total / count) * _worth(term) for term, count in frequency.items()}
    sizes = [sum(map(weights.__getitem__, terms)) for terms in term_sets]
    holders: dict[str, list[int]] = defaultdict(list)
    group_of: dict[frozenset[str], list[int]] = {}
    for at, terms in enumerate(term_sets):
        if not terms or terms in group_of:
            group_of.get(terms, []).append(at)
            continue
        repeated = sorted((frequency[term], term) for term in terms if frequency[term] > 1)
        rarest = [term for _, term in repeated[:_RAREST_TERMS]]
        nearby = Counter(other for term in rarest for other in holders[term][-_MOST_COMPARED:])
        likeness = {
            other: 2 * sum(map(weights.__getitem__, shared)) / (sizes[at] + sizes[other])
            for other, _ in nearby.most_common(_RAREST_TERMS)
            if sum(map(_is_word, shared := terms & term_sets[other])) >= _FEWEST_SHARED
            and not _are_opposed(statements[at], statements[other], terms ^ term_sets[other])
        }
        nearest = max(likeness, key=likeness.__getitem__, default=0)
        group_of[terms] = group_of[term_sets[nearest]] if likeness.get(nearest, 0) >= _ALIKE else []
        group_of[terms].append(at)
        for term in rarest:
            holders[term].append(at)
    return [group for group in {group[0]: group for group in group_of.values()}.values() if len(group) > 1]


def _terms(statement: str) -> frozenset[str]:
    asked = question.parse(re.sub(_SIGNING_OFF, " ", statement[:500]))
    return frozenset((*asked.words, *asked.han)) - _ROUTINE


def _are_opposed(one: str, other: str, differing: frozenset[str]) -> bool:
    """ "Always mock it" and "never mock it". Reworded further, a negation is as likely to mean the same."""
    forbids = [any(sign in statement.lower() for sign in _FORBIDDING) for statement in (one, other)]
    return forbids[0] != forbids[1] and not any(map(_is_word, differing - _POLARITY))


def _is_word(term: str) -> bool:
    return len(term) > 1


def _worth(term: str) -> float:
    """Rewording breaks most pairs of Chinese characters, and keeps the characters."""
    return 0.4 if len(term) == 2 and not term.isascii() else 1.0
