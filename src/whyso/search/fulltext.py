"""The full-text index. It follows the catalog by row numbers, and stores no text of its own.

A long entry is indexed whole and again as passages. The next reader, not the writer, pays for a commit.
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import tantivy

from whyso.base.entries import Entry
from whyso.search import terms
from whyso.search.sealed import Sealed

if TYPE_CHECKING:
    from whyso.search.index import Index

_LONG_ENTRY = 1_500
_PASSAGE = 600
_WRITER_BYTES = 64_000_000


class FullText:
    def __init__(self) -> None:
        self.schema = _schema()
        self._engine: tantivy.Index | None = None
        self._generation = ""
        self._mark = ""  # what the open engine holds: catalog generation, last row, last removal

    def searcher(self) -> tantivy.Searcher:
        assert self._engine
        return self._engine.searcher()

    def follow(self, index: "Index") -> None:
        """Catch up with the open catalog, starting afresh if the stored index is of no use."""
        for folder, afresh in ((index.folder, False), (index.folder, True)):
            try:
                return self._follow(index, Sealed(folder, "search") if folder else None, afresh)
            except BaseException as error:
                if not is_engine_failure(error):
                    raise
        return self._follow(index, None, True)

    def _follow(self, index: "Index", sealed: Sealed | None, afresh: bool) -> None:
        query = "SELECT (SELECT max(row) FROM entries), (SELECT max(sequence) FROM removed)"
        last_row, last_removal = index.catalog.database.execute(query).fetchone()
        wanted = f"{index.generation} {last_row or 0} {last_removal or 0}"
        stored = (sealed.note if sealed.is_intact() else "") if sealed else self._mark
        if afresh or not stored.startswith(index.generation + " "):
            stored = ""
        _, row, removal = stored.split() if stored else ("", "0", "0")
        advance = index.check_cost(0 if stored == wanted else _size_after(index, int(row)), "indexing")
        if sealed and not stored:
            sealed.start_afresh()
        if not stored or not self._engine or (sealed and sealed.generation != self._generation):
            self._engine = open_engine(self.schema, sealed.folder if sealed else None)
            self._generation = sealed.generation if sealed else ""
        elif stored != self._mark:
            self._engine.reload()
        if stored != wanted:
            self._mark = ""
            writer = self._engine.writer(_WRITER_BYTES, 1)
            for (gone,) in index.catalog.database.execute(
                "SELECT row FROM removed WHERE sequence > ?", (int(removal),)
            ):
                if gone <= int(row):
                    writer.delete_documents_by_term("row", gone)
            for number, entry in index.catalog.after_row(int(row)):
                for document in _documents(number, entry):
                    writer.add_document(document)
                advance(len(entry.text))
            writer.commit()
            writer.wait_merging_threads()
            self._engine.reload()
            if sealed:
                sealed.seal(wanted)
        self._mark = wanted


def is_engine_failure(error: BaseException) -> bool:
    """tantivy reports most faults as ValueError, and damaged postings as a panic that is no Exception."""
    return isinstance(error, (ValueError, OSError)) or type(error).__name__ == "PanicException"


def open_engine(schema: tantivy.Schema, folder: str | None) -> tantivy.Index:
    engine = tantivy.Index(schema, folder)
    engine.config_reader("manual")
    for name, analyzer in terms.analyzers().items():
        engine.register_tokenizer(name, analyzer)
    return engine


def _size_after(index: "Index", row: int) -> int:
    return int(
        index.catalog.database.execute(
            "SELECT total(length(text)) FROM bodies WHERE row > ?", (row,)
        ).fetchone()[0]
    )


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_integer_field("row", indexed=True, fast=True)
    builder.add_integer_field("day", fast=True)
    builder.add_text_field("layer", tokenizer_name="raw", index_option="basic")
    for part in ("title", "body", "passage"):
        for script in ("words", "han"):
            builder.add_text_field(f"{part}_{script}", tokenizer_name=script, index_option="freq")
    return builder.build()


def day_number(date: str) -> int:
    return int(date.replace("-", "").ljust(8, "0")) if date else 0


def _documents(row: int, entry: Entry) -> Iterator[tantivy.Document]:
    yield _document(row, entry, title=f"{entry.label} {entry.title}", body=entry.text)
    if len(entry.text) > _LONG_ENTRY:
        for passage in _passages(entry.text):
            yield _document(row, entry, passage=passage)


def _document(row: int, entry: Entry, **parts: str) -> tantivy.Document:
    document = tantivy.Document()
    document.add_integer("row", row)
    document.add_integer("day", day_number(entry.date))
    document.add_text("layer", entry.layer)
    for part, text in parts.items():
        words, han = terms.by_script(text)
        document.add_text(f"{part}_words", words)
        if han:
            document.add_text(f"{part}_han", han)
    return document


def _passages(text: str) -> Iterator[str]:
    start = 0
    while start < len(text):
        end = text.find("\n", start + _PASSAGE, start + 2 * _PASSAGE)
        end = end if end > 0 else start + 2 * _PASSAGE
        yield text[start:end]
        start = end
