"""`check`: the gate for CI and pre-commit. A fault of form that the base already had is only a warning."""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from operator import attrgetter
from typing import NamedTuple

from whyso.base import git, settings
from whyso.base.entries import Entry
from whyso.base.errors import WhysoError
from whyso.base.layout import JOURNAL, SETTINGS, STAGED_JOURNAL
from whyso.base.text import folded, shorten
from whyso.base.vocabulary import Layer, State
from whyso.formats import kinds
from whyso.index.catalog import Catalog, Filter
from whyso.index.queries import checks
from whyso.operations.append_only.baseline import Baseline, merge_bases
from whyso.operations.check import file_rules, history_rules
from whyso.operations.check.problem import Problem, about, severity
from whyso.operations.history.git_dates import dated
from whyso.operations.workspace import Workspace

_FATAL = ("unreadable", "conflict-marker")
_DAYS_FOR_REVIEW = 14
_REQUIRED_FIELDS = ("Question", "Chosen", "Decided-by", "Justification", "Outcome")


class _Base(NamedTuple):
    baselines: Sequence[Baseline]
    is_named: bool  # with --base, the question is whether a branch may be merged

    def is_new(self, entry: Entry) -> bool:
        return all(baseline.is_new(entry) for baseline in self.baselines)


def check(workspace: Workspace, base: str = "") -> list[Problem]:
    """Every problem, errors first. `base` is a branch or a commit; without it, HEAD."""
    root, in_git = workspace.root, bool(workspace.layout.git_dir)
    commits = merge_bases(workspace, base) if base else [git.commit_of(root, "HEAD") if in_git else ""]
    with workspace.index.open() as catalog:
        records, masked = catalog.files(), catalog.masked_files()
        known = _Base([Baseline(root, commit, records) for commit in commits], bool(base))
        problems = [Problem("unreadable", "error", path, 1, why) for path, why in catalog.problems().items()]
        problems += _dangling(catalog, known)
        problems += _unnamed_targets(catalog, known)
        problems += _reused_ids(catalog, known)
        problems += _answered_twice(catalog, known)
        problems += _rivals(workspace, catalog, known)
        problems += _escalations(catalog, known)
        problems += _left_staged(catalog) if base else ()
        problems += _missing_fields(catalog)
        problems += _numbering(catalog)
        assumed = catalog.newest(Filter([Layer.JOURNAL], [State.ASSUMED]))
    problems += _bad_settings(root)
    for baseline in known.baselines:
        problems += history_rules.tampering(baseline)
    unreadable = {problem.path for problem in problems if problem.rule == "unreadable"}
    readable = {path: kinds.named(kind) for path, kind in records.items() if path not in unreadable}
    problems += file_rules.problems(workspace, readable, masked, known.baselines[0])
    problems += _overdue(dated(workspace, assumed))
    # In a file that is unreadable or half merged, other findings would be artefacts, and their advice wrong.
    broken = {each.path for each in problems if each.rule in _FATAL and each.severity == "error"}
    problems = [each for each in problems if each.path not in broken or each.rule in (*_FATAL, "secret")]
    return sorted(set(problems), key=attrgetter("severity", "path", "line", "rule", "message"))


def _bad_settings(root: str) -> Iterator[Problem]:
    try:
        settings.load(root)
    except WhysoError as error:
        yield Problem("settings", "error", SETTINGS, 1, str(error))


def _dangling(catalog: Catalog, base: _Base) -> Iterator[Problem]:
    dangling = checks.dangling_links(catalog)
    are_all_new = all(base.is_new(entry) for entry, _ in dangling)
    had = set() if are_all_new else history_rules.names_elsewhere(base.baselines[0])
    for entry, missing in dangling:
        names = shorten(", ".join(name.upper() if name[0] == "q" else name for name in missing[:20]), 80)
        is_new = base.is_new(entry) or not had.isdisjoint(missing)
        advice = f"supersedes {names}, but there is no such entry."
        yield about(entry, "dangling-supersedes", severity(is_new), advice)


def _unnamed_targets(catalog: Catalog, base: _Base) -> Iterator[Problem]:
    for entry in checks.unlinked_with(catalog, "Supersedes"):
        said = entry.fields.get("Supersedes", "").lower().strip("-—–_*`()（）. ")
        if said and not said.startswith(("none", "n/a", "nothing", "无")):
            advice = "has a Supersedes that names no entry. Start it with an id or a label."
            yield about(entry, "dangling-supersedes", severity(base.is_new(entry)), advice)


