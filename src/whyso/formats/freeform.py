"""Entries in a log of no fixed form: under headings, as table rows or as bullets.

Every line ends up in some entry. Text that is no decision, such as a preamble, is kept unlisted.
"""

import re
from collections.abc import Iterator

from whyso.base.entries import SUPERSEDED_BY, Entry, Link, derived_id
from whyso.base.text import folded, shorten
from whyso.formats import labels, markdown, prose
from whyso.formats.markdown import Section

_LABEL_COLUMNS = {"#", "id", "no", "no.", "adr", "ref", "编号", "序号"}
_TITLE_COLUMNS = (
    "decision",
    "决策",
    "決策",
    "决定",
    "title",
    "标题",
    "question",
    "topic",
    "主题",
    "结论",
    "choice",
)
_SUCCESSOR_COLUMNS = {"successor", "superseded by", "replaced by"}


def entry(
    text: str, path: str, line: int, marks: labels.Marks, fields: dict[str, str], layer: str = "log"
) -> Entry:
    label, date, time, title = marks
    date = date or labels.date_in(fields.get("Date", ""))
    status = fields.get("Status", "")
    title = shorten(title or fields.get("Decision") or label or date, 200)
    identity = derived_id(path.rpartition("/")[2] if layer == "adr" else path, folded(title), date)
    links = prose.links_of(text, label, status)
    names = tuple(filter(None, labels.names_of(label))) if label else ()
    state = prose.state_of(status)
    return Entry(identity, label, layer, state, title, date, path, line, text, fields, links, names, time)


def parse_opening(found: list[Section], path: str, *, dated_entries_follow: bool) -> list[Entry]:
    """Sections that depend on their neighbours: among marked entries, an unmarked one is an aside."""
    entries = parse_sections(found, path)
    marked = sum(_is_marked(each) for each in entries if each.listed)
    unmarked = sum(each.listed for each in entries) - marked
    if marked >= max(2, unmarked) or (dated_entries_follow and unmarked <= 2):
        return [each if _is_marked(each) else each._replace(listed=False) for each in entries]
    return entries


def parse_sections(found: list[Section], path: str) -> list[Entry]:
    entries: list[Entry] = []
    at, group_date = 0, {0: ""}
    while at < len(found):
        section = found[at]
        end = at + 1
        while section.level and end < len(found) and found[end].level > section.level:
            end += 1
        marks = labels.marks(section.title)
        inherited = group_date[max(level for level in group_date if level < max(section.level, 1))]
        group_date = {level: date for level, date in group_date.items() if level < section.level or not level}
        if _is_group(section, marks, found[at + 1 : end]):
            group_date[section.level] = marks.date or inherited
            text, end = section.text, at + 1
            is_entry = len(found) <= 2 and len(section.body) > 400  # an essay
        else:
            text, is_entry = "".join(part.text for part in found[at:end]), True
        whole = section._replace(text=text)
        own_marks = marks._replace(date=marks.date or inherited)
        parts = (
            []
            if is_entry and _has_marked_title(marks)
            else _items(whole, path, own_marks.date, len(found) <= 2)
        )
        entries += _with_remainder(whole, parts, path, own_marks, listed=is_entry and not parts)
        at = end
    return entries


def _is_marked(each: Entry) -> bool:
    return bool(each.label or each.date or each.text.startswith("|"))


def _has_marked_title(marks: labels.Marks) -> bool:
    return bool(marks.label or (marks.date and marks.title))


def _is_group(section: Section, marks: labels.Marks, children: list[Section]) -> bool:
    if section.level == 0 or (section.level == 1 and not _has_marked_title(marks)):
        return True
    level = min((child.level for child in children), default=0)
    titles = [child.title for child in children if child.level == level]
    if not titles:
        return False
    if _has_marked_title(marks):
        numbered_chapter = marks.label[:1].isdigit() or section.level == 1
        return numbered_chapter and any(labels.marks(title).label[:1].isalpha() for title in titles)
    return not any(title.lower().strip("*:： ") in prose.FIELD_NAMES for title in titles)


