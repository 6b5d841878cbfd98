"""Rust's rules, and the set-up of its language server."""

from edgewise.binding.guessing import GUESS_RULES
from edgewise.binding.project import Project
from edgewise.binding.sites import Rule
from edgewise.languages.base import Language, ServerContext, ServerWorkspace
from edgewise.languages.rust.binder import RustBinder
from edgewise.languages.rust.extraction import extract
from edgewise.languages.rust.server import workspaces
from edgewise.languages.rust.shapes import Body, Item
from edgewise.syntax.facts import Facts
from edgewise.workspace.cargo import Packages, read_packages
from edgewise.workspace.files import ProjectFiles
from edgewise.workspace.source import Source

_RULES = {
    "scope": Rule("the name is defined in this scope or one around it", "language"),
    "import": Rule("a path or a `use` leads to it", "language"),
    "star-import": Rule("a glob import brings the name in", "language"),
    "macro-scope": Rule("the macro is defined in a module whose macros reach this one", "language"),
    "outside-import": Rule("the path leads into a crate that is not in the project", "language"),
    "undeclared-crate": Rule("the path starts with a name that nothing defines, so with another crate", "inference"),
    "outside-glob": Rule("nothing here defines the name, and a glob imports from another crate", "inference"),
    "outside-macro": Rule("no macro of the project with this name is in scope", "inference"),
    "builtin": Rule("the name is in the prelude, and nothing hides it", "language"),
    "conditional-definition": Rule("a test build for Linux with the default features compiles this one", "inference"),
    "other-configuration": Rule("another platform or set of features compiles this one instead", "language"),
    "type-member": Rule("the path names the type, and this is its item", "language"),
    "declared-type": Rule("the receiver is `self` or a field of it, and this is its type's method", "language"),
    "inferred-type": Rule("the receiver's type follows from declarations, and this is its method", "inference"),
    "trait-bound": Rule("all that is known of the type is that it has this trait", "language"),
    "blanket-impl": Rule("the type meets the bounds of this impl for any type", "inference"),
    "extension-method": Rule("the project implements this trait for the type, which is from outside", "inference"),
    "impl-choice": Rule("the types around the call select this impl of the trait", "inference"),
    "several-impls": Rule("several impls have this item, and the types that select one are not known", "guess"),
    "several-configurations": Rule("the name has a definition for each of several configurations", "guess"),
    "unseen-impl": Rule("the project's type has no such impl in sight, though a macro may write one", "guess"),
    "trait-item": Rule("the trait has this item, and the impl that is meant is not known", "guess"),
    "class-hierarchy": Rule("the impl is of the trait that declares it", "language"),
    "operator": Rule("the operand's type has this method for the operator", "inference"),
    "forwarded": Rule("the standard method that is called hands its work to this impl", "inference"),
    "macro-body": Rule("the name means this where the macro is defined", "inference"),
    "local-value": Rule("a parameter or a local variable is called, which no definition stands for", "language"),
    "variable-value": Rule("a constant's value is called, which no definition stands for", "inference"),
    "outside-base": Rule("the item comes from a trait outside the project", "inference"),
    "outside-type": Rule("the receiver's type has this item from outside the project", "inference"),
    "foreign-name": Rule("no impl or trait of the project has such an item", "inference"),
    "undefined-name": Rule("nothing binds this name; a macro may define it", "inference"),
    "missing-module": Rule("the module has no file", "inference"),
    "too-deep": Rule("the chain of definitions is too long to follow", "inference"),
}


class Implementation(Language[Packages, list[Item], Body]):
    layout_type = Packages
    interface_type = list[Item]
    body_type = Body
    rules = _RULES | GUESS_RULES

    def layout(self, files: ProjectFiles) -> Packages:
        return read_packages(files)

    def extract(self, source: Source) -> Facts[list[Item], Body]:
        return extract(source)

    def binder(self, project: Project[Packages, list[Item]]) -> RustBinder:
        return RustBinder(project)

    def server_workspaces(self, layout: Packages, context: ServerContext) -> list[ServerWorkspace]:
        return workspaces(context)
