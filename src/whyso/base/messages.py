"""What a person reads, in their language. The catalog is gettext's, and its keys are the English texts."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gettext import NullTranslations

_LOCALES = os.path.join(os.path.dirname(os.path.dirname(__file__)), "locale")

# A function, since finding a project's language may read its records, and many calls say nothing.
language: ContextVar[Callable[[], str]] = ContextVar("language", default=lambda: "en")


@contextmanager
def spoken(choose: Callable[[], str]) -> Iterator[None]:
    token = language.set(choose)
    try:
        yield
    finally:
        language.reset(token)


def tr(message: str, /, **values: object) -> str:
    """A message with its `{names}` filled in. Pass a literal, or a constant made by `translatable`."""
    code = language.get()()
    translated = _catalog(code).gettext(message) if message and code != "en" else message
    return translated.format_map(values) if values else translated


def tr_count(one: str, many: str, count: int, /, **values: object) -> str:
    """The same for a message that depends on `{count}`."""
    return _catalog(language.get()()).ngettext(one, many, count).format(count=count, **values)


def translatable(message: str) -> str:
    """Mark a constant for the catalog. It is translated where it is used, by `tr`."""
    return message


@cache
def _catalog(code: str) -> "NullTranslations":
    import gettext  # an English hook has no use for it

    return gettext.translation("whyso", _LOCALES, [code], fallback=True)
