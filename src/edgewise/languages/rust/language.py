"""Rust's rules, and the set-up of its language server."""

from collections.abc import Mapping

from edgewise.binding.project import Project
from edgewise.binding.rules import Rule
from edgewise.languages.base import Language, MissingDependencies, ServerContext, ServerWorkspace
from edgewise.languages.rust.binder import RustBinder
from edgewise.languages.rust.cargo import Packages, read_packages
from edgewise.languages.rust.extraction import extract
from edgewise.languages.rust.items import declarations
from edgewise.languages.rust.server import missing_crates, workspaces
from edgewise.languages.rust.shapes import Body, Interface
from edgewise.syntax.facts import Facts
from edgewise.workspace.files import ProjectFiles
from edgewise.workspace.source import Source

_RULES = {
    "macro-scope": Rule("the macro is defined in a module whose macros reach this one", "language"),
    "outside-glob": Rule("nothing here defines the name, and a glob imports from another crate", "inference"),
    "outside-macro": Rule("no macro of the project with this name is in scope", "inference"),
    "other-configuration": Rule("another platform or set of features compiles this one instead", "language"),
    "type-member": Rule("the path names the type, and this is its item", "language"),
    "declared-type": Rule("the receiver is `self` or a field of it, and this is its type's member", "language"),
    "trait-bound": Rule("all that is known of the type is that it has this trait", "language"),
    "blanket-impl": Rule("the type meets the bounds of this impl for any type", "inference"),
    "extension-method": Rule("the project implements this trait for the type, which is from outside", "inference"),
    "impl-choice": Rule("the types around the call select this impl of the trait", "inference"),
    "several-impls": Rule("several impls have this item, and the types that select one are not known", "guess"),
    "several-configurations": Rule("the name has a definition for each of several configurations", "guess"),
    "unseen-impl": Rule("the project's type has no such impl in sight, though a macro may write one", "guess"),
    "trait-item": Rule("the trait has this item, and the impl that is meant is not known", "guess"),
    "operator": Rule("the operand's type has this method for the operator", "inference"),
    "forwarded": Rule("the standard method that is called hands its work to this impl", "inference"),
    "named-in-attribute": Rule("an attribute names it, for the macro that reads the attribute", "inference"),
    "macro-body": Rule("the name means this where the macro is defined", "inference"),
}


class Implementation(Language[Packages, Interface, Body]):
    layout_type = Packages
    interface_type = Interface
    body_type = Body
    own_rules = _RULES

    def layout(self, files: ProjectFiles) -> Packages:
        return read_packages(files)

    def extract(self, source: Source) -> Facts[Interface, Body]:
        return extract(source)

    def binder(self, project: Project[Packages, Interface]) -> RustBinder:
        return RustBinder(project)

    def declarations(self, interface: Interface) -> Mapping[str, bytes]:
        return declarations(interface)

    def missing_dependencies(self, layout: Packages, files: ProjectFiles) -> MissingDependencies | None:
        names = missing_crates(files)
        return MissingDependencies(names, "cargo fetch") if names else None

    def server_workspaces(self, layout: Packages, context: ServerContext) -> list[ServerWorkspace]:
        return workspaces(context)
