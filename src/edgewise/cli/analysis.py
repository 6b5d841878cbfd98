"""`explore`, `overview` and `unused`."""

from typing import Any

import click

from edgewise.cli import options, reading
from edgewise.cli.output import print_answer, print_footer, print_lines, warn
from edgewise.query.exploring import BUDGET
from edgewise.rendering.exploration import exploration_lines
from edgewise.rendering.overview import overview_lines
from edgewise.rendering.symbols import set_aside_lines, unused_lines
from edgewise.rendering.voice import PERSON


@click.command()
@click.argument("words", metavar="QUESTION", nargs=-1, required=True)
@click.option("--path", metavar="PATH", callback=reading.from_here, help="Only this file, folder or glob.")
@click.option("--budget", type=int, metavar="N", default=BUDGET, show_default=True, help="Most characters.")
@options.no_refresh
@options.as_json
@options.change_directory
def explore(words: tuple[str, ...], path: str | None, budget: int, no_refresh: bool, as_json: bool) -> None:
    """How something works: the symbols that matter, their source, calls and routes.

    QUESTION is plain words, a route such as "GET /users/{id}", or some names.
    """
    with options.queried_graph(no_refresh) as graph:
        answer = graph.explore(" ".join(words), path=path, budget=budget)

    def for_people() -> None:
        print_lines(exploration_lines(answer, budget))
        warn(answer.warnings)

    print_answer(answer, as_json, for_people)


@click.command()
@click.option("--path", metavar="PATH", callback=reading.from_here, help="Only this folder.")
@click.option(
    "--budget", type=click.IntRange(0), metavar="N", default=3900, show_default=True, help="Most characters; 0 for any."
)
@options.limit(20, "entries of each list")
@options.no_refresh
@options.as_json
@options.change_directory
def overview(path: str | None, budget: int, limit: int, no_refresh: bool, as_json: bool) -> None:
    """Languages, packages, cycles, entry points, routes and hubs."""
    with options.queried_graph(no_refresh) as graph:
        answer = graph.overview(path=path, limit=limit)

    def for_people() -> None:
        print_lines(overview_lines(answer, budget if limit else None, PERSON))
        warn(answer.warnings)

    print_answer(answer, as_json, for_people)


@click.command()
@click.option("--set-aside", is_flag=True, help="Also list what has no edge but may be used, with the reason.")
@click.option(
    "--application/--library",
    default=None,
    help="Whether exports are of no use, or are used by other projects.  [default: as the manifests say]",
)
@reading.filters
@options.limit()
@options.no_refresh
@options.as_json
@options.change_directory
def unused(set_aside: bool, no_refresh: bool, as_json: bool, **keywords: Any) -> None:
    """The functions, methods and types that nothing in the project uses."""
    with options.queried_graph(no_refresh) as graph:
        answer = graph.unused(**keywords)

    def for_people() -> None:
        print_lines(unused_lines(answer))
        print_footer(answer, "unused symbols")
        print_lines(set_aside_lines(answer, in_full=set_aside))

    print_answer(answer, as_json, for_people)
