"""`later`: the entries that change a hit, or may. It needs no full text, so `show` has it too."""

from collections.abc import Collection

from whyso.base.entries import Entry
from whyso.base.text import shorten
from whyso.index.catalog import Catalog

_LINKS = ("Superseded by", "Amended by", "Reopened by", "May be changed by")
_MOST_LATER = 10


def with_later(catalog: Catalog, entry: Entry, by_words: Collection[int] = ()) -> Entry:
    """The entry with `later`, and the titles in `Later`. `by_words` are rows that no link leads to."""
    later: dict[str, Entry] = {}
    queue = [*_linked(catalog, entry), *(catalog.by_rows(by_words).values() if by_words else ())]
    while queue and len(later) < _MOST_LATER:
        found = catalog.in_force(queue.pop(0))
        if found.id != entry.id and found.id not in later and found.state.is_current:
            later[found.id] = found
            queue += _linked(catalog, found)
    if not later:
        return entry
    titles = "\n".join(f"{each.id} {shorten(_headline(each), 160)}" for each in later.values())
    return entry._replace(later=tuple(later), fields=entry.fields | {"Later": titles})


def _headline(entry: Entry) -> str:
    return f"{entry.title} {entry.choice}" if entry.title.endswith(("?", "？")) else entry.title


def _linked(catalog: Catalog, entry: Entry) -> list[Entry]:
    ids = [each for name in _LINKS if name in entry.fields for each in entry.fields[name].split("; ")]
    return [found for each in ids[-_MOST_LATER:] for found in catalog.named(each)]
