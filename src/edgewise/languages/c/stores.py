"""Finds where a stretch of code puts functions away, and where it calls what was put away.

The scanner cannot tell a function's name from a variable's. The binder drops the stores that turn out to hold none.
"""

import re
from collections.abc import Iterator

from edgewise.languages.c import shapes
from edgewise.languages.c.collection import Collection
from edgewise.languages.c.library import KEEPERS
from edgewise.languages.c.operands import CHAIN, Local, Operand
from edgewise.languages.c.scanning import Scanner, count_arguments
from edgewise.languages.c.shapes import IndirectCall, Slot, Type
from edgewise.languages.c.skeleton import BRACKETS

_CHAIN = re.compile(rf"(?![\d(]){CHAIN}")
_THEN_CALLED = re.compile(rf"(?:\]\s*+\)?|\))(?=\s*+({BRACKETS}))")
_ASSIGNMENT = re.compile(r"(?<![-+*/%&|^<>=!])=(?!=)|\breturn\b")
_RETURNED = re.compile(r"\breturn\b([^;]*+)")
_FILLED = re.compile(
    rf"(?:\s*+(?:\[[^\]]*+\]|\)\s*+{BRACKETS}))*+\s*+(?:=(?!=)|:(?!:)|\.(?:{'|'.join(sorted(KEEPERS))})\()([^;]*+)"
)
_SCOPE = re.compile(r"(\w+)\s*::\s*$")
_LOOKS_INSIDE = frozenset({"second", "at", "find", "front", "back", "get", "value", "begin"})
_LONGEST_STATEMENT = 200
_MOST_LOCALS = 8
_MOST_VALUES = 200


