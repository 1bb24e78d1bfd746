"""A large first reading is shared among processes. Each fills its own catalog, which is then copied in."""

import gc
import marshal
import os
import sqlite3
import subprocess
import sys
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from itertools import accumulate, groupby

from whyso.index.catalog import Catalog
from whyso.index.discovery import Sources
from whyso.index.ingest import ENTRY_TABLES, Ingest
from whyso.index.schema import PRAGMAS, SCHEMA

_MOST_PROCESSES = 4


def read_all(ingest: Ingest, sizes: Mapping[str, int], folder: str, after_commit: ExitStack) -> None:
    """Read files that the catalog has never held. A file that another process fails at is read here."""
    own, *others = _shares(sizes, min(os.cpu_count() or 1, _MOST_PROCESSES))
    workers = [_Worker(ingest, paths, folder, f"part{at}", after_commit) for at, paths in enumerate(others)]
    for path in own:
        ingest.read(path)
    for worker in workers:
        copied = worker.copy_in()
        ingest.advance(sum(sizes[path] for path in copied))
        for path in worker.paths:
            if path not in copied:
                ingest.read(path)


def _shares(sizes: Mapping[str, int], count: int) -> list[list[str]]:
    """The paths in order, cut into runs of about the same size."""
    total = sum(sizes.values()) + 1
    starts = dict(zip(sizes, accumulate(sizes.values(), initial=0), strict=False))
    return [list(paths) for _, paths in groupby(sizes, lambda path: starts[path] * count // total)]


class _Worker:
    def __init__(
        self, ingest: Ingest, paths: list[str], folder: str, name: str, after_commit: ExitStack
    ) -> None:
        self.paths = paths
        self._ingest, self._name, self._after_commit = ingest, name, after_commit
        self._file = os.path.join(folder, f"{name}.db")
        self._process = None
        after_commit.callback(_remove, self._file)
        after_commit.callback(_remove, job := os.path.join(folder, f"{name}.job"))
        with open(job, "wb") as file:
            marshal.dump((ingest.root, tuple(ingest.sources), paths, self._file), file)
        # -P keeps a folder called whyso in the project from being run in our place.
        command = [sys.executable, "-P", "-m", __name__, job]
        silent = subprocess.DEVNULL
        with suppress(OSError):
            self._process = subprocess.Popen(command, stdin=silent, stdout=silent, stderr=silent)
            after_commit.enter_context(self._process)
            after_commit.callback(self._process.kill)

    def copy_in(self) -> set[str]:
        """Wait for the worker, and give the paths that it read with no problem."""
        if not self._process or self._process.wait() or not os.path.exists(self._file):
            return set()
        ingest, execute = self._ingest, self._ingest.database.execute
        execute(f"ATTACH ? AS {self._name}", (self._file,))
        self._after_commit.callback(execute, f"DETACH {self._name}")
        for table in ENTRY_TABLES:
            columns = [column for _, column, *_ in execute(f"PRAGMA table_info({table})")]
            values = ", ".join(f"row + {ingest.next_row - 1}" if each == "row" else each for each in columns)
            execute(f"INSERT INTO main.{table} SELECT {values} FROM {self._name}.{table}")
        ingest.next_row += execute(f"SELECT coalesce(max(row), 0) FROM {self._name}.entries").fetchone()[0]
        read = f"FROM {self._name}.files WHERE problem = ''"
        execute(f"INSERT INTO main.files SELECT * {read}")
        return {path for (path,) in execute(f"SELECT path {read}")}


def _remove(path: str) -> None:
    with suppress(FileNotFoundError):
        os.unlink(path)


def _work(job: str) -> None:
    gc.disable()
    with open(job, "rb") as file:
        root, sources, paths, target = marshal.load(file)
    database = sqlite3.connect(target)
    database.executescript(f"{PRAGMAS}; BEGIN; {SCHEMA} COMMIT")
    with database:
        ingest = Ingest(Catalog(database, lambda _: str), root, Sources(*sources), lambda done: None)
        for path in paths:
            ingest.read(path)


if __name__ == "__main__":
    _work(sys.argv[1])
