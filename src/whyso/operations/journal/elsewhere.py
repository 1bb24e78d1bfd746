"""Decisions that bear on this worktree but are not in its files: another worktree's, and lost ones."""

from collections.abc import Sequence
from typing import NamedTuple

from whyso.base.entries import RETRACTS, SUPERSEDES, Entry
from whyso.base.vocabulary import Layer
from whyso.index.catalog import unknown
from whyso.index.queries.journal import decision_ids, with_ids
from whyso.operations import repositories
from whyso.operations.workspace import Workspace

_DECISION_FILES = ("journal", "staged", "annotations", "adr")


class Elsewhere(NamedTuple):
    entries: list[Entry]  # current ones, each with its path from this worktree's root
    closed: set[str]  # the ids of entries, here or there, that a person has replaced or retracted there
    lost: set[str]  # the ids of those that no worktree holds


def in_other_worktrees(workspace: Workspace) -> list[Entry]:
    """Call this with the index closed."""
    if not (worktrees := workspace.other_worktrees()):
        return []
    with workspace.index.open(_DECISION_FILES) as catalog:
        known = decision_ids(catalog)
    found: dict[str, Entry] = {}
    for other in worktrees:
        with other.index.open(_DECISION_FILES) as catalog:
            for entry in with_ids(catalog, decision_ids(catalog) - known - found.keys()):
                found[entry.id] = repositories.seen_from(workspace, other, entry)
    return sorted(found.values(), key=lambda entry: (entry.date, entry.time))


def combined(foreign: Sequence[Entry], lost: Sequence[Entry]) -> Elsewhere:
    lost = [entry for entry in lost if entry.layer == Layer.JOURNAL]
    rulings = [entry for entry in (*foreign, *lost) if entry.by_person and entry.state.has_effect]
    closed = {link.name for entry in rulings for link in entry.links if link.kind in (SUPERSEDES, RETRACTS)}
    current = [entry for entry in (*foreign, *lost) if entry.listed and entry.state.is_current]
    return Elsewhere([entry for entry in current if entry.id not in closed], closed, {e.id for e in lost})


def others(workspace: Workspace) -> list[Workspace]:
    """The other repositories that can be read from here, and every other worktree of them all."""
    beyond = repositories.others(workspace)
    return [*(tree for each in (workspace, *beyond) for tree in each.other_worktrees()), *beyond]


def holders(workspace: Workspace, names: Sequence[str]) -> dict[Workspace, list[str]]:
    """Where to rule on each entry: here, unless only another worktree or repository has its id."""
    if not (beyond := others(workspace)):
        return {workspace: list(names)}
    found: dict[str, Workspace] = {}
    for each in (workspace, *beyond):
        if left := set(names) - found.keys():
            with each.index.open() as catalog:
                # A label or a place means this project's entry, if any.
                held = (n for n in left for entry in catalog.named(n) if each is workspace or entry.id == n)
                found |= dict.fromkeys(held, each)
    grouped: dict[Workspace, list[str]] = {}
    for name in names:
        if name not in found:
            raise unknown(name)
        grouped.setdefault(found[name], []).append(name)
    return grouped
