"""One version of an append-only file, as blocks of exact text that can be matched with another version's.

Readers see masked text and computed ids. Protection and merging need what readers do not: every character,
and which block is still the same entry after a new number, a new `Ref` or a redaction.
"""

import re
from bisect import bisect_left
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from whyso.base import secrets
from whyso.base.entries import Entry
from whyso.base.layout import STAGED_JOURNAL
from whyso.formats import daily, journal, kinds, markdown, staged
from whyso.formats.escaping import canonical

HIDES_HEADINGS = r"\n {0,3}(?:```|~~~)|<!--|-->"
MARKER = r"\[(?i:redacted)(?::[\w-]{1,30})?\]"
_NUMBER = re.compile(r"##[ \t]+[\\\[*_`]{0,3}Q(\d{1,6})(?![\w.]\w|\w)")
_OWN_ID = re.compile(r"\s(?:\*\*Id:\*\*|__Id:__|id:)\s+([0-9a-z]{8})\s")
_MAY_CHANGE = ("Ref", "Supersedes", "Follows")  # the last two in their numbers, which are judged apart
_MOST_IN_RANGES = 2_000  # in one entry; ranges past that stay as they are written


class Citation(NamedTuple):
    """`Q7`, `Q7 (3fv8w1tc)` or `Q7–Q9` in a `Supersedes` or `Follows` field, at `start:end` of a body."""

    start: int
    end: int
    numbers: range
    id: str


