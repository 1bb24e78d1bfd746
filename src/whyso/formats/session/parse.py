"""Reading a session in the DevCodex format, whether whyso, DevCodex's server or a model wrote it.

Sections come in any order, repeat, or are bold lines in place of headings; rows get cut off from their table.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from whyso.base.entries import Entry, derived_id
from whyso.base.text import shorten
from whyso.base.vocabulary import Layer, State
from whyso.formats import markdown
from whyso.formats.session.blocks import Block, SessionId, blocks, day_of, labelled, state_of
from whyso.formats.session.escaping import FILES_MARK, NOTHING, plain

# In the order in which they are written.
HEADINGS = {
    "summary": "🎯 任务摘要",
    "tasks": "📋 任务清单",
    "rounds": "📨 对话记录",
    "reports": "📄 关联报告",
    "decisions": "💡 关键决策",
    "routing": "🧭 HostCapabilityRoutingRef",
    "followups": "⚠️ 待跟进",
    "checkpoint": "📦 编码检查点",
}
CHANGES = {"new": "新建", "changed": "修改", "deleted": "删除"}
PLACEHOLDER = "（待补充）"
LONG, SAVED, PAUSE_LIFTED = "轮：会话较长", "轮已保存", "，暂停解除"  # remarks on a round

_KINDS = {heading.partition(" ")[2]: kind for kind, heading in HEADINGS.items()}
_KINDS |= {"关联产物": "reports", "ContextHandoffCard": "handoff"}
_MARKS = tuple(heading[0] for heading in HEADINGS.values())
_CHANGE_NAMES = {written: name for name, written in CHANGES.items()}
_PRIORITIES = ("🔴", "🟡", "🟢", "高", "中", "低", "P0", "P1", "P2")
_BLANK_VALUES = ("", NOTHING, "-", "N/A", "无", "（无）", "未命名任务", PLACEHOLDER)


class Part(NamedTuple):
    """A section of a block: `lines[start:end]` follow its heading. The first part's kind is `head`."""

    kind: str
    start: int
    end: int
    lead: str = ""  # text on the line of a bold label


class Round(NamedTuple):
    number: int
    user: str
    did: str
    finished: bool


class Item(NamedTuple):
    """A task (`T1`) or a follow-up (`1`)."""

    label: str
    text: str
    done: bool


class Session:
    """What one block says."""

    def __init__(self, block: Block) -> None:
        self.block = block
        self.state = block.state
        self.time = self.intent = self.branch = ""
        self.summaries: list[str] = []
        self.rounds: list[Round] = []
        self.files: dict[str, str] = {}  # path: new, changed or deleted
        self.checkpoint: dict[str, str] = {}
        self.decisions: list[str] = []
        self.reports: list[str] = []
        self.tasks: dict[str, Item] = {}
        self.followups: dict[str, Item] = {}
        self.routing: list[list[str]] = []
        self.handoff: dict[str, str] = {}
        self.saved_at = self.lifted_at = 0  # the rounds of the last save, and of the last that ended a pause
        lines = block.text.split("\n")
        for part in parts(lines):
            self._read(part.kind, [part.lead, *lines[part.start : part.end]])
        self.rounds.sort(key=lambda round: round.number)
        self.files |= self.checkpoint

    @property
    def goal(self) -> str:
        """What the session set out to do."""
        title = self.block.title if self.block.title not in _BLANK_VALUES else ""
        return next(filter(None, [*self.summaries[:1], title, *(round.user for round in self.rounds)]), "")

    @property
    def summary(self) -> str:
        """The latest account of it."""
        return self.summaries[-1] if self.summaries else self.goal

    @property
    def round_count(self) -> int:
        return max(len(self.rounds), self.rounds[-1].number) if self.rounds else 0

    def _read(self, kind: str, lines: list[str]) -> None:
        has_header = continues = False
        for line, following in zip(lines, [*lines[1:], ""], strict=True):
            line = line.strip()
            if line.startswith("|"):
                if markdown.is_table_rule(following):
                    has_header = True
                elif not markdown.is_table_rule(line):
                    self._read_row(kind, markdown.cells(line), has_header)
                continue
            has_header = False
            is_text = bool(line) and not is_filler(line) and not self._read_label(kind, line)
            if is_text:
                self._read_text(kind, line, continues)
            continues = is_text

    def _read_label(self, kind: str, line: str) -> bool:
        if line.startswith(f"> {FILES_MARK} "):
            self._read_files(line)
        elif line.startswith("> 第 ") and (number := line[4:].partition(" ")[0][:9]).isdecimal():
            self.saved_at = int(number) if SAVED in line else self.saved_at
            self.lifted_at = int(number) if PAUSE_LIFTED in line else self.lifted_at
        elif kind == "head":
            self.time = self.time or labelled(line, "时间") or ""
            self.intent = labelled(line, "意图") or labelled(line, "类型") or self.intent
            self.branch = _uncoded(labelled(line, "分支") or "") or self.branch
        else:
            return False
        return True

    def _read_text(self, kind: str, line: str, continues: bool) -> None:
        bullet = line[2:].strip() if line[:2] in ("- ", "* ") else line
        number, _, rest = line.partition(". ")
        text = plain(rest if number.isdecimal() else bullet)
        if text in _BLANK_VALUES:
            return
        if kind == "summary":
            earlier = self.summaries.pop() + " " if continues and self.summaries else ""
            self.summaries.append(earlier[:10_000] + plain(line))
        elif kind == "decisions":
            self.decisions.append(text)
        elif kind == "reports":
            self.reports.append(line.removeprefix("- "))
        elif kind == "followups":
            self.followups[text] = Item("", text, text.startswith(("✅", "~~", "[x]")))
        elif kind == "tasks" and (task := re.fullmatch(r"(T\d{1,9})(进度[：:])?(.*?)([✅🔄❌]?)", text)):
            known = self.tasks.get(task[1]) if task[2] else None
            self.tasks[task[1]] = Item(task[1], known.text if known else task[3].strip(), task[4] == "✅")

    def _read_row(self, kind: str, cells: list[str], has_header: bool) -> None:
        is_numbered = len(cells) >= 3 and cells[0].isdecimal() and len(cells[0]) < 10
        if kind == "followups" and len(cells) >= 3 and (has_header or cells[2].startswith(_PRIORITIES)):
            done = state_of(cells[-1]) == State.COMPLETED
            self.followups[plain(cells[1])] = Item(cells[0], plain(cells[1]), done)
        elif is_numbered and (kind == "rounds" or (not has_header and len(cells) == 4)):
            did, _, files = cells[2].partition(f" {FILES_MARK} `")
            user, did = ("" if cell == NOTHING else plain(cell) for cell in (cells[1], did))
            self.rounds.append(Round(int(cells[0]), user, did, len(cells) < 4 or "🔄" not in cells[3]))
            if files:
                self._read_files(f"`{files}")
        elif len(cells) < 2:
            return
        elif kind == "checkpoint":
            self.checkpoint[_uncoded(cells[0])] = _CHANGE_NAMES.get(cells[1], "changed")
        elif kind == "reports":
            self.reports.append(f"{cells[0]} {cells[1]}")
        elif kind == "routing":
            self.routing.append([plain(cell) for cell in cells])
        elif kind == "handoff" and cells[1] not in _BLANK_VALUES:
            self.handoff[cells[0].strip("`")] = cells[1]

    def _read_files(self, text: str) -> None:
        pieces = re.split("` (新建|修改|删除)、?", text[text.find("`") :])
        for path, change in zip(pieces[::2], pieces[1::2], strict=False):
            self.files[_uncoded(f"{path}`")] = _CHANGE_NAMES[change]


