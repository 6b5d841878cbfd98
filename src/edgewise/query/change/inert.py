"""Which parts of a file's top level do nothing: its comments and its docstring. Imports are told apart as well.

The syntax tree says where they are, and a language's `testing.toml` names its kinds of node.
"""

import posixpath
import re
from collections.abc import Container
from functools import cache
from typing import NamedTuple

from tree_sitter import Node

from edgewise.languages.catalog import specs
from edgewise.query.conventions import Syntax, conventions
from edgewise.syntax.facts import without_spans
from edgewise.syntax.parsing import grammar, parse, text
from edgewise.workspace.source import Source

WORD = re.compile(r"[\w$]+|[./*]+")


class Code(NamedTuple):
    """A file's lines without what is inert and without its imports, and the words of its imports."""

    lines: list[str]
    imported: list[str]


def code_of(source: Source, language: str, in_functions: Container[int]) -> Code:
    """`in_functions` are the numbers of lines that need no look. Without a grammar, every line is code."""
    syntax, spec = conventions(language).syntax, specs()[language]
    name = syntax.grammars.get(posixpath.splitext(source.path)[1]) or spec.options.get("grammar", language)
    if not _has_grammar(name):
        return Code(source.lines, [])
    root = parse(name, source.data)
    keeps_comments = bool(syntax.code_in_comments) and syntax.code_in_comments in source.text
    inert, imports = _docstring(root, syntax), []
    waiting = root.children[::-1]
    while waiting:
        node = waiting.pop()
        if "comment" in node.type:
            if not keeps_comments and not text(node).startswith(syntax.directives):
                inert.append(node)
        elif node.type in syntax.imports and node.parent == root:
            imports.append(node)
        # Where the parser is lost, what looks like a comment may be none.
        elif not node.is_error and not _lies_in(node, in_functions):
            waiting += node.children[::-1]
    data = bytearray(source.data)
    for node in (*inert, *imports):
        data[node.start_byte : node.end_byte] = re.sub(rb"[^\n]", b" ", node.text or b"")
    return Code(data.decode("utf-8", "replace").split("\n"), [word for node in imports for word in _words(node)])


def _lies_in(node: Node, lines: Container[int]) -> bool:
    return all(row + 1 in lines for row in range(node.start_point[0], node.end_point[0] + 1))


def _docstring(root: Node, syntax: Syntax) -> list[Node]:
    first = next((node for node in root.named_children if "comment" not in node.type), None)
    while first and first.type not in syntax.docstrings and first.child_count == 1:
        first = first.children[0]
    return [first] if first and first.type in syntax.docstrings else []


def _words(node: Node) -> list[str]:
    comments, waiting = [], [node]
    while waiting:
        part = waiting.pop()
        if "comment" in part.type:
            comments.append((part.start_byte - node.start_byte, part.end_byte - node.start_byte))
        waiting += part.children
    return WORD.findall(without_spans(node.text or b"", comments).decode("utf-8", "replace"))


@cache
def _has_grammar(name: str) -> bool:
    try:
        grammar(name)
    except LookupError:
        return False
    return True
