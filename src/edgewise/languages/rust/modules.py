"""The tree of packages, crates and modules, and which of its parts are compiled."""

import posixpath

from edgewise.binding.project import remembered
from edgewise.languages.rust.cargo import Package
from edgewise.languages.rust.conditions import holds
from edgewise.languages.rust.items import Items
from edgewise.languages.rust.shapes import Handle
from edgewise.workspace.files import join, nearest_folder

_LOOSE = Package()


class Modules:
    def __init__(self, items: Items) -> None:
        self.project = items.project
        self._items = items

    def package(self, path: str) -> Package:
        folder = nearest_folder(path, self.project.layout)
        return _LOOSE if folder is None else self.project.layout[folder]

    def is_active(self, handle: Handle) -> bool:
        condition = self._items[handle].condition
        return not condition or holds(condition, self.package(handle[0]))

    @remembered()
    def unmet(self, scope: Handle) -> str:
        """The conditions that leave an item, or something around it, out of the build."""
        modules = [each if each[1] else self.declaration_of(each[0]) for each in self.ancestry(scope)]
        inactive = [each for each in (*dict(self._items.around(scope)), *modules) if each and not self.is_active(each)]
        return ",".join(self._items[each].condition for each in inactive)

    @remembered()
    def is_reachable(self, folder: str, other: str) -> bool:
        """Whether code in one folder can name the types in another."""
        packages = self.project.layout
        reached = [nearest_folder(f"{folder}/", packages)]
        for each in reached:
            linked = packages[each].dependencies.values() if each is not None else ()
            reached += [place for place in linked if place is not None and place not in reached]
        return nearest_folder(f"{other}/", packages) in reached

    @remembered()
    def file_of(self, declaration: Handle) -> str | None:
        """The file that a `mod name;` loads."""
        path, item = declaration[0], self._items[declaration]
        inline: list[str] = []
        scope = self._items.above(declaration)
        while scope[1]:
            if self._items.kind(scope) == "module":
                inline.insert(0, self._items[scope].name)
            scope = self._items.above(scope)
        beside, below = posixpath.dirname(path), path.removesuffix(".rs")
        owns_folder = posixpath.basename(path) in ("mod.rs", "lib.rs", "main.rs") or (item.file and not inline)
        # A crate root or a file loaded by `#[path]` has its modules beside it, whatever it is called.
        for folder in (beside,) if owns_folder else (below, beside):
            for name in (item.file,) if item.file else (f"{item.name}.rs", f"{item.name}/mod.rs"):
                found = join(posixpath.join(folder, *inline), name)
                if found and found != path and self.project.exists(found):
                    return found
        return None

    @remembered()
    def declaration_of(self, path: str) -> Handle | None:
        """The `mod name;` that loads a file. None makes the file a crate's root."""
        if not path or path == self.package(path).library:
            return None
        folder, stem = posixpath.split(path.removesuffix(".rs"))
        for name in (stem, posixpath.basename(folder)) if stem == "mod" else (stem,):
            for declaration in self._items.listed(f"mod {name}"):
                if declaration[0] and self.file_of(declaration) == path:
                    return declaration
        return None

    @remembered(on_cycle=())
    def ancestry(self, scope: Handle) -> tuple[Handle, ...]:
        """The modules around a scope, from its own to the crate's root."""
        module = list(self._items.around(scope))[-1][0]
        outer = self._items.above(module) if module[1] else self.declaration_of(module[0])
        if outer is None:
            outer = self._likely_parent(module[0])
        elif not module[1]:
            outer = self._items.above(outer)
        return (module, *self.ancestry(outer)) if outer else (module,)

    def _likely_parent(self, path: str) -> Handle | None:
        """For a file among a library's that nothing in sight declares, as when a macro writes the `mod`."""
        root, folder = self.package(path).library, posixpath.dirname(path.removesuffix("/mod.rs"))
        top = posixpath.dirname(root)
        is_target = path in (root, f"{top}/main.rs", *self.package(path).targets) or path.startswith(f"{top}/bin/")
        if is_target or not top or not path.startswith(f"{top}/"):
            return None
        parents = (root,) if folder == top else (f"{folder}.rs", f"{folder}/mod.rs", root)
        return next(((each, 0) for each in parents if self.project.exists(each)), None)

    def qualifier(self, path: str) -> str:
        *inner, root = self.ancestry((path, 0))
        package = self.package(root[0])
        crate = package.name if root[0] == package.library or root[0].endswith("src/main.rs") else ""
        declared = [module if module[1] else self.declaration_of(module[0]) or module for module in reversed(inner)]
        return "::".join([crate or self._items[root].name, *(self._items[module].name for module in declared), ""])

    def is_inside(self, scope: Handle, item: Handle) -> bool:
        """Whether a scope lies in the module of an item, and so sees what that keeps private."""
        return self.ancestry(item)[0] in self.ancestry(scope)
