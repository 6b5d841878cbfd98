"""Which file an import means."""

import sys
from typing import NamedTuple

from edgewise.binding.project import Project, remembered
from edgewise.languages.python.layout import Layout
from edgewise.languages.python.shapes import Interface
from edgewise.workspace.files import folders_above


class Module(NamedTuple):
    """`path` is its file, if it has one, and `folders` hold its submodules. `name` is how it was imported.

    With no file it is a namespace package, or else not in the project at all. `sure` is False if it was found outside
    the importer's own source roots.
    """

    path: str | None
    folders: tuple[str, ...]
    name: str
    sure: bool = True


class Modules:
    def __init__(self, project: Project[Layout, Interface]) -> None:
        self.project = project

    def find(self, importer: str, level: int, dotted: str) -> Module:
        folder = importer.rpartition("/")[0]
        return self._relative(folder, level, dotted) if level else self._absolute(folder, dotted)

    @remembered()
    def inside(self, package: Module, name: str) -> Module:
        """A submodule. A regular package or a module comes before a namespace package."""
        dotted = f"{package.name}.{name}" if package.name.strip(".") else package.name + name
        stems = tuple(f"{folder}/{name}" if folder else name for folder in package.folders)
        for stem in stems:
            if path := self._file(f"{stem}/__init__"):
                return Module(path, (stem,), dotted, package.sure)
            if path := self._file(stem):
                return Module(path, (), dotted, package.sure)
        return Module(None, tuple(stem for stem in stems if self.project.has_folder(stem)), dotted, package.sure)

    def qualified_name(self, path: str) -> str:
        layout, folder = self.project.layout, path.rpartition("/")[0]
        top = self._above_package(folder)
        root = max((r for r in layout.roots_of(path) if not r or path.startswith(f"{r}/")), key=len, default="")
        # Folders between a source root and the file are namespace packages, if their names allow it.
        between = top[len(root) :].strip("/").split("/")
        is_namespace = all(map(str.isidentifier, between)) and (top == folder or root not in layout.projects)
        root = root if len(top) <= len(root) or is_namespace else top
        names = path[len(root) :].lstrip("/").rpartition(".")[0].split("/")
        names = [layout.package, *names] if layout.package and not root else names
        return ".".join(names[:-1] if names[-1] == "__init__" and len(names) > 1 else names)

    def _file(self, stem: str) -> str | None:
        stem = stem.lstrip("/")
        return next((stem + suffix for suffix in (".py", ".pyi") if self.project.exists(stem + suffix)), None)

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

    @remembered()
    def _absolute(self, folder: str, dotted: str) -> Module:
        layout, top = self.project.layout, dotted.partition(".")[0]
        if top == layout.package:
            return self._descend(Module(self._file("__init__"), ("",), top), dotted.partition(".")[2])
        roots, own = layout.roots_of(f"{folder}/"), self._above_package(folder)
        is_standard = top in sys.stdlib_module_names
        if top in sys.builtin_module_names or (is_standard and layout.package):
            return Module(None, (), dotted)
        # A script's folder, or the one above a package, is on the path too. Not so a namespace package's.
        in_package = any(self._file(f"{above}/__init__") for above in folders_above(own))
        near = roots if is_standard or in_package else [own, *roots]
        found = self._descend(Module(None, tuple(dict.fromkeys(near)), ""), dotted)
        if near is not roots and (not found.path or (own != folder and own.rpartition("/")[2] == top)):
            # The folder may be a namespace package itself, which holds a module of its own name.
            rooted = self._descend(Module(None, tuple(roots), ""), dotted)
            found = rooted if rooted.path or rooted.folders else found
        if found.path or is_standard:
            return found if found.path else Module(None, (), dotted)
        if found.folders or self.inside(Module(None, tuple(near), ""), top).path:
            return found
        for others in ([own, *folders_above(own)], layout.all_roots()):
            roots = [root for root in others if root not in near and not self._file(f"{root}/__init__")]
            modules = [self._descend(Module(None, (root,), "", False), dotted) for root in roots]
            if len(matches := [module for module in modules if module.path]) == 1:
                return matches[0]
        return found

    def _descend(self, module: Module, dotted: str) -> Module:
        for name in filter(None, dotted.split(".")):
            module = self.inside(module, name)
        return module
