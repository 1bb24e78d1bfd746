"""The rules of `check` that look at whole files: secrets, conflict markers and misplaced records."""

import os
from collections.abc import Container, Iterator, Mapping

from whyso.base import git
from whyso.base.layout import DAILY_LOGS, JOURNAL
from whyso.base.vocabulary import LONG_TERM_LAYERS
from whyso.formats import kinds
from whyso.formats.format import Format
from whyso.operations.append_only.baseline import Baseline, is_split_log
from whyso.operations.append_only.ledger import Ledger, conflict_lines
from whyso.operations.check.problem import Problem, severity
from whyso.operations.redact import leaks_in
from whyso.operations.workspace import Workspace


def problems(
    workspace: Workspace, records: Mapping[str, Format], masked: Container[str], baseline: Baseline
) -> Iterator[Problem]:
    """`masked` are the files in which the index met a secret or a control, so only they can have one."""
    root = workspace.root
    if workspace.layout.git_dir:
        # What git tracks, or would take with the next `git add`.
        listed = ("ls-files", "--cached", "--others", "--exclude-standard")
        shared = set(git.paths(root, *listed, "--", ":(icase)*.md", "memory/*.txt"))
    else:
        shared = {
            path for path, kind in records.items() if kind.append_only or kind in (kinds.ADR, kinds.LOG)
        }
    for path, kind in records.items():
        if path in shared or kind.append_only:
            yield from _secrets(path, kind, baseline) if path in masked else ()
            yield from _conflicts(path, baseline)
    for path in sorted(shared):
        if is_split_log(path) and os.path.exists(os.path.join(root, path)):
            advice = f"A day has one log. Move these entries into {DAILY_LOGS}/YYYY-MM-DD.md."
            yield Problem("split-daily-log", severity(path not in baseline.paths), path, 1, advice)
        if _is_in_package(path) and _is_journal(path, baseline.current_text(path)):
            advice = f"A repository has one journal. Move these entries into {JOURNAL} at the root."
            is_new = not _is_journal(path, baseline.text(path))
            yield Problem("second-journal", severity(is_new), path, 1, advice)


def _secrets(path: str, kind: Format, baseline: Baseline) -> Iterator[Problem]:
    remedy = "Run `whyso redact`" if kind.redactable else "Take it out"
    if kind.layer in LONG_TERM_LAYERS:  # GenericAgent keeps credentials there on purpose
        remedy = "Have git ignore this file"
    for line, sort in leaks_in(baseline.current_text(path)):
        yield Problem("secret", "error", path, line, f"A secret ({sort}). {remedy}, and rotate the secret.")


def _conflicts(path: str, baseline: Baseline) -> Iterator[Problem]:
    if lines := conflict_lines(baseline.current_text(path)):
        level = severity(len(lines) > len(conflict_lines(baseline.text(path))))
        advice = "A conflict marker. `whyso merge` mends a conflict that git still has open."
        yield from (Problem("conflict-marker", level, path, line, advice) for line in lines)


def _is_in_package(path: str) -> bool:
    """The project's own documents, and tools' dot folders, may keep a log under that name."""
    folder, _, name = path.lower().rpartition("/")
    is_own = folder.split("/")[0] in ("", "doc", "docs", "documentation") or folder.startswith(".")
    is_named_so = name in ("decisions.md", "decisions.staged.md")
    return is_named_so and not is_own and kinds.format_of(f"{folder}/{JOURNAL}") is not None


def _is_journal(path: str, text: str) -> bool:
    return any(block.entry for block in Ledger(path, text).blocks)
