"""Reads assignments and patterns: what binds a variable or sets a field."""

from msgspec.structs import replace
from tree_sitter import Node

from edgewise.binding.terms import UNKNOWN_TERM, Ref
from edgewise.languages.python import terms as t
from edgewise.languages.python.annotations import may_be_callable, read_type
from edgewise.languages.python.expressions import operator_method
from edgewise.languages.python.reader import FieldAssignment, Read, Reader, literal_name, parts
from edgewise.languages.python.shapes import Store, local_id
from edgewise.syntax.facts import Definition, SymbolKind
from edgewise.syntax.parsing import one_line, text

_SEQUENCES = ("pattern_list", "tuple_pattern", "list_pattern", "tuple", "list", "expression_list")
_OF_EVERY_OBJECT = frozenset({"__class__", "__dict__", "__doc__"})
_UNKNOWNS = frozenset({t.Opaque, t.Item, t.Call, t.Operation})


def assign(reader: Reader, target: Node | None, value: Ref, statement: Node | None = None) -> None:
    """Only an assignment `statement` makes symbols: the variable of a loop or of `with` is none."""
    if target is None:
        return
    kind = target.type
    if kind == "identifier":
        _assign_name(reader, target, value, statement)
    elif kind == "attribute":
        _assign_attribute(reader, target, value, statement)
    elif kind == "subscript":
        holder = _changed_item(reader, target, "__setitem__")
        reader.stores.append(Store(holder, value, inside=True))
    elif kind in _SEQUENCES and (target.named_child_count > 1 or b"," in (target.text or b"")):
        reader.operator(target, "__iter__", value)
        after_star = False
        for number, item in enumerate(parts(target)):
            after_star |= "splat" in item.type
            index = t.SLICE if "splat" in item.type else None if after_star else number
            assign(reader, item, reader.term(t.Item(value, index)), statement)
    else:
        for inner in parts(target):
            assign(reader, inner, value, statement)


def add_variable(reader: Reader, name: Node, kind: SymbolKind, parent: Definition, statement: Node) -> Definition:
    span = statement.start_point[0] + 1, statement.end_point[0] + 1
    symbol = reader.definitions.add(text(name), kind, reader.source.position(name.start_point), span, parent)
    first_line, more, _ = text(statement)[:400].partition("\n")
    symbol.signature = one_line(first_line + (" …" if more else ""), 120)
    return symbol


def _assign_name(reader: Reader, target: Node, value: Ref, statement: Node | None) -> None:
    scope, name = reader.scope, text(target)
    is_narrowed = name in scope.declared and value != scope.declared[name]
    if name in scope.declared:
        value = _as_declared(reader, scope.declared[name], value)
    if scope.kind not in ("module", "class"):
        if scope.outer.get(name) == "global":
            reader.use("write", target, name, reader.term(t.Global(name)))
        # The members that are used on one variable say nothing of another that holds the same unknown.
        mark = name if type(reader.table[value]) in _UNKNOWNS else ""
        reader.bind(name, reader.term(t.Local(value, mark)))
        if is_narrowed:
            reader.tested.append(scope.state[name])
        return
    symbol = scope.symbols.get(name)
    if symbol:
        symbol.also += (reader.source.position(target.start_point),)
        term = reader.term(t.Variable(local_id(symbol.id), value, symbol.kind in ("function", "method", "class")))
        reader.use("write", target, name, term)
    elif statement:
        kind: SymbolKind = "field" if scope.kind == "class" else "constant" if name.isupper() else "variable"
        symbol = scope.symbols[name] = add_variable(reader, target, kind, scope.symbol, statement)
        term = reader.term(t.Variable(local_id(symbol.id), value))
        if scope.kind == "class" and not name.startswith("__"):
            _note_override(reader, target, symbol)
    else:
        term = reader.term(t.Local(value))
    reader.bind(name, term)


def _note_override(reader: Reader, target: Node, field: Definition) -> None:
    if reader.classes[local_id(reader.scope.symbol.id)].bases:
        reader.use("overrides", target, field.name, reader.enclosing_class())
        reader.uses[-1].source = local_id(field.id)


def _as_declared(reader: Reader, declared: Ref, value: Ref) -> Ref:
    """A variable with an annotation keeps that type, whatever it is given."""
    typed, given = reader.table[declared], reader.table[value]
    if type(typed) is not t.Typed or value == declared:
        return declared
    return reader.term(t.Typed(typed.annotation, UNKNOWN_TERM if type(given) is t.Constant else value))


def _assign_attribute(reader: Reader, target: Node, value: Ref, statement: Node | None) -> None:
    place = reader.attribute(target, "write")
    attribute = reader.table[place]
    assert type(attribute) is t.Attribute
    reader.scope.state[place] = reader.term(t.Local(value, attribute.name))
    holder, spelled = reader.table[attribute.holder], text(target.children[0])
    if spelled in ("self", "cls") and spelled not in reader.scope.state:
        holder = reader.table[reader.scope.closed_over(spelled)]
    if type(holder) is t.Receiver and attribute.name not in _OF_EVERY_OBJECT:
        annotated = bool(statement and statement.child_by_field_name("type"))
        assignments = reader.fields.setdefault(holder.owner, {}).setdefault(attribute.name, [])
        assignments.append(FieldAssignment(target, value, annotated))
        reader.scope.shapes_others = True
    else:
        reader.stores.append(Store(place, value, inside=False))


def _changed_item(reader: Reader, target: Node, method: str) -> Ref:
    """Read a subscript that is assigned or deleted. Returns the container."""
    holder_node, *keys = parts(target)
    holder = reader.named(holder_node, "base")
    reader.operator(target.children[1], method, holder)
    for key in keys:
        reader.hashed(key, reader.value(key))
    if len(keys) == 1 and (name := literal_name(keys[0])):
        reader.use("written key", keys[0].children[1], name, UNKNOWN_TERM, holder)
    return holder


