"""Reads functions and their parameters."""

from tree_sitter import Node

from edgewise.binding.terms import Ref
from edgewise.languages.typescript import terms as t
from edgewise.languages.typescript.reading import annotations
from edgewise.languages.typescript.reading.nodes import FUNCTIONS, doc_comment, first_part, outermost, parts
from edgewise.languages.typescript.reading.patterns import local_pattern
from edgewise.languages.typescript.reading.walk import Component, Naming, TypeHandler, Walk, handling, mark
from edgewise.syntax.facts import Definition, Parameter
from edgewise.syntax.parsing import text

_KEEPS_THIS = frozenset({"arrow_function", "function_type", "constructor_type"})
_FIELD_MODIFIERS = frozenset({"accessibility_modifier", "readonly", "override_modifier"})
_SPECIAL = frozenset({"constructor", "toString", "toJSON", "valueOf", "then"})
_PREDICATE_WRAPPERS = frozenset({"type_predicate_annotation", "asserts_annotation", "asserts"})


def function(
    walk: Walk, node: Node, context: Ref = 0, naming: Naming | None = None, earlier: list[Ref] | None = None
) -> Ref:
    """Take in a function or a signature, and enter it in `earlier`, the declarations of its name so far."""
    body = node.child_by_field_name("body")
    own_name = node.child_by_field_name("name") if node.type in FUNCTIONS else None
    term = t.Function(context=context, has_body=body is not None)
    ref = walk.add(term)
    if naming is None and own_name:
        naming = Naming(own_name, node)
        walk.use("read", own_name, ref)
    overloaded = _open_signature(walk, earlier)
    definition = walk.wrapped.pop(node.id, None) if walk.wrapped else None
    if naming and walk.comment is None:
        definition = _further_signature(walk, overloaded, node, naming) if overloaded else _symbol(walk, node, naming)
        if own_name and own_name != naming.node:
            definition.also += (walk.file.position(own_name.start_point),)
    if definition:
        term.symbol, term.name = walk.local_id(definition), definition.name
    # Callers see only the signatures of a function that has them.
    if earlier is not None and not (overloaded and body):
        earlier.append(ref)

    state, tags_before = walk.enter(definition, hoists=True), walk.tag_count
    if own_name:
        walk.declare(text(own_name), ref)
        walk.enter(hoists=True)
    _set_this(walk, node, term, naming)
    if body:
        walk.function = term
    parameters = _signature(walk, node, ref, _documentation(walk, term, naming.whole if naming else node))
    if definition and naming:
        definition.parameters = None if overloaded else parameters
    if body:
        _body(walk, node, body, term)
    walk.restore(state)
    if definition and not overloaded and definition.kind == "function" and definition.name[:1].isupper():
        _note_component(walk, node, definition, term, has_tags=walk.tag_count > tags_before)
    return ref


def _open_signature(walk: Walk, earlier: list[Ref] | None) -> Definition | None:
    """The symbol of the overload signatures just before, which still lack their body."""
    last = walk.terms[earlier[-1]] if earlier else None
    return walk.symbols.get(last.symbol) if isinstance(last, t.Function) and not last.has_body else None


def _symbol(walk: Walk, node: Node, naming: Naming) -> Definition:
    body = node.child_by_field_name("body")
    made = walk.define(naming.node, naming.kind, naming.whole, body, naming)
    if node.type in FUNCTIONS or made.name == "constructor":
        # A server names an anonymous function by its start.
        made.also += (walk.file.position(node.start_point),)
    if naming.kind == "method" and (made.name in _SPECIAL or made.name.startswith("[")):
        mark(made, "special")
    if made.name == "constructor":
        mark(made, "constructor")
    if body is None:
        mark(made, "abstract")
    return made


def _further_signature(walk: Walk, symbol: Definition, node: Node, naming: Naming) -> Definition:
    """The symbol of overloads stands at the one that has the body."""
    place, body = walk.file.position(naming.node.start_point), node.child_by_field_name("body")
    symbol.end_line = node.end_point[0] + 1
    if body is None:
        symbol.also += (place,)
        return symbol
    symbol.also += ((symbol.line, symbol.column),)
    symbol.line, symbol.column = place
    symbol.traits = tuple(trait for trait in symbol.traits if trait != "abstract")
    walk.describe(symbol, node, body)
    return symbol


