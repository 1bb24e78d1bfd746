"""The project's sources of records, as `init` and `doctor` list them."""

from collections.abc import Sequence

from whyso.base import secrets
from whyso.base.messages import tr, tr_count
from whyso.operations.sources import PassedOver, Source

_MOST_LINES = 50


def read_lines(sources: Sequence[Source]) -> list[str]:
    return _capped(
        [
            tr_count(
                "{path}: {count} entry ({layer})",
                "{path}: {count} entries ({layer})",
                each.entries,
                path=secrets.safe_path(each.path),
                layer=each.layer,
            )
            for each in sources
        ]
    )


def passed_over_lines(passed_over: list[PassedOver]) -> list[str]:
    return _capped([secrets.safe(each.message) for each in passed_over])


def _capped(lines: list[str]) -> list[str]:
    more = len(lines) - _MOST_LINES
    return [*lines[:_MOST_LINES], tr("And {count} more.", count=more)] if more > 1 else lines
