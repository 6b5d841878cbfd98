"""Reads literals, operators and subscripts: each becomes a term, and each name in it a use."""

from collections.abc import Sequence

from tree_sitter import Node

from edgewise.binding.terms import UNKNOWN_TERM, Ref
from edgewise.languages.python import terms as t
from edgewise.languages.python.narrowing import assuming
from edgewise.languages.python.reader import Read, Reader, literal_name, parts
from edgewise.syntax.parsing import text

_OPERATORS = {
    "+": "add", "-": "sub", "*": "mul", "/": "truediv", "//": "floordiv", "%": "mod", "**": "pow", "@": "matmul",
    "&": "and", "|": "or", "^": "xor", "<<": "lshift", ">>": "rshift",
    "==": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge", "in": "contains", "not in": "contains",
}  # fmt: skip
_UNARY_OPERATORS = {"-": "__neg__", "+": "__pos__", "~": "__invert__"}
_LONGEST_TUPLE = 8
_MOST_ENTRIES = 400


def operator_method(operator: str) -> str:
    return f"__{_OPERATORS.get(operator, 'add')}__"


def container(
    reader: Reader, kind: str, elements: Sequence[Ref], keys: Sequence[Ref] | None = None, labels: Sequence[str] = ()
) -> Ref:
    """An empty one gets a term of its own, so that what is added to it can be told from the others'."""
    terms = reader.terms
    key = UNKNOWN_TERM if keys is None else terms.union(keys)
    entries = []
    if labels or len(elements) > _LONGEST_TUPLE:
        labelled = zip(elements, labels or [""] * len(elements), strict=True)
        entries = [(ref, label) for ref, label in labelled if ref and type(reader.table[ref]) is not t.Constant]
        del entries[_MOST_ENTRIES:]
    refs, names = tuple([ref for ref, _ in entries]), tuple([label for _, label in entries])
    term = t.Container(kind, terms.union(elements), key, refs, names)
    return terms.shared(term) if elements else terms.add(term)


def _number(reader: Reader, node: Node) -> Ref:
    return reader.constant("int")


def _none(reader: Reader, node: Node) -> Ref:
    return reader.term(t.NONE)


def _string(reader: Reader, node: Node) -> Ref:
    if reader.data[node.start_byte] in b"\"'":
        return reader.constant("str")
    for child in node.named_children:
        if child.type == "interpolation" and (inner := parts(child)):
            is_repr = any(text(each) == "!r" for each in inner[1:])
            reader.operator(inner[0], "__repr__" if is_repr else "__format__", reader.value(inner[0]))
            for each in inner[1:]:
                reader.value(each)
    return reader.constant("bytes" if "b" in text(node.child(0)).lower() else "str")


def _await(reader: Reader, node: Node) -> Ref:
    awaited = reader.last_value(node)
    if type(reader.table[awaited]) is not t.Call:
        reader.operator(node, "__await__", awaited)
    return reader.term(t.Operation("await", awaited))


def _keyword_argument(reader: Reader, node: Node) -> Ref:
    return reader.value(node.child_by_field_name("value"))


def read_subscript(reader: Reader, node: Node) -> Ref:
    holder_node, *keys = parts(node)
    holder = reader.named(holder_node, "base")
    reader.operator(node.children[1], "__getitem__", holder)
    for key in keys:
        reader.value(key)
    index = _index(keys[0]) if len(keys) == 1 else None
    if isinstance(index, str) and index != t.SLICE:
        reader.use("key", keys[0].children[1], index, UNKNOWN_TERM, holder)
    return reader.term(t.Item(holder, index))


def _index(key: Node) -> int | str | None:
    kind = key.type
    if kind == "slice":
        return t.SLICE
    if kind == "integer" and key.end_byte - key.start_byte == 1:
        return int(text(key))
    return literal_name(key) or None


def _binary_operator(reader: Reader, node: Node) -> Ref:
    operator = node.child_by_field_name("operator") or node
    left, right = reader.value(node.children[0]), reader.value(node.children[-1])
    method = operator_method(operator.type)
    reader.operator(operator, method, left)
    if method == "__mod__" and type(reader.table[left]) is t.Constant:
        _formatted(reader, operator, text(node.children[0]), right)
    elif type(reader.table[left]) is t.Constant:
        reader.operator(operator, f"__r{method[2:]}", right)
    return reader.term(t.Operated(method, left, right))


