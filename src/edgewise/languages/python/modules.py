"""Which file an import means, and whether a library accounts for one that means none."""

import posixpath
import sys

from edgewise.binding.project import remembered
from edgewise.languages.python.declarations import Declarations, PythonProject
from edgewise.languages.python.dependencies import SOMETIMES_STANDARD, WIDELY_USED
from edgewise.languages.python.shapes import MODULES
from edgewise.languages.python.values import Module
from edgewise.workspace.files import folders_above


class Modules:
    def __init__(self, project: PythonProject, declarations: Declarations) -> None:
        self.project = project
        self._declarations = declarations
        self._libraries = WIDELY_USED.union(project.layout.libraries)

    def find(self, importer: str, level: int, dotted: str) -> Module:
        return self._found(*self._outlook(importer), level, dotted)

    def reach(self, importer: str, level: int, dotted: str) -> tuple[Module, tuple[str | None, ...]]:
        """The module, and the files of all on the way there, its own included."""
        return self._reached(*self._outlook(importer), level, dotted)

    def _outlook(self, importer: str) -> tuple[str, tuple[str, ...]]:
        """All that a file's imports depend on: its folder, and those that it puts on `sys.path`."""
        return importer.rpartition("/")[0], tuple(self._declarations.search_path(importer))

    def _found(self, folder: str, inserted: tuple[str, ...], level: int, dotted: str) -> Module:
        if level:
            return self._relative(folder, level, dotted)
        return (inserted and self._among(inserted, dotted)) or self._absolute(folder, dotted)

    @remembered()
    def _reached(
        self, folder: str, inserted: tuple[str, ...], level: int, dotted: str
    ) -> tuple[Module, tuple[str | None, ...]]:
        module, package = self._found(folder, inserted, level, dotted), dotted.rpartition(".")[0]
        return module, (*(self._reached(folder, inserted, level, package)[1] if package else ()), module.path)

    @remembered()
    def inside(self, package: Module, name: str) -> Module:
        """A submodule. A regular package or a module comes before a namespace package."""
        dotted = f"{package.name}.{name}" if package.name.strip(".") else package.name + name
        if dotted in self.project.layout.packages:
            stems: tuple[str, ...] = (self.project.layout.packages[dotted],)
        else:
            stems = tuple(f"{folder}/{name}" if folder else name for folder in package.folders)
        for stem in stems:
            if path := self._file(f"{stem}/__init__"):
                return Module(path, (stem,), dotted, package.sure)
            if path := self._file(stem):
                return Module(path, (), dotted, package.sure)
        return Module(None, tuple(stem for stem in stems if self.project.has_folder(stem)), dotted, package.sure)

    @remembered(True)
    def is_library(self, top: str) -> bool:
        """Whether something outside the project is known to have a top-level name, and nothing inside may."""
        if top in sys.stdlib_module_names or top in SOMETIMES_STANDARD:
            return True
        if top.lower() not in self._libraries:
            return False
        stems = (posixpath.splitext(path)[0] for path, _ in self.project.posted(MODULES, top))
        folders = (posixpath.dirname(stem.removesuffix("/__init__")) for stem in stems)
        return all(self._is_in_package(folder) for folder in folders)

    def qualified_name(self, path: str) -> str:
        layout, folder = self.project.layout, path.rpartition("/")[0]
        renamed = [(at, name) for name, at in layout.packages.items() if not at or path.startswith(f"{at}/")]
        root, package = self._root_of(path, folder), ""
        if renamed and (max(renamed)[0] or not root):
            root, package = max(renamed)
        names = [*filter(None, [package]), *posixpath.splitext(path[len(root) :].lstrip("/"))[0].split("/")]
        return ".".join(names[:-1] if names[-1] == "__init__" and len(names) > 1 else names)

    def _root_of(self, path: str, folder: str) -> str:
        layout, top = self.project.layout, self._above_package(folder)
        root = max((r for r in layout.roots_of(path) if not r or path.startswith(f"{r}/")), key=len, default="")
        # Folders between a source root and the file are namespace packages, if their names allow it.
        between = top[len(root) :].strip("/").split("/")
        is_namespace = all(map(str.isidentifier, between)) and (top == folder or root not in layout.projects)
        return root if len(top) <= len(root) or is_namespace else top

    def _file(self, stem: str) -> str | None:
        stem = stem.lstrip("/")
        return next((stem + suffix for suffix in (".py", ".pyi") if self.project.exists(stem + suffix)), None)

    def _is_in_package(self, folder: str) -> bool:
        return any(self._file(f"{each}/__init__") for each in (folder, *folders_above(folder)))

    @remembered()
    def _above_package(self, folder: str) -> str:
        """The folder that holds the outermost regular package around this one; itself, if it is no package."""
        while folder and self._file(f"{folder}/__init__"):
            folder = folder.rpartition("/")[0]
        return folder

    @remembered()
    def _relative(self, folder: str, level: int, dotted: str) -> Module:
        folders = [folder, *folders_above(folder)]
        if level > len(folders):
            return Module(None, (), "." * level + dotted)
        start = folders[level - 1]
        return self._descend(Module(self._file(f"{start}/__init__"), (start,), "." * level), dotted)

    def _among(self, roots: tuple[str, ...], dotted: str, sure: bool = True) -> Module | None:
        """The module, if it has a file under one of these roots."""
        found = self._descend(Module(None, roots, "", sure), dotted)
        return found if found.path else None

    @remembered()
    def _absolute(self, folder: str, dotted: str) -> Module:
        layout, top = self.project.layout, dotted.partition(".")[0]
        is_standard = top in sys.stdlib_module_names
        if top in layout.packages:
            return self._descend(Module(None, (), ""), dotted)
        if top in sys.builtin_module_names or (is_standard and "" in layout.packages.values()):
            return Module(None, (), dotted)
        roots = tuple(layout.roots_of(f"{folder}/"))
        if is_standard:
            return self._among(roots, dotted) or Module(None, (), dotted)
        found, searched = self._on_own_path(folder, roots, dotted)
        if found.path or self._among(searched, top):
            return found
        inserted = tuple(each for above in folders_above(f"{folder}/") for each in self._inserted_for_tests(above))
        return self._among(inserted, dotted) or self._elsewhere(folder, searched, dotted, found)

    def _on_own_path(self, folder: str, roots: tuple[str, ...], dotted: str) -> tuple[Module, tuple[str, ...]]:
        """The module, and the folders searched. A script's folder, or the one above a package, is on the path too."""
        own = self._above_package(folder)
        rooted = self._descend(Module(None, roots, ""), dotted)
        if any(self._file(f"{above}/__init__") for above in folders_above(own)):
            return rooted, roots
        searched = tuple(dict.fromkeys((own, *roots)))
        found = self._descend(Module(None, searched, ""), dotted)
        # The folder may be a namespace package itself, which holds a module of its own name.
        may_be_namespace = own != folder and own.rpartition("/")[2] == dotted.partition(".")[0]
        prefers_rooted = (not found.path or may_be_namespace) and bool(rooted.path or rooted.folders)
        return rooted if prefers_rooted else found, searched

    def _inserted_for_tests(self, folder: str) -> list[str]:
        conftest = posixpath.join(folder, "conftest.py")
        return self._declarations.search_path(conftest) if self.project.exists(conftest) else []

    def _elsewhere(self, folder: str, searched: tuple[str, ...], dotted: str, fallback: Module) -> Module:
        """The one module of this name above the importer, or else in the other sub-projects."""
        own = self._above_package(folder)
        above = [] if fallback.folders else [own, *folders_above(own)]
        for others in (above, self.project.layout.all_roots()):
            roots = [root for root in others if root not in searched and not self._file(f"{root}/__init__")]
            matches = list(filter(None, (self._among((root,), dotted, False) for root in roots)))
            if len(matches) == 1:
                return matches[0]
        return fallback

    def _descend(self, module: Module, dotted: str) -> Module:
        for name in filter(None, dotted.split(".")):
            module = self.inside(module, name)
        return module
