"""Joining versions of an append-only file, entry by entry.

Our entries keep their text, order and numbers. Theirs come in whole, once, and are renumbered only where they
collide; the citations that mean them follow. Two real edits to one entry are a conflict.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from whyso.formats import kinds
from whyso.operations.append_only.compare import is_redaction, says_the_same
from whyso.operations.append_only.ledger import Block, Citation, Ledger, paired


class _Version(NamedTuple):
    block: Block
    ref_line: str | None = None  # in place of the block's own


class Joining:
    """Starts from our version. A *slot* is the block that first stood for an entry in the result."""

    def __init__(self, ours: Ledger) -> None:
        self.ours = ours
        self.slots = list(ours.blocks)
        self.incoming: list[Block] = []
        self.conflicts: list[Block] = []
        self.numbers = {block: block.number for block in self.slots if block.number is not None}
        self._slot_of: dict[Block, Block] = {}
        self._versions: dict[Block, _Version | str] = {}  # where it is not our block as it stands

    def take(self, theirs: Sequence[Block], base: Sequence[Block] = (), *, at_end: bool = False) -> None:
        in_ours, in_theirs = paired(base, self.slots), paired(base, theirs)
        dropped = set()
        for old in base:
            one, other = in_ours.get(old), in_theirs.get(old)
            if one and other:
                self._combine(old, one, other)
            elif (left := one or other) and not self._outlives_removal(old, left, is_ours=bool(one)):
                dropped.add(left)
        known = set(in_ours.values())
        our_new = [slot for slot in self.slots if slot not in known]
        their_new = [block for block in theirs if block not in self._slot_of and block not in dropped]
        twins = paired(their_new, our_new, edits_too=False)
        if their_new and our_new and their_new[0].section.level == our_new[0].section.level == 0:
            twins[their_new[0]] = our_new[0]
        for other, one in twins.items():
            self._combine(None, one, other)
        if self.ours.kind is not kinds.STAGED and not len(our_new) == len(their_new) == len(twins):
            # Both sides may have rewritten it past recognition, which is not to be taken for two new entries.
            self.conflicts += [old for old in base if not (old in in_ours or old in in_theirs or old.own_id)]
        for slot in dropped:
            self.numbers.pop(slot, None)
        self._place([block for block in theirs if block not in dropped], dropped, at_end)

    def text(self) -> str:
        pieces: list[str] = []
        by_id = {slot.own_id: slot for slot in self.numbers} if self._versions else {}
        follower = dict(zip(self.ours.blocks, [*self.ours.blocks[1:], None], strict=False))
        for slot, following in zip(self.slots, [*self.slots[1:], None], strict=False):
            text = slot.text
            if slot in self._versions:
                text = self._spelled(slot, by_id) + text[len(slot.body) :]
            if follower.get(slot, slot) is not following:
                text = text.rstrip("\n") + ("\n\n" if following else "\n")
            pieces.append(text)
        return "".join(pieces)

    def _place(self, theirs: list[Block], dropped: set[Block], at_end: bool) -> None:
        """A new entry goes last, or above the next one that both have, so that both sides' orders hold."""
        above: dict[Block | None, list[Block]] = {}
        top: list[Block] = []
        waiting: list[Block] = []
        taken = set(self.numbers.values())
        highest = max(taken, default=0)
        for block in theirs:
            if block in self._slot_of:
                if waiting and not at_end:
                    above[self._slot_of[block]], waiting = waiting, []
                continue
            opens_file = block is theirs[0] and block.section.level < 2
            (top if opens_file and (not block.section.level or not block.entry) else waiting).append(block)
            self._slot_of[block] = block
            self._versions.setdefault(block, _Version(block))
            self.incoming.append(block)
            if block.number is not None:
                number = self.numbers[block] = highest + 1 if block.number in taken else block.number
                taken.add(number)
                highest = max(highest, number)
        kept = [slot for slot in self.slots if slot not in dropped]
        if kept and not kept[0].section.level:  # text with no heading would join whatever stood above it
            top = [kept[0], *top, *above.get(kept.pop(0), [])]
        self.slots = [*top, *(block for slot in kept for block in (*above.get(slot, ()), slot)), *waiting]

    def _outlives_removal(self, old: Block, left: Block, *, is_ours: bool) -> bool:
        """One side lacks an entry of the base: it was folded, or lies before a cherry-picked commit."""
        if left.text == old.text or (
            says_the_same(old.content, left.content) and says_the_same(old.ref, left.ref)
        ):
            return False
        if self.ours.kind is not kinds.STAGED:
            self._conflict(left, *((left.body, "") if is_ours else ("", left.body)))
        return True

    def _combine(self, old: Block | None, one: Block, other: Block) -> None:
        self._slot_of[other] = one
        if other.text == one.text or (old and other.text == old.text):
            return
        if not all(block.entry and block.section.level == 2 for block in (one, other)):
            joined = _joined_prose(old.body if old else "", one.body, other.body)
            if joined is None:
                self._conflict(one, one.body, other.body)
            else:
                self._versions[one] = joined
            return
        side = _newer(old.content if old else None, one.content, other.content)
        for whole, torn in ((other, one), (one, other)):
            if side is None and torn.is_torn and whole.content.startswith(torn.content[:-1]):
                side = 1 if whole is other else 0
        ref_line = _newer_ref(old, one, other)
        if side is None or ref_line is None:
            self._conflict(one, one.body, other.body)
        elif side or ref_line != one.ref_line:
            self._versions[one] = _Version((one, other)[side], ref_line)

    def _conflict(self, slot: Block, ours: str, theirs: str) -> None:
        self.conflicts.append(slot)
        lines = ("<<<<<<< ours", ours, "=======", theirs, ">>>>>>> theirs")
        self._versions[slot] = "\n".join(filter(None, lines))

    def _spelled(self, slot: Block, by_id: Mapping[str, Block]) -> str:
        content = self._versions[slot]
        if isinstance(content, str):
            return content
        block, ref_line = content
        edits = [] if ref_line is None else [(block.ref_span[0], block.ref_span[2], ref_line)]
        for citation in block.citations if block.ledger is not self.ours else ():
            names = [self._name(block, number, citation, by_id) for number in citation.numbers]
            if names != [_cite(number, citation.id) for number in citation.numbers]:
                edits.append((citation.start, citation.end, ", ".join(names)))
        return block.edited(edits, self.numbers.get(slot, block.number))

    def _name(self, block: Block, number: int, citation: Citation, by_id: Mapping[str, Block]) -> str:
        target = block.target(number, citation.id) or (by_id.get(citation.id) if citation.id else None)
        slot = target and self._slot_of.get(target, target)
        if slot in self.numbers:
            return _cite(self.numbers[slot], citation.id)
        # Its entry did not come along. With the id, it cannot be taken for another of that number.
        return _cite(number, citation.id or (target.entry.id if target and target.entry else ""))


