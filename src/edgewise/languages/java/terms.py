"""Turns statements and expressions into terms. Local variables and local classes are looked up here, by scope."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tree_sitter import Node

from edgewise.languages.java.repair import CHAINING
from edgewise.languages.java.shapes import At, Body, Term, Unit
from edgewise.syntax.parsing import text
from edgewise.workspace.source import Source

CLASSES = frozenset(f"{kind}_declaration" for kind in ("class", "interface", "enum", "record", "annotation_type"))
ANNOTATIONS = ("annotation", "marker_annotation")
_PRIMITIVES = ("integral_type", "floating_point_type", "boolean_type", "void_type")
TYPES = frozenset(
    {*_PRIMITIVES, "type_identifier", "scoped_type_identifier", "generic_type", "array_type", "annotated_type"}
)
_LITERALS = {
    "string_literal": "java.lang.String",
    "character_literal": "char",
    "true": "boolean",
    "false": "boolean",
    "null_literal": "null",
}
_SCOPES = ("block", "constructor_body", "for_statement", "catch_clause", "try_with_resources_statement")
_STATEMENTS = ("method_invocation", "object_creation_expression", "assignment_expression", "update_expression")


def parts(node: Node | None) -> list[Node]:
    """The named children, without comments."""
    return [child for child in node.named_children if not child.is_extra or child.is_error] if node else []


def dimensions(node: Node) -> str:
    found = node.child_by_field_name("dimensions")
    return "[]" * text(found).count("[") if found else ""


class TermReader(ABC):
    def __init__(self, source: Source) -> None:
        self.source = source
        self.body = Body()
        self.unit = Unit(source.path, source.path)
        self.steps = self.unit.steps
        # A variable's slot and the class that declares it; under `#Name`, a local class's number.
        self.names: dict[str, tuple[int, str]] = {}
        self._negated = False
        self._when_false: dict[str, tuple[int, str]] = {}
        self._readers: dict[str, Callable[[Node], Term]] = {
            name[3:]: getattr(self, name) for name in vars(TermReader) if name.startswith("on_")
        }
        self._readers |= dict.fromkeys(_SCOPES, self._block)
        self._readers |= dict.fromkeys(TYPES, lambda node: ["type", self.written(node)])
        self._readers |= dict.fromkeys(CLASSES, self.local_class)
        self._readers |= dict.fromkeys(ANNOTATIONS, self._annotation)
        self._readers |= dict.fromkeys(_LITERALS, lambda node: _LITERALS[node.type])
        self._readers |= dict.fromkeys(("formal_parameter", "spread_parameter"), self._declared_parameter)
        self._readers |= dict.fromkeys(("break_statement", "continue_statement"), lambda _: None)
        self._readers |= dict.fromkeys(("this", "super"), lambda node: [node.type, None])
        for base in ("decimal", "hex", "octal", "binary"):
            self._readers[f"{base}_integer_literal"] = lambda node: "long" if text(node)[-1:] in "lL" else "int"
            self._readers[f"{base}_floating_point_literal"] = lambda n: "float" if text(n)[-1:] in "fF" else "double"

    @abstractmethod
    def local_class(self, node: Node) -> None: ...

    @abstractmethod
    def anonymous_class(self, body: Node, base: str, at: At) -> str: ...

    def at(self, node: Node) -> At:
        return text(node), *self.source.position(node.start_point)

    def term(self, node: Node | None) -> Term:
        return self._readers.get(node.type, self.inside)(node) if node else None

    def step(self, node: Node | None) -> None:
        if isinstance(term := self.term(node), list) and term[0] != "type":
            self.steps.append(term)

    def inside(self, node: Node) -> None:
        for child in node.named_children:
            self.step(child)

    @contextmanager
    def scope(self, steps: list[Term] | None = None) -> Iterator[None]:
        outer = self.names, self.steps
        self.names, self.steps = self.names.copy(), self.steps if steps is None else steps
        yield
        self.names, self.steps = outer

    def slot(self, name: str) -> int:
        self.names[name] = len(self.body.slots), self.unit.owner
        self.body.slots.append(name)
        return self.names[name][0]

    def spelled(self, class_name: str) -> str:
        local = self.names.get(f"#{class_name}")
        return f"#{local[0]}" if local else class_name

    def written(self, node: Node | None, kind: str | None = "type_ref") -> str:
        """A type's spelling. Its last name becomes a site of this kind, and the other names type references."""
        if node is None:
            return ""
        shape = node.type
        if shape in ("type_identifier", "identifier"):
            return self._mention(kind, self.spelled(text(node)), node)
        if shape in _PRIMITIVES:
            return text(node)
        inner = []
        for child in parts(node):
            if child.type in ANNOTATIONS:
                self._annotation(child)
            else:
                inner.append(child)
        if shape == "wildcard":
            return ("-" if inner[0].type == "super" else "+") + self.written(inner[-1]) if inner else "?"
        if shape == "type_arguments":
            return f"<{','.join(map(self.written, inner))}>"
        if not inner:
            return ""
        if shape in ("scoped_type_identifier", "scoped_identifier"):
            return self._mention(kind, f"{self.written(inner[0]).partition('<')[0]}.{text(inner[-1])}", inner[-1])
        if shape == "generic_type":
            return self.written(inner[0], kind) + self.written(inner[-1])
        return self.written(inner[0], kind) + dimensions(node)

    def parameter(self, node: Node) -> tuple[str, str]:
        """A formal parameter's name and written type."""
        name, written = "", ""
        for child in parts(node):
            if child.type in TYPES:
                written = self.written(child)
            elif child.type == "identifier":
                name = text(child)
            elif child.type == "variable_declarator":
                name, written = text(child.child_by_field_name("name")), f"{written}[]"
            else:
                self.step(child)
        return name, written + dimensions(node)

    def arguments(self, node: Node) -> list[Term]:
        return [self.term(argument) for argument in parts(node.child_by_field_name("arguments"))]

    def _mention(self, kind: str | None, dotted: str, node: Node) -> str:
        if kind and dotted != "var":
            self.unit.mentions.append((kind, dotted, *self.source.position(node.start_point)))
        return dotted

    def _declare(self, name: str, written: str, value: Term = None) -> None:
        self.steps.append(["declare", self.slot(name), None if written == "var" else written, value])

    def _declared_parameter(self, node: Node) -> None:
        self._declare(*self.parameter(node))

    def _block(self, node: Node) -> None:
        with self.scope():
            self.inside(node)

    def _annotation(self, node: Node) -> None:
        written = self.written(node.child_by_field_name("name"))
        for argument in parts(node.child_by_field_name("arguments")):
            if argument.type == "element_value_pair" and (key := argument.child_by_field_name("key")):
                self.steps.append(["setting", self.at(key), written])
                self.step(argument.child_by_field_name("value"))
            else:
                self.step(argument)

    def _field(self, node: Node, name: str) -> Term:
        return self.term(node.child_by_field_name(name))

    def _modifiers(self, node: Node) -> None:
        if (first := node.child(0)) and first.type == "modifiers":
            self.inside(first)

    def _receiver(self, node: Node) -> Term:
        """What stands before the dot. The grammar keeps the `super` of `Outer.super.x` apart from the object."""
        receiver = node.child_by_field_name("object")
        if receiver is None:
            return False
        third = node.child(2)
        return ["super", self.term(receiver)] if third and third.type == "super" else self.term(receiver)

    def _pattern_variable(self, name: str, written: str, value: Term = None) -> None:
        self._declare(name, written, value)
        if self._negated:
            self._when_false[name] = self.names[name]

    def on_local_variable_declaration(self, node: Node) -> None:
        self._modifiers(node)
        written = self.written(node.child_by_field_name("type"))
        for declarator in node.children_by_field_name("declarator") or [node]:
            value = self._field(declarator, "value")
            self._declare(text(declarator.child_by_field_name("name")), written + dimensions(declarator), value)

    def on_resource(self, node: Node) -> None:
        (self.on_local_variable_declaration if node.child_by_field_name("type") else self.inside)(node)

    def on_enhanced_for_statement(self, node: Node) -> None:
        with self.scope():
            self._modifiers(node)
            written = self.written(node.child_by_field_name("type")) + dimensions(node)
            self._declare(text(node.child_by_field_name("name")), written, ["element", self._field(node, "value")])
            self.step(node.child_by_field_name("body"))

    def on_catch_formal_parameter(self, node: Node) -> None:
        self._modifiers(node)
        caught = [each for child in parts(node) if child.type == "catch_type" for each in parts(child)]
        self._declare(text(node.child_by_field_name("name")), "|".join(map(self.written, caught)))

    def on_if_statement(self, node: Node | None) -> None:
        while node and node.type in ("if_statement", "while_statement"):
            before = self.names
            with self.scope():
                outer = self._negated, self._when_false
                self._negated, self._when_false = False, {}
                self.step(node.child_by_field_name("condition"))
                when_false, (self._negated, self._when_false) = self._when_false, outer
                for name in when_false:
                    self.names.pop(name, None)
                self.names |= {name: before[name] for name in when_false if name in before}
                self.step(node.child_by_field_name("consequence") or node.child_by_field_name("body"))
            # After `if (!(x instanceof T t)) return;`, the variable is in scope.
            self.names.update(when_false)
            node = node.child_by_field_name("alternative")
        self.step(node)

    on_while_statement = on_if_statement

    def on_labeled_statement(self, node: Node) -> None:
        for child in parts(node)[1:]:
            self.step(child)

    def on_return_statement(self, node: Node) -> Term:
        return next((["return", self.term(value)] for value in parts(node)), None)

    def on_yield_statement(self, node: Node) -> Term:
        return next((["yield", self.term(value)] for value in parts(node)), None)

    def on_switch_expression(self, node: Node) -> Term:
        steps: list[Term] = []
        with self.scope(steps):
            self.inside(node)
        return ["choose", steps]

    def on_switch_label(self, node: Node) -> None:
        """A bare name here is a constant, even if a class has that name."""
        for child in parts(node):
            if child.type != "identifier":
                self.step(child)

    def on_switch_rule(self, node: Node) -> None:
        with self.scope():
            for child in parts(node):
                if child.type == "expression_statement":
                    self.steps.append(self.on_yield_statement(child))
                else:
                    self.step(child)

    def on_ternary_expression(self, node: Node) -> Term:
        steps: list[Term] = []
        with self.scope(steps):
            self.step(node.child_by_field_name("condition"))
            for branch in ("consequence", "alternative"):
                steps.append(["yield", self._field(node, branch)])
        return ["choose", steps]

    def on_instanceof_expression(self, node: Node) -> Term:
        left = self._field(node, "left")
        written = self.written(node.child_by_field_name("right"))
        if name := node.child_by_field_name("name"):
            self._pattern_variable(text(name), written)
        self.step(node.child_by_field_name("pattern"))
        return ["operate", ["=="], [left, None]]

    def on_type_pattern(self, node: Node) -> None:
        self._pattern_variable(*self.parameter(node))

    def on_record_pattern(self, node: Node) -> None:
        inner = parts(node)
        record = self._record_name(inner[0]) if "$" in text(inner[0]) else self.written(inner[0])
        for number, component in enumerate(parts(inner[-1])):
            if component.type == "record_pattern_component":
                self._pattern_variable(*self.parameter(component), ["component", record, number])
            else:
                self.step(component)

    def _record_name(self, node: Node) -> str:
        """The spelling of a qualified name whose dots were respelled."""
        (line, column), names = self.source.position(node.start_point), text(node).split("$")
        names[0] = self.spelled(names[0])
        for count, name in enumerate(text(node).split("$"), 1):
            self.unit.mentions.append(("type_ref", ".".join(names[:count]), line, column))
            column += len(name) + 1
        return ".".join(names)

    def on_identifier(self, node: Node) -> Term:
        name = text(node)
        slot, owner = self.names.get(name) or (None, None)
        if owner == self.unit.owner:
            return slot
        if slot is None and self.spelled(name) != name:
            return ["type", self.written(node)]
        return ["name", self.at(node), slot, owner]

    def on_field_access(self, node: Node) -> Term:
        receiver, field = self._receiver(node), node.child_by_field_name("field")
        if field is None or field.type == "this":
            return ["this", receiver]
        return ["field", self.at(field), receiver]

    def on_method_invocation(self, node: Node) -> Term:
        name = node.child_by_field_name("name")
        if name is None or name.is_missing:
            return self.inside(node)
        if keyword := CHAINING.get(text(name)):
            self.unit.calls_super = False
            return ["chain", (keyword, *self.source.position(name.start_point)), self.arguments(node), keyword]
        explicit = [self.written(each) for each in parts(node.child_by_field_name("type_arguments"))]
        return ["call", self.at(name), self._receiver(node), self.arguments(node), explicit]

    def on_explicit_constructor_invocation(self, node: Node) -> Term:
        keyword = node.child_by_field_name("constructor")
        self.step(node.child_by_field_name("object"))
        self.unit.calls_super = False
        return keyword and ["chain", self.at(keyword), self.arguments(node), keyword.type]

    def on_object_creation_expression(self, node: Node) -> Term:
        made, first, last = node.child_by_field_name("type"), node.children[0], node.children[-1]
        if made is None:
            return self.inside(node)
        outer = self.term(first) if first.is_named else False
        written, at = self.written(made, None), self.at(last_name(made))
        arguments = self.arguments(node)
        anonymous = self.anonymous_class(last, written, at) if last.type == "class_body" else None
        return ["new", at, written, arguments, outer, anonymous]

    def on_lambda_expression(self, node: Node) -> Term:
        listed, body = node.child_by_field_name("parameters"), node.child_by_field_name("body")
        steps: list[Term] = []
        with self.scope(steps):
            each = [listed] if listed and listed.type == "identifier" else parts(listed)
            declared = [self.parameter(one) if one.named_child_count else (text(one), "var") for one in each]
            slots = [self.slot(name) for name, _ in declared]
            if body is None or body.type == "block":
                self.step(body)
                statements = parts(body)
                throws = bool(statements) and statements[-1].type == "throw_statement"
                way = "value" if _returns(steps) else "either" if throws else "void"
            else:
                steps.append(["return", self.term(body)])
                way = "either" if body.type in _STATEMENTS else "value"
        types = [written for _, written in declared]
        return ["lambda", slots, None if "var" in types else types, steps, way]

    def on_method_reference(self, node: Node) -> Term:
        first, last = node.children[0], node.children[-1]
        if last.type != "new":
            return ["method", self.at(last), self.term(first), False]
        if first.type == "field_access":
            self.step(first.child_by_field_name("object"))
            written = "".join(text(first).split())
        else:
            written = self.written(first, "type_ref" if first.type == "array_type" else None)
        return ["method", self.at(last_name(first)), ["type", written], True]

    def on_parenthesized_expression(self, node: Node) -> Term:
        inner = parts(node)
        return self.term(inner[0]) if len(inner) == 1 else self.inside(node)

    def on_cast_expression(self, node: Node) -> Term:
        return ["cast", "&".join(map(self.written, node.children_by_field_name("type"))), self._field(node, "value")]

    def on_class_literal(self, node: Node) -> Term:
        written = self.written(node.named_children[0])
        return f"java.lang.Class<{'?' if node.named_children[0].type in _PRIMITIVES else written}>"

    def on_array_creation_expression(self, node: Node) -> Term:
        written = self.written(node.child_by_field_name("type"))
        for dimension in node.children_by_field_name("dimensions"):
            written += "[]" * (text(dimension).count("[") if dimension.type == "dimensions" else 1)
            self.inside(dimension)
        return ["array", written, [self.term(each) for each in parts(node.child_by_field_name("value"))]]

    def on_array_initializer(self, node: Node) -> Term:
        return ["array", None, [term for each in parts(node) if isinstance(term := self.term(each), list)]]

    def on_array_access(self, node: Node) -> Term:
        return ["index", self._field(node, "array"), self._field(node, "index")]

    def on_assignment_expression(self, node: Node) -> Term:
        return ["assign", self._field(node, "left"), self._field(node, "right")]

    def on_update_expression(self, node: Node) -> Term:
        return next(map(self.term, parts(node)), None)

    def on_unary_expression(self, node: Node) -> Term:
        negates = node.children[0].type == "!"
        self._negated ^= negates
        operand = self._field(node, "operand")
        self._negated ^= negates
        return ["operate", ["==" if negates else "-"], [operand, "int"]]

    def on_binary_expression(self, node: Node | None) -> Term:
        """Read without recursion, as generated code joins many thousands of terms."""
        run = []
        while node and node.type == "binary_expression":
            run.append(node)
            node = node.child_by_field_name("left")
        run.reverse()
        operators = [text(each.child_by_field_name("operator")) for each in run]
        return ["operate", operators, [self.term(node), *(self._field(each, "right") for each in run)]]


def last_name(node: Node) -> Node:
    while inner := parts(node):
        node = inner[0] if node.type in ("generic_type", "array_type") else inner[-1]
    return node


def _returns(steps: list[Term]) -> bool:
    return any(step and (step[0] == "return" or (step[0] == "choose" and _returns(step[1]))) for step in steps)
