"""Reads the names that are put together at run time, as in `getattr(self, "visit_" + kind)`.

A *template* is the text that an expression may give, with `_OPEN` for each part that only a run can tell.
"""

import re
from itertools import islice, product

from tree_sitter import Node

from edgewise.binding.terms import UNKNOWN_TERM, Ref
from edgewise.languages.python import terms as t
from edgewise.languages.python.reader import Reader, parts
from edgewise.syntax.parsing import text

_OPEN = "\0"
_DEEPEST = 6
_MOST_TEMPLATES = 48
_EDGES = re.compile(r"(\w*)\0(\w*)")
_LISTS = ("tuple", "list", "set", "expression_list")


def computed_attribute(reader: Reader, holder: Ref, name: Node, default: Ref = UNKNOWN_TERM) -> Ref:
    """The attribute whose name an expression gives."""
    found = []
    for template in _templates(reader, name, 0):
        edges = _EDGES.fullmatch(re.sub(r"\0.*\0", _OPEN, template))
        if template.isidentifier():
            found.append(reader.term(t.Computed(holder, template, None, default)))
        elif edges and (edges[1] or edges[2]):
            found.append(reader.term(t.Computed(holder, edges[1], edges[2], default)))
        else:
            found += UNKNOWN_TERM, default
    return reader.terms.union(found or (UNKNOWN_TERM, default))


def _templates(reader: Reader, node: Node, depth: int) -> list[str]:
    """For a list or a dict, those of its keys and elements: what is taken from it is one of them."""
    kind, inner = node.type, parts(node)
    if depth > _DEEPEST or (not inner and kind != "identifier"):
        return [_OPEN]

    def of(*nodes: Node) -> list[str]:
        found = (each for part in nodes for each in _templates(reader, part, depth + 1))
        return list(dict.fromkeys(islice(found, _MOST_TEMPLATES)))

    match kind:
        case "string":
            return _joined("", [[text(part)] if part.type == "string_content" else of(part) for part in inner[1:-1]])
        case "identifier" | "attribute":
            # Another branch, a caller or a subclass may give it something else.
            assigned = _assigned(reader, node)
            return [_OPEN, *of(assigned)] if assigned else [_OPEN]
        case "parenthesized_expression" | "interpolation" | "subscript":
            return of(inner[0])
        case "conditional_expression":
            return of(inner[0], inner[-1])
        case "dictionary":
            return of(*(part for pair in inner for part in parts(pair)))
        case "binary_operator" if text(node.child_by_field_name("operator")) == "%":
            return [re.sub(r"%(\(\w+\))?\w", _OPEN, each) for each in of(inner[0])]
        case "binary_operator":
            return _joined("", [of(inner[0]), of(inner[-1])])
        case "call" if inner[0].type == "attribute":
            method, holders = text(inner[0].children[-1]), of(inner[0].children[0])
            arguments = parts(inner[-1])
            if method == "join" and len(arguments) == 1 and arguments[0].type in _LISTS:
                return _joined(holders[0], [of(piece) for piece in parts(arguments[0])])
            return _after_method(method, holders)
    return of(*inner) if kind in _LISTS else [_OPEN]


def _after_method(method: str, holders: list[str]) -> list[str]:
    if method == "format":
        return [re.sub(r"\{.*\}", _OPEN, each) for each in holders]
    if method == "lower":
        return [each.lower() for each in holders]
    return holders if method == "get" else [_OPEN]


def _joined(separator: str, pieces: list[list[str]]) -> list[str]:
    return [separator.join(each) for each in islice(product(*pieces), _MOST_TEMPLATES)]


def _assigned(reader: Reader, name: Node) -> Node | None:
    """What the file has so far given a variable, a constant of the module, or one of the class at hand."""
    spelled = text(name)
    if name.type == "identifier":
        return reader.texts.get(f"{reader.source_id} {spelled}") or reader.texts.get(f" {spelled}")
    holder, _, member = spelled.partition(".")
    owner = reader.table[reader.enclosing_class()]
    is_own = holder in ("self", "cls")
    return reader.texts.get(f"{owner.local} {member}") if is_own and type(owner) is t.Defined else None
