"""Where a value may come from, whatever its declared type. This finds the functions that a call of it may run.

An *origin* is the term that made a value: a function, a class, an object or array literal, or a call of `new`.
A variable that is filled as a container is an origin too, as are a rest parameter and a module, which is the place 0
of its file.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from edgewise.binding.project import remembered
from edgewise.binding.terms import Ref
from edgewise.languages.typescript import listings
from edgewise.languages.typescript import terms as t
from edgewise.languages.typescript.conventions import EAGER_METHODS, KEEPING, TAKING
from edgewise.languages.typescript.inference import calls, members, names
from edgewise.languages.typescript.inference import values as v
from edgewise.languages.typescript.inference.engine import Engine
from edgewise.languages.typescript.inference.values import LIBRARY, Found, Instance, Place
from edgewise.languages.typescript.paths import file_key

_MOST_ORIGINS = 400
_MOST_GIVING_FILES = 64
_MOST_HEIRS = 64
_FLOW = "callable-flow"


class Origin(NamedTuple):
    path: str
    ref: Ref
    evidence: str = _FLOW


Origins = tuple[Origin, ...]


def origins(engine: Engine, path: str, ref: Ref) -> Origins:
    return _origins(engine, path, ref) if ref and path != LIBRARY else ()


@remembered(())
def _origins(engine: Engine, path: str, ref: Ref) -> Origins:
    found: dict[tuple[str, Ref], Origin] = {}
    for origin in _of_term(engine, Place(path, ref)):
        found.setdefault((origin.path, origin.ref), origin)
    return tuple(found.values())[:_MOST_ORIGINS]


def _of_all(engine: Engine, path: str, refs: Iterable[Ref]) -> list[Origin]:
    return [origin for ref in refs for origin in origins(engine, path, ref)]


def _by(evidence: str, found: Iterable[Origin]) -> list[Origin]:
    return [origin._replace(evidence=evidence) if origin.evidence == _FLOW else origin for origin in found]


def _of_term(engine: Engine, place: Place) -> Iterable[Origin]:
    term, path = engine.at(place), place.path
    if isinstance(term, t.Function | t.Shape) or (isinstance(term, t.Combination) and term.operator == "list"):
        return [Origin(path, place.ref), *standing_for(engine, place)]
    if isinstance(term, t.Variable):
        return _of_variable(engine, place, term)
    if isinstance(term, t.Parameter):
        return _of_parameter(engine, place, term)
    if isinstance(term, t.Member):
        return _of_member(engine, place.beside(term.receiver), term.name)
    if isinstance(term, t.Index):
        return _of_index(engine, place, term)
    if isinstance(term, t.Call):
        return _of_call(engine, place, term)
    if isinstance(term, t.Import | t.Global | t.Merged | t.Implicit):
        return _of_found(engine, names.named(engine, path, place.ref, "value"))
    if isinstance(term, t.Operation):
        return _of_operation(engine, path, term)
    if isinstance(term, t.Combination) and term.operator == "choice":
        return _of_all(engine, path, term.parts)
    if isinstance(term, t.Narrowed | t.Asserted):
        return origins(engine, path, term.subject if isinstance(term, t.Narrowed) else term.value)
    return ()


def _of_found(engine: Engine, found: Found | None) -> list[Origin]:
    if found is None:
        return []
    modules = [Origin(value.path, 0) for value in found.flow.values if isinstance(value, v.Module)]
    return modules + [origin for place in found.declarations for origin in origins(engine, place.path, place.ref)]


def _of_operation(engine: Engine, path: str, term: t.Operation) -> Iterable[Origin]:
    if term.operator == "element":
        return _entries(engine, origins(engine, path, term.operand))
    if term.operator == "result":
        return _results(engine, origins(engine, path, term.operand))
    return origins(engine, path, term.operand) if term.operator == "await" else ()


def _of_variable(engine: Engine, place: Place, term: t.Variable) -> list[Origin]:
    found = _of_all(engine, place.path, [*term.values, *term.given, term.attached])
    if term.role in ("definition", "getter", "setter"):
        return found
    if term.role == "wrapped" or not term.local or (term.role == "field" and term.symbol):
        found += _by(
            "wrapper", (each for ref in term.values + term.given for each in _wrapped(engine, place.beside(ref)))
        )
    if term.role == "field" and term.symbol:
        found += _given_to(engine, place)
    return [*found, Origin(place.path, place.ref)] if term.contents or term.symbol else found


def standing_for(engine: Engine, place: Place) -> list[Origin]:
    """What is given by name for a method that is only a signature. One that is written in its place overrides it."""
    term = engine.at(place)
    if not isinstance(term, t.Function) or term.has_body or not term.symbol or place.path == LIBRARY:
        return []
    written_out = f".{_member_name(term)}"
    given = _given_to(engine, place)
    return [each for each in given if not t.symbol_of(engine.term(each.path, each.ref)).endswith(written_out)]


def _given_to(engine: Engine, member: Place) -> list[Origin]:
    values = _given_to_fields(engine, _member_name(engine.at(member))).get((member.path, member.ref), ())
    return [origin for value in values for origin in origins(engine, value.path, value.ref)]


def _member_name(term: t.Term) -> str:
    return t.symbol_of(term).rpartition(".")[2].partition("#")[0]


def _wrapped(engine: Engine, value: Place) -> list[Origin]:
    """The functions that a call is given. If its result is called, that is taken to run them."""
    call = engine.at(value)
    if not isinstance(call, t.Call) or call.constructs:
        return []
    callee = engine.term(value.path, call.callee)
    if isinstance(callee, t.Member) and (callee.name in EAGER_METHODS or callee.name == "bind"):
        return []
    nested = [each for ref in call.arguments for each in _wrapped(engine, value.beside(ref))]
    return nested + [each for each in _of_all(engine, value.path, call.arguments) if is_code(engine, each)]


@remembered({})
def _given_to_fields(engine: Engine, name: str) -> dict[tuple[str, Ref], list[Place]]:
    """The values that literals, tags and assignments give to the fields of a name, by the field."""
    found: dict[tuple[str, Ref], list[Place]] = {}
    for place in engine.listed(listings.FIELD_GIVEN, name, _MOST_GIVING_FILES):
        passing = engine.get(place, t.Passing)
        receiver = engine.get(place.beside(passing.target), t.Member).receiver
        for field in _declarations(engine, place.beside(receiver), name):
            found.setdefault((field.path, field.ref), []).append(place.beside(passing.value))
    return found


def _declarations(engine: Engine, receiver: Place, name: str) -> list[Place]:
    findings = (engine.member(value, name) for value in v.present(engine.force(receiver)))
    return [place for found in findings if found for place in found.declarations]


def _of_parameter(engine: Engine, place: Place, term: t.Parameter) -> list[Origin]:
    if term.rest:
        return [Origin(place.path, place.ref)]
    found = _of_all(engine, place.path, term.values)
    expected = engine.term(place.path, engine.function(place.beside(term.function)).context)
    if isinstance(expected, t.Expected):
        callee = engine.term(place.path, engine.get(place.beside(expected.call), t.Call).callee)
        method = callee.name if isinstance(callee, t.Member) else ""
        element_position = 1 if method.startswith("reduce") else 0
        if isinstance(callee, t.Member) and method in EAGER_METHODS and term.position == element_position:
            return found + _entries(engine, origins(engine, place.path, callee.receiver))
    return found + _passed(engine, place.path, term)


def _passed(engine: Engine, path: str, term: t.Parameter) -> list[Origin]:
    found = []
    for call in calls.calls_of(engine, path, term.function):
        arguments = engine.get(call, t.Call).arguments[term.position :]
        found += _of_all(engine, call.path, arguments if term.rest else arguments[:1])
    return found


def _of_member(engine: Engine, receiver: Place, name: str) -> list[Origin]:
    declarations = [place for place in _declarations(engine, receiver, name) if place.path != LIBRARY]
    found = [origin for place in declarations for origin in origins(engine, place.path, place.ref)]
    if any(t.symbol_of(engine.at(place)) for place in declarations):
        return found
    # No symbol declares it, so it is whatever the receiver's origins have under the name.
    for holder in origins(engine, receiver.path, receiver.ref):
        if not holder.ref:
            inner = _of_found(engine, names.exported(engine, holder.path, name, "value"))
        else:
            inner = [each for key, ref in _keyed(engine, holder) if key == name for each in origins(engine, *ref)]
        found += _by(holder.evidence, inner)
    return found


def _keyed(engine: Engine, holder: Origin, depth: int = 4) -> Iterator[tuple[str, tuple[str, Ref]]]:
    """The members of an object literal by their names, with those that are spread into it."""
    term = engine.term(holder.path, holder.ref)
    if isinstance(term, t.Shape) and term.kind == "object":
        yield from ((name, (holder.path, ref)) for name, refs in term.members.items() for ref in refs)
        for base in _of_all(engine, holder.path, term.bases) if depth else ():
            yield from _keyed(engine, base, depth - 1)


def _entries(engine: Engine, containers: Iterable[Origin], pattern: t.Pieced | None = None) -> list[Origin]:
    """What some containers hold. With a pattern, only what they hold under a name that fits it."""
    found: list[Origin] = []
    for container in containers:
        term = engine.term(container.path, container.ref)
        if not container.ref:
            found += _exports(engine, container.path, pattern)
        elif isinstance(term, t.Variable):
            found += _of_all(engine, container.path, term.contents) + _stored_elsewhere(engine, container, term)
        elif isinstance(term, t.Combination):
            found += _of_all(engine, container.path, term.parts)
        elif isinstance(term, t.Parameter):
            found += _passed(engine, container.path, term)
        else:
            found += [
                each for key, ref in _keyed(engine, container) if _fits(key, pattern) for each in origins(engine, *ref)
            ]
    return _by("computed-name" if pattern else "table-entry", found)


def _exports(engine: Engine, path: str, pattern: t.Pieced | None) -> list[Origin]:
    keys = (key.partition(" ") for key in engine.project.interface(path).entries)
    wanted = [name for listing, _, name in keys if listing == listings.EXPORT and _fits(name, pattern)]
    return [origin for name in wanted for origin in _of_found(engine, names.exported(engine, path, name, "value"))]


def _stored_elsewhere(engine: Engine, container: Origin, term: t.Variable) -> list[Origin]:
    found: list[Origin] = []
    name = term.symbol.rpartition(".")[2]
    for place in engine.listed(listings.STORED_IN, name, _MOST_GIVING_FILES) if name else ():
        passing = engine.get(place, t.Passing)
        if any(each[:2] == container[:2] for each in origins(engine, place.path, passing.target)):
            found += origins(engine, place.path, passing.value)
    return found


def _fits(name: str, pattern: t.Pieced | None) -> bool:
    return pattern is None or (name.startswith(pattern.prefix) and name.endswith(pattern.suffix))


def _of_index(engine: Engine, place: Place, term: t.Index) -> list[Origin]:
    receiver, keys = place.beside(term.receiver), engine.beside(place, term.key)
    spelled = [key.text for key in keys.values if isinstance(key, v.Simple) and key.kind == "string" and key.text]
    are_all = len(spelled) == len(keys.values) and not keys.open and _is_closed(engine, place.beside(term.key))
    if are_all and (found := [origin for name in spelled for origin in _of_member(engine, receiver, name)]):
        return _by("table-entry", found)
    containers, pattern = origins(engine, place.path, term.receiver), _pattern(engine, place.beside(term.key))
    key = engine.term(place.path, term.key)
    if isinstance(key, t.Primitive) and key.kind == "number":
        return [origin for container in containers for origin in _item(engine, container, key.text or "")]
    return _entries(engine, containers, pattern) + _methods(engine, receiver, pattern)


def _is_closed(engine: Engine, key: Place) -> bool:
    """Whether a key's type lists all that it may be. A variable that starts as one string may be given another."""
    term = engine.at(key)
    return (
        not isinstance(term, t.Variable | t.Parameter)
        or bool(term.declared)
        or (isinstance(term, t.Variable) and term.fixed)
    )


