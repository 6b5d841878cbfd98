"""Where the walk through a file stands, and where the values that it met came from."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from tree_sitter import Node

from edgewise.languages.rust.declared import Value, Variable
from edgewise.languages.rust.shapes import Handle
from edgewise.languages.rust.solving import Solver

Evaluate = Callable[[Node | None, Value | None], Value]
"""Gives an expression's type and records its sites. The second argument is the type that is expected."""


class Origin(NamedTuple):
    """A function used as a value; what a function returns or a constant holds; a struct's field; or a parameter."""

    kind: Literal["function", "result", "field", "parameter"]
    item: Handle
    detail: str = ""


@dataclass(eq=False, slots=True)
class Local:
    """A local variable. `stretches` are the parts of the trail from which it got its values."""

    type: Value
    stretches: list[slice] = field(default_factory=list)
    doubts: int = 0


class Trail:
    """All that the expressions of one item drew on, in order. An expression's own part starts at a `mark`."""

    def __init__(self) -> None:
        self._entries: list[Origin | Local] = []
        self._doubts: list[tuple[int, int]] = []
        self.add = self._entries.append

    def mark(self) -> int:
        return len(self._entries)

    def forget(self, mark: int) -> None:
        del self._entries[mark:]
        self._doubts = [each for each in self._doubts if each[0] < mark]

    def use(self, local: Local) -> None:
        if local.doubts:
            self._doubts.append((len(self._entries), local.doubts))
        self._entries.append(local)

    def doubt(self, doubts: int) -> None:
        self.use(Local(Variable(), doubts=doubts))

    def doubts_since(self, mark: int) -> int:
        found = 0
        for place, doubts in reversed(self._doubts):
            if place < mark:
                break
            found |= doubts
        return found

    def local(self, value: Value, mark: int) -> Local:
        """A variable that takes its value from what was evaluated since a mark."""
        return Local(value, [slice(mark, len(self._entries))], self.doubts_since(mark))

    def origins_since(self, mark: int) -> Iterator[Origin]:
        waiting, seen = self._entries[mark:], set[Origin | Local]()
        for entry in waiting:
            if entry not in seen:
                seen.add(entry)
                if isinstance(entry, Origin):
                    yield entry
                else:
                    waiting += [each for stretch in entry.stretches for each in self._entries[stretch]]


@dataclass(slots=True)
class Frame:
    """The state inside one item. `source` is the id of the symbol that its sites belong to."""

    scope: Handle
    source: str
    solver: Solver
    locals: dict[str, Local] = field(default_factory=dict)
    returns: Value = field(default_factory=Variable)
    trail: Trail = field(default_factory=Trail)


@dataclass(slots=True)
class Position:
    """`shift` is added to a node's bytes, which differ from the file's inside a macro's arguments."""

    frame: Frame
    shift: int = 0
    in_macro_rule: bool = False
