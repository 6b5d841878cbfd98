"""The ways in which a symbol may be used without an edge, so that an answer that lacks them does not look whole."""

import re
from collections import defaultdict
from collections.abc import Sequence

from edgewise.languages.catalog import family_of, specs
from edgewise.model import LIKELY, Edge
from edgewise.query.hierarchy import TYPES, Hierarchy, closure
from edgewise.query.naming import last_name
from edgewise.query.reader import Entry, Reader, among
from edgewise.query.sources import Sources
from edgewise.wording import first_few

# Bases that call no method of a subclass by name.
_INERT_BASES = frozenset({"object", "Object", "ABC", "Generic", "Protocol", "Exception", "Error", "NamedTuple"})
_MOST_BROKEN_FILES = 100


class Lookalikes:
    """The classes that fit a structural type by the names of their members, without deriving from it.

    `fitting` leads from such a type or its member to those classes or their members, and `fitted` leads back.
    """

    def __init__(self, reader: Reader) -> None:
        self.fitting: dict[str, list[str]] = defaultdict(list)
        self.fitted: dict[str, list[str]] = defaultdict(list)
        contracts = _structural_types(reader)
        if not contracts:
            return
        self._hierarchy = reader.kept(Hierarchy)
        self._own: dict[str, dict[str, str]] = defaultdict(dict)
        optional, callable_, owners = set(), set(), defaultdict(set)
        classes: dict[str, str] = {}
        for id, name, kind, signature, owner, owner_kind, language in reader.rows(
            f"""SELECT m.id, m.name, m.kind, coalesce(m.signature, ''), t.id, t.kind, t.language
            FROM symbol_rows m JOIN symbol_rows t ON t.id = m.parent
            WHERE {among("t.kind", TYPES)} AND NOT contains(m.traits, 'constructor') ORDER BY 1"""
        ):
            self._own[owner].setdefault(name, id)
            owners[name].add(owner)
            if is_optional(name, signature):
                optional.add(id)
            if kind == "method" or "=>" in signature:
                callable_.add(id)
            if owner_kind == "class" and owner not in contracts:
                classes[owner] = family_of(language)
        for contract, family in contracts.items():
            members = self._members(contract)
            needed = {name for name, id in members.items() if id not in optional}
            if callable_.isdisjoint(members[name] for name in needed):
                continue
            holders = owners[min(sorted(needed), key=lambda name: len(owners[name]))]
            declared = set(closure([contract], self._hierarchy.derived))
            for each in sorted({*holders, *closure(holders, self._hierarchy.derived)} - declared):
                if classes.get(each) == family and needed <= (own := self._members(each)).keys():
                    self._link(contract, each)
                    for name in sorted(members.keys() & own.keys()):
                        self._link(members[name], own[name])

    def _members(self, owner: str) -> dict[str, str]:
        lineage = [owner, *closure([owner], self._hierarchy.bases)]
        return {name: id for each in reversed(lineage) for name, id in self._own.get(each, {}).items()}

    def _link(self, wanted: str, given: str) -> None:
        if wanted not in (given, *self.fitted[given], *closure([given], self._hierarchy.bases)):
            self.fitting[wanted].append(given)
            self.fitted[given].append(wanted)


def is_optional(name: str, signature: str | None) -> bool:
    return f"{name}?" in (signature or "")


def _structural_types(reader: Reader) -> dict[str, str]:
    """Each type that a class can be without saying so, with its family of languages."""
    found: dict[str, str] = {}
    for (language,) in reader.rows("SELECT DISTINCT language FROM file_rows ORDER BY 1"):
        family = family_of(language)
        kinds, bases = (specs()[family].options.get(key, ()) for key in ("structural_kinds", "structural_bases"))
        if kinds or bases:
            query = f"""SELECT id FROM symbol_rows WHERE language = ? AND ({among("kind", kinds)} OR id IN (
                SELECT source FROM edge_rows WHERE kind = 'inherits' AND {among("name", bases)})) ORDER BY 1"""
            found |= {id: family for (id,) in reader.rows(query, language)}
    return found


