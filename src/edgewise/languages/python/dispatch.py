"""The `dispatch` sites of one file: what runs there without being named."""

from collections.abc import Iterable, Mapping
from itertools import chain

from edgewise.binding.flow import UNKNOWN, Step
from edgewise.binding.sites import Site, Verdict, resolved
from edgewise.binding.terms import Ref
from edgewise.languages.python import terms as t
from edgewise.languages.python import values as v
from edgewise.languages.python.context import FileContext
from edgewise.languages.python.shapes import Use, last_name, words
from edgewise.languages.python.values import Values
from edgewise.syntax.facts import path_of

# What Python runs in place of a special method that the class lacks.
_FALLBACKS = {
    "__bool__": ("__len__",),
    "__format__": ("__str__", "__repr__"),
    "__str__": ("__repr__",),
    "__ne__": ("__eq__",),
    "__gt__": ("__lt__",),
    "__lt__": ("__gt__",),
    "__contains__": ("__iter__",),
    "__iter__": ("__getitem__",),
}
_STEPPERS = {"__iter__": "__next__", "__aiter__": "__anext__"}
# These take a function without calling it.
_NOT_CALLING = words(
    "isinstance issubclass callable hasattr getattr setattr id type repr str print dir vars hash wraps update_wrapper "
    "property staticmethod classmethod append add insert setdefault get remove discard index extend update cast format "
    "signature getfullargspec getsource getdoc iscoroutinefunction isfunction ismethod get_type_hints object patch "
    "assertEqual assertIs assertIsNot assertIn assertNotIn assertNotEqual assertIsInstance dict list tuple set"
)


