"""`sql`."""

import math

import click

from edgewise.cli import options
from edgewise.cli.output import print_footer, print_json, print_table, warn
from edgewise.errors import UsageError


@click.command()
@click.argument("query")
@options.limit()
@options.no_refresh
@options.as_json
@options.change_directory
def sql(query: str, limit: int, no_refresh: bool, as_json: bool) -> None:
    """Read-only SQL over the `symbols` and `edges` views."""
    with options.open_graph(no_refresh=no_refresh) as graph:
        rows = graph.sql(query, limit=limit)
    if as_json:
        warn(rows.warnings)
        if len(set(rows.columns)) < len(rows.columns):
            raise UsageError("--json needs a name of its own for each column; give one with AS")
        print_json(rows, results=[dict(zip(rows.columns, map(_finite, row), strict=True)) for row in rows])
        return
    print_table([rows.columns, *(["NULL" if value is None else value for value in row] for row in rows)])
    print_footer(rows, "rows")


def _finite(value: object) -> object:
    """JSON has no NaN or infinity."""
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value
