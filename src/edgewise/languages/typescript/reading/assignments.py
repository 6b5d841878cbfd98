"""Reads assignments, among them those that give an object or a prototype its members."""

from tree_sitter import Node

from edgewise.binding.terms import Ref
from edgewise.languages.typescript import terms as t
from edgewise.languages.typescript.reading import annotations, expressions, shapes
from edgewise.languages.typescript.reading.nodes import TAKES_CONTEXT, unwrapped
from edgewise.languages.typescript.reading.patterns import pattern
from edgewise.languages.typescript.reading.walk import Attachment, Naming, Walk, handling
from edgewise.syntax.parsing import text

_RECENT_USES = 5


def _assignment(walk: Walk, node: Node, _: Ref) -> Ref:
    left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
    if left is None or right is None:
        return 0
    operator = node.child_by_field_name("operator")
    kinds: tuple[t.UseKind, ...] = ("read", "write") if operator else ("write",)
    if operator and operator.type not in expressions.CHOICES:
        walk.visit(right)
        return expressions.accessed(walk, left, *kinds)
    if left.type == "member_expression":
        value = _to_member(walk, node, left, right, kinds)
    elif left.type == "identifier":
        value = _to_name(walk, left, right, kinds)
    elif left.type in ("object_pattern", "array_pattern"):
        value = walk.visit(right)
        assign_pattern(walk, left, value)
    else:
        value = _to_element(walk, left, right, kinds)
    if walk.guards:
        walk.forget(left.text or b"")
    return value


def assign_pattern(walk: Walk, node: Node, value: Ref) -> None:
    def assign(target: Node, taken: Ref, _: Ref) -> None:
        walk.notes.assignments.append((expressions.name(walk, target, "write"), taken))

    pattern(walk, node, value, assign)


def _unchecked(walk: Walk, left: Node, kinds: tuple[t.UseKind, ...]) -> Ref:
    """The target of an assignment has its declared type, whatever checks have shown of it."""
    guards = walk.guards
    if guards:
        walk.guards = {subject: each for subject, each in guards.items() if subject != left.text}
    target = expressions.name(walk, left, *kinds)
    walk.guards = guards
    return target


def _context(walk: Walk, target: Ref, right: Node) -> Ref:
    return target if walk.typed and right.type in TAKES_CONTEXT else 0


def _to_name(walk: Walk, left: Node, right: Node, kinds: tuple[t.UseKind, ...]) -> Ref:
    target = _unchecked(walk, left, kinds)
    value = walk.visit(right, _context(walk, target, right))
    walk.notes.assignments.append((target, value))
    return value


def _to_element(walk: Walk, left: Node, right: Node, kinds: tuple[t.UseKind, ...]) -> Ref:
    target = expressions.accessed(walk, left, *kinds)
    value, index = walk.visit(right, target if walk.typed else 0), walk.table.at(target)
    if isinstance(index, t.Index):
        walk.notes.stores.append((index.receiver, value))
        if index.name and index.receiver == walk.this:
            walk.notes.attachments.append(Attachment(walk.this, index.name, walk.field(value)))
    return value


def _to_member(walk: Walk, node: Node, left: Node, right: Node, kinds: tuple[t.UseKind, ...]) -> Ref:
    owner, key = left.child_by_field_name("object"), left.child_by_field_name("property")
    target = _unchecked(walk, left, kinds)
    term = walk.terms[target]
    if key and target == walk.offers.commonjs:
        return _to_exports(walk, node, key, right)
    if owner is None or key is None or not isinstance(term, t.Member):
        return walk.visit(right)
    if term.name == "prototype":
        return _to_prototype(walk, target, owner, right)
    is_on_prototype = (owner.text or b"").endswith(b".prototype")
    variable = None
    # In a TypeScript function, the value fills a declared field, and is no method.
    if not walk.typed or walk.function is None or is_on_prototype:
        naming = _naming(walk, node, owner, key, term.receiver, right)
        is_export = term.receiver == walk.offers.commonjs
        variable = shapes.named_value(walk, right, target if walk.typed else 0, naming, any_call=is_export)
    if variable is None:
        value = walk.visit(right, _context(walk, target, right))
        is_fixed = walk.function is None or owner.text == b"exports"
        variable = t.Variable("", annotations.documented_type(walk, node), [value], "field", is_fixed)
    elif is_on_prototype and not walk.typed:
        walk.use("overrides", key, target).source = variable.symbol
    ref = walk.add(variable)
    walk.notes.keys[ref] = key, node
    walk.notes.attachments.append(Attachment(term.receiver, term.name, ref))
    walk.notes.field_values.append((target, variable.values[0]))
    return variable.values[0]


def _to_exports(walk: Walk, node: Node, key: Node, right: Node) -> Ref:
    own_name = unwrapped(right).child_by_field_name("name")
    named = shapes.named_value(walk, right, 0, Naming(own_name or key, node), any_call=True)
    value = shapes.exported_as_is(walk, named) if named else walk.visit(right)
    walk.notes.assignments.append((walk.offers.commonjs, value))
    return value


def _naming(walk: Walk, node: Node, owner: Node, key: Node, receiver: Ref, right: Node) -> Naming:
    this = 0 if unwrapped(right).type == "arrow_function" else receiver
    if receiver == walk.offers.commonjs:
        return Naming(key, node, this=this)
    held = walk.terms[receiver]
    local = walk.shape(held.shape).symbol if isinstance(held, t.This) else _symbol_named(walk, owner)
    spelled = text(owner).removesuffix(".prototype")
    is_dotted = not local and spelled != "this" and spelled.replace(".", "").replace("$", "").isidentifier()
    return Naming(key, node, "method", walk.symbols.get(local), spelled if is_dotted else "", this)


def _to_prototype(walk: Walk, prototype: Ref, owner: Node, right: Node) -> Ref:
    if right.type == "object":
        outer, walk.parent = walk.parent, walk.symbols.get(_symbol_named(walk, owner), walk.parent)
        value = shapes.object_(walk, right, 0, prototype)
        walk.parent = outer
        walk.notes.prototypes.append((prototype, value))
        return value
    base = value = walk.visit(right)
    call = walk.terms[value]
    if isinstance(call, t.Call) and call.constructs:
        base = walk.member(call.callee, "prototype")
    elif isinstance(call, t.Call) and call.arguments and text(right).startswith("Object.create"):
        base = call.arguments[0]
    inherit(walk, prototype, base, owner)
    return value


def inherit(walk: Walk, derived: Ref, base: Ref, derived_node: Node) -> None:
    """Note that one prototype is put before another. The use of the base's name, just taken in, becomes the site."""
    walk.notes.prototypes.append((derived, base))
    parent, owner = walk.terms[base], _symbol_named(walk, derived_node)
    if owner and isinstance(parent, t.Member) and parent.name == "prototype":
        recent = reversed(walk.uses[-_RECENT_USES:])
        if use := next((each for each in recent if each.term == parent.receiver), None):
            use.kind, use.source, use.arguments, use.other = "inherits", owner, None, 0


def _symbol_named(walk: Walk, node: Node) -> str:
    """The symbol, so far as it is declared yet, that `X` or `X.prototype` names."""
    name, outer = text(node).removesuffix(".prototype"), walk.local_id(walk.parent)
    while True:
        local = f"{outer}.{name}" if outer else name
        if local in walk.symbols:
            return local
        if not outer:
            return ""
        outer = outer.rpartition(".")[0]


HANDLERS = handling({"assignment_expression augmented_assignment_expression": _assignment})
