-- Shows a database of format 1, attached as `base`, with today's tables. The next update writes it anew.

CREATE VIEW file_rows AS FROM base.file_rows;
CREATE VIEW skipped_rows AS FROM base.skipped_rows;
CREATE VIEW edge_rows AS FROM base.edge_rows;
CREATE VIEW shadow_rows AS FROM base.shadow_rows;
CREATE VIEW dispatch_rows AS FROM base.dispatch_rows;

CREATE TABLE route_rows (
    method VARCHAR, pattern VARCHAR, handler VARCHAR, path VARCHAR, line INTEGER, framework VARCHAR, confidence DOUBLE
);

CREATE VIEW symbol_rows AS
SELECT
    s.* EXCLUDE (start_line, parameters, traits), []::VARCHAR[] AS decorators,
    EXISTS (
        FROM base.symbol_rows t
        WHERE t.path = s.path AND contains(t.traits, 'test') AND (t.id = s.path OR starts_with(s.id || '.', t.id || '.'))
    ) AS test,
    start_line, parameters, traits
FROM base.symbol_rows s;
