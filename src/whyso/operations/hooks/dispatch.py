"""Answering one event. A behaviour that fails is reported and skipped, and the others still run."""

import time
from collections.abc import Callable, Iterator

from whyso.base.errors import BusyError, UnreadableError, WhysoError
from whyso.base.locks import Lock
from whyso.hosts.common.events import Answer, Edit, Event
from whyso.operations.conversation import Conversation, file_of
from whyso.operations.hooks import deny_rewrite, shell_writes, turns
from whyso.operations.workspace import Workspace

Behaviour = Callable[[Workspace, Conversation, Event], Answer | None]
Report = Callable[[Exception], object]

_TWIN_SECONDS = 5
_LOCK_SECONDS = 2


def respond(workspace: Workspace, event: Event, report: Report) -> Answer:
    if event.kind == "after" and event.command:
        event = event._replace(edits=[*map(Edit, shell_writes.written(event.command, workspace.folder))])
    try:
        with Lock(file_of(workspace.root, event.session, "lock"), _LOCK_SECONDS):
            conversation = Conversation.of(workspace.root, event.session)
            is_twin = _is_twin(conversation, event)
            answer = Answer() if is_twin else _run(workspace, conversation, event, report)
            conversation.store()
            return answer
    except (OSError, UnreadableError, BusyError) as error:
        report(error)
        return Answer(context=_run(workspace, Conversation(), event, report).context)


def _behaviours(conversation: Conversation, event: Event) -> Iterator[tuple[str, Behaviour]]:
    """In order, each with the setting that turns it off. A slow module loads only when it has work."""
    if event.kind in ("prompt", "stop", "end") or event.edits:
        from whyso.operations.hooks import auto_summary, relevant_decisions
    if event.kind == "start" or conversation.owes_briefing:
        from whyso.operations.hooks import briefing
    match event.kind:
        case "start":
            yield from [("", turns.begin), ("briefing", briefing.brief)]
        case "prompt":
            yield from [("session", auto_summary.open_round), ("", turns.begin_turn)]
            if conversation.owes_briefing:
                yield "briefing", briefing.brief_if_owed
            yield "prompt", relevant_decisions.for_prompt
        case "before":
            yield "protect", deny_rewrite.deny_rewrite
            if event.edits:
                yield from [("pause", auto_summary.deny_while_paused), ("", turns.expect_edits)]
        case "after":
            yield "", turns.note_work
            if event.edits:
                yield "session", auto_summary.note_files
        case "reply":
            yield "", turns.note_reply
        case "compacting":
            yield "", turns.owe_briefing
        case "stop":
            yield from [("stop", turns.remind), ("session", auto_summary.close_round), ("", turns.end_turn)]
        case "end":
            yield from [("session", auto_summary.close), ("", turns.end)]
    if event.edits:
        yield "mention", relevant_decisions.for_files


def _run(workspace: Workspace, conversation: Conversation, event: Event, report: Report) -> Answer:
    try:
        turned_off = workspace.settings.hooks_off
    except WhysoError as error:
        # Of all that the settings may have been turning off, only this one stores the user's words.
        report(error)
        turned_off = frozenset(["session"])
    conversation.agent, conversation.has_ended = event.agent, False
    conversation.keeps_summary = "session" not in turned_off
    answers = []
    for setting, behaviour in _behaviours(conversation, event):
        try:
            if setting not in turned_off and (answer := behaviour(workspace, conversation, event)):
                if answer.deny:
                    return answer
                answers.append(answer)
        except Exception as error:
            report(error)
    return Answer(*("\n".join(filter(None, parts)) for parts in zip(*answers, strict=True)))


def _is_twin(conversation: Conversation, event: Event) -> bool:
    """A plugin and a project's settings, or Cursor's and Claude Code's, may each deliver the same event."""
    sender, when = conversation.senders.get(event.kind, ("", 0.0))
    if sender != event.sender and time.time() - when < _TWIN_SECONDS:
        return True
    conversation.senders[event.kind] = (event.sender, time.time())
    return False
