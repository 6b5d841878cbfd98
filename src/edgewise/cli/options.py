"""The options that commands share, and the graph that they work on."""

import contextlib
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

import click

import edgewise
from edgewise.cli.progress import progress_bars
from edgewise.model import LIKELY
from edgewise.store.directory import find_root

F = TypeVar("F", bound=Callable[..., Any])


def _enter(context: click.Context, option: click.Parameter, place: str | None) -> None:
    if place:
        from edgewise.graph.building import root_of

        os.chdir(click.Path(exists=True, file_okay=False).convert(root_of(place), option, context))


change_directory = click.option(
    "-C",
    metavar="DIR",
    is_eager=True,
    expose_value=False,
    callback=_enter,
    help="Run as if started in DIR, which may be a store's URL.",
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
no_refresh = click.option("--no-refresh", is_flag=True, help="Answer from the index as it stands.")
never_refreshes = click.option("--no-refresh", is_flag=True, hidden=True, expose_value=False)
"""For a query that makes no update anyway, so that a script can pass the flag to all."""
trust = click.option("--trust", is_flag=True, help="Let language servers run the project's own code.")
min_confidence = click.option(
    "--min-confidence",
    type=click.FloatRange(0, 1),
    metavar="X",
    default=LIKELY,
    show_default=True,
    help="Leave out the edges below this confidence.",
)


def limit(default: int = 100, what: str = "results") -> Callable[[F], F]:
    about = f"Most {what}; 0 for all."
    return click.option("--limit", type=click.IntRange(0), metavar="N", default=default, show_default=True, help=about)


@contextlib.contextmanager
def open_graph(folder: str | None = None, *, no_refresh: bool = False, trust: bool = False) -> Iterator[edgewise.Graph]:
    """The graph whose root is `folder`, or else that of the project around the current folder."""
    root = find_root(Path.cwd()) if folder is None else folder
    with (
        progress_bars() as progress,
        edgewise.open(root, refresh=not no_refresh, trust=trust, progress=progress) as graph,
    ):
        yield graph


@contextlib.contextmanager
def queried_graph(no_refresh: bool) -> Iterator[edgewise.Graph]:
    """The graph of the project around the current folder, for a command that asks it one question at once."""
    with open_graph(no_refresh=no_refresh) as graph:
        graph.look_ahead()
        yield graph


def from_here(argument: str) -> str:
    """A `FILE` or `FILE:LINE` argument, made absolute if it is in the current folder and not the root."""
    file = argument.partition("::")[0]
    for _ in range(3):
        if os.path.isfile(file):
            return os.path.abspath(file) + argument[len(file) :]
        file = file.rpartition(":")[0]
    return argument
