"""The rules of TypeScript and JavaScript, and how their server's answers are read."""

import re
from collections.abc import Sequence

from edgewise.binding.flow import FLOW_RULES
from edgewise.binding.guessing import GUESS_RULES
from edgewise.binding.project import Project
from edgewise.binding.sites import Rule, Site
from edgewise.languages.base import Language, ServerContext, ServerWorkspace
from edgewise.languages.typescript.binder import TypeScriptBinder
from edgewise.languages.typescript.extraction import extract
from edgewise.languages.typescript.layout import Layout, find_layout
from edgewise.languages.typescript.server import workspaces
from edgewise.languages.typescript.terms import Body, Interface
from edgewise.syntax.facts import Definition, Facts
from edgewise.workspace.files import ProjectFiles
from edgewise.workspace.source import Source

_RULES = {
    "scope": Rule("the name is declared in this scope or one around it", "language"),
    "import": Rule("an import or a `require` leads to it", "language"),
    "loose-import": Rule("the import fits a package or a usual alias, though no project file says so", "inference"),
    "outside-import": Rule("it is imported from a module that is not in the project", "language"),
    "outside-star": Rule("the module lacks the name, and re-exports one from outside the project", "inference"),
    "declared-module": Rule("the project declares the module that it is imported from", "inference"),
    "builtin": Rule("the name is global, and the project does not declare it", "language"),
    "global": Rule("a script or a global declaration of the project has the name", "inference"),
    "repeated-global": Rule("several files declare this global name, and this is the first", "guess"),
    "alias": Rule("a constant or a property is assigned this definition", "inference"),
    "inferred-type": Rule("the receiver's type follows from type arguments, overloads or type operators", "inference"),
    "expected-type": Rule("the object is written where this type is expected", "inference"),
    "declaration-file": Rule("the declaration file beside this one declares it", "language"),
    "variable": Rule("the name is this variable, field or getter", "language"),
    "variable-value": Rule("a variable's value is used, which no definition stands for", "inference"),
    "local-value": Rule("a parameter or a local variable is called, which no definition stands for", "language"),
    "field-value": Rule("a field's value is called, which no definition stands for", "inference"),
    "inferred-field": Rule("the receiver's inferred type has a field of this name, whose value is called", "inference"),
    "outside-base": Rule("the member is inherited from a type outside the project", "inference"),
    "unseen-base": Rule("the class has a base outside the project, which may or may not have this method", "inference"),
    "outside-type": Rule("the receiver is of a type from outside the project", "inference"),
    "outside-flow": Rule("the receiver comes out of code outside the project, which may only hand it on", "guess"),
    "foreign-name": Rule("nothing in the project has a method of this name", "inference"),
    "unknown-receiver": Rule("the receiver is unknown, and no type of the project has such a method", "inference"),
    "missing-module": Rule("the import names no indexed file", "inference"),
    "missing-export": Rule("the module does not seem to export the name", "inference"),
    "asset": Rule("the import names a file that is not code", "language"),
    "too-deep": Rule("the chain of definitions is too long to follow", "inference"),
}
_RUNNABLE = ("class", "function", "method")
_SEVERAL = ("union", "partial-flow")


class Implementation(Language[Layout, Interface, Body]):
    layout_type = Layout
    interface_type = Interface
    body_type = Body
    rules = _RULES | FLOW_RULES | GUESS_RULES

    def layout(self, files: ProjectFiles) -> Layout:
        return find_layout(files)

    def extract(self, source: Source) -> Facts[Interface, Body]:
        return extract(source)

    def binder(self, project: Project[Layout, Interface]) -> TypeScriptBinder:
        return TypeScriptBinder(project)

    def server_workspaces(self, layout: Layout, context: ServerContext) -> list[ServerWorkspace]:
        return workspaces(layout, context.files)

    def accept(self, site: Site, found: Sequence[Definition]) -> Sequence[str]:
        """The server names every declaration of a name, and beside them the signature that a call has chosen."""
        if site.kind == "import":
            return [next((d.id for d in found if d.kind in _RUNNABLE), found[0].id)]
        if site.kind not in ("call", "reference"):
            types = [d.id for d in found if d.kind in ("class", "interface", "enum", "type")]
            return types or [d.id for d in found if d.kind == "function"]
        runnable = [d for d in found if d.kind in _RUNNABLE and "constructor" not in d.traits]
        if site.kind == "call":
            runnable = [d for d in runnable if "property" not in d.traits]
        named = [d for d in runnable if d.name == site.name]
        if site.verdict.evidence in _SEVERAL and named and all(d.id in site.verdict.targets for d in named):
            # Of a union's methods it names only the one whose signature stands for them all.
            return site.verdict.targets
        if not named and any(_declares_type(d) for d in found):
            return []
        made = [d.parent for d in found if "constructor" in d.traits and d.parent and site.kind == "call"]
        return [d.id for d in named or runnable] or made


def _declares_type(found: Definition) -> bool:
    """Whether it is a variable or a field with a type, which may hold anything of that type."""
    return found.kind not in _RUNNABLE and bool(re.search(rf"{re.escape(found.name)}[?!]?\s*:", found.signature or ""))
