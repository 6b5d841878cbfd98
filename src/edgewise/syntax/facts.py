"""What extraction makes of one file.

A file's *interface* is all that the binding of another file may read of it, and its *postings* are what others may
find by key without knowing the file. Neither holds a position, so an edit that only moves lines re-binds one file.
Its *body* is for binding the file itself. Its *surface* is the text from which a language server could infer
anything elsewhere. It is compared definition by definition, and the server is asked again only about what names one
that changed.
"""

from dataclasses import dataclass, field
from typing import Generic, Literal, TypeVar

from msgspec import Struct

InterfaceT = TypeVar("InterfaceT")
BodyT = TypeVar("BodyT")

SymbolKind = Literal[
    "module", "class", "interface", "enum", "type", "function", "method", "macro", "field", "constant", "variable"
]

Trait = Literal[
    "abstract",  # has no body of its own
    "constructor",  # a method that runs when its class is called
    "decorated",  # a decorator, annotation or attribute may hand it to a framework
    "entry",  # the program starts here
    "exported",  # declared for use from outside the project
    "local",  # defined inside a function
    "property",  # runs when it is read
    "special",  # the language calls it without naming it
    "test",  # a test, or a file of tests
]


class Parameter(Struct, array_like=True, frozen=True, gc=False):
    """A declared parameter. The receiver (`self`, `this`) is not listed."""

    name: str
    passing: Literal["position", "either", "keyword", "rest", "keyword_rest"] = "position"
    optional: bool = False


class Decorator(Struct, array_like=True, frozen=True, gc=False):
    """A decorator, annotation or attribute: the place of its last identifier, and its name as it is written.

    It is published under the qualified name of the target at that place, where there is one.
    """

    line: int
    column: int
    written: str


class Definition(Struct, array_like=True, gc=False):
    """A symbol as its own file knows it.

    `line` and `column` are where its name stands, and `also` holds other places of the name that mean the same symbol
    (overload signatures, later assignments). The span runs from `start_line`, decorators included, to `end_line`.
    `parameters` is None where calls cannot be checked against one list. A record's are its fields, and a
    component's its props.
    """

    id: str
    name: str
    qualified_name: str
    kind: SymbolKind
    line: int
    column: int
    start_line: int
    end_line: int
    parent: str | None
    signature: str | None = None
    doc: str | None = None
    parameters: tuple[Parameter, ...] | None = None
    traits: tuple[Trait, ...] = ()
    also: tuple[tuple[int, int], ...] = ()
    decorators: tuple[Decorator, ...] = ()


class Definitions:
    """Collects one file's symbols and gives each its id. The first is the module."""

    def __init__(self, path: str, module_name: str, line_count: int, separator: str = ".") -> None:
        self.module = Definition(path, module_name, "", "module", 1, 1, 1, line_count, None)
        self.all = [self.module]
        self._separator = separator
        self._taken: dict[str, int] = {}

    def add(
        self,
        name: str,
        kind: SymbolKind,
        position: tuple[int, int],
        span: tuple[int, int],
        parent: Definition,
        *,
        owner: str = "",
        overload: str = "",
    ) -> Definition:
        """Add a symbol; the caller fills in the optional fields.

        `owner` is the dotted name of a type that the symbol belongs to without being nested in it, as with a Go
        method. `overload` is the parameter types that tell overloads apart, such as `(Item,int)`.
        """
        dotted = f"{owner}.{name}" if owner else name
        identifier = f"{parent.id}{'::' if parent is self.module else '.'}{dotted}{overload}"
        count = self._taken[identifier] = self._taken.get(identifier, 0) + 1
        names = (parent.qualified_name, owner.replace(".", self._separator), name)
        definition = Definition(
            identifier if count == 1 else f"{identifier}#{count}",
            name,
            self._separator.join(filter(None, names)),
            kind,
            *position,
            *span,
            parent.id,
        )
        self.all.append(definition)
        return definition


@dataclass
class Facts(Generic[InterfaceT, BodyT]):
    """One file's facts. msgspec must be able to encode them, always to the same bytes: use no sets.

    `hidden` are the byte ranges of `Source.data` that are no part of the surface: text from which nothing outside
    its function follows, such as a body whose result is declared.
    `language` overrides the one that the file's name gave.
    """

    definitions: list[Definition]
    interface: InterfaceT
    body: BodyT
    postings: dict[str, object] = field(default_factory=dict)
    hidden: list[tuple[int, int]] = field(default_factory=list)
    error_line: int | None = None
    language: str | None = None


def without_spans(data: bytes, spans: list[tuple[int, int]]) -> bytes:
    """The text with the given byte ranges cut out, as for a surface without function bodies."""
    kept, position = [], 0
    for start, end in sorted(spans):
        if start >= position:
            kept.append(data[position:start])
        position = max(position, end)
    kept.append(data[position:])
    return b"\0".join(kept)


def path_of(symbol_id: str) -> str:
    return symbol_id.partition("::")[0]
