"""Entries' text as HTML. Only the tags named here are made: HTML in an entry stays text."""

import re
from collections.abc import Callable, Iterable, Iterator
from html import escape
from itertools import groupby
from typing import Any

import pyromark
from markupsafe import Markup
from pyromark import Options

from whyso.base import secrets

_OPTIONS = Options.ENABLE_TABLES | Options.ENABLE_STRIKETHROUGH | Options.ENABLE_TASKLISTS
_FOLLOWABLE = re.compile(r"(?i)https?://|mailto:")
_CODE_OR_ADDRESS = re.compile(r"`([^`\n]{1,1000})`|(https?://[\w./:%?=&#~+@-]*[\w/])", re.ASCII)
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
_IMAGE_END = '">'
_LONE_TAGS = {"SoftBreak": "\n", "HardBreak": "<br>", "Rule": "<hr>"}

# Given a relative address and whether it is an image's: where it leads, or "".
Resolve = Callable[[str, bool], str]


def as_recorded(text: str) -> Markup:
    """Text that whyso was given, which is not Markdown. Code spans and addresses are marked."""
    pieces, done = [], 0
    for found in _CODE_OR_ADDRESS.finditer(text):
        marked = (
            f"<code>{escape(found[1])}</code>" if found[1] else f"{_link(found[2])}{escape(found[2])}</a>"
        )
        pieces += [escape(text[done : found.start()]), marked]
        done = found.end()
    return Markup(f'<span class="recorded">{"".join(pieces)}{escape(text[done:])}</span>')


def rendered(markdown: str, resolve: Resolve = lambda address, is_image: "") -> Markup:
    # Undoing an escape or an entity can spell out a secret that the screen did not see.
    shown = secrets.mask if "\\" in markdown or "&" in markdown else str
    source, pieces, closers = markdown.encode(), list[str](), list[str]()
    for kind, value, span in _events(markdown):
        in_image = _IMAGE_END in closers  # its description takes no tags
        if kind == "Start":
            name, details = _parts(value)
            opener, closer = ("", "") if in_image else _tags(name, details, source, span, resolve)
            if name == "TableCell" and closers[-1] == _TAGS["TableHead"][1]:
                opener, closer = '<th scope="col">', "</th>"
            if opener == "<strong>" and pieces[-1:] == ["\n"]:
                pieces.append("<br>")  # a line that opens in bold is a field
            pieces.append(opener)
            closers.append(closer)
        elif kind == "End":
            pieces.append(closers.pop())
        elif kind == "TaskListMarker":
            pieces.append("☑ " if value else "☐ ")
        elif in_image:
            pieces.append(escape(shown(value or " ")))
        elif kind == "Code":
            pieces.append(f"<code>{escape(value)}</code>")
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
    """One line without the commonest marks, for a title or an excerpt. The stars of a glob stay."""
    unlinked = re.sub(r"!?\[([^\[\]\n]{0,200})\]\([^()\s]{0,500}\)", r"\1", markdown)
    return " ".join(re.sub(r"(?<!/)\*\*(?!/)|`", "", unlinked).split())


def _events(markdown: str) -> Iterator[tuple[str, Any, slice]]:
    """The parser's events with their bytes in the source, and with text that escapes had split joined."""
    parsed: Iterable[Any] = pyromark.events_with_range(markdown, options=_OPTIONS)
    events = ((*_parts(event), slice(span["start"], span["end"])) for event, span in parsed)
    for kind, run in groupby(events, lambda event: event[0]):
        if kind == "Text":
            yield kind, "".join(text for _, text, _ in run), slice(0)
        else:
            yield from run


def _parts(event: Any) -> tuple[str, Any]:
    return (event, None) if isinstance(event, str) else next(iter(event.items()))


def _tags(name: str, details: Any, source: bytes, span: slice, resolve: Resolve) -> tuple[str, str]:
    if name == "Heading":
        level = min(max(int(details["level"][1]), 2), 4)  # the page has the first
        return f"<h{level}>", f"</h{level}>"
    if name == "List":
        return ("<ul>", "</ul>") if details is None else (f'<ol start="{details}">', "</ol>")
    if name in ("Link", "Image"):
        return _link_tags(secrets.mask(details["dest_url"]), name == "Image", resolve)
    if name in ("Emphasis", "Strong") and _is_part_of_a_name(source, span):
        marks = source[span][: 2 if name == "Strong" else 1].decode()
        return marks, marks
    if name == "HtmlBlock" and re.fullmatch(rb"(?s)\s*<!--(?:(?!-->).)*-->\s*", source[span]):
        return "<p hidden>", "</p>"
    return _TAGS[name]


def _is_part_of_a_name(source: bytes, span: slice) -> bool:
    """Whether an emphasis is really part of a name or a glob, as in `__init__.py` or `a/*/b/*`."""
    before, after = source[max(span.start - 1, 0) : span.start], source[span.stop : span.stop + 2]
    is_joined = before == b"/" or (before.isalnum() and after[:1].isalnum()) or re.match(rb"[./]\w", after)
    return bool((is_joined and b" " not in source[span]) or re.fullmatch(rb"__[a-z_]+__", source[span]))


def _link_tags(address: str, is_image: bool, resolve: Resolve) -> tuple[str, str]:
    if _FOLLOWABLE.match(address):
        # A remote image becomes a link to it, so that opening a page tells no other server.
        return _link(address, "image" if is_image else "link"), "</a>"
    if not (found := escape(resolve(address, is_image))):
        return "", ""
    return (f'<img src="{found}" alt="', _IMAGE_END) if is_image else (f'<a href="{found}">', "</a>")


def _link(address: str, style: str = "link") -> str:
    return f'<a class="{style}" href="{escape(address)}" rel="noopener noreferrer">'
