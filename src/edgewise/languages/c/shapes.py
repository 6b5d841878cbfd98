"""What extraction keeps of a C or C++ file.

An *entry* is a declaration as other code may find it by name. A *guard* is the `#if` clauses around a place.
A *mention* is a name found by scanning words, which is all that C needs. A *step* is one operation of a C++
expression; it refers to earlier steps by number, so a file's steps are evaluated in order.
"""

from typing import Literal

from msgspec import Struct

from edgewise.workspace.compilation import SOURCE_ENDINGS

Scope = tuple[str, ...]
Guard = tuple[str, ...]


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def is_header(path: str) -> bool:
    return not path.endswith(SOURCE_ENDINGS)


def file_key(path: str) -> str:
    """The key of the postings that find a file by its last name."""
    return "/" + path.rpartition("/")[2]


def doc_key(name: str) -> str:
    """The key of the postings that hold a name's prototypes with their docs. Only the body's file looks there."""
    return "?" + name


class Layout(Struct):
    """The include folders and macros that the project's own flags state, by folder."""

    folders: dict[str, list[str]]
    macros: dict[str, dict[str, str]]


class Type(Struct, array_like=True, frozen=True, gc=False, omit_defaults=True):
    """A type or a qualified name, as written. `owner` stands before its `::`. An array counts as a pointer."""

    name: str
    pointers: int = 0
    const: bool = False
    reference: int = 0
    owner: "Type | None" = None
    arguments: "tuple[Type, ...]" = ()

    def names(self) -> Scope:
        return (*self.owner.names(), self.name) if self.owner else (self.name,) if self.name else ()


UNKNOWN = Type("?")
GLOBAL = Type("")
CALLABLE = Type("()")

EntryKind = Literal[
    "function",
    "constructor",
    "variable",
    "class",
    "enum",
    "alias",
    "forward",  # `class Name;`
    "specialised",  # says that a class template has specialisations
    "namespace",
    "using",
    "macro",  # takes arguments
    "word-macro",  # takes none, and stands for code
    "setting",  # a macro that only conditions look at
]

HAS_BODY = 1
INTERNAL = 2  # has no linkage outside its translation unit
VIRTUAL = 4
CONST = 8
VARIADIC = 16
TAG_ONLY = 32  # C finds it only after `struct`, `union` or `enum`
FALLBACK = 64  # holds only if nothing else defines the name
EXPLICIT = 128
STATIC = 256
MEMBER = 512
PLAIN_C = 1024
OVERRIDE = 2048
CONVERTS = 4096  # a class with a conversion operator
MUTABLE = 8192


class Entry(Struct, array_like=True, gc=False, eq=False, omit_defaults=True):
    """`qualifier` is the `A::B` before the name of an out-of-line definition, and is not part of `scope`.

    `type` is a variable's, what a function returns, or what an alias or a using-declaration names.
    `passes` lists a macro's parameters that it hands to another name, with that name and the position there. The
    name is empty where the macro calls the parameter.
    """

    kind: EntryKind
    name: str
    id: str
    path: str
    flags: int = 0
    guard: Guard = ()
    type: Type | None = None
    parameters: tuple[Type, ...] = ()
    required: int = 0
    scope: Scope = ()
    qualifier: Scope = ()
    template: tuple[str, ...] = ()
    bases: tuple[Type, ...] = ()
    value: str = ""
    passes: tuple[tuple[int, str, int], ...] = ()


class Interface(Struct, array_like=True):
    """Entries are in the postings, but for the `private` ones, which only a file that includes this one can see.

    Each include comes with those of its conditions that are for another platform.
    """

    includes: list[tuple[str, Guard]]
    usings: list[tuple[Scope, Type]]
    private: dict[str, list[Entry]]


CALL, MEMBER_CALL, LOCAL_CALL, BRACKETED_CALL, WORD, TAG, PARAMETER = range(7)

Mention = tuple[int, str, int, int, int]
"""The form, name, line and column, and the number of arguments."""


class Passage(Struct, array_like=True, gc=False):
    """The mentions within one symbol. `handed` has those that are a whole argument: the callee, and the position."""

    source: str
    mentions: list[Mention]
    handed: dict[int, tuple[str, int]]
    in_macro: bool = False


class Context(Struct, array_like=True, frozen=True, gc=False):
    """Where steps stand. `qualifier` is as in an entry. `local` is the scope of a function's own types."""

    source: str
    scope: Scope
    qualifier: Scope = ()
    template: tuple[str, ...] = ()
    const: bool = False
    local: Scope = ()


Operation = Literal[
    "type_ref",
    "inherits",
    "typed",  # a value of a written type
    "literal",
    "deduced",  # `auto`
    "this",
    "name",
    "field",
    "call",
    "method",
    "invoke",  # a call of a local value
    "new",
    "construct",  # a variable's declaration
    "initialise",  # in a constructor's initialiser list
    "dereference",
    "address",
    "index",
    "element",
    "part",  # of a structured binding
    "arithmetic",
    "either",
]


class Step(Struct, array_like=True, gc=False, omit_defaults=True):
    """An operand of -1 is unknown. For a member, the first operand is the receiver and `arrow` says `->`.

    For a call, `arrow` says that the name is in brackets; for a type's name, that it stands before `::`.
    `bracket` is the line and column at which the arguments of what may be a constructor open.
    """

    operation: Operation
    context: int
    type: Type = UNKNOWN
    operands: tuple[int, ...] = ()
    line: int = 0
    column: int = 0
    arrow: bool = False
    bracket: tuple[int, int] | None = None


class Body(Struct, array_like=True):
    """`guards` holds each line from which another guard holds, and `macros` each `#define` and `#undef` (None).

    `functions` are those that may be merged, moved under a class or override, with their line and column.
    `undocumented` are the names and ids of the functions whose body has no doc.
    """

    cpp: bool
    includes: list[tuple[str, int, int]]
    guards: list[tuple[int, Guard]]
    macros: dict[str, list[tuple[int, str | None]]]
    functions: list[tuple[Entry, int, int]]
    undocumented: list[tuple[str, str]]
    passages: list[Passage]
    contexts: list[Context]
    steps: list[Step]
