"""Entries in a log of no fixed form.

A heading is either a record's title or a group's. A group holds more headings, table rows or bullets.
Every line ends up in some entry: text that is no decision, such as a preamble, is kept unlisted.
"""

import re
from typing import NamedTuple

from whyso.base.entries import Entry
from whyso.base.vocabulary import Layer, State
from whyso.formats import journal, labels, markdown, places
from whyso.formats.freeform import fields, items, names
from whyso.formats.freeform.entry import aside, entry_of
from whyso.formats.freeform.headings import Heading, is_record, nest_fields

# An index's line points at the decision, which is elsewhere.
_POINTER = r"[-*+|\d. ]{0,8}(?:[^|\[\n]{0,80}\| *)?\**\[[^\]\n]{1,300}\]\((?:#|[^)\s:]{1,300}(?:\.md|/\)))"
_LONG_ESSAY = 400
_LONGEST_SUMMARY = 200  # rows
_TIMESTAMP = r"(?:\*\*)?\\?\[\d{4}-\d\d-\d\d[^\]]{0,30}\](?!\(|:? *$|: \S+$)"


class Group(NamedTuple):
    """What a heading says of the entries under it."""

    date: str = ""
    state: State = State.APPLIED


class Found(NamedTuple):
    entry: Entry
    is_certain: bool  # it has a label, a date or a decision's fields, or is under a heading that says so


def parse(
    found: list[markdown.Section], path: str, group: Group, marked_entries_after: int = 0
) -> list[Entry]:
    """Among marked entries an unmarked one is an aside, and so is a row that repeats a section."""
    headings = [Heading(section, is_first=at < 2) for at, section in enumerate(found)]
    nest_fields(headings)
    read = _Reader(headings, path).entries(0, len(found), group)
    entries = [each.entry for each in _without_asides(read, marked_entries_after)]
    headed = [each for each in entries if each.listed and each.text.startswith("#")]
    headed_labels = {each.label for each in headed if each.label[:1].isalpha()}
    rows = [each for each in entries if each.listed and "Columns" in each.fields]
    summary = {row.line for row in rows} if _sums_up(rows, headed) else ()
    return [
        aside(each)
        if each.line in summary or (each.label in headed_labels and _is_short_item(each))
        else each
        for each in entries
    ]


def _sums_up(rows: list[Entry], headed: list[Entry]) -> bool:
    """Whether most rows have their words from one section or another."""
    if not 0 < len(rows) <= min(2 * len(headed), _LONGEST_SUMMARY):
        return False
    said = [_words(f"{each.title} {each.choice[:300]}") for each in headed[:_LONGEST_SUMMARY]]
    titles = (_words(row.title) for row in rows)
    return sum(any(len(words & each) > len(words) / 2 for each in said) for words in titles) >= len(rows) / 2


def _words(text: str) -> set[str]:
    return set(re.findall(r"[a-z]{3,}|[^\W\d_a-z]", text.lower()))


def cut_at_timestamps(section: markdown.Section) -> list[markdown.Section]:
    """Agents append under a line such as `[2026-01-02 10:00] - Title`, which stands for a heading."""
    if "[20" not in section.text:
        return [section]
    lines, visible = section.text.split("\n"), markdown.without_samples(section.text).split("\n")
    starts = [at for at, line in enumerate(visible) if re.match(_TIMESTAMP, line)]
    is_headed = section.level > 1 and (names.field_of(section.title) or labels.marks(section.title).label)
    if starts and is_headed and not any(visible[1 : starts[0]]):
        del starts[0]  # the text of the field or entry above it
    return markdown.cut_at_lines(section, {at: lines[at].strip() for at in starts})


def parse_diary(text: str, path: str, first_line: int) -> list[Entry]:
    """Another agent's `memory/YYYY-MM-DD.md`: a topic to each second-level heading, dated by its name."""
    date = labels.date_in(path.rpartition("/")[2])
    entries = []
    for section in markdown.sections(text, first_line, deepest=2):
        if body := markdown.trimmed(section.text):
            marks = labels.marks(f"{date} {section.title}" if section.title[2:3] == ":" else section.title)
            marks = marks._replace(date=date, title=marks.title or section.body.strip().partition("\n")[0])
            topic = entry_of(body, path, section.line, marks, fields.fields_of(body))
            entries.append(topic._replace(listed=bool(section.body.strip())))
    return entries


