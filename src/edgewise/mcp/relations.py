"""The tools that follow edges."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

from edgewise.agents.wording import broken, by_file, marks
from edgewise.errors import UsageError
from edgewise.graph import Graph
from edgewise.mcp.pages import BUDGET, doubts, fitting, narrow, notes, page, size
from edgewise.model import LIKELY, Edge
from edgewise.query.change.records import Change, Dependent, Impact
from edgewise.query.reading.records import Overview
from edgewise.query.usage.records import Detail, Relations
from edgewise.wording import first_of, name_of

_MOST_RESULTS = 200
_MOST_TESTS = 12
_MOST_DEPENDENCIES = 3

Site = tuple[Edge, Detail]


def relationships(
    graph: Graph,
    symbol: str,
    relation: str,
    to: str | None = None,
    depth: int = 1,
    source: bool = False,
    min_confidence: float = LIKELY,
    offset: int = 0,
) -> list[str]:
    if (relation == "path") != (to is not None):
        raise UsageError("the relation path needs `to`, the symbol to reach, and no other relation takes it")
    if depth > 1 and relation not in ("callers", "callees"):
        raise UsageError("only callers and callees take a depth")
    answer: Relations
    if to is not None:
        answer = graph.path(symbol, to, min_confidence=min_confidence)
    elif depth > 1 or relation == "callees":
        # Under a limit these drop edges from the middle, so pages would not join up.
        answer = getattr(graph, relation)(symbol, depth=depth, min_confidence=min_confidence)
    else:
        answer = getattr(graph, relation)(symbol, min_confidence=min_confidence, limit=offset + _MOST_RESULTS)

    def other_end(edge: Edge) -> str:
        if relation == "path":
            return f"{name_of(edge.source)} -> {_target(edge)}"
        return _target(edge) if relation == "callees" else name_of(edge.source)

    def render(sites: Sequence[Site]) -> list[str]:
        if source or depth > 1 or relation == "path":
            return list(_site_by_site(sites, other_end, source, indent=depth > 1))
        return _compact(sites, other_end, kinds=relation != "implementations")

    sites = list(zip(answer, answer.details, strict=True))
    title = [f"{relation.capitalize()} {'from' if to else 'of'} {answer.subject}:"] * bool(sites)
    noun = relation if to else f"{relation} of {answer.subject}"
    return title + page(sites, answer.total, offset, "sites", render) + doubts(answer, noun)


def _target(edge: Edge) -> str:
    if edge.target_path:
        return (edge.target or "").removeprefix(f"{edge.path}::")
    return f"{edge.target or edge.name} [{'external' if edge.outcome == 'external' else 'unknown'}]"


def _marks(edge: Edge, detail: Detail, kinds: bool = True) -> str:
    kind = f"through {name_of(detail.through)}" if detail.through else edge.kind * (kinds and edge.kind != "call")
    return marks(1 if edge.outcome == "unresolved" else edge.confidence, kind)


def _compact(sites: Sequence[Site], other_end: Callable[[Edge], str], *, kinds: bool) -> list[str]:
    lines = defaultdict(list)
    for edge, detail in sites:
        lines[edge.path, other_end(edge), _marks(edge, detail, kinds)].append(str(edge.line))
    return by_file((path, f"{name} {' '.join(own)}{marked}") for (path, name, marked), own in lines.items())


def _site_by_site(sites: Sequence[Site], other_end: Callable[[Edge], str], source: bool, indent: bool) -> Iterator[str]:
    for edge, detail in sites:
        text = f" | {detail.text}" if source and detail.text else ""
        margin = " " * (detail.depth - 1) * indent
        yield f"{margin}{edge.path}:{edge.line} {other_end(edge)}{_marks(edge, detail)}{text}"


def impact(
    graph: Graph,
    symbol: str | None = None,
    diff: str | None = None,
    depth: int | None = None,
    min_confidence: float = LIKELY,
    offset: int = 0,
) -> list[str]:
    if (symbol is None) == (diff is None):
        raise UsageError('give either symbol, or diff with a revision: diff="HEAD" takes the uncommitted changes')
    answer = graph.impact(symbol, diff=diff, depth=depth, min_confidence=min_confidence, limit=offset + _MOST_RESULTS)
    if diff and not answer.changes and not answer.breaks:
        return ["No symbol changed.", *notes(answer.warnings)]
    # One offset runs through all the lists, the most pressing first.
    entries: list[tuple[str, str] | Dependent] = [
        *(("Breaks", broken(each)) for each in answer.breaks),
        *(("Cannot be judged", broken(each)) for each in answer.unjudged),
        *(("Changed", _change(each)) for each in sorted(answer.changes, key=lambda c: c.change in ("body", "added"))),
    ]
    lines = page(
        [*entries, *answer], len(entries) + answer.total, offset, "entries" if diff else "dependents", _effects
    )
    return lines + ([] if offset else _verdict(answer, bool(diff), depth)) + doubts(answer, "dependents")


def _change(change: Change) -> str:
    how = {"renamed": f", was {change.old_id}", "signature": f", now {change.signature}"}.get(change.change, "")
    return narrow(f"{change.id}: {change.change}{how}")


def _effects(entries: Sequence[tuple[str, str] | Dependent]) -> list[str]:
    lines = []
    for title, group in groupby(entries, lambda e: f"Distance {e.distance}" if isinstance(e, Dependent) else e[0]):
        own = list(group)
        lines += [f"{title}:", *(each[1] for each in own if not isinstance(each, Dependent))]
        lines += by_file(
            (
                each.path,
                name_of(each.id) + marks(each.confidence, each.relation * (each.relation not in ("call", "import"))),
            )
            for each in own
            if isinstance(each, Dependent)
        )
    return lines


def _verdict(answer: Impact, diff: bool, depth: int | None) -> list[str]:
    lines = ["Found no break in the number of arguments, their keywords, or names."] * (diff and not answer.breaks)
    lines += [f"{answer.possible_breaks:,} possible breaks; min_confidence=0 lists them."] * bool(
        answer.possible_breaks
    )
    if answer.tests:
        rest = "; `edgewise impact --tests` lists all" * (len(answer.tests) > _MOST_TESTS)
        return [*lines, f"Test files: {first_of(answer.tests[:_MOST_TESTS], len(answer.tests))}{rest}"]
    return lines + [f"Found no test that reaches this{' within this depth' * bool(depth)}."] * bool(answer.total)


def overview(graph: Graph, path: str | None = None, limit: int = 10) -> list[str]:
    answer = graph.overview(path=path, limit=limit)
    most = fitting(range(limit), lambda some: list(_overview(answer, len(some))), BUDGET)
    lines = list(_overview(answer, most))
    if most < limit and size(lines) < size(_overview(answer, limit)):
        lines.append(f"Cut: {most} entries of each list; narrow with path.")
    return lines + notes(answer.warnings)


def _overview(answer: Overview, most: int) -> Iterator[str]:
    def count(total: int) -> str:
        return f" ({most} of {total:,}; raise limit for more)" if total > most else ""

    totals = answer.totals
    languages = ", ".join(f"{name} {files:,}" for name, files in answer.languages.items()) or "none"
    yield f"{totals['files']:,} files ({languages}), {totals['test_files']:,} of tests; {totals['symbols']:,} symbols"
    if len(answer.packages) > 1:
        yield f"Packages{count(totals['packages'])}, with files -> those most used:"
        for package in answer.packages[:most]:
            uses = first_of(list(package.depends_on)[:_MOST_DEPENDENCIES], len(package.depends_on))
            yield f"{package.path} {package.files:,}{' -> ' * bool(uses)}{uses}"
    if answer.cycles:
        cycles = "; ".join(first_of(cycle[: max(2, most)], len(cycle)) for cycle in answer.cycles[:most])
        yield f"Cycles{count(totals['cycles'])}: {cycles}"
    if answer.entry_points:
        yield f"Entry points: {first_of(answer.entry_points[:most], totals['entry_points'])}"
    if answer:
        yield f"Hubs{count(answer.total)}, with the other files that use them:"
        yield from (f"{hub.id} {hub.files:,}" for hub in answer[:most])
