"""Turning text into search terms: English stems, parts of identifiers, and one- and two-character Chinese.

Entries and questions go through the same steps, so they meet whatever the script.
"""

import re
from functools import cache

from tantivy import Filter, TextAnalyzer, TextAnalyzerBuilder, Tokenizer

# Scripts that are written without spaces. Negated, since listing them takes milliseconds to compile.
_UNSPACED_RUN = r"([^\x00-\u303f\ufe00-\uffff]+)"
_CAMEL_HUMP = r"[A-Z](?<=[a-z\d][A-Z])[A-Za-z\d]*"


@cache
def analyzers() -> dict[str, TextAnalyzer]:
    words = TextAnalyzerBuilder(Tokenizer.simple()).filter(Filter.remove_long(80)).filter(Filter.lowercase())
    grams = TextAnalyzerBuilder(Tokenizer.ngram(1, 2)).filter(Filter.custom_stopword([" "]))
    return {
        "words": words.filter(Filter.ascii_fold()).filter(Filter.stemmer("english")).build(),
        "han": grams.build(),
    }


def by_script(text: str) -> tuple[str, str]:
    """The text for the `words` analyzer, and the text for `han`, in Simplified characters."""
    if text.isascii():
        return _with_identifier_parts(text), ""
    pieces = re.split(_UNSPACED_RUN, text)
    han = " ".join(pieces[1::2])
    if han:
        from zhconv_rs import zhconv

        han = zhconv(han, "zh-hans")
    return _with_identifier_parts(" ".join(pieces[::2])), han


def terms_of(text: str) -> set[str]:
    words, han = by_script(text)
    return {
        *analyzers()["words"].analyze(words),
        *(gram for gram in analyzers()["han"].analyze(han) if " " not in gram),
    }


def _with_identifier_parts(text: str) -> str:
    """`cartPersister` is found whole, and as `cart` and `persister`."""
    parts = []
    for hump in re.finditer(_CAMEL_HUMP, text):
        start = hump.start()
        while start and text[start - 1].isalnum():
            start -= 1
        parts += re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", text[start : hump.end()][:80])
    return f"{text} {' '.join(parts)}" if parts else text
