"""What can be got from a value: its attributes, its elements, the results of its methods, its instances.

`hops` is how many more times a parameter may be followed back to its callers' arguments.
"""

from edgewise.binding.doubts import Doubt
from edgewise.binding.flow import NOTHING, UNKNOWN, Flow, Step, union
from edgewise.binding.project import remembered
from edgewise.binding.terms import Ref
from edgewise.languages.python import library
from edgewise.languages.python import terms as t
from edgewise.languages.python import values as v
from edgewise.languages.python.classes import OUTSIDE, UNKNOWN_BASE, Classes, Found, Summary
from edgewise.languages.python.declarations import Declarations
from edgewise.languages.python.names import Bindings, Names
from edgewise.languages.python.shapes import FILLED, Member
from edgewise.languages.python.values import Known, Value, Values
from edgewise.syntax.facts import path_of

_ENUMS = frozenset(f"{OUTSIDE}enum.{name}" for name in ("Enum", "IntEnum", "StrEnum", "Flag", "IntFlag", "ReprEnum"))


class Objects:
    def __init__(self, declarations: Declarations, names: Names, classes: Classes, summary: Summary) -> None:
        self.project = classes.project
        self._declarations = declarations
        self._names = names
        self._classes = classes
        self._summary = summary

    def flow_of(self, bindings: Bindings, hops: int) -> Values:
        flows = [binding.flow or self._summary(binding.path, binding.term, hops) for binding in bindings]
        return flows[0] if len(flows) == 1 else union(flows) if flows else UNKNOWN

    def attribute(self, holder: Values, name: str, hops: int) -> Values:
        if len(holder.values) == 1 and not holder.open:
            return self._attribute_of(holder.values[0], name, hops).via(holder)
        flows = [self._attribute_of(value, name, hops) for value in holder.values]
        return union([*flows, UNKNOWN] if holder.open or not flows else flows).via(holder)

    def _attribute_of(self, value: Value, name: str, hops: int) -> Values:
        if isinstance(value, v.OBJECTS):
            return self._member(value, name, hops)
        match value:
            case v.Module():
                return self.flow_of(self._names.in_module(value, name), hops)
            case v.External(qualified):
                return v.only(v.External(f"{qualified}.{name}" if qualified else ""))
            case v.Foreign(type_name) if type_name:
                return v.only(v.External(f"{type_name}.{name}"))
            case v.Container():
                return v.only(v.ContainerMethod(value, name))
            case v.FromLibrary(origin, _):
                return self._of_handed_out(origin, name)
        return NOTHING if value == v.NONE else UNKNOWN

    def _of_handed_out(self, origin: str, name: str) -> Values:
        """`Book.objects.filter` still works with books, but `Book.objects.get(1).author` is something else."""
        found = self._classes.find(origin, name) if origin else None
        return v.from_library("" if found and found.in_project else origin)

    @remembered(NOTHING)
    def _member(self, receiver: v.Object, name: str, hops: int) -> Values:
        if name == "__class__" and type(receiver) is v.Instance:
            return v.only(v.Class(receiver.id, receiver.known == Known.OWN))
        found = self._classes.find_on(receiver, name)
        member = self._declarations.member(found.owner, name) if found and found.in_project else None
        if found is None or member is None:
            return _inherited_from_outside(found, receiver, name) if found else UNKNOWN
        path = path_of(found.owner)
        if member.role != "field":
            return self._bound(self._summary(path, member.value, 0), receiver, hops)
        if member.in_body and name[0] != "_" and not _ENUMS.isdisjoint(self._classes.order(found.owner)):
            declared = self._summary(path, member.value, 0)
            is_annotated = declared.step == Step.DECLARED
            return declared if is_annotated else v.only(v.Instance(found.owner, Known.EXACT), Step.ASSIGNED)
        flow = self._field(receiver, name, found.owner, member, hops)
        if flow.step == Step.DECLARED:
            return flow
        if any(type(value) is v.Container for value in flow.values) and self.project.posted(FILLED, name):
            flow = flow.with_values(map(_with_unknown_elements, flow.values))
        if all(value == v.NONE for value in flow.values):
            return UNKNOWN.doubted(flow.doubts)  # a placeholder, which a subclass or some other code fills in
        return flow.through(Step.ATTRIBUTE)

    def _field(self, receiver: v.Object, name: str, owner: str, member: Member, hops: int) -> Values:
        """What the class's body gives a field, with what the nearest class that assigns it on `self` does."""
        in_body = (
            self._bound(self._summary(path_of(owner), member.value, hops), receiver, hops) if member.in_body else None
        )
        holders = [(owner, member)] if type(receiver) is v.Class else self._classes.members(receiver.id, name)
        assigner, assignment = next(((each, its) for each, its in holders if its.assigned), ("", member))
        if not assigner:
            return in_body or UNKNOWN
        assigned = self._summary(path_of(assigner), assignment.assigned, hops)
        if in_body is None:
            return assigned
        if in_body.step != Step.DECLARED:
            return union([in_body, assigned])
        is_declared_anew = assigned.step == Step.DECLARED and owner in self._classes.order(assigner)[1:]
        return assigned if is_declared_anew else in_body

    def _bound(self, flow: Values, receiver: v.Object, hops: int) -> Values:
        """What a class's attribute gives when it is read through a receiver."""
        flows = [self._bound_value(value, flow.step == Step.DECLARED, receiver, hops) for value in flow.values]
        return union([*flows, UNKNOWN] if flow.open else flows).via(flow)

    def _bound_value(self, value: Value, is_declared: bool, receiver: v.Object, hops: int) -> Values:
        match value:
            case v.Function(id):
                function = self._declarations.function(id)
                is_property = function is not None and function.role == "property"
                return self.result(id, receiver, hops) if is_property else v.only(v.Method(id, receiver))
            case v.Instance(id) if (getter := self._classes.find(id, "__get__")) and not getter.doubtful:
                return UNKNOWN.doubted(Doubt.DESCRIPTOR)
            case v.Foreign(type_name) if not is_declared and v.is_third_party(type_name):
                # It may be a descriptor, as the fields of object mappers are.
                return v.from_library(receiver.id if type(receiver) is v.Class else "")
            case v.FromLibrary() if type(receiver) is v.Class:
                return union([v.only(value), v.from_library(receiver.id)])
        return v.only(value)

    def result(self, function_id: str, receiver: v.Object | None, hops: int) -> Values:
        function, path = self._declarations.function(function_id), path_of(function_id)
        if function is None:
            return UNKNOWN
        flow = self._summary(path, function.result, 0 if function.declared else hops)
        if function.declared and not flow.values and function.owner and self._is_self_type(path, function.result):
            flow = v.only(v.Instance(f"{path}::{function.owner}", Known.OWN), Step.DECLARED)
        if function.owner and (type(receiver) is v.Instance or type(receiver) is v.Class):
            flow = flow.with_values(_as_seen_by(value, receiver) for value in flow.values)
        if function.decorators or function.overloaded:
            flow = flow.doubted(Doubt.DECORATOR if function.decorators else Doubt.OVERLOAD)
        return flow.through(Step.DECLARED if function.declared else Step.RETURNED)

    def _is_self_type(self, path: str, ref: Ref) -> bool:
        table = self._declarations.terms(path)
        typed = table[ref]
        named = table[typed.annotation] if type(typed) is t.Typed else None
        return isinstance(named, t.Global | t.Imported | t.Attribute | t.Unbound) and named.name == "Self"

    @remembered(0)
    def construction_doubts(self, class_id: str) -> int:
        """Whether calling a class may give something other than an instance of it."""
        metaclass = self._classes.metaclass(class_id)
        hooks = self._classes.find(class_id, "__new__"), metaclass and self._classes.find(metaclass, "__call__")
        if any(found and found.in_project for found in hooks):
            return Doubt.CONSTRUCTION
        return Doubt.DECORATOR if self._declarations.heading(class_id).wrapped else 0

    def call_method(self, instance: Values, name: str, hops: int) -> Values:
        methods = self.attribute(instance, name, hops)
        results = [
            self.result(value.id, value.receiver, hops) if type(value) is v.Method else UNKNOWN
            for value in methods.values
        ]
        return union([*results, UNKNOWN] if methods.open else results).via(methods)

    def elements(self, iterable: Values, hops: int, depth: int = 0) -> Values:
        flows = [UNKNOWN] if iterable.open else []
        for value in iterable.values:
            if type(value) is v.Container:
                flows.append(value.keys if value.kind == "dict" else value.elements)
            elif type(value) is v.Tuple:
                flows += value.items
            elif type(value) is v.Instance and depth < 2:
                flows.append(self._yielded(value, hops, depth))
            elif type(value) is v.Class and not _ENUMS.isdisjoint(self._classes.order(value.id)):
                flows.append(v.only(v.Instance(value.id, Known.EXACT)))
            elif value != v.NONE:
                flows.append(v.only(value) if value == v.TEXT or type(value) is v.FromLibrary else UNKNOWN)
        return contained(union(flows), iterable)

    def _yielded(self, iterable: v.Instance, hops: int, depth: int) -> Values:
        iterator = self.call_method(v.only(iterable), "__iter__", hops)
        if iterator.values == (iterable,):
            return self.call_method(iterator, "__next__", hops)
        return self.elements(iterator, hops, depth + 1)

    def instances(self, types: Values) -> Values:
        """What an annotation, or the second argument of `isinstance`, stands for."""
        flows = [UNKNOWN] if types.open else []
        for value in types.values:
            match v.unsubscripted(value):
                case v.Class(id):
                    flows.append(v.only(v.Instance(id, Known.DECLARED)))
                case v.External(name):
                    arguments = value.arguments if type(value) is v.Generic else ()
                    flows.append(library.instance_of_external(name, arguments, self.instances))
                case v.Tuple(items):
                    flows += map(self.instances, items)
                case _:
                    flows.append(v.only(value) if value == v.NONE else UNKNOWN)
        found = union(flows)
        return Flow(found.values, Step.DECLARED, found.open, found.doubts)


