"""Calls: the overload that is chosen, the type arguments that are implied, and what comes back."""

from collections.abc import Iterator
from typing import NamedTuple

from edgewise.binding.doubts import Doubt
from edgewise.binding.flow import MOST_CALLS, Flow, Step
from edgewise.binding.project import remembered
from edgewise.binding.terms import Ref
from edgewise.languages.typescript import listings
from edgewise.languages.typescript import terms as t
from edgewise.languages.typescript.inference import members, names
from edgewise.languages.typescript.inference import values as v
from edgewise.languages.typescript.inference.engine import Engine
from edgewise.languages.typescript.inference.narrowing import as_type
from edgewise.languages.typescript.inference.relations import Fit, all_fit, implied, may_mention
from edgewise.languages.typescript.inference.values import (
    BARE,
    LIBRARY,
    UNKNOWN,
    Instance,
    Place,
    Setting,
    Value,
    Values,
)
from edgewise.languages.typescript.paths import file_key

_SELECTING = frozenset({"filter", "find", "findLast"})
_FROM_LIBRARY = UNKNOWN.doubted(Doubt.LIBRARY_TYPE)


class _Choice(NamedTuple):
    """An overload. The arguments' types chose it if there are `doubts`, and they may not fit unless it is `sure`."""

    signature: Place | None
    sure: bool = True
    doubts: int = 0


def called(engine: Engine, call: Place) -> Values:
    term = engine.get(call, t.Call)
    callee = _callee(engine, call, term)
    return v.derived(v.any_of(_returned(engine, call, term, value) for value in v.present(callee)), callee)


def _callee(engine: Engine, call: Place, term: t.Call) -> Values:
    """What is called, with a library's function replaced by what is known of it."""
    callee = engine.beside(call, term.callee)
    model = names.modelled(engine, callee.values[0], "value") if len(callee.values) == 1 else None
    return v.derived(engine.declared(model), callee) if model else callee


def _returned(engine: Engine, call: Place, term: t.Call, callee: Value) -> Values:
    if isinstance(callee, v.Outside):
        return _from_outside(engine, call, term, callee)
    if isinstance(callee, v.Both) and term.constructs:
        parts = [_returned(engine, call, term, part) for part in callee.parts]
        return v.intersected([part for part in parts if part.values] or [UNKNOWN])
    if made := class_of(engine, callee, term.constructs):
        signature = _chosen(engine, call, constructors(engine, callee), by_types=False).signature
        setting = _instantiated(engine, call, made, engine.shape(made).type_parameters, signature)
        return v.only(Instance(made.path, made.ref, setting))
    signature, sure, doubts = _chosen(engine, call, members.signatures(engine, callee, term.constructs))
    if signature is None:
        return UNKNOWN
    result = members.result(engine, applied(engine, call, signature))
    result = result.through(Step.RULE if sure else v.INFERRED).doubted(doubts)
    name = engine.function(signature).name if signature.path == LIBRARY and term.arguments else ""
    if name in _SELECTING and (wanted := _selected(engine, call.beside(term.arguments[0]))):
        if name != "filter":
            return as_type(engine, result, wanted, True)
        return v.only(members.built_in(engine, "Array", as_type(engine, members.element(engine, result), wanted, True)))
    return result


def _from_outside(engine: Engine, call: Place, term: t.Call, callee: v.Outside) -> Values:
    if term.constructs:
        return v.only(callee).through(Step.RETURNED if term.type_arguments else Step.DECLARED)
    # A generic function may hand back the project's own values.
    if term.type_arguments or any(isinstance(engine.term(call.path, each), t.Function) for each in term.arguments):
        return _FROM_LIBRARY
    return Flow((v.Outside("", callee.accounted),), Step.RETURNED)


def _selected(engine: Engine, test: Place) -> Values | None:
    """The type that a type guard lets through. A generic one, such as a check for null, tells nothing."""
    for signature in members.first_signatures(engine, engine.force(test)):
        function = engine.function(signature)
        if function.guard and not function.type_parameters:
            return engine.beside(signature, function.guard)
    return None


def class_of(engine: Engine, callee: Value, constructs: bool) -> Place | None:
    if isinstance(callee, v.Static):
        return callee if engine.shape(callee).kind == "class" else None
    if isinstance(callee, v.Signatures) and constructs:
        first = callee.places[0]
        shape = engine.function(first).shape
        return first.beside(shape) if shape else None
    return None


