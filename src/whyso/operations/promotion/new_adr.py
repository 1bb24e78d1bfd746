"""Writing a new ADR the way that a project writes its own: in its folder, under its naming, in its markup."""

import json
import os
import re
import time
from collections import Counter
from unicodedata import east_asian_width

from whyso.base import secrets
from whyso.base.entries import Entry
from whyso.base.messages import tr
from whyso.base.text import one_line, slug
from whyso.base.vocabulary import State
from whyso.formats import adr, journal, kinds, markdown, places, statuses
from whyso.formats.escaping import encode
from whyso.formats.freeform import names
from whyso.formats.freeform.fields import fields_of
from whyso.index.catalog import Catalog
from whyso.index.discovery import document_text, named_adr_folder

_USUAL = "# 1. Title\nDate: 2000-01-01\n## Status\n## Context\n## Decision\n## Consequences\n"
_DATED = r"(?P<date>(?:19|20)\d\d(?P<dash>[-_]?)\d\d(?P=dash)\d\d)"
_NAME = rf"(?:{_DATED}|(?P<prefix>(?:[A-Za-z]+[-_]?){{0,3}}?)(?P<number>\d{{1,6}})(?!\d))(?P<gap>[-_ ]?)"
_STATUS_LINE = r"(?m)^([-*| ]*[*_]*([^\W\d_]{2,10})[*_]* *[:：|][*_]*[ \t]*)"


def new_adr(root: str, catalog: Catalog, source: Entry) -> tuple[str, str]:
    """The path and text of an ADR made from `source`."""
    paths = sorted(path for path, kind in catalog.files().items() if kind == kinds.ADR.name)
    busiest = Counter(map(adr.folder_of, paths)).most_common(1)
    folder = named_adr_folder(root) or (busiest[0][0] if busiest else "docs/adr")
    siblings = [path for path in paths if adr.folder_of(path) == folder]
    date = time.strftime("%Y-%m-%d")
    stem, number, model = _next_name(siblings, source.title, date)
    page = model.rpartition("/")[2]
    ending = f"/{page}" if places.is_folder_page(page.lower()) else os.path.splitext(model)[1] or ".md"
    if os.path.lexists(os.path.join(root, folder, stem + ending)):
        stem = f"{stem}-{source.id}"
    markup = _Markup(ending)
    layout = secrets.safe(document_text(root, model)) if model else ""
    return f"{folder}/{stem}{ending}", _render(source, layout or _USUAL, markup, number, date)


def _next_name(siblings: list[str], title: str, date: str) -> tuple[str, int, str]:
    """The next name without its ending, its number, and the ADR that it follows."""
    named = [(re.match(_NAME, _own_name(path)), path) for path in siblings]
    marked = [(found, path) for found, path in named if found]
    if len(marked) * 2 < len(siblings):
        return slug(title, "-"), len(siblings) + 1, siblings[-1]
    if not marked:
        return f"0001-{slug(title, '-')}", 1, ""
    usual = Counter(found["prefix"] for found, _ in marked).most_common(1)[0][0]
    alike = [(found, path) for found, path in marked if found["prefix"] == usual]
    last, model = max(alike, key=lambda each: int(each[0]["number"] or re.sub(r"\D", "", each[0]["date"])))
    words = last["gap"] + slug(title, "_" if last["gap"] == "_" else "-") if last["gap"] else ""
    if last["date"]:
        return date.replace("-", last["dash"]) + (words or "-" + slug(title, "-")), len(siblings) + 1, model
    number = int(last["number"]) + 1
    return f"{last['prefix']}{number:0{len(last['number'])}}{words}", number, model


def _own_name(path: str) -> str:
    folder, _, name = path.rpartition("/")
    return folder.rpartition("/")[2] if places.is_folder_page(name.lower()) else name


