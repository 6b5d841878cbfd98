"""Which named functions a value may be, by following it back through the places that hold it.

A *holder* is a field, a package's variable, a parameter or a function's result. All values of a struct share its
fields, and a slice, map or channel is one with its elements. So this tells what can run, and not what does.
"""

from collections.abc import Iterator
from typing import NamedTuple

from edgewise.binding.terms import Ref
from edgewise.languages.go import library
from edgewise.languages.go import terms as t
from edgewise.languages.go import values as v
from edgewise.languages.go.evaluation import Evaluator
from edgewise.languages.go.facts import TRANSFERS, Transfer, passed, returned, stored
from edgewise.languages.go.members import Meaning
from edgewise.languages.go.names import file_of, name_of
from edgewise.languages.go.values import Type

_MOST_STEPS = 5000
_MOST_FILES = 200
"""With more files that fill holders of one name, none of them is read."""
_DEEPEST_CONTAINER = 4

Place = tuple[str, Ref]


class Held(NamedTuple):
    """The functions' ids. `from_table` says that the way led through a slice, a map or a channel."""

    functions: tuple[str, ...]
    from_table: bool


class Callables:
    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self._packages = evaluator.packages
        self._meanings = evaluator.meanings
        self._found: dict[Place, Held] = {}
        self._filling: dict[tuple[str, int | None], list[Place]] = {}

    def can_hold(self, type_: Type) -> bool:
        """Whether this is the type of a function, or of a container of them."""
        for _ in range(_DEEPEST_CONTAINER):
            type_ = self._evaluator.members.core(type_)
            if not isinstance(type_, v.Container):
                break
            type_ = type_.element
        return isinstance(type_, v.Signature | v.Generic)

    def held(self, path: str, ref: Ref) -> Held:
        start = path, ref
        if start not in self._found:
            functions: dict[str, None] = {}
            from_table = False
            waiting, seen = [start], {start}
            while waiting and len(seen) < _MOST_STEPS:
                place = waiting.pop()
                term = self._packages.terms(place[0])[place[1]]
                from_table |= isinstance(term, t.Index | t.Ranged | t.Receive | t.Literal)
                for origin in self._origins(place, term):
                    if isinstance(origin, str):
                        functions[origin] = None
                    elif origin not in seen:
                        seen.add(origin)
                        waiting.append(origin)
            self._found[start] = Held(tuple(sorted(functions)), from_table)
        return self._found[start]

    def _origins(self, place: Place, term: t.Term) -> Iterator[Place | str]:
        """The terms that a value comes from, or the id of the function that it is."""
        path, ref = place
        if isinstance(term, t.Name | t.Select):
            yield from self._named(self._meanings.of(path, ref))
        elif isinstance(term, t.Result) and isinstance(call := self._packages.terms(path)[term.operand], t.Call):
            yield from self._results(path, call, term.position)
        elif isinstance(term, t.Extracting):
            yield path, term.operand
        elif isinstance(term, t.Call):
            yield from self._results(path, term, 0)
        elif isinstance(term, t.Literal):
            yield from ((path, element) for element in term.elements)
        elif isinstance(term, t.Reassigned):
            yield from ((path, term.earlier), (path, term.value))
        elif isinstance(term, t.Argument):
            yield from self._arguments(term)

    def _named(self, meaning: Meaning) -> Iterator[Place | str]:
        symbol = meaning.symbol
        if not symbol or library.is_library(symbol):
            return
        if meaning.what == "function":
            yield from (symbol, *meaning.twins)
        elif meaning.what == "field":
            yield from self._stores(symbol)
        elif meaning.what == "variable":
            path = file_of(symbol)
            ref = self._packages.declared(path, name_of(symbol))
            if ref is not None and isinstance(variable := self._packages.terms(path)[ref], t.Variable):
                yield path, variable.value
            yield from self._stores(symbol)

    def _stores(self, holder: str) -> list[Place]:
        if (holder, None) not in self._filling:
            # A literal without keys is filed under its type's name, or under none.
            names = dict.fromkeys((name_of(holder), name_of(holder.rpartition(".")[0])))
            transfers = [each for name in names for each in self._transfers(stored(name))]
            own = file_of(holder)
            transfers += [(own, each) for each in self._packages.transfers(own, stored(""))]
            self._filling[holder, None] = [
                (path, each.value) for path, each in transfers if self._meanings.of(path, each.into).symbol == holder
            ]
        return self._filling[holder, None]

    def _arguments(self, parameter: t.Argument) -> list[Place]:
        key = parameter.function, parameter.position
        if key not in self._filling:
            self._filling[key] = [
                (path, each.value)
                for path, each in self._transfers(passed(name_of(parameter.function)))
                if each.position == parameter.position or (parameter.is_rest and each.position > parameter.position)
                if self._may_run(self._meanings.of(path, each.into), parameter.function)
            ]
        return self._filling[key]

    def _may_run(self, callee: Meaning, function: str) -> bool:
        """A call through an interface may run any method of that name."""
        is_method = "." in function.rpartition("::")[2]
        return callee.symbol == function or function in callee.twins or (callee.virtual and is_method)

    def _transfers(self, key: str) -> list[tuple[str, Transfer]]:
        paths = [path for path, _ in self._packages.posted(TRANSFERS, key)]
        if len(paths) > _MOST_FILES:
            return []
        return [(path, each) for path in paths for each in self._packages.transfers(path, key)]

    def _results(self, path: str, call: t.Call, position: int) -> Iterator[Place]:
        callee = self._packages.terms(path)[call.callee]
        meaning = self._meanings.of(path, callee.operand if isinstance(callee, t.Index) else call.callee)
        if meaning.what == "function" and not library.is_library(meaning.symbol):
            home = file_of(meaning.symbol)
            for each in self._packages.transfers(home, returned(meaning.symbol)):
                if each.position == position:
                    yield home, each.value
        elif meaning.what == "type" or meaning.type == v.Builtin("append") or meaning.symbol.endswith("Func"):
            # A conversion gives what it is given. One to a library's type is told by that type's name.
            yield from ((path, argument) for argument in call.arguments)
