"""Adding what a question means to what its words find."""

import math

import numpy as np

from whyso.index.catalog import Filter
from whyso.index.fulltext import day_range
from whyso.index.index import Index
from whyso.search.semantic.vectors import Vectors

# The strength that a standard deviation of likeness is worth. Cosines differ by model, and deviations do not.
_WEIGHT = 0.3
_MARGIN = 0.25


class Fusion:
    """One question's `ranking.Meaning`. Make it before opening the index, and use it inside."""

    def __init__(self, vectors: Vectors, index: Index, text: str) -> None:
        self._vectors, self._index = vectors, index
        self._question = vectors.encoder.question(text)
        self._outstanding: set[int] = set()

    def fused(self, strengths: dict[int, float], wanted: Filter, depth: int) -> dict[int, float]:
        facts, cosines = self._vectors.likeness(self._index, self._question)
        if not len(facts):
            return strengths
        deviations = (cosines - cosines.mean()) / (cosines.std() or 1)
        rows = facts["row"]
        # Chance alone puts the best of n about this far out.
        self._outstanding = set(rows[deviations > math.sqrt(2 * math.log(len(rows))) + _MARGIN].tolist())
        admitted = deviations >= 0
        if wanted.layers:
            admitted &= np.isin(facts["layer"], wanted.layers)
        if wanted.since or wanted.until:
            first, last = day_range(wanted)
            admitted &= (first <= facts["day"]) & (facts["day"] <= last)
        nearest = np.flatnonzero(admitted)
        nearest = nearest[np.argsort(-deviations[nearest], kind="stable")[:depth]]
        chosen = np.union1d(nearest, np.flatnonzero(np.isin(rows, list(strengths))))
        gains = {int(rows[at]): _WEIGHT * max(float(deviations[at]), 0) for at in chosen}
        # An entry that has no vectors yet is taken to mean what it says.
        assumed = max(gains.values(), default=0) / (max(strengths.values(), default=0) or 1)
        gains = {row: assumed * strength for row, strength in strengths.items()} | gains
        return {row: strengths.get(row, 0) + gain for row, gain in gains.items()}

    def stands_out(self, row: int) -> bool:
        return row in self._outstanding
