"""The tools that find and show code."""

from collections.abc import Sequence

from edgewise.errors import EdgewiseError, SymbolError, UsageError
from edgewise.graph import Graph
from edgewise.mcp.pages import doubts, fitting, narrow, notes, page, size
from edgewise.model import Answer, Symbol
from edgewise.query.reading.matching import Match
from edgewise.query.reading.records import Listing, Occurrence
from edgewise.wording import first_of, name_of
from edgewise.workspace.source import UnreadableError, read_source

_FOUND = 20
_LINES_FOUND = 50
_SOURCE_BUDGET = 12_000
_NEIGHBOUR_BUDGET = 3000
_MOST_SYMBOLS = 10
_MOST_POSITIONS = 12
_SUMMARY = 120


def search(
    graph: Graph, query: str, text: bool = False, kind: str | None = None, path: str | None = None, offset: int = 0
) -> list[str]:
    if text:
        lines = graph.find(query, text=True, kind=kind, path=path, limit=offset + _LINES_FOUND)
        return page(lines, lines.total, offset, "lines", _occurrences) + doubts(lines, "matching lines")
    symbols = graph.find(query, kind=kind, path=path, limit=offset + _FOUND)
    hint = ["text=true searches the source instead."] * (not symbols)
    return page(symbols, symbols.total, offset, "symbols", _found) + doubts(symbols, "symbols") + hint


def _found(symbols: Sequence[Symbol]) -> list[str]:
    lines = []
    for each in symbols:
        about = (each.doc or "").strip().partition("\n")[0]
        summary = " - ".join(filter(None, (each.signature or each.kind, about)))
        lines.append(f"{each.id} {each.line}: {summary[:_SUMMARY]}{'...' * (len(summary) > _SUMMARY)}")
    return lines


def _occurrences(found: Sequence[Occurrence]) -> list[str]:
    lines, symbol = [], None
    for each in found:
        lines += [each.symbol] * (symbol != (symbol := each.symbol))
        lines.append(f" {each.line} {each.text}")
    return lines


def match(
    graph: Graph,
    pattern: str,
    exclude: Sequence[str] = (),
    inside: Sequence[str] = (),
    language: str | None = None,
    path: str | None = None,
    offset: int = 0,
) -> list[str]:
    def render(found: Sequence[Match]) -> list[str]:
        return [f"{each.path}:{each.line} {narrow(' '.join(each.text.split()))}" for each in found]

    found = graph.match(pattern, not_=exclude, inside=inside, language=language, path=path, limit=offset + _LINES_FOUND)
    return page(found, found.total, offset, "matches", render) + doubts(found, "matches")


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
    if start and end and end < start:
        raise UsageError(f"end ({end}) is before start ({start})")
    inside = graph.outline(file)
    if outline:
        return _outline(inside, start or 1, end)
    return _range(graph, file, inside, start or 1, end, positions)


def _symbols(graph: Graph, names: Sequence[str], positions: bool) -> list[str]:
    wanted, lines = list(names[:_MOST_SYMBOLS]), []
    try:
        listings = graph.show(*wanted)
    except SymbolError:
        # One wrong name does not cost the others their answer.
        known = []
        for name in wanted:
            try:
                known.append(graph.symbol(name).id)
            except SymbolError as error:
                lines.append(
                    f"Not read: {error}{': ' * bool(error.choices)}{first_of(error.choices[:8], len(error.choices))}"
                )
        if not known:
            raise
        listings = graph.show(*known)
    left, budget = list(names[_MOST_SYMBOLS:]), _SOURCE_BUDGET
    for listing in listings:
        symbol = listing.symbol
        if budget <= 0:
            left.append(symbol.id)
            continue
        part = [f"{symbol.id} ({symbol.kind}, lines {listing.start_line}-{symbol.end_line})"]
        # In most languages the docs stand above the symbol's own lines.
        if symbol.doc and symbol.doc.partition("\n")[0].strip() not in (listing.source or ""):
            part.append(f"Doc: {narrow(' '.join(symbol.doc.split()))}")
        if listing.source is not None:
            part += _numbered(symbol.path, listing.source.split("\n"), listing.start_line, budget)[0]
        part += _neighbours(graph, listing, positions)
        budget -= size(part)
        lines += [*[""] * bool(lines), *part]
    lines += [f"Cut: ask again for {first_of(left[:20], len(left))}."] * bool(left)
    return lines + _unlisted(listings)


