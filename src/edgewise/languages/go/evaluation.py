"""Works out what a term means and which type it has: the part of Go's type checker that binding needs."""

from collections.abc import Callable, Sequence
from typing import cast

from edgewise.languages.go import library
from edgewise.languages.go import terms as t
from edgewise.languages.go import values as v
from edgewise.languages.go.generics import inferred
from edgewise.languages.go.members import Meaning, Members, twin_evidence
from edgewise.languages.go.packages import Choice, Package, Packages
from edgewise.languages.go.terms import Term
from edgewise.languages.go.values import UNKNOWN, Type

_DEEPEST = 120
_LARGEST = 400
_BUILTINS = {
    *("append", "cap", "clear", "close", "complex", "copy", "delete", "imag", "len", "make", "max", "min", "new"),
    *("panic", "print", "println", "real", "recover"),
}
_UNDEFINED = Meaning("unknown", "undefined-name", UNKNOWN)


class Evaluator:
    """Serves the binding of one file, and keeps nothing for the next."""

    def __init__(self, packages: Packages) -> None:
        self.packages = packages
        self.members = Members(packages, self.type)
        self._values: dict[tuple[str, int], Type] = {}
        self._meanings: dict[tuple[str, int], Meaning] = {}
        self._depth = 0
        self._operators: dict[str, Callable[[str, int, Term], Type]] = {
            t.UNTYPED: lambda path, index, term: v.UNTYPED,
            t.NAME: lambda path, index, term: self.meaning(path, index).type,
            t.SELECT: lambda path, index, term: self.meaning(path, index).type,
            t.VALUE: lambda path, index, term: self.type(path, term[1]),
            t.VARIABLE: lambda path, index, term: self.value(path, term[1]),
            t.ADDRESS: lambda path, index, term: v.pointer(self.value(path, term[1])),
            t.PARAMETER: lambda path, index, term: v.meta(Type(v.VARIABLE, path, (), index)),
            t.COMPOSITE: lambda path, index, term: v.meta(Type(term[1], term[2], self._types(path, term[3:]))),
            t.NAMED: lambda path, index, term: v.meta(Type(v.NAMED, path, self._types(path, term[3:]), index)),
            t.UNION: self._union,
            t.STRUCT: self._shape,
            t.INTERFACE: self._shape,
            t.ALIAS: self._generic,
            t.FUNCTION: self._generic,
            t.RECEIVER_PARAMETER: self._receiver_parameter,
            t.CALL: self._call,
            t.INDEX: self._index,
            t.STAR: self._star,
            t.RECEIVE: lambda path, index, term: self._element(self.value(path, term[1])),
            t.SLICED: self._sliced,
            t.EITHER: lambda path, index, term: _first_typed([self.value(path, each) for each in term[1:]]),
            t.RESULT: self._result,
            t.RANGE: self._range,
        }

    def value(self, path: str, index: int) -> Type:
        """The type of an expression. That of a type's name is `META`."""
        key = path, index
        found = self._values.get(key)
        if found is None:
            if self._depth > _DEEPEST:
                return UNKNOWN
            # What a cycle of declarations meets.
            found = self._values[key] = UNKNOWN
            term = self.packages.table(path).terms[index]
            if operator := self._operators.get(cast(str, term[0])):
                self._depth += 1
                found = operator(path, index, term)
                self._depth -= 1
                # Generics can double a type's size at each step.
                found = self._values[key] = UNKNOWN if found.parts and v.exceeds(found, _LARGEST) else found
        return found

    def type(self, path: str, index: int) -> Type:
        return v.denoted(self.value(path, index))

    def _types(self, path: str, indices: Sequence[int]) -> tuple[Type, ...]:
        return tuple([self.type(path, index) for index in indices])

    def meaning(self, path: str, index: int) -> Meaning:
        """What a name, a selector or a local type stands for."""
        found = self._meanings.get((path, index))
        if found is None:
            term: Term = self.packages.table(path).terms[index]
            if term[0] == t.NAME:
                found = self._name(path, term[1])
            elif term[0] == t.SELECT:
                found = self._select(path, self.value(path, term[1]), term[2])
            else:
                found = Meaning("type", "scope", self.value(path, index), term[1])
            self._meanings[path, index] = found
        return found

    def _name(self, path: str, name: str) -> Meaning:
        packages = self.packages
        table = packages.table(path)
        if name in table.names:
            return self._declared(Choice(path), name, "scope")
        imports = packages.imports(path)
        if name in imports:
            return Meaning("package", "import", Type(v.PACKAGE, name))
        if choice := packages.declaring(t.folder_of(path), table.package, name, path):
            return self._declared(choice, name, "scope")
        if name in v.PREDECLARED:
            return Meaning("type", "builtin", v.meta(v.PREDECLARED[name]))
        if name in _BUILTINS:
            return Meaning("outside", "builtin", Type(v.BUILTIN, name), name)
        if name == "error":
            return self._imported(path, Package("builtin", "builtin", None, "builtin"), name)
        if library.is_library(path):
            return Meaning("outside", "outside-import", Type(v.FOREIGN, library.qualified_name(f"{path}::{name}")))
        return self._dot_imported(path, name) if t.is_exported(name) else _UNDEFINED

    def _dot_imported(self, path: str, name: str) -> Meaning:
        dotted = [package for alias, package in self.packages.imports(path).items() if alias[:1] == "."]
        for package in dotted:
            if package.folder is not None and (found := self._imported(path, package, name)).symbol:
                return found
        outside = [package for package in dotted if package.folder is None]
        if len(outside) == 1:
            return self._imported(path, outside[0], name)
        return Meaning("outside", outside[0].evidence, Type(v.FOREIGN)) if outside else _UNDEFINED

    def _declared(self, choice: Choice, name: str, evidence: str) -> Meaning:
        index = self.packages.table(choice.path).names[name]
        term: Term = self.packages.table(choice.path).terms[index]
        value = self.value(choice.path, index)
        if term[0] == t.VARIABLE:
            return Meaning("value", "variable-value", value)
        others: list[Term] = [(table := self.packages.table(twin)).terms[table.names[name]] for twin in choice.twins]
        twins = tuple([other[1] for other in others if other[0] == t.FUNCTION])
        what = "function" if term[0] == t.FUNCTION else "type"
        return Meaning(what, twin_evidence(choice, evidence), value, term[1], twins)

    def _imported(self, path: str, package: Package, name: str) -> Meaning:
        folder = library.folder(package.path) if package.folder is None else package.folder
        if choice := self.packages.declaring(folder, package.name, name, path):
            return self._declared(choice, name, package.evidence)
        if package.evidence == "import":
            return _UNDEFINED
        qualified = f"{package.path}.{name}"
        evidence = package.evidence if package.folder is None else "unplaced-import"
        return Meaning("outside", evidence, Type(v.FOREIGN, qualified), qualified)

    def _select(self, path: str, operand: Type, name: str) -> Meaning:
        if operand.kind == v.PACKAGE:
            return self._imported(path, self.packages.imports(path)[operand.name], name)
        if operand.kind != v.META:
            return self.members.select(operand, name, path)
        # A method expression takes the receiver as its first argument.
        found = self.members.select(operand.parts[0], name, path)
        if found.type.kind != v.SIGNATURE:
            return found
        parameters, results = found.type.parts
        parameters = parameters._replace(parts=operand.parts + parameters.parts)
        return found._replace(type=found.type._replace(parts=(parameters, results)))

    def _shape(self, path: str, index: int, term: Term) -> Type:
        if term[0] == t.INTERFACE and len(self.packages.table(path).terms[term[1]]) == 1:
            return v.meta(v.ANY)
        return v.meta(Type(v.STRUCT if term[0] == t.STRUCT else v.INTERFACE, path, self._types(path, term[2:]), index))

    def _union(self, path: str, index: int, term: Term) -> Type:
        """As a constraint, a union offers the operations that its types share; its first stands for them."""
        return v.meta(self.type(path, term[1]))

    def _generic(self, path: str, index: int, term: Term) -> Type:
        declared = self.type(path, term[2])
        declared = v.meta(declared) if term[0] == t.ALIAS else declared
        return Type(v.GENERIC, "", (declared, *self._types(path, term[3:]))) if term[3:] else declared

    def _receiver_parameter(self, path: str, index: int, term: Term) -> Type:
        variables = self.type(path, term[1]).parts[int(term[2]) :]
        return v.meta(variables[0] if variables else UNKNOWN)

    def _star(self, path: str, index: int, term: Term) -> Type:
        operand = self.value(path, term[1])
        if operand.kind == v.META:
            return v.meta(v.pointer(operand.parts[0]))
        core = self.members.core(operand)
        return core.parts[0] if core.kind == v.POINTER else v.derived(core)

    def _index(self, path: str, index: int, term: Term) -> Type:
        operand = self.value(path, term[1])
        if operand.kind == v.META:
            named = operand.parts[0]
            return v.meta(named._replace(parts=self._types(path, term[2:]))) if named.kind == v.NAMED else UNKNOWN
        if operand.kind == v.GENERIC:
            declared, *variables = operand.parts
            given = dict(zip(variables, self._types(path, term[2:]), strict=False))
            if len(given) >= len(variables):
                return v.substituted(declared, given)
            # The rest is inferred at the call, perhaps from the constraints of those that are given.
            known = [Type(v.TUPLE, "", pair) for pair in given.items()]
            return Type(v.GENERIC, "", (declared, *known, *variables[len(given) :]))
        if operand.kind == v.FOREIGN and self.value(path, term[2]).kind in (v.META, v.FOREIGN):
            return operand._replace(parts=self._types(path, term[2:]))
        return self._element(operand)

    def _container(self, value: Type) -> Type:
        core = self.members.core(value)
        return self.members.core(core.parts[0]) if core.kind == v.POINTER else core

    def _element(self, value: Type) -> Type:
        container = self._container(value)
        if container.kind in (v.SLICE, v.ARRAY, v.MAP, v.CHANNEL):
            return container.parts[-1]
        return v.PREDECLARED["byte"] if container.kind == v.BASIC else v.derived(container)

    def _sliced(self, path: str, index: int, term: Term) -> Type:
        operand = self.value(path, term[1])
        container = self._container(operand)
        return Type(v.SLICE, "", container.parts) if container.kind == v.ARRAY else operand

    def _result(self, path: str, index: int, term: Term) -> Type:
        value, position = self.value(path, term[1]), int(term[2])
        if value.kind == v.TUPLE:
            return value.parts[position] if position < len(value.parts) else UNKNOWN
        if self.packages.table(path).terms[term[1]][0] == t.CALL:
            return v.derived(value)
        return v.BOOL if position else value

    def _range(self, path: str, index: int, term: Term) -> Type:
        value, position = self.value(path, term[1]), int(term[2])
        container = self._container(value)
        if container.kind in (v.SLICE, v.ARRAY):
            yielded = (v.INT, *container.parts)
        elif container.kind in (v.MAP, v.CHANNEL):
            yielded = container.parts
        elif container.kind == v.BASIC:
            yielded = (v.INT if container.name == "string" else value, v.PREDECLARED["rune"])
        elif container.kind == v.SIGNATURE and container.parts[0].parts:
            callback = self.members.core(container.parts[0].parts[0])
            yielded = callback.parts[0].parts if callback.kind == v.SIGNATURE else ()
        else:
            return v.derived(container)
        return yielded[position] if position < len(yielded) else UNKNOWN

    def _call(self, path: str, index: int, term: Term) -> Type:
        callee = self.value(path, term[1])
        if callee.kind == v.META:
            return callee.parts[0]
        if callee.kind in (v.BUILTIN, v.GENERIC, v.FOREIGN):
            if callee.kind == v.FOREIGN and library.is_standard(callee.name.rpartition(".")[0]):
                return v.derived(callee)
            arguments = [self.value(path, argument) for argument in term[3:]]
            if len(arguments) == 1 and arguments[0].kind == v.TUPLE:
                arguments = list(arguments[0].parts)
            if callee.kind == v.BUILTIN:
                return _built_in(callee.name, arguments)
            if callee.kind == v.FOREIGN:
                # It may be generic, and hand back what it is given.
                return Type(v.OUTSIDE, "", (*callee.parts, *[each for each in arguments if each.kind != v.BASIC]))
            callee = inferred(self.members, callee, arguments, spread=bool(term[2]))
        signature = self.members.core(callee)
        if signature.kind != v.SIGNATURE:
            return v.derived(signature)
        results = signature.parts[1]
        return results.parts[0] if len(results.parts) == 1 else results


def _built_in(name: str, arguments: list[Type]) -> Type:
    if not arguments or name not in ("new", "make", "append", "min", "max"):
        return v.ANY if name == "recover" else v.INT
    first = v.denoted(arguments[0]) if arguments[0].kind in (v.META, v.FOREIGN) else arguments[0]
    return v.pointer(first) if name == "new" else first if name in ("make", "append") else _first_typed(arguments)


def _first_typed(operands: list[Type]) -> Type:
    # A constant from outside may be untyped, so a type that is known says more.
    typed = [each for each in operands if each != v.UNTYPED] or operands
    return min(typed, key=lambda each: (each.kind != v.NAMED, each.kind != v.VARIABLE, each != UNKNOWN))
