"""Expressions without their positions.

A *term* is a tuple of an operation and its operands. Terms stand in a table and name each other by index, so a
variable costs nothing to use twice. A local variable is replaced by the terms that can reach its use.
"""

from collections.abc import Iterable
from typing import Any

Term = tuple[Any, ...]

# The operands that are terms come first, as one tuple; plain operands follow.
OPAQUE = 0  # anything
BUILT = 1  # (), type name: an instance of a built-in type
NONE = 2
DEFINED = 3  # (), local id: a function or class of this file
GLOBAL = 4  # (), name: as the module leaves it
UNBOUND = 5  # (), name: not bound in the module, so from a star import or built in
IMPORTED = 6  # (), level, module, name or ""
SELF = 7  # (), class's local id, whether it is the class and not an instance
PARAMETER = 8  # (default,), function's local id, name
UNION = 9  # (alternatives...)
ATTRIBUTE = 10  # (object,), name
CALL = 11  # (callee, positional arguments...)
SUPER = 12  # (class,)
TYPED = 13  # (annotation,): an instance of it
GENERIC = 14  # (type, arguments...): a subscript in an annotation
CHECKED = 15  # (value, class): after `isinstance`
VARIABLE = 16  # (value,), local id of its symbol
LOCAL = 17  # (value,), any mark: a local variable
CONTAINER = 18  # (elements,) or (values, keys), type name
TUPLE = 19  # (items...)
ITERATED = 20  # (iterable,)
ITEM = 21  # (container,), index, or None for any, or ":" for a slice
ENTERED = 22  # (context manager,)
OPERATED = 23  # (left, right), method name
AWAITED = 24  # (awaitable,)
STARRED = 25  # (module, earlier value), name: bound before a star import, which may replace it
RESERVED = 26  # stands in until the term is known

ANYTHING = 0
"""The index of the OPAQUE term in every table."""


class Terms:
    """A table in which equal terms share an index."""

    def __init__(self) -> None:
        self.table: list[Term] = [(OPAQUE, ())]
        self._indexes: dict[Term, int] = {self.table[0]: 0}

    def add(self, *term: Any) -> int:
        index = self._indexes.get(term)
        if index is None:
            index = self._indexes[term] = len(self.table)
            self.table.append(term)
        return index

    def reserve(self) -> int:
        """A place for a term that is known only later, which makes cycles possible."""
        self.table.append((RESERVED, ()))
        return len(self.table) - 1

    def union(self, alternatives: Iterable[int]) -> int:
        flat: dict[int, None] = dict.fromkeys(alternatives)
        if len(flat) == 1:
            return next(iter(flat))
        table = self.table
        flat = {each: None for index in flat for each in (table[index][1] if table[index][0] == UNION else (index,))}
        # Where branches meet, a check made in one of them says nothing any more.
        kept = [i for i in flat if table[i][0] != CHECKED or table[i][1][0] not in flat]
        if len(kept) > _MOST_ALTERNATIVES:
            kept = [*kept[:_MOST_ALTERNATIVES], ANYTHING]
        return kept[0] if len(kept) == 1 else self.add(UNION, tuple(kept))


_MOST_ALTERNATIVES = 24


class Excerpt:
    """The part of a table that some terms need, numbered so that the rest of the file has no effect on it."""

    def __init__(self, whole: list[Term]) -> None:
        self.table: list[Term] = [whole[0]]
        self._whole = whole
        self._indexes = {0: 0}

    def take(self, index: int, depth: int = 12) -> int:
        """What lies more than `depth` operations below the term is left unknown. Names and types cost no depth."""
        taken = self._indexes.get(index)
        if taken is not None:
            return taken
        term = self._whole[index]
        operation, inner = term[0], term[1]
        if len(inner) == 1 and operation in (LOCAL, UNION) and inner[0] < index:
            return self.take(inner[0], depth)
        if inner and not depth and operation not in _FREE:
            return ANYTHING
        table = self.table
        taken = self._indexes[index] = len(table)
        table.append(term)
        if inner:
            depth -= operation not in _FREE
            table[taken] = (operation, tuple([self.take(each, depth) for each in inner]), *term[2:])
        return taken


_FREE = frozenset({UNION, LOCAL, VARIABLE, STARRED, TYPED, GENERIC})
