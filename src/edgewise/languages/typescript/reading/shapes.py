"""Reads what has members: classes, interfaces, enums, object types and object literals."""

from tree_sitter import Node

from edgewise.binding.terms import Ref
from edgewise.languages.typescript import terms as t
from edgewise.languages.typescript.reading import annotations, wrappers
from edgewise.languages.typescript.reading.functions import function, note_privacy
from edgewise.languages.typescript.reading.nodes import (
    ASSERTIONS,
    NAMES,
    arguments_of,
    doc_comment,
    first_part,
    is_definition,
    keywords_of,
    last_name,
    name_of,
    outermost,
    parts,
    unwrapped,
)
from edgewise.languages.typescript.reading.table import members_of
from edgewise.languages.typescript.reading.walk import Naming, TypeHandler, Walk, handling, mark
from edgewise.syntax.facts import Definition, SymbolKind
from edgewise.syntax.parsing import text

_METHODS = frozenset({"method_definition", "method_signature", "abstract_method_signature"})
_FIELDS = frozenset({"public_field_definition", "field_definition", "property_signature"})
_SIGNATURES = {"call_signature": t.CALL, "construct_signature": t.CONSTRUCT}


def named_value(walk: Walk, node: Node, context: Ref, naming: Naming, *, any_call: bool = False) -> t.Variable | None:
    """If an expression is a function, a class or a wrapped function, take it in under a name.

    Returns the declaration. With `any_call`, a call need not be of a known wrapper to count as one.
    """
    if is_definition(node):
        return _definition(walk, node, context, naming)
    wrapping = wrappers.wrapping_of(node) if any_call else wrappers.known_wrapping(node)
    if not wrapping:
        return None
    made = walk.define(naming.node, naming.kind, naming.whole, node, naming)
    value = wrappers.wrapped_value(walk, node, context, wrapping, made)
    return t.Variable(walk.local_id(made), 0, [value], "wrapped", True, walk.function is not None)


def exported_as_is(walk: Walk, named: t.Variable) -> Ref:
    """A module's one value needs no variable, unless it is wrapped."""
    return walk.add(named) if named.role == "wrapped" else named.values[0]


def _definition(walk: Walk, node: Node, context: Ref, naming: Naming) -> t.Variable:
    declared, outer, inner = 0, node, unwrapped(node)
    while outer != inner:
        if outer.type in ASSERTIONS:
            context = walk.type(parts(outer)[-1]) if len(parts(outer)) > 1 else 0
            declared = declared or (context if outer.type == "as_expression" else 0)
        outer = first_part(outer) or inner
    value = class_(walk, inner, 0, naming) if inner.type == "class" else function(walk, inner, context, naming)
    symbol = t.symbol_of(walk.terms[value])
    statement = naming.whole.parent if naming.whole.type == "variable_declarator" else None
    if declared or naming.whole.child_by_field_name("type") or (statement and statement.children[0].type == "let"):
        # Calls are checked against the declared type, or the name may be given another function.
        walk.symbols[symbol].parameters = None
    return t.Variable(symbol, declared, [value], "definition", True, walk.function is not None)


def reopened(walk: Walk, name: Node, kinds: tuple[t.ShapeKind, ...]) -> Ref:
    """The shape that a further declaration of this name adds to, if there is one."""
    for ref in walk.scope.declared.get(text(name), ()) if walk.typed else ():
        shape = walk.terms[ref]
        if isinstance(shape, t.Shape) and shape.kind in kinds:
            walk.symbols[shape.symbol].also += (walk.file.position(name.start_point),)
            return ref
    return 0


def declared_shape(walk: Walk, node: Node, name: Node, kind: t.ShapeKind, symbol_kind: SymbolKind) -> Ref:
    made = walk.define(name, symbol_kind, node, node.child_by_field_name("body"))
    ref = walk.add(t.Shape(kind, walk.local_id(made), made.name, local=walk.function is not None))
    walk.declare(made.name, ref)
    return ref


def class_(walk: Walk, node: Node, _: Ref = 0, naming: Naming | None = None) -> Ref:
    name = node.child_by_field_name("name")
    if name and node.type != "class":
        ref = _class_declaration(walk, node, name)
    else:
        naming = naming or (Naming(name, node) if name else None)
        ref = _class_expression(walk, node, naming)
    shape = walk.shape(ref)
    state = walk.enter(walk.symbols.get(shape.symbol))
    if name and node.type == "class":
        walk.declare(text(name), ref)
    _class_decorators(walk, node, ref)
    shape.type_parameters = annotations.type_parameters(walk, node, shape.type_parameters)
    for heritage in node.named_children:
        for clause in parts(heritage) if heritage.type == "class_heritage" else ():
            _heritage(walk, clause, shape)
    if not walk.typed:
        _class_documentation(walk, doc_comment(outermost(naming.whole if naming else node)), shape)
    walk.enclosing_class = ref
    if body := node.child_by_field_name("body"):
        _members(walk, body, ref)
    walk.restore(state)
    return ref


