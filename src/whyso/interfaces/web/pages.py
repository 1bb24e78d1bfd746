"""Filling the templates, which the server and the export share."""

import os
import re
import tomllib
from datetime import date
from importlib.resources import files
from itertools import groupby
from types import SimpleNamespace
from typing import Any
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined

from whyso.base import secrets
from whyso.base.entries import Entry, derived_id
from whyso.base.text import tidy
from whyso.base.vocabulary import OPEN_STATES, REVIEWED_LAYERS
from whyso.formats.journal import DETAIL_FIELDS
from whyso.interfaces.web import charts, entry_text, markup

CONTENT_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self';"
    " base-uri 'none'; form-action 'self'"
)
ENTRIES_A_PAGE = 100

_PACKAGE = files("whyso.interfaces.web")
ASSETS = {file.name: file.read_bytes() for file in (_PACKAGE / "static").iterdir()}


def _in_language(table: dict[str, Any], position: int) -> dict[str, Any]:
    return {
        key: _in_language(value, position) if isinstance(value, dict) else value[position]
        for key, value in table.items()
    }


_PAIRS = tomllib.loads((_PACKAGE / "words.toml").read_text("utf-8"))
WORDS = {language: _in_language(_PAIRS, position) for position, language in enumerate(("en", "zh"))}


class Pages:
    """`base` leads to the site's top: `/` on the server, and a relative path in an export."""

    def __init__(self, root: str, language: str, base: str = "/") -> None:
        self._base, self._is_live = base, base == "/"
        self._templates = Environment(
            loader=PackageLoader("whyso.interfaces.web"),
            autoescape=True,
            auto_reload=False,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        self._templates.globals |= {
            "t": SimpleNamespace(**WORDS[language]),
            "language": language,
            "project": _screened(os.path.basename(root)),
            "live": self._is_live,
            "base": base,
            "policy": CONTENT_POLICY,
            "charts": charts,
            "status": None,
            "ENTRIES_A_PAGE": ENTRIES_A_PAGE,
            "DETAIL_FIELDS": DETAIL_FIELDS,
            "OPEN_STATES": OPEN_STATES,
            "REVIEWED_LAYERS": REVIEWED_LAYERS,
        }
        texts = (entry_text.heading, entry_text.gist, entry_text.body, entry_text.stance, entry_text.options)
        self._templates.filters |= {each.__name__: each for each in (*texts, entry_text.alternatives)}
        self._templates.filters |= {"markdown": markup.rendered, "screened": _screened, "days_old": _days_old}
        self._templates.filters |= {"href": self.href, "timeline_href": self._timeline_href}
        self._templates.filters["by_day"] = lambda entries: groupby(entries, lambda entry: entry.date)

    def render(self, name: str, **context: Any) -> str:
        return self._templates.get_template(f"{name}.html").render(view=name, **context)

    def href(self, entry: Entry) -> str:
        if self._is_live:
            return f"/decisions/{quote(entry.id, safe='')}"
        # An id written by hand may hold anything, and here it names a file.
        name = entry.id if re.fullmatch(r"[a-z0-9-]{8,64}", entry.id) else derived_id(entry.id)
        return f"{self._base}decisions/{name}.html"

    def _timeline_href(self, page: int) -> str:
        if self._is_live:
            return f"/timeline?page={page}" if page > 1 else "/timeline"
        return self._base + timeline_file(page)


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
