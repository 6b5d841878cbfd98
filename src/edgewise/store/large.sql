-- For the questions to a large graph, this stands in for `edges`. However few edges are wanted, DuckDB would join their
-- targets' lines in by hashing all the symbols. The reader looks those few lines up itself.

CREATE TEMP VIEW edges AS
SELECT
    kind, path, line, "column", name, source,
    CASE WHEN outcome != 'unresolved' THEN target END AS target,
    CASE WHEN outcome IN ('resolved', 'ambiguous') THEN split_part(target, '::', 1) END AS target_path,
    NULL::INTEGER AS target_line,
    outcome, pending, resolution, confidence, evidence
FROM graph.all_edge_rows;
