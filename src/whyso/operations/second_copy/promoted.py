"""Promoted text that has gone before any commit held it.

People may edit and delete long-term text and ADRs, so once a commit has had one, it is git's to keep. The
copy is of the call to `promote`, which `restore` makes again: an ADR's number may have been taken since.
"""

from collections.abc import Collection
from contextlib import suppress

from whyso.base import files, secrets
from whyso.base.entries import RESTATES, Entry, Link
from whyso.base.errors import WhysoError
from whyso.base.vocabulary import Layer, State
from whyso.index.catalog import Catalog
from whyso.index.queries import second_copy as queries
from whyso.operations.second_copy.store import PROMOTIONS, Copies
from whyso.operations.workspace import Workspace

_PROMOTIONS_KEPT = 60


def keep(workspace: Workspace, made: Entry, source: Entry, rule: int | None, text: str) -> None:
    store = Copies(workspace.layout, PROMOTIONS)
    with suppress(OSError, WhysoError):
        call = f"{made.title}\n{'' if rule is None else rule}\n{text}"
        store.write(f"{made.id}.{made.layer}.{source.id}", made.path, call)
        store.keep_newest(_PROMOTIONS_KEPT)


def forget(workspace: Workspace, entry: Entry) -> None:
    Copies(workspace.layout, PROMOTIONS).remove(f"{entry.id}.{entry.layer}.{entry.links[0].name}")


def lost(workspace: Workspace, catalog: Catalog, names: set[str], lost_ids: Collection[str]) -> list[Entry]:
    """Each cites its source, and has the call's `rule` and `text` as fields. `names` are the copies'."""
    store = Copies(workspace.layout, PROMOTIONS)
    calls = {name: parts for name in names if len(parts := name.split(".")) == 3}
    made = {identity for identity, _, _ in calls.values()}
    absent, entries = queries.absent(catalog, made), []
    for name in sorted((name for name in calls if calls[name][0] in absent), key=store.written_at):
        identity, layer, source = calls[name]
        is_reworded = not made.issuperset(queries.restating(catalog, source, layer))
        is_wanted = source in lost_ids or any(each.state.is_in_force for each in catalog.named(source))
        if is_wanted and not is_reworded and not _is_held(workspace, store, name, source):
            path, call = map(secrets.safe, store.read(name))
            title, rule, text = f"{call}\n\n".split("\n", 2)
            facts = (title, "", path, 1, "", {"rule": rule, "text": text.strip()}, (Link(RESTATES, source),))
            entries.append(Entry(identity, "", Layer(layer), State.APPLIED, *facts))
    return entries


def _is_held(workspace: Workspace, store: Copies, name: str, source: str) -> bool:
    """Whether another worktree, a stash or a commit cites the source in that file. A commit ends the copy."""
    from whyso.base import git

    root, path = workspace.root, store.read(name)[0]
    if any(source.encode() in files.readable_bytes(each.root, path) for each in workspace.other_worktrees()):
        return True
    since = f"--max-age={store.written_at(name) // 10**9 - 1}"

    def is_in(*revisions: str) -> bool:
        search = ("log", "-1", "-m", "--no-patch", "--format=%H", "--full-history", f"-S{source}", since)
        return any(git.lines(root, *search, *revisions, "--", f":(literal){path}"))

    with suppress(WhysoError):  # without git, doubt reads as a loss
        if is_in("HEAD", "--branches", "--remotes"):
            with suppress(WhysoError):
                store.remove(name)
            return True
        return bool(stashes := git.stashes(root)) and is_in(*stashes)
    return False