def _item(engine: Engine, container: Origin, position: str) -> Iterable[Origin]:
    """A map's values stand for its pairs too, so an item of what is no container is that thing itself."""
    term = engine.term(container.path, container.ref)
    if isinstance(term, t.Combination) and position.isdecimal():
        return _by(container.evidence, _of_all(engine, container.path, term.parts[int(position) :][:1]))
    is_entry = container.evidence == "table-entry" and position == "1"
    return [container] if is_entry else _entries(engine, [container])


def _pattern(engine: Engine, key: Place) -> t.Pieced | None:
    term = engine.at(key)
    if isinstance(term, t.Variable) and len(term.values) == 1:
        term = engine.term(key.path, term.values[0])
    return term if isinstance(term, t.Pieced) else None


def _methods(engine: Engine, receiver: Place, pattern: t.Pieced | None) -> list[Origin]:
    """The methods that `object[name]` may be, of the object's class and of those above and below it."""
    term = engine.at(receiver)
    values = engine.beside(receiver, term.value if isinstance(term, t.Asserted) and term.value else receiver.ref)
    found = []
    for value in values.values:
        if not isinstance(value, Instance) or value.path == LIBRARY:
            continue
        if engine.shape(value).kind == "object" and not isinstance(term, t.This):
            continue
        above = [each for each in members.ancestors(engine, value) if isinstance(each, Instance)]
        for owner in (*above, *_heirs(engine, Instance(value.path, value.ref))):
            listed = engine.shape(owner).members if owner.path != LIBRARY else {}
            refs = [
                ref for name, refs in listed.items() if name != "constructor" and _fits(name, pattern) for ref in refs
            ]
            found += [Origin(owner.path, ref) for ref in refs if _is_method(engine.term(owner.path, ref))]
    return _by("computed-name" if pattern else "any-member", found)


