"""Calls: the overload that is chosen, the type arguments that are implied, and what comes back."""

from abc import abstractmethod
from collections.abc import Iterator

from edgewise.binding.flow import MOST_CALLS, NOTHING, UNKNOWN, Flow, Step
from edgewise.binding.project import remembered
from edgewise.languages.typescript import terms as t
from edgewise.languages.typescript import values as v
from edgewise.languages.typescript.extraction import file_key
from edgewise.languages.typescript.relations import Fit, Relations
from edgewise.languages.typescript.terms import Ref
from edgewise.languages.typescript.values import BARE, LIBRARY, Instance, Place, Setting, Value

_SELECTING = frozenset({"filter", "find", "findLast"})


class Calls(Relations):
    def called(self, path: str, ref: Ref, setting: Setting) -> Flow:
        call, term = Place(path, ref, setting), self.term(path, ref)
        callee = self.evaluate(path, term.callee, setting)
        flows = [self._returned(call, term, value) for value in callee.values if value != v.NULL]
        flow = v.joined(flows) if flows else UNKNOWN
        return Flow(flow.values, max(flow.step, callee.step), flow.open or callee.open)

    def _returned(self, call: Place, term: t.Call, callee: Value) -> Flow:
        if isinstance(callee, v.Outside):
            if term.constructs:
                return v.only(callee).through(Step.RETURNED if term.type_arguments else Step.DECLARED)
            # A generic function may hand back the project's own values.
            passes = term.type_arguments or any(
                isinstance(self.term(call.path, each), t.Function) for each in term.arguments
            )
            return UNKNOWN if passes else Flow((v.Outside(""),), Step.RETURNED)
        if isinstance(callee, v.Both) and term.constructs:
            parts = [self._returned(call, term, part) for part in callee.parts]
            return v.intersected([flow for flow in parts if flow.values] or [UNKNOWN])
        if made := self._class_of(callee, term):
            signature = self._chosen(call, self._constructors(callee), False)[0]
            parameters = self.at(made).type_parameters
            return v.only(Instance(made.path, made.ref, self._instantiated(call, made, parameters, signature)))
        signature, sure = self._chosen(call, self.signatures(callee, term.constructs), True)
        if signature is None:
            return UNKNOWN
        result = self.result(self._applied(call, signature)).through(Step.RULE if sure else v.INFERRED)
        name = self.at(signature).name if signature.path == LIBRARY and term.arguments else ""
        if name in _SELECTING and (wanted := self._selected(call, term.arguments[0])):
            if name != "filter":
                return self.as_type(result, wanted, True)
            return v.only(self.built_in("Array", self.as_type(self.element(result), wanted, True)))
        return result

    @abstractmethod
    def as_type(self, subject: Flow, wanted: Flow, holds: bool) -> Flow:
        """What is left of some values where they are known to be of a type, or not to be."""

    def _selected(self, call: Place, test: Ref) -> Flow | None:
        """The type that a type guard lets through. A generic one, such as a check for null, tells nothing."""
        for value in self.evaluate(call.path, test, call.setting).values:
            for signature in self.signatures(value)[:1]:
                function = self.at(signature)
                if function.guard and not function.type_parameters:
                    wanted = self.evaluate(signature.path, function.guard, signature.setting)
                    return wanted if wanted.values and v.ANY not in wanted.values else None
        return None

    def _class_of(self, callee: Value, term: t.Call) -> Place | None:
        if isinstance(callee, v.Static):
            return callee if self.at(callee).kind == "class" else None
        if isinstance(callee, v.Signatures) and term.constructs:
            first = callee.places[0]
            return Place(first.path, shape, first.setting) if (shape := self.at(first).shape) else None
        return None

    def _constructors(self, callee: Value) -> tuple[Place, ...]:
        if not isinstance(callee, v.Static):
            return self.signatures(callee)
        own = Instance(callee.path, callee.ref, callee.setting)
        found = self.lookup(own, "constructor", own)
        return tuple(place for place in found.places if isinstance(self.at(place), t.Function)) if found else ()

    def _applied(self, call: Place, signature: Place) -> Place:
        setting = self._instantiated(call, signature, self.at(signature).type_parameters, signature)
        return Place(signature.path, signature.ref, setting)

    def _instantiated(self, call: Place, generic: Place, parameters: list[Ref], signature: Place | None) -> Setting:
        if not parameters:
            return generic.setting
        term = self.at(call)
        if term.type_arguments or signature is None:
            return self.applied(
                generic, parameters, [self.deferred(call.path, each, call.setting) for each in term.type_arguments]
            )
        pairs = [(each, v.Inferred(call, signature, each, generic.path)) for each in parameters]
        return generic.setting.extended(generic.path, pairs)

    def deferred(self, path: str, ref: Ref, setting: Setting) -> object:
        """A type argument, unevaluated. One that only hands on another is that other, so settings stay shallow."""
        term = self.term(path, ref)
        handed = setting.given.get((path, term.name)) if type(term) is t.Reference and not term.arguments else None
        is_parameter = handed is not None and type(self.term(path, term.name)) is t.TypeParameter
        return handed if is_parameter else Place(path, ref, setting.bare if type(term) is t.Primitive else setting)

    def _chosen(self, call: Place, signatures: tuple[Place, ...], by_types: bool) -> tuple[Place | None, bool]:
        """The first overload that may take the arguments, and whether it surely does."""
        if len(signatures) < 2:
            return next(iter(signatures), None), True
        term = self.at(call)
        counted = [each for each in signatures if self._takes(each, term)] or signatures
        if len(counted) == 1 or not by_types:
            return counted[0], True
        for position, signature in enumerate(counted):
            fit = self._accepts(signature, call, term)
            if fit is not False:
                return signature, bool(fit) or position == len(counted) - 1
        return counted[-1], False

    def _takes(self, signature: Place, call: t.Call) -> bool:
        function = self.at(signature)
        parameters = [self.term(signature.path, ref) for ref in function.parameters]
        least = sum(not each.optional and not each.rest for each in parameters)
        has_room = len(call.arguments) + call.spread <= len(parameters) or any(each.rest for each in parameters)
        is_enough = call.spread or len(call.arguments) >= least
        return has_room and is_enough and len(call.type_arguments) <= len(function.type_parameters)

    def _accepts(self, signature: Place, call: Place, term: t.Call) -> Fit:
        fit: Fit = True
        for position, argument in enumerate(term.arguments):
            given = self.evaluate(call.path, argument, call.setting)
            each = given.values == (v.NULL,) or self.all_fit(given, self.parameter_type(signature, position))
            if each is False:
                return False
            fit = each and fit
        return fit

    def parameter_type(self, signature: Place, position: int) -> Flow:
        parameters = self.at(signature).parameters
        if not parameters:
            return UNKNOWN
        index = min(position, len(parameters) - 1)
        parameter = self.term(signature.path, parameters[index])
        flow = self.evaluate(signature.path, parameter.declared, signature.setting)
        if parameter.rest:
            return self.item(flow, position - index)
        return flow if index == position else UNKNOWN

    def item(self, container: Flow, position: int) -> Flow:
        row = container.values[0] if len(container.values) == 1 else None
        if isinstance(row, v.Row) and position < len(row.items):
            return self.force(row.items[position]).through(container.step)
        return self.element(container)

    def result(self, signature: Place) -> Flow:
        function, (path, setting) = self.at(signature), (signature.path, signature.setting)
        if function.returns:
            return self.evaluate(path, function.returns, setting).through(Step.DECLARED)
        flow: Flow = self._inferred_result(signature)
        return flow

    @remembered(NOTHING)
    def _inferred_result(self, signature: Place) -> Flow:
        function = self.at(signature)
        if function.manner == "generator" or not function.has_body:
            return UNKNOWN
        flow = v.joined(
            [self.evaluate(signature.path, each, signature.setting) for each in function.results] or [v.only(v.NULL)]
        )
        if function.manner == "async":
            flow = v.only(self.built_in("Promise", self.awaited(flow)))
        return flow.through(Step.RETURNED)

    def awaited(self, flow: Flow) -> Flow:
        flows = [
            v.only(value).through(Step.RETURNED)
            if isinstance(value, v.Outside)
            else self.argument_of(value, "Promise") or v.only(value)
            for value in flow.values
        ]
        return v.joined([*flows, UNKNOWN] if flow.open else flows).through(flow.step)

    def expected(self, path: str, term: t.Expected, setting: Setting) -> Flow:
        call, calling = Place(path, term.call, setting), self.term(path, term.call)
        callee, flows = self.evaluate(path, calling.callee, setting), []
        for value in callee.values:
            made = self._class_of(value, calling)
            listed = self._constructors(value) if made else self.signatures(value, calling.constructs)
            signature, sure = self._chosen(call, listed, True)
            if signature is None:
                continue
            if made and made.path == signature.path:
                inner = self._instantiated(call, made, self.at(made).type_parameters, signature)
                signature = Place(
                    signature.path,
                    signature.ref,
                    signature.setting.extended(made.path, [(ref, each) for (_, ref), each in inner.given.items()]),
                )
            flows.append(
                self.parameter_type(self._applied(call, signature), term.position).through(
                    Step.DECLARED if sure else v.INFERRED
                )
            )
        return v.joined(flows).through(callee.step) if flows else UNKNOWN

    @remembered(UNKNOWN)
    def inferred(self, argument: v.Inferred) -> Flow:
        found = next(self._implications(argument), None)
        if found is None:
            term = self.term(argument.path, argument.parameter)
            return self.evaluate(argument.path, term.default or term.constraint, argument.signature.setting).through(
                v.INFERRED
            )
        is_plain = argument.path == LIBRARY and found.step < v.INFERRED
        return found.through(Step.ELEMENT if is_plain else v.INFERRED)

    def _implications(self, argument: v.Inferred) -> Iterator[Flow]:
        """Plain arguments come first, as the parameters of function arguments may depend on them."""
        call, signature, parameter = argument.call, argument.signature, (argument.path, argument.parameter)
        term, parameters = self.at(call), self.at(signature).parameters
        last = self.term(signature.path, parameters[-1]) if parameters else None
        if last and last.rest:
            rest = v.Row(tuple(Place(call.path, each, call.setting) for each in term.arguments[len(parameters) - 1 :]))
            yield from self.implied(
                self.evaluate(signature.path, last.declared, signature.setting), v.only(rest), parameter, 0
            )
        for position, ref in sorted(
            enumerate(term.arguments), key=lambda pair: isinstance(self.term(call.path, pair[1]), t.Function)
        ):
            wanted = self.parameter_type(signature, position)
            if self._may_mention(wanted, parameter):
                yield from self.implied(wanted, self.evaluate(call.path, ref, call.setting), parameter)
        if term.context and self.at(signature).returns:
            yield from self.implied(
                self.result(signature), self.evaluate(call.path, term.context, call.setting), parameter
            )

    def passed(self, path: str, parameter: t.Parameter, hops: int) -> Flow:
        """What the project's calls give an untyped parameter."""
        flows, calls = [], self._calls_of(path, parameter.function)
        for call in calls or ():
            term = self.at(call)
            if parameter.position < len(term.arguments):
                flows.append(self.evaluate(call.path, term.arguments[parameter.position], BARE[hops - 1]))
            elif term.spread:
                flows.append(UNKNOWN)
        return v.joined(flows).through(Step.ARGUMENT) if flows else UNKNOWN

    @remembered(())
    def _calls_of(self, path: str, function: Ref) -> tuple[Place, ...]:
        name = self.term(path, function).name
        # A module's one value is called by whatever name it is required under.
        keys = [name, file_key(path)] if name else []
        holders = [(holder, key) for key in keys for holder, _ in self.project.postings(f"call:{key}")]
        if len(holders) > MOST_CALLS:
            return ()
        calls = [Place(holder, ref, BARE[0]) for holder, key in holders for ref in self.interface(holder).calls[key]]
        if len(calls) > MOST_CALLS:
            return ()
        is_unique = len(self.project.postings(f"member:{name}")) == 1
        return tuple(call for call in dict.fromkeys(calls) if self._may_run(call, path, function, is_unique))

    def _may_run(self, call: Place, path: str, function: Ref, is_unique: bool) -> bool:
        term = self.at(call)
        callee = self.evaluate(call.path, term.callee, call.setting)
        if not callee.values:
            return is_unique and isinstance(self.term(call.path, term.callee), t.Member)
        places = (place for value in callee.values for place in self._constructors(value))
        return any(place.path == path and place.ref == function for place in places)
