"""Fields and methods of a type: its own, and those promoted from what it embeds."""

from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

from msgspec import Struct

from edgewise.binding.doubts import Doubt
from edgewise.binding.terms import Ref
from edgewise.languages.go import library
from edgewise.languages.go import terms as t
from edgewise.languages.go import values as v
from edgewise.languages.go.facts import RECEIVERS, RENAMED
from edgewise.languages.go.imports import UNACCOUNTED
from edgewise.languages.go.names import folder_of, is_exported, name_of
from edgewise.languages.go.packages import Choice, Packages
from edgewise.languages.go.values import UNKNOWN, Type

_LONGEST_CHAIN = 40
_WIDEST_LEVEL = 200
_DEEPEST_CONSTRAINT = 6


class Meaning(Struct, frozen=True, gc=False):
    """What a name stands for. For `outside`, `symbol` is the dotted name, as far as it is known.

    `twins` are the same declaration in other builds. `virtual` marks an interface's method.
    """

    what: Literal["function", "type", "variable", "field", "package", "outside", "unknown"]
    evidence: str
    type: Type
    symbol: str = ""
    twins: tuple[str, ...] = ()
    virtual: bool = False
    doubts: int = 0


UNKNOWN_MEMBER = Meaning("unknown", "unknown-receiver", UNKNOWN)


class MethodSet(NamedTuple):
    """That of the pointer type. `open` says that a type which cannot be looked into may add more."""

    methods: dict[str, Meaning]
    open: bool


class _Member(NamedTuple):
    """`owner` is the type whose arguments fill in the type parameters that `term` is written in."""

    choice: Choice
    term: t.Field | t.Method
    owner: v.Declared
    twins: tuple[str, ...] = ()


class _Owner(NamedTuple):
    """A type's members: those that its struct or interface lists, and the files and names that declare its methods."""

    type: Type
    listed: dict[str, _Member]
    receivers: list[tuple[str, str]]


class _Level(NamedTuple):
    """The types at one depth of embedding. `opaque` are those whose members are not known."""

    owners: list[_Owner]
    opaque: list[Type]


