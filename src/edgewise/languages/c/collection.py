"""What the readers of one file gather, and which of it other files may see."""

from typing import NamedTuple

from edgewise.languages.c import shapes
from edgewise.languages.c.preprocessing import Text
from edgewise.languages.c.shapes import Entry, Field, Scope, Type
from edgewise.languages.c.skeleton import Skeleton
from edgewise.syntax.facts import Definitions


class Head(NamedTuple):
    """What the stores in a function need of its declaration."""

    name: str
    parameters: tuple[str, ...]
    result: str
    is_constructor: bool


class Collection:
    """What is collected for one file.

    `named` holds the offsets of the names that are declared, and `parsed` those of the names in C++'s steps.
    `variable_types` is by offset too, and `heads` by the function's id.
    """

    def __init__(self, path: str, text: Text, skeleton: Skeleton, definitions: Definitions, cpp: bool) -> None:
        self.path, self.text, self.skeleton, self.definitions, self.cpp = path, text, skeleton, definitions, cpp
        self.private: dict[str, list[Entry]] = {}
        self.public: dict[str, list[Entry]] = {}
        self.fields: dict[str, list[Field]] = {}
        self.aliases: dict[str, list[str]] = {}
        self.usings: list[tuple[Scope, Type]] = []
        self.functions: list[tuple[Entry, int, int]] = []
        self.undocumented: list[Entry] = []
        self.docs: dict[str, list[tuple[Entry, str]]] = {}
        self.spans: list[tuple[int, int, str]] = []
        self.named: set[int] = set()
        self.parsed: set[int] = set()
        self.variable_types: dict[int, Type] = {}
        self.heads: dict[str, Head] = {}
        self.has_methods = skeleton.has_methods
        self.is_header = shapes.is_header(path)

    def enter(self, entry: Entry, local: bool = False) -> None:
        linked = entry.flags & (shapes.HAS_BODY | shapes.INTERNAL | shapes.MEMBER) == shapes.HAS_BODY
        # A header may name a class that only a source file defines.
        is_opaque = entry.kind == "class" and not entry.flags & shapes.INTERNAL
        table = self.public if not local and (self.is_header or linked or is_opaque) else self.private
        table.setdefault(entry.name, []).append(entry)

    def note_doc(self, function: Entry, doc: str | None) -> None:
        if doc and not function.flags & shapes.HAS_BODY:
            self.docs.setdefault(function.name, []).append((function, doc))
        elif not doc and function.flags & shapes.HAS_BODY:
            self.undocumented.append(function)
