"""Finds where a file puts functions away, to be called later: in fields, parameters, constants and results.

Extraction does not read bodies. So a search of the text finds the words that may be functions used as values, and
only those are looked at in the tree. The binder drops the ones that turn out to be something else.
"""

import re
from collections.abc import Iterator, Mapping

from tree_sitter import Node

from edgewise.languages.rust.shapes import Item, Store, Term
from edgewise.languages.rust.terms import PATHS, SELF_TERM, parts, term, word
from edgewise.syntax.parsing import text

KEEPERS = frozenset({"Some", "Ok", "new", "from", "pin", "insert", "push", "push_back", "push_front", "or_insert"})
"""The standard functions that keep what they are given, and do not call it."""

_VALUE = re.compile(rb"(?<![\w.'])[a-z_]\w*+(?=\s*+(?:[,;)\]}]|as\b))")
_CONSTANT_OR_FIELD = re.compile(rb"\b[A-Z][A-Z0-9_]+\b|(?<!\.)\.([a-z_]\w*+)(?!\s*[(:])")
_PARAMETER = re.compile(rb"\b(\w++)\s*+:\s")
_BINDING = re.compile(rb"(?:\b(?:let|mut|for)\s++(?!mut\b)|\|\s*+)(\w++)")
_CALLABLE = re.compile(r"Fn|Func|Handler|Callback|Hook|Listener|Action")
_PATTERN_HOLDERS = frozenset({"parameter", "closure_parameters", "let_declaration", "match_pattern", "field_pattern"})


def field_key(name: str) -> str:
    return f"field {name}"


def parameter_key(function: str, position: int) -> str:
    """The position does not count `self`."""
    return f"parameter {function} {position}"


def result_key(item: Item) -> str:
    """For what a function returns, or a constant holds."""
    return f"result {item.id}"


def may_be_callable(written: Term, item: Item) -> bool:
    """Whether a type in an item looks like that of a function, or like that of something that holds functions."""
    if written.form == "fn" or (written.names and _CALLABLE.search(written.names[-1])):
        return True
    is_bounded = any(subject == written and bound.form == "fn" for subject, bound in item.clauses)
    return is_bounded or any(may_be_callable(each, item) for each in written.arguments)


class Holder:
    """A function or a constant, with its body. `parameters` gives the position of each one that may be a function."""

    def __init__(self, index: int, item: Item, body: Node, parameters: Mapping[str, int]) -> None:
        self._index, self._item, self._body, self._parameters = index, item, body, parameters
        self._bindings: dict[bytes, int] | None = None

    def stores(self, code: bytes, functions: frozenset[bytes]) -> Iterator[tuple[str, Store]]:
        """`functions` are the names that the file defines or imports."""
        names = functions | {name.encode() for name in self._parameters} if self._parameters else functions
        if may_be_callable(self._item.type, self._item):
            yield from self._handed_on(code)
        is_constant, hidden = self._item.kind == "constant", set[str]()
        for found in _VALUE.finditer(code, self._body.start_byte, self._body.end_byte + 1):
            start = found.start()
            is_scoped = code.startswith(b"::", start - 2)
            node = None
            if is_scoped or is_constant or found[0] in names:
                node = self._body.descendant_for_byte_range(start, found.end())
            if node is None or node.type != "identifier" or node.parent is None:
                continue
            name = word(node)
            if _is_bound_here(node):
                hidden.add(name)
            elif is_scoped:
                yield self._stored(*_whole_path(node, code), 0)
            elif name in self._parameters:
                yield self._stored(node, None, self._parameters[name])
            elif name not in hidden and not self._is_bound_before(found[0], start, code):
                yield self._stored(node, Term("path", (name,)), 0)

    def _handed_on(self, code: bytes) -> Iterator[tuple[str, Store]]:
        """An item that gives a function may take it from any constant or field that it reads."""
        for found in _CONSTANT_OR_FIELD.finditer(code, self._body.start_byte, self._body.end_byte):
            source = Term("field", (found[1].decode(),)) if found[1] else Term("path", (found[0].decode(),))
            yield result_key(self._item), Store(self._index, source)

    def _is_bound_before(self, name: bytes, offset: int, code: bytes) -> bool:
        """Whether a local variable or a parameter may hide the function."""
        if self._bindings is None:
            body = self._body
            found = [*_PARAMETER.finditer(code, (body.parent or body).start_byte, body.start_byte)]
            found += _BINDING.finditer(code, body.start_byte, body.end_byte)
            self._bindings = {each[1]: each.start() for each in reversed(found)}
        return self._bindings.get(name, offset) < offset

    def _stored(self, node: Node, function: Term | None, position: int) -> tuple[str, Store]:
        key, owner = self._destination(node)
        return key, Store(self._index, function, position, owner)

    def _destination(self, node: Node) -> tuple[str, Term | None]:
        """The key of the place that a value goes to, and the path of its owner."""
        while (parent := node.parent) is not None and node != self._body:
            if parent.type in ("field_initializer", "shorthand_field_initializer"):
                literal = parent.parent.parent if parent.parent else None
                return field_key(word(parts(parent)[0])), term(literal and literal.child_by_field_name("name"))
            if parent.type == "assignment_expression" and (field := _field_in(parent.children[0])):
                return field
            if parent.type == "arguments" and parent.parent and (passed := _passed(parent.parent, parts(parent), node)):
                return passed
            node = parent
            if parent.type == "block":
                break
        return result_key(self._item), None


def _passed(call: Node, arguments: list[Node], argument: Node) -> tuple[str, Term | None] | None:
    """None if the call only wraps its argument, or keeps it in a local variable."""
    callee = call.children[0]
    callee = callee.children[0] if callee.type == "generic_function" else callee
    position = arguments.index(argument) if argument in arguments else 0
    if callee.type == "field_expression":
        name = word(callee.child_by_field_name("field"))
        return _field_in(callee.children[0]) if name in KEEPERS else (parameter_key(name, position), None)
    path = term(callee)
    if not path.names or path.names[-1] in ("Some", "Ok") or path.names[-2:-1] in (("Box",), ("Rc",), ("Arc",)):
        return None
    if path.names[-1][:1].isupper():
        return field_key(str(position)), path
    return (parameter_key(path.names[-1], position), path) if path.names[-1] != "from" else None


def _field_in(place: Node) -> tuple[str, Term | None] | None:
    """The field that a place is or lies in, as in `self.handlers.lock().entry(key)`."""
    while place.named_child_count and place.type != "field_expression":
        is_method = place.type == "call_expression" and place.children[0].type == "field_expression"
        place = place.children[0].children[0] if is_method else place.named_children[0]
    if place.type != "field_expression":
        return None
    owner = SELF_TERM if place.children[0].type == "self" else None
    return field_key(word(place.child_by_field_name("field"))), owner


def _whole_path(last: Node, code: bytes) -> tuple[Node, Term]:
    """The path that ends in a word. Among a macro's tokens it has no node of its own."""
    if last.parent and last.parent.type in PATHS:
        return last.parent, term(last.parent)
    start = re.search(rb"[\w:]*$", code[max(0, last.start_byte - 200) : last.start_byte])
    return last, Term("path", (*(start[0].decode() if start else "").split("::")[:-1], text(last)))


def _is_bound_here(name: Node) -> bool:
    parent = name.parent
    if parent is None or parent.child_by_field_name("value") == name:
        return False
    return parent.type in _PATTERN_HOLDERS or parent.type.endswith(("_pattern", "use_list", "use_declaration"))
