"""Adding to a session's block. Lines are only ever inserted, each where its table or list still renders."""

import time
from collections.abc import Mapping, Sequence

from whyso.formats import markdown
from whyso.formats.session.escaping import FILES_MARK, NOTHING, code, inline, paragraph, row, screened
from whyso.formats.session.parse import CHANGES, HEADINGS, PLACEHOLDER, Item, Part, is_filler, parts

_TABLES = {
    "rounds": ["| 轮次 | 👤 用户消息 | 🤖 AI执行 | 状态 |", "|:----:|-----------|----------|:----:|"],
    "followups": ["| # | 事项 | 优先级 | 状态 |", "|---|------|:------:|:----:|"],
    "checkpoint": ["| 文件 | 变更类型 |", "|------|---------|"],
    "routing": [
        "| instructionRefId | decisionId | authority / digestStrength | portableDecision | nativeStatus"
        " | fallbackReason |",
        "|------------------|------------|----------------------------|------------------|--------------"
        "|----------------|",
    ],
}
_ORDER = ["head", *HEADINGS]
# Any more are in the checkpoint, which is due from the third.
_FILES_IN_A_CELL = 5
_CONTEXT_LINES = 3


def new_block(number: str, now: time.struct_time, intent: str, summary: str) -> str:
    offset = time.strftime("%z", now)
    lines = [
        *(f"## 会话 {number}", ""),
        f"- **时间**：{time.strftime('%Y-%m-%d %H:%M', now)} {offset[:3]}:{offset[3:5]}",
        *(f"- **意图**：{intent}", "- **状态**：🔄", ""),
        *(f"### {HEADINGS['summary']}", "", screened(paragraph(summary)) or PLACEHOLDER, ""),
        *(f"### {HEADINGS['rounds']}", "", *_TABLES["rounds"], ""),
    ]
    return "\n".join(lines)


class Editor:
    """Takes a block's text and words that `escaping.words` has passed."""

    def __init__(self, text: str) -> None:
        self._lines = (text if text.endswith("\n") else text + "\n").split("\n")
        self._old = set(self._lines)

    @property
    def text(self) -> str:
        """New lines are masked in their context: one round may ask for the password that the next gives."""
        if added := [at for at, line in enumerate(self._lines) if line not in self._old]:
            for places in (range(max(0, added[0] - _CONTEXT_LINES), added[-1] + 1), added):
                masked = screened("\n".join(self._lines[at] for at in places)).split("\n")
                for at, line in zip(places, masked, strict=True):
                    if self._lines[at] not in self._old:
                        self._lines[at] = line
        return "\n".join(self._lines)

    def intent(self, intent: str) -> None:
        self._add("head", [f"- **意图**：{intent}"])

    def branch(self, name: str) -> None:
        self._add("head", [f"- **分支**：{code(name)}"])

    def summary(self, text: str) -> None:
        self._add("summary", [paragraph(text)])

    def round(self, number: int, user: str, did: str, files: Mapping[str, str]) -> None:
        action = f"{inline(did) or NOTHING} {_listed(files)}" if files else inline(did)
        self._add("rounds", [row(str(number), inline(user), action, "✅" if did or files else "🔄")])

    def note_round(self, number: int, remark: str) -> None:
        self._add("summary", [f"> 第 {number} {remark}"])

    def note_files(self, files: Mapping[str, str]) -> None:
        self._add("summary", [f"> {_listed(files)}"])

    def checkpoint(self, files: Mapping[str, str]) -> None:
        self._add("checkpoint", [row(code(path), CHANGES[change]) for path, change in files.items()])

    def decisions(self, texts: Sequence[str]) -> None:
        self._add("decisions", [f"- {paragraph(text)}" for text in texts])

    def reports(self, links: Sequence[str]) -> None:
        self._add("reports", [f"- {link}" for link in links])

    def routing(self, cells: Sequence[str]) -> None:
        self._add("routing", [row(*map(inline, cells))])

    def followups(self, items: Sequence[Item]) -> None:
        rows = [row(item.label, inline(item.text), "🔴 高", "✅" if item.done else "⬜") for item in items]
        self._add("followups", rows)

    def task(self, item: Item, *, is_new: bool) -> None:
        text = f" {inline(item.text)} " if is_new else "进度："
        self._add("tasks", [f"- {item.label}{text}{'✅' if item.done else '🔄'}"])

    def close(self) -> None:
        """At the very end, since the last status line wins."""
        end = len(self._lines)
        while self._lines[end - 1].strip() in ("", "---"):
            end -= 1
        self._insert(end, ["", "- **状态**：✅ 已完成"])

    def _add(self, kind: str, lines: list[str]) -> None:
        if not lines:
            return
        header = _TABLES.get(kind, [])
        found = list(parts(self._lines))
        if own := [part for part in found if part.kind == kind]:
            end = self._end_of(own[-1])
            is_list = lines[0].startswith("- ") and self._lines[end - 1].startswith("- ")
            joins = self._table_ends_at(end, header[0]) if header else is_list
            self._insert(end, lines if joins else ["", *header, *lines])
        else:
            before = [part for part in found if part.kind in _ORDER[: _ORDER.index(kind)]][-1]
            self._insert(self._end_of(before), ["", f"### {HEADINGS[kind]}", "", *header, *lines])

    def _end_of(self, part: Part) -> int:
        end = part.end
        while end > part.start:
            line = self._lines[end - 1].strip()
            if line and (not is_filler(line) or (part.kind == "head" and line != "---")):
                break
            end -= 1
        return end

    def _table_ends_at(self, end: int, header: str) -> bool:
        top = end
        while self._lines[top - 1].startswith("|"):
            top -= 1
        return (
            end - top >= 2
            and markdown.is_table_rule(self._lines[top + 1])
            and len(markdown.cells(self._lines[top])) == len(markdown.cells(header))
        )

    def _insert(self, at: int, lines: list[str]) -> None:
        self._lines[at:at] = [*lines, ""] if self._lines[at].strip() else lines


def link(name: str, target: str) -> str:
    """A Markdown link whose name and target cannot end it early."""
    name = inline(name).replace("[", "(").replace("]", ")")
    for character in "<>|\\":
        target = target.replace(character, f"%{ord(character):02X}")
    return f"[{name}](<{target}>)" if any(each in target for each in " ()") else f"[{name}]({target})"


def _listed(files: Mapping[str, str]) -> str:
    named = [f"{code(path)} {CHANGES[change]}" for path, change in files.items()]
    rest = f" 等 {len(named)} 个文件" if len(named) > _FILES_IN_A_CELL else ""
    return f"{FILES_MARK} {'、'.join(named[:_FILES_IN_A_CELL])}{rest}"
