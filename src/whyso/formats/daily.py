"""Daily log entries and their drafts: a `meta` block and seven sections, labelled in Chinese or English.

`id:` opens an entry that whyso wrote, and the last section closes it.
"""

import re
from typing import NamedTuple

from whyso.base.entries import ACCEPTS, DISMISSES, SUPERSEDES, Entry, Link, derived_id
from whyso.base.messages import tr
from whyso.base.text import one_line
from whyso.base.vocabulary import Layer, State
from whyso.formats import labels, markdown
from whyso.formats.escaping import decode, decode_values, encode, id_text

UPGRADES = ("none", "L2", "L3", "L1")
SECTIONS = {
    "Conclusion": "结论",
    "Background": "背景",
    "Key decisions": "关键决策",
    "Rationale": "决策理由",
    "Next steps": "后续行动",
    "Future rules": "未来规则",
    "Upgrade candidate": "候选升级",
}
_SPELLINGS = {label: name for name, chinese in SECTIONS.items() for label in (name, chinese)}
_META_FIELDS = {
    key: key.capitalize()
    for key in "id topic tags status upgrade supersedes accepts dismisses source cues".split()
}
_LINKS = {"Supersedes": SUPERSEDES, "Accepts": ACCEPTS, "Dismisses": DISMISSES}
_EMPTY = "—"
_HEADING = re.compile(r"(?:(\d{4}-\d\d-\d\d)[ T]+)?(\d\d[:：]\d\d(?:[:：]\d\d)?)\s*[|｜]?\s*")
_META = re.compile(r"\n(?i:meta) ?[:：](.*)")
_META_LINE = re.compile(r"\n[ \t-]*+([A-Za-z]++) ?[:：](.*)")
_META_KEY = rf"\s(type|date|{'|'.join(_META_FIELDS)}):(?:\s|$)"

RULES_PAGE = """\
# Daily decision logs

One file a day (`YYYY-MM-DD.md`), with one entry for each finished task or clear decision. An entry is more
trustworthy than a transcript and lighter than a rule. Add one with `whyso note`.

- **Write one** when a task or change is finished, the user asks, a lasting decision is made, a fact about the
  environment is confirmed, a pitfall is understood, or a route is ruled out.
- **Not for this layer:** chat, pasted dialogue or tool output, guesses, one-off errors, exploration without a
  conclusion, volatile state, secrets. Cite an open assumption by its id; do not restate it as fact.
- **Length:** 150 to 500 Chinese characters or words is usual, and even a complex task stays within 1,000.
- **Append only.** A correction is a new entry with `supersedes: <id>` in its `meta`.
- **Promotion:** seen once, it stays here. A fact that holds across sessions is a candidate for L2; a reusable
  procedure, or a conclusion reached twice, for an L3 SOP; a frequent red line for one L1 rule.

每天一个文件，每个已完成的任务或明确的决定写一条。只追加，不改写；更正请新写一条并注明 `supersedes`。
闲聊、对话原文、工具输出、猜测、临时状态和机密不写在这里。
每条通常 150–500 字，复杂任务也不超过 1,000 字。
"""


class Note(NamedTuple):
    """What an entry says. The text is tidy, and each bullet is one line."""

    topic: str
    conclusion: str
    background: str = ""
    decisions: tuple[str, ...] = ()
    why: str = ""
    next: tuple[str, ...] = ()
    rules: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    upgrade: str = "none"

    @property
    def prose(self) -> str:
        parts = (self.conclusion, self.background, *self.decisions, self.why, *self.next, *self.rules)
        return "\n".join(filter(None, parts))


def render(note: Note, identity: str, moment: str, *, chinese: bool, **meta: str) -> str:
    """`moment` is `YYYY-MM-DD HH:MM:SS`. `meta` may give `supersedes`, `accepts`, `source` and `status`."""
    usual = {
        "type": "daily_decision_log",
        "date": moment[:10],
        "topic": note.topic,
        "tags": f"[{', '.join(note.tags)}]",
        "status": "decided",
        "upgrade": note.upgrade,
        "id": identity,
    }
    bodies = (
        *(_paragraph(note.conclusion), _paragraph(note.background), _bullets(note.decisions)),
        *(_paragraph(note.why), _bullets(note.next), _bullets(note.rules), note.upgrade),
    )
    headings = SECTIONS.values() if chinese else SECTIONS
    sections = (
        f"\n### {heading}\n{body or _EMPTY}\n" for heading, body in zip(headings, bodies, strict=True)
    )
    return _opening(note.topic, moment, usual | meta) + "".join(sections)


def render_dismissal(draft: Entry, moment: str) -> str:
    """The block that sets a draft aside, for the drafts' own file."""
    return _opening(
        tr("Dismissed: {title}", title=draft.title), moment, {"type": "dismissal", "dismisses": draft.id}
    )


def note_of(entry: Entry) -> Note:
    fields = entry.fields
    return Note(
        entry.title,
        fields.get("Conclusion", ""),
        fields.get("Background", ""),
        bullets_in(fields.get("Key decisions", "")),
        fields.get("Rationale", ""),
        bullets_in(fields.get("Next steps", "")),
        bullets_in(fields.get("Future rules", "")),
        tuple(filter(None, (tag.strip() for tag in re.split("[,，]", fields.get("Tags", ""))))),
        fields.get("Upgrade", "none"),
    )


