"""Journal entries: `**Name:** value` fields under a second-level heading.

`Id` opens an entry that whyso wrote and `Recorded` closes it. Rendering then parsing gives the same fields.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from whyso.base import limits
from whyso.base.entries import AMENDS, ANNOTATES, FOLLOWS, RETRACTS, SUPERSEDES, Entry, Link, derived_id
from whyso.base.text import one_line, shorten
from whyso.base.vocabulary import Layer, State
from whyso.formats import labels, markdown, statuses
from whyso.formats.escaping import decode, decode_values, encode, id_text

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
    Field("Annotates"),
    Field("Question", ("问题",)),
    Field("Context", is_detail=True, is_carried=True),
    Field("Category"),
    Field("Options considered", ("options", "options-considered", "选项"), is_carried=True),
    Field("Chosen"),
    Field("Proposed"),
    Field("Ruled out", ("ruled-out", "rejected", "否决")),
    Field("Decided-by", ("decided by", "决定者")),
    Field("Ruled by"),
    Field("Justification"),
    Field("Evidence", is_detail=True),
    Field("Risk", is_detail=True, is_carried=True),
    Field("Impact", is_detail=True),
    Field("Outcome"),
    Field("Result", is_detail=True),
    Field("Ref", ("refs",), is_detail=True, is_carried=True),
    Field("Cues"),
    Field("Pin"),
    Field("Forbid"),
    Field("Overrules", is_detail=True),
    Field("Related", is_detail=True),
    Field("Supersedes"),
    Field("Amends"),
    Field("Follows"),
    Field("Retracts"),
    Field("Recorded"),
)
DETAIL_FIELDS = tuple(field.name for field in FIELDS if field.is_detail)
CARRIED_FIELDS = tuple(field.name for field in FIELDS if field.is_carried)
_NAMES = frozenset(field.name for field in FIELDS)
_SPELLINGS = {each: field.name for field in FIELDS for each in (field.name.lower(), *field.spellings)}
# An entry with one of these only says something of another, and is not listed.
_REMARKS = {"Follows": FOLLOWS, "Retracts": RETRACTS, "Annotates": ANNOTATES}
_LINKS = {"Supersedes": SUPERSEDES, "Amends": AMENDS, **_REMARKS}
_LABEL = r"([^*_:：]{2,18}?) ?(?:[:：] ?(?:\*\*|__)|(?:\*\*|__) ?[:：])[ \t\u3000]*"
_LABEL_OPENING_A_LINE = rf"\n[ \t>]*+(?:[-*+] +)?(?:\*\*|__){_LABEL}"
_OWN_LABEL = re.compile(r"\n\*\*([^:\n]{2,18}+):\*\* ?")
_LABEL_WITHIN_A_LINE = rf"(?:\*\*|__)(?<![\\`]..){_LABEL}"
_ID_ON_ITS_OWN_LINE = r"\n\*\*Id:\*\* \w+\n"
_BULLET = r"(?:\A|\n+)(?:[-*+]|\d{1,3}[.)]) "
_OWN_HEADING = re.compile(r"\d{4}-\d\d-\d\d — ")
_CLOSING_TIME = re.compile(r"(\d{4}-\d\d-\d\d)T(\d\d:\d\d:\d\d)(?:\.\d+)?(?:Z|[+-]\d\d:\d\d)")
_TARGET = (
    r"(?i)[\s,，、&/+`*\[]{0,9}(?:and\s|和|与)?[`*\[]{0,3}(?:(\d{4}-\d\d-\d\d(?:T[\d:.]+(?:Z|[+-][\d:]+)?)?)"
    r"|(?:([a-z]{1,3}-?)(\d{1,6})(?:(?:(?:[–~-]|\.\.)\2?| ?(?:[–~至到-]|through|to) ?\2)(\d{1,6}))?"
    r"(?:\s?\((\d[a-z\d]{7})\))?|([a-z\d]{8}))(?![a-z\d]))[`*]{0,3}(?:\](?:\([^)\n]{0,200}\))?)?"
    r"(?: ?\((?!only|in part|part)[^)\n]{1,80}\))?"
)
# A line that is only wrapped goes on with its clause.
_NEW_LINE = r"(?<![,、&])(?<!and)\n(?= *[-*] | *[\w-]+(?: \(\w+\))? [—–])"
_CLAUSE = rf"(?:^|[;；。]|\.\s|{_NEW_LINE}[-* ]*)((?:[^;；。.\n]|\.(?!\s)|(?!{_NEW_LINE})\n)*)"
_THEN_A_REASON = r"\s*(?:[—–:：(（.-]|$|(?i:only|in\spart)|仅)"
_IN_PART = r"(?i)[\s—–:：(（-]*(?:only|in\spart|partial|partly|仅|只|部分)"


def render(heading: str, fields: dict[str, str]) -> str:
    lines = []
    for name, *_ in FIELDS:
        if given := fields.get(name):
            is_list = given.startswith("- ")
            value, lead = encode(given, first_line=is_list), "\n\n" if is_list else " "
            # Without a blank line, the next field would be part of a list that ends this value.
            lines.append(f"**{name}:**{lead}{value}" + ("\n" if "\n" in lead + value else ""))
    return f"## {markdown.heading_text(encode(one_line(heading)))}\n\n" + "\n".join(lines).rstrip() + "\n"


def as_list(values: Sequence[str]) -> str:
    """Several values as one field: `a / b`, or bullets where that would not give them back."""
    joined = " / ".join(values)
    if items_of(joined) == list(values):
        return joined
    return "\n".join("- " + re.sub(r"\n(?=.)", "\n  ", value) for value in values)


def items_of(value: str) -> list[str]:
    """The values that `as_list` was given, or the items of a list that a person wrote."""
    if re.match(_BULLET, value):
        return [item.replace("\n  ", "\n").strip() for item in re.split(_BULLET, value)[1:]]
    return [one_line(item) for item in re.split(r"\s/\s", value) if item]


def parse_entry(section: markdown.Section, path: str, layer: Layer = Layer.JOURNAL) -> Entry | None:
    """The entry in a section, or None if the section is free-form."""
    text = markdown.trimmed(section.text)
    fields = _fields(text) if "**" in text or "__" in text else {}
    if not _is_journal(fields) or ("Id" not in fields and labels.is_placeholder(section.title)):
        return None
    label, date, time, title = _marks(decode(section.title), fields)
    names: tuple[str, ...] = labels.names_of(label)[:1] if label else ()
    if date and "Id" not in fields:
        names = (*names, section.title.split()[0].strip("\\[]").lower())
    identity = _own_id(fields) or derived_id(
        id_text(fields.get("Question", title)), date, id_text(fields.get("Chosen", ""))
    )
    if closed := _CLOSING_TIME.match(fields.get("Recorded", "")):
        date, time = date or closed[1], closed[2]
    is_whole = closed or "Id" not in fields
    links = _links(fields) if is_whole and not fields.keys().isdisjoint(_LINKS) else ()
    layer = Layer.ANNOTATION if "Annotates" in fields else layer
    listed = fields.keys().isdisjoint(_REMARKS) if closed else "Annotates" not in fields
    facts = (title or fields.get("Question", section.title), date, path, section.line, text, fields)
    entry = Entry(identity, label, layer, State.APPLIED, *facts, links, names, time, listed)
    state = _claimed_state(entry) if is_whole else _state_of_damaged(entry)
    return entry if state == entry.state else entry._replace(state=state)


def is_cut_short(entry: Entry) -> bool:
    """Whether whyso's entry lacks its end. It has no links, and is `incomplete` unless it may be open."""
    is_unclosed = "Id" in entry.fields and not _CLOSING_TIME.match(entry.fields.get("Recorded", ""))
    return entry.state == State.INCOMPLETE or (entry.layer == Layer.JOURNAL and is_unclosed)


