"""Walks a body once, giving each expression a type and recording its sites."""

import re
from collections.abc import Callable

from tree_sitter import Node

from edgewise.binding.project import TooDeepError
from edgewise.binding.sites import Arguments, SiteKind, external, resolved, unresolved
from edgewise.languages.rust.declared import REFERENCES, Type, Types, Value, Variable, in_project, substituted
from edgewise.languages.rust.macros import fragments, macro_name
from edgewise.languages.rust.members import method_offers
from edgewise.languages.rust.names import PRIMITIVES, Found
from edgewise.languages.rust.paths import Paths, Use
from edgewise.languages.rust.shapes import Body
from edgewise.languages.rust.solving import FLOAT, INTEGER, is_number
from edgewise.languages.rust.terms import PATHS, parts, reference_form, segments, word
from edgewise.syntax.parsing import text

_BOOL, _UNIT, _TEXT = Type("bool"), Type("()"), Type("&", (Type("str"),))
_SUFFIX = re.compile(r"[iu](?:8|16|32|64|128|size)$|^(?!0x).*(f32|f64)$")
_ONLY_LITERALS = re.compile(rb"""(?:b?"(?:[^"\\]|\\.)*+"|b?'(?:[^'\\]|\\.)[^']*+'|\d\w*+|//.*+|[^\w'"])*+""")
_FRACTION = re.compile(r"[\d_]+[.eE]")
_LARGE_TABLE = 2000
_ARITHMETIC = {"+": "add", "-": "sub", "*": "mul", "/": "div", "%": "rem", "<<": "shl", ">>": "shr"}
_ARITHMETIC |= {"&": "bitand", "|": "bitor", "^": "bitxor"}
_COMPARISONS = {"==": "eq", "!=": "eq", **dict.fromkeys(("<", "<=", ">", ">="), "partial_cmp")}
_OPERATORS = _ARITHMETIC | _COMPARISONS | {f"{sign}=": f"{name}_assign" for sign, name in _ARITHMETIC.items()}
_STANDARD_MACROS = frozenset(
    "assert assert_eq assert_ne cfg compile_error concat dbg debug_assert debug_assert_eq debug_assert_ne env eprint "  # noqa: SIM905
    "eprintln file format format_args include include_bytes include_str line matches module_path option_env panic "
    "print println stringify thread_local todo try unimplemented unreachable vec write writeln".split()
)
_NOT_CODE = frozenset({"stringify", "cfg", "quote", "quote_spanned", "parse_quote"})


