"""What is left of a value's types where a check has come out one way."""

from collections.abc import Callable

from msgspec.structs import replace

from edgewise.binding.doubts import Doubt
from edgewise.binding.flow import Flow, Step
from edgewise.languages.typescript import terms as t
from edgewise.languages.typescript.inference import values as v
from edgewise.languages.typescript.inference.engine import Engine
from edgewise.languages.typescript.inference.members import read, seen_as, signatures
from edgewise.languages.typescript.inference.relations import fits, fits_any, required
from edgewise.languages.typescript.inference.values import Instance, Place, Value, Values

_TRUTHS: dict[tuple[Value, ...], bool] = {
    (v.Simple("boolean", "true"),): True,
    (v.Simple("boolean", "false"),): False,
    (v.NULL,): False,
}


def as_type(engine: Engine, subject: Values, wanted: Values, holds: bool) -> Values:
    """What is left of some values where they are known to be of a type, or not to be."""
    if not wanted.values or v.ANY in wanted.values:
        return subject.doubted(wanted.doubts | (Doubt.NARROWING if wanted.open else 0))
    fitting = tuple(value for value in subject.values if not isinstance(value, v.Free) and is_a(engine, value, wanted))
    if not holds:
        others = tuple(value for value in subject.values if value not in fitting)
        return replace(subject, values=others or subject.values)
    if fitting:
        # The compiler may also keep what the other members have in common with the type.
        doubts = Doubt.NARROWING if subject.open else 0
        return Flow(fitting, subject.step, False, subject.doubts | doubts).through(Step.DECLARED)
    known = [value for value in subject.values if not isinstance(value, v.Simple)]
    if len(known) == 1 and not all(is_a(engine, value, v.only(known[0])) for value in wanted.values):
        return v.intersected([wanted, v.only(known[0])]).through(Step.DECLARED).doubted(Doubt.NARROWING)
    is_plain = len(known) == 1 or all(_is_class(engine, value) for value in wanted.values)
    return wanted.through(Step.DECLARED).doubted(0 if is_plain or v.ANY in subject.values else Doubt.NARROWING)


def is_a(engine: Engine, value: Value, wanted: Values) -> bool:
    """Classes are told apart by descent, and other types by their members."""
    return any(
        seen_as(engine, value, each)
        if isinstance(each, Instance) and _is_class(engine, each)
        else fits(engine, value, each, 1)
        for each in wanted.values
    )


def _is_class(engine: Engine, value: Value) -> bool:
    return isinstance(value, Instance) and engine.shape(value).kind == "class"


def by_member(engine: Engine, place: Place, term: t.Narrowed, subject: Values) -> Values:
    """Narrow by `typeof`, `in`, a comparison or a member's truth."""
    if term.check == "typeof" and term.holds and term.key in ("string", "number", "boolean"):
        return Flow((v.Simple(term.key),), Step.DECLARED)
    if len(subject.values) < 2:
        return subject
    test = engine.beside(place, term.test)
    return _kept(subject, lambda value: _passes(engine, value, term, test) in (None, term.holds))


def by_assignment(engine: Engine, declared: Values, given: Values) -> Values:
    """The members of a variable's union that its value fits."""
    if given.open:
        return declared.doubted(Doubt.NARROWING)
    kept = _kept(declared, lambda wanted: any(is_a(engine, each, v.only(wanted)) for each in given.values))
    return kept.doubted(Doubt.CONVERSION)


def for_literal(engine: Engine, expected: Values, literal: Place) -> Values:
    """The members of an expected union that an object literal's own discriminants leave."""
    for name, refs in engine.shape(literal).members.items() if len(expected.values) > 1 else ():
        given = engine.beside(literal, refs[0])
        if len(given.values) == 1 and isinstance(given.values[0], v.Simple) and given.values[0].text is not None:
            expected = _kept(expected, lambda value: _equals(engine, value, name, given) is not False)  # noqa: B023
    return expected


def _kept(subject: Values, is_kept: Callable[[Value], bool]) -> Values:
    kept = tuple(filter(is_kept, subject.values))
    return replace(subject, values=kept) if kept else subject


def _passes(engine: Engine, value: Value, term: t.Narrowed, test: Values) -> bool | None:
    """None where it cannot be told."""
    if value == v.ANY or isinstance(value, v.Outside | v.Free):
        return None
    if term.check == "in":
        if isinstance(value, Instance) and term.key in required(engine, value):
            return True
        return None if engine.member(value, term.key) else False
    if term.check == "typeof":
        kind = _type_name(engine, value)
        return None if kind in ("null", "sum", "enum", "RegExp") else kind == term.key
    if term.check == "truthy":
        return _TRUTHS.get(read(engine, v.only(value), term.key).values)
    return _equals(engine, value, term.key, test)


def _type_name(engine: Engine, value: Value) -> str:
    if isinstance(value, v.Simple):
        return value.kind
    return "function" if signatures(engine, value) or isinstance(value, v.Static) else "object"


def _equals(engine: Engine, value: Value, name: str, test: Values) -> bool | None:
    own = read(engine, v.only(value), name)
    found = {fits_any(engine, each, own) for each in test.values}
    if found == {False}:
        return False
    is_literal = len(own.values) == 1 and isinstance(own.values[0], v.Simple) and own.values[0].text is not None
    return True if is_literal and True in found else None
