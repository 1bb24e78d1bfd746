"""A daily session file as DevCodex's own parser sees it: blocks, their numbers and their states.

Fences and indentation protect nothing there, so they protect nothing here: both tools must agree.
"""

import re
from typing import NamedTuple

from whyso.base import secrets
from whyso.base.vocabulary import State

HEADLESS = "00"  # the number of a file that is one session with no heading

_HEADING = re.compile(r"##[^\S\n]+会话[^\S\n]+(.*)")
_STATE_WORDS = {
    State.COMPLETED: "✅|complete|closed|done|完成|已关闭".split("|"),
    State.BLOCKED: "⛔|blocked|paused|阻塞|暂停".split("|"),
    State.ACTIVE: "🔄|⏳|active|in progress|in-progress|inprogress|pending|进行中|处理中|等待".split("|"),
}


class SessionId(NamedTuple):
    agent: str
    day: str  # YYYY-MM-DD
    number: str

    def __str__(self) -> str:
        return f"{self.agent}/{self.day}#{self.number}"

    @property
    def file_name(self) -> str:
        return f"{self.day.replace('-', '')}.md"


class Block(NamedTuple):
    """A session's text, from its heading to the next session's. `start` is its offset in the file."""

    number: str
    title: str
    start: int
    text: str

    def masked(self) -> "Block":
        return self._replace(title=secrets.safe(self.title), text=secrets.safe(self.text))

    @property
    def state(self) -> State:
        """What the last recognised status line says."""
        end = len(self.text)
        while (at := self.text.rfind("状态", 0, end)) >= 0:
            end = self.text.rfind("\n", 0, at) + 1
            stop = self.text.find("\n", at)
            line = self.text[end : stop if stop >= 0 else None]
            if self.number == HEADLESS and line.startswith("| 状态 |") and line.count("|") == 3:
                line = line[2:].replace("|", ":")
            if line[0] != "|" and (state := state_of(labelled(line, "状态") or "")):
                return state
        return State.INCOMPLETE


def day_of(file_name: str) -> str:
    return f"{file_name[:4]}-{file_name[4:6]}-{file_name[6:8]}"


def number_of(written: str) -> str:
    number = written.strip().removeprefix("会话").strip().removeprefix("#")
    return number.lstrip("0").zfill(2) if number.isdecimal() else number


def state_of(value: str) -> State | None:
    """By substring, as DevCodex reads it."""
    value = value.lower()
    return next((state for state, words in _STATE_WORDS.items() for word in words if word in value), None)


def labelled(line: str, label: str) -> str | None:
    """The value of a line such as `- **label**：value`; None for any other line."""
    rest = line.lstrip().removeprefix("-").lstrip().removeprefix("**")
    if not rest.startswith(label):
        return None
    rest = rest[len(label) :].removeprefix("**").lstrip()
    return rest[1:].removeprefix("**").strip() if rest.startswith(("：", ":")) else None


def blocks(text: str) -> list[Block]:
    """The sessions of a file. A repeated number gets a suffix, such as `01.2`, so that each has an id."""
    headings = []
    seen: dict[str, int] = {}
    for match in _HEADING.finditer(text):
        start = text.rfind("\n", 0, match.start()) + 1
        written = match[1].replace("—", "-").partition("-")[0]
        if text[start : match.start()].strip() or len(written.split()) != 1:
            continue
        number = number_of(written)
        if number.isascii() and number.replace(".", "").replace("_", "").isalnum() and len(number) <= 64:
            seen[number] = seen.get(number, 0) + 1
            suffix = f".{seen[number]}" if seen[number] > 1 else ""
            headings.append((number + suffix, match[1][len(written) + 1 :].strip(), start))
    ends = [start for _, _, start in headings] + [len(text)]
    if "任务摘要" in text[: ends[0]]:
        headings.insert(0, (HEADLESS, "", 0))
    else:
        del ends[0]
    return [Block(*heading, text[heading[2] : end]) for heading, end in zip(headings, ends, strict=True)]


def next_number(text: str, elsewhere: set[str]) -> str:
    """One past the highest, counting also the malformed headings that DevCodex counts.

    Numbers in use `elsewhere` in the project are passed over, so that an id names one session.
    """
    numbers = [
        int(digits[1])
        for match in _HEADING.finditer(text)
        if text[match.start() - 1 : match.start()] in "\n\u2028\u2029"
        and (digits := re.match(r"(?a)#?(\d{1,18})\b", match[1]))
    ]
    number = max(numbers, default=0) + 1
    taken = elsewhere | {block.number for block in blocks(text)}
    while f"{number:02}" in taken:
        number += 1
    return f"{number:02}"
