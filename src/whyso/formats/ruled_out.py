"""The options that an entry ruled out, and whether a text names one.

An option is *listed* when the entry or an annotation gives it as one. Others are read from the entry's prose,
which is less sure. A *name* is a library, service or technique, which means the same under any question.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from whyso.base.entries import Entry
from whyso.base.text import shorten
from whyso.base.vocabulary import State
from whyso.formats import journal, phrases
from whyso.formats.negation import affirmed, turned_down

__all__ = ["FIELD", "Match", "affirmed", "keys_of", "listed_in", "named_in"]

FIELD = "Ruled out"
_LONGEST_READ = 20_000
_MOST_OPTIONS = 100
_REASON = r"\s[—–-]\s|[:：](?=\s|[^\x00-\x7f])|\s?[(（]|[,，;；。]|\.\s|\s(?:because|since)\s"
_LABEL = r"(?i)^\W*(?:(?:option|alternative|方案)\s?(\w{1,2})\b|\(?([a-e1-9])[.)])\W*"
# Code, a word with a digit or an inner capital or mark, or words with capitals in mid-sentence.
_NAME = (
    r"`([^`\n]{2,60})`|(?<![\w/.-])((?=[\w.]*[A-Za-z])(?:[A-Za-z]+[\d_.]+[A-Za-z\d][\w.]*|\w*[a-z][A-Z]\w*"
    r"|[A-Za-z]+-?\d+)|(?<!^)(?<!^\W)[A-Z]\w+(?: [A-Z\d]\w*)*)(?![\w-])"
)
_BACKGROUND = r"(?im)^#+ *(?:context|background|背景)[^\n]*(?:\n(?!#)[^\n]*)*"


class Match(NamedTuple):
    option: str  # with its reason, where the entry gives one
    is_name: bool  # the text has its name, and not only some of its words
    is_listed: bool


def listed_in(entry: Entry) -> list[str]:
    """The value of `FIELD` as the entry's own text gives it, an option to a line."""
    found = journal.items_of(entry.fields.get(FIELD, ""))
    considered = journal.items_of(entry.fields.get("Options considered", ""))[:_MOST_OPTIONS]
    if entry.state == State.REJECTED:
        found.append(entry.title)
    elif considered and entry.state.is_in_force:
        found += _not_chosen(considered, entry)
    return list(dict.fromkeys(shorten(option.replace("**", ""), 300) for option in found[:_MOST_OPTIONS]))


def named_in(entry: Entry, text: str) -> list[Match]:
    """The entry's ruled-out options that `text` names, the surest first."""
    spelled, words = phrases.spelled(text), phrases.content_of(text)
    taken = _taken(entry)
    scored = []
    for option, is_listed in _options(entry, with_prose=True):
        is_name = any(name in spelled for name in _names(option, is_listed, taken))
        own = {term for term in phrases.content_of(_subject(option)) if f" {term} " not in taken}
        shared = own & words
        share = len(shared) / len(own) if not all(map(phrases.is_ordinary, shared)) else 0
        if is_name or share >= 0.5 or (share and len(shared) > 1) or (share and option in entry.title):
            scored.append(((is_name, is_listed, share), Match(option, is_name, is_listed)))
    return [match for _, match in sorted(scored, reverse=True)]


def keys_of(entry: Entry, *, with_prose: bool) -> set[str]:
    """A term from each name, such that a text without any of them has none of the names."""
    if not (options := list(_options(entry, with_prose=with_prose))):
        return set()
    taken = _taken(entry)
    names = (name for option, is_listed in options for name in _names(option, is_listed, taken))
    return {max(name.split(), key=lambda term: (not phrases.is_ordinary(term), len(term))) for name in names}


