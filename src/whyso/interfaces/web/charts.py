"""The geometry of the two pictures: a decision's chain, and the queue over time."""

from collections.abc import Sequence
from typing import NamedTuple

from whyso.operations.review.queue_history import Level

ROW = 84  # the height of `.chain li` in the stylesheet
RAIL = 44
_FIRST_DOT = 22
CHART_WIDTH, CHART_HEIGHT = 600, 100


def dot(position: int) -> int:
    return position * ROW + _FIRST_DOT


def link_path(source: int, target: int) -> str:
    """Straight between neighbours, and an arc around the entries in between otherwise."""
    top, bottom = sorted((dot(source), dot(target)))
    skipped = abs(source - target) - 1
    if not skipped:
        return f"M{RAIL} {top}V{bottom}"
    side = RAIL - min(14 + 6 * skipped, RAIL - 4)
    return f"M{RAIL} {top}Q{side} {top} {side} {top + 30}V{bottom - 30}Q{side} {bottom} {RAIL} {bottom}"


class Chart(NamedTuple):
    total: str  # the outline of each area, as steps from the left edge to the right
    urgent: str
    peak: int
    first: Level
    last: Level


def chart(levels: Sequence[Level]) -> Chart | None:
    peak = max((level.total for level in levels), default=0)
    if not peak:
        return None
    start = levels[0].day
    days = (levels[-1].day - start).days
    days += max(days // 20, 1)  # room for the last level to show
    # Of the changes that fall on one pixel, the last stands.
    columns = {(level.day - start).days * CHART_WIDTH // days: level for level in levels}

    def steps(heights: list[int]) -> str:
        corners = (
            f"H{x}V{CHART_HEIGHT - height * (CHART_HEIGHT - 4) / peak:.1f}"
            for x, height in zip(columns, heights, strict=True)
        )
        return f"M0 {CHART_HEIGHT}{''.join(corners)}H{CHART_WIDTH}"

    totals, urgents = [each.total for each in columns.values()], [each.urgent for each in columns.values()]
    return Chart(steps(totals), steps(urgents), peak, levels[0], levels[-1])