def bullets_in(value: str) -> tuple[str, ...]:
    items = re.split(r"(?:^|\n)(?:[-*+]|\d+[.)]) +", value)
    return tuple(
        bullet for bullet in map(one_line, items) if bullet.lower() not in ("", "none", "无", "暂无", "n/a")
    )


def parse(text: str, path: str, first_line: int, layer: Layer) -> list[Entry]:
    found = markdown.sections(text, first_line, deepest=2)
    return [
        parse_entry(section, path, layer) for section in found if section.level == 2 or section.body.strip()
    ]


def is_entry(section: markdown.Section) -> bool:
    """Whether a section is headed as a daily entry, in a file that holds other kinds too."""
    return section.level == 2 and bool(_HEADING.match(section.title)) and "｜" in section.title


def parse_entry(section: markdown.Section, path: str, layer: Layer = Layer.DAILY) -> Entry:
    text = markdown.trimmed(section.text)
    fields = _fields(text)
    if heading := _HEADING.match(section.title):
        date, title = heading[1], section.title[heading.end() :]
        time = f"{heading[2].replace('：', ':')}:00"[:8]
    else:
        _, date, time, title = labels.marks(section.title)
    title, date = decode(title), date or labels.date_in(path.rpartition("/")[2])
    title = title or fields.get("Topic") or section.body.strip().partition("\n")[0][:200]
    identity = fields.get("Id", "").lower()
    if len(identity) < 8:
        identity = derived_id(id_text(title), date, time, id_text(fields.get("Conclusion", "")))
    links = () if fields.keys().isdisjoint(_LINKS) else _links(fields)
    claimed = State.DRAFT if layer == Layer.BACKFILL else State.APPLIED
    state = State.INCOMPLETE if _is_torn(section, fields) else claimed
    facts = (identity, "", layer, state, title, date, path, section.line, text)
    return Entry(*facts, fields, links, (), time, "Dismisses" not in fields)


def _links(fields: dict[str, str]) -> tuple[Link, ...]:
    return tuple(
        Link(kind, name)
        for field, kind in _LINKS.items()
        for name in re.findall(r"[\w-]{8,}", re.split(" [—(]", fields.get(field, "").lower())[0])
    )


def _opening(topic: str, moment: str, meta: dict[str, str]) -> str:
    lines = "".join(f"  {key}: {encode(one_line(value))}\n" for key, value in meta.items() if value)
    return f"## {moment} ｜{markdown.heading_text(encode(one_line(topic)))}\n\nmeta:\n{lines}"


def _paragraph(text: str) -> str:
    return encode(text, first_line=True)


def _bullets(items: tuple[str, ...]) -> str:
    return "\n".join(f"- {_paragraph(item)}" for item in items)


def _meta(opening: str) -> list[tuple[str, str]]:
    if not (meta := _META.search(opening, 0, 1000)):
        return []
    if not meta[1].strip():
        return _META_LINE.findall(opening, meta.end())
    # A formatter ran the lines together. The topic is free text, which ends only at the tags.
    block = " " + one_line(opening[meta.start(1) :].partition("\n\n")[0])
    topic = re.search(r" topic: (.*)(?= tags: )", block)
    _, *parts = re.split(_META_KEY, block.replace(topic[0], "", 1) if topic else block)
    return [*([("topic", topic[1])] if topic else []), *zip(parts[::2], parts[1::2], strict=True)]


def _fields(text: str) -> dict[str, str]:
    opening, *parts = text.split("\n### ")
    fields = {name: value.strip() for key, value in _meta(opening) if (name := _META_FIELDS.get(key.lower()))}
    bodies: dict[str, list[str]] = {}
    body: list[str] = []
    for part in parts:
        heading, _, rest = part.partition("\n")
        name = _SPELLINGS.get(heading) or _SPELLINGS.get(heading.strip(" :：").capitalize())
        if name and name not in bodies:
            body = bodies[name] = [rest]
        else:
            body.append(part)
    for name, pieces in bodies.items():
        if (value := "\n### ".join(pieces).strip()) and value != _EMPTY:
            fields[name] = value
    decode_values(fields, text)
    if "Tags" in fields:
        fields["Tags"] = fields["Tags"].strip("[]")
    said = (fields.get("Upgrade candidate", "").strip("-`* ")[:2].upper(), fields.get("Upgrade", "").upper())
    if said[0] in UPGRADES or said[1]:
        fields["Upgrade"] = said[0] if said[0] in UPGRADES else said[1] if said[1] in UPGRADES else "none"
    return fields


def _is_torn(section: markdown.Section, fields: dict[str, str]) -> bool:
    if "Id" in fields:
        return fields.get("Upgrade candidate", "") in ("", "n", "no", "non", "L")
    body = section.body.strip()
    cut_in_meta = (
        body.startswith("meta:") and "\n\n" not in body and "\n#" not in body and "Dismisses" not in fields
    )
    return section.level == 2 and ("meta:".startswith(body) or cut_in_meta)
