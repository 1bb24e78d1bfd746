"""An architecture decision record: one file, one decision."""

import re

from whyso.base.entries import RESTATES, Entry, Link, derived_id
from whyso.base.vocabulary import Layer, State
from whyso.formats import labels, markdown, places, statuses
from whyso.formats.escaping import decode, id_text
from whyso.formats.freeform import log, names
from whyso.formats.freeform.entry import aside, entry_of
from whyso.formats.freeform.fields import fields_of

_STATUS_FOLDERS = """accepted approved draft drafts pending proposed proposals rejected declined withdrawn
    abandoned superseded deprecated obsolete retired""".split()
_STATUS_IN_NAME = r"(?i:^draft(?=[-_])|(?<=\.)draft$)|(?<![A-Z])(?:DRAFT|WIP|REJECTED|SUPERSEDED)(?![A-Z])"
_DATED_NAME = r"((?:19|20)\d\d)[-_]?(\d\d)[-_]?(\d\d)"
_NUMBERED_NAME = (
    r"(?i)(?:(?:adr|dr|dec|decision|d)[-_ ]?|((?:[a-z]+-)?(?:adr(?:-[a-z]+)?|rfc|rfd))[-_]?)?"
    r"(\d{1,6})(?!\d|[\da-f]{7})"
)
_SAYS_DECISION = r"ADR|ecisi|ecisã|écisi|ECISI|ntscheid|esluit|ecyzj|ешение|ішення|[决決결]"
# The closing line of an ADR that `promote` wrote, in any language.
_SOURCE = r"(?<![a-z\d])(\d[a-z][a-z\d]{6}) ?[(（]`?[^()`\n]+\.md`?[)）].{0,10}$"
_LIST_ITEM = re.compile(r"\n *- ")
_FACTS = ("Status", "Date", "Supersedes", "Superseded by", "Amends", "Amended by")


def parse(text: str, path: str) -> list[Entry]:
    """One entry; or a log's entries, since a folder of decisions may hold a file for each month."""
    if not text.strip():
        return []
    *folders, name = path.split("/")
    if places.is_folder_page(name.lower()) and folders:
        name = f"{folders.pop()}.md"
    stem = name.rpartition(".")[0]
    front, body = front_matter(text)
    headings = _headings(body)
    if _is_a_log(headings):
        return log.parse(text, path, 1, Layer.LOG)
    fields = fields_of(body) | {
        field: value for key, value in front.items() if (field := names.field_of(key)) in _FACTS and value
    }
    if front.get("draft") == "true" or (folders and _is_status_folder(folders[-1])):
        said = "draft" if front.get("draft") == "true" else folders[-1].lstrip("_")
        fields["Status"] = fields.get("Status", said) if said.lower() in ("accepted", "approved") else said
    if "Status" not in fields and (marked := re.search(_STATUS_IN_NAME, stem)):
        fields["Status"] = marked[0]
    heading = front.get("title") or _title(body, headings) or stem.replace("-", " ")
    entry = entry_of(text.rstrip(), path, 1, _marks(stem, heading, fields), fields)
    identity = derived_id(path.rpartition("/")[2], id_text(entry.title), entry.date)
    entry = entry._replace(id=identity, layer=Layer.ADR, names=(*entry.names, name.lower()))
    if ".md" in entry.text[-20:] and (promoted := re.search(_SOURCE, entry.text[-300:])):
        entry = entry._replace(links=tuple(dict.fromkeys((*entry.links, Link(RESTATES, promoted[1])))))
    is_index = (
        not fields and not entry.label and len(re.findall(r"(?m)^\W*.{0,20}\]\([^):]*\d[^):]*\)", body)) > 2
    )
    return [aside(entry)._replace(state=State.DRAFT) if is_index or labels.is_placeholder(heading) else entry]


def is_record(text: str) -> bool:
    """Whether a file that could be anything has a decision's parts."""
    if not re.search(_SAYS_DECISION, text):
        return False
    front, body = front_matter(text)
    found = {*fields_of(body), *map(names.field_of, front)}
    is_called_one = re.search(r"(?m)^(?:# |title: )\W*(?:ADR\b|Decision(?: Record)?:)", text[:1000])
    labelled = re.findall(r"(?m)^[#*_ -]{2,8}([^\n:：*]{2,30})", markdown.without_samples(body))
    says_decision = 0 < sum(map(names.says_decision, labelled)) < 4
    has_parts = (
        "Status" in found or len(found & {"Context", "Consequences", "Rationale", "Options considered"}) > 1
    )
    return bool((says_decision and has_parts) or (is_called_one and found)) and not _is_a_log(_headings(body))