class Dispatch:
    def __init__(self, context: FileContext) -> None:
        self._context = context
        self._callables = context.analyses.callables
        self._members = context.analyses.members
        self._objects = context.analyses.inference.objects
        self._classes = context.analyses.inference.classes
        self._declarations = context.analyses.inference.declarations
        self._outside_callees: dict[Ref, str] = {}
        self._operators: dict[tuple[str, Ref], tuple[list[str], Values]] = {}
        self._defined: dict[str, list[str]] = {}

    def note_call(self, use: Use, verdict: Verdict) -> None:
        """A call comes before its arguments, which are handed over if it goes to a library."""
        if verdict.outcome == "external" or verdict.evidence == "unknown-import":
            self._outside_callees[use.term] = use.name

    def handed_over(self, use: Use, named: Iterable[str] = ()) -> list[Site]:
        """For an argument: the functions that it is `named` for, or else all that it may hold."""
        callee = self._outside_callees.get(use.passed_to)
        if callee is None or callee in _NOT_CALLING:
            return []
        if use.kind == "callback":
            targets = list(self._running(use.term))
        else:
            targets = [target for target in named if self._members.role(target) not in (None, "property")]
        return self._sites(use, dict.fromkeys(targets, "handed-over"))

    def of_value(self, use: Use) -> list[Site]:
        """Where a parameter, a variable, a field or an expression is called."""
        return self._sites(use, self._running(use.term))

    def of_named(self, use: Use, targets: Iterable[str]) -> list[Site]:
        """What runs before or beside the static targets of a call: wrappers, and the hooks of construction."""
        found: dict[str, str] = {}
        for target in targets:
            if function := self._declarations.function(target):
                wrappers = self._callables.wrappers(target) if function.decorators else ()
                found |= {wrapper.target: "wrapper" for wrapper in wrappers}
            elif "::" in target:
                found |= dict.fromkeys(self._construction_hooks(target), "implicit-call")
        return self._sites(use, found) if found else []

    def of_base(self, use: Use, base: str) -> list[Site]:
        """Deriving from a class runs its `__init_subclass__`, and its metaclass."""
        if v.Class(base) not in self._flow(use.term).values:
            return []
        hooks = *self._members.special_methods(base, "__init_subclass__"), *self._metaclass_hooks(base)
        return self._sites(use, dict.fromkeys(hooks, "implicit-call"))

    def of_metaclass(self, use: Use) -> list[Site]:
        classes = (value.id for value in self._flow(use.term).values if type(value) is v.Class)
        return self._sites(use, {hook: "implicit-call" for each in classes for hook in self._metaclass_hooks(each)})

    def of_operator(self, use: Use) -> list[Site]:
        key = use.name, use.receiver
        if key not in self._operators:
            self._operators[key] = self._run_by_operator(*key)
        targets, receiver = self._operators[key]
        return self.implicit(use, targets, receiver) if targets else []

    def _run_by_operator(self, method: str, operand: Ref) -> tuple[list[str], Values]:
        """The special methods that run, and their receiver."""
        names = self._defined_methods(method)
        if not names:
            return [], UNKNOWN
        receiver = self._flow(operand)
        # Following a parameter is costly, but is done anyway for one whose members are used.
        if receiver.open and operand in self._context.members_used:
            receiver = self._context.far.flow(operand)
        targets: list[str] = []
        for value in receiver.values:
            owner = self._classes.metaclass(value.id) if type(value) is v.Class else ""
            if owner := value.id if type(value) is v.Instance else owner:
                own = next(filter(None, (self._members.special_methods(owner, name) for name in names)), ())
                targets += own or self._only_below(value, names[0])
        if targets and method in _STEPPERS:
            iterator = self._objects.call_method(receiver, method, 0)
            targets += self._special_methods(iterator, _STEPPERS[method])
        return targets, receiver

    def _only_below(self, value: v.Value, method: str) -> list[str]:
        """Where the class of `self` lacks a method, or has it from a library, its subclasses may have their own."""
        below = self._classes.subclasses(value.id) if type(value) is v.Instance and value.known == v.Known.OWN else ()
        return [target for subclass in below for target in self._members.definitions(subclass, method)]

    def _defined_methods(self, method: str) -> list[str]:
        """Those of a special method and its fallbacks that some class of the project has."""
        if method not in self._defined:
            names = method, *_FALLBACKS.get(method, ())
            self._defined[method] = [name for name in names if "method" in self._classes.roles(name)]
        return self._defined[method]

    def of_access(self, use: Use, receiver: Values, fields: Iterable[str]) -> list[Site]:
        """Reading or writing a field that holds a `property(...)` or a descriptor runs its code."""
        targets = [target for field in fields for target in self._accessors(field, use.kind == "write")]
        return self.implicit(use, targets, receiver) if targets else []

    def of_attribute_hook(self, use: Use, receiver: Values) -> list[Site]:
        """For any write, and for the read of a member that the class lacks."""
        hook = "__setattr__" if use.kind == "write" else "__getattr__"
        targets = self._special_methods(receiver, hook)
        return self.implicit(use, targets, receiver) if targets else []

    def implicit(self, use: Use, targets: Iterable[str], receiver: Values) -> list[Site]:
        sites = self._sites(use, dict.fromkeys(targets, "implicit-call"))
        for site in sites:
            mark_receiver(site, receiver)
        return sites

    def _flow(self, ref: Ref) -> Values:
        return self._context.near.flow(ref)

    def _running(self, callee: Ref) -> dict[str, str]:
        found = self._callables.targets(self._context.holder.held(callee))
        term = self._context.body.terms[callee]
        # Inference takes an item for any of the container's elements, even where the key is written out.
        is_by_key = bool(found) and type(term) is t.Item and term.index is not None
        for value in self._context.far.flow(callee).values:
            if isinstance(value, v.Function | v.Method | v.Class) and not is_by_key:
                found.setdefault(value.id, "callable-flow")
            elif type(value) is v.Instance:
                found |= dict.fromkeys(self._members.special_methods(value.id, "__call__"), "implicit-call")
        return found

    def _special_methods(self, receiver: Values, name: str) -> list[str]:
        instances = (value for value in receiver.values if type(value) is v.Instance)
        return [target for value in instances for target in self._members.special_methods(value.id, name)]

    def _construction_hooks(self, class_id: str) -> list[str]:
        metaclass = self._classes.metaclass(class_id)
        hooks = self._members.special_methods(metaclass, "__call__") if metaclass else ()
        own = (self._members.special_methods(class_id, name) for name in ("__post_init__", "_missing_"))
        return [*hooks, *chain.from_iterable(own)]

    def _metaclass_hooks(self, class_id: str) -> list[str]:
        metaclass = self._classes.metaclass(class_id)
        names = ("__prepare__", "__new__", "__init__") if metaclass else ()
        return [hook for name in names for hook in self._members.special_methods(metaclass, name)]

    def _accessors(self, field: str, writes: bool) -> list[str]:
        path, owner = path_of(field), field.rpartition(".")[0]
        member = self._declarations.member(owner, last_name(field))
        table = self._declarations.terms(path)
        variable = table[member.value] if member else None
        made = table[variable.value] if type(variable) is t.Variable else None
        if member is None or not isinstance(made, t.Call | t.Typed):
            return []
        summary = self._context.analyses.inference.summary
        maker = v.single(summary(path, made.callee, 0)) if type(made) is t.Call else None
        if type(made) is t.Call and type(maker) is v.External and maker.name.endswith("property"):
            accessors = made.arguments[1:] if writes else made.arguments[:1]
            return [
                each.target for ref in accessors for each in self._callables.summary(path, ref) if not each.parameter
            ]
        return self._special_methods(summary(path, member.value, 0), "__set__" if writes else "__get__")

    def _sites(self, use: Use, evidence_by_target: Mapping[str, str]) -> list[Site]:
        grouped: dict[str, list[str]] = {}
        for target, evidence in evidence_by_target.items():
            grouped.setdefault(evidence, []).append(target)
        return [self._context.site(use, "dispatch", resolved(each, *targets)) for each, targets in grouped.items()]


def mark_receiver(site: Site, receiver: Values) -> None:
    """Say whether an override of the target may run in its place, and on what class."""
    values = [value for value in receiver.values if value != v.NONE]
    site.virtual = receiver.open or receiver.step > Step.ASSIGNED or not values or not all(map(_is_fixed, values))
    if len(values) == 1 and not receiver.open and receiver.step < Step.ARGUMENT:
        site.receiver = values[0].id if isinstance(values[0], v.Instance | v.Class) else None


def _is_fixed(value: v.Value) -> bool:
    if type(value) is v.Instance:
        return value.known == v.Known.EXACT
    return type(value) is v.Super or (type(value) is v.Class and not value.own)
