"""The decisions in a document that is mostly about something else, such as `AGENTS.md` or a design."""

import re

from whyso.base.entries import Entry, derived_id
from whyso.base.vocabulary import State
from whyso.formats import labels, markdown, places
from whyso.formats.escaping import id_text
from whyso.formats.freeform import names, sections
from whyso.formats.freeform.headings import Heading


def parse(text: str, path: str, first_line: int) -> list[Entry]:
    """Those under a heading such as `Key decisions`, and elsewhere those that have a `Decision` field."""
    folder, _, name = path.rpartition("/")
    found = markdown.sections(text, first_line)
    titles = (Heading(each, is_first=True) for each in found[:2] if each.level == 1)
    state = next((title.state_of_group for title in titles), None)  # a draft's decisions are drafts
    # OpenSpec archives a change once it has been made.
    if re.search(r"(?:^|/)openspec/changes/(?!archive/)", folder):
        state = state or State.PROPOSED
    group = sections.Group(labels.date_in(folder), state or State.APPLIED)
    entries: list[Entry] = []
    rest: list[markdown.Section] = []
    at = 0
    while at < len(found):
        level, end = found[at].level, at + 1
        if (
            level > 1
            and names.is_collection(found[at].title)
            and not labels.marks(found[at].title).label[:1].isalpha()
        ):
            end = next((each for each in range(end, len(found)) if found[each].level <= level), len(found))
            read = sections.parse(found[at:end], path, group)
            # A section on ADRs says where they are kept and how to write one.
            is_on_adrs = re.search(r"(?i)\badrs?\b|decision records", found[at].title)
            entries += [each for each in read if not is_on_adrs or each.fields or each.label[:1].isalpha()]
        else:
            rest.append(found[at])
        at = end
    is_instructions = name.lower() in places.INSTRUCTION_FILES
    if not is_instructions:
        # A rejected option or an open question may have that field too.
        others = sections.parse(rest, path, group._replace(state=State.APPLIED))
        stated = [each._replace(state=state or each.state) for each in others if _is_stated(each)]
        # A closing table only sums up the sections above it.
        has_headed = any(each.listed and each.text.startswith("#") for each in stated + entries)
        entries = [each for each in stated + entries if not (has_headed and "Columns" in each.fields)]
    entries = sorted((each for each in entries if each.listed), key=lambda each: each.line)
    if is_instructions:  # projects keep a copy for each agent, and one id makes them one entry
        return [each._replace(id=derived_id(folder, id_text(each.title), each.date)) for each in entries]
    return entries


def _is_stated(entry: Entry) -> bool:
    says_so = "Decision" in entry.fields or re.match(r"#+ \W*(?:Decision|[决決]策)[ \d.]*[:：]", entry.text)
    return bool(says_so) and (entry.state.is_in_force or "Status" in entry.fields)
