"""`restore`: put lost entries back from their second copies, or let them go."""

import os
from collections.abc import Iterable, Sequence

from whyso.base import files
from whyso.base.entries import Entry
from whyso.base.errors import RefusedError
from whyso.base.layout import STAGED_JOURNAL
from whyso.base.secrets import safe
from whyso.base.text import shorten
from whyso.base.vocabulary import Layer
from whyso.operations import staging
from whyso.operations.append_only.ledger import Block, Ledger
from whyso.operations.merge.fold import fold_into
from whyso.operations.promotion.promote import LAYERS, promote
from whyso.operations.second_copy import keeping, promoted
from whyso.operations.second_copy.lost import lost_entries
from whyso.operations.second_copy.store import ENTRIES, SESSIONS, Copies, session_path
from whyso.operations.workspace import Workspace


def restore(workspace: Workspace, ids: Sequence[str] = (), *, forget: bool = False) -> list[Entry]:
    """Append the lost entries with these ids, or all of them, where a new entry would go now.

    The lost entries that they cite come too. A session comes with the others in its file.
    """
    with files.write_lock(workspace.root):
        with workspace.index.open() as catalog:
            lost = lost_entries(workspace, catalog)
        chosen = _chosen(lost, ids, with_cited=not forget) if ids else lost
        promotions = [entry for entry in chosen if entry.layer in LAYERS.values()]
        entries = [entry for entry in chosen if entry.layer not in (Layer.SESSION, *LAYERS.values())]
        if forget:
            for entry in entries:
                Copies(workspace.layout, ENTRIES).remove(entry.id)
            for entry in promotions:
                promoted.forget(workspace, entry)
        else:
            _append(workspace, entries)
            chosen = [_promote_again(workspace, each) if each in promotions else each for each in chosen]
    _restore_sessions(workspace, {each.path for each in chosen if each.layer == Layer.SESSION}, forget=forget)
    if forget:
        return chosen
    with workspace.index.open() as catalog:
        return [next(iter(catalog.named(each.id)), each)._replace(title=each.title) for each in chosen]


def _chosen(lost: Sequence[Entry], names: Iterable[str], *, with_cited: bool) -> list[Entry]:
    wanted = set()
    for name in names:
        found = [
            each for each in lost if name.strip().lower() in (each.id.lower(), each.label.lower() or None)
        ]
        if not found:
            raise RefusedError(
                "No lost entry has the id {name}. `whyso check` lists those that are lost.",
                name=shorten(safe(name[:1000]), 80),
            )
        wanted |= {each.id for each in found}
    for entry in reversed(lost) if with_cited else ():
        if entry.id in wanted:
            wanted |= {link.name for link in entry.links}
    files_wanted = {each.path for each in lost if each.id in wanted and each.layer == Layer.SESSION}
    return [each for each in lost if each.id in wanted or each.path in files_wanted]


def _append(workspace: Workspace, entries: Sequence[Entry]) -> None:
    """Folded like staged entries, since their `Q` numbers may have been taken meanwhile."""
    blocks = Ledger(STAGED_JOURNAL, "".join(f"{entry.text}\n\n" for entry in entries)).blocks
    with workspace.index.open() as catalog:
        cut_short = {each.id: each.path for entry in entries for each in catalog.named(entry.id)}
    destinations: dict[str, list[Block]] = {}
    for entry, block in zip(entries, blocks, strict=True):
        if entry.id in cut_short:
            path = cut_short[entry.id]
        elif entry.layer == Layer.DAILY:
            path = staging.daily_file(workspace, entry.date)
        elif entry.layer == Layer.ANNOTATION:
            path = staging.annotations_file(workspace)
        else:
            path = staging.journal_file(workspace)
        destinations.setdefault(path, []).append(block)
    for path, batch in destinations.items():
        fold_into(workspace, path, [batch])


def _promote_again(workspace: Workspace, lost: Entry) -> Entry:
    to = next(name for name, layer in LAYERS.items() if layer == lost.layer)
    rule = int(lost.fields["rule"]) if lost.fields["rule"].isdecimal() else None
    made = promote(workspace, lost.links[0].name, to=to, text=lost.fields["text"], rule=rule).entry or lost
    if made.id != lost.id:
        promoted.forget(workspace, lost)
    return made


def _restore_sessions(workspace: Workspace, paths: set[str], *, forget: bool) -> None:
    """Each agent's index of sessions is restored or forgotten with its files."""
    where, store = workspace.layout, Copies(workspace.layout, SESSIONS)
    indexes = {path.rpartition("/tasks/")[0] + "/SUMMARY.md" for path in paths}
    for name in store.names():
        absolute = os.path.normpath(os.path.join(where.main_root, session_path(name)))
        if where.relative(absolute) in paths | indexes and not os.path.lexists(absolute):
            if forget:
                store.remove(name)
            else:
                keeping.put_back_session(where, absolute)