def _assignment(reader: Reader, node: Node) -> Ref:
    left, right, annotation = node.children[0], node.child_by_field_name("right"), node.child_by_field_name("type")
    spelled = text(annotation).rpartition(".")[2] if annotation else ""
    declared = read_type(reader, annotation)
    given = value = read_type(reader, right) if spelled == "TypeAlias" else reader.value(right)
    if annotation and spelled not in ("TypeAlias", "Final", "ClassVar"):
        value = reader.term(t.Typed(declared, given if may_be_callable(annotation) else UNKNOWN_TERM))
        if left.type == "identifier":
            reader.scope.declared[text(left)] = value
    if reader.scope is reader.module and text(left) == "__all__":
        reader.exported, reader.exports_known = [], True
        export(reader, right)
    if reader.reflects and right and left.type == "identifier":
        reader.texts[f"{reader.source_id} {text(left)}"] = right
    assign(reader, left, value, node)
    if spelled == "TypeAlias" and (symbol := reader.scope.symbols.get(text(left))):
        symbol.kind = "type"
    return given


def _augmented_assignment(reader: Reader, node: Node) -> Ref:
    left, operator = node.children[0], node.child_by_field_name("operator") or node
    first_use = len(reader.uses)
    before = reader.value(left)
    if len(reader.uses) > first_use and left.type in ("identifier", "attribute", "subscript"):
        _write_too(reader, left)
    right = reader.value(node.children[-1])
    method = operator_method(operator.type[:-1])
    reader.operator(operator, method, before)
    reader.operator(operator, "__i" + method[2:], before)
    if reader.scope is reader.module and text(left) == "__all__":
        export(reader, node.children[-1])
    elif method == "__add__" and type(reader.table[right]) is t.Container:
        reader.stores.append(Store(before, reader.terms.iterated(right), inside=True))
    return UNKNOWN_TERM


def _write_too(reader: Reader, target: Node) -> None:
    """`x += 1` writes what it has just read."""
    read = reader.uses[-1]
    if read.kind == "key" or (read.kind == "reference" and target.type != "subscript"):
        reader.uses.append(replace(read, kind="written key" if read.kind == "key" else "write"))


def _delete_statement(reader: Reader, node: Node) -> Ref:
    waiting = parts(node)
    for target in waiting:
        if target.type == "attribute":
            reader.attribute(target, "write")
        elif target.type == "subscript":
            _changed_item(reader, target, "__delitem__")
        elif target.type == "identifier":
            reader.identifier(target, "write")
        else:
            waiting += parts(target)
    return UNKNOWN_TERM


def export(reader: Reader, node: Node | None) -> None:
    """Add to `__all__`."""
    if node and node.type == "string" and node.child_count == 3 and reader.exported is not None:
        reader.exported.append(text(node.child(1)))
    elif node and node.type in (*_SEQUENCES, "argument_list", "binary_operator", "parenthesized_expression"):
        for inner in parts(node):
            export(reader, inner)
    else:
        reader.exports_known = False


def _named_expression(reader: Reader, node: Node) -> Ref:
    value, inner = reader.value(node.children[-1]), reader.scope
    while reader.scope.kind == "inline":
        reader.leave()
    assign(reader, node.children[0], value)
    reader.scope = inner
    return value


def read_pattern(reader: Reader, node: Node, subject: Ref) -> Ref:
    """Bind a pattern's names. Returns the classes that it matches, if it is of classes alone."""
    kind, inner = node.type, parts(node)
    if kind == "dotted_name" and len(inner) > 1:
        _dotted(reader, inner)
    elif kind in ("dotted_name", "identifier"):
        assign(reader, node, subject)
    elif kind == "class_pattern":
        return _class_pattern(reader, inner)
    elif kind == "as_pattern":
        matched = read_pattern(reader, inner[0], subject)
        assign(reader, inner[-1], reader.term(t.Checked(subject, matched)) if matched else subject)
        return matched
    elif kind in ("case_pattern", "union_pattern"):
        classes = [read_pattern(reader, alternative, subject) for alternative in inner]
        return reader.terms.union(classes) if classes and all(classes) else UNKNOWN_TERM
    else:
        for child in inner:
            read_pattern(reader, child, UNKNOWN_TERM)
    return UNKNOWN_TERM


def _class_pattern(reader: Reader, inner: list[Node]) -> Ref:
    matched = _dotted(reader, parts(inner[0]))
    instance = reader.term(t.Checked(UNKNOWN_TERM, matched))
    for argument in inner[1:]:
        keyword = argument.named_child(0) if argument.named_child_count else None
        if keyword is None or keyword.type != "keyword_pattern":
            read_pattern(reader, argument, UNKNOWN_TERM)
            continue
        name, *patterns = parts(keyword)
        field = reader.term(t.Attribute(instance, text(name)))
        reader.use("reference", name, text(name), field, instance)
        for pattern in patterns:
            read_pattern(reader, pattern, field)
    return matched


def _dotted(reader: Reader, names: list[Node]) -> Ref:
    term = reader.named(names[0], "reference")
    for name in names[1:]:
        receiver, term = term, reader.term(t.Attribute(term, text(name)))
        reader.use("reference", name, text(name), term, receiver)
    return term


READERS: dict[str, Read] = {
    "assignment": _assignment,
    "augmented_assignment": _augmented_assignment,
    "named_expression": _named_expression,
    "delete_statement": _delete_statement,
}
