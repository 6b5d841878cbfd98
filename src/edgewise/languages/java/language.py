"""Java's rules, and the set-up of its language server."""

from collections.abc import Mapping, Sequence

from edgewise.binding.project import Project
from edgewise.binding.rules import Rule
from edgewise.binding.sites import Site
from edgewise.jvm.classpath import fetch_command
from edgewise.languages import jvm
from edgewise.languages.base import Language, MissingDependencies, ServerContext, ServerWorkspace
from edgewise.languages.java.binder import JavaBinder
from edgewise.languages.java.extraction import extract
from edgewise.languages.java.layout import Layout, find_layout
from edgewise.languages.java.shadow import shadow_workspace
from edgewise.languages.java.shapes import Body, Interface
from edgewise.syntax.facts import Definition, Facts
from edgewise.workspace.files import ProjectFiles
from edgewise.workspace.source import Source

_RULES = {
    "same-package": Rule("it is declared in this package", "language"),
    "nearest-copy": Rule("several files declare the class, no build file decides, and this is the nearest", "guess"),
    "declared-type": Rule("the receiver's declared type has this member", "language"),
    "overload": Rule("the arguments' declared types choose this overload", "language"),
    "inferred-overload": Rule("the arguments' inferred types choose this overload", "inference"),
    "open-overload": Rule("an argument's type is unknown, and this overload may fit", "guess"),
    "only-overload": Rule("the arguments do not fit, but there is no other of this name", "language"),
    "generated": Rule("the member is generated from this declaration", "inference"),
    "implicit-super": Rule("a constructor that chains to no other calls this one first", "language"),
    "outside-type": Rule("by the declared types, it is a method of the JDK or of a library", "language"),
    "outside-inferred": Rule("by the inferred types, it is a method of the JDK or of a library", "inference"),
    "foreign-name": Rule("no class of the project has a method of this name", "language"),
}


class Implementation(Language[Layout, Interface, Body]):
    layout_type = Layout
    interface_type = Interface
    body_type = Body
    own_rules = _RULES | jvm.RULES

    def layout(self, files: ProjectFiles) -> Layout:
        return find_layout(files)

    def extract(self, source: Source) -> Facts[Interface, Body]:
        return extract(source)

    def binder(self, project: Project[Layout, Interface]) -> JavaBinder:
        return JavaBinder(project)

    def declarations(self, interface: Interface) -> Mapping[str, bytes]:
        return interface.declarations()

    def missing_dependencies(self, layout: Layout, files: ProjectFiles) -> MissingDependencies | None:
        return MissingDependencies(layout.missing, fetch_command(files)) if layout.missing else None

    def server_workspaces(self, layout: Layout, context: ServerContext) -> list[ServerWorkspace]:
        return [shadow_workspace(layout, context)]

    def accept(self, site: Site, found: Sequence[Definition]) -> Sequence[str]:
        """`this(...)` and `super(...)` lead to a constructor, or to a class that declares none."""
        if site.name in ("this", "super"):
            return [each.id for each in found if "constructor" in each.traits or each.kind == "class"]
        implicit = site.name in ("values", "valueOf")
        return [each.id for each in found if each.name == site.name or (implicit and each.kind == "enum")]
