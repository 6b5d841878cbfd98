"""Turns the types and expressions of C++ declarations and bodies into steps."""

import re
from collections.abc import Callable

from msgspec.structs import replace
from tree_sitter import Node

from edgewise.languages.c.collection import Collection
from edgewise.languages.c.declarations import Declarations
from edgewise.languages.c.shapes import CALLABLE, READ, UNKNOWN, WRITE, Context, Operation, Step, Type
from edgewise.languages.c.symbols import Around, Piece
from edgewise.languages.c.typenames import SPECIFIERS, Declarator, Reader
from edgewise.languages.c.values import NUMBERS
from edgewise.syntax.parsing import parse

_NAMES = ("identifier", "qualified_identifier", "template_function")
_CASTS = ("static_cast", "dynamic_cast", "const_cast", "reinterpret_cast")
_TRUTHS = frozenset(("==", "!=", "<", ">", "<=", ">=", "&&", "||", "!", "and", "or", "not"))
_BOOL = Type("bool")
_LITERALS = {
    "string_literal": Type("char", 1, True),
    "raw_string_literal": Type("char", 1, True),
    "concatenated_string": Type("char", 1, True),
    "char_literal": Type("char"),
    "true": _BOOL,
    "false": _BOOL,
    "null": Type("nullptr"),
}
# A macro in place of a statement, with no semicolon, would be read as the type of a declaration.
_BARE_MACRO = re.compile(r"(?<=[;{}])\s++[A-Z][A-Z0-9]*+_[A-Z0-9_]++(?=[ \t]*+\r?\n\s*+[A-Za-z_])")
_FRACTION = re.compile(r"(?!0x)[\d']*[.e]")


