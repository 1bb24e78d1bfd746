"""In a sparse checkout, a file that is absent from the work tree is not empty: git's index has it."""

import os
from contextlib import suppress

from whyso.base import git_state
from whyso.base.errors import RefusedError, UnreadableError


def is_sparse(git_dir: str) -> bool:
    """Whether the worktree is sparse, or once was."""
    return bool(git_dir) and os.path.exists(os.path.join(git_dir, "info", "sparse-checkout"))


def withheld(root: str, relative: str) -> bytes:
    """The content of a tracked file that a sparse checkout leaves out; empty for any other file."""
    if not is_sparse(git_state.git_dir_of(root)) or os.path.lexists(os.path.join(root, relative)):
        return b""
    from whyso.base import git

    if not any(item.startswith("S ") for item in git.paths(root, "ls-files", "-t", f":(literal){relative}")):
        return b""
    if not git.blobs(root, [f":{relative}"])[0]:
        raise UnreadableError(
            "{path} is outside this sparse checkout. Run `git sparse-checkout add .whyso memory`.",
            path=relative,
        )
    return git.run(root, "cat-file", "blob", f":{relative}")


def reveal(root: str, relative: str) -> None:
    """Have git notice a file that was withheld and is now there. Since 2.36 it does so by itself."""
    from whyso.base import git

    with suppress(RefusedError):
        git.run(root, "update-index", "--no-skip-worktree", "--", relative)
