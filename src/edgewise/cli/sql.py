"""`sql`."""

import math

import click

from edgewise.cli import options
from edgewise.cli.output import print_footer, print_json, print_table, warn
from edgewise.errors import UsageError


@click.command()
@click.argument("query")
@click.option("--param", "parameters", metavar="NAME=VALUE", multiple=True, help="Bind $NAME in the query to a text.")
@click.option("--check", is_flag=True, help="Exit 1 if there is a row, as for a rule in CI.")
@options.limit()
@options.no_refresh
@options.as_json
@options.change_directory
def sql(query: str, parameters: tuple[str, ...], check: bool, limit: int, no_refresh: bool, as_json: bool) -> int:
    """Read-only SQL over the views `symbols`, `edges` and `routes`."""
    if malformed := [each for each in parameters if "=" not in each]:
        raise UsageError(f"{malformed[0]!r} is not NAME=VALUE")
    bound = {name: value for name, _, value in (each.partition("=") for each in parameters)}
    with options.queried_graph(no_refresh) as graph:
        rows = graph.sql(query, bound or (), limit=limit)
    if as_json:
        warn(rows.warnings)
        if len(set(rows.columns)) < len(rows.columns):
            raise UsageError("--json needs a name of its own for each column; give one with AS")
        print_json(rows, results=[dict(zip(rows.columns, map(_finite, row), strict=True)) for row in rows])
    else:
        print_table([rows.columns, *(["NULL" if value is None else value for value in row] for row in rows)])
        print_footer(rows, "rows")
    return int(check and rows.total > 0)


def _finite(value: object) -> object:
    """JSON has no NaN or infinity."""
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value
