"""What is stored of a Go file: its interface, its postings and its body."""

from collections import defaultdict
from typing import Literal

from msgspec import Struct

from edgewise.binding.project import Posting
from edgewise.binding.terms import Excerpt, Ref, fingerprint
from edgewise.languages.go.terms import Term


class Import(Struct, array_like=True, frozen=True, gc=False):
    """`name` is the alias, or else the name that the path suggests.

    Go forbids an unused import, so where the file never says that name, the package has another: it is `misnamed`.
    """

    name: str
    path: str
    has_alias: bool
    misnamed: bool = False


class Transfer(Struct, array_like=True, frozen=True, gc=False):
    """A value that may be or hold a function, on its way `into` a field or variable, or to a callee's parameter."""

    value: Ref
    into: Ref = 0
    position: int = 0


class File(Struct, array_like=True):
    """A file's declarations. Cut down to the terms that they need, it is the file's interface.

    `methods` are by receiver and name. `types` holds, by symbol, every defined type, local ones too, and every unnamed
    interface under the symbol of its first method. `transfers` are by `stored`, `passed` or `returned` keys.
    """

    package: str
    constraint: str
    imports: list[Import]
    terms: list[Term]
    names: dict[str, Ref]
    methods: dict[str, dict[str, Ref]]
    types: dict[str, Ref]
    transfers: dict[str, list[Transfer]]

    def interface(self) -> "File":
        excerpt = Excerpt(self.terms)
        take = excerpt.take
        names, methods, types = take(self.names), take(self.methods), take(self.types)
        transfers = {
            key: [Transfer(take(each.value), take(each.into), each.position) for each in listed]
            for key, listed in self.transfers.items()
        }
        return File(self.package, self.constraint, self.imports, excerpt.close(), names, methods, types, transfers)

    def digests(self) -> dict[str, bytes]:
        """One for each key by which `Packages` reads the file."""
        terms = self.terms
        found = {"header": fingerprint(terms, (), self.package, self.constraint)}
        found["imports"] = fingerprint(terms, (), self.imports)
        by_name: dict[str, list[Import]] = defaultdict(list)
        for each in self.imports:
            by_name[each.name].append(each)
        found |= {f"import {name}": fingerprint(terms, (), imports) for name, imports in by_name.items()}
        found |= {f"name {name}": fingerprint(terms, [ref]) for name, ref in self.names.items()}
        found |= {f"type {symbol}": fingerprint(terms, [ref]) for symbol, ref in self.types.items()}
        for owner, methods in self.methods.items():
            found[f"methods {owner}"] = fingerprint(terms, (), list(methods))
            found |= {f"method {owner}.{name}": fingerprint(terms, [ref]) for name, ref in methods.items()}
        for key, listed in self.transfers.items():
            refs = [ref for each in listed for ref in (each.value, each.into)]
            found[key] = fingerprint(terms, refs, [each.position for each in listed])
        return found


def stored(name: str) -> str:
    """The key for what is put into fields and variables of a name, or by position into a struct type of that name."""
    return f"stored {name}"


def passed(callee_name: str) -> str:
    return f"passed {callee_name}"


def returned(function: str) -> str:
    return f"returned {function}"


UseKind = Literal["value", "write", "update", "type", "embed", "call", "indexed-call", "local-call", "key"]
"""An `update` reads and writes, as `x += 1` does. An `indexed-call` is `name[i](...)`, where i may be a type."""


class Use(Struct, array_like=True, gc=False):
    """A name in the text. `source` is an index into the body's symbols.

    `whole` is the term of the call that it is the callee of. For a key, it is that of the value.
    """

    kind: UseKind
    line: int
    column: int
    name: str
    source: int
    term: Ref
    whole: Ref = 0


class Reflection(Struct, array_like=True, gc=False):
    """`MethodByName(...)` on `subject`. `pieces` are the name's literal parts, with unknown text between them."""

    use: Use
    subject: Ref
    pieces: list[str]


class Body(Struct, array_like=True):
    """`places` holds where the name of each defined type and method stands, and `import_places` each import's.

    `receivers` has the term of each type name that methods are declared on. `indirect` are the callees whose own result
    is called, as in `pick()(x)`.
    """

    file: File
    symbols: list[str] = []
    uses: list[Use] = []
    indirect: list[Use] = []
    reflections: list[Reflection] = []
    receivers: dict[str, Ref] = {}
    places: dict[str, tuple[int, int]] = {}
    import_places: list[tuple[int, int]] = []


class Header(Struct, array_like=True, frozen=True, gc=False):
    package: str
    constraint: str


class Member(Struct, array_like=True, frozen=True, gc=False):
    symbol: str
    owner: str


class Requirement(Struct, array_like=True, frozen=True, gc=False):
    """An interface's own `methods`, and for some of them a type that the signature names, as `Method Type`."""

    symbol: str
    methods: tuple[str, ...]
    mentions: tuple[str, ...]


PACKAGES = Posting("package", Header)
"""By folder, from each file that is no test."""
NAMES = Posting("name", str)
"""By `FOLDER NAME`: the package of the file that declares it."""
RECEIVERS = Posting("receiver", str)
"""By `FOLDER TYPE`: the package of a file that declares methods on it."""
RENAMED = Posting("renamed", list[str])
"""By `FOLDER TYPE`: its aliases, on which methods may be declared too."""
ALIASES = Posting("aliases", list[str])
"""All the names that are aliases, under the empty name."""
METHODS = Posting("method", list[Member])
FIELDS = Posting("field", list[Member])
REQUIREMENTS = Posting("requires", list[Requirement])
"""By each of an interface's own methods."""
BUILT_ON = Posting("built on", list[str])
"""By a type's name: the symbols of the types that embed it or are defined as it."""
TRANSFERS = Posting("transfers", bool)
"""By the keys of `File.transfers`."""
IS_STANDARD_LIBRARY = Posting("standard library", bool)
"""Under the empty name, from a file that imports `internal/...`, as only the standard library may."""