class Block:
    """A heading with its text, or what precedes the first. Two blocks are equal only if they are one."""

    def __init__(self, ledger: "Ledger", section: markdown.Section) -> None:
        self.ledger, self.section, self.text = ledger, section, section.text
        numbered = ledger.kind is not kinds.DAILY and _NUMBER.match(section.text)
        self.number = int(numbered[1]) if numbered else None

    @cached_property
    def body(self) -> str:
        """The text without the blank lines and the rule that part it from the next block."""
        text = markdown.trimmed(self.text)
        if text.endswith(("\n\n#", "\n\n##")):  # all that a torn entry left of itself
            text = text.rstrip("#").rstrip()
        end = self.text.find("\n", len(text))
        return self.text[:end] if end >= 0 else self.text

    @cached_property
    def is_daily(self) -> bool:
        kind = self.ledger.kind
        return staged.is_daily(self.section) if kind is kinds.STAGED else kind is kinds.DAILY

    @cached_property
    def entry(self) -> Entry | None:
        """The protected entry as readers get it, less its links; None for free-form text."""
        text = self.text
        if "Supersedes" in text and "Supersedes" in self._fields:  # a range makes thousands of links
            text = text[: self._fields["Supersedes"][1]] + text[self._fields["Supersedes"][2] :]
        text = secrets.safe(text)
        section = self.section if text == self.text else markdown.sections(text, self.section.line, 2)[0]
        if not self.is_daily:
            return journal.parse_entry(section, self.ledger.path) if section.level == 2 else None
        is_entry = section.level == 2 or section.body.strip() not in ("", journal.HEADER)
        return daily.parse_entry(section, self.ledger.path) if is_entry else None

    @property
    def is_torn(self) -> bool:
        return self.entry is not None and journal.is_cut_short(self.entry)

    @property
    def own_id(self) -> str:
        found = _OWN_ID.search(self.text, max(0, self.text.find("\n")), 2_000)
        return found[1] if found else ""

    @property
    def heading(self) -> str:
        """The title without its number."""
        title = self.section.title
        return title if self.number is None else title.lstrip("\\[*_`Q").lstrip("0123456789")

    @property
    def reading(self) -> object:
        """What readers make of it. A change of layout that changes this is an edit."""
        if not (entry := self.entry):
            return None
        fields = {name: _letters(value) for name, value in entry.fields.items() if name not in _MAY_CHANGE}
        cited = [each.id or self._id_of(number) for each in self.citations for number in each.numbers]
        levels = re.findall(r"(?m)^ *(#+) ", self.body)
        return entry.id, entry.layer, entry.state, entry.by_person, cited, levels, fields

    @cached_property
    def _fields(self) -> Mapping[str, tuple[int, int, int]]:
        return {} if self.is_daily else journal.field_spans(self.body)

    @cached_property
    def ref_span(self) -> tuple[int, int, int]:
        """Where the `Ref` line, its value and its end are. Prose that follows it is no part of it."""
        if "Ref" not in self._fields:
            return (len(self.body),) * 3
        line, start, end = self._fields["Ref"]
        if "Recorded" in self._fields:  # whyso's own, which a formatter may have wrapped
            return line, start, start + len(self.body[start:end].rstrip())
        value = re.compile(r"[^\n]*+(?:\n(?:[ \t]*+[-*+] |[ \t]++)\S[^\n]*+)*+").match(self.body, start, end)
        return line, start, value.end() if value else start

    @property
    def ref_line(self) -> str:
        return self.body[self.ref_span[0] : self.ref_span[2]]

    @property
    def ref_label(self) -> str:
        return canonical(self.body[self.ref_span[0] : self.ref_span[1]])

    @property
    def ref(self) -> str:
        return self.body[self.ref_span[1] : self.ref_span[2]]

    @cached_property
    def citations(self) -> list[Citation]:
        found, room = [], _MOST_IN_RANGES
        for _, offset, end in sorted(self._fields[n] for n in ("Supersedes", "Follows") if n in self._fields):
            for match, _ in journal.target_matches(self.body[offset:end]):
                if match[2] in ("Q", "q"):
                    first = int(match[3])
                    last = int(match[4] or first)
                    if match[4] and not first <= last <= min(first + room, self.number or last):
                        continue
                    room -= last - first
                    stop = match.end(5) + 1 if match[5] else match.end(4 if match[4] else 3)
                    cited = "" if match[4] else (match[5] or "").lower()
                    numbers = range(first, last + 1)
                    found.append(Citation(offset + match.start(2), offset + stop, numbers, cited))
        return found

    @cached_property
    def content(self) -> str:
        """What may not change: the text without its number and `Ref`, and with ids for cited numbers."""
        edits = [(self.ref_span[0], self.ref_span[2], "")]
        for citation in self.citations:
            names = (citation.id or self._id_of(number) for number in citation.numbers)
            edits.append((citation.start, citation.end, ", ".join(names)))
        return self.edited(edits, None)

    def target(self, number: int, cited_id: str = "") -> "Block | None":
        """The block that this one means: by id, else the nearest above, else the first below."""
        ledger: Ledger | None = self.ledger
        while ledger:
            found = ledger.with_id(cited_id, number) if cited_id else ledger.numbered.get(number, [])
            if ledger is self.ledger:
                above = bisect_left(found, self.section.line, key=lambda block: block.section.line)
                found = found[above - 1 : above] or [b for b in found[:2] if b is not self][:1]
            if found:
                return found[-1]
            ledger = ledger.journal
        return None

    def edited(self, edits: Iterable[tuple[int, int, str]], number: int | None) -> str:
        """The body with spans replaced, under another number or none."""
        edits = sorted(edits)
        if self.number is not None and number != self.number and (numbered := _NUMBER.match(self.body)):
            edits.insert(0, (*numbered.span(1), "?" if number is None else str(number)))
        pieces, done = [], 0
        for start, end, text in edits:
            pieces += [self.body[done:start], text]
            done = end
        return "".join([*pieces, self.body[done:]])

    def _id_of(self, number: int) -> str:
        target = self.target(number)
        return target.entry.id if target and target.entry else f"Q{number}"


