"""Fields and methods of a type: its own, and those promoted from what it embeds."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from edgewise.languages.go import library
from edgewise.languages.go import terms as t
from edgewise.languages.go import values as v
from edgewise.languages.go.packages import Choice, Packages
from edgewise.languages.go.terms import Term
from edgewise.languages.go.values import UNKNOWN, Type

_LONGEST_CHAIN = 40


class Meaning(NamedTuple):
    """`what` is `function`, `type`, `value`, `package`, `outside` or `unknown`.

    `twins` are the same function in other builds. `virtual` marks an interface's method.
    """

    what: str
    evidence: str
    type: Type
    symbol: str = ""
    twins: tuple[str, ...] = ()
    virtual: bool = False


class MethodSet(NamedTuple):
    """That of the pointer type. `open` says that a type which cannot be looked into may add more."""

    methods: dict[str, Meaning]
    open: bool


class _Member(NamedTuple):
    """`owner` is the type whose arguments fill in `variables`, the type parameters that `term` is written in."""

    choice: Choice
    term: Term
    owner: Type
    variables: tuple[int, ...]
    twins: tuple[str, ...] = ()


class _Level(NamedTuple):
    """The members at one depth of embedding, and the types at that depth whose members are not known."""

    members: dict[str, list[_Member]]
    closed: list[Type]


def twin_evidence(choice: Choice, evidence: str) -> str:
    return "conditional-definition" if not choice.clear else "build-twin" if choice.twins else evidence


class Members:
    def __init__(self, packages: Packages, type_of: Callable[[str, int], Type]) -> None:
        self._packages = packages
        self._type_of = type_of
        self._underlying: dict[Type, Type] = {}
        self._levels: dict[Type, list[_Level]] = {}
        self._method_sets: dict[Type, MethodSet] = {}

    def term(self, declared: Type) -> Term:
        return self._packages.table(declared.name).terms[declared.term]

    def _filled(self, path: str, index: int, owner: Type, variables: tuple[int, ...]) -> Type:
        bindings = {self._type_of(owner.name, each): part for each, part in zip(variables, owner.parts, strict=False)}
        return v.substituted(self._type_of(path, index), bindings)

    def underlying(self, value: Type) -> Type:
        if value.kind != v.NAMED:
            return value
        if value not in self._underlying:
            found = value
            for _ in range(_LONGEST_CHAIN):
                if found.kind != v.NAMED:
                    break
                term = self.term(found)
                found = self._filled(found.name, term[2], found, term[3:])
            self._underlying[value] = UNKNOWN if found.kind == v.NAMED else found
        return self._underlying[value]

    def constraint(self, variable: Type) -> Type:
        return self._type_of(variable.name, self.term(variable)[2]) if variable.kind == v.VARIABLE else UNKNOWN

    def core(self, value: Type) -> Type:
        """The underlying type; for a type parameter or a constraint, that of the types which it allows."""
        value = self.underlying(self.constraint(value) if value.kind == v.VARIABLE else value)
        if value.kind != v.INTERFACE:
            return value
        return next(self.allowed(value), value)

    def allowed(self, interface: Type, depth: int = 0) -> Iterator[Type]:
        """A type from each type list that makes an interface a constraint."""
        variables = self.term(interface)[2:]
        for term in self.listed(interface):
            if term[0] in (t.UNION, t.EMBEDDED):
                inner = self.underlying(self._filled(interface.name, term[-1], interface, variables))
                if inner.kind == v.INTERFACE:
                    yield from self.allowed(inner, depth + 1) if depth < 6 else ()
                elif term[0] == t.UNION or (inner.kind != v.OUTSIDE and inner not in (v.ANY, UNKNOWN)):
                    yield inner

    def listed(self, shape: Type) -> list[Term]:
        """The members that a struct or interface type lists."""
        terms: list[Term] = self._packages.table(shape.name).terms
        return [terms[index] for index in terms[terms[shape.term][1]][1:]]

    def select(self, receiver: Type, name: str, user: str) -> Meaning:
        """The member at the shallowest depth. `user` is the file that asks, which decides what unexported names are."""
        receiver = v.dereferenced(receiver)
        if receiver.kind in (v.OUTSIDE, v.FOREIGN):
            return self._outside(receiver, name, user)
        exported = t.is_exported(name)
        closed: list[Type] = []
        for level in self.levels(receiver):
            for member in level.members.get(name, ()):
                if exported or t.folder_of(member.choice.path) == t.folder_of(user):
                    return self._meaning(member, "past-outside-base" if closed and exported else "declared-type")
            closed += level.closed
        if closed and exported and all(each.kind == v.OUTSIDE and each.name for each in closed):
            qualified = f"{closed[0].name}.{name}" if len(closed) == 1 else ""
            parts = tuple([part for each in closed for part in each.parts])
            return Meaning("outside", "outside-base", Type(v.OUTSIDE, "", parts), qualified)
        return Meaning("unknown", "unknown-receiver", UNKNOWN)

    def _outside(self, receiver: Type, name: str, user: str) -> Meaning:
        if receiver.kind == v.OUTSIDE and receiver.name and t.is_exported(name):
            return Meaning("outside", "outside-type", v.derived(receiver), f"{receiver.name}.{name}")
        given = [inner for part in receiver.parts for inner in v.within(part)]
        if not t.is_exported(name) or any(each == UNKNOWN or self._has(each, name) for each in given):
            return Meaning("unknown", "unknown-receiver", UNKNOWN)
        return Meaning("outside", "outside-flow", v.derived(receiver))

    def _has(self, value: Type, name: str) -> bool:
        is_own = value.kind in (v.NAMED, v.VARIABLE, v.STRUCT, v.INTERFACE) and not library.is_library(value.name)
        return is_own and any(name in level.members for level in self.levels(value))

    def _meaning(self, member: _Member, evidence: str) -> Meaning:
        term = member.term
        found = self._filled(member.choice.path, term[2], member.owner, member.variables)
        if term[0] != t.METHOD:
            return Meaning("value", "field-value", found)
        evidence = "outside-type" if library.is_library(term[3]) else twin_evidence(member.choice, evidence)
        return Meaning("function", evidence, found, term[3], member.twins, member.owner.kind == v.INTERFACE)

    def method_set(self, value: Type) -> MethodSet:
        value = v.dereferenced(value)
        if value not in self._method_sets:
            methods, seen = {}, set()
            levels = self.levels(value)
            for level in levels:
                for name, members in level.members.items():
                    # Two at one depth hide each other.
                    if name not in seen and len(members) == 1 and members[0].term[0] == t.METHOD:
                        methods[name] = self._meaning(members[0], "declared-type")
                    seen.add(name)
            self._method_sets[value] = MethodSet(methods, any(level.closed for level in levels))
        return self._method_sets[value]

    def levels(self, value: Type) -> list[_Level]:
        if value not in self._levels:
            levels = []
            current = [self.constraint(value) if value.kind == v.VARIABLE else value]
            seen: set[tuple[str, int]] = set()
            while current:
                level = _Level({}, [])
                current = [each for each in current if not each.term or each[1::2] not in seen]
                seen.update((each.name, each.term) for each in current)
                current = [inner for each in current[: _LONGEST_CHAIN * 5] for inner in self._gather(each, level)]
                levels.append(level)
            self._levels[value] = levels
        return self._levels[value]

    def _gather(self, value: Type, level: _Level) -> list[Type]:
        """Add a type's own members to a level, and return the types that it embeds."""
        own = self._declared_methods(value) if value.kind == v.NAMED else {}
        shape = self.underlying(value)
        # A defined pointer type has its base's fields.
        shape = self.underlying(shape.parts[0]) if shape.kind == v.POINTER else shape
        embedded = []
        if shape.kind == v.INTERFACE:
            self._flatten(shape, own, level, set())
        elif shape.kind == v.STRUCT:
            variables = self.term(shape)[2:]
            for term in self.listed(shape):
                own.setdefault(term[1], _Member(Choice(shape.name), term, shape, variables))
                if term[0] == t.EMBEDDED:
                    embedded.append(v.dereferenced(self._filled(shape.name, term[2], shape, variables)))
        elif shape.kind == v.OUTSIDE or shape == UNKNOWN:
            level.closed.append(shape)
        for name, member in own.items():
            level.members.setdefault(name, []).append(member)
        return embedded

    def _flatten(self, interface: Type, own: dict[str, _Member], level: _Level, seen: set[tuple[str, int]]) -> None:
        """An interface has its embedded interfaces' methods at its own depth."""
        seen.add((interface.name, interface.term))
        variables = self.term(interface)[2:]
        for term in sorted(self.listed(interface), key=lambda term: term[0] != t.METHOD):
            if term[0] == t.METHOD:
                own.setdefault(term[1], _Member(Choice(interface.name), term, interface, variables))
            elif term[0] == t.EMBEDDED:
                inner = self.underlying(self._filled(interface.name, term[2], interface, variables))
                if inner.kind == v.INTERFACE and (inner.name, inner.term) not in seen:
                    self._flatten(inner, own, level, seen)
                elif inner.kind == v.OUTSIDE or inner == UNKNOWN:
                    level.closed.append(inner)

    def _declared_methods(self, named: Type) -> dict[str, _Member]:
        packages, declaration = self._packages, self.term(named)
        home, folder, name = packages.table(named.name), t.folder_of(named.name), t.name_of(declaration[1])
        if home.names.get(name) != named.term:
            return {}
        aliases = [alias for _, names in packages.postings(f"alias {folder} {name}") for alias in names]
        found: dict[str, dict[str, Term]] = {}
        for owner in (name, *aliases):
            for path in packages.visible(f"methods {folder} {owner}", folder, home.package):
                table = packages.table(path)
                for method, index in table.methods[owner].items():
                    found.setdefault(method, {})[path] = table.terms[index]
        methods = {}
        for method, terms in found.items():
            if choice := packages.choose(list(terms), packages.path):
                twins = tuple([terms[twin][3] for twin in choice.twins])
                methods[method] = _Member(choice, terms[choice.path], named, declaration[3:], twins)
        return methods
