"""What `check` reports."""

from typing import NamedTuple

from whyso.base.entries import Entry, described
from whyso.base.messages import tr


class Problem(NamedTuple):
    rule: str
    severity: str  # error or warning
    path: str
    line: int
    message: str


def about(entry: Entry, rule: str, level: str, message: str, /, **values: object) -> Problem:
    """`message` is made by `translatable`, and may name the `{entry}`."""
    return Problem(rule, level, entry.path, entry.line, tr(message, entry=described(entry), **values))


def severity(is_new: bool) -> str:
    """What the base already had must not stop a team from adopting the gate."""
    return "error" if is_new else "warning"
