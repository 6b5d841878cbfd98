"""Modules and workspaces, from `go.mod` and `go.work`."""

import platform
import re
from collections.abc import Iterator

from msgspec import Struct

from edgewise.languages.go.names import folder_of
from edgewise.workspace.files import ProjectFiles, join, nearest_folder

_PROCESSORS = {"x86_64": "amd64", "aarch64": "arm64", "i686": "386", "armv7l": "arm"}
_WORD = re.compile(r'"[^"]*"|`[^`]*`|//.*|[()]|=>|[^\s()]+')


class Module(Struct):
    """`sees` maps the path of each module that it is built with from the project's source, itself too, to a folder.

    `requires` are the paths of its dependencies, and `workspace` is the folder of the `go.work` that uses it.
    """

    path: str
    sees: dict[str, str]
    requires: list[str]
    workspace: str | None = None


class Layout(Struct):
    """`modules` are by folder. `system` and `processor` are the host's, which choose among build-constrained twins."""

    modules: dict[str, Module]
    system: str
    processor: str

    def module_of(self, path: str) -> str | None:
        return nearest_folder(path, self.modules)

    def import_path(self, path: str) -> str:
        """That of a file's package; outside any module, just its folder."""
        home = self.module_of(path)
        inner = folder_of(path)[len(home or "") :].strip("/")
        prefix = "" if home is None else self.modules[home].path
        return inner if prefix == "std" else f"{prefix}/{inner}".strip("/")


def find_layout(files: ProjectFiles) -> Layout:
    modules = {}
    for path in files.named("go.mod"):
        folder, lines = folder_of(path), list(directives(files.text(path) or ""))
        if name := next((words[0] for verb, words in lines if verb == "module"), None):
            requires = [words[0] for verb, words in lines if verb == "require"]
            modules[folder] = Module(name, _replacements(folder, lines) | {name: folder}, requires)
    workspaces = {folder_of(path): list(directives(files.text(path) or "")) for path in files.named("go.work")}
    own = {folder: module.sees for folder, module in modules.items()}
    for folder, lines in workspaces.items():
        used = [each for verb, words in lines if verb == "use" and (each := join(folder, words[0])) in modules]
        shared = {name: place for member in used for name, place in own[member].items()}
        shared |= _replacements(folder, lines) | {modules[member].path: member for member in used}
        for member in used:
            if nearest_folder(f"{member}/go.mod", workspaces) in (folder, None):
                modules[member].sees, modules[member].workspace = shared, folder
    machine = platform.machine().lower()
    return Layout(modules, platform.system().lower(), _PROCESSORS.get(machine, machine))


def directives(text: str) -> Iterator[tuple[str, list[str]]]:
    block = None
    for line in text.split("\n"):
        words = [word.strip('"`') for word in _WORD.findall(line) if not word.startswith("//")]
        if words[1:] == ["("]:
            block = words[0]
        elif words == [")"]:
            block = None
        elif block and words:
            yield block, words
        elif len(words) > 1:
            yield words[0], words[1:]


def _replacements(folder: str, lines: list[tuple[str, list[str]]]) -> dict[str, str]:
    local = [w for verb, w in lines if verb == "replace" and w[-2:-1] == ["=>"] and w[-1].startswith(".")]
    return {words[0]: place for words in local if (place := join(folder, words[-1])) is not None}
