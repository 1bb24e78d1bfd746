"""One question put to the index: the entries that match, in order, one for each chain."""

import math
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import islice
from typing import NamedTuple, Protocol

from whyso.base.entries import Entry
from whyso.index.catalog import Filter, listed
from whyso.index.fulltext import FullText
from whyso.search import later_decisions, matches, periods, question
from whyso.search.excerpts import with_excerpt
from whyso.search.later_decisions import Candidate
from whyso.search.later_links import with_later
from whyso.search.scoring import Scorer

FEW_ENTRIES = 30  # among fewer, no word can show itself rare or common
_GOOD = 1.1  # a strength, as `scoring` defines it
_WHOLE_QUESTION = 0.8  # an entry that holds this share of a question is good, however common the words
_PLAIN_QUESTION, _LONG_QUESTION = 4, 16  # in unique words
_CUED_FACTOR = 0.75
_ASIDE_FACTOR = 0.7  # for text that is no entry, such as a preamble
_DAYS_LATE = 14
_FEW_ROWS = 2_000
_FIRST_DEPTH = 24
_LONGEST_READ = 50_000


class Found(NamedTuple):
    row: int
    matched: Entry
    shown: Entry  # the entry in force for the one that matched


class Meaning(Protocol):
    """What the semantic extra knows of one question."""

    def fused(self, strengths: dict[int, float], wanted: Filter, depth: int) -> dict[int, float]: ...

    def stands_out(self, row: int) -> bool: ...


