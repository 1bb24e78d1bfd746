"""OpenCode: one SQLite database, opened read-only. Only its session, message and part tables are touched.

Parts are edited in place, so a session that has changed is read whole. A turn's line is its message's number.
"""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from itertools import groupby

from whyso.base.errors import UnreadableError
from whyso.hosts.common import jsonl
from whyso.hosts.common.project_scope import Scope
from whyso.hosts.common.transcript import AGENT, USER, Place, Source, Turn, host_folder

NAME = "opencode"
_SPEAKERS = {"user": USER, "assistant": AGENT}
_USUAL_PART_BYTES = 2_000
_SESSIONS = """
SELECT session_id, parent_id, count(*), max(part.time_updated), sum(part.time_updated)
FROM part JOIN session ON session.id = session_id
WHERE session_id IN (SELECT id FROM session WHERE is_ours(directory)) GROUP BY session_id
"""
_MESSAGES = """
SELECT id, strftime('%Y-%m-%dT%H:%M:%fZ', time_created / 1000.0, 'unixepoch'),
    CASE WHEN json_valid(data) THEN json_extract(data, '$.role') END,
    CASE WHEN json_valid(data) THEN json_type(data, '$.summary') = 'true' END
FROM message WHERE session_id = ? ORDER BY time_created, id
"""
_TEXTS = """
SELECT message_id, CAST(part.data AS BLOB) FROM part JOIN message ON message.id = message_id
WHERE part.session_id = ? AND message.session_id = part.session_id AND length(part.data) < ?
    AND CASE WHEN json_valid(part.data) THEN json_extract(part.data, '$.type') = 'text' END
ORDER BY message.time_created, message.id, part.id
"""


def sources(scope: Scope) -> Iterator[Source]:
    path = os.path.join(host_folder("XDG_DATA_HOME", "~/.local/share"), "opencode", "opencode.db")
    if not os.path.isfile(path):
        return
    try:
        with closing(_connect(path)) as database:
            database.create_function("is_ours", 1, lambda folder: scope.owns(jsonl.string(folder)))
            sessions = database.execute(_SESSIONS).fetchall()
    except sqlite3.Error as error:
        scope.warn(_problem(path, error))
        return
    for session, parent, parts, newest, total in sessions:
        stamp, size = hash((parts, total)), parts * _USUAL_PART_BYTES
        yield Source(NAME, path, session, stamp, size, newest / 1000, bool(parent), is_lines=False)


def turns(source: Source, start: Place) -> Iterator[Turn]:
    try:
        with closing(_connect(source.path)) as database:
            database.execute("BEGIN")
            listed = database.execute(_MESSAGES, (source.session,))
            messages = {row[0]: (number, row[1:]) for number, row in enumerate(listed, 1)}
            texts = database.execute(_TEXTS, (source.session, jsonl.LINE_BYTES))
            for identity, found in groupby(texts, key=lambda part: part[0]):
                number, (time, role, is_summary) = messages[identity]
                parts = [jsonl.parsed(data) for _, data in found]
                text = jsonl.text_of([part for part in parts if not part.get("synthetic")])
                if text and role in _SPEAKERS and not is_summary:
                    yield Turn(_SPEAKERS[role], _unquoted(text), time or "", Place(0, number))
    except sqlite3.Error as error:
        raise UnreadableError(_problem(source.path, error)) from error


def _connect(path: str) -> sqlite3.Connection:
    from pathlib import Path

    return sqlite3.connect(f"{Path(path).absolute().as_uri()}?mode=ro", uri=True)


def _unquoted(text: str) -> str:
    """`opencode run` stores its argument in quotes."""
    return text[1:-1] if text[0] == text[-1] == '"' and text.count('"') == 2 else text


def _problem(path: str, error: sqlite3.Error) -> str:
    return f"Cannot read {path}: {error}. OpenCode's sessions are left out until it can be read."
