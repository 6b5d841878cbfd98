"""`find`, `outline` and `show`."""

import os
from typing import Any

import click

from edgewise.cli import options
from edgewise.cli.output import print_answer, print_footer, print_lines, say, warn
from edgewise.model import Answer, Symbol
from edgewise.query.reading.records import Listing, Occurrence
from edgewise.rendering.doubts import beside_source
from edgewise.rendering.symbols import found_lines, listing_head, neighbour_lines, occurrence_lines, outline_lines
from edgewise.rendering.voice import PERSON


def filters(command: options.F) -> options.F:
    """The options that narrow a list of symbols."""
    for option in (
        click.option("--path", metavar="PATH", callback=from_here, help="Only this file, folder or glob."),
        click.option("--language", metavar="NAME", help="Only this language."),
        click.option("--kind", metavar="KIND", help="Only this kind, such as class, function or method."),
    ):
        command = option(command)
    return command


def from_here(_context: click.Context, _option: click.Parameter, path: str | None) -> str | None:
    return os.path.abspath(path) if path and os.path.exists(path) else path


@click.command()
@click.argument("words", metavar="TEXT", nargs=-1, required=True)
@click.option("--text", is_flag=True, help="Search all text files for a regular expression.")
@filters
@options.limit(30)
@options.no_refresh
@options.as_json
@options.change_directory
def find(words: tuple[str, ...], text: bool, no_refresh: bool, as_json: bool, **keywords: Any) -> None:
    """Find symbols by name, parts of a name, or words of their docs."""
    with options.queried_graph(no_refresh) as graph:
        if text:
            lines = graph.find(" ".join(words), text=True, **keywords)
            print_answer(lines, as_json, lambda: _print_occurrences(lines))
        else:
            symbols = graph.find(" ".join(words), **keywords)
            print_answer(symbols, as_json, lambda: _print_found(symbols))


def _print_found(symbols: Answer[Symbol]) -> None:
    print_lines(found_lines(symbols, PERSON))
    print_footer(symbols, "symbols")


def _print_occurrences(lines: Answer[Occurrence]) -> None:
    print_lines(occurrence_lines(lines, PERSON))
    print_footer(lines, "matches")


@click.command()
@click.argument("file")
@options.limit(500)
@options.no_refresh
@options.as_json
@options.change_directory
def outline(file: str, limit: int, no_refresh: bool, as_json: bool) -> None:
    """The signatures in a file, without the bodies."""
    with options.queried_graph(no_refresh) as graph:
        symbols = graph.outline(options.from_here(file), limit=limit)

    def for_people() -> None:
        print_lines(outline_lines(symbols, PERSON))
        print_footer(symbols, "symbols")

    print_answer(symbols, as_json, for_people)


@click.command()
@click.argument("symbols", metavar="SYMBOL...", nargs=-1, required=True)
@options.limit(300, "lines of each symbol")
@options.no_refresh
@options.as_json
@options.change_directory
def show(symbols: tuple[str, ...], limit: int, no_refresh: bool, as_json: bool) -> None:
    """A symbol's source, with its bases, overrides, callers and callees, or its readers and writers."""
    with options.queried_graph(no_refresh) as graph:
        listings = graph.show(*map(options.from_here, symbols), lines=limit)

    def for_people() -> None:
        for number, listing in enumerate(listings):
            if number:
                say()
            _print_listing(listing)
        print_lines(beside_source(listings))
        warn(listings.warnings)

    print_answer(listings, as_json, for_people)


def _print_listing(listing: Listing) -> None:
    lines = listing.source.split("\n") if listing.source is not None else []
    print_lines(listing_head(listing, PERSON))
    print_lines(PERSON.numbered(number, line) for number, line in enumerate(lines, listing.start_line))
    total = listing.symbol.end_line - listing.start_line + 1
    if 0 < len(lines) < total:
        say(f"{len(lines):,} of {total:,} lines; --limit 0 shows all.")
    print_lines(neighbour_lines(listing))
