"""Which language a project's messages are in."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache

from whyso.base import messages, settings
from whyso.base.errors import WhysoError
from whyso.base.text import is_chinese
from whyso.index.cache_dir import stored_note


def chooser(root: str, text: str = "", typed: Sequence[str] = ()) -> Callable[[], str]:
    """The setting; else the language of `text`, or of the records as last indexed.

    Where there are none yet, it is Chinese if something `typed` is, or the locale.
    """
    known = ""

    @cache
    def given() -> str:
        return _setting(root) or (text and ("zh" if is_chinese(text) else "en"))

    def choose() -> str:
        nonlocal known
        if not known:
            known = given() or stored_note(root, "catalog")  # which is empty until the records are indexed
        return known or ("zh" if any(map(is_chinese, typed)) else _of_locale())

    return choose


def _setting(root: str) -> str:
    # Reading bad settings words an error, which must not ask for the language again.
    with messages.spoken(lambda: "en"), suppress(WhysoError):
        return settings.load(root).language.replace("auto", "")
    return ""


def _of_locale() -> str:
    names = ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")
    return "zh" if next(filter(None, map(os.environ.get, names)), "").lower().startswith("zh") else "en"
