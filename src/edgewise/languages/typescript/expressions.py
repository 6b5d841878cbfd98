"""Reads expressions, among them the assignments that give an object or a prototype its members."""

from tree_sitter import Node

from edgewise.languages.typescript import terms as t
from edgewise.languages.typescript.annotations import last_name
from edgewise.languages.typescript.checks import Checks
from edgewise.languages.typescript.terms import Ref, UseKind
from edgewise.languages.typescript.walking import FUNCTIONS, Naming, first_part, name_of, parts, subject_of, unwrapped
from edgewise.syntax.parsing import text
from edgewise.workspace.source import Source

_TAKES_CONTEXT = FUNCTIONS | {
    "object",
    "array",
    "call_expression",
    "new_expression",
    "ternary_expression",
    "parenthesized_expression",
}
_ASSERTIONS = frozenset({"as_expression", "satisfies_expression"})
_CHOICES = frozenset({"||", "??", "||=", "??="})
_COMPARISONS = frozenset({"===", "==", "!==", "!=", "<", ">", "<=", ">=", "in", "instanceof"})
_UNARY = {"void": "null", "typeof": "string", "!": "boolean", "delete": "boolean"}
_STORING = frozenset({"push", "unshift", "add", "set"})
_MOST_ELEMENTS = 16


