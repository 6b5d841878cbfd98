"""`callers`, `callees`, `references` and `implementations`."""

from collections.abc import Callable, Sequence
from typing import Any

import click

from edgewise.cli import options
from edgewise.cli.output import grade, print_answer, print_footer, say, target_of
from edgewise.model import Edge
from edgewise.query.usage.records import Relations
from edgewise.wording import name_of

_depth = click.option(
    "--depth", type=click.IntRange(1), metavar="N", default=1, help="Follow calls this far, as a tree."
)
_with_arg = click.option("--with-arg", metavar="NAME", multiple=True, help="Only calls that pass this argument.")
_without_arg = click.option("--without-arg", metavar="NAME", multiple=True, help="Only calls that lack this argument.")


def print_edges(answer: Relations, other_end: Callable[[Edge], str], *, tree: bool = True) -> None:
    """Two lines for each site: where it is and what it joins, and its source."""
    previous = None
    for edge, detail in zip(answer, answer.details, strict=True):
        indent = "    " * (detail.depth - 1) * tree
        kind = f"through {name_of(detail.through)}, " if detail.through else f"{edge.kind}, " * (edge.kind != "call")
        joined = f"{other_end(edge)}  [{kind}{grade(edge)}]"
        if previous == (previous := (edge.path, edge.line, edge.column, detail.depth)):
            say(f"{indent}  or {joined}")
        else:
            say(f"{indent}{edge.path}:{edge.line}:{edge.column}  {joined}")
            if detail.text:
                say(f"{indent}  | {detail.text}")
        if detail.folded:
            say(f"{indent}  or {detail.folded:,} more overrides")


def _relation(
    name: str, summary: str, other_end: Callable[[Edge], str], own_options: Sequence[Callable[[Any], Any]] = ()
) -> click.Command:
    @click.command(name, help=f"{summary}\n\nSYMBOL is an id, a dotted suffix such as Cart.add, or FILE:LINE.")
    @click.argument("symbol")
    @options.min_confidence
    @options.limit()
    @options.no_refresh
    @options.as_json
    @options.change_directory
    def command(symbol: str, no_refresh: bool, as_json: bool, **keywords: Any) -> None:
        with options.open_graph(no_refresh=no_refresh) as graph:
            answer = getattr(graph, name)(options.from_here(symbol), **keywords)

        def for_people() -> None:
            if answer:
                say(f"{name.capitalize()} of {answer.subject}:")
            print_edges(answer, other_end)
            print_footer(answer, name, answer.subject)

        print_answer(answer, as_json, for_people)

    for option in own_options:
        option(command)
    return command


def _source(edge: Edge) -> str:
    return name_of(edge.source)


callers = _relation(
    "callers",
    "Who calls a symbol, or a library's name such as requests.get.",
    _source,
    (_depth, _with_arg, _without_arg),
)
callees = _relation("callees", "What a symbol calls.", target_of, (_depth,))
references = _relation("references", "Every use of a symbol.", _source)
implementations = _relation("implementations", "All subtypes or overrides of a symbol, however deep.", _source)
