"""`callers`, `callees`, `references`, `implementations` and `path`."""

from collections.abc import Callable, Sequence
from typing import Any

import click

from edgewise.cli import options
from edgewise.cli.output import print_answer, print_footer, print_lines
from edgewise.query.usage.records import Relations
from edgewise.rendering.edges import heading, site_lines, sites_of, sought
from edgewise.rendering.voice import PERSON

_depth = click.option(
    "--depth", type=click.IntRange(1), metavar="N", default=1, help="Follow calls this far, as a tree."
)
_with_arg = click.option("--with-arg", metavar="NAME", multiple=True, help="Only calls that pass this argument.")
_without_arg = click.option("--without-arg", metavar="NAME", multiple=True, help="Only calls that lack this argument.")
_kind = click.option(
    "--kind", metavar="KIND", multiple=True, help="Only edges of this kind, such as read, write, call or import."
)


def _print(answer: Relations, relation: str, kinds: Sequence[str] = ()) -> None:
    if relation != "path":
        print_lines(heading(answer, relation))
    print_lines(site_lines(sites_of(answer), relation, PERSON))
    print_footer(answer, relation, sought(answer, relation, kinds))


def _relation(name: str, summary: str, *own_options: Callable[[Any], Any]) -> click.Command:
    @click.command(name, help=f"{summary}\n\nSYMBOL is an id, a dotted suffix such as Cart.add, or FILE:LINE.")
    @click.argument("symbol")
    @options.min_confidence
    @options.limit()
    @options.no_refresh
    @options.as_json
    @options.change_directory
    def command(symbol: str, no_refresh: bool, as_json: bool, **keywords: Any) -> None:
        with options.queried_graph(no_refresh) as graph:
            answer = getattr(graph, name)(options.from_here(symbol), **keywords)
        print_answer(answer, as_json, lambda: _print(answer, name, keywords.get("kind", ())))

    for option in own_options:
        option(command)
    return command


callers = _relation(
    "callers", "Who calls a symbol, or a library's name such as requests.get.", _depth, _with_arg, _without_arg
)
callees = _relation("callees", "What a symbol calls.", _depth)
references = _relation("references", "Every use of a symbol, or only its reads or its writes.", _kind)
implementations = _relation("implementations", "All subtypes or overrides of a symbol, however deep.")


@click.command()
@click.argument("source", metavar="FROM")
@click.argument("target", metavar="TO")
@options.min_confidence
@options.no_refresh
@options.as_json
@options.change_directory
def path(source: str, target: str, min_confidence: float, no_refresh: bool, as_json: bool) -> None:
    """How one symbol reaches another, or a library's name."""
    with options.queried_graph(no_refresh) as graph:
        edges = graph.path(options.from_here(source), options.from_here(target), min_confidence=min_confidence)
    print_answer(edges, as_json, lambda: _print(edges, "path"))
