"""`annotate`: add cues, ruled-out options, links, refs and pins to entries, without touching their files."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any, Literal, NamedTuple

from whyso.base import files, git, layout
from whyso.base.entries import Entry, new_id
from whyso.base.errors import RefusedError, UsageError, WhysoError
from whyso.base.messages import translatable
from whyso.base.text import one_line
from whyso.base.vocabulary import LONG_TERM_LAYERS, REVIEWED_LAYERS, State
from whyso.formats import journal
from whyso.index.catalog import Catalog
from whyso.index.queries.annotations import annotations_of
from whyso.operations import inputs, staging
from whyso.operations.journal.append import person
from whyso.operations.screening import screen
from whyso.operations.second_copy import keeping
from whyso.operations.workspace import Workspace

_FIELDS = {"cues": "Cues", "ruled_out": "Ruled out", "refs": "Ref", "forbid": "Forbid"}
_LINKS = {"supersedes": "Supersedes", "amends": "Amends"}


class Annotation(NamedTuple):
    """What to add to one entry, which is named by its id, its label or `path:line`."""

    entry: str
    cues: Sequence[str] = ()
    ruled_out: Sequence[str] = ()
    supersedes: Sequence[str] = ()
    amends: Sequence[str] = ()
    refs: Sequence[str] = ()
    pin: bool | None = None
    forbid: Sequence[str] = ()


class Annotated(NamedTuple):
    entries: list[Entry]  # as they now read
    written: int  # annotations; one that adds nothing is not written

    def to_json(self) -> dict[str, Any]:
        return {"entries": [entry.to_json() for entry in self.entries], "written": self.written}


def annotate(
    workspace: Workspace,
    *annotations: Annotation,
    by: Literal["agent", "human"] = "agent",
    relayed: bool = False,
) -> Annotated:
    """Write all of the annotations, or none. Only a person's link changes a state."""
    signature = person(relayed) if inputs.one_of("by", by, ("agent", "human")) == "human" else "agent"
    path, now = staging.annotations_file(workspace), datetime.now().astimezone().isoformat(timespec="seconds")
    with files.write_lock(workspace.root), workspace.index.open() as catalog:
        targets, texts = [], []
        for annotation in annotations:
            try:
                target, fields = _news(workspace, catalog, annotation, is_person=signature != "agent")
            except WhysoError as error:
                if len(annotations) == 1:
                    raise
                raise type(error)(
                    translatable("{entry}: {cause} Nothing was written."), entry=annotation.entry, cause=error
                ) from error
            targets.append(target)
            if fields:
                closing = {"Id": new_id(), "Annotates": target.id, "Decided-by": signature, "Recorded": now}
                texts.append(journal.render(f"{now[:10]} — {target.id}", fields | closing))
        if ignored := private_paths(workspace, (target.path for target in targets)):
            raise RefusedError(
                "Git ignores {path}, and an annotation of it would be shared. Nothing was written.",
                path=min(ignored),
            )
        if texts:
            workspace.index.appended(path, keeping.append(workspace, path, "\n".join(texts), journal.HEADER))
        ids = dict.fromkeys(target.id for target in targets)
        return Annotated([workspace.index.catalog.named(identity)[0] for identity in ids], len(texts))


def private_paths(workspace: Workspace, paths: Iterable[str]) -> set[str]:
    """Those that git ignores, unless it ignores the annotations too."""
    asked = {layout.ANNOTATIONS, *paths}
    ignored = git.ignored(workspace.root, asked) if workspace.layout.git_dir else set()
    return set() if layout.ANNOTATIONS in ignored else ignored


def _news(
    workspace: Workspace, catalog: Catalog, given: Annotation, *, is_person: bool
) -> tuple[Entry, dict[str, str]]:
    """The entry, and the fields that its annotations do not have yet."""
    values = {name: [*map(one_line, inputs.several(getattr(given, name)))] for name in (*_FIELDS, *_LINKS)}
    target = _annotatable(catalog, given.entry)
    screen({"entry": target.title, **values})  # a bare value is a secret if the title asks for one
    values["refs"] = [workspace.from_root(ref) for ref in values["refs"]]
    for name in _LINKS:
        values[name] = [_annotatable(catalog, earlier).id for earlier in values[name]]
        if target.id in values[name]:
            raise UsageError("{id} cannot replace or change itself.", id=target.id)
    _refuse_if_void(catalog, target, values)
    # A person who repeats an agent's word makes it count.
    known = [each for each in annotations_of(catalog, target) if each.by_person or not is_person]
    fields = {}
    for name, field in (_FIELDS | _LINKS).items():
        had = {value for each in known for value in journal.items_of(each.fields.get(field, ""))}
        had |= {line for each in known for line in each.fields.get(field, "").splitlines()}
        had |= {link.name for each in known for link in each.links if link.kind == name}
        if new := [value for value in dict.fromkeys(values[name]) if value not in had]:
            fields[field] = ", ".join(new) if name in _LINKS else journal.as_list(new)
    return target, fields | _pin(catalog, target, given.pin, is_person=is_person)


def _refuse_if_void(catalog: Catalog, target: Entry, values: dict[str, list[str]]) -> None:
    """An entry that is out of force forbids nothing, and cannot replace its own successor."""
    successor = catalog.in_force(target).id
    if target.state == State.SUPERSEDED and (values["forbid"] or successor in values["supersedes"]):
        raise RefusedError(
            "{successor} has replaced {id}, so this would have no effect. Annotate or revise {successor}.",
            id=target.id,
            successor=successor,
        )


def _pin(catalog: Catalog, target: Entry, pin: bool | None, *, is_person: bool) -> dict[str, str]:
    if pin is None:
        return {}
    chain = catalog.chain(target)
    is_settled = any(
        each.by_person and "Pin" in each.fields for entry in chain for each in annotations_of(catalog, entry)
    )
    if pin == ("Pinned" in catalog.in_force(target).fields) and (is_settled or not is_person):
        return {}
    if is_settled and not is_person:
        raise RefusedError("A person has settled whether {id} is pinned. Ask them.", id=target.id)
    return {"Pin": "yes" if pin else "no"}


def _annotatable(catalog: Catalog, name: str) -> Entry:
    entry = catalog.find(name)
    if entry.layer not in (*REVIEWED_LAYERS, *LONG_TERM_LAYERS):
        raise RefusedError(
            "{id} is in the {layer} layer, which takes no annotation.", id=entry.id, layer=entry.layer
        )
    return entry
