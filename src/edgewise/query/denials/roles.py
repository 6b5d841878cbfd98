"""The blind spots that the graph itself shows: what a symbol is, what holds it, and who is handed it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from edgewise.languages.reflection import finds, is_one_of, reflection
from edgewise.model import Symbol
from edgewise.query.conventions import conventions
from edgewise.query.denials.certain import Uses, certain_spots
from edgewise.query.denials.documents import Document
from edgewise.query.denials.records import BlindSpot, Line, Way
from edgewise.query.hierarchy import TYPES, VALUES, Hierarchy, closure, outside_bases
from edgewise.query.naming import last_name
from edgewise.query.reader import Entry, Reader, among


class Roles:
    """For one group of symbols, whose surroundings are read together."""

    def __init__(self, reader: Reader, entries: Sequence[Entry]) -> None:
        self._reader = reader
        self._hierarchy = hierarchy = reader.kept(Hierarchy)
        ids = [entry.symbol.id for entry in entries]
        parents = {entry.symbol.parent for entry in entries if entry.symbol.parent}
        bases = closure([*ids, *parents], hierarchy.bases)
        twins = [twin for each in ids for twin in _twins(each)]
        self._known = {each.symbol.id: each for each in reader.entries_by("id", [*parents, *bases, *twins])}
        self._known |= {entry.symbol.id: entry for entry in entries}
        self.holders = {parent: self._known[parent] for parent in parents if parent in self._known}
        self._certain = certain_spots(reader, entries)
        fields = [entry.symbol for entry in entries if entry.symbol.kind in VALUES]
        kindred = [each for field in fields for each in (field.parent or "", *self._kindred_fields(field))]
        overridden = closure([each.symbol.id for each in entries if each.symbol.kind not in TYPES], hierarchy.bases)
        classes = [entry.symbol.id for entry in entries if entry.symbol.kind == "class"]
        self._uses = Uses(reader, [*classes, *overridden, *(each for each in kindred if "::" in each)])

    def spots(self, entry: Entry) -> Iterator[BlindSpot]:
        symbol, certain = entry.symbol, self._certain[entry.symbol.id]
        yield from certain
        # A route says more than the decorator that makes it.
        is_handler = any(spot.way is Way.HANDLER for spot in certain)
        yield from (spot for spot in by_traits(entry) if not is_handler or spot.way not in (Way.ENTRY, Way.DECORATED))
        if symbol.kind in TYPES:
            yield from self._of_type(symbol)
        elif "constructor" in entry.traits:
            yield from self._of_constructor(symbol)
        else:
            yield from self._of_member(symbol)
        if twins := [self._known[each].symbol for each in _twins(symbol.id) if each in self._known]:
            yield BlindSpot(Way.TWIN, tuple(Line(each.path, each.line) for each in twins))

    def _of_type(self, symbol: Symbol) -> Iterator[BlindSpot]:
        rules = reflection(symbol.language)
        holder = self.holders.get(symbol.parent or "")
        lineage = [symbol.id, *closure([symbol.id], self._hierarchy.bases)]
        if holder and holder.symbol.kind in TYPES and not is_private(symbol):
            yield BlindSpot(Way.NESTED)
        if symbol.kind == "interface" and self._is_augmenting(symbol):
            yield BlindSpot(Way.MERGED)
        # This is no certain one, as a class is often a value only to test an instance.
        yield from self._uses.spots(Way.VALUE, [symbol.id], ("reference",))
        hooked = self._reader.kept(_owners_of, tuple(rules.registering_members))
        registering = [each for each in lineage[1:] if each in hooked]
        registering += [each for each in lineage if self._has_signature(each, rules.registering_types)]
        outside = [base for each in lineage for base in self._hierarchy.outside_bases.get(each, ())]
        registering += [base for base in outside if rules.inherits and last_name(base) not in rules.bases]
        if registering and symbol.kind == "class":
            yield BlindSpot(Way.REGISTERED, names=tuple(dict.fromkeys(registering)))

    def _of_constructor(self, symbol: Symbol) -> Iterator[BlindSpot]:
        """What may call its class is added by the caller."""
        heirs = self._hierarchy.derived.get(symbol.parent or "", ())
        if heirs and not self._hierarchy.is_inherited(symbol.id):
            yield BlindSpot(Way.BY_SUBTYPES, names=tuple(heirs))

    def _of_member(self, symbol: Symbol) -> Iterator[BlindSpot]:
        rules = reflection(symbol.language)
        overridden = closure([symbol.id], self._hierarchy.bases)
        yield from self._uses.spots(Way.BASE_USED, overridden, ("reference", "read", "dispatch"))
        holder = self.holders.get(symbol.parent or "")
        if holder is None or holder.symbol.kind not in TYPES:
            if symbol.kind in ("method", "field"):
                yield BlindSpot(Way.IN_OBJECT)
            return
        if symbol.kind in VALUES:
            yield from self._of_field(symbol, holder.symbol)
        if is_private(symbol) or any(spot.way is Way.OVERRIDE for spot in self._certain[symbol.id]):
            return
        if bases := self._library_bases(holder.symbol.id, symbol) or self._reader.kept(_borrowers, holder.symbol):
            yield BlindSpot(Way.LIBRARY_BASE, names=bases)
        elif symbol.kind == "method" and is_one_of(rules.called_by_name, symbol.name):
            yield BlindSpot(Way.BY_NAME)

    def _of_field(self, symbol: Symbol, owner: Symbol) -> Iterator[BlindSpot]:
        rules = reflection(symbol.language)
        yield from self._uses.spots(Way.BASE_USED, self._kindred_fields(symbol), ("reference", "read", "call"))
        if any(last_name(base) in rules.read_by_value for base in self._reader.kept(outside_bases, owner.id)):
            yield from self._uses.spots(Way.LISTED, [owner.id], ("call",))
        # A nested class of settings is read by the base of the class around it.
        if bases := self._library_bases(owner.parent or "", owner):
            yield BlindSpot(Way.LIBRARY_BASE, names=bases)
        if decorators := _active_decorators(owner):
            yield BlindSpot(Way.SERIALISED, names=decorators)
        elif finds(rules.serialised, symbol.signature):
            yield BlindSpot(Way.SERIALISED, (Line(symbol.path, symbol.line),))
        elif is_reachable(symbol):
            calls = self._reader.kept(_serialiser_calls, tuple(rules.serialisers))
            if places := calls.get(owner.id):
                yield BlindSpot(Way.SERIALISED, tuple(places))

    def _kindred_fields(self, field: Symbol) -> list[str]:
        """The ids that members of the same name would have in the bases and heirs of a field's type."""
        owners = [field.parent or ""]
        kin = closure(owners, self._hierarchy.bases) + closure(owners, self._hierarchy.derived)
        return [f"{each}.{field.name}" for each in kin]

    def _library_bases(self, owner: str, member: Symbol) -> tuple[str, ...]:
        """The libraries' types, above a type or above its heirs, that may use a member of this name."""
        rules = reflection(member.language)
        bases = self._reader.kept(outside_bases, owner) if rules.inherits else []
        hooks = {each: hooks_of(member.language, each) for each in bases if member.kind == "method"}
        used = {each: hooks.get(each) or rules.bases.get(last_name(each), ".*") for each in bases}
        return tuple(each for each in bases if is_one_of(used[each], member.name))

    def _is_augmenting(self, symbol: Symbol) -> bool:
        """Whether a type stands in a block such as `declare global`, which need not be a symbol."""
        pattern = reflection(symbol.language).augmenting
        above = Document(self._reader, symbol.path).lines(1, symbol.line) if pattern else ""
        return finds(pattern, above)

    def _has_signature(self, identifier: str, pattern: str) -> bool:
        return identifier in self._known and finds(pattern, self._known[identifier].symbol.signature)


