"""Entries by date, newest first, in pages and months. An undated entry goes where git's date puts it."""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from whyso.base.entries import Entry
from whyso.base.vocabulary import REVIEWED_LAYERS, Layer
from whyso.index.queries.review import dates_by_row
from whyso.operations.lookup.browse import with_dates
from whyso.operations.workspace import Workspace

ENTRIES_A_PAGE = 100


class Month(NamedTuple):
    total: int
    page: int  # on which it starts


class Timeline(NamedTuple):
    entries: Sequence[Entry]  # of one page
    page: int
    has_older: bool
    months: dict[str, Month]  # of every page, by YYYY-MM; "" for no date


def timeline(workspace: Workspace, page: int) -> Timeline:
    with workspace.index.open() as catalog:
        dates = dates_by_row(catalog, (*REVIEWED_LAYERS, Layer.SESSION))
        undated = catalog.by_rows(row for row, date in dates.items() if not date)
    dates |= zip(undated, (entry.date for entry in with_dates(workspace, [*undated.values()])), strict=True)
    rows = sorted(dates, key=dates.__getitem__, reverse=True)
    shown = rows[(page - 1) * ENTRIES_A_PAGE : page * ENTRIES_A_PAGE]
    with workspace.index.open() as catalog:
        found = catalog.by_rows(shown)
    entries = [found[row]._replace(date=dates[row]) for row in shown if row in found]
    return Timeline(entries, page, len(rows) > page * ENTRIES_A_PAGE, _months([dates[row] for row in rows]))


def in_pages(entries: Sequence[Entry]) -> list[Timeline]:
    """Every page, of entries that are dated and newest first."""
    months = _months([entry.date for entry in entries])
    return [
        Timeline(entries[start : start + ENTRIES_A_PAGE], page, len(entries) > page * ENTRIES_A_PAGE, months)
        for page, start in enumerate(range(0, len(entries) or 1, ENTRIES_A_PAGE), 1)
    ]


def _months(dates: Sequence[str]) -> dict[str, Month]:
    totals = Counter([date[:7] for date in dates])
    starts = accumulate(totals.values(), initial=0)
    return {
        month: Month(total, start // ENTRIES_A_PAGE + 1)
        for (month, total), start in zip(totals.items(), starts, strict=False)
    }
