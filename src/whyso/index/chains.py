"""The state of each entry in a chain, computed from what the entries claim and how they link."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from whyso.base.entries import (
    ACCEPTS,
    AMENDED_BY,
    AMENDS,
    DISMISSES,
    FOLLOWS,
    RESTATES,
    RETRACTS,
    SUPERSEDED_BY,
    SUPERSEDES,
    Entry,
)
from whyso.base.text import folded
from whyso.base.vocabulary import OWN_LAYERS, Layer, State
from whyso.formats import choices
from whyso.index import authority

_SAME_EFFECT = {SUPERSEDED_BY: SUPERSEDES, ACCEPTS: SUPERSEDES, AMENDED_BY: AMENDS}
_CONFIRMING_WORDS = ("confirmed", "confirm ", "keep", "approved", "确认", "已确认", "保持", "维持")
_MOST_RIVALS_NAMED = 20

Edge = tuple[int, str, int]  # the entry that links, the kind of link, and its target


class Standing(NamedTuple):
    state: State
    head: int  # the entry that a search shows for this one: itself, or the one in force
    remarks: dict[str, str]  # fields that other entries give it


def standings(
    entries: Mapping[int, Entry], edges: Iterable[Edge], ruled: Iterable[Edge] = ()
) -> dict[int, Standing]:
    """`entries` are whole chains, oldest first, with the states that they claim.

    `ruled` are the edges that a person added to an entry, whoever wrote it.
    """
    return _Chains(entries, edges, {(target, row) for row, _, target in ruled}).standings()


def matter_of(entry: Entry) -> tuple[str, str]:
    """Journal entries with the same question and context answer one matter, linked or not."""
    return folded(entry.fields.get("Question", entry.id)), folded(entry.fields.get("Context", ""))


def confirms(new: Entry, old: Entry) -> bool:
    """Whether a person's entry approves the one that it supersedes. Its reason word is no guide."""
    if not new.by_person or old.state == State.ESCALATED:
        return False
    if choices.is_choice_of(old, new.choice):
        return bool(new.choice)
    choice = folded(new.choice).lstrip("*")
    if "Id" in new.fields:  # whyso repeats the choice, so "Keep ten minutes" is a revision
        return choice.replace(" —", ":").partition(":")[0] == "confirmed"
    turns_away = choice.startswith("keep") and (" instead." in choice[:200] or " instead," in choice[:200])
    return choice.startswith(_CONFIRMING_WORDS) and not (turns_away or choice.endswith(" instead"))


