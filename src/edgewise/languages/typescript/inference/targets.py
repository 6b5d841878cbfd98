"""From declarations to the symbols that edges point at."""

from typing import Literal, NamedTuple

from edgewise.binding.doubts import Doubt
from edgewise.binding.flow import STEP_EVIDENCE, Step
from edgewise.binding.project import remembered
from edgewise.binding.sites import Verdict, external, ranked, resolved, unaccounted, unresolved
from edgewise.languages.typescript import terms as t
from edgewise.languages.typescript.inference import members, names
from edgewise.languages.typescript.inference import values as v
from edgewise.languages.typescript.inference.engine import Engine
from edgewise.languages.typescript.inference.narrowing import is_a
from edgewise.languages.typescript.inference.values import LIBRARY, Found, Instance, Place, Value, Values

_EVIDENCE = (*STEP_EVIDENCE, "inferred-type")


class Target(NamedTuple):
    """What a name comes down to. `name` is a symbol's id, or the qualified name of something outside.

    `aliased` says that a constant or a property was followed to its value, over `step`.
    """

    kind: Literal["callable", "wrapped", "type", "module", "getter", "variable", "outside", "unaccounted", "unknown"]
    name: str = ""
    place: Place | None = None
    aliased: bool = False
    step: int = Step.RULE


_UNKNOWN = Target("unknown")


class Selection(NamedTuple):
    """A member of a receiver: what was found for each of the receiver's values, and how sure that is.

    It is `partial` if the receiver may be something else too. `code` is the verdict for calling the member, and
    None if the receiver does not tell. `data` is that for reading it, and None if it is no field of the project.
    """

    values: list[Value]
    findings: list[Found]
    targets: list[Target]
    step: int
    partial: bool
    doubts: int
    code: Verdict | None = None
    data: Verdict | None = None
    getters: tuple[str, ...] = ()

    def named(self, *kinds: str) -> list[str]:
        return list(dict.fromkeys(each.name for each in self.targets if each.kind in kinds and each.name))


_NO_SELECTION = Selection([], [], [], Step.RULE, True, 0)


def symbol_id(engine: Engine, place: Place) -> str:
    symbol = t.symbol_of(engine.at(place)) if place.path != LIBRARY else ""
    return symbol and f"{place.path}::{symbol}"


def target_of(engine: Engine, found: Found | None) -> Target:
    if found is None:
        return _UNKNOWN
    if found.evidence == "mapped":
        sources = [target_at(engine, place) for place in found.sources]
        return next((each for each in sources if each.kind == "variable" and each.name), Target("variable"))
    if found.places:
        targets = [target_at(engine, place) for place in found.places]
        return next((each for each in targets if each.kind in ("callable", "getter")), targets[0])
    value = found.flow.values[0] if found.flow.values else None
    if isinstance(value, v.Module):
        return Target("module", value.path)
    if isinstance(value, v.Outside):
        return Target("outside" if value.accounted else "unaccounted", value.name)
    return Target("variable") if isinstance(value, v.Static) else _UNKNOWN


@remembered(_UNKNOWN)
def target_at(engine: Engine, place: Place) -> Target:
    term, name = engine.at(place), symbol_id(engine, place)
    if place.path == LIBRARY:
        return Target("outside", t.symbol_of(term).partition("#")[0], place)
    if isinstance(term, t.Variable) and term.role != "definition":
        return _variable_target(engine, place, term, name)
    if isinstance(term, t.Function | t.Variable) or t.is_shape(term, "class"):
        return Target("callable" if name else "variable", name, place)
    return Target("type" if name and isinstance(term, t.Alias | t.Shape) else "variable", name, place)


def _variable_target(engine: Engine, place: Place, term: t.Variable, name: str) -> Target:
    if term.role == "getter" or term.role == "wrapped":
        return Target(term.role, name, place)
    if term.fixed and not term.declared and len(term.values) == 1:
        aliased = _value_of(engine, place.beside(term.values[0]))
        if aliased.kind not in ("getter", "variable", "unknown") or (aliased.kind == "variable" and not name):
            # What a module assigns to `exports`, or an object holds, is no alias to those who take it from there.
            is_alias = term.role == "variable" and (term.local or bool(name))
            return aliased._replace(aliased=aliased.aliased or is_alias)
    return Target("variable", name, place)


def _value_of(engine: Engine, place: Place) -> Target:
    term = engine.at(place)
    if not isinstance(term, t.Member):
        return target_of(engine, names.named(engine, place.path, place.ref, "value", place.setting))
    receiver = engine.beside(place, term.receiver)
    values = v.present(receiver)
    if len(values) != 1 or receiver.open or (isinstance(values[0], v.Outside) and receiver.step > Step.RULE):
        return _UNKNOWN
    target = target_of(engine, engine.member(values[0], term.name))
    is_alias = target.aliased or not isinstance(values[0], v.Module)
    return target._replace(step=max(target.step, receiver.step), aliased=is_alias)


def stored(engine: Engine, found: Found) -> list[str]:
    """The fields, constants and variables among some declarations."""
    return [name for place in found.declarations if (name := _stored_at(engine, Place(place.path, place.ref)))]


@remembered("")
def _stored_at(engine: Engine, place: Place) -> str:
    term = engine.at(place)
    if isinstance(term, t.Alias):
        literal = engine.term(place.path, term.type)
        return symbol_id(engine, place) if isinstance(literal, t.Primitive) and literal.kind == "enum" else ""
    if not isinstance(term, t.Variable) or term.role not in ("variable", "field") or place.path == LIBRARY:
        return ""
    if term.symbol:
        return symbol_id(engine, place)
    # A module may export a constant under a second name.
    if term.fixed and not term.declared and len(term.values) == 1 and not term.local:
        found = names.named(engine, place.path, term.values[0], "value")
        return next(iter(stored(engine, found)), "") if found else ""
    return ""


