"""What extraction keeps of a Go file.

A *term* is a type, an expression or a declaration: a tuple of an operator and its operands, in which each number is
the index of another term. The grammar cannot tell `m[k](x)` from `T[K](x)`, so types and expressions share operators.
Local variables are gone by then: a use of one is the term of its declaration.
"""

from typing import Any, Literal

from msgspec import Struct

Term = tuple[Any, ...]

UNKNOWN = "unknown"
UNTYPED = "untyped"
NAME = "name"  # name
SELECT = "select"  # operand, name
CALL = "call"  # callee, "..." or "", arguments
INDEX = "index"  # operand, indices or type arguments
STAR = "star"  # operand
ADDRESS = "address"  # operand
RECEIVE = "receive"  # channel
SLICED = "sliced"  # operand
EITHER = "either"  # the operands of arithmetic, of which any that is typed gives the type
VALUE = "value"  # the type of which this is a value
RESULT = "result"  # an expression with several values, position
RANGE = "range"  # what is ranged over, position
COMPOSITE = "composite"  # a kind from values.py, its detail (length, direction), parts
STRUCT = "struct"  # members, the type parameters in scope
INTERFACE = "interface"  # members, the type parameters in scope
MEMBERS = "members"  # fields, methods, embedded types and unions
FIELD = "field"  # name, type
EMBEDDED = "embedded"  # name, type
METHOD = "method"  # name, signature, symbol
UNION = "union"  # types
NAMED = "named"  # symbol, type, type parameters
ALIAS = "alias"  # symbol, type, type parameters
FUNCTION = "function"  # symbol, signature, type parameters
VARIABLE = "variable"  # value
PARAMETER = "parameter"  # name, constraint
RECEIVER_PARAMETER = "receiver-parameter"  # the generic type, position

UseKind = Literal["value", "type", "call", "indexed-call", "local-call", "embed"]


class Table(Struct, array_like=True):
    """A file's declarations. Cut down to the terms that they need, it is the file's interface.

    `imports` are pairs of the name given, if any, and the path. `methods` are by receiver and name. `types` holds, by
    symbol, every defined type, local ones too, and every unnamed interface under the symbol of its first method.
    """

    package: str
    constraint: str
    imports: list[tuple[str, str]]
    terms: list[tuple[int | str, ...]]
    names: dict[str, int]
    methods: dict[str, dict[str, int]]
    types: dict[str, int]

    def pruned(self) -> "Table":
        numbers = {0: 0}
        order = [0]

        def renumber(index: int) -> int:
            if index not in numbers:
                numbers[index] = len(order)
                order.append(index)
            return numbers[index]

        def each(table: dict[str, int]) -> dict[str, int]:
            return {name: renumber(index) for name, index in table.items()}

        names, types = each(self.names), each(self.types)
        methods = {owner: each(own) for owner, own in self.methods.items()}
        # `order` grows while it is read.
        terms = [tuple([renumber(x) if isinstance(x, int) else x for x in self.terms[index]]) for index in order]
        return Table(self.package, self.constraint, self.imports, terms, names, methods, types)


class Use(Struct, array_like=True, gc=False):
    """A name in the text. `source` is an index into the body's symbols, and `call` the term of the whole call."""

    kind: UseKind
    line: int
    column: int
    name: str
    source: int
    term: int
    call: int = 0


class Body(Struct, array_like=True):
    """`places` holds where the name of each defined type and method stands, and `import_places` each import's."""

    table: Table
    uses: list[Use]
    symbols: list[str]
    places: dict[str, tuple[int, int]]
    import_places: list[tuple[int, int]]


def is_exported(name: str) -> bool:
    return name[:1].isupper()


def is_test(path: str) -> bool:
    return path.endswith("_test.go")


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]


def name_of(symbol: str) -> str:
    return symbol.rpartition("::")[2].rpartition(".")[2].partition("#")[0]
