"""What is stored of a Rust file.

An *item* is anything that a file declares, however deeply nested; the first is the file's own module. A *handle*
names an item by its file and its place in that list. A *term* is a type as it is written, before any name is bound.
"""

from msgspec import Struct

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


class Item(Struct, array_like=True, gc=False):
    """`kind` is module, block, struct, enum, variant, trait, alias, function, constant, impl, use or macro.

    `type` is a function's output, a constant's type, what an alias or a `use` stands for, or an impl's own type.
    `names` holds the items inside, with glob imports under `*` and renamed imports under `_` too. `file` is None
    except for `mod name;`, where it is the `#[path]` or else empty. `spreads` marks `#[macro_use]` and
    `#[macro_export]`.
    """

    kind: str
    name: str
    parent: int
    id: str = ""
    public: bool = True
    condition: str = ""
    type: Term = UNKNOWN_TERM
    trait: Term | None = None
    inputs: tuple[Term, ...] = ()
    takes_self: bool = False
    generics: dict[str, Term] = {}
    clauses: list[tuple[Term, Term]] = []
    fields: dict[str, Term] = {}
    names: dict[str, list[int]] = {}
    file: str | None = None
    spreads: bool = False


class Body(Struct, array_like=True):
    """Binding parses `code` again, which costs less than storing the expressions.

    `starts` gives the item that starts at a byte. `unwrapped` holds the name and the byte of each macro call that was
    blanked out of `code` to bare the items in it, and `derives` the same for each derived impl, with its item.
    """

    code: bytes
    starts: dict[int, int]
    unwrapped: list[tuple[str, int]]
    derives: list[tuple[str, int, int]]
