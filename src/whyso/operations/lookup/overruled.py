"""Notes that rest on an entry which has since been overruled."""

import re

from whyso.base.entries import Entry
from whyso.base.messages import tr
from whyso.base.vocabulary import LONG_TERM_LAYERS, Layer, State
from whyso.index.catalog import Catalog, Filter

_NOTES = (Layer.DAILY, Layer.BACKFILL, *LONG_TERM_LAYERS)
_CITATION = r"(?a)\b\d[a-z][0-9a-z]{6}\b"
_MOST_CITATIONS = 20


def after_rulings(catalog: Catalog, hits: list[Entry], wanted: Filter) -> list[Entry]:
    """Each such note is marked in `Rests on`, and follows the ruling, which may so come twice."""
    ordered = []
    for hit in hits:
        marks = []
        for cited, ruling in _overruled_in(catalog, hit):
            if cited.state == State.RETRACTED:
                marks.append(tr("{id}, which was retracted", id=cited.id))
                continue
            marks.append(tr("{id}, which {ruling} overruled", id=cited.id, ruling=ruling.id))
            if wanted.admits(ruling):
                history = catalog.history(catalog.row_of(ruling))
                ordered.append(ruling._replace(score=hit.score, weak=hit.weak, history=history))
        ordered.append(hit._replace(fields=hit.fields | {"Rests on": "; ".join(marks)}) if marks else hit)
    return ordered


def _overruled_in(catalog: Catalog, note: Entry) -> list[tuple[Entry, Entry]]:
    text = note.text[:20_000] if note.layer in _NOTES else note.fields.get("Evidence", "")
    own = (note.id, note.label, *note.history)
    names = [name for name in dict.fromkeys(re.findall(_CITATION, text)) if name not in own]
    found: dict[str, tuple[Entry, Entry]] = {}
    for name in names[:_MOST_CITATIONS]:
        named = catalog.named(name)
        if len(named) == 1 and named[0].state in (State.SUPERSEDED, State.RETRACTED):
            ruling = catalog.in_force(named[0])
            knows_of_it = ruling.id == note.id or (ruling != named[0] and ruling.id in names)
            if not knows_of_it:
                found[named[0].id] = named[0], ruling
    return list(found.values())
