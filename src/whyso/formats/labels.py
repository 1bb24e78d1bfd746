"""How people mark a decision: a label such as `ADR-003` or `决策 9.1`, and a date."""

import re
from functools import cache
from typing import NamedTuple

_DATE = (
    r"(?<!\d)((?:19|20)\d\d)(?:-|/|\.(?=\d+\.\d)|年 ?)(1[0-2]|0?[1-9])(?!\d)"
    r"(?:(?:-|/|\.|月 ?)(3[01]|[12]\d|0?[1-9])(?!\d)日?|月)?"
    r"(?:[T ](\d\d:\d\d(?::\d\d)?)(?:\.\d+)?(?:Z|[+-]\d\d:?\d\d)?|T[\d-]{2,8}Z?)?"
)
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
_SPOKEN_DATE = (
    rf"(?i)\b(?:(\d\d?)(?:st|nd|rd|th|\.)?[ -])?({'|'.join(_MONTHS)})"
    r"(?:uary|ruary|ch|il|e|y|ust|t|t?ember|ober)?\.?"
    r"(?: (\d\d?)(?:st|nd|rd|th)?)?,?[ -]((?:19|20)\d\d)\b"
)
_YEAR_LAST = r"(?<![\d.])([0-2]?\d|3[01])([./-])([0-2]?\d|3[01])\2((?:19|20)\d\d)\b"
_DECISION = r"(?:ADR|[Dd]ecisi[oó]n|DECISION|Décision|Decisão|Entscheidung|Решение|[决決][策定]|결정)"
_ANNOUNCEMENT = rf"^(?:{_DECISION}|(?:Architecture )?Decision Record)(?: ?[:：]| [—–-] )\**\s*(?=\S)"
_LABEL = (
    rf"(?:{_DECISION}[-_ ]?#? ?|"
    r"[A-Z]{1,5}(?:-[A-Z]{1,10}-|[-_]?)|#)"
    r"\d{1,6}(?:\.\d+){0,4}[a-z]?(?![\dA-Za-z])|[决決][策定][一二三四五六七八九十]{1,3}(?=[：:、 ])"
    r"|\d{1,4}(?:\.\d+){0,4}[a-z]?(?=[.)] |[、：]|: | [-—–] )|\d{1,3}(?:\.\d+){1,4}(?= )"
)
_PLACEHOLDER = (
    r"(?i:[\W_]*(?:y{4}|a{4}|j{4})[-/.年]?mm)"
    r"|\W*(?:[A-Z]{1,5}[-_ ]?)?[\[<{]?(?:X{3,4}|N{3,4}|(?<=-)(?:XX|NN?))\b"
    r"|(?i:(?:adr )?template$|(?:short )?title of the (?:adr|decision))"
    r"|(?i:.{0,20}[\[<{](?:short |decision )?(?:title|date|标题)\b(?!\]\())"
)
_SEPARATORS = " \t\u3000\xa0—–-:：.、|｜)）]"
_ORNAMENTS = "[(（*_`~ ✅❌⛔⚠\ufe0f🟢🟡🔴📌"
_LONGEST = 1_000
_compiled = cache(re.compile)  # when first used: whyso's own entries need none of these


class Marks(NamedTuple):
    label: str
    date: str
    time: str
    title: str


def marks(heading: str, *, as_written: bool = False) -> Marks:
    """Split a heading into its marks and its title, less `Decision:` and bold. A date may also close it."""
    heading = heading[:_LONGEST].replace("\xa0", " ")
    rest = heading if as_written else _without_bold(heading)
    label = date = time = ""
    for _ in range(2):
        bare = rest.lstrip(_ORNAMENTS)
        if not date and (found := _date_at(bare, at_start=True)):
            date, time, end = found
        elif not label and (named := _compiled(_LABEL).match(bare)) and _stands_alone(named):
            label, end = named[0], named.end()
        else:
            break
        rest = _after_mark(bare[end:])
    if (label or date) and heading.startswith("~~"):
        rest = f"~~{rest}"
    if (
        not date
        and heading.rstrip(")）*")[-1:].isdigit()
        and (found := _date_at(heading[-24:], at_start=False))
    ):
        date = found[0] if found[2] >= len(heading[-24:].rstrip(")）*")) else ""
    if not as_written:
        rest = _without_bold(_compiled(_ANNOUNCEMENT).sub("", rest))
    return Marks(label, date, time, rest)


