"""Reads names, literals and operators."""

from tree_sitter import Node

from edgewise.binding.terms import Ref
from edgewise.languages.typescript import terms as t
from edgewise.languages.typescript.reading import annotations, checks
from edgewise.languages.typescript.reading.nodes import ASSERTIONS, NAMES, first_part, name_of, parts
from edgewise.languages.typescript.reading.walk import Walk, handling
from edgewise.syntax.parsing import text

CHOICES = frozenset({"||", "??", "||=", "??="})
_COMPARISONS = frozenset({"===", "==", "!==", "!=", "<", ">", "<=", ">=", "in", "instanceof"})
_UNARY = {"void": "null", "typeof": "string", "!": "boolean", "delete": "boolean"}
_MOST_ELEMENTS = 16


def name(walk: Walk, node: Node, *kinds: t.UseKind) -> Ref:
    """Take in `a` or `a.b`, which is used in each of these ways."""
    if node.type == "member_expression":
        receiver, last = node.child_by_field_name("object"), node.child_by_field_name("property")
        if receiver is None or last is None:
            return 0
        key, receiver_kind = text(last), receiver.type
        if receiver_kind in ASSERTIONS and len(parts(receiver)) == 2:
            return _asserted_as_dotted(walk, receiver, last)
        if key == "exports" and receiver.text == b"module":
            return commonjs_exports(walk)
        term = walk.member(name(walk, receiver, "base") if receiver_kind in NAMES else walk.visit(receiver), key)
    else:
        last, key = node, text(node)
        if key == "exports" and not walk.typed and not _is_variable(walk, key):
            return commonjs_exports(walk)
        term = walk.table.mention(walk.scope, key, "value")
    if walk.comment is None and key:
        row, column = last.start_point
        for kind in kinds:
            walk.uses.append(t.Use(kind, row, column, key, walk.source, term))
    return checks.narrowed(walk, node, term) if walk.guards else term


def accessed(walk: Walk, node: Node, *kinds: t.UseKind) -> Ref:
    """Take in any expression. If it names a variable or a member, that is used in each of these ways."""
    while node.type in ("parenthesized_expression", "non_null_expression") and (inner := first_part(node)):
        node = inner
    if node.type in NAMES:
        return name(walk, node, *kinds)
    return _subscript(walk, node, kinds) if node.type == "subscript_expression" else walk.visit(node)


def _asserted_as_dotted(walk: Walk, assertion: Node, last: Node) -> Ref:
    """The grammar reads `x as a.b.C` as `(x as a.b).C`."""
    value, start = parts(assertion)
    named = walk.member(annotations.qualified(walk, start), text(last))
    walk.use("type_ref", last, named)
    asserted = walk.shared(t.Reference(named))
    found = walk.visit(value, asserted)
    return walk.shared(t.Asserted(asserted)) if assertion.type == "as_expression" else found


def _is_variable(walk: Walk, key: str) -> bool:
    """Whether a variable has the name. A parameter named `exports` is that of a module wrapper."""
    return any(type(walk.terms[ref]) is t.Variable for ref in walk.scope.declaring(key).declared.get(key, ()))


def commonjs_exports(walk: Walk) -> Ref:
    """The variable `module.exports`."""
    offers = walk.offers
    offers.is_module = True
    offers.commonjs = offers.commonjs or walk.add(t.Variable(fixed=True, local=False))
    return offers.commonjs


def _subscript(walk: Walk, node: Node, kinds: tuple[t.UseKind, ...] = ("read",)) -> Ref:
    receiver, key = walk.visit(node.child_by_field_name("object")), node.child_by_field_name("index")
    if key and key.type == "string":
        for kind in kinds:
            walk.use(kind, key, walk.member(receiver, name_of(key)))
    spelled = f"[{text(key)}]" if key and key.type in NAMES else ""
    return checks.narrowed(walk, node, walk.shared(t.Index(receiver, walk.visit(key), spelled)))


def _super(walk: Walk, _node: Node, _: Ref) -> Ref:
    this = walk.terms[walk.this]
    return walk.shared(t.Super(this.shape, this.static)) if isinstance(this, t.This) else 0


def _template(walk: Walk, node: Node, _: Ref) -> Ref:
    pieces = node.named_children
    for piece in pieces:
        for inner in parts(piece) if piece.type == "template_substitution" else ():
            walk.imply(inner, walk.visit(inner), "toString")
    if not any(piece.type == "template_substitution" for piece in pieces):
        return walk.primitive("string")
    prefix, suffix = (text(piece) if piece.type == "string_fragment" else "" for piece in (pieces[0], pieces[-1]))
    return _pieced(walk, "string", prefix, suffix)


def _pieced(walk: Walk, kind: str, prefix: str, suffix: str) -> Ref:
    """Only the ends that may be parts of a name are kept."""
    prefix, suffix = (end if end.isidentifier() else "" for end in (prefix, suffix))
    return walk.shared(t.Pieced(kind, prefix, suffix)) if prefix or suffix else walk.primitive(kind)


def _last(walk: Walk, node: Node, context: Ref) -> Ref:
    value = 0
    for child in parts(node):
        value = walk.visit(child, context)
    return value


