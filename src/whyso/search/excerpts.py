"""The sentences of a hit that answer a question: the one that matched, and the reason."""

import re
from collections.abc import Mapping

from whyso.base.entries import Entry
from whyso.base.text import one_line
from whyso.formats.escaping import decode
from whyso.formats.kinds import searchable_text
from whyso.formats.markdown import prose_of
from whyso.index import terms

_ROOM = 300
_LONGEST_READ = 200_000
_SENTENCE_END = r"(?:(?<=[.!?])\s+(?![a-z])|(?<=[。！？])|\n(?=\s*(?:[-*|\n]|\d+\. )))"
_REASON = r"(?i)\b(?:because|since|so that|to avoid|otherwise|due to)\b|因为|由于|为了|避免|以免|否则"


def with_excerpt(hit: Entry, weights: Mapping[str, float]) -> Entry:
    """The hit with `Excerpt` and `Reason given`, where its choice and reason do not already say as much."""
    # A stem is the start of its word, but for a last letter that stemming may have changed.
    needles = {term[:-1] if len(term) > 4 else term: weight for term, weight in weights.items()}
    fields = {}
    shown = _plain(f"{hit.title} {hit.choice[:_ROOM]} {hit.reason[:_ROOM]}")
    is_stated = bool(hit.choice or hit.reason)
    # What the title, choice and reason leave unexplained.
    wanted = {each: weight for each, weight in needles.items() if not (is_stated and each in shown)}
    if not wanted and hit.reason:
        return hit
    text = decode(prose_of(searchable_text(hit.layer, hit.text[:_LONGEST_READ])))
    plain = _plain(text)
    wanted = {each: weight for each, weight in wanted.items() if each in plain}
    if wanted or not is_stated:
        fields["Excerpt"] = _passage(text, wanted) if is_stated else _passage(text, needles)
    reason = "" if hit.reason else _reason(text, needles)
    if reason[:40] not in one_line(f"{hit.choice[:_ROOM]} {fields.get('Excerpt', '')}"):
        fields["Reason given"] = reason
    return hit._replace(fields=hit.fields | fields)


def _plain(text: str) -> str:
    return (text if text.isascii() else " ".join(terms.by_script(text))).lower()


def _worths(sentences: list[str], needles: Mapping[str, float]) -> list[float]:
    is_ascii = all(map(str.isascii, needles))
    plain = map(str.lower if is_ascii else _plain, sentences)
    return [sum([weight for needle, weight in needles.items() if needle in each]) for each in plain]


def _sentences(text: str) -> list[str]:
    """None is longer than a hit has room for."""
    whole = re.split(_SENTENCE_END, text)
    return [part for each in whole for part in ((each,) if len(each) < _ROOM else _cut(each)) if part.strip()]


def _cut(sentence: str) -> list[str]:
    first, *others = terms.passages(one_line(sentence) or " ", _ROOM // 2 - 1)
    return [first, *(f"…{each.strip()}" for each in others)]


def _passage(text: str, needles: Mapping[str, float]) -> str:
    """From the sentence that holds most of the question, as many whole ones as there is room for."""
    if not (sentences := _sentences(text)):
        return ""
    worths = _worths(sentences, needles)
    passage, *following = sentences[worths.index(max(worths)) :][:5]
    for sentence in following:
        if len(passage) + len(sentence) >= _ROOM:
            break
        passage += f" {sentence.removeprefix('…')}"
    return one_line(passage)


def _reason(text: str, needles: Mapping[str, float]) -> str:
    """Of the sentences that give a reason, the one nearest to the question."""
    if not re.search(_REASON, text):
        return ""
    reasons = [each for each in _sentences(text) if re.search(_REASON, each)]
    worths = _worths(reasons, needles)
    best = max(worths, default=0)
    return one_line(reasons[worths.index(best)]) if best or len(reasons) == 1 else ""
