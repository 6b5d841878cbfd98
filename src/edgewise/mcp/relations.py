"""The tools that follow edges."""

from collections.abc import Sequence
from functools import partial

from edgewise.errors import UsageError
from edgewise.graph import Graph
from edgewise.mcp.pages import footer, page
from edgewise.model import LIKELY
from edgewise.rendering.doubts import notes
from edgewise.rendering.edges import heading, site_lines, sites_of, sought
from edgewise.rendering.impact import entries, entry_lines, left_out, verdict
from edgewise.rendering.voice import MODEL

_MOST_RESULTS = 200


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
    # One offset runs through all the lists.
    listed, of_diff = entries(answer), diff is not None
    total = len(listed) - len(answer) + answer.total
    lines = page(listed, total, offset, "entries" if of_diff else "dependents", partial(entry_lines, voice=MODEL))
    if not offset:
        lines += verdict(answer, MODEL, of_diff=of_diff)
    return lines + left_out(answer, MODEL, of_diff=of_diff) + notes(answer.warnings)