def split_at_lost_headings(section: markdown.Section) -> list[markdown.Section]:
    """An entry whose heading was damaged would otherwise pass for remarks under what precedes it."""
    starts, may_open = [], section.level < 2
    visible = markdown.without_samples(section.text).split("\n")
    for at, line in enumerate(visible):
        if may_open and re.match(r"(?:\*\*|__)Id:(?:\*\*|__) \d[a-z\d]{7}\b", line):
            above = next((each for each in (at - 1, at - 2) if each >= 0 and visible[each]), at)
            starts.append(at if "Recorded:" in visible[above] else above)
            may_open = False
        may_open = may_open or "Recorded:" in line
    lines = section.text.split("\n")
    titles = {at: "" if lines[at].startswith(("**", "__")) else lines[at].strip("\\# ") for at in starts}
    return markdown.cut_at_lines(section, titles)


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
    """For each field: the offset of its label, or of the line break before it, and its value's span.

    A bold phrase that is no field, or repeats one, belongs to the value that it interrupts.
    """
    found = _first_labels(_LABEL_OPENING_A_LINE, text)
    if not re.search(_ID_ON_ITS_OWN_LINE, text):  # a formatter may have run the lines together
        anywhere = _first_labels(_LABEL_WITHIN_A_LINE, text) | found
        found = dict(sorted(anywhere.items(), key=lambda item: item[1]))
    ends = [*(start for start, _ in found.values()), len(text)][1:]
    return {name: (*label, end) for (name, label), end in zip(found.items(), ends, strict=False)}


