"""Git's state, read from its own files, since starting git costs as much as a command.

Only refs in a reftable are asked of git. `git_dir` is a worktree's own, and empty outside git.
"""

import os
import time

_LOCK_SECONDS = 3
# Git touches one of these whenever it moves HEAD or deepens a clone, however it stores refs.
_SIGNS_OF_A_MOVE = ("HEAD", "logs/HEAD", "COMMIT_EDITMSG", "reftable/tables.list", "shallow")


def git_dir_of(folder: str) -> str:
    """Empty unless `folder` is the top of a worktree."""
    marker = os.path.join(folder, ".git")
    # A sandbox may leave an empty folder of that name, as a mount point.
    if os.path.lexists(os.path.join(marker, "HEAD")):
        return marker
    keyword, _, path = _first_line(marker).partition(":")
    return os.path.realpath(os.path.join(folder, path.strip())) if keyword == "gitdir" else ""


def common_dir(git_dir: str) -> str:
    """What all worktrees share."""
    return _pointed_at(git_dir, "commondir") or git_dir


def main_worktree(root: str, git_dir: str) -> str:
    # Git's own back pointer vouches for the link; a `.git` file from an archive could name any folder.
    if (common := common_dir(git_dir)) == git_dir or _worktree_of(git_dir) != root:
        return root
    # A bare repository has no main worktree, but its folder outlives the others as well.
    return os.path.dirname(common) if os.path.basename(common) == ".git" else common


def linked_worktrees(git_dir: str) -> list[str]:
    """Their folders. Each must point back, since it may have been given to another project since."""
    listed = os.path.join(common_dir(git_dir), "worktrees") if git_dir else ""
    own_dirs = [f"{listed}{os.sep}{name}" for name in os.listdir(listed)] if os.path.isdir(listed) else []
    return sorted(top for own in own_dirs if (top := _worktree_of(own)) and git_dir_of(top) == own)


def superprojects(root: str, git_dir: str) -> list[str]:
    """The worktrees of which this one is a submodule, nearest first. Git keeps its data inside theirs."""
    found, folder = [], root
    while f"{os.sep}modules{os.sep}" in git_dir and folder != (folder := os.path.dirname(folder)):
        if (above := git_dir_of(folder)) and git_dir.startswith(os.path.join(above, "modules", "")):
            found.append(folder)
            git_dir = above
    return found


def branch(git_dir: str) -> str:
    """The checked-out branch; empty when detached."""
    return _symbolic_ref(git_dir, git_dir, "HEAD").partition("refs/heads/")[2] if git_dir else ""


def remote_default_branch(git_dir: str) -> str:
    target = _symbolic_ref(git_dir, common_dir(git_dir), "refs/remotes/origin/HEAD") if git_dir else ""
    return target.partition("refs/remotes/origin/")[2]


def last_move(git_dir: str) -> tuple[tuple[int, int, int], ...]:
    """Changes whenever HEAD does, and differs between clones. Each item starts with a time in nanoseconds."""
    paths = filter(os.path.exists, (os.path.join(git_dir, name) for name in _SIGNS_OF_A_MOVE))
    return tuple((status.st_mtime_ns, status.st_size, status.st_ino) for status in map(os.stat, paths))


def committed_since(git_dir: str, mark: int) -> tuple[bool, int]:
    """Whether HEAD's log has a commit after an earlier call's `mark` (-1 for none), and the mark for now."""
    if git_dir and _has_reftable(git_dir):
        moves = _ask(git_dir, "log", "--walk-reflogs", "--format=%gs")[::-1]
        return mark >= 0 and any(move.startswith("commit") for move in moves[mark:]), len(moves)
    if not git_dir or not os.path.isfile(path := os.path.join(git_dir, "logs", "HEAD")):
        return False, 0
    with open(path, "rb") as file:
        now = file.seek(0, os.SEEK_END)
        file.seek(mark if mark >= 0 else now)
        return b"\tcommit" in file.read(1_000_000), now


def index_status(git_dir: str) -> os.stat_result | None:
    """Changes whenever the set of tracked files does."""
    path = os.path.join(git_dir, "index")
    return os.stat(path) if git_dir and os.path.exists(path) else None


def is_replaying(git_dir: str) -> bool:
    """Whether a rebase, or a series of picks, has commits still to come."""
    return any(os.path.isdir(os.path.join(git_dir, name)) for name in ("rebase-merge", "sequencer"))


def wait_for_git(root: str) -> None:
    """Let git finish changing the working tree. An old lock is a stale one, or waits for an editor."""
    git_dir = git_dir_of(root)
    for _ in range(400 if git_dir else 0):
        try:
            if time.time() - os.stat(os.path.join(git_dir, "index.lock")).st_mtime > _LOCK_SECONDS:
                return
        except OSError:
            return
        time.sleep(_LOCK_SECONDS / 400)


def _symbolic_ref(git_dir: str, folder: str, name: str) -> str:
    if _has_reftable(git_dir):
        return "".join(_ask(git_dir, "symbolic-ref", "--quiet", name))
    return _first_line(os.path.join(folder, name)).partition("ref: ")[2]


def _has_reftable(git_dir: str) -> bool:
    return _first_line(os.path.join(git_dir, "HEAD")) == "ref: refs/heads/.invalid"


def _ask(git_dir: str, *arguments: str) -> list[str]:
    from whyso.base import git

    return list(git.lines(_worktree_of(git_dir) or git_dir, *arguments))


def _worktree_of(git_dir: str) -> str:
    return os.path.dirname(_pointed_at(git_dir, "gitdir"))


def _pointed_at(git_dir: str, name: str) -> str:
    target = _first_line(os.path.join(git_dir, name))
    return target and os.path.realpath(os.path.join(git_dir, target))


def _first_line(path: str) -> str:
    if not os.path.isfile(path):
        return ""
    with open(path, "rb") as file:
        return os.fsdecode(file.readline(4096)).partition("\0")[0].strip()
