"""Works out the type of each term in one file. Names, calls and method references have modules of their own."""

from edgewise.binding.sites import resolved
from edgewise.languages.java import terms as t
from edgewise.languages.java.calls import Calls
from edgewise.languages.java.guesses import Guesses
from edgewise.languages.java.implicit import add_implicit_call
from edgewise.languages.java.naming import Naming
from edgewise.languages.java.recording import Recorder
from edgewise.languages.java.references import function_of
from edgewise.languages.java.subtyping import promoted
from edgewise.languages.java.type_values import BOXES, STRING, Array, Class, Scope, Type, in_project, unboxed, upper
from edgewise.languages.java.values import Function, Pending, Static, Value, finished, type_of

_COMPARISONS = frozenset({"==", "!=", "<", ">", "<=", ">=", "&&", "||"})


class Expressions:
    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self._types = recorder.types
        self._classes = recorder.types.classes
        self._guesses = Guesses(recorder)
        self._naming = Naming(recorder, self._guesses)
        self._calls = Calls(recorder, self._guesses, self._value)
        self._returned: list[Value] = []
        self._yielded: list[Value] = []
        self._selector: Type = None
        # Each local variable's type, and whether that was inferred.
        self._slots: dict[int, tuple[Type, bool]] = {}

    def run(self, steps: list[t.Term]) -> list[Value]:
        """Evaluate a body, and give the values that it returns, unfinished."""
        outer, self._returned = self._returned, []
        for step in steps:
            self._type(step)
        returned, self._returned = self._returned, outer
        return returned

    def _type(self, term: t.Term, expected: Type = None) -> Type:
        return finished(self._value(term), expected)

    def _value(self, term: t.Term) -> Value:
        """The commonest terms come first, as they are tried in order."""
        match term:
            case t.Local():
                return self._local(term.slot)
            case t.Call():
                return self._calls.call(term)
            case t.Typed():
                return self._recorder.written(term.written)
            case t.Name():
                return self._name(term)
            case t.Unknown() | t.Argument():
                return None
            case t.Declare() | t.Return() | t.Yield() | t.Label() | t.Setting():
                self._statement(term)
                return None
            case t.Operation():
                return self._operation(term)
            case t.Select():
                before = self._recorder.inferences
                outer = self._value(term.receiver)
                return self._naming.select(term, outer, self._recorder.evidence_since(before))
            case t.Assign():
                self._recorder.origins.assign(term.target, term.value)
                found = self._type(term.target)
                self._type(term.value, found)
                return found
            case t.This():
                return self._this(term.qualifier)
            case t.New():
                return self._calls.new(term)
            case t.Cast():
                self._type(term.value, self._recorder.written(term.written))
                return self._recorder.written(term.written)
            case t.Index():
                array = self._type(term.array)
                self._type(term.index)
                return array.element if isinstance(array, Array) else None
            case t.Choice():
                return self._choice(term)
            case t.Lambda():
                return self._lambda(term)
            case t.Reference():
                before = self._recorder.inferences
                outer = self._value(term.receiver)
                return function_of(self._recorder, self._guesses, term, outer, self._recorder.evidence_since(before))
            case t.Chain():
                return self._calls.chain(term, self._super(None) if term.keyword == "super" else self._this(None))
            case t.Super():
                return self._super(term.qualifier)
            case t.TypeName():
                return Static(self._recorder.written(term.written))
            case t.NewArray():
                return self._array(term)
            case t.Element():
                return self._element(self._type(term.sequence))
            case t.Implicit():
                found = self._type(term.value)
                add_implicit_call(self._recorder, term.at, [found])
                return found
            case t.Component():
                return self._component(term)

    def _statement(self, term: t.Declare | t.Return | t.Yield | t.Label | t.Setting) -> None:
        match term:
            case t.Declare():
                self._declare(term)
            case t.Return():
                self._returned.append(self._value(term.value))
            case t.Yield():
                self._yielded.append(self._value(term.value))
            case t.Label():
                self._naming.label(term.at, self._selector)
            case t.Setting():
                recorder = self._recorder
                elements = self._types.members.methods_on(
                    recorder.written(term.written), term.at.name, recorder.scope.owner
                )
                if elements and in_project(elements[0].owner):
                    recorder.add("reference", term.at, resolved("declared-type", elements[0].target))

    def _declare(self, term: t.Declare) -> None:
        recorder, before = self._recorder, self._recorder.inferences
        recorder.origins.declare(term)
        if term.written is None:
            self._slots[term.slot] = self._type(term.value), recorder.inferences > before
        else:
            self._slots[term.slot] = recorder.written(term.written), False
            self._type(term.value, recorder.written(term.written))

    def _local(self, slot: int) -> Type:
        type_, inferred = self._slots.get(slot, (None, False))
        self._recorder.inferences += inferred
        return type_

    def _name(self, term: t.Name) -> Value:
        if field := self._naming.own_field(term):
            return field.type
        return self._naming.imported(term) if term.slot is None else self._local(term.slot)

    def _this(self, qualifier: t.Term | None) -> Type:
        named = Static(Class(self._recorder.scope.owner)) if qualifier is None else self._value(qualifier)
        if isinstance(named, Static) and isinstance(named.type, Class):
            return self._recorder.own_type(named.type.id)
        return None

    def _super(self, qualifier: t.Term | None) -> Type:
        own = self._this(qualifier)
        if not isinstance(own, Class):
            return None
        if qualifier is not None and self._types.declarations.is_interface(own.id):
            return self._classes.viewed_as(self._recorder.own_type(self._recorder.scope.owner), own.id)
        return next(iter(self._classes.supers(own.id)), None)

    def _choice(self, term: t.Choice) -> Value:
        selector = None if term.selector is None else self._type(term.selector)
        outer = self._yielded, self._selector
        self._yielded, self._selector = [], selector
        for step in term.steps:
            self._type(step)
        branches = self._yielded
        self._yielded, self._selector = outer
        common = self._types.subtyping.common
        provisional = common(list(map(type_of, branches)))
        narrow = {unboxed(type_of(branch)) for branch in branches} - {"int"}
        # Beside a narrower type, an `int` takes that type if it is a constant, which is not tracked.
        undecided = provisional == "int" and not narrow.isdisjoint(("byte", "short", "char"))
        self._recorder.inferences += 1

        def finish(expected: Type) -> Type:
            types = [finished(branch, expected) for branch in branches]
            return None if undecided else common(types)

        return Pending(None if undecided else provisional, finish)

    def _array(self, term: t.NewArray) -> Value:
        def finish(array: Type) -> Type:
            for element in term.elements:
                self._type(element, array.element if isinstance(array, Array) else None)
            return array

        return finish(self._recorder.written(term.written)) if term.written else Pending(None, finish)

    def _element(self, sequence: Type) -> Type:
        if isinstance(sequence, Array):
            return sequence.element
        iterable = self._classes.viewed_as(sequence, "java.lang.Iterable")
        return upper(next(iter(self._classes.bindings(iterable).values()), None)) if iterable else None

    def _component(self, term: t.Component) -> Type:
        record = self._recorder.written(term.written)
        if not isinstance(record, Class) or not (shape := self._types.declarations.shape(record.id)):
            return None
        known = term.position < len(shape.components) and not shape.variables
        return self._classes.type(shape.components[term.position], Scope(record.id)) if known else None

    def _operation(self, term: t.Operation) -> Type:
        result, *others = [self._operand(operand) for operand in term.operands]
        if term.joins:
            add_implicit_call(self._recorder, term.joins, [result, *others])
        for operator, other in zip(term.operators, others, strict=True):
            if operator in _COMPARISONS or (operator in "&|^" and "boolean" in (result, other)):
                result = "boolean"
            elif operator == "+" and STRING in (result, other):
                result = STRING
            else:
                result = promoted([result] if operator in ("<<", ">>", ">>>") else [result, other])
        return result

    def _operand(self, term: t.Term) -> Type:
        found = self._type(term)
        return found if found in BOXES else unboxed(self._classes.erased(found))

    def _lambda(self, term: t.Lambda) -> Value:
        slots = term.slots
        declared = None if term.types is None else tuple(map(self._recorder.written, term.types))
        returned: list[Value] = []
        if declared is not None:
            self._slots |= {slot: (type_, False) for slot, type_ in zip(slots, declared, strict=True)}
            returned = self.run(term.steps)

        def finish(expected: Type) -> list[Type]:
            wanted = self._types.members.function(expected)
            values = returned
            if declared is None:
                given = wanted.parameters if wanted and len(wanted.parameters) == len(slots) else [None] * len(slots)
                self._slots |= {slot: (type_, True) for slot, type_ in zip(slots, given, strict=True)}
                values = self.run(term.steps)
            return [finished(value, wanted.returns if wanted else None) for value in values]

        results = list(map(type_of, returned))
        result = results[0] if len(results) == 1 else self._types.subtyping.common(results) if results else "null"
        return Function(True, (len(slots),), term.gives, finish, declared, result)
