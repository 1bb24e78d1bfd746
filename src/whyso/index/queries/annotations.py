"""What `annotate` and the briefing ask of the catalog."""

from whyso.base.entries import Entry
from whyso.base.vocabulary import REVIEWED_LAYERS, State
from whyso.index.catalog import Catalog, quoted

_CURRENT = quoted(state for state in State if state.is_current)
_LACKS_CUES = f"""layer IN ({quoted(REVIEWED_LAYERS)}) AND state IN ({_CURRENT}) AND listed AND NOT is_copy
    AND row NOT IN (SELECT row FROM bodies INDEXED BY bodies_with_cues WHERE cues != '' {{}})"""


def count_without_cues(catalog: Catalog) -> int:
    """It reads no cue, and so takes an entry with only annotated options as having some."""
    query = f"SELECT count(*) FROM entries WHERE {_LACKS_CUES.format('')}"
    return int(catalog.database.execute(query).fetchone()[0])


def places_without_cues(catalog: Catalog) -> dict[int, str]:
    """The path of each such entry by its row, in the files' order."""
    lacks_cues = _LACKS_CUES.format("AND substr(cues, 1, 1) != char(10)")
    return dict(
        catalog.database.execute(f"SELECT row, path FROM entries WHERE {lacks_cues} ORDER BY path, line")
    )


def annotations_of(catalog: Catalog, entry: Entry) -> list[Entry]:
    """Oldest first."""
    rows = "SELECT row FROM links WHERE target = ? AND kind = 'annotates'"
    return catalog.select(f"row IN ({rows}) AND state != 'incomplete'", catalog.row_of(entry))
