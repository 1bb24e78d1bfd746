"""Journal entries: `**Name:** value` fields under a second-level heading.

`Id` opens an entry that whyso wrote and `Recorded` closes it. Rendering then parsing gives the same fields.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from whyso.base.entries import AMENDS, FOLLOWS, SUPERSEDES, Entry, Link, derived_id
from whyso.base.text import folded, shorten
from whyso.base.vocabulary import Layer, State
from whyso.formats import labels, markdown

HEADER = "<!-- AI-maintained, append-only -->"
CATEGORIES = ("gate-resolution", "irreversible-action", "deviation", "tradeoff")
NO_CHOICE = "—"


class Field(NamedTuple):
    name: str
    spellings: tuple[str, ...] = ()  # others that people write, in lower case
    is_detail: bool = False  # shown under an entry's question, choice and reason
    is_carried: bool = False  # copied from an entry to the ruling on it


# In the order in which they are written.
FIELDS = (
    Field("Id"),
    Field("Question", ("问题",)),
    Field("Context", is_detail=True, is_carried=True),
    Field("Category"),
    Field("Options considered", ("options", "options-considered", "选项"), is_carried=True),
    Field("Chosen"),
    Field("Proposed"),
    Field("Decided-by", ("decided by", "决定者")),
    Field("Justification"),
    Field("Evidence", is_detail=True),
    Field("Risk", is_detail=True),
    Field("Outcome"),
    Field("Result", is_detail=True),
    Field("Ref", ("refs",), is_detail=True, is_carried=True),
    Field("Supersedes"),
    Field("Follows"),
    Field("Recorded"),
)
DETAIL_FIELDS = tuple(field.name for field in FIELDS if field.is_detail)
CARRIED_FIELDS = tuple(field.name for field in FIELDS if field.is_carried)
_SPELLINGS = {each: field.name for field in FIELDS for each in (field.name.lower(), *field.spellings)}
_FIELD = re.compile(r"\n(?:[-*+] +)?\*\*([^*\n:：]{2,18}?) ?(?:[:：] ?\*\*|\*\* ?[:：])[ \t\u3000]*")
_OWN_HEADING = re.compile(r"\d{4}-\d\d-\d\d — ")
_CLOSING_TIME = re.compile(r"(\d{4}-\d\d-\d\d)T(\d\d:\d\d:\d\d)(?:\.\d+)?(?:Z|[+-]\d\d:\d\d)")
_TARGET = (
    r"(?i)[\s,，、&/+`*\[]{0,9}(?:and |和|与)?[`*\[]{0,3}(?:(\d{4}-\d\d-\d\d(?:T[\d:.]+(?:Z|[+-][\d:]+)?)?)"
    r"|(?:([a-z]{1,3}-?)(\d{1,6})(?:(?:(?:[–~-]|\.\.)\2?| ?(?:[–~至到-]|through|to) ?\2)(\d{1,6}))?"
    r"(?: ?\((\d[a-z\d]{7})\))?|([a-z\d]{8}))(?![a-z\d]))[`*]{0,3}(?:\](?:\([^)\n]{0,200}\))?)?"
    r"(?: ?\((?!only|in part|part)[^)\n]{1,80}\))?"
)
_CLAUSE = r"(?:^|[;；。]|\. |\n[-* ]*)((?:[^;；。.\n]|\.(?! ))*)"
_THEN_A_REASON = r"\s*(?:[—–:：(（.-]|$|(?i:only|in part)|仅)"
_MOST_TARGETS = 10_000
_IN_PART = r"(?i)[\s—–:：(（-]*(?:only|in part|partial|partly|仅|只|部分)"


def render(heading: str, fields: dict[str, str]) -> str:
    lines = [f"**{name}:** {markdown.escape(fields[name])}" for name, *_ in FIELDS if fields.get(name)]
    return f"## {markdown.heading_text(heading)}\n\n" + "\n".join(lines) + "\n"


def parse_entry(section: markdown.Section, path: str, layer: Layer = Layer.JOURNAL) -> Entry | None:
    """The entry in a section, or None if the section is free-form."""
    text = markdown.trimmed(section.text)
    fields = _fields(text) if "**" in text else {}
    if not _is_journal(fields):
        return None
    label, date, time, title = _marks(section.title, fields)
    names = _names(label, "" if "Id" in fields or not date else section.title.split()[0].strip("[]"))
    closed = _CLOSING_TIME.match(fields.get("Recorded", ""))
    identity = _own_id(fields) or derived_id(
        folded(fields.get("Question", title)), date, folded(fields.get("Chosen", ""))
    )
    if closed:
        date, time = date or closed[1], closed[2]
    links = (*_supersessions(fields["Supersedes"]),) if "Supersedes" in fields else ()
    if "Follows" in fields:
        links += tuple(link._replace(kind=FOLLOWS) for link in _supersessions(fields["Follows"]))
    state = State.INCOMPLETE if "Id" in fields and not closed else _claimed_state(fields)
    listed = "Follows" not in fields or not closed
    title = title or fields.get("Question", section.title)
    place = (path, section.line)
    return Entry(identity, label, layer, state, title, date, *place, text, fields, links, names, time, listed)


def is_torn_opening(section: markdown.Section) -> bool:
    """Whether a section stops before its `Id` line could say what it is."""
    body = section.body.strip()
    return section.level == 2 and section.title[:1] in "Q0123456789" and "**Id:**".startswith(body)


def _marks(heading: str, fields: dict[str, str]) -> labels.Marks:
    """Also adds the context and category that a `Q7 — context — category` heading gives."""
    if "Id" in fields and _OWN_HEADING.match(heading):
        return labels.Marks("", heading[:10], "", heading[13:])
    marks = labels.marks(heading)
    context, _, category = marks.title.rpartition(" — ")
    if not context or category.lower() not in CATEGORIES:
        return marks
    fields.setdefault("Category", category.lower())
    if "Id" not in fields:  # whyso heads a call that has no context with its question
        fields.setdefault("Context", context)
    return marks._replace(title=shorten(fields.get("Question", context), 200))


def field_spans(text: str) -> dict[str, tuple[int, int, int]]:
    """For each field: the offset of the newline before its label, and where its value starts and ends."""
    spans: dict[str, tuple[int, int, int]] = {}
    name, label, start = "", 0, 0
    for found in _FIELD.finditer(text):
        following = _SPELLINGS.get(found[1].lower())
        # A bold phrase that is no field, or repeats one, belongs to the value that it interrupts.
        if following and following != name and following not in spans:
            if name:
                spans[name] = (label, start, found.start())
            name, (label, start) = following, found.span()
    if name:
        spans[name] = (label, start, len(text))
    return spans


def _fields(text: str) -> dict[str, str]:
    fields = {name: text[start:end].strip() for name, (_, start, end) in field_spans(text).items()}
    return {name: markdown.unescape(value) for name, value in fields.items()} if "\\" in text else fields


def _is_journal(fields: dict[str, str]) -> bool:
    if next(iter(fields), "") == "Id":
        opened_by_whyso = re.fullmatch(r"(?:\d(?:[a-z][a-z\d]{0,6})?)?(?:\n[^\n]*)?", fields["Id"])
        if opened_by_whyso or "Recorded" in fields or "Follows" in fields:
            return True
    signs = [name in fields for name in ("Question", "Chosen", "Decided-by", "Outcome")]
    return sum(signs) >= 2 and (signs[0] or signs[1])


def _own_id(fields: dict[str, str]) -> str:
    given = fields.get("Id", "").partition("\n")[0].strip("` ").lower()
    return given if len(given) >= 8 and given.replace("-", "").isalnum() else ""


def _names(label: str, stamp: str) -> tuple[str, ...]:
    names = (labels.names_of(label)[0],) if label else ()
    return (*names, stamp.lower()) if stamp else names


def _claimed_state(fields: dict[str, str]) -> State:
    """The vocabularies are open: the outcome's first word counts, and then the verdict beside the author."""
    outcome = fields.get("Outcome", "").lower().lstrip("`*_ ⚠\ufe0f✅🟡🔴🟢⏳❗")
    if outcome.startswith(("applied", "confirmed", "已采纳", "已应用")):
        return State.APPLIED
    author = fields.get("Decided-by", "").lower()
    verdict = "" if author.startswith(("human", "user")) else author
    if outcome.startswith(("escalat", "raised", "上报", "升级")) or "escalat" in verdict:
        return State.ESCALATED
    if outcome.startswith(("assum", "假设")) or "assum" in verdict:
        return State.ASSUMED
    return State.APPLIED


