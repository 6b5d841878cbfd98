"""`find`, `outline` and `show`."""

import os
from itertools import groupby
from typing import Any

import click

from edgewise.cli import options
from edgewise.cli.output import print_answer, print_footer, print_table, say, warn
from edgewise.model import Answer, Symbol
from edgewise.query.reading.records import Listing, Occurrence
from edgewise.wording import first_of, name_of

_MOST_OF_A_SUMMARY = 100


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
@click.option("--text", is_flag=True, help="Search the source for a regular expression.")
@filters
@options.limit(30)
@options.no_refresh
@options.as_json
@options.change_directory
def find(words: tuple[str, ...], text: bool, no_refresh: bool, as_json: bool, **keywords: Any) -> None:
    """Find symbols by name, parts of a name, or words of their docs."""
    with options.open_graph(no_refresh=no_refresh) as graph:
        if text:
            lines = graph.find(" ".join(words), text=True, **keywords)
            print_answer(lines, as_json, lambda: _print_occurrences(lines))
        else:
            symbols = graph.find(" ".join(words), **keywords)
            print_answer(symbols, as_json, lambda: _print_found(symbols))


def _print_found(symbols: Answer[Symbol]) -> None:
    print_table([(f"{each.path}:{each.line}", each.kind, _name(each), _summary(each)) for each in symbols])
    print_footer(symbols, "symbols")


def _print_occurrences(lines: Answer[Occurrence]) -> None:
    for symbol, group in groupby(lines, key=lambda each: each.symbol):
        say(symbol)
        for each in group:
            say(f"{each.line:>6}  {each.text}")
    print_footer(lines, "matches")


@click.command()
@click.argument("file")
@options.limit(500)
@options.no_refresh
@options.as_json
@options.change_directory
def outline(file: str, limit: int, no_refresh: bool, as_json: bool) -> None:
    """The signatures in a file, without the bodies."""
    with options.open_graph(no_refresh=no_refresh) as graph:
        symbols = graph.outline(options.from_here(file), limit=limit)

    def for_people() -> None:
        depths: dict[str | None, int] = {}
        rows = []
        for symbol in symbols:
            depth = depths[symbol.id] = depths.get(symbol.parent, -1) + 1
            span = f"{symbol.line}-{symbol.end_line}" if symbol.end_line > symbol.line else symbol.line
            rows.append((span, "  " * depth + (symbol.signature or f"{symbol.kind} {symbol.name}")))
        print_table(rows)
        print_footer(symbols, "symbols")

    print_answer(symbols, as_json, for_people)


@click.command()
@click.argument("symbols", metavar="SYMBOL...", nargs=-1, required=True)
@options.limit(300, "lines of each symbol")
@options.no_refresh
@options.as_json
@options.change_directory
def show(symbols: tuple[str, ...], limit: int, no_refresh: bool, as_json: bool) -> None:
    """A symbol's source, with its bases, overrides, callers and callees."""
    with options.open_graph(no_refresh=no_refresh) as graph:
        listings = graph.show(*map(options.from_here, symbols), lines=limit)

    def for_people() -> None:
        for number, listing in enumerate(listings):
            if number:
                say()
            _print_listing(listing)
        if listings.possible or listings.unresolved:
            doubts = (
                f"{listings.possible:,} possible callers, {listings.unresolved:,} unresolved sites of the same name"
            )
            say(f"Not listed: {doubts}; see `edgewise callers --min-confidence 0`.")
        warn(listings.warnings)

    print_answer(listings, as_json, for_people)


def _print_listing(listing: Listing) -> None:
    symbol = listing.symbol
    say(f"{symbol.id}  {symbol.kind}, lines {listing.start_line}-{symbol.end_line}")
    lines = listing.source.split("\n") if listing.source is not None else []
    # In most languages the docs stand above the symbol's own lines.
    if symbol.doc and symbol.doc.partition("\n")[0].strip() not in (listing.source or ""):
        for line in symbol.doc.split("\n"):
            say(f"{'':>6}  {line}".rstrip())
    for number, line in enumerate(lines, listing.start_line):
        say(f"{number:>6}  {line}".rstrip())
    if lines and len(lines) < (total := symbol.end_line - listing.start_line + 1):
        say(f"{len(lines):,} of {total:,} lines; --limit 0 shows all.")
    is_method = symbol.kind in ("method", "function")
    titles = {
        "bases": "Overrides" if is_method else "Bases",
        "derived": "Overridden by" if is_method else "Subtypes",
        "callers": "Callers",
        "callees": "Callees",
    }
    for field, title in titles.items():
        if ids := getattr(listing, field):
            names = [name_of(each) if each.startswith(f"{symbol.path}::") else each for each in ids]
            names = [
                name + " (likely)" * (each in listing.unsure[field]) for name, each in zip(names, ids, strict=True)
            ]
            say(f"{title}: {first_of(names, listing.totals[field])}")


def _name(symbol: Symbol) -> str:
    return symbol.qualified_name if symbol.kind == "module" else name_of(symbol.id)


def _summary(symbol: Symbol) -> str:
    text = " ".join((symbol.doc or "").partition("\n\n")[0].split()) or symbol.signature or ""
    return text if len(text) <= _MOST_OF_A_SUMMARY else text[: _MOST_OF_A_SUMMARY - 3] + "..."
