"""Evaluates terms: a small type checker for TypeScript, which for JavaScript also follows the flow of values."""

from collections.abc import Callable
from typing import Any

from msgspec.structs import replace

from edgewise.binding.flow import NOTHING, UNKNOWN, Flow, Step
from edgewise.binding.project import Project, remembered
from edgewise.languages.typescript import terms as t
from edgewise.languages.typescript import values as v
from edgewise.languages.typescript.calls import Calls
from edgewise.languages.typescript.layout import Layout
from edgewise.languages.typescript.terms import Interface, Ref
from edgewise.languages.typescript.values import LIBRARY, Found, Instance, Place, Setting, Value

_MOST_KEYS = 24


class Evaluator(Calls):
    def __init__(self, project: Project[Layout, Interface]) -> None:
        super().__init__(project)
        self._rules: dict[type, Callable[[str, Ref, Any, Setting], Flow]] = {
            t.Global: self._name,
            t.Merged: self._name,
            t.Import: self._name,
            t.Member: lambda path, _, term, setting: self.read(self.evaluate(path, term.receiver, setting), term.name),
            t.Index: self._index,
            t.Call: lambda path, ref, _, setting: self.called(path, ref, setting),
            t.Expected: lambda path, _, term, setting: self.expected(path, term, setting),
            t.Operation: self._operation,
            t.Combination: self._combination,
            t.This: self._this,
            t.Super: self._super,
            t.Narrowed: self._narrowed,
            t.Reference: self._reference,
            t.Conditional: lambda path, _, term, setting: self.conditional(path, term, setting),
            t.Mapped: lambda path, ref, _, setting: v.only(v.Mapping(path, ref, setting)),
            t.Alias: lambda path, _, term, setting: self.evaluate(path, term.type, setting),
            t.Variable: self._variable,
            t.Parameter: self._parameter,
        }

    def evaluate(self, path: str, ref: Ref, setting: Setting) -> Flow:
        if not ref:
            return UNKNOWN
        term = self.term(path, ref)
        kind = type(term)
        if kind is t.Primitive:
            return NOTHING if term.kind == "never" else v.only(v.Simple(term.kind, term.text))
        if kind is t.Function:
            return v.only(v.Signatures((Place(path, ref, setting),)))
        if kind is t.Shape:
            made = Instance if term.kind in ("object", "literal", "interface") else v.Static
            return v.only(made(path, ref, setting if term.local or term.kind == "literal" else setting.bare))
        if kind is t.TypeParameter:
            return self._argument(path, ref, setting)
        if kind is t.Import or kind is t.Global or (kind is t.Variable and not term.local):
            setting = setting.bare
        flow: Flow = self._evaluated(path, ref, setting)
        return flow

    @remembered(NOTHING)
    def _evaluated(self, path: str, ref: Ref, setting: Setting) -> Flow:
        term = self.term(path, ref)
        return self._rules[type(term)](path, ref, term, setting)

    def _argument(self, path: str, ref: Ref, setting: Setting) -> Flow:
        given = setting.given.get((path, ref))
        if given is None:
            return v.only(v.Free(path, ref, setting.bare))
        if isinstance(given, Flow):
            return given
        return self.inferred(given) if isinstance(given, v.Inferred) else self.force(given)

    def _name(self, path: str, ref: Ref, _: t.Term, setting: Setting) -> Flow:
        found = self.named(path, ref, "value", setting)
        if found and setting.hops:
            found = found._replace(places=tuple(Place(each.path, each.ref, setting) for each in found.places))
        return self.declared(found) if found else UNKNOWN

    def declared(self, found: Found) -> Flow:
        places = found.places
        if len(places) < 2:
            return (self.force(places[0]) if places else found.flow).through(found.step)
        functions = tuple(place for place in places if isinstance(self.at(place), t.Function))
        others = [
            place for place in places if place not in functions and getattr(self.at(place), "role", "") != "setter"
        ]
        flows = [v.only(v.Signatures(functions))] if functions else []
        return v.intersected([*flows, *map(self.force, others)] or [UNKNOWN]).through(found.step)

    def _reference(self, path: str, _: Ref, term: t.Reference, setting: Setting) -> Flow:
        found = self.named(path, term.name, "type", setting) or self.named(path, term.name, "value", setting)
        if found is None:
            return UNKNOWN
        if not found.places and (meant := self._unimported(path, term.name)):
            return meant
        if not found.places:
            # What a generic type from outside hands out may be the project's own.
            return found.flow.through(Step.RETURNED if term.arguments else Step.DECLARED)
        arguments = [self.deferred(path, each, setting) for each in term.arguments]
        flows = [flow for place in found.places if (flow := self._type_of(place, arguments)) is not None]
        return flows[0] if len(flows) == 1 else v.intersected(flows) if flows else UNKNOWN

    def _unimported(self, path: str, ref: Ref) -> Flow | None:
        """JSDoc often names a class of the project that the file does not import."""
        term = self.term(path, ref)
        if not isinstance(term, t.Global) or self.interface(path).typed:
            return None
        key = t.class_key(term.name)
        classes = [
            Instance(holder, each, v.BARE[0])
            for holder, _ in self.project.postings(key)
            for each in self.interface(holder).owners[key]
        ]
        return Flow((classes[0],), v.INFERRED) if len(classes) == 1 else UNKNOWN if classes else None

    def _type_of(self, place: Place, arguments: list[object]) -> Flow | None:
        term = self.at(place)
        if isinstance(term, t.TypeParameter):
            return self.force(place)
        if isinstance(term, t.Function | t.Variable):
            return self._instances(self.force(place))
        if not isinstance(term, t.Alias | t.Shape) or getattr(term, "kind", "") == "namespace":
            return None
        if isinstance(term, t.Shape) and term.kind == "enum":
            return v.only(v.Simple("enum"))
        outer = place if term.local else Place(place.path, place.ref, place.setting.bare)
        setting = self.applied(outer, term.type_parameters, arguments)
        if isinstance(term, t.Alias):
            return self.evaluate(place.path, term.type, setting)
        return v.only(Instance(place.path, place.ref, setting))

    def _instances(self, classes: Flow) -> Flow:
        """The type that `instanceof` tests for."""
        flows = []
        for value in (part for each in classes.values for part in v.parts_of(each)):
            if isinstance(value, v.Outside):
                flows.append(v.only(value))
            elif made := self._class_of(value, t.Call(0, constructs=True)):
                unknown = [UNKNOWN] * len(parameters := self.at(made).type_parameters)
                flows.append(v.only(Instance(made.path, made.ref, self.applied(made, parameters, unknown))))
            else:
                flows += [self.result(signature) for signature in self.signatures(value, True)[:1]]
        return v.joined(flows) if flows else UNKNOWN

    def _variable(self, path: str, _: Ref, term: t.Variable, setting: Setting) -> Flow:
        if term.declared:
            return self.evaluate(path, term.declared, setting).through(Step.DECLARED)
        flow = v.joined([self.evaluate(path, each, setting) for each in term.values] or [UNKNOWN])
        if term.contents:
            flow = self._filled(flow, v.joined(self.evaluate(path, each, setting) for each in term.contents))
        attached = self.term(path, term.attached)
        if term.attached and (attached.members or attached.bases):
            own = v.only(Instance(path, term.attached, setting))
            flow = v.intersected([own, flow]) if term.values else own
        if term.role in ("definition", "getter") or (term.fixed and flow.step == Step.RULE):
            return flow
        return flow.through(Step.ASSIGNED if term.role == "variable" else Step.ATTRIBUTE)

    def _filled(self, flow: Flow, contents: Flow) -> Flow:
        """A container that starts empty holds what is put into it."""
        contents = contents.through(Step.ELEMENT)
        values: list[Value] = []
        for value in flow.values:
            shape = self.at(value) if isinstance(value, Instance) else None
            if isinstance(value, v.Row) and not value.items:
                value = self.built_in("Array", contents)
            elif shape and shape.kind == "object" and not shape.members:
                value = self.built_in("Dictionary", contents)
            elif isinstance(value, Instance) and shape and value.path == LIBRARY and shape.type_parameters:
                *keys, held = shape.type_parameters
                is_empty = not self.evaluate(LIBRARY, held, value.setting).values
                value = self.built_in(shape.name, *[UNKNOWN] * len(keys), contents) if is_empty else value
            values.append(value)
        return replace(flow, values=tuple(dict.fromkeys(values)))

    def _parameter(self, path: str, _: Ref, term: t.Parameter, setting: Setting) -> Flow:
        if term.declared:
            return self.evaluate(path, term.declared, setting).through(Step.DECLARED)
        if term.rest:
            return v.only(self.built_in("Array", UNKNOWN))
        context = self.evaluate(path, self.term(path, term.function).context, setting)
        expected = [
            self.parameter_type(each, term.position) for value in context.values for each in self.signatures(value)[:1]
        ]
        if any(flow.values for flow in expected):
            return v.joined(expected).through(max(context.step, Step.DECLARED))
        flows = [self.evaluate(path, each, setting).through(Step.ASSIGNED) for each in term.values]
        if not self.interface(path).typed:
            flows.append(self.passed(path, term, setting.hops) if setting.hops else UNKNOWN)
        return v.joined(flows) if flows else UNKNOWN

    def _this(self, path: str, _: Ref, term: t.This, setting: Setting) -> Flow:
        shape = self.term(path, term.shape)
        if term.static:
            return self.evaluate(path, term.shape, setting)
        given: Flow | None = setting.given.get((path, term.shape))
        if given:
            return given
        context = self.evaluate(path, shape.context, setting)
        marked = (self.argument_of(value, "ThisType") for value in context.values)
        if flow := next(filter(None, marked), None):
            return flow.through(v.INFERRED)
        if any(
            isinstance(value, Instance | v.Both)
            and getattr(value, "path", "") != LIBRARY
            and value != Instance(path, term.shape, setting)
            for value in context.values
        ):
            return replace(context, open=False).through(Step.DECLARED)
        if shape.kind == "object" or shape.local:
            return v.only(Instance(path, term.shape, setting))
        own = [(ref, setting.given[path, ref]) for ref in shape.type_parameters if (path, ref) in setting.given]
        return v.only(Instance(path, term.shape, setting.bare.extended(path, own)))

    def _super(self, path: str, _: Ref, term: t.Super, setting: Setting) -> Flow:
        shape = self.term(path, term.shape)
        return self.evaluate(path, next(iter(shape.parents if term.static else shape.bases), 0), setting)

    def _index(self, path: str, _: Ref, term: t.Index, setting: Setting) -> Flow:
        receiver, keys = self.evaluate(path, term.receiver, setting), self.evaluate(path, term.key, setting)
        flows = [UNKNOWN] if receiver.open or not receiver.values else []
        for value in receiver.values:
            found = self.lookup(value, term.name, value) if term.name and isinstance(value, Instance) else None
            if found and found.places:
                flows.append(self.declared(found))
            elif value != v.NULL:
                flows += [self._indexed(value, key) for key in keys.values or (v.STRING,)]
        return v.joined(flows).through(receiver.step)

    def _indexed(self, value: Value, key: Value) -> Flow:
        literal = key.text if isinstance(key, v.Simple) and key.kind != "enum" else None
        if literal is not None and not literal.isdecimal():
            return self.read(v.only(value), literal)
        if isinstance(value, v.Outside):
            return Flow((v.Outside(""),), Step.RETURNED)
        element = self.item(v.only(value), int(literal)) if literal else self.element(v.only(value))
        if element.values:
            return element
        if found := self.lookup(value, t.INDEX, value):
            return self.declared(found)
        shape = self.at(value) if isinstance(value, Instance) and value.path != LIBRARY else None
        if shape and shape.kind in ("object", "literal") and 0 < len(shape.members) <= _MOST_KEYS:
            return v.joined(self.read(v.only(value), name) for name in shape.members).through(Step.ELEMENT)
        return UNKNOWN

    def _operation(self, path: str, _: Ref, term: t.Operation, setting: Setting) -> Flow:
        if term.operator == "array":
            return v.only(self.built_in("Array", self.deferred(path, term.operand, setting)))
        operand = self.evaluate(path, term.operand, setting)
        if term.operator == "await":
            return self.awaited(operand)
        if term.operator == "element":
            return self.element(operand)
        if term.operator in ("result", "this"):
            first = [each for value in operand.values for each in self.signatures(value)[:1]]
            results = [
                self.result(each)
                if term.operator == "result"
                else self.evaluate(each.path, self.at(each).this, each.setting)
                for each in first
            ]
            return v.joined(results).through(max(operand.step, Step.DECLARED)) if results else UNKNOWN
        return operand.through(Step.DECLARED) if term.operator == "asserted" else UNKNOWN

    def _combination(self, path: str, _: Ref, term: t.Combination, setting: Setting) -> Flow:
        if term.operator in ("tuple", "list"):
            return v.only(v.Row(tuple(Place(path, each, setting) for each in term.parts)))
        flows = [self.evaluate(path, each, setting) for each in term.parts]
        if term.operator == "intersection":
            return v.intersected(flows)
        return v.joined(flows).through(Step.ASSIGNED if term.operator == "choice" else Step.RULE)

    def _narrowed(self, path: str, _: Ref, term: t.Narrowed, setting: Setting) -> Flow:
        subject = self.evaluate(path, term.subject, setting)
        if term.check in ("instanceof", "predicate"):
            is_call = term.check == "predicate"
            wanted = (
                self._guarded(path, term.test, term.key, setting)
                if is_call
                else self._instances(self.evaluate(path, term.test, setting))
            )
            return (
                self.as_type(subject, wanted, term.holds) if wanted.values and v.ANY not in wanted.values else subject
            )
        if term.check == "typeof" and term.holds and term.key in ("string", "number", "boolean"):
            return Flow((v.Simple(term.key),), Step.DECLARED)
        if len(subject.values) < 2:
            return subject
        test = self.evaluate(path, term.test, setting)
        kept = tuple(value for value in subject.values if self._passes(value, term, test) in (None, term.holds))
        return replace(subject, values=kept) if kept else subject

    def _passes(self, value: Value, term: t.Narrowed, test: Flow) -> bool | None:
        if value == v.ANY or isinstance(value, v.Outside | v.Free):
            return None
        if term.check == "in":
            if isinstance(value, Instance) and term.key in self.required(value):
                return True
            return None if self.member(value, term.key) else False
        if term.check == "typeof":
            kind = (
                value.kind
                if isinstance(value, v.Simple)
                else "function"
                if self.signatures(value) or isinstance(value, v.Static)
                else "object"
            )
            return None if kind in ("null", "sum", "enum", "RegExp") else kind == term.key
        own = self.read(v.only(value), term.key)
        fits = {self.fits_any(each, own) for each in test.values}
        is_literal = len(own.values) == 1 and getattr(own.values[0], "text", None) is not None
        return False if fits == {False} else True if is_literal and True in fits else None

    def _guarded(self, path: str, test: Ref, position: str, setting: Setting) -> Flow:
        """The type that a call of a type guard, or any of several, checks for."""
        term = self.term(path, test)
        if isinstance(term, t.Combination):
            flow = v.joined(self._guarded(path, each, position, setting) for each in term.parts)
            return UNKNOWN if flow.open else flow
        for value in self.evaluate(path, term.callee, setting).values:
            for signature in self.signatures(value)[:1]:
                function = self.at(signature)
                if function.guard and str(function.guarded) == position:
                    inner = self._applied(Place(path, test, setting), signature)
                    return self.evaluate(inner.path, function.guard, inner.setting)
        return UNKNOWN

    def as_type(self, subject: Flow, wanted: Flow, holds: bool) -> Flow:
        fitting = tuple(value for value in subject.values if not isinstance(value, v.Free) and self.is_a(value, wanted))
        if not holds:
            return replace(
                subject, values=tuple(value for value in subject.values if value not in fitting) or subject.values
            )
        if fitting:
            return Flow(fitting, subject.step).through(Step.DECLARED)
        known = [value for value in subject.values if not isinstance(value, v.Simple)]
        if len(known) == 1 and not all(self.is_a(value, v.only(known[0])) for value in wanted.values):
            wanted = v.intersected([wanted, v.only(known[0])])
        return wanted.through(Step.DECLARED)

    def is_a(self, value: Value, wanted: Flow) -> bool:
        """Classes are told apart by descent, and other types by their members."""
        return any(
            self.seen_as(value, each)
            if isinstance(each, Instance) and self.at(each).kind == "class"
            else self.fits(value, each, 1)
            for each in wanted.values
        )