class _Markup:
    """Headings and a user's text in Markdown, reStructuredText or AsciiDoc."""

    def __init__(self, ending: str) -> None:
        self.is_rst, self.is_asciidoc = ending.endswith(".rst"), ending.endswith((".adoc", ".asciidoc"))

    def heading(self, level: int, title: str) -> str:
        title = self.text(one_line(title))
        if self.is_rst:
            width = sum(2 if east_asian_width(each) in "WF" else 1 for each in title)
            return f"{title}\n{'=-'[level - 1] * max(width, 4)}"
        return (
            f"{'=' * level} {title}" if self.is_asciidoc else f"{'#' * level} {markdown.heading_text(title)}"
        )

    def text(self, text: str) -> str:
        """So that no line of it is a heading, a directive or an include."""
        if self.is_rst:
            text = re.sub(r"[\\*`|]|_(?!\w)", r"\\\g<0>", text)
            return re.sub(r"(?m)^([ \t]*)(?=\.\.|:|([^\w\s\\])\2*$)", r"\1\\", text)
        if self.is_asciidoc:
            return re.sub(r"(?m)^(?=[=.:\[/|#]|\w+::|([^\w\s])\1+$)", "{empty}", text)
        return encode(text, first_line=True)


def _render(source: Entry, model: str, markup: _Markup, number: int, date: str) -> str:
    """An ADR of `source`, laid out like the `model` ADR, which is given as Markdown."""
    front, body = adr.front_matter(model)
    found = markdown.sections(body, deepest=2)
    status = front.get("status") or fields_of(body).get("Status", "")
    is_accepted = status.isalpha() and statuses.state_of(status) == State.APPLIED
    facts = {"Status": status if is_accepted else "Accepted", "Date": date}
    opening = next((section for section in found[:2] if section.level == 1), None)
    parts = [_front_matter(front, source.title, facts)]
    if opening or "title" not in front:
        parts.append(markup.heading(1, _renumbered(opening.title if opening else "", number) + source.title))
    parts.append(_fact_lines((opening or found[0]).body, facts))
    contents = {field: markup.text(value) for field, value in _contents(source).items()}
    headings = {
        names.field_of(section.title): section.title for section in reversed(found) if section.level == 2
    }
    headings = dict(reversed(headings.items())) | ({} if "Decision" in headings else {"Decision": "Decision"})
    # What the model has no section for goes with the decision.
    without_section = [
        field for field in ("Context", "Options considered", "Rationale") if field not in headings
    ]
    extra = [f"**{field}:**\n\n{contents[field]}" for field in without_section if contents[field]]
    contents |= {"Decision": "\n\n".join([contents["Decision"], *extra]), **facts}
    parts += [
        f"{markup.heading(2, title)}\n\n{contents[field]}"
        for field, title in headings.items()
        if contents.get(field)
    ]
    parts.append(tr("Promoted from {id} (`{path}`).", id=source.id, path=source.path))
    return "\n\n".join(filter(None, parts)) + "\n"


def _contents(source: Entry) -> dict[str, str]:
    def joined(*fields: str) -> str:
        return "\n\n".join(source.fields[name] for name in fields if name in source.fields)

    options = journal.items_of(source.fields.get("Options considered", ""))
    return {
        "Context": joined("Question", "Context", "Background"),
        "Options considered": "\n".join(f"- {one_line(each)}" for each in options),
        "Decision": joined("Original choice", "Chosen", "Conclusion", "Decision", "Key decisions")
        or source.text.partition("\n")[2].strip()
        or source.title,
        "Rationale": joined("Justification", "Rationale", "Original justification", "Evidence"),
        "Consequences": joined("Consequences", "Observed", "Future rules", "Next steps"),
    }


def _front_matter(front: dict[str, str], title: str, facts: dict[str, str]) -> str:
    values = {
        "title": json.dumps(title, ensure_ascii=False),
        "status": facts["Status"].lower(),
        "date": facts["Date"],
    }
    lines = [f"{key}: {values[key]}" for key in front if key in values]
    return "\n".join(["---", *lines, "---"]) if lines else ""


def _renumbered(heading: str, number: int) -> str:
    found = re.match(r"(?i)((?:[a-z]+[-_ ]?){0,2}?)(\d{1,6})([.:：]\s*|\s+[-—–]\s+|\s+)", heading)
    return f"{found[1]}{number:0{len(found[2])}}{found[3]}" if found else ""


def _fact_lines(opening: str, facts: dict[str, str]) -> str:
    """The status and date, where the model has them under its title."""
    leads = [(lead, names.field_of(name)) for lead, name in re.findall(_STATUS_LINE, opening)]
    lines = [
        lead + facts[field] + (" |" if lead[0] == "|" else "") for lead, field in leads if field in facts
    ]
    is_table = bool(lines) and lines[0][0] == "|"
    return "\n".join(["| | |", "|---|---|", *lines] if is_table else lines)
