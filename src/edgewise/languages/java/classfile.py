"""Reads the signatures in a class file (JVMS chapter 4) as a `Shape`. No code is read, and none is run."""

import re
import struct

from edgewise.languages.java import shapes as s
from edgewise.languages.java.shapes import Field, Method, Shape, Variables

_UTF8, _LONG, _DOUBLE, _CLASS = 1, 5, 6, 7
_CONSTANT_SIZES = {
    3: 4,
    4: 4,
    5: 8,
    6: 8,
    7: 2,
    8: 2,
    9: 4,
    10: 4,
    11: 4,
    12: 4,
    15: 3,
    16: 2,
    17: 4,
    18: 4,
    19: 2,
    20: 2,
}
_ACCESS = {0x1: s.PUBLIC, 0x2: s.PRIVATE, 0x4: s.PROTECTED, 0x8: s.STATIC, 0x10: s.FINAL, 0x200: s.INTERFACE}
_ACCESS[0x400] = s.ABSTRACT
_VISIBLE, _VARARGS, _SYNTHETIC = 0x1 | 0x4, 0x80, 0x1000
_PRIMITIVES = {
    "B": "byte",
    "C": "char",
    "D": "double",
    "F": "float",
    "I": "int",
    "J": "long",
    "S": "short",
    "Z": "boolean",
    "V": "void",
    "*": "?",
}
_NAME = re.compile(r"[^<;.:]*")


def read_class(data: bytes) -> Shape | None:
    """None if the file is damaged."""
    try:
        return _ClassFile(data).shape()
    except (struct.error, LookupError, RecursionError):
        return None


def _flags(access: int) -> int:
    return sum(flag for bit, flag in _ACCESS.items() if access & bit)


def _dotted(binary_name: str) -> str:
    return binary_name.replace("/", ".").replace("$", ".")


class _ClassFile:
    def __init__(self, data: bytes) -> None:
        self._data = data
        self._at = 8
        self._texts: dict[int, bytes] = {}
        self._classes: dict[int, int] = {}

    def shape(self) -> Shape:
        self._constants()
        access, this, base = self._number(), self._number(), self._number()
        supers = [base] * bool(base) + [self._number() for _ in range(self._number())]
        shape = Shape(self._class(this), _flags(access), supers=tuple(map(self._class, supers)))
        fields, methods = self._members(), self._members()
        attributes = self._attributes()
        self._nesting(shape, attributes.get(b"InnerClasses", b""))
        if signature := self._signature(attributes):
            reader = _Signature(signature)
            shape.variables, shape.supers = reader.variables(), reader.types("")
        for access, name, descriptor, signature in fields:
            shape.fields[name] = Field(_Signature(signature or descriptor).type(), _flags(access))
        for access, name, descriptor, signature in methods:
            reader = _Signature(signature or descriptor)
            variables, parameters = reader.variables(), reader.parameters()
            # Only the descriptor lists the outer object that an inner class's constructor takes.
            if name == s.CONSTRUCTOR and shape.outer and not shape.flags & s.STATIC and not signature:
                parameters = parameters[1:]
            flags = _flags(access) | (s.VARARGS if access & _VARARGS and parameters else 0)
            shape.methods.setdefault(name, []).append(Method(flags, parameters, reader.type(), variables))
        return shape

    def _number(self) -> int:
        self._at += 2
        return self._data[self._at - 2] << 8 | self._data[self._at - 1]

    def _text(self, index: int) -> str:
        return self._texts[index].decode("utf-8", "replace")

    def _class(self, index: int) -> str:
        return _dotted(self._text(self._classes[index]))

    def _constants(self) -> None:
        count, index = self._number(), 1
        while index < count:
            tag = self._data[self._at]
            self._at += 1
            if tag == _UTF8:
                length = self._number()
                self._texts[index] = self._data[self._at : self._at + length]
                self._at += length
            elif tag == _CLASS:
                self._classes[index] = self._number()
            else:
                self._at += _CONSTANT_SIZES[tag]
            index += 2 if tag in (_LONG, _DOUBLE) else 1

    def _attributes(self) -> dict[bytes, bytes]:
        found = {}
        for _ in range(self._number()):
            name, length = struct.unpack_from(">HI", self._data, self._at)
            found[self._texts[name]] = self._data[self._at + 6 : self._at + 6 + length]
            self._at += 6 + length
        return found

    def _signature(self, attributes: dict[bytes, bytes]) -> str:
        return self._text(int.from_bytes(attributes[b"Signature"])) if b"Signature" in attributes else ""

    def _members(self) -> list[tuple[int, str, str, str]]:
        """The access, name, descriptor and generic signature of each that a project can use."""
        found = []
        for _ in range(self._number()):
            access, name, descriptor = self._number(), self._number(), self._number()
            attributes = self._attributes()
            if access & _VISIBLE and not access & _SYNTHETIC:
                found.append((access, self._text(name), self._text(descriptor), self._signature(attributes)))
        return found

    def _nesting(self, shape: Shape, table: bytes) -> None:
        for inner, outer, name, access in struct.iter_unpack(">HHHH", table[2:]):
            if not outer or not name:
                continue
            if self._class(inner) == shape.name:
                shape.outer, shape.flags = self._class(outer), _flags(access)
            elif self._class(outer) == shape.name:
                shape.nested[self._text(name)] = self._class(inner)


class _Signature:
    """Turns a descriptor or a generic signature into written types, from left to right."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._at = 0

    def _take(self, mark: str) -> bool:
        found = self._text.startswith(mark, self._at)
        self._at += found
        return found

    def _name(self) -> str:
        match = _NAME.match(self._text, self._at)
        assert match is not None
        self._at = match.end()
        return match[0]

    def variables(self) -> Variables:
        found = []
        if self._take("<"):
            while not self._take(">"):
                name, bounds = self._name(), []
                while self._take(":"):
                    if self._text[self._at] != ":":
                        bounds.append(self.type())
                if not bounds:
                    raise IndexError(self._text)
                found.append((name, "&".join(bounds)))
        return tuple(found)

    def parameters(self) -> tuple[str, ...]:
        self._take("(")
        return self.types(")")

    def types(self, end: str) -> tuple[str, ...]:
        """Up to a mark, or else to the end."""
        found = []
        while self._at < len(self._text) and not (end and self._take(end)):
            found.append(self.type())
        return tuple(found)

    def type(self) -> str:
        mark = self._text[self._at]
        self._at += 1
        if mark == "[":
            return f"{self.type()}[]"
        if mark in "+-":
            return mark + self.type()
        if mark not in "LT":
            return _PRIMITIVES[mark]
        name = _dotted(self._name())
        arguments = self.types(">") if self._take("<") else ()
        while self._take("."):
            name += f".{self._name()}"
            arguments = self.types(">") if self._take("<") else ()
        self._take(";")
        return f"{name}<{','.join(arguments)}>" if arguments else name