def _formatted(reader: Reader, operator: Node, template: str, values: Ref) -> None:
    """`"%s" % value` runs the value's `__str__`."""
    term = reader.table[values]
    conversions = [piece[:1] for piece in template.replace("%%", "").split("%")[1:]]
    for conversion, value in zip(conversions, term.items if type(term) is t.Tuple else (values,), strict=False):
        if conversion in ("s", "r"):
            reader.operator(operator, "__str__" if conversion == "s" else "__repr__", value)


def _unary_operator(reader: Reader, node: Node) -> Ref:
    reader.operator(node, _UNARY_OPERATORS.get(node.children[0].type, "__neg__"), reader.last_value(node))
    return UNKNOWN_TERM


def _not_operator(reader: Reader, node: Node) -> Ref:
    reader.condition(node.children[-1])
    return reader.constant("bool")


def _comparison_operator(reader: Reader, node: Node) -> Ref:
    operands = [reader.value(child) for child in parts(node)]
    for number, operator in enumerate(node.children_by_field_name("operators")[: len(operands) - 1]):
        if operator.type in _OPERATORS:
            receiver = operands[number + 1] if operator.type.endswith("in") else operands[number]
            reader.operator(operator, operator_method(operator.type), receiver)
            if operator.type.endswith("in"):
                reader.hashed(operator, operands[number])
    return reader.constant("bool")


def _boolean_operator(reader: Reader, node: Node) -> Ref:
    left, right = node.children[0], node.children[-1]
    first = reader.condition(left)
    second = assuming(reader, left, text(node.child_by_field_name("operator")) == "and", right)
    return reader.terms.union((first, second))


def _conditional_expression(reader: Reader, node: Node) -> Ref:
    inner = parts(node)
    if len(inner) != 3:
        return reader.last_value(node)
    chosen, condition, otherwise = inner
    reader.condition(condition)
    return reader.terms.union(
        (assuming(reader, condition, True, chosen), assuming(reader, condition, False, otherwise))
    )


def _tuple(reader: Reader, node: Node) -> Ref:
    items = parts(node)
    if len(items) > _LONGEST_TUPLE or any(item.type == "list_splat" for item in items):
        return _list(reader, node)
    return reader.term(t.Tuple(tuple([reader.value(item) for item in items])))


def _list(reader: Reader, node: Node) -> Ref:
    elements = [_spread(reader, item) if item.type == "list_splat" else reader.value(item) for item in parts(node)]
    return container(reader, "tuple" if node.type == "expression_list" else node.type, elements)


def _spread(reader: Reader, node: Node) -> Ref:
    iterable = reader.named(node, "reference")
    reader.operator(node, "__iter__", iterable)
    return reader.terms.iterated(iterable)


def _dictionary(reader: Reader, node: Node) -> Ref:
    keys, values, labels = [], [], []
    for item in parts(node):
        if item.type == "pair":
            key, value = item.children[0], item.children[-1]
            keys.append(reader.value(key))
            reader.hashed(key, keys[-1])
            values.append(reader.value(value))
            labels.append("" if type(reader.table[values[-1]]) is t.Constant else literal_name(key))
        else:
            keys.append(UNKNOWN_TERM)
            values.append(reader.term(t.Item(reader.last_value(item), None)))
            labels.append("")
    return container(reader, "dict", values, keys, labels)


READERS: dict[str, Read] = {
    "identifier": Reader.identifier,
    "attribute": Reader.attribute,
    "integer": _number,
    "float": _number,
    "true": _number,
    "false": _number,
    "none": _none,
    "string": _string,
    "concatenated_string": Reader.last_value,
    "parenthesized_expression": Reader.last_value,
    "await": _await,
    "keyword_argument": _keyword_argument,
    "binary_operator": _binary_operator,
    "unary_operator": _unary_operator,
    "not_operator": _not_operator,
    "comparison_operator": _comparison_operator,
    "boolean_operator": _boolean_operator,
    "conditional_expression": _conditional_expression,
    "tuple": _tuple,
    "expression_list": _tuple,
    "list": _list,
    "set": _list,
    "dictionary": _dictionary,
}
