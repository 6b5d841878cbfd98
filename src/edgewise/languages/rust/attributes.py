"""Reads attributes: their names, what they say of a symbol, and the functions that they name."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from edgewise.syntax.facts import Trait
from edgewise.syntax.parsing import text

_NAME = re.compile(rb"#\s*\[\s*(?:unsafe\s*\(\s*)?((?:\w*::)*)(\w+)")
_INERT = frozenset(
    "allow cfg cfg_attr cold deny deprecated derive doc expect forbid ignore inline link link_name macro_export "  # noqa: SIM905
    "macro_use must_use non_exhaustive path repr should_panic target_feature track_caller warn".split()
)
_ENTRIES = frozenset({"no_mangle", "export_name", "proc_macro", "proc_macro_derive", "proc_macro_attribute"})
_SETTING = re.compile(
    rb'(\w+)\s*(?:=\s*("?)|\(\s*(?=[\w:]+\s*\)))((?:\w*::)*)([A-Za-z_]\w*)(?:::<[^>]*>)?\2\s*(?=[,)(])'
)
# The values of these settings are text for people or names in data, whatever function may be called the same.
_LABEL = re.compile(
    r"rename\w*|\w*alias|\w*name|id|tag|content|about|\w*help\w*|doc|title|description|summary|long|short|env|path"
    r"|feature|cfg|not|any|all|derive|serialize|deserialize|target|message|code|group|requires\w*|conflicts\w*"
    r"|column\w*|table\w*|skip|fields|default_value|(?:path|query)_param\w*"
)


class Attribute(NamedTuple):
    """`offset` is that of the last word of `name`, and `rest` is what follows it."""

    name: str
    offset: int
    rest: str

    @property
    def is_inert(self) -> bool:
        """Whether the compiler or a tool reads it, and no macro."""
        return self.name in _INERT or self.name.startswith(("rustfmt:", "clippy:", "diagnostic:"))


def read_attribute(node: Node) -> Attribute | None:
    code = node.text or b""
    found = _NAME.match(code) if node.type == "attribute_item" else None
    if found is None:
        return None
    rest = code[found.end() : -1].decode("utf-8", "replace").strip()
    return Attribute((found[1] + found[2]).decode(), node.start_byte + found.start(2), rest)


def condition_of(attributes: list[Attribute]) -> str:
    return ",".join(each.rest[1:-1] for each in attributes if each.name == "cfg")


def traits_of(attributes: list[Attribute]) -> Iterator[Trait]:
    for attribute in attributes:
        last = attribute.name.rpartition(":")[2]
        if last in ("test", "bench", "rstest") or (attribute.name, attribute.rest) == ("cfg", "(test)"):
            yield "test"
        if last in _ENTRIES:
            yield "entry"
        if last == "macro_export":
            yield "exported"
        if not attribute.is_inert:
            yield "decorated"


def named_paths(node: Node) -> Iterator[tuple[list[str], int]]:
    """The paths that an attribute gives as values, as in `default = "usual"`, each with the byte of its last word."""
    if "(" in text(node):
        for setting in _SETTING.finditer(node.text or b""):
            if not _LABEL.fullmatch(setting[1].decode()):
                yield (setting[3] + setting[4]).decode().split("::"), node.start_byte + setting.start(4)
