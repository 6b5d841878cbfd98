"""Reads calls, and what the built-ins among them do with their arguments."""

import re
from collections.abc import Sequence

from tree_sitter import Node

from edgewise.binding.sites import Arguments
from edgewise.binding.terms import UNKNOWN_TERM, Ref
from edgewise.languages.python import terms as t
from edgewise.languages.python.annotations import read_type
from edgewise.languages.python.computed_names import computed_attribute
from edgewise.languages.python.expressions import container, read_subscript
from edgewise.languages.python.reader import Read, Reader, literal_name, parts
from edgewise.languages.python.shapes import NO_RECEIVER, PostedCall, Store, Use, UseKind, words
from edgewise.syntax.parsing import text

_SPECIAL_METHODS = {
    **{name: (f"__{name}__",) for name in words("len iter next str repr hash bool abs int float bytes reversed")},
    **dict.fromkeys(("set", "frozenset", "any", "all", "sum", "min", "max", "enumerate"), ("__iter__",)),
    **dict.fromkeys(("list", "tuple", "sorted"), ("__iter__", "__len__")),
    "print": ("__str__",),
    "format": ("__format__",),
    "copy": ("__copy__",),
    "deepcopy": ("__deepcopy__",),
}
_ITERATING = words("zip zip_longest map filter starmap islice chain cycle product groupby deque Counter extend update")
_ORDERING = frozenset({"sorted", "min", "max"})
_BY_NAME: dict[str, UseKind] = {"getattr": "name read", "hasattr": "name read", "setattr": "name written"}
# The methods that add to a container, with the position of what they add.
_ADDERS = {"append": 0, "add": 0, "appendleft": 0, "insert": 1, "setdefault": 1, "extend": 0, "update": 0}
_COPIERS = frozenset({"replace", "evolve", "_replace"})
_NOTABLE = words("super property dict get join sort import_module").union(_SPECIAL_METHODS, _ADDERS, _BY_NAME)
_CALL_THEIR_ARGUMENTS = words(
    "map filter reduce starmap takewhile dropwhile filterfalse groupby sub subn defaultdict submit to_thread "
    "run_in_executor call_soon call_later call_at add_done_callback apply_async"
)
_CALLBACK_KEYWORD = re.compile(r"key|target|func|fn|hook|\w*(callback|factory|handler|_hook|_func)")
_NOT_PLAIN = frozenset({"keyword_argument", "list_splat", "dictionary_splat", "comment", "line_continuation"})
_BEFORE_TESTS = (b"if ", b"not ", b"and ", b"or ", b"assert ", b"while ", b"if (", b"not (")
_LITERAL_MODULE = re.compile(r"""["'](\w[\w.]*)["']""")
_NO_GUARDS = frozenset({"getattr", "hasattr", "callable", "len", "any", "all"})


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
        spread = reader.last_value(each)
        if each.type == "list_splat":
            reader.operator(each, "__iter__", spread)
    call = PostedCall(callee, positional, keywords)
    result = reader.term(t.Call(callee, tuple(positional[:2])))
    if use is None:
        return result
    if positional and reader.data.endswith(_BEFORE_TESTS, 0, node.start_byte):
        _note_test(reader, name, positional[0])
    if use.receiver != NO_RECEIVER and type(reader.table[use.receiver]) is t.Super:
        reader.scope.super_calls.add(name)
    if name in _ITERATING:
        for argument, iterable in zip(given.plain, positional, strict=False):
            reader.operator(argument, "__iter__", iterable)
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
    """Any function may be a type guard. `isinstance` of a plain name is followed by `narrowing`.

    All uses of `self` share one term, and so do all strings. A test of one would put each of them in doubt.
    """
    kind = type(reader.table[subject])
    is_followed = function == "isinstance" and kind not in (t.Item, t.Attribute)
    if function not in _NO_GUARDS and not is_followed and kind not in (t.Receiver, t.Constant):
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
    if name == "import_module" and len(positional) == 1 and (module := _LITERAL_MODULE.fullmatch(text(given.plain[0]))):
        reader.imports.append(reader.term(t.Imported(0, module[1], "")))
        return reader.imports[-1]
    if use.receiver != NO_RECEIVER and not (use.receiver_name == "copy" and name.endswith("copy")):
        return _notable_method(reader, use, function, given, call)
    if name in _BY_NAME and len(positional) >= 2 and (member := literal_name(given.plain[1])):
        reader.use(_BY_NAME[name], given.plain[1].children[1], member, UNKNOWN_TERM, positional[0])
    if name in _ORDERING and positional and "key" not in call.keywords:
        reader.operator(function, "__lt__", positional[0] if positional[1:] else reader.terms.iterated(positional[0]))
    if name == "super":
        return reader.term(t.Super(positional[0] if positional else reader.enclosing_class()))
    if name == "getattr" and len(positional) >= 2:
        default = positional[2] if len(positional) > 2 else UNKNOWN_TERM
        return computed_attribute(reader, positional[0], given.plain[1], default)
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
        if name == "add":
            reader.hashed(function, added)
    elif name == "sort" and "key" not in call.keywords:
        reader.operator(function, "__lt__", reader.terms.iterated(use.receiver))
    elif name == "join" and len(positional) == 1:
        reader.operator(function, "__iter__", positional[0])
    elif name == "format" and type(reader.table[use.receiver]) is t.Constant:
        for value in (*positional, *call.keywords.values()):
            reader.operator(function, "__format__", value)
    elif name == "get" and positional:
        if reader.reflects and text(function) == "globals().get":
            return computed_attribute(reader, reader.term(t.OWN_MODULE), given.plain[0], positional[-1])
        if key := literal_name(given.plain[0]):
            reader.use("key", given.plain[0].children[1], key, UNKNOWN_TERM, use.receiver)
    return None


def _subscript(reader: Reader, node: Node) -> Ref:
    """`globals()["visit_" + kind]` is a name of the module, and an item of a `__dict__` is an attribute."""
    item = read_subscript(reader, node)
    if not reader.reflects or len(inner := parts(node)) != 2:
        return item
    if text(inner[0]) == "globals()":
        return computed_attribute(reader, reader.term(t.OWN_MODULE), inner[1])
    term = reader.table[item]
    holder = reader.table[term.holder] if type(term) is t.Item else None
    if type(holder) is t.Attribute and holder.name == "__dict__":
        return computed_attribute(reader, holder.holder, inner[1])
    return item


READERS: dict[str, Read] = {"call": _call, "subscript": _subscript}
