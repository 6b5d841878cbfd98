"""Walks a body once, giving each expression a type and recording its sites."""

import re
from collections.abc import Callable

from tree_sitter import Node

from edgewise.languages.rust.associated import Associated
from edgewise.languages.rust.callables import Callables
from edgewise.languages.rust.calls import Calls
from edgewise.languages.rust.declared import Type, Types, Value, Variable
from edgewise.languages.rust.fields import Fields
from edgewise.languages.rust.guesses import Guesses
from edgewise.languages.rust.implicit import Implicit
from edgewise.languages.rust.invocations import BOOL, TEXT, Invocations
from edgewise.languages.rust.items import in_project
from edgewise.languages.rust.operators import ARITHMETIC, BINARY, Operators
from edgewise.languages.rust.paths import READ, READ_AND_WRITE, WRITE, Access, Paths
from edgewise.languages.rust.patterns import Patterns
from edgewise.languages.rust.position import Position
from edgewise.languages.rust.recording import Recorder
from edgewise.languages.rust.shapes import Body
from edgewise.languages.rust.solving import FLOAT, INTEGER, is_number
from edgewise.languages.rust.terms import PATHS, parts, reference_form, word
from edgewise.languages.rust.written import WrittenTypes
from edgewise.syntax.parsing import text

_UNIT = Type("()")
_SUFFIX = re.compile(r"[iu](?:8|16|32|64|128|size)$|^(?!0x).*(f32|f64)$")
_ONLY_LITERALS = re.compile(rb"""(?:b?"(?:[^"\\]|\\.)*+"|b?'(?:[^'\\]|\\.)[^']*+'|\d\w*+|//.*+|[^\w'"])*+""")
_FRACTION = re.compile(r"[\d_]+[.eE]")
_LARGE_TABLE = 2000


