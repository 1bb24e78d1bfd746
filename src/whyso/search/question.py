"""A question as people ask it, reduced to the terms that say what it is about."""

import re
import unicodedata
from typing import NamedTuple

from whyso.index import terms

STOP_WORDS = frozenset(
    """a about again all also am an and any are aren as at be because been before being but by can could d did
    didn do does doesn doing don for from had has have he her him his how i if in instead into is isn it its
    just ll m me my no not of on or our please re s she should so still t than that the their them then there
    these they this those to us ve was wasn we were what when where whether which while who whom why will with
    would you your""".split()
)
# Words that ask for a decision without naming its subject.
ASKING_WORDS = frozenset(
    """decide decided decision decisions choose chose reason reasoning
    remind remember discussed ended settled exactly up""".split()
)
ASKING_PHRASES = (
    "我记得|讨论过|最后是怎么定下来|最后是怎么定|定下来|做了哪些决定|做了什么|做了哪些|干了什么"
    "|之前|以前|当时|当初|上次|为什么|为啥|怎么定的|怎么决定的|决定了|怎么样|怎么|怎样|如何|什么|哪个|哪些|哪天|是不是|是否"
    "|有没有|要不要|能不能|我们|咱们|来着|说过|帮我|一下|这个|那个|的|了|吗|呢|吧|啊|是"
)
_EXACT_WORDS = (
    r"(?i)\b(?:verbatim|word for word|what exactly did (?:i|we|you) say|exact word(?:s|ing)"
    r"|(?:full|whole|complete) (?:conversation|transcript))\b"
    r"|原[话話]|完整的?(?:[过過]程|[会會对對][话話])|逐字"
)
WHEN = r"(?i)哪一?天|什[么麼]时候|什麼時候|\b(?:when|day|date) (?:did|was|were)\b"
_YES_OR_NO_OPENERS = ("is", "are", "do", "does", "should", "can", "must")
_YES_OR_NO_MARKS = ("吗", "是不是", "是否", "仍", "现在", "目前")
_JOINED = rf"{terms.LETTER}+(?:(?:[-_./\\]|::){terms.LETTER}+)*"
_SENTENCE_END = r"(?<=[.!?])\s+(?![a-z])|(?<=[。！？])|\n(?= {0,12}(?:[-*|#\n]|\d{1,4}\. ))"
_MOST_PHRASES = 3


class Question(NamedTuple):
    words: list[str]
    han: list[str]
    phrases: list[list[str]]  # paths, identifiers and versions, as the terms that must be adjacent
    about_now: bool  # whether it asks if something holds, rather than how or why it came to


def parse(text: str, *, subject_only: bool = False) -> Question:
    """A question made only of asking words keeps them as its terms, unless `subject_only` is set."""
    words, han = terms.by_script(unicodedata.normalize("NFKC", text))
    spoken = re.findall(_JOINED, words.lower())
    meaningful = [word for word in spoken if word not in STOP_WORDS]
    subject = [word for word in meaningful if word not in ASKING_WORDS]
    subject_han = without_asking_phrases(han)
    if not (subject or subject_han.strip() or subject_only):
        subject, subject_han = meaningful or spoken, han
    analyze = terms.analyzers()["words"].analyze
    joined = [analyze(word) for word in dict.fromkeys(subject) if not word.isalnum()]
    return Question(
        list(dict.fromkeys(analyze(" ".join(subject)))),
        list(dict.fromkeys(terms.grams_of(subject_han))),
        [phrase for phrase in joined if len(phrase) > 1][:_MOST_PHRASES],
        _is_about_now(spoken, han),
    )


def without_exact_words(text: str) -> tuple[str, int]:
    """A question less the phrases that ask for a transcript's own words, and how many it had."""
    return re.subn(_EXACT_WORDS, " ", text)


def sentences_of(markdown: str) -> list[str]:
    """Each sentence, item or row, across the line breaks of wrapped text."""
    return [each for each in re.split(_SENTENCE_END, markdown) if each.strip()]


def words_in(text: str) -> set[str]:
    return set(re.findall(_JOINED, text.lower()))


def without_asking_phrases(text: str) -> str:
    for phrase in () if text.isascii() else ASKING_PHRASES.split("|"):
        text = text.replace(phrase, " ")
    return text


def _is_about_now(words: list[str], han: str) -> bool:
    if "why" in words or "为什么" in han or "为啥" in han:
        return False
    if han:
        return any(mark in han for mark in _YES_OR_NO_MARKS)
    return bool(words) and (words[0] in _YES_OR_NO_OPENERS or "still" in words or "currently" in words)


def last_word(text: str) -> str:
    """The word that someone typing `text` may be in the middle of, in lower case. Chinese has none."""
    start = len(text)
    while start and text[start - 1].isalnum() and text[start - 1] < "\u3000":
        start -= 1
    return text[start:].lower()
