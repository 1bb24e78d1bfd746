"""A decision log: the journal, or whatever a team keeps, where both kinds of entry may mix.

From the first dated or journal entry on, each second-level section is read by itself. That is what lets
the index read only the end of a file that has grown.
"""

from collections.abc import Iterator

from whyso.base import limits
from whyso.base.entries import Entry, derived_id
from whyso.base.errors import UnreadableError
from whyso.base.vocabulary import Layer, State
from whyso.formats import journal, labels, markdown


def parse(text: str, path: str, first_line: int, journal_layer: Layer) -> list[Entry]:
    entries: list[Entry] = []
    opening: list[markdown.Section] | None = []
    among_journal, links = text.startswith(journal.HEADER), 0
    for section in _sections(text, first_line):
        entry = journal.parse_entry(section, path, journal_layer) if section.level == 2 else None
        if not entry and among_journal and journal.is_torn_opening(section):
            entry = _torn(section, path, journal_layer)
        if opening is not None:
            if not entry and not (section.level == 2 and _is_dated(section.title)):
                opening.append(section)
                continue
            entries += _opening(opening, path, dated_entries_follow=not entry)
            opening = None
        among_journal = entry is not None
        links += len(entry.links) if entry else 0
        if links > limits.LINKS_IN_A_STRETCH:
            raise UnreadableError(
                "{path}:{line} takes `Supersedes` past {count:,} targets. Mend its range.",
                path=path,
                line=section.line,
                count=links,
            )
        entries += [entry] if entry else _free_form(section, path)
    return entries + _opening(opening or [], path, dated_entries_follow=False)


def can_resume_at(entry: Entry) -> bool:
    """Whether reading from this entry's first line gives what reading the whole file does."""
    if not entry.text.startswith("## ") or journal.is_cut_short(entry):
        return False
    return entry.layer in (Layer.JOURNAL, Layer.ANNOTATION) or _is_dated(entry.text[3:40])


def _sections(text: str, first_line: int) -> Iterator[markdown.Section]:
    for section in markdown.sections(text, first_line, deepest=2):
        if section.text.count("Id:") > 1 and section.level == 2:
            yield from journal.split_at_lost_headings(section)
        else:
            yield section


def _is_dated(title: str) -> bool:
    return title.lstrip("[")[:4].isdigit() and bool(labels.date_in(title.lstrip("[")[:10]))


def _torn(section: markdown.Section, path: str, layer: Layer) -> Entry:
    label, date, _, title = labels.marks(section.title)
    identity, text = derived_id(section.title), section.text.strip()
    return Entry(identity, label, layer, State.INCOMPLETE, title, date, path, section.line, text, {})


def _free_form(section: markdown.Section, path: str) -> list[Entry]:
    from whyso.formats.freeform import sections

    return sections.parse_sections(markdown.sections(section.text, section.line), path)


def _opening(found: list[markdown.Section], path: str, *, dated_entries_follow: bool) -> list[Entry]:
    text = "".join(section.text for section in found)
    if text.strip() in ("", journal.HEADER):
        return []
    from whyso.formats.freeform import sections

    parts = markdown.sections(text, found[0].line)
    if len(parts) == 1 and parts[0].level < 2:
        parts = max(parts, markdown.underlined_sections(text, found[0].line), key=len)
    return sections.parse_opening(parts, path, dated_entries_follow=dated_entries_follow)