def _is_method(term: t.Term) -> bool:
    return isinstance(term, t.Function) or (isinstance(term, t.Variable) and term.role == "definition")


@remembered(())
def _heirs(engine: Engine, base: Instance) -> tuple[Instance, ...]:
    found = [base]
    for parent in found:
        for key in (engine.shape(parent).name, file_key(parent.path)) if len(found) < _MOST_HEIRS else ():
            heirs = (Instance(place.path, place.ref) for place in engine.listed(listings.HEIR, key))
            found += [heir for heir in heirs if heir not in found and members.seen_as(engine, heir, parent)]
    return tuple(found[1:])


def _of_call(engine: Engine, place: Place, call: t.Call) -> list[Origin]:
    path, callee = place.path, engine.term(place.path, call.callee)
    if call.constructs:
        return [Origin(path, place.ref), *_filled_from(engine, place, call)]
    own = [each for each in origins(engine, path, call.callee) if isinstance(engine.term(*each[:2]), t.Function)]
    if own and own[0].evidence != "wrapper":
        return _results(engine, own, place)
    if isinstance(callee, t.Member):
        if engine.term(path, callee.receiver) in (t.Global("Object"), t.Global("Array")):
            return [] if callee.name == "keys" else _of_all(engine, path, call.arguments)
        if callee.name in KEEPING:
            return [
                *origins(engine, path, callee.receiver),
                *_of_all(engine, path, call.arguments if callee.name == "concat" else ()),
            ]
        if callee.name in TAKING:
            return _entries(engine, origins(engine, path, callee.receiver))
    # A library may give back what a function that is written in the call does, as with a selector.
    inline = [Origin(path, ref) for ref in call.arguments if isinstance(engine.term(path, ref), t.Function)]
    return _results(engine, inline or own)


