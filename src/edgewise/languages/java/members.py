"""The methods and fields that a class has, with those that it inherits."""

from collections.abc import Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from edgewise.binding.project import remembered
from edgewise.languages.java.classes import Classes
from edgewise.languages.java.declarations import Declarations
from edgewise.languages.java.shapes import (
    ABSTRACT,
    CONSTRUCTOR,
    GENERATED,
    INTERFACE,
    PRIVATE,
    PROTECTED,
    PUBLIC,
    READS,
    STATIC,
    VARARGS,
    WRITES,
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
from edgewise.syntax.facts import path_of

Clue = tuple[frozenset[str] | None, ...]
"""For each argument of a call, the simple names of all the classes that it is one of, if those are known."""

_MANY_OVERLOADS = 24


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


class FoundField(Struct, frozen=True):
    """`target` is its symbol's id. It is None for a library's field, and for a generated one."""

    target: str | None
    type: Type


class Members:
    """Where a name has many overloads, a `Clue` narrows them down, so that a call does not cost their number."""

    def __init__(self, classes: Classes, declarations: Declarations) -> None:
        self.project = classes.project
        self._classes = classes
        self._declarations = declarations

    @remembered(on_cycle=False)
    def is_crowded(self, class_id: str, name: str) -> bool:
        counts = (len(self._declarations.methods(each, name)) for each in self._classes.ancestors(class_id))
        return any(count > _MANY_OVERLOADS for count in counts)

    def clue(self, arguments: Sequence[Type]) -> Clue:
        found: list[frozenset[str] | None] = []
        for argument in arguments:
            if isinstance(argument, Class) and not self._classes.absent_ancestors(argument.id):
                found.append(frozenset(map(_simple_name, self._classes.ancestors(argument.id))))
            else:
                found.append(None)
        return tuple(found)

    @remembered(on_cycle=())
    def declared(self, class_id: str, name: str, clue: Clue) -> tuple[Member, ...]:
        methods = self._declarations.methods(class_id, name)
        numbers: Iterable[int] = range(len(methods))
        if clue and len(methods) > _MANY_OVERLOADS:
            options = [
                [number for key in ("", *names) for number in self._by_parameter(class_id, name, position).get(key, ())]
                for position, names in enumerate(clue)
                if names is not None
            ]
            if options:
                fewest = min(options, key=len)
                numbers = sorted(fewest)
        return tuple(self.member(class_id, name, number) for number in numbers)

    @remembered(on_cycle={})
    def _by_parameter(self, class_id: str, name: str, position: int) -> dict[str, list[int]]:
        """The overloads by the simple name of a parameter's class. The empty name has those that may take others."""
        around = [each for _, shape in self._declarations.around(class_id) for each in shape.variables + shape.captured]
        found: dict[str, list[int]] = {}
        for number, method in enumerate(self._declarations.methods(class_id, name)):
            written = "".join(method.parameters[position : position + 1])
            key = _simple_name(written.partition("<")[0])
            is_variable = any(key == each for each, _ in (*method.variables, *around))
            is_class = key[:1].isupper() and not is_variable and not written.endswith("[]")
            if written or method.flags & VARARGS:
                found.setdefault(key if is_class else "", []).append(number)
        return found

    @remembered()
    def member(self, owner: str, name: str, number: int) -> Member:
        """One of the overloads that a class declares."""
        method = self._declarations.methods(owner, name)[number]
        scope = Scope(owner, method.variables)
        parameters = tuple(self._classes.type(written, scope) for written in method.parameters)
        # Renamed, so that a call from a method with like type parameters does not take the caller's for its own.
        fresh = Scope(owner, (*method.variables, ("", "")))
        renaming = {Variable(each, scope): Variable(each, fresh) for each, _ in method.variables}
        if in_project(owner):
            target = f"{path_of(owner)}::{method.symbol}"
        else:
            target = owner if name == CONSTRUCTOR else f"{owner}.{name}"
        returns = self._classes.type(method.returns, scope)
        return Member(target, owner, method.flags, parameters, returns, tuple(renaming.values())).bound_to(renaming)

    @remembered(on_cycle=())
    def methods(self, class_id: str, name: str, clue: Clue) -> tuple[Member, ...]:
        """The methods of a name, in the class's own type variables, without those that are overridden."""
        found: list[Member] = []
        implemented: list[Member] = []
        for member in self.inherited(class_id, name, clue):
            if member.owner == class_id:
                found.append(member)
                continue
            rivals = (other for other in found if other.owner != member.owner and self.same_signature(other, member))
            rival = next(rivals, None)
            if rival is None:
                found.append(member)
            elif not member.flags & ABSTRACT and not self._declarations.is_interface(member.owner):
                implemented.append(rival)
                if self._declarations.is_interface(rival.owner) and member.owner not in self._classes.ancestors(
                    rival.owner
                ):
                    found[found.index(rival)] = member
            elif rival not in implemented and self._prevails(member, rival):
                found[found.index(rival)] = member
        return tuple(found)

    def inherited(self, class_id: str, name: str, clue: Clue = ()) -> list[Member]:
        """All the methods of a name in a class and its supertypes, nearest first."""
        found = []
        for ancestor, type_ in self._classes.ancestors(class_id).items():
            if not self._declarations.methods(ancestor, name):
                continue
            is_interface = self._declarations.is_interface(ancestor)
            for member in self.declared(ancestor, name, clue):
                if ancestor == class_id:
                    found.append(member)
                elif not member.flags & PRIVATE and not (member.flags & STATIC and is_interface):
                    found.append(member.bound_to(self._classes.bindings(type_)))
        return found

    def _prevails(self, later: Member, earlier: Member) -> bool:
        """Of unrelated abstract methods with one signature, javac takes the last with the narrowest result."""
        if later.owner in self._classes.ancestors(earlier.owner) or not later.flags & earlier.flags & ABSTRACT:
            return False
        narrow, wide = self._classes.erased(later.returns), self._classes.erased(earlier.returns)
        return narrow == wide or (isinstance(wide, Class) and self._classes.viewed_as(narrow, wide.id) is not None)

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
                and isinstance(self._classes.declared_bound(other), Variable)
            ):
                continue
            one, other = self._classes.erased(one), self._classes.erased(other)
            if one != other and one is not None and other is not None and not self._same_absent_class(one, other):
                return False
        return True

    def _same_absent_class(self, one: Type, other: Type) -> bool:
        """A class from a star import has only its simple name."""
        if (
            not isinstance(one, Class)
            or not isinstance(other, Class)
            or self._declarations.shape(one.id)
            or self._declarations.shape(other.id)
        ):
            return False
        return one.id.endswith(f".{other.id}") or other.id.endswith(f".{one.id}")

    def methods_on(self, receiver: Type, name: str, caller: str, clue: Clue = ()) -> list[Member]:
        """The methods of a name that code in the class `caller` may call on a type."""
        found: list[Member] = []
        for each in self._classes.classes_of(receiver):
            members = [m for m in self.methods(each.id, name, clue) if self.is_accessible(m.flags, m.owner, caller)]
            bindings = self._bindings_from(caller, each) if members else {}
            earlier = list(found)
            for member in members:
                member = member.bound_to(bindings)
                rival = next((other for other in earlier if self.same_signature(other, member)), None)
                if rival is None:
                    found.append(member)
                elif rival in found and rival.owner in self._classes.ancestors(member.owner):
                    found[found.index(rival)] = member
        return found

    def _bindings_from(self, caller: str, type_: Class) -> Bindings:
        """An inner class also uses the variables of the classes around it, which are known only from inside those."""
        bindings, shape = self._classes.bindings(type_), self._declarations.shape(type_.id)
        if shape is None or not shape.outer or shape.flags & (STATIC | INTERFACE):
            return bindings
        found = dict(bindings)
        for outer, outer_shape in self._declarations.around(shape.outer):
            if outer_shape.variables:
                views = (self._classes.ancestors(each).get(outer) for each, _ in self._declarations.around(caller))
                view = next(filter(None, views), None)
                found |= self._classes.bindings(view) if view else dict.fromkeys(self._classes.variables(outer))
        return found

    def constructors(self, made: Class, caller: str, clue: Clue = (), *, as_subclass: bool = False) -> list[Member]:
        """With a diamond, the class's type variables are inferred as if they were the constructor's."""
        diamond = made.arguments == (None,)
        found = []
        members = self.declared(made.id, CONSTRUCTOR, clue)
        if not self._declarations.methods(made.id, CONSTRUCTOR):
            members = (Member(self._declarations.symbol_of(made.id), made.id, PUBLIC | GENERATED, (), None),)
        for member in members:
            if (as_subclass and member.flags & PROTECTED) or self.is_accessible(member.flags, member.owner, caller):
                if diamond:
                    variables = member.variables + self._classes.variables(made.id)
                    found.append(replace(member, returns=self._classes.own_type(made.id), variables=variables))
                else:
                    found.append(replace(member.bound_to(self._bindings_from(caller, made)), returns=made))
        return found

    def is_accessible(self, flags: int, owner: str, caller: str) -> bool:
        if flags & PUBLIC or owner == caller:
            return True
        around = [each for each, _ in self._declarations.around(caller)]
        if flags & PRIVATE:
            return around[-1:] == [self._declarations.around(owner)[-1][0]]
        if in_project(owner) and self._declarations.package_of(owner) == self._declarations.package_of(caller):
            return True
        return bool(flags & PROTECTED) and any(owner in self._classes.ancestors(each) for each in around)

    @remembered()
    def _field(self, class_id: str, name: str) -> FoundField | None:
        for ancestor, type_ in self._classes.ancestors(class_id).items():
            field = self._declarations.field(ancestor, name)
            if field and self._classes.is_inherited(field.flags, ancestor, class_id):
                target = f"{path_of(ancestor)}::{field.symbol}" if in_project(ancestor) and field.symbol else None
                declared = self._classes.type(field.written, Scope(ancestor))
                return FoundField(target, substituted(declared, self._classes.bindings(type_)))
        return None

    def field(self, receiver: Type, name: str, caller: str) -> FoundField | None:
        for each in self._classes.classes_of(receiver):
            if found := self._field(each.id, name):
                return FoundField(found.target, upper(substituted(found.type, self._bindings_from(caller, each))))
        return None

    @remembered()
    def _function(self, class_id: str) -> Member | None:
        if not self._declarations.is_interface(class_id):
            return None
        names = {name for each in self._classes.ancestors(class_id) for name in self._declarations.abstract_names(each)}
        if any(self.is_crowded(class_id, name) for name in names):
            return None
        abstract = [
            member
            for name in sorted(names)
            for member in self.methods(class_id, name, ())
            if member.flags & ABSTRACT
            and not any(m.flags & PUBLIC and self.same_signature(member, m) for m in self.declared(OBJECT.id, name, ()))
        ]
        return abstract[0] if len(abstract) == 1 else None

    def function(self, type_: Type) -> Member | None:
        """The one abstract method of a functional interface."""
        for each in self._classes.classes_of(type_):
            if found := self._function(each.id):
                ground = Class(each.id, tuple(map(plain, each.arguments)))
                bindings = {
                    v: self._classes.erased(v) if t == OBJECT else t for v, t in self._classes.bindings(ground).items()
                }
                return found.bound_to(bindings)
        return None

    def overridden(self, member: Member, name: str) -> list[Member]:
        """The nearest methods that one overrides, along each line of supertypes."""
        found: list[Member] = []
        is_crowded = self.is_crowded(member.owner, name)
        clue = self.clue([self._classes.erased(each) for each in member.parameters]) if is_crowded else ()
        for other in self.inherited(member.owner, name, clue):
            if other.owner == member.owner or other.flags & STATIC or _is_only_generated(other):
                continue
            as_declared = next(each for each in self.declared(other.owner, name, clue) if each.target == other.target)
            fits = self.same_signature(member, other) or (
                in_project(other.owner) and self.same_signature(member, as_declared)
            )
            hidden = any(other.owner in self._classes.ancestors(nearer.owner) for nearer in found)
            if fits and not hidden and self._classes.is_inherited(other.flags, other.owner, member.owner):
                found.append(other)
        return found


def _simple_name(name: str) -> str:
    """Of a class's id, or of its dotted name."""
    return name.rpartition("::")[2].rpartition(".")[2].partition("#")[0]


def _is_only_generated(member: Member) -> bool:
    """It has no symbol to override, unless a field stands for it."""
    return bool(member.flags & GENERATED and not member.flags & (READS | WRITES))
