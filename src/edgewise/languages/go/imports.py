"""Which package an import path names. The answers are kept from one file to the next."""

from collections.abc import Iterable

from edgewise.binding.project import Project, remembered
from edgewise.languages.go.constraints import holds
from edgewise.languages.go.facts import IS_STANDARD_LIBRARY, PACKAGES, File, Header
from edgewise.languages.go.layout import Layout, Module
from edgewise.languages.go.names import folder_of, is_standard, is_test, likely_name
from edgewise.languages.go.values import Package
from edgewise.workspace.files import folders_above, join

Build = frozenset[str]

UNACCOUNTED = "unknown-import"
_PLACES = ("vendor", "src")
# These count as libraries where no go.mod says so.
_WIDELY_USED = (
    *("golang.org/x/", "google.golang.org/", "gopkg.in/yaml", "go.uber.org/", "gorm.io/", "github.com/stretchr/"),
    *("github.com/spf13/", "github.com/gin-gonic/", "github.com/gorilla/", "github.com/go-chi/"),
    *("github.com/labstack/echo", "github.com/pkg/errors", "github.com/sirupsen/logrus", "github.com/google/uuid"),
)


class Imports:
    def __init__(self, project: Project[Layout, File]) -> None:
        self.project = project
        self._layout = project.layout

    @remembered()
    def find(self, folder: str, import_path: str, build: Build) -> Package:
        """The package that a file in a folder gets."""
        if import_path.startswith("."):
            found = self._first(import_path, [join(folder, import_path)], "import", build)
            return found or _outside(import_path, is_accounted=False)
        home = self._layout.module_of(f"{folder}/")
        return self._loose(folder, import_path, build) if home is None else self._in_module(home, import_path, build)

    @remembered()
    def _in_module(self, home: str, import_path: str, build: Build) -> Package:
        modules = self._layout.modules
        module = modules[home]
        prefixes = [import_path, *folders_above(import_path)]
        folders = self._seen_folders(home, import_path, prefixes)
        if not is_standard(import_path):
            folders += [join(place, f"vendor/{import_path}") for place in (module.workspace, home) if place is not None]
        if package := self._first(import_path, folders, "import", build):
            return package
        siblings = [
            join(folder, import_path[len(prefix) :].lstrip("/"))
            for prefix in prefixes
            for folder, other in modules.items()
            if other.path == prefix and not is_standard(import_path)
        ]
        found = self._first(import_path, siblings, "loose-import", build)
        return found or _outside(import_path, is_accounted=self._is_required(module, import_path, prefixes))

    def _seen_folders(self, home: str, import_path: str, prefixes: list[str]) -> list[str | None]:
        """Where the package would be in the modules that this one is built with from source."""
        modules = self._layout.modules
        module = modules[home]
        sees = {"": home} if module.path == "std" else module.sees
        if is_standard(import_path) and not any(prefix in sees for prefix in prefixes):
            sees = next(({"": folder} for folder, other in modules.items() if other.path == "std"), {})
        folders: list[str | None] = []
        for prefix in prefixes:
            if prefix in sees:
                folder = join(sees[prefix], import_path[len(prefix) :].lstrip("/"))
                # A folder with a `go.mod` of its own is no part of the module around it.
                if self._layout.module_of(f"{folder}/") == self._layout.module_of(f"{sees[prefix]}/"):
                    folders.append(folder)
            elif prefix in module.requires:
                break
        return folders

    def _is_required(self, module: Module, import_path: str, prefixes: list[str]) -> bool:
        """A package that belongs in one of the project's own modules, and is not there, is no library's."""
        modules = self._layout.modules.values()
        together = [module] if module.workspace is None else [m for m in modules if m.workspace == module.workspace]
        for prefix in prefixes:
            if prefix in module.sees:
                return is_standard(import_path) and prefix != module.path
            if any(prefix in each.requires for each in together):
                return True
        return _is_well_known(import_path)

    def _loose(self, user: str, import_path: str, build: Build) -> Package:
        """Without a `go.mod` the project's own import path is unknown, so a folder has to match the end of one."""
        words = import_path.split("/")
        if is_standard(import_path) and not self.project.posted(IS_STANDARD_LIBRARY, ""):
            whole = self._first(import_path, [import_path] if len(words) > 1 else [], "loose-import", build)
            return whole or _outside(import_path, is_accounted=True)
        folders = [join(above, f"{place}/{import_path}") for above in folders_above(f"{user}/") for place in _PLACES]
        folders += ["/".join(words[start:]) for start in range(len(words))]
        if package := self._first(import_path, folders, "loose-import", build):
            return package
        root = self._first(import_path, [""], "loose-import", build)
        if root and root.name == likely_name(import_path):
            return root
        return _outside(import_path, is_accounted=_is_well_known(import_path))

    def _first(self, import_path: str, folders: Iterable[str | None], evidence: str, build: Build) -> Package | None:
        for folder in folders:
            if folder is not None and (name := self._package_name(folder, build)):
                return Package(import_path, name, folder, evidence)
        return None

    @remembered()
    def _package_name(self, folder: str, build: Build) -> str:
        """Generators and examples lie beside a package as `package main`, under a tag that is never set."""
        headers = [header for _, header in self.project.posted(PACKAGES, folder)]
        best = min(headers, key=lambda each: (each.package == "main", not holds(each.constraint, build)), default=None)
        return best.package if best else ""

    @remembered()
    def main_file(self, folder: str, package: str, build: Build) -> str:
        """The file that stands for a package as the target of an import."""

        def rank(file: tuple[str, Header]) -> tuple[bool, ...]:
            name = file[0].rpartition("/")[2]
            return not holds(file[1].constraint, build), name != f"{package}.go", name != "doc.go"

        return min((file for file in self.project.posted(PACKAGES, folder) if file[1].package == package), key=rank)[0]

    def read_with(self, path: str, imported_folders: Iterable[str]) -> list[str]:
        """The files that a server reads in order to answer for one, directly or by way of these.

        A folder's first file leads to all the others, and its first test to all the tests. So the lists of a package's
        files together grow with their number, and not with its square.
        """
        own = folder_of(path)
        sources, tests = self._files(own)
        found = list(sources if sources[:1] == (path,) else sources[:1])
        if is_test(path):
            found += tests if tests[:1] == (path,) else tests[:1]
        return found + [first for folder in imported_folders for first in self._files(folder)[0][:1]]

    @remembered()
    def _files(self, folder: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """A folder's sources and its tests."""
        paths = self.project.files_in(folder)
        return tuple([path for path in paths if not is_test(path)]), tuple(filter(is_test, paths))


def _is_well_known(import_path: str) -> bool:
    return is_standard(import_path) or import_path == "C" or import_path.startswith(_WIDELY_USED)


def _outside(import_path: str, *, is_accounted: bool) -> Package:
    return Package(import_path, likely_name(import_path), None, "outside-import" if is_accounted else UNACCOUNTED)
