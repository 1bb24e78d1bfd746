"""The rules of `check` that look at whole files: secrets, conflict markers and misplaced records."""

import os
import re
from collections.abc import Collection, Container, Iterator, Mapping

from whyso.base import git, secrets
from whyso.base.layout import DAILY_LOGS, JOURNAL
from whyso.base.messages import tr, translatable
from whyso.base.vocabulary import LONG_TERM_LAYERS
from whyso.formats import kinds
from whyso.formats.format import Format
from whyso.operations.append_only.baseline import Baseline, is_split_log
from whyso.operations.append_only.compare import leaks_in
from whyso.operations.append_only.ledger import Ledger, conflict_lines
from whyso.operations.check.problem import Problem, severity
from whyso.operations.workspace import Workspace

_MARKER = re.compile(rb"\n[<=>]{7}")  # looking at the bytes first spares decoding a large journal


def problems(
    records: Mapping[str, Format], shared: Collection[str], masked: Container[str], baseline: Baseline
) -> Iterator[Problem]:
    """`masked` are the files in which the index met a secret or a control, so only they can have one."""
    protected = [path for path, kind in records.items() if path in shared or kind.append_only]
    for path in protected:
        yield from _secrets(path, records[path], baseline) if path in masked else ()
        yield from _conflicts(path, baseline)
    for path in protected if secrets.find("\n## ".join(protected)) else ():
        for _, _, kind in secrets.find(path):
            advice = tr(
                "The file's name holds a secret ({kind}). Rename it, and rotate the secret.", kind=kind
            )
            yield Problem("secret", "error", path, 1, advice)
    for path in sorted(shared):
        if is_split_log(path) and os.path.exists(os.path.join(baseline.folder, path)):
            advice = tr(
                "A day has one log. Move these entries into {folder}/YYYY-MM-DD.md.", folder=DAILY_LOGS
            )
            yield Problem("split-daily-log", severity(path not in baseline.paths), path, 1, advice)
        if _is_in_package(path) and _is_journal(path, baseline.current_text(path)):
            advice = tr(
                "A repository has one journal. Move these entries into {path} at the root.", path=JOURNAL
            )
            is_new = not _is_journal(path, baseline.text(path))
            yield Problem("second-journal", severity(is_new), path, 1, advice)


def shared_files(workspace: Workspace, records: Mapping[str, Format]) -> set[str]:
    """What git tracks, or would take with the next `git add`. Outside git, what a team would share."""
    if not workspace.layout.git_dir:
        return {path for path, kind in records.items() if kind.append_only or kind in (kinds.ADR, kinds.LOG)}
    endings = {ending for kind in kinds.FORMATS for ending in kind.endings}
    listed = ("ls-files", "--cached", "--others", "--exclude-standard")
    return set(git.paths(workspace.root, *listed, "--", *(f":(icase)*{ending}" for ending in endings)))


def _secrets(path: str, kind: Format, baseline: Baseline) -> Iterator[Problem]:
    if kind.redactable:
        advice = translatable("A secret ({kind}). Run `whyso redact`, and rotate the secret.")
    elif kind.layer in LONG_TERM_LAYERS:  # GenericAgent keeps credentials there on purpose
        advice = translatable("A secret ({kind}). Have git ignore this file, and rotate the secret.")
    else:
        advice = translatable("A secret ({kind}). Take it out, and rotate the secret.")
    for line, sort in leaks_in(baseline.current_text(path)):
        yield Problem("secret", "error", path, line, tr(advice, kind=sort))


def _conflicts(path: str, baseline: Baseline) -> Iterator[Problem]:
    data = baseline.data(path)
    if (b"<<<<<<<" in data[:10] or _MARKER.search(data)) and (
        lines := conflict_lines(baseline.current_text(path))
    ):
        level = severity(len(lines) > len(conflict_lines(baseline.text(path))))
        advice = tr("A conflict marker. `whyso merge` mends a conflict that git still has open.")
        yield from (Problem("conflict-marker", level, path, line, advice) for line in lines)


def _is_in_package(path: str) -> bool:
    """The project's own documents, and tools' dot folders, may keep a log under that name."""
    folder, _, name = path.lower().rpartition("/")
    is_own = folder.split("/")[0] in ("", "doc", "docs", "documentation") or folder.startswith(".")
    is_named_so = name in ("decisions.md", "decisions.staged.md")
    return is_named_so and not is_own and kinds.format_of(f"{folder}/{JOURNAL}") is not None


def _is_journal(path: str, text: str) -> bool:
    return any(block.entry for block in Ledger(path, text).blocks)
