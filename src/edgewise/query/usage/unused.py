"""The symbols that nothing uses. Each is a denial, so whatever has a blind spot is set aside."""

from collections.abc import Mapping

from edgewise.model import SURE
from edgewise.query.denials.blindspots import blind_spots
from edgewise.query.denials.records import Way
from edgewise.query.denials.roles import is_private
from edgewise.query.hierarchy import TYPES, VALUES, Hierarchy
from edgewise.query.lookalikes import Lookalikes
from edgewise.query.reader import Entry, Reader, among
from edgewise.query.usage.publication import Publications
from edgewise.query.usage.records import Unused
from edgewise.query.usage.relations import awaiting

Entries = Mapping[str, Entry]


def unused(reader: Reader, condition: str, with_values: bool, application: bool | None, limit: int | None) -> Unused:
    """`condition` is on a symbol's columns."""
    entries = {entry.symbol.id: entry for entry in reader.entries("true")}
    used, written = _used(reader, entries)
    left_out = ("module",) if with_values else ("module", *VALUES)
    chosen = reader.rows(f"SELECT id FROM symbol_rows WHERE {condition} AND NOT {among('kind', left_out)}")
    wanted = {id for (id,) in chosen} - used
    suspects = [entry for id, entry in entries.items() if id in wanted]
    publications = Publications(reader, application)
    reasons = _reasons(reader, suspects, entries, publications)
    dead = wanted - reasons.keys()
    # An unused class stands for its members.
    outermost = [entry.symbol for entry in suspects if dead.isdisjoint(_around(entry.symbol.id, entries)[1:])]
    [(pending,)] = reader.rows('SELECT count(DISTINCT (path, line, "column")) FROM edge_rows WHERE pending')
    warnings = awaiting(pending)
    if publications.undecided:
        warnings.append(
            "no manifest says whether this is a library; in an application, --application lists its exports"
        )
    results = [symbol for symbol in outermost if symbol.id in dead]
    return Unused(
        **reader.common(results, limit, warnings),
        set_aside={symbol.id: reasons[symbol.id] for symbol in outermost if symbol.id in reasons},
        never_read=tuple(symbol.id for symbol in results if symbol.id in written),
    )


def _around(identifier: str | None, entries: Entries) -> list[str]:
    """A symbol and those that it lies in, innermost first."""
    chain: list[str] = []
    while identifier and identifier in entries and identifier not in chain:
        chain.append(identifier)
        identifier = entries[identifier].symbol.parent
    return chain


def _used(reader: Reader, entries: Entries) -> tuple[set[str], set[str]]:
    """What has an edge from outside itself, and the values that are written. A member's use is one of its type."""
    used: set[str] = set()
    written = set()
    chains = {identifier: _around(identifier, entries) for identifier in entries}
    query = "SELECT DISTINCT source, target, kind FROM edge_rows WHERE outcome IN ('resolved', 'ambiguous')"
    for source, target, kind in reader.rows(query):
        chain = chains.get(target, [])
        if kind == "write" and chain and entries[target].symbol.kind in VALUES:
            written.add(target)
            chain = chain[1:]
        elif kind == "dispatch":
            chain = chain[:1]
        used.update(each for each in chain if each not in chains.get(source, ()))
    # An override that a call can reach is used, but its class need not be.
    used.update(override for (override,) in reader.rows("SELECT DISTINCT override FROM dispatch_rows"))
    hierarchy = reader.kept(Hierarchy)
    constructors = {each for owner in used for each in hierarchy.constructors.get(owner, ()) if "(" not in each}
    return used | constructors, written


def _reasons(reader: Reader, suspects: list[Entry], entries: Entries, publications: Publications) -> dict[str, str]:
    """Why each of the suspects that may be used after all is set aside."""
    query = f"""SELECT name, min(path || ':' || line) FROM edge_rows WHERE kind != 'write'
        AND (capped OR outcome = 'unresolved' OR (outcome = 'external' AND confidence < {SURE})) GROUP BY 1"""
    open_sites: dict[str, str] = dict(reader.rows(query))
    reasons = {}
    for entry in suspects:
        reason = _by_contract(reader, entry, entries, publications)
        if reason is None and entry.symbol.name in open_sites:
            reason = f"an unresolved site has its name: {open_sites[entry.symbol.name]}"
        if reason:
            reasons[entry.symbol.id] = reason
    remaining = [entry.symbol.id for entry in suspects if entry.symbol.id not in reasons]
    # Being exported has been weighed above.
    for identifier, spots in blind_spots(reader, remaining, first_only=True, without=[Way.EXPORTED]).items():
        if spots:
            reasons[identifier] = str(spots[0])
    return reasons


def _by_contract(reader: Reader, entry: Entry, entries: Entries, publications: Publications) -> str | None:
    """Why a symbol is needed although nothing in the project uses it."""
    symbol, hierarchy = entry.symbol, reader.kept(Hierarchy)
    if symbol.test:
        return "a test, or among tests"
    if "constructor" in entry.traits:
        return "a constructor"
    if symbol.kind not in TYPES:
        if bases := hierarchy.bases.get(symbol.id):
            return f"overrides a method: {bases[0]}"
        if wanted := reader.kept(Lookalikes).fitted.get(symbol.id):
            return f"fits a structural type: {wanted[0]}"
    if is_private(symbol) or "entry" in entry.traits:
        return None
    if "exported" in entry.traits and publications.offers(symbol):
        return "exported"
    owner = entries.get(symbol.parent or "")
    is_public_member = owner and owner.symbol.kind in TYPES and not symbol.name.startswith("_")
    if owner and is_public_member and "exported" in owner.traits and publications.offers(symbol):
        return "a member of an exported type"
    return None
