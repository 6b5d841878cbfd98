"""What stands before a `.`, a `->` or an `=`, read backwards from the words that the scanner has met.

C needs a value's type only to find a field, so pointers are not counted, and `*p`, `p[1]` and `p + 1` are all `p`.
"""

import re
import string
from bisect import bisect_right
from dataclasses import dataclass

from edgewise.languages.c.shapes import PART, Mention, Type
from edgewise.languages.c.skeleton import BRACKETS

CHAIN = rf"(?:\w++|{BRACKETS})(?:\s*+(?:(?:\.|->|::)\s*+\w++|\[[^\]]*+\]|{BRACKETS}))*+"
"""A name or a bracket, with the fields, indexes and arguments after it."""

_TYPE = r"\(\s*+(?:(?:const|volatile|struct|union)\s++)*+(\w++)"
_CAST = re.compile(rf"[\s*&(]*?{_TYPE}[\w\s]*+\*[\s*]*+\)")
_COMPOUND_LITERAL = re.compile(rf"{_TYPE}\s*+(\[[^\]]*+\])?\s*+\)")
_OPERAND = re.compile(rf"[\s\\*&]*+(?:--|\+\+)?({CHAIN})\s*+(?:[-+)]|=(?!=))")
# A macro that is given a type nearly always gives it back, as `cast(T *, x)` and `list_entry(x, struct T, f)` do.
_ARGUMENT = rf"(?:[^(),]++|{BRACKETS})*+,"
_TYPE_AS_ARGUMENT = re.compile(
    rf"(?:{_ARGUMENT})??\s*+(?:const\s++)?(?:(?:struct|union)\s++(\w++)|(\w++)\s*+\*)[\s*]*+[,)]"
)
_SECOND_ARGUMENT = re.compile(rf"{_ARGUMENT}\s*+(?:const\s++)?(?:struct\s++(\w++)|(\w++))")
_PUNCTUATION = re.compile(r"[{}(),]")
_MOST_RESULTS = 4
_WORD_CHARACTERS = string.ascii_letters + string.digits + "_"
_SPACE = " \t\n\r\f\\"


@dataclass(slots=True, eq=False)
class Local:
    """A parameter or a local variable. The type of an array counts its dimensions as pointers.

    `until` is the offset at which another variable of the same name is declared.
    """

    name: str
    offset: int
    type: Type | None
    may_be_function: bool
    until: int | None = None


Operand = int | Local | Type | None
"""The number of a mention, a local variable, a type that is written out, or None for what is unknown."""


