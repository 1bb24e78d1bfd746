"""What `annotate` and the briefing ask of the catalog."""

from whyso.base.entries import Entry
from whyso.base.vocabulary import REVIEWED_LAYERS, State
from whyso.index.catalog import Catalog, quoted

_CURRENT = quoted(state for state in State if state.is_current)
_LACKS_CUES = f"""layer IN ({quoted(REVIEWED_LAYERS)}) AND state IN ({_CURRENT}) AND listed AND NOT is_copy
    AND row NOT IN (SELECT row FROM bodies INDEXED BY bodies_with_cues WHERE cues != '')"""


def count_without_cues(catalog: Catalog) -> int:
    return int(catalog.database.execute(f"SELECT count(*) FROM entries WHERE {_LACKS_CUES}").fetchone()[0])


def places_without_cues(catalog: Catalog) -> dict[int, str]:
    """The path of each such entry by its row, in the files' order."""
    return dict(
        catalog.database.execute(f"SELECT row, path FROM entries WHERE {_LACKS_CUES} ORDER BY path, line")
    )


def annotations_of(catalog: Catalog, entry: Entry) -> list[Entry]:
    """Oldest first."""
    rows = "SELECT row FROM links WHERE target = ? AND kind = 'annotates'"
    return catalog.select(f"row IN ({rows}) AND state != 'incomplete'", catalog.row_of(entry))