def parts(lines: list[str]) -> Iterator[Part]:
    """A block's sections. They stop at a malformed session heading, whose text is another session's."""
    kind, start, lead = "head", 1, ""
    for at in range(1, len(lines)):
        line = lines[at]
        is_heading = line.startswith("#") and line.lstrip("#").startswith(" ")
        if is_heading or (line.startswith(_MARKS) and " **" in line[:5]):
            if line.startswith("####") and not any(name in line for name in _KINDS):
                continue
            yield Part(kind, start, at, lead)
            if line.startswith("## 会话"):
                return
            title, _, lead = (line, "", "") if is_heading else line.replace("**", "", 1).partition("**")
            kind = next((kind for name, kind in _KINDS.items() if name in title), "other")
            start, lead = at + 1, lead.lstrip("：: ")
    yield Part(kind, start, len(lines), lead)


def is_filler(line: str) -> bool:
    """Whether a line belongs to the block rather than to the section that it stands in."""
    return line in ("---", "***") or line.startswith(("<!--", "####")) or labelled(line, "状态") is not None


def _uncoded(cell: str) -> str:
    fence = len(cell) - len(cell.lstrip("`"))
    return cell[fence:-fence].strip() if fence and cell.endswith("`") else cell


def entry(identity: str, session: Session, day: str, path: str, line: int) -> Entry:
    fields = {"Intent": session.intent, "Goal": session.goal, "Summary": session.summary}
    fields |= {"Rounds": str(session.round_count), "Files": ", ".join(session.files)}
    told = [*session.decisions, *(f"{each.user} → {each.did}" for each in session.rounds[-3:])]
    fields["Excerpt"] = shorten("; ".join(told) or session.summary or NOTHING, 600)
    clock = session.time[11:16]
    return Entry(
        *(identity, "", Layer.SESSION, session.state),
        *(shorten(session.summary, 120) or f"会话 {session.block.number}", day, path, line),
        text=markdown.trimmed(session.block.text),
        fields={name: value for name, value in fields.items() if value},
        time=f"{clock}:00" if clock[2:3] == ":" else "",
    )


def parse(text: str, path: str, first_line: int = 1) -> list[Entry]:
    """An entry for each session of a daily file. Other text there is searchable, and not listed."""
    names = path.split("/")
    if names[-1] == "sessions.md":
        return _task_memory(text, path, first_line, names[-3])
    agent, day = names[-3], day_of(names[-1])
    found = blocks(text)
    entries = []
    preamble = text[: found[0].start] if found else text
    if any(line.strip() and not line.startswith("# ") for line in preamble.split("\n")):
        entries.append(_loose_text(preamble, path, first_line, f"{agent} {day}", day))
    line = first_line + preamble.count("\n")
    for block in found:
        entries.append(entry(str(SessionId(agent, day, block.number)), Session(block), day, path, line))
        line += block.text.count("\n")
    return entries


def _task_memory(text: str, path: str, first_line: int, task: str) -> list[Entry]:
    """A task's file retells sessions that have their entries in the daily files."""
    return [
        _loose_text(
            section.text,
            path,
            section.line,
            f"{task}: {section.title}" if section.level > 1 else task,
            max(re.findall(r"\d{4}-\d\d-\d\d", section.text), default=""),
        )
        for section in markdown.sections(text, first_line, deepest=2)
        if section.body.strip()
    ]


def _loose_text(text: str, path: str, line: int, title: str, day: str) -> Entry:
    facts = (Layer.SESSION, State.COMPLETED, title, day, path, line)
    return Entry(derived_id(path, title), "", *facts, markdown.trimmed(text), {}, listed=False)
