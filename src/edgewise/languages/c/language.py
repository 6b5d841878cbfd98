"""The rules of C and C++, and the set-up of clangd."""

import json
from collections.abc import Mapping, Sequence

from edgewise.binding.project import Project
from edgewise.binding.rules import Rule
from edgewise.binding.sites import Site
from edgewise.languages.base import Language, ServerContext, ServerWorkspace
from edgewise.languages.c.binder import CBinder
from edgewise.languages.c.compilation import Compilation, stated_flags
from edgewise.languages.c.extraction import extract
from edgewise.languages.c.index import declarations
from edgewise.languages.c.shapes import Body, Interface, Layout
from edgewise.syntax.facts import Definition, Facts
from edgewise.workspace.files import ProjectFiles
from edgewise.workspace.source import Source

_RULES = {
    "loose-import": Rule("several files fit the include equally well", "guess"),
    "only-definition": Rule("no include is seen to lead to it, but the project has no other", "inference"),
    "nearest-definition": Rule("no include is seen to lead to it, and this is among the nearest", "guess"),
    "fallback-definition": Rule("this defines the name unless something else has", "inference"),
    "inactive-definition": Rule("this defines the name, but only for another platform", "guess"),
    "several-bodies": Rule("the declaration has several bodies, and the build picks one", "inference"),
    "foreign-name": Rule("the project declares nothing of this name", "language"),
    "field-value": Rule("a field's value is called, which no definition stands for", "language"),
    "variable-value": Rule("a variable's value is called, which no definition stands for", "language"),
    "declared-type": Rule("the receiver's type is declared", "language"),
    "doubtful-type": Rule("the receiver's type rests on an uncertain choice", "inference"),
    "macro-type": Rule("the receiver comes from a macro, whose text shows its type", "inference"),
    "only-field": Rule("the receiver is unknown, but only one struct in sight has this field", "inference"),
    "library-type": Rule("the receiver is of a standard type", "language"),
    "template-parameter": Rule("it depends on a template's parameter", "language"),
    "constructor": Rule("it is the class's only constructor for this many arguments", "language"),
    "implicit-constructor": Rule("no declared constructor of the class fits", "language"),
    "overload-guess": Rule("this overload takes as many arguments, whose types are not all known", "guess"),
    "misfit": Rule("this has the name, but seems to take another number of arguments", "guess"),
}
_TYPES = ("class", "enum", "type")


class Implementation(Language[Layout, Interface, Body]):
    layout_type = Layout
    interface_type = Interface
    body_type = Body
    own_rules = _RULES

    def layout(self, files: ProjectFiles) -> Layout:
        sources = frozenset(files.sources)
        stated = {place: flags for place, flags in sorted(stated_flags(files).items()) if place not in sources}
        macros = {
            place: {
                name: text if sign else "1"
                for name, sign, text in (w[2:].partition("=") for w in flags.macros if w[1] == "D")
            }
            for place, flags in stated.items()
        }
        return Layout({place: flags.folders for place, flags in stated.items()}, macros)

    def extract(self, source: Source) -> Facts[Interface, Body]:
        return extract(source)

    def binder(self, project: Project[Layout, Interface]) -> CBinder:
        return CBinder(project)

    def declarations(self, interface: Interface) -> Mapping[str, bytes]:
        return declarations(interface)

    def server_workspaces(self, layout: Layout, context: ServerContext) -> list[ServerWorkspace]:
        """One server, with a compilation database of our own that gives each file its flags."""
        files, compilation = context.files, Compilation(context.files, context.trust)
        with (context.scratch / "compile_commands.json").open("w", encoding="utf-8") as database:
            for number, path in enumerate(files.sources):
                source = str(files.root / path)
                words = ["clang", *compilation.arguments(path), "--", source]
                command = {"directory": str(context.scratch), "file": source, "arguments": words}
                database.write(("," if number else "[") + json.dumps(command))
            database.write("]")
        hint = "headers are missing: generated ones, the system's, or ones outside the project, which need --trust"
        return [ServerWorkspace(files.root, files.sources, hint=hint if compilation.is_stated else "")]

    def accept(self, site: Site, found: Sequence[Definition]) -> Sequence[str]:
        """clangd names all overloads where a template leaves the choice open."""
        if site.kind == "import":
            return [each.id for each in found]
        # An alias may name the class of a constructor.
        named = [each for each in found if each.name == site.name or (site.ask_at and "constructor" in each.traits)]
        types = [each.id for each in named if each.kind in _TYPES]
        if site.kind in ("type_ref", "inherits"):
            return types[:1]
        if site.kind in ("read", "write"):
            return [each.id for each in named if each.kind in ("field", "constant", "variable")][:1]
        functions = [each.id for each in named if each.kind in ("function", "method", "macro")]
        return functions if len(functions) == 1 else []
