"""`note`: append a verified conclusion to today's log."""

import os
import time
from collections.abc import Sequence
from typing import Any, NamedTuple

from whyso.base import files
from whyso.base.entries import Entry, new_id
from whyso.base.errors import RefusedError, UsageError
from whyso.base.layout import DAILY_LOGS, DAILY_RULES_PAGE
from whyso.base.text import one_line, tidy
from whyso.base.vocabulary import Layer, State
from whyso.formats import daily, kinds
from whyso.formats.daily import Note
from whyso.index.catalog import Catalog, Filter
from whyso.operations import inputs, staging
from whyso.operations.daily import judgment, note_rules
from whyso.operations.workspace import Workspace

_DAILY_KINDS = ("daily", "staged")


class Noted(NamedTuple):
    entry: Entry
    advice: list[str]
    is_new: bool

    def to_json(self) -> dict[str, Any]:
        return {**self.entry.to_json(), "advice": self.advice, "written": self.is_new}


def note(
    workspace: Workspace,
    topic: str,
    *,
    conclusion: str = "",
    background: str = "",
    decisions: Sequence[str] = (),
    why: str = "",
    next: Sequence[str] = (),
    rules: Sequence[str] = (),
    tags: Sequence[str] = (),
    upgrade: str = "none",
    supersedes: str = "",
) -> Noted:
    """Log a finished task or a clear decision. A correction names the entry that it `supersedes`."""
    given = Note(topic, conclusion, background, why=why, upgrade=upgrade or "none")
    given = given._replace(**listed(decisions=decisions, next=next, rules=rules, tags=tags))
    noted = enter(workspace, given, supersedes=supersedes.strip())
    judgment.mark(workspace)
    return noted


def listed(**lists: Sequence[str]) -> dict[str, Any]:
    return {name: tuple(inputs.several(values)) for name, values in lists.items()}


def enter(workspace: Workspace, given: Note, *, supersedes: str = "", accepts: str = "") -> Noted:
    """Check a note and append it, unless it is a retry. `accepts` is the id of the draft behind it."""
    given = given._replace(topic=tidy(given.topic), conclusion=tidy(given.conclusion))
    given = given._replace(background=tidy(given.background), why=tidy(given.why))
    inputs.screen(given._asdict())
    advice = note_rules.enforce(given)
    content = _as_written(given)
    moment = time.strftime("%Y-%m-%d %H:%M:%S")
    with (
        files.write_lock(workspace.root),
        workspace.index.open(() if supersedes or accepts else _DAILY_KINDS) as catalog,
    ):
        target = _corrected(catalog, supersedes) if supersedes else None
        meta = {"supersedes": target.id if target else "", "accepts": accepts}
        if repeated := _repeated(catalog, content, moment[:10], meta):
            return Noted(repeated, advice, is_new=False)
        if target:
            meta["supersedes"] = ", ".join(entry.id for entry in _replaced_with(catalog, target))
        identity, path = new_id(), staging.daily_file(workspace, moment[:10])
        text = daily.render(content, identity, moment, chinese=wants_chinese(workspace, content), **meta)
        if path.startswith(DAILY_LOGS) and not os.path.lexists(f"{workspace.root}/{DAILY_RULES_PAGE}"):
            files.append(workspace.root, DAILY_RULES_PAGE, daily.RULES_PAGE)
        workspace.index.appended(path, files.append(workspace.root, path, text))
        return Noted(workspace.index.catalog.find(identity), advice, is_new=True)


def _as_written(given: Note) -> Note:
    if not given.topic:
        raise UsageError("Give the note a topic.")
    upgrade = inputs.one_of("upgrade", given.upgrade, [each.lower() for each in daily.UPGRADES])
    tags = (tag.strip("[] ") for tag in one_line(",".join(given.tags)).replace("，", ",").split(","))
    return given._replace(
        topic=one_line(given.topic),
        decisions=tuple(map(one_line, given.decisions)),
        next=tuple(map(one_line, given.next)),
        rules=tuple(map(one_line, given.rules)),
        tags=tuple(dict.fromkeys(filter(None, tags))),
        upgrade=upgrade if upgrade == "none" else upgrade.upper(),
    )


def wants_chinese(workspace: Workspace, content: Note) -> bool:
    return workspace.settings.wants_chinese(f"{content.topic}\n{content.prose}")


def _corrected(catalog: Catalog, name: str) -> Entry:
    target = catalog.find(name)
    if target.layer != Layer.DAILY:
        remedy = "`whyso accept` or `whyso dismiss`" if target.layer == Layer.BACKFILL else "`whyso revise`"
        raise RefusedError(
            f"{target.id} is in the {target.layer} layer, and a note corrects only a note. Use {remedy}."
        )
    return target


def _replaced_with(catalog: Catalog, target: Entry) -> list[Entry]:
    live = catalog.live(target)
    if target.state == State.SUPERSEDED:
        raise RefusedError(
            f"{target.id} is already superseded by {live[-1].id}. Read that one, and correct it instead."
        )
    return live


def _repeated(catalog: Catalog, content: Note, date: str, meta: dict[str, str]) -> Entry | None:
    """Today's entry in force that says exactly this."""
    expected = kinds.DAILY.parse(daily.render(content, new_id(), f"{date} 00:00:00", chinese=False), "", 1)[0]
    for entry in catalog.on_day(date, Filter([Layer.DAILY], [state for state in State if state.is_current])):
        is_linked_alike = all(
            name in entry.fields.get(field.capitalize(), "") for field, name in meta.items()
        )
        if (
            is_linked_alike
            and entry.title == expected.title
            and daily.note_of(entry) == daily.note_of(expected)
        ):
            return entry
    return None
