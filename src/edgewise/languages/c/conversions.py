"""How well an argument converts to a parameter's type."""

from enum import IntEnum
from functools import cache
from typing import Literal

from edgewise.languages.c import shapes
from edgewise.languages.c.scopes import Scopes
from edgewise.languages.c.shapes import Entry, Type
from edgewise.languages.c.values import DEPENDENT, NUMBERS, Value, is_standard

_SMALL = frozenset(("bool", "char", "signed char", "unsigned char", "short", "unsigned short"))
_ARITHMETIC = frozenset(NUMBERS.values())


Key = Entry | Literal["plain", "any"]
"""What a parameter takes: a type of the project, a number or a pointer that no class converts to, or anything."""


class Rank(IntEnum):
    """Best first."""

    EXACT = 0
    ADDS_CONST = 1
    PROMOTED = 2
    CONVERTED = 3
    DISTANT = 4  # a pointer to `bool`, or a class to a base beyond its first
    CONSTRUCTED = 5
    CONSTRUCTED_FOR_REFERENCE = 6  # for `const T&`, which `T&&` beats
    ELLIPSIS = 7
    UNSURE = 8
    IMPOSSIBLE = 9


def fits(function: Entry, count: int) -> bool:
    return function.required <= count and bool(count <= len(function.parameters) or function.flags & shapes.VARIADIC)


class Conversions:
    def __init__(self, scopes: Scopes) -> None:
        self._scopes = scopes
        self.made_from = cache(self._made_from)

    def rank(self, argument: Value | None, parameter: Value | None, written: Type, may_construct: bool = True) -> Rank:
        """`written` is the parameter's type as it is declared, which says whether it is a reference."""
        if argument is None or parameter is None or not is_known(argument) or not is_known(parameter):
            return Rank.UNSURE
        if argument.head in ("0", "nullptr") and (parameter.pointers or parameter.head == "()"):
            return Rank.CONVERTED
        if argument.head == "0":
            argument = argument._replace(head="int")
        distance = self._distance(argument, parameter)
        if distance is not None and argument.pointers == parameter.pointers:
            return _within_hierarchy(argument, parameter, written, distance)
        if _is_stream(argument) and _is_stream(parameter):
            is_opposite = {argument.library_name[0], parameter.library_name[0]} == {"i", "o"}
            return Rank.UNSURE if is_opposite else Rank.CONVERTED
        is_either_opaque = is_opaque(argument) or is_opaque(parameter)
        if written.reference == 1 and not parameter.const and not parameter.pointers:
            # A converted value cannot be passed for writing.
            return Rank.UNSURE if is_either_opaque else Rank.IMPOSSIBLE
        if parameter.record:
            return self._construction(argument, parameter) if may_construct else Rank.IMPOSSIBLE
        if argument.record:
            return Rank.UNSURE if self.may_convert(argument) else Rank.IMPOSSIBLE
        if {argument.library_name, parameter.library_name} == {"iterator", "reverse_iterator"}:
            return Rank.IMPOSSIBLE
        return Rank.UNSURE if is_either_opaque else _between_plain_types(argument, parameter, may_construct)

    def _distance(self, argument: Value, parameter: Value) -> int | None:
        """How far up the argument's hierarchy the parameter's type is."""
        if argument.head == parameter.head:
            pairs = zip(argument.arguments, parameter.arguments, strict=False)
            differ = any(a and b and is_known(a) and is_known(b) and a.head != b.head for a, b in pairs)
            return None if differ else 0
        heads = [base.head for base in self._scopes.ancestors(argument._replace(pointers=0))]
        return heads.index(parameter.head) + 1 if parameter.head in heads else None

    def _construction(self, argument: Value, parameter: Value) -> Rank:
        may_convert_itself = is_opaque(argument) or (argument.record and self.may_convert(argument))
        ranks = [Rank.UNSURE if may_convert_itself else Rank.IMPOSSIBLE]
        sources = self.made_from(parameter)
        for key in self.keys(argument) or sources:
            for written, taken in sources.get(key, ()):
                ranks.append(max(Rank.CONSTRUCTED, self.rank(argument, taken, written, may_construct=False)))
        return min(ranks)

    def _made_from(self, record: Value) -> dict[Key, list[tuple[Type, Value | None]]]:
        """The parameters of a class's converting constructors, as they are written and as they are meant."""
        found: dict[Key, list[tuple[Type, Value | None]]] = {}
        for function, owner in self._scopes.constructors(record):
            if fits(function, 1) and function.parameters and not function.flags & shapes.EXPLICIT:
                taken = self._scopes.type(self._scopes.place_of(function, owner), function.parameters[0])
                if taken is None or taken.head is not record.head:
                    found.setdefault(key_of(taken), []).append((function.parameters[0], taken))
        return found

    def keys(self, argument: Value | None) -> list[Key]:
        """The keys of the parameters that may take an argument without a constructor. Empty if any may."""
        if argument is None or not is_known(argument) or is_opaque(argument) or argument.head in ("0", "nullptr"):
            return []
        if argument.record and self.may_convert(argument):
            return []
        classes = (argument, *self._scopes.ancestors(argument._replace(pointers=0)))
        own = [each.head for each in classes if isinstance(each.head, Entry)]
        return [*own, "any"] if argument.record else [*own, "plain", "any"]

    def may_convert(self, argument: Value) -> bool:
        """Whether a class may have a conversion operator."""
        classes = (argument, *self._scopes.ancestors(argument))
        return any(not isinstance(each.head, Entry) or each.head.flags & shapes.CONVERTS for each in classes)


