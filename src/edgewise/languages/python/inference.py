"""Works out what a term may be: through assignments, attributes, returns, containers and arguments."""

from collections.abc import Callable, Sequence

from edgewise.binding.doubts import Doubt
from edgewise.binding.flow import NOTHING, UNKNOWN, Flow, Step, union
from edgewise.binding.project import TooDeepError, remembered
from edgewise.binding.terms import UNKNOWN_TERM, Ref
from edgewise.languages.python import library
from edgewise.languages.python import terms as t
from edgewise.languages.python import values as v
from edgewise.languages.python.arguments import Arguments
from edgewise.languages.python.classes import Classes
from edgewise.languages.python.declarations import Declarations, PythonProject
from edgewise.languages.python.modules import Modules
from edgewise.languages.python.names import Names
from edgewise.languages.python.objects import Objects, contained
from edgewise.languages.python.values import Known, Value, Values


class Inference:
    """The parts that look things up in the project. Each evaluates terms through `summary` or a `Frame`."""

    def __init__(self, project: PythonProject) -> None:
        self.project = project
        self.declarations = Declarations(project)
        self.modules = Modules(project, self.declarations)
        self.names = Names(project, self.declarations, self.modules)
        self.classes = Classes(project, self.declarations, self.summary)
        self.objects = Objects(self.declarations, self.names, self.classes, self.summary)
        self.arguments = Arguments(self.declarations, self.classes, self._evaluator)

    def summary(self, path: str, ref: Ref, hops: int) -> Values:
        """The values of a term in a file's interface."""
        term = self.declarations.terms(path)[ref]
        if type(term) is t.Defined:
            return _defined(path, term)
        return self._summary(path, ref, hops) if ref else UNKNOWN

    @remembered(NOTHING)
    def _summary(self, path: str, ref: Ref, hops: int) -> Values:
        return Frame(self, path, self.declarations.terms(path), hops).flow(ref)

    def _evaluator(self, path: str, table: Sequence[t.Term], hops: int) -> Callable[[Ref], Values]:
        return Frame(self, path, table, hops).flow


