"""What an expression of a lowered program may be.

A string is a `str`, in which a part that is not known is one character: `FROM_PARAMETER` if a parameter of the
function that was run gives it, and else `HOLE`. Lists and maps are Python's own. Most values are `Lazy` until a
rule needs them, so that code which no framework touches is never followed.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import TypeAlias

from edgewise.frameworks.findings import Spot
from edgewise.frameworks.sources import Module
from edgewise.syntax import program as p

HOLE, FROM_PARAMETER = "\0", "\1"
SHARED = "\4"
"""Stands on both sides of the names of a value that another file may share, until all files' findings are joined."""
NAMED_URL = "\3"
"""Stands on both sides of a route's name, for the URL that a framework makes of it."""


class Unknown(Enum):
    VALUE = auto()
    PARAMETER = auto()
    LIBRARY = auto()
    """What a library's function gave."""


UNKNOWN = Unknown.VALUE


@dataclass(frozen=True, slots=True)
class Outside:
    """Something of a library, by its dotted name."""

    name: str


@dataclass(frozen=True, slots=True)
class File:
    """A module of the project."""

    path: str


@dataclass(slots=True, eq=False)
class Scope:
    """The variables of a module, a class or one call.

    `context` lists the calls that led here, which tells apart the objects that one place makes. `origin` is the
    function that was run without a caller, if any. In a scope that is not `thorough`, only what is asked for runs.
    `caller` is the site on whose behalf a wrapper runs.
    """

    module: Module
    outer: "Scope | None" = None
    context: str = ""
    origin: str = ""
    thorough: bool = True
    owner: "Type | None" = None
    receiver: "Value" = None
    caller: Spot | None = None
    variables: dict[str, "Value"] = field(default_factory=dict)
    defined: dict[p.Place, "Closure | Type"] = field(default_factory=dict)
    waiting: dict[str, p.Expression] = field(default_factory=dict)
    run: Callable[[p.Expression, "Scope"], "Value"] | None = None
    results: list["Value"] = field(default_factory=list)
    has_returned: bool = False
    is_unsure: bool = False
    first_context: str = ""

    def inner(self) -> "Scope":
        return Scope(
            self.module, self, self.context, self.origin, self.thorough, self.owner, self.receiver, self.caller
        )

    def begin(self, plan: p.Plan, run: Callable[[p.Expression, "Scope"], "Value"]) -> None:
        """Run a body that is not thorough, apart from what can wait."""
        self.waiting, self.run, self.first_context = dict(plan.waiting), run, self.context
        for statement in plan.in_order:
            run(statement, self)

    def has(self, name: str) -> bool:
        if name in self.waiting and self.run:
            # It does not belong to the branch or the loop that asks for it.
            was = self.is_unsure, self.context
            self.is_unsure, self.context = False, self.first_context
            self.run(self.waiting.pop(name), self)
            self.is_unsure, self.context = was
        return name in self.variables

    def get(self, name: str) -> "Value":
        return self.variables[name] if self.has(name) else UNKNOWN

    def definitions(self) -> "list[Closure | Type]":
        """All its functions and classes, in the order of the text."""
        for name in [name for name, each in self.waiting.items() if not isinstance(each, p.Assign)]:
            self.has(name)
        return [self.defined[place] for place in sorted(self.defined)]

    def declaring(self, name: str) -> "Scope | None":
        scope: Scope | None = self
        while scope and name not in scope.variables and not (name in scope.waiting and scope.has(name)):
            scope = scope.outer
        return scope


@dataclass(slots=True, eq=False)
class Closure:
    """A function. Its `marks` are the objects that its decorators made, once they are asked for."""

    node: p.Function
    scope: Scope
    owner: "Type | None" = None
    marks: "list[Object] | None" = None


@dataclass(frozen=True, slots=True)
class Method:
    function: Closure
    receiver: "Value"


