"""A file as a table of *terms*: its expressions, types and declarations, without positions.

Terms name each other by their place in the table, and place 0 means "absent or unknown". An expression and a type
both evaluate to the set of types that they may have, so they share terms: `typeof a.b` is the term of `a.b`.
The terms that other files can reach come first and form the interface; the rest is the body.
"""

import itertools
from typing import Literal

from msgspec import Struct

from edgewise.binding.sites import Arguments
from edgewise.binding.terms import Ref

Members = dict[str, list[Ref]]
ShapeKind = Literal["class", "interface", "literal", "object", "namespace", "enum"]
Space = Literal["value", "type", "both"]
Check = Literal["instanceof", "predicate", "typeof", "equals", "in", "truthy"]
Operator = Literal["await", "element", "array", "keyof", "result", "this"]
UseKind = Literal[
    "call", "tag", "read", "base", "write", "key", "type_ref", "import", "loads", "inherits", "implements",
    "overrides", "redefines", "implied", "computed", "handed", "emit",
]  # fmt: skip

CALL, CONSTRUCT, INDEX = "()", "new()", "[]"
"""The names under which a shape lists its call, construct and index signatures."""

WHOLE, REQUIRED = "*", "="
"""What an `Import` takes in place of one name: the module's namespace, or what `require` returns."""

PROPS = "<props>"
"""The name under which a component's file exports the type of its props."""

_TAGS = itertools.count()


class Shared(Struct, array_like=True, gc=False, frozen=True, tag_field="tag", tag=lambda _: next(_TAGS)):
    """A term that means the same wherever it stands, so that equal ones may have one place."""


class Distinct(Struct, array_like=True, gc=False, tag_field="tag", tag=lambda _: next(_TAGS)):
    """A term with a place of its own, which is filled in while its file is read."""


Term = Shared | Distinct


class Unknown(Shared, frozen=True):
    pass


class Primitive(Shared, frozen=True):
    """`string`, `null`, `any` and the like. `text` is the value of a literal."""

    kind: str
    text: str | None = None


class Pieced(Shared, frozen=True):
    """A string that is put together, as far as its ends are written out. `kind` is that of a `Primitive`."""

    kind: str
    prefix: str
    suffix: str


class Global(Shared, frozen=True):
    """A name that the file does not declare."""

    name: str


class Implicit(Shared, frozen=True):
    """A name in markup: a member of the component if that has one, and else a global."""

    receiver: Ref
    name: str


class Listed(Shared, frozen=True):
    """What other files list under a key: the component of a template, or the one that a tag stands for."""

    listing: Literal["template", "tag"]
    name: str


class Merged(Distinct):
    """A name with several declarations."""

    declarations: list[Ref]


class Import(Shared, frozen=True):
    specifier: str
    name: str


class Member(Shared, frozen=True):
    receiver: Ref
    name: str


class Index(Shared, frozen=True):
    """`name` is `[key]` where the key is a name, which may be that of a symbol under which a member is declared."""

    receiver: Ref
    key: Ref
    name: str = ""


class Call(Distinct):
    """`context` is the type that the surroundings expect, here and in other terms."""

    callee: Ref
    arguments: list[Ref] = []
    type_arguments: list[Ref] = []
    constructs: bool = False
    spread: bool = False
    context: Ref = 0


class Expected(Shared, frozen=True):
    """The type of the parameter that takes an argument."""

    call: Ref
    position: int


class Operation(Shared, frozen=True):
    """`result` and `this` are those of a function of the operand's type, and `array` is an array of it."""

    operator: Operator
    operand: Ref


class Asserted(Shared, frozen=True):
    """`value as type`. The value is kept only where it is written out, and may hold functions."""

    type: Ref
    value: Ref = 0


class Passing(Shared, frozen=True):
    """A value that may be a function, on its way into a field, a container or an emitter."""

    target: Ref
    value: Ref


class Combination(Shared, frozen=True):
    """`choice` is a union of expressions, and `list` an array literal."""

    operator: Literal["union", "choice", "intersection", "tuple", "list"]
    parts: tuple[Ref, ...]


class This(Shared, frozen=True):
    shape: Ref
    static: bool = False


class Super(Shared, frozen=True):
    shape: Ref
    static: bool = False


class Narrowed(Shared, frozen=True):
    """`subject` where a check is known to have come out as `holds`.

    | check      | test                     | key                        |
    | instanceof | the class                |                            |
    | predicate  | the call                 | the argument's position    |
    | typeof     |                          | the kind                   |
    | equals     | the value compared with  | the discriminating member  |
    | in         |                          | the member                 |
    | truthy     |                          | the member                 |

    The position of a predicate's own receiver is -1.
    """

    subject: Ref
    check: Check
    test: Ref
    key: str
    holds: bool


class Reference(Shared, frozen=True):
    """A type by its name."""

    name: Ref
    arguments: tuple[Ref, ...] = ()


class Conditional(Distinct):
    subject: Ref
    pattern: Ref
    inferred: list[Ref]
    then: Ref
    otherwise: Ref