def _is_short_item(entry: Entry) -> bool:
    return entry.text[:1] in "|-*123456789" and len(" ".join(entry.text.split())) < 400


def _without_asides(found: list[Found], certain: int = 0) -> list[Found]:
    """Where most entries are certain, the others before and after them are about the log."""
    listed = [each for each in found if each.entry.listed]
    labelled = sum(each.entry.label[:1].isalpha() for each in listed)
    numbered = [each for each in listed if each.entry.label[:1].isdigit() and not each.entry.fields]
    # Beside many labelled entries, a bare number is a chapter's.
    doubtful = {each.entry.line for each in numbered} if labelled > 2 * len(numbered) else set()
    sure = [each.entry for each in listed if each.is_certain and each.entry.line not in doubtful]
    # A reason alone is weak evidence: the sections that give none may be decisions too.
    weight = 1 if certain or any(each.label or each.date or each.choice for each in sure) else 0.5
    if certain + len(sure) < 2 or certain + len(sure) * weight < len(listed) - len(sure):
        return found
    lines: dict[str, list[int]] = {}  # by the way in which entries open
    for entry in sure:
        lines.setdefault(entry.text.partition(" ")[0], []).append(entry.line)

    def stays(each: Entry) -> bool:
        alike = lines.get(each.text.partition(" ")[0])
        return bool(alike and alike[0] < each.line and (certain or each.line < alike[-1]))

    return [
        each
        if (each.is_certain and each.entry.line not in doubtful) or stays(each.entry)
        else Found(each.entry._replace(listed=False), False)
        for each in found
    ]


