"""What people have told agents in AGENTS.md and its like. These few files need no index."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from whyso.base import files, limits
from whyso.base.entries import Entry
from whyso.base.errors import UnreadableError
from whyso.base.text import shorten
from whyso.formats import documents, phrases
from whyso.operations.workspace import Workspace
from whyso.search.question import STOP_WORDS, sentences_of, without_asking_phrases

_ALIKE = 0.25  # the cosine of the two sets of terms
_FEW_RULES = 3
_LARGEST_FILE = 256 * limits.KB


class _Rule(NamedTuple):
    words: str
    terms: set[str]
    path: str


def matching(workspace: Workspace, text: str) -> list[Entry]:
    """The section with the one rule nearest to `text`, which is its `Excerpt`; none unless a rule is near."""
    if not (contents := _contents(workspace.root)):
        return []
    asked = _terms(text[:2_000])
    rules = [rule for path, content in contents.items() for rule in _rules(path, content, asked)]
    holders = Counter(term for rule in rules for term in rule.terms & asked)
    common = {term for term, count in holders.items() if count > _FEW_RULES}

    def likeness(rule: _Rule) -> float:
        shared = _size(asked & rule.terms, common)
        return shared / math.sqrt(_size(asked, common) * _size(rule.terms, common)) if shared >= 1 else 0

    if not rules or likeness(best := max(rules, key=likeness)) < _ALIKE:
        return []
    # The sections are masked, so a rule that holds a secret is in none of them.
    words = best.words.strip()
    sections = [each for each in documents.parse(contents[best.path], best.path) if words in each.text]
    excerpt = {"Excerpt": shorten(words.lstrip("-* "), 300)}
    return [each._replace(fields=each.fields | excerpt, score=likeness(best)) for each in sections[:1]]


def _contents(root: str) -> dict[str, str]:
    contents = {}
    for path in documents.instruction_paths(root):
        with suppress(UnreadableError):
            contents[path] = documents.without_own_block(files.read(root, path, _LARGEST_FILE))
    return {path: content for path, content in contents.items() if content.strip()}


def _rules(path: str, content: str, asked: set[str]) -> Iterator[_Rule]:
    """The sentences and items that may hold an asked term."""
    heading = ""
    for sentence in sentences_of(re.sub(r"(?m)^#.*", r"\g<0>\n", content)):
        if sentence.lstrip().startswith("#"):
            heading = sentence
            continue
        # A heading says what its first rule is about, as "## Package manager" does above "Use pnpm."
        lowered, heading = f"{heading} {sentence}".lower(), ""
        if any(term in lowered for term in asked):
            yield _Rule(sentence, _terms(lowered), path)


def _terms(text: str) -> set[str]:
    return phrases.content_of(without_asking_phrases(text)) - STOP_WORDS


def _size(terms: set[str], common: set[str]) -> float:
    """A common word counts little, and so does a pair of Chinese characters, since pairs overlap."""
    return sum(
        0.4 if term in common or phrases.is_ordinary(term) else 0.6 if term[0] > "\u3040" else 1
        for term in terms
    )
