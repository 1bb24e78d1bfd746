"""How people mark a decision: a label such as `ADR-003` or `决策 9.1`, and a date."""

import re
from typing import NamedTuple

_DATE = re.compile(
    r"(?<!\d)((?:19|20)\d\d)(?:-|/|\.|年 ?)(1[0-2]|0?[1-9])(?!\d)"
    r"(?:(?:-|/|\.|月 ?)(3[01]|[12]\d|0?[1-9])(?!\d)日?|月)?"
    r"(?:[T ](\d\d:\d\d(?::\d\d)?)(?:\.\d+)?(?:Z|[+-]\d\d:?\d\d)?)?"
)
_LABEL = re.compile(
    r"(?:(?:ADR|[Dd]ecision|决策|决定|決策)[-_ ]?#? ?|[A-Z]{1,5}[-_]?|#)\d{1,6}(?:\.\d+)*[a-z]?(?![\dA-Za-z])"
    r"|\d{1,4}(?:\.\d+)*(?=[.)] |[、：]|: | [-—–] )|\d{1,3}(?:\.\d+)+(?= )"
)
_SEPARATORS = " \t\u3000—–-:：.、|｜)]*`"


class Marks(NamedTuple):
    label: str
    date: str
    time: str
    title: str


def marks(heading: str) -> Marks:
    """Split a heading into what marks it and its title. A date may also close it, in brackets."""
    rest = heading.lstrip("[*`")
    label = date = time = ""
    for _ in range(2):
        if not date and (found := _DATE.match(rest)):
            date, time = _date_of(found), _time_of(found)
        elif not label and (found := _LABEL.match(rest)) and _stands_alone(found):
            label = found[0]
        else:
            break
        rest = _after_mark(rest[found.end() :])
    if not date and heading.endswith((")", "）")) and (found := _DATE.search(heading[-14:])):
        date = _date_of(found)
    return Marks(label, date, time, rest if label or rest != heading.lstrip("[*`") else heading)


def _after_mark(rest: str) -> str:
    if rest.startswith(("**", "`")):
        rest = rest.lstrip("*`")
    return (
        rest.lstrip(_SEPARATORS[:-2])
        .removeprefix("** ")
        .lstrip("[" if rest.count("[") > rest.count("](") else "")
    )


def _stands_alone(label: re.Match[str]) -> bool:
    """`D045 — Naming` has a label; `S3 is the store` and `UTF-8 everywhere` have none."""
    rest = label.string[label.end() :].lstrip()
    spelled_out = label[0].startswith(("ADR", "D-", "DEC", "Decision", "decision", "决", "決", "#"))
    return spelled_out or label[0][0].isdigit() or not rest or rest[0] in _SEPARATORS + "(（["


def date_in(text: str) -> str:
    """The first date in `text`, as YYYY-MM-DD or YYYY-MM."""
    found = _DATE.search(text)
    return _date_of(found) if found else ""


def _date_of(found: re.Match[str]) -> str:
    return f"{found[1]}-{found[2]:0>2}" + (f"-{found[3]:0>2}" if found[3] else "")


def _time_of(found: re.Match[str]) -> str:
    return f"{found[4]}:00"[:8] if found[4] else ""


def names_of(label: str) -> tuple[str, str]:
    """The label as spelled, and its bare number: one file may tell `D-001` from `D001`."""
    number = re.search(r"\d[\d.]*[a-z]?$", label)
    spelled = label.lower().replace(" ", "").replace("#", "")
    return spelled, "#" + (number[0].lstrip("0") or "0") if number else ""
