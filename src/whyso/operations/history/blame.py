"""From git's history: a file's earlier names, the commits behind its lines, and the entries they brought."""

import os
import time
from collections.abc import Collection, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from whyso.base import files, git, limits, secrets
from whyso.base.vocabulary import REVIEWED_LAYERS
from whyso.formats import kinds
from whyso.formats.format import Format
from whyso.formats.places import DOCUMENT_ENDINGS
from whyso.index import git_cache
from whyso.operations.history import appends
from whyso.operations.workspace import Workspace

# A commit that brings more, such as an import, says nothing about any one line.
MOST_ENTRIES_IN_A_COMMIT = 50
_MOST_BYTES_IN_A_COMMIT = 512 * limits.KB
_TOO_MANY = ""


class Run(NamedTuple):
    """Neighbouring lines that one commit brought. `commit` is empty for uncommitted ones."""

    first: int
    commit: str
    date: str


def history(workspace: Workspace, path: str, lines: str) -> tuple[dict[str, list[str]], list[str]]:
    """The commits that brought the lines, newest first, with their entries; and the file's earlier names."""
    if not workspace.layout.git_dir or os.path.isdir(os.path.join(workspace.root, path)):
        return {}, []
    with ThreadPoolExecutor() as pool:
        names = pool.submit(earlier_names, workspace.root, path)
        commits = dict.fromkeys(run.commit for run in blame(workspace.root, path, lines) if run.commit)
        return _entries_brought(workspace, commits), names.result()


def blame(root: str, path: str, lines: str = "", skipped: Mapping[str, appends.Stretch] = {}) -> list[Run]:
    """Blame that sees through changes of spacing and line endings. Nothing for a file that git lacks.

    Git is told that each of the `skipped` stretches is one commit, and their lines are shared out here.
    """
    options = ["--incremental", "-w", *(["-L", lines] if lines else [])]
    with TemporaryDirectory() as folder:
        grafts = "".join(f"{last} {stretch.versions[0].commit}\n" for last, stretch in skipped.items())
        Path(folder, "grafts").write_bytes(grafts.encode())
        output = _run_blame(root, *options, "-S", os.path.join(folder, "grafts"), "--", path)
    runs, dates = [], {}
    commit, original, first, count, seconds = "", 0, 0, 0, 0
    for line in output.decode(errors="replace").split("\n"):
        key, _, value = line.partition(" ")
        if len(key) in (40, 64):
            commit, (original, first, count) = key, map(int, value.split())
        elif key == "author-time":
            seconds = int(value)
        elif key == "author-tz":
            dates[commit] = _day(seconds, value)
        elif key == "filename":
            shares = skipped[commit].origins(original, count) if commit in skipped else ()
            shared = [Run(first + offset, version.commit, version.date) for offset, version in shares]
            runs += shared or [Run(first, commit if commit.strip("0") else "", dates.get(commit, ""))]
    return runs


def _run_blame(root: str, *arguments: str) -> bytes:
    # `blame.ignoreRevsFile` is often set for every repository, and git stops where that file is missing.
    for options in ((), ("--no-ignore-revs-file",)):
        with suppress(git.GitError):
            return git.run(root, "blame", *options, *arguments)
    return b""


def earlier_names(root: str, path: str) -> list[str]:
    """What the file was called before, newest first."""
    names = []
    log = ("log", "--follow", "--format=", "--name-status", "--", f":(literal){path}")
    with closing(git.lines(root, *log)) as changes:
        for change in changes:
            # Git would search on to the root commit for an older file of the same name.
            if change.startswith(("A", "C")):
                break
            if change.startswith("R"):
                names.append(change.split("\t")[1])
    return names


def _entries_brought(workspace: Workspace, commits: Collection[str]) -> dict[str, list[str]]:
    """The ids of the entries that each commit added."""
    root, known = workspace.root, git_cache.load(workspace.index, "commits")
    if unknown := [commit for commit in commits if commit not in known]:
        # Where a shallow clone is cut off, one commit seems to have brought everything.
        cut_off = git.cut_off_commits(root)
        with workspace.index.open() as catalog:
            present = catalog.files()
        changes = _records_changed(root, [commit for commit in unknown if commit not in cut_off], present)
        additions = _Additions(root, [change for each in changes.values() for change in each])
        for commit in unknown:
            ids = [each for change in changes.get(commit, ()) for each in additions.ids(change)]
            is_import = len(ids) > MOST_ENTRIES_IN_A_COMMIT or _TOO_MANY in ids
            known[commit] = [] if is_import else ids
        if cut_off.isdisjoint(unknown):
            git_cache.store(workspace.index, "commits", known)
    return {commit: known[commit] for commit in commits}


