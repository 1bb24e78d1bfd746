"""Entries in a log of no fixed form.

A heading is either a record's title or a group's. A group holds more headings, table rows or bullets.
Every line ends up in some entry: text that is no decision, such as a preamble, is kept unlisted.
"""

import re
from functools import cached_property
from typing import NamedTuple

from whyso.base.entries import Entry
from whyso.base.vocabulary import Layer, State
from whyso.formats import journal, labels, markdown
from whyso.formats.escaping import decode
from whyso.formats.freeform import fields, items, names
from whyso.formats.freeform.entry import aside, entry_of

# An index's line points at the decision, which is elsewhere.
_POINTER = r"[-*+|\d. ]{0,8}(?:[^|\[\n]{0,80}\| *)?\**\[[^\]\n]{1,300}\]\((?:#|[^)\s:]{1,300}(?:\.md|/\)))"
_DECISION_LABEL = r"(?i)adr|de?c?[-_ ]?\d|d[a-z]?-|decisi|[决決]"
_AMENDMENT = r"(?i)\W*(?:update|amend|addend|revis|follow|correct|更新|修订|补充)"
_LONG_ESSAY = 400


class Heading:
    """A section, and what its heading and own text show it to be."""

    def __init__(self, section: markdown.Section) -> None:
        self.section, self.level = section, section.level
        self.title = title = decode(section.title)
        self.marks = marks = labels.marks(title)
        self.opens_with_date = bool(marks.date) and marks.title != title
        name, _, rest = title.replace("：", ":").partition(":")
        has_own_mark = self.opens_with_date or marks.label[:1].isalpha()
        self.field = "" if has_own_mark or not self.level else names.field_of(name)
        # `Decision: Use X` is a title, unless it is among another title's fields.
        self.announces = self.field == "Decision" and bool(rest.strip())
        if self.announces and (self.level == 1 or "Date" in self.fields):
            self.field = ""
        self.is_marked = bool(marks.label or (marks.date and marks.title) or self.announces)
        self.is_aside = not has_own_mark and self.level > 1 and names.is_aside(title)

    @cached_property
    def fields(self) -> dict[str, str]:
        return fields.fields_of(self.section.text)

    @property
    def is_plain_field(self) -> bool:
        return bool(self.field) and not self.announces

    @property
    def has_decision_label(self) -> bool:
        return bool(re.match(_DECISION_LABEL, self.marks.label))

    @property
    def stands_alone(self) -> bool:
        """Whether it is a record even inside another, as after a pasted document."""
        if self.field or re.match(_AMENDMENT, self.marks.title):
            return False
        is_dated = self.opens_with_date and bool(self.marks.title)
        return is_dated or self.marks.label.startswith("ADR") or "Date" in self.fields

    def takes(self, later: "Heading", floor: int) -> bool:
        """Whether a heading that is no deeper than this one, or follows one such, is part of its record."""
        if later.stands_alone or (self.is_plain_field and later.field == self.field):
            return False
        if floor:
            is_part = later.is_plain_field or later.is_aside or floor < self.section.level
            return later.level > floor or (later.level == floor and is_part)
        is_first = later.field == "Context" or (
            later.field in ("Decision", "Status") and "Decision" not in self.fields
        )
        return (
            later.is_plain_field and later.level <= self.section.level and (is_first or self.is_plain_field)
        )

    @property
    def looks_like_a_record(self) -> bool:
        return not self.is_plain_field and (
            self.stands_alone or self.has_decision_label or "Decision" in self.fields
        )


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
    """Among marked entries an unmarked one is an aside, and so is a row with a heading's label."""
    headings = [Heading(section) for section in found]
    _nest_fields(headings)
    read = _Reader(headings, path).entries(0, len(found), group)
    entries = [each.entry for each in _without_asides(read, marked_entries_after)]
    headed = {each.label for each in entries if each.label[:1].isalpha() and each.text.startswith("#")}
    return [aside(each) if each.label in headed and _is_short_item(each) else each for each in entries]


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


def _nest_fields(headings: list[Heading]) -> None:
    """Put a record's fields under its title where they are no deeper than it, as in a pasted document."""
    title: Heading | None = None
    floor = 0  # the level at which the title's fields are written, once one has been met
    for heading in headings:
        level = heading.level
        if title and title.takes(heading, floor):
            floor = floor or level
            heading.level = title.level + 1 + level - floor
        elif heading.field == "Decision" and title and title.is_plain_field:
            heading.level, title, floor = title.level, heading, 0
        elif not heading.is_plain_field or (heading.field == "Decision" and not title):
            is_title = level > 1 and (
                heading.is_marked or heading.field or not names.mentions_decisions(heading.title)
            )
            title, floor = heading if is_title else None, 0


def _is_short_item(entry: Entry) -> bool:
    return entry.text[:1] in "|-*" and len(" ".join(entry.text.split())) < 400


def _without_asides(found: list[Found], certain: int = 0) -> list[Found]:
    listed = [each.is_certain for each in found if each.entry.listed]
    certain += sum(listed)
    if certain < max(2, listed.count(False)):
        return found
    return [each if each.is_certain else Found(each.entry._replace(listed=False), False) for each in found]


