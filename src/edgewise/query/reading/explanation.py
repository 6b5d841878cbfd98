"""What the sites at a place refer to, and why."""

import contextlib

from edgewise.indexing.snapshot import Snapshot
from edgewise.indexing.updater import goal_of
from edgewise.languages.catalog import implementation
from edgewise.lsp.servers import second_opinions
from edgewise.model import SURE, Edge, Explanation
from edgewise.query.naming import Place
from edgewise.query.reader import Reader
from edgewise.store.directory import IndexDirectory
from edgewise.wording import counted


def explain(reader: Reader, place: Place) -> Explanation:
    edges = reader.edges("path = ? AND line = ?", place.path, place.line)
    warnings = list(reader.warnings)
    if reader.pointer.layer == 2 and any(edge.kind == "call" and edge.confidence < SURE for edge in edges):
        edges = _reconsidered(reader, place, edges, warnings)
    if place.column is not None:
        edges = [edge for edge in edges if 0 <= place.column - edge.column < len(edge.name)]
    [(language,)] = reader.rows("SELECT language FROM file_rows WHERE path = ?", place.path)
    query = """SELECT "column", argument_count, keywords, spread FROM edge_rows
        WHERE path = ? AND line = ? AND argument_count IS NOT NULL"""
    passed = {column: _passes(*arguments) for column, *arguments in reader.rows(query, place.path, place.line)}
    reasons = [_reason(edge, language) + (passed.get(edge.column, "") if edge.kind == "call" else "") for edge in edges]
    return Explanation(results=tuple(edges), total=len(edges), warnings=tuple(warnings), reasons=tuple(reasons))


def _reconsidered(reader: Reader, place: Place, edges: list[Edge], warnings: list[str]) -> list[Edge]:
    """The edges, with a second opinion in place of those that are still open."""
    from edgewise.indexing.layer2 import second_opinion
    from edgewise.resolution.confidence import calibration
    from edgewise.store.cache import DAMAGE, Cache

    directory = IndexDirectory(reader.root)
    [(language, content)] = reader.rows("SELECT language, content FROM file_rows WHERE path = ?", place.path)
    if language not in second_opinions() or not directory.cache.is_file():
        return edges
    with contextlib.suppress(*DAMAGE), contextlib.closing(Cache(directory.cache)) as cache:
        snapshot = Snapshot(directory, goal_of(reader.pointer))
        for site, verdict, stage, _ in second_opinion(snapshot, cache, place.path, content, place.line, warnings):
            old = [edge for edge in edges if edge.column == site.column and edge.kind == "call"]
            confidences = calibration(language).confidences("call", verdict, stage)
            edges = [e for e in edges if e not in old and (e.column != site.column or e.evidence != "override")]
            for target, confidence in zip(verdict.targets or (None,), confidences, strict=True):
                found = reader.symbols_by("id", [target] if target else [])
                path, line = (found[0].path, found[0].line) if found else (None, None)
                judged = target, path, line, verdict.outcome, False, "type_resolved", confidence, verdict.evidence
                edges.append(Edge("call", place.path, site.line, site.column, site.name, site.source, *judged))
    return sorted(edges, key=lambda edge: (edge.column, edge.kind))


def _reason(edge: Edge, language: str) -> str:
    rule = implementation(language).rules.get(edge.evidence)
    if edge.kind == "dispatch" and edge.evidence == "override":
        reason = "it overrides the call's static target in a type that the receiver can have"
    elif edge.resolution == "observed":
        reason = "a recorded run called it here"
    elif edge.resolution == "type_resolved" and not rule:
        named = "a value, and no function" if edge.outcome == "unresolved" else "this definition"
        reason = f"{edge.evidence} worked out the types and named {named}"
    else:
        reason = rule.reason if rule else f"the model of {edge.evidence} says that the framework runs or names it here"
    return f"{reason}; a language server has yet to check it" if edge.pending else reason


def _passes(count: int, keywords: str, spread: bool) -> str:
    parts = [counted(count, "positional argument"), *(f"{keyword}=" for keyword in keywords.split(",") if keyword)]
    return f"; the call passes {', '.join(parts)}{' and a spread' if spread else ''}"
