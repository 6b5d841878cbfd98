"""`export`."""

import sys

import click

from edgewise.cli import options
from edgewise.cli.output import warn


@click.command()
@click.option("--format", "format_name", type=click.Choice(["jsonl"]), default="jsonl", show_default=True)
@options.no_refresh
@options.change_directory
def export(format_name: str, no_refresh: bool) -> None:
    """Write the graph in another format."""
    with options.open_graph(no_refresh=no_refresh) as graph:
        warn(graph.export(format_name, sys.stdout.buffer))
