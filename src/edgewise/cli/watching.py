"""`watch`."""

import sys
import time

import click

from edgewise.cli import options
from edgewise.cli.output import print_json, say, warn
from edgewise.wording import counted


@click.command()
@click.argument("folder", metavar="[DIR]", required=False)
@options.trust
@options.as_json
@options.change_directory
def watch(folder: str | None, trust: bool, as_json: bool) -> None:
    """Keep the index fresh as files change, with the language servers kept warm. Prints a line for each update."""
    with options.open_graph(folder, trust=trust) as graph:
        said: tuple[str, ...] = ()
        for summary in graph.watch():
            warn(warning for warning in summary.warnings if warning not in said)
            said = summary.warnings
            if as_json:
                print_json(summary, results=[], total=0)
            else:
                work = f"{counted(summary.parsed, 'file')} parsed, {counted(summary.asked, 'site')} asked"
                seconds = summary.layer1_seconds + summary.layer2_seconds
                say(f"{time.strftime('%H:%M:%S')}  {summary.edges:,} edges; {work} in {seconds:.2f} s")
            sys.stdout.flush()
