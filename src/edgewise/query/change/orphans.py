"""The sites whose target a change took away.

The new graph has only their names. So where some site may be one, the earlier version of the files around it is
indexed, and says what the site was bound to.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from edgewise.indexing.snapshot import Goal
from edgewise.indexing.updater import goal_of
from edgewise.languages.catalog import family_of, language_of
from edgewise.model import LIKELY, Edge
from edgewise.query.change.breaks import break_at
from edgewise.query.change.changes import Diff
from edgewise.query.change.overrides import lost_overrides, unlinked_methods
from edgewise.query.change.records import Break
from edgewise.query.change.versions import earlier_part, indexed, installed_beside
from edgewise.query.denials.mentions import Form, mentions
from edgewise.query.hierarchy import VALUES
from edgewise.query.reader import Reader, among
from edgewise.query.sources import Owners, Sources
from edgewise.query.texts import code_texts
from edgewise.query.usage.arguments import passed
from edgewise.query.usage.relations import Position, position
from edgewise.syntax.facts import Definition, path_of
from edgewise.wording import first_few

_MEMBER_MARKS = (".", "->", "::")
_UNCHECKED_FORMS = (Form.TEXT, Form.UNPARSED, Form.EXPORT_LIST, Form.BARE_NAME)


class _Mention(NamedTuple):
    """A place in the text that has the name of a symbol which is gone. `is_member` says that it follows a dot."""

    path: str
    line: int
    column: int
    name: str
    is_member: bool


class Orphans:
    """`unjudged` are the places that still have the name of a value which is gone, and never had an edge.

    Only with `may_ask` are servers started for the earlier version.
    """

    def __init__(self, reader: Reader, diff: Diff, sources: Sources, *, may_ask: bool = False) -> None:
        self._reader, self._diff, self._sources = reader, diff, sources
        self.breaks: list[Break] = []
        self.unjudged: list[Break] = []
        self._gone = {each.id: each for each in diff.gone}
        # A binder may choose by the arguments, so a function whose parameters changed is lost to calls that do not fit.
        reshaped = [diff.new[change.id].definition for change in diff.changes if change.change == "signature"]
        moved = {old for old, new in diff.successor.items() if old != new}
        self._lost = self._gone.keys() | moved | {diff.predecessor[each.id] for each in reshaped}
        names = {diff.old[each].definition.name for each in self._gone.keys() | moved}
        bound, suspects = self._sites(among("name", names))
        suspects += self._misfitting(reshaped)
        named = [each for each in self._mentions() if each[:3] not in bound]
        methods = unlinked_methods(reader, diff)
        paths = {edge.path for edge in suspects} | {each.path for each in named} | set(map(path_of, methods))
        if not paths:
            return
        old_edges = self._earlier_edges(paths, names, methods, Goal(1))
        members: list[Edge | _Mention] = [*suspects, *(each for each in named if each.is_member)]
        if may_ask and reader.pointer.layer == 2 and self._leaves_open(old_edges, members):
            old_edges = self._earlier_edges(paths, names, methods, Goal(2, servers=goal_of(reader.pointer).servers))
        uses = [edge for edge in old_edges if edge.kind != "overrides" and edge.target in self._lost]
        _, unbound = self._sites(f"{among('path', paths)} AND {among('name', (edge.name for edge in uses))}")
        self._earlier = _Earlier(diff, uses)
        self._judge_sites(unbound)
        self._judge_mentions(named, {position(edge) for edge in old_edges}, set(map(position, unbound)))
        self.breaks += lost_overrides(reader, diff, [edge for edge in old_edges if edge.kind == "overrides"])
        # Any other open site of the name is a possible break.
        by_name = {each.name: each.id for each in diff.gone if each.kind not in VALUES}
        for site in suspects:
            if site.name in by_name and site.kind not in ("reference", "read", "write"):
                self.breaks.append(break_at(site, by_name[site.name], diff.fate(by_name[site.name]), 0))

    def _misfitting(self, reshaped: list[Definition]) -> list[Edge]:
        """The calls without a target that have the name of one of these, and do not fit it."""
        _, unbound = self._sites(f"kind = 'call' AND {among('name', (each.name for each in reshaped))}")
        arguments = passed(self._reader, (edge.path for edge in unbound), (edge.name for edge in unbound))
        return [
            edge
            for edge in unbound
            if (call := arguments.get(position(edge)))
            and any(e.name == edge.name and e.parameters is not None and call.misfit(e.parameters) for e in reshaped)
        ]

    def _leaves_open(self, old_edges: list[Edge], sites: Iterable[Edge | _Mention]) -> bool:
        """Whether the earlier edges fail to say what one of these meant, though it names a member that is gone."""
        members = {each.name for each in self._diff.gone if each.kind in ("field", "method")}
        settled = {position(edge) for edge in old_edges if edge.outcome in ("resolved", "external")}
        return any(
            (site.path, *old_place) not in settled
            for site in sites
            if site.name in members and (old_place := self._diff.old_place(site.path, site.line, site.column))
        )

    def _earlier_edges(self, paths: set[str], names: set[str], methods: set[str], goal: Goal) -> list[Edge]:
        condition = f"""kind != 'dispatch' AND CASE WHEN kind = 'overrides'
            THEN target_path IS NOT NULL AND ({among("target", self._lost)} OR {among("source", methods)})
            ELSE {among("target", self._lost)} OR {among("name", names)} END"""
        files = earlier_part(self._reader, self._diff.before, paths)
        links = installed_beside(self._reader.root, files) if goal.layer == 2 else None
        with indexed(files, goal, links) as access:
            return access.read(lambda earlier: earlier.edges(condition))

    def _sites(self, condition: str) -> tuple[set[Position], list[Edge]]:
        """The places that are bound to a symbol or a library, and one edge for each site that is not."""
        modules = {each.name for each in self._diff.gone if each.kind == "module"}
        modules |= {each.id.rpartition("/")[0].rpartition("/")[2] for each in self._diff.gone if each.kind == "module"}
        sites = defaultdict(list)
        for edge in self._reader.edges(f"kind NOT IN ('dispatch', 'overrides') AND {condition}"):
            sites[position(edge)].append(edge)
        bound = {place for place, edges in sites.items() if any(_is_bound(edge, modules) for edge in edges)}
        return bound, [edges[0] for place, edges in sites.items() if place not in bound]

    def _mentions(self) -> Iterator[_Mention]:
        """A use as a value, a read and a write have an edge only while they have a target."""
        gone = [each for each in self._diff.gone if each.kind != "module" and "local" not in each.traits]
        if not gone:
            return
        names = {each.name for each in gone}
        defined = {(each.path, each.line, each.column) for each in self._reader.symbols_by("name", names)}
        pattern = re.compile(rf"(?<![\w$])(?:{'|'.join(map(re.escape, sorted(names)))})(?![\w$])")
        for path in self._files_within_reach(gone, names):
            for number, line in enumerate(self._sources.lines(path) or (), 1):
                for match in pattern.finditer(line):
                    place = path, number, match.start() + 1
                    if place not in defined:
                        yield _Mention(*place, match[0], line[: match.start()].rstrip().endswith(_MEMBER_MARKS))

    def _files_within_reach(self, gone: list[Definition], names: set[str]) -> list[str]:
        """An object's members are used far from any import of its type, so all files of the language count."""
        families = {family_of(language) for each in gone if (language := language_of(path_of(each.id)))}
        paths = {path for found in code_texts(self._reader).holding(names).values() for path in found}
        rows = self._reader.rows(f"SELECT path, language FROM file_rows WHERE {among('path', paths)} ORDER BY 1")
        return [path for path, language in rows if family_of(language) in families or path in self._diff.before]

    def _judge_sites(self, unbound: list[Edge]) -> None:
        diff = self._diff
        arguments = passed(self._reader, (edge.path for edge in unbound), (edge.name for edge in unbound))
        for site in unbound:
            was, confidence = self._earlier.at(position(site), site.source, site.name, site.kind)
            if was is None or was.target is None:
                continue
            if was.target in self._gone:
                self.breaks.append(break_at(site, was.target, diff.fate(was.target), confidence))
                continue
            old, new = diff.old[was.target], diff.new[diff.successor[was.target]]
            call, taken, takes = arguments.get(position(site)), old.definition.parameters, new.definition.parameters
            if site.kind != "call":
                continue
            if call is None or takes is None:
                self.unjudged.append(break_at(site, new.definition.id, "its arguments are not known", confidence))
            elif (reason := call.misfit(takes)) and not (taken is not None and call.misfit(taken)):
                # Another decorator may hand the arguments on in another way.
                most = 1 if old.decorators == new.decorators else LIKELY
                self.breaks.append(break_at(site, new.definition.id, reason, min(confidence, most)))

    def _judge_mentions(self, named: list[_Mention], old_sites: set[Position], judged: set[Position]) -> None:
        diff, owners = self._diff, Owners(self._reader, (each.path for each in named))
        taken = {each.name for each in self._reader.symbols_by("name", (each.name for each in named))}
        # A field's name tells nothing while other symbols have it too.
        fields = {each.name: each.id for each in diff.gone if each.kind == "field" and each.name not in taken}
        for path, line, column, name, is_member in (each for each in named if each[:3] not in judged):
            source, old_place = owners.at(path, line), diff.old_place(path, line, column)
            if old_place is None and not is_member:
                continue
            was, confidence = self._earlier.at((path, line, column), source, name, None)
            if was and was.target in self._gone:
                reason = diff.fate(was.target)
                self.breaks.append(Break(was.kind, path, line, column, source, was.target, reason, confidence))
            elif is_member and name in fields and old_place and (path, *old_place) not in old_sites:
                reason = f"{diff.fate(fields[name])}, and is named here"
                self.unjudged.append(Break("read", path, line, column, source, fields[name], reason, LIKELY))


