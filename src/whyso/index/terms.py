"""Turning text into search terms: stems, parts of identifiers, and for Chinese or Thai, characters and pairs.

Entries and questions go through the same steps, so they meet whatever the script.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache, partial

from tantivy import Filter, TextAnalyzer, TextAnalyzerBuilder, Tokenizer

# Scripts that are written without spaces. Negated, since listing them takes milliseconds to compile.
UNSPACED_RUN = r"([^\x00-\u0dff\u0f00-\u0fff\u10a0-\u177f\u1800-\u303f\ufe00-\uffff]+)"
# Names that punctuation alone tells apart.
SPELLED_OUT = {"C++": "cplusplus", "c++": "cplusplus", "C#": "csharp", "c#": "csharp", "F#": "fsharp"}
LETTER = r"(?:[^\W_]|[\u0900-\u0963\u0966-\u0dff])"  # Indic vowel signs are letters to the tokenizer
WORD_PART = r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+"
# Bytes of UTF-8. Latin text and punctuation have no others, and need nothing done.
_PLAIN_BYTES = bytes([*range(0xCC), 0xE2, 0xEF])
_HAN_BYTES = bytes(range(0xE3, 0x100))
_STEMMED_RUNS = {
    "russian": r"[\u0400-\u04ff][\u0400-\u04ff ]*",
    "arabic": r"[\u0620-\u064a][\u0620-\u064a ]*",
}
# A text's shape: `a` for a lower-case letter or digit, `A` for a capital, and a space for anything else.
_SHAPES = bytes(
    32 if not bytes([each]).isalnum() else 65 if bytes([each]).isupper() else 97 for each in range(256)
)
_NAME_WITH_A_HASH = re.compile("#(?<=[CcF]#)")
_LONGEST_WORD = 80
_ALSO_TRADITIONAL = "乾夥後徵拚摺於菸醣醯麴麽著瞭藉"  # in GB 2312, and yet converted


@cache
def analyzers() -> dict[str, TextAnalyzer]:
    words = TextAnalyzerBuilder(Tokenizer.simple()).filter(Filter.remove_long(_LONGEST_WORD))
    words = words.filter(Filter.lowercase()).filter(Filter.ascii_fold()).filter(Filter.stemmer("english"))
    grams = TextAnalyzerBuilder(Tokenizer.ngram(1, 2)).filter(Filter.custom_stopword([" "]))
    return {"words": words.build(), "han": grams.build()}


def by_script(text: str) -> tuple[str, str]:
    """The text for the `words` analyzer, and the text for `han`, in Simplified characters."""
    unusual = b"" if text.isascii() else text.encode(errors="replace").translate(None, _PLAIN_BYTES)
    if not unusual:
        return _with_identifier_parts(text), ""
    has_other_alphabets = bool(unusual.translate(None, _HAN_BYTES))
    pieces = re.split(UNSPACED_RUN, unicodedata.normalize("NFKC", text) if has_other_alphabets else text)
    words = " ".join(pieces[::2])
    words = _in_other_alphabets(words) if has_other_alphabets else words
    return _with_identifier_parts(words), simplified(" ".join(pieces[1::2]))


def simplified(text: str) -> str:
    if text.isascii() or _is_plainly_simplified(text):
        return text
    from zhconv_rs import zhconv

    return str(zhconv(text, "zh-hans"))


def grams_of(han: str) -> list[str]:
    """Each character and pair, less the pairs that straddle a gap."""
    grams = analyzers()["han"].analyze(han) if han else []
    # Thai writes vowels as marks, which are not alphanumeric.
    return [gram for gram in grams if gram.isalnum() or (" " not in gram and max(gram) < "\u1800")]


def terms_of(text: str) -> set[str]:
    words, han = by_script(text)
    return {*analyzers()["words"].analyze(words), *grams_of(han)}


def passages(text: str, size: int) -> Iterator[str]:
    """The text in pieces of `size` characters to twice that, which end at a line's end where they can."""
    start = 0
    while start < len(text):
        least, most = start + size, start + 2 * size
        end = text.find("\n", least, most)
        if end < 0 and most < len(text):
            ends = (text.rfind(mark, least, most) + 1 for mark in (". ", "。", " "))
            end = next(filter(None, ends), -1)
        end = end if end > 0 else most
        yield text[start:end]
        start = end


def _in_other_alphabets(text: str) -> str:
    """Drop the marks at which the tokenizer would split a word, and stem what the English stemmer cannot."""
    text = text.translate({ord(each): None for each in set(text) if unicodedata.combining(each)})
    for language, run in _STEMMED_RUNS.items():
        text = re.sub(run, partial(_stemmed, language), text)
    return text


def _stemmed(language: str, run: re.Match[str]) -> str:
    return f" {' '.join(_stemmer(language).analyze(run[0].lower().replace('ё', 'е')))} "


@cache
def _stemmer(language: str) -> TextAnalyzer:
    words = TextAnalyzerBuilder(Tokenizer.simple()).filter(Filter.stopword("russian"))
    return words.filter(Filter.custom_stopword(["почему"])).filter(Filter.stemmer(language)).build()


def _is_plainly_simplified(text: str) -> bool:
    """Loading the converter takes longer than a search, and most text has no need of it."""
    return b"?" not in text.encode("gb2312", "replace") and not any(map(text.__contains__, _ALSO_TRADITIONAL))


def _with_identifier_parts(text: str) -> str:
    """`cartPersister` is found whole, and as `cart` and `persister`."""
    if ("+" in text and "++" in text) or ("#" in text and _NAME_WITH_A_HASH.search(text)):
        text = re.sub(r"\b(?:[Cc]\+\+|[CcF]#)", lambda name: f"{SPELLED_OUT[name[0]]} ", text)
    # Searching the shape is several times as quick as a pattern, and this runs over all the text.
    shape = f"{text} ".encode("ascii", "replace").translate(_SHAPES)
    parts, end = [], 0
    while (hump := shape.find(b"aA", end)) >= 0:
        start, end = shape.rfind(b" ", end, hump) + 1, shape.find(b" ", hump)
        parts.append(_split(text[start:end][:_LONGEST_WORD]))
    return f"{text} {' '.join(parts)}" if parts else text


@lru_cache(maxsize=4096)
def _split(identifier: str) -> str:
    return " ".join(re.findall(WORD_PART, identifier))
