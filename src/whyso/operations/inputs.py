"""Checking what a caller passes to an operation, the same way for every interface."""

import re
from collections.abc import Collection, Iterable, Sequence
from datetime import date, timedelta
from typing import TypeVar

from whyso.base.errors import Parameter, UsageError
from whyso.base.text import tidy
from whyso.base.vocabulary import SEARCHED_LAYERS, State
from whyso.index.catalog import Filter

Choice = TypeVar("Choice", bound=str)
_DAYS_IN = {"d": 1, "w": 7, "m": 30, "y": 365}


def several(values: str | Iterable[str]) -> list[str]:
    """Tidied values without the empty ones. A lone string is one value, not its characters."""
    return [value for value in map(tidy, [values] if isinstance(values, str) else values) if value]


def one_of(parameter: str, value: str, allowed: Collection[Choice]) -> Choice:
    for choice in allowed:
        if choice.lower() == value.strip().lower():
            return choice
    raise UsageError(
        "{name} must be one of: {allowed}.", name=Parameter(parameter), allowed=", ".join(allowed)
    )


def how_many(n: int) -> int:
    if not 0 <= n < 2**31:
        raise UsageError("{n} must be a count; 0 means all.", n=Parameter("n"))
    return n


def day(parameter: str, value: str | date) -> str:
    """A date, a month or an age such as `14d`, as YYYY-MM-DD."""
    value = value.isoformat()[:10] if isinstance(value, date) else value.strip().lower()
    if not value:
        return ""
    try:
        if age := re.fullmatch(r"(\d{1,6}) ?([dwmy])", value):
            return (date.today() - timedelta(days=int(age[1]) * _DAYS_IN[age[2]])).isoformat()
        if given := re.fullmatch(r"(\d{4})[-/](\d\d?)(?:[-/](\d\d?))?", value):
            first = date(int(given[1]), int(given[2]), int(given[3] or 1)).isoformat()
            return first if given[3] or parameter != "until" else first[:8] + "31"
    except (ValueError, OverflowError):
        pass
    raise UsageError(
        "{name} takes a date such as 2026-08-12, or an age such as 14d, 2w, 3m or 1y.",
        name=Parameter(parameter),
    )


def entry_filter(
    layers: Sequence[str], states: Sequence[str], since: str | date, until: str | date
) -> Filter:
    return Filter(
        [one_of("layers", layer, SEARCHED_LAYERS) for layer in several(layers)],
        [one_of("states", state, list(State)) for state in several(states)],
        day("since", since),
        day("until", until),
    )