@remembered(_NO_SELECTION)
def select(engine: Engine, receiver: Values, name: str) -> Selection:
    values = [each for value in v.present(receiver) for each in _alternatives(engine, value)]
    step, doubts = receiver.step, receiver.doubts
    if len(values) > 1 and step > Step.DECLARED and (general := _most_general(engine, values)):
        values, doubts = [general], doubts | Doubt.NARROWING
    findings = [found for value in values if (found := engine.member(value, name))]
    targets = [target_of(engine, found) for found in findings]
    for found in findings:
        step, doubts = max(step, found.step), doubts | found.doubts
    if 0 < len(findings) < len(values):
        # The code would not compile unless something that is not followed here had ruled the others out.
        doubts |= Doubt.NARROWING
    selection = Selection(values, findings, targets, step, receiver.open or _UNKNOWN in targets, doubts)
    code, data = _code_verdict(engine, selection), _data_verdict(engine, selection)
    return selection._replace(code=code, data=data, getters=tuple(selection.named("getter")))


def _code_verdict(engine: Engine, selection: Selection) -> Verdict | None:
    targets = selection.targets
    step = max([selection.step, *(target.step for target in targets)])
    if callables := selection.named("callable"):
        is_mixed = any(each.kind != "callable" for each in targets)
        verdict = _among(engine, selection._replace(step=step), callables, is_mixed=is_mixed)
        is_alias = targets[0].aliased and verdict.evidence not in ("union", "partial-flow")
        return resolved("alias", *callables).doubted(verdict.doubts) if is_alias else verdict
    if selection.partial or not targets:
        return None
    if all(each.kind == "unaccounted" for each in targets):
        return unaccounted(targets[0].name)
    if any(each.kind != "outside" for each in targets):
        return unresolved("field-value" if step < Step.ARGUMENT else "inferred-field").doubted(selection.doubts)
    evidence = "outside-type" if step <= Step.ATTRIBUTE else "outside-flow"
    if any(found.evidence in ("outside-base", "outside-star") for found in selection.findings):
        evidence = "outside-base"
    qualified = {each.name for each in targets}
    return external(evidence, qualified.pop() if len(qualified) == 1 else None).doubted(selection.doubts)


def _data_verdict(engine: Engine, selection: Selection) -> Verdict | None:
    fields = list(dict.fromkeys(name for found in selection.findings for name in stored(engine, found)))
    return _among(engine, selection, fields, is_mixed=False) if fields else None


def _among(engine: Engine, selection: Selection, symbols: list[str], *, is_mixed: bool) -> Verdict:
    step, first = selection.step, selection.values[0]
    if selection.partial or (len(symbols) > 1 and step in (Step.ARGUMENT, Step.ELEMENT)):
        return ranked("partial-flow", dict.fromkeys(symbols, 1.0))
    if len(symbols) > 1 or is_mixed:
        return resolved("union", *symbols).doubted(selection.doubts)
    is_namespace = isinstance(first, v.Module) or (isinstance(first, v.Static) and engine.shape(first).kind != "class")
    return resolved("import" if is_namespace and step == Step.RULE else _EVIDENCE[step], *symbols).doubted(
        selection.doubts
    )


def _alternatives(engine: Engine, value: Value) -> tuple[Value, ...]:
    bounds = members.bound_of(engine, value).values if isinstance(value, v.Free) else ()
    return bounds if len(bounds) > 1 else (value,)


def _most_general(engine: Engine, values: list[Value]) -> Value | None:
    """The one among these that all the others derive from or are literals of, which is the type that they add up to."""
    for value in values:
        is_named = isinstance(value, Instance) and engine.shape(value).kind != "object"
        if isinstance(value, Instance) and is_named and all(_is_kind_of(engine, other, value) for other in values):
            return value
    return None


def _is_kind_of(engine: Engine, value: Value, general: Instance) -> bool:
    if isinstance(value, Instance) and engine.shape(value).kind == "object":
        return is_a(engine, value, v.only(general))
    return members.seen_as(engine, value, general) is not None


def functions_in(engine: Engine, values: Values) -> list[str]:
    """The symbols of the functions and classes among some values."""
    found = []
    for part in (part for value in values.values for part in v.parts_of(value)):
        if isinstance(part, v.Signatures | v.Static):
            target = target_at(engine, part.places[0] if isinstance(part, v.Signatures) else part)
            found += [target.name] if target.kind == "callable" else []
    return list(dict.fromkeys(found))


def overridden(engine: Engine, owner: Instance, name: str, static: bool) -> list[Found]:
    """The nearest member of a name in each of a shape's bases and interfaces, and in the type expected of it."""
    shape = engine.shape(owner)
    bases = shape.bases if shape.kind != "object" else []
    own = shape.members.get(name, ())
    findings = []
    for ref in shape.parents if static else [*bases, *shape.interfaces, shape.context]:
        above = engine.beside(owner, ref)
        for value in above.values:
            found = None if isinstance(value, v.Simple) else members.lookup(engine, value, name, value)
            if found and not any(place.path == owner.path and place.ref in own for place in found.declarations):
                findings.append(found._replace(step=max(found.step, above.step)))
    return findings
