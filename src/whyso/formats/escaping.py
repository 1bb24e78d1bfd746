"""A user's text inside Markdown: written so that it stays text, and read back after any formatter."""

import re
from functools import cache

from whyso.base.text import folded, one_line

_CODE_SPAN = r"`(?<!``)(?P<second_tick>`?)(?!`)[^\n]{1,1000}?`(?<!``)(?P=second_tick)(?!`)"
# What would be read as emphasis, code, HTML, an entity or a reversed link.
_MARKUP = r"[\\*`]|(?<![^\W_])_|_(?![^\W_])|<(?=[A-Za-z/!?])|&(?=#?\w+;)|~~+|\$\$+|(?<=\))\["
# What opens a heading, quote, table, rule, definition or conflict marker.
_BLOCK = r"[#<>|]|[-=][-= \t]*$|\[[^\n\]]*\]:"
_ITEM = r"(?:[-+]|\d+[.)]) ++"
_NO_ITEM = r"\d{3,9}(?=[.)](?: |$))"  # such as a year, which a formatter would renumber
_ESCAPE = r"\\(?:[-\\*_`\[\]<>&~#|=+!$\n]|(?<=\d\\)[.)])"
_AUTOLINK = r"<((?:https?://|www\.)[^\s<>]+|[\w.+-]+@[\w.-]+)>"
_WIDE = "\u2e80-\ua4cf\uf900-\ufaff\ufe30-\ufe4f\uff00-\uffef"  # scripts that are wrapped with no space
_LAYOUT = (
    r"(?m)^[ \t>]*(?:[-*_=|: \t]{3,}$|(?:```+|~~~+)|#{1,6}[ \t]+(?P<heading>.*)"
    r"|(?P<bullet>[-*+](?: +[-*+])*)(?=\s))?"
)


def encode(text: str, *, first_line: bool = False) -> str:
    """Markdown that shows as `text`, bar its code spans and lists. `first_line`: it starts a line."""
    escaped = re.sub(
        f"{_CODE_SPAN}|({_MARKUP})", lambda found: "\\".join(["", *found[2]]) if found[2] else found[0], text
    )
    if not first_line and "\n" not in text:
        return escaped
    start = r"(?:\A|\n)" if first_line else r"\n"
    before_mark = rf"{_NO_ITEM}|{_ITEM}(?=[-+] )|(?:{_ITEM})?(?={_BLOCK})"
    return re.sub(rf"(?m)({start}[ \t]*(?:{before_mark}))", r"\1\\", escaped)


def decode(written: str) -> str:
    """The text that `encode` was given."""
    if "\\" not in written and ("<" not in written or not re.search(_AUTOLINK, written)):
        return written
    # After each plain stretch: a code span, an escape, an address or a bare backslash, and two inner groups.
    parts = _spelling().split(written)
    marks = parts[1::4]
    if "\\" in marks:
        # Nothing that escapes text leaves a bare backslash: this is a path or a pattern, as it was typed.
        return re.sub(r"(\n[ \t]*)\\(?=[-\\#<>|`~*_=+\[])", r"\1", written)
    del parts[3::4], parts[2::3]
    parts[1::2] = [mark[1] if mark[0] == "\\" else mark.strip("<>") for mark in marks]
    return "".join(parts)


def decode_values(fields: dict[str, str], text: str) -> None:
    """Decode, in place, the fields that were read from `text`."""
    if "\\" in text or "<" in text:
        for name, value in fields.items():
            if "\\" in value or "<" in value:
                fields[name] = decode(value)


@cache
def _spelling() -> re.Pattern[str]:
    """Every alternative opens with a literal, which lets `re` skip plain text."""
    return re.compile(rf"({_CODE_SPAN}|{_ESCAPE}|{_AUTOLINK}|\\)")


def id_text(text: str) -> str:
    """Decoded text as an id is derived from it: the same in every style of emphasis, bullet and wrapping."""
    if "_" in text:
        emphasis = r"(?<![\w`])(__?)(?=\S)([^_]{1,300})\1(?![\w`])"
        text = re.sub(emphasis, lambda found: found[2].join(["*" * len(found[1])] * 2), text)
    if "\n" in text:
        text = re.sub(r"(?m)^[ \t]*(?:[*+]|\d+[.)]) ", "- ", text)
        text = re.sub(rf"(?<=[{_WIDE}])\n[ \t]*(?=[{_WIDE}])", "", text)
    return folded(text).rstrip(":;,")


def canonical(markdown: str) -> str:
    """A form in which two layouts of the same Markdown are equal, and different words are not."""
    import html

    text = re.sub(r"\|(?:\s?:?--++:?\s?\|)+", "", markdown)  # a table's rule, escaped or wrapped
    text = re.sub(_LAYOUT, _without_layout, text)
    if numbered := re.search(r"(?m)(?:^1|(?<=\n\n)\d+)[.)] ", text):
        text = text[: numbered.start()] + re.sub(r"(?m)^\d+[.)] ", "1. ", text[numbered.start() :])
    text = re.sub(r"\\+(?=\W|_|$)|(?<=`)`|(?<=\\)\\", "", text)
    text = re.sub(r"""(\]\([^\s)]+\s+)'([^']{0,300})'\)""", r'\1"\2")', text)  # a link's title
    text = one_line(re.sub(_AUTOLINK, r"\1", html.unescape(text)).replace("_", "*"))
    # Formatters pad cells, tighten emphasis and code, and break Chinese anywhere.
    return re.sub(rf" (?=[*|`{_WIDE}])|(?<=[*|`{_WIDE}]) ", "", text)


def _without_layout(found: re.Match[str]) -> str:
    if found["heading"]:
        return found["heading"].rstrip(" #.,;:!。，；：！") + "\n"
    return "-" if found["bullet"] else ""
