"""BM25 on a shelf, as a strength that means the same in a project of any size.

Strength is the score over the geometric mean of two weights: the whole question's, and one unique word's. It
grows both with the share of the question that an entry holds and with the rarity of what it holds. One
mention of a unique word that is the whole question has a strength of about 1.
"""

import math
from functools import cache
from typing import NamedTuple

from tantivy import FieldType, Occur, Query, Searcher

from whyso.index.catalog import Filter
from whyso.index.fulltext import Shelf, Store, day_range
from whyso.index.terms import analyzers
from whyso.search.question import Question

_TITLE_WEIGHT = 0.2
_CUE_WEIGHT = 0.8
_PHRASE_WEIGHT = 1.0
_PASSAGE_WEIGHT = 1.2
_CHARACTER_WEIGHT = 0.5  # of a single Chinese character
_OTHER_FORM_WEIGHT = 0.7
_FEWEST_DOCUMENTS = 20  # in fewer, a word's count says little of how common it is
_MOST_POSTINGS = 40_000  # past this, a question's commonest terms cost much and tell little
_QUICK_TO_SCORE = 1_000
_MOST_TERMS = 100
_MOST_COMPLETIONS = 12
# English forms that no stemmer joins. People ask "did we build…?" of an entry that says "built".
_FAMILIES = """
begin began begun, bind bound, break broke broken, bring brought, build built, buy bought, catch caught,
choose chose chosen, come came, draw drew drawn, drive drove driven, eat ate eaten, fall fell fallen, feel
felt, find found, fly flew flown, forbid forbade forbidden, forget forgot forgotten, freeze froze frozen, get
got gotten, give gave given, go went gone, grow grew grown, hear heard, hide hid hidden, hold held, keep kept,
know knew known, lead led, leave left, lose lost, make made, mean meant, meet met, override overrode
overridden, overwrite overwrote overwritten, pay paid, rebuild rebuilt, rewrite rewrote rewritten, ride rode
ridden, run ran, say said, see saw seen, sell sold, send sent, show shown, sing sang sung, sleep slept, speak
spoke spoken, spend spent, stand stood, take took taken, teach taught, tell told, think thought, throw threw
thrown, undo undid undone, win won, write wrote written, child children, criterion criteria, person people"""


class Term(NamedTuple):
    text: str
    script: str
    holders: int  # the number of documents
    weight: float


