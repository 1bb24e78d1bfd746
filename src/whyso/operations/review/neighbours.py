"""The other entries that a person needs beside one, to judge it."""

from collections.abc import Callable, Sequence

from whyso.base.entries import Entry
from whyso.base.vocabulary import State
from whyso.index.catalog import Catalog

QUESTIONS = "Questions"  # the rulings that an escalation reopens
SIDES = (QUESTIONS, "Conflicts with", "Reopened by")
SUGGESTED = ("May be changed by", "May change")  # an agent's links, which change no state
_CITING_FIELDS = (*SIDES[1:], "Amended by", "Related", *SUGGESTED)

Neighbours = dict[str, list[Entry]]


def cited(entry: Entry, named: Callable[[str], Sequence[Entry]]) -> Neighbours:
    """By the field that cites them. `named` gives the entries that have an id."""
    found = {
        field: [other for name in entry.fields[field].split(";") for other in named(name.strip())[:1]]
        for field in _CITING_FIELDS
        if field in entry.fields
    }
    return {field: others for field, others in found.items() if others}


def neighbours(catalog: Catalog, entry: Entry) -> Neighbours:
    found = cited(entry, catalog.named)
    if entry.state == State.ESCALATED:
        # A binding entry that it names as related may be what stopped the agent.
        sides = [*catalog.live(entry), *(other for other in found.get("Related", ()) if other.is_binding)]
        questioned = {other.id: other for other in sides if other.id != entry.id}
        related = [other for other in found.get("Related", ()) if other.id not in questioned]
        found = {QUESTIONS: list(questioned.values())} | found | {"Related": related}
    return {field: others for field, others in found.items() if others}


def other_sides(found: Neighbours) -> list[Entry]:
    return [other for name in SIDES for other in found.get(name, ())]
