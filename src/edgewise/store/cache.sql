-- The cache's tables, for SQLite. A `file` is the `number` of a row of `files`.
-- `texts` are kept for the families that a server answers for. `earlier` holds a file as those answers know it, from
-- the time when it changes until they have been checked. `chores` are paths that a later step has yet to deal with.

CREATE TABLE IF NOT EXISTS notes (key TEXT PRIMARY KEY, value BLOB) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS files (
    path TEXT UNIQUE, family TEXT, language TEXT, stamp TEXT, content BLOB, lines INT, irregular INT,
    skipped TEXT, error_line INT, interface BLOB, unbound INT, unasked INT, unpublished INT,
    unbindable TEXT, interruptions INT, has_text INT, number INTEGER PRIMARY KEY);
CREATE TABLE IF NOT EXISTS facts (
    file INTEGER PRIMARY KEY, postings BLOB, hidden BLOB, interface BLOB, definitions BLOB, body BLOB);
CREATE TABLE IF NOT EXISTS postings (
    family TEXT, key TEXT, file INT, value BLOB, PRIMARY KEY (family, key, file)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS bindings (file INTEGER PRIMARY KEY, imports BLOB, qualifier TEXT, merged BLOB, bound BLOB);
CREATE TABLE IF NOT EXISTS answers (file INTEGER PRIMARY KEY, current BLOB, outdated BLOB);
CREATE TABLE IF NOT EXISTS answer_counts (file INTEGER PRIMARY KEY, asked INT, empty INT);
CREATE TABLE IF NOT EXISTS wirings (file INTEGER PRIMARY KEY, wiring BLOB);
CREATE TABLE IF NOT EXISTS texts (file INTEGER PRIMARY KEY, data BLOB);
CREATE TABLE IF NOT EXISTS earlier (
    path TEXT PRIMARY KEY, family TEXT, content BLOB, imports BLOB,
    data BLOB, hidden BLOB, definitions BLOB, bound BLOB);
CREATE TABLE IF NOT EXISTS chores (chore TEXT, path TEXT, PRIMARY KEY (chore, path)) WITHOUT ROWID;
