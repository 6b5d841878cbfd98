"""Finds classes by name, and tells what they extend."""

from collections.abc import Sequence
from typing import NamedTuple

from edgewise.binding.project import Project, remembered
from edgewise.languages.java.declarations import Declarations
from edgewise.languages.java.layout import Layout
from edgewise.languages.java.shapes import PACKAGES, PARTIAL, PRIVATE, PROTECTED, PUBLIC, TYPES, Interface
from edgewise.languages.java.type_values import (
    OBJECT,
    Array,
    Bindings,
    Class,
    Intersection,
    Scope,
    Type,
    Variable,
    Wildcard,
    in_project,
    parsed,
    substituted,
    upper,
)
from edgewise.syntax.facts import path_of

# What `import module java.base` and a compact source file bring in, as far as it is commonly used.
_BASE_PACKAGES = ("io", "math", "net", "nio.file", "time", "util", "util.concurrent", "util.function", "util.stream")


class Named(NamedTuple):
    """What a type's name means, and the rule that says so."""

    type: Class | Variable
    evidence: str


class Classes:
    def __init__(self, project: Project[Layout, Interface], declarations: Declarations) -> None:
        self.project = project
        self._declarations = declarations

    def is_doubtful_copy(self, symbol_id: str) -> bool:
        """Whether several files declare this symbol's class, and the build files do not say which is meant here."""
        path, _, names = symbol_id.partition("::")
        if path == self._declarations.path:
            return False
        qualified = f"{self._declarations.package_of(path)}.{names.partition('.')[0]}".lstrip(".")
        copies = self.project.posted(TYPES, qualified)
        if len(copies) < 2:
            return False
        best, second, *_ = sorted(self.project.layout.distance(self._declarations.path, copy) for copy, _ in copies)
        return best[0] or best[:3] == second[:3]

    @remembered()
    def type(self, written: str, scope: Scope) -> Type:
        return parsed(written, lambda dotted: self.named(dotted, scope).type)

    def named(self, dotted: str, scope: Scope) -> Named:
        """A name where only a type can stand. One that nothing declares is taken for an absent class."""
        if not in_project(scope.owner) and self._declarations.shape(scope.owner):
            # A library's types are written in full, so a simple name is a type variable.
            return (None if "." in dotted else self.simple(dotted, scope)) or Named(Class(dotted), "builtin")
        first, *rest = dotted.split(".")
        found = self.simple(first, scope)
        if found is None and rest and not first[:1].isupper():
            return self.qualified(dotted, path_of(scope.owner))
        found = found or Named(Class(first), "undefined-name")
        for name in rest:
            found = self.inside(found, name)
        return found

    @remembered(on_cycle=())
    def unseen_packages(self, path: str) -> tuple[str, ...]:
        """What a file imports all the classes of, without their being known."""
        libraries = self._declarations.libraries
        return tuple(
            star
            for star in self._declarations.imports(path, "*")
            if not libraries.has_package(star) and not self.project.posted(PACKAGES, star)
            if star != "<module>" and not self._declarations.shape(self.imported((star,), path)[0])
        )

    def inside(self, outer: Named, name: str) -> Named:
        if isinstance(outer.type, Class) and (member := self.member_class(outer.type.id, name)):
            return Named(Class(member), outer.evidence)
        if isinstance(outer.type, Class) and not in_project(outer.type.id):
            return Named(Class(f"{outer.type.id}.{name}"), outer.evidence)
        return Named(Class(name), "undefined-name")

    def qualified(self, dotted: str, path: str) -> Named:
        names = dotted.split(".")
        for length in range(len(names), 0, -1):
            if top := self.top_level(".".join(names[:length]), path):
                found = Named(Class(top), "import")
                for name in names[length:]:
                    found = self.inside(found, name)
                return found
        return Named(Class(dotted), "outside-import")

    def top_level(self, qualified: str, path: str) -> str | None:
        copies = [copy for copy, _ in self.project.posted(TYPES, qualified)]
        if not copies:
            shape = self._declarations.libraries.shape(qualified)
            return qualified if shape and not shape.outer else None
        if len(copies) > 1:
            copies.sort(key=lambda copy: self.project.layout.distance(path, copy))
        return f"{copies[0]}::{qualified.rpartition('.')[2]}"

    def simple(self, name: str, scope: Scope) -> Named | None:
        """The type of this name that is in scope."""
        if name.startswith("#"):
            return Named(Class(self._declarations.body.local_classes[int(name[1:])]), "scope")
        if any(name == each for each, _ in scope.variables):
            return Named(Variable(name, scope), "scope")
        return self._in_class(name, scope.owner, scope.header)

    @remembered()
    def _in_class(self, name: str, owner: str, header: bool) -> Named | None:
        shape = self._declarations.shape(owner)
        if shape is None:
            return self._in_file(name, path_of(owner)) if self.project.exists(path_of(owner)) else None
        if not header and name in shape.nested:
            return Named(Class(shape.nested[name]), "scope")
        if any(name == each for each, _ in shape.variables):
            return Named(Variable(name, Scope(owner, (), True)), "scope")
        if not header and (member := self.member_class(owner, name)):
            return Named(Class(member), "scope")
        if shape.outer:
            return self.simple(name, Scope(shape.outer, shape.captured))
        return self._in_file(name, path_of(owner)) if in_project(owner) else None

    @remembered()
    def _in_file(self, name: str, path: str) -> Named | None:
        declarations = self._declarations
        if f"{path}::{name}" in self.project.declaration(path, f"{path}::{name}").classes:
            return Named(Class(f"{path}::{name}"), "scope")
        for qualifier in declarations.imports(path, name):
            return self.qualified(f"{qualifier}.{name}", path)
        if found := self._nested_in(declarations.static_imports(path, name), name, path):
            return Named(Class(found), "import")
        if found := self.top_level(f"{declarations.package_of(path)}.{name}".lstrip("."), path):
            return Named(Class(found), "same-package")
        stars = declarations.imports(path, "*")
        implied = ["lang", *(_BASE_PACKAGES if "<module>" in stars or declarations.shape(f"{path}::") else ())]
        for package in (*stars, *(f"java.{each}" for each in implied)):
            found = self.top_level(f"{package}.{name}", path)
            if found and (shape := self._declarations.shape(found)) and shape.flags & PUBLIC:
                return Named(Class(found), "star-import" if in_project(found) else "builtin")
        found = self._nested_in([*stars, *declarations.static_imports(path, "*")], name, path)
        return Named(Class(found), "star-import") if found else None

    def _nested_in(self, qualifiers: Sequence[str], name: str, path: str) -> str | None:
        for owner in self.imported(tuple(qualifiers), path):
            member = self.member_class(owner, name)
            if member and (shape := self._declarations.shape(member)) and not shape.flags & PRIVATE:
                return member
        return None

    @remembered(on_cycle=())
    def imported(self, qualifiers: tuple[str, ...], path: str) -> tuple[str, ...]:
        types = (self.qualified(qualifier, path).type for qualifier in qualifiers)
        return tuple(each.id for each in types if isinstance(each, Class))

    def member_class(self, owner: str, name: str) -> str | None:
        """A member class, inherited or not. The class's own come first, as its header may name them."""
        shape = self._declarations.shape(owner)
        if shape is None or name in shape.nested:
            return shape.nested[name] if shape else None
        for ancestor in self.ancestors(owner):
            member = (base := self._declarations.shape(ancestor)) and base.nested.get(name)
            if (
                member
                and (inner := self._declarations.shape(member))
                and self.is_inherited(inner.flags, ancestor, owner)
            ):
                return member
        return None

    def is_inherited(self, flags: int, declarer: str, heir: str) -> bool:
        if flags & (PUBLIC | PROTECTED) or declarer == heir:
            return True
        return (
            not flags & PRIVATE
            and in_project(heir)
            and self._declarations.package_of(declarer) == self._declarations.package_of(heir)
        )

    def variables(self, class_id: str) -> tuple[Variable, ...]:
        shape, scope = self._declarations.shape(class_id), Scope(class_id, (), True)
        return tuple(Variable(name, scope) for name, _ in shape.variables) if shape else ()

    def own_type(self, class_id: str) -> Class:
        """The type of `this`."""
        return Class(class_id, self.variables(class_id))

    @remembered(on_cycle=())
    def supers(self, class_id: str) -> tuple[Class, ...]:
        """The direct supertypes. For a class that is not anonymous, the first is its superclass."""
        shape = self._declarations.shape(class_id)
        if shape is None or class_id == OBJECT.id:
            return ()
        found = (self.type(written, Scope(class_id, (), True)) for written in shape.supers)
        return tuple(each for each in found if isinstance(each, Class)) or (OBJECT,)

    @remembered(on_cycle={})
    def ancestors(self, class_id: str) -> dict[str, Class]:
        """The class and all its supertypes, in its own type variables. Each comes before those that it extends."""
        found = {class_id: self.own_type(class_id)}
        lines = [(self.bindings(base), self.ancestors(base.id)) for base in self.supers(class_id)]
        for bindings, line in lines:
            for ancestor, type_ in line.items():
                known = found.pop(ancestor, None) if ancestor != class_id else found[class_id]
                made = known or substituted(type_, bindings)
                found[ancestor] = made if isinstance(made, Class) else type_
        found[OBJECT.id] = found.pop(OBJECT.id, OBJECT)
        return found

    @remembered(on_cycle=())
    def absent_ancestors(self, class_id: str) -> tuple[str, ...]:
        """Those that may have members which are not known."""
        shapes = {ancestor: self._declarations.shape(ancestor) for ancestor in self.ancestors(class_id)}
        return tuple(ancestor for ancestor, shape in shapes.items() if shape is None or shape.flags & PARTIAL)

    def bindings(self, type_: Class) -> Bindings:
        """What a class's type variables stand for. In a raw type they are erased."""
        variables = self.variables(type_.id)
        if not type_.arguments:
            return {variable: self.erased(variable) for variable in variables}
        if len(type_.arguments) != len(variables):
            return dict.fromkeys(variables)
        found = dict(zip(variables, type_.arguments, strict=True))
        for variable, argument in found.items():
            if isinstance(argument, Wildcard) and upper(argument) == OBJECT and self.bound(variable) != OBJECT:
                found[variable] = Wildcard(self.erased(variable))
        return found

    @remembered(on_cycle=OBJECT)
    def bound(self, variable: Variable) -> Type:
        """A type variable's bound, which is never itself a variable."""
        found = self.declared_bound(variable)
        return self.bound(found) if isinstance(found, Variable) else found

    def declared_bound(self, variable: Type) -> Type:
        if not isinstance(variable, Variable):
            return None
        scope = variable.scope
        declared = (
            shape.variables if scope.header and (shape := self._declarations.shape(scope.owner)) else scope.variables
        )
        return self.type(dict(declared).get(variable.name, ""), scope)

    def erased(self, type_: Type) -> Type:
        if isinstance(type_, Class):
            return Class(type_.id) if type_.arguments else type_
        if isinstance(type_, Array):
            return Array(self.erased(type_.element))
        if isinstance(type_, Variable):
            return self.erased(self.bound(type_))
        if isinstance(type_, Intersection):
            return self.erased(type_.parts[0])
        return self.erased(type_.bound) if isinstance(type_, Wildcard) else type_

    def classes_of(self, type_: Type) -> list[Class]:
        """The classes whose members a value of this type has."""
        if isinstance(type_, Class):
            return [type_]
        if isinstance(type_, Variable):
            return self.classes_of(self.bound(type_))
        if isinstance(type_, Intersection):
            return [each for part in type_.parts for each in self.classes_of(part)]
        return [OBJECT] if isinstance(type_, Array) else []

    def viewed_as(self, type_: Type, ancestor: str) -> Class | None:
        """A type as one of its supertypes, if it has that one."""
        for each in self.classes_of(type_):
            if each.id == ancestor:
                return each
            if found := self.ancestors(each.id).get(ancestor):
                if not each.arguments and self.variables(each.id):
                    return Class(ancestor)
                viewed = substituted(found, self.bindings(each)) if found.arguments else found
                return viewed if isinstance(viewed, Class) else None
        return None
