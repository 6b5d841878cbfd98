"""What is stored of a Rust file.

An *item* is anything that a file declares, however deeply nested; the first is the file's own module. A *handle*
names an item by its file and its place in that list. A *term* is a type as it is written, before any name is bound.
A *listing* finds items without a path to them, such as the impls for a type.
"""

from typing import Literal

from msgspec import Struct

from edgewise.binding.project import Posting

Handle = tuple[str, int]

LIBRARY = ""
"""The path under which the outline of the standard library is read."""


class Term(Struct, array_like=True, frozen=True, gc=False):
    """Lifetimes are left out.

    | form                    | names          | arguments                                            |
    | path                    | the segments   | those of the last segment that has any               |
    | as                      | `<T as U>::N`  | T, and U if it is given                              |
    | =                       | `Item = T`     | T                                                    |
    | dyn                     |                | the bounds of a `dyn` or `impl` type                 |
    | fn                      |                | the inputs and then the output, also of `Fn(A) -> B` |
    | &, &mut, *, (), [], [;] |                | the parts                                            |
    | ?                       |                |                                                      |
    """

    form: str
    names: tuple[str, ...] = ()
    arguments: "tuple[Term, ...]" = ()


UNKNOWN_TERM = Term("?")


class Field(Struct, array_like=True, frozen=True, gc=False):
    """A tuple's field is no symbol, and has no id."""

    type: Term
    id: str = ""
    public: bool = True


ItemKind = Literal[
    "module", "block", "struct", "enum", "variant", "trait", "alias", "function", "constant", "impl", "use", "macro"
]


class Item(Struct, array_like=True, gc=False):
    """`key` tells an item from the others of its file, and stays the same when they come and go.

    `type` is a function's output, a constant's type, what an alias or a `use` stands for, or an impl's own type.
    `names` holds the items inside, with glob imports under `*` and renamed imports under `_` too. `file` is None
    except for `mod name;`, where it is the `#[path]` or else empty. `spreads` marks `#[macro_use]` and
    `#[macro_export]`.
    """

    kind: ItemKind
    name: str
    parent: int
    key: str = ""
    id: str = ""
    public: bool = True
    condition: str = ""
    type: Term = UNKNOWN_TERM
    trait: Term | None = None
    inputs: tuple[Term, ...] = ()
    takes_self: bool = False
    generics: dict[str, Term] = {}
    clauses: list[tuple[Term, Term]] = []
    fields: dict[str, Field] = {}
    names: dict[str, list[int]] = {}
    file: str | None = None
    spreads: bool = False


class Store(Struct, array_like=True, frozen=True, gc=False):
    """A place in the item `scope` that puts a function into a field, a parameter, a constant or a result.

    `function` is the path of a function or a constant, or a term of the form `field` with a field's name. Without it,
    the store is of whatever the item's parameter at `position` is given.
    `owner` is the path of the field's struct or of the function that is called, as far as the text shows it.
    """

    scope: int
    function: Term | None
    position: int = 0
    owner: Term | None = None


class Interface(Struct, array_like=True):
    """`listings` has the impls by their type's name, and the modules, macros and traits' functions by their own.

    Its keys start with `impl`, `mod`, `macro` or `trait`, or with `holder` for the structs whose field of some name
    may hold a function. Those of `stores` are made in `stores.py`.
    """

    items: list[Item]
    listings: dict[str, list[int]]
    stores: dict[str, list[Store]]


class Member(Struct, array_like=True, frozen=True, gc=False):
    """What a guess by name needs of a method or a field. `arity` is -1 for what takes no `self`."""

    id: str
    type_name: str
    in_test: bool
    arity: int = -1
    implements: bool = False


HAS_KEY = Posting("key", bool)
"""Says that a file's listings or stores have a key."""
ALIASES = Posting("alias", list[str])
METHODS = Posting("method", list[Member])
FIELDS = Posting("field", list[Member])


class Body(Struct, array_like=True):
    """Binding parses `code` again, which costs less than storing the expressions.

    `starts` gives the item that starts at a byte. `unwrapped` holds the name and the byte of each macro call that was
    blanked out of `code` to bare the items in it, and `derives` the same for each derived impl, with its item.
    """

    code: bytes
    starts: dict[int, int]
    unwrapped: list[tuple[str, int]]
    derives: list[tuple[str, int, int]]
