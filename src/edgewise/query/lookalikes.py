"""The classes that are of a structural type without saying so."""

from collections import defaultdict
from collections.abc import Sequence

from edgewise.languages.catalog import family_of, specs
from edgewise.model import Symbol
from edgewise.query.hierarchy import TYPES, Hierarchy, closure, derivations
from edgewise.query.reader import Reader, among


class Lookalikes:
    """The classes that fit a structural type by the names of their members, without deriving from it.

    `fitting` leads from such a type or its member to those classes or their members, and `fitted` leads back.
    """

    def __init__(self, reader: Reader) -> None:
        self.fitting: dict[str, list[str]] = defaultdict(list)
        self.fitted: dict[str, list[str]] = defaultdict(list)
        contracts = reader.kept(_structural_types)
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


def fitted_members(reader: Reader, members: Sequence[Symbol]) -> dict[str, list[str]]:
    """For each of some members, those of the structural types that it fits. Most have no such namesake at all."""
    families = {family_of(member.language) for member in members}
    if not any(any(_structural_marks(family)) for family in families):
        return {}
    own = {member.id for member in members}
    namesakes = reader.symbols_by("name", (member.name for member in members))
    owners = {
        each.parent for each in namesakes if each.kind in ("method", "field") and (each.id not in own or len(own) > 1)
    }
    contracts = reader.kept(_structural_types) if owners else {}
    if not contracts or not owners & {*contracts, *reader.kept(_above_contracts)}:
        return {}
    fitted = reader.kept(Lookalikes).fitted
    return {member.id: fitted[member.id] for member in members if fitted.get(member.id)}


def _above_contracts(reader: Reader) -> set[str | None]:
    """The bases of structural types, whose members they demand too."""
    found: set[str | None] = set()
    frontier = list(reader.kept(_structural_types))
    while frontier:
        bases = {edge.target for edge in derivations(reader, "source", frontier) if edge.target_path}
        frontier = [each for each in bases - found if each]
        found |= bases
    return found


def _structural_marks(family: str) -> tuple[Sequence[str], Sequence[str]]:
    """The kinds of symbol that are structural types, and the bases that make a class one."""
    options = specs()[family].options
    return options.get("structural_kinds", ()), options.get("structural_bases", ())


def is_optional(name: str, signature: str | None) -> bool:
    return f"{name}?" in (signature or "")


def _structural_types(reader: Reader) -> dict[str, str]:
    """Each type that a class can be without saying so, with its family of languages."""
    found: dict[str, str] = {}
    for (language,) in reader.rows("SELECT DISTINCT language FROM file_rows ORDER BY 1"):
        family = family_of(language)
        kinds, bases = _structural_marks(family)
        if kinds or bases:
            query = f"""SELECT id FROM symbol_rows WHERE language = ? AND ({among("kind", kinds)} OR id IN (
                SELECT source FROM edge_rows WHERE kind = 'inherits' AND {among("name", bases)})) ORDER BY 1"""
            found |= {id: family for (id,) in reader.rows(query, language)}
    return found
