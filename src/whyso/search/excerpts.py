"""The sentences of a hit that answer a question: the one that matched, and the reason."""

import re
from collections.abc import Iterable, Mapping

from whyso.base.entries import Entry
from whyso.base.text import one_line
from whyso.base.vocabulary import OWN_LAYERS
from whyso.formats.agent_text import NAMED_OPTIONS
from whyso.formats.escaping import decode
from whyso.formats.kinds import searchable_text
from whyso.formats.markdown import prose_of
from whyso.index import terms
from whyso.search.question import sentences_of

_ROOM = 300
_NEAR = 3
_LONGEST_READ = 200_000
_WORTH_SHOWING = 0.5  # in unique words
_MARKS = r"[^\w\n]{0,8}"
_NO_PROSE = (
    rf"(?im)^(?:{_MARKS}(?:status|date|deciders?|状态|日期){_MARKS}[:：].*"
    rf"|{_MARKS}(?:decision|决定|决策){_MARKS}|```.*)$"
)
_STATUS_SECTION = r"(?im)^#+ *(?:status|状态) *\n(?:(?!#).*\n)*"
_REASON = r"(?i)\b(?:because|since|so that|to avoid|otherwise|due to)\b|因为|由于|为了|避免|以免|否则"


def with_excerpt(hit: Entry, needles: Mapping[str, float]) -> Entry:
    """The hit with `Excerpt` and `Reason given`, where its choice and reason do not already say as much."""
    if hit.weak and (hit.choice or hit.reason):
        return hit
    stated = (hit.choice, hit.reason, hit.fields.get("Proposed", ""), hit.fields.get(NAMED_OPTIONS, ""))
    said = one_line(" ".join([hit.title, *(each[:_ROOM] for each in stated)]))
    shown = _plain(said, needles)
    is_stated = bool(hit.choice or hit.reason)
    # What the title, choice and reason leave unexplained.
    wanted = {each: weight for each, weight in needles.items() if not (is_stated and each in shown)}
    # whyso's own formats have a field for the reason, so their other text holds none.
    has_reason = (
        hit.reason or (hit.choice and hit.layer in OWN_LAYERS) or re.search(_REASON, hit.choice[:_ROOM])
    )
    if has_reason and _worths([hit.text[:_LONGEST_READ]], wanted)[0] < _WORTH_SHOWING:
        return hit
    text = _matching_field(hit, wanted) or _prose(hit)
    sentences = [each for each in _sentences(text) if one_line(each)[-30:] not in said]
    worths = _worths(sentences, wanted)
    best = worths.index(max(worths)) if sentences else 0
    # A choice with no reason is followed by the nearest text, where the reason usually is.
    is_worth_showing = not has_reason or max(worths, default=0) >= _WORTH_SHOWING
    fields = {"Excerpt": _passage(sentences[best:])} if is_worth_showing else {}
    if not has_reason and (reason := _reason(sentences, best)) and reason[:40] not in fields["Excerpt"]:
        fields["Reason given"] = reason
    return hit._replace(fields=hit.fields | fields)


def _matching_field(hit: Entry, wanted: Mapping[str, float]) -> str:
    """In whyso's own formats, a passage that ran on into the next field would make no sense."""
    fields = hit.fields if hit.layer in OWN_LAYERS and hit.choice else {}
    values = [value[:_LONGEST_READ] for name, value in fields.items() if name != "Cues"]
    worth, value = max(zip(_worths(values, wanted), values, strict=True), default=(0, ""))
    return value if worth >= _WORTH_SHOWING else ""


def _prose(hit: Entry) -> str:
    text = re.sub(_STATUS_SECTION, "", searchable_text(hit.layer, hit.text[:_LONGEST_READ]))
    return re.sub(_NO_PROSE, "", decode(prose_of(text)))


def _plain(text: str, needles: Iterable[str]) -> str:
    """The form in which to look for the needles. Converting a script is slow, so only theirs is."""
    return (text if all(map(str.isascii, needles)) else " ".join(terms.by_script(text))).lower()


def _worths(sentences: list[str], needles: Mapping[str, float]) -> list[float]:
    plain = (_plain(each, needles) for each in sentences)
    return [sum([weight for needle, weight in needles.items() if needle in each]) for each in plain]


def _sentences(text: str) -> list[str]:
    """None is longer than a hit has room for."""
    whole = sentences_of(text)
    return [part for each in whole for part in ((each,) if len(each) < _ROOM else _cut(each)) if part.strip()]


def _cut(sentence: str) -> list[str]:
    first, *others = terms.passages(one_line(sentence) or " ", _ROOM // 2 - 1)
    return [first, *(f"…{each.strip()}" for each in others)]


def _passage(sentences: list[str]) -> str:
    """As many whole sentences from the first on as there is room for."""
    passage = "".join(sentences[:1])
    for sentence in sentences[1:5]:
        if len(passage) + len(sentence) >= _ROOM:
            break
        passage += f" {sentence.removeprefix('…')}"
    return one_line(passage)


def _reason(sentences: list[str], matched: int) -> str:
    """A sentence that gives a reason, near the one that matched. Further off, it is for something else."""
    near = [*sentences[matched : matched + _NEAR + 1], *sentences[max(0, matched - _NEAR) : matched]]
    reasons = (one_line(each) for each in near if re.search(_REASON, each))
    return next((each for each in reasons if not each.endswith((":", "："))), "")
