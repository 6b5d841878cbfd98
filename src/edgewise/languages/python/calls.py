"""Reads calls, and what the built-ins among them do with their arguments."""

import re
from collections.abc import Sequence

from tree_sitter import Node

from edgewise.binding.sites import Arguments
from edgewise.binding.terms import UNKNOWN_TERM, Ref
from edgewise.languages.python import terms as t
from edgewise.languages.python.annotations import read_type
from edgewise.languages.python.expressions import container, read_subscript
from edgewise.languages.python.reader import Read, Reader, literal_name, parts
from edgewise.languages.python.shapes import NO_RECEIVER, PostedCall, Store, Use, words
from edgewise.syntax.parsing import text

_SPECIAL_METHODS = {
    **{name: (f"__{name}__",) for name in words("len iter next str repr hash bool abs int float bytes reversed")},
    **dict.fromkeys(("set", "frozenset", "any", "all", "sum", "min", "max", "enumerate"), ("__iter__",)),
    **dict.fromkeys(("list", "tuple", "sorted"), ("__iter__", "__len__")),
    "print": ("__str__",),
    "format": ("__format__",),
}
# The methods that add to a container, with the position of what they add.
_ADDERS = {"append": 0, "add": 0, "appendleft": 0, "insert": 1, "setdefault": 1, "extend": 0, "update": 0}
_COPIERS = frozenset({"replace", "evolve", "_replace"})
_NOTABLE = frozenset({"super", "getattr", "property", "dict", "get", "join", *_SPECIAL_METHODS, *_ADDERS})
_CALL_THEIR_ARGUMENTS = words(
    "map filter reduce starmap takewhile dropwhile filterfalse groupby sub subn defaultdict submit to_thread "
    "run_in_executor call_soon call_later call_at add_done_callback apply_async"
)
_CALLBACK_KEYWORD = re.compile(r"key|target|func|fn|hook|\w*(callback|factory|handler|_hook|_func)")
_NOT_PLAIN = frozenset({"keyword_argument", "list_splat", "dictionary_splat", "comment", "line_continuation"})
_BEFORE_TESTS = (b"if ", b"not ", b"and ", b"or ", b"assert ", b"while ", b"if (", b"not (")
_NO_GUARDS = frozenset({"getattr", "callable", "len", "any", "all"})
_PLACEHOLDER = re.compile(r"\{.*\}")
_NAME_EDGES = re.compile(r"(\w*)\0(\w*)")


class _Given:
    """A call's arguments. `placed` counts the positional ones before the first `*`."""

    __slots__ = ("keywords", "placed", "plain", "spread")

    def __init__(self, listed: Node) -> None:
        self.plain: list[Node] = []
        self.keywords: dict[str, Node] = {}
        self.spread: list[Node] = []
        self.placed: int | None = None
        for argument in listed.named_children if listed.type == "argument_list" else (listed,):
            shape = argument.type
            if shape not in _NOT_PLAIN:
                self.plain.append(argument)
            elif shape == "keyword_argument":
                self.keywords[text(argument.child(0))] = argument
            elif shape.endswith("splat"):
                if shape == "list_splat" and self.placed is None:
                    self.placed = len(self.plain)
                self.spread.append(argument)


def _call(reader: Reader, node: Node) -> Ref:
    children = node.children
    function, listed = children[0], children[-1]
    given, uses = _Given(listed), reader.uses
    arguments = Arguments(len(given.plain), tuple(given.keywords), bool(given.spread))
    callee = reader.named(function, "call", arguments)
    use = uses[-1] if uses and uses[-1].arguments is arguments else None
    name = use.name if use else ""
    if use is None:
        reader.use("invocation", listed, "__call__", callee, arguments=arguments)
    elif name == "cast" and len(given.plain) == 2:
        return reader.term(t.Typed(read_type(reader, given.plain[0]), reader.value(given.plain[1])))
    is_calling = name in _CALL_THEIR_ARGUMENTS
    positional = [_argument(reader, each, callee, is_calling) for each in given.plain][: given.placed]
    keywords = {
        keyword: _argument(reader, each.children[-1], callee, bool(_CALLBACK_KEYWORD.fullmatch(keyword)))
        for keyword, each in given.keywords.items()
    }
    for each in given.spread:
        reader.value(each)
    call = PostedCall(callee, positional, keywords)
    result = reader.term(t.Call(callee, tuple(positional[:2])))
    if use is None:
        return result
    if positional and reader.data.endswith(_BEFORE_TESTS, 0, node.start_byte):
        _note_test(reader, name, positional[0])
    if use.receiver != NO_RECEIVER and type(reader.table[use.receiver]) is t.Super:
        reader.scope.super_calls.add(name)
    if name in _NOTABLE and (term := _notable_call(reader, use, function, given, call)):
        return term
    if keywords:
        _note_keywords(reader, use, given, positional, result)
    if positional or keywords:
        reader.calls.append((name, call))
    return result


def _argument(reader: Reader, node: Node, callee: Ref, is_callback: bool) -> Ref:
    uses = reader.uses
    before = len(uses)
    term = reader.value(node)
    if len(uses) > before and uses[-1].term == term and uses[-1].kind == "reference":
        uses[-1].passed_to = callee
    if is_callback and term and type(reader.table[term]) is not t.Constant:
        place = node.children[-1] if node.type == "attribute" else node
        reader.use("callback", place, text(place) if place.type == "identifier" else "__call__", term)
        uses[-1].passed_to = callee
    return term


