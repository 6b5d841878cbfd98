"""Runs a language's query, and joins the matches that speak of the same name.

The first pattern in the file that captures a name gives it its role. Later patterns of that role add what they know.
"""

from dataclasses import dataclass, field

from tree_sitter import Node, Query, QueryCursor

from edgewise.languages.generic.reading import Name, Reading

USES = frozenset({"call", "reference", "read", "type_ref", "inherits", "implements"})
_NAMING = USES | {"definition", "extension", "namespace", "local", "import"}
_UNNAMED = frozenset({"scope", "ignore", "export", "written", "updated", "result", "same", "cast", "element"})
_BESIDE = frozenset({"assigned", "type_variable", "generated"})  # They have a name, and leave it its other role.
_ROLES = _NAMING | _UNNAMED | _BESIDE
_FIRST_ONLY = frozenset({"tentative", "dynamic"})  # They mark the patterns that catch what the others left.


@dataclass(slots=True)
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
    imported: set[int] = set()
    settings = [query.pattern_settings(number) for number in range(query.pattern_count)]
    for number, match in sorted(QueryCursor(query).matches(root), key=lambda match: match[0]):
        nodes = {label: each[0] for label, each in match.items() if each}
        label = next(label for label in nodes if label.partition(".")[0] in _ROLES)
        role, _, kind = label.partition(".")
        node, name, properties = nodes[label], None, settings[number]
        key: object
        if role in _UNNAMED:
            key = role, node.byte_range
        elif role == "import":
            member, module = nodes.get("member"), nodes.get("module") or nodes["file"]
            key = role, module.start_byte, member and member.start_byte
            aliases.update(alias.start_byte for alias in match.get("alias", ()))
            imported.update(range(module.start_byte, module.end_byte))
        elif unwritten := properties.get("name"):
            name = Name(unwritten, (unwritten,), node.start_byte, node.start_point, "")
            key = unwritten, node.start_byte
        elif name := reading.name(nodes.get("name", node), defined=role == "definition"):
            if name.offset in aliases or (name.offset in imported and role in ("read", "type_ref")):
                continue
            key = (role, name.offset) if role in _BESIDE else name.offset
        else:
            continue
        capture = found.get(key)
        if capture is None:
            capture = found[key] = Capture(role, kind, node, name, nodes, properties)
        elif capture.role != role:
            continue
        elif _FIRST_ONLY.isdisjoint(properties):
            capture.properties = properties | capture.properties
        if name and capture.name and len(name.parts) > len(capture.name.parts):
            capture.name = name
        capture.nodes = nodes | capture.nodes
        capture.extra_arguments.update(argument.start_byte for argument in match.get("argument", ()))
    return list(found.values())
