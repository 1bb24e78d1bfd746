"""Small facts about text in English and Chinese."""

import re

_LINE_BREAK = "\r\n?|[\x0b\x0c\x85\u2028\u2029]"
# Terminal escapes and the controls that reorder text; tab and newline stay.
_CONTROL = r"\x1b\[[0-?]*[ -/]*[@-~]|[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufeff]"
_RISKY_ASCII = bytes([*range(9), *range(11, 32), 127])
_RISKY_OTHERS = re.compile(rb"\xc2[\x80-\x9f]"), re.compile(rb"\xe2(?:\x80[\xaa-\xae]|\x81[\xa6-\xa9])")


def without_controls(text: str) -> str:
    """Drop what a terminal would act on. The number of lines does not change."""
    # Nearly all text has none, and its bytes show that ten times as fast as the pattern does.
    encoded = text.encode(errors="replace")
    has_others = not text.isascii() and (
        "\ufeff" in text or any(each.search(encoded) for each in _RISKY_OTHERS)
    )
    is_clean = not has_others and len(encoded.translate(None, _RISKY_ASCII)) == len(encoded)
    return text if is_clean else re.sub(_CONTROL, "", text)


def tidy(text: str) -> str:
    """A user's text as whyso stores it: plain newlines, no controls, no outer blanks."""
    if text.isprintable():
        return text.strip()
    text = text.encode(errors="replace").decode()  # a lone surrogate cannot be written
    lines = without_controls(re.sub(_LINE_BREAK, "\n", text)).split("\n")
    return "\n".join(line.rstrip() for line in lines).strip()


def one_line(text: str) -> str:
    return " ".join(text.split())


def shorten(text: str, length: int) -> str:
    """One line of at most `length` characters."""
    line = one_line(text)
    return line if len(line) <= length else line[: length - 1].rstrip() + "…"


def is_han(character: str) -> bool:
    return "\u3400" <= character <= "\u9fff" or "\U00020000" <= character <= "\U0003ffff"


def length_in_words(text: str) -> tuple[int, int]:
    """The number of Han characters, and of other words."""
    spaced = "".join(" " if is_han(character) else character for character in text)
    words = sum(any(map(str.isalnum, word)) for word in spaced.split())
    return sum(map(is_han, text)), words


def is_chinese(text: str) -> bool:
    """Whether prose is mainly Chinese, however many identifiers it names."""
    if text.isascii():
        return False
    han, words = length_in_words(text[:2000])
    kana = sum("\u3040" <= character <= "\u30ff" for character in text[:2000])
    return han > words and kana * 5 < han


def folded(text: str) -> str:
    """A form in which two spellings of one phrase are equal: case, spacing and closing marks aside."""
    if not text.isascii():
        import unicodedata

        text = unicodedata.normalize("NFKC", text)
    return one_line(text.casefold().replace("`", "")).rstrip(" .?!。")


def slug(title: str, separator: str) -> str:
    """A title as part of a file's name, safe on every system."""
    return separator.join(re.findall(r"[^\W_]+", title.lower()))[:50].rstrip(separator) or "decision"