class Expressions(Paths):
    def __init__(self, types: Types, path: str, body: Body) -> None:
        super().__init__(types, path, body)
        self.returns: Value = Variable()
        self.local_macros: list[int] = []
        self._breaks: Value = Variable()

    def statement(self, node: Node) -> None:
        """Something in a block that is no expression, which makes it an item."""
        raise NotImplementedError

    def value(self, node: Node | None, expected: Value | None = None) -> Value:
        if node is None:
            return Variable()
        try:
            return _EVALUATORS.get(node.type, Expressions._other)(self, node, expected)
        except TooDeepError:
            return Variable()

    def check(self, node: Node | None, expected: Value) -> None:
        self.solver.unify(expected, self.value(node, expected))

    def _field(self, node: Node, name: str, expected: Value | None = None) -> Value:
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
        known = self.solver.known(expected) if expected else None
        literal = FLOAT if _FRACTION.match(text(node)) else INTEGER
        return known if known and is_number(known.head) else literal

    def _quoted(self, node: Node, _: Value | None) -> Value:
        is_bytes = self.body.code[node.start_byte + self.shift] == ord("b")
        if node.type == "char_literal":
            return Type("u8" if is_bytes else "char")
        return Type("&", (Type("[;]", (Type("u8"),)),)) if is_bytes else _TEXT

    def _path(self, node: Node, _: Value | None) -> Value:
        if (local := self.locals.get(word(node))) is not None:
            return local
        use = self.path_use(node, "reference")
        return use.output if use.inputs is None else Type("fn", (*use.inputs, use.output))

    def type_part(self, node: Node, kind: SiteKind) -> None:
        is_value = node.type.endswith(("expression", "block", "invocation")) or (
            node.type == "identifier" and node.parent is not None and node.parent.type == "array_type"
        )
        if is_value:
            self.value(node)
        else:
            self.type_sites(node, kind)

    def _call(self, node: Node, expected: Value | None) -> Value:
        function, arguments = (
            node.child_by_field_name("function") or node.children[0],
            parts(node.child_by_field_name("arguments")),
        )
        callee = (function.child_by_field_name("function") if function.type == "generic_function" else None) or function
        if callee.type == "field_expression":
            use = self._method(callee, function.child_by_field_name("type_arguments"), len(arguments))
        elif callee.type in PATHS and word(callee) not in self.locals:
            use = self.path_use(function, "call")
            if use.inputs is None and use.fields is None and use.site and use.site.verdict.outcome == "resolved":
                use.site.verdict, use.site.ask = unresolved("variable-value"), False
                self.path_use(function, "reference")
                use = self._called_value(use.output)._replace(site=use.site)
        else:
            use = self._called_value(self.value(callee))
            if callee.type == "identifier":
                use = use._replace(site=self.record("call", callee, unresolved("local-value")))
        if use.site:
            passes_self = use.takes_self and callee.type != "field_expression"
            use.site.arguments = Arguments(len(arguments) - passes_self)
        if expected is not None:
            self.solver.unify(use.output, expected)
        inputs = [*(use.inputs or ()), *(Variable() for _ in arguments)]
        # Closures go last, when the other arguments have said what they are given.
        for closures in (False, True):
            for argument, wanted in zip(arguments, inputs, strict=False):
                if (argument.type == "closure_expression") == closures:
                    self._pass(argument, wanted)
            self.solver.require(use.clauses)
        return use.output

    def _pass(self, argument: Node, wanted: Value) -> None:
        given, known = self.value(argument, wanted), self.solver.known(wanted)
        if known and known.head in ("fn", "dyn") and (wanted_call := self.solver.callable(known)):
            wanted, given = wanted_call, self.solver.callable(given) or given
        # Many types coerce to a reference to one of these, so it says nothing of the argument.
        pointee = self.solver.peeled(wanted)
        if self.solver.peeled(given) or not (pointee and pointee.head in ("str", "[]", "dyn")):
            self.solver.unify(wanted, given)

    def _called_value(self, value: Value) -> Use:
        called = self.solver.callable(value)
        return Use(called.arguments[-1], called.arguments[:-1]) if called else Use(Variable())

    def _method(self, callee: Node, type_arguments: Node | None, count: int) -> Use:
        receiver, node = callee.child_by_field_name("value") or callee, callee.child_by_field_name("field") or callee
        chain = list(self.solver.steps(self._field(callee, "value")))
        steps, name = [step for step in chain if step], word(node)
        if name.isdigit():
            return self._called_value(self._field_of(steps, name))
        given = self.given(type_arguments)
        offers, taken_as = method_offers(self.solver, self.scope, steps, name) if chain[-1] else ([], None)
        if chain[-1] is None and any(step.head not in REFERENCES for step in steps):
            offers, taken_as = method_offers(self.solver, self.scope, steps, name)
            offers = [offer for offer in offers if self.solver.peeled(offer.subject)]
        if offers and taken_as:
            use = self.offered(offers, node, "call", given, self._evidence(receiver))
            if not in_project(offers[0].member):
                self.forwarded(node, taken_as, use.output)
            if use.inputs:
                self.solver.unify(use.inputs[0], taken_as)
                use = use._replace(inputs=use.inputs[1:])
            return use
        spelled = word(receiver.child_by_field_name("field") or (receiver if receiver.type == "identifier" else None))
        verdict = self.missed(steps, name, spelled, count, whole=chain[-1] is not None)
        last = chain[-1]
        keeps_type = (
            last and is_number(last.head) and name.startswith(("wrapping_", "saturating_", "min", "max", "abs", "pow"))
        )
        output = last if last and keeps_type else Variable()
        if last and is_number(last.head) and name.startswith("checked_"):
            output = Type(self.types.standard("Option"), (last,))
        site = self.record("call", node, verdict)
        site.virtual = verdict.outcome == "ambiguous"
        return Use(output, site=site)

    def _evidence(self, receiver: Node) -> str:
        while receiver.type == "field_expression":
            receiver = receiver.children[0]
        return "declared-type" if receiver.type == "self" else "inferred-type"

    def _field_access(self, node: Node, _: Value | None) -> Value:
        steps = [step for step in self.solver.steps(self._field(node, "value")) if step]
        return self._field_of(steps, word(node.child_by_field_name("field")))

    def _field_of(self, steps: list[Type], name: str) -> Value:
        for step in steps:
            if step.head == "()" and name.isdigit() and int(name) < len(step.arguments):
                return step.arguments[int(name)]
            if not isinstance(step.head, str) and (field := self.types.fields(step.head).get(name)):
                return substituted(field, self.solver.trait_mapping(step, step), fresh=True)
        return Variable()

    def _struct(self, node: Node, expected: Value | None) -> Value:
        use = self.path_use(node.child_by_field_name("name") or node.children[0], "call", "type")
        if expected is not None:
            self.solver.unify(use.output, expected)
        for field in parts(node.child_by_field_name("body")):
            inner = parts(field)
            wanted = (use.fields or {}).get(word(inner[0])) if inner else None
            if inner:
                self._pass(inner[-1], use.output if field.type == "base_field_initializer" else wanted or Variable())
        return use.output

    def _block(self, node: Node, expected: Value | None) -> Value:
        outer, macros = (self.scope, self.locals), len(self.local_macros)
        index = self.body.starts.get(node.start_byte + self.shift)
        if index is not None and self.types.kind((self.path, index)) == "block":
            self.scope = self.path, index
        self.locals = dict(self.locals)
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
                self.statement(child)
            else:
                result = self.value(child, expected if child is statements[-1] else None)
        self.scope, self.locals = outer
        del self.local_macros[macros:]
        return result if statements and statements[-1].type != "empty_statement" else Variable()

    def _let(self, node: Node, _: Value | None) -> Value:
        written = node.child_by_field_name("type")
        if written:
            value = self.written(written)
            self.check(node.child_by_field_name("value"), value)
        else:
            value = self._field(node, "value")
        self._field(node, "alternative")
        self.bind(node.child_by_field_name("pattern"), value)
        return _BOOL

    def _joined(self, branches: list[Value]) -> Value:
        for branch in branches[1:]:
            self.solver.unify(branches[0], branch)
        return branches[0] if branches else Variable()

    def _if(self, node: Node, expected: Value | None) -> Value:
        outer, self.locals = self.locals, dict(self.locals)
        self._field(node, "condition")
        first = self._field(node, "consequence" if node.type == "if_expression" else "body", expected)
        self.locals = outer
        return self._joined([first, self._field(node, "alternative", expected)])

    def _match(self, node: Node, expected: Value | None) -> Value:
        subject, outer, branches = self._field(node, "value"), self.locals, []
        for arm in parts(node.child_by_field_name("body")):
            self.locals = dict(outer)
            if pattern := arm.child_by_field_name("pattern"):
                self.bind(pattern.children[0], subject)
                self._field(pattern, "condition")
            branches.append(self._field(arm, "value", expected))
        self.locals = outer
        return self._joined(branches)

    def _for(self, node: Node, _: Value | None) -> Value:
        items = self._field(node, "value")
        outer, self.locals = self.locals, dict(self.locals)
        self.bind(node.child_by_field_name("pattern"), Type(".Item", (items,)))
        self._field(node, "body")
        self.locals = outer
        return _UNIT

    def _loop(self, node: Node, _: Value | None) -> Value:
        outer, self._breaks = self._breaks, Variable()
        self._field(node, "body")
        result, self._breaks = self._breaks, outer
        return result

    def _leave(self, node: Node, _: Value | None) -> Value:
        labelled = any(child.type == "label" for child in node.children)
        wanted = self.returns if node.type == "return_expression" else Variable() if labelled else self._breaks
        self.check(next(iter(parts(node)), None), wanted)
        return Variable()

    def _closure(self, node: Node, expected: Value | None) -> Value:
        wanted = self.solver.callable(expected) if expected else None
        outer, self.locals = (self.locals, self.returns), dict(self.locals)
        listed = node.child_by_field_name("parameters")
        inputs: list[Value] = []
        for parameter in (c for c in listed.children if c.is_named or c.type == "_") if listed else ():
            value = self.written(parameter.child_by_field_name("type")) if parameter.type == "parameter" else Variable()
            if wanted and len(inputs) < len(wanted.arguments) - 1:
                self.solver.unify(value, wanted.arguments[len(inputs)])
            inputs.append(value)
            self.bind(parameter.child_by_field_name("pattern") if parameter.type == "parameter" else parameter, value)
        output = self.returns = self.written(node.child_by_field_name("return_type"))
        if wanted:
            self.solver.unify(output, wanted.arguments[-1])
        self.check(node.child_by_field_name("body"), output)
        self.locals, self.returns = outer
        return Type("fn", (*inputs, output))

    def _async(self, node: Node, _: Value | None) -> Value:
        outer, self.returns = self.returns, Variable()
        self.check(parts(node)[-1], self.returns)
        output, self.returns = self.returns, outer
        return Type("dyn", (Type(self.types.standard("future::Future"), (Type("=Output", (output,)),)),))

    def _try(self, node: Node, _: Value | None) -> Value:
        known = self.solver.known(self._inner(node, None))
        # A library's own alias of `Result` has the value first too.
        carries = known and known.arguments and self.types.name_of(known.head).endswith(("::Option", "::Result"))
        return known.arguments[0] if known and carries else Variable()

    def _reference(self, node: Node, expected: Value | None) -> Value:
        raw = any(child.type == "raw" for child in node.children)
        known = self.solver.known(expected) if expected else None
        inner = node.child_by_field_name("value")
        # Only a closure is told what is wanted, as anything else may be coerced on the way.
        hint = known if inner and inner.type == "closure_expression" else None
        return Type("*" if raw else reference_form(node), (self.value(inner, hint),))

    def _unary(self, node: Node, _: Value | None) -> Value:
        value, sign = self._inner(node, None), node.children[0]
        known = self.solver.known(value)
        if known is None:
            return Variable()
        if sign.type == "*":
            return known.arguments[0] if known.head == "*" else self.solver.dereferenced(known) or Variable()
        return self._operator(sign, "neg" if sign.type == "-" else "not", known, None)

    def _binary(self, node: Node, _: Value | None) -> Value:
        left, right = self._field(node, "left"), self._field(node, "right")
        sign, known = node.child_by_field_name("operator") or node, self.solver.known(left)
        name = _OPERATORS.get(sign.type)
        result = self._operator(sign, name, known, right) if name and known else Variable()
        return result if sign.type in _ARITHMETIC else _BOOL

    def _operator(self, sign: Node, name: str, left: Type, right: Value | None) -> Value:
        """The result of an operator. A project's method that runs for it gets a `dispatch` site."""
        solver, types = self.solver, self.types
        operand = solver.peeled(left)
        if operand is None:
            return Variable()
        if name in _COMPARISONS.values():
            left, right = operand, right and solver.peeled(right)
        other = solver.peeled(right) if right else None
        if in_project(operand.head) or (other and in_project(other.head)):
            for impl, member in (pair for head in solver.heads(left) for pair in types.members(head).get(name, ())):
                trait = types.trait_of(impl)
                mapping = trait and solver.matched(impl, left, Type(trait.head, (right or Variable(),)))
                if mapping is not None and in_project(member):
                    self.record("dispatch", sign, resolved("operator", self.types.name_of(member)))
                    return self.instance(member, mapping).output
        elif operand.head in PRIMITIVES or is_number(operand.head) or operand.head == types.standard("String"):
            return other if operand.head in (INTEGER.head, FLOAT.head) and other and is_number(other.head) else operand
        return Variable()

    def _assignment(self, node: Node, _: Value | None) -> Value:
        self.check(node.child_by_field_name("right"), self._field(node, "left"))
        return _UNIT

    def _index(self, node: Node, _: Value | None) -> Value:
        container, index, *_rest = [*map(self.value, parts(node)), Variable(), Variable()]
        bracket = next((child for child in node.children if child.type == "["), node)
        if (known := self.solver.peeled(container)) and in_project(known.head):
            self._operator(bracket, "index", known, index)
        return self.solver.indexed(container, index)

    def _range(self, node: Node, _: Value | None) -> Value:
        return Type(self.types.standard("ops::Range"), (self._joined([self.value(each) for each in parts(node)]),))

    def _cast(self, node: Node, _: Value | None) -> Value:
        self._field(node, "value")
        return self.written(node.child_by_field_name("type"))

    def _tuple(self, node: Node, expected: Value | None) -> Value:
        known = self.solver.known(expected) if expected else None
        hints = iter(known.arguments if known and known.head == "()" else ())
        return Type("()", tuple(self.value(each, next(hints, None)) for each in parts(node)))

    def _array(self, node: Node, expected: Value | None) -> Value:
        known = self.solver.known(expected) if expected else None
        element = known.arguments[0] if known and known.head in ("[]", "[;]") else Variable()
        is_table = node.end_byte - node.start_byte > _LARGE_TABLE and _ONLY_LITERALS.fullmatch(node.text or b"")
        length = node.child_by_field_name("length")
        for each in node.named_children[:1] if is_table else parts(node):
            self.check(each, Variable() if each == length else element)
        return Type("[;]", (element,))

    def macro_site(self, offset: int, name: str, found: Found | None) -> None:
        """`found` is what the macro's path leads to. A macro that the text above defines comes before that."""
        types = self.types
        local = next((i for i in reversed(self.local_macros) if types.item((self.path, i)).name == name), None)
        if local is not None and (found is None or not found.others):
            found = Found((self.path, local), "scope")
        if found := found or types.macro(types.ancestry(self.scope)[0], name):
            verdict = self.verdict(found)
        else:
            verdict = external("builtin", f"std::{name}") if name in _STANDARD_MACROS else external("outside-macro")
        self.record_at("call", offset, name, verdict)

    def _macro(self, node: Node, expected: Value | None) -> Value:
        named = macro_name(node) or node
        names, name = [each for each, _ in segments(node.child_by_field_name("macro"))], word(named)
        found, _ = self.walk_modules(names, "macro")
        if len(names) > 1:
            self.record_found("call", named, found)
        else:
            self.macro_site(named.start_byte + self.shift, name, found)
        known = self.solver.known(expected) if expected and name == "vec" else None
        hint = Type("[;]", known.arguments) if known and known.head == self.types.standard("Vec") else None
        outer, values = self.shift, []
        for fragment, shift in () if name in _NOT_CODE else fragments(node.children[-1], name):
            self.shift = outer + shift
            # The arguments were parsed as an array, but only those of `vec!` are of one type.
            apart = fragment.type == "array_expression" and name != "vec"
            values += [self.value(each, hint) for each in (parts(fragment) if apart else [fragment])]
        self.shift = outer
        element = values[0] if values else Variable()
        if name == "vec":
            listed = self.solver.known(element)
            return Type(
                self.types.standard("Vec"), listed.arguments[:1] if listed and listed.arguments else (Variable(),)
            )
        if name == "try" and (result := self.solver.known(element)) and result.arguments:
            return result.arguments[0]
        made = {"format": Type(self.types.standard("String")), "matches": _BOOL, "concat": _TEXT, "dbg": element}
        return made.get(name) or Variable()


