"""The records that `check` reads, where those are not simply the ones in the work tree.

Before a commit they are what is staged, and in a sparse checkout they include the files that it leaves out.
In a fresh clone a large journal is thinned first. They are laid out in a temporary folder, and indexed there.
"""

import os
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import NamedTuple

from whyso.base import files, git, limits, secrets, sparse
from whyso.base.errors import RefusedError, UnreadableError
from whyso.base.layout import CACHE, DAILY_LOGS, SETTINGS, Layout, inside, journal_name, private_folder
from whyso.formats import kinds
from whyso.index.discovery import discover
from whyso.index.index import Index
from whyso.operations.append_only.ledger import is_append_only
from whyso.operations.workspace import Workspace

_SETTINGS_FILES = (SETTINGS, ".adr-dir")
_THINNED_FROM_BYTES = 2 * limits.MB


class Records(NamedTuple):
    workspace: Workspace  # the project, with an index of these records
    folder: str  # where their files are
    unseen: Collection[str] = ()  # files that a partial clone lacks, and that are as they were at the base


class _Snapshot(Workspace):
    def __init__(self, workspace: Workspace, folder: str) -> None:
        super().__init__(workspace.root, progress=workspace.progress, timeout=workspace.timeout)
        self._index = Index(Layout(folder, folder, ""), self.progress, self.warn, self.timeout)


@contextmanager
def judged(workspace: Workspace, base: str, *, staged: bool, is_named: bool) -> Iterator[Records]:
    """`base` is the commit to compare with, and `is_named` says that the user chose it."""
    root = workspace.root
    if staged or sparse.is_sparse(workspace.layout.git_dir):
        contents, unseen = _from_git(workspace, base, staged=staged)
        if contents:
            with _laid_out(contents) as folder:
                yield Records(_Snapshot(workspace, folder), folder, unseen)
            return
    elif is_named and (contents := _thinned(workspace, base)):
        with _laid_out(contents) as folder:
            yield Records(_Snapshot(workspace, folder), root)
        return
    yield Records(workspace, root)


def _from_git(workspace: Workspace, base: str, *, staged: bool) -> tuple[dict[str, bytes], set[str]]:
    """Each record's content, or nothing if the work tree has just that; and the files that are unseen."""
    root, present = workspace.root, _records_in(workspace)

    def matters(path: str) -> bool:
        return path in present or path.startswith(DAILY_LOGS) or kinds.format_of(path) is not None

    listed = git.paths(
        root, "ls-files", "-t", "--cached", *(["--others", "--exclude-standard"] if staged else [])
    )
    withheld = {item[2:] for item in listed if item[0] == "S" and matters(item[2:])}
    withheld = {path for path in withheld if not os.path.lexists(os.path.join(root, path))}
    untracked = {item[2:] for item in listed if item[0] == "?" and matters(item[2:])}
    unstaged = filter(matters, git.paths(root, "diff", "--name-only", "--no-renames") if staged else [])
    from_index = sorted(path for path in {*withheld, *unstaged} if "\n" not in path)
    if not (from_index or untracked):
        return {}, set()
    blobs = dict(zip(from_index, git.blobs(root, [f":{path}" for path in from_index]), strict=True))
    unseen = {path for path in withheld.intersection(blobs) if not blobs[path]}
    _refuse_if_changed(root, base, unseen)
    held = [path for path in from_index if blobs[path]]
    contents = {path: files.readable_bytes(root, path) for path in present - untracked}
    contents |= dict.fromkeys([*from_index, *untracked], b"")
    contents |= zip(held, git.contents(root, [blobs[path] for path in held]), strict=True)
    return contents, unseen


def _refuse_if_changed(root: str, base: str, unseen: Collection[str]) -> None:
    changed = (
        git.paths(root, "diff", "--cached", "--name-only", "--no-renames", base) if unseen and base else []
    )
    for path in filter(is_append_only, set(changed).intersection(unseen)):
        raise RefusedError(
            "{path} is outside this sparse checkout. Run `git sparse-checkout add .whyso memory`.", path=path
        )


def _thinned(workspace: Workspace, base: str) -> dict[str, bytes]:
    """Each record's content, or nothing if the project's own index is the better way."""
    root, journal = workspace.root, journal_name(workspace.root)
    path = os.path.join(root, journal)
    if not (os.path.isfile(path) and os.path.getsize(path) > _THINNED_FROM_BYTES and _is_first_use(root)):
        return {}
    elsewhere = (":!.whyso", f":!{journal}")  # in a fresh clone, git would read the journal to compare it
    if git.paths(root, "diff", "--name-only", "--no-renames", "--diff-filter=D", base, "--", *elsewhere):
        return {}  # any entry may rest on a file that the branch removed
    from whyso.operations.check.thinning import thinned

    try:
        text = files.read(root, journal, limits.FILE_BYTES)
        contents = {path: files.read_bytes(root, path) for path in _records_in(workspace) - {journal}}
    except UnreadableError:
        return {}
    if len(text) < sum(map(len, contents.values())):
        return {}
    others = secrets.safe(files.plain_newlines(b"\n\n".join(contents.values()).decode(errors="replace")))
    return contents | {journal: thinned(text, others).encode()}


def _is_first_use(root: str) -> bool:
    """True once. A clone that is checked a second time is better off with an index of its own."""
    if os.path.lexists(os.path.join(root, CACHE)):
        return False
    with suppress(OSError, UnreadableError):
        private_folder(root, CACHE)
    return True


def _records_in(workspace: Workspace) -> set[str]:
    """With the settings, and without the files that lie outside the project."""
    paths = {*discover(workspace.layout, {})[0].kinds, *_SETTINGS_FILES}
    return {path for path in paths if not (os.path.isabs(path) or path.startswith("../"))}


@contextmanager
def _laid_out(contents: Mapping[str, bytes]) -> Iterator[str]:
    import tempfile

    with tempfile.TemporaryDirectory(prefix="whyso-", ignore_cleanup_errors=True) as temporary:
        folder = os.path.realpath(temporary)
        for path, data in contents.items():
            if data:
                files.replace(inside(folder, path), data, sync=False)
        yield folder