def _numbered(path: str, source: Sequence[str], first: int, budget: int) -> tuple[list[str], int]:
    """The lines that fit, and the number of the last."""
    lines = [f"{number}\t{narrow(line)}" for number, line in enumerate(source, first)]
    count = fitting(lines, list, budget)
    last, end = first + count - 1, first + len(lines) - 1
    cut = [f'Cut: lines {first}-{last} of {first}-{end}; go on with file="{path}", start={last + 1}, end={end}.']
    return lines[:count] + cut * (last < end), last


def _neighbours(graph: Graph, listing: Listing, positions: bool) -> list[str]:
    symbol, lines = listing.symbol, []
    family = ("Overrides", "Overridden by") if symbol.kind in ("method", "function") else ("Bases", "Subtypes")
    for field, title in zip(("bases", "derived", "callers", "callees"), (*family, "Callers", "Callees"), strict=True):
        ids: tuple[str, ...] = getattr(listing, field)
        places = _call_lines(graph, symbol.id, field) if positions and ids and title.startswith("Call") else {}
        names = [
            each.removeprefix(f"{symbol.path}::") + places.get(each, "") + " (likely)" * (each in listing.unsure[field])
            for each in ids
        ]
        lines += [f"{title}: {first_of(names, listing.totals[field])}"] * bool(names)
    return lines


def _call_lines(graph: Graph, symbol: str, field: str) -> dict[str, str]:
    lines: dict[str, list[int]] = {}
    for edge in graph.callers(symbol) if field == "callers" else graph.callees(symbol):
        lines.setdefault(edge.source if field == "callers" else edge.target or "", []).append(edge.line)
    return {
        other: f" at {' '.join(map(str, own[:_MOST_POSITIONS]))}{' ...' * (len(own) > _MOST_POSITIONS)}"
        for other, own in lines.items()
    }


def _unlisted(listings: Answer[Listing]) -> list[str]:
    counts = {"possible callers": listings.possible, "unresolved sites of the same name": listings.unresolved}
    unlisted = ", ".join(f"{count:,} {what}" for what, count in counts.items() if count)
    lines = [f"Not listed: {unlisted}; see relationships with min_confidence=0."] * bool(unlisted)
    return lines + notes(listings.warnings)


def _outline(symbols: Answer[Symbol], start: int, end: int | None) -> list[str]:
    depths: dict[str | None, int] = {}
    rows = []
    for each in symbols:
        depth = depths[each.id] = depths.get(each.parent, -1) + 1
        span = f"{each.line}-{each.end_line}" if each.end_line > each.line else each.line
        if start <= each.line <= (end or each.line):
            rows.append((each.line, f"{' ' * depth}{span} {narrow(each.signature or f'{each.kind} {each.name}')}"))
    count = fitting(rows, lambda some: [text for _, text in some], _SOURCE_BUDGET)
    lines = [text for _, text in rows[:count]] or ["No symbols."]
    if count < len(rows):
        go_on = max(rows[count][0], start + 1)
        lines.append(f"Cut: {count:,} of {len(rows):,} symbols; go on with start={go_on}.")
    return lines + notes(symbols.warnings)


def _range(graph: Graph, file: str, inside: Answer[Symbol], start: int, end: int | None, positions: bool) -> list[str]:
    path = inside[0].path if inside else graph.symbol(f"{file}:1").path
    try:
        source = read_source(graph.root, path)
    except UnreadableError as error:
        raise EdgewiseError(f"{path} {error}") from error
    if start > source.line_count:
        raise UsageError(f"{path} has lines 1 to {source.line_count}, and no line {start}")
    end = min(end or source.line_count, source.line_count)
    lines, last = _numbered(path, source.lines[start - 1 : end], start, _SOURCE_BUDGET)
    seen = [
        each
        for each in inside
        if each.kind not in ("field", "constant", "variable")
        and each.line <= last
        and start <= (each.end_line if each.kind in ("function", "method") else each.line)
    ]
    if not seen:
        return [path, *lines, *notes(inside.warnings)]
    listings = graph.show(*(each.id for each in seen[: 2 * _MOST_SYMBOLS]), lines=1)
    blocks = [
        [f"{name_of(each.symbol.id)}:", *(f" {line}" for line in own)]
        if (own := _neighbours(graph, each, positions))
        else []
        for each in listings
    ]
    count = fitting(blocks, lambda some: [line for block in some for line in block], _NEIGHBOUR_BUDGET)
    lines += [line for block in blocks[:count] for line in block]
    if rest := [name_of(each.id) for each in seen[count:]]:
        lines.append(f"Cut: the callers and callees of {first_of(rest[:8], len(rest))}; read them as symbols.")
    return [path, *lines, *dict.fromkeys((*_unlisted(listings), *notes(inside.warnings)))]
