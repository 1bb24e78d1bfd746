"""The little Markdown structure that records need: sections, table cells, and text that stays text.

A CommonMark parser lets a fence that never closes hide every later entry, so headings are found here.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from typing import NamedTuple

# What opens a heading, fence, field, quote, table, comment, rule, definition or conflict marker.
_STRUCTURE = r"[\\#<>|]|```|~~~|(?:[-*+][ \t]+)?(?:\*\*|__)|[-=*_][-=*_ \t]*$|\[[^\n\]]*\]:"


class Section(NamedTuple):
    """A heading and its text, up to the next heading of any level. Level 0 is what precedes the first."""

    level: int
    title: str
    text: str
    line: int

    @property
    def body(self) -> str:
        return self.text.partition("\n")[2] if self.level else self.text


def sections(text: str, first_line: int = 1, deepest: int = 6) -> list[Section]:
    """All of `text`, cut at headings down to level `deepest`."""
    headings = [(each.start(), len(each[1]), _title(each[2])) for each in _scan(text, deepest)[0]]
    return _cut(text, first_line, headings)


def underlined_sections(text: str, first_line: int) -> list[Section]:
    """The same for text whose headings are underlined. Elsewhere, such a line is more often a stray rule."""
    found = re.finditer(r"(?:\A|(?<=\n\n))(\S[^\n]{0,200})\n(={3,}|-{3,}) *\n", text)
    headings = ((each.start(), 1 if each[2][0] == "=" else 2, each[1].strip()) for each in found)
    return _cut(text, first_line, headings)


def cut_at_lines(section: Section, titles: dict[int, str]) -> list[Section]:
    """The section, cut as if these of its lines, counted from 0, were second-level headings."""
    lines, starts = re.split("(?<=\n)", section.text), list(titles)
    pieces = [section._replace(text="".join(lines[: starts[0] if starts else None]))]
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=False):
        pieces.append(Section(2, titles[start], "".join(lines[start:end]), section.line + start))
    return [piece for piece in pieces if piece.text]


def _cut(text: str, line: int, headings: Iterable[tuple[int, int, str]]) -> list[Section]:
    """Each heading is its offset, level and title."""
    found = []
    level, title, start = 0, "", 0
    for end, next_level, next_title in headings:
        if end:
            found.append(Section(level, title, text[start:end], line))
            line += text.count("\n", start, end)
        level, title, start = next_level, next_title, end
    found.append(Section(level, title, text[start:], line))
    return found


def _title(written: str) -> str:
    title = written.strip()
    bare = title.rstrip("#")
    return bare.rstrip() if bare[-1:] == " " else title


@cache
def _block_pattern(deepest: int, indent: str) -> re.Pattern[str]:
    """A line that opens a heading, a fence or a comment of several lines."""
    heading = rf"(#{{1,{deepest}}}+)[ \t\u3000\xa0]+(.*)"
    return re.compile(rf"\n(?=[# `~<])(?:{heading}| {indent}+(```+|~~~+)(.*)|<!--(?!.*-->))")


@lru_cache(maxsize=2)  # fields and links each ask
def without_samples(text: str) -> str:
    """The text with its fenced blocks and comments blank, plain spaces, and every line in its place."""
    text = text.replace("\xa0", " ")
    if "```" not in text and "~~~" not in text and "<!--" not in text:
        return text
    pieces, done = [], 0
    # A fence inside a list item may have any indent.
    for start, end in _scan(text, 1, indent="*")[1]:
        pieces += [text[done:start], "\n" * text.count("\n", start, end)]
        done = end
    return re.sub(r"<!--[^\n]{0,500}?-->", "", "".join([*pieces, text[done:]]))


def _scan(
    text: str, deepest: int, indent: str = "{0,3}"
) -> tuple[list[re.Match[str]], list[tuple[int, int]]]:
    """The headings outside fences and comments, and the spans of those. Offsets are in `text`."""
    padded = "\n" + text
    blocks = list(_block_pattern(deepest, indent).finditer(padded))
    others = [block for block in blocks if not block[1]]
    if not others:
        return blocks, []
    fences = [block for block in others if block[3]]
    starts = [fence.start() for fence in fences]
    has_comments = len(fences) < len(others)
    comment_ends, closings = (
        [found.start() for found in re.finditer(mark, padded)] if has_comments else []
        for mark in ("-->", r"\n\*\*Recorded:")
    )
    headings, hidden, hidden_until = [], [], 0
    never_closed: dict[str, int] = {}
    for block in blocks:
        if block.start() < hidden_until:
            continue
        if block[1]:
            headings.append(block)
            continue
        if not block[3]:
            end = _first_after(comment_ends, block.end())
            # One that runs on past the close of an entry was never closed.
            hidden_until = 0 if 0 < _first_after(closings, block.end()) < end else end
        elif "`" not in block[4] and len(block[3]) < never_closed.get(block[3][0], len(padded)):
            closer = _closer(block, fences, bisect_right(starts, block.start()))
            if closer is None:
                never_closed[block[3][0]] = len(block[3])
            elif not _opens_another(block, closer):
                hidden_until = closer.end()
        if hidden_until > block.start():
            hidden.append((block.start(), hidden_until + (-1 if block[3] else 2)))
    return headings, hidden


def _first_after(offsets: list[int], start: int) -> int:
    at = bisect_left(offsets, start)
    return offsets[at] if at < len(offsets) else 0


def _closer(opener: re.Match[str], fences: list[re.Match[str]], first: int) -> re.Match[str] | None:
    return next((fences[at] for at in range(first, len(fences)) if fences[at][3].startswith(opener[3])), None)


def _opens_another(opener: re.Match[str], closer: re.Match[str]) -> bool:
    """Whether the fence was left open, and `closer` starts a later entry's own block."""
    text = closer.string
    if text.find("\n## ", opener.end(), closer.start()) < 0:
        return bool(closer[4].strip()) and text.find("\n###", opener.end(), closer.start()) >= 0
    follows = text[closer.end() + 1 : closer.end() + 2]
    introduced = text[closer.start() - 1] in "\n:："
    return bool(closer[4].strip()) or (introduced and follows not in ("", "\n"))