class Search:
    def __init__(
        self,
        full_text: FullText,
        text: str,
        wanted: Filter,
        *,
        prefix: bool = False,
        subject_only: bool = False,
        meaning: Meaning | None = None,
    ) -> None:
        self.catalog, self.wanted, self.meaning = full_text.catalog, wanted, meaning
        self.period = periods.named_in(text, date.today())
        self._typed = typed = question.last_word(text) if prefix and not self.period else ""
        subject = self.period.rest if self.period else text[: len(text) - len(typed)]
        self.asked = question.parse(subject, subject_only=bool(subject_only or self.period or typed))
        # With no other subject, the words of the date may be one too.
        if self.period and not (self.asked.words or self.asked.han or subject_only):
            self.asked = question.parse(text)
        shelves = full_text.shelves(wanted.layers or self.catalog.layers())
        self.scorers = [Scorer(shelf, self.asked, typed) for shelf in shelves]
        self.weights = next((scorer.weights for scorer in self.scorers if scorer.weights), {})
        self._needles = matches.needles(self.weights) | ({typed: 1.0} if typed else {})
        self.size = sum(scorer.size for scorer in self.scorers)
        self.strengths: dict[int, float] = {}
        self._changed_by: dict[int, list[int]] = {}  # later rows on the same subject
        self._among = self._rows_in_state() if wanted.states else None

    def best(self, limit: int, *, by_chain: bool = True, least: float = 0) -> list[Found]:
        depth = max(_FIRST_DEPTH, limit * 3) * (4 if self.meaning else 1)
        while True:
            is_all = self._match(depth)
            ranked, scores = self._ranked(depth)
            if by_chain and ranked and not self.period:
                self._put_successors_first(ranked, scores)
            strong = [each for each in ranked if self.strengths.get(each.row, 0) >= least]
            hits = list(islice(self._hits(strong, scores, limit, by_chain), limit))
            if len(hits) == limit or is_all or len(strong) < len(ranked):
                return hits
            depth *= 8

    def presented(self, entry: Entry, row: int = 0) -> Entry:
        """The entry with the sentences that answer, and the later entries. `row` is the one that matched."""
        hit = with_excerpt(entry, self._needles)
        return with_later(self.catalog, hit, self._changed_by.get(row, ()))

    def cues(self, row: int) -> str:
        query = "SELECT cues FROM bodies INDEXED BY bodies_with_cues WHERE row = ? AND cues != ''"
        return "".join(self.catalog.database.execute(query, (row,)).fetchone() or ())

    def strength(self, row: int) -> float:
        """To compare with a threshold. Cues lift the right entry, and also match more words by chance."""
        return self.strengths.get(row, 0) * (_CUED_FACTOR if self.cues(row) else 1)

    def is_strong(self, row: int) -> bool:
        """A long question has many words that no answer would hold, so less is asked of its hits."""
        length = min(max(sum(self.weights.values()), _PLAIN_QUESTION), _LONG_QUESTION) / _PLAIN_QUESTION
        return self.strength(row) * math.pow(length, 0.25) >= _GOOD

    def held_in(self, text: str) -> dict[str, float]:
        """The question's terms that a text holds, with their weights in unique words."""
        return matches.held(text[:_LONGEST_READ], self.weights)

    def weight_in(self, text: str) -> float:
        return sum(self.held_in(text).values())

    def holds_most(self, text: str) -> bool:
        if not self.weights:
            return bool(self._typed)
        most, lowered = _WHOLE_QUESTION * sum(self.weights.values()), text.lower()
        # Looking for parts of words is far quicker than stemming, and rules out most texts.
        parts = (
            weight for needle, weight in self._needles.items() if needle in lowered or not needle.isascii()
        )
        if sum(parts) < most:
            return False
        return self.weight_in(text) >= most

    def only_word_in(self, found: Found) -> str:
        """The one word that an entry shares with the question, if it lacks another that matters."""
        held = [term for term in self.held_in(f"{self.cues(found.row)}\n{found.matched.text}") if term[1:]]
        lacking = self.weights.keys() - held
        if len(held) != 1 or not lacking:
            return ""
        from whyso.formats.phrases import is_ordinary

        return "" if all(map(is_ordinary, lacking)) else held[0]

    def _rows_in_state(self) -> list[int] | None:
        """The rows that can lead to a hit in the wanted states, if they are few."""
        states = self.wanted.states
        own = f"SELECT row FROM entries WHERE state IN ({','.join('?' * len(states))}) LIMIT {_FEW_ROWS}"
        rows = [row for (row,) in self.catalog.database.execute(own, states)]
        if len(rows) == _FEW_ROWS:
            return None
        earlier = self.catalog.database.execute(f"SELECT row FROM entries WHERE head IN ({listed(rows)})")
        return rows + [row for (row,) in earlier]

    def _match(self, depth: int) -> bool:
        """Find the strengths of the best entries, and say whether they are all that match."""
        self.strengths, is_all = {}, True
        for scorer in self.scorers:
            found, is_exhausted = scorer.strengths(self.wanted, self._among, depth)
            if self.period and not is_exhausted:
                found = scorer.strengths(self._around(self.period), self._among, depth)[0] | found
            self.strengths |= found
            is_all &= is_exhausted
        return is_all

    def _around(self, period: periods.Period) -> Filter:
        first, last = period.first, period.last + timedelta(_DAYS_LATE)
        since, until = max(self.wanted.since, str(first)), min(self.wanted.until or "9", str(last))
        return self.wanted._replace(since=since, until=until)

    def _ranked(self, depth: int) -> tuple[list[Candidate], dict[int, float]]:
        scores = self.strengths.copy()
        if self.meaning:
            scores = self.meaning.fused(scores, self.wanted, depth)
        query = f"""SELECT moment, path, line, row, coalesce(head, row), layer, state, date, listed
                    FROM entries WHERE row IN ({listed(scores)})"""
        ranked = sorted(map(Candidate._make, self.catalog.database.execute(query)), reverse=True)
        best = max(scores.values(), default=0.0)
        for each in ranked:
            score = scores[each.row]
            if self.period:
                # People misremember, so a date never outvotes words that are twice as strong.
                ceiling = 2 * best if score >= best / 2 else best * 0.99 - (best / 2 - score) / 100
                score = min(score + best * self.period.nearness(each.date), ceiling)
            is_aside = not each.listed and each.head == each.row
            scores[each.row] = round(score * (_ASIDE_FACTOR if is_aside else 1), 4)
        ranked.sort(key=lambda each: -scores[each.row])  # stable, so of equals the newest is first
        return ranked, scores

    def _put_successors_first(self, ranked: list[Candidate], scores: dict[int, float]) -> None:
        first = ranked[0].row
        if not self.is_strong(first):
            return
        self._changed_by[first], ahead = later_decisions.changes_to_first(
            self.catalog, ranked, scores, self.weights, about_now=self.asked.about_now
        )
        for row in set(ahead):
            scores[row] = round(scores[first] + scores[row] / 100, 4)
            self.strengths[row] = max(self.strengths.get(row, 0), self.strengths[first])
        ranked.sort(key=lambda each: -scores[each.row])

    def _hits(
        self, ranked: list[Candidate], scores: dict[int, float], batch: int, by_chain: bool
    ) -> Iterator[Found]:
        wanted, seen = self.wanted, set()
        by_place = wanted._replace(states=())
        for start in range(0, len(ranked), batch):
            some = ranked[start : start + batch]
            loaded = self.catalog.by_rows({row for each in some for row in (each.row, each.head)})
            for each in some:
                matched, head = loaded[each.row], loaded[each.head]
                may_stand_in = not wanted.layers or head.layer in wanted.layers
                shown = head if may_stand_in and (by_chain or not matched.listed) else matched
                in_state = not wanted.states or shown.state in wanted.states
                if shown.id not in seen and in_state and by_place.admits(matched):
                    seen.add(shown.id)
                    history = self.catalog.history(each.head) if shown is head else ()
                    yield Found(each.row, matched, shown._replace(score=scores[each.row], history=history))