class Bodies:
    def __init__(self, collection: Collection) -> None:
        self.contexts: list[Context] = []
        self.steps: list[Step] = []
        self._all = collection
        self._reader = Reader(collection.text.original)
        self._locals: dict[str, int] = {}
        self._context = 0
        self._initialised = UNKNOWN
        self._piece: Piece

    def read(self, piece: Piece) -> None:
        self._piece, self._locals = piece, {}
        self._enter(piece.context)
        node = piece.node
        if piece.function:
            self._function(node, piece.function)
        elif node.type == "base_class_clause":
            for base in node.named_children:
                named, word = self._reader.name(base, self._note)
                if named is not UNKNOWN:
                    self._add("inherits", named, (), word)
        elif node.type in ("type_definition", "alias_declaration"):
            self._reader.specified(node, self._note)
            for each in node.children_by_field_name("declarator"):
                self._note_parameters(each)
        elif node.parent and node.parent.type in SPECIFIERS:
            self._reader.name(node, self._note)
        elif not node.type.endswith("declaration"):
            self._reader.type(node, self._note)
        else:
            self._declaration(node, in_body=False)
            self._value(node.child_by_field_name("default_value"))

    def _enter(self, context: Context) -> None:
        if not self.contexts or self.contexts[-1] != context:
            self.contexts.append(context)
        self._context = len(self.contexts) - 1

    def _add(self, operation: Operation, of: Type, operands: tuple[int, ...] = (), word: Node | None = None) -> int:
        step = Step(operation, self._context, of, operands)
        if word is not None:
            offset = word.start_byte + self._reader.base
            step.line, step.column = self._all.text.position(offset)
            # A name before a bracket is a call that the parser could not read, and is left to the scanner.
            if operation not in ("name", "field") or self._follows(word) != "(":
                self._all.parsed.add(offset)
        self.steps.append(step)
        return len(self.steps) - 1

    def _called(
        self, operation: Operation, of: Type, arguments: tuple[int, ...], word: Node, listed: Node | None
    ) -> int:
        step = self._add(operation, of, arguments, word)
        if listed is not None:
            self.steps[step].bracket = self._all.text.position(listed.start_byte + self._reader.base)
        return step

    def _implied(self, operation: Operation, of: Type, operands: tuple[int, ...], sign: Node) -> int:
        """A step that may run an overloaded operator, which has its site at the sign."""
        step = self._add(operation, of, operands)
        self.steps[step].line, self.steps[step].column = self._all.text.position(sign.start_byte + self._reader.base)
        return step

    def _effect(self, sign: Node, operands: tuple[int, ...]) -> None:
        if any(each >= 0 and _may_be_object(self.steps[each]) for each in operands):
            self._implied("effect", Type(sign.type), operands, sign)

    def _note(self, named: Type, word: Node) -> None:
        # A macro's call in place of a type is left to the scanner.
        is_macro = named.name.isupper() and len(named.name) > 2 and self._follows(word) == "("
        if word.type != "primitive_type" and named.name and not is_macro:
            self.steps[self._add("type_ref", named, (), word)].arrow = word.type == "namespace_identifier"

    def _follows(self, node: Node) -> str:
        end = node.end_byte + self._reader.base
        return self._all.text.code[end : end + 8].lstrip()[:1]

    def _declare(self, name: Node | None, step: int) -> None:
        if name is not None:
            self._locals[self._reader.text(name)] = step
            self._all.parsed.add(name.start_byte + self._reader.base)

    def _note_parameters(self, declarator: Node | None) -> None:
        self._reader.note_parameters(declarator, self._note)

    def _parameters(self, function: Node) -> None:
        for node, declared in self._reader.parameters(function, self._note):
            self._value(node.child_by_field_name("default_value"))
            self._note_parameters(node.child_by_field_name("declarator"))
            self._declare(declared.name, self._add("typed", declared.type))
        for child in function.named_children:
            if child.type == "trailing_return_type" and child.named_children:
                self._reader.type(child.named_children[-1], self._note)

    def _function(self, node: Node, function: Node) -> None:
        specifier = node.child_by_field_name("type")
        start = (specifier or node).start_byte + self._reader.base
        if start not in self._all.skeleton.made:
            # What stands before an out-of-line name is not yet inside its class.
            self._enter(replace(self._piece.context, qualifier=()))
            self._reader.specified(node, self._note)
            self._enter(self._piece.context)
        elif fixture := self._piece.context.qualifier:
            line, column = self._all.text.position(self._all.text.clean.index("(", start) + 1)
            self.steps.append(Step("type_ref", self._context, Type(fixture[0]), (), line, column, arrow=True))
        if name := function.child_by_field_name("declarator"):
            self._reader.name(name, self._note)
        self._parameters(function)
        for child in node.named_children:
            if child.type in ("field_initializer_list", "compound_statement", "try_statement"):
                self._value(child)

    def _value(self, node: Node | None) -> int:
        """Read a statement or an expression. Returns the step of its value, or -1."""
        if node is None:
            return -1
        kind = node.type
        if handler := _HANDLERS.get(kind):
            return handler(self, node)
        if kind in _LITERALS:
            return self._add("literal", _LITERALS[kind])
        for child in node.named_children:
            self._value(child)
        return -1

    def _field(self, node: Node, name: str) -> int:
        return self._value(node.child_by_field_name(name))

    def _arguments(self, node: Node | None, of: Type = UNKNOWN) -> tuple[int, ...]:
        """`of` is the type that they initialise."""
        if node is None:
            return ()
        outer = self._reader, self._initialised
        node, self._initialised = self._opened(node, "_="), of
        values = tuple(self._value(child) for child in node.named_children)
        self._reader, self._initialised = outer
        return values

    def _opened(self, node: Node, prefix: str) -> Node:
        """The tree of a block that the skeleton left empty, with the reader moved to it. Any other node is itself."""
        start = node.start_byte + self._reader.base
        end = self._all.skeleton.blocks.get(start)
        if end is None or self._reader.base:
            return node
        code = _BARE_MACRO.sub(lambda match: " " * len(match[0]), self._all.text.code[start:end])
        root = parse("cpp", f"{prefix}{code};".encode())
        self._reader = Reader(self._all.text.original, start - len(prefix))
        return root.descendant_for_byte_range(len(prefix), len(prefix) + end - start) or root

    def _scope(self, node: Node) -> int:
        outer = self._reader, self._locals
        self._locals = dict(self._locals)
        for child in self._opened(node, "").named_children:
            self._value(child)
        self._reader, self._locals = outer
        return -1

    def _list(self, node: Node) -> int:
        # Braces within an array's initialiser make one of its elements.
        self._arguments(node, replace(self._initialised, pointers=0) if self._initialised.pointers else UNKNOWN)
        return -1

    def _local_types(self, node: Node) -> int:
        """A class, an alias or a using-declaration inside a function."""
        piece, context = self._piece, self.contexts[self._context]
        parent = piece.symbol or piece.around.parent
        local = context.local or (*context.scope, *context.qualifier, parent.id)
        around = Around(parent, local, template=context.template, internal=True, local=True)
        outer = self._locals
        for inner in Declarations(self._all, self._reader).read([node], around):
            self.read(inner)
        self._piece, self._locals = piece, outer
        self._enter(replace(context, local=local))
        return -1

    def _declaration(self, node: Node, in_body: bool = True) -> int:
        reader, specifier = self._reader, node.child_by_field_name("type")
        if in_body and specifier and specifier.type in SPECIFIERS and specifier.child_by_field_name("body"):
            self._local_types(specifier)
        base, step = reader.specified(node, self._note), -1
        for each in node.children_by_field_name("declarator"):
            declared = reader.declarator(each, base)
            if declared.function and not in_body:
                self._note_parameters(
                    declared.function if node.parent and node.parent.type == "friend_declaration" else None
                )
                continue
            arguments = self._misread_arguments(declared.function) if declared.function else None
            if declared.function and arguments is None:
                self._all.parsed.update([declared.name.start_byte + reader.base] if declared.name else ())
                continue
            self._array_sizes(each)
            if declared.type is CALLABLE:
                self._note_parameters(each)
            step = self._variable(node, declared, arguments)
            if in_body:
                self._bind(declared.name, step)
            elif declared.name:
                reader.name(declared.name, self._note)
        return step

    def _array_sizes(self, declarator: Node | None) -> None:
        while declarator is not None:
            self._field(declarator, "size")
            declarator = declarator.child_by_field_name("declarator")

    def _variable(self, node: Node, declared: Declarator, arguments: tuple[int, ...] | None) -> int:
        """The step of one variable. `arguments` are given if the parser took them for parameters."""
        of, value = declared.type, declared.value or node.child_by_field_name("value")
        if arguments is None and (value is None or value.type in ("argument_list", "initializer_list")):
            arguments = self._arguments(value, of)
        given = self._value(value) if arguments is None else next(iter(arguments), -1)
        if of.name == "auto":
            return self._add("deduced", of, (given,))
        is_made = node.type == "declaration" and not self._reader.text(node).startswith("extern")
        if not is_made or arguments is None or of.pointers or of.reference or of is CALLABLE:
            return self._add("typed", of)
        specifier = node.child_by_field_name("type")
        listed = declared.function.child_by_field_name("parameters") if declared.function else value
        return self._called("construct", of, arguments, self._reader.name(specifier)[1] if specifier else node, listed)

    def _bind(self, name: Node | None, step: int) -> None:
        if name is not None and name.type == "structured_binding_declarator":
            for number, part in enumerate(name.named_children):
                self._declare(part, self._add("part", Type(str(number)), (step,)))
        else:
            self._declare(name, step)

    def _misread_arguments(self, function: Node) -> tuple[int, ...] | None:
        """The parser takes `Lock lock(mutex);` for a prototype. Returns None if it is one."""
        listed = function.child_by_field_name("parameters")
        nodes = listed.named_children if listed else []
        for node in nodes:
            specifier = node.child_by_field_name("type")
            declared = self._reader.declarator(node.child_by_field_name("declarator"), UNKNOWN)
            if not specifier or specifier.type == "primitive_type" or (declared.name and not declared.type.pointers):
                return None
        if not listed or not nodes:
            return None
        outer, start = self._reader, listed.start_byte + self._reader.base
        root = parse("cpp", f"_=_{self._all.text.code[start : listed.end_byte + outer.base]};".encode())
        self._reader = Reader(self._all.text.original, start - 3)
        arguments = self._arguments(root.descendant_for_byte_range(3, root.end_byte - 1))
        self._reader = outer
        return arguments

    def _range_loop(self, node: Node) -> int:
        outer, self._locals = self._locals, dict(self._locals)
        self._field(node, "initializer")
        base = self._reader.specified(node, self._note)
        name, of, _, _ = self._reader.declarator(node.child_by_field_name("declarator"), base)
        element = self._implied("element", UNKNOWN, (self._field(node, "right"),), node)
        self._bind(name, self._add("deduced", of, (element,)) if of.name == "auto" else self._add("typed", of))
        self._field(node, "body")
        self._locals = outer
        return -1

    def _closure(self, node: Node) -> int:
        """A lambda or a catch clause."""
        outer, self._locals = self._locals, dict(self._locals)
        captures = node.child_by_field_name("captures")
        for capture in captures.named_children if captures else ():
            if capture.type == "lambda_capture_initializer":
                self._declare(capture.child_by_field_name("left"), self._field(capture, "right"))
        self._parameters(node.child_by_field_name("declarator") or node)
        self._field(node, "body")
        self._locals = outer
        return self._add("literal", CALLABLE)

    def _name(self, node: Node) -> int:
        if node.type == "identifier" and (step := self._locals.get(self._reader.text(node))) is not None:
            self._all.parsed.add(node.start_byte + self._reader.base)
            return step
        named, word = self._reader.name(node, self._note)
        return self._add("name", named, (), word)

    def _member(self, node: Node, call: Node | None = None) -> int:
        receiver, field = self._field(node, "argument"), node.child_by_field_name("field")
        named, word = self._reader.name(field, self._note) if field else (UNKNOWN, node)
        if named is UNKNOWN:
            self._arguments(call)
            return -1
        step = self._add("method" if call else "field", named, (receiver, *self._arguments(call)), word)
        self.steps[step].arrow = any(child.type == "->" for child in node.children)
        return step

    def _call(self, node: Node) -> int:
        function, listed = node.child_by_field_name("function"), node.child_by_field_name("arguments")
        is_bracketed = False
        while function and function.type == "parenthesized_expression" and function.named_child_count == 1:
            function, is_bracketed = function.named_children[0], True
        if function is None or listed is None:
            return -1
        if function.type == "field_expression":
            return self._member(function, listed)
        if function.type == "primitive_type":
            self._arguments(listed)
            return self._add("literal", self._reader.type(function))
        if function.type not in _NAMES:
            return self._add("invoke", UNKNOWN, (self._value(function), *self._arguments(listed)))
        named, word = self._reader.name(function, self._note)
        arguments = self._arguments(listed)
        if named.name in _CASTS and named.arguments:
            return self._add("typed", named.arguments[0])
        if not named.owner and named.name in self._locals:
            return self._add("invoke", named, (self._locals[named.name], *arguments), word)
        step = self._called("call", named, arguments, word, listed)
        self.steps[step].arrow = is_bracketed
        return step

    def _made(self, node: Node) -> int:
        """`new T(...)` and `T{...}`."""
        specifier, is_new = node.child_by_field_name("type"), node.type == "new_expression"
        self._field(node, "placement")
        self._field(node, "declarator")
        listed = node.child_by_field_name("arguments" if is_new else "value")
        arguments = self._arguments(listed, self._reader.type(specifier) if specifier else UNKNOWN)
        if specifier is None:
            return -1
        named, word = self._reader.name(specifier, self._note)
        if named is UNKNOWN or word.type == "primitive_type" or self._follows(specifier) == "*":
            of = self._reader.type(specifier, self._note)
            return self._add("literal", replace(of, pointers=of.pointers + is_new))
        return self._called("new" if is_new else "call", named, arguments, word, listed)

    def _initialiser(self, node: Node) -> int:
        named, word = self._reader.name(node.named_children[0], self._note)
        listed = node.named_children[-1]
        return self._called("initialise", named, self._arguments(listed), word, listed)

    def _cast(self, node: Node) -> int:
        self._field(node, "value")
        return self._add("typed", self._reader.specified(node, self._note))

    def _type(self, node: Node) -> int:
        self._reader.type(node, self._note)
        return -1

    def _pointer(self, node: Node) -> int:
        operation: Operation = "dereference" if node.children[0].type == "*" else "address"
        return self._implied(operation, UNKNOWN, (self._field(node, "argument"),), node)

    def _operator(self, node: Node) -> int:
        operands = tuple(self._value(child) for child in node.named_children)
        sign = node.child_by_field_name("operator") or node
        if sign.type in _TRUTHS:
            self._effect(sign, operands)
            return self._add("literal", _BOOL)
        return self._implied("arithmetic", Type(sign.type), operands, sign) if operands else -1

    def _deletion(self, node: Node) -> int:
        self._implied("delete", UNKNOWN, (self._first(node),), node)
        return -1

    def _first(self, node: Node) -> int:
        return [*(self._value(child) for child in node.named_children), -1][0]

    def _assignment(self, node: Node) -> int:
        first, sign = len(self.steps), node.child_by_field_name("operator")
        place = self._value(node.child_by_field_name("left") or node.child_by_field_name("argument"))
        if place >= first:
            self.steps[place].access = WRITE if sign and sign.type == "=" else READ | WRITE
        if node.type == "assignment_expression":
            self._effect(sign or node, (place, self._field(node, "right")))
        elif sign == node.children[0]:
            self._effect(node.children[0], (place,))
        elif sign and place >= 0 and _may_be_object(self.steps[place]):
            # The `operator++` that follows its operand is the one that takes an `int`.
            self._effect(sign, (place, self._add("literal", Type("int"))))
        return place

    def _designated(self, node: Node) -> int:
        """`.name = value` in an initialiser."""
        receiver = -1 if self._initialised is UNKNOWN else self._add("typed", self._initialised)
        for designator in node.children_by_field_name("designator"):
            if designator.type == "field_designator" and (word := designator.named_child(0)):
                receiver = self._add("field", Type(self._reader.text(word)), (receiver,), word)
        if receiver >= 0:
            self.steps[receiver].access = WRITE
        outer, self._initialised = self._initialised, UNKNOWN
        self._field(node, "value")
        self._initialised = outer
        return -1

    def _choice(self, node: Node) -> int:
        self._field(node, "condition")
        return self._add("either", UNKNOWN, (self._field(node, "consequence"), self._field(node, "alternative")))

    def _number(self, node: Node) -> int:
        text = self._reader.text(node).lower().lstrip("+-")
        if _FRACTION.match(text):
            return self._add("literal", Type("float" if text.endswith("f") else "double"))
        suffix = text[len(text.rstrip("ul")) :]
        words = ["unsigned"] * ("u" in suffix) + ["long"] * suffix.count("l")
        return self._add("literal", Type(" ".join(words) or ("0" if text == "0" else "int")))

    def _subscript(self, node: Node) -> int:
        indices = node.child_by_field_name("indices")
        operands = self._field(node, "argument"), *self._arguments(indices)
        return self._implied("index", UNKNOWN, operands, indices or node)

    def _size(self, node: Node) -> int:
        self._first(node)
        return self._add("literal", Type("size_t"))


