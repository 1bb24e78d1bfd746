"""Which file a new entry goes to on this branch. Every write asks, so nothing here starts git."""

import os
import re
import zlib

from whyso.base.layout import DAILY_LOGS, STAGED_JOURNAL, TEAM_STAGING, Layout, journal_name
from whyso.operations.workspace import Workspace

USUAL_DEFAULT_BRANCHES = ("main", "master", "trunk")
# Git touches one of these whenever it moves HEAD, however it stores refs.
_SIGNS_OF_A_MOVE = ("HEAD", "logs/HEAD", "COMMIT_EDITMSG", "reftable/tables.list")


def journal_file(workspace: Workspace) -> str:
    return team_file(workspace) or (
        STAGED_JOURNAL if workspace.layout.is_linked_worktree else journal_name(workspace.root)
    )


def daily_file(workspace: Workspace, date: str) -> str:
    return team_file(workspace) or f"{DAILY_LOGS}/{date}.md"


def team_file(workspace: Workspace) -> str:
    """This branch's own file; "" on the default branch, or outside team mode.

    The name is new after each commit. A committed file therefore never changes, and cannot conflict with
    a copy that was squashed, cherry-picked or folded away elsewhere.
    """
    where, settings = workspace.layout, workspace.settings
    if not (settings.team and where.git_dir):
        return ""
    branch = where.branch()
    if branch in default_branches(workspace):
        return ""
    slug = re.sub(r"[^a-z0-9]+", "-", branch.lower())[:40].strip("-") or "branch"
    return f"{TEAM_STAGING}/{slug}-{zlib.crc32(os.fsencode(branch)):08x}.{_last_move(where)}.md"


def branch_of(path: str) -> str:
    """What the files of one branch have in common."""
    return path.rpartition("/")[2].partition(".")[0]


def default_branches(workspace: Workspace) -> tuple[str, ...]:
    """The default branch, or its usual names when neither the settings nor the remote give it."""
    if named := workspace.settings.default_branch:
        return (named,)
    remote = os.path.join(workspace.layout.main_root, ".git", "refs", "remotes", "origin")
    if os.path.isfile(pointer := os.path.join(remote, "HEAD")):
        with open(pointer, "rb") as file:
            if named := os.fsdecode(file.readline(4096)).strip().partition("refs/remotes/origin/")[2]:
                return (named,)
    return USUAL_DEFAULT_BRANCHES


def _last_move(where: Layout) -> str:
    """Sorts by time, and differs between clones."""
    paths = [os.path.join(where.git_dir, name) for name in _SIGNS_OF_A_MOVE]
    signs = [(s.st_mtime_ns, s.st_size, s.st_ino) for s in map(os.stat, filter(os.path.exists, paths))]
    milliseconds = max(signs, default=(0,))[0] // 1_000_000
    return f"{milliseconds:011x}{zlib.crc32(repr(signs).encode()) & 0xFFFF:04x}"