class Mapped(Distinct):
    """`{[parameter in keys as renamed]: value}`"""

    parameter: Ref
    keys: Ref
    renamed: Ref
    value: Ref


class TypeParameter(Distinct):
    name: str
    constraint: Ref = 0
    default: Ref = 0


class Alias(Distinct):
    """`symbol`, here and below, is an id without its path, or empty for what is no symbol."""

    symbol: str
    type_parameters: list[Ref] = []
    type: Ref = 0
    local: bool = False


class Variable(Distinct):
    """Also a field, or a getter's value.

    A `definition` is given a function or a class, and a `wrapped` one what a wrapper makes of a function.
    `values` give its type where none is declared. `given` are further values that leave the type as it is, and may
    hold functions. `fixed` says that it is given one value for good. `attached` is the shape of the members assigned
    to it, and `contents` what is put into it as a container. A `local` one may depend on the type arguments around it.
    """

    symbol: str = ""
    declared: Ref = 0
    values: list[Ref] = []
    role: Literal["variable", "field", "getter", "setter", "definition", "wrapped"] = "variable"
    fixed: bool = False
    local: bool = True
    optional: bool = False
    attached: Ref = 0
    contents: list[Ref] = []
    given: list[Ref] = []


class Parameter(Distinct):
    function: Ref
    position: int
    declared: Ref = 0
    values: list[Ref] = []
    optional: bool = False
    rest: bool = False


class Function(Distinct):
    """Also a signature. `results` are the returned expressions; where a type is declared, only those that may run.

    `name` is the one under which it is called. `shape` holds what is assigned to it and to its prototype.
    `guarded` is the position of the parameter whose type it checks to be `guard`; -1 stands for `this`.
    A `component` is called by tags, and its symbol's parameters are its props.
    """

    symbol: str = ""
    name: str = ""
    type_parameters: list[Ref] = []
    parameters: list[Ref] = []
    returns: Ref = 0
    results: list[Ref] = []
    is_async: bool = False
    is_generator: bool = False
    context: Ref = 0
    shape: Ref = 0
    this: Ref = 0
    guarded: int = 0
    guard: Ref = 0
    has_body: bool = False
    component: bool = False


class Shape(Distinct):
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
    Unknown | Primitive | Pieced | Global | Implicit | Listed | Merged | Import | Member | Index | Call | Expected
    | Operation | Asserted | Passing | Combination | This | Super | Narrowed | Reference | Conditional | Mapped
    | TypeParameter | Alias | Variable | Parameter | Function | Shape
)  # fmt: skip

Declaration = Alias | Variable | Function | Shape
"""The terms that may be symbols."""

NULL = Primitive("null")


class Interface(Struct, array_like=True):
    """`entries` are the ways into the terms, by the keys of `listings`. `stars` are the `export *` specifiers."""

    terms: list[AnyTerm]
    entries: Members
    stars: list[str]
    typed: bool


class Use(Struct, array_like=True, gc=False, omit_defaults=True):
    """A name in the text.

    | kind      | the name is                                        | `other` is                   |
    | read      | used as a value                                    | the call that it is given to |
    | base      | read on the way to a member                        | likewise, if it is bound     |
    | key       | a key of an object literal, or a tag's attribute   | the literal                  |
    | loads     | the path of a file, in markup or in a decorator    |                              |
    | overrides | a method's, which may override another             |                              |
    | redefines | a method's, which is marked as doing so            |                              |
    | implied   | where the language calls a method, as in `for of`  |                              |
    | computed  | part of a callee that has no name of its own       |                              |
    | handed    | where a function is given to a call as it is made  | the call                     |
    | emit      | that of a method which emits the event in `event`  |                              |
    """

    kind: UseKind
    line: int
    column: int
    name: str
    source: str
    term: Ref
    arguments: Arguments | None = None
    other: Ref = 0
    event: str = ""


class Callable(Struct, array_like=True, frozen=True, gc=False):
    """A function or class of a JavaScript file, which a declaration file beside it may declare."""

    symbol: str
    name: str
    line: int
    column: int


class Body(Struct, array_like=True):
    """`component` is set for a template, whose uses count only if some component names the file.

    `spellings` are the names of the variables and parameters from which members are taken.
    """

    terms: list[AnyTerm]
    uses: list[Use]
    callables: list[Callable]
    spellings: dict[Ref, str]
    component: Ref = 0


def symbol_of(term: Term) -> str:
    return term.symbol if isinstance(term, Declaration) else ""


def is_shape(term: Term, kind: ShapeKind) -> bool:
    return isinstance(term, Shape) and term.kind == kind


def is_in_space(term: Term, space: Space) -> bool:
    """Whether a declaration is found by a name that stands for a value, or by one that stands for a type."""
    if space == "both" or isinstance(term, Import):
        return True
    if isinstance(term, Shape):
        return term.kind != ("interface" if space == "value" else "object")
    return isinstance(term, Alias | TypeParameter) == (space == "type")
