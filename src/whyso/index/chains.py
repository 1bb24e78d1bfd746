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
    SUPERSEDED_BY,
    SUPERSEDES,
    Entry,
)
from whyso.base.text import folded
from whyso.base.vocabulary import OWN_LAYERS, Layer, State

_SAME_EFFECT = {SUPERSEDED_BY: SUPERSEDES, ACCEPTS: SUPERSEDES, AMENDED_BY: AMENDS}
_CONFIRMING_WORDS = ("confirmed", "confirm ", "keep", "approved", "确认", "已确认", "保持", "维持")

Edge = tuple[int, str, int]  # the entry that links, the kind of link, and its target


class Standing(NamedTuple):
    state: State
    head: int  # the entry that a search shows for this one: itself, or the one in force
    remarks: dict[str, str]  # fields that other entries give it


def standings(entries: Mapping[int, Entry], edges: Iterable[Edge]) -> dict[int, Standing]:
    """`entries` are whole chains, oldest first, with the states that they claim."""
    return _Chains(entries, edges).standings()


def confirms(new: Entry, old: Entry) -> bool:
    """Whether a person's entry approves the one that it supersedes. Its reason word is no guide."""
    if not new.by_person or old.state == State.ESCALATED:
        return False
    choice = folded(new.choice).lstrip("*")
    if choice == folded(old.choice).lstrip("*"):
        return bool(choice)
    if "Id" in new.fields:  # whyso repeats the choice, so "Keep ten minutes" is a revision
        return choice.replace(" —", ":").partition(":")[0] == "confirmed"
    turns_away = choice.startswith("keep") and (" instead." in choice[:200] or " instead," in choice[:200])
    return choice.startswith(_CONFIRMING_WORDS) and not (turns_away or choice.endswith(" instead"))


