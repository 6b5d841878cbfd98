"""The rule for each kind of term."""

from msgspec.structs import replace

from edgewise.binding.flow import Flow, Step
from edgewise.languages.typescript import listings
from edgewise.languages.typescript import terms as t
from edgewise.languages.typescript.inference import calls, members, names, narrowing, relations
from edgewise.languages.typescript.inference import values as v
from edgewise.languages.typescript.inference.engine import Engine, Rules
from edgewise.languages.typescript.inference.values import LIBRARY, UNKNOWN, Argument, Instance, Place, Value, Values

_MOST_KEYS = 24


def _name(engine: Engine, place: Place) -> Values:
    found = names.named(engine, place.path, place.ref, "value", place.setting)
    if found and place.setting.hops and not isinstance(engine.at(place), t.Implicit):
        found = found._replace(places=tuple(Place(each.path, each.ref, place.setting) for each in found.places))
    return engine.declared(found) if found else UNKNOWN


def _member(engine: Engine, place: Place) -> Values:
    term = engine.get(place, t.Member)
    return members.read(engine, engine.beside(place, term.receiver), term.name)


def _reference(engine: Engine, place: Place) -> Values:
    term, path, setting = engine.get(place, t.Reference), place.path, place.setting
    found = names.named(engine, path, term.name, "type", setting) or names.named(
        engine, path, term.name, "value", setting
    )
    if found is None:
        return UNKNOWN
    if not found.places:
        if meant := _unimported(engine, place.beside(term.name)):
            return meant
        model = names.modelled(engine, found.flow.values[0], "type") if found.flow.values else None
        if model is None:
            # What a generic type from outside hands out may be the project's own.
            return found.flow.through(Step.RETURNED if term.arguments else Step.DECLARED)
        found = model
    arguments = [members.deferred(engine, place.beside(each)) for each in term.arguments]
    types = [each for declaration in found.places if (each := _type_of(engine, declaration, arguments)) is not None]
    if len(types) == 1:
        return types[0]
    return v.intersected(types) if types else UNKNOWN


def _unimported(engine: Engine, name: Place) -> Values | None:
    """JSDoc often names a class of the project that the file does not import."""
    term = engine.at(name)
    classes = (
        [] if engine.is_typed(name.path) or not isinstance(term, t.Global) else engine.listed(listings.CLASS, term.name)
    )
    if len(classes) == 1:
        return Flow((Instance(classes[0].path, classes[0].ref),), v.INFERRED)
    return UNKNOWN if classes else None


def _type_of(engine: Engine, place: Place, arguments: list[Argument]) -> Values | None:
    term = engine.at(place)
    if isinstance(term, t.TypeParameter):
        return engine.force(place)
    if isinstance(term, t.Function | t.Variable):
        return _instances(engine, engine.force(place))
    if not isinstance(term, t.Alias | t.Shape) or t.is_shape(term, "namespace"):
        return None
    if t.is_shape(term, "enum"):
        return v.only(v.Simple("enum"))
    outer = place if term.local else Place(place.path, place.ref, place.setting.bare)
    setting = members.applied(engine, outer, term.type_parameters, arguments)
    if isinstance(term, t.Alias):
        return engine.evaluate(place.path, term.type, setting)
    return v.only(Instance(place.path, place.ref, setting))


def _instances(engine: Engine, classes: Values) -> Values:
    """The type that `instanceof` tests for."""
    flows = []
    for value in (part for each in classes.values for part in v.parts_of(each)):
        if isinstance(value, v.Outside):
            flows.append(v.only(value))
        elif made := calls.class_of(engine, value, constructs=True):
            parameters = engine.shape(made).type_parameters
            setting = members.applied(engine, made, parameters, [UNKNOWN] * len(parameters))
            flows.append(v.only(Instance(made.path, made.ref, setting)))
        else:
            flows += [members.result(engine, signature) for signature in members.signatures(engine, value, True)[:1]]
    return v.any_of(flows)


def _variable(engine: Engine, place: Place) -> Values:
    term = engine.get(place, t.Variable)
    if term.declared:
        declared = engine.beside(place, term.declared).through(Step.DECLARED)
        if term.role != "variable" or len(v.present(declared)) < 2:
            return declared
        return narrowing.by_assignment(engine, declared, v.any_of(engine.beside(place, each) for each in term.values))
    values = v.any_of(engine.beside(place, each) for each in term.values)
    if term.contents:
        values = _filled(engine, values, v.joined(engine.beside(place, each) for each in term.contents))
    attached = engine.shape(place.beside(term.attached)) if term.attached else None
    if attached and (attached.members or attached.bases):
        own = v.only(Instance(place.path, term.attached, place.setting))
        values = v.intersected([own, values]) if term.values else own
    if term.role in ("definition", "getter") or (term.fixed and values.step == Step.RULE):
        return values
    return values.through(Step.ATTRIBUTE if term.role == "field" else Step.ASSIGNED)


def _filled(engine: Engine, containers: Values, contents: Values) -> Values:
    """A container that starts empty holds what is put into it."""
    contents = contents.through(Step.ELEMENT)

    def filled(value: Value) -> Value:
        if isinstance(value, v.Row) and not value.items:
            return members.built_in(engine, "Array", contents)
        if not isinstance(value, Instance):
            return value
        shape = engine.shape(value)
        if shape.kind == "object" and not shape.members and not shape.bases:
            return members.built_in(engine, "Dictionary", contents)
        if value.path != LIBRARY or not shape.type_parameters or shape.symbol != shape.name:
            return value
        *keys, held = shape.type_parameters
        is_empty = not engine.beside(value, held).values
        return members.built_in(engine, shape.name, *[UNKNOWN] * len(keys), contents) if is_empty else value

    return replace(containers, values=tuple(dict.fromkeys(map(filled, containers.values))))


def _parameter(engine: Engine, place: Place) -> Values:
    term = engine.get(place, t.Parameter)
    if term.declared:
        return engine.beside(place, term.declared).through(Step.DECLARED)
    if term.rest:
        return v.only(members.built_in(engine, "Array", UNKNOWN))
    context = engine.beside(place, engine.function(place.beside(term.function)).context)
    expected = [calls.parameter_type(engine, each, term.position) for each in members.first_signatures(engine, context)]
    if any(each.values for each in expected):
        return v.joined(expected).through(max(context.step, Step.DECLARED)).doubted(context.doubts)
    flows = [engine.beside(place, each).through(Step.ASSIGNED) for each in term.values]
    if not engine.is_typed(place.path):
        hops = place.setting.hops
        flows.append(calls.passed(engine, place.path, term, hops) if hops else UNKNOWN)
    return v.any_of(flows).doubted(context.doubts)


def _this(engine: Engine, place: Place) -> Values:
    term, path, setting = engine.get(place, t.This), place.path, place.setting
    if term.static:
        return engine.beside(place, term.shape)
    if isinstance(given := setting.given.get((path, term.shape)), Flow):
        return given
    own = Instance(path, term.shape, setting)
    shape = engine.shape(own)
    if shape.context and (expected := _expected_this(engine, own, engine.beside(place, shape.context))):
        return expected
    if shape.kind == "object" or shape.local:
        return v.only(own)
    arguments = [(ref, setting.given[path, ref]) for ref in shape.type_parameters if (path, ref) in setting.given]
    return v.only(Instance(path, term.shape, setting.bare.extended(path, arguments)))


def _expected_this(engine: Engine, literal: Instance, context: Values) -> Values | None:
    """In an object literal, `this` is what `ThisType` says, or else the type that is expected of the literal."""
    for value in context.values:
        if marked := members.argument_of(engine, value, "ThisType"):
            return marked.through(v.INFERRED).doubted(context.doubts)
    for value in context.values:
        if isinstance(value, v.Both) or (isinstance(value, Instance) and value.path != LIBRARY and value != literal):
            return replace(context, open=False).through(Step.DECLARED)
    return None


def _super(engine: Engine, place: Place) -> Values:
    term = engine.get(place, t.Super)
    shape = engine.shape(place.beside(term.shape))
    return engine.beside(place, next(iter(shape.parents if term.static else shape.bases), 0))


def _index(engine: Engine, place: Place) -> Values:
    term = engine.get(place, t.Index)
    receiver, keys = engine.beside(place, term.receiver), engine.beside(place, term.key)
    flows = []
    for value in v.present(receiver):
        found = members.lookup(engine, value, term.name, value) if term.name and isinstance(value, Instance) else None
        if found and found.places:
            flows.append(engine.declared(found))
        else:
            flows += [_indexed(engine, value, key) for key in keys.values or (v.STRING,)]
    return v.derived(v.any_of(flows), receiver)


