"""The answer of `explore`. It is the same for people and models."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from edgewise.query.exploring.records import Exploration, Link, Passage
from edgewise.rendering.symbols import route_line
from edgewise.rendering.voice import clean, marks, shortened, size
from edgewise.wording import name_of

_LONGEST_SIGNATURE = 110


def exploration_lines(answer: Exploration, budget: int | None) -> list[str]:
    """What does not fit in the budget is left off from the end: first related symbols, then source."""
    if not answer:
        return ["No symbol matches these words; a search of the text also covers templates and docs."]
    passages, related = len(answer), len(answer.related)
    while True:
        lines = [clean(line) for line in _lines(answer, answer[:passages], related)]
        if not budget or size(lines) <= budget or not (passages or related):
            return lines
        if related:
            related -= 1
        else:
            passages -= 1


def _lines(answer: Exploration, passages: Sequence[Passage], related: int) -> Iterator[str]:
    shown = {passage.symbol.id for passage in passages}
    routes = []
    for route in answer.routes:
        reached = [each for each in answer.reached[route.handler or ""] if each in shown]
        onward = ", ".join(name_of(each) for each in reached if each != route.handler)
        if reached:
            routes.append(route_line(route) + (f" -> {onward}" if onward else ""))
    if routes:
        yield "Routes:"
        yield from routes
    if links := [link for link in answer.links if link.source in shown and link.target in shown]:
        yield "How they call each other:"
        yield from _link_lines(links)
    for passage in passages:
        yield ""
        yield from _passage_lines(passage)
    if related:
        yield ""
        yield "Also related:"
        for each in answer.related[:related]:
            yield f"{each.id} {each.line}: {shortened(each.signature or each.kind, _LONGEST_SIGNATURE)}"


def _link_lines(links: Sequence[Link]) -> Iterator[str]:
    targets = defaultdict(list)
    for link in links:
        how = f"through {name_of(link.through)}" if link.through else "" if link.kind == "call" else link.kind
        targets[link.source].append(name_of(link.target) + marks(link.confidence, how))
    for source, own in targets.items():
        yield f"{name_of(source)} -> {', '.join(own)}"


def _passage_lines(passage: Passage) -> Iterator[str]:
    symbol = passage.symbol
    yield f"## {symbol.id} ({symbol.kind}, lines {passage.start_line}-{symbol.end_line})"
    following = passage.start_line
    for excerpt in passage.excerpts:
        if excerpt.start_line > following:
            yield f"... to line {excerpt.start_line}"
        lines = excerpt.source.split("\n")
        yield from lines
        following = excerpt.start_line + len(lines)
    if following <= symbol.end_line:
        yield "..."
