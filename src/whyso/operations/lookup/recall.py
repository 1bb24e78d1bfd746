"""`recall`: ranked search through the layers, in the order of trust."""

import re
from collections.abc import Callable, Iterable, Sequence
from datetime import date
from functools import partial
from itertools import chain

from whyso.base import limits
from whyso.base.entries import Entry
from whyso.base.errors import RefusedError, UsageError
from whyso.base.text import tidy
from whyso.base.vocabulary import LONG_TERM_LAYERS, OWN_LAYERS, REVIEWED_LAYERS, Layer, State
from whyso.index.catalog import Catalog, Filter
from whyso.operations import inputs, repositories
from whyso.operations.lookup import browse, overruled, recent, semantic
from whyso.operations.stale.hits import marked
from whyso.operations.workspace import Workspace, again_if_damaged
from whyso.search import question, topicless
from whyso.search.ranking import ONLY_WORD, rank

_TIERS = (REVIEWED_LAYERS, (Layer.BACKFILL,), LONG_TERM_LAYERS, (Layer.SESSION,))
_SPARE_HITS = 500
_EVERYTHING = 100_000

_Search = Callable[[Workspace, str], list[Entry]]


@again_if_damaged
def recall(
    workspace: Workspace,
    query: str,
    *,
    n: int = 5,
    layers: Sequence[str] = (),
    states: Sequence[str] = (),
    since: str | date = "",
    until: str | date = "",
    all: bool = False,
    raw: bool = False,
    prefix: bool = False,
) -> list[Entry]:
    """The entries in force that best answer `query`.

    `all` lists superseded entries on their own, and `raw` asks for the exact words in transcripts.
    `prefix` takes the last word as still being typed.
    """
    if len(query) > limits.QUERY_CHARACTERS:
        raise RefusedError(
            "The query is over {limit:,} characters. Ask in a sentence or two.", limit=limits.QUERY_CHARACTERS
        )
    if not (query := tidy(query)):
        raise UsageError("Give a question, or some words to look for.")
    wanted = inputs.entry_filter(layers, states, since, until)
    n = min(inputs.how_many(n) or _EVERYTHING, _EVERYTHING)
    records = partial(_from_records, n=n, wanted=wanted, by_chain=not all, prefix=prefix)
    if prefix:
        hits = _everywhere(workspace, query, records)
    else:
        hits = _answers(workspace, query, n, wanted, records, raw=raw)
    return _distinct(hits)[:n]


