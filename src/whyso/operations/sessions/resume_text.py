"""The text of `resume`: the urgent first, within a budget, and with a count of what was left out."""

import os
from collections import deque
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from whyso.base import secrets
from whyso.base.entries import Entry
from whyso.base.text import is_chinese, shorten
from whyso.formats import agent_text
from whyso.formats.session import routing
from whyso.formats.session.parse import Item, Session
from whyso.operations.sessions.length_guard import guard
from whyso.operations.sessions.unfinished import FoundSession, Survey

TOKENS = 2_000
# Kept back for the frame, the headings and the line on what was left out.
_RESERVE = 380

_PHRASES = {
    "nothing": ("No session is unfinished.", "没有未完成的会话。"),
    "several": (
        "{0} sessions are unfinished. Ask the user which to continue, then run `whyso resume ID`.",
        "有 {0} 个未完成的会话。请先问用户继续哪一个，再运行 `whyso resume ID`。",
    ),
    "session": ("Session {0} ({1}), at round {2}", "会话 {0}（{1}），共 {2} 轮"),
    "last": ("Last finished: {0} ({1}), at round {2}", "最近完成：{0}（{1}），共 {2} 轮"),
    "goal": ("Goal: {0}", "目标：{0}"),
    "now": ("Latest summary: {0}", "最新摘要：{0}"),
    "paused": (
        "⛔ PAUSE: a long session. Change nothing until it is saved and the user says to go on.",
        "⛔ PAUSE：会话过长。保存并得到用户同意之前，不要再改动文件。",
    ),
    "weak": (
        "Authority for {0} is weak ({1}): it needs confirmation from the user before any change.",
        "{0} 的授权依据较弱（{1}）：改动之前需要用户确认。",
    ),
    "unverified": (
        "Authority for {0} is unverified ({1}): it needs confirmation from its source or the user.",
        "{0} 的授权依据未经核实（{1}）：需要回读来源或请用户确认。",
    ),
    "no-block": (
        "{0} is open in the index, but missing from the daily file.",
        "{0} 在索引中未完成，但当日文件里缺少该会话。",
    ),
    "no-status": (
        "{0}: its status is missing, so it may have been cut off (index: {2}).",
        "{0} 缺少状态，可能已被中断（索引：{2}）。",
    ),
    "not-indexed": ("{0} is missing from the index.", "{0} 在索引中缺少记录。"),
    "mismatch": (
        "{0}: status mismatch. The index ({2}) disagrees with the daily file ({1}), which is trusted.",
        "{0} 的状态不一致：索引为{2}，当日文件为{1}，以当日文件为准。",
    ),
    "active": ("active", "进行中"),
    "blocked": ("blocked", "阻塞"),
    "completed": ("completed", "已完成"),
    "incomplete": ("no status", "无状态"),
    "": ("no row", "无记录"),
    "warnings": ("Warnings", "注意"),
    "escalations": ("Escalations waiting for a person", "等待人工决定"),
    "followups": ("Follow-ups", "待跟进"),
    "tasks": ("Tasks", "任务"),
    "handoff": ("Handoff card", "交接卡"),
    "rounds": ("Last rounds", "最近几轮"),
    "decisions": ("Decisions", "关键决策"),
    "files": ("Files", "文件"),
    "reports": ("Reports", "关联报告"),
    "daily": ("Latest conclusions", "最近结论"),
    "unfinished": ("Unfinished sessions", "未完成的会话"),
    "replaced": ("now {0}: ", "现为 {0}："),
    "next": ("Next: {0}", "后续：{0}"),
    "new": ("new", "新建"),
    "changed": ("changed", "修改"),
    "deleted": ("deleted", "删除"),
    "left out": ("Left out: {0}. See {1}.", "已省略：{0}。详见 {1}。"),
}


