"""Reads calls, decorators and JSX tags."""

from collections.abc import Iterator

from tree_sitter import Node

from edgewise.binding.sites import Arguments
from edgewise.binding.terms import Ref
from edgewise.languages.typescript import terms as t
from edgewise.languages.typescript.conventions import EMITTING, INERT_CALLS, LISTENING, STORING, WRAPPERS
from edgewise.languages.typescript.reading import annotations, assignments, expressions
from edgewise.languages.typescript.reading.nodes import (
    ASSERTIONS,
    NAMES,
    TAKES_CONTEXT,
    arguments_of,
    callee_name,
    first_part,
    last_name,
    name_of,
    parts,
    unwrapped,
)
from edgewise.languages.typescript.reading.walk import Attachment, Walk, handling
from edgewise.syntax.parsing import text

_DEEPEST_OPTIONS = 4
_IMPLIED_BY: dict[bytes | None, str] = {
    b"String": "toString",
    b"JSON.stringify": "toJSON",
    b"Array.from": "[Symbol.iterator]",
}
_RESERVED_ATTRIBUTES = ("key", "ref")


def _call(walk: Walk, node: Node, context: Ref) -> Ref:
    constructs = node.type == "new_expression"
    callee = node.child_by_field_name("constructor" if constructs else "function")
    if callee is None:
        return 0
    listed = node.child_by_field_name("arguments")
    is_tagged = listed is not None and walk.file.data.startswith(b"`", listed.start_byte)
    arguments = parts(listed) if listed and not is_tagged else []
    if imported := _imported(walk, callee, arguments):
        return imported
    awaits = callee.type == "await_expression"
    callee = _bare_callee(walk, callee)
    call = t.Call(0, [], annotations.type_arguments(walk, node), constructs or callee.type == "super", context=context)
    ref = walk.call_terms[node.id] = walk.add(call)
    named = _callee(walk, callee, call)
    if arguments:
        _arguments(walk, node, arguments, ref)
    if is_tagged:
        walk.visit(listed)
        call.spread = True
    if named:
        count = sum(argument.type != "spread_element" for argument in arguments)
        walk.use("call", named, call.callee, None if is_tagged else Arguments(count, (), call.spread))
        if call.arguments:
            _note_call(walk, named, callee, ref, arguments)
    if arguments and arguments[0].type == "array" and callee.text == b"Promise.all" and not call.type_arguments:
        ref = _all_awaited(walk, call.arguments[0], arguments[0]) or ref
    return walk.operation("await", ref) if awaits else ref


def _bare_callee(walk: Walk, callee: Node) -> Node:
    """The callee without `!` and parentheses. Compilers write `(0, a.b)()` for `a.b()`."""
    callee = expressions.operand(walk, callee)
    while callee.type in ("non_null_expression", "parenthesized_expression") and (inner := first_part(callee)):
        callee = expressions.operand(walk, inner) if callee.type == "non_null_expression" else inner
        if callee.type == "sequence_expression" and text(callee).startswith("0"):
            callee = parts(callee)[-1]
    return callee


def _callee(walk: Walk, callee: Node, call: t.Call) -> Node | None:
    """Fill in what is called, and return the name that is the site."""
    if callee.type in NAMES:
        call.callee = expressions.name(walk, callee)
        return last_name(callee)
    if callee.type in ASSERTIONS and (inner := unwrapped(callee)).type in (*NAMES, "subscript_expression"):
        walk.type(parts(callee)[-1])
        return _callee(walk, inner, call)
    if callee.type == "super":
        call.callee = next(iter(walk.shape(walk.enclosing_class).parents), 0) if walk.enclosing_class else 0
        return callee
    call.callee = expressions.accessed(walk, callee)
    key, term = callee.child_by_field_name("index"), walk.table.at(call.callee)
    if key and isinstance(term, t.Index):
        if key.type == "string":
            call.callee = walk.member(term.receiver, name_of(key))
            return key
        if term.name:
            walk.use("implied", last_name(key), walk.member(term.receiver, term.name))
    if name := _first_name(callee):
        walk.use("computed", name, call.callee)
    return None


