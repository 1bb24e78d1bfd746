"""Answering one event. A behaviour that fails is reported and skipped, and the others still run."""

import time
from collections.abc import Callable
from functools import partial
from importlib import import_module

from whyso.base.errors import BusyError, UnreadableError, WhysoError
from whyso.base.locks import Lock
from whyso.hosts.common.events import Answer, Edit, Event
from whyso.operations.conversation import Conversation, file_of
from whyso.operations.workspace import Workspace

Behaviour = Callable[[Workspace, Conversation, Event], Answer | None]

# For each event, in order: the setting that turns it off, the module and the function. A module is imported
# only when it runs, since most events need few of them.
_BEHAVIOURS = {
    "start": [("", "turns", "begin"), ("briefing", "briefing", "brief")],
    "prompt": [
        ("session", "auto_summary", "open_round"),
        ("", "turns", "begin_turn"),
        ("briefing", "briefing", "brief_if_owed"),
        ("prompt", "relevant_decisions", "for_prompt"),
    ],
    "before": [
        ("protect", "deny_rewrite", "deny_rewrite"),
        ("pause", "auto_summary", "deny_while_paused"),
        ("", "turns", "expect_edits"),
        ("mention", "relevant_decisions", "before_edit"),
    ],
    "after": [
        ("", "turns", "note_work"),
        ("session", "auto_summary", "note_files"),
        ("mention", "relevant_decisions", "after_edit"),
    ],
    "reply": [("", "turns", "note_reply")],
    "compacting": [("", "turns", "expect_amnesia")],
    "stop": [
        ("stop", "turns", "remind"),
        ("session", "auto_summary", "close_round"),
        ("", "turns", "end_turn"),
    ],
    "end": [("session", "auto_summary", "close"), ("", "turns", "end")],
}
_TWIN_SECONDS = 5
_LOCK_SECONDS = 2


def respond(workspace: Workspace, event: Event, report: Callable[[Exception], object]) -> Answer:
    if event.kind == "after" and event.command:
        from whyso.operations.hooks.shell_writes import written

        event = event._replace(edits=[Edit(path) for path in written(event.command, workspace.folder)])
    run = partial(_run, workspace, event, report)
    try:
        with Lock(file_of(workspace.root, event.session, "lock"), _LOCK_SECONDS):
            conversation = Conversation.of(workspace.root, event.session)
            answer = Answer() if _is_twin(conversation, event) else run(conversation)
            conversation.store()
            return answer
    except (OSError, UnreadableError, BusyError) as error:
        report(error)
        return Answer(context=run(Conversation()).context)


def _run(
    workspace: Workspace, event: Event, report: Callable[[Exception], object], conversation: Conversation
) -> Answer:
    try:
        turned_off = workspace.settings.hooks_off
    except WhysoError as error:
        # Of all that the settings may have been turning off, only this one stores the user's words.
        report(error)
        turned_off = frozenset(["session"])
    conversation.agent, conversation.has_ended = event.agent, False
    conversation.keeps_summary = "session" not in turned_off
    answers = []
    for setting, module, function in _BEHAVIOURS[event.kind]:
        try:
            if setting not in turned_off:
                behaviour: Behaviour = getattr(import_module(f"{__package__}.{module}"), function)
                answers.append(behaviour(workspace, conversation, event) or Answer())
        except Exception as error:
            report(error)
        if answers and answers[-1].deny:
            return answers[-1]
    return Answer(*("\n".join(filter(None, parts)) for parts in zip(*answers, strict=True)))


def _is_twin(conversation: Conversation, event: Event) -> bool:
    """A plugin and a project's settings, or Cursor's and Claude Code's, may each deliver the same event."""
    sender, when = conversation.senders.get(event.kind, ("", 0.0))
    if sender != event.sender and time.time() - when < _TWIN_SECONDS:
        return True
    conversation.senders[event.kind] = (event.sender, time.time())
    return False
