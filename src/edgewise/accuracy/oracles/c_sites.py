"""Reads sites and their targets from libclang's translation units."""

import ctypes
import importlib
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from edgewise.accuracy.oracles.base import TruthSite, TruthTarget
from edgewise.workspace.source import UnreadableError, read_source

cindex: Any = importlib.import_module("clang.cindex")
Cursor = Any

# Kinds go by number: the bindings raise on those that they have no name for.
_STRUCT, _UNION, _CLASS, _ENUM, _FUNCTION, _VARIABLE, _TYPEDEF, _METHOD, _NAMESPACE = 2, 3, 4, 5, 8, 9, 20, 21, 22
_LINKAGE, _CONSTRUCTOR, _DESTRUCTOR, _CONVERSION, _FUNCTION_TEMPLATE, _CLASS_TEMPLATE = 23, 24, 25, 26, 30, 31
_TYPE_REF, _BASE, _TEMPLATE_REF, _OVERLOADED = 43, 44, 45, 49
_UNEXPOSED, _NAME, _MEMBER, _CALL, _BRACKETS, _UNARY, _CAST, _NEW, _EXPANSION = (
    100,
    101,
    102,
    103,
    111,
    112,
    128,
    134,
    502,
)
_OVERRIDE, _MACRO = 405, 501
_FIELD, _ENUMERATOR, _MEMBER_REF, _BINARY, _COMPOUND = 6, 7, 47, 114, 115
_ASSIGNMENT, _STEPS = 22, (1, 2, 3, 4)  # Of the kinds of binary and unary operators: `=`, and `++` and `--`.
_CALLED, _READ, _WRITTEN, _CHANGED = ("call",), ("read",), ("write",), ("read", "write")
_CHANGES = re.compile(r"operator(?:[-+*/%&|^]=|<<=|>>=|\+\+|--)")
_FUNCTIONS = (_FUNCTION, _METHOD, _CONSTRUCTOR, _DESTRUCTOR, _CONVERSION, _FUNCTION_TEMPLATE)
_RECORDS = (_STRUCT, _UNION, _CLASS, _ENUM, _CLASS_TEMPLATE)
_TEMPLATE_PARAMETERS = (27, 28, 29)
_WORD = re.compile(rb"~?[\w$\x80-\xff]+")
_LITERAL = re.compile(rb"""\s+\(?-?(?:\d[\w.]*|"[^"]*"|'[^']+')\)?\s*(?:/[*/]|$)""")
_OPENS = re.compile(rb"\s*\(")


class _Place(NamedTuple):
    path: str
    line: int
    column: int


class _Meaning(NamedTuple):
    """What a site names: `targets` if its own unit says, or else the definitions with one of these `keys`."""

    targets: tuple[TruthTarget, ...] = ()
    keys: tuple[str, ...] = ()
    in_project: bool = False


