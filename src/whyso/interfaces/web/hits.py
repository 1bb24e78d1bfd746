"""A search hit as the page shows it: three lines, with the matches marked."""

from typing import NamedTuple

from markupsafe import Markup, escape

from whyso.base.entries import Entry
from whyso.formats import agent_text
from whyso.interfaces.web import entry_text, markup
from whyso.search import matches

_SEARCHED = 3_000
_BEFORE_MATCH, _EXCERPT = 60, 220


class Hit(NamedTuple):
    entry: Entry
    title: Markup
    gist: Markup
    excerpt: Markup

    @property
    def ruled_out(self) -> list[tuple[str, str]]:
        """The options that the question names, each with its label."""
        return agent_text.ruled_out(self.entry)


def hit(entry: Entry, query: str) -> Hit:
    title = entry_text.heading(entry)
    # Where no choice is stated, the gist is only the start of the text, and the excerpt does better.
    gist = entry_text.gist(entry) if entry_text.choice(entry) or not query else ""
    if not query:
        return Hit(entry, escape(title), escape(gist), Markup())
    texts = entry_text.passages(entry)
    after = entry_text.after
    passages = [after(gist, after(entry.title, text[:_SEARCHED])) for text in texts]
    in_title, in_gist, *in_passages = (matches.spans(t, query, prefix=True) for t in (title, gist, *passages))
    passage, spans, start = passages[0], in_passages[0], 0
    if not (in_title or in_gist):
        # The excerpt has to show why this is a hit.
        passage, spans = next((p for p in zip(passages, in_passages, strict=True) if p[1]), (passage, []))
        if spans and spans[0][0] > _EXCERPT - _BEFORE_MATCH:
            start = spans[0][0] - _BEFORE_MATCH
            start = passage.find(" ", start, spans[0][0]) + 1 or start
    within = [(first - start, end - start) for first, end in spans if start <= first < start + _EXCERPT]
    excerpt = markup.highlighted(passage[start : start + _EXCERPT], within)
    excerpt = ("…" if start else "") + excerpt + ("…" if passage[start + _EXCERPT :] else "")
    return Hit(entry, markup.highlighted(title, in_title), markup.highlighted(gist, in_gist), excerpt)
