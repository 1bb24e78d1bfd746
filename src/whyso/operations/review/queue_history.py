"""The length of the review queue over time, worked out from the entries' own dates."""

from collections import Counter
from collections.abc import Collection, Sequence
from datetime import date
from itertools import accumulate
from typing import NamedTuple

from whyso.index.queries.review import last_day, stays_in_queue
from whyso.operations.workspace import Workspace


class Level(NamedTuple):
    """The queue at the end of a day."""

    day: date
    urgent: int  # escalations and conflicts
    total: int


def queue_levels(workspace: Workspace, paths: Collection[str] | None = None) -> Sequence[Level]:
    """A level for each day on which the queue changed, and for the day of the newest record."""
    with workspace.index.open() as catalog:
        stays, last = stays_in_queue(catalog, paths), last_day(catalog, paths)
    first = min((came for _, came, _ in stays if came), default=last)
    if not stays or not first:
        return []
    totals: Counter[str] = Counter({max(first, last): 0})
    urgents: Counter[str] = Counter()
    for (is_urgent, came, left), count in stays.items():
        came = came or first
        for changes in (totals, urgents) if is_urgent else (totals,):
            changes[came] += count
            if left is not None:
                changes[max(came, left)] -= count
    days = sorted(totals)
    heights = (accumulate([changes[day] for day in days]) for changes in (urgents, totals))
    return list(map(Level, map(_day_of, days), *heights))


def _day_of(written: str) -> date:
    """A date written by hand may lack its day, or name one that does not exist."""
    month = date(max(int(written[:4]), 1), min(max(int(written[5:7]), 1), 12), 1)
    try:
        return month.replace(day=int(written[8:10] or 1))
    except ValueError:
        return month.replace(day=28)
