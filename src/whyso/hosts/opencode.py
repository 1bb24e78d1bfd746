"""OpenCode. Transcripts: one SQLite database, opened read-only.

Parts are edited in place, so a session that has changed is read whole. A turn's line is its message's number.
"""

import os
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import groupby
from typing import TYPE_CHECKING

from whyso.base.errors import UnreadableError
from whyso.hosts.common import jsonl, protocols, questions
from whyso.hosts.common.host import AGENTS_FILE, Host, Wiring
from whyso.hosts.common.project_scope import Scope
from whyso.hosts.common.transcript import ANSWER, ROLES, Place, Source, Turn, host_folder

if TYPE_CHECKING:
    import sqlite3

NAME = "opencode"
_SETTINGS = ("opencode.jsonc", "opencode.json")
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
    AND CASE WHEN json_valid(part.data) THEN
        json_extract(part.data, '$.type') = 'text' OR json_extract(part.data, '$.tool') = 'question' END
ORDER BY message.time_created, message.id, part.id
"""


def sources(scope: Scope) -> Iterator[Source]:
    folder = os.path.join(host_folder("XDG_DATA_HOME", "~/.local/share"), "opencode")
    path = os.path.join(folder, os.environ.get("OPENCODE_DB") or "opencode.db")
    if not os.path.isfile(path):
        return
    try:
        with _opened(path) as database:
            database.create_function("is_ours", 1, lambda folder: scope.owns(jsonl.string(folder)))
            sessions = database.execute(_SESSIONS).fetchall()
    except UnreadableError as error:
        scope.warn(str(error))
        return
    for session, parent, parts, newest, total in sessions:
        stamp, size = hash((parts, total)), parts * _USUAL_PART_BYTES
        yield Source(NAME, path, session, stamp, size, newest / 1000, bool(parent), is_lines=False)


def turns(source: Source, start: Place) -> Iterator[Turn]:
    with _opened(source.path) as database:
        database.execute("BEGIN")
        listed = database.execute(_MESSAGES, (source.session,))
        messages = {row[0]: (number, row[1:]) for number, row in enumerate(listed, 1)}
        texts = database.execute(_TEXTS, (source.session, jsonl.LINE_BYTES))
        for identity, found in groupby(texts, key=lambda part: part[0]):
            number, (time, role, is_summary) = messages[identity]
            parts = [jsonl.parsed(data) for _, data in found]
            text = jsonl.text_of([part for part in parts if not part.get("synthetic")])
            if text and role in ROLES and not is_summary:
                text = re.sub(r'\A"([^"]*)"\Z', r"\1", text)  # `opencode run` quotes its argument
                yield Turn(ROLES[role], text, time or "", Place(0, number))
            for state in (part.get("state") for part in parts):
                if answers := questions.answered(jsonl.dig(state, "input"), state):
                    yield Turn(ANSWER, answers, time or "", Place(0, number))


@contextmanager
def _opened(path: str) -> Iterator["sqlite3.Connection"]:
    import sqlite3
    from pathlib import Path

    try:
        with closing(sqlite3.connect(f"{Path(path).absolute().as_uri()}?mode=ro", uri=True)) as database:
            yield database
    except sqlite3.Error as error:
        raise UnreadableError(
            "Cannot read {path}: {error}. OpenCode's sessions are left out until it can be read.",
            path=path,
            error=error,
        ) from error


HOST = Host(
    NAME,
    Wiring(
        "OpenCode",
        signs=(".opencode", *_SETTINGS),
        programs=("opencode",),
        user_folder="~/.config/opencode",
        instruction_files=(AGENTS_FILE, "CLAUDE.md"),
        plugin=(".opencode/plugins/whyso.js", "opencode.js"),
        server_files=_SETTINGS,
        server_table="mcp",
        server={"type": "local", "command": ["whyso", "mcp"]},
        skeletons={path: {"$schema": "https://opencode.ai/config.json"} for path in _SETTINGS},
    ),
    protocols.PLUGIN_EVENTS,
    protocols.plugin_reply,
    mcp_client_name="opencode",
    shell_variables=("OPENCODE",),
    sources=sources,
    turns=turns,
)