def _without_bold(text: str) -> str:
    return text[2:-2] if text[:2] in ("**", "__") and text.find(text[:2], 2) == len(text) - 2 else text


def _after_mark(rest: str) -> str:
    return (rest.lstrip("*`_") if rest[:2] != " `" else rest).lstrip(_SEPARATORS).removeprefix("** ")


def _stands_alone(label: re.Match[str]) -> bool:
    """`D045 — Naming` has a label; `S3 is the store` and `UTF-8 everywhere` have none."""
    rest = label.string[label.end() :].lstrip()
    if not rest or rest[0] in _SEPARATORS + "(（[*`" or label[0][0].isdigit():
        return True
    is_spelled_out = label[0].startswith(("ADR", "D-", "DEC", "Decision", "decision", "决", "決", "#"))
    return is_spelled_out or (label[0][0] in "DQ" and label[0][1].isdigit() and not rest[0].islower())


def is_of_a_decision(label: str) -> bool:
    """Unlike the label of a task, a risk or a chapter."""
    return bool(re.match(r"(?i)\W*(?:adr|de?c?[-_ ]?\d|d[a-z]?-|decisi|[决決])", label))


def is_placeholder(heading: str) -> bool:
    """Whether a heading only shows the form of one, as `YYYY-MM-DD — <title>` does."""
    return bool(_compiled(_PLACEHOLDER).match(heading))


def date_in(text: str) -> str:
    """The first date in `text`, as YYYY-MM-DD or YYYY-MM."""
    found = _date_at(text[:_LONGEST], at_start=False)
    return found[0] if found else ""


def lone_date(line: str) -> str:
    """The date that a line holds, if it holds nothing else."""
    bare = line.strip("*_()> ")
    found = _date_at(bare, at_start=True) if len(bare) < 40 else None
    return found[0] if found and found[2] == len(bare) else ""


def _date_at(text: str, *, at_start: bool) -> tuple[str, str, int] | None:
    """The date, its time if any, and where it ends."""
    if found := _compiled(_DATE).match(text) if at_start else _compiled(_DATE).search(text):
        return _spelled(found[1], found[2], found[3]), f"{found[4]}:00"[:8] if found[4] else "", found.end()
    if "20" not in text and "19" not in text:
        return None
    look = re.match if at_start else re.search
    if found := look(_SPOKEN_DATE, text):
        month = str(_MONTHS.index(found[2].lower()) + 1)
        return _spelled(found[4], month, found[1] or found[3]), "", found.end()
    if not (found := look(_YEAR_LAST, text)):
        return None
    day, month = found[1], found[3]
    if found[2] != "." and int(day) <= 12:
        day, month = month, day
    is_clear = 0 < int(month) <= 12 and (
        found[2] == "." or day == month or int(day) > 12
    )  # unlike 03/04/2026
    return (_spelled(found[4], month, day), "", found.end()) if is_clear else None


def _spelled(year: str, month: str, day: str | None) -> str:
    return f"{year}-{month:0>2}" + (f"-{day:0>2}" if day else "")


def names_of(label: str) -> tuple[str, str]:
    """The label as spelled, and its bare number: one file may tell `D-001` from `D001`."""
    number = re.search(r"\d[\d.]*[a-z]?$", label)
    spelled = label.lower().replace(" ", "").replace("#", "")
    return spelled, "#" + (number[0].lstrip("0") or "0") if number else ""