def _with_remainder(
    section: Section, parts: list[Entry], path: str, marks: labels.Marks, *, listed: bool
) -> list[Entry]:
    text = section.text
    if parts:
        taken = {part.line + extra for part in parts for extra in range(part.text.count("\n") + 1)}
        lines = {
            number: line for number, line in enumerate(text.split("\n"), section.line) if number not in taken
        }
        text, section = "\n".join(lines.values()), section._replace(line=min(lines, default=0))
    text = markdown.trimmed(text)
    if not section.level:
        first_words = re.sub(r"<!--[^\n]{0,200}?-->", "", text[:1000]).strip()
        if not first_words:
            return parts
        marks = marks._replace(title=first_words.partition("\n")[0])
    if listed:
        return [entry(text, path, section.line, marks, prose.fields_of(text))]
    aside = entry(text, path, section.line, marks._replace(label=""), {})
    return [aside._replace(listed=False, links=()), *parts]


def _items(section: Section, path: str, date: str, is_whole_file: bool) -> list[Entry]:
    lines = section.text.split("\n")
    items = list(_rows(lines, section.line, path)) or _bullets(lines, section.line, path, is_whole_file)
    return [item if item.date else item._replace(date=date) for item in items]


def _rows(lines: list[str], first_line: int, path: str) -> Iterator[Entry]:
    """A table's header holds until the next one, since a blank line may cut the table."""
    columns: list[str] = []
    for at, line in enumerate(lines):
        if markdown.is_table_rule(line):
            continue
        if "|" in line and at + 1 < len(lines) and markdown.is_table_rule(lines[at + 1]):
            columns = [cell.strip("*` ") for cell in markdown.cells(line)]
            if _title_column(columns) is None:
                columns = []
        elif columns and line.lstrip().startswith("|") and line.strip("| \t"):
            yield _row(line.strip(), columns, path, first_line + at)


def _title_column(columns: list[str]) -> str | None:
    return next(
        (column for word in _TITLE_COLUMNS for column in columns if column.lower().startswith(word)), None
    )


def _row(line: str, columns: list[str], path: str, number: int) -> Entry:
    values = dict(zip(columns, markdown.cells(line), strict=False))
    label = next((value for column, value in values.items() if column.lower() in _LABEL_COLUMNS), "").strip(
        "*` "
    )
    fields = {
        prose.FIELD_NAMES.get(column.lower(), column): value for column, value in values.items() if value
    }
    title = values.get(_title_column(columns) or "") or line
    headline = re.match(r"\*\*(.{4,200}?)\*\*", title)
    row = entry(
        line, path, number, labels.Marks(label[:80], "", "", headline[1] if headline else title), fields
    )
    successors = [
        value.strip("*` ") for column, value in values.items() if column.lower() in _SUCCESSOR_COLUMNS
    ]
    named = [
        Link(SUPERSEDED_BY, *labels.names_of(name)) for name in successors if any(map(str.isdigit, name))
    ]
    return row._replace(links=(*row.links, *named))


def _bullets(lines: list[str], first_line: int, path: str, is_whole_file: bool) -> list[Entry]:
    """Bullets are entries when they are all that the file has, or when each is dated."""
    starts = [at for at, line in enumerate(lines) if line.startswith(("- ", "* "))]
    marks = [labels.marks(lines[at][2:]) for at in starts]
    if len(starts) < 2 or not (is_whole_file or all(each.date for each in marks)):
        return []
    bullets = []
    for start, each in zip(starts, marks, strict=True):
        end = start + 1
        while end < len(lines) and lines[end].startswith((" ", "\t")):
            end += 1
        text = "\n".join(lines[start:end])
        bullets.append(entry(text, path, first_line + start, each, prose.fields_of(text)))
    return bullets
