"""Expressions for what a stretch of text gives, and for what a variable holds."""

import re
from collections.abc import Sequence

from tree_sitter import Node

from edgewise.languages.generic.captures import Capture
from edgewise.languages.generic.dialect import Dialect
from edgewise.languages.generic.reading import Reading, Span, split
from edgewise.languages.generic.scopes import Placed, Scope
from edgewise.languages.generic.shapes import (
    EACH,
    ELEMENT,
    LAMBDA_RECEIVER,
    MODULE,
    NULL,
    PERHAPS,
    SELF,
    SUPER,
    UNKNOWN,
    VALUE,
    VARIABLES,
    Called,
    Expression,
    Interface,
    Typed,
)

_FORMS = frozenset({"call", "read", "same", "cast", "element"})
_MOST_STEPS = 16
_MOST_DEPTH = 24
_MOST_ASSIGNMENTS = 8
_UNKNOWN: Expression = (UNKNOWN,)


class Values:
    def __init__(self, found: Sequence[Capture], reading: Reading, dialect: Dialect, interface: Interface) -> None:
        self._reading = reading
        self._dialect = dialect
        self._interface = interface
        self._forms: dict[Span, Capture] = {}
        for capture in found:
            if capture.role in _FORMS:
                self._forms.setdefault(capture.node.byte_range, capture)
        self._given: dict[int, Expression] = {}

    def of(self, span: Span, scope: Scope, depth: int = 0) -> Expression:
        return self.settled(self._written(span, depth), scope, span[0], depth)

    def receiver(self, capture: Capture, depth: int = 0) -> Expression:
        """What stands before a use's name, as it is written."""
        assert capture.name
        qualifier, nodes = capture.name.parts[:-1], capture.nodes
        if "dynamic" in capture.properties:
            return _UNKNOWN
        if "same_name" in capture.properties:
            return (SUPER,)
        if "type" in nodes:
            return self._reading.type(nodes["type"])
        if receiver := nodes.get("receiver") or _field_above(capture.node, capture.properties.get("receiver")):
            return self._written(receiver.byte_range, depth + 1) + qualifier
        if "selector" in nodes:
            return self._reading.chain(self._reading.before_selector(nodes["selector"]))
        if "module" in nodes:
            return MODULE, *self._reading.chain(nodes["module"].byte_range)
        return (MODULE, *qualifier) if qualifier and self._dialect.module_qualifiers else qualifier

    def settled(self, expression: Expression, scope: Scope, offset: int, depth: int = 0) -> Expression:
        """An expression in which a local variable has given way to what it holds."""
        if not expression:
            return ()
        head, rest = expression[0], expression[1:]
        if head in self._dialect.self_words:
            own = self._self(scope, offset)
            return _UNKNOWN if own[0] == UNKNOWN else (*own, *rest)
        if head in self._dialect.super_words:
            return SUPER, *rest
        key = head.key if isinstance(head, Called) else head
        holder = scope.holder_of(key, offset) if isinstance(key, str) else None
        if holder and isinstance(key, str) and key not in holder.defined:
            if isinstance(head, str):
                expression = *self.held(holder.locals[key], offset, depth + 1), *rest
            elif not self._dialect.separate_names:
                return _UNKNOWN
        return _UNKNOWN if len(expression) > _MOST_STEPS or expression[0] == UNKNOWN else expression

    def held(self, places: Sequence[Placed], offset: int | None = None, depth: int = 0) -> Expression:
        """What the assignments agree on. Failing that, perhaps the last before a place, or the only known one."""
        before = [place for place in places if offset is not None and place.capture.node.start_byte < offset]
        weighed = places if len(places) <= _MOST_ASSIGNMENTS else before[-1:] or places[:_MOST_ASSIGNMENTS]
        found = {self.given(place, depth) for place in weighed} - {(NULL,)}
        if len(found) == 1 and weighed is places:
            return found.pop()
        if before and (last := self.given(before[-1], depth)) not in (_UNKNOWN, (NULL,)):
            return *last, PERHAPS
        found.discard(_UNKNOWN)
        return (*found.pop(), PERHAPS) if len(found) == 1 else _UNKNOWN

    def given(self, place: Placed, depth: int = 0) -> Expression:
        """What one declaration, assignment or result gives."""
        capture, scope = place
        if id(capture) not in self._given:
            self._given[id(capture)] = _UNKNOWN  # until it is known, for a variable that is made from itself
            if depth < _MOST_DEPTH:
                self._given[id(capture)] = self._first_given(capture, scope, depth)
        return self._given[id(capture)]

    def alias(self, places: Sequence[Placed]) -> Expression:
        """The plain name that a variable is assigned once, as in `local insert = table.insert`."""
        first = places[0].capture
        if len(places) > 1 or "value" not in first.nodes or not (first.role == "local" or first.kind in VARIABLES):
            return ()
        span = self._value(first)
        form = self._forms.get(span)
        chain = () if form and form.role != "read" else self._reading.chain(span)
        return chain if all(isinstance(step, str) and step != UNKNOWN for step in chain) else ()

    def documented(self, what: str, doc: str | None, name: str = "") -> Expression:
        """The type that a comment gives a `result`, a `variable` or a `parameter`."""
        pattern = self._dialect.documented.get(what)
        match = re.search(pattern.replace("{}", re.escape(name)), doc) if pattern and doc else None
        found = self._reading.type_in(match[1]) if match else _UNKNOWN
        return () if found == _UNKNOWN else found

    def declared(self, capture: Capture, documented: Expression) -> Expression:
        """A comment refines a type of the language's own, such as `array`."""
        written = self._reading.type(capture.nodes["type"]) if "type" in capture.nodes else ()
        is_own = not written or (isinstance(written[0], Typed) and written[0].keys[0] in self._dialect.primitives)
        return documented if documented and (is_own or written == _UNKNOWN) else written

    def count(self, capture: Capture) -> int | None:
        """The number of a call's arguments, where that chooses an overload."""
        arguments = capture.nodes.get("arguments")
        if "operand" in capture.nodes:
            return 1
        if not self._dialect.overloads or not (arguments or capture.extra_arguments):
            return None
        texts = [self._reading.text(span) for span in self._reading.items(arguments)] if arguments else []
        if any(re.match(self._dialect.spread_argument, text) for text in texts):
            return None
        counted = [text for text in texts if not re.match(self._dialect.uncounted_argument, text)]
        return len(counted) + len(capture.extra_arguments)

    def _first_given(self, capture: Capture, scope: Scope, depth: int) -> Expression:
        is_local = capture.role == "local" and capture.name
        named = capture.name.text if capture.name else ""
        documented = self.documented("parameter", scope.parent.doc, named) if is_local else ()
        if declared := self.declared(capture, documented):
            return declared
        if "each" in capture.nodes:
            found = *self.of(capture.nodes["each"].byte_range, scope, depth), EACH
        elif capture.role == "result":
            found = self.of(capture.node.byte_range, scope, depth)
        elif "value" in capture.nodes:
            found = self.of(self._value(capture), scope, depth)
            found = found if found == (NULL,) else (*found, VALUE)
        else:
            return _UNKNOWN
        return _UNKNOWN if found[0] == UNKNOWN else found

    def _self(self, scope: Scope, offset: int) -> Expression:
        block: Scope | None = scope
        doubt: Expression = ()
        while block and block.is_local:
            if LAMBDA_RECEIVER in block.locals and offset >= block.locals[LAMBDA_RECEIVER][0].capture.node.start_byte:
                return *self.held(block.locals[LAMBDA_RECEIVER]), *doubt
            if block.own in self._interface.extended:
                return *self._interface.extended[block.own], *doubt
            doubt = (PERHAPS,) if block.is_lambda and self._dialect.declared_results else doubt
            block = block.outer
        return SELF, *doubt

    def _value(self, capture: Capture) -> Span:
        place = capture.nodes.get("name") if "parallel" in capture.properties else None
        return self._reading.value_span(capture.nodes["value"], place)

    def _written(self, span: Span, depth: int) -> Expression:
        form = self._forms.get(span)
        if depth > _MOST_DEPTH:
            return _UNKNOWN
        if form is None:
            return self._reading.literal(span) or self._reading.chain(span)
        if form.role == "cast":
            return self._reading.type(form.nodes["type"])
        if form.role == "same":
            return self._written(form.nodes["value"].byte_range, depth + 1)
        if form.role == "element":
            return *self._written(form.nodes["value"].byte_range, depth + 1), ELEMENT
        assert form.name
        if "creates" in form.nodes:
            return self._reading.type(form.nodes["creates"])
        if "type" in form.properties:
            return self._reading.type(form.nodes.get("name", form.node))
        key = form.name.parts[-1]
        if form.role == "call" and form.node.byte_range != form.nodes.get("name", form.node).byte_range:
            return *self.receiver(form, depth), Called(key, self.count(form), self._named_type(form))
        return *self.receiver(form, depth), self._reading.type_key(key, form.name.type_arguments)

    def _named_type(self, call: Capture) -> Expression:
        assert call.name
        if "type_arguments" in call.nodes:
            return self._reading.type_in(split(self._reading.text(call.nodes["type_arguments"].byte_range)[1:-1])[-1])
        if call.name.type_arguments:
            return self._reading.type_in(split(call.name.type_arguments)[-1])
        arguments = call.nodes.get("arguments")
        text = (
            self._reading.text((arguments.start_byte + 1, min(arguments.end_byte, arguments.start_byte + 200)))
            if arguments
            else ""
        )
        literal = re.match(self._dialect.class_literal, text)
        return self._reading.type_in(literal[1]) if literal else ()


def _field_above(node: Node, field: str | None) -> Node | None:
    """The nearest child of this name that stands before a node in one of the nodes around it."""
    outer = node.parent if field else None
    while outer and field:
        found = outer.child_by_field_name(field)
        if found and found.end_byte <= node.start_byte:
            return found
        outer = outer.parent
    return None