_EVALUATORS: dict[str, Callable[[Expressions, Node, Value | None], Value]] = {
    **dict.fromkeys(PATHS, Expressions._path),
    **dict.fromkeys(("integer_literal", "float_literal"), Expressions._number),
    **dict.fromkeys(("string_literal", "raw_string_literal", "char_literal"), Expressions._quoted),
    **dict.fromkeys(("parenthesized_expression", "else_clause", "unsafe_block", "const_block"), Expressions._inner),
    **dict.fromkeys(("if_expression", "while_expression"), Expressions._if),
    **dict.fromkeys(("return_expression", "break_expression"), Expressions._leave),
    **dict.fromkeys(("binary_expression", "compound_assignment_expr"), Expressions._binary),
    **dict.fromkeys(("tuple_expression", "unit_expression"), Expressions._tuple),
    **dict.fromkeys(("let_condition", "let_declaration"), Expressions._let),
    "boolean_literal": lambda *_: _BOOL,
    "await_expression": lambda self, node, _: Type(".Output", (self._inner(node, None),)),
    "array_expression": Expressions._array,
    "assignment_expression": Expressions._assignment,
    "async_block": Expressions._async,
    "block": Expressions._block,
    "call_expression": Expressions._call,
    "closure_expression": Expressions._closure,
    "field_expression": Expressions._field_access,
    "for_expression": Expressions._for,
    "index_expression": Expressions._index,
    "loop_expression": Expressions._loop,
    "macro_invocation": Expressions._macro,
    "match_expression": Expressions._match,
    "range_expression": Expressions._range,
    "reference_expression": Expressions._reference,
    "struct_expression": Expressions._struct,
    "try_expression": Expressions._try,
    "type_cast_expression": Expressions._cast,
    "unary_expression": Expressions._unary,
}
