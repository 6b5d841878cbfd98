"""The implementation of every language that is described by a query."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import msgspec
from tree_sitter import Query

from edgewise.binding.project import Project
from edgewise.binding.sites import Site
from edgewise.languages.base import Binder, Language
from edgewise.languages.generic.binder import RULES, TARGETS, GenericBinder
from edgewise.languages.generic.dialect import dialect_of
from edgewise.languages.generic.extraction import Extraction
from edgewise.languages.generic.imports import Layout, find_layout
from edgewise.languages.generic.lookup import HEAD, Lookup, home_first
from edgewise.languages.generic.shapes import HOLDERS, Body, Interface
from edgewise.languages.spec import LanguageSpec
from edgewise.syntax.facts import Definition, Facts, path_of
from edgewise.syntax.parsing import grammar
from edgewise.workspace.files import ProjectFiles
from edgewise.workspace.source import Source


class Implementation(Language[Layout, Interface, Body]):
    layout_type = Layout
    interface_type = Interface
    body_type = Body
    own_rules = RULES

    def __init__(self, spec: LanguageSpec) -> None:
        super().__init__(spec)
        self.dialect = dialect_of(spec)

    @cached_property
    def _query(self) -> Query:
        return Query(grammar(self.dialect.grammar), (self.spec.folder / "graph.scm").read_text(encoding="utf-8"))

    def layout(self, files: ProjectFiles) -> Layout:
        return find_layout(files, self.dialect)

    def extract(self, source: Source) -> Facts[Interface, Body]:
        return Extraction(source, self.dialect, self._query).facts()

    def binder(self, project: Project[Layout, Interface]) -> Binder[Body]:
        return GenericBinder(Lookup(project, self.dialect), self.dialect)

    def declarations(self, interface: Interface) -> Mapping[str, bytes]:
        types, encode = set(interface.types), msgspec.msgpack.encode
        places = {
            key: encode((outer, key in types, interface.extended.get(key))) for key, outer in interface.outer.items()
        }
        return places | {HEAD: encode((interface.namespaces, interface.imports, interface.export))}

    def accept(self, site: Site, found: Sequence[Definition]) -> Sequence[str]:
        """Servers name a variable beside the function that it is an alias of, and a constructor for its class."""
        if site.kind not in TARGETS:
            return [definition.id for definition in found]
        fitting = [
            d for d in found if d.kind in TARGETS[site.kind] or (site.kind == "reference" and "property" in d.traits)
        ]
        named = [definition for definition in fitting if definition.name == site.name] or fitting
        if self.dialect.reopens and len(named) > 1 and all(definition.kind in HOLDERS for definition in named):
            named = [min(named, key=lambda part: home_first(path_of(part.id), part.name, path_of(site.source)))]
        return [d.parent if d.parent and _constructs_by_class_name(d, site) else d.id for d in named]


def _constructs_by_class_name(definition: Definition, site: Site) -> bool:
    return "constructor" in definition.traits and (definition.parent or "").endswith((f":{site.name}", f".{site.name}"))