def _class_declaration(walk: Walk, node: Node, name: Node) -> Ref:
    ref = reopened(walk, name, ("interface",))
    if ref:
        # An interface that came first is part of the class.
        walk.shape(ref).kind = "class"
        made = walk.symbols[walk.shape(ref).symbol]
        made.kind, made.end_line, made.also = "class", node.end_point[0] + 1, ((made.line, made.column),)
        made.line, made.column = walk.file.position(name.start_point)
        walk.describe(made, node, node.child_by_field_name("body"))
    else:
        ref = declared_shape(walk, node, name, "class", "class")
    if node.type == "abstract_class_declaration":
        mark(walk.symbols[walk.shape(ref).symbol], "abstract")
    return ref


def _class_expression(walk: Walk, node: Node, naming: Naming | None) -> Ref:
    shape = t.Shape("class", local=walk.function is not None)
    if naming:
        made = walk.define(naming.node, "class", naming.whole, node.child_by_field_name("body"), naming)
        made.also += (walk.file.position((node.child_by_field_name("name") or node).start_point),)
        shape.symbol, shape.name = walk.local_id(made), made.name
    return walk.add(shape)


def _class_decorators(walk: Walk, node: Node, ref: Ref) -> None:
    decorators = node.children_by_field_name("decorator")
    if node.parent and node.parent.type == "export_statement":
        decorators = node.parent.children_by_field_name("decorator") + decorators
    for decorator in decorators:
        walk.visit(decorator)
        options = arguments_of(first_part(decorator) or decorator)
        if options and options[0].type == "object":
            walk.notes.templates.append((ref, options[0]))


def _class_documentation(walk: Walk, comment: str, shape: t.Shape) -> None:
    for tag in annotations.tags(comment):
        if tag.kind == "template":
            shape.type_parameters.append(annotations.documented_parameter(walk, tag))
        elif tag.kind == "implements":
            shape.interfaces.append(annotations.documented(walk, tag.spelled))
        elif tag.kind in ("extends", "augments") and shape.bases:
            spelled = tag.spelled or comment.partition(f"@{tag.kind}")[2].partition("\n")[0].removesuffix("*/")
            named = walk.terms[annotations.documented(walk, spelled)]
            if isinstance(named, t.Reference):
                walk.table.get(shape.bases[0], t.Call).type_arguments = list(named.arguments)


def _heritage(walk: Walk, clause: Node, shape: t.Shape) -> None:
    if clause.type == "implements_clause":
        shape.interfaces += [annotations.reference(walk, each, "implements") for each in parts(clause)]
        return
    node = clause.child_by_field_name("value") or clause if clause.type == "extends_clause" else clause
    before = len(walk.uses)
    parent = walk.visit(node)
    if node.type in NAMES and len(walk.uses) > before:
        walk.uses.pop()
        walk.use("inherits" if shape.symbol else "read", last_name(node), parent)
    shape.parents.append(parent)
    shape.bases.insert(0, walk.add(t.Call(parent, [], annotations.type_arguments(walk, clause), constructs=True)))


def _interface(walk: Walk, node: Node, _: Ref) -> None:
    name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
    if name is None or body is None:
        return
    ref = reopened(walk, name, ("class", "interface")) or declared_shape(walk, node, name, "interface", "interface")
    shape = walk.shape(ref)
    state = walk.enter(walk.symbols[shape.symbol])
    walk.this = walk.shared(t.This(ref))
    shape.type_parameters = annotations.type_parameters(walk, node, shape.type_parameters)
    for clause in node.named_children:
        if clause.type == "extends_type_clause":
            shape.bases += [annotations.reference(walk, each, "inherits") for each in parts(clause)]
    _members(walk, body, ref)
    walk.restore(state)


def _alias(walk: Walk, node: Node, _: Ref) -> None:
    name, value = node.child_by_field_name("name"), node.child_by_field_name("value")
    if name is None:
        return
    made = walk.define(name, "type", node, value if value and value.type == "object_type" else None)
    alias = t.Alias(walk.local_id(made), local=walk.function is not None)
    walk.declare(made.name, walk.add(alias))
    state = walk.enter(made)
    alias.type_parameters = annotations.type_parameters(walk, node)
    alias.type = walk.type(value)
    walk.restore(state)


