"""A decision log: the journal, or whatever a team keeps, where both kinds of entry may mix.

What follows a journal entry or a dated second-level heading is read without what precedes it. That
lets the index read only the end of a file that has grown.
"""

from collections.abc import Iterator

from whyso.base import limits
from whyso.base.entries import Entry, derived_id
from whyso.base.errors import UnreadableError
from whyso.base.vocabulary import Layer, State
from whyso.formats import journal, labels, markdown


def parse(text: str, path: str, first_line: int, journal_layer: Layer) -> list[Entry]:
    entries: list[Entry] = []
    free_form = _FreeForm(path)
    among_journal, links = text.startswith(journal.HEADER), 0
    for section in _sections(text, first_line):
        entry = journal.parse_entry(section, path, journal_layer) if section.level == 2 else None
        if not entry and among_journal and journal.is_torn_opening(section):
            entry = _torn(section, path, journal_layer)
        if free_form.sections and (entry or (section.level == 2 and _is_dated(section.title))):
            entries += free_form.entries(dated_entries_follow=not (entry or entries))
        if entry:
            entries.append(entry)
            links += len(entry.links)
        else:
            free_form.sections.append(section)
        among_journal = entry is not None or (among_journal and not section.level)
        if links > limits.LINKS_IN_A_STRETCH:
            raise UnreadableError(
                "{path}:{line} takes `Supersedes` past {count:,} targets. Mend its range.",
                path=path,
                line=section.line,
                count=limits.LINKS_IN_A_STRETCH,
            )
    return entries + free_form.entries(dated_entries_follow=False)


def can_resume_at(entry: Entry) -> bool:
    """Whether reading from this entry's first line gives what reading the whole file does."""
    if not (entry.text.startswith("## ") and entry.path.lower().endswith(".md")) or journal.is_cut_short(
        entry
    ):
        return False
    if entry.layer in (Layer.JOURNAL, Layer.ANNOTATION):
        return True
    return entry.state == State.APPLIED and _is_dated(entry.text[3:40])  # another state may be its chapter's


class _FreeForm:
    """Gathers the sections between two places at which reading can resume."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.sections: list[markdown.Section] = []
        self.state = State.APPLIED  # from a chapter such as `# Rejected`

    def entries(self, *, dated_entries_follow: bool) -> list[Entry]:
        gathered, self.sections = self.sections, []
        text = "".join(section.text for section in gathered)
        if text.strip() in ("", journal.HEADER):
            return []
        from whyso.formats.freeform import names, sections  # a journal that only whyso wrote needs neither

        parts = markdown.sections(text, gathered[0].line)
        if len(parts) == 1 and parts[0].level < 2:
            parts = max(parts, markdown.underlined_sections(text, gathered[0].line), key=len)
        parts = [piece for part in parts for piece in sections.cut_at_timestamps(part)]
        following = 2 if dated_entries_follow and not _is_dated(parts[0].title) else 0
        entries = sections.parse(parts, self.path, sections.Group(state=self.state), following)
        for part in parts:
            if part.level == 1:
                self.state = names.state_under(part.title) or State.APPLIED
        return entries


def _sections(text: str, first_line: int) -> Iterator[markdown.Section]:
    for section in markdown.sections(text, first_line, deepest=2):
        if section.text.count("Id:") > (1 if section.level == 2 else 0):
            yield from journal.split_at_lost_headings(section)
        else:
            yield section


def _is_dated(title: str) -> bool:
    title = title.lstrip("\\[")
    return title[:4].isdigit() and bool(labels.date_in(title[:10]))


def _torn(section: markdown.Section, path: str, layer: Layer) -> Entry:
    label, date, _, title = labels.marks(section.title)
    identity, text = derived_id(section.title), section.text.strip()
    return Entry(identity, label, layer, State.INCOMPLETE, title, date, path, section.line, text, {})
