"""Long-term memory, as GenericAgent lays it out: L1 rules, L2 facts and L3 procedures."""

import re

from whyso.base.entries import RESTATES, Entry, Link, derived_id
from whyso.base.layout import FACTS, RULES
from whyso.base.text import folded, shorten
from whyso.base.vocabulary import Layer, State
from whyso.formats import markdown

MOST_RULE_LINES = 30
EMPTY_RULES = """\
# [Global Memory Insight]
Facts (L2) are in global_mem.txt; procedures (L3) are the *_sop.md files beside it.
L2: currently empty
L3: currently empty

[RULES]
"""
FACTS_HEADER = "# [Global Memory - L2]"
_NOTHING_LISTED = ("", "currently empty", "现空", "none")


def citation(ids: list[str]) -> str:
    return f"(source: {', '.join(ids)})"


def parse(text: str, path: str) -> list[Entry]:
    return {RULES: _rules, FACTS: _facts}.get(path, _procedure)(text, path)


def _rules(text: str, path: str) -> list[Entry]:
    """An entry for each rule. The index above them is searchable, but no entry."""
    lines = text.split("\n")
    start = _rules_start(lines)
    index = "\n".join(lines[:start]).strip()
    entries = [_entry(Layer.RULES, "Memory index", path, 1, index)._replace(listed=False)] if index else []
    for number, line in enumerate(lines[start:], start + 1):
        if rule := re.sub(r"^\s*(?:\d+[.、)]|[-*])\s*", "", line).strip():
            entries.append(_entry(Layer.RULES, shorten(rule, 300), path, number, line.strip()))
    return entries


def _facts(text: str, path: str) -> list[Entry]:
    return [
        _entry(Layer.FACTS, section.title.strip("[]") or "Facts", path, section.line, section.text.strip())
        for section in markdown.sections(text, deepest=2)
        if section.body.strip()
    ]


def _procedure(text: str, path: str) -> list[Entry]:
    titles = (section.title for section in markdown.sections(text[:2000]) if section.level)
    title = next(titles, "") or path.rpartition("/")[2][:-3]
    return [_entry(Layer.SOP, title, path, 1, text.strip())] if text.strip() else []


def with_rule(text: str, rule: str) -> str:
    """L1 with one more numbered rule at its end."""
    lines = text.rstrip("\n").split("\n")
    start = _rules_start(lines)
    numbers = [int(found[0]) for line in lines[start:] if (found := re.match(r"\d{1,3}(?=[.、)])", line))]
    heading = [] if any(map(_opens_rules, lines)) else ["[RULES]"]
    return "\n".join([*lines, *heading, f"{max(numbers, default=0) + 1}. {rule}", ""])


def with_pointer(text: str, layer: str, name: str) -> str:
    """L1 with `name` on its `L2:` or `L3:` list, which may go on over lines that start with a pipe."""
    lines = text.split("\n")
    first = next(
        (at for at, line in enumerate(lines) if re.match(rf"(?i){layer}(?:\([^)]*\))? ?[:：]", line)), None
    )
    if first is None:
        rules = next((at for at, line in enumerate(lines) if _opens_rules(line)), len(lines) - 1)
        return "\n".join([*lines[:rules], f"{layer}: {name}", *lines[rules:]])
    last = first
    while last + 1 < len(lines) and lines[last + 1].lstrip().startswith("|"):
        last += 1
    label, listed = re.split("(?<=[:：])", "".join(lines[first : last + 1]), maxsplit=1)
    if listed.strip().lower() in _NOTHING_LISTED:
        lines[first] = f"{label} {name}"
    elif name not in map(str.strip, listed.split("|")):
        lines[last] = f"{lines[last].rstrip(' |')} | {name}"
    return "\n".join(lines)


def _opens_rules(line: str) -> bool:
    return line.strip().upper() == "[RULES]"


def _rules_start(lines: list[str]) -> int:
    return next((at + 1 for at, line in enumerate(lines) if _opens_rules(line)), len(lines))


def _entry(layer: Layer, title: str, path: str, line: int, text: str) -> Entry:
    cited = re.findall(r"\(source:\s([\w,\s-]{8,400})\)", text)
    links = tuple(Link(RESTATES, name.strip()) for names in cited for name in names.split(","))
    identity = derived_id(path, folded(title))
    return Entry(identity, "", layer, State.APPLIED, title, "", path, line, text, {}, links)
