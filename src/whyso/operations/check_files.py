"""The rules of `check` that look at whole files: secrets, conflict markers and misplaced records."""

import os
from collections.abc import Iterator, Mapping

from whyso import git
from whyso.base import files, limits
from whyso.base.entries import LONG_TERM_LAYERS
from whyso.base.errors import UnreadableError
from whyso.base.layout import DAILY_LOGS, JOURNAL
from whyso.formats import kinds
from whyso.formats.ledger import Ledger, conflict_lines
from whyso.operations import remembered
from whyso.operations.baseline import Baseline, is_split_log
from whyso.operations.check_problem import Problem, severity
from whyso.operations.redact import leaks_in
from whyso.operations.workspace import Workspace

_Scan = tuple[int, list[tuple[int, str]], list[int]]  # fingerprint, secrets by line, conflicts
# `redact` leaves these kinds alone. GenericAgent keeps credentials in long-term memory on purpose.
_REMEDIES = dict.fromkeys(LONG_TERM_LAYERS, "Have git ignore this file") | dict.fromkeys(
    ("adr", "log", "diary"), "Take it out"
)


def problems(workspace: Workspace, records: Mapping[str, str], baseline: Baseline) -> Iterator[Problem]:
    root = workspace.root
    if workspace.layout.git_dir:
        # What git tracks, or would take with the next `git add`.
        listed = (
            "ls-files",
            "--cached",
            "--others",
            "--exclude-standard",
            "--",
            ":(icase)*.md",
            "memory/*.txt",
        )
        shared = set(git.paths(root, *listed))
    else:
        shared = {path for path, kind in records.items() if kind in (*kinds.APPEND_ONLY, "adr", "log")}
    scanned = {path: kind for path, kind in records.items() if path in shared or kind in kinds.APPEND_ONLY}
    yield from _contents(workspace, scanned, baseline)
    for path in sorted(shared):
        if is_split_log(path) and os.path.exists(os.path.join(root, path)):
            advice = f"A day has one log. Move these entries into {DAILY_LOGS}/YYYY-MM-DD.md."
            yield Problem("split-daily-log", severity(path not in baseline.paths), path, 1, advice)
        if _is_in_package(path) and _is_journal(path, _text(root, path)):
            advice = f"A repository has one journal. Move these entries into {JOURNAL} at the root."
            is_new = not _is_journal(path, baseline.text(path))
            yield Problem("second-journal", severity(is_new), path, 1, advice)


def _contents(workspace: Workspace, records: Mapping[str, str], baseline: Baseline) -> Iterator[Problem]:
    stored = remembered.load(workspace, "scans")
    scans = {path: _scan(workspace.root, path, stored.get(path)) for path in records}
    if scans != stored:
        remembered.store(workspace, "scans", scans)
    for path, (_, leaks, conflicts) in scans.items():
        remedy = _REMEDIES.get(records[path], "Run `whyso redact`")
        for line, kind in leaks:
            yield Problem(
                "secret", "error", path, line, f"A secret ({kind}). {remedy}, and rotate the secret."
            )
        if conflicts:
            level = severity(len(conflicts) > len(conflict_lines(baseline.text(path))))
            advice = "A conflict marker. `whyso merge` mends a conflict that git still has open."
            yield from (Problem("conflict-marker", level, path, line, advice) for line in conflicts)


def _scan(root: str, path: str, known: _Scan | None) -> _Scan:
    fingerprint = remembered.settled_fingerprint(os.path.join(root, path))
    if known and fingerprint and known[0] == fingerprint:
        return known
    text = _text(root, path)
    return fingerprint, leaks_in(text), conflict_lines(text)


def _text(root: str, path: str) -> str:
    try:
        return files.read(root, path, limits.FILE_BYTES)
    except UnreadableError:
        return ""  # the index names it


def _is_in_package(path: str) -> bool:
    """The project's own documents, and tools' dot folders, may keep a log under that name."""
    folder, _, name = path.lower().rpartition("/")
    is_own = folder.split("/")[0] in ("", "doc", "docs", "documentation") or folder.startswith(".")
    return (
        name in ("decisions.md", "decisions.staged.md")
        and not is_own
        and kinds.kind_of(f"{folder}/{JOURNAL}") != ""
    )


def _is_journal(path: str, text: str) -> bool:
    return any(block.entry for block in Ledger("journal", path, text).blocks)
