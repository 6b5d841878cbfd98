"""One C or C++ file to its facts."""

import posixpath
import re
from collections.abc import Iterator

from edgewise.languages.c import shapes
from edgewise.languages.c.bodies import Bodies
from edgewise.languages.c.collection import Collection
from edgewise.languages.c.conditions import is_foreign
from edgewise.languages.c.declarations import Around, Declarations
from edgewise.languages.c.preprocessing import Macro, Text
from edgewise.languages.c.scanning import scan
from edgewise.languages.c.shapes import Body, Entry, EntryKind, Interface, Passage
from edgewise.languages.c.skeleton import Skeleton
from edgewise.languages.c.typenames import Reader
from edgewise.syntax.facts import Definitions, Facts, Parameter
from edgewise.syntax.parsing import one_line, parse
from edgewise.workspace.source import Source

_CPP_SIGNS = re.compile(
    r"\n[ \t]*+(?:namespace\b[\w\s:]*+[{=]|template\s*+<|class\s[\w\s]++[:{;]|using\s++\w++\s*+[\w=:]|virtual\s"
    r"|(?:public|private|protected):|enum\s++class\b|constexpr\s)|::(?<=\w::)[A-Za-z_~]|&(?<=\w&) \w++[,)]"
)
_IS_TEST = re.compile(r"(?:^|/)(?:tests?|unittests?)/|(?:^|/)test[-_][^/]*$|[-_](?:unit)?tests?\.\w+$|Tests?\.\w+$")
_STANDS_FOR_CODE = re.compile(
    r"^(?!\s*+__(?:attribute|declspec))(?s:.*?)\b[A-Za-z_]\w*+\s*+\(|^[\s(&]*+[A-Za-z_:][\w:]*+[\s)]*+$"
)
_NAMESPACE = re.compile(r"\bnamespace\s++(?!std\b)([\w:]++)[\s\\]*+\{")
_WORD = re.compile(r"\w+")
_LONGEST_SETTING = 80


def extract(source: Source) -> Facts[Interface, Body]:
    text = Text(source.text)
    if not source.path.endswith(".h"):
        return _extract(source, text, not source.path.endswith(".c"))[0]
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
    passages = []
    for stretch in _stretches(found.spans, len(text.words), path):
        passage = scan(text, text.words, stretch, cpp=cpp, passed=found.named)
        if cpp:
            # The steps hold all that could be parsed.
            handed = passage.handed if passage.source == path else {}
            calls = (shapes.CALL, shapes.MEMBER_CALL)
            kept = [each for number, each in enumerate(passage.mentions) if each[0] in calls or number in handed]
            passage = Passage(passage.source, kept, {})
        if passage.mentions:
            passages.append(passage)
    macros: dict[str, list[tuple[int, str | None]]] = {}
    for macro in text.macros:
        identifier = _add_macro(macro, found, passages) if macro.start >= 0 else None
        if identifier != "":
            macros.setdefault(macro.name, []).append((text.line(macro.offset), identifier))
    definitions.all[1:] = sorted(definitions.all[1:], key=lambda symbol: (symbol.line, symbol.column))
    _mark(found)
    includes = [(name, *text.position(offset)) for name, offset in text.includes]
    guards = [(text.line(offset), guard) for offset, guard in text.guards]
    undocumented = [
        (entry.name, entry.id)
        for entry in found.undocumented
        if not entry.flags & shapes.INTERNAL or shapes.doc_key(entry.name) in found.docs
    ]
    facts = Facts(
        definitions.all,
        Interface(
            [(name, tuple(filter(is_foreign, text.guard(at)))) for name, at in text.includes],
            found.usings,
            found.private,
        ),
        Body(cpp, includes, guards, macros, found.functions, undocumented, passages, bodies.contexts, bodies.steps),
        {shapes.file_key(path): 0, **found.public, **found.docs},
        _hidden_bodies(found),
        skeleton.error_offset and text.line(skeleton.error_offset),
        "cpp" if cpp else "c",
    )
    return facts, found.has_methods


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


def _add_macro(macro: Macro, found: Collection, passages: list[Passage]) -> str:
    """Returns the id, or an empty one for a macro that is only a value."""
    text = found.text
    replacement = text.clean[macro.start : macro.end].strip()
    is_code = macro.parameters is not None or (not replacement[:1].isdigit() and _STANDS_FOR_CODE.match(replacement))
    line, column = text.position(macro.offset)
    span = line, text.line(macro.end)
    symbol = found.definitions.add(
        macro.name, "macro" if is_code else "constant", (line, column), span, found.definitions.module
    )
    symbol.signature = one_line(
        "#define " + text.original[macro.offset : macro.start if macro.parameters else macro.end]
    )
    # Tables of registers run to millions of lines, and no condition looks at them.
    if replacement.startswith(("0x", "(0x")) and not is_code:
        return ""
    symbol.doc = text.doc(line)
    guard = text.guard(macro.offset)
    # Such as `BIT(3)`: a use of it runs nothing.
    is_flag = replacement.isupper() and "(" in replacement and replacement[-2:-1].isdigit()
    kind: EntryKind = "macro" if macro.parameters else "word-macro" if is_code and not is_flag else "setting"
    entry = Entry(kind, macro.name, symbol.id, found.path, guard=guard)
    entry.flags = shapes.FALLBACK * any(f"predefined({macro.name})" in clause for clause in guard)
    entry.value = replacement if len(replacement) <= _LONGEST_SETTING and not macro.parameters else ""
    found.enter(entry)
    if "namespace" in replacement and "}" not in replacement:
        _open_namespaces(_NAMESPACE.findall(replacement), found)
    if not is_code:
        return ""
    names = _WORD.findall(macro.parameters or "")
    if macro.parameters:
        rest = (Parameter("...", "rest"),) if "..." in macro.parameters else ()
        # `MACRO()` passes one empty argument.
        optional = len(names) == 1 or bool(rest)
        symbol.parameters = (*(Parameter(name, optional=optional) for name in names), *rest)
    passage = scan(text, text.clean, (macro.start, macro.end, symbol.id), cpp=found.cpp, passed=(), given=names)
    uses = [
        (names.index(name), *passage.handed.get(number, ("", 0)))
        for number, (form, name, *_) in enumerate(passage.mentions)
        if form in (shapes.PARAMETER, shapes.LOCAL_CALL) and name in names
    ]
    entry.passes, passage.in_macro = tuple(dict.fromkeys(uses)), True
    passages += [passage] if passage.mentions else []
    return symbol.id


def _open_namespaces(spellings: list[str], found: Collection) -> None:
    """What stands after a macro that opens namespaces is read as global. So they and the global one see each other."""
    scope: shapes.Scope = ()
    named = shapes.GLOBAL
    for name in _WORD.findall(" ".join(spellings)):
        found.public.setdefault(name, []).append(Entry("namespace", name, "", found.path, scope=scope))
        scope, named = (*scope, name), shapes.Type(name, owner=named)
        found.usings += [(scope, shapes.GLOBAL), ((), named)]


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
