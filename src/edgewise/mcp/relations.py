"""The tools that follow edges."""

from collections.abc import Sequence
from functools import partial
from itertools import groupby

from edgewise.errors import UsageError
from edgewise.graph import Graph
from edgewise.mcp.pages import footer, page
from edgewise.model import LIKELY
from edgewise.query.change.records import Change, Dependent, Impact
from edgewise.rendering.breaks import broken
from edgewise.rendering.doubts import notes
from edgewise.rendering.edges import heading, site_lines, sites_of, sought
from edgewise.rendering.voice import MODEL, by_file, marks, narrow
from edgewise.wording import first_of, name_of

_MOST_RESULTS = 200
_MOST_TESTS = 12


def relationships(
    graph: Graph,
    symbol: str,
    relation: str,
    to: str | None = None,
    kind: Sequence[str] = (),
    depth: int = 1,
    source: bool = False,
    min_confidence: float = LIKELY,
    offset: int = 0,
) -> list[str]:
    if (relation == "path") != (to is not None):
        raise UsageError("the relation path needs `to`, the symbol to reach, and no other relation takes it")
    if depth > 1 and relation not in ("callers", "callees"):
        raise UsageError("only callers and callees take a depth")
    if kind and relation != "references":
        raise UsageError("only references take a kind")
    limit = offset + _MOST_RESULTS
    # Under a limit, a tree and the callees drop edges from the middle, so their pages would not join up.
    if to is not None:
        answer = graph.path(symbol, to, min_confidence=min_confidence)
    elif relation == "callees":
        answer = graph.callees(symbol, depth=depth, min_confidence=min_confidence)
    elif relation == "callers":
        answer = graph.callers(symbol, depth=depth, min_confidence=min_confidence, limit=limit if depth == 1 else None)
    elif relation == "references":
        answer = graph.references(symbol, kind=kind, min_confidence=min_confidence, limit=limit)
    else:
        answer = graph.implementations(symbol, min_confidence=min_confidence, limit=limit)
    render = partial(site_lines, relation=relation, voice=MODEL, source=source)
    sites = page(sites_of(answer), answer.total, offset, "sites", render)
    return heading(answer, relation) + sites + footer(answer, sought(answer, relation, kind))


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
    return lines + ([] if offset else _verdict(answer, bool(diff), depth)) + footer(answer, "dependents")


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
