"""What a tool call adds to the code: names that are forbidden, ruled out, or only in decisions."""

import os
import re
from typing import NamedTuple

from whyso.base import files, limits
from whyso.base.entries import Entry
from whyso.base.messages import tr
from whyso.base.text import one_line
from whyso.formats import agent_text, code
from whyso.formats.ruled_out import Match, named_in
from whyso.hosts.common.events import Answer, Edit, Event
from whyso.index.catalog import Catalog
from whyso.index.queries import hooks as queries
from whyso.operations import forbidden_names
from whyso.operations.conversation import Conversation
from whyso.operations.history.links import naming
from whyso.operations.hooks import pointers, turns
from whyso.operations.hooks.background_index import JOURNALS, formats_to_check, query_if_ready
from whyso.operations.hooks.edit_text import applied
from whyso.operations.shell import files as shell_files
from whyso.operations.workspace import Workspace

_MOST_READ = 10
_MOST_SEARCHES = 3
_NOT_PROSE = (":!*.md", ":!*.mdx", ":!*.rst", ":!*.adoc")
# A name may be a part of a word, as in `RedisTemplate` and `ioredis`.
_COMPOUND = r"\b(?:[A-Za-z]*[a-z][A-Z]|[A-Z]{3}|(?:a?io|py|lib)[a-z]{3})[A-Za-z]+"
_INNER_NAME = r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|\b(?:a?io|py|lib)"
_LARGEST = limits.MB  # of a larger file, only the edit's own text is read


class CodeChange(NamedTuple):
    """Without comments. The path is empty for packages that a command installs."""

    path: str
    old: str
    new: str
    added: str  # the new lines, without their sentences


def _changes(workspace: Workspace, event: Event) -> list[CodeChange]:
    found = []
    for edit in [*event.edits, *shell_files.added(event.command, event.folder)]:
        path = edit.path and turns.project_path(workspace, edit)
        if (path or not edit.path) and not edit.deletes and not code.is_prose(path):
            old, new = (code.code_in(path, text) for text in _texts(workspace, edit))
            if added := "\n".join(code.added_lines(old, new).values()):
                found.append(CodeChange(path, old, new, code.without_sentences(added)))
    return found


def _texts(workspace: Workspace, edit: Edit) -> tuple[str, str]:
    old, path = "", os.path.join(workspace.folder, edit.path)
    if os.path.isfile(path) and os.path.getsize(path) <= _LARGEST:
        with open(path, "rb") as file:
            old = code.source_text(file.read())
    new = applied(old, edit)
    if new is None:
        old, new = (files.plain_newlines("\n".join(side)) for side in zip(*edit.swaps, strict=True))
    return old[:_LARGEST], new[:_LARGEST]


def name_ruled_out(workspace: Workspace, conversation: Conversation, event: Event) -> Answer | None:
    def look_up(catalog: Catalog) -> list[tuple[Entry, Match]]:
        found = []
        for change in changes:
            governing = naming(workspace, catalog, change.path) if change.path else []
            if named := _ruled_out_in(catalog, governing, change.added):
                old = code.without_sentences(change.old)
                present = {
                    (entry.id, match.option) for entry, match in _ruled_out_in(catalog, governing, old)
                }
                found += [(entry, match) for entry, match in named if (entry.id, match.option) not in present]
        return sorted(found, key=lambda pair: not pair[1].is_listed)

    changes = _changes(workspace, event)
    found = query_if_ready(workspace, look_up, formats_to_check(conversation)) if changes else None
    entries = [agent_text.with_ruled_out(entry, [match.option]) for entry, match in found or ()]
    lead = tr("this change brings in an option that was ruled out. Do without it, or ask a person.")
    return pointers.tell(workspace, conversation, event, lead, entries)


def name_unused(workspace: Workspace, conversation: Conversation, event: Event) -> Answer | None:
    """A name that a decision quotes and no code uses is often one that the decision did away with."""
    names = {
        name
        for change in _changes(workspace, event)
        for name in code.identifiers(change.added) - code.identifiers(change.old)
    }
    if not names:
        return None
    quoting = query_if_ready(workspace, lambda catalog: queries.quoting(catalog, names), JOURNALS) or {}
    new = [name for name in quoting if conversation.tell_once(event.subagent, f"name {name}")]
    name = next((name for name in new[:_MOST_SEARCHES] if not _is_in_code(workspace, name)), "")
    if not name:
        return None
    entries = [
        entry._replace(fields=entry.fields | {"Excerpt": _around(name, entry)}) for entry in quoting[name]
    ]
    lead = tr("this change brings in `{name}`, which these decisions speak of.", name=name)
    return pointers.tell(workspace, conversation, event, lead, entries)


def _is_in_code(workspace: Workspace, name: str) -> bool:
    from whyso.base import git

    search = ("grep", "-I", "--files-with-matches", "--fixed-strings", "-e", name, "--", *_NOT_PROSE)
    return bool(workspace.layout.git_dir) and any(git.lines(workspace.root, *search))


def _around(name: str, entry: Entry) -> str:
    text = one_line(entry.text)
    start = max(0, text.find(name) - 70)
    return f"…{text[start:]}"[:400] if start else text[:400]


def _ruled_out_in(catalog: Catalog, governing: list[Entry], text: str) -> list[tuple[Entry, Match]]:
    """Not every entry has its prose indexed, so that of the decisions on this file is read here."""
    text += "\n" + re.sub(_INNER_NAME, " ", " and ".join(dict.fromkeys(re.findall(_COMPOUND, text))))
    near = [(entry, match) for entry in governing[:_MOST_READ] for match in named_in(entry, text)]
    return catalog.ruling_out(text) + [(entry, match) for entry, match in near if match.is_name]


def deny_forbidden(workspace: Workspace, conversation: Conversation, event: Event) -> Answer | None:
    """It never lets go: other code is always possible, and `check` would fail this."""
    entries = query_if_ready(workspace, lambda catalog: catalog.forbidding(), JOURNALS)
    if not entries:
        return None
    from whyso.operations.stale import renames

    entries = renames.followed(workspace, entries)
    for change in _changes(workspace, event):
        for use in forbidden_names.uses(entries, change.path, change.old, change.new):
            reason = tr(
                "A person has forbidden `{name}` in new code here. Do it without, or escalate with"
                " `{whyso} record ... --supersedes {id}`.",
                name=agent_text.defused(use.name),
                whyso=turns.program(),
                id=use.entry.id,
            )
            return Answer(deny=pointers.with_entries(reason, [use.entry]))
    return None
