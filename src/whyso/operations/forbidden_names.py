"""New uses of the names that a person has forbidden. The edit hook and `check` both ask here."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from whyso.base.entries import Entry
from whyso.formats import code
from whyso.operations.history.links import matches_glob

_NOT_A_PLACE = r".*://.*|.*#\d+|[\da-f]{7,40}|[A-Z]+-?\d+|\d[a-z][a-z\d]{6}"  # a link, issue, commit or entry


class Use(NamedTuple):
    entry: Entry
    name: str
    line: int


def names_in(entry: Entry) -> list[str]:
    return entry.fields["Forbidden"].splitlines()


def uses(forbidding: list[Entry], path: str, old_code: str, new_code: str) -> Iterator[Use]:
    """The texts are without comments, as `code.code_in` gives them."""
    for entry in forbidding:
        for name in names_in(entry) if _governs(entry, path) else ():
            yield from (Use(entry, name, line) for line in code.new_uses(name, old_code, new_code))


def _governs(entry: Entry, path: str) -> bool:
    """An entry whose refs name no code holds everywhere."""
    refs = (ref.strip("` ") for ref in entry.fields.get("Ref", "").split(", "))
    named = (
        re.split(r"[:#]", ref)[0].replace("\\", "/") for ref in refs if not re.fullmatch(_NOT_A_PLACE, ref)
    )
    places = [place.removeprefix("./") or "." for place in named if place and not code.is_prose(place)]
    return not places or any(place == "." or matches_glob(place, path) for place in places)