def _answers(
    workspace: Workspace, query: str, n: int, wanted: Filter, records: _Search, *, raw: bool
) -> list[Entry]:
    subject, asks_for_words = question.without_exact_words(query)
    wish = topicless.wish_in(subject)
    is_just_now = topicless.has_no_topic(subject) if asks_for_words else wish and wish.is_about_now
    subject = subject.strip() or query
    may_quote = Layer.RAW in (wanted.layers or [Layer.RAW])
    quoted: list[Entry] = []
    if may_quote and is_just_now:
        quoted = recent.just_now(workspace, n)
    elif raw or (may_quote and asks_for_words):
        quoted = _from_transcripts(workspace, subject, n, wanted._replace(layers=()))
    if wish and (newest := quoted or recent.wished_for(workspace, wish, n, wanted)):
        return newest
    good, weak = _split(_everywhere(workspace, subject, records))
    # Long-term memory has no dates.
    answers = [
        hit for hit in good if hit.layer not in LONG_TERM_LAYERS or not re.search(question.WHEN, query)
    ]
    if quoted or answers:
        is_sure = quoted or any(ONLY_WORD not in hit.fields for hit in answers)
        written = [] if is_sure else _from_documents(workspace, subject, n, wanted)[0]
        fuller = [hit for hit in written if ONLY_WORD not in hit.fields][: n // 2 or 1]
        return quoted + fuller + _with_instructions(workspace, query, good, wanted) + weak
    better, worse = _from_elsewhere(
        workspace, subject, n, wanted, may_quote=may_quote and not (raw or asks_for_words)
    )
    # The best weak record keeps a place: it may be right, and only worded otherwise.
    return (better + good)[: max(n - 1, 2) if weak else n] + weak + worse


def _from_elsewhere(
    workspace: Workspace, query: str, n: int, wanted: Filter, *, may_quote: bool
) -> tuple[list[Entry], list[Entry]]:
    """The good and the weak hits in other documents, commits and transcripts. Only now are these opened."""
    from whyso.operations.lookup import transcripts

    written, weak_written = _from_documents(workspace, query, n, wanted)
    said, weak_said = _split(transcripts.answers(workspace, query, n, wanted) if may_quote else [])
    # Neither kind crowds out the other.
    return written[: max(n - len(said), n // 2, 1)] + said, weak_written + weak_said


def _from_documents(
    workspace: Workspace, query: str, n: int, wanted: Filter
) -> tuple[list[Entry], list[Entry]]:
    from whyso.operations.lookup import unreviewed

    return _split(_everywhere(workspace, query, partial(unreviewed.search, n=n, wanted=wanted)))


def _everywhere(workspace: Workspace, query: str, search: _Search) -> list[Entry]:
    """This repository's hits merged with those of its parents or neighbours."""
    own, *others = repositories.gathered(workspace, lambda each: search(each, query))
    if not others:
        return own
    return sorted(
        chain(own, *others), key=lambda hit: (hit.weak, hit.layer not in REVIEWED_LAYERS, -(hit.score or 0))
    )


def _with_instructions(workspace: Workspace, query: str, hits: list[Entry], wanted: Filter) -> list[Entry]:
    """What people wrote on the matter goes below the first hit that is only an agent's word."""
    for at, hit in enumerate(hits, 1):
        if hit.layer in OWN_LAYERS and not hit.is_binding:
            from whyso.operations.instructions import matching

            rules = matching(workspace, f"{query} {hit.title} {hit.choice[:200]}")
            return [*hits[:at], *filter(wanted.admits, rules), *hits[at:]]
    return hits


def _from_records(
    workspace: Workspace, query: str, n: int, wanted: Filter, *, by_chain: bool, prefix: bool
) -> list[Entry]:
    """The good hits and then the weak ones, each in the order of trust."""
    weak: list[Entry] = []
    dates, most = Filter(since=wanted.since, until=wanted.until), n
    meaning = None if prefix else semantic.meaning_of(workspace, query)
    with workspace.index.open() as catalog:
        good = _named_by(catalog, query, wanted)
        present, full_text = catalog.layers() - {Layer.ANNOTATION}, workspace.index.full_text(follow=False)
        if browse.has_git_dates(workspace, catalog, wanted):
            wanted, most = wanted.at_any_time(), n + _SPARE_HITS
        for tier in _TIERS:
            layers = [layer for layer in tier if layer in present and layer in (wanted.layers or tier)]
            if layers and len(good) < most:
                # A filter that admits everything only slows the search.
                narrowed = wanted._replace(layers=() if len(layers) == len(present) else layers)
                hits = rank(
                    full_text, query, most, narrowed, by_chain=by_chain, prefix=prefix, meaning=meaning
                )
                hits = overruled.after_rulings(catalog, hits, wanted)
                better, worse = _split(_live_first(hits) if by_chain and not wanted.states else hits)
                good += better
                weak += worse
    hits = browse.with_dates(workspace, recent.without_own_session(workspace, good + weak))
    return marked(workspace, _distinct(filter(dates.admits, hits))[:n])


def _live_first(hits: list[Entry]) -> list[Entry]:
    """A settled draft is left out, and a retracted entry gets no more than a weak hit's line."""
    kept = [hit for hit in hits if hit.layer != Layer.BACKFILL or hit.state == State.DRAFT]
    retracted = [hit._replace(weak=True) for hit in kept if hit.state == State.RETRACTED]
    return [hit for hit in kept if hit.state != State.RETRACTED] + retracted


def _distinct(hits: Iterable[Entry]) -> list[Entry]:
    first: dict[tuple[str, str | None], Entry] = {}
    for hit in hits:
        first.setdefault((hit.id, hit.fields.get(repositories.REPOSITORY)), hit)
    return list(first.values())


def _split(hits: list[Entry]) -> tuple[list[Entry], list[Entry]]:
    """At the last good hit, so that a layer's own order stands."""
    last_good = max((at for at, hit in enumerate(hits, 1) if not hit.weak), default=0)
    return hits[:last_good], hits[last_good:]


def _from_transcripts(workspace: Workspace, query: str, n: int, wanted: Filter) -> list[Entry]:
    from whyso.operations.lookup import transcripts

    return transcripts.search(workspace, query, n, wanted)


def _named_by(catalog: Catalog, query: str, wanted: Filter) -> list[Entry]:
    """The entry whose id or label is the whole query. A derived id is in no text, so words would miss it."""
    named = catalog.named(query) if len(query) < 40 and not query.isdigit() else []
    return [entry._replace(score=100.0) for entry in named if len(named) == 1 and wanted.admits(entry)]
