"""What a name or a selector stands for, by Go's scopes."""

from collections.abc import Callable

from msgspec.structs import replace

from edgewise.binding.terms import Ref
from edgewise.languages.go import library
from edgewise.languages.go import terms as t
from edgewise.languages.go import values as v
from edgewise.languages.go.imports import UNACCOUNTED
from edgewise.languages.go.members import UNKNOWN_MEMBER, Meaning, Members
from edgewise.languages.go.names import BUILTINS, folder_of, is_exported
from edgewise.languages.go.packages import Choice, Packages
from edgewise.languages.go.values import UNKNOWN, Package, Type

_UNDEFINED = Meaning("unknown", "undefined-name", UNKNOWN)
_UNIVERSE = Package("builtin", "builtin", None, "builtin")


class Meanings:
    def __init__(self, packages: Packages, members: Members, value_of: Callable[[str, Ref], Type]) -> None:
        self._packages = packages
        self._members = members
        self._value_of = value_of
        self._found: dict[tuple[str, Ref], Meaning] = {}

    def of(self, path: str, ref: Ref) -> Meaning:
        """The meaning of a name, a selector, a literal's key or a local type."""
        found = self._found.get((path, ref))
        if found is None:
            term = self._packages.terms(path)[ref]
            if isinstance(term, t.Select):
                found = self._select(path, self._value_of(path, term.operand), term.name)
            elif isinstance(term, t.Name):
                found = self.name(path, term.name)
            elif isinstance(term, t.Key | t.Positional):
                found = self._key(path, term)
            elif isinstance(term, t.Defined | t.Alias):
                found = Meaning("type", "scope", self._value_of(path, ref), term.symbol)
            else:
                found = _UNDEFINED
            self._found[path, ref] = found
        return found

    def name(self, path: str, name: str) -> Meaning:
        packages = self._packages
        if packages.declared(path, name) is not None:
            return self._declared(Choice(path), name, "scope")
        for package in packages.imported(path, name):
            return Meaning("package", "import", package)
        if choice := packages.declaring(folder_of(path), packages.package_name(path), name, path):
            return self._declared(choice, name, "scope")
        if name in v.PREDECLARED:
            return Meaning("type", "builtin", v.TypeName(v.PREDECLARED[name]))
        if name in BUILTINS:
            return Meaning("outside", "builtin", v.Builtin(name), name)
        if name == "error":
            return self._imported(path, _UNIVERSE, name)
        if library.is_library(path):
            return Meaning("outside", "outside-import", v.Foreign(library.qualified_name(f"{path}::{name}")))
        if is_exported(name):
            return self._dot_imported(path, name)
        misnamed = packages.imported_otherwise(path, name)
        return Meaning("package", "import", misnamed) if misnamed else _UNDEFINED

    def _dot_imported(self, path: str, name: str) -> Meaning:
        dotted = self._packages.imported(path, ".")
        for package in dotted:
            if package.folder is not None and (found := self._imported(path, package, name)).symbol:
                return found
        outside = [package for package in dotted if package.folder is None]
        if len(outside) < 2:
            return self._imported(path, outside[0], name) if outside else _UNDEFINED
        unaccounted = any(package.evidence == UNACCOUNTED for package in outside)
        return Meaning("outside", UNACCOUNTED if unaccounted else "outside-import", v.Foreign("", (), unaccounted))

    def _declaration(self, path: str, name: str) -> tuple[Ref, t.Defined | t.Alias | t.Function | t.Variable]:
        ref = self._packages.declared(path, name)
        assert ref is not None
        term = self._packages.terms(path)[ref]
        assert isinstance(term, t.Defined | t.Alias | t.Function | t.Variable)
        return ref, term

    def _declared(self, choice: Choice, name: str, evidence: str) -> Meaning:
        ref, term = self._declaration(choice.path, name)
        value, evidence = self._value_of(choice.path, ref), choice.evidence(evidence)
        others = [self._declaration(twin, name)[1] for twin in choice.twins]
        twins = tuple([other.symbol for other in others if type(other) is type(term)])
        if isinstance(term, t.Variable):
            return Meaning("variable", evidence, value, term.symbol, twins)
        return Meaning("function" if isinstance(term, t.Function) else "type", evidence, value, term.symbol, twins)

    def _imported(self, path: str, package: Package, name: str) -> Meaning:
        folder = library.folder(package.path) if package.folder is None else package.folder
        if choice := self._packages.declaring(folder, package.name, name, path):
            return self._declared(choice, name, package.evidence)
        if package.evidence == "import":
            return _UNDEFINED
        dotted = f"{package.path}.{name}"
        # A folder that only may be the package, and lacks the name, accounts for nothing.
        evidence = package.evidence if package.folder is None else UNACCOUNTED
        return Meaning("outside", evidence, v.Foreign(dotted, (), evidence == UNACCOUNTED), dotted)

    def _select(self, path: str, operand: Type, name: str) -> Meaning:
        if isinstance(operand, Package):
            return self._imported(path, operand, name)
        if not isinstance(operand, v.TypeName):
            return self._members.select(operand, name, path)
        # A method expression takes the receiver as its first argument.
        found = self._members.select(operand.denoted, name, path)
        if not isinstance(found.type, v.Signature):
            return found
        return replace(found, type=replace(found.type, parameters=(operand.denoted, *found.type.parameters)))

    def literal_type(self, path: str, key: t.Key | t.Positional) -> Type:
        return self._members.core(v.denoted(self._value_of(path, key.literal)))

    def _key(self, path: str, key: t.Key | t.Positional) -> Meaning:
        """The field that it sets, if the literal is a struct's."""
        shape = self.literal_type(path, key)
        if isinstance(shape, v.Structure):
            return self._members.field(shape, key.name if isinstance(key, t.Key) else key.position)
        return UNKNOWN_MEMBER
