"""Denying an edit that would remove or rewrite text in an append-only record."""

import os
from functools import partial

from whyso.base import files, layout, limits
from whyso.base.messages import tr, translatable
from whyso.base.vocabulary import Layer
from whyso.formats import kinds
from whyso.formats.format import Format
from whyso.hosts.common.events import VOICE, Answer, Edit, Event
from whyso.operations.conversation import Conversation
from whyso.operations.hooks import turns
from whyso.operations.hooks.edit_text import applied
from whyso.operations.shell import files as shell_files
from whyso.operations.workspace import Workspace

_MARGIN = 20_000
_SESSIONS = ".memory/clients/"
_RECORD_FILES = (layout.JOURNAL, layout.STAGED_JOURNAL, layout.ANNOTATIONS)
_RECORD_FOLDERS = (layout.TEAM_STAGING, layout.DAILY_LOGS, _SESSIONS, ".devcodex")
_REMEDIES = {
    Layer.JOURNAL: translatable(
        "To change a decision, add an entry: `{whyso} record ... --supersedes ID`, or for a person's ruling"
        " `{whyso} confirm`, `{whyso} revise` or `{whyso} answer`. `{whyso} redact` removes a secret, and"
        " `{whyso} merge` mends a conflict."
    ),
    Layer.ANNOTATION: translatable("Add to it with `{whyso} annotate`."),
    Layer.DAILY: translatable(
        'To correct a note, add one: `{whyso} note "TOPIC" --conclusion "..." --supersedes ID`.'
    ),
    Layer.SESSION: translatable(
        "Add to it with `{whyso} session save`, or finish it with `{whyso} session close`."
    ),
}


def deny_rewrite(workspace: Workspace, conversation: Conversation, event: Event) -> Answer | None:
    destroyed = shell_files.destroyed(event.command, event.folder, partial(_records_below, workspace.root))
    for edit in dict.fromkeys(destroyed) if event.command else event.edits:
        path = turns.project_path(workspace, edit)
        if (kind := _protected_format(path)) and (harm := _harm(workspace, kind, path, edit)):
            remedy = tr(_REMEDIES[kind.layer], whyso=turns.program())
            return turns.denial(conversation, path, f"{harm} {remedy}") or _let_go(conversation, path)
    return None


def _let_go(conversation: Conversation, path: str) -> Answer | None:
    warning = tr(
        "This rewrites {path}, though it was denied before. Tell the person: `{whyso} check` lists what was"
        " changed, and `{whyso} restore` puts back what was lost.",
        path=path,
        whyso=turns.program(),
    )
    return Answer(f"{VOICE} {warning}") if conversation.is_kept else None


def _protected_format(path: str) -> Format | None:
    if _SESSIONS in path:
        return kinds.SESSION
    kind = kinds.format_of(path)
    return kind if kind and kind.append_only else None


def _records_below(root: str, folder: str) -> list[str]:
    """Only the places of records are walked, since the folder may be as large as `node_modules`."""
    if not os.path.isdir(folder):
        return []
    folder = os.path.realpath(folder)
    found = [os.path.join(root, name) for name in {*_RECORD_FILES, layout.journal_name(root)}]
    for place in (os.path.normpath(os.path.join(root, name)) for name in _RECORD_FOLDERS):
        if layout.is_within(folder, place) or layout.is_within(place, folder):
            found += [os.path.join(parent, name) for parent, _, names in os.walk(place) for name in names]
    return sorted(path for path in found if path.endswith(".md") and layout.is_within(folder, path))


def _harm(workspace: Workspace, kind: Format, path: str, edit: Edit) -> str:
    if not os.path.isfile(os.path.join(workspace.root, path)):
        return ""
    old = _at_stake(workspace.root, path, edit)
    new = applied(old, edit) or ""  # hosts match loosely, so an edit that fits nowhere could land anywhere
    if new.startswith(old):
        return ""
    if kind is kinds.SESSION:
        remaining = iter(new.split("\n"))
        is_kept = all(line in remaining for line in old.split("\n") if line.strip())
        return "" if is_kept else tr("{path} is append-only, and this would remove text.", path=path)
    from whyso.formats.agent_text import defused
    from whyso.operations.append_only.compare import first_violation

    # Of a file that would be emptied, the last entries mostly tell enough.
    last_entries = "" if new else old[old.rfind("\n## ", 0, max(0, len(old) - _MARGIN)) + 1 :]
    if not (found := first_violation(path, last_entries, "") or first_violation(path, old, new)):
        return ""
    return tr(
        "{path} is append-only, and this would change what is there ({what}).", path=path, what=defused(found)
    )


def _at_stake(root: str, path: str, edit: Edit) -> str:
    """The file's text; or of a large one, the entries around a small edit."""
    with open(layout.inside(root, path), "rb") as file:
        if os.fstat(file.fileno()).st_size > limits.MB and edit.swaps and not edit.everywhere:
            import mmap

            with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
                olds = [old.encode(errors="replace") for old, _ in edit.swaps]
                starts = [data.find(old) if old else len(data) for old in olds]
                if min(starts) >= 0:
                    start = data.rfind(b"\n## ", 0, max(0, min(starts) - _MARGIN)) + 1
                    end = data.find(b"\n## ", max(starts) + max(map(len, olds)) + _MARGIN)
                    return files.plain_newlines(files.decode(data[start : end + 1 or None], path))
    return files.read(root, path, limits.FILE_BYTES)
