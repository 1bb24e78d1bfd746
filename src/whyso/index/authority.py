"""Who may change what: the limits on an agent's links, however they were written.

Only a person takes a binding entry out of force, and only a person takes a matter out of the queue.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from whyso.base.entries import Entry
from whyso.base.vocabulary import OWN_LAYERS, Layer, State

Pair = tuple[int, int]  # the rows of an entry and of one that links to it


def is_by_agent(new: Entry, old: Entry) -> bool:
    """An unsigned ADR or log entry is taken as people's, unless it goes against whyso's own records."""
    if new.by_person or new.is_binding:
        return False
    return new.layer in OWN_LAYERS or "Decided-by" in new.fields or old.layer not in (Layer.LOG, Layer.ADR)


def retracted(entries: Mapping[int, Entry], retractions: Iterable[Pair], ruled_on: set[int]) -> list[Pair]:
    """The retractions that hold. An agent may retract only its own entry, with no person involved in it."""
    return [
        (row, retraction)
        for row, retraction in retractions
        if entries[retraction].by_person or (may_agent_retract(entries[row]) and row not in ruled_on)
    ]


def may_agent_retract(entry: Entry) -> bool:
    return entry.layer in OWN_LAYERS and not (entry.by_person or entry.is_binding or entry.state.stops_work)


def capped_states(
    entries: Mapping[int, Entry], agents_links: Iterable[Pair], binding: set[int]
) -> dict[int, State]:
    """An agent's successor to a binding entry is an escalation, and to an assumption an assumption."""
    by_agent = defaultdict(list)
    for old, new in agents_links:
        by_agent[old].append(new)
    assumed = [row for row in by_agent if entries[row].state == State.ASSUMED and row not in binding]
    capped = {row: State.ASSUMED for row in reached(assumed, by_agent) if entries[row].state.is_in_force}
    return capped | dict.fromkeys(reached(binding, by_agent) - binding, State.ESCALATED)


def reached(start: Iterable[int], steps: Mapping[int, list[int]]) -> set[int]:
    """The rows that are one or more steps from any at the start."""
    found: set[int] = set()
    frontier = list(start)
    while frontier:
        new = set(steps.get(frontier.pop(), ())) - found
        found |= new
        frontier += new
    return found
