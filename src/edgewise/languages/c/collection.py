"""What the readers of one file gather, and which of it other files may see."""

from edgewise.languages.c import shapes
from edgewise.languages.c.preprocessing import Text
from edgewise.languages.c.shapes import Entry, Scope, Type
from edgewise.languages.c.skeleton import Skeleton
from edgewise.syntax.facts import Definitions


class Collection:
    """What is collected for one file. `named` holds the offsets of the names that are accounted for."""

    def __init__(self, path: str, text: Text, skeleton: Skeleton, definitions: Definitions, cpp: bool) -> None:
        self.path, self.text, self.skeleton, self.definitions, self.cpp = path, text, skeleton, definitions, cpp
        self.private: dict[str, list[Entry]] = {}
        self.public: dict[str, list[Entry]] = {}
        self.usings: list[tuple[Scope, Type]] = []
        self.functions: list[tuple[Entry, int, int]] = []
        self.undocumented: list[Entry] = []
        self.docs: dict[str, list[tuple[Entry, str]]] = {}
        self.spans: list[tuple[int, int, str]] = []
        self.named: set[int] = set()
        self.has_methods = False
        self.is_header = shapes.is_header(path)

    def enter(self, entry: Entry, local: bool = False) -> None:
        linked = entry.flags & (shapes.HAS_BODY | shapes.INTERNAL | shapes.MEMBER) == shapes.HAS_BODY
        # A header may name a class that only a source file defines.
        is_opaque = entry.kind == "class" and not entry.flags & shapes.INTERNAL
        table = self.public if not local and (self.is_header or linked or is_opaque) else self.private
        table.setdefault(entry.name, []).append(entry)

    def note_doc(self, function: Entry, doc: str | None) -> None:
        if doc and not function.flags & shapes.HAS_BODY:
            self.docs.setdefault(shapes.doc_key(function.name), []).append((function, doc))
        elif not doc and function.flags & shapes.HAS_BODY:
            self.undocumented.append(function)
