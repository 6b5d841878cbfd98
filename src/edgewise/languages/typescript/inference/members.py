"""Finds a member on a value, the types that a value derives from, and what containers and functions give."""

from collections.abc import Sequence

from edgewise.binding.doubts import Doubt
from edgewise.binding.flow import Step
from edgewise.binding.project import remembered
from edgewise.binding.terms import Ref
from edgewise.languages.typescript import terms as t
from edgewise.languages.typescript.conventions import GLOBAL_OBJECTS
from edgewise.languages.typescript.inference import names
from edgewise.languages.typescript.inference import values as v
from edgewise.languages.typescript.inference.engine import Engine
from edgewise.languages.typescript.inference.library import library_global
from edgewise.languages.typescript.inference.values import (
    LIBRARY,
    PLAIN,
    UNKNOWN,
    Argument,
    Found,
    Instance,
    Place,
    Setting,
    Value,
    Values,
)

_ON_UNKNOWN = Found(evidence="unknown-receiver")
_MOST_ANCESTORS = 64
_MOST_ELEMENTS = 16
_OF_EVERY_OBJECT = frozenset(
    {"toString", "hasOwnProperty", "valueOf", "isPrototypeOf", "propertyIsEnumerable", "toLocaleString"}
)


def member(engine: Engine, value: Value, name: str) -> Found | None:
    """None if the value is known to lack it."""
    if isinstance(value, v.Outside):
        if value.name in GLOBAL_OBJECTS and (found := names.added_to_global_object(engine, name)):
            return found
        evidence = "outside-type" if value.accounted else "unknown-import"
        return v.outside(value.name and f"{value.name}.{name}", evidence, value.accounted)
    return _member(engine, value, name)


@remembered()
def _member(engine: Engine, value: Value, name: str) -> Found | None:
    if name == "constructor" and isinstance(value, Instance) and engine.shape(value).kind == "class":
        # This is the class as a value, and not its method of that name.
        return Found((), v.only(v.Static(value.path, value.ref, value.setting)), step=Step.ATTRIBUTE)
    found = lookup(engine, value, name, value)
    if found is None and name in _OF_EVERY_OBJECT:
        found = lookup(engine, built_in(engine, "Object"), name, value)
    if found is None and name not in (t.CALL, t.CONSTRUCT):
        found = lookup(engine, value, t.INDEX, value)
    return found


def lookup(engine: Engine, value: Value, name: str, this: Value) -> Found | None:
    """A member by its exact name. `this` is the value that it is taken from, which may derive from `value`."""
    if isinstance(value, Instance):
        return _on_instance(engine, value, name, this)
    if isinstance(value, v.Static):
        return _on_static(engine, value, name)
    if isinstance(value, v.Module):
        return names.exported(engine, value.path, name, "value")
    if isinstance(value, v.Signatures):
        return _on_function(engine, value, name)
    if isinstance(value, v.Both):
        return _on_intersection(engine, value, name, this)
    if isinstance(value, v.Free):
        bounds = v.present(bound_of(engine, value))
        return v.merged([lookup(engine, each, name, this) for each in bounds]) if bounds else _ON_UNKNOWN
    if isinstance(value, v.Mapping):
        return _on_mapping(engine, value, name)
    if isinstance(value, v.Row):
        return lookup(engine, as_array(engine, value), name, this)
    if isinstance(value, v.Outside):
        return member(engine, value, name) if name != t.INDEX else None
    assert isinstance(value, v.Simple)
    if value.kind in ("string", "sum", "enum"):
        return lookup(engine, built_in(engine, "String"), name, this)
    if value == v.ANY:
        return _ON_UNKNOWN
    return v.outside(f"{value.kind[0].upper()}{value.kind[1:]}.{name}", "outside-type")


def _on_intersection(engine: Engine, value: v.Both, name: str, this: Value) -> Found | None:
    findings = [found for part in value.parts if (found := lookup(engine, part, name, this))]
    declared = [found for found in findings if found.places]
    own = [found for found in declared if found.places[0].path != LIBRARY or found.sources]
    found = v.merged(own or declared or sorted(findings, key=lambda each: each is not _ON_UNKNOWN))
    if found and len(declared) > 1:
        return found._replace(step=v.INFERRED)
    # A part that is unknown may declare it too.
    return found._replace(doubts=Doubt.TYPE_VARIABLE) if found and own and _ON_UNKNOWN in findings else found


def _on_instance(engine: Engine, value: Instance, name: str, this: Value) -> Found | None:
    shape = engine.shape(value)
    if refs := shape.members.get(name):
        setting = value.setting
        if this != value and shape.kind != "object":
            setting = setting.extended(value.path, [(value.ref, v.only(this))])
        return Found(tuple(Place(value.path, ref, setting) for ref in refs))
    if value.path == LIBRARY:
        return _on_built_in(engine, value, name, this)
    if shape.bases:
        return _inherited(engine, ancestors(engine, value)[1:], name, this)
    if shape.kind != "class" and name in ("call", "apply", "bind") and t.CALL in shape.members:
        return lookup(engine, built_in(engine, "Function"), name, this)
    return None


def _on_built_in(engine: Engine, value: Instance, name: str, this: Value) -> Found | None:
    """Only some members are declared, so any other is taken to be there."""
    for base in ancestors(engine, value)[1:]:
        found = lookup(engine, base, name, this)
        if found and found.places:
            return found
    shape = engine.shape(value)
    if name == t.INDEX or (shape.kind == "literal" and (not shape.members or t.INDEX in shape.members)):
        return None
    return v.outside(f"{shape.symbol or 'Object'}.{name}", "outside-type")


def _inherited(engine: Engine, bases: Sequence[Value], name: str, this: Value) -> Found | None:
    """The first declaration. Failing that, an unknown base goes before one from outside."""
    beyond = None
    for base in bases:
        if isinstance(base, Instance) and base.path != LIBRARY and name not in engine.shape(base).members:
            continue
        found = lookup(engine, base, name, this)
        if found and found.places:
            return found._replace(step=v.INFERRED) if beyond is _ON_UNKNOWN else found
        if found is _ON_UNKNOWN:
            beyond = found
        elif found and beyond is None:
            beyond = _as_inherited(found)
    return beyond


def _as_inherited(found: Found) -> Found:
    return found._replace(evidence="outside-base") if found.evidence == "outside-type" else found


@remembered(())
def ancestors(engine: Engine, value: Instance) -> tuple[Value, ...]:
    """The value and all that it derives from, nearest first. `any` stands for a base that is unknown."""
    found: dict[object, Value] = {(value.path, value.ref): value}
    for ref in engine.shape(value).bases:
        bases = [part for each in v.present(engine.beside(value, ref)) for part in v.parts_of(each)]
        for base in bases or [v.ANY]:
            for each in ancestors(engine, base) if isinstance(base, Instance) else (base,):
                found.setdefault((each.path, each.ref) if isinstance(each, Instance) else each, each)
    return tuple(found.values())[:_MOST_ANCESTORS]


def _on_static(engine: Engine, value: v.Static, name: str) -> Found | None:
    shape = engine.shape(value)
    if refs := shape.statics.get(name):
        return names.all_of(engine, value.path, refs, "both" if shape.kind == "enum" else "value", value.setting)
    if shape.kind != "class" or name == t.INDEX:
        return None
    if name == "prototype":
        return Found((), v.only(Instance(value.path, value.ref, value.setting)))
    for ref in shape.parents:
        for parent in engine.beside(value, ref).values or (v.ANY,):
            if found := member(engine, parent, name):
                return _as_inherited(found)
    return _of_every_function(engine, value, name)


def _on_function(engine: Engine, value: v.Signatures, name: str) -> Found | None:
    first = value.places[0]
    shape = engine.function(first).shape
    if shape and (name == "prototype" or name in engine.shape(first.beside(shape)).statics):
        return _on_static(engine, v.Static(first.path, shape, first.setting), name)
    return _of_every_function(engine, value, name)


def _of_every_function(engine: Engine, value: Value, name: str) -> Found | None:
    found = lookup(engine, built_in(engine, "Function"), name, value)
    return found if found and found.places else None


def _on_mapping(engine: Engine, value: v.Mapping, name: str) -> Found | None:
    """A member that is mapped from another type's keeps that one's declaration."""
    term = engine.get(value, t.Mapped)
    key = v.STRING if name == t.INDEX else v.Simple("string", name)
    inner = Place(value.path, term.value, value.setting.extended(value.path, [(term.parameter, v.only(key))]))
    keys, copied = engine.at(value.beside(term.keys)), _copied_from(engine, inner, term.parameter)
    if isinstance(keys, t.Operation) and keys.operator == "keyof":
        source: Values | None = engine.beside(value, keys.operand)
    elif name == t.INDEX or _may_be_key(engine.beside(value, term.keys), name):
        source = copied
    else:
        return None
    if term.renamed and engine.beside(inner, term.renamed) == v.NOTHING:
        return None
    if source is None:
        return Found((inner,), evidence="mapped")
    findings = [found for each in v.present(source) if (found := member(engine, each, name))]
    if not any(found.places for found in findings):
        return v.merged(findings) or (_ON_UNKNOWN if source.open else None)
    doubts = source.doubts | findings[0].doubts | (Doubt.TYPE_VARIABLE if len(findings) > 1 or source.open else 0)
    if copied and len(findings) == 1:
        return findings[0]._replace(doubts=doubts)
    declarations = tuple(dict.fromkeys(place for found in findings for place in found.declarations))
    return Found((inner,), evidence="mapped", doubts=doubts, sources=declarations)


def _may_be_key(keys: Values, name: str) -> bool:
    others = (isinstance(key, v.Simple) and key.text not in (None, name) and key.kind != "enum" for key in keys.values)
    return keys.open or not all(others)


def _copied_from(engine: Engine, mapped: Place, parameter: Ref) -> Values | None:
    """The values of `T`, if the mapped type is `T[parameter]`."""
    term = engine.at(mapped)
    key = engine.at(mapped.beside(term.key)) if isinstance(term, t.Index) else None
    if isinstance(term, t.Index) and isinstance(key, t.Reference) and key.name == parameter:
        return engine.beside(mapped, term.receiver)
    return None


@remembered(UNKNOWN)
def bound_of(engine: Engine, value: v.Free) -> Values:
    constraint = engine.beside(value, engine.get(value, t.TypeParameter).constraint)
    return v.any_of(bound_of(engine, each) if isinstance(each, v.Free) else v.only(each) for each in constraint.values)


def read(engine: Engine, receiver: Values, name: str) -> Values:
    """The value of a member. What lacks the member adds nothing, as a check will have ruled it out."""
    findings = [member(engine, value, name) for value in v.present(receiver)]
    return v.derived(v.any_of(engine.declared(found) for found in findings if found), receiver)


def element(engine: Engine, container: Values) -> Values:
    """What iterating gives."""
    return v.derived(v.any_of(_element(engine, value) for value in v.present(container)), container)


@remembered(UNKNOWN)
def _element(engine: Engine, value: Value) -> Values:
    if isinstance(value, v.Row):
        return v.any_of(map(engine.force, value.items[:_MOST_ELEMENTS])).through(Step.ELEMENT)
    if isinstance(value, v.Free):
        return element(engine, bound_of(engine, value))
    if isinstance(value, v.Simple):
        return v.only(v.STRING) if value.kind == "string" else UNKNOWN
    return argument_of(engine, value, "Iterable") or UNKNOWN


def item(engine: Engine, container: Values, position: int) -> Values:
    row = container.values[0] if len(container.values) == 1 else None
    if isinstance(row, v.Row) and position < len(row.items):
        return v.derived(engine.force(row.items[position]), container)
    return element(engine, container)


