"""The blind spots that only the project's text shows. Each step yields a symbol's id with one of its blind spots."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from edgewise.languages.catalog import family_of
from edgewise.languages.reflection import finds, is_one_of, reflection
from edgewise.model import LIKELY, SURE, Edge, Symbol
from edgewise.query.conventions import conventions
from edgewise.query.denials.documents import Document
from edgewise.query.denials.lookups import Lookups
from edgewise.query.denials.mentions import Form, Mention, is_compound, mentions
from edgewise.query.denials.records import BlindSpot, Line, Way
from edgewise.query.denials.roles import by_traits, hooks_of, is_private, is_reachable
from edgewise.query.hierarchy import DERIVES, TYPES, VALUES, Hierarchy, Tests, closure, outside_bases
from edgewise.query.reader import Entry, Reader, Row, Table, among
from edgewise.query.reexports import Reexports

Found = Iterator[tuple[str, BlindSpot]]

_SITES = Table(("name", "kind", "path", "line", "outcome", "capped", "target", "resolution"), "edge_rows")
_WAYS = {
    Form.TEXT: Way.TEXT,
    Form.EXPORT_LIST: Way.EXPORTED,
    Form.UNPARSED: Way.UNPARSED,
    Form.MEMBER: Way.UNBOUND,
    Form.BARE_NAME: Way.UNBOUND,
    Form.LOCAL: Way.UNBOUND,
}


class Search:
    """`holders` are the parents of the symbols, by id."""

    def __init__(self, reader: Reader, holders: Mapping[str, Entry]) -> None:
        self._reader = reader
        self._holders = holders

    def by_name(self, entries: Sequence[Entry]) -> Found:
        """The mentions of each name, and its sites whose target is not known."""
        named = [each for each in entries if each.symbol.kind != "module" and "constructor" not in each.traits]
        names = {entry.symbol.name for entry in named}
        found = mentions(self._reader, names)
        full_names = {symbol.qualified_name for symbol in self._reader.symbols_by("name", names)}
        sites = defaultdict(list)
        for row in self._reader.lookup(_SITES, "name", names):
            sites[row[0]].append(row)
        for entry in named:
            symbol = entry.symbol
            places = defaultdict(list)
            for mention in found[symbol.name]:
                if self._may_mean(mention, entry, full_names):
                    places[_WAYS[mention.form]].append(Line(mention.path, mention.line))
            places[Way.UNBOUND] += self._open_sites(entry, sites[symbol.name])
            yield from ((symbol.id, BlindSpot(way, tuple(own))) for way, own in places.items() if own)
        for entry in (each for each in entries if each.symbol.id == each.symbol.path):
            word = _spelling(entry.symbol)
            loading = [
                Line(each.path, each.line) for each in mentions(self._reader, [word])[word] if _loads(each, entry)
            ]
            if loading:
                yield entry.symbol.id, BlindSpot(Way.TEXT, tuple(loading))

    def by_reflection(self, entries: Sequence[Entry]) -> Found:
        lookups = self._reader.kept(Lookups)
        reachable = [each for each in entries if _can_be_spelled(each) and "constructor" not in each.traits]
        parents = {each.symbol.parent for each in reachable}
        holders = {parent: entry for parent, entry in self._holders.items() if parent in parents}
        for way, found in (
            (Way.BUILT_NAME, lookups.building(reachable)),
            (Way.LISTED, lookups.listing([each for each in reachable if "special" not in each.traits], holders)),
            (Way.SUBTYPES_LISTED, lookups.searching_subtypes([e.symbol.id for e in entries if e.symbol.kind in TYPES])),
        ):
            yield from ((identifier, BlindSpot(way, tuple(places))) for identifier, places in found.items() if places)

    def by_holder(self, entries: Sequence[Entry]) -> Found:
        """Whoever loads a module or a class that the project's code does not may use any of its members."""
        members = defaultdict(list)
        for entry in entries:
            holder = self._holders.get(entry.symbol.parent or "")
            is_held = holder and holder.symbol.kind in ("module", "class") and _is_offered(entry, holder.symbol)
            if holder and is_held and not self._is_no_hook(entry.symbol, holder.symbol):
                members[holder.symbol.id].append(entry.symbol.id)
        # What is loaded may be a subclass, which has the members too.
        for owner, own in [(owner, [*own]) for owner, own in members.items()]:
            for heir in closure([owner], self._reader.kept(Hierarchy).derived):
                members[heir] += own
        # Or it may be a module that passes on all that another exports.
        for owner, own in [(owner, [*own]) for owner, own in members.items() if "::" not in owner]:
            pattern = reflection(self._holders[owner].symbol.language).publication.reexports
            for front in closure([owner], self._reader.kept(Reexports, pattern).passed_on_by):
                members[front] += own
        holders = self._reader.entries_by("id", self._not_used_in_code(list(members)))
        found = mentions(self._reader, {_spelling(holder.symbol) for holder in holders})
        # A dotted path in the settings has an edge, as has a class that is handed to a library.
        handed_on = defaultdict(list)
        for edge in self._reader.edges_by("target", (holder.symbol.id for holder in holders), ("reference",)):
            if edge.confidence >= LIKELY and not edge.source.startswith(edge.target or "") and self._hands_on(edge):
                handed_on[edge.target].append(Line(edge.path, edge.line))
        for holder in holders:
            symbol = holder.symbol
            loading = [Line(each.path, each.line) for each in found[_spelling(symbol)] if _loads(each, holder)]
            # What a test loads is used by the project's own code, whose sites are seen.
            tests = self._reader.kept(Tests)
            places = tuple(each for each in (*loading, *handed_on[symbol.id]) if not tests.holds(each.path))
            if symbol.kind == "module":
                rules = reflection(symbol.language)
                by_convention = finds(rules.loaded_files, symbol.path) or finds(rules.hooked_files, symbol.path)
            else:
                by_convention = any(spot.way in (Way.ENTRY, Way.DECORATED) for spot in by_traits(holder))
            if places or by_convention:
                yield from ((member, BlindSpot(Way.LOADED, places, (symbol.id,))) for member in members[symbol.id])

    def _is_no_hook(self, member: Symbol, holder: Symbol) -> bool:
        """Whether it is known what the framework calls in what it loads. A base's hooks are told of elsewhere."""
        rules = reflection(member.language)
        if member.kind == "function":
            words = [member.name, *(member.signature or "").partition("(")[0].split()]
            is_hook = any(is_one_of(rules.file_hooks, word) for word in words)
            return finds(rules.hooked_files, member.path) and not is_hook
        bases = self._reader.kept(outside_bases, holder.id) if member.kind == "method" else []
        return any(hooks_of(member.language, base) for base in bases)

    def _hands_on(self, reference: Edge) -> bool:
        """Whether a reference is an argument or a string, and so may end up with a library."""
        line = Document(self._reader, reference.path).lines(reference.line, reference.line)
        line = conventions(self._reader.kept(_languages)[reference.path]).type_tests.sub(" ", line)
        name = re.escape(reference.name)
        return bool(re.search(rf"""(?:[(,]|^)\s*(?:\w+=)?[\w.]*\b{name}\s*[,)]|\b{name}["']""", line))

    def _may_mean(self, mention: Mention, entry: Entry, full_names: set[str]) -> bool:
        symbol = entry.symbol
        is_at_home = mention.path == symbol.path
        if mention.form is Form.PATH or (is_at_home and entry.start_line <= mention.line <= symbol.end_line):
            return False
        if mention.form is Form.TEXT:
            spelled = f"{mention.qualifier}.{symbol.name}"
            means_another = spelled in full_names and spelled != symbol.qualified_name
            return _can_be_spelled(entry) and not means_another
        if mention.form is Form.EXPORT_LIST:
            return symbol.parent == symbol.path
        if mention.form is Form.LOCAL:
            return is_at_home and symbol.kind in VALUES and (symbol.parent == symbol.path or symbol.name.isupper())
        if mention.family != family_of(symbol.language):
            return _is_called_from_abroad(symbol)
        if "local" in entry.traits and symbol.kind == "function":
            return is_at_home and mention.form is not Form.MEMBER
        # `thing.size` hardly means a module's function, unless the name is a telling one.
        if mention.form is Form.MEMBER and symbol.parent == symbol.path:
            return is_compound(symbol.name) or not symbol.name.islower()
        return True

    def _open_sites(self, entry: Entry, sites: Sequence[Row]) -> list[Line]:
        """An answer counts the open calls of a name by itself, but not its other open sites."""
        symbol, places = entry.symbol, []
        if "local" in entry.traits and symbol.kind == "function":
            return []
        languages = self._reader.kept(_languages)
        listed = {(path, line) for _, _, path, line, _, _, target, _ in sites if target == symbol.id}
        is_global = symbol.parent == symbol.path and conventions(symbol.language).markup_files.search(symbol.path)
        for _, kind, path, line, outcome, capped, target, resolution in sites:
            is_abroad = family_of(languages[path]) != family_of(symbol.language)
            if is_abroad:
                is_open = outcome == "external" and kind == "call" and _is_called_from_abroad(symbol)
            elif is_global and path != symbol.path:
                # Which page a script is part of is not known, so its names may mean those of any.
                is_open = not (target or "").startswith(f"{path}::") and target != symbol.id
            elif outcome == "ambiguous" and symbol.kind in ("method", "field"):
                # The candidates may be only some of what flows into the receiver.
                is_open = (path, line) not in listed
            elif outcome == "external":
                # A library may hand back an object of the project, and only a server knows its types.
                is_telling = target is None or is_compound(symbol.name)
                is_member = symbol.kind in ("method", "field") and kind not in DERIVES
                is_open = is_member and is_telling and resolution == "syntactic" and not is_private(symbol)
            else:
                is_open = kind != "call" and (capped or outcome == "unresolved")
            if is_open and not (path == symbol.path and line == symbol.line):
                places.append(Line(path, line))
        return sorted(set(places))

    def _not_used_in_code(self, holders: list[str]) -> list[str]:
        """The modules that only tests import, and the classes that only tests call."""
        hierarchy, tests = self._reader.kept(Hierarchy), self._reader.kept(Tests)
        stand_ins = {each: [each, *closure([each], hierarchy.derived)] for each in holders}
        for own in stand_ins.values():
            own += [constructor for each in own for constructor in hierarchy.constructors.get(each, ())]
        modules = [each for each in holders if "::" not in each]
        rows = self._reader.rows(
            f"""SELECT DISTINCT source, target FROM edge_rows WHERE confidence >= {LIKELY}
                AND (kind = 'call' OR evidence IN ('callable-flow', 'table-entry'))
                AND {among("target", (each for own in stand_ins.values() for each in own))}
            UNION SELECT source, split_part(target, '::', 1) AS module FROM edge_rows
            WHERE outcome = 'resolved' AND confidence >= {SURE} AND {among("module", modules)} AND path != module
                AND NOT (kind = 'reference' AND target = module)"""
        )
        used = {target for source, target in rows if not tests.holds(source)}
        return [each for each in holders if used.isdisjoint(stand_ins[each])]


