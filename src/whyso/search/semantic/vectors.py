"""A project's vectors: one for each passage, cached in the user's folder by the content of its entry.

The index is locked only to read texts, never while they are embedded, and each batch is committed by itself.
"""

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from itertools import islice
from threading import RLock

import numpy as np
from numpy.typing import NDArray

from whyso.base import layout
from whyso.base.locks import TIMEOUT_SECONDS
from whyso.index import terms
from whyso.index.catalog import listed
from whyso.index.fulltext import PASSAGE, day_number
from whyso.index.index import Index
from whyso.search.semantic.encoder import Encoder, Vector, key_of, load

_WHOLE_WEIGHT = 0.75  # beside the best passage
_MOST_PASSAGES = 100  # of one entry; words still find the rest
_BATCH_CHARACTERS = 10_000
_FACTS = np.dtype([("row", "i8"), ("digest", "i8"), ("layer", "U8"), ("day", "i4")])


class Vectors:
    def __init__(self, root: str, folder: str) -> None:
        self.folder, self.key = folder, key_of(folder)
        self._path = os.path.join(layout.user_cache(root), f"vectors-{self.key}.db")
        self._lock = RLock()
        self._slots: dict[int, int] = {}  # by digest, the place in `_starts` of each entry that is loaded
        self._starts = np.zeros(1, np.int64)  # each one's first line in `_matrix`, and then the end
        self._matrix = np.zeros((0, 0), np.float32)
        self._lengths = np.zeros(0, np.float32)  # of the sum of each one's vectors
        self._mark: tuple[object, ...] = ()
        self.facts = np.zeros(0, _FACTS)  # of every entry, as of the last `missing`
        self._places = np.zeros(0, np.int64)  # each fact's slot, or -1

    @property
    def encoder(self) -> Encoder:
        return load(self.folder, self.key)

    def missing(self, index: Index) -> dict[int, int]:
        """The rows that have no vectors, newest first, with the number of characters to embed for each."""
        with index.open() as catalog, self._lock:
            self._follow(index)
            if (self._places < 0).any():
                self._load()
            rows = listed(self.facts["row"][self._places < 0].tolist())
            query = f"""SELECT row, min(length(text), ?) FROM entries JOIN bodies USING (row)
                        WHERE row IN ({rows}) ORDER BY moment DESC, row DESC"""
            return dict(catalog.database.execute(query, (_MOST_PASSAGES * PASSAGE,)))

    def fill(self, index: Index, sizes: dict[int, int], advance: Callable[[int], object]) -> None:
        """Embed some of what `missing` gave."""
        for batch in _batches(sizes):
            with index.open() as catalog:
                query = "SELECT digest, title, text FROM entries JOIN bodies USING (row) WHERE row IN"
                found = catalog.database.execute(f"{query} ({listed(batch)})").fetchall()
            made = [(digest, self._embedded(title, text)) for digest, title, text in found]
            with self._database() as database:
                database.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", made)
            advance(sum(map(sizes.__getitem__, batch)))
        with self._lock:
            self._load()

    def prune(self) -> None:
        """Forget what the project held no more at the last `missing`, and other models' vectors."""
        with self._lock, self._database() as database:
            current = listed(self.facts["digest"].tolist())
            database.execute(f"DELETE FROM vectors WHERE digest NOT IN ({current})")
        folder, own = os.path.split(self._path)
        for name in os.listdir(folder):
            if name.startswith("vectors-") and not name.startswith(own):
                os.unlink(os.path.join(folder, name))

    def likeness(self, index: Index, question: Vector) -> tuple[NDArray[np.void], Vector]:
        """In an open index: the embedded entries, and for each its best passage's cosine plus its whole's."""
        with self._lock:
            self._follow(index)
            is_embedded = self._places >= 0
            if not is_embedded.any():
                return self.facts[:0], question[:0]
            # einsum stays on one core, where BLAS's threads would contend with the model's.
            cosines = np.einsum("ij,j->i", self._matrix[: self._starts[-1]], question)
            best = np.maximum.reduceat(cosines, self._starts[:-1])
            whole = np.add.reduceat(cosines, self._starts[:-1]) / self._lengths
            likeness = np.asarray(best + _WHOLE_WEIGHT * whole, np.float32)
            return self.facts[is_embedded], likeness[self._places[is_embedded]]

    def _follow(self, index: Index) -> None:
        mark = (index.generation, *index.catalog.last_changes())
        if mark != self._mark:
            query = "SELECT row, digest, layer, date FROM entries WHERE NOT is_copy"
            found = index.catalog.database.execute(query)
            self.facts = np.array([(*each[:3], day_number(each[3])) for each in found], _FACTS)
            self._mark = mark
            self._place()

    def _place(self) -> None:
        digests = self.facts["digest"].tolist()
        self._places = np.array([self._slots.get(each, -1) for each in digests], np.int64)

    def _load(self) -> None:
        """Take in the stored vectors that the entries lack, whichever process made them."""
        lacking = listed(self.facts["digest"][self._places < 0].tolist())
        with self._database() as database:
            query = f"SELECT digest, data FROM vectors WHERE digest IN ({lacking})"
            found = database.execute(query).fetchall()
        if not found:
            return
        size = int.from_bytes(found[0][1][:2])
        added = np.frombuffer(b"".join([data[2:] for _, data in found]), np.float16).reshape(-1, size)
        used = int(self._starts[-1])
        if used + len(added) > len(self._matrix):
            grown = np.empty((used + len(added) + 1_000, size), np.float32)
            grown[:used] = self._matrix[:used].reshape(used, size)
            self._matrix = grown
        self._matrix[used : used + len(added)] = added
        ends = used + np.cumsum([(len(data) - 2) // (2 * size) for _, data in found])
        self._slots |= {digest: slot for slot, (digest, _) in enumerate(found, len(self._starts) - 1)}
        sums = np.add.reduceat(self._matrix[: ends[-1]], [used, *ends[:-1]])
        self._lengths = np.concatenate([self._lengths, np.maximum(np.linalg.norm(sums, axis=1), 1e-6)])
        self._starts = np.concatenate([self._starts, ends])
        self._place()

    def _embedded(self, title: str, text: str) -> bytes:
        """The vectors' size in two bytes, and then the vectors."""
        first, *others = map(str.strip, islice(terms.passages(text or " ", PASSAGE), _MOST_PASSAGES))
        texts = [first or title, *(f"{title}\n{each}" for each in others)]
        vectors = [self.encoder.passage(each) for each in texts]
        return self.encoder.size.to_bytes(2) + np.array(vectors, np.float16).tobytes()

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        os.makedirs(os.path.dirname(self._path), mode=0o700, exist_ok=True)
        try:
            with closing(sqlite3.connect(self._path, timeout=TIMEOUT_SECONDS)) as database, database:
                database.execute("CREATE TABLE IF NOT EXISTS vectors (digest INTEGER PRIMARY KEY, data BLOB)")
                yield database
        except sqlite3.Error as error:
            if type(error) is sqlite3.DatabaseError:  # damaged, not merely busy
                os.unlink(self._path)
            raise OSError(error) from error


def _batches(sizes: dict[int, int]) -> Iterator[list[int]]:
    batch, total = [], 0
    for row, size in sizes.items():
        batch.append(row)
        if (total := total + size) >= _BATCH_CHARACTERS:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch
