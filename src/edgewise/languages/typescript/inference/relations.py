"""How two types relate: whether one fits the other, and what that implies for a type parameter."""

from collections.abc import Iterable, Iterator

from edgewise.binding.doubts import Doubt
from edgewise.binding.project import remembered
from edgewise.binding.terms import Ref
from edgewise.languages.typescript import terms as t
from edgewise.languages.typescript.inference import values as v
from edgewise.languages.typescript.inference.engine import Engine
from edgewise.languages.typescript.inference.members import ancestors, bound_of, read, result, seen_as, signatures
from edgewise.languages.typescript.inference.values import LIBRARY, UNKNOWN, Argument, Instance, Place, Value, Values

Fit = bool | None
"""None where it cannot be told."""
TypeVariable = tuple[str, Ref]
"""A type parameter, by its file and its term."""

_DEPTH = 3
_MOST_COMPARED = 6
_MOST_INFERRED_FROM = 10
_LOOSE_KINDS = {"sum": ("string", "number"), "enum": ("string", "number")}


def all_fit(engine: Engine, given: Values, wanted: Values, depth: int = _DEPTH) -> Fit:
    if v.ANY in wanted.values:
        return True
    found = [fits_any(engine, value, wanted, depth) for value in v.present(given) or given.values]
    return _every([*found, None] if given.open else found)


def fits_any(engine: Engine, value: Value, wanted: Values, depth: int = _DEPTH) -> Fit:
    found = [fits(engine, value, each, depth) for each in wanted.values]
    if True in found:
        return True
    return None if wanted.open or None in found else False


@remembered()
def fits(engine: Engine, value: Value, wanted: Value, depth: int) -> Fit:
    if value == wanted or wanted == v.ANY:
        return True
    if isinstance(wanted, v.Free):
        is_bounded = engine.get(wanted, t.TypeParameter).constraint
        return fits_any(engine, value, bound_of(engine, wanted), depth) if is_bounded else True
    if isinstance(wanted, v.Both):
        return _every(fits(engine, value, part, depth) for part in wanted.parts)
    if isinstance(value, v.Free):
        return all_fit(engine, bound_of(engine, value), v.only(wanted), depth)
    if value == v.ANY or isinstance(value, v.Outside):
        return None
    if isinstance(wanted, v.Simple):
        simple = next((part for part in v.parts_of(value) if isinstance(part, v.Simple)), None)
        return simple is not None and _simple_fits(simple, wanted)
    if value == v.NULL:
        return False
    if isinstance(wanted, v.Signatures):
        return bool(signatures(engine, value))
    if isinstance(wanted, v.Row):
        return isinstance(value, v.Row) and _fits_row(engine, value, wanted, depth)
    if isinstance(wanted, Instance):
        return _fits_shape(engine, value, wanted, depth)
    return False if isinstance(value, v.Simple) and value.kind != "RegExp" else None


def _fits_row(engine: Engine, value: v.Row, wanted: v.Row, depth: int) -> Fit:
    if len(value.items) != len(wanted.items):
        return None
    pairs = zip(value.items, wanted.items, strict=True) if depth else ()
    return all(all_fit(engine, engine.force(a), engine.force(b), depth - 1) is not False for a, b in pairs)


def _fits_shape(engine: Engine, value: Value, wanted: Instance, depth: int) -> Fit:
    shape = engine.shape(wanted)
    if seen := seen_as(engine, value, wanted):
        return _arguments_fit(engine, seen, wanted, depth)
    if wanted.path == LIBRARY and shape.kind != "literal":
        return _fits_built_in(engine, value, shape)
    names = required(engine, wanted)
    if isinstance(value, v.Simple | v.Signatures) and not names and shape.members:
        return False
    found: list[Fit] = []
    for name in names:
        is_compared = (depth and len(names) <= _MOST_COMPARED) or (
            depth == _DEPTH and _is_literal(engine, wanted, name)
        )
        found.append(_member_fits(engine, value, wanted, name, depth if is_compared else 0))
        if found[-1] is False:
            break
    return _every(found)


def _arguments_fit(engine: Engine, seen: Instance, wanted: Instance, depth: int) -> Fit:
    keys = [(wanted.path, ref) for ref in engine.shape(wanted).type_parameters]
    if all(seen.setting.given.get(key) == wanted.setting.given[key] for key in keys if key in wanted.setting.given):
        return True
    if not depth:
        return None
    # An argument that is not worked out is taken to fit, as the types' names agree.
    pairs = ((engine.beside(seen, ref), engine.beside(wanted, ref)) for _, ref in keys)
    return all(all_fit(engine, ours, theirs, depth - 1) is not False for ours, theirs in pairs)


def _fits_built_in(engine: Engine, value: Value, shape: t.Shape) -> Fit:
    if shape.name == "Function":
        return bool(signatures(engine, value)) or isinstance(value, v.Static)
    return True if shape.name == "Object" else None if shape.name in ("Iterable", "String") else False


def _member_fits(engine: Engine, value: Value, wanted: Instance, name: str, depth: int) -> Fit:
    """At depth 0, it is enough that the value has the member."""
    if name in (t.CALL, t.CONSTRUCT):
        return bool(signatures(engine, value, name == t.CONSTRUCT)) or isinstance(value, v.Static)
    found = engine.member(value, name)
    if found is None or (not found.places and isinstance(value, v.Simple | v.Row)):
        return False
    if not found.places:
        return None
    return (
        not depth or all_fit(engine, engine.declared(found), read(engine, v.only(wanted), name), depth - 1) is not False
    )


def _is_literal(engine: Engine, value: Instance, name: str) -> bool:
    found = engine.member(value, name)
    field = engine.at(found.places[0]) if found and found.places else None
    if found is None or not isinstance(field, t.Variable):
        return False
    return isinstance(engine.term(found.places[0].path, field.declared), t.Primitive)


@remembered(())
def required(engine: Engine, value: Instance) -> tuple[str, ...]:
    """The names of the members that every value of a type has."""
    optional: dict[str, bool] = {}
    for each in ancestors(engine, value):
        if isinstance(each, Instance) and (each.path != LIBRARY or engine.shape(each).kind == "literal"):
            for name, refs in engine.shape(each).members.items():
                first = engine.term(each.path, refs[0]) if refs else None
                optional.setdefault(name, first is None or (isinstance(first, t.Variable) and first.optional))
    return tuple(name for name, may_lack in optional.items() if not may_lack and name not in (t.INDEX, "constructor"))


def implied(
    engine: Engine, wanted: Values, given: Values, variable: TypeVariable, depth: int = _DEPTH
) -> Iterator[Values]:
    """What a type parameter must be for `given` to fit `wanted`, in which it is free."""
    parts = [part for value in wanted.values for part in v.parts_of(value)]
    stands_alone = any(isinstance(part, v.Free) and (part.path, part.ref) == variable for part in parts)
    # In `T & Other`, the other part only adds to what is expected.
    is_in_intersection = stands_alone and all(isinstance(value, v.Both) for value in wanted.values)
    for part in parts if depth and not is_in_intersection else ():
        for value in given.values:
            for found in _implied_inside(engine, part, value, variable, depth - 1):
                stands_alone = False
                yield found.doubted(given.doubts)
    if stands_alone and (given.values or given.open):
        yield given


def _implied_inside(
    engine: Engine, wanted: Value, value: Value, variable: TypeVariable, depth: int
) -> Iterator[Values]:
    if isinstance(wanted, v.Row) and isinstance(value, v.Row):
        for ours, theirs in zip(wanted.items, value.items, strict=False):
            yield from implied(engine, engine.force(ours), engine.force(theirs), variable, depth)
    elif isinstance(wanted, v.Signatures):
        for signature in signatures(engine, value)[-1:]:
            yield from _implied_by_signature(engine, wanted.places[0], signature, variable, depth)
    elif isinstance(wanted, Instance):
        yield from _implied_by_shape(engine, wanted, value, variable, depth)


