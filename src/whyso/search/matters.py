"""Whether two questions are about one matter, from their words alone."""

import re
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from whyso.index import terms
from whyso.search import question

# Escalations are mostly about deleting, and it has many names.
_DELETING = (
    r"(?i)\b(?:(?:delet|remov|purg|eras|wip|prun)(?:e[sd]?|ing)|drop(?:s|ped)?)\b|[删清移]除|删掉|清[理空]"
)
# What a question asks for. Two that ask for different things are different matters, whatever else they share.
_ASKS_FOR = {
    "place": r"\bwhere\b|哪里|哪儿|在哪",
    "time": r"\bwhen\b(?= (?:do|does|should|shall|is|are|to|will|can)\b)|何时|什么时候",
    "duration": r"\bhow long\b|多久|多长时间",
    "frequency": r"\bhow often\b|频率",
    "amount": r"\bhow (?:many|much|big|large)\b|多少|多大",
    "person": r"\bwho\b|谁",
}
# Stems and characters that frame a question, and say nothing of its matter.
_LIGHT = frozenset(
    "use shall may must ok okay go ahead get make want need now let pick best right way kind yes".split()
    + list("把将对在和与及或要该应需用使否里中个可以能会还就都给让做选种来去到这那哪")
)
_LONGEST_READ = 1_000
_NEARLY_ALL = 0.8
_MOST = 0.6
_HALF = 0.5
_SOME = 0.4
_FEWEST_SHARED = 1.5  # words


class Likeness(IntEnum):
    APART = 0
    CLOSE = 1  # on one subject
    PLAIN = 2  # one question in other words
    SAME = 3  # the same words, in any order or form


class Matter(NamedTuple):
    asked: frozenset[str]  # the question's terms
    said: frozenset[str]  # those and the terms of its context, options and choice
    asks_for: frozenset[str]


@lru_cache(maxsize=8)
def matter(asked: str, *beside: str) -> Matter:
    subject, kinds = split(asked)
    return Matter(words_of(subject), words_of(subject).union(*map(words_of, beside)), kinds)


def split(asked: str) -> tuple[str, frozenset[str]]:
    """A question's subject, and what it asks for."""
    subject = terms.simplified(asked[:_LONGEST_READ])
    kinds = frozenset(kind for kind, pattern in _ASKS_FOR.items() if re.search(pattern, subject.lower()))
    for kind in kinds:
        subject = re.sub(_ASKS_FOR[kind], " ", subject, flags=re.IGNORECASE)
    return subject, kinds


@lru_cache(maxsize=512)
def words_of(text: str) -> frozenset[str]:
    """Stems, and single Chinese characters: rewording breaks most pairs."""
    text = re.sub(_DELETING, lambda verb: " delete " if verb[0].isascii() else "删", text[:_LONGEST_READ])
    parsed = question.parse(text, subject_only=True)
    return frozenset((*parsed.words, *(gram for gram in parsed.han if len(gram) == 1))) - _LIGHT


def size(words: frozenset[str]) -> float:
    """In words, of which a Chinese character is about half."""
    return sum(1 if len(word) > 1 or word.isascii() else 0.5 for word in words)


def share(part: frozenset[str], whole: frozenset[str]) -> float:
    return size(part & whole) / size(part) if part else 0


def likeness(one: Matter, other: Matter) -> Likeness:
    if one.asks_for and other.asks_for and one.asks_for != other.asks_for:
        return Likeness.APART
    asks_alike = one.asks_for == other.asks_for
    if asks_alike and one.asked and one.asked == other.asked:
        return Likeness.SAME
    less, more = sorted((share(one.asked, other.said), share(other.asked, one.said)))
    if size((one.asked | other.asked) & one.said & other.said) < _FEWEST_SHARED or more < _HALF:
        return Likeness.APART
    if _has_number(one.asked - other.said) and _has_number(other.asked - one.said):
        return Likeness.APART
    if asks_alike and (less >= _NEARLY_ALL or (more == 1 and less >= _MOST)):
        return Likeness.PLAIN
    return Likeness.CLOSE if less >= _SOME or more == 1 else Likeness.APART


def _has_number(words: frozenset[str]) -> bool:
    return any(word[0].isdigit() for word in words)
