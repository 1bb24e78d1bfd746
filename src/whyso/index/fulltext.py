"""The full-text indexes. They follow the catalog by row numbers, and store no text of their own.

Reviewed records have a shelf to themselves, so that a session's upkeep costs their readers no commit and
moves none of their scores. A shelf holds whole entries and, apart, the passages of the long ones: in one
index each kind would distort the other's statistics. The next reader, not the writer, pays for a commit.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache
from typing import NamedTuple

import tantivy
from tantivy import Document

from whyso.base.messages import tr
from whyso.base.vocabulary import LONG_TERM_LAYERS, REVIEWED_LAYERS, Layer
from whyso.formats.kinds import searchable_text
from whyso.index import terms
from whyso.index.cache_dir import Sealed
from whyso.index.catalog import Catalog, Filter, listed, quoted

Advance = Callable[[int], object]
# Given a job's size and label, refuses it or returns what to call as it advances.
CheckCost = Callable[[int, str], Advance]

PASSAGE = 250
_SHELVES = {
    "reviewed": REVIEWED_LAYERS,
    "other": (Layer.BACKFILL, *LONG_TERM_LAYERS, Layer.SESSION),
    "docs": (Layer.DOCS,),
    "commit": (Layer.COMMIT,),
}
_LONG_ENTRY = 1_500
_WRITER_BYTES = 64_000_000
_TWO_WRITERS_FROM = 2_000_000
# Removed text goes on counting in tantivy's statistics. Only a large index puts up with a little of that.
_QUICK_TO_REBUILD = 1_000_000
_MOST_REMOVED = 0.02
_MOST_LAGGING_CHARACTERS = 100_000


class _Mark(NamedTuple):
    """What a store holds."""

    generation: str = ""  # the catalog's
    row: int = 0
    removal: int = 0
    characters: int = 0

    @classmethod
    def read(cls, note: str) -> "_Mark":
        generation, *numbers = note.split(" ")
        return cls(generation, *map(int, numbers))


class Store:
    """One tantivy index, of the entries in some layers or of the passages of the long ones."""

    def __init__(self, origin: "FullText", name: str, layers: Sequence[str], *, of_passages: bool) -> None:
        self.layers = layers
        self.of_passages = of_passages
        self.schema = schema(with_positions=not of_passages)
        self._origin, self._name, self._database = origin, name, origin.catalog.database
        self._engine: tantivy.Index | None = None
        self._generation = ""
        self._mark = _Mark()
        # The plus keeps SQLite from using the layer index: few rows are new.
        self._rows = f"FROM entries JOIN bodies USING (row) WHERE +layer IN ({quoted(layers)})"
        if of_passages:
            self._rows += f" AND length(text) > {_LONG_ENTRY}"

    def searcher(self) -> tantivy.Searcher | None:
        """None while there is nothing to search."""
        return self._engine.searcher() if self._engine else None

    def counted_documents(self, searcher: tantivy.Searcher) -> int:
        """The number that tantivy's own statistics go by, which includes removed ones."""
        return sum(searcher.doc_freq("layer", layer) for layer in self.layers)

    def follow(self, *, can_wait: bool = True) -> None:
        """Catch up with the open catalog, starting afresh if the stored index is of no use."""
        if self._mark[:3] == (self._origin.generation, *self._origin.catalog.last_changes()):
            return None
        sealed = self._sealed()
        for afresh in (False, True):
            try:
                return self._follow(sealed, afresh, can_wait)
            except BaseException as error:
                if not is_engine_failure(error):
                    raise
        return self._follow(None, True, can_wait)

    def lacking(self, most_rows: int) -> list[int]:
        """Open the store as it is, and give the rows that it lacks. It catches up only if they are many."""
        sealed = self._sealed()
        stored = self._stored(sealed)
        query = f"SELECT row, length(text) {self._rows} AND row > ? LIMIT ?"
        sizes = dict(self._database.execute(query, (stored.row, most_rows + 1)))
        if len(sizes) > most_rows or sum(sizes.values()) > _MOST_LAGGING_CHARACTERS:
            self.follow(can_wait=False)
            return []
        self._attach(sealed, stored)
        self._mark, self._generation = stored, sealed.generation if sealed else ""
        return list(sizes)

    def _sealed(self) -> Sealed | None:
        return Sealed(self._origin.folder, self._name) if self._origin.folder else None

    def _stored(self, sealed: Sealed | None) -> _Mark:
        stored = (_Mark.read(sealed.note) if sealed.is_intact() else _Mark()) if sealed else self._mark
        return stored if stored.generation == self._origin.generation else _Mark()

    def _follow(self, sealed: Sealed | None, afresh: bool, can_wait: bool) -> None:
        stored = _Mark() if afresh else self._stored(sealed)
        self._attach(sealed, stored)
        gone, is_skewed = self._removed_since(stored)
        if is_skewed and can_wait:
            return self._follow(sealed, True, can_wait)
        last_row, last_removal = self._origin.catalog.last_changes()
        level = _Mark(self._origin.generation, last_row, last_removal, stored.characters)
        if level != stored:
            self._mark = _Mark()
            # A row whose cues changed is logged as removed, and is still there.
            new = f"{self._rows} AND (row > {stored.row} OR row IN ({listed(gone)}))"
            size = int(self._database.execute(f"SELECT total(length(text)) {new}").fetchone()[0])
            self._write(sealed, stored, new, size, gone)
            level = level._replace(characters=stored.characters + size)
            if sealed:
                sealed.seal(" ".join(map(str, level)))
        self._mark, self._generation = level, sealed.generation if sealed else ""
        return None

    def _attach(self, sealed: Sealed | None, stored: _Mark) -> None:
        if not stored.characters:
            self._engine = None
        elif sealed and (not self._engine or sealed.generation != self._generation):
            self._engine = open_engine(self.schema, sealed.folder)
        elif self._engine and stored != self._mark:
            self._engine.reload()

    def _removed_since(self, stored: _Mark) -> tuple[list[int], bool]:
        """The rows to delete, and whether deleted text would then distort the statistics."""
        if not (searcher := self.searcher()):
            return [], False
        removed = self._database.execute("SELECT row FROM removed WHERE sequence > ?", (stored.removal,))
        gone = {row: count for (row,) in removed if (count := searcher.doc_freq("row", row))}
        counted = self.counted_documents(searcher)
        allowed = 0 if stored.characters <= _QUICK_TO_REBUILD else _MOST_REMOVED * counted
        return list(gone), counted - searcher.num_docs + sum(gone.values()) > allowed

    def _write(self, sealed: Sealed | None, stored: _Mark, new: str, size: int, gone: list[int]) -> None:
        advance = self._origin.check_cost(
            size, tr("indexing passages") if self.of_passages else tr("indexing")
        )
        if sealed and not stored.generation:
            sealed.start_afresh()
        if not (size or gone):
            return
        self._engine = self._engine or open_engine(self.schema, sealed.folder if sealed else None)
        writer = self._engine.writer(_WRITER_BYTES, 2 if size > _TWO_WRITERS_FROM else 1)
        for row in gone:
            writer.delete_documents_by_term("row", row)
        query = f"SELECT row, date, layer, label || ' ' || title, coalesce(cues, ''), text {new}"
        for columns in self._database.execute(query):
            for document in self._documents(*columns):
                writer.add_document(document)
            advance(len(columns[-1]))
        writer.commit()
        writer.wait_merging_threads()
        self._engine.reload()

    def _documents(
        self, row: int, date: str, layer: str, title: str, cues: str, text: str
    ) -> Iterator[Document]:
        text = searchable_text(layer, text)
        bodies = [*terms.passages(text, PASSAGE), cues] if self.of_passages else [f"{text}\n{cues}"]
        for body in filter(None, bodies):
            document = new_document(row, date, body)
            document.add_text("layer", layer)
            if not self.of_passages:
                _add_text(document, "title", title)
                _add_text(document, "cue", cues)
            yield document


