"""A symbol's signature, documentation and traits, from the text around it."""

import re
import textwrap

from tree_sitter import Node

from edgewise.languages.generic.captures import Capture
from edgewise.languages.generic.reading import Reading
from edgewise.syntax.facts import Definition, Trait
from edgewise.syntax.parsing import one_line
from edgewise.workspace.source import Source

_TEST_PATH = re.compile(r"(?:^|/)(?:[Tt]ests?|specs?|t)/|(?:[_.-](?:test|spec|SUITE)|Tests?|Spec|Suite)\.\w+$")
_ANNOTATION = re.compile(r"\s*(?:@(?!end|interface|implementation|protocol|property)\w|#?\[[A-Z<].*\]\s*$|-spec\b)")
_OPENING = re.compile(r"\A(?:/\*+|\(\*+|\{-\s*\|?|<#|#=|--\[=*\[|~?[sS]?\"\"\"|\")")
_CLOSING = re.compile(r"(?:\*+/|\*+\)|-\}|#>|=#|\]=*\]|\"\"\"|\")\Z")
_LINE_MARK = re.compile(r"^[ \t]*(?://[/!]*|#+'?|--+(?: [|^])?|%+|;+|![!>]*|\*(?!\S))", re.MULTILINE)
_XML_SUMMARY = re.compile(r"</?summary>")
_MOST_LINES = 200
_LONGEST_HEADER = 2000


def is_test(path: str) -> bool:
    return _TEST_PATH.search(path) is not None


def describe(definition: Definition, capture: Capture, source: Source, reading: Reading, root: Node) -> None:
    assert capture.name
    start, name_at = capture.node.start_byte, capture.name.offset
    written = capture.nodes.get("doc")
    # Annotations on lines of their own are left out of the signature.
    lines = reading.text((max(start, name_at - _LONGEST_HEADER), name_at)).split("\n")
    if "signature" in capture.nodes:
        header = reading.text(capture.nodes["signature"].byte_range)
    else:
        body = capture.nodes.get("body")
        end = min((body.start_byte if body else capture.node.end_byte), name_at + _LONGEST_HEADER)
        header = reading.text((name_at, end)).replace(reading.text(written.byte_range) if written else "", "")
        header = _without_comments(header) if body else _first_line(header)
        header = lines[-1] + header
    definition.signature = one_line(re.sub(r"(?:\s*(?:[{=:;]|->|, do:|\bwhere|\bdo))+\s*$", "", header)) or None
    doc = reading.text(written.byte_range) if written else _comments_above(definition.start_line - 1, source, root)
    if capture.properties.get("doc") == "inside":
        doc = "\n".join(reading.text(child.byte_range) for child in capture.node.children if "doc" in child.type)
    definition.doc = _plain(doc) or None
    above = source.lines[definition.start_line - 2] if definition.start_line > 1 else ""
    traits: dict[Trait, object] = {
        "constructor": capture.kind == "constructor",
        "special": capture.kind == "constructor" or "special" in capture.properties or definition.name[:2] == "__",
        "decorated": any(_ANNOTATION.match(line) for line in (above, *lines)),
        "entry": definition.name.lower() in ("main", "-main") and definition.kind in ("function", "method"),
        "exported": re.search(r"\b(?:public|pub|open|external)\b", header),
        "abstract": "abstract" in capture.properties,
        "property": "accessor" in capture.properties,
        "test": is_test(source.path),
    }
    definition.traits = (*definition.traits, *(trait for trait, holds in traits.items() if holds))


def _without_comments(header: str) -> str:
    return re.sub(r"\s(?://|#|--|%)[ #/-].*", "", header)


def _first_line(header: str) -> str:
    """Up to a brace, or to the end of the first line that leaves no parenthesis open."""
    depth = 0
    for position, character in enumerate(header):
        depth += (character == "(") - (character == ")")
        if depth <= 0 and character in "{\n":
            return _without_comments(header[:position])
    return _without_comments(header)


def _comments_above(row: int, source: Source, root: Node) -> str:
    """The comments that stand on lines of their own just above a row, past any annotations."""
    found: list[str] = []
    for _ in range(_MOST_LINES):
        row -= 1
        line = source.lines[row] if row >= 0 else ""
        if not found and _ANNOTATION.match(line):
            continue
        indent = len(line) - len(line.lstrip())
        if not line.strip() or line[indent].isalnum() or line.startswith("#!"):
            break
        node = root.descendant_for_point_range((row, indent), (row, indent + 1))
        if node and node.parent and "comment" in node.parent.type:
            node = node.parent
        if not node or not ("comment" in node.type or node.type == "haddock"):
            break
        row, column = node.start_point
        if source.lines[row][:column].strip():
            break
        found.append(source.data[node.start_byte : node.end_byte].decode("utf-8", "replace").rstrip())
    return "\n".join(reversed(found))


def _plain(doc: str) -> str:
    inner, opened = _OPENING.subn("", doc.strip())
    first, _, rest = (_CLOSING.sub("", inner) if opened else inner).partition("\n")
    if not opened or doc.startswith("/*"):
        first, rest = _LINE_MARK.sub("", first), _LINE_MARK.sub("", rest)
    return _XML_SUMMARY.sub("", f"{first.strip()}\n{textwrap.dedent(rest)}").strip()
