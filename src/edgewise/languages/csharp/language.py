"""C#: the generic binder, our Roslyn server, and the handlers that XAML names."""

import re

from edgewise.compilers import roslyn
from edgewise.languages.base import MissingDependencies, ServerContext, ServerWorkspace
from edgewise.languages.csharp.xaml import xaml_facts
from edgewise.languages.generic import language as generic
from edgewise.languages.generic.imports import Layout
from edgewise.languages.generic.shapes import Body, Interface
from edgewise.syntax.facts import Facts
from edgewise.workspace.files import ProjectFiles
from edgewise.workspace.source import Source

_PACKAGE = re.compile(r'<PackageReference\s[^>]*?\bInclude="([\w.-]+)"')


class Implementation(generic.Implementation):
    def extract(self, source: Source) -> Facts[Interface, Body]:
        return xaml_facts(source) if source.path.lower().endswith("xaml") else super().extract(source)

    def missing_dependencies(self, layout: Layout, files: ProjectFiles) -> MissingDependencies | None:
        declared = {name for path in files.project_files for name in _PACKAGE.findall(files.text(path) or "")}
        missing = sorted(name for name in declared if not (roslyn.packages_folder() / name.lower()).exists())
        for name in missing:
            files.depend_on(roslyn.packages_folder() / name.lower())
        return MissingDependencies(missing, "dotnet restore") if missing else None

    def server_workspaces(self, layout: Layout, context: ServerContext) -> list[ServerWorkspace]:
        files, project = context.files, context.scratch / "project.json"
        self.missing_dependencies(layout, files)
        sources = [path for path in files.sources if not path.lower().endswith("xaml")]
        projects = [path for path in files.project_files if path.endswith(".csproj")]
        roslyn.write_project(project, files.root, sources, projects)
        return [ServerWorkspace(files.root, sources, {"project": str(project)})]
