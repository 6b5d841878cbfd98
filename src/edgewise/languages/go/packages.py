"""The project as one file sees it: in that file's build, and with test files only where they are compiled too.

Another file is read one declaration at a time, by the keys of `File.digests`.
"""

from typing import NamedTuple

from msgspec.structs import replace

from edgewise.binding.project import Posting, Project, ValueT
from edgewise.binding.terms import Ref
from edgewise.languages.go import library
from edgewise.languages.go.constraints import build_for, holds
from edgewise.languages.go.facts import NAMES, File, Import, Transfer
from edgewise.languages.go.imports import Imports
from edgewise.languages.go.layout import Layout
from edgewise.languages.go.names import folder_of, is_standard, is_test
from edgewise.languages.go.terms import Term
from edgewise.languages.go.values import Package


class Choice(NamedTuple):
    """The file that declares a name in this build, and those that do in others. `clear` if the tags decide it."""

    path: str
    twins: tuple[str, ...] = ()
    clear: bool = True

    def evidence(self, otherwise: str) -> str:
        return "conditional-definition" if not self.clear else "build-twin" if self.twins else otherwise


class Packages:
    def __init__(self, project: Project[Layout, File], imports: Imports, path: str, file: File) -> None:
        self.path = path
        self.build = build_for(file.constraint, project.layout.system, project.layout.processor)
        self._project = project
        self._imports = imports
        # The file's own terms include those of its functions' bodies, so they are numbered otherwise than others see.
        self._own = file
        self._terms: dict[str, list[Term]] = {path: file.terms}

    def _read(self, path: str, key: str) -> File:
        if path == self.path:
            return self._own
        return library.file(path) if library.is_library(path) else self._project.declaration(path, key)

    def terms(self, path: str) -> list[Term]:
        """To read on in a declaration that one of the methods below has given."""
        terms = self._terms.get(path)
        if terms is None:
            file = library.file(path) if library.is_library(path) else self._project.covered(path)
            terms = self._terms[path] = file.terms
        return terms

    def package_name(self, path: str) -> str:
        return self._read(path, "header").package

    def declared(self, path: str, name: str) -> Ref | None:
        return self._read(path, f"name {name}").names.get(name)

    def declared_type(self, path: str, symbol: str) -> Ref:
        return self._read(path, f"type {symbol}").types[symbol]

    def method(self, path: str, owner: str, name: str) -> Ref | None:
        return self._read(path, f"method {owner}.{name}").methods[owner].get(name)

    def method_names(self, path: str, owner: str) -> list[str]:
        return list(self._read(path, f"methods {owner}").methods[owner])

    def transfers(self, path: str, key: str) -> list[Transfer]:
        return self._read(path, key).transfers.get(key, [])

    def posted(self, posting: Posting[ValueT], name: str) -> list[tuple[str, ValueT]]:
        """By the project and by the standard library."""
        return self._project.posted(posting, name) + library.posted(posting, name)

    def visible(self, posting: Posting[str], folder: str, package: str, name: str, user: str) -> list[str]:
        """The package's files that have posted a name, as `user` or this file sees them."""
        with_tests = any(is_test(path) and folder == folder_of(path) for path in (self.path, user))
        look_up = library.posted if library.is_library(folder) else self._project.posted
        posted = look_up(posting, f"{folder} {name}")
        return [path for path, its_package in posted if its_package == package and (with_tests or not is_test(path))]

    def declaring(self, folder: str, package: str, name: str, user: str) -> Choice | None:
        return self.choose(self.visible(NAMES, folder, package, name, user), user)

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
        return holds(self._read(path, "header").constraint, self.build)

    def _may_be_built_with(self, path: str) -> bool:
        layout = self._project.layout
        both = "&&".join(filter(None, (self._read(path, "header").constraint, self._own.constraint)))
        return holds(both, build_for(both, layout.system, layout.processor))

    def find(self, user: str, import_path: str) -> Package:
        return self._imports.find(folder_of(self.path if library.is_library(user) else user), import_path, self.build)

    def imported(self, path: str, name: str) -> list[Package]:
        """What a file imports under an alias or under the name that the path suggests. Dot imports have the dot."""
        imports = [each for each in self._read(path, f"import {name}").imports if each.name == name]
        found = [(each, self.find(path, each.path)) for each in imports]
        return [package for each, package in found if each.has_alias or package.name == name]

    def imported_otherwise(self, path: str, name: str) -> Package | None:
        """A package that has this name, which its path does not suggest."""
        unseen: list[tuple[Import, Package]] = []
        for each in self._read(path, "imports").imports:
            package = self.find(path, each.path)
            if not each.has_alias and package.name == name:
                return package
            if each.misnamed and package.folder is None and not is_standard(each.path):
                unseen.append((each, package))
        # One without source at hand must be among those that the file never names otherwise.
        alike = [package for each, package in unseen if name in each.path.lower().replace("-", "")]
        candidates = alike or [package for _, package in unseen]
        if not candidates:
            return None
        return replace(candidates[0], name=name, path=candidates[0].path if len(candidates) == 1 else name)
