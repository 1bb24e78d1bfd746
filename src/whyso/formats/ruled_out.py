"""The options that an entry ruled out, and whether a text names one.

An option is *listed* when the entry or an annotation gives it as one. Others are read from the entry's prose,
which is less sure. A *name* is a library, service or technique, which means the same under any question.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from whyso.base.entries import Entry
from whyso.base.text import one_line, shorten
from whyso.base.vocabulary import State
from whyso.formats import journal, phrases
from whyso.formats.negation import affirmed, turned_down
from whyso.formats.option_names import LABEL, names_in, subject_of

__all__ = ["FIELD", "Match", "affirmed", "keys_of", "listed_in", "main_options", "named_in"]

FIELD = "Ruled out"
_LONGEST_READ = 20_000
_MOST_OPTIONS = 100
_BACKGROUND = r"(?im)^#+ *(?:context|background|背景)[^\n]*(?:\n(?!#)[^\n]*)*"
_MARKED_AS_CHOSEN = r"(?i)✅|[(（\[]\W*(?:chosen|selected|accepted|选定|采用)"
# These have chosen one of the options, without saying which.
_UNSAID = r"(?i)\W*(?:$|confirm|approv|keep|the (?:first|second|former|latter)|确认|保持|第)"


class Match(NamedTuple):
    option: str  # with its reason, where the entry gives one
    name: str  # the name of it that the text has, if it has more than some of its words
    is_listed: bool

    @property
    def is_name(self) -> bool:
        return bool(self.name)

    @property
    def is_sure(self) -> bool:
        """Whether the name is the listed option itself, and not a part of its description."""
        return (
            self.is_listed and len(phrases.content_of(subject_of(self.option)) - set(self.name.split())) < 2
        )


class _Option(NamedTuple):
    text: str
    is_listed: bool
    names: list[str]
    words: set[str]


def listed_in(entry: Entry) -> list[str]:
    """The lines of `FIELD`, as the entry's own text gives them."""
    found = _items(entry, FIELD)
    if entry.state == State.REJECTED:
        found.append(entry.choice if "Question" in entry.fields else entry.title)
    elif entry.state.is_in_force:
        found += _not_chosen(_items(entry, "Options considered"), entry)
    return list(dict.fromkeys(shorten(option.replace("**", ""), 300) for option in found if option))


def named_in(entry: Entry, text: str) -> list[Match]:
    """The entry's ruled-out options that `text` names, the surest first."""
    spelled, words = phrases.spelled(text), phrases.content_of(text)
    scored = []
    for option in _options(entry, with_prose=True):
        name = next((name for name in option.names if name in spelled), "")
        shared = option.words & words
        share = len(shared) / len(option.words) if not all(map(phrases.is_ordinary, shared)) else 0
        whole = phrases.content_of(subject_of(option.text))
        is_quoted = len(whole & words) >= max(3, len(whole) / 2)  # even in words that the choice has too
        if name or is_quoted or share >= 1 / 3 or (share and (len(shared) > 1 or option.text in entry.title)):
            match = Match(option.text, name.strip(), option.is_listed)
            scored.append(((bool(name), option.is_listed, len(shared) * share), match))
    return [match for _, match in sorted(scored, reverse=True)]


def main_options(entry: Entry) -> list[str]:
    """What to show of an entry whatever the question: its listed options, or what its title turns down."""
    options = _options(entry, with_prose=True)
    return [option.text for option in options if option.is_listed or option.text in entry.title]


def keys_of(entry: Entry, *, with_prose: bool) -> set[str]:
    """A term from each name, such that a text without any of them has none of the names."""
    names = (name for option in _options(entry, with_prose=with_prose) for name in option.names)
    return {max(name.split(), key=lambda term: (not phrases.is_ordinary(term), len(term))) for name in names}


def _items(entry: Entry, field: str) -> list[str]:
    items = journal.items_of(entry.fields.get(field, ""))
    if len(items) == 1 and "Id" not in entry.fields:  # a paragraph: "Redis; a cookie. Files are too slow."
        items = re.split(r"[;；。]\s*|(?<=[\w)`])\.\s+(?=[A-Z`])", items[0])
    return items[:_MOST_OPTIONS]


def _not_chosen(considered: list[str], entry: Entry) -> list[str]:
    if not considered or entry.choice in considered:
        return [option for option in considered if option != entry.choice]
    choice = _choice(entry)
    label, words = _label_of(f"{choice}."), phrases.content_of(choice)

    def likeness(option: str) -> tuple[bool, float]:
        own = phrases.content_of(subject_of(option))
        is_marked = (label and label == _label_of(option)) or re.search(_MARKED_AS_CHOSEN, option)
        return bool(is_marked), len(own & words) / len(own) if own else 0

    scores = [likeness(option) for option in considered]
    if any(best := max(scores)):
        return [option for option, score in zip(considered, scores, strict=True) if score != best]
    return [] if label or re.match(_UNSAID, choice) else considered


def _label_of(option: str) -> str:
    found = re.match(LABEL, option)
    return (found[1] or found[2]).lower() if found else ""


def _choice(entry: Entry) -> str:
    said = entry.fields.get("Original choice") or entry.choice or entry.title
    return affirmed(re.split(r",? because |，?因为", said[:1000])[0])


def _options(entry: Entry, *, with_prose: bool) -> Iterator[_Option]:
    is_asked = "Question" in entry.fields  # a question rules nothing out
    found = dict.fromkeys(entry.fields.get(FIELD, "").splitlines(), (True, True))
    if with_prose and entry.state.is_in_force:
        prose = f"{entry.choice}\n\n{entry.reason}" if is_asked else f"{entry.title}\n\n{entry.text}"
        prose = re.sub(_BACKGROUND, "", prose[:_LONGEST_READ])
        for start, end, is_option in turned_down(prose):
            found.setdefault(one_line(prose[start:end].replace("**", "")), (False, is_option))
    if not found:
        return
    # What the entry chose is never what it ruled out.
    taken = (
        ""
        if entry.state == State.REJECTED
        else phrases.spelled(_choice(entry) if is_asked else affirmed(entry.title))
    )
    for text, (is_listed, is_option) in list(found.items())[:_MOST_OPTIONS]:
        names = [
            name for name in names_in(text, is_listed=is_listed, is_option=is_option) if name not in taken
        ]
        words = {term for term in phrases.content_of(subject_of(text)) if f" {term} " not in taken}
        yield _Option(text, is_listed, names, words)