def by_traits(entry: Entry) -> Iterator[BlindSpot]:
    symbol, traits = entry.symbol, entry.traits
    is_special = "special" in traits or is_one_of(reflection(symbol.language).special, symbol.name)
    is_hook = symbol.parent == symbol.path and conventions(symbol.language).run_on_load.fullmatch(symbol.name)
    if "entry" in traits or (is_hook and not is_special):
        yield BlindSpot(Way.ENTRY)
    if "test" in traits and symbol.kind != "module":
        yield BlindSpot(Way.TEST)
    if is_special and "constructor" not in traits:
        yield BlindSpot(Way.SPECIAL)
    if "decorated" in traits and (active := _active_decorators(symbol)) is not None:
        yield BlindSpot(Way.DECORATED, names=active)


def hooks_of(language: str, base: str) -> str | None:
    """A pattern for the methods that a library calls on the subtypes of one of its types, where that is known."""
    return next((names for types, names in reflection(language).hooks.items() if is_one_of(types, base)), None)


def is_reachable(symbol: Symbol) -> bool:
    """Whether reflection can reach a symbol of this name."""
    return finds(f"^(?:{reflection(symbol.language).reachable})", symbol.name)


def is_private(symbol: Symbol) -> bool:
    """Whether code outside the project cannot use it."""
    return finds(reflection(symbol.language).private, symbol.signature) or not is_reachable(symbol)


