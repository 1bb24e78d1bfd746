"""Going, once search calls `kinds.searchable_text`."""

from whyso.formats import kinds


def content_of(text: str) -> str:
    return kinds.SESSION.searchable_text(kinds.JOURNAL.searchable_text(kinds.DAILY.searchable_text(text)))