class _Reader:
    def __init__(self, headings: list[Heading], path: str) -> None:
        self.headings, self.path = headings, path
        place = places.place_of(path.lower())
        self.is_inbox = places.is_inbox(place) and "decisions" not in place.name
        self.has_one_list = sum(each.field == "Decision" for each in headings) == 1

    def entries(self, at: int, end: int, group: Group) -> list[Found]:
        found: list[Found] = []
        while at < end:
            below = self._end_of_subtree(at, end)
            last = next((each for each in range(at + 1, below) if self.headings[each].stands_alone), below)
            title, *inner = self.headings[at:below]
            if self._heads_a_note(title) or is_record(title, inner[: last - at - 1], inner):
                found += self._record(at, last, group)
                at = last
            else:
                found += self._group(at, below, group)
                at = below
        return found

    def _heads_a_note(self, title: Heading) -> bool:
        """An agent leaves one file in the inbox for each decision, whatever its sections."""
        return (
            self.is_inbox
            and title.is_first
            and title.level > 0
            and not (title.field or names.is_collection(title.title))
        )

    def _end_of_subtree(self, at: int, end: int) -> int:
        level = self.headings[at].level or 7
        return next((each for each in range(at + 1, end) if self.headings[each].level <= level), end)

    def _record(self, at: int, last: int, group: Group) -> list[Found]:
        title = self.headings[at]
        text = markdown.trimmed("".join(part.section.text for part in self.headings[at:last]))
        section = title.section._replace(text=text)
        if title.level != 2 and (in_journal_form := journal.parse_entry(section, self.path, Layer.LOG)):
            return [Found(in_journal_form, True)]
        given = title.fields if last == at + 1 else fields.fields_of(text)
        group = Group(group.date, names.state_under(title.title) or group.state)
        if not (title.is_marked or title.stands_alone or "Decision" in given or self._heads_a_note(title)):
            if parts := items.find(text, lists_decisions=False):
                return self._items(section, title, group, parts)
        elif title.is_plain_field and len(parts := self._side_by_side(title, given)) > 1:
            return self._items(section, title, group, parts)
        marks = title.marks._replace(title="") if title.is_plain_field else title.marks
        entry = entry_of(text, self.path, section.line, marks, given, group.state)
        if labels.is_placeholder(title.title):
            return [Found(aside(entry), False)]
        is_certain = title.is_marked or bool(marks.date) or not names.CORE_FIELDS.isdisjoint(given)
        return [Found(entry if entry.date or not group.date else entry._replace(date=group.date), is_certain)]

    def _side_by_side(self, title: Heading, given: dict[str, str]) -> list[items.Item]:
        """A log may keep one list under `Decision`, and the reasons in the same order under `Rationale`."""
        found = items.find(title.section.text, lists_decisions=self.has_one_list)
        reasons = journal.items_of(given.get("Rationale", ""))
        if len(reasons) != len(found):
            return found
        pairs = zip(found, reasons, strict=True)
        return [item._replace(fields={"Rationale": reason} | item.fields) for item, reason in pairs]

    def _group(self, at: int, end: int, outer: Group) -> list[Found]:
        title = self.headings[at]
        is_chapter, is_leaf = title.level > 1, end == at + 1
        state = title.state_of_group
        date = "" if title.is_aside else title.marks.date or labels.date_in(title.fields.get("Date", ""))
        is_day = title.opens_with_date and not title.marks.title
        is_whole_file = not is_chapter and is_leaf and end == len(self.headings) <= 2
        is_collection = names.is_collection(title.title) and (is_chapter or is_leaf) and not title.is_aside
        lists_decisions = is_day or is_whole_file or title.lists_decisions or (is_collection and not state)
        group = Group((date if is_chapter or is_day else "") or outer.date, state or outer.state)
        parts = items.find(title.section.text, lists_decisions=lists_decisions)
        body = title.section.body.strip()
        if not parts and is_leaf and (len(body) > _LONG_ESSAY if is_whole_file else is_day and body):
            marks = title.marks if title.level else title.marks._replace(title=body.partition("\n")[0])
            text = markdown.trimmed(title.section.text)
            return [Found(entry_of(text, self.path, title.section.line, marks, title.fields), is_day)]
        own = self._items(title.section, title, group, parts)
        inner = self.entries(at + 1, end, group)
        if title.field == "Options considered" and is_chapter:
            return [Found(aside(each.entry), False) for each in own + inner]
        if title.is_aside or (title.is_plain_field and title.field in ("Context", "Consequences")):
            return own + [each if each.is_certain else Found(aside(each.entry), False) for each in inner]
        if is_chapter and (state or date or names.mentions_decisions(title.title)):
            return [Found(each.entry, True) for each in own + inner]
        return own + _without_asides(inner)

    def _items(
        self, section: markdown.Section, title: Heading, group: Group, found: list[items.Item]
    ) -> list[Found]:
        """What is left of the section, and then its items."""
        parts = []
        for at, text, marks, given in found:
            item = entry_of(text, self.path, section.line + at, marks, given, group.state)
            is_pointer = "](" in text and _is_short_item(item) and re.match(_POINTER, text)
            is_sample = any(map(labels.is_placeholder, (item.title, item.label, given.get("Date", ""))))
            parts.append(
                aside(item) if is_pointer or is_sample else item._replace(date=item.date or group.date)
            )
        return [*self._remainder(section, title, group, parts), *(Found(each, True) for each in parts)]

    def _remainder(
        self, section: markdown.Section, title: Heading, group: Group, parts: list[Entry]
    ) -> list[Found]:
        taken = {part.line + extra for part in parts for extra in range(part.text.count("\n") + 1)}
        lines = {
            at: line for at, line in enumerate(section.text.split("\n"), section.line) if at not in taken
        }
        text, marks = markdown.trimmed("\n".join(lines.values())), title.marks
        if not section.level:
            first_words = re.sub(r"<!--[^\n]{0,200}?-->", "", text[:1000]).strip()
            if not first_words:
                return []
            marks = marks._replace(title=first_words.partition("\n")[0])
        return [Found(aside(entry_of(text, self.path, min(lines), marks, {}), group.state), False)]
