"""Entries that have no heading: table rows, list items, and paragraphs that open with a mark."""

import re
from collections import defaultdict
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
    + "summary description".split()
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
            header, title = columns, _title_column(columns, has_labels=labels.is_of_a_decision(cells[0]))
        values = {column: decode(cell) for column, cell in zip(columns, cells, strict=False) if cell}
        if title and (len(cells) != len(columns) or any(map(str.isalnum, values.get(title, "")))):
            yield _row(at, lines[at].strip(), values, title, columns)


def _title_column(columns: list[str], *, has_labels: bool) -> str:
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
    # A table of "What" or 方案 is one of decisions only beside their labels, reasons or dates.
    is_vague = title.lower().startswith(("what", "方案", "summary", "description")) and not has_labels
    return "" if is_vague and {"Rationale", "Date"}.isdisjoint(map(names.field_of, columns)) else title


def _row(at: int, line: str, values: dict[str, str], title_column: str, columns: list[str]) -> Item:
    label = next((value for column, value in values.items() if column.lower() in _LABEL_COLUMNS), "")
    label = label[1:].partition("](")[0] if label.startswith("[") and "](" in label else label
    title = values.get(title_column) or line
    headline = re.match(_BOLD_OPENING, title)
    marks = labels.Marks(
        label.strip("*_` ")[:80], "", "", headline[1] if headline else title.replace("**", "")
    )
    given: dict[str, str] = {}
    for column, value in values.items():
        field = names.field_of(column) or column
        if field == "Decision" and given.get(field) == title:  # `Decision | Choice`: the first was the topic
            given["Topic"] = given.pop(field)
        given[column if field in given else field] = value
    return Item(at, line, marks, given | {"Columns": " | ".join(columns)})


def _listed(lines: list[str], visible: list[str], lists_decisions: bool) -> list[Item]:
    """Of the ways in which a block may open, the surest that the text has marks its entries."""
    by = _openings(visible)
    bullets = by["number"] | by["bullet"]
    if len(by["mark"]) > (0 if lists_decisions else 1):
        return _cut(lines, by["mark"])
    if len(bullets) > 1 and all(each.date or each.label[:1].isalpha() for each in bullets.values()):
        return _cut(lines, dict(sorted(bullets.items())), to_paragraph=True)
    if not lists_decisions:
        return []
    # What comes first is the outer level. Among a decision's fields, a plain bullet is one more.
    ways = [
        "decision",
        "number",
        *(["date"] if len(by["date"]) > 1 else []),
        *(["bold"] if len(by["bold"]) > 1 else []),
    ]
    ways += [] if by["decision"] or by["field"] else ["bullet"]
    outer = min((way for way in ways if by[way]), key=lambda way: min(by[way]), default="")
    return _cut(lines, by[outer], to_paragraph=outer in ("number", "bullet"))


def _openings(lines: list[str]) -> dict[str, dict[int, labels.Marks]]:
    """The marks of the blocks by their lines, for each way in which a block opens."""
    found: dict[str, dict[int, labels.Marks]] = defaultdict(dict)
    for at, item, words in _blocks(lines):
        name, colon, _ = words[:50].replace("：", ":").partition(":")
        marks = _marks(words)
        is_field = colon and not marks.label and not labels.date_in(name) and names.field_of(name)
        if is_field == "Decision":
            found["decision"][at] = marks._replace(title="")
        elif is_field == "Date":
            found["date"][at] = found["field"][at] = labels.Marks("", "", "", "")
        elif item:
            way = "field" if is_field else "number" if item[1] else "bullet"
            found[way][at] = marks._replace(label=marks.label or item[1] or "")
        elif words[:1] in "*_[\\" and (marks.label or marks.date) and not is_field:
            found["mark"][at] = marks
        elif words.startswith(("**", "__")) and not is_field:
            found["bold"][at] = marks
    return found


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


def _opens_prose(lines: list[str], at: int) -> bool:
    return bool(lines[at][:1].strip()) and not lines[at - 1] and not re.match(rf"{_ITEM}|\*", lines[at])


def _cut(lines: list[str], openings: dict[int, labels.Marks], *, to_paragraph: bool = False) -> list[Item]:
    items = []
    for start, end in zip(openings, [*list(openings)[1:], len(lines)], strict=False):
        if to_paragraph:  # a paragraph after the list is no part of it
            end = next((at for at in range(start + 1, end) if _opens_prose(lines, at)), end)
        text = markdown.trimmed("\n".join(lines[start:end]))
        items.append(Item(start, text, openings[start], fields.fields_of(text)))
    return items
