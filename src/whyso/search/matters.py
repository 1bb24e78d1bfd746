"""Whether two questions are about one matter, from their words alone."""

import re
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from whyso.index import terms
from whyso.search import question

# One spelling for what has many. Escalations are mostly about deleting, and decisions about storing.
_SPELLINGS = {
    r"(?i)\b(?:(?:delet|remov|purg|eras|wip|prun)(?:e[sd]?|ing)|drop(?:s|ped|ping)?)\b": "delete",
    r"(?i)继续(?=使?用)|\bstill\b": "",
    r"[删清移]除|删掉|清[理空]": "删",
    r"(?i)\b(?:mov(?:e[sd]?|ing)|port(?= (?:the|it|our)\b))": "migrate",
    r"迁移|搬迁?": "迁",
    r"存放|保存|存储|放(?=[在到哪])": "存",
    r"(?<=\d)(?=[A-Za-z]{1,3}\b)": " ",  # 10MB
    r"(?i)\b(?:one|an?)(?= (?:second|minute|hour|day|week|month|year))": "1",
}
# What a question asks for. Two that ask for different things are different matters, whatever else they share.
_ASKS_FOR = {
    "place": r"\bwhere\b|哪里|哪儿|在哪|哪(?=[？?]|$)",
    "time": r"\bwhen\b(?= (?:do|does|should|shall|is|are|to|will|can)\b)|何时|什么时候",
    "duration": r"\bhow long\b|多久|多长时间",
    "frequency": r"\bhow often\b|频率",
    "amount": r"\bhow (?:many|much|big|large)\b|多少|多大",
    "person": r"\bwho\b|谁",
}
# Stems and characters that frame a question, and say nothing of its matter.
_LIGHT = frozenset(
    "use shall may must ok okay go ahead get make want need now let pick best right way kind yes".split()
    + list("把将对在和与及或要该应需用使否里中个可以能会还就都给让做选种来去到这那哪仍")
)
_AFTER_A_NOUN = ("do", "does", "should", "shall", "is", "are", "will", "can")
_QUESTION_WORDS = frozenset(("which", "what", "how", "where", "when"))
_GENERAL_NOUNS = ("library", "package", "tool", "framework", "service", "system", "engine", "type", "today")
_MOST_SWAPPED = 2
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
    wording: list[str]  # the question's words and Chinese characters, in order


@lru_cache(maxsize=8)
def matter(asked: str, *beside: str) -> Matter:
    subject, kinds = split(asked)
    words, wording = words_of(subject), re.findall(r"[a-z\d_]+|\w", asked[:_LONGEST_READ].lower())
    return Matter(words, words.union(*map(words_of, beside)), kinds, wording)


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
    text = text[:_LONGEST_READ]
    for pattern, spelling in _SPELLINGS.items():
        text = re.sub(pattern, spelling, text)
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
    is_reworded = less >= _NEARLY_ALL or (more == 1 and less >= _MOST and _is_how(one) == _is_how(other))
    if (
        asks_alike
        and is_reworded
        and not (_is_sibling(one, other) or _has_new_head(one, other) or _has_new_head(other, one))
    ):
        return Likeness.PLAIN
    return Likeness.CLOSE if less >= _SOME or more == 1 else Likeness.APART


def _is_how(matter: Matter) -> bool:
    return matter.wording[:1] == ["how"] and not matter.asks_for


def _is_sibling(one: Matter, other: Matter) -> bool:
    """The same sentence about another thing, as 前端用哪个框架 and 后端用哪个框架 are."""
    differing = sum(mine != theirs for mine, theirs in zip(one.wording, other.wording, strict=False))
    is_one_swap = len(one.wording) == len(other.wording) and differing <= _MOST_SWAPPED
    return is_one_swap and bool(one.asked - other.said and other.asked - one.said)


def _has_new_head(one: Matter, other: Matter) -> bool:
    """A noun's last word says what it is: a question on the "database driver" is none on the "database"."""
    if _QUESTION_WORDS.isdisjoint(one.wording[:2]):  # a yes to deleting "export files" deletes the exports
        return False
    has_subject = not {"we", "i"}.isdisjoint(one.wording)  # else its last word may be a verb
    ends = {*_AFTER_A_NOUN, *([""] if has_subject else ())}
    for before, word, after in zip(one.wording, one.wording[1:], [*one.wording[2:], ""], strict=False):
        if after in ends and words_of(before) & other.asked and words_of(word) - other.said:
            return word not in _GENERAL_NOUNS and not word.endswith(("ly", "ed", "ing"))
    return False


def _has_number(words: frozenset[str]) -> bool:
    return any(word[0].isdigit() for word in words)