def constructors(engine: Engine, callee: Value) -> tuple[Place, ...]:
    if not isinstance(callee, v.Static):
        return members.signatures(engine, callee)
    own = Instance(callee.path, callee.ref, callee.setting)
    return members.functions_among(engine, members.lookup(engine, own, "constructor", own))


def applied(engine: Engine, call: Place, signature: Place) -> Place:
    """A signature with the type arguments of a call."""
    setting = _instantiated(engine, call, signature, engine.function(signature).type_parameters, signature)
    return Place(signature.path, signature.ref, setting)


def _instantiated(
    engine: Engine, call: Place, generic: Place, parameters: list[Ref], signature: Place | None
) -> Setting:
    if not parameters:
        return generic.setting
    written = engine.get(call, t.Call).type_arguments
    if written or signature is None:
        arguments = [members.deferred(engine, call.beside(each)) for each in written]
        return members.applied(engine, generic, parameters, arguments)
    pairs = [(each, v.Inferred(call, signature, each, generic.path)) for each in parameters]
    return generic.setting.extended(generic.path, pairs)


def _chosen(engine: Engine, call: Place, signatures: tuple[Place, ...], *, by_types: bool = True) -> _Choice:
    """The first overload that may take the arguments."""
    if len(signatures) < 2:
        return _Choice(next(iter(signatures), None))
    term = engine.get(call, t.Call)
    counted = [each for each in signatures if _takes(engine, each, term)] or signatures
    if len(counted) == 1 or not by_types:
        return _Choice(counted[0])
    for signature in counted:
        fit = _accepts(engine, signature, call, term)
        if fit is not False:
            return _Choice(signature, bool(fit) or signature == counted[-1], Doubt.OVERLOAD)
    return _Choice(counted[-1], False, Doubt.OVERLOAD)


def _takes(engine: Engine, signature: Place, call: t.Call) -> bool:
    function = engine.function(signature)
    parameters = [engine.get(signature.beside(ref), t.Parameter) for ref in function.parameters]
    least = sum(not each.optional and not each.rest for each in parameters)
    has_room = len(call.arguments) + call.spread <= len(parameters) or any(each.rest for each in parameters)
    is_enough = call.spread or len(call.arguments) >= least
    return has_room and is_enough and len(call.type_arguments) <= len(function.type_parameters)


def _accepts(engine: Engine, signature: Place, call: Place, term: t.Call) -> Fit:
    fit: Fit = True
    for position, argument in enumerate(term.arguments):
        given = engine.beside(call, argument)
        each = given.values == (v.NULL,) or all_fit(engine, given, parameter_type(engine, signature, position))
        if each is False:
            return False
        fit = each and fit
    return fit


def parameter_type(engine: Engine, signature: Place, position: int) -> Values:
    function = engine.function(signature)
    if not function.parameters:
        return UNKNOWN
    index = min(position, len(function.parameters) - 1)
    parameter = engine.get(signature.beside(function.parameters[index]), t.Parameter)
    if not parameter.declared and function.component and engine.is_typed(signature.path):
        return engine.beside(signature, function.parameters[index])
    declared = engine.beside(signature, parameter.declared)
    if parameter.rest:
        return members.item(engine, declared, position - index)
    return declared if index == position else UNKNOWN


def expected(engine: Engine, place: Place) -> Values:
    """The type of the parameter that takes an argument."""
    term = engine.get(place, t.Expected)
    call = place.beside(term.call)
    callee = _callee(engine, call, engine.get(call, t.Call))
    found = v.any_of(_expected_by(engine, call, value, term.position) for value in v.present(callee))
    return v.derived(found, callee)


def _expected_by(engine: Engine, call: Place, callee: Value, position: int) -> Values:
    if isinstance(callee, v.Module):
        # A component's file takes the props that it declares, or else the variables that it exports.
        declared = engine.entries(callee.path, listings.EXPORT, t.PROPS)
        return engine.force(Place(callee.path, declared[0])) if declared else v.only(callee)
    if isinstance(callee, v.Outside):
        return _FROM_LIBRARY
    term = engine.get(call, t.Call)
    made = class_of(engine, callee, term.constructs)
    if made and isinstance(engine.term(call.path, term.callee), t.Listed):
        # The attributes of a tag that a class has registered set its fields.
        return v.only(Instance(made.path, made.ref, made.setting))
    listed = constructors(engine, callee) if made else members.signatures(engine, callee, term.constructs)
    signature, sure, doubts = _chosen(engine, call, listed)
    if signature is None:
        return UNKNOWN
    if made and made.path == signature.path:
        inner = _instantiated(engine, call, made, engine.shape(made).type_parameters, signature)
        pairs = [(ref, each) for (_, ref), each in inner.given.items()]
        signature = Place(signature.path, signature.ref, signature.setting.extended(made.path, pairs))
    wanted = _handed_on(engine, call, signature, position) or parameter_type(
        engine, applied(engine, call, signature), position
    )
    return wanted.through(Step.DECLARED if sure else v.INFERRED).doubted(doubts)


