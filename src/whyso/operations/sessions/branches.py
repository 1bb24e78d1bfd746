"""What git knows of the branch that a session worked on."""

import re
from collections.abc import Iterable

from whyso.base import git, git_state, layout
from whyso.base.entries import RETRACTS, Entry
from whyso.base.vocabulary import Layer, State
from whyso.formats import kinds
from whyso.index.catalog import Filter
from whyso.operations import staging
from whyso.operations.workspace import Workspace

_MOST_ASSUMPTIONS = 50


def is_merged(workspace: Workspace, branch: str, since: float) -> bool:
    """Whether the branch is gone, or was committed to after `since` and is now part of the default branch.

    One that is still checked out here may have more work to come.
    """
    root, git_dir, defaults = workspace.root, workspace.layout.git_dir, staging.default_branches(workspace)
    if not git_dir or branch in ("", git_state.branch(git_dir), *defaults):
        return False
    ref = f"refs/heads/{branch}"
    targets = [f"refs/{place}/{name}" for name in defaults for place in ("heads", "remotes/origin")]
    existing = set(git.lines(root, "for-each-ref", "--format=%(refname)", ref, *targets))
    if ref not in existing:
        return bool(existing)
    moves = git.lines(root, "log", "--walk-reflogs", "--date=unix", "--format=%gd %gs", ref, "--")
    times = [int(found[1]) for move in moves if (found := re.search(r"@\{(\d+)\} commit", move))]
    has_commits = max(times, default=0) >= since
    return has_commits and any(_holds(root, target, ref) for target in targets if target in existing)


def _holds(root: str, target: str, ref: str) -> bool:
    """Whether `target` has had each file as the branch leaves it, which also shows a squash or a rebase."""
    raw = ("--raw", "--no-abbrev", "--no-renames")
    changed = _versions(git.lines(root, "diff", *raw, f"{target}...{ref}", "--"))
    return not changed or changed <= _versions(
        git.lines(root, "log", *raw, "--format=", "-1000", f"{ref}..{target}", "--")
    )


def _versions(raw_lines: Iterable[str]) -> set[tuple[str, str]]:
    """The blob and path of each change."""
    changes = (line.split("\t", 1) for line in raw_lines if line.startswith(":"))
    return {(facts.split()[3], path) for facts, path in changes}


def assumptions(workspace: Workspace, branch: str, since: str) -> list[Entry]:
    """The open assumptions on a branch from `since` (YYYY-MM-DD HH:MM), oldest first. It opens indexes."""
    worktrees = [workspace, *workspace.other_worktrees()] if branch else [workspace]
    holders = (each for each in worktrees if branch in ("", git_state.branch(each.layout.git_dir)))
    if holder := next(holders, None):
        with holder.index.open(("journal", "staged", "annotations")) as catalog:
            assumed = Filter([Layer.JOURNAL], [State.ASSUMED], since[:10])
            found = catalog.newest(assumed, _MOST_ASSUMPTIONS)[::-1]
    else:
        found = _committed_assumptions(workspace, branch)
    return [entry for entry in found if f"{entry.date} {entry.time or '24'}" >= since]


def _committed_assumptions(workspace: Workspace, branch: str) -> list[Entry]:
    """Those that a branch adds, when no worktree has it."""
    journal = layout.journal_name(workspace.root)
    paths = (journal, layout.STAGED_JOURNAL, layout.TEAM_STAGING)
    diff = git.lines(workspace.root, "diff", "--unified=0", f"HEAD...refs/heads/{branch}", "--", *paths)
    added = "\n".join(line[1:] for line in diff if line.startswith("+") and not line.startswith("+++"))
    entries = kinds.STAGED.parse(added, journal, 1)
    closed = {link.name for entry in entries for link in entry.links if entry.listed or link.kind == RETRACTS}
    return [entry for entry in entries if entry.state == State.ASSUMED and entry.id not in closed]
