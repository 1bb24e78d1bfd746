"""Answering one event. A behaviour that fails is reported and skipped, and the others still run."""

import os
import time
from collections.abc import Callable, Iterator

from whyso import hosts
from whyso.base import files
from whyso.base.errors import BusyError, UnreadableError, WhysoError
from whyso.base.layout import SETTINGS
from whyso.base.locks import Lock
from whyso.hosts.common.events import Answer, Edit, Event
from whyso.operations.conversation import Conversation, file_of
from whyso.operations.hooks import turns
from whyso.operations.shell import files as shell_files
from whyso.operations.workspace import Workspace

Behaviour = Callable[[Workspace, Conversation, Event], Answer | None]
Step = tuple[str, Behaviour]  # with the setting that turns it off
Report = Callable[[Exception], object]

_TWIN_SECONDS = 5
_LOCK_SECONDS = 2


def respond(workspace: Workspace, event: Event, report: Report) -> Answer:
    event = _with_files(workspace, event)
    try:
        with Lock(file_of(workspace.root, event.session, "lock"), _LOCK_SECONDS):
            conversation = Conversation.of(workspace.root, event.session)
            is_twin = _is_twin(conversation, event)
            answer = Answer() if is_twin else _run(workspace, conversation, event, report)
            conversation.store()
            return answer
    except (OSError, UnreadableError, BusyError) as error:
        report(error)
        return _run(workspace, Conversation(), event, report)


def _with_files(workspace: Workspace, event: Event) -> Event:
    """With the files that a shell command reads or has written."""
    folder = os.path.realpath(event.folder) if event.folder else workspace.folder
    if event.kind == "after":
        written = map(Edit, shell_files.written(event.command, folder))
        return event._replace(folder=folder, edits=[*event.edits, *written])
    return event._replace(folder=folder, reads=[*event.reads, *shell_files.read(event.command, folder)])


def _behaviours(conversation: Conversation, event: Event) -> Iterator[Step]:
    """In order. A module is loaded only when it has work, since most events need few of them."""
    match event.kind:
        case "start":
            from whyso.operations.hooks import briefing, pointers

            yield from [("", turns.begin), ("briefing", briefing.brief), ("mention", pointers.forget)]
        case "prompt":
            from whyso.operations.hooks import auto_summary, relevant_decisions

            yield from [("session", auto_summary.open_round), ("", turns.begin_turn)]
            if conversation.owes_briefing:
                from whyso.operations.hooks import briefing

                yield "briefing", briefing.brief_if_owed
            yield "prompt", relevant_decisions.for_prompt
        case "before":
            yield from _before_tool(event)
        case "after":
            yield from _after_tool(conversation, event)
        case "reply":
            yield "", turns.note_reply
        case "compacting":
            from whyso.operations.hooks import pointers

            yield from [("", turns.owe_briefing), ("mention", pointers.forget)]
        case "stop":
            from whyso.operations.hooks import auto_summary, reminder

            yield from [("", reminder.note_unseen_work), ("stop", reminder.remind)]
            yield from [("session", auto_summary.close_round), ("", turns.end_turn), ("", _move_in_copies)]
        case "end":
            from whyso.operations.hooks import auto_summary

            yield from [("session", auto_summary.close), ("", turns.end)]


def _before_tool(event: Event) -> Iterator[Step]:
    """What may deny comes before what informs, which is said only once."""
    yield "", turns.expect_edits
    if event.edits or shell_files.may_destroy(event.command, event.folder):
        from whyso.operations.hooks import deny_rewrite

        yield "protect", deny_rewrite.deny_rewrite
    if event.edits:
        from whyso.operations.hooks import auto_summary

        yield "pause", auto_summary.deny_while_paused
    if event.command:
        from whyso.operations.hooks import floor

        yield "floor", floor.stop_command
    if event.questions or (event.can_ask and _calls_whyso(event, "answer", "revise", "confirm", "human")):
        from whyso.operations.hooks import answers

        yield "answers", answers.before_question if event.questions else answers.confirm_relayed
    if event.edits or any(shell_files.added(event.command, event.folder)):
        from whyso.operations.hooks import added_code

        yield "protect", added_code.deny_forbidden
        yield from [("mention", added_code.name_ruled_out), ("mention", added_code.name_unused)]
    yield from _for_files(event) if event.edits or event.reads else ()


