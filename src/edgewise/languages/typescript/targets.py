"""From declarations to the symbols that edges point at."""

from typing import Literal, NamedTuple

from edgewise.binding.flow import STEP_EVIDENCE, Flow, Step
from edgewise.binding.project import remembered
from edgewise.binding.sites import Verdict, external, ranked, resolved, unresolved
from edgewise.languages.typescript import terms as t
from edgewise.languages.typescript import values as v
from edgewise.languages.typescript.evaluation import Evaluator
from edgewise.languages.typescript.values import LIBRARY, Found, Place, Value

_EVIDENCE = (*STEP_EVIDENCE, "inferred-type")


class Target(NamedTuple):
    """What a name comes down to. `name` is a symbol's id, or the qualified name of something outside.

    `aliased` says that a constant or a property was followed to its value, over `step`.
    """

    kind: Literal["callable", "type", "module", "getter", "variable", "outside", "unknown"]
    name: str = ""
    place: Place | None = None
    aliased: bool = False
    step: int = Step.RULE


_UNKNOWN = Target("unknown")


class Targets(Evaluator):
    def target(self, found: Found | None) -> Target:
        if found is None:
            return _UNKNOWN
        if found.evidence == "mapped":
            return Target("variable")
        if found.places:
            targets = [self._target_at(place) for place in found.places]
            return next((each for each in targets if each.kind in ("callable", "getter")), targets[0])
        value = found.flow.values[0] if found.flow.values else None
        if isinstance(value, v.Module):
            return Target("module", value.path)
        if isinstance(value, v.Static):
            return Target("variable")
        return Target("outside", value.name) if isinstance(value, v.Outside) else _UNKNOWN

    @remembered(_UNKNOWN)
    def _target_at(self, place: Place) -> Target:
        term = self.at(place)
        symbol = getattr(term, "symbol", "")
        if place.path == LIBRARY:
            return Target("outside", symbol.replace("#2", ""), place)
        name = symbol and f"{place.path}::{symbol}"
        if (
            isinstance(term, t.Function)
            or getattr(term, "kind", "") == "class"
            or getattr(term, "role", "") == "definition"
        ):
            return Target("callable" if name else "variable", name, place)
        if isinstance(term, t.Alias | t.Shape):
            return Target("type" if name else "variable", name, place)
        if isinstance(term, t.Variable) and term.role == "getter":
            return Target("getter", name, place)
        if isinstance(term, t.Variable) and term.fixed and not term.declared and len(term.values) == 1:
            aliased = self._value_of(Place(place.path, term.values[0], place.setting))
            if aliased.kind in ("callable", "module", "outside", "type") or (aliased.kind == "variable" and not name):
                # What a module assigns to `exports` is no alias to those who require it.
                return aliased._replace(
                    aliased=aliased.aliased or bool(symbol) or (term.role == "variable" and term.local)
                )
        return Target("variable", name, place)

    def _value_of(self, place: Place) -> Target:
        term = self.at(place)
        if not isinstance(term, t.Member):
            return self.target(self.named(place.path, place.ref, "value", place.setting))
        receiver = self.evaluate(place.path, term.receiver, place.setting)
        values = [value for value in receiver.values if value != v.NULL]
        if len(values) != 1 or receiver.open or (isinstance(values[0], v.Outside) and receiver.step > Step.RULE):
            return _UNKNOWN
        target = self.target(self.member(values[0], term.name))
        return target._replace(
            step=max(target.step, receiver.step), aliased=target.aliased or not isinstance(values[0], v.Module)
        )

    def on_receiver(self, receiver: Flow, name: str) -> tuple[Verdict, list[Target]] | None:
        """The verdict for calling a member, and what the member is. None if the receiver does not tell."""
        values = [each for value in receiver.values if value != v.NULL for each in self._alternatives(value)]
        if len(values) > 1 and receiver.step > Step.DECLARED:
            values = self._most_general(values)
        findings = [found for value in values if (found := self.member(value, name))]
        targets = [self.target(found) for found in findings]
        step = max([receiver.step, *(found.step for found in findings), *(target.step for target in targets)])
        is_partial = receiver.open or _UNKNOWN in targets
        if callables := list(dict.fromkeys(each.name for each in targets if each.kind == "callable")):
            if is_partial or (len(callables) > 1 and step in (Step.ARGUMENT, Step.ELEMENT)):
                return ranked("partial-flow", dict.fromkeys(callables, 1.0)), targets
            if len(callables) > 1 or any(each.kind != "callable" for each in targets):
                return resolved("union", *callables), targets
            is_module = (
                isinstance(values[0], v.Module | v.Static) and step == Step.RULE and not self._is_class(values[0])
            )
            evidence = "alias" if targets[0].aliased else "import" if is_module else _EVIDENCE[step]
            return resolved(evidence, *callables), targets
        if is_partial or not targets:
            return None
        if any(each.kind != "outside" for each in targets):
            return unresolved("field-value" if step < Step.ARGUMENT else "inferred-field"), targets
        names = {each.name for each in targets}
        evidence = "outside-type" if step <= Step.ATTRIBUTE else "outside-flow"
        if any(found.evidence in ("outside-base", "outside-star") for found in findings):
            evidence = "outside-base"
        return external(evidence, names.pop() if len(names) == 1 else None), targets

    def _is_class(self, value: Value) -> bool:
        return isinstance(value, v.Static) and self.at(value).kind == "class"

    def _alternatives(self, value: Value) -> tuple[Value, ...]:
        bounds = self.bound_of(value).values if isinstance(value, v.Free) else ()
        return bounds if len(bounds) > 1 else (value,)

    def _most_general(self, values: list[Value]) -> list[Value]:
        """The one among these that all the others are a kind of, which is the type that they add up to; else all."""
        general = (value for value in values if isinstance(value, v.Instance) and self.at(value).kind != "object")
        return next(([each] for each in general if all(self.is_a(other, v.only(each)) for other in values)), values)

    def functions(self, flow: Flow) -> list[str]:
        """The symbols of the functions and classes among some values."""
        places = (
            part.places[0] if isinstance(part, v.Signatures) else part
            for value in flow.values
            for part in v.parts_of(value)
            if isinstance(part, v.Signatures | v.Static)
        )
        return list(dict.fromkeys(each.name for each in map(self._target_at, places) if each.kind == "callable"))
