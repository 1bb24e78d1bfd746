"""What people have told agents in AGENTS.md and its like. These few files need no index."""

import math
from collections import Counter
from contextlib import suppress
from functools import lru_cache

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


def matching(workspace: Workspace, text: str) -> list[Entry]:
    """The section with the one rule nearest to `text`, which is its `Excerpt`; none unless a rule is near."""
    if not (rules := [rule for path, content in _files(workspace.root) for rule in _rules(path, content)]):
        return []
    asked = _terms(text[:2_000])
    holders = Counter(term for _, _, terms in rules for term in terms & asked)
    common = {term for term, count in holders.items() if count > _FEW_RULES}
    size = _size(asked, common)

    def likeness(rule: tuple[Entry, str, set[str]]) -> float:
        shared = _size(asked & rule[2], common)
        return shared / math.sqrt(size * _size(rule[2], common)) if shared >= 1 else 0

    section, words, _ = best = max(rules, key=likeness)
    fields = section.fields | {"Excerpt": shorten(words.lstrip("-* \n"), 300)}
    return [section._replace(fields=fields, score=likeness(best))] if likeness(best) >= _ALIKE else []


def _files(root: str) -> list[tuple[str, str]]:
    found = []
    for path in documents.instruction_paths(root):
        with suppress(UnreadableError):
            found.append((path, files.read(root, path, _LARGEST_FILE)))
    return found


@lru_cache(maxsize=documents.MOST_INSTRUCTION_FILES)
def _rules(path: str, content: str) -> list[tuple[Entry, str, set[str]]]:
    """Each sentence or item, with its section and its terms."""
    rules = []
    for section in documents.parse(content, path):
        heading = section.text.partition("\n")[0] if section.text.startswith("#") else ""
        said = sentences_of(section.text.removeprefix(heading))
        # A heading says what its first rule is about, as in "## Package manager" above "Use pnpm."
        rules += [
            (section, each, _terms(each if at else f"{heading} {each}")) for at, each in enumerate(said)
        ]
    return rules


def _terms(text: str) -> set[str]:
    return phrases.content_of(without_asking_phrases(text)) - STOP_WORDS


def _size(terms: set[str], common: set[str]) -> float:
    """A common word counts little, and so does a pair of Chinese characters, since pairs overlap."""
    return sum(
        0.4 if term in common or phrases.is_ordinary(term) else 0.6 if term[0] > "\u3040" else 1
        for term in terms
    )