def _indexed(engine: Engine, value: Value, key: Value) -> Values:
    container = v.only(value)
    literal = key.text if isinstance(key, v.Simple) and key.kind != "enum" else None
    if literal is not None and not literal.isdecimal():
        return members.read(engine, container, literal)
    if isinstance(value, v.Outside):
        return Flow((v.Outside("", value.accounted),), Step.RETURNED)
    element = members.item(engine, container, int(literal)) if literal else members.element(engine, container)
    if element.values:
        return element
    if found := members.lookup(engine, value, t.INDEX, value):
        return engine.declared(found)
    shape = engine.shape(value) if isinstance(value, Instance) and value.path != LIBRARY else None
    if shape and shape.kind in ("object", "literal") and 0 < len(shape.members) <= _MOST_KEYS:
        return v.joined(members.read(engine, container, name) for name in shape.members).through(Step.ELEMENT)
    return UNKNOWN


def _operation(engine: Engine, place: Place) -> Values:
    term = engine.get(place, t.Operation)
    if term.operator == "array":
        return v.only(members.built_in(engine, "Array", members.deferred(engine, place.beside(term.operand))))
    if term.operator == "keyof":
        return UNKNOWN
    operand = engine.beside(place, term.operand)
    if term.operator == "await":
        return members.awaited(engine, operand)
    if term.operator == "element":
        return members.element(engine, operand)
    signatures = members.first_signatures(engine, operand)
    if term.operator == "result":
        found = v.any_of(members.result(engine, each) for each in signatures)
    else:
        found = v.any_of(engine.beside(each, engine.function(each).this) for each in signatures)
    return found.through(max(operand.step, Step.DECLARED)).doubted(operand.doubts)


def _combination(engine: Engine, place: Place) -> Values:
    term = engine.get(place, t.Combination)
    if term.operator in ("tuple", "list"):
        return v.only(v.Row(tuple(map(place.beside, term.parts))))
    flows = [engine.beside(place, each) for each in term.parts]
    if term.operator == "intersection":
        return v.intersected(flows)
    return v.joined(flows).through(Step.ASSIGNED if term.operator == "choice" else Step.RULE)


def _narrowed(engine: Engine, place: Place) -> Values:
    term = engine.get(place, t.Narrowed)
    subject = engine.beside(place, term.subject)
    if term.check == "instanceof":
        return narrowing.as_type(engine, subject, _instances(engine, engine.beside(place, term.test)), term.holds)
    if term.check == "predicate":
        wanted = _guarded(engine, place.beside(term.test), int(term.key))
        return subject if wanted is None else narrowing.as_type(engine, subject, wanted, term.holds)
    return narrowing.by_member(engine, place, term, subject)


def _guarded(engine: Engine, test: Place, position: int) -> Values | None:
    """The type that a call of a type guard, or any of several, checks for. None if it is no guard."""
    term = engine.at(test)
    if isinstance(term, t.Combination):
        each = [_guarded(engine, test.beside(part), position) for part in term.parts]
        wanted = v.joined(filter(None, each))
        return None if None in each else UNKNOWN if wanted.open else wanted
    for signature in members.first_signatures(engine, engine.beside(test, engine.get(test, t.Call).callee)):
        function = engine.function(signature)
        if function.guard and function.guarded == position:
            return engine.beside(calls.applied(engine, test, signature), function.guard)
    return None


def _asserted(engine: Engine, place: Place) -> Values:
    return engine.beside(place, engine.get(place, t.Asserted).type).through(Step.DECLARED)


RULES = Rules(
    {
        t.Pieced: lambda engine, place: v.only(v.Simple(engine.get(place, t.Pieced).kind)),
        t.Global: _name,
        t.Implicit: _name,
        t.Listed: _name,
        t.Merged: _name,
        t.Import: _name,
        t.Member: _member,
        t.Index: _index,
        t.Call: calls.called,
        t.Expected: calls.expected,
        t.Operation: _operation,
        t.Asserted: _asserted,
        t.Combination: _combination,
        t.This: _this,
        t.Super: _super,
        t.Narrowed: _narrowed,
        t.Reference: _reference,
        t.Conditional: relations.conditional,
        t.Mapped: lambda _, place: v.only(v.Mapping(place.path, place.ref, place.setting)),
        t.Alias: lambda engine, place: engine.beside(place, engine.get(place, t.Alias).type),
        t.Variable: _variable,
        t.Parameter: _parameter,
    },
    members.member,
    calls.inferred,
)
