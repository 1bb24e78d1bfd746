"""Comparing choices as they are written. Case and punctuation may be the whole difference: `-d` and `-D`."""

import re
import unicodedata

from whyso.base.entries import Entry
from whyso.base.text import one_line

# A capitalised word of prose, as opposed to a flag, a unit after a number or a part of a name.
_PROSE_WORD = r"(?<![-\w$./])(?<!\d )(?:[A-Z][A-Za-z]{2,}|[A-Z][a-z]|^[A-Z]{2})\b"
_YES = (
    r"(?i)(?:yes|y|yep|yeah|ok|okay|sure|fine|true|agreed?|approved?|confirmed|allow(?:ed)?|proceed|go ahead"
    r"|do it|run it|as proposed|lgtm)\b(?!-)"
    r"|(?:是的?|好的?|对|要|行|可以|同意|批准|允许|确认|执行|没问题)吧?(?!\w)"
)
_NO = r"(?i)(?:no|n|nope|never|false|denied|rejected|do not|don't|not now|否|不(?:要|行|用|可以|同意)?)\W*"
_REFUSAL = r"(?i)\b(?:no|not|never|instead|rather|avoid|skip|unless|only)\b|n't|不|别|禁止|勿|拒绝"
_BETWEEN = " ,，.。!！-—:："


def plain(choice: str) -> str:
    """A form in which two spellings of one choice are equal."""
    text = one_line(unicodedata.normalize("NFKC", choice).replace("`", "")).strip("*").rstrip(" .。")
    return re.sub(_PROSE_WORD, lambda word: word[0].lower(), text)


def is_choice_of(entry: Entry, choice: str) -> bool:
    """Also true for the choice that the entry approved in other words, such as "Confirmed" or "Yes"."""
    spellings = (
        entry.choice or entry.title,
        entry.fields.get("Original choice") or entry.choice or entry.title,
    )
    return choice in spellings or plain(choice) in map(plain, spellings)


def after_yes(choice: str) -> str | None:
    """What follows the assent that a choice opens with; None if it opens with none."""
    rest = None
    while found := re.match(_YES, choice := choice[:1000].lstrip(_BETWEEN)):
        rest = choice = choice[found.end() :].lstrip(_BETWEEN)
    return rest


def is_yes(choice: str) -> bool:
    """Assent with no condition attached."""
    return after_yes(choice) in ("", "please")


def refuses(text: str) -> bool:
    """Whether the words around a quoted command say not to run it, or only on a condition."""
    return bool(re.search(_REFUSAL, text))


def is_no(choice: str) -> bool:
    return bool(re.fullmatch(_NO, choice))
