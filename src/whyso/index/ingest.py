"""Bringing the catalog up to date with the files, in one transaction, reading only what changed."""

import marshal
import os
import time
import zlib
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta, timezone
from typing import BinaryIO

from whyso.base import files, limits, secrets
from whyso.base.entries import Entry
from whyso.base.errors import UnreadableError
from whyso.base.layout import JOURNAL, inside
from whyso.base.messages import tr
from whyso.base.vocabulary import REVIEWED_LAYERS, Layer
from whyso.formats import code, kinds, mentions
from whyso.index import incremental
from whyso.index.annotating import own_cues
from whyso.index.catalog import ANY_GLOB, Catalog, details, listed, question_key
from whyso.index.discovery import Sources
from whyso.index.incremental import Position
from whyso.index.listing import settling_time

ENTRY_TABLES = ("entries", "bodies", "names", "links", "mentions", "options")


class Ingest:
    """Call `read` and `forget` for the files that changed, and then `finish`."""

    def __init__(
        self, catalog: Catalog, root: str, sources: Sources, advance: Callable[[int], object]
    ) -> None:
        self.catalog = catalog
        self.database = catalog.database
        self.root = root
        self.sources = sources
        self.advance = advance
        highest = self.database.execute("SELECT seq FROM sqlite_sequence WHERE name = 'entries'").fetchone()
        self.first_new_row = self.next_row = (highest[0] if highest else 0) + 1
        self.unsettled: set[int] = set()  # rows whose state may have changed
        self.lost_ids: set[str] = set()
        self.edited: list[Entry] = []  # ADRs and log entries as they were
        # Fixed for the catalog's life, so that moments stay in order when the machine's zone changes.
        offset = marshal.dumps(time.localtime().tm_gmtoff)
        self.database.execute("INSERT OR IGNORE INTO memo VALUES ('zone', ?)", (offset,))
        self.zone = timezone(timedelta(seconds=catalog.cached("zone")))

    def read(self, path: str, *, only_appended: bool = False) -> None:
        kind = self.sources.kinds[path]
        boundary = self.sources.boundaries.get(kind, self.root)
        absolute = os.path.normpath(os.path.join(self.root, path))
        shown = secrets.safe_path(path)  # what its entries and problems are filed under
        position, problem, fingerprint = Position(), "", 0
        try:
            status = os.stat(absolute)
            fingerprint = _trusted_fingerprint(status)
            real = inside(boundary, absolute)
            files.check_size(status, path)
            if real != absolute and self._is_read_elsewhere(real, path):
                self._remove_from(shown)
            else:
                with open(real, "rb") as file:
                    position = self._take_in(file, shown, kind, self._known(file, path, kind, only_appended))
        except (UnreadableError, OSError) as error:
            self._remove_from(shown)
            problem = (
                tr("Cannot read {path}: {cause}.", path=path, cause=error.strerror)
                if isinstance(error, OSError)
                else str(error)
            )
            problem = problem.replace(absolute, path).replace(path, shown)
        values = (path, kind, fingerprint, *position, problem)
        self.database.execute("INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", values)

    def forget(self, path: str) -> None:
        self._remove_from(secrets.safe_path(path))
        self.database.execute("DELETE FROM files WHERE path = ?", (path,))

    def finish(self) -> None:
        from whyso.index.linking import relink

        if self.edited:
            from whyso.index.former_ids import remember

            remember(self.catalog, self.edited, self.first_new_row)
        relink(self.catalog, self.first_new_row, self.unsettled, self.lost_ids)

    def _is_read_elsewhere(self, real: str, path: str) -> bool:
        """A link to another record would list its entries twice."""
        target = os.path.relpath(real, self.root).replace(os.sep, "/")
        return target in self.sources.kinds and path != JOURNAL

    def _known(self, file: BinaryIO, path: str, kind: str, only_appended: bool) -> Position:
        query = """SELECT size, checksum, resume_offset, resume_line, was_cleaned
                   FROM files WHERE path = ? AND kind = ?"""
        known = Position(*(self.database.execute(query, (path, kind)).fetchone() or ()))
        if not known.offset or only_appended:
            return known if known.offset else Position()
        can_go_on = not incremental.may_close_a_fence(file, known) and incremental.has_only_grown(file, known)
        return known if can_go_on else Position()

    def _take_in(self, file: BinaryIO, path: str, kind: str, known: Position) -> Position:
        """Replace the entries from `known` on. One that has not changed keeps its row."""
        query = (
            "SELECT digest, row, line, moment FROM entries WHERE path = ? AND line >= ? ORDER BY line DESC"
        )
        stored: dict[int, list[tuple[int, int, str]]] = {}
        for digest, *place in self.database.execute(query, (path, known.line)):
            stored.setdefault(digest, []).append(tuple(place))
        query = "SELECT moment FROM entries WHERE path = ? AND line < ? ORDER BY line DESC LIMIT 1"
        (moment,) = self.database.execute(query, (path, known.line)).fetchone() or ("",)
        earlier = _EarlierIds(self.catalog, path, known.line)
        position = known
        for entries, reached in incremental.stretches(file, path, kind, known):
            added, moved = [], []
            for entry in kinds.distinct(entries, earlier):
                earlier.ids.add(entry.id)
                moment = _moment(entry, moment, self.zone)
                digest = _digest(entry)
                if same := stored.get(digest):
                    row, *place = same.pop()
                    if place != [entry.line, moment]:
                        moved.append((entry.line, moment, row))
                else:
                    added.append((entry, moment, digest))
            self.database.executemany("UPDATE entries SET line = ?, moment = ? WHERE row = ?", moved)
            self._add(added, _scope(path, kind))
            self.advance(reached.size - position.size)
            position = reached
        self._remove([row for places in stored.values() for row, _, _ in places])
        return position

    def _add(self, added: list[tuple[Entry, str, int]], scope: str) -> None:
        tables: dict[str, list[tuple[object, ...]]] = defaultdict(list)
        for row, (entry, moment, digest) in enumerate(added, self.next_row):
            entry, options = _with_ruled_out(entry)
            fields, question, number, field_names = entry.fields, None, None, None
            if entry.layer in (Layer.JOURNAL, Layer.ANNOTATION):
                field_names = f"|{'|'.join(fields)}|"
                question = question_key(fields["Question"]) if "Question" in fields else None
                number = (
                    int(entry.label[1:]) if entry.label[:1] == "Q" and entry.label[1:].isdecimal() else None
                )
            state, place = entry.state.value, (entry.date, moment, entry.path, entry.line, entry.listed)
            facts = (entry.id, entry.label, entry.layer.value, state, state, *place, question, number, digest)
            tables["entries"].append((row, *facts, field_names, None, None, 0))
            tables["bodies"].append((row, entry.title, entry.text, details(entry), own_cues(entry)))
            tables["mentions"] += [(name, row) for name in _paths_named(entry)]
            tables["options"] += [(term, row) for term in options]
            tables["names"] += [(scope + name, row) for name in entry.names]
            for kind, name, fallback in entry.links:
                tables["links"].append((row, kind, name, scope + name, fallback and scope + fallback, None))
        self.next_row += len(added)
        for table, rows in tables.items():
            if rows:
                self.database.executemany(
                    f"INSERT OR IGNORE INTO {table} VALUES ({','.join('?' * len(rows[0]))})", rows
                )

    def _remove_from(self, path: str) -> None:
        query = "SELECT row FROM entries WHERE path = ?"
        self._remove([row for (row,) in self.database.execute(query, (path,))])

    def _remove(self, rows: list[int]) -> None:
        if not rows:
            return
        execute, among = self.database.execute, listed(rows)
        ends = execute(f"SELECT row, target FROM links WHERE row IN ({among}) OR target IN ({among})")
        self.unsettled.update(end for pair in ends for end in pair if end)
        asked = f"SELECT question FROM entries WHERE row IN ({among})"
        rivals = execute(f"SELECT row FROM entries WHERE question IS NOT NULL AND question IN ({asked})")
        self.unsettled.update(row for (row,) in rivals)
        self.lost_ids.update(
            identity for (identity,) in execute(f"SELECT id FROM entries WHERE row IN ({among})")
        )
        self.edited += self.catalog.select(f"row IN ({among}) AND layer IN ('adr', 'log')")
        execute(f"INSERT INTO removed (row) SELECT row FROM entries WHERE row IN ({among})")
        for table in ENTRY_TABLES:
            execute(f"DELETE FROM {table} WHERE row IN ({among})")


