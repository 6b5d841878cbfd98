-- The tables of format 2. None is public.

-- `content` is the hex digest of the bytes that were indexed. `problem` says why the file was read only in part.
CREATE TABLE file_rows (path VARCHAR, language VARCHAR, lines INTEGER, content VARCHAR, problem VARCHAR);

CREATE TABLE skipped_rows (path VARCHAR, reason VARCHAR, content VARCHAR);

-- `parameters` is JSON: [name, passing, optional] for each. `traits` is a list joined by commas.
CREATE TABLE symbol_rows (
    id VARCHAR, name VARCHAR, qualified_name VARCHAR, kind VARCHAR, language VARCHAR, path VARCHAR, line INTEGER,
    "column" INTEGER, end_line INTEGER, parent VARCHAR, signature VARCHAR, doc VARCHAR,
    decorators VARCHAR[], test BOOLEAN, start_line INTEGER, parameters VARCHAR, traits VARCHAR
);

-- A target's place is joined in by the view, so an edit that moves a symbol rewrites only its own file's rows.
-- An unresolved site's `target` is the name that its import spells, if any; the view hides it.
-- `keywords` is a list joined by commas. `receiver` is set at calls that may dispatch: the receiver's type, or ''.
CREATE TABLE edge_rows (
    kind VARCHAR, path VARCHAR, line INTEGER, "column" INTEGER, name VARCHAR, source VARCHAR, target VARCHAR,
    outcome VARCHAR, pending BOOLEAN, resolution VARCHAR, confidence DOUBLE, evidence VARCHAR,
    argument_count INTEGER, keywords VARCHAR, spread BOOLEAN, capped BOOLEAN, receiver VARCHAR
);

-- `method` hides `base` in a class of the file at `path`, which inherits both; no `overrides` edge says so.
CREATE TABLE shadow_rows (path VARCHAR, method VARCHAR, base VARCHAR);

CREATE TABLE route_rows (
    method VARCHAR, pattern VARCHAR, handler VARCHAR, path VARCHAR, line INTEGER, framework VARCHAR, confidence DOUBLE
);

-- The overrides that may run at a call of `target` on `receiver`. Kept once for each such pair and not for each site,
-- so a wide hierarchy does not multiply the stored edges.
CREATE TABLE dispatch_rows (target VARCHAR, receiver VARCHAR, override VARCHAR, confidence DOUBLE);
