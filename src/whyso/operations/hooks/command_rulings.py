"""What the journal says of a shell command: that it waits for a person, or what they ruled."""

from collections.abc import Collection, Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple

from whyso.base.entries import Entry
from whyso.base.vocabulary import State
from whyso.index.catalog import Catalog
from whyso.index.queries import hooks as queries
from whyso.operations.hooks.background_index import JOURNALS, query_if_ready
from whyso.operations.shell import quotes
from whyso.operations.shell.script import Command
from whyso.operations.workspace import Workspace

_MOST_APPROVED = 20  # in one script; any more count as not approved


class Standing(NamedTuple):
    command: Command
    entry: Entry  # an open escalation, or a ruling
    is_approval: bool = False


def standings(
    workspace: Workspace, script: str, given: list[Command], risky: Collection[Command]
) -> dict[Command, Standing]:
    """In any local worktree. An open escalation prevails, and otherwise the latest ruling."""
    look_up = partial(_standings, script, given, risky)
    found = [
        standing
        for worktree in [workspace, *workspace.other_worktrees()]
        for standing in query_if_ready(worktree, lambda catalog: list(look_up(catalog)), JOURNALS) or ()
    ]
    if len(found) > 1:
        from whyso.operations.hooks.pointers import written_at

        # A worktree that is behind still has open what another has closed.
        closed = {link.name for each in found for link in each.entry.links if each.entry.is_binding}
        found = [each for each in found if each.entry.id not in closed]
        found.sort(
            key=lambda each: (each.entry.state == State.ESCALATED, written_at(each.entry), each.entry.line)
        )
    return {standing.command: standing for standing in found}


def _standings(
    script: str, given: list[Command], risky: Collection[Command], catalog: Catalog
) -> Iterator[Standing]:
    ruled = []
    for escalation in queries.escalations(catalog):
        for command in quotes.quoted_in(escalation, given):
            latest = escalation if escalation.state == State.ESCALATED else catalog.in_force(escalation)
            if latest.state == State.ESCALATED:
                yield Standing(command, latest)
            elif latest.is_binding:
                ruled.append((command, latest))
    yield from (Standing(command, ruling, _approves(ruling, script, command)) for command, ruling in ruled)
    for command in islice(risky, _MOST_APPROVED):
        decisions = queries.decisions_with(catalog, command.program)
        yield from (Standing(command, each, True) for each in decisions if _approves(each, script, command))


def _approves(ruling: Entry, script: str, command: Command) -> bool:
    from whyso.operations.journal.approval import approves

    return ruling.by_person and any(
        approves(ruling, text) for text in {script, *command.texts, " ".join(command.words)}
    )
