"""The questions that start from a place in a file: what is named here, and who calls what is defined here?"""

from collections import defaultdict

from edgewise.model import LIKELY, Answer, Symbol
from edgewise.query.denials.blindspots import caveats
from edgewise.query.hierarchy import VALUES
from edgewise.query.naming import Place
from edgewise.query.reader import Reader
from edgewise.query.sources import Sources
from edgewise.query.usage.records import Called, Doubted, Meaning
from edgewise.query.usage.relations import CALLS, awaiting, doubted, incoming, position
from edgewise.wording import name_of


def meanings(reader: Reader, place: Place) -> Answer[Meaning]:
    """Of two names that touch at the column, the later is meant."""

    def is_here(line: int, column: int, name: str) -> bool:
        return line == place.line and (place.column is None or column <= place.column <= column + len(name))

    defined = [each for each in reader.symbols_by("path", [place.path]) if each.parent]
    defined = [each for each in defined if is_here(each.line, each.column, each.name)]
    edges = reader.edges("path = ? AND line = ? AND target_path IS NOT NULL AND kind != 'dispatch'", *place[:2])
    edges = [edge for edge in edges if is_here(edge.line, edge.column, edge.name)]
    if place.column is not None:
        last = max([0, *(each.column for each in defined), *(edge.column for edge in edges)])
        defined = [each for each in defined if each.column == last]
        edges = [edge for edge in edges if edge.column == last]
    # An `overrides` edge stands at a method's own name, and there the method is meant.
    if defined:
        return reader.answer([Meaning(symbol, 1.0) for symbol in defined], None)
    surest = {edge.target or "": edge.confidence for edge in sorted(edges, key=lambda edge: edge.confidence)}
    return reader.answer([Meaning(each, surest[each.id]) for each in reader.symbols_by("id", surest)], None)


def called_in(reader: Reader, path: str, first: int, last: int | None) -> Doubted[Called]:
    """The symbols in some lines that other files call, the most called first."""
    entries = [entry for entry in reader.entries_by("path", [path]) if entry.symbol.parent]
    end = max((entry.symbol.end_line for entry in entries), default=0)
    last = end if last is None else last
    symbols = [
        entry.symbol
        for entry in entries
        if entry.start_line <= last
        and first <= _last_telling_line(entry.symbol)
        and entry.symbol.kind not in VALUES
        and "local" not in entry.traits
    ]
    warnings = []
    if Sources(reader).lines(path) is None:
        warnings.append(f"{path} has changed since it was indexed")
        # The lines may hold other symbols by now.
        symbols = symbols if first == 1 and last >= end else []
    found = incoming(reader, symbols, CALLS)
    ids = {symbol.id for symbol in symbols}
    constructors = {each.symbol.id for each in entries if "constructor" in each.traits and each.symbol.parent in ids}
    results, faint = [], set()
    for symbol in symbols:
        callers: dict[str, float] = defaultdict(float)
        for edge in (edge for edge in found.edges[symbol.id] if edge.path != path):
            if edge.confidence >= LIKELY:
                callers[edge.source] = max(callers[edge.source], edge.confidence)
            else:
                faint.add(position(edge))
        if callers and symbol.id not in constructors:
            results.append(Called(symbol.id, dict(sorted(callers.items(), key=lambda item: -round(item[1], 1)))))
    results.sort(key=lambda each: -len(each.callers))
    called = [each.id for each in results]
    for identifier, notes in caveats(reader, called, used=set(called)).items():
        warnings += [f"{name_of(identifier)}: {note}" for note in notes]
    warnings += awaiting(found.pending)
    return Doubted(
        results=tuple(results), total=len(results), warnings=tuple(warnings), **doubted(faint, found.unresolved)
    )


def _last_telling_line(symbol: Symbol) -> int:
    """A class counts as read only with its head, and a function with any of its lines."""
    return symbol.end_line if symbol.kind in ("function", "method") else symbol.line
