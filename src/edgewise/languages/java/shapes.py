"""What is stored of a Java file. Types are written as `terms.py` describes."""

from typing import Literal

import msgspec
from msgspec import Struct

from edgewise.binding.project import Posting
from edgewise.languages.java.terms import At, Term

PUBLIC, PROTECTED, PRIVATE, STATIC, FINAL, ABSTRACT, INTERFACE, VARARGS = (1 << bit for bit in range(8))
GENERATED = 1 << 8
"""The compiler or Lombok writes it, so it has no symbol of its own."""
READS, WRITES = 1 << 9, 1 << 10
"""For a generated method: what it does to the field that stands for it."""
PARTIAL = 1 << 11
"""For a class: it may have more members than are listed."""
CONSTRUCTOR = "<init>"

Variables = tuple[tuple[str, str], ...]
"""Type parameters: each name with its written bound."""


class Method(Struct, array_like=True, frozen=True, gc=False):
    """`symbol` is what a call points at: its id without the path. It is empty in a library."""

    flags: int
    parameters: tuple[str, ...]
    returns: str
    variables: Variables = ()
    symbol: str = ""


class Field(Struct, array_like=True, frozen=True, gc=False):
    written: str
    flags: int
    symbol: str = ""


class Shape(Struct, array_like=True, gc=False):
    """A class. `captured` holds the type parameters of the method around a local one."""

    name: str
    flags: int
    variables: Variables = ()
    supers: tuple[str, ...] = ()
    methods: dict[str, list[Method]] = {}
    fields: dict[str, Field] = {}
    nested: dict[str, str] = {}
    outer: str = ""
    captured: Variables = ()
    components: tuple[str, ...] = ()

    def abstract_names(self) -> list[str]:
        return [name for name, methods in self.methods.items() if any(each.flags & ABSTRACT for each in methods)]


class Subject(Struct, array_like=True, frozen=True, gc=False):
    """A receiver in the class `owner` that declarations alone explain: `names` lead on from a value of a written type.

    Without a type they start in the class's scope, and with neither it is the class itself.
    """

    owner: str
    written: str = ""
    names: tuple[str, ...] = ()


class Origin(Struct, array_like=True, frozen=True, gc=False):
    """Where a function object comes from.

    | kind      | It is                                                                          |
    | reference | the method `name` of the subject                                               |
    | instance  | a new object of the subject's class                                            |
    | field     | what the subject holds                                                         |
    | result    | what the method `name` of the subject returns                                  |
    | argument  | what is passed to `name` of the subject's class at `position`, of `count` in all |
    """

    kind: Literal["reference", "instance", "field", "result", "argument"]
    subject: Subject
    name: str = ""
    position: int = 0
    count: int = 0


class Transfer(Struct, array_like=True, frozen=True, gc=False):
    """A function object on its way `into` a field, or to a parameter of a method of that receiver, if it is known."""

    origin: Origin
    into: Subject | None = None
    position: int = 0
    count: int = 0


class Interface(Struct, array_like=True, gc=False):
    """`imports` and `static_imports` give the qualifiers for each imported name, `*` among them.

    `transfers` are by `stored FIELD`, `passed CALLEE` and `returned SYMBOL`.
    """

    package: str = ""
    imports: dict[str, list[str]] = {}
    static_imports: dict[str, list[str]] = {}
    classes: dict[str, Shape] = {}
    transfers: dict[str, list[Transfer]] = {}

    def declarations(self) -> dict[str, bytes]:
        """All that is read under each key by which `Declarations` reads the file."""
        found: dict[str, object] = {"package": self.package, **self.transfers}
        for name in self.imports | self.static_imports:
            found[f"import {name}"] = self.imports.get(name), self.static_imports.get(name)
        for class_id, shape in self.classes.items():
            found[class_id] = msgspec.structs.replace(shape, methods={}, fields={})
            found[f"{class_id} names"] = list(shape.methods)
            found[f"{class_id} abstract"] = shape.abstract_names()
            found |= {f"{class_id} method {name}": methods for name, methods in shape.methods.items()}
            found |= {f"{class_id} field {name}": field for name, field in shape.fields.items()}
        return {key: msgspec.msgpack.encode(value) for key, value in found.items()}


MentionKind = Literal["type_ref", "inherits", "implements", "anonymous"]
"""`anonymous` is the base of an anonymous class, which it inherits from or implements."""


class Mention(Struct, array_like=True, frozen=True, gc=False):
    """A type's dotted name, at the place of its last part."""

    kind: MentionKind
    dotted: str
    line: int
    column: int
    ask: bool = True


class Unit(Struct, array_like=True, gc=False):
    """The code of one method, of a class's fields and initializers, or of its header.

    A method or a header has `at`, and a method also `declared`: its name and its place among the class's of that name.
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
    mentions: list[Mention] = []
    steps: list[Term] = []


class Import(Struct, array_like=True, frozen=True, gc=False):
    """`at` is the last name, which follows the `qualifier`."""

    qualifier: str
    static: bool
    star: bool
    at: At


class Body(Struct, array_like=True, gc=False):
    """`classes` are the local and anonymous ones, and `slots` the names of the local variables."""

    imports: list[Import] = []
    units: list[Unit] = []
    classes: dict[str, Shape] = {}
    local_classes: list[str] = []
    slots: list[str] = []


class Posted(Struct, array_like=True, frozen=True, gc=False):
    """A method or a field, as much as ranking it needs. `symbol` is its id without the path."""

    symbol: str
    flags: int
    arity: int = 0
    overrides: bool = False


PACKAGES = Posting("package", bool)
TYPES = Posting("type", bool)
"""By the qualified name of each top-level class."""
METHODS = Posting("method", list[Posted])
FIELDS = Posting("field", list[Posted])
TRANSFERS = Posting("transfers", bool)
"""By those keys of `Interface.transfers` that may concern another file's fields and methods."""