def library_base(reader: Reader, owner: str) -> str | None:
    """A library's class, above a type or above its heirs, that may call the type's methods."""
    hierarchy = reader.kept(Hierarchy)
    heirs = [owner, *closure([owner], hierarchy.derived)]
    family = [*heirs, *closure(heirs, hierarchy.bases)]
    bases = (base for each in family for base in hierarchy.outside_bases.get(each, ()))
    return next((base for base in bases if last_name(base) not in _INERT_BASES), None)


def unseen_runners(reader: Reader, entry: Entry, *, has_users: bool) -> list[str]:
    """What else may run a symbol. Mere suspicions are told only where the answer would otherwise be "none"."""
    symbol, traits = entry.symbol, entry.traits
    if "constructor" in traits:
        return []
    if "special" in traits:
        return [f"the language calls {symbol.name} without naming it, and not every such call has an edge"]
    if symbol.kind == "method":
        for edge in reader.edges_by("source", [symbol.id], ("overrides",)):
            if edge.outcome == "external":
                return [f"it overrides {edge.target or edge.name}, so code outside the project may call it"]
    if has_users:
        return []
    if places := _in_broken_files(reader, symbol.name):
        return [f"its name stands in code that could not be parsed: {first_few(places)}"]
    if "decorated" in traits:
        return ["it is decorated, so a framework may call it"]
    if symbol.kind == "method" and (base := library_base(reader, symbol.parent or "")):
        return [f"its type derives from {base}, so code outside the project may call it"]
    return []


def _in_broken_files(reader: Reader, name: str) -> list[str]:
    """The lines of partly read files that hold a name, where no site or definition does."""
    query = f"SELECT path FROM file_rows WHERE problem IS NOT NULL ORDER BY 1 LIMIT {_MOST_BROKEN_FILES}"
    sources, word = Sources(reader), re.compile(rf"(?<!\w){re.escape(name)}(?!\w)")
    lines = [
        (path, number)
        for (path,) in reader.rows(query)
        for number, line in enumerate(sources.lines(path) or (), 1)
        if name in line and word.search(line)
    ]
    query = "SELECT path, line FROM edge_rows WHERE name = $1 UNION SELECT path, line FROM symbol_rows WHERE name = $1"
    known = set(reader.rows(query, name)) if lines else set()
    return [f"{path}:{number}" for path, number in lines if (path, number) not in known]


def unseen_callers(reader: Reader, entry: Entry, *, has_callers: bool) -> list[str]:
    symbol = entry.symbol
    notes = unseen_runners(reader, entry, has_users=has_callers)
    # A class is often named as a value only to test an instance.
    if (symbol.kind in ("function", "method") and "property" not in entry.traits) or not has_callers:
        uses = _likely(reader.edges_by("target", [symbol.id], ("reference",)))
        if uses and symbol.kind in ("function", "method", "class"):
            notes.append(f"it is used as a value, through which it may be called: {_places(uses)}")
    return notes + through_contracts(reader, entry)


def through_contracts(reader: Reader, entry: Entry) -> list[str]:
    wanted = reader.kept(Lookalikes).fitted.get(entry.symbol.id) if entry.symbol.kind == "method" else None
    calls = _likely(reader.edges_by("target", wanted, ("call", "reference"))) if wanted else []
    if not calls:
        return []
    names = first_few(sorted({edge.target or "" for edge in calls}))
    return [f"its class fits a type without declaring it, so the uses of {names} may reach it: {_places(calls)}"]


def _likely(edges: Sequence[Edge]) -> list[Edge]:
    return [edge for edge in edges if edge.confidence >= LIKELY]


def _places(edges: Sequence[Edge]) -> str:
    return first_few(list(dict.fromkeys(f"{edge.path}:{edge.line}" for edge in edges)))