class Frame:
    """The terms of one table, each worked out once. Parameters are followed to their callers for `hops` calls."""

    __slots__ = ("_hops", "_inference", "_known", "_objects", "path", "table")

    def __init__(self, inference: Inference, path: str, table: Sequence[t.Term], hops: int) -> None:
        self.path = path
        self.table = table
        self._inference = inference
        self._objects = inference.objects
        self._hops = hops
        self._known: dict[Ref, Values] = {UNKNOWN_TERM: UNKNOWN}

    def flow(self, ref: Ref) -> Values:
        known = self._known.get(ref)
        if known is None:
            self._known[ref] = NOTHING  # A value that depends on itself, in a loop, adds nothing new.
            try:
                known = self._known[ref] = self._evaluate(ref)
            except TooDeepError:
                self._known[ref] = UNKNOWN
                raise
        return known

    def _evaluate(self, ref: Ref) -> Values:
        """The commonest terms are told apart by their exact type, which is faster than a pattern."""
        term = self.table[ref]
        if type(term) is t.Attribute:
            return self._objects.attribute(self.flow(term.holder), term.name, self._hops)
        if type(term) is t.Local or type(term) is t.Variable:
            return self.flow(term.value)
        if type(term) is t.Global or type(term) is t.Imported or type(term) is t.Unbound:
            return self._objects.flow_of(self._inference.names.bindings(self.path, self.table, ref), self._hops)
        if type(term) is t.Call:
            return self._call(term)
        if type(term) is t.Receiver:
            owner = f"{self.path}::{term.owner}"
            return v.only(v.Class(owner, True) if term.is_class else v.Instance(owner, Known.OWN))
        if type(term) is t.Union:
            flows = [self.flow(each) for each in term.alternatives]
            return flows[0] if len(flows) == 1 else union(flows)
        if type(term) is t.Passed:
            return self._parameter(term)
        if type(term) is t.Constant:
            return v.only(v.NONE) if term == t.NONE else v.foreign(f"builtins.{term.type_name}")
        return self._evaluate_rarer(ref)

    def _evaluate_rarer(self, ref: Ref) -> Values:
        match term := self.table[ref]:
            case t.Typed():
                return self._objects.instances(self.flow(term.annotation))
            case t.Defined():
                return _defined(self.path, term)
            case t.Item():
                holder = self.flow(term.holder)
                items = _each(holder, lambda value: self._item(value, term.index))
                return contained(items, holder) if holder.step else items.via(holder)
            case t.Container():
                elements, keys = self.flow(term.elements), self.flow(term.keys)
                return v.container(term.kind, *(UNKNOWN if each == NOTHING else each for each in (elements, keys)))
            case t.Operation("iterate"):
                return self._objects.elements(self.flow(term.holder), self._hops)
            case t.Operation("await"):
                return self.flow(term.holder)
            case t.Operation("enter"):
                return _each(self.flow(term.holder), self._entered).via(self.flow(term.holder))
            case t.Subscripted():
                return v.only(v.Generic(self.flow(term.generic), tuple(map(self.flow, term.arguments))))
            case t.Super():
                classes = tuple(v.Super(each.id) for each in self.flow(term.owner).values if type(each) is v.Class)
                return Flow(classes) if classes else UNKNOWN
            case t.Checked():
                return self._checked(term)
            case t.Tuple():
                return v.tuple_of(*map(self.flow, term.items))
            case t.Operated():
                return self._operated(term)
            case t.Starred():
                found = self._inference.names.bindings(self.path, self.table, ref)
                flow_of = self._objects.flow_of
                return union(flow_of((b,), self._hops) if b.path or b.flow else self.flow(b.term) for b in found)
        return UNKNOWN

    def _parameter(self, term: t.Passed) -> Values:
        passed = UNKNOWN
        if self._hops and term.function:
            passed = self._inference.arguments.passed(f"{self.path}::{term.function}", term.name, self._hops)
        default = self.flow(term.default)
        return passed if default.values in ((), (v.NONE,)) else union([passed, default]).through(Step.ARGUMENT)

    def _checked(self, term: t.Checked) -> Values:
        """A value that passed `isinstance` keeps its own class, if that is the more special."""
        checked, before = self._objects.instances(self.flow(term.classes)), self.flow(term.subject)
        wanted = {value.id for value in checked.values if type(value) is v.Instance}
        order = self._inference.classes.order
        special = tuple(x for x in before.values if type(x) is v.Instance and not wanted.isdisjoint(order(x.id)))
        if special and not before.open and before.step <= Step.ASSIGNED:
            return Flow(special, max(before.step, Step.DECLARED), False, before.doubts)
        held = tuple(value for value in before.values if type(value) in (v.Container, v.Tuple))
        return Flow(held, before.step, False, before.doubts) if held and not wanted else checked

    def _item(self, value: Value, index: int | str | None) -> Values:
        match value:
            case v.Instance():
                return self._objects.call_method(v.only(value), "__getitem__", self._hops)
            case v.Tuple(items) if index == t.SLICE:
                return v.container("tuple", union(items))
            case v.Tuple(items):
                return items[index] if isinstance(index, int) and index < len(items) else union(items)
            case v.Container() if index != t.SLICE:
                return value.elements
            case v.Class() | v.FromLibrary():
                return v.only(value)
        return v.only(value) if index == t.SLICE or value == v.TEXT else UNKNOWN

    def _entered(self, value: Value) -> Values:
        match value:
            case v.Instance(id):
                name = "__enter__" if self._inference.classes.find(id, "__enter__") else "__aenter__"
                return self._objects.call_method(v.only(value), name, self._hops)
            case v.Container():
                return value.elements
            case v.FromLibrary():
                return v.only(value)
        return v.foreign() if type(value) is v.Foreign else UNKNOWN

    def _operated(self, term: t.Operated) -> Values:
        left = self.flow(term.left)
        is_type = any(type(value) in (v.Class, v.Generic, v.Nothing) for value in left.values)
        if term.method == "__or__" and is_type:
            return union([left, self.flow(term.right)])
        return _each(left, lambda value: self._operated_on(value, term)).via(left)

    def _operated_on(self, value: Value, term: t.Operated) -> Values:
        match value:
            case v.Instance():
                return self._objects.call_method(v.only(value), term.method, self._hops)
            case v.Container(kind, elements, keys):
                more = (
                    self._objects.elements(self.flow(term.right), self._hops) if term.method == "__add__" else NOTHING
                )
                return v.container(kind, union([elements, more]), keys)
            case v.Foreign(type_name) if type_name.startswith("builtins."):
                return v.only(value)
        return UNKNOWN

    def _call(self, term: t.Call) -> Values:
        callees = self.flow(term.callee)

        def argument(number: int) -> Values:
            return self.flow(term.arguments[number]) if number < len(term.arguments) else NOTHING

        flows = [self._result(value, callees.step, argument) for value in callees.values]
        if callees.open:
            flows.append(UNKNOWN)
        return (flows[0] if len(flows) == 1 else union(flows)).via(callees)

    def _result(self, callee: Value, step: int, argument: library.Argument) -> Values:
        if type(callee) is v.External:
            return library.call_external(callee.name, argument, lambda flow: self._objects.elements(flow, self._hops))
        if type(callee) is v.Method or type(callee) is v.Function:
            return self._returned(callee, argument)
        match callee:
            case v.Class(id, own):
                known = Known.OWN if own else Known.DECLARED if step == Step.DECLARED else Known.EXACT
                return v.only(v.Instance(id, known), Step.ASSIGNED).doubted(self._objects.construction_doubts(id))
            case v.ContainerMethod():
                return library.call_container_method(callee, argument)
            case v.Instance():
                return self._objects.call_method(v.only(callee), "__call__", self._hops)
            case v.FromLibrary(origin):
                return library.handed_out(origin, argument)
        return NOTHING if callee == v.NONE else UNKNOWN

    def _returned(self, callee: v.Function | v.Method, argument: library.Argument) -> Values:
        function = self._inference.declarations.function(callee.id)
        if function is None:
            return UNKNOWN
        result = NOTHING
        if function.echoes < 0 or function.declared:
            result = self._objects.result(callee.id, callee.receiver if type(callee) is v.Method else None, self._hops)
        if function.echoes >= 0 and not result.values:
            doubts = Doubt.TYPE_VARIABLE if function.declared else Doubt.DECORATOR if function.decorators else 0
            result = argument(function.echoes).through(Step.RETURNED).doubted(doubts)
        return result if result.values else UNKNOWN.doubted(result.doubts)


def _defined(path: str, term: t.Defined) -> Values:
    return v.only(v.Class(f"{path}::{term.local}") if term.is_class else v.Function(f"{path}::{term.local}"))


def _each(flow: Values, operation: Callable[[Value], Values]) -> Values:
    """The results of an operation on each value that is not `None`."""
    results = [operation(value) for value in flow.values if value != v.NONE]
    return union([*results, UNKNOWN] if flow.open or not results else results)
