"""Every entry with its computed state, in SQLite: the questions that need no ranking.

A row number is never reused, and an entry whose text changes gets a new one, so the full-text index can
follow by row numbers alone. `ingest` is the only writer.
`database` and `select` are for the packages `index` and `search` alone.
"""

import marshal
import zlib
from collections.abc import Iterable, Sequence
from sqlite3 import Connection, DatabaseError
from typing import Any, NamedTuple

from whyso.base import secrets
from whyso.base.entries import Entry, Link
from whyso.base.errors import RefusedError
from whyso.base.text import folded, shorten, tidy
from whyso.base.vocabulary import Layer, State
from whyso.formats import mentions

SCHEMA = """
CREATE TABLE memo (name TEXT PRIMARY KEY, value BLOB) WITHOUT ROWID;
CREATE TABLE files (
    path TEXT PRIMARY KEY, kind TEXT, fingerprint INT, size INT, checksum INT,
    resume_offset INT, resume_line INT, was_cleaned INT, problem TEXT
) WITHOUT ROWID;
CREATE TABLE entries (
    row INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT, label TEXT COLLATE NOCASE, layer TEXT, claimed TEXT,
    state TEXT, date TEXT, moment TEXT, path TEXT, line INT, listed INT, question INT, number INT,
    digest INT, field_names TEXT, head INT, remarks BLOB, is_copy INT DEFAULT 0
);
CREATE TABLE bodies (row INTEGER PRIMARY KEY, title TEXT, text TEXT, details BLOB);
CREATE TABLE names (name TEXT, row INT, PRIMARY KEY (name, row)) WITHOUT ROWID;
CREATE TABLE links (row INT, kind TEXT, name TEXT, scoped TEXT, fallback TEXT, target INT);
CREATE TABLE mentions (name TEXT, row INT, PRIMARY KEY (name, row)) WITHOUT ROWID;
CREATE TABLE removed (sequence INTEGER PRIMARY KEY, row INT);
CREATE INDEX files_with_problems ON files (problem) WHERE problem != '';
CREATE INDEX files_by_kind ON files (kind, fingerprint);
CREATE INDEX entries_by_id ON entries (id);
CREATE INDEX entries_by_place ON entries (path, line);
CREATE INDEX entries_by_age ON entries (moment, path, line);
CREATE INDEX entries_by_state ON entries (state, layer, listed, is_copy);
CREATE INDEX entries_by_layer ON entries (layer);
CREATE INDEX entries_that_repeat ON entries (id) WHERE is_copy;
CREATE INDEX entries_by_label ON entries (label) WHERE label != '';
CREATE INDEX entries_by_question ON entries (question) WHERE question IS NOT NULL;
CREATE INDEX entries_by_number ON entries (number) WHERE number IS NOT NULL;
CREATE INDEX entries_by_head ON entries (head) WHERE head IS NOT NULL;
CREATE INDEX mentions_by_row ON mentions (row);
CREATE INDEX names_by_row ON names (row);
CREATE INDEX links_by_row ON links (row);
CREATE INDEX links_by_target ON links (target);
CREATE INDEX links_restating ON links (target) WHERE kind = 'restates';
CREATE INDEX links_by_name ON links (name);
CREATE INDEX links_by_fallback ON links (fallback) WHERE fallback != '';
"""
_SELECT = (
    "SELECT row, id, label, layer, {state}, title, date, path, line, text, details, listed, {remarks}"
    " FROM entries JOIN bodies USING (row)"
)
_COMPUTED = _SELECT.format(state="state", remarks="remarks")
_CLAIMED = _SELECT.format(state="claimed", remarks="NULL")
_OLDEST_FIRST = "ORDER BY moment, path, line"
_NEWEST_FIRST = "ORDER BY moment DESC, path DESC, line DESC"
_PRESENT_LAYERS = f"""SELECT column1 FROM (VALUES {",".join(f"('{layer}')" for layer in Layer)})
                      WHERE EXISTS (SELECT 1 FROM entries WHERE layer = column1)"""
