"""The acknowledged entries that no worktree, branch or stash holds any more.

Nearly always the index has every entry of which there is a copy. Where the others were found is cached with
the fingerprints of the files that this depends on, so git is asked again only after one of those has changed.
"""

import os
import time
from contextlib import suppress
from functools import cache
from itertools import chain

from whyso.base import files, secrets
from whyso.base.entries import SUPERSEDES, Entry
from whyso.base.errors import WhysoError
from whyso.base.messages import tr
from whyso.base.vocabulary import Layer, State
from whyso.formats import kinds
from whyso.index.catalog import Catalog, Filter
from whyso.index.queries import second_copy as queries
from whyso.operations.second_copy.store import ENTRIES, PENDING, PROMOTIONS, SESSIONS, Copies, session_path
from whyso.operations.workspace import Workspace

_CACHE = "second-copy"
_PENDING_SECONDS = 3600
_COMPARED_FIELDS = (
    "Question",
    "Context",
    "Proposed",
    "Risk",
    "Outcome",
    "Background",
    "Key decisions",
    "Future rules",
)
# Each holder's ids with the fingerprints that they depend on, and the ids in each blob that was read.
_Cached = tuple[list[tuple[set[str], dict[str, int]]], dict[str, set[str]]]


def lost_entries(workspace: Workspace, catalog: Catalog) -> list[Entry]:
    """Oldest first, each as its copy has it: the catalog knows nothing of them."""
    store = Copies(workspace.layout, ENTRIES)
    names = _acknowledged_ids(store, catalog)
    absent = queries.absent(catalog, names)
    missing = _held_nowhere(workspace, store, absent, names) if absent else set()
    missing |= queries.cut_short(catalog) & names
    entries = [entry for name in sorted(missing, key=store.written_at) for entry in _parsed(store, name)]
    entries = _without_repeats(catalog, entries) if entries else entries
    replaced = queries.superseded(catalog, missing) if missing else set()
    replaced |= {
        link.name
        for entry in entries
        for link in entry.links
        if link.kind == SUPERSEDES and entry.by_person and entry.layer != Layer.ANNOTATION
    }
    entries = [each._replace(state=State.SUPERSEDED) if each.id in replaced else each for each in entries]
    entries = [_titled(catalog, each, entries) if "Annotates" in each.fields else each for each in entries]
    if promotions := Copies(workspace.layout, PROMOTIONS).names():
        from whyso.operations.second_copy import promoted

        entries += promoted.lost(workspace, catalog, promotions, missing)
    return entries + _lost_sessions(workspace)


def _titled(catalog: Catalog, annotation: Entry, lost: list[Entry]) -> Entry:
    """An annotation's heading has only the id of its entry."""
    name = annotation.fields["Annotates"]
    target = next(chain(catalog.named(name), (each for each in lost if each.id == name)), None)
    return annotation._replace(title=tr("Annotation of {entry}", entry=target.title if target else name))


def _acknowledged_ids(store: Copies, catalog: Catalog) -> set[str]:
    """The ids that have copies. A killed writer's pending copy counts if its entry was written."""
    names = store.names()
    pending = {name.removesuffix(PENDING) for name in names if name.endswith(PENDING)}
    unwritten = queries.absent(catalog, pending) | queries.cut_short(catalog) if pending else set()
    for identity in pending:
        names.remove(name := identity + PENDING)
        if identity not in unwritten:
            store.rename(name, identity)
        elif time.time() - store.written_at(name) / 1e9 > _PENDING_SECONDS:
            with suppress(WhysoError):
                store.remove(name)
    return names


def _held_nowhere(workspace: Workspace, store: Copies, absent: set[str], names: set[str]) -> set[str]:
    cached: _Cached = workspace.index.catalog.cached(_CACHE) or ([], {})
    holders = [
        (ids, was) for ids, was in cached[0] if ids & absent and files.fingerprints_or_zero(was) == was
    ]
    if not (unexplained := absent.difference(*(ids for ids, _ in holders))):
        return set()
    from whyso.operations.second_copy.holders import Search

    blobs = cached[1]
    search = Search(workspace.layout, {name: store.likely_paths(name) for name in unexplained}, names, blobs)
    # Look first where they were last: reading the work trees means scanning their journals.
    were_in_git = unexplained <= set().union(*blobs.values())
    if not were_in_git:
        search.in_worktrees()
    if search.missing and workspace.layout.git_dir:
        with suppress(WhysoError):  # without git, doubt reads as a loss
            search.in_git()
            blobs = search.blobs
    if were_in_git:
        search.in_worktrees()
    holders += search.holders
    if (holders, blobs) != cached:
        workspace.index.cache(_CACHE, (holders, blobs))
    return search.missing


def _without_repeats(catalog: Catalog, entries: list[Entry]) -> list[Entry]:
    """An entry that was simply recorded again is no loss, unless something cites it."""
    cited = queries.cited(catalog, [each.id for each in entries])
    cited |= {link.name for entry in entries for link in entry.links}
    of_day = cache(lambda date: catalog.on_day(date, Filter([Layer.DAILY])))
    latest = {_content_key(entry): entry for entry in entries}

    def is_repeated(entry: Entry) -> bool:
        key, question = _content_key(entry), entry.fields.get("Question")
        others = catalog.with_question(question) if question else of_day(entry.date)
        return latest[key] is not entry or key in (
            _content_key(e) for e in others if e.title == entry.title and e.id != entry.id
        )

    return [entry for entry in entries if entry.id in cited or not is_repeated(entry)]


def _content_key(entry: Entry) -> tuple[object, ...]:
    said = (entry.choice, entry.reason, *(entry.fields.get(name, "") for name in _COMPARED_FIELDS))
    own = "" if entry.listed else entry.id
    return own, entry.title, entry.by_person, entry.links, *("".join(text.split()) for text in said)


def _parsed(store: Copies, name: str) -> list[Entry]:
    path, text = store.read(name)
    entries = kinds.STAGED.parse(secrets.safe(text), secrets.safe(path), 1)
    return [entry for entry in entries if entry.id == name and entry.state != State.INCOMPLETE]


def _lost_sessions(workspace: Workspace) -> list[Entry]:
    where, store = workspace.layout, Copies(workspace.layout, SESSIONS)
    entries: list[Entry] = []
    for name in sorted(store.names()):
        absolute = f"{where.main_root}/{session_path(name)}"
        if not os.path.lexists(absolute) and "/tasks/" in absolute:
            text = secrets.safe(store.read(name)[1])
            entries += kinds.SESSION.parse(text, where.relative(os.path.normpath(absolute)), 1)
    return [entry for entry in entries if entry.listed]
