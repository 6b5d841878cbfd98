"""What extraction keeps of a C or C++ file.

An *entry* is a declaration as other code may find it by name. A *guard* is the `#if` clauses around a place.
A *mention* is a name found by scanning words, which is all that C needs. A *step* is one operation of a C++
expression; it refers to earlier steps by number, so a file's steps are evaluated in order.
A *slot* is a place that may hold a function, and a *store* puts one there.
"""

import re
from functools import lru_cache
from typing import Literal

from msgspec import Struct

from edgewise.binding.project import Posting

Scope = tuple[str, ...]
Guard = tuple[str, ...]


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_SOURCE_ENDINGS = words(".c .cc .cpp .cxx .c++ .cu .ino")
LIST_ENDINGS = (".inc", ".def")
"""Files that make sense only where they are included."""

_FUNCTION_WORDS = re.compile(
    r"fn|func|cb|call|handler|hook|proc|listener|reader|writer|alloc|cmp|compar|visit|action|method|routine|_f$"
)
_DATA_NAME = re.compile(r"m_.*|[km][A-Z].*|.*_")


def ending_of(path: str) -> str:
    return path[path.rfind(".") :].lower()


@lru_cache(maxsize=16_384)
def is_header(path: str) -> bool:
    return ending_of(path) not in _SOURCE_ENDINGS


def is_plain_c(path: str) -> bool | None:
    """None where the name does not say."""
    return None if ending_of(path) in (".h", *LIST_ENDINGS) else path.endswith(".c")


@lru_cache(maxsize=8192)
def may_be_function(type_name: str, name: str) -> bool:
    """Whether a declaration looks like that of a function's pointer, by its type or its name."""
    return type_name == "()" or _has_function_word(type_name) or _has_function_word(name)


def is_named_like_data(name: str) -> bool:
    """By the conventions of C++, for fields and constants."""
    return bool(_DATA_NAME.fullmatch(name)) and not _has_function_word(name)


@lru_cache(maxsize=8192)
def _has_function_word(name: str) -> bool:
    return bool(_FUNCTION_WORDS.search(name.lower()))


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
    "setting",  # takes none, and stands for a value or for nothing
]

HAS_BODY = 1  # or, of a variable, is its definition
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
VALUE = 16384  # a macro that stands for a value
DISCARDS = 32768  # a macro that leaves one of its arguments out


class Slot(Struct, array_like=True, frozen=True, gc=False, omit_defaults=True):
    """A variable or function of a `name`, a `field`, a function's `parameter` at a position, or its `result`.

    A field at a position is named like `#2`. Its struct is what the fields in `path` lead to from the type `owner`,
    or without an owner from the variable or function that the path starts with. With neither, it is unknown.
    Of a name, `owner` is the class or namespace before its `::`.
    """

    kind: Literal["name", "field", "parameter", "result"]
    name: str
    position: int = 0
    owner: str = ""
    path: tuple[str, ...] = ()

    @property
    def key(self) -> str:
        """Under which the stores into it are posted."""
        owner = self.owner if self.kind == "field" and not self.path else ""
        return f"{self.kind} {owner}.{self.name} {self.position}"


class Field(Struct, array_like=True, frozen=True, gc=False):
    """A field of a C struct. `owner` is the struct's name."""

    id: str
    type: Type
    owner: str
    guard: Guard = ()


class Entry(Struct, array_like=True, gc=False, eq=False, omit_defaults=True):
    """`qualifier` is the `A::B` before the name of an out-of-line definition, and is not part of `scope`.

    `type` is a variable's, what a function returns, or what an alias or a using-declaration names.
    `required` counts a function's parameters without a default, and is a C++ field's position in an initialiser.
    `passes` lists a macro's parameters that it hands to another name, with that name and the position there. The
    name is empty where the macro calls the parameter. With an access for the position, it is `=` where the macro
    uses the parameter itself, and `AS_FIELD` where it takes it for a field's name.
    A C struct has its `fields` in itself, in their order, and so has a macro that declares fields. `macros` are such
    macros in a struct, a class or another macro. `gives` is what a macro's text ends in: a field, a cast (a field
    without a name), a variable, its own last parameter, or a call's result and then that call's last argument.
    `calls` are the names that a macro with parameters calls.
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
    fields: dict[str, Field] | None = None
    macros: tuple[str, ...] = ()
    gives: tuple[Slot, ...] = ()
    calls: tuple[str, ...] = ()


class Interface(Struct, array_like=True):
    """Entries are in the postings, but for the `private` ones, which only a file that includes this one can see.

    Each include comes with those of its conditions that are for another platform. `registers` holds the
    constants that are too many for entries, as the module of that name packs them.
    """

    includes: list[tuple[str, Guard]]
    usings: list[tuple[Scope, Type]]
    private: dict[str, list[Entry]]
    registers: bytes = b""


ENTRIES = Posting("name", list[Entry])
FILES = Posting("file", bool)
"""By the last part of the path."""
INCLUDERS = Posting("includer", bool)
"""The files that include a list, by the last part of its path."""
REGISTER_TABLES = Posting("registers", bool)
"""The files that have `registers`, all under the empty name."""
DOCS = Posting("doc", list[tuple[Entry, str]])
"""Prototypes with their docs. Only the body's file looks there."""
FIELDS = Posting("field", list[Field])
ALIASES = Posting("alias", list[str])
"""The names of a type's typedefs."""
STORES = Posting("store", list[tuple[Slot, Slot]])
"""Each slot that is filled, with the one that its value comes from."""

CALL = 0
MEMBER_CALL = 1
LOCAL_CALL = 2
BRACKETED_CALL = 3  # `(name)(...)`, which no macro can take
WORD = 4
TAG = 5  # after `struct`, `union` or `enum`
PARAMETER = 6  # of a macro
FIELD = 7
PART = 8  # the field or element at the position `count` of an initialiser, which is no word
DECLARED = 9  # a variable at its declaration
TESTED = 10  # in an `#if`
LEFT_OVER = 11  # a word of C++ that the parser did not read

READ, WRITE = 1, 2
AS_FIELD = "."


class Mention(Struct, array_like=True, gc=False, omit_defaults=True):
    """A call has `count` arguments, which end `lines` further down. `type` is a declared variable's.

    The `receiver` of a field is an earlier mention by its number, or a type, or None if it is unknown.
    """

    form: int
    name: str
    line: int
    column: int
    count: int = -1
    access: int = READ
    receiver: int | Type | None = None
    type: Type | None = None
    lines: int = 0


class IndirectCall(Struct, array_like=True, gc=False):
    """A call of a value that comes from one of some slots."""

    name: str
    line: int
    column: int
    count: int
    sources: tuple[Slot, ...]


class Passage(Struct, array_like=True, gc=False):
    """The mentions within one symbol. `handed` has those that are a whole argument: the callee, and the position."""

    source: str
    mentions: list[Mention]
    handed: dict[int, tuple[str, int]]
    in_macro: bool = False
    calls: list[IndirectCall] = []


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
    "effect",  # a comparison or an assignment, which matters only for the operator that it may run
    "delete",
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
    access: int = READ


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
