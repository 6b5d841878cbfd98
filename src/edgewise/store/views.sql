-- The views of format 2. Only `symbols`, `edges` and `routes` are public.

CREATE VIEW symbols AS
SELECT id, name, qualified_name, kind, language, path, line, "column", end_line, parent, signature, doc, decorators, test
FROM symbol_rows;

CREATE VIEW routes AS SELECT * FROM route_rows;

-- `edges` with the private columns, and without the target's place.
CREATE VIEW all_edge_rows AS
SELECT * FROM edge_rows
UNION ALL
SELECT
    'dispatch', e.path, e.line, e."column", e.name, e.source, d.override, 'resolved', e.pending, e.resolution,
    round(e.confidence * d.confidence, 4), 'override', e.argument_count, e.keywords, e.spread, false, NULL
FROM edge_rows e JOIN dispatch_rows d ON d.target = e.target AND d.receiver = e.receiver
-- A faint candidate is not worth its overrides.
WHERE e.confidence >= 0.25;

CREATE VIEW edges AS
SELECT
    e.kind, e.path, e.line, e."column", e.name, e.source,
    CASE WHEN e.outcome != 'unresolved' THEN e.target END AS target,
    CASE WHEN e.outcome IN ('resolved', 'ambiguous') THEN s.path END AS target_path,
    CASE WHEN e.outcome IN ('resolved', 'ambiguous') THEN s.line END AS target_line,
    e.outcome, e.pending, e.resolution, e.confidence, e.evidence
FROM all_edge_rows e LEFT JOIN symbol_rows s ON s.id = e.target;
