"""What the page says of an entry, whichever format it came in."""

import re

from whyso.base.entries import Entry
from whyso.base.text import folded, shorten
from whyso.base.vocabulary import Layer
from whyso.formats import adr, markdown
from whyso.formats.journal import DETAIL_FIELDS, NO_CHOICE
from whyso.interfaces.web.markup import plain

_LONGEST_OPTION = 80
_SAID = ("Original justification", "Observed", "Proposed", "Options considered", "Question", *DETAIL_FIELDS)


def heading(entry: Entry) -> str:
    title = plain(entry.title[:500]) or entry.id
    return f"{entry.label} · {title}" if 0 < len(entry.label) < 13 else title


def choice(entry: Entry) -> str:
    """Never a mere proposal, which would read as decided."""
    chosen = entry.fields.get("Original choice") or entry.choice
    return "" if chosen == NO_CHOICE else chosen


def stance(entry: Entry) -> str:
    return choice(entry) or entry.fields.get("Proposed", "")


def gist(entry: Entry, length: int = 200) -> str:
    """What an entry comes to, in one plain line."""
    said = choice(entry) or entry.fields.get("Goal") or passages(entry)[0]
    return shorten(after(plain(entry.title[:500]), plain(said[:1500])), length)


def after(shown: str, text: str) -> str:
    """`text` without an opening sentence that the reader has just seen."""
    rest = text.removeprefix(shown)
    is_whole = not rest.strip() or rest.lstrip()[0] in ":：.。·" or shown.endswith((".", "。"))
    return rest.lstrip(" :：.。·") if is_whole and rest != text else text


def passages(entry: Entry) -> list[str]:
    """What an entry says beyond its title, without field names or headings. The first tells most."""
    if entry.layer == Layer.JOURNAL:
        return [*filter(None, (entry.reason, *map(entry.fields.get, _SAID)))] or [""]
    lines = (
        " · ".join(markdown.cells(line)) if line.startswith("|") else line
        for line in body(entry).split("\n")
        if not line.startswith(("#", "---", "```")) and not markdown.is_table_rule(line)
    )
    return [" ".join(lines)]


def body(entry: Entry) -> str:
    """An entry's Markdown without its heading, front matter, `meta` block or empty sections."""
    if entry.text.startswith("|") and "\n" not in entry.text:
        return "\n\n".join(c for c in markdown.cells(entry.text) if c not in (entry.label, entry.date))
    text = adr.front_matter(entry.text)[1].lstrip("\n") if entry.layer == Layer.ADR else entry.text
    text = text.partition("\n")[2].lstrip("\n") if text.startswith("#") else text
    if entry.layer not in (Layer.DAILY, Layer.BACKFILL):
        return text
    return re.sub(r"\Ameta ?[:：].*(?:\n[ \t-].*)*|(?m:^### .*\n(?:—|none)$)", "", text)


def options(entry: Entry) -> list[str]:
    """The options one by one; none if they are written as prose."""
    written = entry.fields.get("Options considered", "")
    listed = [option.strip() for option in written.split(" / ")]
    return listed if written and "\n" not in written and max(map(len, listed)) <= _LONGEST_OPTION else []


def alternatives(offered: list[str], chosen: str) -> list[str]:
    return [option for option in offered if folded(option) != folded(chosen)]
