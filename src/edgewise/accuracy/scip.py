"""Truth from a SCIP index.

SCIP says what each name means, but not how it is used. So a site takes its kind from the graph, and a function's name
before a parenthesis is a call even where the graph has no site.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
from google.protobuf.message import DecodeError

from edgewise.accuracy.claims import Claims
from edgewise.accuracy.oracles.base import Truth, TruthSite, TruthTarget
from edgewise.accuracy.sources import Sources
from edgewise.accuracy.truth import checked_against
from edgewise.errors import EdgewiseError

# The fields that are read, by number. `*` marks a repeated one.
_MESSAGES = {
    "Index": {1: "Metadata metadata", 2: "*Document documents"},
    "Metadata": {2: "Tool tool"},
    "Tool": {1: "string name", 2: "string version"},
    "Document": {1: "string path", 2: "*Occurrence occurrences", 3: "*Information symbols", 6: "int32 encoding"},
    "Occurrence": {1: "*int32 range", 2: "string symbol", 3: "int32 roles", 8: "Range line_range"},
    "Range": {1: "int32 line", 2: "int32 start", 3: "int32 end"},
    "Information": {1: "string symbol", 4: "*Relationship relationships"},
    "Relationship": {1: "string symbol", 3: "bool is_implementation"},
}
_DEFINITION, _FORWARD_DEFINITION = 0x1, 0x40
_UNITS = {1: ("utf-8", 1), 3: ("utf-32-le", 4)}
_UTF16 = "utf-16-le", 2
_FUNCTION_OR_TYPE = re.compile(r"(?:`([^`]+)`|([\w$+-]+))(?:\([^()]*\)\.|#|!)$")
_CONSTRUCTOR = re.compile(r"(.*#)(?:`<constructor>`|`<init>`|`\.ctor`|__init__)\([^()]*\)\.")
_USES = ("call", "type_ref", "inherits", "implements")


class _Occurrence(NamedTuple):
    path: str
    line: int
    column: int
    text: str
    symbol: str
    roles: int


def _parse(file: Path, data: bytes) -> Any:
    try:
        index = _index_type().FromString(data)
    except (DecodeError, UnicodeError):
        index = None
    if index is None or not index.documents:
        raise EdgewiseError(f"{file} is neither JSON lines nor a SCIP index with documents")
    return index


def scip_truth(file: Path, data: bytes, sources: Sources, claims: Claims) -> Truth:
    index = _parse(file, data)
    oracle = f"{index.metadata.tool.name} {index.metadata.tool.version}".strip() or file.name
    documents = [document for document in index.documents if not document.path.startswith(("../", "/"))]
    occurrences = [each for document in documents for each in _occurrences(document, sources)]
    functions = {
        (path, *place)
        for path, defined in claims.definitions.items()
        for each in defined
        if each.kind in ("function", "method")
        for place in ((each.line, each.column), *each.also)
    }
    # Some indexers mark only a function's first overload or accessor as its definition.
    defining = dict.fromkeys(each for each in occurrences if each.roles & _DEFINITION or each[:3] in functions)
    # Only a definition is sure to be spelled like its symbol, so those show whether the sources are the same.
    named = ((each, _FUNCTION_OR_TYPE.search(each.symbol)) for each in defining if each.roles & _DEFINITION)
    landmarks = [TruthSite("call", *each[:3], match[2], ()) for each, match in named if match and match[2]]
    warnings = checked_against(sources, Truth(oracle, landmarks), file).warnings

    definitions: dict[str, list[TruthTarget]] = defaultdict(list)
    for each in defining:
        definitions[each.symbol].append(TruthTarget(each.path, each.line, each.line, each.text))
    kinds = {(c.path, c.line, c.column): c.kind for c in claims.layers[1] if c.kind in _USES}
    callables = {each.symbol for each in defining if each[:3] in functions}
    sites: dict[tuple[str, str, int, int, str], list[TruthTarget]] = {}
    for each in occurrences:
        if each in defining or each.roles & _FORWARD_DEFINITION:
            continue
        after = sources.line(each.path, each.line)[each.column - 1 + len(each.text) :]
        kind = kinds.get(each[:3]) or ("call" if each.symbol.endswith(").") and after.startswith("(") else None)
        owner = _CONSTRUCTOR.fullmatch(each.symbol)
        targets = [*definitions.get(each.symbol, ()), *(definitions.get(owner[1], ()) if owner else ())]
        # Any other name is a variable's, unless it is a nested function or a constant that is one.
        is_value = not _FUNCTION_OR_TYPE.search(each.symbol) and each.symbol not in callables
        if kind and not (is_value and (targets or each.symbol.startswith("local "))):
            sites.setdefault((kind, *each[:4]), []).extend(targets)
    above = {
        information.symbol: [each.symbol for each in information.relationships if each.is_implementation]
        for document in documents
        for information in document.symbols
    }
    for each in defining:
        if each.symbol.endswith(").") and above.get(each.symbol):
            sites["overrides", *each[:4]] = [t for name in above[each.symbol] for t in definitions.get(name, ())]
    found = [TruthSite(*place, tuple(dict.fromkeys(targets))) for place, targets in sites.items()]
    return Truth(oracle, found, warnings=warnings)


def _occurrences(document: Any, sources: Sources) -> Iterator[_Occurrence]:
    """Those within one line, as names are. A local symbol is made unique by its file."""
    encoding, width = _UNITS.get(document.encoding, _UTF16)
    for each in document.occurrences:
        span = list(each.range) or [each.line_range.line, each.line_range.start, each.line_range.end]
        if len(span) == 4 and span[0] == span[2]:
            del span[2]
        if len(span) == 3 and each.symbol and 0 <= span[1] < span[2]:
            units = sources.line(document.path, span[0] + 1).encode(encoding, "replace")
            before, text = units[: span[1] * width], units[span[1] * width : span[2] * width]
            column = len(before.decode(encoding, "ignore")) + 1
            symbol = f"{each.symbol} {document.path}" if each.symbol.startswith("local ") else each.symbol
            yield _Occurrence(document.path, span[0] + 1, column, text.decode(encoding, "ignore"), symbol, each.roles)


def _index_type() -> Any:
    field_type = descriptor_pb2.FieldDescriptorProto
    schema = descriptor_pb2.FileDescriptorProto(name="truth.proto", syntax="proto3")
    for name, fields in _MESSAGES.items():
        message = schema.message_type.add(name=name)
        for number, declaration in fields.items():
            kind, field_name = declaration.lstrip("*").split()
            label = field_type.LABEL_REPEATED if declaration.startswith("*") else field_type.LABEL_OPTIONAL
            field = message.field.add(name=field_name, number=number, label=label)
            if kind in _MESSAGES:
                field.type, field.type_name = field_type.TYPE_MESSAGE, f".{kind}"
            else:
                field.type = field_type.Type.Value(f"TYPE_{kind.upper()}")
    pool = descriptor_pool.DescriptorPool()
    pool.Add(schema)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName("Index"))
