"""The methods and fields that a class has, with those that it inherits."""

from msgspec import Struct
from msgspec.structs import replace

from edgewise.binding.project import remembered
from edgewise.languages.java.classes import Classes
from edgewise.languages.java.shapes import (
    ABSTRACT,
    CONSTRUCTOR,
    GENERATED,
    INTERFACE,
    PRIVATE,
    PROTECTED,
    PUBLIC,
    STATIC,
    VARARGS,
    Method,
)
from edgewise.languages.java.type_values import (
    OBJECT,
    Array,
    Bindings,
    Class,
    Scope,
    Type,
    Variable,
    in_project,
    plain,
    substituted,
    upper,
)


class Member(Struct, frozen=True):
    """A method as seen from some type. `target` is its symbol's id, or its qualified name outside the project."""

    target: str
    owner: str
    flags: int
    parameters: tuple[Type, ...]
    returns: Type
    variables: tuple[Variable, ...] = ()

    def bound_to(self, bindings: Bindings) -> "Member":
        if not bindings:
            return self
        parameters = tuple([plain(substituted(parameter, bindings)) for parameter in self.parameters])
        return replace(self, parameters=parameters, returns=substituted(self.returns, bindings))

    def takes(self, count: int) -> bool:
        return count == len(self.parameters) or bool(self.flags & VARARGS and count >= len(self.parameters) - 1)

    def spread(self, count: int) -> tuple[Type, ...]:
        """The types of this many arguments, with the last parameter repeated."""
        *fixed, rest = self.parameters
        return (*fixed, *[rest.element if isinstance(rest, Array) else None] * (count - len(fixed)))


