"""The session summary keeping itself, with no turn of the model."""

from whyso.base.messages import tr
from whyso.formats.session.escaping import words
from whyso.hosts.common.events import VOICE, Answer, Event
from whyso.operations.conversation import Conversation
from whyso.operations.hooks import turns
from whyso.operations.sessions import store, update
from whyso.operations.sessions.length_guard import Guard
from whyso.operations.workspace import Workspace

_KEPT_WORDS = 500


def open_round(workspace: Workspace, conversation: Conversation, event: Event) -> Answer | None:
    if not conversation.is_kept or not event.text:
        return None
    _follow_move(workspace, conversation, event)
    _add_round(workspace, conversation, "")  # the last turn was interrupted, if it is still open
    guard = _status(workspace, conversation.summary) if conversation.summary else None
    conversation.prompt = words(event.text, _KEPT_WORDS)
    if not guard or not guard.is_open:
        conversation.summary = update.start(workspace, event.agent, summary=conversation.prompt).id
    elif guard.advice:
        return Answer(f"{VOICE} {guard.advice} {_how_to_save(conversation)}")
    return None


def note_files(workspace: Workspace, conversation: Conversation, event: Event) -> None:
    """At once, not at the end of the turn: an agent that is cut off never gets there."""
    _follow_move(workspace, conversation, event)
    edited = turns.work_files(workspace, event)  # a failed edit is not among the turn's files
    changed = {path: how for path, how in conversation.turn_files.items() if path in edited}
    if conversation.summary and not changed.items() <= conversation.noted.items():
        update.save(workspace, conversation.summary, files=_absolute(workspace, changed), automatic=True)
        conversation.noted |= changed


def deny_while_paused(workspace: Workspace, conversation: Conversation, event: Event) -> Answer | None:
    if not conversation.summary or not turns.work_files(workspace, event):
        return None
    guard = update.status(workspace, conversation.summary)
    if not guard or not guard.paused:
        return None
    return turns.denial(conversation, "pause", f"{guard.advice} {_how_to_save(conversation)}")


def close_round(workspace: Workspace, conversation: Conversation, event: Event) -> None:
    _follow_move(workspace, conversation, event)
    is_forgotten = conversation.is_kept and not (conversation.summary or event.subagent)
    if is_forgotten and event.text and workspace.layout.git_dir:
        # `git clean` has removed the conversation's state in mid-turn. The reply is still worth its round.
        conversation.prompt = "—"
        conversation.summary = update.start(workspace, event.agent).id
    _add_round(workspace, conversation, event.text)


def close(workspace: Workspace, conversation: Conversation, event: Event) -> None:
    if conversation.summary:
        _add_round(workspace, conversation, "")
        identity, conversation.summary, conversation.noted = conversation.summary, "", {}
        if update.status(workspace, identity):
            update.close(workspace, identity)


def _status(workspace: Workspace, identity: str) -> Guard | None:
    """Also of a session whose file `git clean` has removed, which taking its lock puts back."""
    if guard := update.status(workspace, identity):
        return guard
    session = store.session_id(identity)
    with store.Store(workspace).locked(store.daily_file(session), store.index_file(session.agent)):
        return update.status(workspace, identity)


def _follow_move(workspace: Workspace, conversation: Conversation, event: Event) -> None:
    """An agent that has moved to a worktree goes on with the summary, and the round, that it began."""
    if workspace.layout.is_linked_worktree and not (conversation.summary or event.subagent):
        earlier = Conversation.of(workspace.layout.main_root, event.session)
        conversation.summary = earlier.summary
        if earlier.prompt:
            conversation.prompt, earlier.prompt = earlier.prompt, ""
            earlier.store()


def _add_round(workspace: Workspace, conversation: Conversation, reply: str) -> None:
    prompt, reply = conversation.prompt, reply or conversation.reply or "—"
    conversation.prompt = conversation.reply = ""
    if prompt and conversation.summary and _status(workspace, conversation.summary):
        changed = _absolute(workspace, conversation.turn_files)
        update.add_round(
            workspace, conversation.summary, user=prompt, did=reply, files=changed, automatic=True
        )


def _absolute(workspace: Workspace, changes: dict[str, str]) -> dict[str, str]:
    """Ours start from the root, and a session takes relative paths to start from the agent's folder."""
    return {f"{workspace.root}/{path}": change for path, change in changes.items()}


def _how_to_save(conversation: Conversation) -> str:
    return tr(
        'Save with `{whyso} session save "{id}" --summary "..." --followup "..."`, or the `save` tool.',
        whyso=turns.program(),
        id=conversation.summary,
    )
