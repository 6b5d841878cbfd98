"""A SCIP index, written one document at a time. The numbers are those of the fields and enums in scip.proto."""

import hashlib
import re
from collections import defaultdict
from itertools import groupby
from typing import BinaryIO

from edgewise.model import Edge, Symbol
from edgewise.query.naming import last_name
from edgewise.query.reader import Reader
from edgewise.version import __version__

_KINDS = {
    "class": (7, "#"),
    "constant": (8, "."),
    "enum": (11, "#"),
    "field": (15, "."),
    "function": (17, "()."),
    "interface": (21, "#"),
    "macro": (25, "!"),
    "method": (26, "()."),
    "module": (29, "/"),
    "type": (54, "#"),
    "variable": (61, "."),
}
_LANGUAGES = {
    "bash": "ShellScript",
    "cpp": "CPP",
    "csharp": "CSharp",
    "fsharp": "FSharp",
    "javascript": "JavaScript",
    "objc": "Objective_C",
    "ocaml": "OCaml",
    "php": "PHP",
    "powershell": "PowerShell",
    "typescript": "TypeScript",
}
_DEFINITION = 1
_ROLES = {"import": 2, "write": 4, "read": 8}
_UTF8_TEXT, _CODE_POINT_COLUMNS = 1, 3


def write_scip(reader: Reader, stream: BinaryIO, least: float, repository: str) -> None:
    symbols = reader.symbols("true")
    names = _Names(symbols, repository)
    files = {path: list(own) for path, own in groupby(symbols, lambda symbol: symbol.path)}
    relationships: dict[str, dict[str, bytes]] = defaultdict(dict)
    for edge in reader.edges("kind IN ('inherits', 'implements', 'overrides') AND confidence >= ?", least):
        if target := names.of_target(edge):
            relationships[edge.source][target] = _message((1, target), (2, edge.kind == "overrides"), (3, True))

    def write_document(path: str, edges: list[Edge]) -> None:
        own = files.pop(path)
        language = _LANGUAGES.get(own[0].language, own[0].language.capitalize())
        # One occurrence for a place and a symbol, with all its roles.
        roles: dict[tuple[bytes, str], int] = defaultdict(int)
        for edge in edges:
            # An override is a relationship, and what may run by dispatch follows from those.
            is_occurrence = edge.confidence >= least and edge.kind not in ("dispatch", "overrides")
            if is_occurrence and (target := names.of_target(edge)):
                roles[_range(edge.line, edge.column, len(edge.name)), target] |= _ROLES.get(edge.kind, 0)
        occurrences = [_definition(symbol, names.of[symbol.id], roles) for symbol in own]
        occurrences += [_message((1, place), (2, target), (3, role)) for (place, target), role in roles.items()]
        described = [
            _message(
                (1, names.of[symbol.id]),
                (3, symbol.doc),
                *((4, relationship) for relationship in relationships.get(symbol.id, {}).values()),
                (5, _KINDS.get(symbol.kind, (0,))[0]),
                (6, symbol.name),
                (7, symbol.signature and _message((4, language), (5, symbol.signature))),
            )
            for symbol in own
        ]
        parts = *((2, each) for each in dict.fromkeys(occurrences)), *((3, each) for each in described)
        stream.write(_message((2, _message((1, path), *parts, (4, language), (6, _CODE_POINT_COLUMNS)))))

    tool = _message((1, "edgewise"), (2, __version__))
    stream.write(_message((1, _message((2, tool), (3, reader.root.as_uri()), (4, _UTF8_TEXT)))))
    for path, edges in groupby(reader.all_edges(), lambda edge: edge.path):
        write_document(path, list(edges))
    for path in list(files):
        write_document(path, [])
    for name, spelling in sorted(names.external.items()):
        stream.write(
            _message((3, _message((1, name), (3, f"`{spelling}`, outside the project"), (6, last_name(spelling)))))
        )


class _Names:
    """SCIP's name for each symbol: the repository as the package, then the file, then the parts of the id.

    `external` gathers the names that were given to what lies outside, each with its dotted name.
    """

    def __init__(self, symbols: list[Symbol], repository: str) -> None:
        package = f"edgewise . {repository.replace(' ', '  ')} . "
        self.of: dict[str, str] = {}
        self.external: dict[str, str] = {}
        taken = set()
        for symbol in sorted(symbols, key=lambda symbol: len(symbol.id)):
            name = package + "".join(f"{_escaped(part)}/" for part in symbol.path.split("/"))
            if symbol.id != symbol.path:
                nested = symbol.parent in self.of and symbol.id.startswith(f"{symbol.parent}.")
                rest = symbol.id[len(symbol.parent or "") + 1 :] if nested else symbol.id.partition("::")[2]
                name = (self.of[symbol.parent or ""] if nested else name) + _descriptors(symbol, rest)
            self.of[symbol.id] = name if name not in taken else f"{name}{_digest(symbol.id)}:"
            taken.add(name)

    def of_target(self, edge: Edge) -> str | None:
        if edge.outcome == "external" and edge.target:
            name = "edgewise . . . " + "".join(f"{_escaped(part)}." for part in edge.target.split("."))
            self.external[name] = edge.target
            return name
        return self.of.get(edge.target or "") if edge.target_path else None


def _descriptors(symbol: Symbol, rest: str) -> str:
    """`rest` is the end of an id: any owners, the name, and what tells it from others of that name."""
    parts = re.fullmatch(rf"((?:[^(]*\.)?){re.escape(symbol.name)}([(#].*)?", rest, re.DOTALL)
    owners, distinction = (parts[1], parts[2] or "") if parts else ("", rest)
    suffix = _KINDS.get(symbol.kind, (0, "."))[1]
    if suffix == "()." and distinction:
        own = f"{_escaped(symbol.name)}({_digest(distinction)})."
    else:
        own = _escaped(symbol.name + distinction) + suffix
    return "".join(f"{_escaped(owner)}#" for owner in owners.split(".") if owner) + own


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:8]


def _escaped(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_+$-]+", name) else f"`{(name or ' ').replace('`', '``')}`"


def _definition(symbol: Symbol, name: str, roles: dict[tuple[bytes, str], int]) -> bytes:
    """A field may be defined by a write, whose role is then taken out of `roles`."""
    place = _range(symbol.line, symbol.column, 0 if symbol.id == symbol.path else len(symbol.name))
    enclosing = b"".join(map(_varint, (symbol.line - 1, 0, symbol.end_line, 0)))
    return _message((1, place), (2, name), (3, _DEFINITION | roles.pop((place, name), 0)), (7, enclosing))


def _range(line: int, column: int, length: int) -> bytes:
    return b"".join(map(_varint, (line - 1, column - 1, column - 1 + length)))


def _message(*fields: tuple[int, int | str | bytes | None]) -> bytes:
    """Protocol Buffers' encoding, of which SCIP needs only integers and byte strings."""
    parts = []
    for number, value in fields:
        if value and isinstance(value, int):
            parts += [_varint(number << 3), _varint(value)]
        elif value and not isinstance(value, int):
            data = value.encode("utf-8", "replace") if isinstance(value, str) else value
            parts += [_varint(number << 3 | 2), _varint(len(data)), data]
    return b"".join(parts)


def _varint(value: int) -> bytes:
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + _varint(value >> 7)