def _after_tool(conversation: Conversation, event: Event) -> Iterator[Step]:
    yield "", turns.note_work
    if event.edits and not conversation.turn_files.items() <= conversation.noted.items():
        from whyso.operations.hooks import auto_summary

        yield "session", auto_summary.note_files
    if _calls_whyso(event, "record", "note"):
        yield "", _note_recording
    if event.questions or event.plan_approved:
        from whyso.operations.hooks import answers

        yield "answers", answers.after_question if event.questions else answers.after_plan
    is_untold = event.edits and (event.command or not hosts.named(event.agent).hears_before_tools)
    yield from _for_files(event) if is_untold or event.reads else ()


def _for_files(event: Event) -> Iterator[Step]:
    if event.edits:
        from whyso.operations.hooks import relevant_decisions

        yield "mention", relevant_decisions.for_files
    else:
        from whyso.operations.hooks import watch_list

        yield "mention", watch_list.for_reads


def _note_recording(workspace: Workspace, conversation: Conversation, event: Event) -> None:
    conversation.recorded_at = [*conversation.recorded_at[-100:], time.time()]


def _move_in_copies(workspace: Workspace, conversation: Conversation, event: Event) -> None:
    """Second copies that a sandboxed shell left in the temporary folder would not outlast a reboot."""
    from whyso.operations.second_copy.store import ENTRIES, Copies

    Copies(workspace.layout, ENTRIES).names()


def _calls_whyso(event: Event, *words: str) -> bool:
    """A cheap test: whether the call may be to whyso, with one of these words."""
    call = f"{event.tool} {event.command} {event.arguments.get('by', '')}"
    return "whyso" in call and any(word in call for word in words)


def _run(workspace: Workspace, conversation: Conversation, event: Event, report: Report) -> Answer:
    turned_off = _turned_off(workspace, conversation, report)
    if event.kind == "prompt" and not conversation.agent and hosts.named(event.agent).may_skip_start:
        conversation.owes_briefing = True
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
    joined = Answer(*("\n".join(filter(None, parts)) for parts in zip(*answers, strict=True)))
    return _when_heard(conversation, event, joined)


def _turned_off(workspace: Workspace, conversation: Conversation, report: Report) -> list[str]:
    """The settings are parsed again only once they change, since the TOML parser is slow to import."""
    fingerprint = files.fingerprints(workspace.root, [SETTINGS]).get(SETTINGS, 0)
    if not fingerprint or fingerprint != conversation.settings_fingerprint:
        try:
            conversation.hooks_off = sorted(workspace.settings.hooks_off)
        except WhysoError as error:
            report(error)
            return ["session"]  # of all that they may have turned off, only this stores the user's words
        conversation.settings_fingerprint = fingerprint
    return conversation.hooks_off


def _when_heard(conversation: Conversation, event: Event, answer: Answer) -> Answer:
    """Some hosts drop whatever is said before a tool runs, so it is held until after."""
    if event.kind not in ("before", "after") or hosts.named(event.agent).hears_before_tools:
        return answer
    context = f"{conversation.held.pop(event.subagent, '')}\n{answer.context}".strip()
    if event.kind == "before" and context:
        conversation.held[event.subagent], context = context, ""
    return answer._replace(context=context)


def _is_twin(conversation: Conversation, event: Event) -> bool:
    """A plugin and a project's settings, or Cursor's and Claude Code's, may each deliver the same event."""
    sender, when = conversation.senders.get(event.kind, ("", 0.0))
    if sender != event.sender and time.time() - when < _TWIN_SECONDS:
        return True
    conversation.senders[event.kind] = (event.sender, time.time())
    return False
