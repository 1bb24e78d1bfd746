"""The fields that people give a free-form entry, in any of their spellings, and what a status means."""

import re

from whyso.base.vocabulary import State
from whyso.formats import markdown

NAMES = {
    name: field
    for field, names in {
        "Decision": "decision,decision outcome,decided,what,choice,chosen,"
        "决定,决策,決策,决策内容,结论,方案,选择",
        "Rationale": "rationale,why,reason,reasons,reasoning,justification,理由,原因,依据,为什么",
        "Context": "context,background,problem,context and problem statement,背景,问题,上下文",
        "Status": "status,state,状态,狀態",
        "Outcome": "outcome",
        "Date": "date,when,decision date,decided on,日期,时间",
        "Options considered": "options,considered options,alternatives,alternatives considered,备选,备选方案",
        "Consequences": "consequences,implications,impact,影响,后果,代价",
    }.items()
    for name in names.split(",")
}
_FIELD = re.compile(
    r"\n(?:#{2,6} +(?:\d+\. )?([^\n:：]{2,30})(?:[:：]?\n+|[:：] ?)"
    r"|(?:[-*>] +)?\*\*([^*\n]{2,30}?)(?:[:：.。]\*\*|\*\* ?[:：])\s*"
    r"|(?:[-*>] +)?[_*]?([^\W\d_][\w ]{1,24})(?:: |：))"
)
# Several may share a line, or stand in a small table.
_IN_A_ROW = r"(?i)[·•|][ *_]{1,4}(status|状态|date|日期)[*_]{0,2} ?[:：|][ *_]{0,4}([^\n|·•]{1,200})"
_STATES = {
    State.AMENDED: "superseded in part,partially,partly,amended,部分",
    State.SUPERSEDED: "supersed,superced,deprecated,obsolete,replaced,retired,reversed,reverted,"
    "取代,替代,废,作废,推翻,撤销",
    State.REJECTED: "rejected,declined,withdrawn,abandoned,拒绝,否决",
    State.PROPOSED: "propos,draft,on hold,pending,open,deferred,planned,提议,草案,待定,提案",
}
_OPENINGS = {state: tuple(words.split(",")) for state, words in _STATES.items()}


def name_of(heading: str) -> str:
    """The field that a heading or column stands for; empty if none."""
    return NAMES.get(heading.replace("：", ":").partition(":")[0].strip("*`0123456789. ").lower(), "")


def fields_of(text: str) -> dict[str, str]:
    """The first paragraph under each field."""
    fields: dict[str, str] = {}
    found = [
        (field, match)
        for match in _FIELD.finditer(text)
        if (field := NAMES.get(match[match.lastindex or 0].strip().lower()))
    ]
    ends = [match.start() for _, match in found[1:]] + [len(text)]
    for (field, match), end in zip(found, ends, strict=False):
        value = text[match.end() : end].partition("\n\n")[0].strip()
        value = value.partition("\n**")[0].partition("\n- **")[0]  # a field that whyso does not know
        if value and not value.startswith("#"):
            fields.setdefault(field, value)
    opening = text[:800]
    return _in_rows(opening) | fields if any(mark in opening for mark in "·•|") else fields


def _in_rows(opening: str) -> dict[str, str]:
    lines = [*opening.split("\n"), "", ""]
    pairs: list[tuple[str, str]] = []
    for line, following, below in zip(lines, lines[1:], lines[2:], strict=False):
        if markdown.is_table_rule(following) and all(map(name_of, markdown.cells(line)[:2])):
            pairs += zip(markdown.cells(line), markdown.cells(below), strict=False)
        else:
            pairs += re.findall(_IN_A_ROW, line)
    return {name_of(name): value.strip() for name, value in pairs if name_of(name) in ("Status", "Date")}


def state_of(fields: dict[str, str], title: str) -> State:
    """By the status, a remark that closes the title, or a journal's kind of outcome."""
    for waiting in (State.ASSUMED, State.ESCALATED):
        if fields.get("Outcome", "").lower().startswith(waiting):
            return waiting
    if status := fields.get("Status"):
        return _state_in(status)
    if title.endswith((")", "）", "]")):
        state = _state_in(re.split(r"[(（\[]", title[:-1])[-1])
        # "(open source)" and "(draft mode)" are no statuses.
        return state if state in (State.SUPERSEDED, State.REJECTED) else State.APPLIED
    return State.SUPERSEDED if title.startswith("~~") else State.APPLIED


def _state_in(status: str) -> State:
    """Its first word counts, after any struck-out status, date or ornament, and after 已 or 已被…"""
    words = re.sub(r"^(?:~~[^~]*~~|[\W\d_])*", "", status[:200].lower())
    for state, starts in _OPENINGS.items():
        if words.startswith(starts) or (words[:1] == "已" and any(each in words[:30] for each in starts)):
            return State.APPLIED if words.startswith(("supersedes", "supercedes")) else state
    return State.APPLIED