class Scorer:
    """A question put to a shelf. `typed` is a last word that may be unfinished."""

    def __init__(self, shelf: Shelf, asked: Question, typed: str) -> None:
        self._entries, self._passages = (_StoreQuery(store, asked, typed) for store in shelf)
        self.size = self._entries.documents
        self.weights = {
            term.text: term.weight / self._entries.rarity(1) for term in self._entries.terms
        }  # in unique words

    def strengths(self, wanted: Filter, among: list[int] | None, depth: int) -> tuple[dict[int, float], bool]:
        """By row, for about `depth` of the best entries `among` some rows; and whether no others match."""
        whole = self._entries.best(wanted, among, depth)
        scores = sorted(whole.values())
        if len(scores) == depth and self.size <= _QUICK_TO_SCORE and scores[0] > scores[depth // 2] - 1e-4:
            # Which of many equals tantivy keeps depends on the order of writing.
            depth = self.size + 1
            whole = self._entries.best(wanted, among, depth)
        best_passages = self._passages.best(wanted, among, depth * 3)
        # An entry or passage that missed its list scores no more than the last one on it.
        least_whole, least_passage = (min(each.values(), default=0.0) for each in (whole, best_passages))
        found = whole.copy()
        for row in {*best_passages, *filter(self._passages.holds, whole)}:
            passage = _PASSAGE_WEIGHT * best_passages.get(row, least_passage)
            found[row] = (whole.get(row, least_whole) + passage) / 2
        return found, len(whole) < depth


class _StoreQuery:
    def __init__(self, store: Store, asked: Question, typed: str) -> None:
        self._store = store
        self._searcher = searcher = store.searcher()
        self.terms: list[Term] = []
        self.documents = store.counted_documents(searcher) if searcher else 0
        if not searcher:
            return
        forms: list[Term] = []
        for script, texts in (("words", asked.words), ("han", asked.han)):
            for text in texts:
                count = searcher.doc_freq(f"body_{script}", text)
                others = {
                    form: searcher.doc_freq("body_words", form) for form in _other_forms().get(text, ())
                }
                weight = self.rarity(count + sum(others.values())) * worth(script, text)
                self.terms.append(Term(text, script, count, weight))
                forms += [Term(form, script, n, weight * _OTHER_FORM_WEIGHT) for form, n in others.items()]
        total = sum(term.weight for term in self.terms)
        completions = self._completions(searcher, typed) if typed else []
        total += completions[0].weight if completions else 0
        self._unit = math.sqrt(max(total, 1) * self.rarity(1))
        self._query = self._build(searcher, [*self.terms, *forms, *completions], asked.phrases)

    def best(self, wanted: Filter, among: list[int] | None, depth: int) -> dict[int, float]:
        if not self._searcher:
            return {}
        hits = best_rows(self._searcher, self._narrowed(self._searcher, wanted, among), depth)
        return {row: score / self._unit for score, row in reversed(hits)}  # the best passage is set last

    def holds(self, row: int) -> bool:
        return bool(self._searcher and self._searcher.doc_freq("row", row))

    def rarity(self, count: int) -> float:
        return idf(max(self.documents, _FEWEST_DOCUMENTS), min(max(count, 1), self.documents))

    def _completions(self, searcher: Searcher, typed: str) -> list[Term]:
        """The stems that a half-typed word may lead to. `cachi` has already gone past its stem."""
        counts = dict(searcher.terms_with_prefix("body_words", typed, limit=_MOST_COMPLETIONS))
        shorter = [] if counts else [typed[:-cut] for cut in range(1, 6) if len(typed) - cut > 3]
        for stem in (*analyzers()["words"].analyze(typed), *shorter):
            if count := searcher.doc_freq("body_words", stem):
                counts[stem] = count
                break
        weight = self.rarity(sum(counts.values()))
        return [Term(text, "words", count, weight) for text, count in (counts or {typed: 0}).items()]

    def _build(self, searcher: Searcher, terms: list[Term], phrases: list[list[str]]) -> Query:
        schema = self._store.schema
        clauses: list[tuple[Query, float]] = []
        postings = 0
        rarest_first = sorted((term for term in terms if term.holders), key=lambda term: term.holders)
        for term in rarest_first[:_MOST_TERMS]:
            if (postings := postings + term.holders) > _MOST_POSTINGS and clauses:
                break
            # tantivy multiplies by its own measure of rarity, which the boost undoes.
            boost = term.weight / idf(self.documents, term.holders)
            clauses.append((Query.term_query(schema, f"body_{term.script}", term.text, "freq"), boost))
            field = f"title_{term.script}"
            if not self._store.of_passages and (count := searcher.doc_freq(field, term.text)):
                share = term.weight / self.rarity(term.holders) * _TITLE_WEIGHT
                boost = share * self.rarity(count) / idf(self.documents, count)
                clauses.append((Query.term_query(schema, field, term.text, "freq"), boost))
            if not self._store.of_passages and searcher.doc_freq(field := f"cue_{term.script}", term.text):
                # Not by BM25, whose average length would count the entries that have no cues.
                cued = Query.const_score_query(
                    Query.term_query(schema, field, term.text, "freq"), term.weight
                )
                clauses.append((cued, _CUE_WEIGHT))
        counts = {term.text: term.holders for term in terms}
        for phrase in () if self._store.of_passages else phrases:
            if 0 < min(counts.get(text, 0) for text in phrase) < _MOST_POSTINGS:
                # An exact path counts as a rare word, however common its parts are.
                exact = Query.phrase_query(schema, "body_words", [*phrase])
                clauses.append((Query.const_score_query(exact, self.rarity(1)), _PHRASE_WEIGHT))
        return Query.boolean_query([(Occur.Should, Query.boost_query(*clause)) for clause in clauses])

    def _narrowed(self, searcher: Searcher, wanted: Filter, among: list[int] | None) -> Query:
        schema, required = self._store.schema, []
        others = [layer for layer in self._store.layers if layer not in wanted.layers]
        if wanted.layers and any(searcher.doc_freq("layer", layer) for layer in others):
            required.append(Query.term_set_query(schema, "layer", list(wanted.layers)))
        if among is not None:
            required.append(Query.term_set_query(schema, "row", among))
        if wanted.since or wanted.until:
            required.append(Query.range_query(schema, "day", FieldType.Integer, *day_range(wanted)))
        return restricted(self._query, required)


@cache
def _other_forms() -> dict[str, list[str]]:
    families = map(analyzers()["words"].analyze, _FAMILIES.split(","))
    return {stem: [form for form in family if form != stem] for family in families for stem in family}


def restricted(query: Query, required: list[Query]) -> Query:
    filters = [(Occur.Must, Query.const_score_query(each, 0.0)) for each in required]
    return Query.boolean_query([(Occur.Must, query), *filters]) if filters else query


def best_rows(searcher: Searcher, query: Query, depth: int) -> list[tuple[float, int]]:
    """Scores and rows, best first."""
    hits = searcher.search(query, depth, count=False).hits
    rows = searcher.fast_field_values("row", [address for _, address in hits])
    return [(score, int(row or 0)) for (score, _), row in zip(hits, rows, strict=True)]


def worth(script: str, term: str) -> float:
    return _CHARACTER_WEIGHT if script == "han" and len(term) == 1 else 1


def idf(documents: int, count: int) -> float:
    return math.log(1 + (max(0, documents - count) + 0.5) / (count + 0.5))
