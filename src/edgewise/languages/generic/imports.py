"""Import statements: what each binds, and which file it names."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from edgewise.binding.project import Project
from edgewise.languages.generic.captures import Capture
from edgewise.languages.generic.dialect import Dialect
from edgewise.languages.generic.reading import Name, Reading
from edgewise.languages.generic.shapes import ROOT, Import
from edgewise.workspace.files import ProjectFiles, folders_above, join

Layout = dict[str, str]
"""Maps the start of an imported path, such as `package:shop/`, to a folder."""

# As in `$(dirname "$0")/lib.sh` or `__DIR__ . '/lib.php'`, and Godot's root.
_COMPUTED_START = re.compile(r"(?:.*(?:\$\w+|[)}]|__DIR__\s*\.\s*)[\"']*[/\\]|[\"']?res://)", re.DOTALL)


def read_imports(found: list[Capture], reading: Reading, dialect: Dialect) -> list[tuple[Import, Name]]:
    """Each import with its site. One that lists members or has an alias does not open its module."""

    def statement(capture: Capture) -> int:
        return (capture.nodes.get("module") or capture.nodes["file"]).start_byte

    listing = {statement(capture) for capture in found if "member" in capture.nodes}
    imports = []
    for capture in sorted(
        found, key=lambda capture: (statement(capture), capture.nodes.get("member", capture.node).end_byte)
    ):
        nodes, properties = capture.nodes, capture.properties
        member, alias = (reading.name(nodes[label]) if label in nodes else None for label in ("member", "alias"))
        file, name = _file(capture, reading) if "file" in nodes else (None, reading.module(nodes["module"]))
        if not name or ("member" in nodes and not member):
            continue
        opens = "open" in properties and not member and statement(capture) not in listing
        opens = opens and (not alias or properties["open"] == "always")
        if not member and not alias and not opens and statement(capture) in listing and "named" not in properties:
            continue
        module = () if file else tuple(part for part in name.parts if part != ROOT)
        named = "named" in properties or not (file or "open" in properties)
        binds = alias or member or (name if named else None)
        module += member.parts[:-1] if member else ()
        last = member and member.parts[-1]
        made = Import(module, file, last, binds and dialect.key(binds.text), opens, "exported" in properties)
        imports.append((made, member or name))
    return imports


def _file(capture: Capture, reading: Reading) -> tuple[str | None, Name | None]:
    node = capture.nodes["file"]
    text = reading.text(node.byte_range).rstrip("\"'>) ")
    computed = _COMPUTED_START.match(text)
    path = (text[computed.end() :] if computed else text.lstrip("\"'<( ")).replace("\\", "/")
    path = path.replace(".", "/") if "dotted" in capture.properties else path
    last = path.rpartition("/")[2]
    if not last or re.search(r"[$\n\"'`*]", path):
        return None, None
    return path, reading.part(node, text, len(text) - len(last), len(text))


def find_layout(files: ProjectFiles, dialect: Dialect) -> Layout:
    """The packages that the project's own manifests name."""
    layout: Layout = {}
    manifest = dialect.manifest
    for path in files.project_files if manifest else ():
        if named := re.search(manifest["name"], files.text(path) or "", re.MULTILINE):
            folder = join(path.rpartition("/")[0], manifest["folder"]) or ""
            layout.setdefault(manifest["prefix"].replace("{}", named[1]), folder)
    return layout


def find_file(project: Project[Layout, Any], importer: str, path: str, patterns: Sequence[str]) -> str | None:
    """Looks in the importer's folder, and then in each above it, as the search path is seldom written down."""
    return next((found for found in _places(project.layout, importer, path, patterns) if project.exists(found)), None)


def _places(layout: Layout, importer: str, path: str, patterns: Sequence[str]) -> Iterator[str]:
    folders = list(folders_above(importer))
    prefix = path.partition("/")[0] + "/"
    if prefix in layout:
        folders, path = [layout[prefix]], path.removeprefix(prefix)
    elif path.startswith("../"):
        folders = folders[:1]
    for folder in folders:
        for pattern in patterns:
            # `require "json"` in a json.rb means the library.
            if (found := join(folder, pattern.replace("{}", path))) and found != importer:
                yield found
