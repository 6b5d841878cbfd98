"""A file as a table of *terms*: its expressions, types and declarations, without positions.

Terms name each other by their place in the table, and place 0 means "absent or unknown". An expression and a type
both evaluate to the set of types that they may have, so they share terms: `typeof a.b` is the term of `a.b`.
The terms that other files can reach come first and form the interface; the rest is the body.
"""

import itertools
from typing import Annotated, Literal

from msgspec import Struct

Ref = Annotated[int, "term"]
Members = dict[str, list[Ref]]
ShapeKind = Literal["class", "interface", "literal", "object", "namespace", "enum"]
Space = Literal["value", "type", "both"]
UseKind = Literal[
    "call", "read", "base", "store", "type_ref", "import", "inherits", "implements", "overrides", "redefines", "run"
]

CALL, CONSTRUCT, INDEX = "()", "new()", "[]"
"""The names under which a shape lists its call, construct and index signatures."""

WHOLE, REQUIRED = "*", "="
"""What an `Import` takes in place of one name: the module's namespace, or what `require` returns."""

_TAGS = itertools.count()


class Term(Struct, array_like=True, gc=False, tag_field="tag", tag=lambda _: next(_TAGS)):
    pass


class Unknown(Term):
    pass


class Primitive(Term):
    """`string`, `null`, `any` and the like. `text` is the value of a literal."""

    kind: str
    text: str | None = None


class Global(Term):
    """A name that the file does not declare."""

    name: str


class Merged(Term):
    """A name with several declarations."""

    declarations: list[Ref]


class Import(Term):
    specifier: str
    name: str


class Member(Term):
    receiver: Ref
    name: str


class Index(Term):
    """`name` is `[key]` where the key is a name, which may be that of a symbol under which a member is declared."""

    receiver: Ref
    key: Ref
    name: str = ""


class Call(Term):
    """`context` is the type that the surroundings expect, here and in other terms."""

    callee: Ref
    arguments: list[Ref] = []
    type_arguments: list[Ref] = []
    constructs: bool = False
    spread: bool = False
    context: Ref = 0


class Expected(Term):
    """The type of the parameter that takes an argument."""

    call: Ref
    position: int


class Operation(Term):
    """`result` and `this` are those of a function of the operand's type, and `array` is an array of it."""

    operator: Literal["await", "element", "array", "keyof", "result", "this", "asserted"]
    operand: Ref


class Combination(Term):
    """`choice` is a union of expressions, and `list` an array literal."""

    operator: Literal["union", "choice", "intersection", "tuple", "list"]
    parts: list[Ref]


class This(Term):
    shape: Ref
    static: bool = False


class Super(Term):
    shape: Ref
    static: bool = False


class Narrowed(Term):
    """`subject` where a check is known to have come out as `holds`.

    | check      | test                     | key                        |
    | instanceof | the class                |                            |
    | predicate  | the call                 | the argument's position    |
    | typeof     |                          | the kind                   |
    | equals     | the value compared with  | the discriminating member  |
    | in         |                          | the member                 |
    """

    subject: Ref
    check: Literal["instanceof", "predicate", "typeof", "equals", "in"]
    test: Ref
    key: str
    holds: bool


class Reference(Term):
    """A type by its name."""

    name: Ref
    arguments: list[Ref] = []


class Conditional(Term):
    subject: Ref
    pattern: Ref
    inferred: list[Ref]
    then: Ref
    otherwise: Ref


class Mapped(Term):
    """`{[parameter in keys as renamed]: value}`"""

    parameter: Ref
    keys: Ref
    renamed: Ref
    value: Ref


class TypeParameter(Term):
    constraint: Ref = 0
    default: Ref = 0


class Alias(Term):
    """`symbol`, here and below, is an id without its path, or empty for what is no symbol."""

    symbol: str
    type_parameters: list[Ref] = []
    type: Ref = 0
    local: bool = False


class Variable(Term):
    """Also a field, or a getter's value.

    `fixed` says that it is given one value for good. `attached` is the shape of the members assigned to it, and
    `contents` what is put into it as a container. A `local` one may depend on the type arguments around it.
    """

    symbol: str = ""
    declared: Ref = 0
    values: list[Ref] = []
    role: Literal["variable", "field", "getter", "setter", "definition"] = "variable"
    fixed: bool = False
    local: bool = True
    optional: bool = False
    attached: Ref = 0
    contents: list[Ref] = []


class Parameter(Term):
    function: Ref
    position: int
    declared: Ref = 0
    values: list[Ref] = []
    optional: bool = False
    rest: bool = False


class Function(Term):
    """Also a signature. `results` are the returned expressions, kept only where no type is declared.

    `name` is the one under which it is called. `shape` holds what is assigned to it and to its prototype.
    `guarded` is the position of the parameter whose type it checks to be `guard`; -1 stands for `this`.
    """

    symbol: str = ""
    name: str = ""
    type_parameters: list[Ref] = []
    parameters: list[Ref] = []
    returns: Ref = 0
    results: list[Ref] = []
    manner: Literal["plain", "async", "generator"] = "plain"
    context: Ref = 0
    shape: Ref = 0
    this: Ref = 0
    guarded: int = 0
    guard: Ref = 0
    has_body: bool = False


class Shape(Term):
    """Anything with members. A class's `bases` are its parents' instances, and `parents` the classes themselves.

    An `assembled` class is a function, with what is assigned to it and to its prototype.
    """

    kind: ShapeKind
    symbol: str = ""
    name: str = ""
    type_parameters: list[Ref] = []
    bases: list[Ref] = []
    parents: list[Ref] = []
    interfaces: list[Ref] = []
    members: Members = {}
    statics: Members = {}
    context: Ref = 0
    local: bool = False
    assembled: bool = False


AnyTerm = (
    Unknown | Primitive | Global | Merged | Import | Member | Index | Call | Expected | Operation | Combination
    | This | Super | Narrowed | Reference | Conditional | Mapped | TypeParameter | Alias | Variable | Parameter
    | Function | Shape
)  # fmt: skip


class Interface(Struct, array_like=True):
    """`assigned` is the value of `module.exports` or `export =`, and `stars` are the `export *` specifiers.

    `modules` are those declared by name. `owners` lists the shapes that have a callable member of a name, and
    under `class_key` a JavaScript file's classes. `calls` are those whose arguments may flow into untyped parameters.
    """

    terms: list[AnyTerm]
    exports: Members
    stars: list[str]
    assigned: Ref
    globals: Members
    modules: Members
    owners: Members
    calls: Members
    typed: bool


class Use(Struct, array_like=True, gc=False):
    """A name in the text. `base` is a read on the way to a member, and `run` a method that the language calls.

    A method that `overrides` may do so; one that `redefines` is marked as doing so.
    """

    kind: UseKind
    line: int
    column: int
    name: str
    source: str
    term: Ref
    count: int = -1
    spread: bool = False


class Body(Struct, array_like=True):
    """`callables` holds the symbol, name, line and column of a JavaScript file's functions and classes."""

    terms: list[AnyTerm]
    uses: list[Use]
    callables: list[tuple[str, str, int, int]]


def class_key(name: str) -> str:
    return f"class {name}"


def is_in_space(term: Term, space: Space) -> bool:
    """Whether a declaration is found by a name that stands for a value, or by one that stands for a type."""
    if space == "both" or isinstance(term, Import):
        return True
    if isinstance(term, Shape):
        return term.kind != ("interface" if space == "value" else "object")
    return isinstance(term, Alias | TypeParameter) == (space == "type")
