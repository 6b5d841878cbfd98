"""`match`."""

from typing import Any

import click

from edgewise.cli import options
from edgewise.cli.output import print_answer, print_footer, print_lines
from edgewise.cli.reading import from_here
from edgewise.model import Answer
from edgewise.query.reading.matching import Match
from edgewise.rendering.symbols import match_lines
from edgewise.rendering.voice import PERSON


@click.command()
@click.argument("pattern")
@click.option("--not", "not_", metavar="PATTERN", multiple=True, help="Leave out the matches that also fit this.")
@click.option("--inside", metavar="PATTERN", multiple=True, help="Keep the matches that lie within one of this.")
@click.option("--language", metavar="NAME", help="Only this language.")
@click.option("--path", metavar="PATH", callback=from_here, help="Only this file, folder or glob.")
@options.limit()
@options.never_refreshes
@options.as_json
@options.change_directory
def match(pattern: str, as_json: bool, **keywords: Any) -> None:
    """Find code by its shape. This needs no index.

    PATTERN is code in which $NAME stands for one node and $$$ for any number, as in 'requests.get($URL, $$$)'.
    """
    with options.open_graph() as graph:
        matches = graph.match(pattern, **keywords)
    print_answer(matches, as_json, lambda: _print(matches))


def _print(matches: Answer[Match]) -> None:
    print_lines(match_lines(matches, PERSON))
    print_footer(matches, "matches")