def _may_be_object(step: Step) -> bool:
    is_plain = step.operation == "typed" and (step.type.pointers or step.type.name in NUMBERS)
    return not is_plain and step.operation != "literal"


_HANDLERS: dict[str, Callable[[Bodies, Node], int]] = {
    **dict.fromkeys(_NAMES, Bodies._name),
    **dict.fromkeys(
        ("compound_statement", "for_statement", "if_statement", "while_statement", "switch_statement"), Bodies._scope
    ),
    **dict.fromkeys(
        (*SPECIFIERS, "type_definition", "alias_declaration", "using_declaration", "namespace_alias_definition"),
        Bodies._local_types,
    ),
    **dict.fromkeys(("assignment_expression", "update_expression"), Bodies._assignment),
    "parenthesized_expression": Bodies._first,
    "initializer_pair": Bodies._designated,
    "declaration": Bodies._declaration,
    "for_range_loop": Bodies._range_loop,
    "lambda_expression": Bodies._closure,
    "catch_clause": Bodies._closure,
    "field_expression": Bodies._member,
    "call_expression": Bodies._call,
    "new_expression": Bodies._made,
    "compound_literal_expression": Bodies._made,
    "field_initializer": Bodies._initialiser,
    "initializer_list": Bodies._list,
    "delete_expression": Bodies._deletion,
    "cast_expression": Bodies._cast,
    "type_descriptor": Bodies._type,
    "pointer_expression": Bodies._pointer,
    "binary_expression": Bodies._operator,
    "unary_expression": Bodies._operator,
    "conditional_expression": Bodies._choice,
    "number_literal": Bodies._number,
    "sizeof_expression": Bodies._size,
    "subscript_expression": Bodies._subscript,
    "this": lambda self, _: self._add("this", UNKNOWN),
}
