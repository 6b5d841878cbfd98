"""Import statements: what each binds, and which file it names."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence

from msgspec import Struct

from edgewise.binding.project import Project
from edgewise.languages.generic.captures import Capture
from edgewise.languages.generic.dialect import Dialect
from edgewise.languages.generic.reading import Name, Reading
from edgewise.languages.generic.shapes import ROOT, Import, Interface
from edgewise.workspace.files import ProjectFiles, folders_above, join


class Layout(Struct):
    """`packages` maps the start of an imported path, such as `package:shop/`, to a folder.

    `words` are those in the project's manifests, in lower case, among them the names of its dependencies.
    """

    packages: dict[str, str]
    words: list[str]

    def declares(self, word: str) -> bool:
        place = bisect_left(self.words, word := _NO_LETTER.sub("", word.lower()))
        return place < len(self.words) and self.words[place] == word


_NO_LETTER = re.compile(r"[^a-z0-9]")
_PACKAGE_NAME = re.compile(r"[a-z][a-z0-9_-]+")

# As in `$(dirname "$0")/lib.sh` or `__DIR__ . '/lib.php'`, and Godot's root.
_COMPUTED_START = re.compile(r"(?:.*(?:\$\w+|[)}]|__DIR__\s*\.\s*)[\"']*[/\\]|[\"']?res://)", re.DOTALL)


def read_imports(found: list[Capture], reading: Reading, dialect: Dialect) -> list[tuple[Import, Name, bool]]:
    """Each import with its site, and whether it holds in every file.

    One that lists members or has an alias does not open its module.
    """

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
        imports.append((made, member or name, "everywhere" in properties))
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
    """What the project's own manifests name."""
    packages: dict[str, str] = {}
    words: set[str] = set()
    manifest = dialect.manifest
    for path in files.project_files:
        text = files.text(path) or ""
        for name in set(_PACKAGE_NAME.findall(text.lower())):
            words.update(_NO_LETTER.split(name), [_NO_LETTER.sub("", name)])
        if manifest and (named := re.search(manifest["name"], text, re.MULTILINE)):
            folder = join(path.rpartition("/")[0], manifest["folder"]) or ""
            packages.setdefault(manifest["prefix"].replace("{}", named[1]), folder)
    return Layout(packages, sorted(words - {""}))


def find_file(project: Project[Layout, Interface], importer: str, path: str, patterns: Sequence[str]) -> str | None:
    """Looks in the importer's folder, and then in each above it, as the search path is seldom written down."""
    return next((found for found in _places(project.layout, importer, path, patterns) if project.exists(found)), None)


def _places(layout: Layout, importer: str, path: str, patterns: Sequence[str]) -> Iterator[str]:
    folders = list(folders_above(importer))
    prefix = path.partition("/")[0] + "/"
    if prefix in layout.packages:
        folders, path = [layout.packages[prefix]], path.removeprefix(prefix)
    elif path.startswith("../"):
        folders = folders[:1]
    for folder in folders:
        for pattern in patterns:
            # `require "json"` in a json.rb means the library.
            if (found := join(folder, pattern.replace("{}", path))) and found != importer:
                yield found