class Expressions:
    """`read_item` is called for each item in a block."""

    def __init__(
        self,
        types: Types,
        callables: Callables,
        at: Position,
        sites: Recorder,
        body: Body,
        read_item: Callable[[Node], None],
    ) -> None:
        self._types, self._at, self._body, self._read_item = types, at, body, read_item
        self._breaks: Value = Variable()
        guesses = Guesses(types, at)
        self.written = WrittenTypes(types, at, sites, self.value)
        self.associated = Associated(types, at, sites, guesses)
        self.invocations = Invocations(types, at, sites, self.value, callables)
        self._paths = Paths(types, at, sites, self.written, self.associated, guesses)
        self._fields = Fields(types, at, sites, guesses)
        self.patterns = Patterns(types, at, self._paths, self._fields)
        self._operators = Operators(at, sites, self.associated)
        self._implicit = Implicit(at, sites)
        self._calls = Calls(
            at, sites, self.value, self._paths, self.associated, self._fields, self.written, guesses, callables
        )

    def value(self, node: Node | None, expected: Value | None = None) -> Value:
        if node is None:
            return Variable()
        return _EVALUATORS.get(node.type, Expressions._other)(self, node, expected)

    def check(self, node: Node | None, expected: Value) -> None:
        self._at.frame.solver.unify(expected, self.value(node, expected))

    def _child(self, node: Node, name: str, expected: Value | None = None) -> Value:
        return self.value(node.child_by_field_name(name), expected)

    def _other(self, node: Node, _: Value | None) -> Value:
        for child in parts(node):
            self.value(child)
        return Variable()

    def _inner(self, node: Node, expected: Value | None) -> Value:
        return self.value(next(iter(parts(node)), None), expected)

    def _number(self, node: Node, expected: Value | None) -> Value:
        if suffix := _SUFFIX.search(text(node)):
            return Type(suffix[1] or suffix[0])
        known = self._at.frame.solver.known(expected) if expected else None
        literal = FLOAT if _FRACTION.match(text(node)) else INTEGER
        return known if known and is_number(known.head) else literal

    def _quoted(self, node: Node, _: Value | None) -> Value:
        is_bytes = self._body.code[node.start_byte + self._at.shift] == ord("b")
        if node.type == "char_literal":
            return Type("u8" if is_bytes else "char")
        return Type("&", (Type("[;]", (Type("u8"),)),)) if is_bytes else TEXT

    def _place(self, node: Node | None, access: Access) -> Value:
        """An expression that may be assigned to."""
        frame = self._at.frame
        if node is None:
            return Variable()
        if node.type == "field_expression":
            mark = frame.trail.mark()
            return self._fields.of_receiver(node, self.value(node.children[0]), mark, access)
        if node.type in ("parenthesized_expression", "tuple_expression"):
            inner = tuple(self._place(each, access) for each in parts(node))
            return inner[0] if node.type == "parenthesized_expression" and inner else Type("()", inner)
        if node.type not in PATHS:
            return self.value(node)
        if local := frame.locals.get(word(node)):
            frame.trail.use(local)
            return local.type
        use = self._paths.value(node, access)
        if use.fields == {}:
            self._implicit.made(node, use.output)
        return use.output if use.inputs is None else Type("fn", (*use.inputs, use.output))

    def _block(self, node: Node, expected: Value | None) -> Value:
        frame = self._at.frame
        outer = frame.scope, frame.locals
        index = self._body.starts.get(node.start_byte + self._at.shift)
        if index is not None and self._types.items.kind((frame.scope[0], index)) == "block":
            frame.scope = frame.scope[0], index
        frame.locals = dict(frame.locals)
        result: Value = Variable()
        statements = parts(node)
        for child in statements:
            if child.type == "let_declaration":
                self._let(child, None)
            elif child.type == "expression_statement":
                is_tail = child is statements[-1] and child.children[-1].type != ";"
                found = self.value(child.children[0], expected if is_tail else None)
                result = found if is_tail else result
            elif child.type.endswith(("_item", "_declaration", "_definition")):
                self._read_item(child)
            else:
                result = self.value(child, expected if child is statements[-1] else None)
        frame.scope, frame.locals = outer
        return result if statements and statements[-1].type != "empty_statement" else Variable()

    def _let(self, node: Node, _: Value | None) -> Value:
        written, mark = node.child_by_field_name("type"), self._at.frame.trail.mark()
        if written:
            value = self.written.type(written)
            self.check(node.child_by_field_name("value"), value)
        else:
            value = self._child(node, "value")
        self._child(node, "alternative")
        self.patterns.bind(node.child_by_field_name("pattern"), value, mark)
        return BOOL

    def _joined(self, branches: list[Value]) -> Value:
        for branch in branches[1:]:
            self._at.frame.solver.unify(branches[0], branch)
        return branches[0] if branches else Variable()

    def _if(self, node: Node, expected: Value | None) -> Value:
        outer, self._at.frame.locals = self._at.frame.locals, dict(self._at.frame.locals)
        self._child(node, "condition")
        first = self._child(node, "consequence" if node.type == "if_expression" else "body", expected)
        self._at.frame.locals = outer
        return self._joined([first, self._child(node, "alternative", expected)])

    def _match(self, node: Node, expected: Value | None) -> Value:
        frame, branches = self._at.frame, []
        outer, start = frame.locals, frame.trail.mark()
        subject = frame.trail.local(self._child(node, "value"), start)
        for arm in parts(node.child_by_field_name("body")):
            frame.locals, mark = dict(outer), frame.trail.mark()
            frame.trail.use(subject)
            if pattern := arm.child_by_field_name("pattern"):
                self.patterns.bind(pattern.children[0], subject.type, mark)
                self._child(pattern, "condition")
            branches.append(self._child(arm, "value", expected))
        frame.locals = outer
        return self._joined(branches)

    def _for(self, node: Node, _: Value | None) -> Value:
        frame = self._at.frame
        outer, mark = frame.locals, frame.trail.mark()
        items = self._child(node, "value")
        keyword = next(child for child in node.children if child.type == "for")
        self._implicit.call(keyword, "IntoIterator", "into_iter", items)
        self._implicit.call(keyword, "Iterator", "next", items)
        frame.locals = dict(outer)
        self.patterns.bind(node.child_by_field_name("pattern"), Type(".Item", (items,)), mark)
        self._child(node, "body")
        frame.locals = outer
        return _UNIT

    def _loop(self, node: Node, _: Value | None) -> Value:
        outer, self._breaks = self._breaks, Variable()
        self._child(node, "body")
        result, self._breaks = self._breaks, outer
        return result

    def _leave(self, node: Node, _: Value | None) -> Value:
        labelled = any(child.type == "label" for child in node.children)
        wanted = (
            self._at.frame.returns if node.type == "return_expression" else Variable() if labelled else self._breaks
        )
        self.check(next(iter(parts(node)), None), wanted)
        return Variable()

    def _closure(self, node: Node, expected: Value | None) -> Value:
        frame, start = self._at.frame, self._at.frame.trail.mark()
        wanted = frame.solver.callable(expected) if expected else None
        outer, frame.locals = (frame.locals, frame.returns), dict(frame.locals)
        is_argument = node.parent is not None and node.parent.type == "arguments"
        listed = node.child_by_field_name("parameters")
        inputs: list[Value] = []
        for parameter in (c for c in listed.children if c.is_named or c.type == "_") if listed else ():
            is_typed = parameter.type == "parameter"
            value = self.written.type(parameter.child_by_field_name("type")) if is_typed else Variable()
            if wanted and len(inputs) < len(wanted.arguments) - 1:
                frame.solver.unify(value, wanted.arguments[len(inputs)])
            inputs.append(value)
            pattern = parameter.child_by_field_name("pattern") if is_typed else parameter
            self.patterns.bind(pattern, value, self._calls.closure_mark if is_argument else start)
        output = frame.returns = self.written.type(node.child_by_field_name("return_type"))
        if wanted:
            frame.solver.unify(output, wanted.arguments[-1])
        self.check(node.child_by_field_name("body"), output)
        frame.locals, frame.returns = outer
        if not is_argument:
            # To call the closure is not to call what its body reads.
            frame.trail.forget(start)
        return Type("fn", (*inputs, output))

    def _async(self, node: Node, _: Value | None) -> Value:
        outer, self._at.frame.returns = self._at.frame.returns, Variable()
        self.check(parts(node)[-1], self._at.frame.returns)
        output, self._at.frame.returns = self._at.frame.returns, outer
        return Type("dyn", (Type(self._types.standard("future::Future"), (Type("=Output", (output,)),)),))

    def _try(self, node: Node, _: Value | None) -> Value:
        known = self._at.frame.solver.known(self._inner(node, None))
        # A library's own alias of `Result` has the value first too.
        carries = known and known.arguments and self._types.items.name_of(known.head).endswith(("::Option", "::Result"))
        self._implicit.conversion(
            node.children[-1], known.arguments[1] if known and known.arguments[1:] else Variable()
        )
        return known.arguments[0] if known and carries else Variable()

    def _reference(self, node: Node, expected: Value | None) -> Value:
        raw = any(child.type == "raw" for child in node.children)
        known = self._at.frame.solver.known(expected) if expected else None
        inner = node.child_by_field_name("value")
        # Only a closure is told what is wanted, as anything else may be coerced on the way.
        hint = known if inner and inner.type == "closure_expression" else None
        return Type("*" if raw else reference_form(node), (self.value(inner, hint),))

    def _unary(self, node: Node, _: Value | None) -> Value:
        value, sign = self._inner(node, None), node.children[0]
        known = self._at.frame.solver.known(value)
        if known is None:
            return Variable()
        if sign.type == "*":
            if in_project(known.head):
                self._implicit.call(sign, "ops::Deref", "deref", known)
            return known.arguments[0] if known.head == "*" else self._at.frame.solver.dereferenced(known) or Variable()
        return self._operators.result(sign, "neg" if sign.type == "-" else "not", known, None)

    def _binary(self, node: Node, _: Value | None) -> Value:
        access = READ_AND_WRITE if node.type == "compound_assignment_expr" else READ
        left, right = self._place(node.child_by_field_name("left"), access), self._child(node, "right")
        sign, known = node.child_by_field_name("operator") or node, self._at.frame.solver.known(left)
        method = BINARY.get(sign.type)
        result = self._operators.result(sign, method, known, right) if method and known else Variable()
        return result if sign.type in ARITHMETIC else BOOL

    def _assignment(self, node: Node, _: Value | None) -> Value:
        frame, left = self._at.frame, node.child_by_field_name("left")
        place, mark = self._place(left, WRITE), frame.trail.mark()
        self.check(node.child_by_field_name("right"), place)
        if left and left.type == "identifier" and (local := frame.locals.get(word(left))):
            local.stretches.append(slice(mark, frame.trail.mark()))
        return _UNIT

    def _index(self, node: Node, _: Value | None) -> Value:
        container, index, *_rest = [*map(self.value, parts(node)), Variable(), Variable()]
        bracket = next((child for child in node.children if child.type == "["), node)
        if (known := self._at.frame.solver.peeled(container)) and in_project(known.head):
            self._operators.result(bracket, "index", known, index)
        return self._at.frame.solver.indexed(container, index)

    def _range(self, node: Node, _: Value | None) -> Value:
        return Type(self._types.standard("ops::Range"), (self._joined([self.value(each) for each in parts(node)]),))

    def _cast(self, node: Node, _: Value | None) -> Value:
        self._child(node, "value")
        return self.written.type(node.child_by_field_name("type"))

    def _tuple(self, node: Node, expected: Value | None) -> Value:
        known = self._at.frame.solver.known(expected) if expected else None
        hints = iter(known.arguments if known and known.head == "()" else ())
        return Type("()", tuple(self.value(each, next(hints, None)) for each in parts(node)))

    def _array(self, node: Node, expected: Value | None) -> Value:
        known = self._at.frame.solver.known(expected) if expected else None
        element = known.arguments[0] if known and known.head in ("[]", "[;]") else Variable()
        is_table = node.end_byte - node.start_byte > _LARGE_TABLE and _ONLY_LITERALS.fullmatch(node.text or b"")
        length = node.child_by_field_name("length")
        for each in node.named_children[:1] if is_table else parts(node):
            self.check(each, Variable() if each == length else element)
        return Type("[;]", (element,))