class _EarlierIds:
    """The ids above a line of a file: those just read, and those in the part that was not read again."""

    def __init__(self, catalog: Catalog, path: str, line: int) -> None:
        self.ids: set[str] = set()
        self._database, self._place = catalog.database, (path, line)

    def __contains__(self, identity: object) -> bool:
        if identity in self.ids or self._place[1] == 1:
            return identity in self.ids
        query = "SELECT 1 FROM entries INDEXED BY entries_by_id WHERE id = ? AND path = ? AND line < ?"
        return self._database.execute(query, (identity, *self._place)).fetchone() is not None


def _with_ruled_out(entry: Entry) -> tuple[Entry, set[str]]:
    """The entry with its ruled-out options, and the terms that find them."""
    # whyso's own formats have fields for them, and hold too much text to read as well.
    with_prose = entry.layer in (Layer.ADR, Layer.LOG) and entry.listed
    if not (with_prose or "Options considered" in entry.fields or "Ruled out" in entry.fields):
        return entry, set()
    from whyso.formats import ruled_out

    fields = {name: value for name, value in entry.fields.items() if name != ruled_out.FIELD}
    if options := ruled_out.listed_in(entry):
        fields[ruled_out.FIELD] = "\n".join(options)
    entry = entry._replace(fields=fields)
    return entry, ruled_out.keys_of(entry, with_prose=with_prose)


