"""The text of a docstring."""

import re

from tree_sitter import Node

from edgewise.syntax.parsing import text

_ESCAPES = {"\n": "", "\\": "\\", '"': '"', "'": "'", "n": "\n", "t": "\t"}


def docstring(block: Node | None) -> str | None:
    first = block.named_child(0) if block and block.named_child_count else None
    while first and first.is_extra:
        first = first.next_named_sibling
    if first is None or first.type != "string" or (opening := text(first.child(0)).lower()).strip("ru\"'"):
        return None
    content = text(first)[len(opening) : -len(opening.lstrip("ru"))]
    if "\\" in content and "r" not in opening:
        content = re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[0]), content, flags=re.DOTALL)
    return _dedented(content) or None


def _dedented(doc: str) -> str:
    first, *rest = doc.expandtabs().split("\n")
    margin = min((len(line) - len(line.lstrip()) for line in rest if line.strip()), default=0)
    return "\n".join([first, *(line[margin:] for line in rest)]).strip()
