"""Links that an agent suggested in an annotation. They change a state once a person accepts them."""

from whyso.base.entries import AMENDS, SUPERSEDES, Entry
from whyso.index.catalog import Catalog
from whyso.index.queries.annotations import annotations_of
from whyso.operations.annotations.annotate import Annotation, annotate
from whyso.operations.journal.rulings import ClosedError
from whyso.operations.workspace import Workspace


def kind(catalog: Catalog, later: Entry, earlier: Entry) -> str:
    """`SUPERSEDES` or `AMENDS`, as last suggested; empty if nothing is."""
    links = (link for each in annotations_of(catalog, later) for link in each.links)
    kinds = [
        link.kind
        for link in links
        if link.kind in (SUPERSEDES, AMENDS) and earlier in catalog.named(link.name)
    ]
    return kinds[-1] if kinds else ""


def accept(workspace: Workspace, id: str, other: str) -> Entry:
    """Accept the link between two entries, whichever of them is the later."""
    with workspace.index.open() as catalog:
        later, earlier = catalog.find(id), catalog.find(other)
        if earlier.id not in later.fields.get("May change", ""):
            later, earlier = earlier, later
        suggested = kind(catalog, later, earlier)
    if not suggested:
        raise ClosedError("No link is suggested between {id} and {other}.", id=id, other=other)
    ids = [earlier.id]
    link = (
        Annotation(later.id, supersedes=ids) if suggested == SUPERSEDES else Annotation(later.id, amends=ids)
    )
    return annotate(workspace, link, by="human").entries[0]