class Shelf(NamedTuple):
    entries: Store
    passages: Store


class FullText:
    """Follows one generation of the catalog. `folder` is empty for an index in memory."""

    def __init__(self, catalog: Catalog, folder: str, generation: str, check_cost: CheckCost) -> None:
        self.catalog, self.folder, self.generation, self.check_cost = catalog, folder, generation, check_cost
        self._shelves: dict[str, Shelf] = {}

    def follow(self, *, can_wait: bool) -> None:
        """Update the reviewed records. The others wait until they are searched."""
        for store in self._shelf("reviewed"):
            store.follow(can_wait=can_wait)

    def shelves(self, layers: Collection[str]) -> list[Shelf]:
        """The shelves that hold these layers, up to date with the open catalog."""
        found = [self._shelf(name) for name, held in _SHELVES.items() if any(each in layers for each in held)]
        for shelf in found:
            for store in shelf:
                store.follow()
        return found

    def lagging(self, most_rows: int) -> tuple[Store, list[int]]:
        """The reviewed entries and the rows that they lack, for a writer that should not commit."""
        store = self._shelf("reviewed").entries
        return store, store.lacking(most_rows)

    def _shelf(self, name: str) -> Shelf:
        if name not in self._shelves:
            entries = Store(self, f"search-{name}-entries", _SHELVES[name], of_passages=False)
            passages = Store(self, f"search-{name}-passages", _SHELVES[name], of_passages=True)
            self._shelves[name] = Shelf(entries, passages)
        return self._shelves[name]


def is_engine_failure(error: BaseException) -> bool:
    """tantivy reports most faults as ValueError, and damaged postings as a panic that is no Exception."""
    return isinstance(error, (ValueError, OSError)) or type(error).__name__ == "PanicException"


def open_engine(schema: tantivy.Schema, folder: str | None) -> tantivy.Index:
    engine = tantivy.Index(schema, folder)
    engine.config_reader("manual")
    for name, analyzer in terms.analyzers().items():
        engine.register_tokenizer(name, analyzer)
    return engine


def day_number(date: str) -> int:
    return int(date.replace("-", "").ljust(8, "0")) if date else 0


def day_range(wanted: Filter) -> tuple[int, int]:
    """The day numbers that a filter may admit. An entry dated by its month alone comes before the first."""
    return day_number(wanted.since[:7]) or 1, day_number(wanted.until or "9999-12-31")


@cache
def schema(*, with_positions: bool) -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_integer_field("row", indexed=True, fast=True)
    builder.add_integer_field("day", fast=True)
    builder.add_text_field("layer", tokenizer_name="raw", index_option="basic")
    for field in ("title_words", "title_han", "cue_words", "cue_han", "body_words", "body_han"):
        detail = "position" if with_positions and field == "body_words" else "freq"
        builder.add_text_field(field, tokenizer_name=field.partition("_")[2], index_option=detail)
    return builder.build()


def new_document(row: int, date: str, body: str) -> Document:
    document = Document()
    document.add_integer("row", row)
    document.add_integer("day", day_number(date))
    _add_text(document, "body", body)
    return document


def _add_text(document: Document, part: str, text: str) -> None:
    words, han = terms.by_script(text) if text else ("", "")
    if words:
        document.add_text(f"{part}_words", words)
    if han:
        document.add_text(f"{part}_han", han)