def key_of(parameter: Value | None) -> Key:
    if parameter is None:
        return "any"
    if isinstance(parameter.head, Entry):
        return parameter.head
    return "plain" if parameter.head in _ARITHMETIC else "any"


def is_known(value: Value | None) -> bool:
    return value is not None and value.head != DEPENDENT.head


def is_opaque(value: Value) -> bool:
    """An outside type that may be an alias of anything, or derive from it."""
    head = value.head
    if not isinstance(head, str) or head in _ARITHMETIC or head in ("void", "()", "nullptr", "va_list"):
        return False
    return not is_standard(value) or head.endswith(("_t", "iterator", "type"))


def _is_stream(value: Value) -> bool:
    return is_standard(value) and value.library_name.endswith("stream")


def _within_hierarchy(argument: Value, parameter: Value, written: Type, distance: int) -> Rank:
    is_shared = bool(parameter.pointers or written.reference)
    if is_shared and argument.const and not parameter.const:
        return Rank.IMPOSSIBLE
    if written.reference and not parameter.pointers and not parameter.const:
        # `T&` takes no temporary, and `T&&` takes nothing else.
        if argument.temporary != (written.reference == 2):
            return Rank.IMPOSSIBLE
        return Rank.CONVERTED if distance else Rank.EXACT
    if distance:
        return Rank.CONVERTED if distance == 1 else Rank.DISTANT
    adds_const = is_shared and parameter.const and (not argument.const or argument.temporary)
    return Rank.ADDS_CONST if adds_const else Rank.EXACT


def _between_plain_types(argument: Value, parameter: Value, may_construct: bool) -> Rank:
    """Numbers, pointers, enums, functions and the standard classes."""
    if argument.pointers:
        return _of_pointer(argument, parameter, may_construct)
    if _is_number(argument) and parameter.library_name in _ARITHMETIC:
        return Rank.PROMOTED if parameter.head == _promoted(argument) else Rank.CONVERTED
    if is_standard(parameter) and not parameter.pointers and may_construct:
        return Rank.IMPOSSIBLE if parameter.library_name in ("string", "vector", "map", "set") else Rank.UNSURE
    is_callable = "()" in (argument.head, parameter.head) and argument.head != "int"
    return Rank.UNSURE if is_callable else Rank.IMPOSSIBLE


def _of_pointer(argument: Value, parameter: Value, may_construct: bool) -> Rank:
    if parameter.head == "void" and parameter.pointers == 1:
        return Rank.CONVERTED if parameter.const or not argument.const else Rank.IMPOSSIBLE
    if parameter.library_name in ("string", "string_view") and argument.head == "char":
        return Rank.CONSTRUCTED if may_construct else Rank.IMPOSSIBLE
    return Rank.DISTANT if parameter.library_name == "bool" else Rank.IMPOSSIBLE


def _is_number(value: Value) -> bool:
    head = value.head
    is_plain_enum = isinstance(head, Entry) and head.kind == "enum" and not head.flags & shapes.EXPLICIT
    return is_plain_enum or head in _ARITHMETIC


def _promoted(number: Value) -> str | None:
    if number.head in _SMALL or isinstance(number.head, Entry):
        return "int"
    return "double" if number.head == "float" else None
