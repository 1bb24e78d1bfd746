"""The catalog's tables.

A row number is never reused, and an entry whose text changes gets a new one, so the full-text index can
follow by row numbers alone. `removed` logs the rows that it must drop, or index again if they still exist.
"""

# The seal, not a journal, is what catches a write that was cut short. The page size counts in a new file.
PRAGMAS = (
    "PRAGMA page_size = 16384; PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF;"
    " PRAGMA temp_store = MEMORY"
)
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
CREATE TABLE bodies (row INTEGER PRIMARY KEY, title TEXT, text TEXT, details BLOB, cues TEXT);
CREATE TABLE names (name TEXT, row INT, PRIMARY KEY (name, row)) WITHOUT ROWID;
CREATE TABLE links (row INT, kind TEXT, name TEXT, scoped TEXT, fallback TEXT, target INT);
CREATE TABLE mentions (name TEXT, row INT, PRIMARY KEY (name, row)) WITHOUT ROWID;
CREATE TABLE options (term TEXT, row INT, PRIMARY KEY (term, row)) WITHOUT ROWID;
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
CREATE INDEX bodies_with_cues ON bodies (row) WHERE cues != '';
CREATE INDEX options_by_row ON options (row);
CREATE INDEX names_by_row ON names (row);
CREATE INDEX links_by_row ON links (row);
CREATE INDEX links_by_target ON links (target);
CREATE INDEX links_restating ON links (target) WHERE kind = 'restates';
CREATE INDEX links_by_name ON links (name);
CREATE INDEX links_by_fallback ON links (fallback) WHERE fallback != '';
"""
