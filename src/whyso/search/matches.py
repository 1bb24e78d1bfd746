"""Where a text matches a question."""

import re

from whyso.search import question, terms


def spans(text: str, asked: str, *, prefix: bool = False) -> list[tuple[int, int]]:
    """The stretches of `text` to highlight for the question `asked`: in order, apart, as slice bounds."""
    parsed = question.parse(asked)
    wanted = {*parsed.words, *parsed.han}
    return [word.span() for word in re.finditer(r"[^\W_]+", text) if terms.terms_of(word[0]) & wanted]
