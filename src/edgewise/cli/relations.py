"""`callers`, `callees`, `references` and `implementations`."""

from collections.abc import Callable

import click

from edgewise.cli import options
from edgewise.cli.output import grade, print_footer, print_json, print_table, target_of, warn
from edgewise.model import Edge


def _relation(name: str, summary: str, other_end: Callable[[Edge], str]) -> click.Command:
    @click.command(name, help=f"{summary}\n\nSYMBOL is an id, a dotted suffix such as Cart.add, or FILE:LINE.")
    @click.argument("symbol")
    @options.min_confidence
    @options.limit
    @options.no_refresh
    @options.as_json
    @options.change_directory
    def command(symbol: str, min_confidence: float, limit: int, no_refresh: bool, as_json: bool) -> None:
        with options.open_graph(no_refresh=no_refresh) as graph:
            answer = getattr(graph, name)(options.from_here(symbol), min_confidence=min_confidence, limit=limit)
        if as_json:
            warn(answer.warnings)
            print_json(answer)
            return
        print_table([(f"{e.path}:{e.line}:{e.column}", e.kind, other_end(e), grade(e)) for e in answer])
        print_footer(answer, name)

    return command


def _source(edge: Edge) -> str:
    return edge.source.partition("::")[2] or "(module)"


callers = _relation("callers", "Who calls a symbol.", _source)
callees = _relation("callees", "What a symbol calls.", target_of)
references = _relation("references", "Every use of a symbol.", _source)
implementations = _relation("implementations", "All subtypes or overrides of a symbol, however deep.", _source)