def _cite(number: int, identity: str) -> str:
    return f"Q{number} ({identity})" if identity else f"Q{number}"


def _newer(old: str | None, ours: str, theirs: str) -> int | None:
    """0 for ours, 1 for theirs, None for a conflict. A new layout gives way to any other change."""
    if theirs in (ours, old):
        return 0
    if ours == old or is_redaction(ours, theirs):
        return 1
    if says_the_same(theirs, ours) or (old is not None and says_the_same(old, theirs)):
        return 0
    return 1 if says_the_same(ours, theirs) or (old is not None and says_the_same(old, ours)) else None


def _newer_ref(old: Block | None, one: Block, other: Block) -> str | None:
    side = _newer(old.ref if old else "", one.ref, other.ref)
    if side is None and not old:
        # Two copies of one entry, as after a cherry-pick. Nothing tells which is newer, so both stay.
        side = 0 if other.ref in one.ref else 1 if one.ref in other.ref else None
        if side is None:
            return f"{one.ref_line}, {other.ref}"
    return None if side is None else (one, other)[side].ref_line


def _joined_prose(old: str, ours: str, theirs: str) -> str | None:
    """Free-form text that one side changed, or to which both added lines, such as a table's rows."""
    side = _newer(old, ours, theirs)
    if side is not None:
        return (ours, theirs)[side]
    if old and not (ours.startswith(f"{old}\n") and theirs.startswith(f"{old}\n")):
        return None
    if f"{ours}\n".startswith(f"{theirs}\n") or theirs.startswith(f"{ours}\n"):
        return max(ours, theirs, key=len)
    return ours + (theirs[len(old) :] if old else f"\n\n{theirs}")