class Ledger:
    """`text` has plain newlines. A staged file's numbers may also mean entries of `journal`."""

    def __init__(self, path: str, text: str, journal: "Ledger | None" = None) -> None:
        self.path, self.text, self.journal = path, text, journal
        self.kind = kinds.STAGED if is_staged(path) else kinds.format_of(path)

    @cached_property
    def blocks(self) -> list[Block]:
        return [Block(self, section) for section in markdown.sections(self.text, deepest=2) if section.text]

    @cached_property
    def numbered(self) -> dict[int | None, list[Block]]:
        found: dict[int | None, list[Block]] = {}
        for block in self.blocks:
            found.setdefault(block.number, []).append(block)
        return found

    @cached_property
    def _by_own_id(self) -> dict[str, Block]:
        return {block.own_id: block for block in reversed(self.blocks)}

    def with_id(self, identity: str, number: int) -> list[Block]:
        """A hand-written entry's id has to be derived, which is worth it only where its number points."""
        if identity in self._by_own_id:
            return [self._by_own_id[identity]]
        return [b for b in self.numbered.get(number, [])[:20] if b.entry and b.entry.id == identity]


def is_append_only(path: str) -> bool:
    return bool((kind := kinds.format_of(path)) and kind.append_only)


def is_staged(path: str) -> bool:
    return path.lower().endswith(STAGED_JOURNAL.lower()) or kinds.format_of(path) is kinds.STAGED


def _letters(text: str) -> str:
    return re.sub(r"[\W\d_]+", "", canonical(text))


def _masked(text: str) -> str:
    """The same in any layout, and before and after a redaction, whoever made it."""
    return re.sub(MARKER, "[redacted]", canonical(secrets.safe(re.sub(secrets.ALLOWANCE, "", text))))


def conflict_lines(text: str) -> list[int]:
    """The first line of each conflict that git marked, or of what is left of its markers."""
    if not any(mark in text for mark in ("<<<<<<<", ">>>>>>>", "\n=======\n")):
        return []
    found, is_open, above = [], False, ""
    for number, line in enumerate(text.split("\n"), 1):
        word = line.partition(" ")[0]
        mark = word[0] if len(word) >= 7 and not word.strip(word[0]) else ""
        # Under a line of prose, a row of equals signs only underlines it.
        is_divider = line == "=======" and (not above or above.startswith("**"))
        if mark == "<" or (not is_open and (mark == ">" or is_divider)):
            found.append(number)
            is_open = True
        is_open, above = is_open and mark != ">", line
    return found


def paired(old: Sequence[Block], new: Sequence[Block], *, edits_too: bool = True) -> dict[Block, Block]:
    """For each old block, the new one that is the same entry. `edits_too` also pairs on the heading."""
    pairs: dict[Block, Block] = {}

    def pair_by(key: Callable[[Block], Hashable], candidates: Iterable[Block]) -> None:
        nonlocal old, new
        waiting: dict[Hashable, list[Block]] = {}
        for block in reversed(old):
            if value := key(block):
                waiting.setdefault(value, []).append(block)
        taken = set()
        for block in candidates if waiting else ():
            if same := waiting.get(key(block)):
                pairs[same.pop()] = block
                taken.add(block)
        if taken:
            old, new = [b for b in old if b not in pairs], [b for b in new if b not in taken]

    def of_like_heading() -> list[Block]:
        # Parsing is the cost. An entry that stays the same keeps its heading, and its id if it has one.
        if not (headings := set(_plain_headings([block for block in old if not block.own_id]))):
            return []
        unnamed = [block for block in new if not block.own_id]
        headed = zip(unnamed, _plain_headings(unnamed), strict=True)
        return [block for block, heading in headed if heading in headings]

    pair_by(lambda block: block.text, new)
    pair_by(lambda block: block.own_id, new)
    pair_by(lambda block: _masked(block.content), of_like_heading())
    if edits_too:
        pair_by(_subject, of_like_heading())
    return pairs


def _plain_headings(blocks: Sequence[Block]) -> list[str]:
    """Masked as one text, which is many times quicker than one by one."""
    text = secrets.safe(re.sub(secrets.ALLOWANCE, "", "".join(f"## {each.heading}\n" for each in blocks)))
    plain = re.sub(MARKER, "[redacted]", canonical(text.replace("\n", "\n\0\n")))
    return [heading.strip() for heading in plain.split("\0")[:-1]]


def _subject(block: Block) -> Hashable:
    if block.own_id:
        return None
    question = block.entry.fields.get("Question", "") if block.entry else ""
    return block.section.level, _plain_headings([block])[0], _masked(question)