def _is_offered(entry: Entry, holder: Symbol) -> bool:
    symbol = entry.symbol
    if is_private(symbol) or symbol.name.startswith("_"):
        return False
    needs_export = holder.kind == "module" and reflection(symbol.language).exports_explicitly
    return "exported" in entry.traits or not needs_export


def _languages(reader: Reader) -> dict[str, str]:
    return dict(reader.rows("SELECT path, language FROM file_rows"))


def _can_be_spelled(entry: Entry) -> bool:
    """Whether a string can stand for it."""
    symbol = entry.symbol
    if symbol.kind == "module" or ("local" in entry.traits and symbol.kind == "function"):
        return False
    return is_reachable(symbol)


def _is_called_from_abroad(symbol: Symbol) -> bool:
    rules = reflection(symbol.language)
    return rules.called_from_other_languages and is_compound(symbol.name) and not finds(rules.private, symbol.signature)


def _spelling(holder: Symbol) -> str:
    """The word by which a text would load it."""
    if holder.kind != "module":
        return holder.name
    if reflection(holder.language).exports_explicitly:
        return holder.path.rpartition("/")[2]
    return holder.qualified_name.rpartition(".")[2]


def _loads(mention: Mention, holder: Entry) -> bool:
    symbol = holder.symbol
    if symbol.kind != "module":
        is_inside = mention.path == symbol.path and holder.start_line <= mention.line <= symbol.end_line
        return mention.form is Form.TEXT and not is_inside and bool(mention.qualifier or not mention.family)
    if reflection(symbol.language).exports_explicitly:
        return mention.form in (Form.TEXT, Form.PATH)
    is_spelled_whole = f"{mention.qualifier}.{_spelling(symbol)}" == symbol.qualified_name and not mention.goes_on
    return mention.form is Form.TEXT and is_spelled_whole and "entry" not in holder.traits
