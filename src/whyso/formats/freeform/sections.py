"""Entries in a log of no fixed form: under headings, as table rows or as bullets.

Every line ends up in some entry. Text that is no decision, such as a preamble, is kept unlisted.
"""

import re

from whyso.base.entries import SUPERSEDED_BY, SUPERSEDES, Entry, Link, derived_id
from whyso.base.text import folded, shorten
from whyso.base.vocabulary import Layer, State
from whyso.formats import journal, labels, markdown
from whyso.formats.freeform import fields, items, supersession
from whyso.formats.markdown import Section

_LINK_COLUMNS = {
    **dict.fromkeys(("successor", "superseded by", "replaced by"), SUPERSEDED_BY),
    **dict.fromkeys(("supersedes", "replaces", "取代"), SUPERSEDES),
}
# An index's line points at the decision, which is elsewhere.
_POINTER = r"[-*+|\d. ]{0,8}(?:[^|\[\n]{0,80}\| ?)?\**\[[^\]\n]{1,300}\]\((?:#|[^)\s:]{1,300}\.md)"


def entry(
    text: str, path: str, line: int, marks: labels.Marks, given: dict[str, str], layer: Layer = Layer.LOG
) -> Entry:
    label, date, time, title = marks
    opening = text[:300].split("\n")[1:3]
    date = (
        date
        or labels.date_in(given.get("Date", ""))
        or next(filter(None, map(labels.lone_date, opening)), "")
    )
    title = title or given.get("Decision") or "".join(opening).strip("#* ") or label or date
    title = shorten(title[:1000], 200)
    identity = derived_id(path.rpartition("/")[2] if layer == Layer.ADR else path, folded(title), date)
    links = supersession.links_of(text, label, given.get("Status", ""))
    names = tuple(filter(None, labels.names_of(label))) if label else ()
    state = fields.state_of(given, title)
    return Entry(identity, label, layer, state, title, date, path, line, text, given, links, names, time)


def parse_opening(found: list[Section], path: str, *, dated_entries_follow: bool) -> list[Entry]:
    """Sections that depend on their neighbours: among marked entries, an unmarked one is an aside."""
    entries = parse_sections(found, path)
    # A row that only repeats a heading's label is a line of the file's index.
    headed = {each.label for each in entries if each.label and each.text.startswith("#")}
    entries = [
        _aside(each) if each.label in headed and each.text[:1] in "|-*" and len(each.text) < 400 else each
        for each in entries
    ]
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
        is_one = is_entry and _has_marked_title(marks)
        parts = [] if is_one else _items(whole, path, own_marks.date, len(found) <= 2)
        entries += _with_remainder(whole, parts, path, own_marks, listed=is_entry and not parts)
        at = end
    return entries


def parse_diary(text: str, path: str, first_line: int) -> list[Entry]:
    """Another agent's `memory/YYYY-MM-DD.md`: a topic to each second-level heading, dated by its name."""
    date = labels.date_in(path.rpartition("/")[2])
    found = [section for section in markdown.sections(text, first_line, deepest=2) if section.text.strip()]
    entries = []
    for section in found:
        body = markdown.trimmed(section.text)
        marks = labels.marks(f"{date} {section.title}" if section.title[2:3] == ":" else section.title)
        marks = marks._replace(date=date, title=marks.title or section.body.strip().partition("\n")[0])
        topic = entry(body, path, section.line, marks, fields.fields_of(body))
        entries.append(topic._replace(listed=bool(section.body.strip())))
    return entries


def _is_marked(each: Entry) -> bool:
    return bool(each.label or each.date or "|" in each.text.partition("\n")[0])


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
    if any(labels.marks(title).label[:1].isalpha() for title in titles):
        return True
    return not any(fields.name_of(title) for title in titles)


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
        in_journal_form = journal.parse_entry(section, path, Layer.LOG)
        return [in_journal_form or entry(text, path, section.line, marks, fields.fields_of(text))]
    return [_aside(entry(text, path, section.line, marks, {})), *parts]


def _items(section: Section, path: str, date: str, is_whole_file: bool) -> list[Entry]:
    entries = []
    for at, text, marks, given in items.find(section.text.split("\n"), is_whole_file=is_whole_file):
        item = entry(text, path, section.line + at, marks, given)
        named = [
            Link(_LINK_COLUMNS[column.lower()], *labels.names_of(name.strip("*` ")))
            for column, value in given.items()
            if column.lower() in _LINK_COLUMNS
            for name in value[:1000].split(",")
            if any(map(str.isdigit, name))
        ]
        is_pointer = "](" in text and len(text) < 400 and bool(re.match(_POINTER, text))
        item = item._replace(date=item.date or date, links=(*item.links, *named))
        entries.append(_aside(item) if is_pointer else item)
    return entries


def _aside(each: Entry) -> Entry:
    """Searchable, but no decision."""
    return each._replace(label="", state=State.APPLIED, listed=False, links=(), names=())
