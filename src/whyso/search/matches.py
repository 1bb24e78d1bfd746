"""Where a text matches a question."""

import re
from collections.abc import Mapping

from whyso.index import terms
from whyso.search import question

_WORD = rf"\b(?:[Cc]\+\+|[CcF]#)|{terms.LETTER}+"


def spans(text: str, asked: str, *, prefix: bool = False) -> list[tuple[int, int]]:
    """The stretches of `text` to highlight for the question `asked`: in order, apart, as slice bounds."""
    parsed = question.parse(asked)
    stems, typed = set(parsed.words), question.last_word(asked) if prefix else ""
    # A lone character is marked only where the question has it alone.
    paired = "".join(gram for gram in parsed.han if len(gram) == 2)
    grams = [gram for gram in parsed.han if len(gram) == 2 or gram not in paired]
    found: list[tuple[int, int]] = []
    offset = 0
    for at, piece in enumerate(re.split(terms.UNSPACED_RUN, text)):
        for start, end in _gram_spans(piece, grams) if at % 2 else _word_spans(piece, stems, typed):
            if found and offset + start <= found[-1][1]:
                found[-1] = found[-1][0], max(found[-1][1], offset + end)
            else:
                found.append((offset + start, offset + end))
        offset += len(piece)
    return found


def held(text: str, weights: Mapping[str, float]) -> dict[str, float]:
    """Those of a question's terms that are in `text`, with their weights."""
    if all(map(str.isascii, weights)) and not text.isascii():
        text = re.sub(terms.UNSPACED_RUN, " ", text)  # which spares converting it to Simplified
    words, han = terms.by_script(text)
    stems = set(terms.analyzers()["words"].analyze(words))
    return {term: weight for term, weight in weights.items() if term in stems or term in han}


def needles(weights: Mapping[str, float]) -> dict[str, float]:
    """The terms as they stand in lower-case text: a stem starts its word, but for a changed last letter."""
    return {term[:-1] if len(term) > 4 or term[2:].endswith("i") else term: weights[term] for term in weights}


def _word_spans(text: str, stems: set[str], typed: str) -> list[tuple[int, int]]:
    analyze = terms.analyzers()["words"].analyze

    def is_wanted(word: str) -> bool:
        plain = terms.SPELLED_OUT.get(word, word) if word.isascii() else terms.by_script(word)[0]
        return not stems.isdisjoint(analyze(plain)) or bool(typed and word.lower().startswith(typed))

    found = []
    for word in re.finditer(_WORD, text):
        if is_wanted(word[0]):
            found.append(word.span())
        elif word[0].isascii() and not word[0][1:].islower():
            parts = (part.span() for part in re.finditer(terms.WORD_PART, word[0]) if is_wanted(part[0]))
            found += [(word.start() + start, word.start() + end) for start, end in parts]
    return found


def _gram_spans(run: str, grams: list[str]) -> list[tuple[int, int]]:
    simple = terms.simplified(run) if grams else run
    run = simple if len(simple) == len(run) else run
    return sorted(found.span() for gram in grams for found in re.finditer(gram, run))