def _first_name(callee: Node) -> Node | None:
    """The name that stands for a callee which is worked out: `a` in `a[b]`, `a()` and `(a || b)`."""
    callee = unwrapped(callee)
    if callee.type in NAMES or callee.type == "this":
        return last_name(callee)
    fields = {"subscript_expression": "object", "call_expression": "function", "binary_expression": "left"}
    inner = callee.child_by_field_name(fields.get(callee.type, "consequence"))
    return _first_name(inner) if inner else None


def _arguments(walk: Walk, node: Node, arguments: list[Node], ref: Ref) -> None:
    call = walk.table.get(ref, t.Call)
    for position, argument in enumerate(arguments):
        kind = argument.type
        call.spread |= kind == "spread_element"
        owner = walk.wrapped.get(unwrapped(argument).id) if walk.wrapped else None
        before = len(walk.uses)
        value = walk.visit(argument, walk.add(t.Expected(ref, position)) if kind in TAKES_CONTEXT else 0)
        if not call.spread:
            call.arguments.append(value)
        if kind in ("object", "array"):
            _hand_over_members(walk, value, ref)
            if not _is_inert(node):
                hand_over(walk, argument, before, ref)
        elif owner and (name := callee_name(node)):
            # At the top of a module, a known wrapper does not make the module a caller.
            if walk.function or text(name) not in WRAPPERS:
                walk.use("handed", name, value, other=ref).name = owner.name
        elif len(walk.uses) > before and _may_be_handed(walk, kind) and not _is_inert(node):
            hand_over(walk, argument, before, ref)


def _may_be_handed(walk: Walk, kind: str) -> bool:
    """Whether an argument, just taken in, is a name that is no known parameter, or ends in `.bind`."""
    last = walk.uses[-1]
    if kind == "identifier":
        declared = walk.scope.declaring(last.name).declared.get(last.name)
        return not declared or type(walk.terms[declared[0]]) is not t.Parameter
    return kind == "member_expression" or (kind == "call_expression" and last.name == "bind")


def _is_inert(call: Node) -> bool:
    callee = call.child_by_field_name("function")
    if callee is None or callee.type not in NAMES:
        return False
    receiver, name = callee.child_by_field_name("object"), text(last_name(callee))
    return name in INERT_CALLS or (
        receiver is not None and receiver.type == "identifier" and text(callee) in INERT_CALLS
    )


def hand_over(walk: Walk, value: Node, first_use: int, call: Ref) -> None:
    """Note that a call is given the names in a value that was just taken in."""
    places = {tuple(name.start_point) for name in _names_given(value, _DEEPEST_OPTIONS)}
    for use in walk.uses[first_use:] if places else ():
        if (use.line, use.column) in places and use.kind != "key":
            use.other = call


def _names_given(value: Node, depth: int) -> Iterator[Node]:
    """The value itself if it is a name or a bound one, and else those among the values of a literal."""
    value = unwrapped(value)
    if value.type == "call_expression" and text(callee_name(value)) == "bind":
        callee = value.child_by_field_name("function")
        value = (callee and callee.child_by_field_name("object")) or value
    if value.type in NAMES or value.type == "shorthand_property_identifier":
        yield last_name(value)
    elif depth and value.type in ("object", "array"):
        for part in parts(value):
            yield from _names_given(part.children[-1] if part.type == "pair" else part, depth - 1)


def _hand_over_members(walk: Walk, options: Ref, call: Ref) -> None:
    """The methods of a literal that is passed to a call are callbacks."""
    for ref in _methods_in(walk, options, _DEEPEST_OPTIONS):
        made = walk.symbols[t.symbol_of(walk.terms[ref])]
        row = made.line - 1
        column = len(walk.file.lines[row][: made.column - 1].encode("utf-8", "replace"))
        walk.uses.append(t.Use("handed", row, column, made.name, walk.source, ref, other=call))


