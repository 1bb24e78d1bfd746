"""Ranking entries for a question: one hit for each chain, shown as the entry in force."""

import math

from tantivy import FieldType, Occur, Query, Searcher

from whyso.base.entries import REVIEWED_LAYERS, Entry
from whyso.search import question, terms
from whyso.search.catalog import Filter
from whyso.search.fulltext import FullText, day_number
from whyso.search.index import Index

_TITLE_WEIGHT = 0.5
_SINGLE_CHARACTER_WEIGHT = 0.5
_GOOD_COVERAGE = 0.5
_NOT_IN_FORCE = ("superseded", "rejected", "proposed", "draft", "incomplete")


def rank(
    index: Index, text: str, limit: int, wanted: Filter, *, by_chain: bool = True, prefix: bool = False
) -> list[Entry]:
    """The best hits in an open index, best first, each with `score`, `history` and `weak`."""
    asked = question.parse(text)
    full_text = index.full_text()
    searcher = full_text.searcher()
    if prefix and asked.words and text[-1:].isalnum():
        longer = searcher.terms_with_prefix("body_words", asked.words[-1], limit=8)
        asked = asked._replace(words=list(dict.fromkeys([*asked.words, *(term for term, _ in longer)])))
    depth = max(40, limit * 4)
    while True:
        scores, is_exhausted = _scores(full_text, searcher, asked, wanted, depth)
        hits = _hits(index, scores, limit, wanted, by_chain)
        if len(hits) >= limit or is_exhausted:
            break
        depth *= 8
    weights = _weights(searcher, asked)
    return [shown._replace(weak=_coverage(matched, weights) < _GOOD_COVERAGE) for shown, matched in hits]


def bearing_on(index: Index, prompt: str, limit: int) -> list[Entry]:
    """The reviewed entries in force that really bear on a prompt, in an open index. Usually none."""
    hits = rank(index, prompt[:1000], limit, Filter(REVIEWED_LAYERS))
    return [hit for hit in hits if not hit.weak and hit.listed and hit.state not in _NOT_IN_FORCE]


def _scores(
    full_text: FullText, searcher: Searcher, asked: question.Question, wanted: Filter, depth: int
) -> tuple[dict[int, float], bool]:
    def best(parts: dict[str, float]) -> dict[int, float]:
        hits = searcher.search(_query(full_text, asked, parts, wanted), depth, count=False).hits
        rows = searcher.fast_field_values("row", [address for _, address in hits])
        return {int(row or 0): score for row, (score, _) in reversed(list(zip(rows, hits, strict=True)))}

    whole, passages = best({"body": 1.0, "title": _TITLE_WEIGHT}), best({"passage": 1.0})
    floor = min(whole.values(), default=0.0)
    scores = {
        row: whole.get(row, floor) + max(whole.get(row, 0), passages.get(row, 0)) for row in whole | passages
    }
    return scores, len(whole) < depth


def _query(full_text: FullText, asked: question.Question, parts: dict[str, float], wanted: Filter) -> Query:
    schema = full_text.schema
    clauses = []
    for part, weight in parts.items():
        for script, found in (("words", asked.words), ("han", asked.han)):
            for term in found:
                boost = weight * (_SINGLE_CHARACTER_WEIGHT if script == "han" and len(term) == 1 else 1)
                clause = Query.term_query(schema, f"{part}_{script}", term, "freq")
                clauses.append((Occur.Should, Query.boost_query(clause, boost)))
    required = []
    if wanted.layers:
        required.append(Query.term_set_query(schema, "layer", list(wanted.layers)))
    if wanted.since or wanted.until:
        first, last = day_number(wanted.since[:7]) or 1, day_number(wanted.until or "9999-12-31")
        required.append(Query.range_query(schema, "day", FieldType.Integer, first, last))
    matching = Query.boolean_query(clauses)
    if not required:
        return matching
    filters = [(Occur.Must, Query.const_score_query(each, 0.0)) for each in required]
    return Query.boolean_query([(Occur.Must, matching), *filters])


def _hits(
    index: Index, scores: dict[int, float], limit: int, wanted: Filter, by_chain: bool
) -> list[tuple[Entry, Entry]]:
    """Each hit as the entry to show and the entry that matched."""
    catalog = index.catalog
    heads = catalog.heads(scores)
    hits: dict[str, tuple[Entry, Entry]] = {}
    for row in sorted(scores, key=lambda row: (-round(scores[row], 4), -row)):
        loaded = catalog.by_rows({row, heads[row]})
        matched = loaded[row]
        shown = loaded[heads[row]] if by_chain or not matched.listed else matched
        if wanted.layers and shown.layer not in wanted.layers:
            shown = matched
        in_state = not wanted.states or shown.state in wanted.states
        if shown.id not in hits and in_state and wanted._replace(states=()).admits(matched):
            history = catalog.history(heads[row]) if shown is loaded[heads[row]] else ()
            hits[shown.id] = shown._replace(score=scores[row], history=history), matched
            if len(hits) == limit:
                break
    return list(hits.values())


def _weights(searcher: Searcher, asked: question.Question) -> dict[str, float]:
    total = searcher.num_docs
    return {
        term: math.log(1 + (total + 1) / (searcher.doc_freq(f"body_{script}", term) + 1))
        for script, found in (("words", asked.words), ("han", asked.han))
        for term in found
    }


def _coverage(entry: Entry, weights: dict[str, float]) -> float:
    """The share of the question, by the rarity of its terms, that an entry holds."""
    held = terms.terms_of(entry.text)
    return sum(weight for term, weight in weights.items() if term in held) / (sum(weights.values()) or 1)
