"""`sql`."""

import click

from edgewise.cli import options
from edgewise.cli.output import print_footer, print_json, print_table, warn


@click.command()
@click.argument("query")
@options.limit
@options.no_refresh
@options.as_json
@options.change_directory
def sql(query: str, limit: int, no_refresh: bool, as_json: bool) -> None:
    """Read-only SQL over the `symbols` and `edges` views."""
    with options.open_graph(no_refresh=no_refresh) as graph:
        rows = graph.sql(query, limit=limit)
    if as_json:
        warn(rows.warnings)
        print_json(rows, results=[dict(zip(rows.columns, row, strict=True)) for row in rows])
        return
    print_table([rows.columns, *(["NULL" if value is None else value for value in row] for row in rows)])
    print_footer(rows, "rows")
