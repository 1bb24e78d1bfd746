"""The code that a tool call would add, and denying it when it uses a name that a person has forbidden."""

import os
from typing import NamedTuple

from whyso.base import files, limits
from whyso.base.entries import Entry
from whyso.base.messages import tr
from whyso.formats import agent_text, code
from whyso.formats.ruled_out import Match, named_in
from whyso.hosts.common.events import VOICE, Answer, Edit, Event
from whyso.index.catalog import Catalog
from whyso.operations import forbidden_names
from whyso.operations.conversation import Conversation
from whyso.operations.hooks import turns
from whyso.operations.hooks.background_index import JOURNALS, query_if_ready
from whyso.operations.hooks.edit_text import applied
from whyso.operations.shell import files as shell_files
from whyso.operations.workspace import Workspace

_MOST_READ = 10
_LARGEST = limits.MB  # of a larger file, only the edit's own text is read


class CodeChange(NamedTuple):
    """Without comments. The path is empty for packages that a command installs."""

    path: str
    old: str
    new: str


def changes(workspace: Workspace, event: Event) -> list[CodeChange]:
    found = []
    for edit in [*event.edits, *shell_files.added(event.command, event.folder)]:
        path = edit.path and turns.project_path(workspace, edit)
        if (path or not edit.path) and not edit.deletes and not code.is_prose(path):
            found.append(CodeChange(path, *(code.code_in(path, text) for text in _texts(workspace, edit))))
    return found


def _texts(workspace: Workspace, edit: Edit) -> tuple[str, str]:
    old, path = "", os.path.join(workspace.folder, edit.path)
    if os.path.isfile(path) and os.path.getsize(path) <= _LARGEST:
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            old = file.read()
    new = applied(old, edit)
    if new is None:
        old, new = (files.plain_newlines("\n".join(side)) for side in zip(*edit.swaps, strict=True))
    return old[:_LARGEST], new[:_LARGEST]


def ruled_out(workspace: Workspace, catalog: Catalog, event: Event, governing: list[Entry]) -> list[Entry]:
    """The entries that ruled out something that the call brings in, each set to lead with it."""
    found = []
    for change in changes(workspace, event):
        added = "\n".join(code.added_lines(change.old, change.new).values())
        if named := _ruled_out_in(catalog, governing, added):
            present = {
                (entry.id, match.option) for entry, match in _ruled_out_in(catalog, governing, change.old)
            }
            found += [(entry, match) for entry, match in named if (entry.id, match.option) not in present]
    found.sort(key=lambda pair: not pair[1].is_listed)
    return [agent_text.with_ruled_out(entry, [match.option]) for entry, match in found]


def _ruled_out_in(catalog: Catalog, governing: list[Entry], text: str) -> list[tuple[Entry, Match]]:
    """Not every entry has its prose indexed, so that of the decisions on this file is read here."""
    text = code.without_sentences(text)
    near = [(entry, match) for entry in governing[:_MOST_READ] for match in named_in(entry, text)]
    return catalog.ruling_out(text) + [(entry, match) for entry, match in near if match.is_name]


def deny_forbidden(workspace: Workspace, conversation: Conversation, event: Event) -> Answer | None:
    """It never lets go: other code is always possible, and `check` would fail this."""
    entries = query_if_ready(workspace, lambda catalog: catalog.forbidding(), JOURNALS)
    for change in changes(workspace, event) if entries else ():
        for use in forbidden_names.uses(entries or [], *change):
            reason = tr(
                "A person has forbidden `{name}` in new code here. Do it without, or escalate with"
                " `{whyso} record ... --supersedes {id}`.",
                name=agent_text.defused(use.name),
                whyso=turns.program(),
                id=use.entry.id,
            )
            return Answer(deny=f"{VOICE} {reason}\n{agent_text.frame(agent_text.brief(use.entry, 160))}")
    return None
