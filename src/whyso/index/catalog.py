"""Every entry with its computed state, in SQLite: the questions that need no ranking.

`ingest` is the only writer. `database` and `select` are for the packages `index` and `search` alone.
"""

import marshal
import zlib
from collections.abc import Callable, Iterable, Sequence
from sqlite3 import Connection, DatabaseError
from typing import TYPE_CHECKING, Any, NamedTuple

from whyso.base.entries import Entry, Link, is_id
from whyso.base.errors import RefusedError
from whyso.base.text import folded, is_chinese, shorten, tidy
from whyso.base.vocabulary import REVIEWED_LAYERS, Layer, State
from whyso.formats import mentions

if TYPE_CHECKING:
    from whyso.formats.ruled_out import Match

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
_OR_ANNOTATED = (
    "coalesce((SELECT target FROM links WHERE links.row = entries.row AND kind = 'annotates'), row)"
)
ANY_GLOB = "*"  # what `naming` takes to find the entries with a glob among their refs
_MANY = 2_000
_GAP_LINES = 4  # the blank lines and the rule below an entry
_RULING_OUT = ",".join(f"'{state}'" for state in State if state.is_current or state == State.REJECTED)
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
    from whyso.base import secrets  # a search that reads no file has no other use for it

    shown = shorten(secrets.mask(name[:10_000]), 80)
    return RefusedError("No entry has the id or label {name}. `whyso list` shows the ids.", name=repr(shown))


