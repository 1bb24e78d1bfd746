"""Full text for transcripts: one small sealed index for each of the store's shards.

Small indexes bound what a merge holds in memory, and what a kill during a commit can cost.
"""

import ctypes
import sys

import tantivy

from whyso.base import limits
from whyso.base.messages import tr
from whyso.index.cache_dir import Sealed
from whyso.index.fulltext import Advance, new_document, open_engine, schema
from whyso.search.transcripts.store import SHARD_BYTES, Store

_WRITER_BYTES = 48 * limits.MB


def searchers(store: Store) -> list[tantivy.Searcher]:
    """One for each shard, level with the store."""
    execute = store.database.execute
    shards, unindexed = [], 0
    for shard, rows, *mark in execute("SELECT shard, rows, last_row, last_removal FROM shards").fetchall():
        sealed = Sealed(store.folder, f"shard{shard}")
        if not rows:
            sealed.discard()
            continue
        if not sealed.is_intact():
            sealed.start_afresh()
        done = list(map(int, sealed.note.split())) or [0, 0]
        query = "SELECT total(size) FROM exchanges WHERE shard = ? AND row > ?"
        unindexed += int(execute(query, (shard, done[0])).fetchone()[0])
        shards.append((shard, sealed, done, mark))
    advance = store.check_cost(unindexed, tr("indexing transcripts"))
    for shard, sealed, done, mark in shards:
        if done != mark:
            _follow(store, shard, sealed.folder, done, advance)
            sealed.seal(" ".join(map(str, mark)))
            if unindexed > SHARD_BYTES:
                _release_memory()
    return [open_engine(schema(with_positions=False), sealed.folder).searcher() for _, sealed, _, _ in shards]


def _follow(store: Store, shard: int, folder: str, done: list[int], advance: Advance) -> None:
    last_row, last_removal = done
    writer = open_engine(schema(with_positions=False), folder).writer(_WRITER_BYTES, 1)
    query = "SELECT row FROM removed WHERE sequence > ? AND shard = ? AND row <= ?"
    for (row,) in store.database.execute(query, (last_removal, shard, last_row)):
        writer.delete_documents_by_term("row", row)
    for row, size, exchange in store.after_row(shard, last_row):
        writer.add_document(new_document(row, exchange.moment[:10], exchange.words))
        advance(size)
    writer.commit()
    writer.wait_merging_threads()


def _release_memory() -> None:
    """glibc keeps what each writer's threads freed, which over ten shards triples the peak."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):  # not in musl
        trim(0)
