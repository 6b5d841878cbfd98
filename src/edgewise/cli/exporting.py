"""`export`."""

import sys
from typing import Any

import click

from edgewise.cli import options
from edgewise.cli.output import print_answer, say, warn
from edgewise.errors import UsageError
from edgewise.graph.exports import FOLDER_FORMATS, FORMATS
from edgewise.model import Answer


@click.command()
@click.argument("symbol", required=False)
@click.option("--format", "format_name", type=click.Choice(list(FORMATS)), default="jsonl", show_default=True)
@click.option("-o", "--output", metavar="PATH", help="A file, or for markdown and parquet a folder.")
@click.option("--depth", type=click.IntRange(1), metavar="N", default=1, help="Steps to draw around SYMBOL.")
@click.option(
    "--min-confidence",
    type=click.FloatRange(0, 1),
    metavar="X",
    help="Leave out the edges below this confidence.  [default: 0.5 for markdown, scip and mermaid, else 0]",
)
@click.option("--repository", metavar="NAME", help="The project's name in the output.  [default: its folder's]")
@options.no_refresh
@options.as_json
@options.change_directory
def export(
    symbol: str | None, format_name: str, output: str | None, no_refresh: bool, as_json: bool, **keywords: Any
) -> None:
    """Write the graph in another format, to standard output unless -o is given.

    mermaid draws the neighbourhood of SYMBOL, or without one the packages.
    """
    path = None if output == "-" else output
    if not path and format_name in FOLDER_FORMATS:
        raise UsageError(f"{format_name} writes several files; name a folder with -o")
    if not path and as_json:
        raise UsageError("--json lists the files that were written, so it needs -o")
    if not output and format_name in ("scip", "html") and sys.stdout.isatty():
        raise UsageError(f"{format_name} is not for a terminal; name a file with -o")
    with options.open_graph(no_refresh=no_refresh) as graph:
        centre = symbol and options.from_here(symbol)
        written = graph.export(format_name, path or sys.stdout.buffer, symbol=centre, **keywords)
    print_answer(written, as_json, lambda: _report(written, path))


def _report(written: Answer[str], path: str | None) -> None:
    if path and not written:
        say(f"{path} is up to date.")
    elif path:
        say(f"Wrote {written[0]}." if len(written) == 1 else f"Wrote {len(written):,} files in {path}.")
    warn(written.warnings)
