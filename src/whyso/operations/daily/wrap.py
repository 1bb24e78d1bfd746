"""`wrap`: the explicit judgment at the end of a task, as the lines that close the agent's reply."""

from datetime import date, timedelta
from typing import Any, NamedTuple

from whyso.base import secrets
from whyso.base.entries import Entry
from whyso.base.errors import Parameter, RefusedError, UsageError
from whyso.base.messages import tr
from whyso.base.text import shorten, tidy
from whyso.base.vocabulary import OPEN_STATES, OWN_LAYERS, State
from whyso.formats import agent_text
from whyso.index.catalog import Catalog, Filter
from whyso.operations.daily import judgment
from whyso.operations.workspace import Workspace

KINDS = ("journal", "staged", "annotations", "daily")  # the files that the closing lines draw on
_LONGEST_LINE = 500
_MOST_LISTED = 8


class Wrapped(NamedTuple):
    entry: Entry | None  # None when nothing was logged
    lines: list[str]

    def to_json(self) -> dict[str, Any]:
        logged = self.entry and self.entry.to_json()
        return {"logged": logged, "lines": self.lines, "text": "\n".join(self.lines)}


def wrap(
    workspace: Workspace, *, logged: str = "", skip: str = "", doing: str = "", next: str = ""
) -> Wrapped:
    """Give the id of the entry that was `logged`, or the reason to `skip` logging."""
    if bool(logged.strip()) == bool(tidy(skip)):
        raise UsageError(
            "Give either {logged} ID, for the entry that you wrote, or {skip} REASON.",
            logged=Parameter("logged"),
            skip=Parameter("skip"),
        )
    with workspace.index.open(() if logged.strip() else KINDS) as catalog:
        entry = _logged(catalog, logged) if logged.strip() else None
        return finish(workspace, catalog, entry, skip, doing, next)


def finish(
    workspace: Workspace, catalog: Catalog, entry: Entry | None, skip: str, doing: str, next: str
) -> Wrapped:
    """Mark the judgment as made, and word it in the language of what the agent wrote."""
    skip, doing, next = (shorten(secrets.mask(tidy(text)), _LONGEST_LINE) for text in (skip, doing, next))
    with workspace.speaking(f"{entry.title if entry else skip} {doing} {next}"):
        if entry:
            place = {"path": entry.path, "line": entry.line}
            first = tr("Logged: {path}:{line} — {topic} ({id})", **place, topic=entry.title, id=entry.id)
        else:
            first = tr("Not logged: {reason}", reason=skip)
        lines = [
            first,
            tr("In progress: {work}", work=doing or tr("nothing")),
            tr("Next: {work}", work=next or tr("nothing")),
            *_handoff_list(catalog),
        ]
    judgment.mark(workspace)
    return Wrapped(entry, [agent_text.defused(line) for line in lines])


def _handoff_list(catalog: Catalog) -> list[str]:
    """What has been left for a person since yesterday, the most urgent first; and how much else waits."""
    since = (date.today() - timedelta(days=1)).isoformat()
    recent = [
        each
        for state in OPEN_STATES
        for each in catalog.newest(Filter((), [state], since=since), _MOST_LISTED)
    ]
    lines = []
    for entry in recent[:_MOST_LISTED]:
        said = {"question": shorten(entry.title, 120), "id": entry.id}
        if entry.state.stops_work:
            lines.append(tr("Needs your decision: {question} ({id})", **said))
        else:
            lines.append(
                tr("Assumed: {question} → {choice} ({id})", **said, choice=shorten(entry.choice, 120))
            )
    if rest := catalog.count(Filter(states=OPEN_STATES)) - len(lines):
        lines.append(tr("Others waiting in `whyso review`: {count}", count=rest))
    return lines


def _logged(catalog: Catalog, name: str) -> Entry:
    entry = catalog.find(name)
    if entry.layer not in OWN_LAYERS or entry.state == State.INCOMPLETE:
        raise RefusedError(
            "{id} is no whole daily or journal entry. Write one with `whyso note` first.", id=entry.id
        )
    if entry.state == State.SUPERSEDED:
        raise RefusedError(
            "{id} is superseded by {later}. Name that one.", id=entry.id, later=entry.fields["Superseded by"]
        )
    return entry