def _first_labels(pattern: str, text: str) -> dict[str, tuple[int, int]]:
    found: dict[str, tuple[int, int]] = {}
    for label in re.compile(pattern).finditer(text, text.find("\n") if text[:1] == "#" else 0):
        name = _SPELLINGS.get(label[1].lower()) or _SPELLINGS.get(one_line(label[1].lower()))
        if name and name not in found:
            found[name] = label.span()
    return found


def _fields(text: str) -> dict[str, str]:
    # As whyso writes an entry, each label is spelled exactly and nothing else is bold. One split reads that.
    _, *parts = _OWN_LABEL.split(text)
    fields = dict(zip(parts[::2], map(str.strip, parts[1::2]), strict=True))
    is_as_written = fields.get("Id", "").isalnum() and _NAMES.issuperset(fields)
    if not is_as_written or text.count("**") != 2 * len(fields) or ("_" in text and "\n__" in text):
        # A backslash that ends a hand-written line is a line break.
        spans = field_spans(text)
        line_break = "" if "Id" in spans else "\\"
        fields = {
            name: text[start:end].strip().removesuffix(line_break) for name, (_, start, end) in spans.items()
        }
    decode_values(fields, text)
    if "\n" in fields.get("Ref", ""):  # a formatter wrapped it
        fields["Ref"] = re.sub(r",\n(?=\S)", ", ", fields["Ref"])
    return fields


def _is_journal(fields: dict[str, str]) -> bool:
    if next(iter(fields), "") == "Id":
        is_closed = "Recorded" in fields or not fields.keys().isdisjoint(_REMARKS)
        if is_closed or re.fullmatch(r"(?:\d(?:[a-z][a-z\d]{0,6})?)?(?:\n[^\n]*)?", fields["Id"]):
            return True
    signs = [name in fields for name in ("Question", "Chosen", "Decided-by", "Outcome")]
    return sum(signs) >= 2 and (signs[0] or signs[1])


def _own_id(fields: dict[str, str]) -> str:
    given = fields.get("Id", "").partition("\n")[0].strip("` ").lower()
    return given if len(given) >= 8 and given.replace("-", "").isalnum() else ""


def _claimed_state(entry: Entry) -> State:
    """The outcome counts, and then the verdict beside the author. What is not understood goes to a person."""
    outcome = entry.fields.get("Outcome", "").lower().lstrip("`*_ ⚠\ufe0f✅🟡🔴🟢⏳❗")
    if outcome.startswith(("applied", "confirmed", "已采纳", "已应用")):
        return State.APPLIED
    if outcome.startswith(("escalat", "raised", "上报", "升级")):
        return State.ESCALATED
    is_assumed = outcome.startswith(("assum", "假设"))
    said = None if is_assumed else statuses.state_of(outcome)
    verdict = "" if entry.by_person else entry.fields.get("Decided-by", "").lower()
    if "escalat" in verdict:
        return State.ESCALATED
    if said in (State.SUPERSEDED, State.REJECTED):
        return State.REJECTED
    if is_assumed or "assum" in verdict:
        return State.ASSUMED
    if outcome.strip(NO_CHOICE + "-"):
        return State.APPLIED if said in (State.APPLIED, State.AMENDED) else State.ESCALATED
    return State.ESCALATED if "Id" in entry.fields and entry.choice == NO_CHOICE else State.APPLIED


def _state_of_damaged(entry: Entry) -> State:
    said = entry.fields.get("Outcome", "") + entry.fields.get("Decided-by", "")
    if entry.by_person or "Annotates" in entry.fields:
        return State.INCOMPLETE
    if "escalat" in said or entry.choice == NO_CHOICE:
        return State.ESCALATED
    return State.ASSUMED if "assum" in said else State.INCOMPLETE


def _links(fields: dict[str, str]) -> tuple[Link, ...]:
    return tuple(
        link if kind == SUPERSEDES else link._replace(kind=kind)
        for name, kind in _LINKS.items()
        if name in fields
        for link in _supersessions(fields[name])
    )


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
            # One past the limit, so that the file is refused and no range is cut in silence.
            numbers = range(int(number), int(last) + 1)[: max(0, limits.LINKS_IN_A_STRETCH + 1 - len(links))]
            links += [Link(kind, f"{prefix}{each}") for each in numbers]
        else:
            links.append(Link(kind, stamp or cited_id or bare_id or prefix + number))
    return links


def citation(entry: Entry) -> str:
    """How one entry names another: `Q7 (3fv8w1tc)` in a numbered journal, else the id."""
    numbered = entry.layer == Layer.JOURNAL and re.fullmatch(r"Q\d{1,6}", entry.label)
    return f"{entry.label} ({entry.id})" if numbered else entry.id