class Members(Classes):
    @remembered(on_cycle=())
    def declared(self, class_id: str, name: str) -> tuple[Member, ...]:
        shape = self.shape(class_id)
        return tuple(self._member(class_id, name, method) for method in shape.methods.get(name, ())) if shape else ()

    def _member(self, owner: str, name: str, method: Method) -> Member:
        scope = Scope(owner, method.variables)
        parameters = tuple(self.type(written, scope) for written in method.parameters)
        # Renamed, so that a call from a method with like type parameters does not take the caller's for its own.
        fresh = Scope(owner, (*method.variables, ("", "")))
        renaming = {Variable(each, scope): Variable(each, fresh) for each, _ in method.variables}
        target = owner + method.suffix if in_project(owner) or name == CONSTRUCTOR else f"{owner}.{name}"
        returns = self.type(method.returns, scope)
        return Member(target, owner, method.flags, parameters, returns, tuple(renaming.values())).bound_to(renaming)

    @remembered(on_cycle=())
    def methods(self, class_id: str, name: str) -> tuple[Member, ...]:
        """The methods of a name, in the class's own type variables, without those that are overridden."""
        found: list[Member] = []
        implemented: list[Member] = []
        for member in self.inherited(class_id, name):
            rivals = (other for other in found if other.owner != member.owner and self.same_signature(other, member))
            rival = next(rivals, None)
            if rival is None:
                found.append(member)
            elif not member.flags & ABSTRACT and not self.is_interface(member.owner):
                implemented.append(rival)
                if self.is_interface(rival.owner) and member.owner not in self.ancestors(rival.owner):
                    found[found.index(rival)] = member
            elif rival not in implemented and self._prevails(member, rival):
                found[found.index(rival)] = member
        return tuple(found)

    def inherited(self, class_id: str, name: str) -> list[Member]:
        """All the methods of a name in a class and its supertypes, nearest first."""
        found = []
        for ancestor, type_ in self.ancestors(class_id).items():
            shape = self.shape(ancestor)
            if shape is None or name not in shape.methods:
                continue
            for member in self.declared(ancestor, name):
                if ancestor == class_id:
                    found.append(member)
                elif not member.flags & PRIVATE and not (member.flags & STATIC and shape.flags & INTERFACE):
                    found.append(member.bound_to(self.bindings(type_)))
        return found

    def _prevails(self, later: Member, earlier: Member) -> bool:
        """Of unrelated abstract methods with one signature, javac takes the last with the narrowest result."""
        if later.owner in self.ancestors(earlier.owner) or not later.flags & earlier.flags & ABSTRACT:
            return False
        narrow, wide = self.erased(later.returns), self.erased(earlier.returns)
        return narrow == wide or (isinstance(wide, Class) and self.viewed_as(narrow, wide.id) is not None)

    def same_signature(self, lower: Member, higher: Member) -> bool:
        if len(lower.parameters) != len(higher.parameters):
            return False
        for one, other in zip(lower.parameters, higher.parameters, strict=True):
            while isinstance(one, Array) and isinstance(other, Array):
                one, other = one.element, other.element
            # In `<E extends T>`, the erasure of E depends on what the subclass gives for T.
            if (
                one in lower.variables
                and other in higher.variables
                and isinstance(self.declared_bound(other), Variable)
            ):
                continue
            one, other = self.erased(one), self.erased(other)
            if one != other and one is not None and other is not None and not self._same_absent_class(one, other):
                return False
        return True

    def _same_absent_class(self, one: Type, other: Type) -> bool:
        """A class from a star import has only its simple name."""
        if not isinstance(one, Class) or not isinstance(other, Class) or self.shape(one.id) or self.shape(other.id):
            return False
        return one.id.endswith(f".{other.id}") or other.id.endswith(f".{one.id}")

    def methods_on(self, receiver: Type, name: str, caller: str) -> list[Member]:
        """The methods of a name that code in the class `caller` may call on a type."""
        found: list[Member] = []
        for each in self.classes_of(receiver):
            members = [m for m in self.methods(each.id, name) if self.is_accessible(m.flags, m.owner, caller)]
            bindings = self._bindings_from(caller, each) if members else {}
            earlier = list(found)
            for member in members:
                member = member.bound_to(bindings)
                rival = next((other for other in earlier if self.same_signature(other, member)), None)
                if rival is None:
                    found.append(member)
                elif rival in found and rival.owner in self.ancestors(member.owner):
                    found[found.index(rival)] = member
        return found

    def _bindings_from(self, caller: str, type_: Class) -> Bindings:
        """An inner class also uses the variables of the classes around it, which are known only from inside those."""
        bindings, shape = self.bindings(type_), self.shape(type_.id)
        if shape is None or not shape.outer or shape.flags & (STATIC | INTERFACE):
            return bindings
        found = dict(bindings)
        for outer, outer_shape in self.around(shape.outer):
            if outer_shape.variables:
                views = (self.ancestors(each).get(outer) for each, _ in self.around(caller))
                view = next(filter(None, views), None)
                found |= self.bindings(view) if view else dict.fromkeys(self.variables(outer))
        return found

    def constructors(self, made: Class, caller: str, *, as_subclass: bool = False) -> list[Member]:
        """With a diamond, the class's type variables are inferred as if they were the constructor's."""
        diamond = made.arguments == (None,)
        found = []
        default = Member(made.id, made.id, PUBLIC | GENERATED, (), None)
        for member in self.declared(made.id, CONSTRUCTOR) or [default]:
            if (as_subclass and member.flags & PROTECTED) or self.is_accessible(member.flags, member.owner, caller):
                if diamond:
                    variables = member.variables + self.variables(made.id)
                    found.append(replace(member, returns=self.own_type(made.id), variables=variables))
                else:
                    found.append(replace(member.bound_to(self._bindings_from(caller, made)), returns=made))
        return found

    def is_accessible(self, flags: int, owner: str, caller: str) -> bool:
        if flags & PUBLIC or owner == caller:
            return True
        around = [each for each, _ in self.around(caller)]
        if flags & PRIVATE:
            return around[-1:] == [self.around(owner)[-1][0]]
        if in_project(owner) and self.package_of(owner) == self.package_of(caller):
            return True
        return bool(flags & PROTECTED) and any(owner in self.ancestors(each) for each in around)

    @remembered()
    def _field(self, class_id: str, name: str) -> tuple[Type] | None:
        for ancestor, type_ in self.ancestors(class_id).items():
            shape = self.shape(ancestor)
            if shape and name in shape.fields and self.is_inherited(shape.fields[name][1], ancestor, class_id):
                return (substituted(self.type(shape.fields[name][0], Scope(ancestor)), self.bindings(type_)),)
        return None

    def field(self, receiver: Type, name: str, caller: str) -> tuple[Type] | None:
        """A field's type, which may be unknown, or None if there is no such field."""
        for each in self.classes_of(receiver):
            if found := self._field(each.id, name):
                return (upper(substituted(found[0], self._bindings_from(caller, each))),)
        return None

    @remembered()
    def _function(self, class_id: str) -> Member | None:
        if not self.is_interface(class_id):
            return None
        shapes = filter(None, map(self.shape, self.ancestors(class_id)))
        names = {name for s in shapes for name, each in s.methods.items() if any(m.flags & ABSTRACT for m in each)}
        abstract = [
            member
            for name in sorted(names)
            for member in self.methods(class_id, name)
            if member.flags & ABSTRACT
            and not any(m.flags & PUBLIC and self.same_signature(member, m) for m in self.declared(OBJECT.id, name))
        ]
        return abstract[0] if len(abstract) == 1 else None

    def function(self, type_: Type) -> Member | None:
        """The one abstract method of a functional interface."""
        for each in self.classes_of(type_):
            if found := self._function(each.id):
                ground = Class(each.id, tuple(map(plain, each.arguments)))
                bindings = {v: self.erased(v) if t == OBJECT else t for v, t in self.bindings(ground).items()}
                member: Member = found.bound_to(bindings)
                return member
        return None

    def overridden(self, member: Member, name: str) -> list[Member]:
        """The nearest methods that one overrides, along each line of supertypes."""
        found: list[Member] = []
        for other in self.inherited(member.owner, name):
            if other.owner == member.owner or other.flags & STATIC:
                continue
            as_declared = next(each for each in self.declared(other.owner, name) if each.target == other.target)
            fits = self.same_signature(member, other) or (
                in_project(other.owner) and self.same_signature(member, as_declared)
            )
            hidden = any(other.owner in self.ancestors(nearer.owner) for nearer in found)
            if fits and not hidden and self.is_inherited(other.flags, other.owner, member.owner):
                found.append(other)
        return found
