"""Entries' text as HTML. Only the tags named here are made: HTML in an entry stays text."""

import re
from collections.abc import Iterable
from html import escape
from typing import Any

import pyromark
from markupsafe import Markup
from pyromark import Options

from whyso.base import secrets

_OPTIONS = Options.ENABLE_TABLES | Options.ENABLE_STRIKETHROUGH | Options.ENABLE_TASKLISTS
_MAY_BE_MARKDOWN = re.compile(r"[\n\\`*_\[&~]|<\w+[:@]")
_FOLLOWABLE = re.compile(r"(?i)https?://|mailto:")
_TAGS = {
    "Paragraph": ("<p>", "</p>"),
    "BlockQuote": ("<blockquote>", "</blockquote>"),
    "CodeBlock": ('<pre tabindex="0"><code>', "</code></pre>"),
    "HtmlBlock": ('<p class="literal">', "</p>"),
    "Item": ("<li>", "</li>"),
    "Emphasis": ("<em>", "</em>"),
    "Strong": ("<strong>", "</strong>"),
    "Strikethrough": ("<del>", "</del>"),
    "Table": ('<div class="table" tabindex="0"><table>', "</table></div>"),
    "TableHead": ("<thead><tr>", "</tr></thead>"),
    "TableRow": ("<tr>", "</tr>"),
    "TableCell": ("<td>", "</td>"),
}
_LONE_TAGS = {"SoftBreak": "\n", "HardBreak": "<br>", "Rule": "<hr>"}


def rendered(markdown: str) -> Markup:
    if not _MAY_BE_MARKDOWN.search(markdown):
        return Markup(escape(markdown))
    # Undoing an escape or an entity can spell out a secret that the screen did not see.
    shown = secrets.mask if "\\" in markdown or "&" in markdown else str
    pieces: list[str] = []
    closers: list[str] = []
    events: Iterable[Any] = pyromark.events(markdown, options=_OPTIONS)
    for event in events:
        kind, value = _parts(event)
        if kind == "Start":
            opener, closer = _tags(*_parts(value), in_head="</tr></thead>" in closers[-1:])
            if opener == "<strong>" and pieces[-1:] == ["\n"]:
                pieces.append("<br>")  # a line that opens in bold is a field
            pieces.append(opener)
            closers.append(closer)
        elif kind == "End":
            pieces.append(closers.pop())
        elif kind == "Code":
            pieces.append(f"<code>{escape(value)}</code>")
        elif kind == "TaskListMarker":
            pieces.append("☑ " if value else "☐ ")
        else:
            pieces.append(_LONE_TAGS.get(kind) or escape(shown(value)))
    return Markup("".join(pieces))


def highlighted(text: str, spans: Iterable[tuple[int, int]]) -> Markup:
    pieces, done = [], 0
    for start, end in spans:
        pieces += [escape(text[done:start]), f"<mark>{escape(text[start:end])}</mark>"]
        done = end
    return Markup("".join(pieces) + escape(text[done:]))


def plain(markdown: str) -> str:
    """One line without the commonest marks, for a title or an excerpt."""
    if "](" in markdown:
        markdown = re.sub(r"!?\[([^\[\]\n]{0,200})\]\([^()\s]{0,500}\)", r"\1", markdown)
    return " ".join(markdown.replace("**", "").replace("`", "").split())


def _parts(event: Any) -> tuple[str, Any]:
    return (event, None) if isinstance(event, str) else next(iter(event.items()))


def _tags(name: str, details: Any, *, in_head: bool) -> tuple[str, str]:
    if name == "Heading":
        level = min(max(int(details["level"][1]), 2), 4)  # the page has the first
        return f"<h{level}>", f"</h{level}>"
    if name == "List":
        return ("<ul>", "</ul>") if details is None else (f'<ol start="{details}">', "</ol>")
    if name in ("Link", "Image"):
        # An image becomes a link to it, so that opening a page tells no other server.
        address = secrets.mask(details["dest_url"])
        if _FOLLOWABLE.match(address):
            return f'<a class="{name.lower()}" href="{escape(address)}" rel="noopener noreferrer">', "</a>"
        return "", ""
    return ('<th scope="col">', "</th>") if in_head else _TAGS[name]