_MANY = 2_000
_LAYERS = {layer.value: layer for layer in Layer}
_STATES = {state.value: state for state in State}


class Filter(NamedTuple):
    """Empty values let everything through. Dates are YYYY-MM-DD and inclusive."""

    layers: Sequence[str] = ()
    states: Sequence[str] = ()
    since: str = ""
    until: str = ""

    def at_any_time(self) -> "Filter":
        return self._replace(since="", until="")

    def admits(self, entry: Entry) -> bool:
        if (self.layers and entry.layer not in self.layers) or (
            self.states and entry.state not in self.states
        ):
            return False
        if not (self.since or self.until):
            return True
        return bool(entry.date) and self.since[: len(entry.date)] <= entry.date <= (self.until or "9")


def question_key(question: str) -> int:
    return zlib.crc32(folded(question).encode())


def unknown(name: str) -> RefusedError:
    shown = shorten(secrets.mask(name[:10_000]), 80)
    return RefusedError(f"No entry has the id or label {shown!r}. `whyso list` shows the ids.")


class Catalog:
    def __init__(self, database: Connection) -> None:
        self.database = database

    def find(self, name: str) -> Entry:
        """The entry with this id, or the only one with this label."""
        found = self.named(name)
        if len(found) == 1:
            return found[0]
        if not found:
            raise unknown(name)
        choices = ", ".join(f"{entry.id} ({entry.path}:{entry.line})" for entry in found[:5])
        raise RefusedError(f"{len(found)} entries are called {name!r}. Give one of their ids: {choices}.")

    def named(self, name: str) -> list[Entry]:
        name = tidy(name)
        if name.endswith(")"):  # as cited: Q7 (3fv8w1tc)
            name = name[:-1].rpartition("(")[2]
        by_id = self.select("id IN (?, ?) AND NOT is_copy", name, name.lower())
        return by_id or self.select("label = ? AND label != '' AND NOT is_copy", name) or self._numbered(name)

    def _numbered(self, name: str) -> list[Entry]:
        """`ADR-3` and `0003` find `ADR-0003`."""
        prefix = name.rstrip("0123456789")
        letters, number = prefix.rstrip("-# "), name[len(prefix) :].lstrip("0")
        if not number or len(name) > 12 or not (letters.isalpha() or not letters):
            return []
        rows = "SELECT row FROM entries INDEXED BY entries_by_label WHERE label != '' AND label LIKE ?"
        alike = self.select(f"row IN ({rows}) AND NOT is_copy", f"{letters}%{number}")
        stems = ((entry, entry.label[: -len(number)].rstrip("0").rstrip("-# ")) for entry in alike)
        return [
            entry
            for entry, stem in stems
            if stem.lower() == letters.lower() or (stem.isalpha() and not letters)
        ]

    def select(self, condition: str, *values: object) -> list[Entry]:
        """Entries, oldest first, that meet an SQL condition on the `entries` table."""
        return list(self._load(f"{_COMPUTED} WHERE {condition} {_OLDEST_FIRST}", values).values())

    def newest(self, wanted: Filter, limit: int = 0, offset: int = 0) -> list[Entry]:
        condition, values = _condition(wanted)
        many = f"SELECT 1 FROM entries WHERE {condition} LIMIT 1 OFFSET {_MANY}"
        # With many matches, walking back in time finds the newest sooner than sorting them all does.
        is_dense = limit and self.database.execute(many, values).fetchone()
        source = "entries INDEXED BY entries_by_age" if is_dense else "entries"
        # Sorting happens before the texts are joined in, which would otherwise be sorted too.
        rows = f"SELECT row FROM {source} WHERE {condition} {_NEWEST_FIRST} LIMIT ? OFFSET ?"
        query = f"{_COMPUTED} WHERE row IN ({rows}) {_NEWEST_FIRST}"
        return list(self._load(query, (*values, limit or -1, offset)).values())

    def in_file(self, path: str, first_line: int, wanted: Filter) -> list[Entry]:
        return self._narrowed("path = ? AND line >= ?", (path, first_line), wanted)

    def on_day(self, date: str, wanted: Filter) -> list[Entry]:
        return self._narrowed("moment BETWEEN ? AND ?", (date, date + "U"), wanted)

    def undated(self, wanted: Filter, limit: int = 0) -> list[Entry]:
        condition, values = _condition(wanted)
        rows = f"SELECT row FROM entries WHERE date = '' AND {condition} LIMIT ?"
        return self.select(f"row IN ({rows})", *values, limit or -1)

    def _narrowed(self, condition: str, values: Sequence[object], wanted: Filter) -> list[Entry]:
        found = self.select(f"{condition} AND listed AND NOT is_copy", *values)
        return [entry for entry in found if wanted.admits(entry)]

    def count(self, wanted: Filter) -> int:
        condition, values = _condition(wanted)
        return int(
            self.database.execute(f"SELECT count(*) FROM entries WHERE {condition}", values).fetchone()[0]
        )

    def with_question(self, question: str) -> list[Entry]:
        """The journal's entries for a question, however it was spaced or capitalised."""
        found = self.select("question = ? AND question IS NOT NULL AND NOT is_copy", question_key(question))
        return [entry for entry in found if folded(entry.fields["Question"]) == folded(question)]

    def naming(self, path: str, limit: int = 200) -> list[Entry]:
        """The newest reviewed entries, in any state, that name a file by its path or the end of it."""
        names = mentions.spellings_of(path)[0]
        rows = f"""SELECT row FROM mentions JOIN entries USING (row)
                   WHERE name IN ({",".join("?" * len(names))}) AND NOT is_copy ORDER BY row DESC LIMIT ?"""
        return self.select(f"row IN ({rows})", *names, limit)

    def in_force(self, entry: Entry) -> Entry:
        """The entry that stands for this one's chain."""
        return self.select(f"row = (SELECT coalesce(head, row) {_THIS})", entry.path, entry.line, entry.id)[0]

    def live(self, entry: Entry) -> list[Entry]:
        """The entry in force with its rivals and any escalation that reopens it: what a ruling replaces."""
        head = self.in_force(entry)
        if head.state == "escalated":
            chain = self.chain(head)
            return [*(other for other in chain if head.id in other.fields.get("Reopened by", "")), head]
        others = f"{head.fields.get('Conflicts with', '')} {head.fields.get('Reopened by', '')}"
        return [*(self.find(identity) for identity in others.replace(";", " ").split()), head]

    def layers(self) -> set[str]:
        """The layers that have any entry."""
        return {layer for (layer,) in self.database.execute(_PRESENT_LAYERS)}

    def chain(self, entry: Entry) -> list[Entry]:
        """Everything linked to an entry at any remove, itself included, oldest first."""
        return list(self.by_rows(self.linked_rows([self.row_of(entry)])[0]).values())

    def row_of(self, entry: Entry) -> int:
        return int(
            self.database.execute(f"SELECT row {_THIS}", (entry.path, entry.line, entry.id)).fetchone()[0]
        )

    def last_number(self) -> int | None:
        """The highest `Q<n>` in the journal; None if it does not number its entries."""
        query = "SELECT max(number) FROM entries WHERE number IS NOT NULL"
        number: int | None = self.database.execute(query).fetchone()[0]
        return number

    def cached(self, name: str) -> Any:
        """What `Index.cache` stored under a name; None if nothing."""
        stored = self.database.execute("SELECT value FROM memo WHERE name = ?", (name,)).fetchone()
        return _unpacked(stored[0]) if stored else None

    def problems(self) -> dict[str, str]:
        """Why a file could not be read, by its path."""
        return dict(self.database.execute("SELECT path, problem FROM files WHERE problem != ''"))

    def masked_files(self) -> set[str]:
        """The files in which reading met a secret or a terminal control. The others have neither."""
        return {path for (path,) in self.database.execute("SELECT path FROM files WHERE was_cleaned")}

    def files(self) -> dict[str, str]:
        """The kind of each file that holds records, by its path."""
        return dict(self.database.execute("SELECT path, kind FROM files"))

    def by_rows(self, rows: Iterable[int], *, as_claimed: bool = False) -> dict[int, Entry]:
        """Entries by row, oldest first."""
        query = f"{_CLAIMED if as_claimed else _COMPUTED} WHERE row IN ({listed(rows)}) {_OLDEST_FIRST}"
        return self._load(query, ())

    def history(self, head: int) -> tuple[str, ...]:
        query = f"SELECT id FROM entries WHERE head = ? AND listed AND NOT is_copy {_OLDEST_FIRST}"
        return tuple(identity for (identity,) in self.database.execute(query, (head,)))

    def linked_rows(self, rows: Iterable[int]) -> tuple[set[int], list[tuple[int, str, int]]]:
        """The rows of the whole chains that these belong to, and the links among them."""
        reached = set(rows)
        edges: dict[int, tuple[int, str, int]] = {}
        frontier = reached.copy()
        while frontier:
            among = listed(frontier)
            query = (
                f"SELECT rowid, row, kind, target FROM links WHERE target IN ({among}) OR row IN ({among})"
            )
            found = {
                key: (row, kind, target) for key, row, kind, target in self.database.execute(query) if target
            }
            edges |= found
            frontier = {end for row, _, target in found.values() for end in (row, target)} - reached
            reached |= frontier
        return reached, [edges[key] for key in sorted(edges)]

    def _load(self, query: str, values: Sequence[object]) -> dict[int, Entry]:
        return {columns[0]: _entry(columns) for columns in self.database.execute(query, values)}


