"""Ranking exchanges: BM25 across the shards finds candidates, and their own words settle the order."""

import re
from collections.abc import Sequence

from tantivy import FieldType, Occur, Query, Searcher

from whyso.base.entries import Entry
from whyso.base.layout import Layout
from whyso.base.text import folded, shorten
from whyso.index import terms
from whyso.index.catalog import Filter
from whyso.index.fulltext import day_number, schema
from whyso.search import question
from whyso.search.scoring import best_rows, idf, restricted, worth
from whyso.search.transcripts.exchanges import Exchange
from whyso.search.transcripts.shards import searchers
from whyso.search.transcripts.store import Store

_Term = tuple[str, str]  # field and text
_QUOTATION_BONUS = 2.0
_GOOD_COVERAGE = 0.5
_CANDIDATES = 30
_EXCERPT = 300
_SENTENCE = r"\S(?:[^\n.!?。！？]|[.!?](?=\S)){0,100}[A-Za-z]{0,40}[.!?。！？]?"


def rank(store: Store, where: Layout, text: str, n: int, wanted: Filter) -> list[Entry]:
    shards = searchers(store)
    weights = _weights(shards, question.parse(text))
    depth = n + _CANDIDATES
    found = sorted((hit for shard in shards for hit in _best(shard, weights, wanted, depth)), reverse=True)
    loaded = store.by_rows(row for _, row in found[:depth])
    # A digest is a lossy copy of its archived session.
    archived = {exchange.member for _, exchange in loaded.values() if not exchange.is_digest}
    quoted, total = folded(text).strip("\"'“”「」"), sum(weights.values())
    hits: dict[tuple[str, str], tuple[Entry, Exchange]] = {}
    for score, row in found[:depth]:
        source, exchange = loaded[row]
        if exchange.is_digest and exchange.member and exchange.member in archived:
            continue
        coverage = _held(exchange.words, weights) / total
        score *= coverage * (_QUOTATION_BONUS if quoted in folded(exchange.words) else 1)
        weak = coverage < _GOOD_COVERAGE or exchange.is_asking_now
        entry = exchange.entry(source, where)._replace(score=score, weak=weak)
        # A forked or resumed session repeats its parent's exchanges.
        hits.setdefault((exchange.moment, entry.text), (entry, exchange))
    newest_first = sorted(hits.values(), key=lambda hit: (hit[1].moment, hit[0].id), reverse=True)
    best = sorted(newest_first, key=lambda hit: (hit[0].weak, -round(hit[0].score or 0, 3)))[:n]
    for entry, exchange in best:
        entry.fields["Excerpt"] = _excerpt(exchange, weights)
    return [entry for entry, _ in best]


def _weights(shards: Sequence[Searcher], asked: question.Question) -> dict[_Term, float]:
    total = sum(shard.num_docs for shard in shards)
    weights = {}
    for script, found in (("words", asked.words), ("han", asked.han)):
        for term in found:
            # A term that nothing holds counts as a rare one, and no more.
            holders = sum(shard.doc_freq(f"body_{script}", term) for shard in shards) or 1
            weights[f"body_{script}", term] = idf(total, holders) * worth(script, term)
    return weights


def _best(
    shard: Searcher, weights: dict[_Term, float], wanted: Filter, depth: int
) -> list[tuple[float, int]]:
    """Scores and rows. The shard's own idea of a term's rarity is swapped for that of all shards."""
    fields = schema(with_positions=False)
    boosts = {term: weight / idf(shard.num_docs, shard.doc_freq(*term)) for term, weight in weights.items()}
    clauses = [Query.boost_query(Query.term_query(fields, *term, "freq"), boosts[term]) for term in weights]
    query = Query.boolean_query([(Occur.Should, clause) for clause in clauses])
    if wanted.since or wanted.until:
        first, last = day_number(wanted.since), day_number(wanted.until or "9999-12-31")
        query = restricted(query, [Query.range_query(fields, "day", FieldType.Integer, first, last)])
    return best_rows(shard, query, min(depth, shard.num_docs or 1))


def _held(text: str, weights: dict[_Term, float]) -> float:
    held = terms.terms_of(text)
    return sum(weight for (_, term), weight in weights.items() if term in held)


def _excerpt(exchange: Exchange, weights: dict[_Term, float]) -> str:
    """The prompt and a reply, each from the sentence that holds most of the question."""
    starts = [_best_start(speaker, words, weights) for speaker, words in exchange.said]
    prompt, *replies = starts if exchange.has_prompt else [(0.0, ""), *starts]
    # Among equals, the longest reply is likeliest to be the answer.
    reply = max(replies, key=lambda each: (each[0], len(each[1])), default=(0.0, ""))
    asked = shorten(prompt[1], _EXCERPT // 2 if reply[1] else _EXCERPT) if prompt[0] else ""
    return shorten(f"{asked} {reply[1]}", _EXCERPT)


def _best_start(speaker: str, words: str, weights: dict[_Term, float]) -> tuple[float, str]:
    sentences = ((_held(each[0], weights), each.start()) for each in re.finditer(_SENTENCE, words))
    held, start = max(sentences, key=lambda each: each[0], default=(0.0, 0))
    start = start if start > _EXCERPT // 4 else 0
    return held, f"{speaker}: {'…' if start else ''}{words[start : start + 2 * _EXCERPT]}"
