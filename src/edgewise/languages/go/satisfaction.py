"""Which interfaces a type satisfies. Go declares none, so they are found by method names and checked by signatures."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from edgewise.languages.go import library
from edgewise.languages.go import terms as t
from edgewise.languages.go import values as v
from edgewise.languages.go.evaluation import Evaluator
from edgewise.languages.go.members import MethodSet
from edgewise.languages.go.values import UNKNOWN, Type


class Satisfied(NamedTuple):
    """`symbol` is None for an unnamed interface. `pairs` are the type's methods and the interface's, by symbol."""

    symbol: str | None
    evidence: str
    pairs: list[tuple[str, str]]


class Satisfaction:
    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self._packages = evaluator.packages
        self._members = evaluator.members
        self._found: dict[Type, list[Satisfied]] = {}
        self._posted: dict[str, list[tuple[str, Type]]] = {}

    def of(self, value: Type) -> list[Satisfied]:
        if value not in self._found:
            self._found[value] = list(self._search(value))
        return self._found[value]

    def with_embedders(self, named: Type) -> list[Type]:
        """The concrete types that may have this one's methods: itself, and those that embed it however deep."""
        found = {named: None}
        names = [t.name_of(self._members.term(named)[1])]
        for name in names:
            for symbol, other in self._built_on(name):
                if other not in found:
                    found[other] = None
                    names.append(t.name_of(symbol))
        return [each for each in found if self.is_concrete(each)]

    def is_concrete(self, value: Type) -> bool:
        underlying = self._members.underlying(value)
        return value.kind == v.NAMED and underlying.kind not in (v.INTERFACE, v.POINTER) and underlying != v.ANY

    def _built_on(self, name: str) -> list[tuple[str, Type]]:
        if name not in self._posted:
            posted = self._packages.postings(f"built on {name}")
            self._posted[name] = self._types((path, symbol) for path, symbols in posted for symbol in symbols)
        return self._posted[name]

    def _candidates(self, offered: MethodSet) -> list[tuple[str, Type]]:
        """Postings list an interface's own methods, so most are ruled out with their files unread."""
        return self._types(
            (path, symbol)
            for name in offered.methods
            for path, interfaces in self._packages.postings(f"requires {name}")
            for symbol, names in interfaces
            if offered.open or (name == names[0] and all(each in offered.methods for each in names))
        )

    def _types(self, declared: Iterable[tuple[str, str]]) -> list[tuple[str, Type]]:
        return [
            (symbol, self._evaluator.type(path, self._packages.table(path).types[symbol]))
            for path, symbol in declared
            if self._counts(path, symbol)
        ]

    def _counts(self, path: str, symbol: str) -> bool:
        """Not if the project has this library package itself, or another build's twin stands in its place."""
        packages = self._packages
        if library.is_library(path):
            return packages.find(packages.path, t.folder_of(path).removeprefix(library.PREFIX)).folder is None
        if packages.is_built(path):
            return True
        choice = packages.declaring(t.folder_of(path), packages.table(path).package, t.name_of(symbol), "")
        return choice is None or choice.path == path

    def _search(self, value: Type) -> Iterator[Satisfied]:
        waiting = self._candidates(self._members.method_set(value))
        seen = set()
        for symbol, interface in waiting:
            if symbol in seen or self._members.underlying(interface).kind != v.INTERFACE:
                continue
            seen.add(symbol)
            if satisfied := self._check(value, interface):
                declared = self._packages.table(path := symbol.rpartition("::")[0]).types[symbol]
                is_named = self._packages.table(path).terms[declared][0] != t.INTERFACE
                # An alias of a defined interface is that interface.
                if interface.kind != v.NAMED or self._members.term(interface)[1] == symbol:
                    yield satisfied._replace(symbol=symbol if is_named else None)
                waiting += self._built_on(t.name_of(symbol)) if is_named else []

    def _check(self, value: Type, interface: Type) -> Satisfied | None:
        offered, wanted = self._members.method_set(value), self._members.method_set(interface)
        missing = wanted.methods.keys() - offered.methods.keys()
        # What a type embeds from outside may bring the rest.
        if missing and (not offered.open or library.is_library(interface.name) or not all(map(t.is_exported, missing))):
            return None
        comparison = _Comparison(self, interface)
        pairs = []
        for name, method in wanted.methods.items():
            if name not in missing:
                own = offered.methods[name]
                if not t.is_exported(name) and _home(own.symbol) != _home(method.symbol):
                    return None
                if not comparison.same(method.type, own.type):
                    return None
                pairs.append((own.symbol, method.symbol))
        if not pairs or len(pairs) < len(missing):
            return None
        is_constraint = self._members.core(interface).kind != v.INTERFACE
        if missing:
            return Satisfied(None, "some-methods", pairs)
        if wanted.open or comparison.unsure or (is_constraint and not interface.parts):
            return Satisfied(None, "known-methods", pairs)
        return Satisfied(None, "generic-method-set" if comparison.bindings or is_constraint else "method-set", pairs)

    def outline(self, shape: Type) -> list[object]:
        """What is compared of two unnamed struct or interface types: their members' names."""
        if shape.kind == v.INTERFACE:
            return [*sorted(self._members.method_set(shape).methods)]
        return [term[:2] for term in self._members.listed(shape)]


class _Comparison:
    """Type identity, in which the interface's own type parameters may stand for anything, each for one thing."""

    def __init__(self, satisfaction: Satisfaction, interface: Type) -> None:
        self._outline = satisfaction.outline
        self._free = interface.parts
        self.bindings: dict[Type, Type] = {}
        self.unsure = False

    def same(self, wanted: Type, offered: Type) -> bool:
        if wanted.kind == v.VARIABLE and wanted in self._free:
            return self.bindings.setdefault(wanted, offered) == offered
        if UNKNOWN in (wanted, offered):
            self.unsure = True
            return True
        if wanted.kind != offered.kind:
            return False
        if wanted.kind in (v.STRUCT, v.INTERFACE):
            return self._outline(wanted) == self._outline(offered)
        lengths_unknown = wanted.kind == v.ARRAY and not (wanted.name and offered.name)
        if (wanted.name != offered.name and not lengths_unknown) or wanted.term != offered.term:
            return False
        return len(wanted.parts) == len(offered.parts) and all(map(self.same, wanted.parts, offered.parts))


def _home(symbol: str) -> str:
    return t.folder_of(symbol.rpartition("::")[0])
