"""The stretch of time that a question names: `2026-08-12`, `last March`, `two weeks ago`, `上周`."""

import re
from collections.abc import Collection
from datetime import date, timedelta
from typing import NamedTuple

_MONTHS = "january february march april may june july august september october november december".split()
_MONTH_NUMBERS = {name[:length]: at for at, name in enumerate(_MONTHS, 1) for length in (3, 9)} | {"sept": 9}
_NUMERALS = ("one two three four five six seven eight nine ten", "一 二 三 四 五 六 七 八 九 十", "a 两")
_COUNTS = {word: at for words in _NUMERALS for at, word in enumerate(words.split(), 1)}
_COUNTS |= {"十一": 11, "十二": 12}
_UNITS = {"天": "day", "周": "week", "星期": "week", "礼拜": "week", "月": "month", "年": "year"}
_BACK = {"this": 0, "last": 1, "本": 0, "这": 0, "今": 0, "上": 1, "昨": 1, "去": 1, "前": 2, "上上": 2}
_CENTURIES = ("19", "20")
_YEAR = rf"(?P<year>(?:{'|'.join(_CENTURIES)})\d\d)"
# Each pattern with the words of which it needs one; they take the place of `<>`. Most questions have none,
# and compiling all the patterns would cost as much as the search.
_PATTERNS: tuple[tuple[Collection[str], str], ...] = (
    (
        _CENTURIES,
        rf"(?<![\d.]){_YEAR}(?:[-/]|\.(?=\d\d?\.\d)|年 ?)(?P<month>\d\d?)"
        r"(?:(?:[-/.]|月 ?)(?P<day>\d\d?)[日号]?|月)?(?!\d)",
    ),
    (
        _MONTH_NUMBERS,
        r"\b(?:(?P<lead>last|this|in|since|during|of|early|late|mid)[ -])?"
        r"(?:(?P<early_day>\d\d?)(?:st|nd|rd|th)? )?"
        rf"(?:of )?(?P<month><>)\b\.?(?: (?P<day>\d\d?)(?:st|nd|rd|th)?\b)?(?:,? ?{_YEAR}\b)?",
    ),
    (("week", "month", "year"), r"\b(?P<back>this|last) (?P<unit><>)\b"),
    (("day", "week", "month", "year"), r"\b(?P<count>\d{1,3}|[a-z]{1,5}) (?P<unit><>)s? ago\b"),
    (("today", "yesterday"), r"\b(?P<named><>)\b"),
    (("recently", "lately"), r"\b(?P<lately><>)\b"),
    (_CENTURIES, rf"\b(?:in|during|of) {_YEAR}\b"),
    (
        "月",
        r"(?:(?P<lead>[今去前])年)?(?P<month>\d\d?|十[一二]?|[一二三四五六七八九])<>份?(?:(?P<day>\d\d?)[日号])?",
    ),
    (_UNITS, r"(?P<count>\d{1,3}|[一两三四五六七八九十])个?(?P<unit><>)以?前"),
    (("周", "星期", "礼拜", "月"), r"(?P<back>上上|[上本这])个?(?!周期)(?P<unit><>)"),
    ("天年", r"(?P<back>[今昨去]|(?<![目当提之以])前)(?P<unit><>)"),
    ("年", rf"{_YEAR} ?<>"),
    (("最近", "近期"), r"(?P<lately><>)"),
)
_AMBIGUOUS_MONTHS = _MONTH_NUMBERS.keys() - _MONTHS | {"march", "may"}  # alone, these are other words
_LATELY_DAYS = 14
_HALF_LIFE_DAYS = 10


class Period(NamedTuple):
    first: date
    last: date
    rest: str  # the question without the words that name the period
    any_year: bool = False

    def nearness(self, written: str) -> float:
        """1 for an entry dated within the period, fading to 0. People write things down late, not early."""
        try:
            day = date.fromisoformat(written if len(written) > 7 else f"{written}-15")
        except ValueError:
            return 0.0
        shift = timedelta(round(365.25 * (day.year - self.first.year)) if self.any_year else 0)
        gap = max(2 * (self.first + shift - day).days, (day - self.last - shift).days, 0)
        return float(0.5 ** (gap / _HALF_LIFE_DAYS))


def named_in(question: str, today: date) -> Period | None:
    lowered = question.lower()
    for words, pattern in _PATTERNS:
        is_possible = any(word in lowered for word in words)
        for found in re.finditer(pattern.replace("<>", "|".join(words)), lowered) if is_possible else ():
            said = {name: value for name, value in found.groupdict().items() if value}
            try:
                first, last = _bounds(said, today)
            except (KeyError, ValueError, OverflowError):
                continue  # such as "many days ago", or a thirteenth month
            any_year = "month" in said and "year" not in said and said.get("lead") not in _BACK
            return Period(first, last, f"{question[: found.start()]} {question[found.end() :]}", any_year)
    return None


def _bounds(said: dict[str, str], today: date) -> tuple[date, date]:
    if "month" in said:
        return _in_month(said, today)
    if "year" in said:
        return date(int(said["year"]), 1, 1), date(int(said["year"]), 12, 31)
    if "lately" in said:
        return today - timedelta(_LATELY_DAYS), today
    if "named" in said:
        return _units_back("day", 1 if said["named"] == "yesterday" else 0, today)
    back = _BACK[said["back"]] if "back" in said else _number(said["count"])
    return _units_back(_UNITS.get(said["unit"], said["unit"]), back, today)


def _in_month(said: dict[str, str], today: date) -> tuple[date, date]:
    name, lead = said["month"], said.get("lead", "")
    if len(said) == 1 and name in _AMBIGUOUS_MONTHS:
        raise ValueError(name)
    month = _MONTH_NUMBERS.get(name) or _number(name)
    if "year" in said:
        year = int(said["year"])
    elif lead in _BACK and lead != "last":
        year = today.year - _BACK[lead]
    else:
        year = today.year - (month >= today.month if lead == "last" else month > today.month)
    if day := said.get("day") or said.get("early_day"):
        return date(year, month, int(day)), date(year, month, int(day))
    return _units_back("month", 0, date(year, month, 1))


def _units_back(unit: str, count: int, today: date) -> tuple[date, date]:
    if unit == "day":
        return today - timedelta(count), today - timedelta(count)
    if unit == "week":
        monday = today - timedelta(today.weekday() + 7 * count)
        return monday, monday + timedelta(6)
    if unit == "year":
        return date(today.year - count, 1, 1), date(today.year - count, 12, 31)
    year, month = divmod(today.year * 12 + today.month - 1 - count, 12)
    first = date(year, month + 1, 1)
    return first, (first + timedelta(31)).replace(day=1) - timedelta(1)


def _number(word: str) -> int:
    return int(word) if word.isdecimal() else _COUNTS[word]
