"""From git's history: a file's earlier names, the commits behind its lines, and the entries they brought."""

import os
import time
from collections.abc import Collection
from contextlib import closing
from typing import NamedTuple

from whyso import git
from whyso.base.entries import REVIEWED_LAYERS
from whyso.formats import kinds
from whyso.operations import remembered
from whyso.operations.workspace import Workspace

# A commit that brings more, such as an import, says nothing about any one line.
MOST_ENTRIES_IN_A_COMMIT = 50
_DECISION_KINDS = (*kinds.APPEND_ONLY, "log", "adr")


class Run(NamedTuple):
    """Neighbouring lines that one commit brought. `commit` is empty for uncommitted ones."""

    first: int
    commit: str
    date: str


def blame(root: str, path: str, lines: str = "") -> list[Run]:
    """Blame that sees through changes of spacing and line endings. Nothing for a file that git lacks."""
    try:
        output = git.run(root, "blame", "--incremental", "-w", *(["-L", lines] if lines else []), "--", path)
    except git.GitError:
        return []
    runs, dates = [], {}
    commit, first, seconds = "", 0, 0
    for line in output.decode(errors="replace").split("\n"):
        key, _, value = line.partition(" ")
        if len(key) in (40, 64):
            commit, first = key, int(value.split()[1])
        elif key == "author-time":
            seconds = int(value)
        elif key == "author-tz":
            dates[commit] = _day(seconds, value)
        elif key == "filename":
            runs.append(Run(first, commit if commit.strip("0") else "", dates.get(commit, "")))
    return runs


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


def entries_brought(workspace: Workspace, commits: Collection[str]) -> dict[str, list[str]]:
    """The ids of the entries that each commit added."""
    known = remembered.load(workspace, "commits")
    if unknown := [commit for commit in commits if commit not in known]:
        known |= {commit: [] for commit in unknown}
        for commit, paths in _records_changed(workspace.root, unknown).items():
            known[commit] = _ids_added(workspace.root, commit, paths)
        if not git.cut_off_commits(workspace.root).intersection(unknown):
            remembered.store(workspace, "commits", known)
    return {commit: known[commit] for commit in commits}


def _records_changed(root: str, commits: list[str]) -> dict[str, list[str]]:
    asked = ("diff-tree", "--stdin", "-r", "-z", "--root", "--raw", "--diff-filter=AM", "--", ":(icase)*.md")
    items = iter(
        os.fsdecode(git.run(root, *asked, stdin="".join(f"{c}\n" for c in commits).encode())).split("\0")
    )
    changed: dict[str, list[str]] = {}
    commit = ""
    for item in items:
        if not item.startswith(":"):
            commit = item
            continue
        path = next(items)
        kind = kinds.kind_of(path)
        if kind in _DECISION_KINDS and (kind != "adr" or item.endswith("A")):
            changed.setdefault(commit, []).append(path)
    return changed


def _ids_added(root: str, commit: str, paths: list[str]) -> list[str]:
    from whyso.formats.ledger import readable

    if len(paths) > MOST_ENTRIES_IN_A_COMMIT:
        return []
    ids = []
    for path in paths:
        asked = ("diff-tree", "--root", "-r", "-U0", "--ignore-cr-at-eol", commit, "--", f":(literal){path}")
        hunks = git.run(root, *asked).partition(b"\n@@")[2]
        kind = kinds.kind_of(path)
        if kind != "adr" and hunks.count(b"\n+## ") > MOST_ENTRIES_IN_A_COMMIT:
            return []
        added = (
            line[1:].rstrip("\r") for line in hunks.decode(errors="replace").split("\n") if line[:1] == "+"
        )
        text = "\n".join(added) + "\n"
        if kind == "log" and text.strip():
            text, wanted = _whole_log(root, commit, path), set(text.split("\n"))
            found = kinds.distinct(kinds.parse(kind, readable(text), path))
            entries = [entry for entry in found if entry.text.partition("\n")[0] in wanted]
        else:
            entries = kinds.parse(kind, readable(text), path)
        ids += [entry.id for entry in entries if entry.listed and entry.layer in REVIEWED_LAYERS]
    return ids if len(ids) <= MOST_ENTRIES_IN_A_COMMIT else []


def _whole_log(root: str, commit: str, path: str) -> str:
    """A table's row cannot be read without the table."""
    return git.contents(root, [f"{commit}:{path}"])[0].decode(errors="replace").replace("\r\n", "\n")


def _day(seconds: int, zone: str) -> str:
    """The author's own date."""
    try:
        offset = int(zone[:3]) * 3600 + int(zone[0] + zone[3:]) * 60
        return time.strftime("%Y-%m-%d", time.gmtime(seconds + offset))
    except (ValueError, OverflowError, OSError):
        return ""