class Reading:
    """`included` are the headers that were read so far, and `broken` has the first error of each unit."""

    def __init__(self, root: Path, paths: Sequence[str]) -> None:
        self.included: set[str] = set()
        self.broken: list[str] = []
        self._root, self._paths = root, frozenset(paths)
        self._library = cindex.conf.lib
        self._relative: dict[bytes, str | None] = {}
        self._lines: dict[str, list[bytes]] = {}
        self._walked: set[tuple[_Place, int, str]] = set()
        self._definitions: dict[str, dict[TruthTarget, None]] = {}
        self._sites: dict[tuple[str, _Place], tuple[str, list[_Meaning]]] = {}
        self._unbound: set[_Place] = set()
        self._macro_calls: set[_Place] = set()

    def read(self, path: str, arguments: list[str]) -> None:
        options = cindex.TranslationUnit.PARSE_DETAILED_PROCESSING_RECORD | 0x200  # Keep going after a fatal error.
        try:
            unit = cindex.Index.create().parse(str(self._root / path), arguments, options=options)
        except cindex.TranslationUnitLoadError:
            self.broken.append(f"{path} cannot be parsed")
            return
        self.broken += [f"{path}: {each.spelling}" for each in unit.diagnostics if each.severity >= 3][:1]
        self._relative.clear()
        self._declarations(unit.cursor)

    def sites(self) -> tuple[list[TruthSite], int]:
        """The sites, and how many calls could not be judged."""
        sites, unjudged = [], sum(("call", place) not in self._sites for place in self._unbound)
        for (kind, place), (name, meanings) in self._sites.items():
            if kind in _CHANGED and place in self._macro_calls:
                # The macro's text has a field of the macro's own name.
                continue
            column = len(self._line(place)[: place.column - 1].decode("utf-8", "replace")) + 1
            for meaning in meanings:
                defined = next((self._definitions[key] for key in meaning.keys if key in self._definitions), ())
                targets = meaning.targets or tuple(defined)
                if targets or not meaning.in_project:
                    sites.append(TruthSite(kind, place.path, place.line, column, name, targets))
                else:
                    unjudged += kind == "call"
        return sites, unjudged

    def _declarations(self, parent: Cursor) -> None:
        for cursor in self._own_children(parent):
            if place := self._place(cursor):
                self.included.add(place.path)
                key = place, cursor._kind_id, cursor.spelling
                if cursor._kind_id in (_NAMESPACE, _LINKAGE):
                    self._declarations(cursor)
                elif key not in self._walked:
                    self._walked.add(key)
                    self._walk(cursor)

    def _own_children(self, parent: Cursor) -> list[Cursor]:
        """Most of a unit's cursors are the system's, and the bindings' own iteration is slow."""
        found = []

        def visit(child: Cursor, *_: object) -> int:
            if child._kind_id != _MACRO and self._place(child):
                child._tu = parent._tu
                found.append(child)
            return 1

        self._library.clang_visitChildren(parent, cindex.callbacks["cursor_visit"](visit), None)
        return found

    def _walk(self, top: Cursor) -> None:
        """Each cursor waits with what is done to its value."""
        waiting: list[tuple[Cursor, tuple[str, ...]]] = [(top, _READ)]
        while waiting:
            cursor, use = waiting.pop()
            kind, children = cursor._kind_id, list(cursor.get_children())
            if kind in _FUNCTIONS or kind in _RECORDS or (kind == _VARIABLE and _is_shared(cursor)):
                self._definition(cursor)
            if kind in (_NAME, _MEMBER):
                self._use(cursor, use)
            elif kind == _MEMBER_REF:
                # In a designated initialiser or a constructor's list, or else in `offsetof`.
                self._value(cursor, cursor.referenced, _WRITTEN if self._is_initialised(cursor) else _READ)
            elif kind in (_TYPE_REF, _TEMPLATE_REF):
                self._type(cursor, "type_ref")
            elif kind == _EXPANSION:
                self._expansion(cursor)
            elif kind in _RECORDS and self._is_spelled(cursor, cursor.spelling):
                children = [inner for child in children for inner in self._base(child)]
            if kind in (_CALL, _NEW, _CAST, _VARIABLE, _CONSTRUCTOR):
                children = self._constructions(cursor, children)
            first = self._first_use(cursor, use)
            waiting += [(child, _READ if number else first) for number, child in enumerate(children)]

    def _first_use(self, cursor: Cursor, use: tuple[str, ...]) -> tuple[str, ...]:
        """What an expression does to its first operand."""
        kind = cursor._kind_id
        if kind == _CALL and not _is_construction(cursor):
            name = cursor.spelling
            if not name.startswith("operator"):
                return _CALLED
            return _WRITTEN if name == "operator=" else _CHANGED if _CHANGES.fullmatch(name) else _READ
        if kind == _BINARY:
            return _WRITTEN if self._library.clang_getCursorBinaryOperatorKind(cursor) == _ASSIGNMENT else _READ
        if kind == _COMPOUND or (kind == _UNARY and self._library.clang_getCursorUnaryOperatorKind(cursor) in _STEPS):
            return _CHANGED
        return use if kind in (_UNEXPOSED, _BRACKETS) or (kind == _UNARY and use is _CALLED) else _READ

    def _is_initialised(self, member: Cursor) -> bool:
        place = self._place(member)
        after = self._line(place)[place.column - 1 + len(member.spelling) :].lstrip() if place else b""
        return after[:1] in (b"=", b"(", b"{", b"")

    def _base(self, cursor: Cursor) -> list[Cursor]:
        """Returns what is still to be walked of a class's child."""
        children = list(cursor.get_children()) if cursor._kind_id == _BASE else []
        base = _naming(children, _class_name(cursor)) if children else None
        if base is None:
            return [cursor]
        self._type(base, "inherits")
        return [child for child in children if child is not base]

    def _definition(self, cursor: Cursor) -> None:
        is_tentative = cursor._kind_id == _VARIABLE and cursor.storage_class.name == "NONE"
        is_pure = cursor._kind_id in _FUNCTIONS and cursor.is_pure_virtual_method()
        if cursor.is_definition() or is_tentative or is_pure:
            self._definitions.setdefault(cursor.get_usr(), {}).update(dict.fromkeys(self._target(cursor)))
        if cursor._kind_id in (_METHOD, _DESTRUCTOR) and cursor.lexical_parent._kind_id in _RECORDS:
            listed, count = ctypes.POINTER(cindex.Cursor)(), ctypes.c_uint()
            self._library.clang_getOverriddenCursors(cursor, ctypes.byref(listed), ctypes.byref(count))
            others = [cindex.Cursor.from_buffer_copy(listed[number]) for number in range(count.value)]
            self._library.clang_disposeOverriddenCursors(listed)
            for other in others:
                other._tu = cursor._tu
            meanings = [meaning for other in others if (meaning := self._meaning(other)).in_project]
            if others or _has_known_bases(cursor):
                self._add("overrides", cursor, cursor.spelling, *meanings or [_Meaning()])

    def _use(self, cursor: Cursor, use: tuple[str, ...]) -> None:
        named, is_called = cursor.referenced, use is _CALLED
        if named is None or named._kind_id == _OVERLOADED or named == cursor:
            self._unbound.update(filter(None, [self._place(cursor)] if is_called else []))
        elif named._kind_id in _FUNCTIONS:
            self._add("call" if is_called else "reference", cursor, named.spelling, self._meaning(named))
        else:
            if is_called:
                self._add("call", cursor, named.spelling, _Meaning())
            self._value(cursor, named, _READ if is_called else use)

    def _value(self, cursor: Cursor, named: Cursor, kinds: tuple[str, ...]) -> None:
        """A read or a write of a field, an enumerator or a variable that is not local."""
        if named is None or not (named._kind_id in (_FIELD, _ENUMERATOR) or _is_shared(named)):
            return
        meaning = self._meaning(named)
        if meaning.targets and not self._is_spelled(named, named.spelling):
            meaning = meaning._replace(targets=self._in_macro(named) or meaning.targets)
        elif named._kind_id == _VARIABLE and named.semantic_parent._kind_id in _RECORDS:
            # A static member is known by its declaration in the class.
            meaning = _Meaning(self._target(named.canonical), (), meaning.in_project)
        elif named._kind_id == _VARIABLE and not meaning.targets and named.storage_class.name != "EXTERN":
            # In C, `int count;` is no definition until the end of the file.
            meaning = _Meaning(self._target(named), (), meaning.in_project)
        for kind in kinds:
            self._add(kind, cursor, named.spelling, meaning)

    def _in_macro(self, declared: Cursor) -> tuple[TruthTarget, ...]:
        """Where a macro's definition spells the name of what it declares. Only a token knows that place."""
        extent = cindex.SourceRange.from_locations(declared.location, declared.location)
        token = next(declared._tu.get_tokens(extent=extent), None)
        place = token and self._place(token)
        return (TruthTarget(place.path, place.line, place.line, declared.spelling),) if place else ()

    def _type(self, cursor: Cursor, kind: str) -> None:
        named = cursor.referenced
        if named is None or named._kind_id in _TEMPLATE_PARAMETERS:
            return
        meaning = self._meaning(named)
        if named._kind_id == _TYPEDEF:
            # `typedef struct {...} Name` and `typedef struct Name Name` may stand at either name.
            inner = [child for child in named.get_children() if child._kind_id in _RECORDS]
            record = inner[0] if inner else named.underlying_typedef_type.get_declaration()
            is_one = inner or record.spelling == named.spelling
            meaning = meaning._replace(targets=meaning.targets + (self._meaning(record).targets if is_one else ()))
        self._add(kind, cursor, named.spelling, meaning)

    def _expansion(self, cursor: Cursor) -> None:
        place, macro = self._place(cursor), cursor.referenced
        if place and macro is not None and _OPENS.match(self._line(place), place.column - 1 + len(cursor.spelling)):
            # It replaces whatever the expansion put at the same place.
            self._sites.pop(("call", place), None)
            self._macro_calls.add(place)
            self._add("call", cursor, cursor.spelling, _Meaning(self._target(macro)))
        elif place and macro is not None and self._is_constant(place, macro):
            self._add("read", cursor, cursor.spelling, _Meaning(self._target(macro)))

    def _is_constant(self, use: _Place, macro: Cursor) -> bool:
        """Whether a macro stands for one number, character or string, and is used outside a directive."""
        defined = self._place(macro)
        text = self._line(defined)[defined.column - 1 + len(macro.spelling) :] if defined else b""
        return bool(_LITERAL.match(text)) and not self._line(use).lstrip().startswith(b"#")

    def _constructions(self, cursor: Cursor, children: list[Cursor]) -> list[Cursor]:
        """A constructor's site is the class's name. Returns the children that are still to be walked."""
        kind, pairs = cursor._kind_id, []
        if _is_construction(cursor):
            pairs.append((cursor, children))
        for number, child in enumerate(children if kind != _CALL else ()):
            while child._kind_id == _UNEXPOSED and (inner := next(child.get_children(), None)):
                child = inner
            # In `T(T(1))` the outer name runs nothing.
            is_own = _is_construction(child) and not _naming(list(child.get_children()), child.referenced.spelling)
            if is_own and (kind != _VARIABLE or self._is_declared_call(cursor, child)):
                pairs.append((child, children[max(0, number - 1) if kind == _CONSTRUCTOR else 0 : number]))
        for call, before in pairs:
            made = call.referenced
            if name := _naming(before, made.spelling.partition("<")[0]):
                self._add("call", name, name.referenced.spelling, self._meaning(made))
                children = [child for child in children if child is not name or kind == _VARIABLE]
        return children

    def _is_declared_call(self, variable: Cursor, call: Cursor) -> bool:
        """`T name(...)` with a constructor that is written somewhere, and not `T name = ...`."""
        place, made = self._place(variable), call.referenced
        after = self._line(place)[place.column - 1 + len(variable.spelling) :].lstrip() if place else b"="
        return after[:1] not in (b"=", b":", b"[") and self._place(made) != self._place(made.semantic_parent)

    def _meaning(self, named: Cursor) -> _Meaning:
        definition = named.get_definition()
        if definition is not None:
            targets = self._target(definition)
            if _pattern(definition) and named._kind_id in _RECORDS:
                targets += self._target(_pattern(definition).get_definition() or definition)
            return _Meaning(targets, (), bool(targets))
        keys = tuple(each.get_usr() for each in (named, _pattern(named)) if each is not None)
        if named._kind_id == _CONSTRUCTOR and self._place(named) == self._place(named.semantic_parent):
            return self._meaning(named.semantic_parent)
        return _Meaning((), keys, self._place(named) is not None)

    def _target(self, cursor: Cursor) -> tuple[TruthTarget, ...]:
        place = self._place(cursor)
        return (TruthTarget(place.path, place.line, place.line, cursor.spelling),) if place else ()

    def _add(self, kind: str, cursor: Cursor, name: str, *meanings: _Meaning) -> None:
        """Only where the source spells the name, which it does not for what a macro or the compiler supplies."""
        if place := self._is_spelled(cursor, name):
            self._sites.setdefault((kind, place), (name.partition("<")[0], list(meanings)))

    def _is_spelled(self, cursor: Cursor, name: str) -> _Place | None:
        place = self._place(cursor)
        word = place and _WORD.match(self._line(place), place.column - 1)
        return place if word and word[0].decode("utf-8", "replace") == name.partition("<")[0] else None

    def _place(self, cursor: Cursor) -> _Place | None:
        """Where a cursor stands in the project. For a macro's argument that is where it is written."""
        file, line, column = cindex.c_object_p(), ctypes.c_uint(), ctypes.c_uint()
        pointers = map(ctypes.byref, (file, line, column))
        self._library.clang_getFileLocation(cursor.location, *pointers, None)
        if not file:
            return None
        address = bytes(file)
        if address not in self._relative:
            relative = os.path.relpath(os.path.realpath(cindex.File(file).name), os.path.realpath(self._root))
            self._relative[address] = relative if relative in self._paths else None
        path = self._relative[address]
        return _Place(path, line.value, column.value) if path else None

    def _line(self, place: _Place) -> bytes:
        if place.path not in self._lines:
            try:
                self._lines[place.path] = read_source(self._root, place.path).data.split(b"\n")
            except UnreadableError:
                self._lines[place.path] = []
        return b"".join(self._lines[place.path][place.line - 1 : place.line])


