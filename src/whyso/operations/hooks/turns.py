"""Following a conversation's turns and work, and asking for the end-of-task judgment when it is missing."""

import os
import re
import shlex
import sys
import time

from whyso.base import layout
from whyso.base.git_state import committed_since
from whyso.base.programs import on_path
from whyso.hosts.common.events import VOICE, Answer, Edit, Event
from whyso.operations.conversation import Conversation, forget_old
from whyso.operations.daily import judgment
from whyso.operations.workspace import Workspace

_FILES_TO_ASK_AGAIN = 3
_MOST_ASKS_IN_A_TURN = 3
_MOST_DENIALS = 3
_OWN_FILES = (layout.JOURNAL, layout.STAGED_JOURNAL, layout.DAILY_LOGS, ".whyso/", ".memory/", ".devcodex/")
_COMMIT = r"(?:^|[;&|\n(] *)git (?:-\S+ (?:\S+ )?){0,5}commit\b"
_REMINDER = (
    "{voice} work was done, and no end-of-task judgment was made. If it reached a lasting conclusion,"
    ' log that with `{whyso} note "TOPIC" --conclusion "..."` and run `{whyso} wrap --logged ID`; if not, run'
    ' `{whyso} wrap --skip "REASON"`. End your reply with its lines, and with any assumptions and escalations'
    " that `{whyso} handoff` lists."
)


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
    return {path: edit for path, edit in paths.items() if path and not path.startswith(_OWN_FILES)}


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
    conversation.denials, conversation.asks = {}, 0
    if conversation.settled_log_size < 0:
        _settle(workspace, conversation)


def expect_edits(workspace: Workspace, conversation: Conversation, event: Event) -> None:
    for path in work_files(workspace, event):
        conversation.existed.setdefault(path, os.path.exists(os.path.join(workspace.root, path)))


def note_work(workspace: Workspace, conversation: Conversation, event: Event) -> None:
    if not conversation.turn_began:
        begin_turn(workspace, conversation, event)
    for path, edit in work_files(workspace, event).items():
        was_there = conversation.existed.get(path, True)
        conversation.turn_files[path] = "deleted" if edit.deletes else "changed" if was_there else "new"
        conversation.unjudged[path], conversation.has_ever_worked = time.time(), True
    if "commit" in event.command and re.search(_COMMIT, event.command):
        conversation.has_committed = True
    if "whyso" in event.tool and event.tool.endswith(("wrap", "note")):
        judgment.mark(workspace, event.session)


def note_reply(workspace: Workspace, conversation: Conversation, event: Event) -> None:
    from whyso.formats.session.escaping import words

    conversation.reply = words(event.text, 500)


def owe_briefing(workspace: Workspace, conversation: Conversation, event: Event) -> None:
    """Cursor sends no start after a compaction, so the briefing goes with the next prompt."""
    conversation.owes_briefing = True


def remind(workspace: Workspace, conversation: Conversation, event: Event) -> Answer | None:
    judged_at = judgment.last_made(workspace, event.session) if conversation.is_kept else time.time()
    later_files = sum(changed_at > judged_at for changed_at in conversation.unjudged.values())
    if judged_at > conversation.settled_at and later_files < _FILES_TO_ASK_AGAIN:
        _settle(workspace, conversation)
        return None
    # Git's log also has what a person commits meanwhile, which is no work of an agent that only talks.
    git_dir = workspace.layout.git_dir
    is_logged = conversation.has_ever_worked and committed_since(git_dir, conversation.turn_log_size)[0]
    has_just_committed = conversation.has_committed or is_logged
    if not (conversation.turn_files or has_just_committed):
        return None
    has_committed = has_just_committed or committed_since(git_dir, conversation.settled_log_size)[0]
    has_grown = len(conversation.unjudged) >= _FILES_TO_ASK_AGAIN
    is_due = not conversation.was_reminded or has_committed or has_grown
    if not (is_due and event.may_continue and conversation.asks < _MOST_ASKS_IN_A_TURN):
        return None
    conversation.asks += 1
    conversation.was_reminded = True
    _settle(workspace, conversation)
    return Answer(followup=_REMINDER.format(voice=VOICE, whyso=program()))


def end_turn(workspace: Workspace, conversation: Conversation, event: Event) -> None:
    conversation.turn_files, conversation.has_committed = {}, False
    conversation.turn_log_size = _git_log_size(workspace)


def end(workspace: Workspace, conversation: Conversation, event: Event) -> None:
    conversation.has_ended = True


def _settle(workspace: Workspace, conversation: Conversation) -> None:
    conversation.unjudged, conversation.has_committed = {}, False
    conversation.settled_at, conversation.settled_log_size = time.time(), _git_log_size(workspace)


def _git_log_size(workspace: Workspace) -> int:
    return committed_since(workspace.layout.git_dir, -1)[1]
