"""Reads `def`, `class`, `lambda` and `type`: the things that open a scope."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from tree_sitter import Node

from edgewise.binding.sites import Arguments
from edgewise.binding.terms import UNKNOWN_TERM, Ref
from edgewise.languages.python import terms as t
from edgewise.languages.python.annotations import may_be_callable, read_type
from edgewise.languages.python.assignments import add_variable
from edgewise.languages.python.docstrings import docstring
from edgewise.languages.python.reader import FieldAssignment, Read, Reader, parts
from edgewise.languages.python.records import record_of
from edgewise.languages.python.scopes import Scope
from edgewise.languages.python.shapes import Class, Function, Member, PostedCall, Role, local_id
from edgewise.syntax.facts import Decorator, Definition, Parameter, SymbolKind, Trait
from edgewise.syntax.parsing import one_line, text

# These leave a definition callable as it is written.
_TRANSPARENT = frozenset(
    {"abstractmethod", "classmethod", "staticmethod", "overload", "override", "final", "wraps", "cache", "lru_cache"}
    | {"contextmanager", "asynccontextmanager", "dataclass", "total_ordering", "runtime_checkable"}
)
_ACCESSORS = frozenset({"setter", "deleter", "getter"})
_IMPLICIT_CLASS_METHODS = ("__new__", "__init_subclass__", "__class_getitem__")
_RECEIVERS = re.compile(r"_*(self|cls|mcs|mcls|metacls|klass|this|)_*")
_COMMENT = re.compile(r"(?m)\s#[^'\"\n]*$")


class _Heading(NamedTuple):
    """`marks` are the last names of a definition's decorators, and `wrappers` the decorators that may replace it."""

    symbol: Definition
    marks: list[str]
    wrappers: tuple[Ref, ...]
    overloaded: bool


def _decorated(reader: Reader, node: Node) -> Ref:
    inner = node.child_by_field_name("definition")
    if inner is None:
        return reader.last_value(node)
    decorators = [parts(child)[0] for child in node.named_children if child.type == "decorator" and parts(child)]
    read = _class if inner.type == "class_definition" else _function
    return read(reader, inner, decorators)


def _heading(reader: Reader, node: Node, kind: SymbolKind, decorators: Sequence[Node]) -> _Heading:
    """Add the symbol, make it the source of what follows, and read its decorators."""
    scope, body = reader.scope, node.child_by_field_name("body")
    name_node = node.child_by_field_name("name") or node
    name, position = text(name_node), reader.source.position(name_node.start_point)
    span = (decorators[0] if decorators else node).start_point[0] + 1, node.end_point[0] + 1
    named = [_decorator(reader, each) for each in decorators]
    marks = [each.written.rpartition(".")[2] for each in named]
    symbol = scope.symbols.get(name)
    overloaded = symbol is not None and symbol.id in reader.overloads
    if symbol and overloaded:
        reader.overloads.remove(symbol.id)
        symbol.also += ((symbol.line, symbol.column),)
        symbol.line, symbol.column, symbol.end_line = *position, span[1]
    else:
        symbol = reader.definitions.add(name, kind, position, span, scope.symbol)
        if _ACCESSORS.isdisjoint(marks):
            scope.symbols[name] = symbol
    if "overload" in marks:
        reader.overloads.add(symbol.id)
    symbol.signature = _signature(reader, node)
    symbol.doc = docstring(body) or symbol.doc
    symbol.decorators = tuple(named)
    reader.source_id = local_id(symbol.id)
    wrappers = _wrappers(reader, decorators, marks, t.Defined(reader.source_id, kind == "class"))
    symbol.traits = _traits({"decorated": bool(wrappers), "local": scope.kind == "function"})
    return _Heading(symbol, marks, wrappers, overloaded)


def _decorator(reader: Reader, node: Node) -> Decorator:
    named = node.children[0] if node.type == "call" else node
    last = named.children[-1] if named.type == "attribute" else named
    return Decorator(*reader.source.position(last.start_point), one_line(text(named)))