def _not_chosen(considered: list[str], entry: Entry) -> list[str]:
    choice = _choice(entry)
    label = re.match(_LABEL, f"{choice}.")
    words = phrases.content_of(choice)

    def likeness(option: str) -> tuple[bool, bool, float]:
        own_label, own = re.match(_LABEL, option), phrases.content_of(_subject(option))
        is_same_label = bool(label and own_label and _letter(label) == _letter(own_label))
        is_same = phrases.spelled(option) == phrases.spelled(entry.choice)
        is_marked = bool(re.search(r"(?i)✅|[(（\[]\W*(?:chosen|selected|accepted|选定|采用)", option))
        return is_same, is_same_label or is_marked, len(own & words) / len(own) if own else 0

    scores = [likeness(option) for option in considered]
    if any(best := max(scores)):
        return [option for option, score in zip(considered, scores, strict=True) if score != best]
    # "Confirmed" or "the second" has chosen one of them, without saying which.
    is_unsaid = re.match(
        r"(?i)\W*(?:$|confirm|approv|keep|the (?:first|second|former|latter)|确认|保持|第)", choice
    )
    return [] if is_unsaid or label else considered


def _letter(label: re.Match[str]) -> str:
    return (label[1] or label[2]).lower()


def _choice(entry: Entry) -> str:
    said = entry.fields.get("Original choice") or entry.choice or entry.title
    return affirmed(re.split(r",? because |，?因为", said[:1000])[0])


def _taken(entry: Entry) -> str:
    """What the entry chose or is about, which is never what it ruled out."""
    if entry.state == State.REJECTED:
        return ""
    headline = "" if "Question" in entry.fields else affirmed(entry.title)
    return phrases.spelled(f"{headline} . {re.split('[.;] |[。；：]', _choice(entry))[0][:200]}")


def _options(entry: Entry, *, with_prose: bool) -> Iterator[tuple[str, bool]]:
    listed = entry.fields[FIELD].split("\n") if FIELD in entry.fields else []
    yield from ((option, True) for option in listed)
    if with_prose and entry.state.is_in_force:
        is_asked = "Question" in entry.fields  # a question rules nothing out
        prose = f"{entry.choice}\n\n{entry.reason}" if is_asked else f"{entry.title}\n\n{entry.text}"
        prose = re.sub(_BACKGROUND, "", prose[:_LONGEST_READ])
        things = (" ".join(prose[start:end].replace("**", "").split()) for start, end in turned_down(prose))
        yield from ((thing, False) for thing in list(dict.fromkeys(filter(None, things)))[:_MOST_OPTIONS])


def _subject(option: str) -> str:
    """An option without its label and its reason."""
    bare = re.sub(_LABEL, "", option).strip("*_ ")
    code_masked = re.sub(r"`[^`]*`", lambda code: "x" * len(code[0]), bare)
    found = re.compile(_REASON).search(code_masked, 1)
    return bare[: found.start()] if found else bare


def _names(option: str, is_listed: bool, taken: str) -> list[str]:
    subject = _subject(option)
    # "Asymmetric (RS256) signing" has its name in the brackets.
    aside = re.match(r"\s?[(（]([\w.-]+)[)）]", option.partition(subject)[2] if subject else "")
    found = [
        each[1] or each[2] for each in re.finditer(_NAME, f"{subject} {aside[1] if aside else ''}", re.ASCII)
    ]
    bare = re.sub(r"(?i)^(?:an?|the|use|using|使用|采用|改用|用)\b\s*", "", subject)
    if len(bare.split()) <= (4 if is_listed else 1) and len(bare) <= (60 if bare.isascii() else 12):
        found.append(bare)
    found += [name[:-2].rstrip(".") for name in found if name[-2:].lower() == "js" and len(name) > 4]
    names = dict.fromkeys(map(phrases.spelled, found))
    return [name for name in names if name not in taken and _is_distinct(name.split())]


def _is_distinct(terms: list[str]) -> bool:
    is_address = len(terms) == 4 and all(map(str.isdigit, terms))
    is_product = len(terms) == 2 and len(terms[0]) == 1 and terms[0].isalpha() and terms[1].isdigit()  # S3
    is_quantity = bool(terms) and terms[0].isdigit()
    return is_address or is_product or not (is_quantity or all(map(phrases.is_ordinary, terms)))
