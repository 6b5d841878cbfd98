"""What the calls of a function pass for its parameters, found through the postings of calls."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from edgewise.binding.flow import MOST_CALLS, UNKNOWN, Flow, Step, union
from edgewise.binding.project import remembered
from edgewise.binding.terms import Ref
from edgewise.languages.python import terms as t
from edgewise.languages.python import values as v
from edgewise.languages.python.classes import Classes, Found
from edgewise.languages.python.declarations import Declarations
from edgewise.languages.python.shapes import CALLS, PostedCall, last_name
from edgewise.languages.python.values import Value, Values
from edgewise.syntax.facts import path_of

Evaluator = Callable[[str, Sequence[t.Term], int], Callable[[Ref], Values]]
"""Given a file's path, a table of its terms and a number of hops, gives the values of each term."""

_MOST_HEIRS = 8


class Argument(NamedTuple):
    """A term of a table of the file at `path`."""

    path: str
    table: Sequence[t.Term]
    term: Ref


class _Call(NamedTuple):
    """`skipped` counts the leading arguments that are the receiver."""

    path: str
    table: Sequence[t.Term]
    call: PostedCall
    skipped: int


class Arguments:
    def __init__(self, declarations: Declarations, classes: Classes, evaluator: Evaluator) -> None:
        self.project = classes.project
        self._declarations = declarations
        self._classes = classes
        self._evaluator = evaluator

    @remembered(UNKNOWN)
    def passed(self, function_id: str, name: str, hops: int) -> Values:
        """The values of one parameter."""
        given = self.given(function_id, name, MOST_CALLS)
        found = union(self._evaluator(path, table, hops - 1)(term) for path, table, term in given)
        known = tuple(value for value in found.values if type(value) is not v.FromLibrary)
        if any(value != v.NONE for value in known):
            return Flow(known, Step.ARGUMENT)
        return Flow(found.values, Step.ARGUMENT, True) if len(known) < len(found.values) else UNKNOWN

    def given(self, function_id: str, name: str, most: int) -> Iterator[Argument]:
        """The arguments for one parameter. Of more than `most` calls, only those in the function's file count."""
        calls = self._calls_of(function_id, most)
        parameters = self._declarations.parameters(function_id) if calls else ()
        names = [each.name if each.passing != "keyword" else "" for each in parameters]
        position = names.index(name) if name in names else None
        is_rest = position is not None and parameters[position].passing == "rest"
        for path, table, call, skipped in calls:
            placed = [] if position is None else call.positional[position + skipped :]
            if name in call.keywords:
                placed = [call.keywords[name]]
            for term in placed if is_rest else placed[:1]:
                yield Argument(path, table, term)

    def passes_receiver(self, method: v.Method) -> bool:
        """Whether a call of it gives `self` as its first argument, as in `Base.save(self)`."""
        function = self._declarations.function(method.id)
        is_unbound = type(method.receiver) is v.Class and function is not None and function.role == "method"
        return is_unbound or method.id.endswith(".__new__")

    @remembered(())
    def _calls_of(self, function_id: str, most: int) -> tuple[_Call, ...]:
        function, name, own_path = (
            self._declarations.function(function_id),
            last_name(function_id),
            path_of(function_id),
        )
        owner = f"{own_path}::{function.owner}" if function and function.owner else ""
        posted = [entry for key in self._spellings(owner, name) for entry in self.project.posted(CALLS, key)]
        if sum(len(group.calls) for _, group in posted) > most:
            posted = [(path, group) for path, group in posted if path == own_path]
        found = []
        for path, group in posted:
            evaluate = self._evaluator(path, group.terms, 0)
            for call in group.calls[: most + 1]:
                callees = evaluate(call.callee)
                for callee in callees.values:
                    if self._runs(callee, function_id, owner, name):
                        skipped = type(callee) is v.Method and self.passes_receiver(callee)
                        found.append(_Call(path, group.terms, call, skipped))
                if callees.open and owner and self._classes.is_rare(name):
                    found.append(_Call(path, group.terms, call, 0))
        return tuple(found)

    def _spellings(self, owner: str, name: str) -> list[str]:
        """The names by which a function is called. A constructor goes by its class, and by those that inherit it."""
        if name != "__init__" or not owner:
            return [name]
        heirs = [heir for heir in self._classes.subclasses(owner) if self._classes.find(heir, name) == Found(owner)]
        return list(dict.fromkeys(map(last_name, (owner, *heirs[:_MOST_HEIRS]))))

    def _runs(self, callee: Value, function_id: str, owner: str, name: str) -> bool:
        match callee:
            case v.Class(id):
                return name == "__init__" and self._classes.find(id, name) == Found(owner)
            case v.Function(id) | v.Method(id) if id == function_id:
                return True
            case v.Method(id, receiver) if owner and name != "__init__" and type(receiver) is not v.Super:
                return id.rpartition(".")[0] in self._classes.order(owner)  # The function overrides the callee.
        return False
