"""What `check` reports."""

from typing import NamedTuple

from whyso.base.entries import Entry
from whyso.base.text import shorten


class Problem(NamedTuple):
    rule: str
    severity: str  # error or warning
    path: str
    line: int
    message: str


def about(entry: Entry, rule: str, level: str, predicate: str) -> Problem:
    return Problem(rule, level, entry.path, entry.line, f"{described(entry)}, {predicate}")


def described(entry: Entry) -> str:
    name = f"{entry.label} ({entry.id})" if entry.label else entry.id
    return f"{name}, “{shorten(entry.title, 60)}”"


def severity(is_new: bool) -> str:
    """What the base already had must not stop a team from adopting the gate."""
    return "error" if is_new else "warning"
