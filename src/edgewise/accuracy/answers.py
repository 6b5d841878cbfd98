"""What users are told, against a run: the edges of the calls that ran, the choice of tests, and denials."""

from collections import defaultdict
from collections.abc import Sequence

from edgewise.accuracy.report import AnswerScore
from edgewise.accuracy.scoring import ratio
from edgewise.accuracy.trace import Function, Ran
from edgewise.model import LIKELY, Symbol
from edgewise.query.change.selection.choosing import Changed, chooser
from edgewise.query.denials.blindspots import caveats
from edgewise.query.hierarchy import Hierarchy
from edgewise.query.reader import Reader
from edgewise.query.usage.unused import unused
from edgewise.query.usage.users import callers

# A function that is wrapped, or assigned, may have its name a few lines from where a run places it.
_MOST_LINES_APART = 3


def score_answers(reader: Reader, ran: Sequence[Ran], least: float, samples: int) -> AnswerScore:
    """Only the project's own functions count, not its tests'. `samples` is the number of misses to name."""
    symbols = _symbols(reader, {each for line in ran for each in (line.called, *line.callers)})
    pairs = {
        (symbols[caller].id, symbols[line.called].id)
        for line in ran
        for caller in line.callers
        if line.called in symbols and caller in symbols
    }
    missed = _without_edges(reader, pairs, least)
    called = {callee for _, callee in pairs}
    by_id = {symbol.id: symbol for symbol in symbols.values()}
    likely = {target for _, target in _edges(reader, LIKELY)}
    denied = [id for id in sorted(called - likely) if _is_denied(reader, by_id[id])]
    needed: dict[str, set[str]] = defaultdict(set)
    for line in ran:
        if line.tests and line.called in symbols:
            needed[symbols[line.called].id].update(line.tests)
    tests = {test for line in ran for test in line.tests}
    chosen = {id: files & tests for id, files in _choices(reader, sorted(needed)).items()}
    unsafe = [f"{id}: {min(needed[id] - chosen[id])}" for id in chosen if not needed[id] <= chosen[id]]
    listed = {each.id for each in unused(reader, "true", False, None, None)}
    alive = sorted(id for id in {*needed, *called} if not listed.isdisjoint((id, by_id[id].parent)))
    return AnswerScore(
        calls=len(pairs),
        calls_found=len(pairs) - len(missed),
        called=len(called),
        denied=len(denied),
        tested=len(needed),
        safe=len(needed) - len(unsafe),
        test_files=len(tests),
        chosen=ratio(sum(map(len, chosen.values())), len(needed) * len(tests)),
        ideal=ratio(sum(map(len, needed.values())), len(needed) * len(tests)),
        unused=len(alive),
        missed_calls=tuple(f"{caller} -> {callee}" for caller, callee in missed[:samples]),
        false_denials=tuple(denied[:samples]),
        unsafe_choices=tuple(unsafe[:samples]),
        false_unused=tuple(alive[:samples]),
    )


def _symbols(reader: Reader, functions: set[Function]) -> dict[Function, Symbol]:
    by_name = defaultdict(list)
    for symbol in reader.symbols("kind IN ('function', 'method') AND NOT test"):
        by_name[symbol.path, symbol.name].append(symbol)
    found = {}
    for function in functions:
        # Overload signatures come before the body, and are one symbol with it.
        near = [
            symbol
            for symbol in by_name[function.path, function.name]
            if symbol.line - _MOST_LINES_APART <= function.line <= symbol.end_line
        ]
        if near:
            found[function] = min(near, key=lambda symbol: abs(symbol.line - function.line))
    return found


def _edges(reader: Reader, least: float) -> set[tuple[str, str]]:
    """Edges that came from a run are left out, as they would be measured against themselves."""
    query = """SELECT DISTINCT source, target FROM all_edge_rows
        WHERE kind IN ('call', 'dispatch') AND resolution != 'observed' AND confidence >= ?"""
    return {(source, target) for source, target in reader.rows(query, least)}


def _without_edges(reader: Reader, pairs: set[tuple[str, str]], least: float) -> list[tuple[str, str]]:
    """A call of a class counts for the constructor that it runs."""
    edges, hierarchy = _edges(reader, least), reader.kept(Hierarchy)
    return [
        (caller, callee)
        for caller, callee in sorted(pairs - edges)
        if not any((caller, other) in edges for other in hierarchy.called_as(callee))
    ]


def _is_denied(reader: Reader, symbol: Symbol) -> bool:
    answer = callers(reader, symbol, LIKELY, 1)
    return not (answer.total or answer.possible or answer.unresolved or answer.warnings)


def _choices(reader: Reader, ids: list[str]) -> dict[str, set[str]]:
    """As `impact` chooses for each. A caveat has a say only where nothing would be chosen."""
    choose = chooser(reader).choose
    choices = {id: set(choose(Changed([id])).files) for id in ids}
    for id, notes in caveats(reader, [id for id in ids if not choices[id]]).items():
        if notes:
            choices[id] = set(choose(Changed([id], doubted=[id])).files)
    return choices
