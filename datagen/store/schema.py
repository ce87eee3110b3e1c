"""The tables of run.sqlite. docs/run-folder.md describes them."""

SCHEMA = """
CREATE TABLE IF NOT EXISTS meta (key TEXT PRIMARY KEY, value TEXT);

-- Facts: assignments that stick.
CREATE TABLE IF NOT EXISTS seats (position INTEGER PRIMARY KEY, passage_id TEXT UNIQUE);
CREATE TABLE IF NOT EXISTS sides (passage_id TEXT PRIMARY KEY, split TEXT) WITHOUT ROWID;

-- Work cached per item, under a key made of its inputs.
CREATE TABLE IF NOT EXISTS digests (path BLOB PRIMARY KEY, stamp TEXT, file_id TEXT);
CREATE TABLE IF NOT EXISTS reads (file_id TEXT PRIMARY KEY, key TEXT, lost TEXT);
CREATE TABLE IF NOT EXISTS parsed (
    row INTEGER PRIMARY KEY, id TEXT, file_id TEXT, document_id TEXT, page INTEGER, type TEXT,
    visual_share REAL, language TEXT, has_image INTEGER, span TEXT, flags TEXT, metadata TEXT,
    given_id TEXT, look BLOB, text TEXT
);
CREATE INDEX IF NOT EXISTS parsed_by_file ON parsed (file_id, page, id);
CREATE TABLE IF NOT EXISTS drafts (passage_id TEXT PRIMARY KEY, key TEXT, draft TEXT);
CREATE TABLE IF NOT EXISTS vectors (key TEXT PRIMARY KEY, vector BLOB);
CREATE TABLE IF NOT EXISTS scores (key TEXT PRIMARY KEY, score REAL) WITHOUT ROWID;

-- The state of the line: each stage replaces its own part.
CREATE TABLE IF NOT EXISTS stages (
    name TEXT PRIMARY KEY, key TEXT, digest TEXT, done INTEGER, seconds REAL, notes TEXT
);
CREATE TABLE IF NOT EXISTS outcomes (
    stage TEXT, item TEXT, state TEXT, reason TEXT, detail TEXT, value REAL,
    PRIMARY KEY (stage, item)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS files (
    id TEXT PRIMARY KEY, path BLOB, name TEXT, url TEXT, fetched TEXT
);
CREATE TABLE IF NOT EXISTS passages (id TEXT PRIMARY KEY, row INTEGER, language TEXT) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS queries (
    id TEXT PRIMARY KEY, passage_id TEXT, text TEXT, broad TEXT, language TEXT, style TEXT,
    number INTEGER, given_id TEXT
);
CREATE TABLE IF NOT EXISTS members (passage_id TEXT PRIMARY KEY, split TEXT) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS rows (
    position INTEGER PRIMARY KEY, query_id TEXT, promoted TEXT, negatives TEXT,
    similarities TEXT, scores TEXT
)
"""