def escape(value: str, *, first_line: bool = False) -> str:
    """Guard each line that would read as structure. The first is left alone unless it starts a line."""
    if first_line:
        return escape("\n" + value)[1:]
    if "\n" not in value:
        return value
    return re.sub(rf"(?m)(\n[ \t]*)(?={_STRUCTURE})", r"\1\\", value)


def heading_text(title: str) -> str:
    """A title on one line, safe from losing a closing `#`."""
    line = " ".join(title.split())
    return line + " …" if line.endswith("#") and line.rstrip("#")[-1:] in ("", " ") else line


def cells(row: str) -> list[str]:
    """A table row's cells, with `\\|` read as a pipe."""
    guarded = row.strip().replace("\\|", "\0").removeprefix("|").removesuffix("|")
    return [cell.strip().replace("\0", "|") for cell in guarded.split("|")]


def table_rows(lines: list[str]) -> Iterator[tuple[int, list[str], list[str]]]:
    """Each row's index, its table's column names and its cells. A blank line may cut a table."""
    columns: list[str] = []
    is_unbroken = False
    for at, line in enumerate(lines):
        if "|" not in line:
            is_unbroken = False
        elif at + 1 < len(lines) and is_table_rule(lines[at + 1]) and not is_table_rule(line):
            columns, is_unbroken = [cell.strip("*_` ") for cell in cells(line)[:100]], True
        elif columns and (is_unbroken or line.lstrip().startswith("|")) and line.strip("|-: \t"):
            yield at, columns, cells(line)


def is_table_rule(row: str) -> bool:
    return "-" in row and "|" in row and not row.strip("|-: \t")


def trimmed(text: str) -> str:
    """An entry's text without the blank lines and the rule that part it from the next."""
    text = text.rstrip()
    if not text.endswith(("---", "***", "___")):
        return text
    above, newline, last = text.rpartition("\n")
    return above.rstrip() if newline and not last.strip(last[-1]) else text


def prose_of(text: str) -> str:
    """An entry's text without its front matter and headings."""
    body = text.partition("\n---")[2] if text.startswith("---\n") else text
    return "\n".join([line for line in body.split("\n") if not line.startswith("#")])
