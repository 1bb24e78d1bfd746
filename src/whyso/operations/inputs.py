"""Checking what a caller passes to an operation, the same way for every interface."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import date, timedelta

from whyso.base import limits, secrets
from whyso.base.errors import RefusedError, UsageError
from whyso.base.text import tidy
from whyso.base.vocabulary import Layer, State
from whyso.index.catalog import Filter

_DAYS_IN = {"d": 1, "w": 7, "m": 30, "y": 365}


def several(values: str | Iterable[str]) -> list[str]:
    """Tidied values without the empty ones. A lone string is one value, not its characters."""
    return [value for value in map(tidy, [values] if isinstance(values, str) else values) if value]


def screen(fields: Mapping[str, str | Sequence[str]]) -> None:
    """Refuse tidied text, given by flag, that is too long to write or holds a secret."""
    size = sum(len(value) if isinstance(value, str) else sum(map(len, value)) for value in fields.values())
    if size > limits.WRITTEN_ENTRY_CHARACTERS:
        raise RefusedError(
            f"The entry has {size:,} characters, and the limit is {limits.WRITTEN_ENTRY_CHARACTERS:,}."
            " Keep the decision and its reason here, and link to the rest."
        )
    secrets.screen(fields)


def one_of(flag: str, value: str, allowed: Collection[str]) -> str:
    if value.strip().lower() not in allowed:
        raise UsageError(f"--{flag} must be one of: {', '.join(allowed)}.")
    return value.strip().lower()


def how_many(n: int) -> int:
    if not 0 <= n < 2**31:
        raise UsageError("-n must be a count; 0 means all.")
    return n


def day(flag: str, value: str) -> str:
    """A date, a month or an age such as `14d`, as YYYY-MM-DD."""
    value = value.strip().lower()
    if not value:
        return ""
    try:
        if age := re.fullmatch(r"(\d{1,6}) ?([dwmy])", value):
            return (date.today() - timedelta(days=int(age[1]) * _DAYS_IN[age[2]])).isoformat()
        if given := re.fullmatch(r"(\d{4})[-/](\d\d?)(?:[-/](\d\d?))?", value):
            first = date(int(given[1]), int(given[2]), int(given[3] or 1)).isoformat()
            return first if given[3] or flag != "until" else first[:8] + "31"
    except (ValueError, OverflowError):
        pass
    raise UsageError(f"--{flag} takes a date such as 2026-08-12, or an age such as 14d, 2w, 3m or 1y.")


def entry_filter(layers: Sequence[str], states: Sequence[str], since: str, until: str) -> Filter:
    return Filter(
        [one_of("layer", layer, list(Layer)) for layer in several(layers)],
        [one_of("state", state, list(State)) for state in several(states)],
        day("since", since),
        day("until", until),
    )
