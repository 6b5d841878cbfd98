"""Which of the project's functions and classes a term may hold, for the `dispatch` edges of a call without a name.

This follows values where inference follows types: it looks past annotations, keeps all the entries of a table, and
joins what any file stores in a field or a registry. A parameter stays a placeholder until a site needs it.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from edgewise.binding.project import remembered
from edgewise.binding.terms import Ref
from edgewise.languages.python import terms as t
from edgewise.languages.python import values as v
from edgewise.languages.python.classes import OUTSIDE
from edgewise.languages.python.inference import Frame, Inference
from edgewise.languages.python.names import Bindings
from edgewise.languages.python.postings import MOST_CALLBACKS
from edgewise.languages.python.shapes import CALLS, DECORATIONS, PREFIXES, STORES, last_name, prefix_of, words
from edgewise.syntax.facts import path_of

_MOST_HOPS = 4
_MOST_OWNERS = 40
_DEEPEST_TABLE = 4
_FLOWS = "callable-flow"
# These give back what they are given, perhaps in another container or with some arguments filled in.
_HANDING_ON = words(
    "partial partialmethod update_wrapper staticmethod classmethod MethodType cache lru_cache copy deepcopy dict list "
    "tuple set frozenset sorted reversed iter next enumerate zip filter chain from_iterable deque OrderedDict ChainMap "
    "MappingProxyType"
)
_TAKING_ONE = frozenset({"get", "pop", "setdefault", "popleft"})
_TAKING_ALL = frozenset({"values", "items", "copy"})

Key = int | str | None


class Held(NamedTuple):
    """A function or class, or else the placeholder for a `parameter` of the function `target`.

    `keys` lead to it through the containers that it is in, the outermost first; None is any.
    """

    target: str
    evidence: str = _FLOWS
    keys: tuple[Key, ...] = ()
    parameter: str = ""

    def by(self, evidence: str) -> "Held":
        return self._replace(evidence=evidence) if self.evidence == _FLOWS != evidence else self


Holding = tuple[Held, ...]


class Callables:
    def __init__(self, inference: Inference) -> None:
        self.project = inference.project
        self.inference = inference
        self._declarations = inference.declarations
        self._classes = inference.classes

    def targets(self, holding: Holding) -> dict[str, str]:
        """What may run, each with its evidence, once the placeholders are followed to the callers."""
        found: dict[str, str] = {}
        seen: set[tuple[str, str]] = set()
        for _ in range(_MOST_HOPS + 1):
            waiting: list[Held] = []
            for held in holding:
                if not held.parameter:
                    found.setdefault(held.target, held.evidence)
                elif (held.target, held.parameter) not in seen and len(seen) < _MOST_OWNERS:
                    seen.add((held.target, held.parameter))
                    waiting += [each.by(held.evidence) for each in self._passed(held.target, held.parameter)]
            holding = _distinct(waiting)
        return found

    @remembered(())
    def summary(self, path: str, ref: Ref) -> Holding:
        """For a term in a file's interface."""
        return self._holder(path, self._declarations.terms(path)).held(ref)

    def of_bindings(self, bindings: Bindings) -> list[Held]:
        return [held for binding in bindings if binding.path for held in self.summary(binding.path, binding.term)]

    @remembered(())
    def wrappers(self, function_id: str) -> Holding:
        """What the decorators of a function put in its place."""
        function, path = self._declarations.function(function_id), path_of(function_id)
        found: list[Held] = []
        for ref in function.decorators if function else ():
            maker = v.single(self.inference.summary(path, ref, 0))
            if type(maker) is v.External and maker.name.startswith("functools.singledispatch"):
                found += self._registered_with(function_id)
            for decorator in self.summary(path, ref):
                if not decorator.parameter:
                    found += [
                        Held(each.target, "wrapper") for each in self.result(decorator.target) if not each.parameter
                    ]
        return _distinct(each for each in found if each.target != function_id)

    def _registered_with(self, function_id: str) -> Iterator[Held]:
        """The implementations of a `singledispatch` function."""
        for path, group in self.project.posted(DECORATIONS, "register"):
            frame = Frame(self.inference, path, group.terms, 0)
            for call in group.calls:
                decorator, defined = group.terms[call.callee], group.terms[call.positional[0]]
                decorator = group.terms[decorator.callee] if type(decorator) is t.Call else decorator
                generic = v.single(frame.flow(decorator.holder)) if type(decorator) is t.Attribute else None
                if generic == v.Function(function_id) and type(defined) is t.Defined:
                    yield Held(f"{path}::{defined.local}", "wrapper")

    @remembered(())
    def result(self, target: str) -> Holding:
        """What calling a function or a class gives."""
        if self._declarations.function(target):
            return self.summary(path_of(target), self._declarations.returned(target))
        found = self._classes.find(target, "__call__")
        return self._own_member(found.owner, "__call__") if found and found.in_project else ()

    @remembered(())
    def member(self, class_id: str, name: str) -> Holding:
        """What an instance of a class or of a subclass, or with no class any object, has under a name."""
        owners = self._classes.owners(name, True)
        if class_id:
            above = list(self._classes.members(class_id, name))
            if above and above[0][1].role not in ("field", "property"):
                return self._own_member(above[0][0], name)
            below = [owner for owner in owners[:_MOST_OWNERS] if class_id in self._classes.order(owner)]
            owners = tuple(dict.fromkeys([*(owner for owner, _ in above), *below]))
        elif not self._classes.is_rare(name):
            return ()
        found = [held for owner in owners for held in self._own_member(owner, name)]
        return _distinct([*found, *self._stored_in_field(class_id, name)])

    @remembered(())
    def computed(self, class_id: str, prefix: str, suffix: str) -> Holding:
        """The methods that a name may mean, of a class and its relatives; with no class, of any."""
        word = prefix_of(f"{prefix}x")
        if word:
            methods = [f"{path}::{local}" for path, posted in self.project.posted(PREFIXES, word) for local in posted]
            places = [(method.rpartition(".")[0], last_name(method)) for method in methods]
        else:
            related = (*self._classes.order(class_id), *self._classes.subclasses(class_id)) if class_id else ()
            places = [(o, name) for o in related if o[0] != OUTSIDE for name in self._declarations.member_names(o)]
        fitting = [(owner, name) for owner, name in places if _fits(name, prefix, suffix)]
        owners = [(o, name) for o, name in fitting if not class_id or self._classes.are_related(o, class_id)]
        return _distinct(held.by("computed-name") for o, name in owners for held in self._own_member(o, name))

    def in_module(self, module: v.Module, prefix: str, suffix: str) -> list[Held]:
        names = (
            [name for name in self._declarations.names(module.path) if _fits(name, prefix, suffix)]
            if module.path
            else []
        )
        found = [held for name in names for held in self.of_bindings(self.inference.names.in_module(module, name))]
        return [held.by("computed-name") for held in found]

    @remembered(())
    def stored_in_variable(self, variable_id: str) -> Holding:
        """What any file puts into a module's variable."""
        found: list[Held] = []
        for path, group in self.project.posted(STORES, last_name(variable_id)):
            holder = self._holder(path, group.terms)
            for store in group.stores:
                if holder.is_variable(store.place, variable_id):
                    found += _inside(holder.held(store.value), None) if store.inside else holder.held(store.value)
        return _distinct(found)

    def _stored_in_field(self, class_id: str, name: str) -> Iterator[Held]:
        for path, group in self.project.posted(STORES, name):
            holder = self._holder(path, group.terms)
            for store in group.stores:
                place = group.terms[store.place]
                if type(place) is t.Attribute and self._may_be_of(holder.frame.flow(place.holder), class_id, name):
                    yield from _inside(holder.held(store.value), None) if store.inside else holder.held(store.value)

    def _may_be_of(self, receiver: v.Values, class_id: str, name: str) -> bool:
        if not class_id or (receiver.open and self._classes.is_rare(name)):
            return True
        return any(isinstance(x, v.OBJECTS) and self._classes.are_related(x.id, class_id) for x in receiver.values)

    def _own_member(self, owner: str, name: str) -> Holding:
        member, path = self._declarations.member(owner, name), path_of(owner)
        if member is None:
            return ()
        bound = self.summary(path, member.value) if member.value else ()
        if member.role == "property":
            return _distinct(held for getter in bound if not getter.parameter for held in self.result(getter.target))
        given = self.summary(path, member.given) if member.given else ()
        is_record_field = member.role == "field" and member.in_body and not member.given
        return (*bound, *given, *(self._given_by_keyword(owner, name) if is_record_field else ()))

    def _given_by_keyword(self, class_id: str, name: str) -> Iterator[Held]:
        """What the calls of a record's constructor pass for one field."""
        for path, group in self.project.posted(CALLS, last_name(class_id)):
            holder = self._holder(path, group.terms)
            for call in group.calls:
                if name in call.keywords and v.Class(class_id) in holder.frame.flow(call.callee).values:
                    yield from holder.held(call.keywords[name])

    @remembered(())
    def _passed(self, function_id: str, name: str) -> Holding:
        given = self.inference.arguments.given(function_id, name, MOST_CALLBACKS)
        found = [held for path, table, term in given for held in self._holder(path, table).held(term)]
        parameters = self._declarations.parameters(function_id)
        if parameters and parameters[0].name == name:
            found += self._decorated_by(function_id)
        return _distinct(found)

    def _decorated_by(self, function_id: str) -> Iterator[Held]:
        """The definitions that a function gets as a decorator. It may go by the name of what is around it."""
        around, _, name = function_id.rpartition(".")
        callees = {function_id, around} if name == "__init__" else {function_id}
        for spelling in dict.fromkeys(map(last_name, (function_id, around) if "::" in around else (function_id,))):
            for path, group in self.project.posted(DECORATIONS, spelling):
                holder = self._holder(path, group.terms)
                for call in group.calls:
                    defined = group.terms[call.positional[0]]
                    if type(defined) is t.Defined and any(each.target in callees for each in holder.held(call.callee)):
                        yield Held(f"{path}::{defined.local}", "wrapper")

    def _holder(self, path: str, table: Sequence[t.Term]) -> "Holder":
        return Holder(self, Frame(self.inference, path, table, 0))


