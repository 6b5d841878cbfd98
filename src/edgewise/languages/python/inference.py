"""Works out what a term may be: through assignments, attributes, returns, containers and arguments.

`hops` is how many more times a parameter may be followed back to its callers' arguments.
"""

from typing import Any

from edgewise.binding.flow import MOST_CALLS, NOTHING, UNKNOWN, Flow, Step, union
from edgewise.binding.project import TooDeepError, remembered
from edgewise.languages.python import library
from edgewise.languages.python import terms as t
from edgewise.languages.python import values as v
from edgewise.languages.python.namespaces import OUTSIDE, UNKNOWN_BASE, Member, Namespaces
from edgewise.languages.python.shapes import Table, call_key, filled_key, last_name, member_key

Value = tuple[Any, ...]

_ENUMS = frozenset(f"{OUTSIDE}enum.{name}" for name in ("Enum", "IntEnum", "StrEnum", "Flag", "IntFlag", "ReprEnum"))


class Inference(Namespaces):
    def summary(self, path: str, term: int, hops: int) -> Flow:
        interface = self.project.interface(path)
        operation, _, *plain = interface.terms[term]
        if operation == t.DEFINED:
            identifier = f"{path}::{plain[0]}"
            return Flow(((v.CLASS, identifier, False) if plain[0] in interface.classes else (v.FUNCTION, identifier),))
        return self._summary(path, term, hops) if term else UNKNOWN

    @remembered(NOTHING)
    def _summary(self, path: str, term: int, hops: int) -> Flow:
        return Frame(self, path, self.project.interface(path).terms, hops).flow(term)

    def attribute(self, holder: Flow, name: str, hops: int) -> Flow:
        if len(holder.values) == 1 and not holder.open:
            return self._attribute_of(holder.values[0], name, hops).through(holder.step)
        flows = [self._attribute_of(value, name, hops) for value in holder.values]
        return union([*flows, UNKNOWN] if holder.open or not flows else flows).through(holder.step)

    def _attribute_of(self, value: Value, name: str, hops: int) -> Flow:
        tag = value[0]
        if tag == v.MODULE:
            return self.flow_of(self.in_module(value[1], name), hops)
        if tag in (v.INSTANCE, v.CLASS, v.SUPER):
            return self._member_flow(value, name, hops)
        if tag == v.CONTAINER:
            return Flow(((v.CONTAINER_METHOD, value, name),))
        if tag == v.EXTERNAL or (tag == v.FOREIGN and value[1]):
            return Flow(((v.EXTERNAL, f"{value[1]}.{name}" if value[1] else ""),))
        return NOTHING if value == v.NONE else UNKNOWN

    def member_of(self, value: Value, name: str) -> Member | None:
        """Where an instance, a class or `super()` finds a name."""
        found = self.member(value[1], name, value[1]) if value[0] == v.SUPER else self.member(value[1], name)
        if value[0] == v.CLASS and name not in v.OBJECT_MEMBERS and (found is None or found.owner.startswith(OUTSIDE)):
            for owner in self.order(value[1]):
                if not owner.startswith(OUTSIDE) and (term := self.class_shape(owner)[1].metaclass):
                    metaclasses = self.summary(owner.partition("::")[0], term, 0).values
                    if metaclasses and metaclasses[0][0] == v.CLASS:
                        return self.member(metaclasses[0][1], name) or found
            return found or (Member(f"{OUTSIDE}builtins.type") if name in v.TYPE_MEMBERS else None)
        return found

    @remembered(NOTHING)
    def _member_flow(self, receiver: Value, name: str, hops: int) -> Flow:
        if name == "__class__" and receiver[0] == v.INSTANCE:
            return Flow(((v.CLASS, receiver[1], receiver[2] == v.OWN),))
        member = self.member_of(receiver, name)
        if member is None or member.owner == UNKNOWN_BASE:
            return UNKNOWN
        if member.owner.startswith(OUTSIDE):
            if name == "__new__" or member.doubtful:
                return UNKNOWN
            return Flow(((v.EXTERNAL, f"{member.owner[1:]}.{name}"),))
        path, shape = self.class_shape(member.owner)
        table = self.project.interface(path).terms
        if name in shape.members and table[shape.members[name]][0] == t.DEFINED:
            return self._bound(self.summary(path, shape.members[name], 0), receiver, hops)
        if name in shape.members and name[0] != "_" and not _ENUMS.isdisjoint(self.order(member.owner)):
            declared = self.summary(path, shape.members[name], 0)
            is_annotated = declared.step == Step.DECLARED
            return declared if is_annotated else Flow(((v.INSTANCE, member.owner, v.EXACT),), Step.ASSIGNED)
        flows = (
            [self._bound(self.summary(path, shape.members[name], hops), receiver, hops)]
            if name in shape.members
            else []
        )
        order = self.order(receiver[1]) if receiver[0] != v.CLASS else (member.owner,)
        for owner in order:
            if not owner.startswith(OUTSIDE) and (term := self.class_shape(owner)[1].fields.get(name)):
                assigned = self.summary(owner.partition("::")[0], term, hops)
                if not flows or flows[0].step != Step.DECLARED:
                    flows.append(assigned)
                elif assigned.step == Step.DECLARED and member.owner in order[order.index(owner) + 1 :]:
                    flows = [assigned]  # A subclass declares it anew.
                break
        found = union(flows)
        if found.step == Step.DECLARED:
            return found
        if any(value[0] == v.CONTAINER for value in found.values) and self.project.postings(filled_key(name)):
            found = Flow(tuple(map(_with_unknown_elements, found.values)), found.step, found.open)
        # A placeholder, which a subclass or some other code fills in.
        return UNKNOWN if all(value == v.NONE for value in found.values) else found.through(Step.ATTRIBUTE)

    def _bound(self, flow: Flow, receiver: Value, hops: int) -> Flow:
        """What a class's attribute gives when it is read through a receiver."""
        flows = []
        for value in flow.values:
            if value[0] == v.FUNCTION and self.function_shape(value[1]).role == "property":
                flows.append(self.result(value[1], receiver, hops))
            elif value[0] == v.FUNCTION:
                flows.append(Flow(((v.BOUND, value[1], receiver),)))
            elif value[0] == v.INSTANCE and (getter := self.member(value[1], "__get__")) and not getter.doubtful:
                flows.append(UNKNOWN)
            elif value[0] == v.FOREIGN and flow.step != Step.DECLARED and v.is_third_party(value[1]):
                flows.append(UNKNOWN)  # It may be a descriptor, as the fields of object mappers are.
            else:
                flows.append(Flow((value,)))
        return union([*flows, UNKNOWN] if flow.open else flows).through(flow.step)

    def result(self, function_id: str, receiver: Value | None, hops: int) -> Flow:
        function = self.function_shape(function_id)
        path = function_id.partition("::")[0]
        flow = self.summary(path, function.result, 0 if function.declared else hops)
        if function.declared and not flow.values and function.owner and self._returns_self(path, function.result):
            flow = Flow(((v.INSTANCE, f"{path}::{function.owner}", v.OWN),), Step.DECLARED)
        if receiver and receiver[0] != v.SUPER and function.owner:
            flow = Flow(
                tuple(dict.fromkeys(_as_seen_by(value, receiver) for value in flow.values)), flow.step, flow.open
            )
        return flow.through(Step.DECLARED if function.declared else Step.RETURNED)

    def _returns_self(self, path: str, term: int) -> bool:
        table = self.project.interface(path).terms
        return bool(table[term][0] == t.TYPED and table[table[term][1][0]][-1] == "Self")

    def call_method(self, holder: Flow, name: str, hops: int) -> Flow:
        methods = self.attribute(holder, name, hops)
        results = [
            self.result(value[1], value[2], hops) if value[0] == v.BOUND else UNKNOWN for value in methods.values
        ]
        return union([*results, UNKNOWN] if methods.open else results).through(methods.step)

    def elements(self, iterable: Flow, hops: int, depth: int = 0) -> Flow:
        flows = [UNKNOWN] if iterable.open else []
        for value in iterable.values:
            if value[0] == v.CONTAINER:
                flows.append(value[3] if value[1] == "dict" else value[2])
            elif value[0] == v.TUPLE:
                flows += value[1]
            elif value[0] == v.INSTANCE and depth < 2:
                iterator = self.call_method(Flow((value,)), "__iter__", hops)
                steps_itself = iterator.values == (value,)
                flows.append(
                    self.call_method(iterator, "__next__", hops)
                    if steps_itself
                    else self.elements(iterator, hops, depth + 1)
                )
            elif value != v.NONE:
                flows.append(Flow((value,)) if value == (v.FOREIGN, "builtins.str") else UNKNOWN)
        return _contained(union(flows), iterable)

    def instances(self, types: Flow) -> Flow:
        """What an annotation, or the second argument of `isinstance`, stands for."""
        flows = [UNKNOWN] if types.open else []
        for value in types.values:
            base = value[1].values[0] if value[0] == v.GENERIC and value[1].values else value
            if base[0] == v.CLASS:
                flows.append(Flow(((v.INSTANCE, base[1], v.DECLARED),)))
            elif base[0] == v.EXTERNAL:
                flows.append(library.instance_of_external(base[1], () if base is value else value[2], self.instances))
            elif base[0] == v.TUPLE:
                flows += map(self.instances, base[1])
            else:
                flows.append(Flow((value,)) if value == v.NONE else UNKNOWN)
        found = union(flows)
        return Flow(found.values, Step.DECLARED, found.open)

    @remembered(UNKNOWN)
    def passed(self, function_id: str, name: str, hops: int) -> Flow:
        """What the calls of a function pass for one parameter."""
        found = union(self.each_passed(function_id, name, hops))
        return Flow(found.values, Step.ARGUMENT) if any(value != v.NONE for value in found.values) else UNKNOWN

    def each_passed(self, function_id: str, name: str, hops: int) -> list[Flow]:
        parameters = self.function_shape(function_id).parameters
        position = next((n for n, p in enumerate(parameters) if p.name == name and p.passing != "keyword"), None)
        flows = []
        for path, table, (_, positional, keywords), skipped in self._calls_of(function_id):
            by_position = position is not None and position + skipped < len(positional)
            argument = positional[(position or 0) + skipped] if by_position else keywords.get(name)
            if argument is not None:
                flows.append(Frame(self, path, table, hops - 1).flow(argument))
        return flows

    @remembered(())
    def _calls_of(self, function_id: str) -> tuple[tuple[str, Table, Any, int], ...]:
        """Each call with its file and terms, and how many leading arguments are the receiver."""
        function, name = self.function_shape(function_id), last_name(function_id)
        owner = f"{function_id.partition('::')[0]}::{function.owner}" if function.owner else ""
        names = [name]
        if name == "__init__" and owner:
            heirs = [heir for heir in self.subclasses(owner) if self.member(heir, name) == Member(owner)]
            names = list(dict.fromkeys(map(last_name, (owner, *heirs[:8]))))
        posted = [(path, value[0], value[1]) for n in names for path, value in self.project.postings(call_key(n))]
        if sum(len(calls) for *_, calls in posted) > MOST_CALLS:
            # Too many to follow: the function's own file is the likeliest to tell.
            posted = [entry for entry in posted if function_id.startswith(f"{entry[0]}::")]
        found = []
        for path, table, calls in posted:
            frame = Frame(self, path, table, 0)
            for call in calls:
                callees = frame.flow(call[0])
                for value in callees.values:
                    if self._runs(value, function_id, owner, name):
                        found.append((path, table, call, value[0] == v.BOUND and passes_receiver(self, value)))
                if callees.open and owner and self.is_only_member(name):
                    found.append((path, table, call, False))
        return tuple(found)

    def is_only_member(self, name: str) -> bool:
        """Whether a call of this name on an unknown receiver can hardly mean anything but one project method."""
        posted = self.project.postings(member_key(name))
        return sum(len(entries) for _, entries in posted) <= 3 and name not in v.COMMON_MEMBERS

    def _runs(self, callee: Value, function_id: str, owner: str, name: str) -> bool:
        if callee[0] == v.CLASS:
            return name == "__init__" and self.member(callee[1], name) == Member(owner)
        if callee[0] not in (v.FUNCTION, v.BOUND):
            return False
        if callee[1] == function_id:
            return True
        base = callee[1].rpartition(".")[0]
        return (
            bool(owner)
            and name != "__init__"
            and callee[0] == v.BOUND
            and callee[2][0] != v.SUPER
            and base in self.order(owner)
        )