def has_status(text: str) -> bool:
    """One that is understood: other documents have an HTTP status, or a task's."""
    front, body = front_matter(text)
    return bool(statuses.state_of(front.get("status") or fields_of(body).get("Status", "")))


def front_matter(text: str) -> tuple[dict[str, str], str]:
    """The outer keys of the YAML or TOML between the opening rules, lists joined, and the text after."""
    mark = text[:3]
    head, rule, body = text[3:].partition("\n" + mark)
    if mark not in ("---", "+++") or not head.startswith("\n") or not rule or _is_prose(head):
        return {}, text
    pairs = re.findall(r"\n([^\W\d][\w -]*?) *[:：=](.*(?:\n[ -].*)*)", head)
    return {key.lower(): _scalar(value) for key, value in pairs}, body


def folder_of(path: str) -> str:
    """The folder of the set that an ADR belongs to, even once it has moved under `_superseded/`."""
    folder, _, name = path.rpartition("/")
    folder = folder.rpartition("/")[0] if places.is_folder_page(name.lower()) else folder
    above, _, last = folder.rpartition("/")
    return above if _is_status_folder(last) else folder


def _headings(body: str) -> list[str]:
    found = markdown.sections(markdown.without_samples(body), deepest=2)
    return [section.title for section in found if section.level]


def _is_a_log(headings: list[str]) -> bool:
    marked = sum(bool(re.match(r"\W*(?:\d{4}-\d\d-\d\d|ADR.?\d)", title)) for title in headings)
    return marked > max(1, len(headings) / 2)


def _is_prose(head: str) -> bool:
    """A title between two rules looks like a comment in YAML, but no lower-case key goes with it."""
    return bool(re.match(r"\s*# .*(?:\n\n|\n[-*A-Z]|\s*$)", head)) and not re.search(r"\n[a-z_]+:", head)


def _scalar(value: str) -> str:
    first, *listed = _LIST_ITEM.split(value)
    first = first.strip().lstrip(">|")
    first = first if first[:1] in "\"'" else first.partition(" # ")[0]
    parts = (" ".join(part.split()).strip("\"'") for part in (first, *listed))
    return ", ".join(part for part in parts if part not in ("", "null", "~", "[]", "-"))


def _marks(stem: str, heading: str, fields: dict[str, str]) -> labels.Marks:
    dated = re.match(_DATED_NAME, stem)
    number = None if dated else re.match(_NUMBERED_NAME, stem)
    if number and number[1]:  # the heading repeats a label of the project's own form
        heading = re.sub(rf"(?i)^.{{0,40}}?{re.escape(number[0])}\W+(?=\w)", "", heading)
    written = labels.marks(heading)
    date = (
        labels.date_in(fields.get("Date", ""))
        or (labels.date_in("-".join(dated.groups())) if dated else written.date)
        or min(filter(None, map(labels.date_in, fields.get("Changelog", "").split("\n"))), default="")
        or labels.date_in(fields.get("Status", "").partition("\n")[0].partition(" by ")[0])
    )
    label = f"{(number[1] or 'ADR').upper()}-{number[2]}" if number else written.label
    return labels.Marks(label, date, "", written.title)


def _is_status_folder(name: str) -> bool:
    return name.lower().lstrip("_") in _STATUS_FOLDERS


def _title(body: str, headings: list[str]) -> str:
    if labelled := re.match(r"(?i)\s*#+ *title(?::|\n)\s*([^#\s].*)", body[:500]):
        return decode(labelled[1])
    if underlined := re.match(r"\s*(\S.*)\n={3,}\s*\n", body[:500]):
        return underlined[1]
    if not headings and len(first := body.strip().partition("\n")[0]) < 120 and labels.marks(first).label:
        return first
    titles = (
        title for title in headings if not names.field_of(title) and not title.lower().startswith("status")
    )
    return decode(next(titles, ""))
