"""The entries that share the most with a new call, found without a commit to the full-text index.

The index only names candidates. They are scored here, alike with the entries that it lacks: the newest, and
those of other worktrees.
"""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from tantivy import Occur, Query, Schema, Searcher

from whyso.base.entries import Entry
from whyso.formats import kinds
from whyso.index import terms
from whyso.index.index import Index
from whyso.index.queries.journal import heads_and_cues
from whyso.search import question
from whyso.search.scoring import idf

_MOST_LAGGING_ROWS = 30
_DEPTH = {"body": 10, "title": 5}
_MOST_TERMS = 40
_LONGEST_READ = 8_000
_FEWEST_DOCUMENTS = 20  # in fewer, a word's count says little of how common it is
_TITLE_WEIGHT = 0.4
_K1, _B = 1.2, 0.5  # BM25's


class Hit(NamedTuple):
    entry: Entry  # the one in force for the entry that matched
    strength: float  # as `scoring` defines it


class _Document(NamedTuple):
    shown: Entry
    counts: Counter[str]
    title: set[str]
    is_indexed: bool


def ranked(index: Index, text: str, others: Sequence[Entry]) -> list[Hit]:
    """Reviewed entries of an open index, and `others`, that hold words of `text`; the strongest first."""
    asked = question.parse(text[:_LONGEST_READ], subject_only=True)
    scripts = dict.fromkeys(asked.words, "words") | dict.fromkeys(asked.han, "han")
    store, lagging = index.full_text(follow=False).lagging(_MOST_LAGGING_ROWS)
    searcher = store.searcher()
    holders = {
        term: searcher.doc_freq(f"body_{script}", term) if searcher else 0 for term, script in scripts.items()
    }
    rarest = sorted(filter(holders.get, scripts), key=holders.__getitem__)[:_MOST_TERMS]
    rows = _candidates(searcher, store.schema, {term: scripts[term] for term in rarest}) if searcher else []
    places = heads_and_cues(index.catalog, {*rows, *lagging})
    loaded = index.catalog.by_rows({*places, *(head for head, _ in places.values())})
    documents = [
        *(
            _document(loaded[row], loaded[head], cues, row not in lagging)
            for row, (head, cues) in places.items()
        ),
        *(_document(entry, entry, entry.fields.get("Cues", ""), False) for entry in others),
    ]
    unindexed = [each.counts for each in documents if not each.is_indexed]
    total = max(len(unindexed) + (searcher.num_docs if searcher else 0), _FEWEST_DOCUMENTS)
    weights = {
        term: idf(total, max(1, count + sum(term in each for each in unindexed))) * _worth(term)
        for term, count in holders.items()
    }
    unit = math.sqrt(max(sum(weights.values()), 1) * idf(total, 1))
    usual_length = sum(each.counts.total() for each in documents) / max(len(documents), 1)
    hits = [Hit(each.shown, _score(each, weights, usual_length) / unit) for each in documents]
    return sorted((hit for hit in hits if hit.strength), key=lambda hit: -hit.strength)


def _candidates(searcher: Searcher, schema: Schema, scripts: dict[str, str]) -> list[int]:
    """By title as well, so that many long notes do not crowd out a short ruling on the very question."""
    addresses = []
    for part, depth in _DEPTH.items():
        queries = (
            Query.term_query(schema, f"{part}_{script}", term, "freq") for term, script in scripts.items()
        )
        found = searcher.search(
            Query.boolean_query([(Occur.Should, each) for each in queries]), depth, count=False
        )
        addresses += [address for _, address in found.hits]
    return [int(row or 0) for row in searcher.fast_field_values("row", addresses)]


def _document(entry: Entry, shown: Entry, cues: str, is_indexed: bool) -> _Document:
    words, han = terms.by_script(f"{cues}\n{kinds.searchable_text(entry.layer, entry.text[:_LONGEST_READ])}")
    analyzers = terms.analyzers()
    counts = Counter(analyzers["words"].analyze(words) + (analyzers["han"].analyze(han) if han else []))
    return _Document(shown, counts, terms.terms_of(entry.title), is_indexed)


def _score(document: _Document, weights: dict[str, float], usual_length: float) -> float:
    damping = _K1 * (1 - _B + _B * document.counts.total() / (usual_length or 1))
    return sum(
        weight * (count * (_K1 + 1) / (count + damping) + (_TITLE_WEIGHT if term in document.title else 0))
        for term, weight in weights.items()
        if (count := document.counts.get(term, 0)) or term in document.title
    )


def _worth(term: str) -> float:
    return 0.5 if len(term) == 1 and not term.isascii() else 1