@dataclass(slots=True, eq=False)
class Type:
    """A class of the project. All that is None here is worked out when it is first needed.

    `own_lineage` is the project's part of its `lineage`.
    """

    node: p.Class
    scope: Scope
    body: Scope | None = None
    lineage: "list[Type | Outside] | None" = None
    own_lineage: "list[Type] | None" = None
    marks: "list[Object] | None" = None
    instance: "Object | None" = None


@dataclass(slots=True, eq=False)
class Object:
    """An instance of some classes of the project, a `kind` of thing that a model knows, or both.

    `giver` is the model that told its type, where the language alone cannot. `prepared` are the methods that were
    run to learn its fields.
    """

    identity: str
    kind: str = ""
    types: tuple[Type, ...] = ()
    fields: dict[str, "Value"] = field(default_factory=dict)
    giver: str = ""
    is_parameter: bool = False
    prepared: set[p.Function] = field(default_factory=set)


@dataclass(frozen=True, slots=True)
class Wrapped:
    """What a library's function made of a function, class or router, as `login_required(view)` does."""

    inner: "Value"


@dataclass(frozen=True, slots=True)
class Decorator:
    """A rule's decorator that has its arguments, and waits for what it decorates."""

    apply: Callable[["Value"], "Value"]


@dataclass(slots=True, eq=False)
class Lazy:
    compute: Callable[[], "Value"] | None
    value: "Value" = UNKNOWN


Value: TypeAlias = (
    str
    | bool
    | list["Value"]
    | dict[str, "Value"]
    | Unknown
    | Outside
    | File
    | Closure
    | Method
    | Type
    | Object
    | Wrapped
    | Decorator
    | Lazy
    | None
)


@dataclass(slots=True, eq=False)
class Invocation:
    """One call of `name` at a place, as the scope stood when the call was met.

    `chained` holds the arguments of the calls that follow it in a chain, by their names.
    """

    scope: Scope
    place: p.Place
    name: str
    context: str
    arguments: list[Value] = field(default_factory=list)
    keywords: dict[str, Value] = field(default_factory=dict)
    chained: dict[str, list[Value]] = field(default_factory=dict)

    @property
    def identity(self) -> str:
        return f"{self.scope.module.path}:{self.place[0]}:{self.place[1]}<{self.context}"

    def passing(self, *arguments: Value) -> "Invocation":
        return Invocation(self.scope, self.place, self.name, self.context, list(arguments))


def force(value: Value) -> Value:
    """The value itself. One that needs itself is unknown."""
    if type(value) is not Lazy:
        return value
    if compute := value.compute:
        value.compute = None
        value.value = force(compute())
    return value.value


def unwrapped(value: Value) -> Value:
    """The function, class or object itself."""
    value = force(value)
    while isinstance(value, Wrapped):
        value = force(value.inner)
    return value.function if isinstance(value, Method) else value


def key_of(definition: Closure | Type) -> str:
    """Tells a function or class from all others."""
    line, column = definition.node.place
    return f"{definition.scope.module.path}:{line}:{column}"


def is_known(value: Value) -> bool:
    return value is not None and type(value) is not Unknown


def as_text(value: Value) -> str:
    value = force(value)
    if isinstance(value, str):
        return value
    return "" if value is None else FROM_PARAMETER if value is Unknown.PARAMETER else HOLE


def items(value: Value) -> list[Value]:
    """A list's items, with those of lists inside it; anything else alone."""
    if not isinstance(value := force(value), list):
        return [] if value is None else [value]
    found: list[Value] = []
    waiting: list[Value]
    waiting, seen = [value], set()
    while waiting:
        each = force(waiting.pop())
        if not isinstance(each, list):
            found += [] if each is None else [each]
        elif id(each) not in seen:
            seen.add(id(each))
            waiting += reversed(each)
    return found


def has_router(*values: Value) -> bool:
    """Whether an object that a rule made is in plain sight among some values."""
    for each in values:
        plain = each.value if type(each) is Lazy else each
        if type(plain) is Object and plain.kind and not plain.giver:
            return True
    return False
