"""Which file a new entry goes to on this branch."""

import os
import re
import zlib

from whyso.base import git_state
from whyso.base.layout import ANNOTATIONS, DAILY_LOGS, STAGED_JOURNAL, TEAM_STAGING, journal_name
from whyso.operations.workspace import Workspace

_USUAL_DEFAULT_BRANCHES = ("main", "master", "trunk")


def journal_file(workspace: Workspace) -> str:
    return team_file(workspace) or (
        STAGED_JOURNAL if workspace.layout.is_linked_worktree else journal_name(workspace.root)
    )


def annotations_file(workspace: Workspace) -> str:
    return team_file(workspace) or (STAGED_JOURNAL if workspace.layout.is_linked_worktree else ANNOTATIONS)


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
    branch = git_state.branch(where.git_dir)
    if branch in default_branches(workspace):
        return ""
    slug = re.sub(r"[^a-z0-9]+", "-", branch.lower())[:40].strip("-") or "branch"
    return f"{TEAM_STAGING}/{slug}-{zlib.crc32(os.fsencode(branch)):08x}.{_last_move(where.git_dir)}.md"


def branch_of(path: str) -> str:
    """What the files of one branch have in common."""
    return path.rpartition("/")[2].partition(".")[0]


def default_branches(workspace: Workspace) -> tuple[str, ...]:
    """The default branch, or its usual names when neither the settings nor the remote give it."""
    named = workspace.settings.default_branch or git_state.remote_default_branch(workspace.layout.git_dir)
    return (named,) if named else _USUAL_DEFAULT_BRANCHES


def _last_move(git_dir: str) -> str:
    """Sorts by time, and differs between clones."""
    signs = git_state.last_move(git_dir)
    milliseconds = max(signs, default=(0,))[0] // 1_000_000
    return f"{milliseconds:011x}{zlib.crc32(repr(signs).encode()) & 0xFFFF:04x}"
