"""`wrap`: the explicit judgment at the end of a task, as the lines that close the agent's reply."""

from typing import Any, NamedTuple

from whyso.base import secrets
from whyso.base.entries import Entry
from whyso.base.errors import Parameter, RefusedError, UsageError
from whyso.base.text import shorten, tidy
from whyso.base.vocabulary import OWN_LAYERS, State
from whyso.operations.daily import judgment
from whyso.operations.workspace import Workspace

_ENGLISH = "Logged: {path}:{line} — {topic} ({id})|Not logged: {}|In progress: {}|Next: {}|nothing".split("|")
_CHINESE = "已记录：{path}:{line} — {topic}（{id}）|未记录：{}|进行中：{}|下一步：{}|无".split("|")
_LONGEST_LINE = 500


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
    skip, doing, next = (shorten(secrets.mask(tidy(text)), _LONGEST_LINE) for text in (skip, doing, next))
    if bool(logged.strip()) == bool(skip):
        raise UsageError(
            "Give either {logged} ID, for the entry that you wrote, or {skip} REASON.",
            logged=Parameter("logged"),
            skip=Parameter("skip"),
        )
    entry = None if skip else _logged(workspace, logged)
    is_in_chinese = workspace.settings.wants_chinese(f"{entry.title if entry else skip} {doing} {next}")
    logged_line, skipped_line, doing_line, next_line, nothing = _CHINESE if is_in_chinese else _ENGLISH
    if entry:
        first = logged_line.format(path=entry.path, line=entry.line, topic=entry.title, id=entry.id)
    else:
        first = skipped_line.format(skip)
    judgment.mark(workspace)
    return Wrapped(entry, [first, doing_line.format(doing or nothing), next_line.format(next or nothing)])


def _logged(workspace: Workspace, name: str) -> Entry:
    with workspace.index.open() as catalog:
        entry = catalog.find(name)
    if entry.layer not in OWN_LAYERS or entry.state == State.INCOMPLETE:
        raise RefusedError(
            f"{entry.id} is no whole daily or journal entry. Write one with `whyso note` first."
        )
    if entry.state == State.SUPERSEDED:
        raise RefusedError(f"{entry.id} is superseded by {entry.fields['Superseded by']}. Name that one.")
    return entry