class Expressions(Checks):
    def __init__(self, source: Source, *, typed: bool) -> None:
        super().__init__(source, typed=typed)
        self.on(lambda node, _: self.name(node, "read"), "identifier shorthand_property_identifier member_expression")
        self.on(lambda node, _: self._narrowed(node, self.this), "this")
        self.on(lambda node, _: self._super(), "super")
        self.on(self.callable, "arrow_function function_expression generator_function")
        self.on(self.class_, "class")
        self.on(self.object_, "object")
        self.on(self._array, "array")
        self.on(self._call, "call_expression new_expression")
        self.on(self._decorator, "decorator")
        self.on(self._tag, "jsx_opening_element jsx_self_closing_element")
        self.on(self._subscript, "subscript_expression")
        self.on(self._assignment, "assignment_expression augmented_assignment_expression")
        self.on(self._binary, "binary_expression")
        self.on(self._unary, "unary_expression")
        self.on(self._ternary, "ternary_expression")
        self.on(self._assertion, "as_expression satisfies_expression type_assertion")
        self.on(self._last, "parenthesized_expression sequence_expression jsx_expression")
        self.on(
            lambda node, context: self.visit(self._operand(first_part(node) or node.children[0]), context),
            "non_null_expression",
        )
        self.on(self._instantiation, "instantiation_expression")
        self.on(lambda node, _: self.operation("await", self._last(node, 0)), "await_expression")
        self.on(self.literal, "string number true false")
        self.on(self._template, "template_string")
        self.on(lambda *_: self.shared(t.Primitive, "null"), "null undefined")
        self.on(lambda *_: self.shared(t.Primitive, "RegExp"), "regex")
        self.on(lambda *_: 0, "jsx_closing_element jsx_text property_identifier statement_identifier")

    def name(self, node: Node, kind: UseKind | None) -> Ref:
        """Take in `a` or `a.b`, which is used in the way of `kind`."""
        if node.type == "member_expression":
            receiver, last = node.child_by_field_name("object"), node.child_by_field_name("property")
            if receiver is None or last is None:
                return 0
            key, is_name = text(last), receiver.type in ("identifier", "member_expression")
            if receiver.type in _ASSERTIONS and len(inner := parts(receiver)) == 2:
                # The grammar reads `x as a.b.C` as `(x as a.b).C`.
                self.use("type_ref", last, named := self.member(self.qualified(inner[1]), key))
                value = self.visit(inner[0], asserted := self.shared(t.Reference, named))
                return self.operation("asserted", asserted) if receiver.type == "as_expression" else value
            if key == "exports" and receiver.text == b"module":
                return self.exports()
            term = self.member(self.name(receiver, "base") if is_name else self.visit(receiver), key)
        else:
            last, key = node, text(node)
            if key == "exports" and not self.typed and not self._is_declared(key):
                return self.exports()
            term = self.table.mention(self.scope, key, "value")
        if kind:
            self.use(kind, last, term)
        return self._narrowed(node, term) if self.guards else term

    def _is_declared(self, name: str) -> bool:
        """Whether a variable has the name. A parameter named `exports` is that of a module wrapper."""
        return any(type(self.terms[ref]) is t.Variable for ref in self.scope.declaring(name).declared.get(name, ()))

    def exports(self) -> Ref:
        """The variable `module.exports`."""
        self.is_module = True
        self.commonjs = self.commonjs or self.add(t.Variable(fixed=True, local=False))
        return self.commonjs

    def _narrowed(self, node: Node, term: Ref) -> Ref:
        for guard in self.guards.get(subject_of(node), ()) if self.guards else ():
            term = self.shared(t.Narrowed, term, *guard[1:])
        return term

    def _super(self) -> Ref:
        this = self.terms[self.this]
        return self.shared(t.Super, this.shape, this.static) if isinstance(this, t.This) else 0

    def _template(self, node: Node, _: Ref) -> Ref:
        for child in node.named_children:
            self.visit(child)
        return self.shared(t.Primitive, "string")

    def _last(self, node: Node, context: Ref) -> Ref:
        value = 0
        for child in parts(node):
            value = self.visit(child, context)
        return (node.type == "parenthesized_expression" and self._cast(node)) or value

    def _operand(self, node: Node) -> Node:
        """The grammar reads `a + b!` as `(a + b)!`, and `await f<T>()` as `(await f)<T>()`. This gives `b` and `f`."""
        while node.type in ("binary_expression", "unary_expression", "await_expression") and node.named_child_count:
            self.visit(node.child_by_field_name("left"))
            node = parts(node)[-1]
        return node

    def _cast(self, node: Node) -> Ref:
        """The type in a JSDoc cast, whose comment stands right before the parentheses."""
        return (
            self.documented_type(node) if not self.typed and node.parent and node.parent.type != "if_statement" else 0
        )

    def _instantiation(self, node: Node, _: Ref) -> Ref:
        self.type_arguments(node)
        return self.visit(first_part(node))

    def _assertion(self, node: Node, context: Ref) -> Ref:
        value, *rest = parts(node)[::-1] if node.type == "type_assertion" else parts(node)
        if not rest or rest[0].text == b"<const>":
            return self.visit(value, context)
        asserted = self.type(rest[0])
        found = self.visit(value, asserted)
        return found if node.type == "satisfies_expression" else self.operation("asserted", asserted)

    def _array(self, node: Node, context: Ref) -> Ref:
        expected, elements = self.operation("element", context), []
        for part in parts(node):
            spread = part.type == "spread_element"
            elements.append(
                self.operation("element", self.visit(first_part(part))) if spread else self.visit(part, expected)
            )
        return self.add(t.Combination("list", elements[:_MOST_ELEMENTS]))

    def _subscript(self, node: Node, _: Ref) -> Ref:
        receiver = self.visit(node.child_by_field_name("object"))
        key = node.child_by_field_name("index")
        name = f"[{text(key)}]" if key and key.type in ("identifier", "member_expression") else ""
        return self._narrowed(node, self.shared(t.Index, receiver, self.visit(key), name))

    def _call(self, node: Node, context: Ref) -> Ref:
        constructs = node.type == "new_expression"
        callee = node.child_by_field_name("constructor" if constructs else "function")
        listed = node.child_by_field_name("arguments")
        if callee is None:
            return 0
        is_tagged = listed is not None and self.file.data.startswith(b"`", listed.start_byte)
        arguments = parts(listed) if listed and not is_tagged else []
        if imported := self._imported(callee, arguments):
            return imported
        awaits = callee.type == "await_expression"
        callee = self._operand(callee)
        while callee.type in ("non_null_expression", "parenthesized_expression") and (inner := first_part(callee)):
            callee = self._operand(inner) if callee.type == "non_null_expression" else inner
            if callee.type == "sequence_expression" and text(callee).startswith("0"):
                callee = parts(callee)[-1]
        call = t.Call(0, [], self.type_arguments(node), constructs or callee.type == "super", context=context)
        ref = self.call_terms[node.id] = self.add(call)
        named = self._callee(callee, call)
        for position, argument in enumerate(arguments):
            call.spread |= argument.type == "spread_element"
            expected = self.add(t.Expected(ref, position)) if argument.type in _TAKES_CONTEXT else 0
            value = self.visit(argument, expected)
            call.arguments += [] if call.spread else [value]
        if is_tagged:
            self.visit(listed)
            call.spread = True
        if named:
            count = -1 if is_tagged else sum(argument.type != "spread_element" for argument in arguments)
            self.use("call", named, call.callee, count, call.spread)
            self._note_call(text(named), callee, ref, arguments)
        if arguments and arguments[0].type == "array" and callee.text == b"Promise.all" and not call.type_arguments:
            ref = self._all_awaited(self.terms[call.arguments[0]], arguments[0]) or ref
        return self.operation("await", ref) if awaits else ref

    def _all_awaited(self, listed: t.Combination, node: Node) -> Ref:
        """`Promise.all` keeps each element's own type in its place."""
        if any(part.type == "spread_element" for part in node.named_children):
            return 0
        row = self.add(t.Combination("tuple", [self.operation("await", each) for each in listed.parts]))
        return self.add(t.Reference(self.shared(t.Global, "Promise"), [row]))

    def _callee(self, callee: Node, call: t.Call) -> Node | None:
        """Fill in what is called, and return the name that is the site."""
        if callee.type in ("identifier", "member_expression"):
            call.callee = self.name(callee, None)
            return last_name(callee)
        if callee.type in _ASSERTIONS and (inner := unwrapped(callee)).type in ("identifier", "member_expression"):
            self.type(parts(callee)[-1])
            return self._callee(inner, call)
        if callee.type == "super":
            call.callee = next(iter(self.terms[self.enclosing_class].parents), 0) if self.enclosing_class else 0
            return callee
        call.callee = self.visit(callee)
        key = callee.child_by_field_name("index") if callee.type == "subscript_expression" else None
        if key and isinstance(term := self.table.at(call.callee), t.Index):
            if key.type == "string":
                call.callee = self.member(term.receiver, name_of(key))
                return key
            if term.name:
                self.use("run", last_name(key), self.member(term.receiver, term.name))
        return None

    def _imported(self, callee: Node, arguments: list[Node]) -> Ref:
        """The value of `require("x")` or `import("x")`."""
        if callee.type != "import" and (callee.type != "identifier" or callee.text != b"require"):
            return 0
        if not arguments or arguments[0].type != "string":
            return 0
        term = self.shared(t.Import, name_of(arguments[0]), t.WHOLE if callee.type == "import" else t.REQUIRED)
        self.is_module |= callee.type != "import"
        self.use("import", arguments[0], self.shared(t.Import, name_of(arguments[0]), t.WHOLE))
        if callee.type != "import" or (
            callee.parent and callee.parent.parent and callee.parent.parent.type == "type_query"
        ):
            return term
        return self.add(t.Reference(self.shared(t.Global, "Promise"), [term]))

    def _note_call(self, name: str, callee: Node, ref: Ref, arguments: list[Node]) -> None:
        """Note what a call shows of containers, prototypes and untyped parameters."""
        call = self.terms[ref]
        if not call.arguments:
            return
        called = self.table.at(call.callee)
        if name in _STORING and isinstance(called, t.Member):
            self.stores.append((called.receiver, call.arguments[-1]))
        if self.typed:
            return
        if name == "call" and isinstance(called, t.Member):
            direct = t.Call(called.receiver, call.arguments[1:], spread=call.spread)
            self.calls.append((getattr(self.terms[called.receiver], "name", ""), self.add(direct)))
            return
        if len(call.arguments) >= 2:
            if name == "inherits":
                self.inherit(
                    self.member(call.arguments[0], "prototype"), self.member(call.arguments[1], "prototype"), arguments
                )
            elif callee.text == b"Object.setPrototypeOf":
                self.inherit(call.arguments[0], call.arguments[1], arguments)
            elif callee.text == b"Object.defineProperty" and arguments[1].type == "string":
                self._defined_property(call.arguments[0], name_of(arguments[1]), self.terms[call.arguments[-1]])
            elif callee.text == b"Object.assign":
                self.prototypes += [(call.arguments[0], mixed) for mixed in call.arguments[1:]]
        if any(each and type(self.terms[each]) is not t.Primitive for each in call.arguments):
            self.calls.append((getattr(called, "name", name) if name == "super" else name, ref))

    def _defined_property(self, receiver: Ref, name: str, descriptor: t.Term) -> None:
        members = descriptor.members if isinstance(descriptor, t.Shape) else {}
        values = members.get("value", [])
        for ref in members.get("get", []):
            getter = self.terms[ref]
            getter = self.terms[getter.values[0]] if isinstance(getter, t.Variable) and getter.values else getter
            values = list(getattr(getter, "results", ()))
        if values:
            self.attachments.append((receiver, name, self.add(t.Variable("", 0, values, "field", len(values) == 1))))

    def inherit(self, derived: Ref, base: Ref, nodes: list[Node]) -> None:
        """Note that one prototype is put before another. `nodes` spell the two."""
        self.prototypes.append((derived, base))
        parent, owner = self.terms[base], self.owner_named(nodes[0])
        if owner and isinstance(parent, t.Member) and parent.name == "prototype":
            for position in range(len(self.uses) - 1, max(-1, len(self.uses) - 6), -1):
                _, point, name, _, term, _, _ = self.uses[position]
                if term == parent.receiver:
                    self.uses[position] = "inherits", point, name, owner, term, -1, False
                    return

    def owner_named(self, node: Node) -> str:
        """The symbol, so far as it is declared yet, that `X` or `X.prototype` names."""
        name, outer = text(node).removesuffix(".prototype"), self.local_id(self.parent)
        while True:
            if (local := f"{outer}.{name}" if outer else name) in self.symbols:
                return local
            if not outer:
                return ""
            outer = outer.rpartition(".")[0]

    def _decorator(self, node: Node, _: Ref) -> None:
        inner = first_part(node)
        if inner and inner.type in ("identifier", "member_expression"):
            self.name(inner, "call")
        else:
            self.visit(inner)

    def _tag(self, node: Node, _: Ref) -> None:
        name, call = node.child_by_field_name("name"), 0
        properties = t.Shape("object", local=True)
        # A tag in lower case is an element of the host, and no name.
        if name and (name.type == "member_expression" or (name.type == "identifier" and not text(name)[0].islower())):
            call = self.add(t.Call(self.name(name, "call"), [self.add(properties)], self.type_arguments(node)))
            if not self.typed:
                self.calls.append((text(last_name(name)), call))
        expected = call and self.add(t.Expected(call, 0))
        for attribute in node.children_by_field_name("attribute"):
            key, *value = parts(attribute) if attribute.type == "jsx_attribute" else (None, attribute)
            for each in value:
                found = self.visit(each, (key and expected and self.member(expected, text(key))) or 0)
                if key:
                    properties.members[text(key)] = [self.add(t.Variable("", 0, [found], "field"))]

    def _assignment(self, node: Node, _: Ref) -> Ref:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        if left is None or right is None:
            return 0
        operator = node.child_by_field_name("operator")
        if operator and operator.type not in _CHOICES:
            self.visit(right)
            return self.visit(left)
        if left.type == "member_expression":
            value = self._member_assignment(node, left, right)
        elif left.type == "identifier":
            self.forget(left.text or b"")
            target = self.name(left, None)
            value = self.visit(right, target if self.typed and right.type in _TAKES_CONTEXT else 0)
            self.assignments.append((target, value))
        elif left.type == "subscript_expression":
            index = self.table.at(target := self.visit(left))
            value = self.visit(right, target if self.typed else 0)
            self.stores.append((index.receiver, value))
            if index.name and index.receiver == self.this:
                self.attachments.append((self.this, index.name, self.add(t.Variable("", 0, [value], "field"))))
        else:
            value = self.visit(right)
            self.pattern(left, value, self.assign)
        if self.guards:
            self.forget(left.text or b"")
        return value

    def assign(self, name: Node, value: Ref, _: Ref) -> None:
        self.assignments.append((self.table.mention(self.scope, text(name), "value"), value))

    def _member_assignment(self, node: Node, left: Node, right: Node) -> Ref:
        owner, key = left.child_by_field_name("object"), left.child_by_field_name("property")
        guards, self.guards = self.guards, {k: each for k, each in self.guards.items() if k != left.text}
        target = self.name(left, "store")
        self.guards = guards
        if target == self.commonjs and key:
            own_name = unwrapped(right).child_by_field_name("name")
            named = self.named_value(right, 0, Naming(own_name or key, node))
            value = named.values[0] if named else self.visit(right)
            self.assignments.append((target, value))
            return value
        term = self.terms[target]
        if owner is None or key is None or not isinstance(term, t.Member):
            return self.visit(right)
        if term.name == "prototype":
            return self._prototype_assignment(target, owner, right)
        variable = (
            self.named_value(right, target if self.typed else 0, self._naming(node, owner, key, term.receiver, right))
            if self._may_define(owner)
            else None
        )
        if variable is None:
            value = self.visit(right, target if self.typed and right.type in _TAKES_CONTEXT else 0)
            declared = self.documented_type(node)
            variable = t.Variable(
                "", declared, [value], "field", fixed=self.function is None or owner.text == b"exports"
            )
        elif owner.text and owner.text.endswith(b".prototype") and not self.typed:
            source, self.source = self.source, variable.symbol
            self.use("overrides", key, target)
            self.source = source
        self.attachments.append((term.receiver, term.name, self.add(variable)))
        return variable.values[0]

    def _may_define(self, owner: Node) -> bool:
        """Whether a function assigned to a member of this is a method. In TypeScript it fills a declared field."""
        return not self.typed or self.function is None or (owner.text or b"").endswith(b".prototype")

    def _naming(self, node: Node, owner: Node, key: Node, receiver: Ref, right: Node) -> Naming:
        this = 0 if unwrapped(right).type == "arrow_function" else receiver
        if receiver == self.commonjs:
            return Naming(key, node, this=this)
        held = self.terms[receiver]
        local = self.terms[held.shape].symbol if isinstance(held, t.This) else self.owner_named(owner)
        spelled = text(owner).removesuffix(".prototype")
        is_dotted = not local and spelled != "this" and spelled.replace(".", "").replace("$", "").isidentifier()
        return Naming(key, node, "method", self.symbols.get(local), spelled if is_dotted else "", this)

    def _prototype_assignment(self, prototype: Ref, owner: Node, right: Node) -> Ref:
        if right.type == "object":
            outer, self.parent = self.parent, self.symbols.get(self.owner_named(owner), self.parent)
            value = self.object_(right, 0, prototype)
            self.parent = outer
            self.prototypes.append((prototype, value))
            return value
        value = self.visit(right)
        call, base = self.terms[value], value
        if isinstance(call, t.Call) and call.constructs:
            base = self.member(call.callee, "prototype")
        elif isinstance(call, t.Call) and call.arguments and text(right).startswith("Object.create"):
            base = call.arguments[0]
        self.inherit(prototype, base, [owner])
        return value

    def _binary(self, node: Node, context: Ref) -> Ref:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        sign = node.child_by_field_name("operator")
        operator = sign.type if sign else ""
        first = self.visit(left, context if operator in _CHOICES else 0)
        if operator == "&&" or operator in _CHOICES:
            second = self.assuming(self.checks(left, operator == "&&") if operator != "??" else (), right, context)
            return second if operator == "&&" else self.add(t.Combination("choice", [first, second]))
        self.visit(right)
        return self.shared(
            t.Primitive, "boolean" if operator in _COMPARISONS else "sum" if operator == "+" else "number"
        )

    def _unary(self, node: Node, _: Ref) -> Ref:
        self.visit(node.child_by_field_name("argument"))
        return self.shared(t.Primitive, _UNARY.get(node.children[0].type, "number"))

    def _ternary(self, node: Node, context: Ref) -> Ref:
        condition = node.child_by_field_name("condition")
        self.visit(condition)
        first = self.assuming(self.checks(condition, True), node.child_by_field_name("consequence"), context)
        second = self.assuming(self.checks(condition, False), node.child_by_field_name("alternative"), context)
        return self.add(t.Combination("choice", [first, second]))
