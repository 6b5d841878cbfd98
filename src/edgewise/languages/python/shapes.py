"""The facts of a Python file: its interface, its postings and its body."""

import re
from functools import lru_cache
from typing import Literal

from msgspec import Struct

from edgewise.binding.project import Posting
from edgewise.binding.sites import Arguments
from edgewise.binding.terms import UNKNOWN_TERM, Ref
from edgewise.languages.python.terms import Term
from edgewise.syntax.facts import Parameter

Role = Literal["function", "method", "class", "static", "property", "nested", "field", "global"]
"""What a name is to its class: a kind of function, a `nested` class, or a field. A module's own name is `global`."""

UseKind = Literal[
    "call",
    "type_ref",
    "import",
    "inherits",
    "overrides",
    "reference",  # a name or an attribute whose value is used
    "base",  # the same, where it only starts a longer chain
    "qualifier",  # the same in an annotation, which makes no site
    "write",
    "keyword",  # a keyword in what may be a record's constructor; the receiver is the record
    "key",  # a literal key that is read, which may be the field of a typed dict
    "written key",
    "name read",  # a literal name in `getattr` or `hasattr`
    "name written",
    "metaclass",  # where a class statement names one
    "operator",  # the language runs the receiver's special method of this name
    "invocation",  # a call of something that has no name here
    "callback",  # an argument that a library is likely to call
]

NO_RECEIVER = -1

_TEST_FILE = re.compile(r"(^|/)(test_[^/]*|[^/]*_test|tests|conftest)\.py$|(^|/)tests/")


class Function(Struct, array_like=True, gc=False):
    """`result` is the declared type if it is `declared`, and else what the body returns.

    `decorators` are those that may replace it. `echoes` is the position of the parameter that it returns, or whose
    annotation its result shares. `returned` is what the body returns, where that may be something to call. A method
    that `extends` calls its namesake on `super()`.
    """

    role: Role
    owner: str
    parameters: tuple[Parameter, ...]
    result: Ref = UNKNOWN_TERM
    declared: bool = False
    decorators: tuple[Ref, ...] = ()
    echoes: int = -1
    overloaded: bool = False
    extends: bool = False
    returned: Ref = UNKNOWN_TERM


class Member(Struct, array_like=True, gc=False):
    """A name that a class binds `in_body` to `value`, or that its methods assign on `self`, or both.

    `symbol` is the local id of its field, if it has one. `assigned` is what inference takes from the assignments on
    `self`, which is nothing if the body declares a type, and `given` is all of them. A field that is `annotated`
    there is the class's own, even if a base has one of that name.
    """

    role: Role
    symbol: str = ""
    in_body: bool = False
    value: Ref = UNKNOWN_TERM
    assigned: Ref = UNKNOWN_TERM
    given: Ref = UNKNOWN_TERM
    annotated: bool = False


class Class(Struct, array_like=True, gc=False):
    """A `wrapped` class has a decorator that may replace it."""

    bases: list[Ref]
    members: dict[str, Member]
    metaclass: Ref = UNKNOWN_TERM
    wrapped: bool = False


class Interface(Struct, array_like=True, gc=False):
    """`names` are the module's own, `stars` the modules that it imports all from, and `exported` its `__all__`.

    `search_path` holds the folders that it puts on `sys.path`.
    """

    terms: list[Term]
    names: dict[str, Ref]
    stars: list[Ref]
    exported: list[str] | None
    classes: dict[str, Class]
    functions: dict[str, Function]
    search_path: list[str]


class Use(Struct, array_like=True, gc=False, omit_defaults=True):
    """A place that may be a site. `term` is what it names; for an attribute, `receiver` is what it is looked up on.

    `source` is the local id of the symbol around it. Where it is an argument, `passed_to` is the callee.
    """

    kind: UseKind
    line: int
    column: int
    name: str
    source: str
    term: Ref
    receiver: int = NO_RECEIVER
    receiver_name: str = ""
    arguments: Arguments | None = None
    passed_to: Ref = UNKNOWN_TERM


class Body(Struct, array_like=True, gc=False):
    """`tested` are the terms whose type a condition may narrow in a way that is not followed."""

    terms: list[Term]
    uses: list[Use]
    imports: list[Ref]
    tested: list[Ref]


class Owner(Struct, array_like=True, frozen=True, gc=False):
    """A class with a member of some name, by its local id; empty for the module itself."""

    local: str
    role: Role


class PostedCall(Struct, array_like=True, gc=False):
    callee: Ref
    positional: list[Ref]
    keywords: dict[str, Ref]


class Calls(Struct, array_like=True, gc=False):
    terms: list[Term]
    calls: list[PostedCall]


class Store(Struct, array_like=True, frozen=True, gc=False):
    """`value` is assigned to `place`, or is put `inside` the container that is there."""

    place: Ref
    value: Ref
    inside: bool


class Stores(Struct, array_like=True, gc=False):
    terms: list[Term]
    stores: list[Store]


MEMBERS = Posting("member", list[Owner])
PREFIXES = Posting("prefix", list[str])
"""The local ids of the methods whose names start with a word and an underscore, such as `visit_`."""
SUBCLASSES = Posting("base", list[str])
"""The local ids of the classes with a base that is spelled so."""
CALLS = Posting("call", Calls)
DECORATIONS = Posting("decorator", Calls)
"""Each use of a decorator, as a call with the definition for its argument."""
STORES = Posting("store", Stores)
"""What may be a callable, and is kept in an attribute or a module's variable of this name."""
FILLED = Posting("filled", bool)
"""Posted by a file that adds to a container in an attribute of this name, other than through `self`."""
MODULES = Posting("module", bool)
"""Posted by a file under the last name of its module."""


def words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


@lru_cache(maxsize=4096)
def is_test_file(path: str) -> bool:
    return bool(_TEST_FILE.search(path))


def last_name(symbol_id: str) -> str:
    return symbol_id.rpartition("::")[2].rpartition(".")[2].partition("#")[0]


def local_id(symbol_id: str) -> str:
    return symbol_id.partition("::")[2]


def prefix_of(name: str) -> str:
    """`visit_` for `visit_leaf` and `_on_` for `_on_click`; empty for a name of one word."""
    end = name.find("_", len(name) - len(name.lstrip("_")))
    return name[: end + 1] if end > 0 and not name.endswith("__") else ""
