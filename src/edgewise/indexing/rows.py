"""One file's rows in the published tables: its binding, joined with a server's answers and what frameworks add."""

from collections.abc import Iterable
from functools import lru_cache

import msgspec
from arro3.core import RecordBatch

from edgewise.binding.sites import Bound, Verdict
from edgewise.binding.wiring import CUT_SHORT, Inline, Link, Wiring
from edgewise.resolution.confidence import calibration
from edgewise.resolution.verdicts import Ruling, Rulings
from edgewise.store.batches import Row, batch_of
from edgewise.store.cache import Cache
from edgewise.store.records import FileState, Place
from edgewise.syntax.facts import Decorator, Definition, path_of

_NO_ARGUMENTS = None, None, None


class RowOptions(msgspec.Struct, frozen=True):
    """`servers` names the server of each language that has one, and `everything` says that all sites go to it."""

    servers: dict[str, str] = {}
    everything: bool = False


class RowMaker:
    def __init__(self, cache: Cache, options: RowOptions) -> None:
        self._cache = cache
        self._options = options
        self._rulings = Rulings(cache)
        self._qualified_names = lru_cache(1024)(self._read_qualified_names)

    def batches(self, paths: Iterable[str]) -> dict[str, RecordBatch]:
        """The rows of some files by table. A file that is gone or skipped has none."""
        tables: dict[str, list[Row]] = {}
        for file in map(self._cache.file, paths):
            for table, rows in self.rows(file).items() if file and not file.skipped else ():
                tables.setdefault(table, []).extend(rows)
        return {table: batch_of(table, rows) for table, rows in tables.items() if rows}

    def rows(self, file: FileState) -> dict[str, list[Row]]:
        """By table."""
        path = file.path
        bound, wiring = self._cache.bound(path), self._cache.wiring(path)
        server = self._options.servers.get(file.language)
        rulings = list(self._rulings.of(file, bound.sites, server, self._options.everything))
        return {
            "file_rows": [(path, file.language, file.lines, file.content.hex(), _problem(file, wiring))],
            "symbol_rows": self._symbol_rows(file, bound, wiring, rulings),
            "edge_rows": _edge_rows(file, bound, wiring, rulings),
            "shadow_rows": [(path, *pair) for pair in bound.shadows],
            "route_rows": [
                (route.method, route.pattern, route.handler, path, route.line, route.framework, route.confidence)
                for route in wiring.routes
            ],
        }

    def _symbol_rows(self, file: FileState, bound: Bound, wiring: Wiring, rulings: list[Ruling]) -> list[Row]:
        definitions = [*self._cache.definitions(file.path), *(inline.definition for inline in wiring.inlines)]
        entries = {*bound.entries, *wiring.entries}
        tests = _tests(definitions)
        verdicts = _verdicts_at({(d.line, d.column) for each in definitions for d in each.decorators}, rulings)
        return [
            (
                d.id,
                d.name,
                _qualified_name(d, bound.qualifier),
                d.kind,
                file.language,
                file.path,
                d.line,
                d.column,
                d.end_line,
                bound.parents.get(d.id) or bound.merged.get(d.parent or "", d.parent),
                d.signature,
                d.doc or bound.docs.get(d.id),
                [self._decorator_name(each, verdicts.get((each.line, each.column))) for each in d.decorators],
                d.id in tests,
                d.start_line,
                None if d.parameters is None else msgspec.json.encode(d.parameters).decode(),
                ",".join((*d.traits, "entry") if d.id in entries and "entry" not in d.traits else d.traits),
            )
            for d in definitions
            if d.id not in bound.merged
        ]

    def _decorator_name(self, decorator: Decorator, verdict: Verdict | None) -> str:
        if verdict is None or not verdict.targets or verdict.outcome == "ambiguous":
            return decorator.written
        target = verdict.targets[0]
        if verdict.outcome != "resolved":
            return target
        return self._qualified_names(path_of(target)).get(target, decorator.written)

    def _read_qualified_names(self, path: str) -> dict[str, str]:
        qualifier = self._cache.qualifier(path)
        return {each.id: _qualified_name(each, qualifier) for each in self._cache.definitions(path)}


