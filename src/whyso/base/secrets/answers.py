"""Secrets that stand apart from their label: the answer to a question, a later line, a table's column.

A label reaches that far only when it is what its line is about ("What is the staging password?", but not
"Which password manager?"), and never past the end of its entry.
"""

import re
from collections.abc import Iterable, Iterator

from whyso.base.secrets import labels, values
from whyso.base.secrets.triggers import CLOSES_ITS_PHRASE, LABELS

_REACH, _REACH_BACK = 1500, 300
_NAMES_IT = r"(?i)(?:[\w-]+ ){0,3}(?:(password|passphrase)|api key|token|secret)(?! ?[a-z-])"
_NO_SUBJECT = ("pw", "pin", "mnemonic", "phrase", "bearer", "助记词", "助記詞")
# Has a digit or a mark, and so is no plain word.
_VALUE = r"(?<![\w!#$%&*+./=@^~-])\*{0,2}+((?=[A-Za-z_./-]*+[0-9!#$%&@^])[\w!#$%&*+./=@^~-]{6,300}+)"
_OPENS_ANSWER = r"""(?i)(?:^|[|,>=:：是为為用]|\b(?:is|it's|use|to)|\s/)[\s*_"'`“「-]{0,9}$"""
_CLOSES_ANSWER = r"""(?m)[.*"'`”」]{0,3}(?:[ \t\r]*$| ?[|,<。，(（]| / )"""
_ASKS_FOR_IT = (
    r"(?i)\bwhat(?: is|'s| was| should)|\bwhich\b|\bhow do \w+ (?:log|sign) in|是什么|是什麼|是多少|是啥"
)
_CITES = r"(?i)(?:\bid|ref|evidence|commit|supersedes|follows|accepts|source|sha|hash|user\w*)\W{1,9}$"


def spans(text: str, found: Iterable[tuple[int, str]]) -> Iterator[tuple[int, int, str]]:
    """`found` are the trigger words in order, with their positions. Text is searched once for each kind."""
    searched: dict[str, int] = {}
    for position, word in found:
        end = position + len(word)
        if word in (" is the ", " is our "):
            yield from _referred_to(text, position, end)
        if not _is_subject(text, position, word):
            continue
        kind = LABELS[word]
        line = text[max(0, position - 200) : position].rpartition("\n")[2]
        is_asked = bool(re.search(_ASKS_FOR_IT, line + text[position : end + 6]))
        if not (is_asked or labels.is_outright(word, line)):
            continue
        if cells := _column(text, position, line):
            yield from (
                (*span, kind) for span in cells if _is_answer(text[slice(*span)], kind, is_asked=True)
            )
            continue
        stop = _end_of_reach(text, end)
        for run in re.compile(_VALUE, re.ASCII).finditer(text, max(end, searched.get(kind, 0)), stop):
            yield from ((*span, kind) for span in _judged(text, run, kind, is_asked=is_asked))
        searched[kind] = stop


def _referred_to(text: str, position: int, end: int) -> Iterator[tuple[int, int, str]]:
    """The value that comes before "That is the staging password"."""
    start = max(0, position - _REACH_BACK)
    start = max(start, text.rfind("\n## ", start, position))
    label = re.compile(_NAMES_IT).match(text, end)
    if label and re.search(r"(?i)\b(?:that|this|it|which)$", text[max(start, position - 6) : position]):
        kind = "password" if label[1] else "secret"
        for run in re.compile(_VALUE, re.ASCII).finditer(text, start, position):
            yield from ((*span, kind) for span in _judged(text, run, kind, is_asked=False))


def _is_subject(text: str, position: int, word: str) -> bool:
    if LABELS.get(word) in (None, "", "cookie") or word in _NO_SUBJECT:
        return False
    before = text[max(0, position - 100) : position].rpartition("\n")[2]
    following = text[position + len(word) : position + len(word) + 200].lower().encode(errors="replace")
    return (
        bool(re.match(CLOSES_ITS_PHRASE, following))
        and (word != "pass" or before.endswith("_"))
        and not labels.is_harmless(word, before)
        and not before.endswith(("(not a ", "[redacted:"))
    )


def _end_of_reach(text: str, start: int) -> int:
    """The next entry's heading, or else a space, so that no value is cut."""
    if (heading := text.find("\n## ", start, start + _REACH)) >= 0:
        return heading
    rest = re.compile(r"[!-~]{0,300}").match(text, start + _REACH)
    return rest.end() if rest else len(text)


def _column(text: str, position: int, line: str) -> list[tuple[int, int]]:
    """The cells below a label in a table's heading."""
    above = text[max(0, position - 700) : position].split("\n")[-2:-1]
    rule = re.compile(r"[^\n]{0,500}\n(?=[ \t|:-]*\|)[ \t|:]*-[ \t|:-]*\r?(?=\n)").match(text, position)
    if not rule or "|" in "".join(above):
        return []
    cell = re.compile(rf"\n(?=[^\n]*\|)(?:[^\n|]*\|){{{line.count('|')}}}[ \t`*]*([^\s|`]*)[^\n]*")
    cells, at = [], rule.end()
    while row := cell.match(text, at):
        cells.append(row.span(1))
        at = row.end()
    return cells


def _judged(text: str, run: re.Match[str], kind: str, *, is_asked: bool) -> list[tuple[int, int]]:
    value = labels.trimmed(run[1])
    start, end = run.start(1), run.start(1) + len(value)
    before = text[max(0, start - 40) : start].rpartition("\n")[2]
    if re.search(_CITES, before):
        return []
    stands_alone = re.search(_OPENS_ANSWER, before) and re.compile(_CLOSES_ANSWER).match(text, end)
    is_secret = _is_answer(value, kind, is_asked=is_asked) if stands_alone else _is_unmistakable(value, kind)
    return [(start, end)] if is_secret else []


def _is_answer(value: str, kind: str, *, is_asked: bool) -> bool:
    if (
        not value.isascii()
        or len(value) < 6
        or labels.is_placeholder_or_reference(value)
        or values.is_named_thing(value)
    ):
        return False
    if kind == "credential" and is_asked and values.is_strong_password(value) and values.is_random(value):
        return True
    if kind != "password":
        return labels.is_lone_key(value, 16) and not values.is_term(value) and value.count("-") < 3
    return values.is_strong_password(value) or (is_asked and values.is_likely_password(value))


def _is_unmistakable(value: str, kind: str) -> bool:
    is_mixed = all(re.search(characters, value) for characters in ("[a-z]", "[A-Z]", "[0-9]"))
    is_whole = len(value) >= (12 if kind == "password" else 20) and not re.search("[./=]", value.rstrip("="))
    return is_mixed and is_whole and values.is_random(value) and _is_answer(value, kind, is_asked=False)