def contained(elements: Values, container: Values) -> Values:
    """The elements of a container whose type is declared are as sure as it is."""
    step = Step.DECLARED if container.step == Step.DECLARED else max(container.step, Step.ELEMENT)
    return elements.through(step).doubted(container.doubts)


def _inherited_from_outside(found: Found, receiver: v.Object, name: str) -> Values:
    if found.owner == UNKNOWN_BASE or name == "__new__":
        return UNKNOWN
    if not found.doubtful:
        return v.only(v.External(f"{found.owner[1:]}.{name}"))
    if v.is_third_party(found.owner[1:]):
        return v.from_library(receiver.id if type(receiver) is v.Class else "")
    return UNKNOWN


def _with_unknown_elements(value: Value) -> Value:
    return (
        v.Container(value.kind, union([value.elements, UNKNOWN]), value.keys) if type(value) is v.Container else value
    )


def _as_seen_by(value: Value, receiver: v.Instance | v.Class) -> Value:
    """A method that returns `self`, or its own class, returns the receiver's."""
    is_own = receiver.known == Known.OWN if isinstance(receiver, v.Instance) else receiver.own
    if type(value) is v.Instance and value.known == Known.OWN:
        return v.Instance(receiver.id, Known.OWN if is_own else Known.DECLARED)
    return v.Class(receiver.id, is_own) if type(value) is v.Class and value.own else value
