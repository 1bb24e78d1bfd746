"""`recall`: ranked search through the layers, in the order of trust."""

import re
from collections.abc import Sequence
from datetime import date

from whyso.base import limits
from whyso.base.entries import Entry
from whyso.base.errors import RefusedError, UsageError
from whyso.base.messages import translatable
from whyso.base.text import folded, tidy
from whyso.base.vocabulary import LONG_TERM_LAYERS, REVIEWED_LAYERS, Layer, State
from whyso.index.catalog import Catalog, Filter
from whyso.operations import inputs
from whyso.operations.lookup import browse, semantic
from whyso.operations.workspace import Workspace, again_if_damaged
from whyso.search import question
from whyso.search.ranking import rank

_TIERS = (REVIEWED_LAYERS, (Layer.BACKFILL,), LONG_TERM_LAYERS, (Layer.SESSION,))
_SPARE_HITS = 500
_EVERYTHING = 100_000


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
        too_long = translatable("The query is over {limit:,} characters. Ask in a sentence or two.")
        raise RefusedError(too_long, limit=limits.QUERY_CHARACTERS)
    if not (query := tidy(query)):
        raise UsageError("Give a question, or some words to look for.")
    wanted = inputs.entry_filter(layers, states, since, until)
    n = inputs.how_many(n) or _EVERYTHING
    rest, asks_for_words = re.subn(question.EXACT_WORDS, " ", query)
    subject = rest.strip() if asks_for_words else None
    may_quote = Layer.RAW in (wanted.layers or Layer) and not prefix
    first: list[Entry] = []
    if may_quote and (subject == "" or re.search(question.JUST_NOW, query)):
        first = _just_now(workspace, n)
    elif raw or (may_quote and subject):
        first = _from_transcripts(workspace, subject or query, n, wanted._replace(layers=()))
    good, weak = _from_records(workspace, subject or query, n, wanted, by_chain=not all, prefix=prefix)
    asks_when = re.search(question.WHEN, query)  # long-term memory has no dates
    is_answered = any(hit.layer not in LONG_TERM_LAYERS or not asks_when for hit in good)
    if may_quote and not (first or is_answered or raw or subject):
        # Only a question that no record answers pays for the transcripts.
        # The agent is often asking what its user has just asked, and that is no answer.
        asked = folded(query) if query.endswith(("?", "？")) else "\0"
        said = _from_transcripts(workspace, query, n, wanted)
        first, weak_words = _split([hit for hit in said if asked not in folded(hit.text)])
        weak += weak_words
    unique: dict[str, Entry] = {}
    for hit in first + good + weak:
        unique.setdefault(hit.id, hit)
    return browse.with_dates(workspace, list(unique.values())[:n])


def _from_records(
    workspace: Workspace, query: str, n: int, wanted: Filter, *, by_chain: bool, prefix: bool
) -> tuple[list[Entry], list[Entry]]:
    """The good hits and the weak ones, each in the order of trust."""
    weak: list[Entry] = []
    meaning = None if prefix else semantic.meaning_of(workspace, query)
    with workspace.index.open() as catalog:
        good = _named_by(catalog, query, wanted)
        present = catalog.layers()
        if waits_for_git := browse.has_git_dates(workspace, catalog, wanted):
            dates = Filter(since=wanted.since, until=wanted.until)
            wanted, n = wanted.at_any_time(), n + _SPARE_HITS
        for tier in _TIERS:
            layers = [layer for layer in tier if layer in present and layer in (wanted.layers or Layer)]
            if layers and len(good) < n:
                # A filter that admits everything only slows the search.
                narrowed = wanted._replace(layers=() if len(layers) == len(present) else layers)
                hits = rank(
                    workspace.index, query, n, narrowed, by_chain=by_chain, prefix=prefix, meaning=meaning
                )
                shows_settled = not by_chain or wanted.states or layers != [Layer.BACKFILL]
                better, worse = _split([hit for hit in hits if shows_settled or hit.state is State.DRAFT])
                good += better
                weak += worse
    if waits_for_git:
        good, weak = (list(filter(dates.admits, browse.with_dates(workspace, hits))) for hits in (good, weak))
    return good, weak


def _split(hits: list[Entry]) -> tuple[list[Entry], list[Entry]]:
    """At the last good hit, so that a layer's own order stands."""
    last_good = max((at for at, hit in enumerate(hits, 1) if not hit.weak), default=0)
    return hits[:last_good], hits[last_good:]


def _from_transcripts(workspace: Workspace, query: str, n: int, wanted: Filter) -> list[Entry]:
    from whyso.operations.lookup import transcripts

    return transcripts.search(workspace, query, n, wanted)


def _just_now(workspace: Workspace, n: int) -> list[Entry]:
    """The current transcript's last exchanges; without one, the latest session summary."""
    from whyso.operations.lookup import transcripts

    latest = transcripts.current(workspace, n) or browse.list_entries(workspace, layers=[Layer.SESSION], n=1)
    return [entry._replace(score=entry.score or 1.0) for entry in latest]


def _named_by(catalog: Catalog, query: str, wanted: Filter) -> list[Entry]:
    """The entry whose id or label is the whole query. A derived id is in no text, so words would miss it."""
    named = catalog.named(query) if len(query) < 40 and not query.isdigit() else []
    return [entry._replace(score=100.0) for entry in named if len(named) == 1 and wanted.admits(entry)]
