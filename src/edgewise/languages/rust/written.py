"""The sites in a type as it is written."""

from tree_sitter import Node

from edgewise.binding.sites import Site, SiteKind
from edgewise.languages.rust.declared import Types, Value, substituted
from edgewise.languages.rust.names import PRIMITIVES, Found, is_parameter
from edgewise.languages.rust.position import Evaluate, Position
from edgewise.languages.rust.recording import Recorder
from edgewise.languages.rust.terms import PATHS, parts, segments, term, terms, word

# The child of each of these that is no type.
_NAMED_BY = {"type_binding": "name", "const_parameter": "name", "function_type": "trait"}


class WrittenTypes:
    """`evaluate` is for the expressions in a type, such as an array's length."""

    def __init__(self, types: Types, at: Position, sites: Recorder, evaluate: Evaluate) -> None:
        self._types, self._at, self._sites, self._evaluate = types, at, sites, evaluate

    def type(self, node: Node | None) -> Value:
        """A type in a body, with its sites recorded."""
        self.record(node)
        return substituted(self._types.lower(term(node), self._at.frame.scope), {}, fresh=True)

    def arguments(self, node: Node | None) -> tuple[Value, ...]:
        if node is None:
            return ()
        self.record(node)
        return tuple(substituted(self._types.lower(each, self._at.frame.scope), {}, fresh=True) for each in terms(node))

    def record(self, node: Node | None, kind: SiteKind = "type_ref") -> None:
        """Record each name in a type. The site of the outermost one is of the given kind."""
        if node is None or node.type in ("lifetime", "primitive_type"):
            return
        if node.type in PATHS:
            self._path(node, kind)
            return
        skipped = node.child_by_field_name(_NAMED_BY[node.type]) if node.type in _NAMED_BY else None
        for child in parts(node):
            is_length = child.type == "identifier" and node.type == "array_type"
            if is_length or child.type.endswith(("expression", "block", "invocation")):
                self._evaluate(child, None)
            elif child != skipped:
                self.record(child, kind if node.type == "higher_ranked_trait_bound" else "type_ref")

    def _path(self, node: Node, kind: SiteKind) -> None:
        path = segments(node)
        first, last = path[0][0], path[-1][0]
        is_bracketed = first is not None and first.type == "bracketed_type"
        for inner in (first if is_bracketed else None, *(arguments for _, arguments in path)):
            self.record(inner)
        names = [word(name) for name, _ in path]
        if is_bracketed or names[0] in ("Self", "_") or last is None:
            return
        found, used = self._types.names.walk(self._at.frame.scope, names, "type")
        is_whole = used == len(names)
        if found is None and names[-1].isupper() and self._types.names.walk(self._at.frame.scope, names, "value")[0]:
            # The parser takes a constant among a type's arguments for a type.
            self._evaluate(node, None)
        elif found or last.type != "identifier":
            self.name(path[used - 1][0], found, kind)
        if not is_whole and last.type == "identifier" and names[-1].isupper():
            self._evaluate(node, None)

    def name(self, node: Node | None, found: Found | None, kind: SiteKind = "type_ref") -> Site | None:
        if node is None or word(node) in PRIMITIVES or (found and is_parameter(found.target)):
            return None
        return self._sites.found(kind, node, found)