def _reused_ids(catalog: Catalog, base: _Base) -> Iterator[Problem]:
    for copy in checks.copies(catalog):
        first = catalog.named(copy.id)[0]
        if (first.choice, first.reason) != (copy.choice, copy.reason):
            advice = (
                f"repeats the id at {first.path}:{first.line} with other text, and is ignored. Give it no id."
            )
            yield about(copy, "reused-id", severity(base.is_new(copy)), advice)


def _answered_twice(catalog: Catalog, base: _Base) -> Iterator[Problem]:
    """On one branch the later call would have superseded the earlier. Across two, neither knew."""
    for path, line in base.baselines[0].new_places().items():
        earlier: dict[tuple[str, str], Entry] = {}
        for entry in checks.with_repeated_questions(catalog, path, line):
            matter = (folded(entry.fields["Question"]), folded(entry.fields.get("Context", "")))
            first = earlier.setdefault(matter, entry)
            if folded(first.choice) != folded(entry.choice):
                advice = f"and {first.id} answer one question differently. Settle it with `whyso revise`."
                yield about(entry, "answered-twice", "warning", advice)


def _rivals(workspace: Workspace, catalog: Catalog, base: _Base) -> Iterator[Problem]:
    rivals = {entry.id: entry for entry in catalog.newest(Filter(states=[State.CONFLICT]))}
    root = workspace.root
    if rivals and not base.is_named and base.baselines[0].commit and git.commit_of(root, "HEAD^2"):
        # Git commits a clean merge without the pre-commit hook, so this is the first look at what it brought.
        base = base._replace(baselines=[Baseline(root, git.commit_of(root, "HEAD^1"), catalog.files())])
    for entry in rivals.values():
        others = entry.fields.get("Conflicts with", "").split("; ")
        is_new = any(base.is_new(rivals[each]) for each in (entry.id, *others) if each in rivals)
        advice = f"and {', '.join(others)} replace the same decision. Keep one with `whyso confirm ID`."
        yield about(entry, "rival-successors", severity(is_new), advice)


def _escalations(catalog: Catalog, base: _Base) -> Iterator[Problem]:
    for entry in catalog.newest(Filter([Layer.JOURNAL], [State.ESCALATED])):
        advice = f"waits for a person: `whyso answer {entry.id} --chosen ... --why ...`."
        yield about(entry, "open-escalation", severity(base.is_named and base.is_new(entry)), advice)


def _left_staged(catalog: Catalog) -> Iterator[Problem]:
    for path in catalog.files():
        if path.lower() == STAGED_JOURNAL.lower():
            for entry in checks.staged_in(catalog, path):
                yield about(entry, "left-staged", "error", "is still staged. Run `whyso merge` and commit.")


def _overdue(assumed: Sequence[Entry]) -> Iterator[Problem]:
    limit = (date.today() - timedelta(days=_DAYS_FOR_REVIEW)).isoformat()
    for entry in assumed:
        if entry.date and entry.date < limit[: len(entry.date)]:
            advice = f"has been an open assumption since {entry.date}. Confirm or revise it."
            yield about(entry, "stale-assumption", "warning", advice)


def _missing_fields(catalog: Catalog) -> Iterator[Problem]:
    for entry in checks.torn(catalog):
        yield about(entry, "incomplete", "warning", "was cut short, so it has no effect. Record it again.")
    for entry in checks.lacking_any(catalog, _REQUIRED_FIELDS):
        # whyso itself leaves the reason out where the evidence or a person's word is the reason.
        needed = [name for name in _REQUIRED_FIELDS if name != "Justification" or "Id" not in entry.fields]
        if missing := [name for name in needed if name not in entry.fields]:
            yield about(entry, "missing-field", "warning", f"has no {', '.join(missing)}.")


def _numbering(catalog: Catalog) -> Iterator[Problem]:
    """A journal may start at any number, and an entry with none takes up a place."""
    if catalog.last_number() is None:
        return
    path = next((path for path in catalog.files() if path.lower() == JOURNAL.lower()), JOURNAL)
    seen: set[int] = set()
    previous, skipped = None, 0
    for number, line in checks.numbers_in(catalog, path):
        if number is None:
            skipped += 1
            continue
        if number in seen:
            yield Problem("numbering", "warning", path, line, f"Q{number} is used twice. Cite these by id.")
        elif previous is not None and not previous < number <= previous + skipped + 1:
            yield Problem("numbering", "warning", path, line, f"Q{number} follows Q{previous}.")
        seen.add(number)
        previous, skipped = number, 0