class Holder:
    """The terms of one table, each worked out once."""

    def __init__(self, callables: Callables, frame: Frame) -> None:
        self.frame = frame
        self._callables = callables
        self._inference = callables.inference
        self._known: dict[Ref, Holding] = {}

    def held(self, ref: Ref) -> Holding:
        if ref not in self._known:
            self._known[ref] = ()
            self._known[ref] = _distinct(self._evaluate(ref))
        return self._known[ref]

    def is_variable(self, ref: Ref, variable_id: str) -> bool:
        path, table = self.frame.path, self.frame.table
        term = table[ref]
        module = v.single(self.frame.flow(term.holder)) if type(term) is t.Attribute else None
        if type(term) is t.Attribute and type(module) is v.Module:
            bindings = self._inference.names.in_module(module, term.name)
        else:
            bindings = self._inference.names.bindings(path, table, ref)
        for binding in bindings:
            bound = (self._inference.declarations.terms(binding.path) if binding.path else table)[binding.term]
            if type(bound) is t.Variable and f"{binding.path or path}::{bound.local}" == variable_id:
                return True
        return False

    def _evaluate(self, ref: Ref) -> Iterable[Held]:
        path, table = self.frame.path, self.frame.table
        match term := table[ref]:
            case t.Local() | t.Typed():
                return self.held(term.value)
            case t.Passed():
                placeholder = [Held(f"{path}::{term.function}", parameter=term.name)] if term.function else []
                return [*placeholder, *self.held(term.default)]
            case t.Attribute():
                return self._attribute(term.holder, term.name)
            case t.Call():
                return self._result(term)
            case t.Global() | t.Imported() | t.Unbound() | t.Starred():
                bindings = self._inference.names.bindings(path, table, ref)
                own = self._all(binding.term for binding in bindings if not binding.path and not binding.flow)
                return [*self._callables.of_bindings(bindings), *own]
            case t.Defined():
                target = f"{path}::{term.local}"
                return [Held(target), *(() if term.is_class else self._callables.wrappers(target))]
            case t.Variable():
                stored = () if "." in term.local else self._callables.stored_in_variable(f"{path}::{term.local}")
                return [*self.held(term.value), *stored]
            case t.Receiver(owner, is_class=True):
                return [Held(f"{path}::{owner}"), *self._subclasses(f"{path}::{owner}")]
            case t.Union():
                return self._all(term.alternatives)
            case t.Checked():
                return self.held(term.subject)
            case t.Operated():
                return self._all((term.left, term.right)) if term.method in ("__add__", "__or__") else ()
            case t.Computed():
                return [*self._computed(term), *self.held(term.default)]
        return self._through_container(term)

    def _through_container(self, term: t.Term) -> Iterable[Held]:
        match term:
            case t.Container() if term.entries:
                entries = zip(term.entries, term.labels, strict=True)
                return [held for ref, label in entries for held in _inside(self.held(ref), label or None)]
            case t.Container():
                return _inside(self.held(term.elements), None)
            case t.Tuple():
                return [held for number, ref in enumerate(term.items) for held in _inside(self.held(ref), number)]
            case t.Item():
                return self.held(term.holder) if term.index == t.SLICE else _taken(self.held(term.holder), term.index)
            case t.Operation():
                return self.held(term.holder) if term.kind == "await" else _taken(self.held(term.holder), None)
        return ()

    def _all(self, refs: Iterable[Ref]) -> list[Held]:
        return [held for ref in refs for held in self.held(ref)]

    def _subclasses(self, class_id: str) -> Holding:
        return tuple(map(Held, self._inference.classes.subclasses(class_id)))

    def _attribute(self, holder: Ref, name: str) -> list[Held]:
        receiver, found = self.frame.flow(holder), []
        for value in receiver.values:
            if type(value) is v.Module:
                found += self._callables.of_bindings(self._inference.names.in_module(value, name))
            elif type(value) is v.Super:
                above = self._inference.classes.find_on(value, name)
                found += self._callables.member(above.owner, name) if above and above.in_project else ()
            elif isinstance(value, v.OBJECTS):
                found += self._callables.member(value.id, name)
        return found + list(self._callables.member("", name)) if receiver.open else found

    def _computed(self, term: t.Computed) -> list[Held]:
        if term.suffix is None:
            return self._attribute(term.holder, term.prefix)
        receiver, found = self.frame.flow(term.holder), []
        for value in receiver.values:
            if type(value) is v.Module:
                found += self._callables.in_module(value, term.prefix, term.suffix)
            elif isinstance(value, v.OBJECTS):
                found += self._callables.computed(value.id, term.prefix, term.suffix)
        return found + list(self._callables.computed("", term.prefix, term.suffix)) if receiver.open else found

    def _result(self, call: t.Call) -> list[Held]:
        callee, found = self.frame.table[call.callee], []
        if type(callee) is t.Attribute and callee.name in _TAKING_ONE:
            found += [*_taken(self.held(callee.holder), None), *self._all(call.arguments[1:])]
        elif type(callee) is t.Attribute and callee.name in _TAKING_ALL:
            found += self.held(callee.holder)
        elif type(callee) is t.Attribute and callee.name == "__subclasses__":
            bases = (value.id for value in self.frame.flow(callee.holder).values if type(value) is v.Class)
            return [held for base in bases for held in _inside(self._subclasses(base), None)]
        if self._hands_on(call.callee):
            return found + self._all(call.arguments[:1] if self._is_partial(call.callee) else call.arguments)
        for each in self.held(call.callee):
            if not each.parameter and each.evidence != "wrapper":
                for held in self._callables.result(each.target):
                    found += self._substituted(held, each.target, call)
        return found

    def _outside_name(self, callee: Ref) -> str:
        value = v.single(self.frame.flow(callee))
        return value.name.rpartition(".")[2] if type(value) is v.External else ""

    def _hands_on(self, callee: Ref) -> bool:
        """`partial(f)` stands for f, and so does `wraps(g)(f)`."""
        term = self.frame.table[callee]
        if type(term) is t.Call:
            return self._outside_name(term.callee) in ("wraps", "lru_cache")
        return self._outside_name(callee) in _HANDING_ON

    def _is_partial(self, callee: Ref) -> bool:
        return self._outside_name(callee) in ("partial", "partialmethod", "update_wrapper")

    def _substituted(self, held: Held, function_id: str, call: t.Call) -> Holding:
        """A function that returns its own parameter returns this call's argument, and not those of all calls."""
        parameters = self._inference.declarations.parameters(function_id) if held.target == function_id else ()
        for parameter, argument in zip(parameters, call.arguments, strict=False):
            if parameter.name == held.parameter:
                return self.held(argument)
        return (held,)


def _distinct(found: Iterable[Held]) -> Holding:
    return tuple(dict.fromkeys(found))[:MOST_CALLBACKS] if found else ()


def _inside(holding: Holding, key: Key) -> list[Held]:
    """The same, as entries of a container."""
    return [
        Held(held.target, held.evidence, (key, *held.keys), held.parameter)
        for held in holding
        if len(held.keys) < _DEEPEST_TABLE
    ]


def _taken(holding: Holding, key: Key) -> list[Held]:
    """What a container gives for a key. One that went through a library may have been rearranged."""
    found = []
    for held in holding:
        own = held.keys[0] if held.keys else None
        if own is None or type(own) is not type(key) or own == key:
            evidence = "table-entry" if held.keys else held.evidence
            found.append(Held(held.target, evidence, held.keys[1:], held.parameter))
    return found


def _fits(name: str, prefix: str, suffix: str) -> bool:
    return name.startswith(prefix) and name.endswith(suffix) and len(name) > len(prefix) + len(suffix)
