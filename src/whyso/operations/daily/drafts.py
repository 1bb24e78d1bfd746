"""`accept` and `dismiss`: the review of drafts. Either way a draft's own text stays where it is."""

import time
from collections import defaultdict
from collections.abc import Sequence

from whyso.base import files, layout
from whyso.base.entries import Entry
from whyso.base.errors import RefusedError, UsageError
from whyso.base.text import folded
from whyso.base.vocabulary import Layer, State
from whyso.formats import daily
from whyso.index.catalog import Catalog
from whyso.operations.daily import note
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
    given |= note.listed(decisions=decisions, next=next, rules=rules, tags=tags)
    changes = {name: value for name, value in given.items() if value}
    if len(ids) > 1 and (supersedes or changes.keys() - {"tags", "upgrade"}):
        raise UsageError("New wording fits only one draft. Accept these one at a time.")
    with files.write_lock(workspace.root), workspace.index.open() as catalog:
        drafts = _drafts(catalog, ids)
        entries = {each.id: catalog.in_force(each) for each in drafts if each.state == State.SUPERSEDED}
        for id, entry in entries.items():
            if changes and not _says(entry, changes):
                raise _already_accepted(id, entry)
        if new := [each for each in drafts if each.id not in entries]:
            meta = {"supersedes": note.replaced_ids(catalog, supersedes)}
            notes = [
                (note.checked(daily.note_of(each)._replace(**changes)), meta | {"accepts": each.id})
                for each in new
            ]
            entries.update(zip([each.id for each in new], note.append(workspace, notes), strict=True))
    return [entries[draft.id] for draft in drafts]


def dismiss(workspace: Workspace, *ids: str) -> list[Entry]:
    """Set drafts aside, and return them. `accept` can still take one up."""
    main_root, moment = workspace.layout.main_root, time.strftime("%Y-%m-%d %H:%M:%S")
    with files.write_lock(workspace.root), files.write_lock(main_root):
        with workspace.index.open() as catalog:
            drafts = _drafts(catalog, ids)
            for draft in drafts:
                if draft.state == State.SUPERSEDED:
                    raise _already_accepted(draft.id, catalog.in_force(draft))
        by_file = defaultdict(list)
        for draft in drafts:
            if draft.state != State.REJECTED:
                by_file[draft.path.rpartition("/")[2]].append(daily.render_dismissal(draft, moment))
        for name, dismissals in by_file.items():
            layout.private_folder(main_root, layout.DRAFTS)
            files.append(main_root, f"{layout.DRAFTS}/{name}", "\n".join(dismissals))
        with workspace.index.open() as catalog:
            return [catalog.find(draft.id) for draft in drafts]


def _drafts(catalog: Catalog, ids: Sequence[str]) -> list[Entry]:
    if not ids:
        raise UsageError("Give the id of a draft. `whyso list --state draft` shows them.")
    found = {entry.id: entry for entry in map(catalog.find, ids)}
    for entry in found.values():
        if entry.layer != Layer.BACKFILL or not entry.listed:
            raise RefusedError(
                "{id} is not a draft. `whyso list --state draft` shows the drafts.", id=entry.id
            )
    return list(found.values())


def _already_accepted(draft: str, entry: Entry) -> RefusedError:
    return RefusedError(
        "{draft} is already accepted. Correct it with `whyso note --supersedes {id}`.",
        draft=draft,
        id=entry.id,
    )


def _says(entry: Entry, changes: dict[str, object]) -> bool:
    """Whether the call is a retry."""
    written = daily.note_of(entry)._asdict()
    return all(folded(str(written[name])) == folded(str(value)) for name, value in changes.items())
