"""`note`: append a verified conclusion to today's log."""

import os
import time
from collections.abc import Sequence
from typing import Any, NamedTuple

from whyso.base import files, sparse
from whyso.base.entries import Entry, new_id
from whyso.base.errors import RefusedError, UsageError
from whyso.base.layout import DAILY_LOGS, DAILY_RULES_PAGE
from whyso.base.messages import tr
from whyso.base.text import one_line, tidy
from whyso.base.vocabulary import Layer, State
from whyso.formats import agent_text, daily, journal, kinds
from whyso.formats.daily import Note
from whyso.index.catalog import Catalog, Filter
from whyso.operations import inputs, staging
from whyso.operations.daily import note_rules, wrap
from whyso.operations.screening import screen
from whyso.operations.second_copy import keeping
from whyso.operations.workspace import Workspace


class Noted(NamedTuple):
    entry: Entry
    advice: list[str]
    is_new: bool
    lines: list[str]  # that close the agent's reply

    @property
    def text(self) -> str:
        written = agent_text.written(self.entry, tr("Noted") if self.is_new else tr("Already noted"))
        advice = [tr("Advice: {advice}", advice=each) for each in self.advice]
        return "\n".join([written, *advice, tr("End your reply with these lines:"), *self.lines])

    def to_json(self) -> dict[str, Any]:
        return {**self.entry.to_json(), "advice": self.advice, "written": self.is_new, "lines": self.lines}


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
    cues: Sequence[str] = (),
    doing: str = "",
) -> Noted:
    """Log a finished task, which is also its end-of-task judgment. `doing` is only for the closing lines."""
    given = Note(topic, conclusion, background, why=why, upgrade=upgrade or "none")
    content = checked(given._replace(**listed(decisions=decisions, next=next, rules=rules, tags=tags)))
    cues, supersedes = [one_line(cue) for cue in inputs.several(cues)], supersedes.strip()
    screen({"cues": cues})
    with files.write_lock(workspace.root), workspace.index.open(() if supersedes else wrap.KINDS) as catalog:
        repeated = _repeated(catalog, content, _corrected(catalog, supersedes).id if supersedes else "")
        if not (entry := repeated):
            meta = {"supersedes": replaced_ids(catalog, supersedes), "cues": journal.as_list(cues)}
            (entry,) = append(workspace, [(content, meta)])
        closing = wrap.finish(workspace, workspace.index.catalog, entry, "", doing, "; ".join(content.next))
    if repeated and set(cues) - set(journal.items_of(repeated.fields.get("Cues", ""))):
        from whyso.operations.annotations.annotate import Annotation, annotate  # it loads git

        annotate(workspace, Annotation(repeated.id, cues))
    return Noted(entry, note_rules.advice(content), not repeated, closing.lines)


def listed(**lists: Sequence[str]) -> dict[str, Any]:
    return {name: tuple(inputs.several(values)) for name, values in lists.items()}


def append(workspace: Workspace, notes: Sequence[tuple[Note, dict[str, str]]]) -> list[Entry]:
    """Write notes, each with its `meta`, at one go. Hold the write lock, with the index open."""
    moment = time.strftime("%Y-%m-%d %H:%M:%S")
    path, ids = staging.daily_file(workspace, moment[:10]), [new_id() for _ in notes]
    settings = workspace.settings
    text = "\n".join(
        daily.render(content, id, moment, chinese=settings.wants_chinese(said_in(content)), **meta)
        for id, (content, meta) in zip(ids, notes, strict=True)
    )
    has_rules = os.path.lexists(f"{workspace.root}/{DAILY_RULES_PAGE}")
    if path.startswith(DAILY_LOGS) and not (has_rules or sparse.withheld(workspace.root, DAILY_RULES_PAGE)):
        files.append(workspace.root, DAILY_RULES_PAGE, daily.RULES_PAGE)
    workspace.index.appended(path, keeping.append(workspace, path, text))
    return [workspace.index.catalog.find(id) for id in ids]


def checked(given: Note) -> Note:
    """A note as it is written, unless it crosses a red line."""
    given = given._replace(topic=tidy(given.topic), conclusion=tidy(given.conclusion))
    given = given._replace(background=tidy(given.background), why=tidy(given.why))
    screen(given._asdict())
    note_rules.enforce(given)
    if not given.topic:
        raise UsageError("Give the note a topic.")
    upgrade = inputs.one_of("upgrade", given.upgrade, daily.UPGRADES)
    tags = (tag.strip("[] ") for tag in one_line(",".join(given.tags)).replace("，", ",").split(","))
    return given._replace(
        topic=one_line(given.topic),
        decisions=tuple(map(one_line, given.decisions)),
        next=tuple(map(one_line, given.next)),
        rules=tuple(map(one_line, given.rules)),
        tags=tuple(dict.fromkeys(filter(None, tags))),
        upgrade=upgrade,
    )


def said_in(content: Note) -> str:
    """The text whose language its labels follow."""
    return f"{content.topic}\n{content.prose}"


def replaced_ids(catalog: Catalog, name: str) -> str:
    """The `supersedes` of a correction to the named note: that one, and any rival that it has."""
    if not name:
        return ""
    target = _corrected(catalog, name)
    live = catalog.live(target)
    if target.state == State.SUPERSEDED:
        raise RefusedError(
            "{id} is already superseded by {later}. Read that one, and correct it instead.",
            id=target.id,
            later=live[-1].id,
        )
    return ", ".join(entry.id for entry in live)


def _corrected(catalog: Catalog, name: str) -> Entry:
    target = catalog.find(name)
    if target.layer == Layer.BACKFILL:
        raise RefusedError(
            "{id} is a draft, and a note corrects only a note. Use `whyso accept` or `whyso dismiss`.",
            id=target.id,
        )
    if target.layer != Layer.DAILY:
        raise RefusedError(
            "{id} is in the {layer} layer, and a note corrects only a note. Use `whyso revise`.",
            id=target.id,
            layer=target.layer,
        )
    return target


def _repeated(catalog: Catalog, content: Note, corrects: str) -> Entry | None:
    """Today's entry in force that says exactly this."""
    today = time.strftime("%Y-%m-%d")
    (expected,) = kinds.DAILY.parse(
        daily.render(content, new_id(), f"{today} 00:00:00", chinese=False), "", 1
    )
    for entry in catalog.on_day(today, Filter([Layer.DAILY], [state for state in State if state.is_current])):
        is_alike = entry.title == expected.title and daily.note_of(entry) == daily.note_of(expected)
        if is_alike and corrects in entry.fields.get("Supersedes", ""):
            return entry
    return None