def _wrappers(reader: Reader, decorators: Sequence[Node], marks: list[str], defined: t.Defined) -> tuple[Ref, ...]:
    wrappers = []
    for node, mark in zip(decorators, marks, strict=True):
        if mark in _ACCESSORS:
            continue
        decorator = reader.named(node, "call", Arguments(1))
        if mark not in _TRANSPARENT and not _is_property(mark):
            wrappers.append(decorator)
        if mark not in _TRANSPARENT and mark != "property":
            reader.decorations.append(PostedCall(decorator, [reader.term(defined)], {}))
        if node.type == "call" and mark not in _TRANSPARENT:
            reader.use("invocation", node.children[-1], "__call__", decorator, arguments=Arguments(1))
    return tuple(wrappers)


def _signature(reader: Reader, node: Node) -> str:
    colon = next((child for child in reversed(node.children) if child.type == ":"), None)
    end = (colon or node.child_by_field_name("body") or node).start_byte
    head = reader.source.data[node.start_byte : end].decode("utf-8", "replace")
    return one_line(_COMMENT.sub("", head) if "#" in head else head)


def _function(reader: Reader, node: Node, decorators: Sequence[Node] = ()) -> Ref:
    outer, outer_source, field = reader.scope, reader.source_id, node.child_by_field_name
    owner = local_id(outer.symbol.id) if outer.kind == "class" else ""
    symbol, marks, wrappers, overloaded = _heading(reader, node, "method" if owner else "function", decorators)
    name, local, is_accessor = symbol.name, reader.source_id, not _ACCESSORS.isdisjoint(marks)
    role = _role(name, marks) if owner else "function"
    if owner and not is_accessor and "overload" not in marks:
        reader.use("overrides", field("name") or node, name, reader.enclosing_class())
    type_parameters = _type_parameters(reader, field("type_parameters"))
    parameters, bindings = _parameters(reader, field("parameters"), local)
    annotation = field("return_type")
    declared = reader.term(t.Typed(read_type(reader, annotation))) if annotation else None
    if type_parameters:
        reader.leave()

    scope = reader.enter("function", symbol)
    receiver = "self"
    if role not in ("function", "static") and parameters and parameters[0].passing in ("position", "either"):
        receiver = parameters.pop(0).name
        scope.receiver = bindings[receiver] = reader.term(t.Receiver(owner, role == "class"))
    for bound, term in (type_parameters | bindings).items():
        scope.bind(bound, term)
    reader.value(field("body"))
    reader.leave()
    _hide_body(reader, node, scope)

    result = _result(reader, scope, declared, any(mark.endswith("contextmanager") for mark in marks))
    reader.functions[local] = Function(
        role,
        owner,
        tuple(parameters),
        result,
        declared is not None,
        wrappers,
        _echoed(reader, result, [bindings[parameter.name] for parameter in parameters[:2]]),
        overloaded,
        extends=name in scope.super_calls,
        returned=_result(reader, scope, None, False) if annotation and may_be_callable(annotation) else UNKNOWN_TERM,
    )
    # A function in a class whose first parameter is not the receiver is a helper, or is made static later.
    symbol.parameters = tuple(parameters) if _RECEIVERS.fullmatch(receiver) else None
    symbol.traits += _traits(
        {
            "abstract": "abstractmethod" in marks,
            "constructor": bool(owner) and name in ("__init__", "__new__"),
            "property": role == "property",
            "special": name.startswith("__") and name.endswith("__"),
        }
    )
    if not is_accessor:
        reader.bind(name, reader.term(t.Defined(local, False)))
    reader.source_id = outer_source
    return UNKNOWN_TERM


def _result(reader: Reader, body: Scope, declared: Ref | None, is_context_manager: bool) -> Ref:
    if body.yields and (declared is None or is_context_manager):
        element = reader.terms.union(body.yields) if declared is None else reader.terms.iterated(declared)
        return reader.term(t.Container("generator", element))
    if declared is not None:
        return declared
    return reader.terms.union(body.returns) if body.returns else UNKNOWN_TERM


def _echoed(reader: Reader, result: Ref, parameters: list[Ref]) -> int:
    returned = reader.table[result]
    for number, ref in enumerate(parameters):
        parameter = reader.table[t.plain(reader.table, ref)]
        if result and result == ref:
            return number
        if type(returned) is t.Typed and type(parameter) is t.Typed and returned.annotation == parameter.annotation:
            return number
    return -1


def _hide_body(reader: Reader, node: Node, scope: Scope) -> None:
    """A body is no part of the surface if no other code's types can follow from it."""
    outer, body = reader.scope, node.child_by_field_name("body")
    outer.shapes_others |= scope.shapes_others
    is_async_generator = scope.yields and node.children[0].type == "async"
    if body and outer.kind != "function" and not scope.shapes_others and not is_async_generator:
        reader.hidden.append((body.start_byte, body.end_byte))


