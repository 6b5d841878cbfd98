"""A file in the few forms that every language has: strings, lists, calls, decorators, assignments and loops.

This is all that the framework engine sees of source code. Each language *lowers* its syntax to it, and keeps what
has no form here only for the calls inside it. A statement is an expression whose value is not used.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

from msgspec import Struct

Place = tuple[int, int]
"""A line and a column, as in a site."""

DEFAULT_EXPORT = "export default"


class Expression(Struct, eq=False, gc=False):
    """A program is a tree, so the collector of cycles need not visit its many nodes."""


class Other(Expression):
    """Anything else. Its parts run in order, and its value is unknown."""

    parts: Sequence[Expression] = ()


class Constant(Expression):
    """A string, a truth value or null. A number is the string of its digits."""

    value: str | bool | None


class Joined(Expression):
    """Strings or lists, one after another."""

    parts: Sequence[Expression]


class Formatted(Expression):
    """A template such as `/users/%d` or `/users/{}`, and a list or map of what goes into it."""

    template: Expression
    values: Expression


class Name(Expression):
    name: str
    place: Place


class Imported(Expression):
    """A module as its import spells it, or one member of it. The import's site stands at `place`."""

    module: str
    member: str
    place: Place


class Member(Expression):
    holder: Expression
    name: str
    place: Place


class Item(Expression):
    holder: Expression
    key: Expression


class Spread(Expression):
    """All the items of a list or map, as arguments or inside another."""

    of: Expression


class Call(Expression):
    """A call, a construction or a decorator with arguments."""

    callee: Expression
    arguments: Sequence[Expression] = ()
    keywords: Sequence[tuple[str, Expression]] = ()


class ListOf(Expression):
    items: Sequence[Expression]


class MapOf(Expression):
    """A map, an object or a struct. An entry without a key is a spread."""

    entries: Sequence[tuple[Expression | None, Expression]]
    of_type: Expression | None = None


class Either(Expression):
    """The first of these that has a value, as with `or`."""

    options: Sequence[Expression]


class Same(Expression):
    """Whether two values are equal. With null as `right`, it stands for `not` too."""

    left: Expression
    right: Expression
    negated: bool = False


class If(Expression):
    condition: Expression
    then: Expression
    otherwise: Expression


class Loop(Expression):
    """A loop or a comprehension. Its value is the list of its body's. With `key`, that gets each place or key."""

    target: Expression
    over: Expression
    body: Expression
    key: Expression | None = None


class Assign(Expression):
    """`declares` is False where the name may be that of a scope further out."""

    target: Expression
    value: Expression
    declares: bool = True


class Return(Expression):
    value: Expression


class Typed(Expression):
    """The value of a field or variable that has only a declared type."""

    type: Expression


class Parameter(Struct, eq=False, gc=False):
    """`rest` is `*` or `**` for one that takes all further arguments."""

    target: Expression
    type: Expression | None = None
    default: Expression | None = None
    rest: str = ""

    @property
    def name(self) -> str:
        return self.target.name if isinstance(self.target, Name) else ""


class Function(Expression, gc=True, dict=True):
    """`place` is that of its name, or without one its `start`. The body is lowered only when it is needed.

    `receiver` is the name under which a method has its object, and `receiver_type` the type of that where no class
    stands around the method. A function that is `computed` runs when it is read. One that `declares` binds its name.
    """

    name: str
    place: Place
    start: Place
    end: Place
    parameters: Sequence[Parameter]
    lower_body: Callable[[], Expression]
    decorators: Sequence[Expression] = ()
    receiver: str = ""
    receiver_type: Expression | None = None
    computed: bool = False
    declares: bool = True

    @cached_property
    def body(self) -> Expression:
        return self.lower_body()


class Class(Expression, gc=True, dict=True):
    """`members` are its functions, classes and assignments, and whatever else its body runs."""

    name: str
    place: Place
    start: Place
    end: Place
    bases: Sequence[Expression]
    lower_members: Callable[[], Sequence[Expression]]
    decorators: Sequence[Expression] = ()

    @cached_property
    def members(self) -> Sequence[Expression]:
        return self.lower_members()

    @cached_property
    def plan(self) -> "Plan":
        return Plan(self.members)


class Plan:
    """A body's statements, as those that must run in order and those that can wait until their name is asked for."""

    def __init__(self, body: Sequence[Expression]) -> None:
        statements = list(_flattened(body))
        names = [_declared(each) for each in statements]
        counts = Counter(names)
        # An assignment may read a name that is given another value further down.
        is_steady = all(
            counts[name] == 1 for name, each in zip(names, statements, strict=True) if name and isinstance(each, Assign)
        )
        self.waiting: dict[str, Expression] = {}
        self.in_order: list[Expression] = []
        for name, each in zip(names, statements, strict=True):
            can_wait = is_steady or not isinstance(each, Assign) or isinstance(each.value, Imported)
            if name and counts[name] == 1 and can_wait:
                self.waiting[name] = each
            elif not isinstance(each, Constant):
                self.in_order.append(each)


def _flattened(body: Sequence[Expression]) -> Iterator[Expression]:
    for each in body:
        if isinstance(each, Other):
            yield from _flattened(each.parts)
        else:
            yield each


def _declared(statement: Expression) -> str:
    if isinstance(statement, Assign):
        defines = isinstance(statement.value, Function | Class)
        return statement.target.name if isinstance(statement.target, Name) and not defines else ""
    if isinstance(statement, Function):
        return statement.name if statement.declares else ""
    return statement.name if isinstance(statement, Class) else ""


OTHER = Other()
NULL = Constant(None)