def _filled_from(engine: Engine, place: Place, call: t.Call) -> list[Origin]:
    """The lists that a set or a map is made of. Each pair of a map counts as one."""
    callee = engine.term(place.path, call.callee)
    lists = _of_all(engine, place.path, call.arguments[:1]) if callee in (t.Global("Map"), t.Global("Set")) else []
    return _entries(engine, lists) if callee == t.Global("Map") else lists


def _results(engine: Engine, functions: Iterable[Origin], call: Place | None = None) -> list[Origin]:
    """What some functions return. A parameter that is returned is this call's argument, and no other call's."""
    found: list[Origin] = []
    for function in functions:
        term = engine.term(function.path, function.ref)
        for ref in term.results if isinstance(term, t.Function) else ():
            returned = engine.term(function.path, ref)
            if call and isinstance(returned, t.Parameter) and returned.function == function.ref:
                found += _of_all(engine, call.path, engine.get(call, t.Call).arguments[returned.position :][:1])
            else:
                found += origins(engine, function.path, ref)
    return found


def is_code(engine: Engine, origin: Origin) -> bool:
    term = engine.term(origin.path, origin.ref)
    return _is_method(term) or t.is_shape(term, "class")


def runnable(engine: Engine, found: Iterable[Origin]) -> dict[str, str]:
    """The symbols of the functions and classes among some origins, each with its evidence."""
    symbols: dict[str, str] = {}
    for origin in found:
        if is_code(engine, origin) and (symbol := t.symbol_of(engine.term(origin.path, origin.ref))):
            symbols.setdefault(f"{origin.path}::{symbol}", origin.evidence)
    return symbols
