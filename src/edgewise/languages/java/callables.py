"""What runs without being named: through a functional interface, or in a library that was handed it.

A function object is followed back through fields, parameters and results; see `origins.py`. All objects of a class
share its fields, so this tells what can run, and not what does.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from functools import cache

from edgewise.binding.sites import Site, resolved
from edgewise.languages.java import terms as t
from edgewise.languages.java.members import FoundField, Member
from edgewise.languages.java.origins import PASSING_ON, STORING
from edgewise.languages.java.overloads import Candidate
from edgewise.languages.java.recording import Recorder
from edgewise.languages.java.shapes import ABSTRACT, CONSTRUCTOR, READS, TRANSFERS, VARARGS, Origin, Subject, Transfer
from edgewise.languages.java.type_values import Class, Scope, Type, in_project
from edgewise.languages.java.values import Function, Value, type_of
from edgewise.syntax.facts import path_of

_MOST_STEPS = 2000
_MOST_CALLS = 2
"""A parameter is followed back through this many calls. Further on, general helpers would join everything."""
_MOST_FILES = 200
"""With more files that fill holders of one name, none of them is read."""


class Callables:
    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self._types = recorder.types
        self._classes = recorder.types.classes
        self._members = recorder.types.members
        self._function = cache(self._members.function)
        self._earlier = cache(lambda origin: list(self._follow(origin)))

    def at_call(self, call: t.Call, receiver: Type, chosen: list[Candidate]) -> None:
        if call.receiver is not None and len(chosen) == 1 and chosen[0].member.flags & ABSTRACT:
            function = self._function(receiver)
            if function and function.target == chosen[0].member.target:
                from_table = isinstance(call.receiver, t.Index) or _is_lookup(call.receiver)
                self._add(call.at, "table-entry" if from_table else "callable-flow", self._run(call.receiver, function))

    def hand_over(self, call: t.Call | t.New, site: Site, chosen: list[Candidate], values: Sequence[Value]) -> None:
        """If the callee is a library's, it may run the function objects that it is given."""
        is_outside = site.verdict.outcome == "external" or site.verdict.evidence == "unknown-import"
        if not values or not is_outside or _only_holds(call.at.name, chosen):
            return
        formals = chosen[0].formals if chosen else (None,) * len(values)
        for argument, value, formal in zip(call.arguments, values, formals, strict=True):
            if isinstance(value, Function):
                value.handed_over = call.at
            elif not isinstance(argument, t.Typed) and (function := self._function(formal)):
                targets = self._implementing(type_of(value), function) or self._run(argument, function)
                self._add(call.at, "handed-over", targets)

    def _add(self, at: t.At, evidence: str, targets: Sequence[str]) -> None:
        if targets:
            self._recorder.add("dispatch", at, resolved(evidence, *sorted(set(targets))), ask=False)

    def _implementing(self, type_: Type, function: Member) -> list[str]:
        """The method with which a class of the project implements a library's functional interface."""
        if in_project(function.owner) or not isinstance(type_, Class) or not in_project(type_.id):
            return []
        methods = self._members.methods(type_.id, function.target.rpartition(".")[2], ())
        return [each.target for each in methods if in_project(each.owner) and each.takes(len(function.parameters))]

    def _run(self, term: t.Term, function: Member) -> list[str]:
        """The project's methods that may run when a value's one abstract method is called."""
        calls_passed = dict.fromkeys(self._recorder.origins.of(term), 0)
        waiting, found = deque(calls_passed), []
        while waiting and len(calls_passed) < _MOST_STEPS:
            origin = waiting.popleft()
            count = calls_passed[origin] + (origin.kind == "argument")
            if origin.kind == "reference":
                found += self._referred(origin, len(function.parameters))
            elif origin.kind == "instance":
                found += self._implementing(self._type(origin.subject), function)
            elif count <= _MOST_CALLS:
                fresh = {each: count for each in self._earlier(origin) if each not in calls_passed}
                calls_passed |= fresh
                waiting += fresh
        return found

    def _referred(self, origin: Origin, count: int) -> list[str]:
        if origin.name == CONSTRUCTOR:
            made = self._type(origin.subject)
            members = self._members.constructors(made, origin.subject.owner) if isinstance(made, Class) else []
        else:
            members = self._methods(origin.subject, origin.name)
        # After a type's name, the first argument may be the receiver.
        exact = [each for each in members if len(each.parameters) == count and not each.flags & VARARGS]
        fitting = exact or [each for each in members if each.takes(count) or each.takes(count - 1)]
        return [each.target for each in fitting if in_project(each.target)]

    def _follow(self, origin: Origin) -> Iterator[Origin]:
        if origin.kind == "field":
            field = self._field(origin.subject)
            yield from self._stored(field.target) if field and field.target else ()
        elif origin.kind == "argument":
            yield from self._passed(origin)
        else:
            for member in self._methods(origin.subject, origin.name):
                if member.flags & READS:
                    yield from self._stored(member.target)
                elif in_project(member.owner):
                    path, _, symbol = member.target.partition("::")
                    yield from (each.origin for each in self._types.declarations.transfers(path, f"returned {symbol}"))

    def _stored(self, field: str) -> Iterator[Origin]:
        name = field.rpartition("::")[2].rpartition(".")[2].partition("#")[0]
        for transfer in self._transfers(f"stored {name}", path_of(field)):
            if transfer.into and (into := self._field(transfer.into)) and into.target == field:
                yield transfer.origin

    def _passed(self, parameter: Origin) -> Iterator[Origin]:
        owner = parameter.subject.owner
        for transfer in self._transfers(f"passed {parameter.name}", path_of(owner)):
            is_last = parameter.position == parameter.count - 1
            fits = transfer.position == parameter.position and transfer.count == parameter.count
            if (fits or (is_last and transfer.position > parameter.position)) and self._may_reach(transfer.into, owner):
                yield transfer.origin

    def _may_reach(self, receiver: Subject | None, class_id: str) -> bool:
        """Whether a call on a receiver may run a method of a class. That of a bare name may be an imported one."""
        if receiver is None or not (receiver.written or receiver.names):
            return True
        classes = self._classes.classes_of(self._type(receiver))
        above = self._classes.ancestors(class_id)
        return any(each.id in above or class_id in self._classes.ancestors(each.id) for each in classes)

    def _transfers(self, key: str, home: str) -> list[Transfer]:
        paths = [path for path, _ in self._types.project.posted(TRANSFERS, key)]
        paths = [home] if len(paths) > _MOST_FILES else [home, *paths]
        return [each for path in dict.fromkeys(paths) for each in self._types.declarations.transfers(path, key)]

    def _methods(self, subject: Subject, name: str) -> list[Member]:
        if subject.written or subject.names:
            return self._members.methods_on(self._type(subject), name, subject.owner)
        around = (Class(owner) for owner, _ in self._types.declarations.around(subject.owner))
        return next(filter(None, (self._members.methods_on(each, name, subject.owner) for each in around)), [])

    def _field(self, subject: Subject) -> FoundField | None:
        owner, name = subject.owner, subject.names[-1]
        if subject.written or len(subject.names) > 1:
            return self._members.field(self._type(Subject(owner, subject.written, subject.names[:-1])), name, owner)
        declarations, path = self._types.declarations, path_of(owner)
        imported = (*declarations.static_imports(path, name), *declarations.static_imports(path, "*"))
        holders = (*(each for each, _ in declarations.around(owner)), *self._classes.imported(imported, path))
        return next(filter(None, (self._members.field(Class(each), name, owner) for each in holders)), None)

    def _type(self, subject: Subject) -> Type:
        if not self._types.project.exists(path_of(subject.owner)):
            return None
        if not subject.names:
            return (
                self._classes.type(subject.written, Scope(subject.owner)) if subject.written else Class(subject.owner)
            )
        if field := self._field(subject):
            return field.type
        return None if subject.written else self._classes.type(".".join(subject.names), Scope(subject.owner))


def _is_lookup(term: t.Term) -> bool:
    return isinstance(term, t.Call) and term.at.name in PASSING_ON


def _only_holds(name: str, chosen: list[Candidate]) -> bool:
    """A collection keeps what it is given, and does not run it."""
    is_collection = bool(chosen) and chosen[0].member.owner.rpartition(".")[0] == "java.util"
    return is_collection and name != "computeIfAbsent" and (name in STORING or name in PASSING_ON)
