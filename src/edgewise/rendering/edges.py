"""The answers of `callers`, `callees`, `references`, `implementations` and `path`, each named by its `relation`."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from edgewise.model import Edge
from edgewise.query.usage.records import Detail, Relations
from edgewise.rendering.voice import Voice, by_file, grade, marks, target_of
from edgewise.wording import name_of

Site = tuple[Edge, Detail]


def sites_of(answer: Relations) -> list[Site]:
    return list(zip(answer, answer.details, strict=True))


def heading(answer: Relations, relation: str) -> list[str]:
    return [f"{relation.capitalize()} {'from' if relation == 'path' else 'of'} {answer.subject}:"] if answer else []


def sought(answer: Relations, relation: str, kinds: Sequence[str] = ()) -> str:
    """What an empty answer denies."""
    if relation == "path":
        return "path"
    return f"{relation} of {answer.subject}" + (f" of the kind {' or '.join(kinds)}" if kinds else "")


def site_lines(sites: Sequence[Site], relation: str, voice: Voice, *, source: bool = True) -> list[str]:
    """A terse list without `source` gives each file once, unless its order matters."""
    is_tree = relation != "path" and any(detail.depth > 1 for _, detail in sites)
    if not voice.terse:
        return list(_in_full(sites, relation))
    if source or is_tree or relation == "path":
        return list(_one_line_each(sites, relation, source))
    lines = defaultdict(list)
    for edge, detail in sites:
        lines[edge.path, _other_end(edge, relation, voice.terse), _marks(edge, detail, relation)].append(str(edge.line))
    return by_file((path, f"{name} {' '.join(own)}{marked}") for (path, name, marked), own in lines.items())


def _in_full(sites: Sequence[Site], relation: str) -> Iterator[str]:
    """Two lines for each site: where it is and what it joins, and its source."""
    previous = None
    for edge, detail in sites:
        indent = "    " * _level(detail, relation)
        how = ", ".join(filter(None, (_kind(edge, detail), grade(edge))))
        joined = f"{_other_end(edge, relation, terse=False)}  [{how}]"
        site = edge.path, edge.line, edge.column, detail.depth
        if site == previous:
            yield f"{indent}  or {joined}" if edge.kind != "write" else f"{indent}  and {joined}"
        else:
            yield f"{indent}{edge.path}:{edge.line}:{edge.column}  {joined}"
            if detail.text:
                yield f"{indent}  | {detail.text}"
        if detail.folded:
            yield f"{indent}  or {detail.folded:,} more overrides"
        previous = site


def _one_line_each(sites: Sequence[Site], relation: str, source: bool) -> Iterator[str]:
    for edge, detail in sites:
        text = f" | {detail.text}" if source and detail.text else ""
        joined = _other_end(edge, relation, terse=True) + _marks(edge, detail, relation)
        yield f"{' ' * _level(detail, relation)}{edge.path}:{edge.line} {joined}{text}"


def _level(detail: Detail, relation: str) -> int:
    return 0 if relation == "path" else detail.depth - 1


def _other_end(edge: Edge, relation: str, terse: bool) -> str:
    target = target_of(edge).removeprefix(f"{edge.path}::") if terse else target_of(edge)
    if relation == "path":
        return f"{name_of(edge.source)} -> {target}"
    return target if relation == "callees" else name_of(edge.source)


def _kind(edge: Edge, detail: Detail) -> str:
    if detail.through:
        return f"through {name_of(detail.through)}"
    return "" if edge.kind == "call" else edge.kind


def _marks(edge: Edge, detail: Detail, relation: str) -> str:
    kind = "" if relation == "implementations" else _kind(edge, detail)
    if edge.outcome == "unresolved":
        return marks(1, kind, "" if relation == "callees" else "unresolved")
    return marks(edge.confidence, kind)
