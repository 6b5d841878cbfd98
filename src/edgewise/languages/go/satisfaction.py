"""Which interfaces a type satisfies. Go declares none, so they are found by names and checked by signatures.

A *trait* is a method's name, or that name and a type in its signature. An interface is filed under the rarest of its
traits, so a type meets few that it does not satisfy, however many share a method's name.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from edgewise.binding.project import Project, remembered
from edgewise.languages.go import library
from edgewise.languages.go import terms as t
from edgewise.languages.go import values as v
from edgewise.languages.go.evaluation import Evaluator
from edgewise.languages.go.facts import ALIASES, BUILT_ON, REQUIREMENTS, File, Requirement
from edgewise.languages.go.layout import Layout
from edgewise.languages.go.members import MethodSet
from edgewise.languages.go.names import file_of, folder_of, is_exported, name_of
from edgewise.languages.go.values import UNKNOWN, Type

_MOST_SHARING_A_NAME = 40
"""Where only part of a type is known, a method that more interfaces ask for is no clue."""


class Satisfied(NamedTuple):
    """`symbol` is None for an unnamed interface. `pairs` are the type's methods and the interface's, by symbol."""

    symbol: str | None
    evidence: str
    pairs: list[tuple[str, str]]


class Requirements:
    """The project's and the standard library's interfaces. What it works out is kept from one file to the next."""

    def __init__(self, project: Project[Layout, File]) -> None:
        self.project = project

    @remembered()
    def asking_for(self, method: str) -> list[Requirement]:
        posted = self.project.posted(REQUIREMENTS, method) + library.posted(REQUIREMENTS, method)
        return [requirement for _, listed in posted for requirement in listed]

    @remembered()
    def by_rarest_trait(self, first_method: str) -> dict[str, list[Requirement]]:
        requirements = [each for each in self.asking_for(first_method) if each.methods[0] == first_method]
        if len(requirements) <= _MOST_SHARING_A_NAME:
            return {first_method: requirements}
        # An alias is spelled otherwise than the type that it stands for.
        aliases = {name for _, names in self.project.posted(ALIASES, "") for name in names}
        traits = [
            [*each.methods, *(mention for mention in each.mentions if mention.partition(" ")[2] not in aliases)]
            for each in requirements
        ]
        counts = Counter(trait for own in traits for trait in own)
        filed = defaultdict(list)
        for requirement, own in zip(requirements, traits, strict=True):
            filed[min(own, key=counts.__getitem__)].append(requirement)
        return dict(filed)


class Satisfaction:
    def __init__(self, evaluator: Evaluator, requirements: Requirements) -> None:
        self._evaluator = evaluator
        self._requirements = requirements
        self._packages = evaluator.packages
        self._members = evaluator.members
        self._found: dict[Type, list[Satisfied]] = {}
        self._built_on_name: dict[str, list[tuple[str, Type]]] = {}

    def of(self, value: Type) -> list[Satisfied]:
        if value not in self._found:
            self._found[value] = list(self._search(value))
        return self._found[value]

    def with_embedders(self, named: v.Named) -> list[Type]:
        """The concrete types that may have this one's methods: itself, and those that embed it however deep."""
        found: dict[Type, None] = {named: None}
        names = [name_of(self._members.declaration(named).symbol)]
        for name in names:
            for symbol, other in self._built_on(name):
                if other not in found:
                    found[other] = None
                    names.append(name_of(symbol))
        return [each for each in found if self.is_concrete(each)]

    def is_concrete(self, value: Type) -> bool:
        underlying = self._members.underlying(value)
        return (
            isinstance(value, v.Named) and not isinstance(underlying, v.Interface | v.Pointer) and underlying != v.ANY
        )

    def _built_on(self, name: str) -> list[tuple[str, Type]]:
        if name not in self._built_on_name:
            posted = self._packages.posted(BUILT_ON, name)
            self._built_on_name[name] = self._types(symbol for _, symbols in posted for symbol in symbols)
        return self._built_on_name[name]

    def _candidates(self, offered: MethodSet) -> list[tuple[str, Type]]:
        """Postings list an interface's own methods, so most are ruled out with their files unread."""
        methods, symbols = offered.methods, []
        for name in methods:
            sharing = self._requirements.asking_for(name)
            if offered.open and len(sharing) <= _MOST_SHARING_A_NAME:
                symbols += [each.symbol for each in sharing]
                continue
            filed = self._requirements.by_rarest_trait(name)
            groups = filed.values() if len(filed) == 1 else [filed.get(trait, []) for trait in self._traits(offered)]
            symbols += [
                each.symbol for group in groups for each in group if all(map(methods.__contains__, each.methods))
            ]
        return self._types(dict.fromkeys(symbols))

    def _traits(self, offered: MethodSet) -> Iterator[str]:
        for name, method in offered.methods.items():
            yield name
            for inner in v.within(method.type):
                if isinstance(inner, v.Named):
                    yield f"{name} {name_of(self._members.declaration(inner).symbol)}"
                elif isinstance(inner, v.Outside):
                    yield f"{name} {inner.name.rpartition('.')[2]}"

    def _types(self, symbols: Iterable[str]) -> list[tuple[str, Type]]:
        return [
            (symbol, self._evaluator.type(path, self._packages.declared_type(path, symbol)))
            for symbol in symbols
            if self._counts(path := file_of(symbol), symbol)
        ]

    def _counts(self, path: str, symbol: str) -> bool:
        """Not if the project has this library package itself, or another build's twin stands in its place."""
        packages = self._packages
        if library.is_library(path):
            return packages.find(packages.path, folder_of(path).removeprefix(library.PREFIX)).folder is None
        if packages.is_built(path):
            return True
        choice = packages.declaring(folder_of(path), packages.package_name(path), name_of(symbol), "")
        return choice is None or choice.path == path

    def _search(self, value: Type) -> Iterator[Satisfied]:
        waiting = self._candidates(self._members.method_set(value))
        seen = set()
        for symbol, interface in waiting:
            if symbol in seen or not isinstance(self._members.underlying(interface), v.Interface):
                continue
            seen.add(symbol)
            satisfied = self._check(value, interface)
            if satisfied is None:
                continue
            path = file_of(symbol)
            declared = self._packages.terms(path)[self._packages.declared_type(path, symbol)]
            is_named = not isinstance(declared, t.InterfaceType)
            # An alias of a defined interface is that interface.
            if not isinstance(interface, v.Named) or self._members.declaration(interface).symbol == symbol:
                yield satisfied._replace(symbol=symbol if is_named else None)
            if is_named:
                waiting += self._built_on(name_of(symbol))

    def _check(self, value: Type, interface: Type) -> Satisfied | None:
        offered, wanted = self._members.method_set(value), self._members.method_set(interface)
        missing = [name for name in wanted.methods if name not in offered.methods]
        if missing:
            # What a type embeds from outside may bring the rest.
            is_standard = isinstance(interface, v.Declared) and library.is_library(interface.path)
            if not offered.open or is_standard or not all(map(is_exported, missing)):
                return None
        comparison = _Comparison(self, interface)
        pairs = []
        for name, method in wanted.methods.items():
            if own := offered.methods.get(name):
                if not is_exported(name) and folder_of(file_of(own.symbol)) != folder_of(file_of(method.symbol)):
                    return None
                if not comparison.same(method.type, own.type):
                    return None
                pairs.append((own.symbol, method.symbol))
        if not pairs or len(pairs) < len(missing):
            return None
        if missing:
            return Satisfied(None, "some-methods", pairs)
        is_constraint = not isinstance(self._members.core(interface), v.Interface)
        if wanted.open or comparison.unsure or (is_constraint and not interface.parts):
            return Satisfied(None, "known-methods", pairs)
        return Satisfied(None, "generic-method-set" if comparison.bindings or is_constraint else "method-set", pairs)

    def member_names(self, shape: v.Structure | v.Interface) -> list[str]:
        """What is compared of two unnamed struct or interface types."""
        if isinstance(shape, v.Interface):
            return sorted(self._members.method_set(shape).methods)
        return [term.name for term in self._members.listed(shape) if isinstance(term, t.Field)]


