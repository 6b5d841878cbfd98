"""A template is one module without sites. The model of its framework knows its tags, and adds the edges."""

from edgewise.binding.project import Project
from edgewise.binding.sites import Bound
from edgewise.languages.base import Language
from edgewise.syntax.facts import Definitions, Facts
from edgewise.workspace.files import ProjectFiles
from edgewise.workspace.source import Source


class _Binder:
    def bind(self, path: str, body: None) -> Bound:
        return Bound([])


class Implementation(Language[None, None, None]):
    layout_type = interface_type = body_type = None
    own_rules = {}  # noqa: RUF012

    def layout(self, files: ProjectFiles) -> None:
        return None

    def extract(self, source: Source) -> Facts[None, None]:
        return Facts(Definitions(source.path, source.path.rpartition("/")[2], source.line_count).all, None, None)

    def binder(self, project: Project[None, None]) -> _Binder:
        return _Binder()