def _enum(walk: Walk, node: Node, _: Ref) -> None:
    name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
    if name is None or body is None:
        return
    ref = reopened(walk, name, ("enum",)) or declared_shape(walk, node, name, "enum", "enum")
    shape = walk.shape(ref)
    state = walk.enter(walk.symbols[shape.symbol])
    for entry in parts(body):
        made = walk.define(entry.child_by_field_name("name") or entry, "constant", entry, None)
        walk.visit(entry.child_by_field_name("value"))
        literal = walk.primitive("enum", made.qualified_name)
        shape.statics[made.name] = [walk.add(t.Alias(walk.local_id(made), [], literal))]
        # Later members may name it without the enum.
        walk.declare(made.name, walk.add(t.Variable(walk.local_id(made), literal)))
    walk.restore(state)


def _object_type(walk: Walk, node: Node) -> Ref:
    signature = first_part(node)
    clause = first_part(signature) if signature and signature.type == "index_signature" else None
    if signature and clause and clause.type == "mapped_type_clause":
        return annotations.mapped(walk, signature, clause)
    shape = walk.add(t.Shape("literal", name=walk.parent.name if walk.parent.kind == "type" else ""))
    _members(walk, node, shape)
    return shape


def _members(walk: Walk, body: Node, ref: Ref) -> None:
    """Take in the members of a class, an interface or an object type."""
    shape, outer_this = walk.shape(ref), walk.this
    decorators: list[Node] = []
    for node in body.named_children:
        kind = node.type
        if kind == "decorator":
            decorators.append(node)
        elif kind in _METHODS or kind in _FIELDS:
            keywords = keywords_of(node)
            static = "static" in keywords or "static get" in keywords
            if shape.kind != "literal":
                walk.this = walk.shared(t.This(ref, static))
            _member(walk, node, ref, static, decorators + node.children_by_field_name("decorator"))
            decorators = []
        elif kind in _SIGNATURES:
            shape.members.setdefault(_SIGNATURES[kind], []).append(function(walk, node))
        elif kind == "index_signature":
            walk.type(node.child_by_field_name("index_type"))
            declared = walk.type(node.child_by_field_name("type"))
            shape.members[t.INDEX] = [walk.add(t.Variable("", declared, [], "field"))]
        elif kind != "comment":
            walk.this = walk.shared(t.This(ref, True))
            walk.visit(node)
    walk.this = outer_this


def _member(walk: Walk, node: Node, owner: Ref, static: bool, decorators: list[Node]) -> None:
    name = node.child_by_field_name("name") or node.child_by_field_name("property")
    if name is None:
        return
    if name.type == "computed_property_name":
        walk.visit(name)
    key, shape, keywords = name_of(name), walk.shape(owner), keywords_of(node)
    members, naming = members_of(shape, static), Naming(name, node, "method", this=walk.this)
    if node.type in _FIELDS:
        ref = walk.add(_field(walk, node, naming, keywords))
        members[key] = [ref]
    elif not keywords.isdisjoint(("get", "set", "static get")):
        ref = _accessor(walk, node, naming, is_setter="set" in keywords)
        members.setdefault(key, []).append(ref)
    else:
        ref = function(
            walk, node, shape.context and walk.member(shape.context, key), naming, members.setdefault(key, [])
        )
        if key == "constructor" and shape.kind == "class":
            walk.table.get(ref, t.Function).name = shape.name
    made = walk.symbols.get(t.symbol_of(walk.terms[ref]))
    state = walk.enter(made if made and made.kind == "method" else None)
    for decorator in decorators:
        walk.visit(decorator)
    walk.restore(state)
    if made:
        note_privacy(walk, node, made)
        _note_override(walk, made, name, owner, static)


def _note_override(walk: Walk, made: Definition, name: Node, owner: Ref, static: bool) -> None:
    shape = walk.shape(owner)
    is_inherited = made.kind == "method" and made.name != "constructor" and not made.name.startswith("#")
    if is_inherited and (shape.bases or shape.interfaces or shape.context):
        says_so = "override " in (made.signature or "").partition("(")[0]
        above = walk.member(walk.shared(t.Super(owner, static)), made.name)
        walk.use("redefines" if says_so else "overrides", name, above).source = walk.local_id(made)


