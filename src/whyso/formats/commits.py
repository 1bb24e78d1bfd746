"""Commit messages as unreviewed entries."""

import re

from whyso.base import secrets
from whyso.base.entries import Entry
from whyso.base.text import shorten, tidy
from whyso.base.vocabulary import Layer, State

# For `git log -z --format=`.
LOG_FORMAT = "%H%n%aI%n%aN%n%B"
ID_LENGTH = 10
_LONGEST_MESSAGE = 20_000
_TRAILER = r"(?im)^(?:[a-z-]+-by|change-id): .*\n?"


def parse(output: bytes) -> list[Entry]:
    """The commits in git's output, with secrets masked. They have no path."""
    return [
        _entry(record) for record in output.decode(errors="replace").split("\0") if record.count("\n") > 2
    ]


def _entry(record: str) -> Entry:
    name, moment, record = record.split("\n", 2)
    author, _, message = secrets.mask(tidy(record[:_LONGEST_MESSAGE])).partition("\n")
    message = re.sub(_TRAILER, "", message).strip()
    title = shorten(message.partition("\n")[0], 200)
    date, time = (moment[:10], moment[11:19]) if re.match(r"\d{4}-", moment) else ("", "")
    fields = {"Commit": name, "Author": author}
    return Entry(
        name[:ID_LENGTH], "", Layer.COMMIT, State.DRAFT, title, date, "", 0, message, fields, time=time
    )
