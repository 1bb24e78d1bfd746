"""What may happen to an entry once it is written: the one judgment behind `check` and the pre-edit hook.

Protection goes by entry, so free-form text beside the entries stays editable. New entries, an updated `Ref`,
another layout, a redaction, `merge`'s renumbering and the completion of a torn entry all pass.
"""

import re
from bisect import bisect_left
from collections.abc import Mapping
from typing import NamedTuple

from whyso.base import secrets
from whyso.base.entries import described
from whyso.base.files import plain_newlines
from whyso.base.messages import tr, translatable
from whyso.base.secrets import ALLOWANCE
from whyso.base.text import without_controls
from whyso.formats.escaping import canonical
from whyso.operations.append_only.ledger import HIDES_HEADINGS, MARKER, Block, Ledger, is_append_only, paired

_CHUNK = 16_384
_MARKERS = rf"{MARKER}(?:\n[\s>]*+{MARKER})*+"  # a private key leaves one on each line
_WORDING = {
    "edited": translatable("Entry {entry}, was edited."),
    "renumbered": translatable("Entry {entry}, was renumbered."),
    "removed": translatable("Entry {entry}, was removed."),
    "reordered": translatable("Entry {entry}, was reordered."),
}


class Violation(NamedTuple):
    what: str  # edited, renumbered, removed or reordered
    old: Block
    line: int  # in the new text; in the old one for a removed entry
    is_gone: bool = False  # nothing in the new text is recognisably it

    def __str__(self) -> str:
        assert self.old.entry
        return tr(_WORDING[self.what], entry=described(self.old.entry))


class Difference(NamedTuple):
    changes: list[Violation]
    added: set[int]  # the lines in the new text at which entries start that the old one lacked


def first_violation(path: str, old_text: str, new_text: str) -> str:
    """One line on the first protected entry that was edited, removed or reordered; "" if there is none."""
    if not is_append_only(path):
        return ""
    old, new = (plain_newlines(text).removeprefix("\ufeff") for text in (old_text, new_text))
    changes = compare(path, old, new).changes
    return str(changes[0]) if changes else ""


def compare(path: str, old: str, new: str) -> Difference:
    """Compare two texts with plain newlines, parsing only the stretch in which they differ."""
    start, kept = _differing_stretch(old, new)
    before, after = old[start : len(old) - kept], new[start : len(new) - kept]
    if (start or kept) and re.findall(HIDES_HEADINGS, before) == re.findall(HIDES_HEADINGS, after):
        ledgers = Ledger(path, before), Ledger(path, after)
        pairs = paired(ledgers[0].blocks, ledgers[1].blocks)
        # What a number means depends on the whole file.
        if all(_numbers(one) == _numbers(other) for one, other in pairs.items() if one.body != other.body):
            changes, added = _judge(*ledgers, pairs, ends_file=not kept)
            above = old.count("\n", 0, start) if changes or added else 0
            return Difference(
                [change._replace(line=change.line + above) for change in changes],
                {line + above for line in added},
            )
    whole, now = Ledger(path, old), Ledger(path, new)
    return _judge(whole, now, paired(whole.blocks, now.blocks), ends_file=True)


def is_intact(old: Block, new: Block, *, was_last: bool = False) -> bool:
    """Whether `new` says what `old` did, numbers aside."""
    if was_last and old.is_torn and new.text.startswith(old.body):
        return True
    before, after = (block.entry.fields.keys() if block.entry else () for block in (old, new))
    if was_last and new.body.startswith(f"{old.body}\n") and "Id" in before and before == after:
        return True  # lines below an entry that whyso closed are no part of it, unless they add a field
    if old.is_daily and old.section.level != 2:  # a log with no headings can only grow by lines
        return f"{new.body}\n".startswith(f"{old.body}\n") or says_the_same(old.body, new.body)
    if old.ref_label and old.ref_label != new.ref_label:
        return False
    if old.content == new.content or is_redaction(old.content, new.content):
        return True
    is_laid_out_anew = says_the_same(old.content, new.content) or says_the_same(old.body, new.body)
    return is_laid_out_anew and old.reading == new.reading


def says_the_same(old: str, new: str) -> bool:
    """Whether two texts differ only in their layout, or by a redaction."""
    words = canonical(new)
    return canonical(old) == words or is_redaction(old, new) or canonical(redacted(old)) == words


def redacted(text: str) -> str:
    """`text` with every secret masked, also one that a terminal control breaks up. Other lines stay."""
    plain = without_controls(text)
    if len(plain) != len(text):
        versions = zip(text.split("\n"), plain.split("\n"), secrets.mask(plain).split("\n"), strict=True)
        text = "\n".join(line if masked == bare else masked for line, bare, masked in versions)
    return secrets.mask(text)


def leaks_in(text: str) -> list[tuple[int, str]]:
    """The line and kind of each secret, also of one that a terminal control breaks up."""
    found: dict[tuple[int, str], None] = {}
    plain = without_controls(text)
    for version in (text, plain) if len(plain) != len(text) else (text,):
        line, done = 1, 0
        for start, _, kind in secrets.find(version):
            line, done = line + version.count("\n", done, start), start
            found[line, kind] = None
    return sorted(found)