def _class(reader: Reader, node: Node, decorators: Sequence[Node] = ()) -> Ref:
    outer_source, field = reader.source_id, node.child_by_field_name
    heading = _heading(reader, node, "class", decorators)
    symbol, local = heading.symbol, reader.source_id
    shape = reader.classes[local] = Class([], {}, wrapped=bool(heading.wrappers))
    type_parameters = _type_parameters(reader, field("type_parameters"))
    _read_bases(reader, field("superclasses"), shape)
    scope = reader.enter("class", symbol)
    reader.value(field("body"))
    reader.leave()
    if type_parameters:
        reader.leave()
    for name, term in scope.state.items():
        if isinstance(name, str):
            shape.members[name] = _member(reader, term, scope.symbols.get(name))
    for name, assignments in reader.fields.pop(local, {}).items():
        _add_field(reader, scope, shape, name, assignments)
    if "__init__" not in scope.symbols:
        _note_record(reader, node, decorators, symbol, shape)
    reader.bind(symbol.name, reader.term(t.Defined(local, True)))
    reader.source_id = outer_source
    return UNKNOWN_TERM


def _read_bases(reader: Reader, listed: Node | None, shape: Class) -> None:
    for base in parts(listed) if listed else ():
        if base.type == "keyword_argument":
            value = reader.value(base)
            if text(base.child(0)) == "metaclass":
                shape.metaclass = value
                reader.use("metaclass", base, "metaclass", reader.term(t.Defined(reader.source_id, True)))
        elif base.type == "subscript":
            shape.bases.append(reader.named(base.children[0], "inherits"))
            for argument in parts(base)[1:]:
                read_type(reader, argument)
        else:
            shape.bases.append(reader.named(base, "inherits"))


def _member(reader: Reader, value: Ref, symbol: Definition | None) -> Member:
    term = reader.table[value]
    if type(term) is t.Defined:
        function = reader.functions.get(term.local)
        return Member(function.role if function else "nested", in_body=True, value=value)
    is_field = symbol is not None and symbol.kind in ("field", "type")
    return Member("field", local_id(symbol.id) if symbol and is_field else "", in_body=True, value=value)


def _add_field(reader: Reader, scope: Scope, shape: Class, name: str, assignments: list[FieldAssignment]) -> None:
    """Join what the methods assign on `self` to what the class's body has under that name."""
    places = [assignment.target.children[-1] for assignment in assignments]
    if name not in scope.symbols:
        statement = assignments[0].target.parent
        is_whole = statement is not None and statement.type == "assignment"
        spelled = statement if statement and is_whole else assignments[0].target
        scope.symbols[name] = add_variable(reader, places.pop(0), "field", scope.symbol, spelled)
    symbol = scope.symbols[name]
    symbol.also += tuple(reader.source.position(place.start_point) for place in places)
    member = shape.members.setdefault(name, Member("field", local_id(symbol.id) if symbol.kind == "field" else ""))
    annotated = [assignment.value for assignment in assignments if assignment.annotated]
    member.annotated = bool(annotated)
    member.given = reader.terms.union(assignment.value for assignment in assignments)
    if name not in scope.declared:
        is_declared = bool(annotated) and type(reader.table[annotated[0]]) is t.Typed
        member.assigned = reader.term(t.Variable(local_id(symbol.id), annotated[0] if is_declared else member.given))


def _note_record(reader: Reader, node: Node, decorators: Sequence[Node], symbol: Definition, shape: Class) -> None:
    base = reader.table[shape.bases[0]] if len(shape.bases) == 1 else None
    inherited = reader.records.get(base.local) if type(base) is t.Defined else None
    if (decorators or shape.bases) and (record := record_of(node, list(decorators), inherited)):
        reader.records[local_id(symbol.id)] = record
        if record.complete:
            symbol.parameters = record.parameters
        elif record.by_keyword:
            symbol.parameters = (*record.parameters, Parameter("inherited", "keyword_rest", True))