class Context(NamedTuple):
    """What the text is made from."""

    survey: Survey
    chosen: FoundSession | None  # the session asked for, or the only unfinished one
    session: Session | None  # its content, else that of the last finished one if nothing is open
    path: str
    cited: dict[str, Entry]  # for each journal id among its decisions, the entry now in force
    daily: list[Entry]  # the latest first
    escalations: list[Entry]
    escalation_count: int
    language: str  # en, zh or auto


class _Part(NamedTuple):
    """`lines` are in order of urgency, and made only as they are needed."""

    name: str
    total: int
    lines: Iterator[str]
    share: int = 3  # how many it gets in a turn
    is_reversed: bool = False


def tokens(text: str) -> float:
    """On the high side: three ASCII characters to a token, and one and a half tokens for a Chinese one."""
    plain = len(text.encode("ascii", "ignore"))
    return plain / 3 + (len(text.encode()) - plain) / 2


class ResumeText:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._is_chinese = _reads_chinese(context)

    def text(self) -> str:
        lines, parts = self._opening(), self._parts()
        taken = _shared_out(parts, TOKENS - _RESERVE - tokens("\n".join(lines)))
        for part in parts:
            if shown := taken[part.name]:
                lines += ["", f"## {self._say(part.name)}", *(shown[::-1] if part.is_reversed else shown)]
        missing = [
            f"{self._say(part.name).lower()} {part.total - len(taken[part.name])}"
            for part in parts
            if part.total > len(taken[part.name])
        ]
        if missing:
            places = [_cut(self._context.path, 60), "`whyso list --layer session`", "`whyso review`"]
            lines += ["", self._say("left out", ", ".join(missing), ", ".join(filter(None, places)))]
        return agent_text.frame(secrets.safe("\n".join(lines)))

    def _say(self, phrase: str | None, *values: object) -> str:
        return _PHRASES[phrase or ""][self._is_chinese].format(*values)

    def _opening(self) -> list[str]:
        found, chosen, session = self._context.survey, self._context.chosen, self._context.session
        lines = [] if found.unfinished else [self._say("nothing")]
        if found.unfinished and not chosen:
            lines.append(self._say("several", len(found.unfinished)))
        if session and (shown := chosen or found.last_finished):
            facts = ", ".join(filter(None, (self._say(shown.state), _cut(session.intent, 20))))
            lines.append(self._say("session" if chosen else "last", shown.id, facts, session.round_count))
            if guard(session).paused:
                lines.append(self._say("paused"))
            if session.goal:
                lines.append(self._say("goal", _cut(session.goal, 150)))
            if session.summary != session.goal:
                lines.append(self._say("now", _cut(session.summary, 200)))
            for fields in map(routing.fields, session.routing[-1:]):
                basis = _cut(f"{fields['authority']} / {fields['digestStrength']}", 20)
                phrase = "weak" if routing.is_weak(fields) else "unverified"
                lines.append(self._say(phrase, _cut(fields["instructionRefId"], 20), basis))
        return lines

    def _parts(self) -> list[_Part]:
        context, found = self._context, self._context.survey
        others = [each for each in found.unfinished if each is not context.chosen]
        known = [*filter(None, [context.chosen]), *others, *found.open_in_index]
        troubled = list({each.id: each for each in known if each.problem}.values())
        warnings = chain((_cut(message) for message in found.unreadable), map(self._problem, troubled))
        escalations = (f"{entry.id} {_cut(entry.title, 60)}" for entry in context.escalations)
        unfinished = _Part("unfinished", len(others), map(self._listed, others), 3 if context.chosen else 8)
        return [
            _Part("warnings", len(found.unreadable) + len(troubled), warnings, 2),
            _Part("escalations", context.escalation_count, escalations),
            *(self._session_parts(context.session) if context.session else [unfinished]),
            _Part("daily", len(context.daily), map(self._conclusion, context.daily), 1),
            *([unfinished] if context.session else []),
        ]

    def _session_parts(self, session: Session) -> list[_Part]:
        followups = [item for item in session.followups.values() if not item.done]
        tasks = sorted(session.tasks.values(), key=lambda item: item.done)
        rounds = (
            f"{each.number}. {_cut(each.user, 50)} → {_cut(each.did, 70)}{'' if each.finished else ' 🔄'}"
            for each in reversed(session.rounds)
        )
        files = (
            f"{_cut(path, 60)} ({self._say(change)})" for path, change in reversed(session.files.items())
        )
        card = (_cut(f"{name}: {value}") for name, value in session.handoff.items())
        return [
            _Part("followups", len(followups), map(_item, followups)),
            _Part("tasks", len(tasks), (f"{_item(item)} {'✅' if item.done else '🔄'}" for item in tasks)),
            _Part("rounds", len(session.rounds), rounds, is_reversed=True),
            _Part("handoff", len(session.handoff), card, 4),
            _Part("decisions", len(session.decisions), map(self._decision, session.decisions[::-1]), 3, True),
            _Part("files", len(session.files), files, 8, True),
            _Part("reports", len(session.reports), map(_cut, session.reports[::-1]), 1, True),
        ]

    def _problem(self, each: FoundSession) -> str:
        return self._say(each.problem, each.id, self._say(each.state), self._say(each.indexed))

    def _listed(self, each: FoundSession) -> str:
        return f"{each.id} ({self._say(each.state)}, {each.to_json()['last_activity']}) {_cut(each.goal, 45)}"

    def _decision(self, text: str) -> str:
        """A cited entry may have been reviewed or replaced since."""
        current = [
            f"→ {'' if entry.id == name else self._say('replaced', entry.id)}{_cut(entry.choice, 40)}"
            f" [{agent_text.standing(entry)}]"
            for name, entry in self._context.cited.items()
            if name in text
        ]
        return " ".join([_cut(text), *current[:2]])

    def _conclusion(self, entry: Entry) -> str:
        steps = [line.strip().removeprefix("- ") for line in entry.fields.get("Next steps", "").split("\n")]
        upcoming = "; ".join(filter(None, steps))
        line = f"{entry.date} {_cut(entry.title, 25)} ({entry.id}): {_cut(entry.choice, 80)}"
        return f"{line}\n  {self._say('next', _cut(upcoming, 80))}" if upcoming else line