def _twins(identifier: str) -> list[str]:
    """The ids that another definition of the same name would have."""
    first, _, number = identifier.rpartition("#")
    return [first] if number.isdigit() else [f"{identifier}#2"]


def _active_decorators(symbol: Symbol) -> tuple[str, ...] | None:
    """Those that may hand the symbol on. None if it has only others, and empty if their names are not known."""
    inert = reflection(symbol.language).inert_decorators
    active = tuple(each for each in symbol.decorators if last_name(each) not in inert)
    return active if active or not symbol.decorators else None


def _borrowers(reader: Reader, owner: Symbol) -> tuple[str, ...]:
    """The bases, from other libraries than its own, of the classes that have a type with known hooks as a setting."""
    own = {base.partition(".")[0] for base in reader.kept(outside_bases, owner.id) if hooks_of(owner.language, base)}
    found: list[str] = []
    for edge in reader.edges_by("target", [owner.id], ("reference",)) if own else ():
        bases = reader.kept(Hierarchy).outside_bases.get(edge.source, ())
        foreign = [base for base in bases if base.partition(".")[0] not in own]
        if foreign and Document(reader, edge.path).lines(edge.line, edge.line).rstrip().endswith(f"= {edge.name}"):
            found += foreign
    return tuple(dict.fromkeys(found))


def _owners_of(reader: Reader, names: tuple[str, ...]) -> set[str]:
    return {parent for (parent,) in reader.rows(f"SELECT parent FROM symbol_rows WHERE {among('name', names)}")}


def _serialiser_calls(reader: Reader, names: tuple[str, ...]) -> dict[str, list[Line]]:
    """For each type, the calls of a serialiser in the files that name it, or that name a type which holds it."""
    rows = reader.rows(
        f"""WITH RECURSIVE calls AS (
            SELECT path, min(line) AS line FROM edge_rows
            WHERE kind = 'call' AND outcome IN ('external', 'unresolved') AND {among("name", names)} GROUP BY 1
        ), types AS (SELECT id, path FROM symbol_rows WHERE {among("kind", TYPES)}),
        reached (id, path, line) AS (
            SELECT * FROM (
                SELECT target, path, calls.line FROM edge_rows JOIN calls USING (path)
                WHERE target IN (SELECT id FROM types)
                UNION SELECT id, path, line FROM types JOIN calls USING (path)
            )
            UNION
            SELECT e.target, r.path, r.line FROM reached r JOIN edge_rows e ON e.source = r.id
            WHERE e.kind IN ('type_ref', 'inherits') AND e.target IN (SELECT id FROM types)
        ) SELECT * FROM reached ORDER BY ALL"""
    )
    found = defaultdict(list)
    for identifier, path, line in rows:
        found[identifier].append(Line(path, line))
    return found
