"""Following a conversation's turns, and the work done in them."""

import os
import re
import shlex
import sys
import time
from collections import Counter

from whyso.base import layout
from whyso.base.git_state import committed_since
from whyso.base.programs import on_path
from whyso.hosts.common.events import VOICE, Answer, Edit, Event
from whyso.operations import callers
from whyso.operations.conversation import Conversation, forget_old
from whyso.operations.daily import judgment
from whyso.operations.workspace import Workspace

_MOST_DENIALS = 3
_OWN_FILES = (layout.JOURNAL, layout.STAGED_JOURNAL, layout.DAILY_LOGS, ".whyso/", ".memory/", ".devcodex/")
_COMMIT = r"(?:^|[;&|\n(] *)git (?:-\S+ (?:\S+ )?){0,5}commit\b"
_JUDGING = r"whyso\b[^\n;&|]{0,300}? (?:note|wrap) "
_KEPT_COMMANDS = 300
_MANY_LINES = 1_000


def program() -> str:
    """How the agent's shell can start whyso."""
    if on_path("whyso"):
        return "whyso"
    python = f'"{sys.executable}"' if os.name == "nt" else shlex.quote(sys.executable)
    return f"{python} -P -m whyso"


def project_path(workspace: Workspace, edit: Edit) -> str:
    """The edited file from the root; empty if it lies elsewhere."""
    path = os.path.realpath(os.path.join(workspace.folder, edit.path))
    return workspace.layout.relative(path) if layout.is_within(workspace.root, path) else ""


def work_files(workspace: Workspace, event: Event) -> dict[str, Edit]:
    """The event's edits by path, without those to whyso's own records."""
    paths = {project_path(workspace, edit): edit for edit in event.edits}
    return {path: edit for path, edit in paths.items() if is_work(path)}


def is_work(path: str) -> bool:
    return bool(path) and not path.startswith(_OWN_FILES)


def denial(conversation: Conversation, matter: str, reason: str) -> Answer | None:
    """Deny, but let go after a few tries in one turn: a hook must never trap a session."""
    conversation.denials[matter] = conversation.denials.get(matter, 0) + 1
    may_deny = conversation.is_kept and conversation.denials[matter] <= _MOST_DENIALS
    return Answer(deny=f"{VOICE} {reason}") if may_deny else None


def begin(workspace: Workspace, conversation: Conversation, event: Event) -> None:
    if conversation.is_kept:
        forget_old(workspace.root)
    if not conversation.turn_began:
        begin_turn(workspace, conversation, event)


def begin_turn(workspace: Workspace, conversation: Conversation, event: Event) -> None:
    conversation.turn_began, conversation.turn_log_size = time.time(), _git_log_size(workspace)
    conversation.denials, conversation.asks, conversation.command_began = {}, 0, time.time()
    if conversation.settled_log_size < 0:
        settle(workspace, conversation)
    callers.follow(workspace, event)


def expect_edits(workspace: Workspace, conversation: Conversation, event: Event) -> None:
    callers.follow(workspace, event)
    if event.command:
        conversation.command_began = time.time()
    for path in work_files(workspace, event):
        conversation.existed.setdefault(path, os.path.exists(os.path.join(workspace.root, path)))


def note_work(workspace: Workspace, conversation: Conversation, event: Event) -> None:
    if not conversation.turn_began:
        begin_turn(workspace, conversation, event)
    callers.follow(workspace, event)
    if event.command:
        earlier = conversation.command_times[-_KEPT_COMMANDS:]
        conversation.command_times = [*earlier, [conversation.command_began, time.time()]]
    elif event.failed:
        return  # a command that fails may have done part of its work, but an edit has not
    for path, edit in work_files(workspace, event).items():
        was_there = conversation.existed.get(path, True)
        conversation.turn_files[path] = "deleted" if edit.deletes else "changed" if was_there else "new"
        conversation.unjudged[path], conversation.has_ever_worked = time.time(), True
        conversation.unjudged_lines += _lines_changed(edit)
    if "commit" in event.command and not event.failed and re.search(_COMMIT, event.command):
        conversation.has_committed = True
    if event.tool in ("whyso_wrap", "whyso_note") or (
        "whyso" in event.command and re.search(_JUDGING, event.command)
    ):
        judgment.claim(workspace, event.session)
    if event.tool in ("whyso_wrap", "whyso_note"):
        judgment.mark(workspace, event.session)


def _lines_changed(edit: Edit) -> int:
    """As far as the call shows. Git is asked at the end of the turn about what a command changed."""
    if edit.deletes:
        return _MANY_LINES
    lines = (edit.content or "").count("\n") + (edit.content is not None)
    for old, new in edit.swaps:
        before, after = Counter(old.splitlines()), Counter(new.splitlines())
        lines += max((before - after).total(), (after - before).total(), 1)
    return lines


def note_reply(workspace: Workspace, conversation: Conversation, event: Event) -> None:
    from whyso.formats.session.escaping import words

    conversation.reply = words(event.text, 500)


def owe_briefing(workspace: Workspace, conversation: Conversation, event: Event) -> None:
    """Cursor sends no start after a compaction, so the briefing goes with the next prompt."""
    conversation.owes_briefing = True


def end_turn(workspace: Workspace, conversation: Conversation, event: Event) -> None:
    conversation.turn_files, conversation.has_committed, conversation.command_times = {}, False, []
    conversation.turn_log_size = _git_log_size(workspace)


def end(workspace: Workspace, conversation: Conversation, event: Event) -> None:
    conversation.has_ended = True


def settle(workspace: Workspace, conversation: Conversation) -> None:
    conversation.unjudged, conversation.unjudged_lines, conversation.has_committed = {}, 0, False
    conversation.settled_at, conversation.settled_log_size = time.time(), _git_log_size(workspace)


def _git_log_size(workspace: Workspace) -> int:
    return committed_since(workspace.layout.git_dir, -1)[1]