def _parenthesized(walk: Walk, node: Node, context: Ref) -> Ref:
    """In JavaScript, a JSDoc comment right before the parentheses is a cast."""
    may_be_cast = not walk.typed and node.parent is not None and node.parent.type != "if_statement"
    cast = annotations.documented_type(walk, node) if may_be_cast else 0
    value = _last(walk, node, cast or context)
    return cast or value


def operand(walk: Walk, node: Node) -> Node:
    """The grammar reads `a + b!` as `(a + b)!`, and `await f<T>()` as `(await f)<T>()`. This gives `b` and `f`."""
    while node.type in ("binary_expression", "unary_expression", "await_expression") and node.named_child_count:
        walk.visit(node.child_by_field_name("left"))
        node = parts(node)[-1]
    return node


def _non_null(walk: Walk, node: Node, context: Ref) -> Ref:
    return walk.visit(operand(walk, first_part(node) or node.children[0]), context)


def _instantiation(walk: Walk, node: Node, _: Ref) -> Ref:
    annotations.type_arguments(walk, node)
    return walk.visit(first_part(node))


def _assertion(walk: Walk, node: Node, context: Ref) -> Ref:
    value, *rest = parts(node)[::-1] if node.type == "type_assertion" else parts(node)
    if not rest or rest[0].text == b"<const>":
        return walk.visit(value, context)
    asserted = walk.type(rest[0])
    found = walk.visit(value, asserted)
    if node.type == "satisfies_expression":
        return found
    is_kept = value.type in ("object", "array", "subscript_expression", "this", *NAMES)
    return walk.shared(t.Asserted(asserted, found if is_kept else 0))


def _array(walk: Walk, node: Node, context: Ref) -> Ref:
    expected, elements = walk.operation("element", context), []
    for part in parts(node):
        if part.type == "spread_element":
            spread = first_part(part)
            iterated = walk.visit(spread, context)
            walk.imply(spread or part, iterated, "[Symbol.iterator]")
            elements.append(walk.operation("element", iterated))
        else:
            elements.append(walk.visit(part, expected))
    # The first ones give the type. Of the rest, only those that may hold functions matter.
    rest = (ref for ref in elements[_MOST_ELEMENTS:] if type(walk.terms[ref]) is not t.Primitive)
    return walk.add(t.Combination("list", (*elements[:_MOST_ELEMENTS], *rest)))


def _binary(walk: Walk, node: Node, context: Ref) -> Ref:
    left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
    sign = node.child_by_field_name("operator")
    operator = sign.type if sign else ""
    first = walk.visit(left, context if operator in CHOICES else 0)
    if operator == "&&" or operator in CHOICES:
        guards = checks.shown_by(walk, left, operator == "&&") if operator != "??" else []
        second = checks.assuming(walk, guards, right, context)
        return second if operator == "&&" else walk.add(t.Combination("choice", (first, second)))
    second = walk.visit(right)
    if operator == "+":
        return _pieced(walk, "sum", _ends(walk.terms[first])[0], _ends(walk.terms[second])[1])
    return walk.primitive("boolean" if operator in _COMPARISONS else "number")


def _ends(term: t.Term) -> tuple[str, str]:
    if isinstance(term, t.Pieced):
        return term.prefix, term.suffix
    return (term.text, term.text) if isinstance(term, t.Primitive) and term.text else ("", "")


def _unary(walk: Walk, node: Node, _: Ref) -> Ref:
    operator, argument = node.children[0].type, node.child_by_field_name("argument")
    if argument and operator == "delete":
        accessed(walk, argument, "write")
    else:
        walk.visit(argument)
    return walk.primitive(_UNARY.get(operator, "number"))


def _update(walk: Walk, node: Node, _: Ref) -> Ref:
    if argument := node.child_by_field_name("argument"):
        accessed(walk, argument, "read", "write")
    return walk.primitive("number")


def _ternary(walk: Walk, node: Node, context: Ref) -> Ref:
    condition = node.child_by_field_name("condition")
    walk.visit(condition)
    branches = [
        checks.assuming(walk, checks.shown_by(walk, condition, holds), node.child_by_field_name(branch), context)
        for holds, branch in ((True, "consequence"), (False, "alternative"))
    ]
    return walk.add(t.Combination("choice", tuple(branches)))


HANDLERS = handling(
    {
        "identifier shorthand_property_identifier member_expression": lambda walk, node, _: name(walk, node, "read"),
        "this": lambda walk, node, _: checks.narrowed(walk, node, walk.this),
        "super": _super,
        "array": _array,
        "subscript_expression": lambda walk, node, _: _subscript(walk, node),
        "binary_expression": _binary,
        "unary_expression": _unary,
        "update_expression": _update,
        "ternary_expression": _ternary,
        "as_expression satisfies_expression type_assertion": _assertion,
        "parenthesized_expression": _parenthesized,
        "sequence_expression jsx_expression": _last,
        "non_null_expression": _non_null,
        "instantiation_expression": _instantiation,
        "await_expression": lambda walk, node, _: walk.operation("await", _last(walk, node, 0)),
        "string number true false": checks.literal,
        "template_string": _template,
        "null undefined": lambda walk, *_: walk.primitive("null"),
        "regex": lambda walk, *_: walk.primitive("RegExp"),
        "type_annotation type_arguments": lambda walk, node, _: walk.type(node),
        "jsx_closing_element jsx_text property_identifier statement_identifier": lambda *_: 0,
    }
)
