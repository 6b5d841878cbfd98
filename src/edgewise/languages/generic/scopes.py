"""The stretches of a file in which names are defined, while it is read."""

from dataclasses import dataclass, field
from typing import NamedTuple

from edgewise.languages.generic.captures import Capture
from edgewise.languages.generic.shapes import Entry
from edgewise.syntax.facts import Definition


class Placed(NamedTuple):
    capture: Capture
    scope: "Scope"


class Defined(NamedTuple):
    """A symbol, with each place that defines it, and those that give it a value or a result."""

    definition: Definition
    key: str
    entry: Entry
    places: list[Placed]
    values: list[Placed]


@dataclass(eq=False)
class Scope:
    """`parent` is the symbol around it, and `prefix` what goes between that and its members.

    A block has no container of its `own` until something is defined in it. `owner` is the container that `self` stands
    for. `is_lambda` says that whoever runs the block may give it another `self`.
    """

    end: int
    outer: "Scope | None"
    own: str | None
    owner: str
    parent: Definition
    prefix: str = ""
    is_type: bool = False
    is_local: bool = False
    is_lambda: bool = False
    function: Defined | None = None
    locals: dict[str, list[Placed]] = field(default_factory=dict)
    defined: dict[str, list[Defined]] = field(default_factory=dict)

    @property
    def container(self) -> str:
        scope = self
        while scope.own is None and scope.outer:
            scope = scope.outer
        return scope.own or ""

    def holder_of(self, key: str, offset: int) -> "Scope | None":
        """The scope that defines a name, or has it as a local variable at this place."""
        scope: Scope | None = self
        in_function = False
        while scope:
            if key in scope.defined:
                return scope
            in_function |= scope.function is not None
            if key in scope.locals and not (
                in_function and "outside_functions" in scope.locals[key][0].capture.properties
            ):
                nodes = scope.locals[key][0].capture.nodes
                # `val total = total()` does not call itself.
                value = nodes.get("value") or nodes.get("each")
                if not value or offset >= (value if value.is_named else value.parent or value).end_byte:
                    return scope
            scope = scope.outer
        return None