_THIS = "FROM entries WHERE path = ? AND line = ? AND id = ?"


def listed(rows: Iterable[int]) -> str:
    """Row numbers for an SQL `IN`, which takes more of them written out than as parameters."""
    return ",".join(map(str, rows))


def quoted(words: Iterable[str]) -> str:
    """whyso's own words, such as layers, for an SQL `IN`."""
    return ",".join(f"'{word}'" for word in words)


def details(entry: Entry) -> bytes:
    return marshal.dumps((entry.fields, [tuple(link) for link in entry.links], entry.names, entry.time))


def _entry(columns: tuple[Any, ...]) -> Entry:
    _, identity, label, layer, state, title, date, path, line, text, packed, is_listed, remarks = columns
    fields, links, names, time = _unpacked(packed)
    if remarks:
        fields |= _unpacked(remarks)
    links = tuple(map(Link._make, links))
    facts = (identity, label, _LAYERS[layer], _STATES[state], title, date, path, line, text)
    return Entry(*facts, fields, links, names, time, bool(is_listed))


def _unpacked(data: bytes) -> Any:
    try:
        return marshal.loads(data)
    except (ValueError, EOFError, TypeError) as error:
        raise DatabaseError("a stored value is damaged") from error


def _condition(wanted: Filter) -> tuple[str, list[str]]:
    parts = ["listed AND NOT is_copy"]
    values: list[str] = []
    for column, allowed in (("layer", wanted.layers), ("state", wanted.states)):
        if allowed:
            parts.append(f"{column} IN ({','.join('?' * len(allowed))})")
            values += allowed
    if wanted.since or wanted.until:
        # A month stands for all of its days.
        parts.append("date != '' AND date >= substr(?, 1, length(date)) AND date <= ?")
        values += [wanted.since, wanted.until or "9"]
    return " AND ".join(parts), values
