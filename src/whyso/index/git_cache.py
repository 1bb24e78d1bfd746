"""Answers from git that were slow to get, kept beside the index."""

from typing import Any

from whyso.index import side_values
from whyso.index.index import Index


def load(index: Index, name: str) -> dict[str, Any]:
    if not index.generation:
        with index.open():  # which settles where the cache is
            pass
    return side_values.load(index.folder, name)


def store(index: Index, name: str, answers: dict[str, Any]) -> None:
    if index.folder:
        side_values.store(index.folder, name, answers)
