"""The records that `check` judges, where those are not the ones in the work tree.

Before a commit they are what is staged, and in a sparse checkout they include the files that it leaves out.
Either way they are laid out in a temporary folder, and read there like any other project's.
"""

import os
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager

from whyso.base import files, git, sparse
from whyso.base.errors import RefusedError
from whyso.base.layout import DAILY_LOGS, SETTINGS, Layout, inside
from whyso.formats import kinds
from whyso.operations.append_only.ledger import is_append_only
from whyso.operations.workspace import Workspace

_SETTINGS_FILES = (SETTINGS, ".adr-dir")


@contextmanager
def judged(workspace: Workspace, base: str, *, staged: bool) -> Iterator[tuple[Workspace, set[str]]]:
    """The project to judge, and the files that a partial clone lacks but that are the same as at `base`."""
    root = workspace.root
    if not (staged or sparse.is_sparse(workspace.layout.git_dir)):
        yield workspace, set()
        return
    with workspace.index.open() as catalog:
        present = catalog.files()

    def matters(path: str) -> bool:
        return (
            path in present
            or path in _SETTINGS_FILES
            or kinds.format_of(path) is not None
            or path.startswith(DAILY_LOGS)
        )

    listed = git.paths(
        root, "ls-files", "-t", "--cached", *(["--others", "--exclude-standard"] if staged else [])
    )
    withheld = {item[2:] for item in listed if item[0] == "S" and not os.path.lexists(f"{root}/{item[2:]}")}
    untracked = {item[2:] for item in listed if item[0] == "?" and matters(item[2:])}
    unstaged = git.paths(root, "diff", "--name-only", "--no-renames") if staged else []
    from_index = sorted(path for path in {*withheld, *unstaged} if matters(path) and "\n" not in path)
    if not (from_index or untracked):
        yield workspace, set()
        return
    blobs = dict(zip(from_index, git.blobs(root, [f":{path}" for path in from_index]), strict=True))
    unseen = {path for path in withheld.intersection(blobs) if not blobs[path]}
    _refuse_if_changed(root, base, unseen)
    held = [path for path in from_index if blobs[path]]
    contents = {
        p: files.readable_bytes(root, p) for p in {*present, *_SETTINGS_FILES} - untracked - blobs.keys()
    }
    contents |= zip(held, git.contents(root, [blobs[path] for path in held]), strict=True)
    with _laid_out(workspace, contents) as snapshot:
        yield snapshot, unseen


def _refuse_if_changed(root: str, base: str, unseen: Collection[str]) -> None:
    changed = (
        git.paths(root, "diff", "--cached", "--name-only", "--no-renames", base) if unseen and base else []
    )
    for path in filter(is_append_only, set(changed).intersection(unseen)):
        raise RefusedError(
            "{path} is outside this sparse checkout. Run `git sparse-checkout add .whyso memory`.", path=path
        )


@contextmanager
def _laid_out(workspace: Workspace, contents: Mapping[str, bytes]) -> Iterator[Workspace]:
    import tempfile

    with tempfile.TemporaryDirectory(prefix="whyso-", ignore_cleanup_errors=True) as temporary:
        folder = os.path.realpath(temporary)
        for path, data in contents.items():
            if data and not (os.path.isabs(path) or path.startswith("../")):
                files.replace(inside(folder, path), data, sync=False)
        snapshot = Workspace(folder, progress=workspace.progress)
        # The temporary folder may itself lie in some project.
        snapshot.layout, snapshot.root = Layout(folder, folder, ""), folder
        yield snapshot
