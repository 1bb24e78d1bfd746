"""The hits for a question, and the decisions that bear on a prompt."""

from whyso.base.entries import Entry
from whyso.base.vocabulary import REVIEWED_LAYERS
from whyso.formats.agent_text import with_ruled_out
from whyso.formats.kinds import searchable_text
from whyso.index.catalog import Filter
from whyso.index.fulltext import FullText
from whyso.index.index import Index
from whyso.search import question
from whyso.search.candidates import GOOD, Found, Meaning, Search
from whyso.search.excerpts import with_excerpt
from whyso.search.later_links import with_later

# Strengths, as `scoring` defines them.
_TELLING = 1.35  # enough to be offered unasked
_TELLING_AMONG_FEW = 1.0
_MANY = 30
_WHOLE_QUESTION = 0.8  # an entry that holds this share of a question is good, however common the words


def rank(
    full_text: FullText,
    text: str,
    limit: int,
    wanted: Filter,
    *,
    by_chain: bool = True,
    prefix: bool = False,
    meaning: Meaning | None = None,
) -> list[Entry]:
    """The best hits in an open index, best first, each with `score`, `history`, `later` and `weak`.

    `prefix` takes the last word as still being typed.
    """
    search = Search(full_text, text, wanted, prefix=prefix, meaning=meaning)
    found = search.best(limit, by_chain=by_chain)
    return [_presented(search, each, text)._replace(weak=not _is_good(search, each)) for each in found]


def bearing_on(index: Index, prompt: str, limit: int) -> list[Entry]:
    """The reviewed entries in force that really bear on a prompt, in an open index. Usually none."""
    bearing: dict[str, Entry] = {}
    for part in question.own_words(prompt):
        search = Search(index.full_text(), part, Filter(REVIEWED_LAYERS), subject_only=True)
        size = sum(scorer.size for scorer in search.scorers)
        # Among few entries, words seldom meet by chance.
        telling = _TELLING_AMONG_FEW + (_TELLING - _TELLING_AMONG_FEW) * min(1, size / _MANY)
        for found in search.best(limit * 2, least=telling / 3):
            row, matched, hit = found
            is_telling = search.strengths[row] >= telling or search.share(matched.title) >= _WHOLE_QUESTION
            if is_telling and hit.listed and hit.state.is_current:
                bearing.setdefault(hit.id, _presented(search, found, part))
    return sorted(bearing.values(), key=lambda hit: -(hit.score or 0))[:limit]


def _is_good(search: Search, found: Found) -> bool:
    if search.strengths.get(found.row, 0) >= GOOD or (
        search.meaning and search.meaning.stands_out(found.row)
    ):
        return True
    return search.share(searchable_text(found.matched.layer, found.matched.text)) >= _WHOLE_QUESTION


def _options_named(entry: Entry, text: str) -> list[str]:
    if "Ruled out" not in entry.fields:
        return []
    from whyso.formats.ruled_out import named_in

    return [match.option for match in named_in(entry, text)]


def _presented(search: Search, found: Found, text: str) -> Entry:
    hit = with_excerpt(found.shown, search.weights | ({search.typed: 1.0} if search.typed else {}))
    hit = with_ruled_out(hit, _options_named(hit, text))
    return with_later(search.catalog, hit, search.changed_by.get(found.row, ()))
