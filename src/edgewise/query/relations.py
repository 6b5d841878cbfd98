"""Who uses a symbol, what it uses, and what derives from it."""

from collections.abc import Sequence

from edgewise.errors import UsageError
from edgewise.model import Answer, Edge, Symbol
from edgewise.query.reader import Reader, counted, one_of

CALLS = ("call", "dispatch")
DERIVES = ("inherits", "implements", "overrides")
USES = (*CALLS, *DERIVES, "reference", "type_ref", "import")

_IS_CONSTRUCTOR = "contains(traits, 'constructor')"


def callers(reader: Reader, symbol: Symbol, min_confidence: float, limit: int | None) -> Answer[Edge]:
    return _incoming(reader, symbol, CALLS, min_confidence, limit)


def references(reader: Reader, symbol: Symbol, min_confidence: float, limit: int | None) -> Answer[Edge]:
    return _incoming(reader, symbol, USES, min_confidence, limit)


def callees(reader: Reader, symbol: Symbol, min_confidence: float, limit: int | None) -> Answer[Edge]:
    edges = reader.edges(f"source = ? AND {one_of('kind', CALLS)}", symbol.id, *CALLS)
    unknown = [edge for edge in edges if edge.outcome == "unresolved"]
    known = edges if min_confidence == 0 else [edge for edge in edges if edge.outcome != "unresolved"]
    warnings = _pending(len({(edge.line, edge.column) for edge in edges if edge.pending}))
    return _graded(reader, known, min_confidence, limit, len(unknown), warnings)


def implementations(reader: Reader, symbol: Symbol, min_confidence: float, limit: int | None) -> Answer[Edge]:
    """One edge for each subtype or override, however deep; its `source` is that subtype or override."""
    found: dict[str, Edge] = {}
    frontier, names = [symbol.id], {symbol.name}
    while frontier:
        edges = reader.edges(f"{one_of('kind', DERIVES)} AND target IN (SELECT unnest(?))", *DERIVES, frontier)
        frontier = []
        for edge in sorted(edges, key=lambda edge: -edge.confidence):
            known = found.get(edge.source)
            if edge.source != symbol.id and (known is None or known.confidence < min_confidence <= edge.confidence):
                found[edge.source] = edge
                names.add(edge.name)
                frontier += [edge.source] if edge.confidence >= min_confidence else []
    unresolved, pending = _open_sites(reader, sorted(names), DERIVES, [symbol.id, *found])
    ordered = sorted(found.values(), key=lambda edge: (edge.path, edge.line, edge.column))
    return _graded(reader, ordered, min_confidence, limit, unresolved, _pending(pending))


def called_as(reader: Reader, symbol: Symbol) -> list[Symbol]:
    """The targets of the calls that run a symbol: a class and its constructors stand for each other."""
    if symbol.kind != "method":
        return [symbol, *reader.symbols(f"parent = ? AND {_IS_CONSTRUCTOR}", symbol.id)]
    if not reader.symbols(f"id = ? AND {_IS_CONSTRUCTOR}", symbol.id):
        return [symbol]
    # Where a constructor has a fixed name, as `__init__` has, a subclass without its own inherits it.
    heirs = """id IN (
        WITH RECURSIVE heirs (id) AS (
            SELECT $1 UNION
            SELECT source FROM edge_rows e JOIN heirs ON e.target = heirs.id
            WHERE $3 AND kind = 'inherits' AND confidence >= 0.5
                AND source NOT IN (SELECT parent FROM symbol_rows WHERE name = $2 AND parent IS NOT NULL)
        ) FROM heirs)"""
    named_for_class = (symbol.parent or "").endswith((f".{symbol.name}", f":{symbol.name}"))
    return [symbol, *reader.symbols(heirs, symbol.parent, symbol.name, not named_for_class)]


def _incoming(
    reader: Reader, symbol: Symbol, kinds: Sequence[str], min_confidence: float, limit: int | None
) -> Answer[Edge]:
    targets = called_as(reader, symbol)
    ids = [target.id for target in targets]
    edges = reader.edges(f"{one_of('target', ids)} AND {one_of('kind', kinds)}", *ids, *kinds)
    edges = [edge for edge in edges if edge.target_path and (edge.target == symbol.id or edge.kind == "call")]
    unresolved, pending = _open_sites(reader, [symbol.name], kinds, ids)
    warnings = _pending(pending)
    if symbol.kind in ("field", "constant", "variable") and "reference" in kinds:
        warnings.append(f"reads and writes of a {symbol.kind} are not recorded; search the text for {symbol.name}")
    return _graded(reader, edges, min_confidence, limit, unresolved, warnings)


def _open_sites(reader: Reader, names: Sequence[str], kinds: Sequence[str], ids: Sequence[str]) -> tuple[int, int]:
    """How many sites of these names may mean the symbol without an edge to it, and how many await a server."""
    [(unresolved, pending)] = reader.rows(
        f"""SELECT count(*) FILTER (open AND NOT listed), count(*) FILTER (pending) FROM (
            SELECT bool_or(capped OR outcome = 'unresolved') AS open, bool_or(pending) AS pending,
                coalesce(bool_or(list_contains(?, target)), false) AS listed
            FROM edge_rows WHERE {one_of("name", names)} AND {one_of("kind", kinds)} GROUP BY path, line, "column")""",
        list(ids),
        *names,
        *kinds,
    )
    return unresolved, pending


def _pending(sites: int) -> list[str]:
    return [f"{counted(sites, 'site')} that could change this answer still await a language server"] if sites else []


def _graded(
    reader: Reader, edges: list[Edge], min_confidence: float, limit: int | None, unresolved: int, warnings: list[str]
) -> Answer[Edge]:
    if not 0 <= min_confidence <= 1:
        raise UsageError(f"the least confidence must be from 0 to 1, not {min_confidence}")
    shown = [edge for edge in edges if edge.confidence >= min_confidence]
    return reader.answer(shown, limit, warnings, possible=len(edges) - len(shown), unresolved=unresolved)
