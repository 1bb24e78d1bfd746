"""A branch's file under `.whyso/staged/`: journal and daily entries, side by side, that wait to be folded."""

from whyso.base.entries import Entry
from whyso.base.vocabulary import Layer
from whyso.formats import daily, markdown
from whyso.formats.freeform import log


def parse(text: str, path: str, first_line: int) -> list[Entry]:
    entries: list[Entry] = []
    for section in markdown.sections(text, first_line, deepest=2):
        if is_daily(section):
            entries.append(daily.parse_entry(section, path))
        elif section.level == 2:
            entries += log.parse(section.text, path, section.line, Layer.JOURNAL)
    return entries


def is_daily(section: markdown.Section) -> bool:
    """A daily entry that does not say its date could not be folded into any day's log."""
    return daily.is_entry(section) and section.title[:4].isdigit()
