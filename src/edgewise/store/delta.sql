-- A delta has the tables in the schema `own`. They hold the rows that differ from those of the database attached as
-- `base`, and the views below stand for the tables of the whole graph.

CREATE TABLE own.replaced_paths (path VARCHAR);
CREATE TABLE own.replaced_targets (target VARCHAR);

CREATE VIEW skipped_rows AS FROM own.skipped_rows;
CREATE VIEW file_rows AS FROM base.file_rows ANTI JOIN own.replaced_paths USING (path) UNION ALL FROM own.file_rows;
CREATE VIEW edge_rows AS FROM base.edge_rows ANTI JOIN own.replaced_paths USING (path) UNION ALL FROM own.edge_rows;
CREATE VIEW route_rows AS FROM base.route_rows ANTI JOIN own.replaced_paths USING (path) UNION ALL FROM own.route_rows;

CREATE VIEW symbol_rows AS
FROM base.symbol_rows ANTI JOIN own.replaced_paths USING (path) UNION ALL FROM own.symbol_rows;

CREATE VIEW shadow_rows AS
FROM base.shadow_rows ANTI JOIN own.replaced_paths USING (path) UNION ALL FROM own.shadow_rows;

CREATE VIEW dispatch_rows AS
FROM base.dispatch_rows ANTI JOIN own.replaced_targets USING (target) UNION ALL FROM own.dispatch_rows;