_EVALUATORS: dict[str, Callable[[Expressions, Node, Value | None], Value]] = {
    **dict.fromkeys((*PATHS, "field_expression"), lambda self, node, _: self._place(node, READ)),
    **dict.fromkeys(("integer_literal", "float_literal"), Expressions._number),
    **dict.fromkeys(("string_literal", "raw_string_literal", "char_literal"), Expressions._quoted),
    **dict.fromkeys(("parenthesized_expression", "else_clause", "unsafe_block", "const_block"), Expressions._inner),
    **dict.fromkeys(("if_expression", "while_expression"), Expressions._if),
    **dict.fromkeys(("return_expression", "break_expression"), Expressions._leave),
    **dict.fromkeys(("binary_expression", "compound_assignment_expr"), Expressions._binary),
    **dict.fromkeys(("tuple_expression", "unit_expression"), Expressions._tuple),
    **dict.fromkeys(("let_condition", "let_declaration"), Expressions._let),
    "boolean_literal": lambda *_: BOOL,
    "await_expression": lambda self, node, _: Type(".Output", (self._inner(node, None),)),
    "array_expression": Expressions._array,
    "assignment_expression": Expressions._assignment,
    "async_block": Expressions._async,
    "block": Expressions._block,
    "call_expression": lambda self, node, expected: self._calls.call(node, expected),
    "closure_expression": Expressions._closure,
    "for_expression": Expressions._for,
    "index_expression": Expressions._index,
    "loop_expression": Expressions._loop,
    "macro_invocation": lambda self, node, expected: self.invocations.call(node, expected),
    "match_expression": Expressions._match,
    "range_expression": Expressions._range,
    "reference_expression": Expressions._reference,
    "struct_expression": lambda self, node, expected: self._calls.literal(node, expected),
    "try_expression": Expressions._try,
    "type_cast_expression": Expressions._cast,
    "unary_expression": Expressions._unary,
}
