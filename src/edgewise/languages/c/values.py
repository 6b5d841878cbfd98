"""The types of C++ expressions, and what is known of the standard library's."""

from typing import NamedTuple

from edgewise.languages.c.shapes import Entry, words

DECLARED, INFERRED, DOUBTFUL = range(3)
"""How certain a type is, best first."""


class Value(NamedTuple):
    """`head` is a class or enum of the project, or the name of another type. None in its place is an unknown type.

    `certainty` is INFERRED once a template or a container was looked through, and DOUBTFUL after a guess.
    """

    head: Entry | str
    arguments: "tuple[Value | None, ...]" = ()
    pointers: int = 0
    const: bool = False
    certainty: int = DECLARED
    temporary: bool = False

    def at_most(self, certainty: int) -> "Value":
        return self if certainty <= self.certainty else self._replace(certainty=certainty)

    @property
    def record(self) -> Entry | None:
        """The project's class, if this is an object of one."""
        return self.head if isinstance(self.head, Entry) and self.head.kind == "class" and not self.pointers else None

    @property
    def library_name(self) -> str:
        return self.head.rpartition("::")[2] if isinstance(self.head, str) and not self.pointers else ""


DEPENDENT = Value("<template parameter>")

NUMBERS = {
    **{name: name for name in ("bool", "char", "short", "int", "long", "long long", "float", "double", "long double")},
    **{f"unsigned {name}": f"unsigned {name}" for name in ("char", "short", "long", "long long")},
    **dict.fromkeys(("unsigned", "uint32_t"), "unsigned"),
    **dict.fromkeys(("size_t", "uint64_t", "uintptr_t", "size_type"), "unsigned long"),
    **dict.fromkeys(("ssize_t", "int64_t", "intptr_t", "ptrdiff_t", "off_t", "time_t"), "long"),
    "int32_t": "int",
    "int16_t": "short",
    "int8_t": "signed char",
    "wchar_t": "wchar_t",
    "uint16_t": "unsigned short",
    "uint8_t": "unsigned char",
}
"""The arithmetic types, each with the one that it is on a 64-bit Unix."""

STRING = Value("std::string")
_SIZE, _BOOL, _CHARACTERS = Value("unsigned long"), Value("bool"), Value("char", pointers=1, const=True)
_BY_WIDTH = ("double", "float", "unsigned long long", "long long", "unsigned long", "long", "unsigned")
_HOLDERS = frozenset(("unique_ptr", "shared_ptr", "auto_ptr", "optional", "iterator", "reverse_iterator"))
_MAPS = frozenset(("map", "multimap", "unordered_map", "unordered_multimap"))
_SEQUENCES = words(
    """vector deque list forward_list array span set multiset unordered_set unordered_multiset queue stack
    priority_queue initializer_list"""
)
_TEXTS = frozenset(("string", "string_view"))
_OTHERS = words("pair istream ostream ifstream ofstream fstream stringstream istringstream ostringstream")
_ITERATING = frozenset(
    ("begin", "end", "cbegin", "cend", "rbegin", "rend", "crbegin", "crend", "find", "lower_bound", "upper_bound")
)


def is_standard(value: Value) -> bool:
    return isinstance(value.head, str) and value.head.startswith("std::")


def _argument(value: Value, number: int) -> Value | None:
    inner = value.arguments[number] if number < len(value.arguments) else None
    return inner and inner.at_most(max(value.certainty, INFERRED))


def pointee(value: Value) -> Value | None:
    """What `*` and `->` give for a pointer, a standard smart pointer or an iterator."""
    if value.pointers:
        return value._replace(pointers=value.pointers - 1, temporary=False)
    return _argument(value, 0) if value.library_name in _HOLDERS else None


def pointer_to(value: Value | None) -> Value | None:
    return value and value._replace(pointers=value.pointers + 1)


def element(value: Value) -> Value | None:
    """What a range-for gives."""
    name = value.library_name
    if name in _MAPS:
        return Value("std::pair", value.arguments[:2], const=value.const, certainty=value.certainty)
    if name in _TEXTS:
        return Value("char")
    inner = _argument(value, 0) if name in _SEQUENCES else pointee(value) if value.pointers else None
    return inner._replace(const=True) if inner and value.const and not inner.pointers else inner


def subscript(value: Value) -> Value | None:
    return _argument(value, 1) if value.library_name in _MAPS else element(value) or pointee(value)