def _handed_on(engine: Engine, call: Place, signature: Place, position: int) -> Values | None:
    """A function that gives back its argument's own type expects of that what is expected of the call."""
    term, function = engine.get(call, t.Call), engine.function(signature)
    if position or not term.context or term.type_arguments or not function.type_parameters or not function.parameters:
        return None
    returned = engine.term(signature.path, function.returns)
    if not isinstance(returned, t.Reference) or returned.name not in function.type_parameters:
        return None
    if engine.get(signature.beside(function.parameters[0]), t.Parameter).declared != function.returns:
        return None
    wanted = engine.beside(call, term.context)
    return wanted.doubted(Doubt.TYPE_VARIABLE) if wanted.values else None


@remembered(UNKNOWN)
def inferred(engine: Engine, argument: v.Inferred) -> Values:
    found = next(_implications(engine, argument), None)
    if found is None:
        term = engine.get(Place(argument.path, argument.parameter), t.TypeParameter)
        found = engine.evaluate(argument.path, term.default or term.constraint, argument.signature.setting)
    elif argument.path == LIBRARY and found.step < v.INFERRED:
        return found.through(Step.ELEMENT)
    return found.through(v.INFERRED).doubted(Doubt.TYPE_VARIABLE)


def _implications(engine: Engine, argument: v.Inferred) -> Iterator[Values]:
    """Plain arguments come first, as the parameters of function arguments may depend on them."""
    call, signature, variable = argument.call, argument.signature, (argument.path, argument.parameter)
    term, function = engine.get(call, t.Call), engine.function(signature)
    last = engine.get(signature.beside(function.parameters[-1]), t.Parameter) if function.parameters else None
    if last and last.rest:
        rest = v.Row(tuple(map(call.beside, term.arguments[len(function.parameters) - 1 :])))
        yield from implied(engine, engine.beside(signature, last.declared), v.only(rest), variable, 0)
    given = sorted(enumerate(term.arguments), key=lambda pair: isinstance(engine.term(call.path, pair[1]), t.Function))
    for position, ref in given:
        wanted = parameter_type(engine, signature, position)
        if may_mention(wanted, variable):
            yield from implied(engine, wanted, engine.beside(call, ref), variable)
    if term.context and function.returns:
        yield from implied(engine, members.result(engine, signature), engine.beside(call, term.context), variable)


def passed(engine: Engine, path: str, parameter: t.Parameter, hops: int) -> Values:
    """What the project's calls give an untyped parameter."""
    flows = []
    for call in calls_of(engine, path, parameter.function):
        term = engine.get(call, t.Call)
        if engine.is_typed(call.path):
            continue
        if parameter.position < len(term.arguments):
            flows.append(engine.evaluate(call.path, term.arguments[parameter.position], BARE[hops - 1]))
        elif term.spread:
            flows.append(UNKNOWN)
    return v.any_of(flows).through(Step.ARGUMENT)


@remembered(())
def calls_of(engine: Engine, path: str, function: Ref) -> tuple[Place, ...]:
    """The listed calls of a function; none if its name has too many."""
    name = engine.function(Place(path, function)).name
    if not name:
        return ()
    # A module's one value is called by whatever name it is required under.
    keys = name, file_key(path)
    if sum(len(engine.project.posted(listings.CALL, key)) for key in keys) > MOST_CALLS:
        return ()
    calls = [call for key in keys for call in engine.listed(listings.CALL, key)]
    if len(calls) > MOST_CALLS:
        return ()
    is_unique = len(engine.project.posted(listings.ROLES, name)) == 1
    return tuple(call for call in dict.fromkeys(calls) if _may_run(engine, call, Place(path, function), is_unique))


def _may_run(engine: Engine, call: Place, function: Place, is_unique: bool) -> bool:
    term = engine.get(call, t.Call)
    callee = engine.beside(call, term.callee)
    if not callee.values:
        return is_unique and isinstance(engine.term(call.path, term.callee), t.Member)
    places = (place for value in callee.values for place in constructors(engine, value))
    return any(place.path == function.path and place.ref == function.ref for place in places)
