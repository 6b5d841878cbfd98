"""Makes a symbol and an entry of each `#define`."""

import re
from collections.abc import Iterator

from edgewise.languages.c import shapes
from edgewise.languages.c.collection import Collection
from edgewise.languages.c.declarations import Declarations
from edgewise.languages.c.preprocessing import Macro
from edgewise.languages.c.scanning import Scanner
from edgewise.languages.c.shapes import Entry, EntryKind, Passage, Slot, Type
from edgewise.languages.c.skeleton import PRIMITIVES, QUALIFIERS
from edgewise.languages.c.stores import Stores
from edgewise.languages.c.typenames import Reader
from edgewise.syntax.facts import Definition, Parameter
from edgewise.syntax.parsing import one_line, parse

_STANDS_FOR_CODE = re.compile(
    r"^(?!\s*+__(?:attribute|declspec))(?s:.*?)\b[A-Za-z_]\w*+\s*+\(|^[\s(&]*+[A-Za-z_:][\w:]*+[\s)]*+$"
)
_DECLARES_FIELDS = re.compile(r"(?!do\b|return\b|goto\b|if\b|else\b|static\b|extern\b|typedef\b)\w++[\s\\*;][^=]*+")
_LONE_WORD = re.compile(r"(?<=[;{\n])[ \t]*+([A-Za-z_]\w*+)[ \t]*+(?:;|(?=\n)(?<=[A-Z ]))")
_NAMESPACE = re.compile(r"\bnamespace\s++(?!std\b)([\w:]++)[\s\\]*+\{")
_HAS_NAME = re.compile(r"\b[A-Za-z_]")
_WORD = re.compile(r"\w+")
_LONGEST_SETTING = 80
_MOST_REGISTERS = 1000
_BEFORE_FIELDS = "struct{"


