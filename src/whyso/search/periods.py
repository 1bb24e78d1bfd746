"""The stretch of time that a question names: `2026-08-12`, `last March`, `two weeks ago`, `上周`."""

import re
from datetime import date, timedelta
from typing import NamedTuple

_MONTHS = "january february march april may june july august september october november december".split()
_MONTH_NUMBERS = {name[:length]: at for at, name in enumerate(_MONTHS, 1) for length in (3, 9)} | {"sept": 9}
_COUNTS = {
    word: at
    for words in (
        "one two three four five six seven eight nine ten",
        "一 二 三 四 五 六 七 八 九 十 十一 十二",
        "a 两",
    )
    for at, word in enumerate(words.split(), 1)
}
_UNITS = {"天": "day", "周": "week", "星期": "week", "礼拜": "week", "月": "month", "年": "year"}
_BACK = {"this": 0, "last": 1, "本": 0, "这": 0, "今": 0, "上": 1, "昨": 1, "去": 1, "前": 2, "上上": 2}
_NAMED_DAYS = {"today": 0, "yesterday": 1}
_ENGLISH_CUES = frozenset(
    (*_MONTH_NUMBERS, *_NAMED_DAYS, "ago", "recently", "lately", "week", "month", "year")
)

_NUMERIC = (
    r"(?<![\d.])(?P<year>(?:19|20)\d\d)(?:[-/]|\.(?=\d\d?\.\d)|年 ?)(?P<month>\d\d?)"
    r"(?:(?:[-/.]|月 ?)(?P<day>\d\d?)[日号]?|月)?(?!\d)"
)
_BARE_YEAR = r"\b(?:in|during|of) (?P<year>(?:19|20)\d\d)\b"
_ENGLISH = (
    r"\b(?:(?P<lead>last|this|in|since|during|of|early|late|mid)[ -])?"
    r"(?:(?P<early_day>\d\d?)(?:st|nd|rd|th)? )?"
    rf"(?:of )?(?P<month>{'|'.join(_MONTH_NUMBERS)})\b\.?(?: (?P<day>\d\d?)(?:st|nd|rd|th)?\b)?"
    r"(?:,? ?(?P<year>(?:19|20)\d\d)\b)?",
    r"\b(?P<back>this|last) (?P<unit>week|month|year)\b",
    r"\b(?P<count>\d{1,3}|[a-z]{1,5}) (?P<unit>day|week|month|year)s? ago\b",
    r"\b(?P<named>today|yesterday)\b",
    r"\b(?P<lately>recently|lately)\b",
)
_CHINESE = (
    r"(?:(?P<lead>[今去前])年)?(?P<month>\d\d?|十[一二]?|[一二三四五六七八九])月份?(?:(?P<day>\d\d?)[日号])?",
    r"(?P<count>\d{1,3}|[一两三四五六七八九十])个?(?P<unit>天|周|星期|月|年)以?前",
    r"(?P<back>上上|[上本这])个?(?P<unit>周(?!期)|星期|礼拜|月)",
    r"(?P<back>[今昨去]|(?<![目当提之以])前)(?P<unit>[天年])",
    r"(?P<year>(?:19|20)\d\d) ?年",
    r"(?P<lately>最近|近期)",
)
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
    text = question.lower()
    for pattern in _patterns_for(text):
        for found in re.finditer(pattern, text):
            said = {name: value for name, value in found.groupdict().items() if value}
            try:
                first, last = _bounds(said, today)
            except (KeyError, ValueError, OverflowError):
                continue  # such as "many days ago", or a thirteenth month
            any_year = "month" in said and "year" not in said and said.get("lead") not in _BACK
            return Period(first, last, f"{question[: found.start()]} {question[found.end() :]}", any_year)
    return None


def _patterns_for(text: str) -> list[str]:
    """Compiling them all would take longer than the search."""
    has_year = "19" in text or "20" in text
    words = "".join(character if "a" <= character <= "z" else " " for character in text).split()
    return [
        *[_NUMERIC] * has_year,
        *_ENGLISH * (not _ENGLISH_CUES.isdisjoint(words)),
        *_CHINESE * any(unit in text for unit in (*_UNITS, "近")),
        *[_BARE_YEAR] * has_year,
    ]


def _bounds(said: dict[str, str], today: date) -> tuple[date, date]:
    if "month" in said:
        return _in_month(said, today)
    if "year" in said:
        return date(int(said["year"]), 1, 1), date(int(said["year"]), 12, 31)
    if "lately" in said:
        return today - timedelta(_LATELY_DAYS), today
    if "named" in said:
        return _units_back("day", _NAMED_DAYS[said["named"]], today)
    back = _BACK[said["back"]] if "back" in said else _number(said["count"])
    return _units_back(_UNITS.get(said["unit"], said["unit"]), back, today)


def _in_month(said: dict[str, str], today: date) -> tuple[date, date]:
    name, lead = said["month"], said.get("lead", "")
    if (
        name.isascii()
        and len(said) == 1
        and (len(name) <= 4 or name == "march")
        and name not in ("june", "july")
    ):
        raise ValueError(name)  # alone, `may`, `march` and `dec` are other words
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
