"""The layers `docs` and `commit`, where a project with no records has its reasons."""

from whyso.base.entries import Entry
from whyso.base.vocabulary import Layer
from whyso.index import unreviewed
from whyso.index.catalog import Filter
from whyso.index.fulltext import FullText
from whyso.operations.workspace import Workspace
from whyso.search.ranking import rank

_LAYERS = (Layer.DOCS, Layer.COMMIT)


def search(workspace: Workspace, query: str, n: int, wanted: Filter) -> list[Entry]:
    """The first search builds their index. Call it with the records' index closed."""
    layers = [layer for layer in _LAYERS if layer in (wanted.layers or _LAYERS)]

    def ranked(full_text: FullText) -> list[Entry]:
        return rank(full_text, query, n, wanted._replace(layers=layers))

    if not layers or wanted.states:
        return []
    return unreviewed.of(workspace.index).query(layers, workspace.warn, ranked)


def find(workspace: Workspace, id: str) -> Entry | None:
    """The section or commit with an id that `search` gave."""
    found = unreviewed.of(workspace.index).query(_LAYERS, workspace.warn, lambda text: text.catalog.named(id))
    return found[0] if found else None
