"""Turns statements and expressions into terms. Local variables and local classes are looked up here, by scope."""

from collections.abc import Callable

from tree_sitter import Node

from edgewise.languages.java import terms as t
from edgewise.languages.java.nodes import PRIMITIVES, TYPES, dimensions, dotted, last_name, literal_pieces, parts
from edgewise.languages.java.origins import may_be_function
from edgewise.languages.java.reading import Declared, Handler, Reader
from edgewise.languages.java.repair import CHAINING
from edgewise.languages.java.shapes import Mention
from edgewise.languages.java.terms import UNKNOWN, At, Term
from edgewise.syntax.parsing import text

_LITERALS = {
    "string_literal": "java.lang.String",
    "character_literal": "char",
    "true": "boolean",
    "false": "boolean",
    "null_literal": "null",
}
_BASES = ("decimal", "hex", "octal", "binary")
_SCOPES = ("block", "constructor_body", "for_statement", "catch_clause", "try_with_resources_statement")
_STATEMENTS = ("method_invocation", "object_creation_expression", "assignment_expression", "update_expression")
_REFLECTING = frozenset({"getMethod", "getDeclaredMethod", "getField", "getDeclaredField", "forName"})


class Statements:
    """Also the patterns, whose variables are in scope by the flow of an `if`."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._negated = False
        self._when_false: dict[str, Declared] = {}

    def handlers(self) -> dict[str, Handler]:
        reader = self._reader
        return {
            **dict.fromkeys(_SCOPES, self._block),
            **dict.fromkeys(("break_statement", "continue_statement"), lambda _: None),
            **dict.fromkeys(("formal_parameter", "spread_parameter"), lambda n: reader.declare(*reader.parameter(n))),
            **dict.fromkeys(("if_statement", "while_statement"), self._conditional),
            "local_variable_declaration": self._variables,
            "resource": self._resource,
            "enhanced_for_statement": self._for_each,
            "catch_formal_parameter": self._caught,
            "labeled_statement": self._labeled,
            "return_statement": self._return,
            "yield_statement": self._yield,
            "switch_expression": self._switch,
            "switch_label": self._label,
            "switch_rule": self._rule,
            "instanceof_expression": self._instanceof,
            "type_pattern": lambda node: self._pattern_variable(*reader.parameter(node)),
            "record_pattern": self._record_pattern,
            "unary_expression": self._unary,
        }

    def _block(self, node: Node) -> None:
        with self._reader.scope():
            self._reader.inside(node)

    def _modifiers(self, node: Node) -> None:
        if (first := node.child(0)) and first.type == "modifiers":
            self._reader.inside(first)

    def _variables(self, node: Node) -> None:
        reader = self._reader
        self._modifiers(node)
        written = reader.written(node.child_by_field_name("type"))
        for declarator in node.children_by_field_name("declarator") or [node]:
            value = reader.field(declarator, "value")
            reader.declare(text(declarator.child_by_field_name("name")), written + dimensions(declarator), value)

    def _resource(self, node: Node) -> Term:
        reader, name = self._reader, node.child_by_field_name("name")
        if name:
            self._variables(node)
        return t.Implicit(reader.implied("close", node), reader.term(name or next(iter(parts(node)), None)))

    def _for_each(self, node: Node) -> None:
        reader = self._reader
        with reader.scope():
            self._modifiers(node)
            written = reader.written(node.child_by_field_name("type")) + dimensions(node)
            sequence = t.Implicit(reader.implied("iterator", node), reader.field(node, "value"))
            reader.declare(text(node.child_by_field_name("name")), written, t.Element(sequence))
            reader.step(node.child_by_field_name("body"))

    def _caught(self, node: Node) -> None:
        self._modifiers(node)
        caught = [each for child in parts(node) if child.type == "catch_type" for each in parts(child)]
        self._reader.declare(text(node.child_by_field_name("name")), "|".join(map(self._reader.written, caught)))

    def _conditional(self, node: Node | None) -> None:
        reader = self._reader
        while node and node.type in ("if_statement", "while_statement"):
            before = reader.names
            with reader.scope():
                when_false = self._condition(node.child_by_field_name("condition"))
                for name in when_false:
                    reader.names.pop(name, None)
                reader.names |= {name: before[name] for name in when_false if name in before}
                reader.step(node.child_by_field_name("consequence") or node.child_by_field_name("body"))
            # After `if (!(x instanceof T t)) return;`, the variable is in scope.
            reader.names.update(when_false)
            node = node.child_by_field_name("alternative")
        reader.step(node)

    def _condition(self, node: Node | None) -> dict[str, Declared]:
        """Read one, and give the pattern variables that are bound when it is false."""
        outer = self._negated, self._when_false
        self._negated, self._when_false = False, {}
        self._reader.step(node)
        when_false = self._when_false
        self._negated, self._when_false = outer
        return when_false

    def _labeled(self, node: Node) -> None:
        for child in parts(node)[1:]:
            self._reader.step(child)

    def _return(self, node: Node) -> Term | None:
        reader = self._reader
        for child in parts(node):
            value = reader.term(child)
            if reader.unit.returns and may_be_function(reader.unit.returns):
                reader.transfers.result(reader.unit.source.partition("::")[2], value)
            return t.Return(value)
        return None

    def _yield(self, node: Node) -> Term:
        return t.Yield(self._reader.term(next(iter(parts(node)), None)))

    def _switch(self, node: Node) -> Term:
        reader = self._reader
        steps: list[Term] = []
        with reader.scope(steps):
            selector = reader.field(node, "condition")
            reader.step(node.child_by_field_name("body"))
        return t.Choice(steps, selector)

    def _label(self, node: Node) -> None:
        """A bare name here is a constant, even if a class has that name."""
        for child in parts(node):
            if child.type == "identifier":
                self._reader.steps.append(t.Label(self._reader.at(child)))
            else:
                self._reader.step(child)

    def _rule(self, node: Node) -> None:
        with self._reader.scope():
            for child in parts(node):
                if child.type == "expression_statement":
                    self._reader.steps.append(self._yield(child))
                else:
                    self._reader.step(child)

    def _pattern_variable(self, name: str, written: str, value: Term = UNKNOWN) -> None:
        self._reader.declare(name, written, value)
        if self._negated:
            self._when_false[name] = self._reader.names[name]

    def _instanceof(self, node: Node) -> Term:
        reader = self._reader
        left = reader.field(node, "left")
        written = reader.written(node.child_by_field_name("right"))
        if name := node.child_by_field_name("name"):
            self._pattern_variable(text(name), written)
        reader.step(node.child_by_field_name("pattern"))
        return t.Operation(["=="], [left, UNKNOWN])

    def _record_pattern(self, node: Node) -> None:
        reader, inner = self._reader, parts(node)
        record = self._record_name(inner[0]) if "$" in text(inner[0]) else reader.written(inner[0])
        for number, component in enumerate(parts(inner[-1])):
            if component.type == "record_pattern_component":
                self._pattern_variable(*reader.parameter(component), t.Component(record, number))
            else:
                reader.step(component)

    def _record_name(self, node: Node) -> str:
        """The spelling of a qualified name whose dots were respelled."""
        reader = self._reader
        line, column = reader.source.position(node.start_point)
        written = text(node).split("$")
        names = [reader.spelled(written[0]), *written[1:]]
        for count, name in enumerate(written, 1):
            reader.unit.mentions.append(Mention("type_ref", ".".join(names[:count]), line, column))
            column += len(name) + 1
        return ".".join(names)

    def _unary(self, node: Node) -> Term:
        negates = node.children[0].type == "!"
        self._negated ^= negates
        operand = self._reader.field(node, "operand")
        self._negated ^= negates
        return t.Operation(["==" if negates else "-"], [operand, t.Typed("int")])


class Expressions:
    """`anonymous_class` reads a class's body, given its base and where that is named, and gives the class's id."""

    def __init__(self, reader: Reader, anonymous_class: Callable[[Node, str, At], str]) -> None:
        self._reader = reader
        self._anonymous_class = anonymous_class

    def handlers(self) -> dict[str, Handler]:
        reader = self._reader
        return {
            **dict.fromkeys(TYPES, lambda node: t.TypeName(reader.written(node))),
            **dict.fromkeys(_LITERALS, lambda node: t.Typed(_LITERALS[node.type])),
            **dict.fromkeys((f"{base}_integer_literal" for base in _BASES), _integer),
            **dict.fromkeys((f"{base}_floating_point_literal" for base in _BASES), _floating_point),
            "this": lambda _: t.This(),
            "super": lambda _: t.Super(),
            "identifier": self._identifier,
            "field_access": self._field_access,
            "method_invocation": self._invocation,
            "explicit_constructor_invocation": self._explicit_constructor,
            "object_creation_expression": self._creation,
            "lambda_expression": self._lambda,
            "method_reference": self._method_reference,
            "parenthesized_expression": self._parenthesized,
            "cast_expression": self._cast,
            "class_literal": self._class_literal,
            "array_creation_expression": self._array_creation,
            "array_initializer": self._array_initializer,
            "array_access": lambda node: t.Index(reader.field(node, "array"), reader.field(node, "index")),
            "assignment_expression": self._assignment,
            "update_expression": lambda node: _accessed(reader.term(next(iter(parts(node)), None)), "update"),
            "ternary_expression": self._ternary,
            "binary_expression": self._binary,
        }

    def _identifier(self, node: Node) -> Term:
        reader, name = self._reader, text(node)
        if local := reader.names.get(name):
            if local.owner == reader.unit.owner:
                return t.Local(local.number)
            return t.Name(reader.at(node), "read", local.number, local.owner)
        return t.Name(reader.at(node)) if reader.spelled(name) == name else t.TypeName(reader.written(node))

    def _receiver(self, node: Node) -> Term | None:
        """What stands before the dot. The grammar keeps the `super` of `Outer.super.x` apart from the object."""
        receiver = node.child_by_field_name("object")
        if receiver is None:
            return None
        term, third = self._reader.term(receiver), node.child(2)
        return t.Super(term) if third and third.type == "super" else term

    def _field_access(self, node: Node) -> Term:
        receiver, field = self._receiver(node), node.child_by_field_name("field")
        if field is None or field.type == "this":
            return t.This(receiver)
        return t.Select(self._reader.at(field), receiver or UNKNOWN)

    def _invocation(self, node: Node) -> Term | None:
        reader, name = self._reader, node.child_by_field_name("name")
        if name is None or name.is_missing:
            reader.inside(node)
            return None
        at = reader.at(name)
        if keyword := CHAINING.get(at.name):
            return self._chain(node, At(keyword, at.line, at.column))
        explicit = [reader.written(each) for each in parts(node.child_by_field_name("type_arguments"))]
        call = t.Call(at, self._receiver(node), reader.arguments(node), explicit)
        if call.arguments:
            reader.origins.call(call)
            reader.transfers.call(at.name, call.receiver, call.arguments)
            if at.name in _REFLECTING:
                call.pieces = literal_pieces(parts(node.child_by_field_name("arguments"))[0])
        return call

    def _explicit_constructor(self, node: Node) -> Term | None:
        keyword = node.child_by_field_name("constructor")
        self._reader.step(node.child_by_field_name("object"))
        return self._chain(node, self._reader.at(keyword)) if keyword else None

    def _chain(self, node: Node, at: At) -> Term:
        self._reader.unit.calls_super = False
        return t.Chain(at, self._reader.arguments(node), "super" if at.name == "super" else "this")

    def _creation(self, node: Node) -> Term | None:
        reader = self._reader
        made, first, last = node.child_by_field_name("type"), node.children[0], node.children[-1]
        if made is None:
            reader.inside(node)
            return None
        outer = reader.term(first) if first.is_named else None
        written, at = reader.written(made, None), reader.at(last_name(made))
        arguments = reader.arguments(node)
        reader.transfers.call(at.name, t.Typed(written), arguments)
        anonymous = self._anonymous_class(last, written, at) if last.type == "class_body" else None
        return t.New(at, written, arguments, outer, anonymous)

    def _lambda(self, node: Node) -> Term:
        reader = self._reader
        listed, body = node.child_by_field_name("parameters"), node.child_by_field_name("body")
        steps: list[Term] = []
        gives: t.Gives
        with reader.scope(steps):
            each = [listed] if listed and listed.type == "identifier" else parts(listed)
            declared = [reader.parameter(one) if one.named_child_count else (text(one), "var") for one in each]
            slots = [reader.slot(name) for name, _ in declared]
            if body is None or body.type == "block":
                reader.step(body)
                throws = [statement.type for statement in parts(body)[-1:]] == ["throw_statement"]
                gives = "value" if _returns(steps) else "either" if throws else "void"
            else:
                steps.append(t.Return(reader.term(body)))
                gives = "either" if body.type in _STATEMENTS else "value"
        types = [written for _, written in declared]
        return t.Lambda(slots, None if "var" in types else types, steps, gives)

    def _method_reference(self, node: Node) -> Term:
        reader, first, last = self._reader, node.children[0], node.children[-1]
        if last.type != "new":
            return t.Reference(reader.at(last), reader.term(first), constructs=False)
        if first.type == "field_access":
            reader.step(first.child_by_field_name("object"))
            written = dotted(first)
        else:
            written = reader.written(first, "type_ref" if first.type == "array_type" else None)
        return t.Reference(reader.at(last_name(first)), t.TypeName(written), constructs=True)

    def _parenthesized(self, node: Node) -> Term | None:
        inner = parts(node)
        if len(inner) == 1:
            return self._reader.term(inner[0])
        self._reader.inside(node)
        return None

    def _cast(self, node: Node) -> Term:
        written = "&".join(map(self._reader.written, node.children_by_field_name("type")))
        return t.Cast(written, self._reader.field(node, "value"))

    def _class_literal(self, node: Node) -> Term:
        written = self._reader.written(node.named_children[0])
        return t.Typed(f"java.lang.Class<{'?' if node.named_children[0].type in PRIMITIVES else written}>")

    def _array_creation(self, node: Node) -> Term:
        reader = self._reader
        written = reader.written(node.child_by_field_name("type"))
        for dimension in node.children_by_field_name("dimensions"):
            written += "[]" * (text(dimension).count("[") if dimension.type == "dimensions" else 1)
            reader.inside(dimension)
        return t.NewArray(written, [reader.term(each) for each in parts(node.child_by_field_name("value"))])

    def _array_initializer(self, node: Node) -> Term:
        elements = map(self._reader.term, parts(node))
        return t.NewArray(None, [each for each in elements if not isinstance(each, t.Typed | t.Unknown)])

    def _assignment(self, node: Node) -> Term:
        reader = self._reader
        is_plain = text(node.child_by_field_name("operator")) == "="
        target = _accessed(reader.field(node, "left"), "write" if is_plain else "update")
        value = reader.field(node, "right")
        if is_plain:
            reader.origins.assign(target, value)
            reader.transfers.store(target, value)
        return t.Assign(target, value)

    def _ternary(self, node: Node) -> Term:
        reader = self._reader
        steps: list[Term] = []
        with reader.scope(steps):
            reader.step(node.child_by_field_name("condition"))
            for branch in ("consequence", "alternative"):
                steps.append(t.Yield(reader.field(node, branch)))
        return t.Choice(steps)

    def _binary(self, node: Node | None) -> Term:
        """Read without recursion, as generated code joins many thousands of terms."""
        run = []
        while node and node.type == "binary_expression":
            run.append(node)
            node = node.child_by_field_name("left")
        run.reverse()
        reader, signs = self._reader, [each.child_by_field_name("operator") or each for each in run]
        joins = next((reader.implied("toString", sign) for sign in signs if sign.type == "+"), None)
        operands = [reader.term(node), *(reader.field(each, "right") for each in run)]
        return t.Operation([sign.type for sign in signs], operands, joins)


def _integer(node: Node) -> Term:
    return t.Typed("long" if text(node)[-1:] in "lL" else "int")


def _floating_point(node: Node) -> Term:
    return t.Typed("float" if text(node)[-1:] in "fF" else "double")


def _accessed(target: Term, access: t.Access) -> Term:
    if isinstance(target, t.Name | t.Select):
        target.access = access
    return target


def _returns(steps: list[Term]) -> bool:
    return any(isinstance(step, t.Return) or (isinstance(step, t.Choice) and _returns(step.steps)) for step in steps)