class _Reader:
    def __init__(self, headings: list[Heading], path: str) -> None:
        self.headings, self.path = headings, path

    def entries(self, at: int, end: int, group: Group) -> list[Found]:
        found: list[Found] = []
        while at < end:
            below = self._end_of_subtree(at, end)
            last = next((each for each in range(at + 1, below) if self.headings[each].stands_alone), below)
            if self._is_record(at, last, below):
                found += self._record(at, last, group)
                at = last
            else:
                found += self._group(at, below, group)
                at = below
        return found

    def _end_of_subtree(self, at: int, end: int) -> int:
        level = self.headings[at].level or 7
        return next((each for each in range(at + 1, end) if self.headings[each].level <= level), end)

    def _is_record(self, at: int, last: int, end: int) -> bool:
        title, parts = self.headings[at], self.headings[at + 1 : last]
        if not title.level or (title.is_aside and "Decision" not in title.fields):
            return False
        if title.is_plain_field:  # a log of `Decision`, `Rationale`, `Decision`… has no titles
            has_fields = bool(parts and parts[0].field) or not (parts or names.is_collection(title.title))
            return title.field == "Decision" and has_fields and any(map(str.isalnum, title.section.body))
        below = self.headings[at + 1 : end]
        level = min((each.level for each in below), default=0)
        children = [each for each in below if each.level == level]
        core = [part.field for part in parts if part.field in names.CORE_FIELDS and part.is_plain_field]
        if not title.is_marked:
            if names.mentions_decisions(title.title):
                is_leaf = title.level > 1 and not below
                return is_leaf and ("Date" in title.fields or not names.is_collection(title.title))
            if core.count("Decision") > 1 or (
                title.level == 1 and any(each.looks_like_a_record for each in children)
            ):
                return False
            if title.level == 1 and at < 2:  # the file's own title
                return "Decision" in core or "Decision" in title.fields
        if core or not title.fields.keys().isdisjoint(("Decision", "Rationale", "Date", "Status")):
            return True
        if not children:
            return bool(title.marks.title or title.marks.label)
        if title.announces or (title.has_decision_label and title.section.body.strip()):
            return True
        if title.is_marked:
            return not any(each.looks_like_a_record for each in children)
        return all(each.is_aside or each.is_plain_field for each in children)

    def _record(self, at: int, last: int, group: Group) -> list[Found]:
        title = self.headings[at]
        text = markdown.trimmed("".join(part.section.text for part in self.headings[at:last]))
        section = title.section._replace(text=text)
        if title.level != 2 and (in_journal_form := journal.parse_entry(section, self.path, Layer.LOG)):
            return [Found(in_journal_form, True)]
        given = title.fields if last == at + 1 else fields.fields_of(text)
        group = Group(group.date, names.state_under(title.title) or group.state)
        if not (title.is_marked or "Decision" in given):
            if parts := items.find(text, lists_decisions=False):
                return self._items(section, title, group, parts)
        elif (title.is_plain_field or title.is_aside) and (parts := items.appended(text)):
            rest, *found = self._items(section, title, group, parts)
            given = fields.fields_of(rest.entry.text)
            if title.is_plain_field and any(map(str.isalnum, given.get("Decision", ""))):
                rest = Found(
                    entry_of(rest.entry.text, self.path, section.line, title.marks._replace(title=""), given),
                    True,
                )
            return [rest, *found]
        marks = title.marks._replace(title="") if title.is_plain_field else title.marks
        entry = entry_of(text, self.path, section.line, marks, given, group.state)
        if labels.is_placeholder(title.title):
            return [Found(aside(entry), False)]
        is_certain = title.is_marked or bool(marks.date) or not names.CORE_FIELDS.isdisjoint(given)
        return [Found(entry if entry.date or not group.date else entry._replace(date=group.date), is_certain)]

    def _group(self, at: int, end: int, outer: Group) -> list[Found]:
        title = self.headings[at]
        is_chapter, is_leaf = title.level > 1, end == at + 1
        state = names.state_under(title.title)
        date = "" if title.is_aside else title.marks.date or labels.date_in(title.fields.get("Date", ""))
        is_day = title.opens_with_date and not title.marks.title
        is_whole_file = not is_chapter and is_leaf and end == len(self.headings) <= 2
        is_collection = names.is_collection(title.title) and (is_chapter or is_leaf) and not title.is_aside
        lists_decisions = is_day or is_whole_file or (is_collection and not state)
        group = Group((date if is_chapter or is_day else "") or outer.date, state or outer.state)
        parts = items.find(title.section.text, lists_decisions=lists_decisions)
        body = title.section.body.strip()
        if not parts and is_leaf and (len(body) > _LONG_ESSAY if is_whole_file else is_day and body):
            marks = title.marks if title.level else title.marks._replace(title=body.partition("\n")[0])
            text = markdown.trimmed(title.section.text)
            return [Found(entry_of(text, self.path, title.section.line, marks, title.fields), is_day)]
        own = self._items(title.section, title, group, parts)
        inner = self.entries(at + 1, end, group)
        if title.is_aside:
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
            is_sample = labels.is_placeholder(item.title) or labels.is_placeholder(
                item.label or given.get("Date", "")
            )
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