def target_matches(value: str) -> Iterator[tuple[re.Match[str], str]]:
    """Each target in a `Supersedes` value, with its kind of link.

    A clause opens with its targets. A number later in it is part of the reason, as is one that opens a
    sentence of the reason: `Q1 — too short; Q2 is unaffected`.
    """
    target, in_part, then_a_reason = map(re.compile, (_TARGET, _IN_PART, _THEN_A_REASON))
    for clause in re.finditer(_CLAUSE, value):
        named: list[re.Match[str]] = []
        at, end = clause.span(1)
        while found := target.match(value, at, end):
            is_alone = not (clause.start() or named) and then_a_reason.match(value, found.end(), end)
            if (found[6] or "").isalpha() and not is_alone:
                break  # an eight-letter word
            named.append(found)
            at = found.end()
        if not clause.start() or then_a_reason.match(value, at, end):
            kind = AMENDS if in_part.match(value, at, end) else SUPERSEDES
            yield from ((found, kind) for found in named)


def _supersessions(value: str) -> list[Link]:
    links: list[Link] = []
    for found, kind in target_matches(value):
        stamp, prefix, number, last, cited_id, bare_id = (part.lower() for part in found.groups(""))
        if last:
            numbers = range(int(number), int(last) + 1)[: max(0, _MOST_TARGETS - len(links))]
            links += [Link(kind, f"{prefix}{each}") for each in numbers]
        else:
            links.append(Link(kind, stamp or cited_id or bare_id or prefix + number))
    return links


def citation(entry: Entry) -> str:
    """How one entry names another: `Q7 (3fv8w1tc)` in a numbered journal, else the id."""
    numbered = entry.layer == Layer.JOURNAL and re.fullmatch(r"Q\d{1,6}", entry.label)
    return f"{entry.label} ({entry.id})" if numbered else entry.id
