"""Reads type expressions, quoted ones too."""

import re
from functools import lru_cache

from tree_sitter import Node

from edgewise.binding.terms import UNKNOWN_TERM, Ref
from edgewise.languages.python import terms as t
from edgewise.languages.python.reader import Reader, parts
from edgewise.syntax.parsing import parse, text

_WORDS = re.compile(rb"\w+(?![\w.])")
_PLAIN_TYPES = frozenset(
    b"str int bool float bytes None Path Optional Union Literal Final ClassVar list dict set frozenset tuple "
    b"List Dict Set Tuple Sequence Iterable Iterator Mapping Self".split()
)


def read_type(reader: Reader, node: Node | None) -> Ref:
    """The term is of the type itself, and not of an instance."""
    if node is None:
        return UNKNOWN_TERM
    kind = node.type
    if kind in ("identifier", "attribute", "member_type"):
        return reader.named(node, "type_ref")
    if kind == "string":
        return _quoted(reader, node)
    if kind in ("generic_type", "subscript"):
        return _subscripted(reader, node)
    if kind in ("type", "union_type", "binary_operator", "parenthesized_expression"):
        return reader.terms.union([read_type(reader, child) for child in parts(node)] or [UNKNOWN_TERM])
    if kind in ("list", "tuple", "splat_type", "list_splat", "constrained_type"):
        for child in parts(node):
            read_type(reader, child)
        return UNKNOWN_TERM
    return reader.constant("...") if kind == "ellipsis" else reader.value(node)


def may_be_callable(annotation: Node) -> bool:
    """False if a value of this type can neither be called nor hold something that can."""
    return _names_other_types(annotation.text or b"")


@lru_cache(maxsize=4096)
def _names_other_types(spelled: bytes) -> bool:
    words = _WORDS.findall(spelled)
    is_bare_container = words in ([b"list"], [b"dict"], [b"set"], [b"tuple"], [b"List"], [b"Dict"])
    return is_bare_container or not _PLAIN_TYPES.issuperset(words)


def _subscripted(reader: Reader, node: Node) -> Ref:
    inner = parts(node)
    given = parts(inner[1]) if node.type == "generic_type" else inner[1:]
    generic = read_type(reader, inner[0])
    types = {"Literal": 0, "Annotated": 1}.get(text(inner[0]).rpartition(".")[2], len(given))
    arguments = tuple([read_type(reader, argument) for argument in given[:types]])
    for argument in given[types:]:
        reader.value(argument)
    return reader.term(t.Subscripted(generic, arguments))


def _quoted(reader: Reader, node: Node) -> Ref:
    content = node.child(1)
    if reader.quoted_at or node.child_count != 3 or content is None or content.named_child_count:
        return UNKNOWN_TERM
    quoted = b"(" + (content.text or b"") + b")"
    root = parse("python", quoted)
    if root.has_error or root.named_child_count != 1 or b"lambda" in quoted:
        return UNKNOWN_TERM
    reader.quoted_at, reader.data = (content.start_point[0], content.start_point[1] - 1), quoted
    term = read_type(reader, root.named_children[0])
    reader.quoted_at, reader.data = None, reader.source.data
    return term
