"""An architecture decision record: one file, one decision."""

import re

from whyso.base.entries import Entry
from whyso.base.vocabulary import Layer
from whyso.formats import labels, markdown
from whyso.formats.freeform import sections
from whyso.formats.freeform.fields import fields_of, name_of
from whyso.formats.places import FOLDER_PAGES

_STATUS_FOLDERS = ("superseded", "deprecated", "rejected", "proposed", "accepted")


def parse(text: str, path: str) -> list[Entry]:
    if not text.strip():
        return []
    *folders, name = path.split("/")
    if name.lower() in FOLDER_PAGES and folders:
        name = f"{folders.pop()}.md"
    front, body = front_matter(text)
    fields = fields_of("\n" + body) | {
        field: front[field.lower()] for field in ("Status", "Date") if front.get(field.lower())
    }
    if _is_status_folder(folders[-1] if folders else ""):
        fields["Status"] = folders[-1].lstrip("_")
    dated = re.match(r"(\d{4})-?(\d\d)-?(\d\d)", name)
    number = None if dated else re.match(r"(?i)(?:(?:adr|dr|dec|d)[-_]?)?(\d{1,6})(?!\d)", name)
    written = labels.marks(front.get("title") or _heading(body) or name[:-3].replace("-", " "))
    date = labels.date_in(fields.get("Date", "")) or (
        labels.date_in("-".join(dated.groups())) if dated else written.date
    )
    marks = labels.Marks(f"ADR-{number[1]}" if number else written.label, date, "", written.title)
    entry = sections.entry(text.rstrip(), path, 1, marks, fields, Layer.ADR)
    return [entry._replace(names=(*entry.names, name.lower()))]


def front_matter(text: str) -> tuple[dict[str, str], str]:
    """The plain `key: value` lines between the opening rules, and the text after them."""
    head, rule, body = text[3:].partition("\n---")
    if not text.startswith("---\n") or not rule:
        return {}, text
    pairs = (line.replace("：", ":", 1).partition(":") for line in head.split("\n"))
    return {key.rstrip().lower(): value.strip().strip("\"'") for key, _, value in pairs}, body


def folder_of(path: str) -> str:
    """The folder of the set that an ADR belongs to, even once it has moved under `_superseded/`."""
    folder, _, name = path.rpartition("/")
    folder = folder.rpartition("/")[0] if name.lower() in FOLDER_PAGES else folder
    above, _, last = folder.rpartition("/")
    return above if _is_status_folder(last) else folder


def _is_status_folder(name: str) -> bool:
    return name.lower().lstrip("_") in _STATUS_FOLDERS


def _heading(body: str) -> str:
    if underlined := re.match(r"\s*(\S.*)\n={3,}\s*\n", body[:500]):
        return underlined[1]
    titles = (section.title for section in markdown.sections(body, deepest=2) if section.level)
    return next((title for title in titles if not name_of(title)), "")