class _Chains:
    def __init__(self, entries: Mapping[int, Entry], edges: Iterable[Edge]) -> None:
        self.entries = entries
        self.age = {row: position for position, row in enumerate(entries)}
        self.remarks: dict[int, dict[str, dict[str, None]]] = defaultdict(lambda: defaultdict(dict))
        self.states = {row: entry.state for row, entry in entries.items()}
        self.successors: dict[int, list[int]] = defaultdict(list)
        self.links: dict[str, list[tuple[int, int]]] = defaultdict(list)  # (older, newer) by kind
        said: dict[tuple[int, int], str] = {}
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
        self._link_successors()
        heads = self._follow_successors()
        self._mark_amended(heads)
        self._attach_side_entries(heads)
        return {row: Standing(self.states[row], heads[row], self._remarks_on(row)) for row in self.entries}

    def _remarks_on(self, row: int) -> dict[str, str]:
        return {name: "; ".join(values) for name, values in self.remarks.get(row, {}).items()}

    def _remark(self, row: int, name: str, value: str) -> None:
        self.remarks[row][name][value] = None  # an ordered set

    def _link_successors(self) -> None:
        entries = self.entries
        pairs = [
            (old, new) for old, new in self.links[SUPERSEDES] if _may_replace(entries[new], entries[old])
        ]
        replaced = {old for old, _ in pairs}
        confirmed: dict[int, set[str]] = defaultdict(set)
        for old, new in pairs:
            if confirms(entries[new], entries[old]):
                confirmed[new].add(folded(entries[old].fields.get("Question", entries[old].id)))
        for old, new in pairs:
            is_ruling = entries[old].by_person or entries[old].layer != Layer.JOURNAL
            if entries[new].state == State.ESCALATED and new not in replaced and is_ruling:
                # An agent's question does not unsettle what people have ruled, until it is answered.
                self._remark(old, "Reopened by", entries[new].id)
            elif len(confirmed[new]) > 1 and confirms(entries[new], entries[old]):
                # One approval of many decisions stands in for none of them.
                self.states[old] = State.CONFIRMED
                self._remark(old, "Confirmed by", entries[new].id)
            else:
                self.successors[old].append(new)
        for source, copy in self.links[RESTATES]:
            if entries[copy].layer == Layer.ADR and source not in replaced:
                self.successors[source] += self.successors.get(copy, [])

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

    def _follow_successors(self) -> dict[int, int]:
        entries, states = self.entries, self.states
        live: dict[int, set[int]] = {}
        heads = {row: row for row in entries}
        for row in self._newest_first():
            newer = self.successors.get(row)
            if not newer:
                live[row] = {row}
                continue
            live[row] = live[newer[0]] if len(newer) == 1 else set().union(*(live[new] for new in newer))
            heads[row] = max(live[row], key=self.age.__getitem__)
            stands = all(
                confirms(entries[new], entries[row]) and states[new] != State.SUPERSEDED for new in newer
            )
            states[row] = State.CONFIRMED if stands else State.SUPERSEDED
            self._remark(row, "Confirmed by" if stands else "Superseded by", entries[heads[row]].id)
            if stands and entries[row].reason not in entries[heads[row]].reason:
                self._remark(heads[row], "Original justification", entries[row].reason)
            if stands and entries[row].choice != entries[heads[row]].choice:
                self._remark(heads[row], "Original choice", entries[row].choice)
            if len(newer) > 1:
                self._weigh_rivals(sorted(live[row], key=self.age.__getitem__), heads)
        return heads

    def _weigh_rivals(self, rivals: list[int], heads: dict[int, int]) -> None:
        # An ADR is often split in two on purpose.
        rivals = [row for row in rivals if self.entries[row].layer in OWN_LAYERS]
        if len({folded(self.entries[row].choice) for row in rivals}) == 1:
            heads.update(dict.fromkeys(rivals, rivals[-1]))
            return
        for row in rivals:
            self.states[row] = State.CONFLICT
            for other in rivals[-20:]:
                if other != row:
                    self._remark(row, "Conflicts with", self.entries[other].id)

    def _mark_amended(self, heads: dict[int, int]) -> None:
        for old, new in self.links[AMENDS]:
            if self.entries[new].state == State.ESCALATED and not self.successors.get(new):
                continue
            for row in {old, heads[old]} if self.states[old] == State.CONFIRMED else {old}:
                self._remark(row, "Amended by", self.entries[heads[new]].id)
                reviewed = self.states[row] == State.ASSUMED and self.entries[new].by_person
                if reviewed or (self.states[row] in (State.APPLIED, State.CONFIRMED) and heads[row] == row):
                    self.states[row] = State.AMENDED

    def _attach_side_entries(self, heads: dict[int, int]) -> None:
        entries = self.entries
        for draft, dismissal in self.links[DISMISSES]:
            if self.states[draft] == State.DRAFT:
                self.states[draft] = State.REJECTED
            heads[dismissal] = heads[draft]
        for decision, follow_up in sorted(self.links[FOLLOWS], key=lambda pair: self.age[pair[1]]):
            heads[follow_up] = heads[decision]
            observed = f"{entries[follow_up].date}: {entries[follow_up].fields.get('Result', '')}"
            for row in (
                {decision, heads[decision]} if self.states[decision] == State.CONFIRMED else {decision}
            ):
                self._remark(row, "Observed", observed)
        for source, copy in self.links[RESTATES]:
            is_stale = self.states[source] == State.SUPERSEDED
            for row in {source} if is_stale else {source, heads[source]}:
                self._remark(row, "Promoted to", entries[copy].path)
            if is_stale:
                self._remark(heads[source], "Makes stale", f"{entries[copy].path} ({entries[copy].title})")
                cause = f"its source {entries[source].id} is superseded by {entries[heads[source]].id}"
                self._remark(copy, "Stale", cause)
            if entries[copy].layer == Layer.ADR and heads[copy] == copy:
                heads[copy] = heads[source]
                self.states[copy] = State.SUPERSEDED if is_stale else self.states[copy]


def _may_replace(new: Entry, old: Entry) -> bool:
    """Only a person closes an escalation."""
    by_agent = not new.by_person and (new.layer in OWN_LAYERS or "Decided-by" in new.fields)
    return not by_agent or old.state != State.ESCALATED or new.state == State.ESCALATED
