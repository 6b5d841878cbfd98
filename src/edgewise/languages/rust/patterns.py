"""Gives the names in a pattern their types, and records the variants, constants and fields that it names."""

from tree_sitter import Node

from edgewise.binding.doubts import Doubt
from edgewise.languages.rust.associated import Use
from edgewise.languages.rust.declared import REFERENCES, Type, Types, Value, Variable
from edgewise.languages.rust.fields import Fields
from edgewise.languages.rust.items import in_project
from edgewise.languages.rust.paths import READ, Paths
from edgewise.languages.rust.position import Origin, Position
from edgewise.languages.rust.terms import COMMENTS, PATHS, parts, word

_BINDINGS = ("identifier", "shorthand_field_identifier", "self")


class Patterns:
    """A *mode* is the kind of reference through which a value is matched, or empty."""

    def __init__(self, types: Types, at: Position, paths: Paths, fields: Fields) -> None:
        self._types, self._at, self._paths, self._fields = types, at, paths, fields
        self._mark = 0

    def bind(self, node: Node | None, value: Value, mark: int) -> None:
        """The value was evaluated since a mark in the trail."""
        self._mark = mark
        self._bind(node, value, "")

    def _bind(self, node: Node | None, value: Value, mode: str) -> None:
        if node is None:
            return
        frame, kind = self._at.frame, node.type
        name = word(node) if kind in _BINDINGS else ""
        if name and not (name[0].isupper() and self._types.names.lookup(frame.scope, name, "value")):
            frame.locals[name] = frame.trail.local(Type(mode, (value,)) if mode else value, self._mark)
        elif kind == "ref_pattern" and (inner := parts(node)):
            is_unique = inner[0].type == "mut_pattern"
            self._bind(inner[0].children[-1] if is_unique else inner[0], value, "&mut" if is_unique else "&")
        elif kind == "reference_pattern":
            known = frame.solver.known(value)
            self._bind(node.children[-1], known.arguments[0] if known and known.head in REFERENCES else Variable(), "")
        elif kind in ("or_pattern", "captured_pattern", "mut_pattern"):
            for each in parts(node):
                self._bind(each, value, "" if kind == "mut_pattern" else mode)
        else:
            while (known := frame.solver.known(value)) and known.head in REFERENCES:
                value, mode = known.arguments[0], "&" if mode == "&" else str(known.head)
            self._take_apart(node, value, mode)

    def _take_apart(self, node: Node, value: Value, mode: str) -> None:
        kind, solver = node.type, self._at.frame.solver
        if kind in PATHS:
            solver.unify(self._paths.value(node).output, value)
            return
        inner = [
            child for child in node.children if child.type == "_" or (child.is_named and child.type not in COMMENTS)
        ]
        known = solver.known(value)
        if kind in ("generic_pattern", "range_pattern"):
            for each in inner[:1] if kind == "generic_pattern" else inner:
                self._take_apart(each, value, mode)
        elif kind == "tuple_struct_pattern":
            self._tuple_struct(inner[0], inner[1:], value, mode)
        elif kind == "struct_pattern":
            self._struct(inner[0], inner[1:], value, mode)
        elif kind == "tuple_pattern" and len(inner) == 1 and node.children[-2].type != ",":
            self._bind(inner[0], value, mode)
        elif kind == "tuple_pattern":
            self._in_order(inner, known.arguments if known and known.head == "()" else (), mode)
        elif kind == "slice_pattern":
            element = known.arguments[0] if known and known.head in ("[]", "[;]") else Variable()
            for each in inner:
                self._bind(each, Type("[]", (element,)) if (each.text or b"").endswith(b"..") else element, mode)

    def _tuple_struct(self, path: Node, patterns: list[Node], value: Value, mode: str) -> None:
        frame, use = self._at.frame, self._paths.value(path)
        frame.solver.unify(use.output, value)
        if use.item and in_project(use.item):
            for name in use.fields or ():
                frame.trail.add(Origin("field", use.item, name))
        elif len(patterns) == 1 and (inner := self._wrapped(use, value)):
            frame.trail.doubt(Doubt.LIBRARY_TYPE)
            use = use._replace(inputs=(inner,))
        self._in_order(patterns, use.inputs or (), mode)

    def _wrapped(self, use: Use, value: Value) -> Value | None:
        """A library's `Wrapper(inner): Wrapper<T>` nearly always holds just the `T`."""
        solver = self._at.frame.solver
        pattern, known = solver.known(use.output), solver.known(value)
        return solver.wrapped(known) if pattern and known and pattern.head == known.head else None

    def _struct(self, path: Node, patterns: list[Node], value: Value, mode: str) -> None:
        use = self._paths.value(path, READ, "type")
        self._at.frame.solver.unify(use.output, value)
        for field in patterns:
            if name := field.child_by_field_name("name"):
                words = {child.type for child in field.children}
                by_reference = "&mut" if "mutable_specifier" in words else "&"
                held = self._fields.of_whole(use, name, READ)
                self._bind(field.child_by_field_name("pattern") or name, held, by_reference if "ref" in words else mode)

    def _in_order(self, patterns: list[Node], values: tuple[Value, ...], mode: str) -> None:
        skipped = 0
        for number, pattern in enumerate(patterns):
            if pattern.type == "remaining_field_pattern":
                skipped = len(values) - len(patterns)
            else:
                place = number + skipped
                self._bind(pattern, values[place] if 0 <= place < len(values) else Variable(), mode)
