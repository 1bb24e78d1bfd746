"""Writing a new ADR the way that a project writes its own."""

import json
import os
import re
import time
from collections import Counter

from whyso.base import files, secrets
from whyso.base.entries import Entry
from whyso.base.text import slug
from whyso.formats import adr, kinds, markdown
from whyso.formats.freeform import fields
from whyso.index.catalog import Catalog
from whyso.index.discovery import named_adr_folder

_USUAL = "# 1. Title\nDate: 2000-01-01\n## Status\n## Context\n## Decision\n## Consequences\n"
_NUMBERED_NAME = r"(?i)(?!\d{4}-\d\d-\d\d)((?:adr[-_]?)?)(\d{1,6})([-_ ])"


def new_adr(root: str, catalog: Catalog, source: Entry) -> tuple[str, str]:
    """The path and text of an ADR made from `source`."""
    paths = sorted(path for path, kind in catalog.files().items() if kind == kinds.ADR.name)
    busiest = Counter(map(adr.folder_of, paths)).most_common(1)
    folder = named_adr_folder(root) or (busiest[0][0] if busiest else "docs/adr")
    siblings = [path for path in paths if adr.folder_of(path) == folder]
    date = time.strftime("%Y-%m-%d")
    name, number = _next_name([path.rpartition("/")[2] for path in siblings], source.title, date)
    if os.path.lexists(os.path.join(root, folder, name)):
        name = f"{name[:-3]}-{source.id}.md"
    unreadable = catalog.problems()
    models = [path for path in siblings if path.rpartition("/")[0] == folder and path not in unreadable]
    model = secrets.safe(files.read(root, models[-1])) if models else ""
    return f"{folder}/{name}", _render(source, model, number, date)


def _next_name(names: list[str], title: str, date: str) -> tuple[str, int]:
    """The next file's name among `names`, and its number."""
    numbered = [found for name in names if (found := re.match(_NUMBERED_NAME, name))]
    if len(numbered) * 2 < len(names):
        is_dated = any(name[:4].isdigit() for name in names)
        return f"{date + '-' if is_dated else ''}{slug(title, '-')}.md", len(names) + 1
    last = max(numbered, key=lambda found: int(found[2]), default=None)
    prefix, digits, separator = last.groups() if last else ("", "0000", "-")
    return f"{prefix}{int(digits) + 1:0{len(digits)}}{separator}{slug(title, '-')}.md", int(digits) + 1


def _render(source: Entry, model: str, number: int, date: str) -> str:
    """An ADR of `source`, laid out like the `model` ADR's text."""
    front, body = adr.front_matter(model or _USUAL)
    found = markdown.sections(body, deepest=2)
    title = markdown.heading_text(source.title)
    parts = [_front_matter(front, title, date)] if front else []
    for section in found[:2]:
        if section.level == 1:
            parts += [f"# {_renumbered(section.title, number)}{title}", _status_lines(section.body, date)]
    if not any(section.level == 1 for section in found[:2]) and "title" not in front:
        parts.append(f"# {title}")
    contents = _contents(source)
    headings = {fields.name_of(section.title): section.title for section in found}
    headings.setdefault("Decision", "Decision")
    # What the model has no section for goes with the decision.
    homeless = [field for field in ("Context", "Options considered", "Rationale") if field not in headings]
    extra = [f"**{field}:**\n\n{contents[field]}" for field in homeless if contents[field]]
    contents["Decision"] = "\n\n".join(filter(None, (contents["Decision"], *extra)))
    contents |= {"Status": "Accepted", "Date": date}
    parts += [
        f"## {heading}\n\n{contents[field]}" for field, heading in headings.items() if contents.get(field)
    ]
    parts.append(f"Promoted from {source.id} (`{source.path}`).")
    return "\n\n".join(filter(None, parts)) + "\n"


def _contents(source: Entry) -> dict[str, str]:
    def joined(*names: str) -> str:
        values = (source.fields[name] for name in names if name in source.fields)
        return "\n\n".join(markdown.escape(value, first_line=True) for value in values)

    options = " ".join(source.fields.get("Options considered", "").split()).split(" / ")
    return {
        "Context": joined("Question", "Context", "Background"),
        "Options considered": "".join(f"- {each}\n" for each in options if each).strip(),
        "Decision": joined("Original choice", "Chosen", "Conclusion", "Decision", "Key decisions")
        or _whole_text(source),
        "Rationale": joined("Justification", "Rationale", "Original justification", "Evidence"),
        "Consequences": joined("Consequences", "Observed", "Future rules", "Next steps"),
    }


def _whole_text(source: Entry) -> str:
    return markdown.escape(source.text.partition("\n")[2].strip() or source.title, first_line=True)


def _front_matter(front: dict[str, str], title: str, date: str) -> str:
    values = {"title": json.dumps(title, ensure_ascii=False), "status": "accepted", "date": date}
    lines = [f"{key}: {values[key]}" for key in front if key in values]
    return "\n".join(["---", *lines, "---"]) if lines else ""


def _renumbered(heading: str, number: int) -> str:
    found = re.match(r"(?i)((?:adr[-_ ]?)?)(\d{1,6})([.:：]\s*|\s+[-—–]\s+|\s+)", heading)
    return f"{found[1]}{number:0{len(found[2])}}{found[3]}" if found else ""


def _status_lines(opening: str, date: str) -> str:
    lines = re.findall(r"(?im)^([-* ]*\**(status|date|状态|日期)\**[:：]\**[ \t]*)", opening)
    return "\n".join(
        lead + (date if name.lower() in ("date", "日期") else "Accepted") for lead, name in lines
    )