def _shared_out(parts: list[_Part], room: float) -> dict[str, list[str]]:
    """Each part gets a line before any gets a second; then they take turns, the urgent first."""
    taken: dict[str, list[str]] = {part.name: [] for part in parts}
    turns = deque((part, 1) for part in parts)
    while turns:
        part, allowance = turns.popleft()
        for _ in range(allowance):
            line = next(part.lines, "").rstrip()
            if not line or (cost := tokens(line) + 1) > room:
                break
            taken[part.name].append(f"- {line}")
            room -= cost
        else:
            turns.append((part, part.share))
    return taken


def _reads_chinese(context: Context) -> bool:
    """By the settings, else the user's latest words, else the locale."""
    if context.language != "auto":
        return context.language == "zh"
    latest = [Session(each.block) for each in context.survey.unfinished[:3] if each.block]
    said = " ".join(
        text
        for session in ([context.session] if context.session else latest)
        for text in (*(each.user for each in session.rounds[:-6:-1]), session.goal)
    )
    said = said.strip() or " ".join(entry.title for entry in (*context.daily, *context.escalations))
    locale = os.environ.get("LC_ALL") or os.environ.get("LANG", "")
    return is_chinese(said) if said else locale.startswith("zh")


def _cut(text: str, most_tokens: int = 90) -> str:
    line = shorten(text, most_tokens * 3)
    while (cost := tokens(line)) > most_tokens + 2:
        line = shorten(line, int(len(line) * most_tokens / cost))
    return line


def _item(item: Item) -> str:
    return f"{item.label} {_cut(item.text)}".strip()
