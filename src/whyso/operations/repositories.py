"""Reading beyond one repository: a submodule's parents, and the repositories in a plain folder."""

import os
from collections.abc import Callable

from whyso.base import git_state, layout
from whyso.base.entries import Entry
from whyso.operations.workspace import Workspace

REPOSITORY = "Repository"  # the field that names where an entry of another repository is


def others(workspace: Workspace) -> list[Workspace]:
    """Open one's index only while no other is open."""
    where = workspace.layout
    if where.git_dir:
        return [workspace.beside(root) for root in git_state.superprojects(where.root, where.git_dir)]
    below = (os.path.join(where.root, name) for name in layout.names_in(where.root) if name[0] != ".")
    found = [workspace.beside(top) for top in below if not os.path.islink(top) and git_state.git_dir_of(top)]
    # A repository's worktrees often lie side by side, and would repeat its entries.
    roots = {each.root for each in found}
    return [each for each in found if not (each.layout.is_linked_worktree and each.layout.main_root in roots)]


def gathered(workspace: Workspace, read: Callable[[Workspace], list[Entry]]) -> list[list[Entry]]:
    """What `read` gives in this project, and then in each of the others."""
    elsewhere = ([seen_from(workspace, other, entry) for entry in read(other)] for other in others(workspace))
    return [read(workspace), *elsewhere]


def only_in_worktrees(workspace: Workspace, read: Callable[[Workspace], list[Entry]]) -> list[Entry]:
    """What `read` gives in the other local worktrees, less the entries that this one has too."""
    trees = workspace.other_worktrees() if workspace.layout.git_dir else []
    found = {entry.id: seen_from(workspace, tree, entry) for tree in trees for entry in read(tree)}
    with workspace.index.open() as catalog:
        return [entry for entry in found.values() if not catalog.named(entry.id)]


def seen_from(workspace: Workspace, other: Workspace, entry: Entry) -> Entry:
    """An entry of another repository, with its name, and with a path that leads there from here."""
    path = entry.path
    if path and not os.path.isabs(path):
        path = workspace.layout.relative(os.path.normpath(os.path.join(other.root, path)))
    return entry._replace(path=path, fields=entry.fields | {REPOSITORY: os.path.basename(other.root)})