def passes_receiver(inference: Inference, method: Value) -> bool:
    """Whether a call of this bound value gives `self` as its first argument, as in `Base.save(self)`."""
    function = inference.function_shape(method[1])
    return bool(method[2][0] == v.CLASS and function.role == "method") or method[1].endswith(".__new__")


class Frame:
    """The terms of one table, each worked out once."""

    def __init__(self, inference: Inference, path: str, table: Table, hops: int) -> None:
        self._inference = inference
        self._path = path
        self._table = table
        self._hops = hops
        self._known = {t.ANYTHING: UNKNOWN}

    def flow(self, index: int) -> Flow:
        known = self._known.get(index)
        if known is None:
            self._known[index] = NOTHING  # A value that depends on itself, in a loop, adds nothing new.
            try:
                known = self._known[index] = self._evaluate(index)
            except TooDeepError:
                self._known[index] = UNKNOWN
                raise
        return known

    def _evaluate(self, index: int) -> Flow:
        term = self._table[index]
        operation, inner, inference, hops = term[0], term[1], self._inference, self._hops
        if operation == t.ATTRIBUTE:
            return inference.attribute(self.flow(inner[0]), term[2], hops)
        if operation in (t.GLOBAL, t.IMPORTED, t.UNBOUND, t.STARRED):
            found = inference.bindings(self._path, self._table, index)
            if operation == t.STARRED:
                return union(inference.flow_of((b,), hops) if b.path or b.flow else self.flow(b.term) for b in found)
            return inference.flow_of(found, hops)
        if operation == t.SELF:
            class_id = f"{self._path}::{term[2]}"
            return Flow(((v.CLASS, class_id, True) if term[3] else (v.INSTANCE, class_id, v.OWN),))
        if operation in (t.LOCAL, t.VARIABLE):
            return self.flow(inner[0])
        if operation == t.UNION:
            return self.flow(inner[0]) if len(inner) == 1 else union([self.flow(each) for each in inner])
        if operation == t.CALL:
            return self._call(inner)
        if operation == t.DEFINED:
            is_class = term[2] in inference.project.interface(self._path).classes
            return Flow(
                (
                    (v.CLASS, f"{self._path}::{term[2]}", False)
                    if is_class
                    else (v.FUNCTION, f"{self._path}::{term[2]}"),
                )
            )
        if operation == t.PARAMETER:
            passed = inference.passed(f"{self._path}::{term[2]}", term[3], hops) if hops and term[2] else UNKNOWN
            default = self.flow(inner[0])
            if default.values in ((), (v.NONE,)):
                return passed
            return union([passed, default]).through(Step.ARGUMENT)
        return self._evaluate_rarer(term)

    def _evaluate_rarer(self, term: t.Term) -> Flow:
        operation, inner, inference, hops = term[0], term[1], self._inference, self._hops
        if operation == t.BUILT:
            return v.foreign(f"builtins.{term[2]}")
        if operation == t.NONE:
            return Flow((v.NONE,))
        if operation in (t.OPAQUE, t.RESERVED):
            return UNKNOWN
        if operation == t.CHECKED:
            return self._checked(*inner)
        flows = [self.flow(each) for each in inner]
        if operation == t.TYPED:
            return inference.instances(flows[0])
        if operation == t.GENERIC:
            return Flow(((v.GENERIC, flows[0], tuple(flows[1:])),))
        if operation == t.SUPER:
            classes = tuple((v.SUPER, value[1]) for value in flows[0].values if value[0] == v.CLASS)
            return Flow(classes) if classes else UNKNOWN
        if operation == t.CONTAINER:
            return v.container(term[2], *(UNKNOWN if flow == NOTHING else flow for flow in flows))
        if operation == t.TUPLE:
            return v.tuple_of(*flows)
        if operation == t.ITERATED:
            return inference.elements(flows[0], hops)
        if operation == t.AWAITED:
            return flows[0]
        each = {t.ITEM: self._item, t.ENTERED: self._entered, t.OPERATED: self._operated}[operation]
        results = [each(value, term, flows) for value in flows[0].values if value != v.NONE or operation == t.OPERATED]
        found = union([*results, UNKNOWN] if flows[0].open or not results else results)
        return _contained(found, flows[0]) if operation == t.ITEM and flows[0].step else found.through(flows[0].step)

    def _checked(self, subject: int, classes: int) -> Flow:
        """A value that passed `isinstance` keeps its own class, if that is the more special."""
        checked, before = self._inference.instances(self.flow(classes)), self.flow(subject)
        wanted = {value[1] for value in checked.values if value[0] == v.INSTANCE}
        special = tuple(
            x for x in before.values if x[0] == v.INSTANCE and not wanted.isdisjoint(self._inference.order(x[1]))
        )
        if special and not before.open and before.step <= Step.ASSIGNED:
            return Flow(special, max(before.step, Step.DECLARED))
        held = [value for value in before.values if value[0] in (v.CONTAINER, v.TUPLE)]
        return Flow(tuple(held), before.step) if held and not wanted else checked

    def _item(self, value: Value, term: t.Term, flows: list[Flow]) -> Flow:
        index = term[2]
        if value[0] == v.INSTANCE:
            return self._inference.call_method(Flow((value,)), "__getitem__", self._hops)
        if index == ":" or value[0] == v.CLASS or value == (v.FOREIGN, "builtins.str"):
            return v.container("tuple", union(value[1])) if value[0] == v.TUPLE else Flow((value,))
        if value[0] == v.TUPLE:
            found: Flow = value[1][index] if index is not None and index < len(value[1]) else union(value[1])
            return found
        return value[2] if value[0] == v.CONTAINER else UNKNOWN

    def _entered(self, value: Value, term: t.Term, flows: list[Flow]) -> Flow:
        if value[0] == v.INSTANCE:
            name = "__enter__" if self._inference.member(value[1], "__enter__") else "__aenter__"
            return self._inference.call_method(Flow((value,)), name, self._hops)
        return value[2] if value[0] == v.CONTAINER else v.foreign() if value[0] == v.FOREIGN else UNKNOWN

    def _operated(self, value: Value, term: t.Term, flows: list[Flow]) -> Flow:
        if term[2] == "__or__" and (value[0] in (v.CLASS, v.GENERIC) or value == v.NONE):
            return union(flows)
        if value[0] == v.INSTANCE:
            return self._inference.call_method(Flow((value,)), term[2], self._hops)
        if value[0] == v.CONTAINER:
            more = self._inference.elements(flows[1], self._hops) if term[2] == "__add__" else NOTHING
            return v.container(value[1], union([value[2], more]), value[3])
        return Flow((value,)) if value[0] == v.FOREIGN and value[1].startswith("builtins.") else UNKNOWN

    def _call(self, inner: tuple[int, ...]) -> Flow:
        inference, hops, callees = self._inference, self._hops, self.flow(inner[0])

        def argument(number: int) -> Flow:
            return self.flow(inner[number + 1]) if number + 1 < len(inner) else NOTHING

        flows = [UNKNOWN] if callees.open else []
        for value in callees.values:
            tag = value[0]
            if tag == v.CLASS:
                is_loose = value[2] or callees.step == Step.DECLARED
                flows.append(Flow(((v.INSTANCE, value[1], v.OWN if value[2] else int(is_loose)),), Step.ASSIGNED))
            elif tag in (v.FUNCTION, v.BOUND):
                function = inference.function_shape(value[1])
                is_echo = function.echoes >= 0 and not function.declared
                result = NOTHING if is_echo else inference.result(value[1], value[2] if tag == v.BOUND else None, hops)
                if function.echoes >= 0 and not result.values:
                    result = argument(function.echoes).through(Step.RETURNED)
                flows.append(result if result.values else UNKNOWN)
            elif tag == v.EXTERNAL:
                flows.append(library.call_external(value[1], argument, lambda flow: inference.elements(flow, hops)))
            elif tag == v.CONTAINER_METHOD:
                flows.append(library.call_container_method(value[1], value[2], lambda: argument(1)))
            elif tag == v.INSTANCE:
                flows.append(inference.call_method(Flow((value,)), "__call__", hops))
            elif value != v.NONE:
                flows.append(UNKNOWN)
        return (flows[0] if len(flows) == 1 else union(flows)).through(callees.step)


def _contained(elements: Flow, container: Flow) -> Flow:
    """The elements of a container whose type is declared are as sure as it is."""
    return elements.through(Step.DECLARED if container.step == Step.DECLARED else max(container.step, Step.ELEMENT))


def _with_unknown_elements(value: Value) -> Value:
    return (*value[:2], union([value[2], UNKNOWN]), value[3]) if value[0] == v.CONTAINER else value


def _as_seen_by(value: Value, receiver: Value) -> Value:
    """A method that returns `self`, or its own class, returns the receiver's."""
    is_own = receiver[2] == v.OWN if receiver[0] == v.INSTANCE else receiver[2]
    if value[0] == v.INSTANCE and value[2] == v.OWN:
        return v.INSTANCE, receiver[1], v.OWN if is_own else v.DECLARED
    return (v.CLASS, receiver[1], is_own) if value[0] == v.CLASS and value[2] else value