class Operands:
    """`ends` holds the operand of each word that the scanner has met, by the offset at which the word ends."""

    def __init__(self, code: str, start: int, end: int, mentions: list[Mention]) -> None:
        self.ends: dict[int, int | Local] = {}
        self._code, self._start, self._end, self._mentions = code, start, end, mentions
        self._wholes: dict[int, Operand] = {}
        # After each bracket and comma: the offset of the bracket around, and the number of commas so far in it.
        self._offsets: list[int] = []
        self._places: list[tuple[int, int]] = []

    def trimmed(self, end: int) -> int:
        while end > self._start and self._code[end - 1] in _SPACE:
            end -= 1
        return end

    def mark(self, end: int) -> str:
        """The last character before an offset that is no space, or else a `;`."""
        code, start = self._code, self._start
        while end > start:
            end -= 1
            if code[end] not in _SPACE:
                return code[end]
        return ";"

    def before(self, end: int) -> Operand:
        """The operand that ends at an offset. At the start of an initialiser's element, it is what is initialised."""
        if end in self.ends:
            return self.ends[end]
        end = self.trimmed(end)
        last = self.mark(end)
        if last == "]":
            opening = self.opening(end - 1)
            return self._element(self.initialised(opening)[0]) if self.mark(opening) in "{," else self.before(opening)
        if last in "{,":
            return self.initialised(end)[0]
        return self._bracketed(self.opening(end - 1)) if last == ")" else self.ends.get(end)

    def _bracketed(self, opening: int) -> Operand:
        called = self.ends.get(self.trimmed(opening))
        if isinstance(called, int):
            is_container = self._mentions[called].name.endswith("container_of")
            given = (_SECOND_ARGUMENT if is_container else _TYPE_AS_ARGUMENT).match(self._code, opening + 1)
            return Type(given[1] or given[2]) if given else called
        if called is not None:
            return None
        if cast := _CAST.match(self._code, opening + 1):
            return Type(cast[1])
        operand = _OPERAND.match(self._code, opening + 1)
        return self.before(operand.end(1)) if operand else None

    def results(self) -> list[Operand]:
        """What a macro's text gives. After a call comes its last argument, in case the callee only hands that on."""
        cast = _CAST.match(self._code, self._start, self._end)
        found: list[Operand] = [Type(cast[1])] if cast else []
        end = self.trimmed(self._end)
        while not cast and end > self._start and len(found) < _MOST_RESULTS:
            is_call = self.mark(end) == ")" and self.trimmed(self.opening(end - 1)) in self.ends
            if self.mark(end) != ")" or is_call:
                found.append(self.before(end))
            if self.mark(end) != ")":
                break
            end = self.trimmed(end - 1)
        return found

    def start_of(self, offset: int) -> int:
        """Where the chain starts whose last word stands at an offset."""
        code = self._code
        while code.endswith((".", "->"), self._start, end := self.trimmed(offset)):
            offset = self.trimmed(end - (1 if code[end - 1] == "." else 2))
            while self.mark(offset) in "])":
                offset = self.opening(self.trimmed(offset) - 1)
            while offset > self._start and code[offset - 1] in _WORD_CHARACTERS:
                offset -= 1
        return offset

    def opening(self, closing: int) -> int:
        closer, position, depth = self._code[closing], closing, 1
        while depth > 0:
            found = self._code.rfind("(" if closer == ")" else "[", self._start, position)
            if found < 0:
                return self._start
            depth += self._code.count(closer, found, position) - 1
            position = found
        return position

    def initialised(self, offset: int) -> tuple[Operand, int]:
        """What the braces around an offset initialise, and the number of the element there."""
        opening, number = self._place(offset)
        if opening < 0 or self._code[opening] != "{":
            return None, 0
        if opening not in self._wholes:
            self._wholes[opening] = self._whole(opening)
        return self._wholes[opening], number

    def outermost(self, offset: int) -> Operand:
        """The variable or field whose initialiser holds an offset, however deep in braces."""
        opening = self._place(offset)[0]
        while opening >= 0 and self._code[opening] == "{" and self.mark(opening) in "{,":
            opening = self._place(opening)[0]
        if opening < 0 or self._code[opening] != "{" or self.mark(opening) == ")":
            return None
        return self.before(self.trimmed(opening) - (self.mark(opening) == "="))

    def _whole(self, opening: int) -> Operand:
        end, last = self.trimmed(opening), self.mark(opening)
        if last == "=":
            return self.before(end - 1)
        if last == ")":
            literal = _COMPOUND_LITERAL.fullmatch(self._code, self.opening(end - 1), end)
            return Type(literal[1], 1 if literal[2] else 0) if literal else None
        if last in "{,":
            whole, number = self.initialised(opening)
            return self.part(whole, number)
        return self.ends.get(end)

    def part(self, whole: Operand, number: int) -> Operand:
        """An array's element, or else the field at a position."""
        written = self.type_of(whole)
        if whole is None or (written and written.pointers):
            return self._element(whole)
        receiver = whole if isinstance(whole, int) and written is None else written
        self._mentions.append(Mention(PART, f"#{number}", 0, 0, number, receiver=receiver))
        return len(self._mentions) - 1

    def _element(self, array: Operand) -> Operand:
        written = self.type_of(array)
        return Type(written.name, max(0, written.pointers - 1)) if written else array

    def type_of(self, operand: Operand) -> Type | None:
        """As far as this file's text says."""
        if isinstance(operand, int):
            return self._mentions[operand].type
        return operand.type if isinstance(operand, Local) else operand

    def _place(self, offset: int) -> tuple[int, int]:
        if not self._offsets:
            self._read_brackets()
        return self._places[bisect_right(self._offsets, offset) - 1]

    def _read_brackets(self) -> None:
        around = [(-1, 0)]
        self._offsets, self._places = [0], [around[0]]
        for match in _PUNCTUATION.finditer(self._code, self._start, self._end):
            sign = match[0]
            if sign in "{(":
                around.append((match.start(), 0))
            elif sign == ",":
                around[-1] = around[-1][0], around[-1][1] + 1
            elif len(around) > 1:
                around.pop()
            self._offsets.append(match.end())
            self._places.append(around[-1])
