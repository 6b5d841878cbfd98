"""The tools that find and show code."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import partial

from edgewise.errors import SymbolError, UsageError
from edgewise.graph import Graph
from edgewise.mcp.pages import BUDGET, fitting, footer, page
from edgewise.model import Answer, Symbol
from edgewise.query.exploring import BUDGET as EXPLORING_BUDGET
from edgewise.query.reading.records import FileText, Listing
from edgewise.rendering.doubts import beside_source, notes
from edgewise.rendering.exploration import exploration_lines
from edgewise.rendering.overview import overview_lines
from edgewise.rendering.symbols import (
    found_lines,
    listing_head,
    match_lines,
    neighbour_lines,
    occurrence_lines,
    outline_lines,
    route_line,
)
from edgewise.rendering.voice import MODEL, size
from edgewise.wording import first_few, name_of

_ROUTE = re.compile(r"(?:[A-Z]+ +)?/")
_FOUND = 20
_LINES_FOUND = 50
_SOURCE_BUDGET = 12_000
_NEIGHBOUR_BUDGET = 3000
_ROOM_FOR_NOTES = 300
_MOST_SYMBOLS = 10
_MOST_POSITIONS = 12


def explore(graph: Graph, question: str, path: str | None = None) -> list[str]:
    budget = EXPLORING_BUDGET - _ROOM_FOR_NOTES
    answer = graph.explore(question, path=path, budget=budget)
    told = notes(answer.warnings)
    return exploration_lines(answer, budget - size(told)) + told


def overview(graph: Graph, path: str | None = None, limit: int = 10) -> list[str]:
    answer = graph.overview(path=path, limit=limit)
    return overview_lines(answer, BUDGET, MODEL) + notes(answer.warnings)


def search(
    graph: Graph, query: str, text: bool = False, kind: str | None = None, path: str | None = None, offset: int = 0
) -> list[str]:
    if text:
        lines = graph.find(query, text=True, kind=kind, path=path, limit=offset + _LINES_FOUND)
        listed = page(lines, lines.total, offset, "lines", partial(occurrence_lines, voice=MODEL))
        return listed + footer(lines, "matching lines")
    if _ROUTE.match(query):
        routes = graph.routes(query, limit=offset + _LINES_FOUND)
        listed = page(routes, routes.total, offset, "routes", lambda some: [route_line(each) for each in some])
        return listed + footer(routes, "routes")
    symbols = graph.find(query, kind=kind, path=path, limit=offset + _FOUND)
    listed = page(symbols, symbols.total, offset, "symbols", partial(found_lines, voice=MODEL))
    hint = [] if symbols else ["text=true searches the source instead."]
    return listed + footer(symbols, "symbols") + hint


def match(
    graph: Graph,
    pattern: str,
    exclude: Sequence[str] = (),
    inside: Sequence[str] = (),
    language: str | None = None,
    path: str | None = None,
    offset: int = 0,
) -> list[str]:
    found = graph.match(pattern, not_=exclude, inside=inside, language=language, path=path, limit=offset + _LINES_FOUND)
    return page(found, found.total, offset, "matches", partial(match_lines, voice=MODEL)) + footer(found, "matches")


def read(
    graph: Graph,
    symbols: Sequence[str] = (),
    file: str | None = None,
    start: int | None = None,
    end: int | None = None,
    outline: bool = False,
    positions: bool = False,
) -> list[str]:
    if bool(symbols) == bool(file) or (symbols and (start or end or outline)):
        raise UsageError("give either symbols, or a file with its start, end or outline")
    if file is None:
        return _symbols(graph, symbols, positions)
    text = graph.read(file, start=start or 1, end=end)
    if outline:
        return _outline(graph.outline(file), start or 1, end)
    return _range(graph, text, positions)


def _symbols(graph: Graph, names: Sequence[str], positions: bool) -> list[str]:
    ids, lines = _known(graph, names[:_MOST_SYMBOLS])
    listings = graph.show(*ids)
    left, budget = list(names[_MOST_SYMBOLS:]), _SOURCE_BUDGET
    for listing in listings:
        if budget <= 0:
            left.append(listing.symbol.id)
            continue
        part = listing_head(listing, MODEL)
        if listing.source is not None:
            part += _numbered(listing.symbol.path, listing.source, listing.start_line, budget)[0]
        part += _neighbours(graph, listing, positions)
        budget -= size(part)
        lines += ["", *part] if lines else part
    if left:
        lines.append(f"Cut: ask again for {first_few(left, 20)}.")
    return lines + beside_source(listings) + notes(listings.warnings)


def _known(graph: Graph, names: Sequence[str]) -> tuple[list[str], list[str]]:
    """The ids of the symbols, and a line for each wrong name: one does not cost the others their answer."""
    ids, errors = [], []
    for name in names:
        try:
            ids.append(graph.symbol(name).id)
        except SymbolError as error:
            errors.append(error)
    if not ids:
        raise errors[0]
    return ids, [
        f"Not read: {error}" + (f": {first_few(error.choices, 8)}" if error.choices else "") for error in errors
    ]


def _numbered(path: str, source: str, first: int, budget: int) -> tuple[list[str], int]:
    """The lines that fit, and the number of the last."""
    lines = [MODEL.numbered(number, line) for number, line in enumerate(source.split("\n"), first)]
    count = fitting(lines, list, budget)
    last, end = first + count - 1, first + len(lines) - 1
    if last == end:
        return lines, last
    cut = f'Cut: lines {first}-{last} of {first}-{end}; go on with file="{path}", start={last + 1}, end={end}.'
    return [*lines[:count], cut], last


def _neighbours(graph: Graph, listing: Listing, positions: bool) -> list[str]:
    lines = defaultdict(list)
    for edge in graph.callers(listing.symbol.id) if positions and listing.callers else ():
        lines["callers", edge.source].append(str(edge.line))
    for edge in graph.callees(listing.symbol.id) if positions and listing.callees else ():
        lines["callees", edge.target or ""].append(str(edge.line))
    places = {
        key: f" at {' '.join(own[:_MOST_POSITIONS])}{' ...' if len(own) > _MOST_POSITIONS else ''}"
        for key, own in lines.items()
    }
    return neighbour_lines(listing, places)


def _outline(symbols: Answer[Symbol], start: int, end: int | None) -> list[str]:
    rows = zip(symbols, outline_lines(symbols, MODEL), strict=True)
    wanted = [(symbol.line, text) for symbol, text in rows if start <= symbol.line <= (end or symbol.line)]
    count = fitting([text for _, text in wanted], list, _SOURCE_BUDGET)
    lines = [text for _, text in wanted[:count]] or ["No symbols."]
    if count < len(wanted):
        go_on = max(wanted[count][0], start + 1)
        lines.append(f"Cut: {count:,} of {len(wanted):,} symbols; go on with start={go_on}.")
    return lines + notes(symbols.warnings)


def _range(graph: Graph, text: FileText, positions: bool) -> list[str]:
    source, last = _numbered(text.path, text.source, text.start_line, _SOURCE_BUDGET)
    lines = [text.path, *source]
    if not text.indexed:
        return lines
    inside = graph.outline(text.path)
    seen = [
        each
        for each in inside
        if each.kind not in ("field", "constant", "variable")
        and each.line <= last
        and text.start_line <= (each.end_line if each.kind in ("function", "method") else each.line)
    ]
    if not seen:
        return lines + notes(inside.warnings)
    listings = graph.show(*(each.id for each in seen[: 2 * _MOST_SYMBOLS]), lines=1)
    blocks = []
    for each in listings:
        neighbours = [f" {line}" for line in _neighbours(graph, each, positions)]
        blocks.append([f"{name_of(each.symbol.id)}:", *neighbours] if neighbours else [])
    count = fitting(blocks, lambda some: [line for block in some for line in block], _NEIGHBOUR_BUDGET)
    lines += [line for block in blocks[:count] for line in block]
    if rest := [name_of(each.id) for each in seen[count:]]:
        lines.append(f"Cut: the callers and callees of {first_few(rest, 8)}; read them as symbols.")
    told = notes((*inside.warnings, *listings.warnings))
    return lines + beside_source(listings) + told[: fitting(told, list, _NEIGHBOUR_BUDGET // 2)]