class _Comparison:
    """Type identity, in which the interface's own type parameters may stand for anything, each for one thing."""

    def __init__(self, satisfaction: Satisfaction, interface: Type) -> None:
        self._member_names = satisfaction.member_names
        self._free = interface.parts
        self.bindings: dict[Type, Type] = {}
        self.unsure = False

    def same(self, wanted: Type, offered: Type) -> bool:
        if isinstance(wanted, v.Variable) and wanted in self._free:
            return self.bindings.setdefault(wanted, offered) == offered
        if UNKNOWN in (wanted, offered):
            self.unsure = True
            return True
        if type(wanted) is not type(offered):
            return False
        if isinstance(wanted, v.Structure | v.Interface) and isinstance(offered, v.Structure | v.Interface):
            return self._member_names(wanted) == self._member_names(offered)
        if len(wanted.parts) != len(offered.parts):
            return False
        if isinstance(wanted, v.Array) and isinstance(offered, v.Array) and not (wanted.length and offered.length):
            return self.same(wanted.element, offered.element)
        if isinstance(wanted, v.Outside) and isinstance(offered, v.Outside):
            is_alike = wanted.name == offered.name
        else:
            is_alike = wanted.with_parts(offered.parts) == offered
        return is_alike and all(map(self.same, wanted.parts, offered.parts))
