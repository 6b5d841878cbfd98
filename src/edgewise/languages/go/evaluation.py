"""Works out which type a term has: the part of Go's type checker that binding needs."""

from collections.abc import Sequence

from edgewise.binding.terms import Ref
from edgewise.languages.go import terms as t
from edgewise.languages.go import values as v
from edgewise.languages.go.generics import inferred
from edgewise.languages.go.meanings import Meanings
from edgewise.languages.go.members import Members
from edgewise.languages.go.names import is_standard
from edgewise.languages.go.packages import Packages
from edgewise.languages.go.values import UNKNOWN, Type

_DEEPEST = 120
_LARGEST = 400


class Evaluator:
    """Serves the binding of one file, and keeps nothing for the next."""

    def __init__(self, packages: Packages) -> None:
        self.packages = packages
        self.members = Members(packages, self.type)
        self.meanings = Meanings(packages, self.members, self.value)
        self._values: dict[tuple[str, Ref], Type] = {}
        self._depth = 0

    def value(self, path: str, ref: Ref) -> Type:
        """The type of an expression. That of a type's name is a `TypeName`."""
        key = path, ref
        found = self._values.get(key)
        if found is None:
            if self._depth > _DEEPEST:
                return UNKNOWN
            self._values[key] = UNKNOWN  # What a cycle of declarations meets.
            self._depth += 1
            found = self._values[key] = self._expression(path, ref, self.packages.terms(path)[ref])
            self._depth -= 1
        return found

    def type(self, path: str, ref: Ref) -> Type:
        return v.denoted(self.value(path, ref))

    def _types(self, path: str, refs: Sequence[Ref]) -> v.Types:
        return tuple([self.type(path, ref) for ref in refs])

    def _expression(self, path: str, ref: Ref, term: t.Term) -> Type:
        match term:
            case t.Name() | t.Select():
                return _bounded(self.meanings.of(path, ref).type)
            case t.Value() | t.Argument() | t.Literal():
                return self.type(path, term.type)
            case t.Call():
                return _bounded(self._call(path, term))
            case t.Untyped():
                return v.UNTYPED
            case t.Variable():
                return self.value(path, term.value)
            case t.Reassigned():
                return self.value(path, term.declared)
            case t.Function():
                return self._generic(path, term, self.type(path, term.type))
            case t.Alias():
                return _bounded(self._generic(path, term, v.TypeName(self.type(path, term.type))))
            case t.Arithmetic():
                return _first_typed([self.value(path, each) for each in term.operands])
            case t.Address():
                return v.Pointer(self.value(path, term.operand))
        if isinstance(term, t.Extracting):
            return _bounded(self._extracted(path, term, self.value(path, term.operand)))
        written = self._written_type(path, ref, term)
        return UNKNOWN if written is None else v.TypeName(written)

    def _extracted(self, path: str, term: t.Extracting, operand: Type) -> Type:
        match term:
            case t.Result():
                return self._result(path, term, operand)
            case t.Index():
                return self._index(path, term, operand)
            case t.Ranged():
                return self._ranged(operand, term.position)
            case t.Star():
                return self._star(operand)
            case t.Receive():
                return self._element(operand)
            case t.Sliced():
                container = self._container(operand)
                return v.Slice(container.element) if isinstance(container, v.Array) else operand

    def _written_type(self, path: str, ref: Ref, term: t.Term) -> Type | None:
        match term:
            case t.FunctionType():
                return v.Signature(self._types(path, term.parameters), self._types(path, term.results), term.variadic)
            case t.PointerType():
                return v.Pointer(self.type(path, term.base))
            case t.Defined():
                return v.Named(path, ref, self._types(path, term.variables))
            case t.SliceType():
                return v.Slice(self.type(path, term.element))
            case t.StructType():
                return v.Structure(path, ref, self._types(path, term.variables))
            case t.InterfaceType():
                return v.Interface(path, ref, self._types(path, term.variables)) if term.members else v.ANY
            case t.MapType():
                return v.Map(self.type(path, term.key), self.type(path, term.element))
            case t.ArrayType():
                return v.Array(term.length, self.type(path, term.element))
            case t.ChannelType():
                return v.Channel(term.direction, self.type(path, term.element))
            case t.ElidedType():
                return self._elided(self.members.core(self.type(path, term.container)), term.is_key)
            case t.TypeParameter():
                return v.Variable(path, ref)
            case t.ReceiverParameter():
                variables = self.type(path, term.owner).parts
                return variables[term.position] if term.position < len(variables) else UNKNOWN
            case t.Union():
                # As a constraint, a union offers the operations that its types share; its first stands for them.
                return self.type(path, term.types[0])
        return None

    def _generic(self, path: str, term: t.Function | t.Alias, declared: Type) -> Type:
        return v.Generic(declared, self._types(path, term.variables)) if term.variables else declared

    def _elided(self, container: Type, is_key: bool) -> Type:
        if not isinstance(container, v.Container):
            return v.derived(container)
        return v.dereferenced(container.key if is_key and isinstance(container, v.Map) else container.element)

    def _star(self, operand: Type) -> Type:
        if isinstance(operand, v.TypeName):
            return v.TypeName(v.Pointer(operand.denoted))
        core = self.members.core(operand)
        return core.base if isinstance(core, v.Pointer) else v.derived(core)

    def _index(self, path: str, term: t.Index, operand: Type) -> Type:
        if isinstance(operand, v.TypeName):
            if not isinstance(operand.denoted, v.Named):
                return UNKNOWN
            return v.TypeName(operand.denoted.with_parts(self._types(path, term.indices)))
        if isinstance(operand, v.Generic):
            given = self._types(path, term.indices)
            if len(given) < len(operand.variables):
                # The rest is inferred at the call, perhaps from the constraints of those that are given.
                return v.Generic(operand.declared, operand.variables, given)
            return v.substituted(operand.declared, dict(zip(operand.variables, given, strict=False)))
        if isinstance(operand, v.Foreign) and isinstance(self.value(path, term.indices[0]), v.TypeName | v.Foreign):
            return operand.with_parts(self._types(path, term.indices))
        return self._element(operand)

    def _container(self, value: Type) -> Type:
        core = self.members.core(value)
        return self.members.core(core.base) if isinstance(core, v.Pointer) else core

    def _element(self, value: Type) -> Type:
        container = self._container(value)
        if isinstance(container, v.Container):
            return container.element
        return v.PREDECLARED["byte"] if isinstance(container, v.Basic) else v.derived(container)

    def _result(self, path: str, term: t.Result, value: Type) -> Type:
        if isinstance(value, v.Several):
            return value.results[term.position] if term.position < len(value.results) else UNKNOWN
        if isinstance(self.packages.terms(path)[term.operand], t.Call):
            return v.derived(value)
        return v.BOOL if term.position else value

    def _ranged(self, value: Type, position: int) -> Type:
        container = self._container(value)
        yielded: v.Types
        if isinstance(container, v.Slice | v.Array):
            yielded = v.INT, container.element
        elif isinstance(container, v.Map | v.Channel):
            yielded = container.parts
        elif isinstance(container, v.Basic):
            yielded = v.INT if container.name == "string" else value, v.PREDECLARED["rune"]
        elif isinstance(container, v.Signature) and container.parameters:
            callback = self.members.core(container.parameters[0])
            yielded = callback.parameters if isinstance(callback, v.Signature) else ()
        else:
            return v.derived(container)
        return yielded[position] if position < len(yielded) else UNKNOWN

    def _call(self, path: str, term: t.Call) -> Type:
        callee = self.value(path, term.callee)
        if isinstance(callee, v.TypeName):
            return callee.denoted
        if isinstance(callee, v.Builtin):
            return _built_in(callee.name, self._arguments(path, term))
        if isinstance(callee, v.Foreign):
            if is_standard(callee.name.rpartition(".")[0]):
                return v.derived(callee)
            # It may be generic, and hand back what it is given.
            given = [each for each in self._arguments(path, term) if not isinstance(each, v.Basic)]
            return v.Outside("", (*callee.given, *given), callee.unaccounted)
        if isinstance(callee, v.Generic):
            callee = inferred(self.members, callee, self._arguments(path, term), spread=term.spread)
        signature = self.members.core(callee)
        if not isinstance(signature, v.Signature):
            return v.derived(signature)
        return signature.results[0] if len(signature.results) == 1 else v.Several(signature.results)

    def _arguments(self, path: str, call: t.Call) -> list[Type]:
        arguments = [self.value(path, argument) for argument in call.arguments]
        return list(arguments[0].results) if call.nested and isinstance(arguments[0], v.Several) else arguments


def _bounded(value: Type) -> Type:
    """Generics can double a type's size at each step."""
    return UNKNOWN if v.exceeds(value, _LARGEST) else value


def _built_in(name: str, arguments: list[Type]) -> Type:
    if not arguments or name not in ("new", "make", "append", "min", "max"):
        return v.ANY if name == "recover" else v.INT
    if name in ("min", "max"):
        return _first_typed(arguments)
    first = v.denoted(arguments[0]) if isinstance(arguments[0], v.TypeName | v.Foreign) else arguments[0]
    return v.Pointer(first) if name == "new" else first


def _first_typed(operands: list[Type]) -> Type:
    """A constant from outside may be untyped, so a type that is known says more."""
    typed = [each for each in operands if each != v.UNTYPED] or operands
    return min(
        typed, key=lambda each: (not isinstance(each, v.Named), not isinstance(each, v.Variable), each != UNKNOWN)
    )
