"""Date undated entries from git blame."""

import os
import re
import time
import zlib
from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from whyso.base import files, git_state
from whyso.base.entries import Entry
from whyso.base.errors import WhysoError
from whyso.base.vocabulary import REVIEWED_LAYERS
from whyso.index import git_cache
from whyso.operations.workspace import Workspace


class Origin(NamedTuple):
    commit: str  # empty while it is uncommitted
    date: str  # empty where git cannot say, as past the end of a shallow clone


class _Blamed(NamedTuple):
    """The origins of a file's lines, in runs, and the state of the file that they hold for."""

    fingerprint: int = 0
    size: int = 0
    checksum: int = 0
    lines: int = 0
    runs: Sequence[tuple[int, str, str]] = ()  # first line, commit, date


def dated(workspace: Workspace, entries: Sequence[Entry]) -> list[Entry]:
    """The same entries, with git's date on each reviewed one that has none."""
    undated = [entry for entry in entries if not entry.date and entry.layer in REVIEWED_LAYERS]
    if not (undated and workspace.layout.git_dir):
        return list(entries)
    dates = {(e.path, e.line): o.date for e, o in zip(undated, origins(workspace, undated), strict=True)}
    return [e if e.date else e._replace(date=dates.get((e.path, e.line), "")) for e in entries]


def origins(workspace: Workspace, entries: Sequence[Entry]) -> list[Origin]:
    """The commit that put each entry in its file."""
    stored = git_cache.load(workspace.index, "blame")
    lines = [_stable_line(entry) for entry in entries]
    last_lines = dict(sorted(zip((entry.path for entry in entries), lines, strict=True)))
    blamed = {
        path: _current(workspace, path, _Blamed(*stored.get(path, ())), last)
        for path, last in last_lines.items()
    }
    if (updated := stored | {path: tuple(known) for path, known in blamed.items()}) != stored:
        git_cache.store(workspace.index, "blame", updated)
    found = []
    for entry, line in zip(entries, lines, strict=True):
        runs = blamed[entry.path].runs
        at = bisect_right(runs, line, key=lambda run: run[0])
        found.append(Origin(*runs[at - 1][1:]) if at else Origin("", ""))
    return found


def _stable_line(entry: Entry) -> int:
    """The longest line that stays as written: a heading may be renumbered, and a `Ref` or status updated."""
    lines = entry.text.split("\n", 200)[:200]
    lengths = [0 if re.match(r"#|.{0,12}(?:Ref|Supersede|Status)", line) else len(line) for line in lines]
    return entry.line + lengths.index(max(lengths))


def _current(workspace: Workspace, path: str, known: _Blamed, last_line: int) -> _Blamed:
    try:
        status = os.stat(os.path.join(workspace.root, path))
        # Committing changes the origin of new lines, and deepening a clone that of old ones.
        waiting = [first for first, commit, date in known.runs if not (commit and date)]
        fingerprint = hash((files.fingerprint(status), git_state.last_move(workspace.layout.git_dir)))
        if known.fingerprint == fingerprint:
            return known
        data = files.read_bytes(workspace.root, path)
    except (OSError, WhysoError):
        return _Blamed()
    has_only_grown = zlib.crc32(memoryview(data)[: known.size]) == known.checksum
    settled = min([known.lines, *(first - 1 for first in waiting)]) if has_only_grown else 0
    if last_line <= settled:
        return known
    today = time.strftime("%Y-%m-%d", time.localtime(status.st_mtime))
    runs = [run for run in known.runs if run[0] <= settled] + _blame(workspace, path, settled + 1, today)
    lines = data.count(b"\n") + (not data.endswith(b"\n"))
    return _Blamed(fingerprint, len(data), zlib.crc32(data), lines, runs)


def _blame(workspace: Workspace, path: str, first_line: int, last_change: str) -> list[tuple[int, str, str]]:
    from whyso.base import git
    from whyso.operations.history import appends, blame

    try:
        cut_off = git.cut_off_commits(workspace.root)
        skipped = appends.stretches(workspace.root, path) if first_line == 1 else {}
    except git.GitError:
        return [(first_line, "", "")]
    runs = [
        (run.first, run.commit, "" if run.commit in cut_off else run.date if run.commit else last_change)
        for run in blame.blame(workspace.root, path, f"{first_line},", skipped)
    ]
    return sorted(runs) or [(first_line, "", last_change)]
