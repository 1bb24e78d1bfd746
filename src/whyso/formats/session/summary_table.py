"""An agent's `SUMMARY.md`: a table of events, in which the last row of a session gives its state."""

import re

from whyso.base.text import shorten
from whyso.base.vocabulary import State
from whyso.formats import markdown
from whyso.formats.session.blocks import SessionId, number_of, state_of
from whyso.formats.session.escaping import inline, plain, row, words

INTENTS = ("dev", "fix", "analyze", "audit", "self-fix", "chat", "resume", "other")

_HEADER = (
    "| 日期 | 会话 | 类型 | 摘要 | 关联报告 | 关联记忆 | 状态 |\n"
    "|------|:----:|------|------|---------|---------|:----:|\n"
)
_SUMMARY_LENGTH = 100


def event(identity: SessionId, clock: str, intent: str, summary: str, report: str, mark: str) -> str:
    """A row. It carries the day on which the session began, or it would be another session's."""
    known = [name for name in re.findall(r"[a-z-]+", intent.lower()) if name in INTENTS]
    return row(
        f"{identity.day} {clock}",
        identity.number,
        "+".join(dict.fromkeys(known)) or "other",
        inline(words(summary.replace("🔄", ""), _SUMMARY_LENGTH)) or "未命名任务",
        report,
        f"[{identity.file_name} §{identity.number}](tasks/{identity.file_name})",
        mark,
    )


def with_event(text: str, event: str, agent: str, project: str) -> str:
    """The index with one more row, directly under the last one that DevCodex would read."""
    if not text.strip():
        text = f"# Agent SUMMARY — {agent}\n\n> 项目：{inline(words(project, 200))}\n"
    if not text.endswith("\n"):
        text += "\n"
    start, end = _table_of(text)
    if start < 0:
        return f"{text}\n{_HEADER}{event}\n"
    at = text.index("\n", max(text.rfind("\n|", start, end) + 1, start)) + 1
    return f"{text[:at]}{event}\n{text[at:]}"


def last_rows(text: str, day: str = "") -> dict[tuple[str, str], str]:
    """Each session's last row, by day and number, in the order of those rows. `day` keeps to one day."""
    start, end = _table_of(text)
    rows: dict[tuple[str, str], str] = {}
    if start >= 0:
        pattern = rf"\n *\| *({day or '....-..-..'})[^|\n]*\| *([^|\n]*)\|(.*)"
        for row_day, number, rest in re.compile(pattern).findall(text, start, end):
            key = (row_day, number[:2] if number[2:] == " " else number_of(number))
            rows.pop(key, None)
            rows[key] = rest
    return rows


def state_in(row: str) -> State | None:
    if row.endswith("| ✅ |"):  # nearly all of them
        return State.COMPLETED
    return state_of(row.rstrip().removesuffix("|").rpartition("|")[2])


def summary_in(row: str) -> str:
    return shorten(plain([*markdown.cells(row), ""][1]), 300)


def _table_of(text: str) -> tuple[int, int]:
    """Where the header starts (-1 for none), and where a heading ends DevCodex's reading."""
    header = re.search(r"\| *日期 *\| *会话 *\|(?:[^|\n]*\|){4} *状态 *\|", text)
    if not header:
        return -1, -1
    end = text.find("\n#", header.end())
    return header.start(), end if end >= 0 else len(text)
