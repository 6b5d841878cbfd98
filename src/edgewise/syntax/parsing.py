"""tree-sitter parsers, and small helpers over their nodes."""

from functools import cache
from typing import Any, cast

from tree_sitter import Language, Node, Parser


@cache
def grammar(name: str) -> Language:
    from tree_sitter_language_pack import get_language

    return get_language(cast(Any, name))


@cache
def _parser(name: str) -> Parser:
    return Parser(grammar(name))


def parse(name: str, data: bytes) -> Node:
    return _parser(name).parse(data).root_node


def text(node: Node | None) -> str:
    return "" if node is None else (node.text or b"").decode("utf-8", "replace")


def one_line(source_text: str, limit: int = 400) -> str:
    """A signature's text with its white space folded."""
    folded = " ".join(source_text.split()).replace("( ", "(").replace(", )", ")").replace(" )", ")")
    return folded if len(folded) <= limit else folded[: limit - 1] + "…"


def first_error_line(node: Node) -> int | None:
    """The line of the first syntax error, if there is one."""
    if not node.has_error:
        return None
    while inner := next((child for child in node.children if child.has_error), None):
        node = inner
    return node.start_point[0] + 1
