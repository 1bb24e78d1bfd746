"""Which of a log's headings are records' titles, which are their fields, and which only group them."""

import re
from functools import cached_property

from whyso.base.vocabulary import State
from whyso.formats import labels, markdown, statuses
from whyso.formats.escaping import decode
from whyso.formats.freeform import fields, names

_AMENDMENT = r"(?i)\W*(?:update|amend|addend|revis|follow|correct|更新|修订|补充)"
_OPENING_FIELDS = ("Status", "Date", "Context", "Decision")


class Heading:
    """A section, and what its heading and own text show it to be."""

    def __init__(self, section: markdown.Section, *, is_first: bool) -> None:
        self.is_first = is_first  # at the first level, it is then the file's own title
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
    def lists_decisions(self) -> bool:
        """Whether its own text has a `Decision:` for each of several."""
        return (
            not self.is_marked and "Decision" in self.fields and fields.count_decisions(self.section.body) > 1
        )

    @property
    def is_plain_field(self) -> bool:
        return bool(self.field) and not self.announces

    @property
    def has_decision_label(self) -> bool:
        return labels.is_of_a_decision(self.marks.label)

    @property
    def stands_alone(self) -> bool:
        """Whether it is a record even inside another, as after a pasted document."""
        if self.field or self.is_aside or re.match(_AMENDMENT, self.marks.title):
            return False
        is_dated = self.opens_with_date and bool(self.marks.title)
        return is_dated or self.marks.label.startswith("ADR") or "Date" in self.fields

    @property
    def state_of_group(self) -> State | None:
        """What its words or its status say of the entries under it, if they are not in force."""
        state = names.state_under(self.title) or statuses.state_of(self.fields.get("Status", ""))
        return state if state and not state.is_in_force else None

    def takes(self, later: "Heading", following: "Heading | None", floor: int) -> bool:
        """Whether a heading that is no deeper than this one, or follows one such, is part of its record."""
        if later.stands_alone or (self.is_plain_field and later.field == self.field):
            return False
        fields_start_again = following and following.field in _OPENING_FIELDS
        is_group = names.state_under(later.title) or names.mentions_decisions(later.title)
        is_title = later.is_marked or later.fields.keys() & {"Decision", "Date"} or is_group
        if floor:
            is_part = later.is_plain_field or later.is_aside or floor < self.section.level
            is_part = is_part or not (is_title or fields_start_again)
            return later.level > floor or (later.level == floor and is_part)
        if later.level > self.section.level:
            return False
        if not later.is_plain_field:  # a document pasted under a dated entry
            is_entry = following and (following.is_marked or following.fields.keys() & _OPENING_FIELDS)
            is_chapter = is_entry and not later.section.body.strip()
            is_pasted = self.stands_alone and not self.marks.label and 1 < later.level < self.section.level
            return is_pasted and not (is_title or is_chapter or later.is_aside)
        is_missing = later.field in ("Decision", "Status") and "Decision" not in self.fields
        is_beside = self.is_marked and later.level == self.section.level and later.field in names.CORE_FIELDS
        return later.field == "Context" or is_missing or is_beside or self.is_plain_field

    @property
    def looks_like_a_record(self) -> bool:
        is_dated = bool(self.marks.date) and not re.match(_AMENDMENT, self.marks.title)
        return not self.is_plain_field and (
            is_dated or self.stands_alone or self.has_decision_label or "Decision" in self.fields
        )


def nest_fields(headings: list[Heading]) -> None:
    """Put a record's fields under its title where they are no deeper than it, as in a pasted document."""
    title: Heading | None = None
    floor = 0  # the level at which the title's fields are written, once one has been met
    topic = 7  # the level of an open heading that may be a record's title
    for heading, following in zip(headings, [*headings[1:], None], strict=False):
        level = heading.level
        if title and title.takes(heading, following, floor):
            floor = floor or level
            heading.level = title.level + 1 + level - floor
        elif heading.field == "Decision" and title and title.is_plain_field:
            heading.level, title, floor = title.level, heading, 0
        elif not heading.is_plain_field or (heading.field == "Decision" and not title):
            is_title = level > 1 and (
                heading.is_marked or heading.field or not names.mentions_decisions(heading.title)
            )
            if is_title and level > topic and not (heading.is_marked or heading.field or heading.fields):
                continue  # such as `Findings`, beside that title's fields
            title, floor = heading if is_title else None, 0
            topic = level if is_title else 7


def is_record(title: Heading, parts: list[Heading], below: list[Heading]) -> bool:
    """Whether a heading is one record's, and no group's. `parts` are those `below` it that it would hold."""
    if not title.level or (
        title.is_aside and ("Decision" not in title.fields or names.shows_form(title.title))
    ):
        return False
    if title.is_plain_field:  # a log of `Decision`, `Rationale`, `Decision`… has no titles
        has_fields = bool(parts and parts[0].field) or not (parts or names.is_collection(title.title))
        return title.field == "Decision" and has_fields and any(map(str.isalnum, title.section.body))
    if title.lists_decisions or (not title.is_marked and not title.fields and names.state_under(title.title)):
        return False
    if not title.is_marked and names.mentions_decisions(title.title):
        return (
            title.level > 1 and not below and ("Date" in title.fields or not names.is_collection(title.title))
        )
    level = min((each.level for each in below), default=0)
    children = [each for each in below if each.level == level]
    has_records = (
        any(each.looks_like_a_record for each in children) or sum(each.announces for each in below) > 1
    )
    own_fields = {
        *title.fields,
        *(each.field for each in parts if each.is_plain_field and each.level == level),
    }
    if title.level == 1 and not title.is_marked:
        return not has_records and _is_one_document(title, below, own_fields)
    if sum(each.field == "Decision" for each in children) > 1 and not title.is_marked:
        return False
    if not names.CORE_FIELDS.isdisjoint(own_fields & {"Decision", "Status"} if has_records else own_fields):
        return True
    if title.announces or (title.has_decision_label and title.section.body.strip()):
        return True
    if title.is_marked:
        return not has_records
    return bool(title.marks.title) and all(each.is_aside or each.is_plain_field for each in children)


def _is_one_document(title: Heading, below: list[Heading], own_fields: set[str]) -> bool:
    """A first-level heading with no mark is most often the log's own title."""
    if sum(each.field == "Decision" for each in below) > 1:
        return False
    has_facts = "Date" in title.fields or "Status" in title.fields
    if "Decision" in own_fields or (has_facts and not any(each.looks_like_a_record for each in below)):
        return True
    return not title.is_first and bool(own_fields or not below)