class Members:
    def __init__(self, packages: Packages, type_of: Callable[[str, Ref], Type]) -> None:
        self._packages = packages
        self._type_of = type_of
        self._underlying: dict[Type, Type] = {}
        self._levels: dict[Type, list[_Level]] = {}
        self._method_sets: dict[Type, MethodSet] = {}

    def declaration(self, named: v.Named) -> t.Defined:
        term = self._packages.terms(named.path)[named.term]
        assert isinstance(term, t.Defined)
        return term

    def listed(self, shape: v.Structure | v.Interface) -> list[t.Term]:
        """The members that a struct or interface type lists."""
        terms = self._packages.terms(shape.path)
        written = terms[shape.term]
        assert isinstance(written, t.StructType | t.InterfaceType)
        return [terms[ref] for ref in written.members]

    def _filled(self, path: str, ref: Ref, owner: v.Declared) -> Type:
        """A type that is written in a file, with the owner's arguments for its type parameters."""
        written = self._type_of(path, ref)
        if not owner.arguments:
            return written
        term = self._packages.terms(owner.path)[owner.term]
        assert isinstance(term, t.Defined | t.StructType | t.InterfaceType)
        variables = [self._type_of(owner.path, each) for each in term.variables]
        return v.substituted(written, dict(zip(variables, owner.arguments, strict=False)))

    def underlying(self, value: Type) -> Type:
        if not isinstance(value, v.Named):
            return value
        found = self._underlying.get(value)
        if found is None:
            found = value
            for _ in range(_LONGEST_CHAIN):
                if not isinstance(found, v.Named):
                    break
                found = self._filled(found.path, self.declaration(found).type, found)
            found = self._underlying[value] = UNKNOWN if isinstance(found, v.Named) else found
        return found

    def constraint(self, variable: Type) -> Type:
        if not isinstance(variable, v.Variable):
            return UNKNOWN
        term = self._packages.terms(variable.path)[variable.term]
        assert isinstance(term, t.TypeParameter)
        return self._type_of(variable.path, term.constraint)

    def core(self, value: Type) -> Type:
        """The underlying type; for a type parameter or a constraint, that of the types which it allows."""
        value = self.underlying(self.constraint(value) if isinstance(value, v.Variable) else value)
        return next(self._allowed(value), value) if isinstance(value, v.Interface) else value

    def _allowed(self, interface: v.Interface, depth: int = 0) -> Iterator[Type]:
        """A type from each type list that makes an interface a constraint."""
        for term in self.listed(interface):
            if not isinstance(term, t.Union | t.Field):
                continue
            ref = term.types[-1] if isinstance(term, t.Union) else term.type
            inner = self.underlying(self._filled(interface.path, ref, interface))
            if isinstance(inner, v.Interface):
                if depth < _DEEPEST_CONSTRAINT:
                    yield from self._allowed(inner, depth + 1)
            elif isinstance(term, t.Union) or not (isinstance(inner, v.Outside) or inner in (v.ANY, UNKNOWN)):
                yield inner

    def select(self, receiver: Type, name: str, user: str) -> Meaning:
        """The member at the shallowest depth. `user` is the file that asks, which decides what unexported names are."""
        receiver = v.dereferenced(receiver)
        if isinstance(receiver, v.External):
            return self._outside(receiver, name)
        exported = is_exported(name)
        opaque: list[Type] = []
        for level in self._levels_of(receiver):
            for owner in level.owners:
                member = self._own(owner, name)
                if member and (exported or folder_of(member.choice.path) == folder_of(user)):
                    return self._meaning(member, may_be_hidden=exported and bool(opaque))
            opaque += level.opaque
        bases = [each for each in opaque if isinstance(each, v.Outside) and each.name]
        if not exported or not bases or len(bases) < len(opaque):
            return UNKNOWN_MEMBER
        unaccounted = any(each.unaccounted for each in bases)
        value = v.Outside("", tuple([part for each in bases for part in each.given]), unaccounted)
        dotted = f"{bases[0].name}.{name}" if len(bases) == 1 else ""
        return Meaning("outside", UNACCOUNTED if unaccounted else "outside-base", value, dotted)

    def field(self, struct: v.Structure, key: str | int) -> Meaning:
        """The field that a literal sets, by its name or its position."""
        if isinstance(key, str):
            member = self._levels_of(struct)[0].owners[0].listed.get(key)
            return self._meaning(member) if member else UNKNOWN_MEMBER
        terms = self._packages.terms(struct.path)
        written = terms[struct.term]
        if isinstance(written, t.StructType) and key < len(written.members):
            field = terms[written.members[key]]
            assert isinstance(field, t.Field)
            return self._meaning(_Member(Choice(struct.path), field, struct))
        return UNKNOWN_MEMBER

    def _outside(self, receiver: v.External, name: str) -> Meaning:
        dotted = f"{receiver.name}.{name}" if isinstance(receiver, v.Outside) and receiver.name else ""
        if not is_exported(name):
            return UNKNOWN_MEMBER
        if not dotted:
            given = [inner for part in receiver.given for inner in v.within(part)]
            if any(each == UNKNOWN or self._has(each, name) for each in given):
                return UNKNOWN_MEMBER
        evidence = UNACCOUNTED if receiver.unaccounted else "outside-type" if dotted else "outside-flow"
        return Meaning("outside", evidence, v.derived(receiver), dotted)

    def _has(self, value: Type, name: str) -> bool:
        if not isinstance(value, v.Declared | v.Variable) or library.is_library(value.path):
            return False
        return any(self._own(owner, name) for level in self._levels_of(value) for owner in level.owners)

    def _meaning(self, member: _Member, *, may_be_hidden: bool = False) -> Meaning:
        """A member `may_be_hidden` by one of a library's type that is embedded less deep."""
        term = member.term
        type_ = self._filled(member.choice.path, term.type, member.owner)
        evidence = member.choice.evidence("past-outside-base" if may_be_hidden else "declared-type")
        doubts = Doubt.LIBRARY_TYPE.value if may_be_hidden else 0
        if isinstance(term, t.Field):
            return Meaning("field", evidence, type_, term.symbol, doubts=doubts)
        evidence = "outside-type" if library.is_library(term.symbol) else evidence
        virtual = isinstance(member.owner, v.Interface)
        return Meaning("function", evidence, type_, term.symbol, member.twins, virtual, doubts)

    def method_set(self, value: Type) -> MethodSet:
        value = v.dereferenced(value)
        if value not in self._method_sets:
            methods: dict[str, Meaning] = {}
            hidden: set[str] = set()
            levels = self._levels_of(value)
            for level in levels:
                members = self._all_of(level)
                for name, (member, *rivals) in members.items():
                    # Two at one depth hide each other.
                    if name not in hidden and not rivals and isinstance(member.term, t.Method):
                        methods[name] = self._meaning(member)
                hidden.update(members)
            self._method_sets[value] = MethodSet(methods, any(level.opaque for level in levels))
        return self._method_sets[value]

    def _all_of(self, level: _Level) -> dict[str, list[_Member]]:
        found: dict[str, list[_Member]] = {}
        for owner in level.owners:
            names = [name for path, receiver in owner.receivers for name in self._packages.method_names(path, receiver)]
            for name in dict.fromkeys((*names, *owner.listed)):
                if member := self._own(owner, name):
                    found.setdefault(name, []).append(member)
        return found

    def _own(self, owner: _Owner, name: str) -> _Member | None:
        packages = self._packages
        methods: dict[str, t.Method] = {}
        for path, receiver in owner.receivers:
            ref = packages.method(path, receiver, name)
            if ref is not None and isinstance(term := packages.terms(path)[ref], t.Method):
                methods[path] = term
        choice = packages.choose(list(methods), packages.path)
        if choice is None or not isinstance(owner.type, v.Named):
            return owner.listed.get(name)
        twins = tuple([methods[twin].symbol for twin in choice.twins])
        return _Member(choice, methods[choice.path], owner.type, twins)

    def _levels_of(self, value: Type) -> list[_Level]:
        levels = self._levels.get(value)
        if levels is None:
            levels = []
            current = [self.constraint(value) if isinstance(value, v.Variable) else value]
            seen: set[tuple[str, Ref]] = set()
            while current:
                level = _Level([], [])
                current = [each for each in current if not isinstance(each, v.Declared) or each.place not in seen]
                seen.update(each.place for each in current if isinstance(each, v.Declared))
                current = [inner for each in current[:_WIDEST_LEVEL] for inner in self._gather(each, level)]
                levels.append(level)
            self._levels[value] = levels
        return levels

    def _gather(self, value: Type, level: _Level) -> list[Type]:
        """Add a type to a level, and return the types that it embeds."""
        owner = _Owner(value, {}, self._receivers(value) if isinstance(value, v.Named) else [])
        level.owners.append(owner)
        shape = self.underlying(value)
        # A defined pointer type has its base's fields.
        shape = self.underlying(shape.base) if isinstance(shape, v.Pointer) else shape
        embedded = []
        if isinstance(shape, v.Interface):
            self._flatten(shape, owner.listed, level, set())
        elif isinstance(shape, v.Structure):
            choice = Choice(shape.path)
            for term in self.listed(shape):
                assert isinstance(term, t.Field)
                owner.listed.setdefault(term.name, _Member(choice, term, shape))
                if term.is_embedded:
                    embedded.append(v.dereferenced(self._filled(shape.path, term.type, shape)))
        elif isinstance(shape, v.Outside | v.Unknown):
            level.opaque.append(shape)
        return embedded

    def _flatten(
        self, interface: v.Interface, own: dict[str, _Member], level: _Level, seen: set[tuple[str, Ref]]
    ) -> None:
        """An interface has its embedded interfaces' methods at its own depth."""
        seen.add(interface.place)
        listed = self.listed(interface)
        for term in listed:
            if isinstance(term, t.Method):
                own.setdefault(term.name, _Member(Choice(interface.path), term, interface))
        for term in listed:
            if isinstance(term, t.Field):
                inner = self.underlying(self._filled(interface.path, term.type, interface))
                if isinstance(inner, v.Interface) and inner.place not in seen:
                    self._flatten(inner, own, level, seen)
                elif isinstance(inner, v.Outside | v.Unknown):
                    level.opaque.append(inner)

    def _receivers(self, named: v.Named) -> list[tuple[str, str]]:
        """Each file that declares methods on a type, with the name that it has for the type."""
        packages, path = self._packages, named.path
        folder, name = folder_of(path), name_of(self.declaration(named).symbol)
        if packages.declared(path, name) != named.term:
            return []  # It is local.
        aliases = [alias for _, names in packages.posted(RENAMED, f"{folder} {name}") for alias in names]
        package = packages.package_name(path)
        return [
            (file, receiver)
            for receiver in (name, *aliases)
            for file in packages.visible(RECEIVERS, folder, package, receiver, path)
        ]
