"""Which package an import names, and which declaration a package's name stands for, as one file sees them."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from edgewise.binding.project import Project
from edgewise.languages.go import library
from edgewise.languages.go.constraints import build_for, holds
from edgewise.languages.go.layout import Layout
from edgewise.languages.go.terms import Table, folder_of, is_test
from edgewise.workspace.files import folders_above, join

_PLACES = ("vendor", "src")
_VERSION = re.compile(r"[/.]v\d+$")


class Package(NamedTuple):
    """`folder` is None for one from outside. `evidence` is for the names that are taken from it."""

    path: str
    name: str
    folder: str | None
    evidence: str


class Choice(NamedTuple):
    """The file that declares a name in this build, and those that do in others. `clear` if the tags decide it."""

    path: str
    twins: tuple[str, ...] = ()
    clear: bool = True


def likely_name(import_path: str) -> str:
    """A package's name by convention, for when its source is not at hand."""
    last = _VERSION.sub("", import_path).rpartition("/")[2]
    return re.sub(r"^go[-.]|[-.]go$", "", last).replace("-", "")


class Packages:
    """The project as seen from `path`: in that file's build, with test files only if it is one of them."""

    def __init__(self, project: Project[Layout, Table], path: str, table: Table) -> None:
        self.project = project
        self.layout = layout = project.layout
        self.path = path
        self.build = build_for(table.constraint, layout.system, layout.processor)
        self._library, self._library_postings = library.declarations()
        # The file's own table holds its function bodies' terms too, and so is numbered otherwise than its interface.
        self._tables = {**self._library, path: table}
        self._imports: dict[str, dict[str, Package]] = {}
        self._packages: dict[tuple[str | None, str], Package] = {}

    def table(self, path: str) -> Table:
        table = self._tables.get(path)
        if table is None:
            table = self._tables[path] = self.project.interface(path)
        return table

    def postings(self, key: str) -> list[tuple[str, Any]]:
        return self.project.postings(key) + self._library_postings.get(key, [])

    def visible(self, key: str, folder: str, package: str) -> list[str]:
        """The package's files that have a posting."""
        with_tests = is_test(self.path) and folder == folder_of(self.path)
        posted = self._library_postings.get(key, []) if library.is_library(folder) else self.project.postings(key)
        return [path for path, _ in posted if (with_tests or not is_test(path)) and self.table(path).package == package]

    def declaring(self, folder: str, package: str, name: str, user: str) -> Choice | None:
        return self.choose(self.visible(f"name {folder} {name}", folder, package), user)

    def choose(self, paths: list[str], user: str) -> Choice | None:
        if len(paths) < 2:
            return Choice(paths[0]) if paths else None
        if user in paths:
            return Choice(user)
        built = [path for path in paths if self.is_built(path)]
        chosen = (built or paths)[0]
        twins = [path for path in paths if path != chosen and self._may_be_built_with(path)]
        return Choice(chosen, tuple(twins), len(built) == 1)

    def is_built(self, path: str) -> bool:
        return holds(self.table(path).constraint, self.build)

    def _may_be_built_with(self, path: str) -> bool:
        both = "&&".join(filter(None, (self.table(path).constraint, self.table(self.path).constraint)))
        return holds(both, build_for(both, self.layout.system, self.layout.processor))

    def imports(self, path: str) -> dict[str, Package]:
        """A file's imports by the name that they have in it. The key of a dot import is the dot and its path."""
        found = self._imports.get(path)
        if found is None:
            found = self._imports[path] = {}
            for alias, import_path in self.table(path).imports:
                package = self.find(path, import_path)
                found[f".{import_path}" if alias == "." else alias or package.name] = package
        return found

    def find(self, user: str, import_path: str) -> Package:
        if import_path.startswith("."):
            folder = join(folder_of(user), import_path)
            return self._first(import_path, [folder], "import") or _outside(import_path, "unplaced-import")
        key = self.layout.module_of(self.path if library.is_library(user) else user), import_path
        if key not in self._packages:
            self._packages[key] = self._loose(import_path) if key[0] is None else self._in_module(key[0], import_path)
        return self._packages[key]

    def _in_module(self, home: str, import_path: str) -> Package:
        modules = self.layout.modules
        module = modules[home]
        prefixes = [import_path, *folders_above(import_path)]
        sees = {"": home} if module.path == "std" else module.sees
        if library.is_standard(import_path) and not any(prefix in sees for prefix in prefixes):
            sees = next(({"": folder} for folder, other in modules.items() if other.path == "std"), {})
        folders = []
        for prefix in prefixes:
            if prefix in sees:
                folder = join(sees[prefix], import_path[len(prefix) :].lstrip("/"))
                # A folder with a `go.mod` of its own is no part of the module around it.
                if self.layout.module_of(f"{folder}/") == self.layout.module_of(f"{sees[prefix]}/"):
                    folders.append(folder)
            elif prefix in module.requires:
                break
        if not library.is_standard(import_path):
            folders += [join(place, f"vendor/{import_path}") for place in (module.workspace, home) if place is not None]
        if package := self._first(import_path, folders, "import"):
            return package
        siblings = [
            join(folder, import_path[len(prefix) :].lstrip("/"))
            for prefix in prefixes
            for folder, other in modules.items()
            if other.path == prefix and not library.is_standard(import_path)
        ]
        return self._first(import_path, siblings, "loose-import") or _outside(import_path, "outside-import")

    def _loose(self, import_path: str) -> Package:
        """Without a `go.mod` the project's own import path is unknown, so a folder has to match the end of one."""
        words = import_path.split("/")
        # Only the standard library may import `internal/...`, so a project that does is a part of it.
        if library.is_standard(import_path) and not self.project.postings("standard library"):
            whole = self._first(import_path, [import_path] * (len(words) > 1), "loose-import")
            return whole or _outside(import_path, "outside-import")
        folders = [join(above, f"{place}/{import_path}") for above in folders_above(self.path) for place in _PLACES]
        folders += ["/".join(words[start:]) for start in range(len(words))]
        if package := self._first(import_path, folders, "loose-import"):
            return package
        root = self._first(import_path, [""], "loose-import")
        if root and root.name == likely_name(import_path):
            return root
        return _outside(import_path, "outside-import" if library.is_standard(import_path) else "unplaced-import")

    def _first(self, import_path: str, folders: Iterable[str | None], evidence: str) -> Package | None:
        for folder in folders:
            if folder is not None and (files := self.project.postings(f"package {folder}")):
                # Generators and examples lie beside a package as `package main`, under a tag that is never set.
                name = min((value for _, value in files), key=lambda v: (v[0] == "main", not holds(v[1], self.build)))
                return Package(import_path, name[0], folder, evidence)
        return None

    def face(self, package: Package) -> str:
        """The file that stands for a package as the target of an import."""
        files = [(path, v[1]) for path, v in self.project.postings(f"package {package.folder}") if v[0] == package.name]

        def rank(file: tuple[str, str]) -> tuple[bool, ...]:
            name = file[0].rpartition("/")[2]
            return not holds(file[1], self.build), name != f"{package.name}.go", name != "doc.go"

        return min(files, key=rank)[0]


def _outside(import_path: str, evidence: str) -> Package:
    return Package(import_path, likely_name(import_path), None, evidence)