def _set_this(walk: Walk, node: Node, term: t.Function, naming: Naming | None) -> None:
    if naming and naming.this:
        walk.this = naming.this
    elif not term.has_body or node.type in _KEEPS_THIS:
        return
    elif not walk.typed and term.name.lstrip("_")[:1].isupper():
        walk.this = walk.shared(t.This(walk.table.shape_of(term)))
    else:
        walk.this = walk.operation("this", term.context)


def _note_component(walk: Walk, node: Node, definition: Definition, term: t.Function, *, has_tags: bool) -> None:
    if not term.has_body or not (has_tags or walk.file.path.endswith((".tsx", ".jsx"))):
        return
    nodes = _parameter_nodes(node)
    if len(nodes) > (2 if definition.decorators else 1):
        return
    term.component = True
    first = (
        nodes[0].child_by_field_name("pattern") or nodes[0].child_by_field_name("left") or nodes[0] if nodes else None
    )
    declared = walk.table.get(term.parameters[0], t.Parameter).declared if term.parameters else 0
    walk.notes.components.append(Component(definition, term, first, declared))


def _documentation(walk: Walk, term: t.Function, whole: Node) -> dict[str, Ref]:
    """Apply a JavaScript function's JSDoc, and return the types of its parameters."""
    found: dict[str, Ref] = {}
    if walk.typed or walk.comment is not None:
        return found
    for tag in annotations.tags(doc_comment(outermost(whole))):
        if tag.kind in ("param", "arg", "argument"):
            _document_parameter(walk, found, tag.name, annotations.documented(walk, tag.spelled))
        elif tag.kind in ("return", "returns"):
            term.returns = annotations.documented(walk, tag.spelled)
        elif tag.kind == "type":
            term.context = annotations.documented(walk, tag.spelled)
        elif tag.kind == "this":
            walk.this = annotations.documented(walk, tag.spelled)
        elif tag.kind == "template":
            term.type_parameters.append(annotations.documented_parameter(walk, tag))
    return found


def _document_parameter(walk: Walk, found: dict[str, Ref], name: str, declared: Ref) -> None:
    """A dotted name is that of a member of an earlier parameter."""
    owner, _, key = name.partition(".")
    if not key:
        found[name] = declared
    elif owner in found and "." not in key:
        found[owner] = found[owner] or walk.add(t.Shape("literal"))
        shape = walk.terms[found[owner]]
        if isinstance(shape, t.Shape):
            shape.members[key] = [walk.add(t.Variable("", declared, [], "field", optional=True))]


def _parameter_nodes(node: Node) -> list[Node]:
    if listed := node.child_by_field_name("parameters"):
        return parts(listed)
    only = node.child_by_field_name("parameter")
    return [only] if only else []


def _signature(walk: Walk, node: Node, ref: Ref, documented: dict[str, Ref]) -> tuple[Parameter, ...]:
    term = walk.table.get(ref, t.Function)
    term.type_parameters += annotations.type_parameters(walk, node)
    parameters = tuple(filter(None, [_parameter(walk, each, ref, documented) for each in _parameter_nodes(node)]))
    returns = node.child_by_field_name("return_type") or node.child_by_field_name("type")
    predicate = returns
    while predicate and predicate.type in _PREDICATE_WRAPPERS:
        predicate = first_part(predicate)
    if predicate and predicate.type == "type_predicate":
        names = [parameter.name for parameter in parameters]
        subject = text(predicate.child_by_field_name("name"))
        term.guarded = names.index(subject) if subject in names else -1
        term.guard = walk.type(predicate.child_by_field_name("type"))
        term.returns = walk.primitive("boolean")
    elif returns:
        term.returns = walk.type(returns) or walk.primitive("any")
    if not walk.typed and term.has_body:
        # JavaScript takes any number of arguments, whatever is declared.
        return tuple(Parameter(parameter.name, parameter.passing, True) for parameter in parameters)
    return parameters


