"""A search hit as the page shows it: three lines, with the matches marked."""

from typing import NamedTuple

from markupsafe import Markup

from whyso.base.entries import Entry
from whyso.interfaces.web import markup, pages
from whyso.search import matches

_SEARCHED = 3_000
_BEFORE_MATCH, _EXCERPT = 60, 220


class Hit(NamedTuple):
    entry: Entry
    title: Markup
    gist: Markup
    excerpt: Markup


def hit(entry: Entry, query: str) -> Hit:
    title, gist = pages.heading(entry), pages.gist(entry)
    rest = _rest(entry, gist) if query else ""
    # One look at all three, since reading the question costs more than reading them.
    spans = matches.spans(f"{title}\n{gist}\n{rest}", query, prefix=True) if query else []
    gist_at = len(title) + 1
    rest_at = gist_at + len(gist) + 1
    first = next((start - rest_at for start, _ in spans if start >= rest_at), 0)
    start = 0 if first < _EXCERPT - _BEFORE_MATCH else first - _BEFORE_MATCH
    start = (rest.find(" ", start, first) + 1 or start) if start else 0
    excerpt = _marked(rest[start : start + _EXCERPT], rest_at + start, spans)
    return Hit(
        entry,
        _marked(title, 0, spans),
        _marked(gist, gist_at, spans),
        "…" * bool(start) + excerpt + "…" * (start + _EXCERPT < len(rest)),
    )


def searched_text(entry: Entry) -> str:
    """An entry's words without the journal's field names or the Markdown's headings."""
    if entry.layer == "journal":
        told = (
            "Result",
            "Original justification",
            "Observed",
            "Options considered",
            "Context",
            "Evidence",
            "Ref",
        )
        return " · ".join(filter(None, (entry.reason, *map(entry.fields.get, told))))
    return " ".join(line for line in pages.body(entry).split("\n") if not line.startswith("#"))


def _rest(entry: Entry, gist: str) -> str:
    text = markup.plain((entry.fields.get("Excerpt") or searched_text(entry))[:_SEARCHED])
    return text.removeprefix(gist.removesuffix("…")).lstrip(" ·")


def _marked(text: str, offset: int, spans: list[tuple[int, int]]) -> Markup:
    within = ((start - offset, end - offset) for start, end in spans if 0 <= start - offset < len(text))
    return markup.highlighted(text, within)
