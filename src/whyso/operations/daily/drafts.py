"""`accept` and `dismiss`: the review of drafts. Either way a draft's own text stays where it is."""

import time
from collections.abc import Sequence

from whyso.base import files, layout
from whyso.base.entries import Entry
from whyso.base.errors import RefusedError, UsageError
from whyso.base.text import folded
from whyso.base.vocabulary import Layer, State
from whyso.formats import daily
from whyso.index.catalog import Catalog
from whyso.operations.daily import note_rules
from whyso.operations.daily.note import enter, listed
from whyso.operations.workspace import Workspace


def accept(
    workspace: Workspace,
    *ids: str,
    topic: str = "",
    conclusion: str = "",
    background: str = "",
    decisions: Sequence[str] = (),
    why: str = "",
    next: Sequence[str] = (),
    rules: Sequence[str] = (),
    tags: Sequence[str] = (),
    upgrade: str = "",
    supersedes: str = "",
) -> list[Entry]:
    """Enter drafts in today's log, and return their entries. `note`'s keywords replace their fields."""
    given = daily.Note(topic, conclusion, background, why=why, upgrade=upgrade)._asdict()
    given |= listed(decisions=decisions, next=next, rules=rules, tags=tags)
    changes = {name: value for name, value in given.items() if value}
    if len(ids) > 1 and (supersedes or changes.keys() - {"tags", "upgrade"}):
        raise UsageError("New wording fits only one draft. Accept these one at a time.")
    with files.write_lock(workspace.root):
        with workspace.index.open() as catalog:
            drafts = _drafts(catalog, ids)
            accepted = {each.id: catalog.in_force(each) for each in drafts if each.state == State.SUPERSEDED}
        notes = {draft.id: daily.note_of(draft)._replace(**changes) for draft in drafts}
        for identity, note in notes.items():
            if identity not in accepted:
                note_rules.enforce(note)  # before any is written
            elif changes and not _says(accepted[identity], changes):
                raise _already_accepted(identity, accepted[identity])
        return [
            accepted.get(identity) or enter(workspace, note, supersedes=supersedes, accepts=identity).entry
            for identity, note in notes.items()
        ]


def dismiss(workspace: Workspace, *ids: str) -> list[Entry]:
    """Set drafts aside, and return them. `accept` can still take one up."""
    main_root, moment = workspace.layout.main_root, time.strftime("%Y-%m-%d %H:%M:%S")
    with files.write_lock(workspace.root), files.write_lock(main_root):
        with workspace.index.open() as catalog:
            drafts = _drafts(catalog, ids)
            for draft in drafts:
                if draft.state == State.SUPERSEDED:
                    raise _already_accepted(draft.id, catalog.in_force(draft))
        for draft in drafts:
            if draft.state != State.REJECTED:
                layout.private_folder(main_root, layout.DRAFTS)
                path = f"{layout.DRAFTS}/{draft.path.rpartition('/')[2]}"
                files.append(main_root, path, daily.render_dismissal(draft, moment))
        with workspace.index.open() as catalog:
            return [catalog.find(draft.id) for draft in drafts]


def _drafts(catalog: Catalog, ids: Sequence[str]) -> list[Entry]:
    if not ids:
        raise UsageError("Give the id of a draft. `whyso list --state draft` shows them.")
    found = {entry.id: entry for entry in map(catalog.find, ids)}
    for entry in found.values():
        if entry.layer != Layer.BACKFILL or not entry.listed:
            raise RefusedError(f"{entry.id} is not a draft. `whyso list --state draft` shows the drafts.")
    return list(found.values())


def _already_accepted(draft: str, note: Entry) -> RefusedError:
    return RefusedError(f"{draft} is already accepted. Correct it with `whyso note --supersedes {note.id}`.")


def _says(entry: Entry, changes: dict[str, object]) -> bool:
    """Whether the call is a retry."""
    written = daily.note_of(entry)._asdict()
    return all(folded(str(written[name])) == folded(str(value)) for name, value in changes.items())
