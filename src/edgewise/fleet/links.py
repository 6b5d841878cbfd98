"""What only all repositories together tell: overrides that may run, edges to rivals, and requests to routes."""

from collections.abc import Sequence
from pathlib import Path

from edgewise.fleet.requests import Request, Route, answered
from edgewise.fleet.store import Store
from edgewise.fleet.tables import SHARD_TABLES, UNLINKED_TABLES, connected, create_table, table_in, write_tables
from edgewise.model import LIKELY
from edgewise.store.database import script
from edgewise.store.drafting import Draft

# The symbol of the rival that has the same place in its repository, or else the same qualified name.
_TO_RIVALS = """INSERT INTO links
    SELECT e.* EXCLUDE (rival) REPLACE (theirs.id AS target, NULL AS receiver) FROM rival_rows e
    JOIN symbol_rows ours ON ours.id = e.target
    JOIN symbol_rows theirs ON theirs.qualified_name = ours.qualified_name AND theirs.kind = ours.kind
        AND split_part(theirs.path, '/', 1) = e.rival AND NOT theirs.test
    QUALIFY rank() OVER (
        PARTITION BY e.path, e.line, e."column", e.kind, e.target, e.rival
        ORDER BY substr(theirs.id, length(e.rival) + 1) = substr(ours.id, instr(ours.id, '/')) DESC
    ) = 1"""
_ROUTES = f"""SELECT DISTINCT method, pattern, handler, split_part(r.path, '/', 1), framework
    FROM route_rows r JOIN symbol_rows s ON s.id = r.handler WHERE confidence >= {LIKELY} AND NOT s.test ORDER BY ALL"""
_REQUESTS = "SELECT DISTINCT split_part(path, '/', 1), target, evidence FROM request_rows ORDER BY ALL"
_ANSWER_COLUMNS = "repository TEXT, spelled TEXT, model TEXT, handler TEXT, confidence DOUBLE"
_TO_HANDLERS = """INSERT INTO links SELECT e.* REPLACE (
        coalesce(a.handler, e.target) AS target,
        CASE WHEN a.handler IS NULL THEN e.outcome ELSE 'resolved' END AS outcome,
        coalesce(a.confidence, e.confidence) AS confidence
    ) FROM request_rows e LEFT JOIN answers a
    ON a.repository = split_part(e.path, '/', 1) AND a.spelled = e.target AND a.model = e.evidence"""


def write_links(store: Store, scratch: Path, key: str, shards: Sequence[str]) -> None:
    with connected(scratch) as connection:
        connection.execute(f"ATTACH ':memory:' AS graph; USE graph; {script('tables')}")
        connection.execute("ALTER TABLE edge_rows RENAME TO links")
        for table in (*SHARD_TABLES, *UNLINKED_TABLES):
            files = table_in(store, (f"shards/{shard}" for shard in shards), table)
            connection.execute(f"DROP TABLE IF EXISTS {table}; CREATE VIEW {table} AS FROM {files}")
        routes = [Route(*row) for row in connection.execute(_ROUTES).fetchall()]
        requests = [Request(*row) for row in connection.execute(_REQUESTS).fetchall()]
        answers = ((*request, *answer) for request, answer in answered(requests, routes))
        create_table(connection, "answers", _ANSWER_COLUMNS, answers)
        connection.execute("BEGIN")
        Draft(connection).finish()  # This derives the dispatch.
        connection.execute(f"{_TO_HANDLERS}; {_TO_RIVALS}; COMMIT")
        queries = {"edge_rows": "FROM links ORDER BY ALL", "dispatch_rows": "FROM dispatch_rows ORDER BY ALL"}
        write_tables(connection, store, f"links/{key}", queries, scratch)
    store.write(f"links/{key}/done", b"")
