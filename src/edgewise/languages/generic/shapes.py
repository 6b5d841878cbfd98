"""What extraction keeps of a file.

A *container* holds names: a namespace or type by its full dotted name, the global one (`""`), a file's own
(`file_container`), or a function by its id. An *expression* is a chain of names, in which a call and a read look alike.
"""

from typing import NamedTuple

from msgspec import Struct

from edgewise.binding.sites import SiteKind

Expression = tuple[str, ...]

# Steps that no name can spell. All but VALUE only stand first.
UNKNOWN = "<unknown>"
SELF = "<self>"
SUPER = "<super>"
ROOT = "<root>"
MODULE = "<module>"
VALUE = "<value>"  # The steps before it are the type or the initial value of a variable.

TYPES = frozenset({"class", "interface", "enum", "type"})
HOLDERS = TYPES | {"module"}
CALLABLES = frozenset({"function", "method", "macro"})
VARIABLES = frozenset({"field", "constant", "variable"})


class Entry(NamedTuple):
    """A definition as other files see it. It is posted under `name KEY`, without its path.

    `inner` is the container of its own members. `type` is its type or what it returns, to be read in `scope`.
    `extends` is the type that an extension function adds itself to. `astray` says that its file has a syntax error,
    which may have cut it off from its type.
    """

    path: str
    id: str
    kind: str
    container: str
    inner: str
    scope: str
    type: Expression
    least: int
    most: int | None
    extends: str
    local: bool
    astray: bool

    def takes(self, count: int | None) -> bool:
        return count is None or (self.least <= count and (self.most is None or count <= self.most))


class Import(Struct, array_like=True, frozen=True):
    """`module` is a dotted name, unless `file` names one. An `open` import brings in all the names there."""

    module: Expression
    file: str | None
    member: str | None
    binds: str | None
    open: bool
    exported: bool


class Interface(Struct, array_like=True):
    """`outer` maps a container to the one around it in this file. `export` is what importing the file gives.

    `extended` maps an extension function to the type whose members it sees.
    """

    outer: dict[str, str]
    types: list[str]
    namespaces: list[str]
    imports: list[Import]
    export: Expression
    extended: dict[str, Expression]


class Use(Struct, array_like=True, gc=False):
    """A site before binding.

    `owner` is the container that `self` stands for. `count` is of the arguments, or at an import its number. `label`
    is the receiver's last word. `local` says that the name is a local variable, and `alias` is the name that the
    variable was assigned, if there is one.
    """

    kind: SiteKind
    line: int
    column: int
    name: str
    source: str
    scope: str
    owner: str
    receiver: Expression = ()
    label: str = ""
    count: int | None = None
    tentative: bool = False
    local: bool = False
    alias: Expression = ()


class Body(Struct, array_like=True):
    """`adopted` maps each member that is defined outside its type to that type's container."""

    uses: list[Use]
    adopted: dict[str, str]


def file_container(path: str) -> str:
    return f"/{path}/"


def file_of(container: str) -> str | None:
    return container[1:-1] if container.startswith("/") and container.endswith("/") else None


def within(container: str, *names: str) -> str:
    return ".".join(filter(None, (container, *names)))