def _parameter(walk: Walk, node: Node, function_ref: Ref, documented: dict[str, Ref]) -> Parameter | None:
    owner = walk.table.get(function_ref, t.Function)
    pattern, default, annotation = node, None, None
    if node.type in ("required_parameter", "optional_parameter"):
        pattern = node.child_by_field_name("pattern") or node
        default, annotation = node.child_by_field_name("value"), node.child_by_field_name("type")
        for decorator in node.children_by_field_name("decorator"):
            walk.visit(decorator)
    elif node.type == "assignment_pattern":
        pattern, default = node.child_by_field_name("left") or node, node.child_by_field_name("right")
    declared = walk.type(annotation)
    if pattern.type == "this":
        walk.this = owner.this = declared
        return None
    if is_rest := pattern.type == "rest_pattern":
        pattern = first_part(pattern) or pattern
    name, position = text(pattern), len(owner.parameters)
    by_position = list(documented.values())[position:] if pattern.type != "identifier" else []
    if given := documented.get(name) or next(iter(by_position), 0):
        declared = walk.operation("array", given) if is_rest else given
    optional = default is not None or node.type == "optional_parameter"
    values = [walk.visit(default, declared)] if default else []
    ref = walk.add(t.Parameter(function_ref, position, declared, values, optional, is_rest))
    owner.parameters.append(ref)
    if pattern.type == "identifier":
        walk.declare(name, ref)
        optional = optional or _may_be_void(walk, annotation)
        if owner.name == "constructor" and walk.enclosing_class:
            _parameter_property(walk, node, pattern, ref)
    else:
        local_pattern(walk, pattern, ref)
        name = "{…}" if pattern.type == "object_pattern" else "[…]"
    return Parameter(name, "rest" if is_rest else "position", optional)


def _may_be_void(walk: Walk, annotation: Node | None) -> bool:
    """An argument of type `void` may be left out, and the type parameter of a class may stand for that."""
    outer = walk.scope.outer or walk.scope
    for word in text(annotation).removeprefix(":").split("|"):
        name = word.strip()
        declared = outer.declaring(name).declared.get(name, ())
        if name == "void" or any(type(walk.terms[ref]) is t.TypeParameter for ref in declared):
            return True
    return False


def _parameter_property(walk: Walk, node: Node, name: Node, parameter: Ref) -> None:
    if _FIELD_MODIFIERS.isdisjoint(child.type for child in node.children):
        return
    shape = walk.shape(walk.enclosing_class)
    made = walk.define(name, "field", node, None, Naming(name, node, parent=walk.symbols.get(shape.symbol)))
    note_privacy(walk, node, made)
    declared = walk.table.get(parameter, t.Parameter).declared
    optional = node.type == "optional_parameter"
    shape.members[made.name] = [
        walk.add(t.Variable(walk.local_id(made), declared, [parameter], "field", optional=optional))
    ]


def note_privacy(walk: Walk, member: Node, made: Definition) -> None:
    modifiers = (child.text for child in member.children if child.type == "accessibility_modifier")
    if made.name.startswith("#") or b"private" in modifiers:
        walk.notes.private.add(made.id)


def _body(walk: Walk, node: Node, body: Node, term: t.Function) -> None:
    keywords = [child.type for child in node.children[:4]]
    term.is_generator, term.is_async = "*" in keywords, "async" in keywords
    if body.type != "statement_block":
        returned(walk, body)
        _infer_guard(walk, body, term)
        return
    for statement in body.named_children:
        walk.visit(statement)
    if term.returns and walk.typed:
        walk.notes.hidden_bodies.append((body.start_byte, body.end_byte))


def _infer_guard(walk: Walk, body: Node, term: t.Function) -> None:
    """`x => x instanceof C` is a type guard without saying so."""
    if body.type != "binary_expression" or body.child_count != 3 or term.returns:
        return
    subject, operator, test = body.children
    is_first = term.parameters and walk.scope.declared.get(text(subject)) == term.parameters[:1]
    if is_first and operator.type == "instanceof" and test.type == "identifier":
        term.guard = walk.shared(t.Reference(walk.mention(text(test))))


def returned(walk: Walk, node: Node | None) -> None:
    term = walk.function
    if term is None or node is None or term.is_generator:
        walk.visit(node)
        return
    expected = term.returns or walk.operation("result", term.context)
    value = walk.visit(node, walk.operation("await", expected) if term.is_async else expected)
    if value not in term.results:
        term.results.append(value)


def _constructor_type(walk: Walk, node: Node) -> Ref:
    return walk.add(t.Shape("literal", members={t.CONSTRUCT: [function(walk, node)]}))


HANDLERS = handling(
    {
        "arrow_function function_expression generator_function": function,
        "return_statement": lambda walk, node, _: returned(walk, first_part(node)),
    }
)
TYPE_HANDLERS: dict[str, TypeHandler] = {"function_type": function, "constructor_type": _constructor_type}