def _is_shared(variable: Cursor) -> bool:
    """Whether a cursor is a variable outside any function."""
    return bool(variable._kind_id == _VARIABLE and variable.semantic_parent._kind_id not in _FUNCTIONS)


def _is_construction(cursor: Cursor) -> bool:
    return cursor._kind_id == _CALL and cursor.referenced is not None and cursor.referenced._kind_id == _CONSTRUCTOR


def _has_known_bases(method: Cursor) -> bool:
    """Asked where clang finds nothing overridden, as it does with a template's bases and after an error."""
    is_marked = any(child._kind_id == _OVERRIDE for child in method.get_children())
    return not is_marked and method.lexical_parent._kind_id != _CLASS_TEMPLATE


def _pattern(cursor: Cursor) -> Cursor:
    """The template that a cursor was made from, or None."""
    return cindex.conf.lib.clang_getSpecializedCursorTemplate(cursor)


def _class_name(base: Cursor) -> str:
    return str(base.type.spelling).partition("<")[0].rpartition("::")[2]


def _naming(cursors: list[Cursor], name: str) -> Cursor:
    """The last of these that names a class, directly or through an alias, or None."""
    for cursor in reversed(cursors):
        named = cursor.referenced if cursor._kind_id in (_TYPE_REF, _TEMPLATE_REF) else None
        if named is not None and name in (named.spelling, named.type.get_canonical().get_declaration().spelling):
            return cursor
    return None
