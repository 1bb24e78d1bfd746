"""Fitting several lists into a text of limited size, with some of each."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple


class Part(NamedTuple):
    """`lines` are in order of urgency, and made only as they are needed."""

    title: str
    total: int
    lines: Iterator[str]
    share: int = 3  # how many it gets in a turn
    is_reversed: bool = False  # shown with the most urgent last


def shared_out(parts: Sequence[Part], room: float, cost: Callable[[str], float]) -> list[list[str]]:
    """Each part's bullets. Each gets one before any gets a second; then they take turns, in order."""
    taken: list[list[str]] = [[] for _ in parts]
    turns = deque((part, bullets, 1) for part, bullets in zip(parts, taken, strict=True))
    while turns:
        part, bullets, allowance = turns.popleft()
        for _ in range(allowance):
            line = next(part.lines, "").rstrip()
            if not line or cost(bullet := f"- {line}") > room:
                break
            bullets.insert(0 if part.is_reversed else len(bullets), bullet)
            room -= cost(bullet)
        else:
            turns.append((part, bullets, part.share))
    return taken