def _field(walk: Walk, node: Node, naming: Naming, keywords: set[str]) -> t.Variable:
    value = node.child_by_field_name("value")
    is_function = value is not None and is_definition(value)
    made = None if is_function or walk.comment is not None else walk.define(naming.node, "field", node, value)
    outer, walk.parent = walk.parent, made or walk.parent
    declared = walk.type(node.child_by_field_name("type")) or annotations.documented_type(walk, node)
    if value and is_function:
        variable = _definition(walk, value, declared, naming)
    else:
        values = [value_of(walk, value, declared, made)] if value else []
        variable = t.Variable(walk.local_id(made) if made else "", 0, values, "field")
        is_second_name = value is not None and value.type == "member_expression" and text(value).startswith("this.")
        variable.fixed = is_second_name or not keywords.isdisjoint(("readonly", "static"))
    walk.parent = outer
    variable.declared, variable.local, variable.optional = declared or variable.declared, True, "?" in keywords
    return variable


def value_of(walk: Walk, value: Node | None, context: Ref, holder: Definition | None) -> Ref:
    """Take in the value of a field or a variable. Its symbol owns the functions that the value wraps."""
    if value and holder and (wrapping := wrappers.wrapping_of(value)):
        return wrappers.wrapped_value(walk, value, context, wrapping, holder)
    return walk.visit(value, context)


def _accessor(walk: Walk, node: Node, naming: Naming, *, is_setter: bool) -> Ref:
    ref = function(walk, node, 0, naming)
    term = walk.table.get(ref, t.Function)
    if term.symbol:
        mark(walk.symbols[term.symbol], "property")
    if is_setter:
        return walk.add(t.Variable(term.symbol, 0, term.parameters[:1], "setter"))
    return walk.add(t.Variable(term.symbol, 0, [walk.operation("result", ref)], "getter"))


def object_(walk: Walk, node: Node, context: Ref, prototype: Ref = 0) -> Ref:
    """`prototype` is given for an object that becomes one."""
    is_named = prototype or walk.parent.kind in ("constant", "variable", "field")
    shape = t.Shape("object", name=walk.parent.name if is_named else "", context=context, local=True)
    ref = walk.add(shape)
    this = prototype or walk.shared(t.This(ref))
    for part in node.named_children:
        kind = part.type
        if kind == "pair":
            _pair(walk, part, ref, this)
        elif kind == "shorthand_property_identifier":
            variable = walk.field(walk.visit(part), fixed=True)
            walk.notes.second_names.append((ref, variable))
            _entry(walk, part, part, ref, variable)
        elif kind == "method_definition" and (name := part.child_by_field_name("name")):
            outer_this, walk.this = walk.this, this
            _member(walk, part, ref, False, [])
            walk.this = outer_this
            _note_key(walk, name, ref, shape.members[name_of(name)][-1])
        elif kind == "spread_element":
            shape.bases.insert(0, walk.visit(first_part(part), context))
        else:
            walk.visit(part)
    return ref


def _pair(walk: Walk, node: Node, owner: Ref, this: Ref) -> None:
    key, value = node.child_by_field_name("key"), node.child_by_field_name("value")
    if key is None or value is None:
        return
    if key.type == "computed_property_name":
        walk.visit(key)
    outer_context = walk.shape(owner).context
    context = outer_context and walk.member(outer_context, name_of(key))
    naming = Naming(key, node, "method", this=0 if unwrapped(value).type == "arrow_function" else this)
    if variable := named_value(walk, value, context, naming):
        variable.local = True
        _note_override(walk, walk.symbols[variable.symbol], key, owner, False)
        _entry(walk, key, node, owner, walk.add(variable))
    else:
        _entry(walk, key, node, owner, walk.field(walk.visit(value, context), fixed=True))


def _entry(walk: Walk, key: Node, whole: Node, owner: Ref, variable: Ref) -> None:
    walk.shape(owner).members[name_of(key)] = [variable]
    if key.type != "computed_property_name":
        walk.notes.keys[variable] = key, whole
    _note_key(walk, key, owner, variable)


def _note_key(walk: Walk, key: Node, owner: Ref, value: Ref) -> None:
    """A key writes the member of the type that is expected of its literal."""
    context = walk.shape(owner).context
    if context and key.type != "computed_property_name":
        member = walk.member(context, name_of(key))
        walk.use("key", key, member, other=owner)
        walk.notes.field_values.append((member, value))


HANDLERS = handling(
    {
        "class class_declaration abstract_class_declaration": class_,
        "interface_declaration": _interface,
        "type_alias_declaration": _alias,
        "enum_declaration": _enum,
        "object": object_,
    }
)
TYPE_HANDLERS: dict[str, TypeHandler] = {"object_type": _object_type}
