"""`routes`."""

from typing import TYPE_CHECKING

import click

from edgewise.cli import options
from edgewise.cli.output import print_answer, print_footer, print_lines, print_table, say
from edgewise.rendering.symbols import route_line
from edgewise.wording import shown_of

if TYPE_CHECKING:
    from edgewise.accuracy.routes import RouteAccuracy


@click.command()
@click.argument("text", required=False)
@options.min_confidence
@options.limit(0)
@options.no_refresh
@options.as_json
@options.change_directory
def routes(text: str | None, min_confidence: float, limit: int, no_refresh: bool, as_json: bool) -> None:
    """The application's routes, each with its handler.

    TEXT keeps those that hold it, or that take a request such as "GET /users/7".
    """
    with options.queried_graph(no_refresh) as graph:
        answer = graph.routes(text, min_confidence=min_confidence, limit=limit)

    def for_people() -> None:
        print_lines(map(route_line, answer))
        print_footer(answer, "routes")

    print_answer(answer, as_json, for_people)


def print_route_accuracy(report: "RouteAccuracy", mistakes: int) -> None:
    precision = "-" if report.precision is None else f"{report.precision:.3f}"
    say(f"Routes, by method, path and handler: precision {precision}, recall {report.recall:.3f}")
    say(f"The graph has {report.routes:,}, and the framework {report.served:,}.")
    for title, found in (("Wrong", report.wrong), ("Missed", report.missed)):
        if found and mistakes:
            say(f"{title} ({shown_of(found, mistakes)}):")
            print_table([(each,) for each in found[:mistakes]], "  ")
