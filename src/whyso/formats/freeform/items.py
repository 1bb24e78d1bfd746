"""Entries that have no heading: table rows, list items and paragraphs that open in bold."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from whyso.formats import labels, markdown
from whyso.formats.freeform import fields

_LABEL_COLUMNS = {"#", "id", "no", "no.", "adr", "ref", "decision id", "decision #", "编号", "序号"}
_TITLE_COLUMNS = "decision 决策 決策 决定 title 标题 what question topic 主题 结论 choice".split()
_NO_TITLE = ("date", "maker", "owner", " by", " on", "status", "人", "者", "日期", "时间")
_ITEM = r"(?:[-*+]|(\d{1,4})[.)]) +"
_BOLD_OPENING = r"\*\*(.{4,200}?)\*\*"


class Item(NamedTuple):
    at: int  # among the lines given
    text: str
    marks: labels.Marks
    fields: dict[str, str]


def find(lines: list[str], *, is_whole_file: bool) -> list[Item]:
    return list(_rows(lines)) or _listed(lines, is_whole_file)


def _rows(lines: list[str]) -> Iterator[Item]:
    """A table's header holds until the next one, since a blank line may cut the table."""
    columns: list[str] = []
    title, is_unbroken = "", False
    for at, line in enumerate(lines):
        if "|" not in line:
            is_unbroken = False
        elif (
            at + 1 < len(lines) and markdown.is_table_rule(lines[at + 1]) and not markdown.is_table_rule(line)
        ):
            columns = [cell.strip("*` ") for cell in markdown.cells(line)[:100]]
            title, is_unbroken = _title_column(columns), True
        elif title and (is_unbroken or line.lstrip().startswith("|")) and line.strip("|-: \t"):
            yield _row(at, line.strip(), dict(zip(columns, markdown.cells(line), strict=False)), title)


def _title_column(columns: list[str]) -> str:
    names = {each.lower(): each for each in columns if each.lower() not in _LABEL_COLUMNS}
    exact = (names[word] for word in _TITLE_COLUMNS if word in names)
    near = (
        names[name]
        for word in _TITLE_COLUMNS
        for name in names
        if name.startswith(word) and not name.endswith(_NO_TITLE)
    )
    title = next(exact, "") or next(near, "")
    # A table of "What" is one of decisions only beside a reason or a date.
    is_vague = title.lower().startswith("what") and not {"Rationale", "Date"} & set(
        map(fields.name_of, columns)
    )
    return "" if is_vague else title


def _row(at: int, line: str, values: dict[str, str], title_column: str) -> Item:
    label = next((value for column, value in values.items() if column.lower() in _LABEL_COLUMNS), "")
    title = values.get(title_column) or line
    headline = re.match(_BOLD_OPENING, title)
    marks = labels.Marks(
        _unlinked(label).strip("*` ")[:80], "", "", headline[1] if headline else title.replace("**", "")
    )
    return Item(
        at,
        line,
        marks,
        {fields.name_of(column) or column: value for column, value in values.items() if value},
    )


def _unlinked(cell: str) -> str:
    return cell[1:].partition("](")[0] if cell.startswith("[") and "](" in cell else cell


def _listed(lines: list[str], is_whole_file: bool) -> list[Item]:
    """Items are entries when they are all that the file has, or when each has a date or a label."""
    openings = {at: found for at, line in enumerate(lines) if line[:1] != "#" and (found := _opening(line))}
    bold = {at: marks for at, marks in openings.items() if lines[at].startswith("**")}
    openings = bold if len(bold) > 1 else {at: marks for at, marks in openings.items() if at not in bold}
    if len(openings) < 2 or not (
        is_whole_file or all(each.date or each.label[:1].isalpha() for each in openings.values())
    ):
        return []
    items = []
    for start, limit in zip(openings, [*list(openings)[1:], len(lines)], strict=True):
        end = (
            limit
            if start in bold
            else next((at for at in range(start + 1, limit) if lines[at][:1].strip()), limit)
        )
        text = markdown.trimmed("\n".join(lines[start:end]))
        items.append(Item(start, text, openings[start], fields.fields_of(text)))
    return items


def _opening(line: str) -> labels.Marks | None:
    item = re.match(_ITEM, line)
    rest = line[item.end() :] if item else line
    headline = re.match(_BOLD_OPENING, rest)
    if not (item or headline):
        return None
    marks = labels.marks(headline[1] if headline else rest)
    if headline and not marks.title:
        marks = labels.marks(rest)
    if item:
        return marks._replace(label=marks.label or item[1] or "")
    return marks if marks.label or marks.date else None