def unchecked_names(reader: Reader, diff: Diff) -> list[str]:
    """Warnings for the strings, templates and unparsed code that name what is gone, or has another signature."""
    fates = {each.name: diff.fate(each.id) for each in diff.gone if "local" not in each.traits and each.parent}
    for change in diff.changes:
        definition = diff.new[change.id].definition if change.change == "signature" else None
        if definition and definition.kind in ("function", "method") and "special" not in definition.traits:
            fates.setdefault(definition.name, f"{definition.name} has another signature")
    warnings = []
    for name, found in sorted(mentions(reader, fates).items()):
        places = [f"{each.path}:{each.line}" for each in found if each.form in _UNCHECKED_FORMS]
        if places:
            named = first_few(list(dict.fromkeys(places)))
            warnings.append(f"{fates[name]}, and is named in text that cannot be checked: {named}")
    return warnings


class _Earlier:
    """The earlier edges to what is lost, found by where their sites are now."""

    def __init__(self, diff: Diff, edges: Iterable[Edge]) -> None:
        self._diff = diff
        self._by_place: dict[Position, Edge] = {}
        self._by_source: dict[tuple[str, str], list[Edge]] = defaultdict(list)
        for edge in sorted(edges, key=lambda edge: edge.confidence):
            self._by_place[position(edge)] = edge
            self._by_source[diff.successor.get(edge.source, edge.source), edge.name].append(edge)

    def at(self, place: Position, source: str, name: str, kind: str | None) -> tuple[Edge | None, float]:
        """The surest edge, and the confidence that it is this site's."""
        if old_place := self._diff.old_place(*place):
            edge = self._by_place.get((place[0], *old_place))
            return edge, edge.confidence if edge else 0
        alike = [edge for edge in self._by_source[source, name] if kind in (None, edge.kind)]
        if not alike:
            return None, 0
        # On an edited line, the name may now mean something else.
        return alike[-1], alike[-1].confidence if kind == "import" else min(alike[-1].confidence, LIKELY)


def _is_bound(edge: Edge, gone_modules: set[str]) -> bool:
    if edge.outcome == "external" and edge.resolution == "syntactic":
        # The import of a module that is gone may look like that of a library.
        parts = (edge.target or "").replace("::", ".").replace("/", ".").split(".")
        return bool(edge.target) and edge.evidence != "foreign-name" and gone_modules.isdisjoint(parts)
    return edge.outcome in ("resolved", "external")