class _Change(NamedTuple):
    commit: str
    path: str
    format: Format
    old_blob: str  # empty for a new file
    blob: str


def _records_changed(root: str, commits: list[str], present: Mapping[str, str]) -> dict[str, list[_Change]]:
    """`present` has the format of each record file; for one that is gone, its path must tell."""
    asked: tuple[str, ...] = ("diff-tree", "--stdin", "-r", "-z", "--root", "--raw", "--diff-filter=AM", "--")
    asked += tuple(f":(icase)*{ending}" for ending in DOCUMENT_ENDINGS)
    items = iter(os.fsdecode(git.run(root, *asked, stdin=_listed(commits))).split("\0"))
    changed: dict[str, list[_Change]] = {}
    commit = ""
    for item in items:
        if not item.startswith(":"):
            commit = item
            continue
        path, (_, _, old_blob, blob, status) = next(items), item.split()
        kind = kinds.named(present[path]) if path in present else kinds.format_of(path)
        if kind and kind.layer in REVIEWED_LAYERS and (kind is not kinds.ADR or status == "A"):
            change = _Change(commit, path, kind, old_blob if status == "M" else "", blob)
            changed.setdefault(commit, []).append(change)
    return {commit: each for commit, each in changed.items() if len(each) <= MOST_ENTRIES_IN_A_COMMIT}


class _Additions:
    """What commits added to record files."""

    def __init__(self, root: str, changes: list[_Change]) -> None:
        self._root = root
        blobs = [blob for change in changes for blob in (change.old_blob, change.blob) if blob]
        self._sizes = {"": 0} | appends.blob_sizes(root, blobs)
        self._current = cache(partial(files.readable_bytes, root))
        self._is_start = cache(
            lambda path, blob: git.starts_with_blob(self._current(path), blob, self._sizes[blob])
        )

    def ids(self, change: _Change) -> list[str]:
        if self._sizes[change.blob] - self._sizes[change.old_blob] > _MOST_BYTES_IN_A_COMMIT:
            return [_TOO_MANY]
        text = added = _as_text(self._added(change))
        if (
            not change.format.append_only and change.old_blob
        ):  # a table's row cannot be read without the table
            text = _as_text(git.contents(self._root, [change.blob])[0])
        lines = set(added.split("\n"))
        return [
            entry.id
            for entry in kinds.distinct(change.format.parse(text, change.path, 1))
            if entry.listed
            and entry.layer in REVIEWED_LAYERS
            and (not change.old_blob or entry.text.partition("\n")[0] in lines)
        ]

    def _added(self, change: _Change) -> bytes:
        if all(self._is_start(change.path, blob) for blob in (change.blob, change.old_blob) if blob):
            return self._current(change.path)[self._sizes[change.old_blob] : self._sizes[change.blob]]
        asked = ("diff-tree", "--root", "-r", "-U0", "--ignore-cr-at-eol", change.commit)
        hunks = git.run(self._root, *asked, "--", f":(literal){change.path}").partition(b"\n@@")[2]
        return b"".join(line[1:] + b"\n" for line in hunks.split(b"\n") if line.startswith(b"+"))


def _listed(names: list[str]) -> bytes:
    return "".join(f"{name}\n" for name in names).encode()


def _as_text(data: bytes) -> str:
    return secrets.safe(files.plain_newlines(data.decode("utf-8-sig", "replace")))


def _day(seconds: int, zone: str) -> str:
    """The author's own date."""
    try:
        offset = int(zone[:3]) * 3600 + int(zone[0] + zone[3:]) * 60
        return time.strftime("%Y-%m-%d", time.gmtime(seconds + offset))
    except (ValueError, OverflowError, OSError):
        return ""