def _paths_named(entry: Entry) -> set[str]:
    if entry.layer == Layer.ANNOTATION:
        entry = entry._replace(text="")
    elif entry.layer not in REVIEWED_LAYERS:
        return set()
    named = mentions.paths_named(entry)
    if entry.layer != Layer.DAILY:
        named |= code.quoted_identifiers(entry.text)
    return named | {ANY_GLOB} if "*" in entry.fields.get("Ref", "") else named


def _trusted_fingerprint(status: os.stat_result) -> int:
    """0 for a file so small and fresh that another edit could come in the same clock tick."""
    is_fresh = abs(time.time_ns() - status.st_mtime_ns) < settling_time(status)
    return 0 if is_fresh and status.st_size < limits.MB else files.fingerprint(status)


def _scope(path: str, kind: str) -> str:
    """Where a label such as Q7 or ADR-3 means one thing."""
    if kind == "adr":
        from whyso.formats.adr import folder_of

        return folder_of(path) + "/\n"
    return "\n" if kind in ("journal", "staged") else path + "\n"


def _moment(entry: Entry, previous: str, zone: timezone) -> str:
    """What orders entries. One with no date or time comes after the one above it."""
    with suppress(ValueError, OverflowError):
        if entry.time and (recorded := entry.fields.get("Recorded", "")).startswith(entry.date or "?"):
            return datetime.fromisoformat(recorded.split()[0]).astimezone(zone).isoformat()[:19]
    if entry.time:
        return f"{entry.date}T{entry.time}"
    return previous if previous.startswith(entry.date) else entry.date


def _digest(entry: Entry) -> int:
    data = f"{entry.id}{entry.layer}{entry.state}{entry.date}{entry.listed}{entry.title}{entry.text}".encode()
    return zlib.crc32(data) << 31 ^ zlib.adler32(data)