def awaited(engine: Engine, values: Values) -> Values:
    def settled(value: Value) -> Values:
        if isinstance(value, v.Outside):
            return v.only(value).through(Step.RETURNED)
        return argument_of(engine, value, "Promise") or v.only(value)

    return v.derived(v.joined(map(settled, values.values)), values)


def result(engine: Engine, signature: Place) -> Values:
    returns = engine.function(signature).returns
    return engine.beside(signature, returns).through(Step.DECLARED) if returns else _inferred_result(engine, signature)


@remembered(v.NOTHING)
def _inferred_result(engine: Engine, signature: Place) -> Values:
    function = engine.function(signature)
    if function.is_generator or not function.has_body:
        return UNKNOWN
    values = v.joined([engine.beside(signature, each) for each in function.results] or [v.only(v.NULL)])
    if function.is_async:
        values = v.only(built_in(engine, "Promise", awaited(engine, values)))
    return values.through(Step.RETURNED)


def signatures(engine: Engine, value: Value, constructs: bool = False) -> tuple[Place, ...]:
    if isinstance(value, v.Signatures):
        return () if constructs else value.places
    if isinstance(value, v.Both | v.Free):
        inner = value.parts if isinstance(value, v.Both) else bound_of(engine, value).values
        return tuple(place for each in inner for place in signatures(engine, each, constructs))
    found = lookup(engine, value, t.CONSTRUCT if constructs else t.CALL, value) if isinstance(value, Instance) else None
    return functions_among(engine, found)


def first_signatures(engine: Engine, values: Values) -> list[Place]:
    return [signature for value in values.values for signature in signatures(engine, value)[:1]]


def functions_among(engine: Engine, found: Found | None) -> tuple[Place, ...]:
    return tuple(place for place in found.places if isinstance(engine.at(place), t.Function)) if found else ()


def argument_of(engine: Engine, value: Value, name: str) -> Values | None:
    """The type argument of a built-in type, if the value is of that type."""
    wanted = built_in(engine, name)
    found = seen_as(engine, value, wanted)
    return engine.beside(found, engine.shape(wanted).type_parameters[0]) if found else None


def seen_as(engine: Engine, value: Value, shape: Place) -> Instance | None:
    """The value as an instance of one of the shapes that it derives from."""
    for part in v.parts_of(as_array(engine, value) if isinstance(value, v.Row) else value):
        for each in ancestors(engine, part) if isinstance(part, Instance) else ():
            if isinstance(each, Instance) and each.ref == shape.ref and each.path == shape.path:
                return each
    return None


def as_array(engine: Engine, row: v.Row) -> Instance:
    return built_in(engine, "Array", _element(engine, row))


def built_in(engine: Engine, name: str, *arguments: Argument) -> Instance:
    place = Place(LIBRARY, library_global(name)[0])
    pairs = zip(engine.shape(place).type_parameters, arguments, strict=False)
    return Instance(LIBRARY, place.ref, PLAIN.extended(LIBRARY, pairs))


def applied(engine: Engine, place: Place, parameters: list[Ref], arguments: Sequence[Argument]) -> Setting:
    """The setting inside a generic declaration. Arguments that are left out take their defaults."""
    setting = place.setting.extended(place.path, zip(parameters, arguments, strict=False))
    for parameter in parameters[len(arguments) :]:
        default = engine.get(place.beside(parameter), t.TypeParameter).default
        setting = setting.extended(
            place.path, [(parameter, Place(place.path, default, setting) if default else UNKNOWN)]
        )
    return setting


def deferred(engine: Engine, place: Place) -> Argument:
    """A type argument, unevaluated. One that only hands on another is that other, so settings stay shallow."""
    term = engine.at(place)
    if type(term) is t.Primitive:
        return Place(place.path, place.ref, place.setting.bare)
    if type(term) is t.Reference and not term.arguments and type(engine.term(place.path, term.name)) is t.TypeParameter:
        return place.setting.given.get((place.path, term.name)) or place
    return place