def _methods_in(walk: Walk, ref: Ref, depth: int) -> Iterator[Ref]:
    term = walk.terms[ref]
    inner: list[Ref] = []
    if t.symbol_of(term) and isinstance(term, t.Function | t.Variable):
        yield ref
    elif isinstance(term, t.Variable):
        inner, depth = term.values, depth + 1
    elif isinstance(term, t.Combination):
        inner = list(term.parts)
    elif isinstance(term, t.Shape) and term.kind == "object":
        inner = [each for refs in term.members.values() for each in refs]
    for each in inner if depth else ():
        yield from _methods_in(walk, each, depth - 1)


def _all_awaited(walk: Walk, listed: Ref, node: Node) -> Ref:
    """`Promise.all` keeps each element's own type in its place."""
    if any(part.type == "spread_element" for part in node.named_children):
        return 0
    awaited = tuple(walk.operation("await", each) for each in walk.table.get(listed, t.Combination).parts)
    return _promise(walk, walk.add(t.Combination("tuple", awaited)))


def _promise(walk: Walk, value: Ref) -> Ref:
    return walk.shared(t.Reference(walk.shared(t.Global("Promise")), (value,)))


def _imported(walk: Walk, callee: Node, arguments: list[Node]) -> Ref:
    """The value of `require("x")` or `import("x")`."""
    is_import = callee.type == "import"
    if not arguments or arguments[0].type != "string" or not (is_import or callee.text == b"require"):
        return 0
    specifier = name_of(arguments[0])
    whole = walk.shared(t.Import(specifier, t.WHOLE))
    walk.use("import", arguments[0], whole)
    if not is_import:
        walk.offers.is_module = True
        return walk.shared(t.Import(specifier, t.REQUIRED))
    around = callee.parent and callee.parent.parent
    return whole if around and around.type == "type_query" else _promise(walk, whole)


def _note_call(walk: Walk, named: Node, callee: Node, ref: Ref, arguments: list[Node]) -> None:
    """Note what a call shows of containers, events, prototypes and parameters."""
    call, name = walk.table.get(ref, t.Call), text(named)
    if method := _IMPLIED_BY.get(callee.text):
        walk.imply(arguments[0], call.arguments[0], method)
    called = walk.table.at(call.callee)
    if isinstance(called, t.Member):
        if name in STORING:
            walk.notes.stores.append((called.receiver, call.arguments[-1]))
        elif name == "call":
            receiver = walk.terms[called.receiver]
            direct = walk.add(t.Call(called.receiver, call.arguments[1:], spread=call.spread))
            walk.notes.calls.append((receiver.name if isinstance(receiver, t.Global | t.Member) else "", direct))
            return
    _note_event(walk, named, called.receiver if isinstance(called, t.Member) else 0, call, arguments[0])
    if not walk.typed and len(call.arguments) >= 2:
        _note_prototypes(walk, name, callee, call, arguments)
    if any(each and type(walk.terms[each]) is not t.Primitive for each in call.arguments):
        if name == "super" and isinstance(called, t.Global | t.Member):
            name = called.name
        walk.notes.calls.append((name, ref))


def _note_event(walk: Walk, named: Node, emitter: Ref, call: t.Call, first: Node) -> None:
    name = text(named)
    if name in LISTENING and len(call.arguments) >= 2 and (event := _event_name(first)):
        walk.notes.listeners.append((event, emitter, call.arguments[1]))
    elif name in EMITTING and (event := _event_name(first)):
        walk.use("emit", named, emitter).event = event


def _event_name(node: Node) -> str:
    """A string, or the spelling of a constant. An event object has its name as the first argument."""
    if node.type == "new_expression" and arguments_of(node):
        node = arguments_of(node)[0]
    if node.type == "string":
        return name_of(node)
    spelled = text(node) if node.type in NAMES else ""
    return f"={spelled}" if spelled[:1].isupper() else ""