def arithmetic(sign: str, left: Value | None, right: Value | None) -> Value | None:
    """What a built-in or a standard operator gives. One with a single operand has it twice."""
    if sign == "+" and any(each and each.library_name == "string" for each in (left, right)):
        return STRING._replace(temporary=True)
    if left and left.pointers:
        if right and right.pointers:
            return Value("long")
        return left if right or sign == "+" else None
    if left and left.library_name == "iterator":
        return left if sign == "+" else None
    if left and sign in ("<<", ">>"):
        return left
    if right and right.pointers:
        return right
    if left is None or right is None:
        return None
    heads = ["int" if isinstance(each.head, Entry) or each.head == "0" else each.head for each in (left, right)]
    widest = next((name for name in _BY_WIDTH if name in heads), "int")
    return Value(widest) if all(head in NUMBERS.values() for head in heads) else None


def library_member(value: Value, name: str) -> Value | None:
    """A field or a nested type of a standard class, or what one of its methods returns."""
    kind = value.library_name
    if not is_standard(value):
        return None
    if kind == "numeric_limits":
        return _argument(value, 0)
    if name in ("size", "length", "count", "capacity", "size_type"):
        return _SIZE
    if name == "empty":
        return _BOOL
    if name in ("str", "substr", "c_str") and kind.startswith(("wstring", "basic_")):
        return value._replace(const=False, temporary=True) if name == "substr" else None
    if name in ("str", "substr"):
        return (value if kind in _TEXTS else STRING)._replace(const=False, temporary=True)
    if name in ("c_str", "what") or (name == "data" and kind in _TEXTS):
        return _CHARACTERS
    if kind == "pair":
        part = _argument(value, int(name == "second")) if name in ("first", "second") else None
        return part._replace(const=True) if part and value.const and not part.pointers else part
    if kind in _MAPS or kind in _SEQUENCES:
        return _container_member(value, name)
    if name in ("get", "release") and kind.endswith("_ptr"):
        return pointer_to(_argument(value, 0))
    if name == "lock" and kind == "weak_ptr":
        return value._replace(head="std::shared_ptr")
    is_held = kind in ("optional", "atomic", "reference_wrapper") and name in ("value", "value_or", "load", "get")
    return _argument(value, 0) if is_held else None


def _container_member(value: Value, name: str) -> Value | None:
    kind = value.library_name
    is_reversed = "reverse" in name or name.removeprefix("c") in ("rbegin", "rend")
    through = value._replace(const=True) if name.startswith(("const_", "cbegin", "cend", "cr")) else value
    iterator = Value("std::reverse_iterator" if is_reversed else "std::iterator", (element(through),))
    if name in _ITERATING or name.endswith("iterator"):
        return iterator
    if name in ("insert", "emplace", "try_emplace") and ("map" in kind or "set" in kind):
        return Value("std::pair", (iterator, _BOOL))
    if name in ("at", "mapped_type"):
        return subscript(value)
    if name in ("front", "back", "top", "emplace_back", "value_type", "reference"):
        return element(value)
    return pointer_to(element(value)) if name == "data" else None


def library_call(name: str, given: tuple[Value | None, ...], arguments: tuple[Value | None, ...]) -> Value | None:
    """What a standard function returns, or a standard class makes. `given` are its template arguments."""
    first = arguments[0] if arguments else None
    if name in ("make_unique", "make_shared") or name.endswith("_pointer_cast"):
        return Value("std::unique_ptr" if name == "make_unique" else "std::shared_ptr", given[:1], temporary=True)
    if name in ("move", "forward"):
        return first and first._replace(temporary=name == "move")
    if name in ("min", "max", "next", "prev"):
        return given[0] if given else first
    if name in ("to_string", "string"):
        return STRING._replace(temporary=True)
    if name == "make_pair":
        return Value("std::pair", arguments, temporary=True)
    if name in _HOLDERS or name in _SEQUENCES or name in _MAPS or name == "pair":
        return Value(f"std::{name}", given, temporary=True)
    return _SIZE if name == "strlen" else Value(NUMBERS[name]) if name in NUMBERS else None


def is_in_standard(name: str) -> bool:
    """Whether `using namespace std` may have brought in a class of this name that we know."""
    return name in _HOLDERS or name in _SEQUENCES or name in _MAPS or name in _TEXTS or name in _OTHERS
