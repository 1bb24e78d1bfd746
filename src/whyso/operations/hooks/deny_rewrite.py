"""Denying an edit that would remove or rewrite text in an append-only record."""

import mmap
import os

from whyso.base import files, layout, limits
from whyso.base.vocabulary import Layer
from whyso.formats import kinds
from whyso.formats.format import Format
from whyso.hosts.common.events import Answer, Edit, Event
from whyso.operations.conversation import Conversation
from whyso.operations.hooks import shell_writes, turns
from whyso.operations.workspace import Workspace

_MARGIN = 20_000
_SESSIONS = ".memory/clients/"
_REMEDIES = {
    Layer.JOURNAL: "To change a decision, add an entry: `{0} record ... --supersedes ID`, or for a person's"
    " ruling `{0} confirm`, `{0} revise` or `{0} answer`. `{0} redact` removes a secret, and `{0} merge`"
    " mends a conflict.",
    Layer.DAILY: 'To correct a note, add one: `{0} note "TOPIC" --conclusion "..." --supersedes ID`.',
    Layer.SESSION: "Add to it with `{0} session save`, or finish it with `{0} session close`.",
}


def deny_rewrite(workspace: Workspace, conversation: Conversation, event: Event) -> Answer | None:
    overwritten = shell_writes.overwritten(event.command, workspace.folder)
    for edit in [*event.edits, *(Edit(path, deletes=True) for path in overwritten)]:
        path = turns.project_path(workspace, edit)
        kind = kinds.SESSION if _SESSIONS in path else kinds.format_of(path)
        is_protected = kind and (kind.append_only or kind is kinds.SESSION)
        if kind and is_protected and (harm := _harm(workspace, kind, path, edit)):
            remedy = _REMEDIES[kind.layer].format(turns.program())
            return turns.denial(conversation, path, f"{path} is append-only, and {harm}. {remedy}")
    return None


def _harm(workspace: Workspace, kind: Format, path: str, edit: Edit) -> str:
    if not os.path.isfile(os.path.join(workspace.root, path)):
        return ""
    old = _at_stake(workspace.root, path, edit)
    new = _after(old, edit)
    if new.startswith(old):
        return ""
    if kind is kinds.SESSION:
        remaining = iter(new.split("\n"))
        is_kept = all(line in remaining for line in old.split("\n") if line.strip())
        return "" if is_kept else "this would remove text"
    from whyso.formats.agent_text import defused
    from whyso.operations.append_only.compare import first_violation

    found = first_violation(path, old, new)
    return f"this would change what is there ({defused(found)})" if found else ""


def _at_stake(root: str, path: str, edit: Edit) -> str:
    """The file's text; or of a large one, the entries around a small edit."""
    with open(layout.inside(root, path), "rb") as file:
        if os.fstat(file.fileno()).st_size > limits.MB and edit.swaps and not edit.everywhere:
            with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
                olds = [old.encode(errors="replace") for old, _ in edit.swaps]
                starts = [data.find(old) if old else len(data) for old in olds]
                if min(starts) >= 0:
                    start = data.rfind(b"\n## ", 0, max(0, min(starts) - _MARGIN)) + 1
                    end = data.find(b"\n## ", max(starts) + max(map(len, olds)) + _MARGIN)
                    return files.plain_newlines(files.decode(data[start : end + 1 or None], path))
    return files.read(root, path, limits.FILE_BYTES)


def _after(text: str, edit: Edit) -> str:
    if edit.deletes:
        return ""
    if edit.content is not None:
        return files.plain_newlines(edit.content)
    for swap in edit.swaps:
        old, new = map(files.plain_newlines, swap)
        if not old:
            text = text.removesuffix("\n") + "\n" + new
        elif old in text:
            text = text.replace(old, new, -1 if edit.everywhere else 1)
        elif old.strip() in text:
            text = text.replace(old.strip(), new.strip(), 1)
        elif old.strip() not in new:
            return ""  # hosts match loosely, so it could land anywhere
    return text