class Catalog:
    def __init__(
        self, database: Connection, former_ids: "Callable[[Catalog], Callable[[str], str]]" = lambda _: str
    ) -> None:
        self.database = database
        self.former_ids = former_ids  # makes a look-up from an id that no entry has to the one it became

    def find(self, name: str) -> Entry:
        """The entry with this id, or the only one with this label."""
        found = self.named(name)
        if len(found) == 1:
            return found[0]
        if not found:
            raise unknown(name)
        choices = ", ".join(f"{entry.id} ({entry.path}:{entry.line})" for entry in found[:5])
        raise RefusedError(
            "{count} entries are called {name}. Give one of their ids: {choices}.",
            count=len(found),
            name=repr(name),
            choices=choices,
        )

    def named(self, name: str) -> list[Entry]:
        name = tidy(name)
        if name.endswith(")"):  # as cited: Q7 (3fv8w1tc)
            name = name[:-1].rpartition("(")[2]
        by_id = self.select("id IN (?, ?) AND NOT is_copy", name, name.lower())
        found = by_id or self.select("label = ? AND label != '' AND NOT is_copy", name)
        if not found and is_id(name):
            found = self.select("id = ? AND NOT is_copy", self.former_ids(self)(name))
        return found or self._holding(name) or self._numbered(name)

    def _holding(self, place: str) -> list[Entry]:
        """The entry that holds `path:line`."""
        path, _, line = place.replace("\\", "/").removeprefix("./").rpartition(":")
        if not (path and line.isdecimal() and len(line) < 10):
            return []
        rows = "SELECT row FROM entries WHERE path = ? AND line <= ? ORDER BY line DESC, listed DESC LIMIT 1"
        found = self.select(f"row IN ({rows})", path, int(line))
        return [entry for entry in found if int(line) <= entry.line + entry.text.count("\n") + _GAP_LINES]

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
        rows = f"""SELECT {_OR_ANNOTATED} FROM mentions JOIN entries USING (row)
                   WHERE name IN ({",".join("?" * len(names))}) AND NOT is_copy ORDER BY row DESC LIMIT ?"""
        return self.select(f"row IN ({rows})", *names, limit)

    def ruling_out(self, text: str) -> "list[tuple[Entry, Match]]":
        """The entries that ruled out a library, service or technique that `text` names, newest first."""
        if not self.database.execute("SELECT 1 FROM options LIMIT 1").fetchone():
            return []
        from whyso.formats import phrases, ruled_out

        query = f"""SELECT DISTINCT {_OR_ANNOTATED} FROM options JOIN entries USING (row)
                    WHERE term IN (SELECT value FROM json_each(?)) AND NOT is_copy"""
        terms = ",".join(f'"{term}"' for term in set(phrases.terms_of(text)))
        rows = [row for (row,) in self.database.execute(query, (f"[{terms}]",))]
        found: dict[str, tuple[Entry, Match]] = {}
        for entry in reversed(self.select(f"row IN ({listed(rows)}) AND state IN ({_RULING_OUT})")):
            for match in ruled_out.named_in(entry, text):
                if match.name and (
                    match.is_sure or not phrases.is_in_many(match.name, self._texts_with(match.name))
                ):
                    found.setdefault(entry.fields.get("Confirmed by", entry.id), (entry, match))
        return list(found.values())

    def _texts_with(self, name: str) -> Iterable[str]:
        """Of the ADRs and log entries in force, at least those that have this name."""
        query = """SELECT text FROM entries JOIN bodies USING (row)
                   WHERE layer IN ('adr', 'log') AND listed AND head IS NULL AND text LIKE ?"""
        return (text for (text,) in self.database.execute(query, (f"%{max(name.split(), key=len)}%",)))

    def pinned(self) -> list[Entry]:
        """The key decisions in force, oldest first."""
        return [entry for entry in self._annotated_with("Pin") if "Pinned" in entry.fields]

    def forbidding(self) -> list[Entry]:
        """The entries in force with names, in `Forbidden`, that a person has forbidden."""
        return [entry for entry in self._annotated_with("Forbid") if "Forbidden" in entry.fields]

    def _annotated_with(self, field: str) -> list[Entry]:
        rows = """SELECT coalesce(annotated.head, annotated.row) FROM entries JOIN links USING (row)
                  JOIN entries AS annotated ON annotated.row = target
                  WHERE entries.layer = 'annotation' AND kind = 'annotates'
                  AND instr(entries.field_names, ?)"""
        return [entry for entry in self.select(f"row IN ({rows})", f"|{field}|") if entry.state.is_current]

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
        rows = self.linked_rows([self.row_of(entry)], with_annotations=False)[0]
        return list(self.by_rows(rows).values())

    def row_of(self, entry: Entry) -> int:
        return int(
            self.database.execute(f"SELECT row {_THIS}", (entry.path, entry.line, entry.id)).fetchone()[0]
        )

    def language(self) -> str:
        """Of most of the latest decisions; empty if there are none."""
        query = f"""SELECT title FROM entries INDEXED BY entries_by_age JOIN bodies USING (row)
                    WHERE listed AND +layer IN ({quoted(REVIEWED_LAYERS)}) ORDER BY moment DESC LIMIT 30"""
        votes = [is_chinese(title) for (title,) in self.database.execute(query)]
        return "zh" if sum(votes) * 2 > len(votes) else "en" if votes else ""

    def last_changes(self) -> tuple[int, int]:
        """The last row and the last removal. One of them moves whenever a text changes."""
        query = """SELECT (SELECT seq FROM sqlite_sequence WHERE name = 'entries'),
                          (SELECT max(sequence) FROM removed)"""
        last_row, last_removal = self.database.execute(query).fetchone()
        return last_row or 0, last_removal or 0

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
        promoted = "EXISTS (SELECT 1 FROM links WHERE links.row = entries.row AND kind = 'restates')"
        query = f"""SELECT id FROM entries WHERE head = ? AND listed AND NOT is_copy
                    AND (state = 'superseded' OR NOT {promoted}) {_OLDEST_FIRST}"""
        return tuple(identity for (identity,) in self.database.execute(query, (head,)))

    def linked_rows(
        self, rows: Iterable[int], *, with_annotations: bool = True
    ) -> tuple[set[int], list[tuple[int, str, int]]]:
        """The rows of the whole chains that these belong to, and the links among them."""
        reached = set(rows)
        edges: dict[int, tuple[int, str, int]] = {}
        frontier = reached.copy()
        while frontier:
            among = listed(frontier)
            query = f"""SELECT links.rowid, row, kind, target FROM links JOIN entries USING (row)
                        WHERE (target IN ({among}) OR links.row IN ({among}))
                        AND (? OR layer != 'annotation')"""
            links = self.database.execute(query, (with_annotations,))
            found = {key: (row, kind, target) for key, row, kind, target in links if target}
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