def _implied_by_signature(
    engine: Engine, wanted: Place, given: Place, variable: TypeVariable, depth: int
) -> Iterator[Values]:
    theirs = [given.beside(ref) for ref in engine.function(given).parameters]
    for position, ref in enumerate(engine.function(wanted).parameters):
        expected = engine.beside(wanted, ref)
        if engine.get(wanted.beside(ref), t.Parameter).rest:
            yield from implied(engine, expected, v.only(v.Row(tuple(theirs[position:]))), variable, 0)
        elif position < len(theirs) and engine.get(theirs[position], t.Parameter).declared:
            yield from implied(engine, expected, engine.force(theirs[position]), variable, depth)
    expected = result(engine, wanted)
    if may_mention(expected, variable):
        yield from implied(engine, expected, result(engine, given), variable, depth)


def _implied_by_shape(
    engine: Engine, wanted: Instance, value: Value, variable: TypeVariable, depth: int
) -> Iterator[Values]:
    shape = engine.shape(wanted)
    if shape.kind != "literal" and (seen := seen_as(engine, value, wanted)):
        for ref in shape.type_parameters:
            expected = engine.beside(wanted, ref)
            if may_mention(expected, variable):
                yield from implied(engine, expected, engine.beside(seen, ref), variable, depth)
    elif shape.kind == "literal" or (wanted.path != LIBRARY and shape.type_parameters):
        yield from _implied_by_members(engine, wanted, value, variable, depth)


def _implied_by_members(
    engine: Engine, wanted: Instance, value: Value, variable: TypeVariable, depth: int
) -> Iterator[Values]:
    for constructs in (False, True):
        for signature in signatures(engine, wanted, constructs)[:1]:
            if constructs and isinstance(value, v.Static):
                made = v.only(Instance(value.path, value.ref, value.setting))
                yield from implied(engine, result(engine, signature), made, variable, depth)
            for given in signatures(engine, value, constructs)[-1:]:
                yield from _implied_by_signature(engine, signature, given, variable, depth)
    names = [name for name in engine.shape(wanted).members if name not in (t.CALL, t.CONSTRUCT)]
    for name in names[: _MOST_INFERRED_FROM if wanted.path == LIBRARY else _MOST_COMPARED]:
        expected = read(engine, v.only(wanted), name)
        if may_mention(expected, variable) and engine.member(value, name):
            yield from implied(engine, expected, read(engine, v.only(value), name), variable, depth)


def may_mention(values: Values, variable: TypeVariable) -> bool:
    return any(
        (each.path, each.ref) == variable if isinstance(each, v.Free) else not isinstance(each, v.Simple | v.Outside)
        for each in values.values
    )


def conditional(engine: Engine, place: Place) -> Values:
    term = engine.get(place, t.Conditional)
    subject = engine.beside(place, term.subject)
    values = v.derived(v.joined(_branch(engine, place, term, value) for value in subject.values), subject)
    return values if place.path == LIBRARY else values.through(v.INFERRED).doubted(Doubt.TYPE_VARIABLE)


def _branch(engine: Engine, place: Place, term: t.Conditional, value: Value) -> Values:
    """The outcome of a conditional type for one member of its subject."""
    pattern = engine.beside(place, term.pattern)
    if isinstance(value, v.Free):
        return v.only(value) if term.subject in (term.then, term.otherwise) else UNKNOWN
    fit = fits_any(engine, value, pattern)
    if fit is None:
        return UNKNOWN
    pairs: list[tuple[Ref, Argument]] = []
    named = engine.term(place.path, term.subject)
    if isinstance(named, t.Reference) and isinstance(engine.term(place.path, named.name), t.TypeParameter):
        pairs.append((named.name, v.only(value)))
    for ref in term.inferred if fit else ():
        pairs.append((ref, next(implied(engine, pattern, v.only(value), (place.path, ref)), UNKNOWN)))
    return engine.evaluate(place.path, term.then if fit else term.otherwise, place.setting.extended(place.path, pairs))


def _simple_fits(value: v.Simple, wanted: v.Simple) -> Fit:
    if value.kind != wanted.kind:
        return None if wanted.kind in _LOOSE_KINDS.get(value.kind, ()) else False
    if wanted.text is None or value.text == wanted.text:
        return True
    return None if value.text is None else False


def _every(found: Iterable[Fit]) -> Fit:
    listed = list(found)
    if False in listed:
        return False
    return None if None in listed else True
