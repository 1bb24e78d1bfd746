"""Entries that have no heading: table rows, list items, and paragraphs that open with a mark."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from whyso.base.text import one_line
from whyso.formats import labels, markdown
from whyso.formats.escaping import decode
from whyso.formats.freeform import fields, names

_LABEL_COLUMNS = {
    "#",
    "id",
    "no",
    "no.",
    "nr",
    "nr.",
    "adr",
    "ref",
    "decision id",
    "decision #",
    "编号",
    "序号",
}
_TITLE_COLUMNS = (
    "decision 决策 決策 决定 title título titel titre 标题 what question topic 主题 结论 choice".split()
)
_NO_TITLE = ("date", "maker", "owner", " by", " on", "status", "point", "type", "人", "者", "日期", "时间")
_ITEM = r"(?:[-*+]|(\d{1,4})[.)]) +"
_BOLD_OPENING = r"(?:\*\*|__)(.{2,300}?)(?:\*\*|__)"


class Item(NamedTuple):
    at: int  # among the lines of the text
    text: str
    marks: labels.Marks
    fields: dict[str, str]


def find(text: str, *, lists_decisions: bool) -> list[Item]:
    """`lists_decisions`: the heading above says so, and an item needs no date or label to count."""
    lines, visible = text.split("\n"), markdown.without_samples(text).split("\n")
    return list(_rows(visible)) or _listed(lines, visible, lists_decisions)


def _rows(lines: list[str]) -> Iterator[Item]:
    header: list[str] = []
    title = ""
    for at, columns, cells in markdown.table_rows(lines):
        if columns is not header:
            header, title = columns, _title_column(columns)
        values = {column: decode(cell) for column, cell in zip(columns, cells, strict=False) if cell}
        if title and (len(cells) != len(columns) or any(map(str.isalnum, values.get(title, "")))):
            yield _row(at, lines[at].strip(), values, title, columns)


def _title_column(columns: list[str]) -> str:
    given = {each.lower(): each for each in columns if each.lower() not in _LABEL_COLUMNS}
    exact = [given[word] for word in _TITLE_COLUMNS if word in given]
    translated = [each for each in given.values() if names.field_of(each) == "Decision"]
    near = [
        column
        for word in _TITLE_COLUMNS
        for name, column in given.items()
        if name.startswith(word) and not name.endswith(_NO_TITLE)
    ]
    title = next(iter(exact + near + translated), "")
    # A table of "What" or 方案 is one of decisions only beside a reason or a date.
    is_vague = title.lower().startswith(("what", "方案"))
    return "" if is_vague and {"Rationale", "Date"}.isdisjoint(map(names.field_of, columns)) else title


def _row(at: int, line: str, values: dict[str, str], title_column: str, columns: list[str]) -> Item:
    label = next((value for column, value in values.items() if column.lower() in _LABEL_COLUMNS), "")
    label = label[1:].partition("](")[0] if label.startswith("[") and "](" in label else label
    title = values.get(title_column) or line
    headline = re.match(_BOLD_OPENING, title)
    marks = labels.Marks(
        label.strip("*_` ")[:80], "", "", headline[1] if headline else title.replace("**", "")
    )
    given = {names.field_of(column) or column: value for column, value in reversed(values.items())}
    return Item(at, line, marks, dict(reversed(given.items())) | {"Columns": " | ".join(columns)})


def _listed(lines: list[str], visible: list[str], lists_decisions: bool) -> list[Item]:
    """Of the ways in which a block may open, the first that the text has marks its entries."""
    by_field: dict[int, labels.Marks] = {}
    by_mark: dict[int, labels.Marks] = {}
    by_bullet: dict[int, labels.Marks] = {}
    by_bold: dict[int, labels.Marks] = {}
    has_fields = False
    for at, item, words in _blocks(visible):
        field = (
            names.field_of(re.split("[:：]", words[:50])[0].strip("*_"))
            if re.search("[:：]", words[:50])
            else ""
        )
        marks = _marks(words)
        if field and not marks.label and not labels.date_in(words[:14].partition(":")[0]):
            has_fields = has_fields or bool(item)
            if field == "Decision":
                by_field[at] = marks._replace(title="")
        elif item:
            by_bullet[at] = marks._replace(label=marks.label or item[1] or "")
        elif words[:1] in "*_[\\" and (marks.label or marks.date):
            by_mark[at] = marks
        elif words.startswith(("**", "__")) and lists_decisions:
            by_bold[at] = marks
    is_marked = len(by_bullet) > 1 and all(
        each.date or each.label[:1].isalpha() for each in by_bullet.values()
    )
    if len(by_mark) > (0 if lists_decisions else 1):
        return _cut(lines, by_mark)
    if (
        lists_decisions
        and by_field
        and not is_marked
        and min(by_field) <= min([*by_bullet, *by_bold, len(lines)])
    ):
        return _cut(lines, by_field)
    if len(by_bold) > 1 and min(by_bold) < min(by_bullet, default=len(lines)):
        return _cut(lines, by_bold)
    if is_marked or (lists_decisions and not has_fields):
        return _cut(lines, by_bullet, to_indent=True)
    return []


def _blocks(lines: list[str]) -> Iterator[tuple[int, re.Match[str] | None, str]]:
    """Each outer list item and paragraph: its line, its bullet, and its words up to the next block."""
    starts = [
        (at, item)
        for at, line in enumerate(lines)
        if line[:1].strip("#|> \t")
        and (
            (item := re.match(_ITEM, line))
            or not at
            or lines[at - 1][:1] in ("", "#")
            or line.startswith(("**", "__", "[2"))
        )
    ]
    for (at, item), (limit, _) in zip(starts, [*starts[1:], (len(lines), None)], strict=False):
        paragraph = "\n".join(lines[at : min(limit, at + 12)])[item.end() if item else 0 :]
        words = one_line(re.split(rf"\n\s*(?:\n|{_ITEM})", paragraph, maxsplit=1)[0])
        if any(map(str.isalnum, words)):
            yield at, item, words


def _marks(words: str) -> labels.Marks:
    """A bold opening is the title, unless it only names the topic, as in `**Database:** Postgres`."""
    if headline := re.match(_BOLD_OPENING, words):
        marks = labels.marks(decode(headline[1]))
        is_topic = ":" in (headline[1][-1] + words[headline.end() :][:1]).replace("：", ":")
        if marks.title and not (is_topic and len(marks.title.split()) < 3):
            return marks._replace(title=marks.title.rstrip(".:。："))
        words = headline[1] + words[headline.end() :]
    return labels.marks(decode(words))


def _cut(lines: list[str], openings: dict[int, labels.Marks], *, to_indent: bool = False) -> list[Item]:
    items = []
    for start, end in zip(openings, [*list(openings)[1:], len(lines)], strict=False):
        if to_indent:  # a paragraph after the list is no part of it
            end = next(
                (at for at in range(start + 1, end) if lines[at][:1].strip() and not lines[at - 1]), end
            )
        text = markdown.trimmed("\n".join(lines[start:end]))
        items.append(Item(start, text, openings[start], fields.fields_of(text)))
    return items