def _note_test(reader: Reader, function: str, subject: Ref) -> None:
    """Any function may be a type guard. `isinstance` of a plain name is followed by `narrowing`."""
    is_followed = function == "isinstance" and type(reader.table[subject]) not in (t.Item, t.Attribute)
    if function not in _NO_GUARDS and not is_followed:
        reader.tested.append(subject)


def _note_keywords(reader: Reader, use: Use, given: _Given, positional: Sequence[Ref], result: Ref) -> None:
    """The keywords of a record's constructor, and of the functions that copy a record, name its fields."""
    if use.name == "_replace":
        record = use.receiver
    elif use.name in _COPIERS:
        record = positional[0] if positional else UNKNOWN_TERM
    else:
        record = result if use.name == "cls" or use.name.lstrip("_")[:1].isupper() else UNKNOWN_TERM
    if record > UNKNOWN_TERM:
        for keyword, node in given.keywords.items():
            reader.use("keyword", node, keyword, UNKNOWN_TERM, record)


def _notable_call(reader: Reader, use: Use, function: Node, given: _Given, call: PostedCall) -> Ref | None:
    """Note what a well-known function or method does. Returns the call's term, if it has a special one."""
    name, positional = use.name, call.positional
    if use.receiver != NO_RECEIVER:
        return _notable_method(reader, use, function, given, call)
    if name == "super":
        return reader.term(t.Super(positional[0] if positional else reader.enclosing_class()))
    if name == "getattr" and len(positional) >= 2:
        default = positional[2] if len(positional) > 2 else UNKNOWN_TERM
        return _computed(reader, positional[0], given.plain[1], default)
    if name == "property":
        accessors = [*positional, UNKNOWN_TERM, UNKNOWN_TERM]
        getter, setter = call.keywords.get("fget", accessors[0]), call.keywords.get("fset", accessors[1])
        return reader.term(t.Call(call.callee, (getter, setter)))
    if name == "dict" and call.keywords and not positional:
        values = list(call.keywords.values())
        return container(reader, "dict", values, [reader.constant("str")], list(call.keywords))
    if positional:
        for method in _SPECIAL_METHODS.get(name, ()):
            reader.operator(function, method, positional[0])
    return None


def _notable_method(reader: Reader, use: Use, function: Node, given: _Given, call: PostedCall) -> Ref | None:
    name, positional = use.name, call.positional
    if _ADDERS.get(name) == len(positional) - 1:
        added = positional[-1]
        if name in ("extend", "update"):
            added = reader.terms.iterated(added) if name == "extend" else reader.term(t.Item(added, None))
        reader.stores.append(Store(use.receiver, added, inside=True))
    elif name == "join" and len(positional) == 1:
        reader.operator(function, "__iter__", positional[0])
    elif name == "format" and type(reader.table[use.receiver]) is t.Constant:
        for value in (*positional, *call.keywords.values()):
            reader.operator(function, "__format__", value)
    elif name == "get" and positional:
        if reader.reflects and text(function) == "globals().get":
            return _computed(reader, reader.term(t.OWN_MODULE), given.plain[0], positional[-1])
        if key := literal_name(given.plain[0]):
            reader.use("key", given.plain[0].children[1], key, UNKNOWN_TERM, use.receiver)
    return None


def _computed(reader: Reader, holder: Ref, name: Node, default: Ref) -> Ref:
    """An attribute by a name that is an expression."""
    template = _template(reader, name)
    if template.isidentifier():
        return reader.term(t.Computed(holder, template, None, default))
    edges = _NAME_EDGES.fullmatch(re.sub(r"\0.*\0", "\0", template))
    if edges and (edges[1] or edges[2]):
        return reader.term(t.Computed(holder, edges[1], edges[2], default))
    return reader.terms.union((UNKNOWN_TERM, default))


def _template(reader: Reader, node: Node, depth: int = 0) -> str:
    """The text that an expression gives, with a NUL for each part that only a run can tell."""
    kind, inner = node.type, parts(node)
    if depth > 6:
        return "\0"
    if kind == "string":
        return "".join(text(part) if part.type == "string_content" else "\0" for part in inner[1:-1])
    if kind == "identifier" and (assigned := reader.texts.get(f"{reader.source_id} {text(node)}")):
        return _template(reader, assigned, depth + 1)
    if kind == "parenthesized_expression" and inner:
        return _template(reader, inner[0], depth + 1)
    if kind == "binary_operator":
        left = _template(reader, inner[0], depth + 1)
        if text(node.child_by_field_name("operator")) == "%":
            return re.sub(r"%(\(\w+\))?\w", "\0", left)
        return left + _template(reader, inner[-1], depth + 1)
    if kind == "call" and inner[0].type == "attribute":
        method, holder = text(inner[0].children[-1]), _template(reader, inner[0].children[0], depth + 1)
        if method in ("format", "lower"):
            return _PLACEHOLDER.sub("\0", holder) if method == "format" else holder.lower()
    return "\0"


def _subscript(reader: Reader, node: Node) -> Ref:
    """`globals()["visit_" + kind]` is a name of the module."""
    item = read_subscript(reader, node)
    if reader.reflects and reader.data.startswith(b"globals()[", node.start_byte) and len(inner := parts(node)) == 2:
        return _computed(reader, reader.term(t.OWN_MODULE), inner[1], UNKNOWN_TERM)
    return item


READERS: dict[str, Read] = {"call": _call, "subscript": _subscript}
