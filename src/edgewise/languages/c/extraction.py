"""One C or C++ file to its facts."""

import posixpath
import re
from collections.abc import Iterator

from edgewise.languages.c import registers, shapes
from edgewise.languages.c.bodies import Bodies
from edgewise.languages.c.collection import Collection
from edgewise.languages.c.conditions import is_foreign
from edgewise.languages.c.declarations import Declarations
from edgewise.languages.c.library import is_standard_name
from edgewise.languages.c.macros import Macros
from edgewise.languages.c.preprocessing import Text
from edgewise.languages.c.scanning import Scanner
from edgewise.languages.c.shapes import Body, Interface, Mention, Passage, Slot
from edgewise.languages.c.skeleton import Skeleton
from edgewise.languages.c.stores import Stores
from edgewise.languages.c.symbols import Around
from edgewise.languages.c.typenames import Reader
from edgewise.syntax.facts import Definitions, Facts
from edgewise.syntax.parsing import parse
from edgewise.workspace.source import Source

_CPP_SIGNS = re.compile(
    r"\n[ \t]*+(?:namespace\b[\w\s:]*+[{=]|template\s*+<|class\s[\w\s]++[:{;]|using\s++\w++\s*+[\w=:]|virtual\s"
    r"|(?:public|private|protected):|enum\s++class\b|constexpr\s)|::(?<=\w::)[A-Za-z_~]|&(?<=\w&) \w++[,)]"
    r"|\nstruct \w++ ?: ?\w"
)
_IS_TEST = re.compile(r"(?:^|/)(?:tests?|unittests?)/|(?:^|/)test[-_][^/]*$|[-_](?:unit)?tests?\.\w+$|Tests?\.\w+$")
# Assembler and the export lists of Windows also end in `.inc` and `.def`.
_OTHER_LANGUAGE = re.compile(
    r"^\s*(?:[.%](?:macro|define|equ|set|section|text|globl)\b|EXPORTS\b|LIBRARY\b|; )", re.MULTILINE
)

_StoresByKey = dict[str, dict[tuple[Slot, Slot], None]]


def extract(source: Source) -> Facts[Interface, Body]:
    is_foreign_list = shapes.ending_of(source.path) in shapes.LIST_ENDINGS and _OTHER_LANGUAGE.search(source.text)
    text, is_plain_c = Text("" if is_foreign_list else source.text), shapes.is_plain_c(source.path)
    if is_plain_c is not None:
        return _extract(source, text, cpp=not is_plain_c)[0]
    if not _CPP_SIGNS.search("\n" + text.code) and all("." in name for name, _ in text.includes):
        facts, has_methods = _extract(source, text, cpp=False)
        if not has_methods:
            return facts
    return _extract(source, text, cpp=True)[0]


def _extract(source: Source, text: Text, cpp: bool) -> tuple[Facts[Interface, Body], bool]:
    """Also returns whether any struct has methods, which shows a header to be C++."""
    path, skeleton = source.path, Skeleton(text.code, cpp)
    definitions = Definitions(path, posixpath.basename(path), source.line_count, "::")
    found = Collection(path, text, skeleton, definitions, cpp)
    root = parse("cpp" if cpp else "c", skeleton.data)
    bodies = Bodies(found)
    for piece in Declarations(found, Reader(text.original)).read(root.named_children, Around(definitions.module)):
        bodies.read(piece)
    passages, stores = _scan(found)
    macros = Macros(found)
    macros.read()
    tested = [Mention(shapes.TESTED, name, *text.position(offset)) for name, offset in text.tested]
    passages += [*macros.passages, Passage(path, tested, {})]
    definitions.all[1:] = sorted(definitions.all[1:], key=lambda symbol: (symbol.line, symbol.column))
    _mark(found)
    includes = [(name, tuple(filter(is_foreign, text.guard(at)))) for name, at in text.includes]
    body = Body(
        cpp,
        [(name, *text.position(offset)) for name, offset in text.includes],
        [(text.line(offset), guard) for offset, guard in text.guards],
        macros.lines,
        found.functions,
        [
            (each.name, each.id)
            for each in found.undocumented
            if not each.flags & shapes.INTERNAL or each.name in found.docs
        ],
        passages,
        bodies.contexts,
        bodies.steps,
    )
    facts = Facts(
        definitions.all,
        Interface(includes, found.usings, found.private, registers.packed(macros.registers)),
        body,
        _postings(found, stores) | shapes.REGISTER_TABLES.entries({"": True} if macros.registers else {}),
        _hidden_bodies(found),
        skeleton.error_offset and text.line(skeleton.error_offset),
        "cpp" if cpp else "c",
    )
    return facts, found.has_methods


def _scan(found: Collection) -> tuple[list[Passage], _StoresByKey]:
    passages: list[Passage] = []
    by_key: _StoresByKey = {}
    code = found.text.words
    for start, end, source in _stretches(found.spans, len(code), found.path):
        if start == end or code[start:end].isspace():
            continue
        scanner = Scanner(found, code, start, end)
        passage = scanner.passage(source)
        stores = Stores(found, scanner, source)
        for place, value in stores.stores():
            if place.kind != "parameter" or not is_standard_name(place.name):
                by_key.setdefault(place.key, {})[place, value] = None
        passage.calls = list(stores.calls())
        if found.cpp:
            passage = _left_over(passage, scanner, found)
        if passage.mentions or passage.calls:
            passages.append(passage)
    return passages, by_key


def _left_over(passage: Passage, scanner: Scanner, found: Collection) -> Passage:
    """Of C++, the steps hold all that could be parsed."""
    kept = []
    for number, mention in enumerate(passage.mentions):
        if scanner.offsets.get(number) in found.parsed:
            continue
        if mention.form == shapes.WORD and not (passage.source == found.path and number in passage.handed):
            mention.form = shapes.LEFT_OVER
        if mention.form in (shapes.CALL, shapes.MEMBER_CALL, shapes.WORD, shapes.FIELD, shapes.LEFT_OVER):
            mention.receiver = None
            kept.append(mention)
    return Passage(passage.source, kept, {}, calls=passage.calls)


def _postings(found: Collection, stores: _StoresByKey) -> dict[str, object]:
    included = [posixpath.basename(name[1:]) for name, _ in found.text.includes]
    return {
        **shapes.FILES.entries({posixpath.basename(found.path): True}),
        **shapes.INCLUDERS.entries({name: True for name in included if shapes.ending_of(name) in shapes.LIST_ENDINGS}),
        **shapes.ENTRIES.entries(found.public),
        **shapes.DOCS.entries(found.docs),
        **shapes.FIELDS.entries(found.fields),
        **shapes.ALIASES.entries(found.aliases),
        **shapes.STORES.entries({key: list(distinct) for key, distinct in stores.items()}),
    }


def _stretches(spans: list[tuple[int, int, str]], length: int, module: str) -> Iterator[tuple[int, int, str]]:
    """The text cut into stretches, each with its innermost symbol."""
    around, position = [(length, module)], 0
    for start, end, owner in [*sorted(spans, key=lambda span: (span[0], -span[1])), (length, length, module)]:
        while len(around) > 1 and around[-1][0] <= start:
            until, inner = around.pop()
            yield position, max(position, until), inner
            position = max(position, until)
        yield position, max(position, start), around[-1][1]
        position = max(position, start)
        around.append((end, owner))


def _mark(found: Collection) -> None:
    symbols = found.definitions.all
    if _IS_TEST.search(found.path):
        symbols[0].traits = ("test",)
    elif found.is_header and "/include/" in f"/{found.path}":
        for symbol in symbols[1:]:
            symbol.traits += () if {"exported", "local"} & set(symbol.traits) else ("exported",)


def _hidden_bodies(found: Collection) -> list[tuple[int, int]]:
    """A C function's body says nothing of other files. In C++ one may give a type, through `auto`."""
    text = found.text
    if not text.original.isascii() or (found.cpp and "auto" in text.code):
        return []
    return [
        (start, end)
        for start, end in found.skeleton.blocks.items()
        if text.code[max(0, start - 40) : start].rstrip().endswith(")") and "#" not in text.clean[start:end]
    ]
