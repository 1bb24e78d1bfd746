"""What `check` reports."""

from typing import NamedTuple

from whyso.base.entries import Entry, described


class Problem(NamedTuple):
    rule: str
    severity: str  # error or warning
    path: str
    line: int
    message: str


def about(entry: Entry, rule: str, level: str, predicate: str) -> Problem:
    return Problem(rule, level, entry.path, entry.line, f"{described(entry)}, {predicate}")


def severity(is_new: bool) -> str:
    """What the base already had must not stop a team from adopting the gate."""
    return "error" if is_new else "warning"
