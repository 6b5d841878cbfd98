"""`path`, `overview` and `unused`."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import click

from edgewise.cli import options, reading
from edgewise.cli.output import (
    clean,
    print_answer,
    print_footer,
    print_table,
    say,
    target_of,
    warn,
)
from edgewise.cli.relations import print_edges
from edgewise.query.reading.records import Overview
from edgewise.query.usage.records import Unused
from edgewise.wording import counted, first_of, name_of, shown_of

_MOST_DEPENDENCIES = 4


@click.command()
@click.argument("source", metavar="FROM")
@click.argument("target", metavar="TO")
@options.min_confidence
@options.no_refresh
@options.as_json
@options.change_directory
def path(source: str, target: str, min_confidence: float, no_refresh: bool, as_json: bool) -> None:
    """How one symbol reaches another, or a library's name."""
    with options.open_graph(no_refresh=no_refresh) as graph:
        edges = graph.path(options.from_here(source), options.from_here(target), min_confidence=min_confidence)

    def for_people() -> None:
        print_edges(edges, lambda edge: f"{name_of(edge.source)} -> {target_of(edge)}", tree=False)
        print_footer(edges, "path")

    print_answer(edges, as_json, for_people)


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
    """Languages, packages, cycles, entry points and hubs."""
    with options.open_graph(no_refresh=no_refresh) as graph:
        answer = graph.overview(path=path, limit=limit)

    def for_people() -> None:
        longest = max(len(answer), len(answer.packages), len(answer.entry_points), len(answer.cycles))
        texts = ("".join(f"{clean(line)}\n" for line in _overview(answer, most)) for most in range(longest, -1, -1))
        fitting = (text for text in texts if not budget or not limit or len(text) <= budget)
        print(next(fitting, f"The overview needs more than {budget} characters.\n"), end="")
        warn(answer.warnings)

    print_answer(answer, as_json, for_people)


def _overview(answer: Overview, most: int) -> Iterator[str]:
    totals = answer.totals
    languages = ", ".join(f"{name} {files:,}" for name, files in answer.languages.items()) or "none"
    yield f"{totals['files']:,} files ({languages}), {totals['test_files']:,} of tests; {totals['symbols']:,} symbols"
    if not most:
        return
    yield f"Packages ({shown_of(range(totals['packages']), most)}), with the sure edges into others:"
    for package in answer.packages[:most]:
        uses = [f"{name} {count:,}" for name, count in package.depends_on.items()]
        arrow = f" -> {first_of(uses[:_MOST_DEPENDENCIES], len(uses))}" if uses else ""
        yield f"  {package.path} ({counted(package.files, 'file')}, {counted(package.symbols, 'symbol')}){arrow}"
    if answer.cycles:
        yield f"Cycles ({shown_of(range(totals['cycles']), most)}), of packages that all depend on each other:"
        yield from (f"  {first_of(cycle[: max(2, most)], len(cycle))}" for cycle in answer.cycles[:most])
    if answer.entry_points:
        yield f"Entry points: {first_of(answer.entry_points[:most], totals['entry_points'])}"
    if answer:
        yield f"Hubs ({shown_of(range(answer.total), most)}), by the other files that surely use them:"
        yield from (f"  {hub.files:>4}  {hub.id} ({hub.kind})" for hub in answer[:most])


@click.command()
@click.option("--set-aside", is_flag=True, help="Also list what has no edge but may be used, with the reason.")
@reading.filters
@options.limit()
@options.no_refresh
@options.as_json
@options.change_directory
def unused(set_aside: bool, no_refresh: bool, as_json: bool, **keywords: Any) -> None:
    """The functions, methods and types that nothing in the project uses."""
    with options.open_graph(no_refresh=no_refresh) as graph:
        answer = graph.unused(**keywords)
    print_answer(answer, as_json, lambda: _print_unused(answer, set_aside))


def _print_unused(answer: Unused, set_aside: bool) -> None:
    print_table([(f"{symbol.path}:{symbol.line}", symbol.kind, name_of(symbol.id)) for symbol in answer])
    print_footer(answer, "unused symbols")
    if answer.set_aside:
        hint = "" if set_aside else "; --set-aside lists them"
        say(f"Set aside, since they may be used without an edge ({len(answer.set_aside):,}{hint}):")
        reasons = Counter(reason.partition(": ")[0] for reason in answer.set_aside.values())
        counts = [(f"{count:,}", reason) for reason, count in reasons.most_common()]
        print_table(list(answer.set_aside.items()) if set_aside else counts, "  ")