class Stores:
    """`source` is the id of the symbol that the scanner has read."""

    def __init__(self, found: Collection, scanner: Scanner, source: str) -> None:
        self._found, self._scanner, self._operands = found, scanner, scanner.operands
        self._code, self._mentions = scanner.code, scanner.mentions
        self._function = found.heads.get(source)
        self._values: dict[Local, list[tuple[int, int]]] = {}

    def stores(self) -> Iterator[tuple[Slot, Slot]]:
        """Each place that is filled, and where its value comes from."""
        for offset, end in self._scanner.values:
            operand = self._operands.ends.get(end)
            if isinstance(operand, int) and not self._may_name_function(self._mentions[operand].name):
                continue
            for place in self._destinations(offset):
                yield from ((place, source) for source in self._sources(operand, set()))
        if self._function and shapes.may_be_function(self._function.result, self._function.name):
            for returned in _RETURNED.finditer(self._code, self._scanner.start, self._scanner.end):
                sources = self._sources_in(*returned.span(1), set())
                yield from ((Slot("result", self._function.name), source) for source in sources)

    def _may_name_function(self, name: str) -> bool:
        known = self._found.private.get(name) or self._found.public.get(name)
        if known and any(entry.kind == "variable" for entry in known):
            return any(entry.type and shapes.may_be_function(entry.type.name, name) for entry in known)
        return not (self._found.cpp and shapes.is_named_like_data(name))

    def _destinations(self, offset: int) -> Iterator[Slot]:
        code, start = self._code, max(self._scanner.start, offset - _LONGEST_STATEMENT)
        if call := self._scanner.call_around(offset):
            yield from self._passed_to(*call)
            return
        for mark in ",;{}":
            start = code.rfind(mark, start, offset) + 1 or start
        if assignment := _ASSIGNMENT.search(code, start, offset):
            if assignment[0] == "=":
                yield from self.slot(self._operands.before(assignment.start()))
                yield from self._table_around(assignment.start(), is_designated=True)
        elif code[start - 1] in "{,":
            whole, number = self._operands.initialised(offset)
            yield from self.slot(self._operands.part(whole, number))
            yield from self._table_around(offset, is_designated=False)

    def _table_around(self, offset: int, is_designated: bool) -> Iterator[Slot]:
        """The variable whose initialiser holds an element, as in `{first, second}` and `{[KIND] = first}`."""
        if not is_designated or self._operands.mark(offset) == "]":
            yield from self.slot(self._operands.outermost(offset))

    def _passed_to(self, call: int, position: int) -> Iterator[Slot]:
        callee = self._mentions[call]
        if callee.form == shapes.MEMBER_CALL and callee.name in KEEPERS:
            yield from self.slot(callee.receiver)
        elif callee.form in (shapes.CALL, shapes.MEMBER_CALL):
            yield Slot("parameter", callee.name, position)
            if (
                self._function
                and self._function.is_constructor
                and self._scanner.offsets[call] < self._scanner.head_end
            ):
                # In a constructor's list, this fills a field.
                yield Slot("name", callee.name)

    def slot(self, operand: Operand) -> Iterator[Slot]:
        """The slot of a variable, a field or a call's result. A local variable has none."""
        if not isinstance(operand, int):
            return
        mention = self._mentions[operand]
        if mention.form in (shapes.WORD, shapes.DECLARED):
            offset = self._scanner.offsets[operand]
            scope = _SCOPE.search(self._code, max(0, offset - 80), offset) if self._code[offset - 1] == ":" else None
            yield Slot("name", mention.name, owner=scope[1] if scope else "")
        elif mention.form in (shapes.FIELD, shapes.PART):
            yield self._field(mention)
        elif mention.form in (shapes.CALL, shapes.MEMBER_CALL):
            yield Slot("result", mention.name)

    def _field(self, field: shapes.Mention) -> Slot:
        path, receiver = list[str](), field.receiver
        while isinstance(receiver, int):
            mention = self._mentions[receiver]
            if mention.type is None:
                path.insert(0, mention.name)
            is_root = mention.form not in (shapes.FIELD, shapes.PART)
            if is_root and mention.type is None:
                return Slot("field", field.name, path=tuple(path))
            receiver = mention.type or mention.receiver
        if isinstance(receiver, Type):
            return Slot("field", field.name, owner=receiver.name or "?", path=tuple(path))
        return Slot("field", field.name)

    def _sources(self, operand: Operand, followed: set[Local]) -> Iterator[Slot]:
        if isinstance(operand, int) and self._found.cpp and self._mentions[operand].name in _LOOKS_INSIDE:
            offset = self._operands.trimmed(self._scanner.offsets[operand])
            yield from self._sources(self._operands.before(offset - 1 - (self._code[offset - 1] == ">")), followed)
        elif not isinstance(operand, Local):
            yield from self.slot(operand)
        elif operand not in followed and len(followed) < _MOST_LOCALS:
            followed.add(operand)
            yield from self._given_to(operand, followed)

    def _given_to(self, local: Local, followed: set[Local]) -> Iterator[Slot]:
        """All that a local variable is given, wherever in the function."""
        if self._function and local.name in self._function.parameters and local.offset < self._scanner.head_end:
            yield Slot("parameter", self._function.name, self._function.parameters.index(local.name))
        if local not in self._values:
            self._values[local] = self._values_of(local)
        for start, end in self._values[local]:
            yield from self._sources_in(start, end, followed)

    def _values_of(self, local: Local) -> list[tuple[int, int]]:
        spans: list[tuple[int, int]] = []
        code, position, until = self._code, local.offset, local.until or self._scanner.end
        while len(spans) < _MOST_VALUES and (start := code.find(local.name, position, until)) >= 0:
            position = start + len(local.name)
            is_use = self._operands.ends.get(position) is local
            if is_use and (value := _FILLED.match(code, position, self._scanner.end)):
                spans.append((value.start(1), _end_of_value(code, *value.span(1))))
        return spans

    def _sources_in(self, start: int, end: int, followed: set[Local]) -> Iterator[Slot]:
        for chain in _CHAIN.finditer(self._code, start, end):
            yield from self._sources(self._operands.before(chain.end()), followed)

    def calls(self) -> Iterator[IndirectCall]:
        """The calls of local variables, of elements and of results. Those of fields and variables are mentions."""
        for number, mention in enumerate(self._mentions):
            is_lookup = mention.form == shapes.MEMBER_CALL and self._found.cpp and mention.name == "second"
            if mention.form == shapes.LOCAL_CALL or is_lookup:
                offset = self._scanner.offsets[number]
                yield from self._call(
                    offset, mention.name, self._operands.ends.get(offset + len(mention.name)), mention.count
                )
        for called in _THEN_CALLED.finditer(self._code, self._scanner.start, self._scanner.end):
            if self._code[called.start()] == ")" and not self._is_call_of_result(called.start()):
                continue
            operand = self._operands.before(called.start() + 1)
            count = count_arguments(called[1][1:-1])
            if isinstance(operand, Local):
                offset = self._code.rfind(operand.name, self._scanner.start, called.start())
                yield from self._call(offset, operand.name, operand, count)
            elif isinstance(operand, int) and self._mentions[operand].form not in (shapes.PART, shapes.DECLARED):
                yield from self._call(self._scanner.offsets[operand], self._mentions[operand].name, operand, count)

    def _is_call_of_result(self, closing: int) -> bool:
        """`pick(kind)(value)`, and not a cast or a name in brackets."""
        called = self._operands.ends.get(self._operands.trimmed(self._operands.opening(closing)))
        return isinstance(called, int) and self._mentions[called].form in (shapes.CALL, shapes.MEMBER_CALL)

    def _call(self, offset: int, name: str, operand: Operand, count: int) -> Iterator[IndirectCall]:
        if sources := tuple(dict.fromkeys(self._sources(operand, set()))):
            yield IndirectCall(name, *self._found.text.position(offset), count, sources)


def _end_of_value(code: str, start: int, end: int) -> int:
    """In `if ((run = pick()))` and in `for (auto run : table)`, the value ends before the statement does."""
    depth = 0
    for offset in range(start, min(end, start + 10 * _LONGEST_STATEMENT)):
        depth += (code[offset] == "(") - (code[offset] == ")")
        if depth < 0:
            return offset
    return end
