"""The masked exchanges of a project's transcripts, in SQLite, kept level with the hosts' files.

A transcript's checkpoint is committed with its exchanges, about once a second, so an interrupted run loses
little. Rows are dealt into shards of a bounded size, and a row's number is never reused.
"""

import marshal
import sqlite3
import time
import zlib
from collections.abc import Iterable, Iterator, Sequence

from whyso.base import limits
from whyso.base.errors import UnreadableError
from whyso.base.messages import tr
from whyso.hosts.common.project_scope import Scope
from whyso.hosts.common.transcript import Place, Source
from whyso.index.catalog import listed
from whyso.index.fulltext import Advance, CheckCost
from whyso.search.transcripts import exchanges
from whyso.search.transcripts.exchanges import Exchange

SCHEMA = """
CREATE TABLE sources (
    number INTEGER PRIMARY KEY, key TEXT UNIQUE, stamp INT, size INT, offset INT, line INT, checksum INT
);
CREATE TABLE exchanges (
    row INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT, source INT, offset INT, shard INT, size INT, data BLOB
);
CREATE TABLE shards (shard INTEGER PRIMARY KEY, size INT, rows INT, last_row INT, last_removal INT);
CREATE TABLE removed (sequence INTEGER PRIMARY KEY, shard INT, row INT);
CREATE INDEX exchanges_by_id ON exchanges (id);
CREATE INDEX exchanges_by_place ON exchanges (source, offset);
CREATE INDEX exchanges_by_shard ON exchanges (shard, row, size);
CREATE TRIGGER added AFTER INSERT ON exchanges BEGIN
    INSERT INTO shards VALUES (new.shard, new.size, 1, new.row, 0)
    ON CONFLICT (shard) DO UPDATE SET size = size + new.size, rows = rows + 1, last_row = new.row;
END;
CREATE TRIGGER dropped AFTER DELETE ON exchanges BEGIN
    INSERT INTO removed (shard, row) VALUES (old.shard, old.row);
    UPDATE shards SET rows = rows - 1, last_removal = last_insert_rowid() WHERE shard = old.shard;
END;
"""
SHARD_BYTES = 32 * limits.MB
_COMMIT_SECONDS = 1.0
_CHECKED_BYTES = 4 * limits.KB


class Store:
    def __init__(
        self,
        database: sqlite3.Connection,
        folder: str,
        scope: Scope,
        sources: Sequence[Source],
        check_cost: CheckCost,
    ) -> None:
        self.database, self.folder, self.check_cost = database, folder, check_cost
        self._scope = scope
        self._sources = {source.key: source for source in sources}
        self._committed = time.monotonic()

    def refresh(self) -> None:
        """Forget the transcripts that are gone, and read what is new in the others."""
        query = "SELECT key, number, stamp, size, offset, line, checksum FROM sources"
        known = {row[0]: row[1:] for row in self.database.execute(query)}
        for key in known.keys() - self._sources.keys():
            self.database.execute("DELETE FROM exchanges WHERE source = ?", known[key][:1])
            self.database.execute("DELETE FROM sources WHERE key = ?", (key,))
        behind = [
            (source, _resume_at(source, *known[key][2:]) if key in known else Place())
            for key, source in self._sources.items()
            if key not in known or known[key][1] != source.stamp
        ]
        unread = sum(source.size - start.offset for source, start in behind)
        advance = self.check_cost(unread, tr("reading transcripts"))
        for source, start in behind:
            self._take_in(source, start, advance)
        self.database.commit()

    def by_rows(self, rows: Iterable[int]) -> dict[int, tuple[Source, Exchange]]:
        return self._select(f"row IN ({listed(rows)})")

    def with_id(self, identity: str) -> tuple[Source, Exchange] | None:
        return next(iter(self._select("id = ?", identity).values()), None)

    def after_row(self, shard: int, row: int) -> Iterator[tuple[int, int, Exchange]]:
        """A shard's later rows: the number, size and content of each."""
        query = "SELECT row, size, data FROM exchanges WHERE shard = ? AND row > ? ORDER BY row"
        for number, size, data in self.database.execute(query, (shard, row)):
            yield number, size, _unpacked(data)

    def _select(self, condition: str, *values: object) -> dict[int, tuple[Source, Exchange]]:
        query = f"SELECT row, key, data FROM exchanges JOIN sources ON number = source WHERE {condition}"
        found = self.database.execute(query, values)
        return {row: (self._sources[key], _unpacked(data)) for row, key, data in found}

    def _take_in(self, source: Source, start: Place, advance: Advance) -> None:
        execute = self.database.execute
        execute("INSERT OR IGNORE INTO sources (key) VALUES (?)", (source.key,))
        (number,) = execute("SELECT number FROM sources WHERE key = ?", (source.key,)).fetchone()
        execute("DELETE FROM exchanges WHERE source = ? AND offset >= ?", (number, start.offset))
        last_shard = execute("SELECT shard, size FROM shards ORDER BY shard DESC LIMIT 1").fetchone()
        shard, held = last_shard or (0, 0)
        place, is_complete = start, True
        try:
            for exchange in exchanges.read(source, self._scope, start):
                data = marshal.dumps((*exchange[:2], tuple(exchange.place), *exchange[3:]))
                shard, held = (shard, held + len(data)) if held < SHARD_BYTES else (shard + 1, len(data))
                values = exchange.id, number, exchange.place.offset, shard, len(data), zlib.compress(data, 1)
                execute("INSERT INTO exchanges VALUES (NULL, ?, ?, ?, ?, ?, ?)", values)
                advance(exchange.place.offset - place.offset)
                place = exchange.place
                if time.monotonic() - self._committed > _COMMIT_SECONDS:
                    self._checkpoint(source, place, is_complete=False)
                    self.database.commit()
                    self._committed = time.monotonic()
        except UnreadableError as error:
            self._scope.warn(str(error))
            is_complete = False
        # The last exchange may yet grow, so the next run starts with it.
        self._checkpoint(source, place, is_complete=is_complete)
        advance(max(0, source.size - place.offset))

    def _checkpoint(self, source: Source, place: Place, *, is_complete: bool) -> None:
        stamp, size = (source.stamp, source.size) if is_complete else (None, place.offset)
        self.database.execute(
            "UPDATE sources SET stamp = ?, size = ?, offset = ?, line = ?, checksum = ? WHERE key = ?",
            (stamp, size, *place, _checksum(source.path, place.offset), source.key),
        )


def _resume_at(source: Source, size: int, offset: int, line: int, checksum: int) -> Place:
    """Where the last run stopped, if the file has only grown since; else its start."""
    has_grown = offset and source.size > size and _checksum(source.path, offset) == checksum
    return Place(offset, line) if has_grown else Place()


def _checksum(path: str, offset: int) -> int:
    """A checksum of the first bytes and of those before `offset`. An edit in between shifts the latter."""
    if not offset:
        return 0
    length = min(offset, _CHECKED_BYTES)
    try:
        with open(path, "rb") as file:
            head = file.read(length)
            file.seek(offset - length)
            return zlib.crc32(head + file.read(length))
    except OSError:
        return -1


def _unpacked(data: bytes) -> Exchange:
    try:
        identity, moment, place, *rest = marshal.loads(zlib.decompress(data))
    except (zlib.error, TypeError) as error:
        raise sqlite3.DatabaseError(error) from error
    return Exchange(identity, moment, Place(*place), *rest)
