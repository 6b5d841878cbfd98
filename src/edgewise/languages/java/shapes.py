"""What is stored of a Java file.

A *written type* is a string such as `Map<K,+List<V>>[]`, in which `+` and `-` stand for `? extends` and `? super`,
`&` and `|` join types, and `#2` is the file's third local class.

A *term* is an expression, or a statement that matters to types. It is None (unknown), a written type (some value of
that type), a number (the local variable in that *slot*), or one of these lists, where `at` is name, line and column:

| term                                    | stands for                                                          |
| name, at, slot, class id                | a simple name; the slot is a variable captured from that class      |
| field, at, term                         | `a.b`, where `a` may be a package or a type                         |
| this or super, term                     | either keyword, with its qualifier                                  |
| type, written                           | a type before `::`                                                  |
| call, at, term, arguments, written list | a method call, whose term is False without a receiver               |
| new, at, written, arguments, term, id   | `outer.new C()`, with the id of its anonymous class                 |
| chain, at, arguments, keyword           | `this(...)`, `super(...)`, or an enum constant                      |
| lambda, slots, written list, steps, way | `way` is `value`, `void` or `either`                                |
| method, at, term, is constructor        | a method reference                                                  |
| cast, written, term                     | a cast                                                              |
| array, written, terms                   | an array with its elements; written is None for a bare `{...}`      |
| index, term, term                       | `a[i]`                                                              |
| assign, term, term                      | any assignment                                                      |
| operate, operators, terms               | a run of operators that associate to the left                       |
| choose, steps                           | `?:` or a switch, whose branches are `yield` steps                  |
| declare, slot, written, term            | a variable; written is None for `var`                               |
| element, term                           | one of what a `for` loop runs over                                  |
| component, written, number              | a component in a record pattern                                     |
| setting, at, written                    | an element named in an annotation                                   |
| return or yield, term                   | either statement                                                    |
"""

from typing import Any

from msgspec import Struct

PUBLIC, PROTECTED, PRIVATE, STATIC, FINAL, ABSTRACT, INTERFACE, VARARGS, GENERATED = (1 << bit for bit in range(9))
CONSTRUCTOR = "<init>"

Term = Any
At = tuple[str, int, int]
Variables = tuple[tuple[str, str], ...]
"""Type parameters: each name with its written bound."""


class Method(Struct, array_like=True, frozen=True, gc=False):
    """`suffix` follows the class's id to make the id of the symbol that a call points at."""

    flags: int
    parameters: tuple[str, ...]
    returns: str
    variables: Variables = ()
    suffix: str = ""


class Shape(Struct, array_like=True, gc=False):
    """A class. `captured` holds the type parameters of the method around a local one."""

    name: str
    flags: int
    variables: Variables = ()
    supers: tuple[str, ...] = ()
    methods: dict[str, list[Method]] = {}
    fields: dict[str, tuple[str, int]] = {}
    nested: dict[str, str] = {}
    outer: str = ""
    captured: Variables = ()
    components: tuple[str, ...] = ()


class Interface(Struct, array_like=True, gc=False):
    """`imports` and `static_imports` give the qualifiers for each imported name, `*` among them."""

    package: str = ""
    imports: dict[str, list[str]] = {}
    static_imports: dict[str, list[str]] = {}
    classes: dict[str, Shape] = {}


class Unit(Struct, array_like=True, gc=False):
    """The code of one method, of one field, or of a class's header.

    `mentions` are the types that it names: the kind of site, the dotted name, its line and its column. A method or a
    header has `at`, and a method also `declared`, its place among the class's methods of that name.
    """

    source: str
    owner: str
    variables: Variables = ()
    header: bool = False
    returns: str | None = None
    at: At | None = None
    declared: tuple[str, int] | None = None
    says_override: bool = False
    calls_super: bool = False
    mentions: list[tuple[str, str, int, int]] = []
    steps: list[Term] = []


class Body(Struct, array_like=True, gc=False):
    """`imports` holds each one's qualifier, whether it is static or a star, and its last name. `slots` are names."""

    imports: list[tuple[str, bool, bool, At]] = []
    units: list[Unit] = []
    classes: dict[str, Shape] = {}
    local_classes: list[str] = []
    slots: list[str] = []