def is_redaction(old: str, new: str) -> bool:
    """Whether all that changed is that some secrets became markers, or were declared to be none."""
    found = secrets.find(old)
    is_declared = re.sub(ALLOWANCE, "", old) == re.sub(ALLOWANCE, "", new)
    if new == redacted(old) or (is_declared and len(secrets.find(new)) < len(found)):
        return True
    done = at = 0
    for start, end, _ in found:
        if not new.startswith(old[done:start], at):
            return False
        at += start - done
        marker = re.compile(_MARKERS).match(new, at)
        done, at = (end, marker.end()) if marker else (start, at)
    return old[done:] == new[at:]


def _judge(old: Ledger, new: Ledger, pairs: Mapping[Block, Block], *, ends_file: bool) -> Difference:
    was = {after: before for before, after in pairs.items()}
    renumbered = any(before.number != after.number for before, after in pairs.items())
    changes = []
    for block in old.blocks:
        now = pairs.get(block)
        is_last = ends_file and block is old.blocks[-1]
        if now and now.body == block.body and not (renumbered and "Supersedes" in block.text):
            continue
        completions = (b for b in new.blocks if b not in was and b.text.startswith(block.body))
        if not now and is_last and block.is_torn and (now := next(completions, None)):
            was[now] = block
        elif not block.entry:
            continue
        elif not now:
            changes.append(Violation("removed", block, block.section.line, is_gone=True))
        elif not is_intact(block, now, was_last=is_last):
            changes.append(Violation("edited", block, now.section.line))
        elif not (_may_renumber(block, now, was) and _cites_alike(block, now)):
            changes.append(Violation("renumbered", block, now.section.line))
    added = {block.section.line for block in new.blocks if block not in was}
    # An entry that was changed past recognition has another in its very place.
    changes = [c._replace(what="edited") if c.is_gone and c.line in added else c for c in changes]
    changes += _reordered(old, pairs)
    return Difference(sorted(changes, key=lambda change: change.line), added)


def _may_renumber(old: Block, new: Block, was: Mapping[Block, Block]) -> bool:
    """`merge` moves an entry up to a free number, and only when another entry has come to hold its own."""
    if old.number is None or new.number is None or old.number == new.number:
        is_respelled = old.section.title != new.section.title and old.heading == new.heading  # Q7 as Q07
        return old.number == new.number and not is_respelled
    holders = new.ledger.numbered.get(old.number, [])
    is_taken = any(holder not in was or was[holder].number != old.number for holder in holders[:2])
    return is_taken and new.number > old.number and len(new.ledger.numbered[new.number]) == 1


def _cites_alike(old: Block, new: Block) -> bool:
    """A cited number changes only to the one that its entry now has."""
    if old.is_torn and new.text.startswith(old.body):
        return True
    before, after = _cited(old), _cited(new)
    if before == after:
        spellings = [[block.body[c.start : c.end] for c in block.citations] for block in (old, new)]
        return spellings[0] == spellings[1]
    if len(before) != len(after):
        return False
    for (number, cited_id), now in zip(before, after, strict=True):
        if number != now[0]:
            meant, target = old.target(number, cited_id), new.target(*now)
            if not target or target.number != now[0] or (meant and _identity(meant) != _identity(target)):
                return False
    return True


def _identity(block: Block) -> tuple[str, str]:
    return (block.entry.id, block.entry.reason) if block.entry else (block.heading, "")


def _cited(block: Block) -> list[tuple[int, str]]:
    return [(number, citation.id) for citation in block.citations for number in citation.numbers]


def _numbers(block: Block) -> tuple[object, ...]:
    return block.number, _cited(block)


def _reordered(old: Ledger, pairs: Mapping[Block, Block]) -> list[Violation]:
    """The fewest entries whose moving explains the new order."""
    kept = [(pairs[block].section.line, block) for block in old.blocks if block in pairs]
    lines = [line for line, _ in kept]
    if lines == sorted(lines):
        return []
    kept = [(line, block) for line, block in kept if block.entry]
    ends: list[int] = []
    above: dict[int, int] = {}
    for line, _ in kept:
        length = bisect_left(ends, line)
        above[line] = ends[length - 1] if length else 0
        ends[length : length + 1] = [line]
    in_order = set(ends[-1:])
    line = ends[-1] if ends else 0
    while line := above.get(line, 0):
        in_order.add(line)
    return [Violation("reordered", block, line) for line, block in kept if line not in in_order]


def _common_length(one: str, other: str) -> int:
    """Of the start that they share, to within a chunk."""
    starts = range(0, shortest := min(len(one), len(other)), _CHUNK)
    return next((at for at in starts if one[at : at + _CHUNK] != other[at : at + _CHUNK]), shortest)


def _differing_stretch(old: str, new: str) -> tuple[int, int]:
    """The lengths of a common start and end, cut at headings, with a margin in case one is fenced."""
    start = old.rfind("\n## ", 0, max(0, _common_length(old, new) - _CHUNK)) + 1
    end = old.find("\n## ", len(old) - _common_length(old[start:][::-1], new[start:][::-1]) + _CHUNK)
    return start, len(old) - end - 1 if end >= 0 else 0
