"""In a sparse checkout, a file that is absent from the work tree is not empty: git's index has it."""

import os
from collections.abc import Iterable, Sequence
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

    blobs = left_out(root, [f":(literal){relative}"])
    if relative not in blobs:
        return b""
    if not blobs[relative]:
        raise UnreadableError(
            "{path} is outside this sparse checkout. Run `git sparse-checkout add .whyso memory`.",
            path=relative,
        )
    return git.run(root, "cat-file", "blob", blobs[relative])


def left_out(root: str, pathspecs: Sequence[str]) -> dict[str, str]:
    """The blob of each matching file that the checkout leaves out; "" if a partial clone lacks it."""
    from whyso.base import git

    listed = (item for item in git.paths(root, "ls-files", "-t", "--", *pathspecs) if "\n" not in item)
    paths = [item[2:] for item in listed if item[0] == "S" and not os.path.lexists(f"{root}/{item[2:]}")]
    return dict(zip(paths, git.blobs(root, [f":{path}" for path in paths]), strict=True))


def reveal(root: str, paths: Iterable[str]) -> None:
    """Have git notice files that were left out and are now there. Since 2.36 it does so by itself."""
    from whyso.base import git

    with suppress(RefusedError):
        request = os.fsencode("".join(f"{path}\0" for path in paths))
        git.run(root, "update-index", "--no-skip-worktree", "-z", "--stdin", stdin=request)
