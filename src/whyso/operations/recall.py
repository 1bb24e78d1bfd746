"""`recall`: ranked search through the layers, in the order of trust."""

from collections.abc import Sequence

from whyso.base import limits
from whyso.base.entries import LAYERS, LONG_TERM_LAYERS, REVIEWED_LAYERS, Entry
from whyso.base.errors import RefusedError, UsageError
from whyso.base.text import tidy
from whyso.operations import inputs
from whyso.operations.workspace import Workspace
from whyso.search.catalog import Catalog, Filter
from whyso.search.ranking import rank

_TIERS = (REVIEWED_LAYERS, ("backfill",), LONG_TERM_LAYERS, ("session",))
_EVERYTHING = 100_000


def recall(
    workspace: Workspace,
    query: str,
    *,
    n: int = 5,
    layers: Sequence[str] = (),
    states: Sequence[str] = (),
    since: str = "",
    until: str = "",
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
            f"The query is over {limits.QUERY_CHARACTERS:,} characters. Ask in a sentence or two."
        )
    if not (query := tidy(query)):
        raise UsageError("Give a question, or some words to look for.")
    wanted = inputs.entry_filter(layers, states, since, until)
    n = inputs.how_many(n) or _EVERYTHING
    return _from_records(workspace, query, n, wanted, by_chain=not all, prefix=prefix)[:n]


def _from_records(
    workspace: Workspace, query: str, n: int, wanted: Filter, *, by_chain: bool, prefix: bool
) -> list[Entry]:
    """A lower tier's good hits come after a higher tier's good ones, and before anyone's weak ones."""
    good: list[Entry] = []
    weak: list[Entry] = []
    with workspace.index.open() as catalog:
        good += _named_by(catalog, query, wanted)
        present = catalog.layers()
        for tier in _TIERS:
            layers = [layer for layer in tier if layer in present and layer in (wanted.layers or LAYERS)]
            if layers and len(good) < n:
                # A filter that admits everything only slows the search.
                narrowed = wanted._replace(layers=() if len(layers) == len(present) else layers)
                hits = rank(workspace.index, query, n, narrowed, by_chain=by_chain, prefix=prefix)
                last_good = max((at for at, hit in enumerate(hits, 1) if not hit.weak), default=0)
                good += hits[:last_good]
                weak += hits[last_good:]
    unique: dict[str, Entry] = {}
    for hit in good + weak:
        unique.setdefault(hit.id, hit)
    return list(unique.values())


def _named_by(catalog: Catalog, query: str, wanted: Filter) -> list[Entry]:
    """The entry whose id or label is the whole query. A derived id is in no text, so words would miss it."""
    named = catalog.named(query) if len(query) < 40 and not query.isdigit() else []
    return [entry._replace(score=100.0) for entry in named if len(named) == 1 and wanted.admits(entry)]
