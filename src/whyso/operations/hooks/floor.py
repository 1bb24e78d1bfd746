"""Stopping a shell command that runs a floor risk, or that waits for a person, until a person allows it."""

from typing import TYPE_CHECKING

from whyso.base.errors import WhysoError
from whyso.base.messages import tr, translatable
from whyso.hosts.common.events import VOICE, Answer, Event
from whyso.operations.conversation import Conversation
from whyso.operations.hooks import turns, watch_list
from whyso.operations.shell import risk_words, risks
from whyso.operations.shell.script import Command, commands
from whyso.operations.workspace import Workspace

if TYPE_CHECKING:
    from whyso.base.entries import Entry

_DANGERS = {
    risk_words.DATA_LOSS: translatable("This command may destroy data for good."),
    risk_words.SPEND: translatable("This command may spend money."),
    risk_words.SEND: translatable("This command may send or publish something that cannot be called back."),
    risk_words.BREAKS_OTHERS: translatable("This command may break what other people rely on."),
}


def stop_command(workspace: Workspace, conversation: Conversation, event: Event) -> Answer | None:
    found = commands(event.command, event.folder)
    risky = {command: risk for command in found if (risk := risks.risk_of_command(command, workspace.root))}
    acting = [command for command in found if command in risky or not risks.only_looks(command)]
    ruled = {}
    try:
        if risky or (acting and watch_list.may_be_quoted(workspace, acting)):
            from whyso.operations.hooks.command_rulings import standings

            ruled = standings(workspace, event.command, acting, risky)
    except (WhysoError, OSError):
        if not risky:  # else go on, since an approval that cannot be read is none
            raise
    for command, entry, is_approval in ruled.values():
        if entry.state.stops_work:
            return _stop(event, tr("This command waits for a person's answer to an escalation."), entry)
        if not is_approval and (command in risky or _must_stop(conversation, event, [command])):
            return _stop(event, tr("A person ruled on this command, and did not approve it."), entry)
    unruled = [command for command in risky if command not in ruled]
    if not unruled or not _must_stop(conversation, event, unruled):
        return None
    risk = risky[unruled[0]]
    danger = f"{VOICE} {tr(_DANGERS[risk])}"
    return Answer(ask=danger) if event.can_ask else Answer(deny=f"{danger} {_how_to_escalate(risk)}")


def _must_stop(conversation: Conversation, event: Event, stopped: list[Command]) -> bool:
    """A host that can ask does so every time. Elsewhere the agent is denied once."""
    matter = f"stopped {[(command.words, command.input, command.folder) for command in stopped]}"
    return event.can_ask or conversation.tell_once(event.subagent, matter)


def _stop(event: Event, reason: str, entry: "Entry") -> Answer:
    from whyso.formats.agent_text import brief
    from whyso.operations.hooks.pointers import with_entries

    if event.can_ask:
        return Answer(ask=f"{VOICE} {reason}\n{brief(entry, 160)}")
    advice = tr("Do not run it, or do the same another way. Ask the person.")
    return Answer(deny=with_entries(f"{reason} {advice}", [entry]))


def _how_to_escalate(risk: str) -> str:
    # Single quotes, since a shell would run what stands in backticks or `$(...)` inside double ones.
    return tr(
        "If the person asked for exactly this, run it again. Otherwise escalate, and ask them:"
        " `{whyso} record 'May I run: COMMAND?' --chosen 'COMMAND' --why 'REASON'"
        " --irreversible --risk {risk}`.",
        whyso=turns.program(),
        risk=risk,
    )