def _note_prototypes(walk: Walk, name: str, callee: Node, call: t.Call, arguments: list[Node]) -> None:
    first, second = call.arguments[:2]
    if name == "inherits":
        assignments.inherit(walk, walk.member(first, "prototype"), walk.member(second, "prototype"), arguments[0])
    elif callee.text == b"Object.setPrototypeOf":
        assignments.inherit(walk, first, second, arguments[0])
    elif callee.text == b"Object.defineProperty" and arguments[1].type == "string":
        _defined_property(walk, first, name_of(arguments[1]), walk.terms[call.arguments[-1]])
    elif callee.text == b"Object.assign":
        walk.notes.prototypes += [(first, mixed) for mixed in call.arguments[1:]]


def _defined_property(walk: Walk, receiver: Ref, name: str, descriptor: t.Term) -> None:
    members = descriptor.members if isinstance(descriptor, t.Shape) else {}
    values = members.get("value", [])
    for ref in members.get("get", []):
        getter = walk.terms[ref]
        if isinstance(getter, t.Variable) and getter.values:
            getter = walk.terms[getter.values[0]]
        values = list(getter.results) if isinstance(getter, t.Function) else []
    if values:
        variable = walk.add(t.Variable("", 0, values, "field", fixed=len(values) == 1))
        walk.notes.attachments.append(Attachment(receiver, name, variable))


def _decorator(walk: Walk, node: Node, _: Ref) -> None:
    inner = first_part(node)
    if inner and inner.type in NAMES:
        expressions.name(walk, inner, "call")
    else:
        walk.visit(inner)


def _tag(walk: Walk, node: Node, _: Ref) -> None:
    walk.tag_count += 1
    name = node.child_by_field_name("name")
    # A tag in lower case is an element of the host, and no name.
    is_component = name is not None and (
        name.type == "member_expression" or (name.type == "identifier" and not text(name)[0].islower())
    )
    callee = expressions.name(walk, name) if name and is_component else 0
    props = tag_call(walk, callee, annotations.type_arguments(walk, node))
    shape, has_spread = walk.shape(props), False
    call = walk.table.get(shape.context, t.Expected).call
    for attribute in node.children_by_field_name("attribute"):
        if attribute.type != "jsx_attribute":
            has_spread = True
            walk.visit(attribute)
            continue
        key, *given = parts(attribute)
        member = walk.member(shape.context, text(key)) if is_component else 0
        before = len(walk.uses)
        value = walk.visit(given[0], member) if given else walk.primitive("boolean", "true")
        if given and given[0].type == "jsx_expression" and (inner := first_part(given[0])):
            hand_over(walk, inner, before, call)
            _hand_over_members(walk, value, call)
        if is_component:
            shape.members[text(key)] = [walk.field(value)]
            walk.use("key", key, member, other=props)
            walk.notes.field_values.append((member, value))
    if name and is_component:
        keywords = [key for key in shape.members if key not in _RESERVED_ATTRIBUTES and "-" not in key]
        if _has_children(node) and "children" not in keywords:
            keywords.append("children")
        walk.use("tag", last_name(name), callee, Arguments(0, tuple(keywords), has_spread))
        if not walk.typed:
            walk.notes.calls.append((text(last_name(name)), call))


def tag_call(walk: Walk, callee: Ref, type_arguments: list[Ref]) -> Ref:
    """A tag is a call with one object of its attributes. This returns that object, still empty."""
    props = t.Shape("object", local=True)
    ref = walk.add(props)
    props.context = walk.add(t.Expected(walk.add(t.Call(callee, [ref], type_arguments)), 0))
    return ref


def _has_children(tag: Node) -> bool:
    element = tag.parent if tag.type == "jsx_opening_element" else None
    children = element.named_children[1:-1] if element else []
    return any(text(child).strip() if child.type == "jsx_text" else first_part(child) for child in children)


HANDLERS = handling(
    {
        "call_expression new_expression": _call,
        "decorator": _decorator,
        "jsx_opening_element jsx_self_closing_element": _tag,
    }
)