def _problem(file: FileState, wiring: Wiring) -> str | None:
    if file.unbindable:
        return f"its edges are missing: {file.unbindable}"
    if wiring.is_cut_short:
        return CUT_SHORT
    return f"syntax error at line {file.error_line}" if file.error_line else None


def _qualified_name(definition: Definition, qualifier: str) -> str:
    if definition.parent:
        return qualifier + definition.qualified_name
    return qualifier.rstrip(".:/\\") or definition.name


def _tests(definitions: list[Definition]) -> set[str]:
    """The tests, and all that lies in a test or in a file of tests. A parent comes before its children."""
    tests: set[str] = set()
    for definition in definitions:
        if "test" in definition.traits or definition.parent in tests:
            tests.add(definition.id)
    return tests


def _verdicts_at(places: set[Place], rulings: list[Ruling]) -> dict[Place, Verdict]:
    verdicts: dict[Place, Verdict] = {}
    for site, verdict, _, _ in rulings if places else ():
        if (site.line, site.column) in places and site.kind != "dispatch":
            verdicts.setdefault((site.line, site.column), verdict)
    return verdicts


def _edge_rows(file: FileState, bound: Bound, wiring: Wiring, rulings: list[Ruling]) -> list[Row]:
    rows: list[Row] = []
    path, table, merged, links = file.path, calibration(file.language), bound.merged, wiring.links
    inlines = sorted(wiring.inlines, key=lambda inline: inline.start)
    if links:
        rulings, links = _with_links(rulings, links)
    for site, verdict, stage, pending in rulings:
        kind, outcome, given = site.kind, verdict.outcome, site.arguments
        source = _owner(site.source, (site.line, site.column), inlines) if inlines else site.source
        source = merged.get(source, source) if merged else source
        count, keywords, spread = (given.count, ",".join(given.keywords), given.spread) if given else _NO_ARGUMENTS
        receiver = (site.receiver or "") if site.virtual and outcome in ("resolved", "ambiguous") else None
        resolution = "type_resolved" if stage == "server" else "syntactic"
        for target, confidence in zip(verdict.targets or (None,), table.confidences(kind, verdict, stage), strict=True):
            # Spelled out, as this runs for every edge.
            rows.append((
                kind, path, site.line, site.column, site.name, source, target, outcome, pending, resolution,
                confidence, verdict.evidence, count, keywords, spread, verdict.capped, receiver,
            ))  # fmt: skip
    for link in links:
        source = _owner(link.source, (link.line, link.column), inlines)
        rows.append((
            link.kind, path, link.line, link.column, link.name, merged.get(source, source), link.target, link.outcome,
            False, "syntactic", link.confidence, link.evidence, *_NO_ARGUMENTS, False, None,
        ))  # fmt: skip
    return rows


def _with_links(rulings: list[Ruling], links: list[Link]) -> tuple[list[Ruling], list[Link]]:
    """The rulings that no link replaces, and the links that do not repeat a server's answer."""
    replaced = {(link.kind, link.line, link.column) for link in links if link.replaces}
    kept: list[Ruling] = []
    answered: set[tuple[str, int, int, str | None]] = set()
    for ruling in rulings:
        site, verdict, stage, _ = ruling
        if (site.kind, site.line, site.column) not in replaced:
            kept.append(ruling)
        elif stage == "server" and verdict.in_project:
            kept.append(ruling)
            answered.update((site.kind, site.line, site.column, target) for target in verdict.targets)
    return kept, [link for link in links if (link.kind, link.line, link.column, link.target) not in answered]


def _owner(source: str, place: Place, inlines: Iterable[Inline]) -> str:
    """The innermost inline handler of `source` around a place, or `source` itself. Outer handlers come first."""
    owner = source
    for inline in inlines:
        if inline.start <= place <= inline.end and inline.definition.parent in (source, owner):
            owner = inline.definition.id
    return owner
