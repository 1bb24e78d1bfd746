"""The rules of `check` that look at entries: their links, their fields and what still waits for a person."""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from typing import NamedTuple

from whyso.base.entries import Entry
from whyso.base.layout import JOURNAL, STAGED_JOURNAL
from whyso.base.messages import tr, translatable
from whyso.base.text import shorten
from whyso.base.vocabulary import Layer, State
from whyso.formats import journal
from whyso.formats.escaping import canonical
from whyso.index.catalog import Catalog
from whyso.index.queries import checks
from whyso.operations.append_only.baseline import Baseline
from whyso.operations.check import history_rules
from whyso.operations.check.problem import Problem, about, severity

_DAYS_FOR_REVIEW = 14
_REQUIRED_FIELDS = ("Question", "Chosen", "Decided-by", "Justification", "Outcome")


class Base(NamedTuple):
    baselines: Sequence[Baseline]
    is_named: bool  # with --base, the question is whether a branch may be merged

    def is_new(self, entry: Entry) -> bool:
        return all(baseline.is_new(entry) for baseline in self.baselines)


def problems(catalog: Catalog, base: Base) -> Iterator[Problem]:
    yield from _dangling(catalog, base)
    yield from _unnamed_targets(catalog, base)
    yield from _reused_ids(catalog, base)
    yield from _left_staged(catalog) if base.is_named else ()
    yield from _missing_fields(catalog)
    yield from _numbering(catalog)


def rivals(entries: Sequence[Entry], base: Base) -> Iterator[Problem]:
    """`entries` are those in conflict, with the rulings that they go against."""
    new = {entry.id for entry in entries if base.is_new(entry)}
    message = translatable(
        "{entry}, and {others} answer one matter differently. Keep one with `whyso confirm ID`."
    )
    for entry in entries:
        if entry.state == State.CONFLICT:
            others = entry.fields.get("Conflicts with", "").split("; ")
            level = severity(not new.isdisjoint([entry.id, *others]))
            yield about(entry, "rival-successors", level, message, others=", ".join(others))


def waiting(entries: Sequence[Entry], base: Base) -> Iterator[Problem]:
    """`entries` are the escalations and the assumptions, with their dates."""
    limit = (date.today() - timedelta(days=_DAYS_FOR_REVIEW)).isoformat()
    for entry in entries:
        if journal.is_cut_short(entry):
            message = translatable(
                "{entry}, is damaged and may be open. Mend it, or rule on it in `whyso review`."
            )
            yield about(entry, "incomplete", severity(base.is_new(entry)), message)
        if entry.state == State.ESCALATED:
            message = translatable("{entry}, waits for a person: `whyso answer {id} --chosen ... --why ...`.")
            yield about(
                entry, "open-escalation", severity(base.is_named and base.is_new(entry)), message, id=entry.id
            )
        elif entry.date and entry.date < limit[: len(entry.date)]:
            message = translatable("{entry}, has been an open assumption since {date}. Confirm or revise it.")
            yield about(entry, "stale-assumption", "warning", message, date=entry.date)


def lost(entries: Sequence[Entry]) -> Iterator[Problem]:
    """A session is in no commit, and promoted text may be deleted at will, so their loss stops no commit."""
    message = translatable(
        "{entry}, was written, but no worktree, branch or stash has it any more."
        " `whyso restore {id}` puts it back; with `--forget` it lets it go."
    )
    for entry in entries:
        level = severity(entry.layer in (Layer.JOURNAL, Layer.DAILY, Layer.ANNOTATION))
        yield about(entry._replace(line=1), "entry-lost", level, message, id=entry.id)


def _dangling(catalog: Catalog, base: Base) -> Iterator[Problem]:
    dangling = checks.dangling_links(catalog)
    are_all_new = all(base.is_new(entry) for entry, _ in dangling)
    had = set() if are_all_new else history_rules.names_elsewhere(base.baselines[0])
    message = translatable("{entry}, supersedes {names}, but there is no such entry.")
    for entry, missing in dangling:
        names = shorten(", ".join(name.upper() if name[0] == "q" else name for name in missing[:20]), 80)
        is_new = base.is_new(entry) or not had.isdisjoint(missing)
        yield about(entry, "dangling-supersedes", severity(is_new), message, names=names)


def _unnamed_targets(catalog: Catalog, base: Base) -> Iterator[Problem]:
    message = translatable("{entry}, has a Supersedes that names no entry. Start it with an id or a label.")
    for entry in checks.unlinked_with(catalog, "Supersedes"):
        said = entry.fields.get("Supersedes", "").lower().strip("-—–_*`()（）. ")
        if said and not said.startswith(("none", "n/a", "nothing", "无")) and not journal.is_cut_short(entry):
            yield about(entry, "dangling-supersedes", severity(base.is_new(entry)), message)


def _reused_ids(catalog: Catalog, base: Base) -> Iterator[Problem]:
    message = translatable(
        "{entry}, repeats the id at {place} with other text, and is ignored. Give it no id."
    )
    for copy in checks.copies(catalog):
        first = catalog.named(copy.id)[0]
        if canonical(f"{first.choice}\n{first.reason}") != canonical(f"{copy.choice}\n{copy.reason}"):
            yield about(
                copy, "reused-id", severity(base.is_new(copy)), message, place=f"{first.path}:{first.line}"
            )


def _left_staged(catalog: Catalog) -> Iterator[Problem]:
    message = translatable("{entry}, is still staged. Run `whyso merge` and commit.")
    for path in catalog.files():
        if path.lower() == STAGED_JOURNAL.lower():
            yield from (
                about(entry, "left-staged", "error", message) for entry in checks.staged_in(catalog, path)
            )


def _missing_fields(catalog: Catalog) -> Iterator[Problem]:
    message = translatable("{entry}, was cut short, so it has no effect. Record it again.")
    yield from (about(entry, "incomplete", "warning", message) for entry in checks.torn(catalog))
    for entry in checks.lacking_any(catalog, _REQUIRED_FIELDS):
        # whyso itself leaves the reason out where the evidence or a person's word is the reason.
        needed = [name for name in _REQUIRED_FIELDS if name != "Justification" or "Id" not in entry.fields]
        if missing := ", ".join(name for name in needed if name not in entry.fields):
            yield about(
                entry, "missing-field", "warning", translatable("{entry}, has no {names}."), names=missing
            )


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
            message = tr("Q{number} is used twice. Cite these by id.", number=number)
            yield Problem("numbering", "warning", path, line, message)
        elif previous is not None and not previous < number <= previous + skipped + 1:
            message = tr("Q{number} follows Q{previous}.", number=number, previous=previous)
            yield Problem("numbering", "warning", path, line, message)
        seen.add(number)
        previous, skipped = number, 0
