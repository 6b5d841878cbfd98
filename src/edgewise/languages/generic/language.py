"""The implementation of every language folder that has no code of its own."""

from collections.abc import Sequence
from functools import cached_property

from tree_sitter import Query

from edgewise.binding.project import Project
from edgewise.binding.sites import Site
from edgewise.languages.base import Language
from edgewise.languages.catalog import LanguageSpec
from edgewise.languages.generic.binder import RULES, TARGETS, GenericBinder
from edgewise.languages.generic.dialect import Dialect
from edgewise.languages.generic.extraction import Extraction
from edgewise.languages.generic.imports import Layout, find_layout
from edgewise.languages.generic.shapes import Body, Interface
from edgewise.syntax.facts import Definition, Facts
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
        self._dialect = Dialect(**{"grammar": spec.name, **spec.options})

    @cached_property
    def _query(self) -> Query:
        return Query(grammar(self._dialect.grammar), (self.spec.folder / "graph.scm").read_text(encoding="utf-8"))

    def layout(self, files: ProjectFiles) -> Layout:
        return find_layout(files, self._dialect)

    def extract(self, source: Source) -> Facts[Interface, Body]:
        return Extraction(source, self._dialect, self._query).facts()

    def binder(self, project: Project[Layout, Interface]) -> GenericBinder:
        return GenericBinder(project, self._dialect)

    def accept(self, site: Site, found: Sequence[Definition]) -> Sequence[str]:
        """Servers name a variable beside the function that it is an alias of, and a constructor for its class."""
        if site.kind not in TARGETS:
            return [definition.id for definition in found]
        fitting = [definition for definition in found if definition.kind in TARGETS[site.kind]]
        named = [definition for definition in fitting if definition.name == site.name] or fitting
        return [d.parent if d.parent and _constructs_by_class_name(d, site) else d.id for d in named]


def _constructs_by_class_name(definition: Definition, site: Site) -> bool:
    return "constructor" in definition.traits and (definition.parent or "").endswith((f":{site.name}", f".{site.name}"))
