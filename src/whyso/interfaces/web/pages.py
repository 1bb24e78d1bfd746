"""Filling the templates, which the server and the export share. They are worded in the current language."""

import os
import re
from base64 import b64encode
from collections.abc import Callable
from datetime import date
from importlib.resources import files
from itertools import groupby
from typing import Any
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from whyso.base import messages, secrets
from whyso.base.entries import Entry, derived_id
from whyso.base.text import tidy
from whyso.base.vocabulary import REVIEWED_LAYERS
from whyso.formats.journal import DETAIL_FIELDS
from whyso.interfaces.web import charts, entry_text, markup, words
from whyso.operations.journal.follow_through import is_pending
from whyso.operations.review.as_seen import fingerprint
from whyso.operations.review.attachments import Attachments
from whyso.operations.review.inbox import Card
from whyso.operations.review.labels import label
from whyso.operations.review.neighbours import SIDES

CONTENT_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:;"
    " base-uri 'none'; form-action 'self'"
)
_MOST_KEPT_CARDS = 5_000
ASSETS = {file.name: file.read_bytes() for file in (files("whyso.interfaces.web") / "static").iterdir()}


class Pages:
    """`base` leads to the site's top: `/` on the server, and a relative path in an export."""

    def __init__(self, root: str, base: str = "/") -> None:
        self._base, self._is_live = base, base == "/"
        self._cards: dict[tuple[object, ...], str] = {}
        self._templates = Environment(
            loader=PackageLoader("whyso.interfaces.web"),
            autoescape=True,
            auto_reload=False,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        self._templates.globals |= {
            "_": messages.tr,
            "ngettext": messages.tr_count,
            "label": label,
            "words": words,
            "project": _screened(os.path.basename(root)),
            "live": self._is_live,
            "base": base,
            "policy": CONTENT_POLICY,
            "charts": charts,
            "text": entry_text,
            "status": None,
            "DETAIL_FIELDS": DETAIL_FIELDS,
            "REVIEWED_LAYERS": REVIEWED_LAYERS,
            "SIDES": SIDES,
        }
        filters: dict[str, Callable[..., Any]] = {
            "markdown": markup.rendered,
            "shown": entry_text.shown,
            "heading": entry_text.heading,
            "screened": _screened,
            "href": self.href,
            "timeline_href": self._timeline_href,
            "card": self._card,
            "prose": self._prose,
            "days_old": _days_old,
            "by_day": lambda entries: groupby(entries, lambda entry: entry.date),
            "fingerprint": fingerprint,
            "is_pending": is_pending,
        }
        self._templates.filters |= filters

    def render(self, name: str, **context: Any) -> str:
        language = messages.language.get()()
        return self._templates.get_template(f"{name}.html").render(view=name, language=language, **context)

    def href(self, entry: Entry) -> str:
        if self._is_live:
            return f"/decisions/{quote(entry.id, safe='')}"
        # An id written by hand may hold anything, and here it names a file.
        name = entry.id if re.fullmatch(r"[a-z0-9-]{8,64}", entry.id) else derived_id(entry.id)
        return f"{self._base}decisions/{name}.html"

    def _card(self, card: Card, kind: str) -> str:
        """The inbox is drawn again after every ruling, and nearly all of its cards are as they were."""
        entry, *beside = card
        key = (messages.language.get()(), date.today(), kind, *entry[:9], *entry.fields.items(), repr(beside))
        if len(self._cards) > _MOST_KEPT_CARDS:
            self._cards = {}
        if not (drawn := self._cards.get(key)):
            parts: Any = self._templates.get_template("parts.html").module
            drawn = self._cards[key] = parts.card(card, kind)
        return drawn

    def _timeline_href(self, page: int) -> str:
        if self._is_live:
            return f"/timeline?page={page}" if page > 1 else "/timeline"
        return self._base + timeline_file(page)

    def _prose(self, markdown: str, source: Entry, attachments: Attachments) -> Markup:
        def resolve(address: str, is_image: bool) -> str:
            if not is_image:
                return self.href(linked) if (linked := attachments.entry(source, address)) else ""
            # In the page itself, so that no address leads to a file of the project.
            image = attachments.image(source, address)
            return f"data:{image[0]};base64,{b64encode(image[1]).decode()}" if image else ""

        return markup.rendered(markdown, resolve)


def timeline_file(page: int) -> str:
    return f"timeline-{page}.html" if page > 1 else "index.html"


def _days_old(entry: Entry) -> int | None:
    try:
        return max((date.today() - date.fromisoformat(entry.date)).days, 0)
    except ValueError:
        return None


def _screened(text: str) -> str:
    """For what did not come through the index, which masks as it reads: names, paths and messages."""
    return secrets.mask(tidy(text))