class Macros:
    """`lines` holds each `#define` of code, and each `#undef` (None), by name.

    Tables of registers run to millions of lines. Their constants get no entry, and only their names are kept.
    """

    def __init__(self, found: Collection) -> None:
        self.lines: dict[str, list[tuple[int, str | None]]] = {}
        self.passages: list[Passage] = []
        self.registers: list[str] = []
        self._found, self._text = found, found.text
        self._is_table = len(found.text.macros) > _MOST_REGISTERS

    def read(self) -> None:
        for macro in self._text.macros:
            identifier = self._define(macro) if macro.start >= 0 else None
            if identifier != "":
                self.lines.setdefault(macro.name, []).append((self._text.line(macro.offset), identifier))

    def _define(self, macro: Macro) -> str:
        """Returns the id, or an empty one for a macro that is only a value."""
        text, definitions = self._text, self._found.definitions
        replacement = text.clean[macro.start : macro.end].strip()
        is_code = macro.parameters is not None or (
            not replacement[:1].isdigit() and bool(_STANDS_FOR_CODE.match(replacement))
        )
        line, column = text.position(macro.offset)
        span = line, text.line(macro.end)
        symbol = definitions.add(
            macro.name, "macro" if is_code else "constant", (line, column), span, definitions.module
        )
        symbol.signature = one_line(
            "#define " + text.original[macro.offset : macro.start if macro.parameters else macro.end]
        )
        if self._is_table and not is_code and replacement.startswith(("0x", "(0x")):
            self.registers.append(macro.name)
            return ""
        symbol.doc = text.doc(line)
        entry = self._entry(macro, symbol, replacement, is_code)
        self._found.enter(entry)
        if "namespace" in replacement and "}" not in replacement:
            self._open_namespaces(_NAMESPACE.findall(replacement))
        if not macro.parameters and ";" in replacement and _DECLARES_FIELDS.fullmatch(replacement.lstrip("\\ \t\n")):
            self._read_fields(macro, symbol, entry)
        if macro.parameters:
            symbol.parameters = _parameters(macro.parameters)
        if is_code or _HAS_NAME.search(replacement):
            self._read_body(macro, symbol, entry)
        return symbol.id if is_code else ""

    def _entry(self, macro: Macro, symbol: Definition, replacement: str, is_code: bool) -> Entry:
        # Such as `BIT(3)`: a use of it runs nothing.
        is_flag = replacement.isupper() and "(" in replacement and replacement[-2:-1].isdigit()
        kind: EntryKind = "macro" if macro.parameters else "word-macro" if is_code and not is_flag else "setting"
        entry = Entry(kind, macro.name, symbol.id, self._found.path, guard=self._text.guard(macro.offset))
        if any(f"predefined({macro.name})" in clause for clause in entry.guard):
            entry.flags |= shapes.FALLBACK
        first = _WORD.match(replacement)
        is_syntax = first and (first[0] in QUALIFIERS or first[0] in PRIMITIVES or first[0].startswith("__"))
        if kind == "setting" and replacement and not is_syntax and ";" not in replacement:
            entry.flags |= shapes.VALUE
        entry.value = replacement if len(replacement) <= _LONGEST_SETTING and not macro.parameters else ""
        return entry

    def _read_fields(self, macro: Macro, symbol: Definition, entry: Entry) -> None:
        """A macro such as `#define HEADER int size; int kind;` gives its fields to each struct that it stands in."""
        written = f";{self._text.clean[macro.start : macro.end]}\n".replace("\\", " ")
        code = _LONE_WORD.sub(lambda match: " " * len(match[0]), written)[1:]
        root = parse("c", f"{_BEFORE_FIELDS}{code};}};".encode())
        body = root.descendant_for_byte_range(len(_BEFORE_FIELDS) - 1, len(_BEFORE_FIELDS) + len(code) + 2)
        if body is not None and body.type == "field_declaration_list":
            reader = Reader(self._text.original, macro.start - len(_BEFORE_FIELDS))
            Declarations(self._found, reader).read_fields(body, symbol, entry)
            entry.macros = tuple(_LONE_WORD.findall(written))

    def _read_body(self, macro: Macro, symbol: Definition, entry: Entry) -> None:
        names = _WORD.findall(macro.parameters or "")
        scanner = Scanner(self._found, self._text.clean, macro.start, macro.end, names)
        passage = scanner.passage(symbol.id)
        entry.passes, passage.in_macro = _passes(passage, names), True
        if names:
            entry.calls = tuple(dict.fromkeys(each.name for each in passage.mentions if each.form == shapes.CALL))
            entry.flags |= 0 if {each.name for each in passage.mentions}.issuperset(names) else shapes.DISCARDS
        if symbol.kind == "macro":
            entry.gives = tuple(self._results(scanner, names))
        if any(mention.form != shapes.PARAMETER for mention in passage.mentions):
            self.passages.append(passage)

    def _results(self, scanner: Scanner, parameters: list[str]) -> Iterator[Slot]:
        for operand in scanner.operands.results():
            if isinstance(operand, Type) and operand.name not in parameters:
                yield Slot("field", "", owner=operand.name)
            elif isinstance(operand, int) and scanner.mentions[operand].name in parameters[-1:]:
                yield Slot("parameter", "")
            elif isinstance(operand, int):
                yield from Stores(self._found, scanner, "").slot(operand)

    def _open_namespaces(self, spellings: list[str]) -> None:
        """What stands after a macro that opens namespaces is read as global. So they and that see each other."""
        found, named = self._found, shapes.GLOBAL
        scope: shapes.Scope = ()
        for name in _WORD.findall(" ".join(spellings)):
            found.public.setdefault(name, []).append(Entry("namespace", name, "", found.path, scope=scope))
            scope, named = (*scope, name), Type(name, owner=named)
            found.usings += [(scope, shapes.GLOBAL), ((), named)]


def _passes(passage: Passage, parameters: list[str]) -> tuple[tuple[int, str, int], ...]:
    uses = []
    for number, mention in enumerate(passage.mentions):
        if mention.form == shapes.LOCAL_CALL and mention.name in parameters:
            uses.append((parameters.index(mention.name), "", 0))
        elif mention.form == shapes.PARAMETER:
            uses.append((parameters.index(mention.name), *passage.handed.get(number, ("=", mention.access))))
    is_only_read = all(use[1:] == ("=", shapes.READ) for use in uses)
    return () if is_only_read else tuple(dict.fromkeys(uses))


def _parameters(listed: str) -> tuple[Parameter, ...]:
    names, rest = _WORD.findall(listed), (Parameter("...", "rest"),) if "..." in listed else ()
    # `MACRO()` passes one empty argument.
    optional = len(names) == 1 or bool(rest)
    return (*(Parameter(name, optional=optional) for name in names), *rest)