class _Chains:
    def __init__(
        self, entries: Mapping[int, Entry], edges: Iterable[Edge], ruled: set[authority.Pair]
    ) -> None:
        self.entries, self.ruled = entries, ruled
        self.age = {row: position for position, row in enumerate(entries)}
        self.remarks: dict[int, dict[str, dict[str, None]]] = defaultdict(lambda: defaultdict(dict))
        self.states = {row: entry.state for row, entry in entries.items()}
        self.heads = {row: row for row in entries}
        self.successors: dict[int, list[int]] = defaultdict(list)
        self.links: dict[str, list[authority.Pair]] = defaultdict(list)  # (older, newer) by kind
        said: dict[authority.Pair, str] = {}
        for row, kind, target in edges:
            if kind != DISMISSES and not self.entries[row].state.has_effect:
                continue
            if kind in (SUPERSEDED_BY, AMENDED_BY):
                # The older entry knows best how much of it is left.
                if said.get((row, target)) != SUPERSEDED_BY:
                    said[row, target] = kind
            else:
                said.setdefault((target, row), kind)
        for pair, kind in said.items():
            self.links[_SAME_EFFECT.get(kind, kind)].append(pair)

    def standings(self) -> dict[int, Standing]:
        self._retract()
        reopenings = self._link_successors(self._limit_agents())
        self._follow_successors()
        for old, new in reopenings:
            self._remark(self.heads[old], "Reopened by", self.entries[self.heads[new]].id)
        self._mark_amended()
        self._weigh_repeated_questions()
        self._attach_side_entries()
        return {row: Standing(self.states[row], self.heads[row], self._remarks(row)) for row in self.entries}

    def _remarks(self, row: int) -> dict[str, str]:
        return {name: "; ".join(values) for name, values in self.remarks.get(row, {}).items()}

    def _remark(self, row: int, name: str, value: str) -> None:
        self.remarks[row][name][value] = None  # an ordered set

    def _is_agents(self, old: int, new: int) -> bool:
        return (old, new) not in self.ruled and authority.is_by_agent(self.entries[new], self.entries[old])

    def _retract(self) -> None:
        """A retracted entry changes no other, so what it replaced is in force again."""
        entries, links = self.entries, self.links
        ruled_on = {old for old, new in (*links[SUPERSEDES], *links[AMENDS]) if entries[new].by_person}
        ruled_on |= {new for _, new in self.ruled}
        ruled_on |= {source for source, copy in links[RESTATES] if entries[copy].is_binding}
        for row, retraction in authority.retracted(entries, links[RETRACTS], ruled_on):
            self.states[row] = State.RETRACTED
            self._remark(row, "Retracted", f"{entries[retraction].date}: {entries[retraction].reason}")
        for kind in (SUPERSEDES, AMENDS):
            links[kind] = [pair for pair in links[kind] if State.RETRACTED not in map(self.states.get, pair)]

    def _limit_agents(self) -> set[int]:
        """Cap the states of agents' successors, and give the binding rows."""
        entries, links = self.entries, self.links
        binding = {row for row, entry in entries.items() if entry.is_binding}
        binding |= {old for old, new in links[SUPERSEDES] if confirms(entries[new], entries[old])}
        for source, copy in links[RESTATES]:
            if copy in binding and self.states[source].is_in_force:
                binding.add(source)
                self._remark(source, "Ratified by", entries[copy].id)
        changes = [pair for pair in (*links[SUPERSEDES], *links[AMENDS]) if self._is_agents(*pair)]
        for row, state in authority.capped_states(entries, changes, binding).items():
            self.states[row] = state
            if state == State.ESCALATED and entries[row].state != state and entries[row].choice:
                self._remark(row, "Proposed", entries[row].choice)
        return binding

    def _link_successors(self, binding: set[int]) -> list[authority.Pair]:
        """Gives the links that wait for an answer: an agent's question does not unsettle a ruling."""
        entries, states = self.entries, self.states
        waiting = {row for row in entries if states[row] == State.ESCALATED}
        pairs = [
            (old, new)
            for old, new in self.links[SUPERSEDES]
            if old not in waiting or new in waiting or not self._is_agents(old, new)
        ]
        predecessors: dict[int, list[int]] = defaultdict(list)
        confirmed: dict[int, set[str]] = defaultdict(set)
        for old, new in pairs:
            predecessors[new].append(old)
            if confirms(entries[new], entries[old]):
                confirmed[new].add(matter_of(entries[old])[0])
        unanswered = waiting - authority.reached(entries.keys() - waiting, predecessors)
        reopenings = []
        for old, new in pairs:
            is_ruling = old in binding or entries[old].layer != Layer.JOURNAL
            if new in unanswered and is_ruling and old not in waiting:
                reopenings.append((old, new))
            elif len(confirmed[new]) > 1 and confirms(entries[new], entries[old]):
                # One approval of many decisions stands in for none of them.
                states[old] = State.CONFIRMED
                self._remark(old, "Confirmed by", entries[new].id)
            else:
                self.successors[old].append(new)
        for source, copy in self.links[RESTATES]:
            if entries[copy].layer == Layer.ADR and source not in self.successors:
                self.successors[source] += self.successors.get(copy, [])
        return reopenings

    def _newest_first(self) -> list[int]:
        """Each entry after its successors. In a loop, the links that point back in time are dropped."""
        sorter = TopologicalSorter({row: self.successors.get(row, ()) for row in self.entries})
        with suppress(CycleError):
            sorter.prepare()
        order: list[int] = []
        while ready := sorter.get_ready():
            order += ready
            sorter.done(*ready)
        looped = self.entries.keys() - set(order)
        for old in looped:
            newer = self.successors[old]
            newer[:] = [new for new in newer if new not in looped or self.age[new] > self.age[old]]
        return order + sorted(looped, key=self.age.__getitem__, reverse=True)

    def _follow_successors(self) -> None:
        entries, states, heads = self.entries, self.states, self.heads
        live: dict[int, set[int]] = {}
        for row in self._newest_first():
            newer = self.successors.get(row)
            if not newer:
                live[row] = {row}
                continue
            live[row] = live[newer[0]] if len(newer) == 1 else set().union(*(live[new] for new in newer))
            heads[row] = max(live[row], key=self._precedence)
            stands = all(
                confirms(entries[new], entries[row]) and states[new] != State.SUPERSEDED for new in newer
            )
            states[row] = State.CONFIRMED if stands else State.SUPERSEDED
            # ADRs and logs name the direct successor, as their authors do.
            named = (
                heads[row] if stands or entries[row].layer in OWN_LAYERS else max(newer, key=self._precedence)
            )
            self._remark(row, "Confirmed by" if stands else "Superseded by", entries[named].id)
            self._pass_on(entries[row], heads[row], stands=stands, is_direct=heads[row] in newer)
            # An ADR is often split in two on purpose.
            rivals = [each for each in live[row] if entries[each].layer in OWN_LAYERS] if newer[1:] else []
            if rivals and not self._weigh_rivals(rivals):
                heads.update(dict.fromkeys(rivals, max(rivals, key=self._precedence)))

    def _precedence(self, row: int) -> tuple[bool, int]:
        return self.entries[row].is_binding, self.age[row]

    def _pass_on(self, old: Entry, head: int, *, stands: bool, is_direct: bool) -> None:
        """Tell the entry in force what a person saw when they ruled."""
        ruling = self.entries[head]
        if stands and old.reason not in ruling.reason:
            self._remark(head, "Original justification", old.reason)
        if stands and old.choice != ruling.choice:
            self._remark(head, "Original choice", old.choice)
        if old.state == State.ESCALATED and ruling.by_person:
            self._remark(head, "Answers", old.id)
            if "Risk" in old.fields and "Risk" not in ruling.fields:
                self._remark(head, "Risk", old.fields["Risk"])
            proposed = old.fields.get("Proposed", ruling.choice)
            if is_direct and proposed != ruling.choice and choices.is_yes(ruling.choice):
                self._remark(head, "Original choice", proposed)

    def _choice(self, row: int) -> str:
        return choices.plain(self._remarks(row).get("Original choice") or self.entries[row].choice)

    def _weigh_rivals(self, rows: list[int]) -> bool:
        """Put live answers that differ in conflict, and say whether any wait. No ruling yields to agents."""
        entries = self.entries
        questions = [row for row in rows if self.states[row] == State.ESCALATED]
        answers = sorted(set(rows) - set(questions), key=self.age.__getitem__)
        for row in answers[-_MOST_RIVALS_NAMED:]:
            for question in questions[:_MOST_RIVALS_NAMED]:
                self._remark(row, "Reopened by", entries[question].id)
        chosen = {row: self._choice(row) for row in answers}
        if len(set(chosen.values())) <= 1:
            return bool(questions)
        rulings = {row for row in answers if entries[row].is_binding}
        are_agreed = len({chosen[row] for row in rulings}) == 1
        for row in answers:
            if not (are_agreed and row in rulings):
                self.states[row] = State.CONFLICT
            for other in answers[-_MOST_RIVALS_NAMED:]:
                if other != row:
                    self._remark(row, "Conflicts with", entries[other].id)
        return True

    def _weigh_repeated_questions(self) -> None:
        """Two branches may each answer a question, and neither names the other's entry."""
        by_matter = defaultdict(list)
        for row, entry in self.entries.items():
            is_live = self.states[row].is_in_force or self.states[row] == State.CONFLICT
            is_whole = self.heads[row] == row and "Amended by" not in self.remarks.get(row, ())
            if is_live and is_whole and entry.layer == Layer.JOURNAL and entry.listed and entry.choice:
                by_matter[matter_of(entry)].append(row)
        for rows in by_matter.values():
            if len(rows) > 1:
                self._weigh_rivals(rows)

    def _mark_amended(self) -> None:
        states, heads = self.states, self.heads
        for old, new in self.links[AMENDS]:
            if states[heads[new]] == State.ESCALATED:
                continue
            for row in {old, heads[old]} if states[old] == State.CONFIRMED else {old}:
                self._remark(row, "Amended by", self.entries[heads[new]].id)
                reviewed = states[row] == State.ASSUMED and self.entries[new].by_person
                if reviewed or (states[row] in (State.APPLIED, State.CONFIRMED) and heads[row] == row):
                    states[row] = State.AMENDED

    def _attach_side_entries(self) -> None:
        entries, states, heads = self.entries, self.states, self.heads
        for draft, dismissal in self.links[DISMISSES]:
            if states[draft] == State.DRAFT:
                states[draft] = State.REJECTED
            heads[dismissal] = heads[draft]
        for row, retraction in self.links[RETRACTS]:
            heads[retraction] = heads[row]
        for decision, follow_up in sorted(self.links[FOLLOWS], key=lambda pair: self.age[pair[1]]):
            heads[follow_up] = heads[decision]
            observed = f"{entries[follow_up].date}: {entries[follow_up].fields.get('Result', '')}"
            for row in {decision, heads[decision]} if states[decision] == State.CONFIRMED else {decision}:
                self._remark(row, "Observed", observed)
        for source, copy in sorted(self.links[RESTATES], key=lambda pair: entries[pair[1]].path):
            is_stale = states[source] in (State.SUPERSEDED, State.RETRACTED)
            for row in {source} if is_stale else {source, heads[source]}:
                self._remark(row, "Promoted to", entries[copy].path)
            if is_stale:
                self._remark(heads[source], "Makes stale", f"{entries[copy].path} ({entries[copy].title})")
                successor = f" → {entries[heads[source]].id}" if heads[source] != source else ""
                self._remark(copy, "Stale", f"{entries[source].id} {states[source]}{successor}")
            if entries[copy].layer == Layer.ADR and heads[copy] == copy:
                heads[copy] = heads[source]
                states[copy] = states[source] if is_stale else states[copy]
