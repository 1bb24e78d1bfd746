"""The rules of `check` that look into git's history."""

from collections.abc import Iterator
from functools import cache
from itertools import permutations

from whyso.base import git, secrets
from whyso.base.messages import tr
from whyso.formats import kinds
from whyso.operations.append_only import compare
from whyso.operations.append_only.baseline import Baseline, text_at
from whyso.operations.check.problem import Problem

_MERGES_MAY_CAUSE = ("reordered", "renumbered")


def tampering(baseline: Baseline) -> Iterator[Problem]:
    is_excused = cache(lambda path, what: _came_from_merges(baseline, path, what))
    remedy = tr("Put it back as it was, and record a change of mind as a new entry.")
    for path, change in baseline.changes:
        if change.what not in _MERGES_MAY_CAUSE or not is_excused(path, change.what):
            rule = "edited" if change.what == "renumbered" else change.what
            yield Problem(f"entry-{rule}", "error", path, change.line, f"{change} {remedy}")


def names_elsewhere(baseline: Baseline) -> set[str]:
    """What a link could name at the base in the records that may be edited, such as ADRs."""
    formats = {path: kinds.format_of(path) for path in baseline.paths if "\n" not in path}
    paths = {path: kind for path, kind in formats.items() if kind and kind in (kinds.ADR, kinds.LOG)}
    texts = git.contents(baseline.root, [f"{baseline.commit}:{path}" for path in paths])
    return {
        entry.id
        for path, data in zip(paths, texts, strict=True)
        for entry in paths[path].parse(secrets.safe(data.decode("utf-8-sig", "replace")), path, 1)
    }


def _came_from_merges(baseline: Baseline, path: str, what: str) -> bool:
    """Two branches can each hold the same entries, in another order or under other numbers. A merge of the
    two can then keep only one side's, and is the only commit that may differ from a parent in that way."""
    root = baseline.root
    history = ("rev-list", "--parents", "--full-history", f"{baseline.commit}..HEAD")
    commits = [line.split() for line in git.ask(root, *history, "--", f":(literal){path}").splitlines()]
    if all(len(each) < 3 for each in commits):
        return False

    def differs(old: str, new: str) -> bool:
        return any(c.what == what for c in compare.compare(path, old, new).changes)

    for commit, *parents in commits:
        text, before = text_at(root, commit, path), [text_at(root, parent, path) for parent in parents]
        departures = [differs(old, text) for old in before]
        parents_differ = any(differs(one, two) for one, two in permutations(before, 2))
        if any(departures) and (all(departures) or not parents_differ):
            return False
    return not differs(text_at(root, "HEAD", path), baseline.current_text(path))
