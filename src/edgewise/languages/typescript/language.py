"""The rules of TypeScript and JavaScript, and how their server's answers are read."""

import re
from collections.abc import Mapping, Sequence

from edgewise.binding.doubts import Doubt
from edgewise.binding.project import Project
from edgewise.binding.rules import Rule
from edgewise.binding.sites import Site
from edgewise.languages.base import Binder, Language, MissingDependencies, ServerContext, ServerWorkspace
from edgewise.languages.typescript.listings import digests
from edgewise.languages.typescript.project.installed import missing_dependencies
from edgewise.languages.typescript.project.layout import Layout, find_layout
from edgewise.languages.typescript.project.server import workspaces
from edgewise.languages.typescript.terms import Body, Interface
from edgewise.syntax.facts import Definition, Facts
from edgewise.workspace.files import ProjectFiles
from edgewise.workspace.source import Source

_RULES = {
    "outside-star": Rule("the module lacks the name, and re-exports one from outside the project", "inference"),
    "declared-module": Rule("the project declares the module that it is imported from", "inference"),
    "global": Rule("a script or a global declaration of the project has the name", "inference"),
    "repeated-global": Rule("several files declare this global name, and this is the first", "guess"),
    "automatic-import": Rule("the build tool imports it by itself, from one of its folders", "language"),
    "registered-tag": Rule("this component has the tag, by its selector or its file's name", "inference"),
    "expected-type": Rule("the object is written where this type is expected", "inference"),
    "declaration-file": Rule("the declaration file beside this one declares it", "language"),
    "inferred-field": Rule("the receiver's inferred type has a field of this name, whose value is called", "inference"),
    "unseen-base": Rule("the class has a base outside the project, which may or may not have this method", "inference"),
    "outside-flow": Rule("the receiver comes out of code outside the project, which may only hand it on", "guess"),
    "any-member": Rule("the name is worked out at run time, and may be that of any of the object's methods", "guess"),
    "missing-export": Rule("the module does not seem to export the name", "inference"),
    "asset": Rule("the import names a file that is not code", "language"),
}
_RUNNABLE = ("class", "function", "method")
_DATA = ("field", "constant", "variable")
_SEVERAL = ("union", "partial-flow")


class Implementation(Language[Layout, Interface, Body]):
    layout_type = Layout
    interface_type = Interface
    body_type = Body
    own_rules = _RULES

    def layout(self, files: ProjectFiles) -> Layout:
        return find_layout(files)

    def extract(self, source: Source) -> Facts[Interface, Body]:
        from edgewise.languages.typescript.reading.extraction import extract

        return extract(source)

    def binder(self, project: Project[Layout, Interface]) -> Binder[Body]:
        from edgewise.languages.typescript.sites.binder import TypeScriptBinder

        return TypeScriptBinder(project)

    def declarations(self, interface: Interface) -> Mapping[str, bytes]:
        return digests(interface)

    def missing_dependencies(self, layout: Layout, files: ProjectFiles) -> MissingDependencies | None:
        return missing_dependencies(layout, files)

    def server_workspaces(self, layout: Layout, context: ServerContext) -> list[ServerWorkspace]:
        return workspaces(layout, context.files)

    def accept(self, site: Site, found: Sequence[Definition]) -> Sequence[str]:
        """The server names every declaration of a name, and beside them the signature that a call has chosen."""
        if site.kind == "import":
            return [next((d.id for d in found if d.kind in _RUNNABLE), found[0].id)]
        if site.kind == "write":
            return _fields(site, [d for d in found if (d.line, d.column) != (site.line, site.column)])
        if site.kind == "read":
            return [*_fields(site, found), *_code(site, found, is_called=site.arguments is not None)]
        if site.kind in ("call", "reference"):
            return _code(site, found, is_called=site.kind == "call")
        types = [d.id for d in found if d.kind in ("class", "interface", "enum", "type")]
        return types or [d.id for d in found if d.kind == "function"]


def _fields(site: Site, found: Sequence[Definition]) -> list[str]:
    """For the shorthand `{a}`, the server names the variable as well as the field that it is given to."""
    data = [d for d in found if d.kind in _DATA]
    named = [d for d in data if d.name == site.name] or data
    is_key = site.kind == "write" and site.ask_at is not None
    return [d.id for d in named if d.kind == "field" or not is_key]


def _code(site: Site, found: Sequence[Definition], *, is_called: bool) -> Sequence[str]:
    runnable = [d for d in found if d.kind in _RUNNABLE and "constructor" not in d.traits]
    if is_called:
        runnable = [d for d in runnable if "property" not in d.traits and not _is_wrapped(d)]
    named = [d for d in runnable if d.name == site.name]
    is_several = site.verdict.evidence in _SEVERAL and not site.verdict.doubts & Doubt.NARROWING
    if is_several and named and all(d.id in site.verdict.targets for d in named):
        # Of a union's methods it names only the one whose signature stands for them all.
        return site.verdict.targets
    if not named and any(_declares_type(d) or _is_wrapped(d) for d in found):
        return []
    made = [d.parent for d in found if "constructor" in d.traits and d.parent and is_called]
    return [d.id for d in named or runnable] or made


def _is_wrapped(definition: Definition) -> bool:
    """Whether a function's name holds what a wrapper made of it. The wrappers stand as its decorators."""
    return bool(definition.decorators) and "decorated" not in definition.traits


def _declares_type(found: Definition) -> bool:
    """Whether it is a variable or a field with a type, which may hold anything of that type."""
    return found.kind not in _RUNNABLE and bool(re.search(rf"{re.escape(found.name)}[?!]?\s*:", found.signature or ""))
