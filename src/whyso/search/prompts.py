"""The decisions that bear on a prompt. People give agents tasks, and paste logs into them."""

import math
import re
from itertools import groupby, pairwise

from whyso.base.entries import Entry
from whyso.base.vocabulary import REVIEWED_LAYERS
from whyso.formats.agent_text import with_ruled_out
from whyso.index import terms
from whyso.index.catalog import Filter
from whyso.index.fulltext import FullText
from whyso.index.index import Index
from whyso.search.candidates import FEW_ENTRIES, Found, Search

# Strengths, as `scoring` defines them.
_TELLING = 1.4  # enough to be offered unasked
# Among few entries no word can show itself rare, so strengths are lower; but nor can one show itself common,
# so matching in several places proves less.
_PLAIN_AMONG_FEW, _AGREEING_AMONG_FEW = 1.15, 2.0
_FOR_AN_OPTION = 0.4  # gained at most by having the words of an option that the entry ruled out
# Weights, in unique words.
_RARE = 0.6
_SURE_OF_PROSE = 0.8
_ONE_PLACE, _MANY_PLACES = 1.5, 9

_CONTENDERS = 8
_WINDOW = 200  # to twice that
_HEAD, _TAIL, _READ_FOR_NAMES = 1_200, 400, 20_000
_BARE_REPLY = 16  # bytes: "continue", "yes, do it", "继续吧"
_SENTENCE_END = r"(?<=[.?!:])\s|(?<=[。？！：])|\n"


def bearing_on(index: Index, prompt: str, limit: int) -> list[Entry]:
    """The reviewed entries in force that really bear on a prompt, in an open index. Usually none."""
    if not (parts := _parts(prompt.strip())):
        return []
    full_text = index.full_text()
    scored = sorted((each for part in parts for each in _telling(full_text, part)), key=lambda pair: -pair[0])
    bearing: dict[str, Entry] = {}
    for entry in _by_name(full_text, prompt) + [entry for _, entry in scored]:
        bearing.setdefault(entry.id, entry)
    return list(bearing.values())[:limit]


def _by_name(full_text: FullText, prompt: str) -> list[Entry]:
    """The entries that ruled out what the prompt names, unless the name is all over the log."""
    catalog, found = full_text.catalog, []
    text = prompt if len(prompt) < _READ_FOR_NAMES else f"{prompt[:_READ_FOR_NAMES]} {prompt[-_TAIL:]}"
    for entry, match in catalog.ruling_out(text)[:_CONTENDERS]:
        search = Search(full_text, match.name, Filter(REVIEWED_LAYERS))
        is_ruling = entry.by_person and match.is_listed
        if is_ruling or search.size < FEW_ENTRIES or search.weight_in(match.name) >= _RARE:
            found.append(with_ruled_out(search.presented(catalog.in_force(entry)), [match.option]))
    return found


def _telling(full_text: FullText, part: str) -> list[tuple[float, Entry]]:
    search = Search(full_text, part, Filter(REVIEWED_LAYERS), subject_only=True)
    maturity = min(1, search.size / FEW_ENTRIES)
    plain_bar = _PLAIN_AMONG_FEW + (_TELLING - _PLAIN_AMONG_FEW) * maturity
    bar = _AGREEING_AMONG_FEW + (_TELLING - _AGREEING_AMONG_FEW) * maturity
    scored = []
    for found in search.best(_CONTENDERS, least=plain_bar / 3):
        strength = search.strength(found.row)
        is_plain = strength >= plain_bar or search.holds_most(found.matched.title)
        strength = max(strength * _agreement(search, found, part), bar if is_plain else 0)
        if strength + _FOR_AN_OPTION >= bar and found.shown.listed and found.shown.state.is_current:
            gain, entry = _with_options(search, found, part)
            if strength + gain >= bar:
                scored.append((strength + gain, search.presented(entry, found.row)))
    return scored


def _agreement(search: Search, found: Found, part: str) -> float:
    """A factor from 1 up, for matching a prompt in several places. A chore shares one name, however long."""
    held = search.held_in(f"{search.cues(found.row)}\n{found.matched.text}")
    pieces = re.split(terms.UNSPACED_RUN, part)
    words = (held.keys() & terms.terms_of(word) for word in set(" ".join(pieces[::2]).split()))
    weight = sum(held[term] for term in {max(sorted(each), key=held.__getitem__) for each in words if each})
    han = terms.simplified(" ".join(pieces[1::2]))
    pairs = (held.get(first + second, 0) for first, second in pairwise(han))
    weight += sum(max(run) for _, run in groupby(pairs, bool))
    return math.sqrt(min(max(weight, _ONE_PLACE), _MANY_PLACES) / _ONE_PLACE)


def _with_options(search: Search, found: Found, part: str) -> tuple[float, Entry]:
    """What the entry gains by the options that the prompt has words of, and the entry set to show them."""
    from whyso.formats import ruled_out

    entry = found.shown
    weights = {match: search.weight_in(match.option) for match in ruled_out.named_in(entry, part)}
    # From prose, a lone word is seldom an option: "(not finished)".
    phrases = [each for each in weights if " " in each.option or not each.option.isascii()]
    sure = [each.option for each in weights if each.is_listed or each.is_name]
    sure += [each.option for each in phrases if weights[each] >= _SURE_OF_PROSE]
    if options := ruled_out.main_options(entry):
        entry = entry._replace(fields=entry.fields | {ruled_out.FIELD: "\n".join(options)})
    return _FOR_AN_OPTION * min(1, max(weights.values(), default=0)), with_ruled_out(entry, sure)


def _parts(prompt: str) -> list[str]:
    """The parts that are worth a search each. People write above or below what they paste."""
    if _is_bare(prompt) and not prompt.endswith(("?", "？")):
        return []
    text = prompt if len(prompt) <= _HEAD + _TAIL else f"{prompt[:_HEAD]}\n{prompt[-_TAIL:]}"
    sentences = [each for each in map(str.strip, re.split(_SENTENCE_END, text)) if not _is_bare(each)]
    asked = [each for each in sentences if each.endswith(("?", "？")) or "decide" in each]
    if len(prompt) <= 2 * _WINDOW:
        return list(dict.fromkeys([prompt, *asked[-1:]]))
    return list(dict.fromkeys([*terms.passages(text, _WINDOW), *sentences[:1], *sentences[-1:], *asked[-2:]]))


def _is_bare(text: str) -> bool:
    return len(text[:_BARE_REPLY].encode(errors="replace")) < _BARE_REPLY
