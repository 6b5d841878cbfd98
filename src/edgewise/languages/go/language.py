"""Go's rules, and how gopls's answers are read."""

from collections.abc import Mapping, Sequence

from edgewise.binding.project import Project
from edgewise.binding.rules import Rule
from edgewise.binding.sites import Site
from edgewise.languages.base import Language, MissingDependencies, ServerContext, ServerWorkspace
from edgewise.languages.go.binder import GoBinder
from edgewise.languages.go.dependencies import missing_modules
from edgewise.languages.go.extraction import extract
from edgewise.languages.go.facts import Body, File
from edgewise.languages.go.layout import Layout, find_layout
from edgewise.languages.go.server import workspaces
from edgewise.syntax.facts import Definition, Facts
from edgewise.workspace.files import ProjectFiles
from edgewise.workspace.source import Source

_RULES = {
    "declared-type": Rule("the receiver's type follows from declarations, and this is its member", "language"),
    "build-twin": Rule("several files declare the name, and the build constraints choose this one", "language"),
    "other-build": Rule("this stands in for the target under other build constraints", "language"),
    "conditional-definition": Rule("several files declare the name, and no build constraint decides", "guess"),
    "field-order": Rule("a literal without keys sets the fields in the order of their declaration", "language"),
    "variable-value": Rule("a variable's value is called, which no definition stands for", "language"),
    "field-value": Rule("a field's value is called, which no definition stands for", "language"),
    "outside-type": Rule("the receiver is of a type from outside the project", "language"),
    "method-set": Rule("the type has all the interface's methods, with the same signatures", "language"),
    "generic-method-set": Rule("the type has all the interface's methods, for some type arguments", "inference"),
    "known-methods": Rule("the type fits all that can be seen of the interface, which may ask for more", "guess"),
    "some-methods": Rule("the type has most of the interface's methods, and may embed the rest from outside", "guess"),
}
_CALLABLE = ("function", "method")
_VALUES = ("field", "variable", "constant")
_ACCEPTED = {"call": _CALLABLE, "reference": _CALLABLE, "read": (*_VALUES, *_CALLABLE), "write": _VALUES}
_TYPES = ("class", "interface", "type")


class Implementation(Language[Layout, File, Body]):
    layout_type = Layout
    interface_type = File
    body_type = Body
    own_rules = _RULES

    def layout(self, files: ProjectFiles) -> Layout:
        layout = find_layout(files)
        missing_modules(layout, files)  # So that their coming renews the server's answers.
        return layout

    def missing_dependencies(self, layout: Layout, files: ProjectFiles) -> MissingDependencies | None:
        names = missing_modules(layout, files)
        return MissingDependencies(names, "go mod download") if names else None

    def extract(self, source: Source) -> Facts[File, Body]:
        return extract(source)

    def binder(self, project: Project[Layout, File]) -> GoBinder:
        return GoBinder(project)

    def declarations(self, interface: File) -> Mapping[str, bytes]:
        return interface.digests()

    def server_workspaces(self, layout: Layout, context: ServerContext) -> list[ServerWorkspace]:
        return workspaces(layout, context)

    def accept(self, site: Site, found: Sequence[Definition]) -> Sequence[str]:
        """A field or a variable that holds a function is no target of a call, and a conversion is no call."""
        kinds = _ACCEPTED.get(site.kind, _TYPES)
        return [definition.id for definition in found if definition.kind in kinds and definition.name == site.name]
