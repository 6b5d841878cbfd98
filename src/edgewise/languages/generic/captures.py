"""Runs a language's query, and joins the matches that speak of the same name.

The first pattern in the file that captures a name gives it its role. Later patterns of that role add what they know.
"""

from dataclasses import dataclass, field

from tree_sitter import Node, Query, QueryCursor

from edgewise.languages.generic.reading import Name, Reading

_ROLES = frozenset(
    {
        *("definition", "extension", "namespace", "scope", "local", "import", "export", "ignore"),
        *("call", "reference", "type_ref", "inherits", "implements"),
    }
)
_FIRST_ONLY = frozenset({"tentative", "dynamic"})  # They mark the patterns that catch what the others left.


@dataclass
class Capture:
    """One thing that the query found. `kind` is what follows the dot in `@definition.class`."""

    role: str
    kind: str
    node: Node
    name: Name | None
    nodes: dict[str, Node]
    properties: dict[str, str | None]
    extra_arguments: set[int] = field(default_factory=set)


def captures(query: Query, root: Node, reading: Reading) -> list[Capture]:
    found: dict[object, Capture] = {}
    aliases: set[int] = set()
    settings = [query.pattern_settings(number) for number in range(query.pattern_count)]
    for number, match in sorted(QueryCursor(query).matches(root), key=lambda match: match[0]):
        nodes = {label: each[0] for label, each in match.items() if each}
        label = next(label for label in nodes if label.partition(".")[0] in _ROLES)
        role, _, kind = label.partition(".")
        node, name = nodes[label], None
        key: object
        if role in ("scope", "ignore", "export"):
            key = role, node.byte_range
        elif role == "import":
            member = nodes.get("member")
            key = role, (nodes.get("module") or nodes["file"]).start_byte, member and member.start_byte
            aliases.update(alias.start_byte for alias in match.get("alias", ()))
        elif name := reading.name(nodes.get("name", node), defined=role == "definition"):
            if name.offset in aliases:
                continue
            key = name.offset
        else:
            continue
        capture = found.setdefault(key, Capture(role, kind, node, name, {}, settings[number]))
        if capture.role != role:
            continue
        if name and capture.name and len(name.parts) > len(capture.name.parts):
            capture.name = name
        capture.nodes = nodes | capture.nodes
        if _FIRST_ONLY.isdisjoint(settings[number]):
            capture.properties = settings[number] | capture.properties
        capture.extra_arguments.update(argument.start_byte for argument in match.get("argument", ()))
    return list(found.values())
