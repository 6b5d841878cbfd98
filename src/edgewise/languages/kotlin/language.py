"""Kotlin: the generic binder with Java's declarations in sight, and our server around the compiler."""

from edgewise.binding.project import Project
from edgewise.binding.sites import Bound
from edgewise.compilers import kotlin
from edgewise.jvm.classpath import class_path, fetch_command
from edgewise.languages.base import Binder, MissingDependencies, ServerContext, ServerWorkspace
from edgewise.languages.generic import language as generic
from edgewise.languages.generic.binder import GenericBinder
from edgewise.languages.generic.dialect import Dialect
from edgewise.languages.generic.imports import Layout
from edgewise.languages.generic.shapes import Body, Interface
from edgewise.languages.jvm import HAS_KOTLIN
from edgewise.languages.kotlin.java import LookupWithJava
from edgewise.syntax.facts import Facts
from edgewise.workspace.files import ProjectFiles
from edgewise.workspace.source import Source


class _Binder:
    def __init__(self, project: Project[Layout, Interface], dialect: Dialect) -> None:
        self._lookup = LookupWithJava(project, dialect)
        self._generic = GenericBinder(self._lookup, dialect)

    def bind(self, path: str, body: Body) -> Bound:
        bound = self._lookup.with_accessors(self._generic.bind(path, body))
        if path.endswith(".kts"):  # The server reads no scripts.
            for site in bound.sites:
                site.ask = False
        return bound


class Implementation(generic.Implementation):
    def extract(self, source: Source) -> Facts[Interface, Body]:
        facts = super().extract(source)
        facts.postings.update(HAS_KOTLIN.entries({} if source.path.endswith(".kts") else {"": True}))
        return facts

    def binder(self, project: Project[Layout, Interface]) -> Binder[Body]:
        return _Binder(project, self.dialect)

    def missing_dependencies(self, layout: Layout, files: ProjectFiles) -> MissingDependencies | None:
        has_sources = any(not path.endswith(".kts") for path in files.sources)
        missing = class_path(files).missing if has_sources else []
        return MissingDependencies(missing, fetch_command(files)) if missing else None

    def server_workspaces(self, layout: Layout, context: ServerContext) -> list[ServerWorkspace]:
        files, project = context.files, context.scratch / "project.json"
        sources = [files.root / path for path in (*files.sources, *files.seen)]
        kotlin.write_project(project, sources, kotlin.jars(files, context.program))
        return [ServerWorkspace(files.root, files.sources, {"project": str(project)})]