def _type_parameters(reader: Reader, node: Node | None) -> dict[str, Ref]:
    """Open a scope with a definition's type parameters, if it has any."""
    names = {}
    for parameter in parts(node) if node else ():
        inner = parameter.children[0] if parameter.child_count else parameter
        if inner.type == "constrained_type":
            read_type(reader, inner.children[-1])
        name = text(inner).lstrip("*").partition(":")[0].strip()
        names[name] = reader.term(t.Local(UNKNOWN_TERM, name))
    if names:
        scope = reader.enter("inline", reader.scope.symbol)
        for name, term in names.items():
            scope.bind(name, term)
    return names


def _parameters(reader: Reader, node: Node | None, function: str) -> tuple[list[Parameter], dict[str, Ref]]:
    """A function's parameters, and the term of each."""
    parameters: list[Parameter] = []
    bindings = {}
    after_star = False
    for item in parts(node) if node else ():
        if item.type == "positional_separator":
            parameters = [Parameter(each.name, "position", each.optional) for each in parameters]
        elif item.type == "keyword_separator":
            after_star = True
        else:
            parameter, term = _parameter(reader, item, function, after_star)
            after_star |= parameter.passing == "rest"
            parameters.append(parameter)
            bindings[parameter.name] = term
    return parameters, bindings


def _parameter(reader: Reader, node: Node, function: str, after_star: bool) -> tuple[Parameter, Ref]:
    spelled = text(node.children[0] if node.type.endswith("parameter") else node)
    name, annotation, default = (
        spelled.lstrip("* "),
        node.child_by_field_name("type"),
        node.child_by_field_name("value"),
    )
    declared = read_type(reader, annotation)
    passed = t.Passed(function, name, reader.value(default) if default else reader.term(t.NONE))
    if annotation:
        term = reader.term(t.Typed(declared, reader.term(passed) if may_be_callable(annotation) else UNKNOWN_TERM))
    else:
        term = reader.term(passed)
    if spelled.startswith("**"):
        parameter = Parameter(name, "keyword_rest", True)
        term = reader.term(t.Container("dict", term, reader.constant("str")))
    elif spelled.startswith("*"):
        parameter = Parameter(name, "rest", True)
        term = reader.term(t.Container("tuple", term))
    else:
        parameter = Parameter(name, "keyword" if after_star else "either", default is not None)
    return parameter, term if type(reader.table[term]) is t.Passed else reader.term(t.Local(term, name))


def _lambda(reader: Reader, node: Node) -> Ref:
    _, bindings = _parameters(reader, node.child_by_field_name("parameters"), "")
    scope = reader.enter("function", reader.scope.symbol)
    for name, term in bindings.items():
        scope.bind(name, term)
    reader.value(node.child_by_field_name("body"))
    reader.leave()
    return UNKNOWN_TERM


def _type_alias(reader: Reader, node: Node) -> Ref:
    left, right = node.children[1].children[0], node.children[-1]
    if left.type not in ("identifier", "generic_type"):
        # The grammar takes `type(a).b = c` for an alias.
        reader.use("call", node.children[0], "type", reader.scope.read("type"), arguments=Arguments(1))
        reader.value(left.children[0] if left.child_count else None)
        return reader.value(right)
    name = left.children[0] if left.type == "generic_type" else left
    type_parameters = _type_parameters(reader, left.children[-1] if left.type == "generic_type" else None)
    # The value is read lazily, so it may name what is defined further down.
    reader.enter("function", reader.scope.symbol)
    value = read_type(reader, right)
    reader.leave()
    if type_parameters:
        reader.leave()
    symbol = reader.scope.symbols[text(name)] = add_variable(reader, name, "type", reader.scope.symbol, node)
    reader.bind(symbol.name, reader.term(t.Variable(local_id(symbol.id), value)))
    return UNKNOWN_TERM


def _traits(holds: dict[Trait, bool]) -> tuple[Trait, ...]:
    return tuple(trait for trait in holds if holds[trait])


def _is_property(mark: str) -> bool:
    return mark.lower().endswith("property") or mark in _ACCESSORS


def _role(name: str, marks: list[str]) -> Role:
    if any(map(_is_property, marks)):
        return "property"
    if "staticmethod" in marks:
        return "static"
    return "class" if "classmethod" in marks or name in _IMPLICIT_CLASS_METHODS else "method"


READERS: dict[str, Read] = {
    "decorated_definition": _decorated,
    "function_definition": _function,
    "class_definition": _class,
    "lambda": _lambda,
    "type_alias_statement": _type_alias,
}
