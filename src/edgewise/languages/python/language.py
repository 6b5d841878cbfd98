"""Python's rules, and the set-up of its language servers."""

import keyword
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from edgewise.binding.project import Project
from edgewise.binding.rules import Rule
from edgewise.binding.sites import Site
from edgewise.languages.base import Binder, Language, MissingDependencies, RollCall, ServerContext, ServerWorkspace
from edgewise.languages.python import dependencies
from edgewise.languages.python.declarations import digests
from edgewise.languages.python.layout import Layout, find_layout
from edgewise.languages.python.shapes import Body, Interface
from edgewise.syntax.facts import Definition, Facts
from edgewise.workspace.files import ProjectFiles, nearest_folder
from edgewise.workspace.source import Source

_RULES = {
    "lazy-export": Rule("the package has a `__getattr__`, and this is the only such definition in it", "guess"),
    "outside-chain": Rule("it is reached through attributes of something from outside the project", "inference"),
    "local-alias": Rule("the local variable is assigned this definition", "inference"),
    "flow-union": Rule("several types flow into the receiver, and this is the member of one of them", "guess"),
    "flow-override": Rule("what flows into the receiver has this method, or overrides it", "guess"),
    "subclass-member": Rule("the class lacks the member, and its subclasses have this one", "guess"),
    "outside-object": Rule("a library made the receiver, though the project has a method of this name", "inference"),
    "library-value": Rule("a library handed out the receiver, and this has the name", "guess"),
    "record-keyword": Rule("the class is made from its fields, and the keyword names this one", "inference"),
    "literal-name": Rule("`getattr` or its like is given the name of this field of the receiver", "inference"),
    "typed-key": Rule("the receiver is a typed dict, and the key names this field", "language"),
    "missing-member": Rule(
        "the receiver's class or module is known, and the project gives it no such member", "inference"
    ),
}
_DATA = ("field", "constant", "variable", "type")
_CALLED_FOR_A_CLASS = ("__init__", "__new__", "__call__")


class Implementation(Language[Layout, Interface, Body]):
    layout_type = Layout
    interface_type = Interface
    body_type = Body
    own_rules = _RULES

    def layout(self, files: ProjectFiles) -> Layout:
        return find_layout(files)

    def extract(self, source: Source) -> Facts[Interface, Body]:
        from edgewise.languages.python.extraction import extract

        return extract(source)

    def binder(self, project: Project[Layout, Interface]) -> Binder[Body]:
        from edgewise.languages.python.binder import PythonBinder

        return PythonBinder(project)

    def declarations(self, interface: Interface) -> Mapping[str, bytes]:
        return digests(interface)

    def missing_dependencies(self, layout: Layout, files: ProjectFiles) -> MissingDependencies | None:
        return dependencies.missing(files)

    def server_workspaces(self, layout: Layout, context: ServerContext) -> list[ServerWorkspace]:
        """One for each sub-project, whose own roots come before those of the others."""
        root = context.files.root
        paths: dict[str, list[str]] = {}
        for path in context.files.sources:
            paths.setdefault(nearest_folder(path, layout.projects) or "", []).append(path)
        renamed = _linked_packages(layout, context)
        workspaces = []
        for folder, own in paths.items():
            roots = [root / each for each in dict.fromkeys([*layout.roots_of(f"{folder}/"), *layout.all_roots()])]
            if layout.packages.get(root.name) == "":
                roots = [root.parent, *(each for each in roots if each != root)]
            places = (base / name for base in (root / folder, root) for name in (".venv", "venv"))
            environment = next((str(place) for place in places if (place / "pyvenv.cfg").is_file()), None)
            variables = {
                "source_roots": list(map(str, roots + renamed)),
                "environment": environment,
                "interpreter": f"{environment}/bin/python" if environment and context.trust else sys.executable,
            }
            workspaces.append(
                ServerWorkspace(root / folder, own, variables, roll_call=_roll_call(layout, root / folder))
            )
        return workspaces

    def accept(self, site: Site, found: Sequence[Definition]) -> Sequence[str]:
        """Servers name an alias beside its target, and a constructor beside its class or in place of it."""
        code = [d for d in found if d.kind in ("class", "function", "method")]
        if site.kind == "type_ref":
            # ty takes `type[T]` in a class with a method `type` for that method.
            return [d.id for d in code or found if d.kind not in ("function", "method")]
        if site.kind == "import":
            return [d.id for d in code or found]
        is_access = site.kind in ("read", "write")
        fields = [d.id for d in found if is_access and d.kind in _DATA and d.name == site.name]
        if site.name not in _CALLED_FOR_A_CLASS:
            made = [d.parent for d in code if d.name in ("__init__", "__new__") and d.parent]
            code = [d for d in code if d.name not in _CALLED_FOR_A_CLASS]
            if not code:
                return fields or [owner for owner in made if owner.endswith((f":{site.name}", f".{site.name}"))]
        if site.arguments is not None:
            return fields + [d.id for d in code if "property" not in d.traits]
        if site.kind == "write":
            return fields
        # A property's setter has the name of its getter, and is not what a read runs.
        return fields + [d.id for d in code if "property" not in d.traits or "#" not in d.id.rpartition(".")[2]]


def _roll_call(layout: Layout, folder: Path) -> RollCall:
    names = sorted(dependencies.WIDELY_USED.union(layout.libraries).difference(keyword.kwlist))
    places = {(line, len("import ") + 1): name for line, name in enumerate(names, 1)}
    return RollCall(folder / "edgewise-roll-call.py", "python", "".join(f"import {name}\n" for name in names), places)


def _linked_packages(layout: Layout, context: ServerContext) -> list[Path]:
    """A source root in which each package that has another name than its folder is a link to that."""
    renamed = {name: at for name, at in layout.packages.items() if name.isidentifier()}
    if renamed.get(context.files.root.name) == "":
        del renamed[context.files.root.name]
    links = context.scratch / "packages"
    for name, folder in renamed.items():
        links.mkdir(exist_ok=True)
        if not (links / name).is_symlink():
            (links / name).symlink_to(context.files.root / folder)
    return [links] if renamed else []
