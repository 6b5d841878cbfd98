"""The blind spots that the graph itself shows: what a symbol is, what holds it, and who is handed it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from edgewise.languages.reflection import finds, is_one_of, reflection
from edgewise.model import LIKELY, Symbol
from edgewise.query.denials.records import BlindSpot, Line, Way
from edgewise.query.hierarchy import TYPES, VALUES, Hierarchy, closure
from edgewise.query.lookalikes import Lookalikes
from edgewise.query.naming import last_name
from edgewise.query.reader import Entry, Reader, Table, among

_USES = Table(("target", "kind", "path", "line", "confidence", "outcome"), "edge_rows")
_ROUTES = Table(("handler", "method", "pattern"), "route_rows")
_CERTAIN = (Way.HANDLER, Way.SPECIAL, Way.OVERRIDE, Way.CONTRACT, Way.VALUE)
_CALLABLE = ("function", "method")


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
        members = [entry.symbol.id for entry in entries if entry.symbol.kind in ("method", "field")]
        contracts = [wanted for each in members for wanted in reader.kept(Lookalikes).fitted.get(each, ())]
        fields = [entry.symbol for entry in entries if entry.symbol.kind in VALUES]
        kindred = [each for field in fields for each in (field.parent or "", *self._kindred_fields(field))]
        overridden = closure([each.symbol.id for each in entries if each.symbol.kind not in TYPES], hierarchy.bases)
        self._routes: dict[str, list[str]] = defaultdict(list)
        for handler, method, pattern in sorted(set(reader.lookup(_ROUTES, "handler", ids))):
            self._routes[handler].append(f"{method} {pattern}")
        self._uses: dict[str, list[tuple[str, Line]]] = defaultdict(list)
        for target, kind, path, line, confidence, outcome in reader.lookup(
            _USES, "target", [*ids, *contracts, *overridden, *(each for each in kindred if "::" in each)]
        ):
            # A faint use as a value is still the only trace of a callback.
            if outcome in ("resolved", "ambiguous") and (confidence >= LIKELY or kind == "reference"):
                self._uses[target].append((kind, Line(path, line)))

    def spots(self, entry: Entry) -> Iterator[BlindSpot]:
        routes = self._routes.get(entry.symbol.id)
        if routes:
            yield BlindSpot(Way.HANDLER, names=tuple(routes))
        yield from (spot for spot in by_traits(entry) if not routes or spot.way not in (Way.ENTRY, Way.DECORATED))
        if entry.symbol.kind in TYPES:
            yield from self._of_type(entry.symbol)
        elif "constructor" in entry.traits:
            yield from self._of_constructor(entry.symbol)
        else:
            yield from self._of_member(entry)
        if entry.symbol.kind in (*_CALLABLE, "class") and "property" not in entry.traits:
            yield from self._at_uses(Way.VALUE, [entry.symbol.id], ("reference",))
        if twins := [self._known[each].symbol for each in _twins(entry.symbol.id) if each in self._known]:
            yield BlindSpot(Way.TWIN, tuple(Line(each.path, each.line) for each in twins))

    def certain_spots(self, entry: Entry) -> Iterator[BlindSpot]:
        """Those that are no mere suspicions. A class is often a value only to test an instance."""
        certain = (Way.HANDLER,) if entry.symbol.kind in TYPES else _CERTAIN
        yield from (spot for spot in self.spots(entry) if spot.way in certain)

    def _of_type(self, symbol: Symbol) -> Iterator[BlindSpot]:
        rules = reflection(symbol.language)
        holder = self.holders.get(symbol.parent or "")
        lineage = [symbol.id, *closure([symbol.id], self._hierarchy.bases)]
        if holder and holder.symbol.kind in TYPES and not is_private(symbol):
            yield BlindSpot(Way.NESTED)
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

    def _of_member(self, entry: Entry) -> Iterator[BlindSpot]:
        symbol, hierarchy = entry.symbol, self._hierarchy
        rules = reflection(symbol.language)
        overridden = closure([symbol.id], hierarchy.bases)
        if outside := [base for each in (symbol.id, *overridden) for base in hierarchy.outside_bases.get(each, ())]:
            yield BlindSpot(Way.OVERRIDE, names=tuple(dict.fromkeys(outside)))
        yield from self._at_uses(Way.BASE_USED, overridden, ("reference", "read", "dispatch"))
        if symbol.kind in ("method", "field"):
            fitted = self._reader.kept(Lookalikes).fitted.get(symbol.id, ())
            yield from self._at_uses(Way.CONTRACT, fitted, ("call", "reference", "read"))
        holder = self.holders.get(symbol.parent or "")
        if holder is None or holder.symbol.kind not in TYPES:
            if symbol.kind in ("method", "field"):
                yield BlindSpot(Way.IN_OBJECT)
            return
        if symbol.kind in VALUES:
            yield from self._of_field(symbol, holder.symbol)
        if outside or is_private(symbol):
            return
        if bases := self._library_bases(holder.symbol.id, symbol):
            yield BlindSpot(Way.LIBRARY_BASE, names=bases)
        elif symbol.kind == "method" and is_one_of(rules.called_by_name, symbol.name):
            yield BlindSpot(Way.BY_NAME)

    def _of_field(self, symbol: Symbol, owner: Symbol) -> Iterator[BlindSpot]:
        rules = reflection(symbol.language)
        yield from self._at_uses(Way.BASE_USED, self._kindred_fields(symbol), ("reference", "read", "call"))
        if any(last_name(base) in rules.read_by_value for base in self._reader.kept(_outside_bases, owner.id)):
            yield from self._at_uses(Way.LISTED, [owner.id], ("call",))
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
        bases = self._reader.kept(_outside_bases, owner) if rules.inherits else []
        return tuple(each for each in bases if is_one_of(rules.bases.get(last_name(each), ".*"), member.name))

    def _has_signature(self, identifier: str, pattern: str) -> bool:
        return identifier in self._known and finds(pattern, self._known[identifier].symbol.signature)

    def _at_uses(self, way: Way, targets: Iterable[str], kinds: Sequence[str]) -> Iterator[BlindSpot]:
        uses = [(target, place) for target in targets for kind, place in self._uses.get(target, ()) if kind in kinds]
        if uses:
            names = () if way is Way.VALUE else tuple(sorted({target for target, _ in uses}))
            yield BlindSpot(way, tuple(sorted({place for _, place in uses})), names)


def by_traits(entry: Entry) -> Iterator[BlindSpot]:
    symbol, traits = entry.symbol, entry.traits
    is_special = "special" in traits or is_one_of(reflection(symbol.language).special, symbol.name)
    if "entry" in traits:
        yield BlindSpot(Way.ENTRY)
    if "test" in traits and symbol.kind != "module":
        yield BlindSpot(Way.TEST)
    if is_special and "constructor" not in traits:
        yield BlindSpot(Way.SPECIAL)
    if "decorated" in traits and (active := _active_decorators(symbol)) is not None:
        yield BlindSpot(Way.DECORATED, names=active)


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


def _outside_bases(reader: Reader, owner: str) -> list[str]:
    hierarchy = reader.kept(Hierarchy)
    heirs = [owner, *closure([owner], hierarchy.derived)]
    family = [*heirs, *closure(heirs, hierarchy.bases)]
    return list(dict.fromkeys(base for each in family for base in hierarchy.outside_bases.get(each, ())))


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
