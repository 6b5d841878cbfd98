"""What a language gives the core. docs/languages.md tells how to add one."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, Protocol, TypeVar

from edgewise.binding.project import LayoutT, Project
from edgewise.binding.rules import SHARED_RULES, Rule
from edgewise.binding.sites import Bound, Site
from edgewise.languages.spec import LanguageSpec
from edgewise.syntax.facts import BodyT, Definition, Facts, InterfaceT
from edgewise.workspace.files import ProjectFiles
from edgewise.workspace.source import Source

BodyContra = TypeVar("BodyContra", contravariant=True)


class Binder(Protocol[BodyContra]):
    def bind(self, path: str, body: BodyContra) -> Bound: ...


@dataclass(frozen=True)
class ServerContext:
    """What a server's set-up may use. `scratch` is an empty folder outside the project, removed afterwards."""

    files: ProjectFiles
    server: str
    program: Path
    scratch: Path
    trust: bool


@dataclass(frozen=True)
class RollCall:
    """A document that is not on disk, and that imports libraries. `libraries` gives each by its line and column."""

    path: Path
    language: str
    text: str
    libraries: Mapping[tuple[int, int], str]


@dataclass(frozen=True)
class ServerWorkspace:
    """One run of a server: the folder it is given, and the files (from the root) that it is asked about.

    `variables` fill the `{placeholders}` of the server's TOML file. `overlays` are documents opened from the start
    in place of what is on disk, by absolute path. `hint` is the likely cause, should the server prove blind.
    `roll_call` has the libraries that sites may name in `untyped_unless`.
    """

    folder: Path
    paths: Sequence[str]
    variables: Mapping[str, Any] = field(default_factory=dict)
    overlays: Mapping[Path, str] = field(default_factory=dict)
    hint: str = ""
    roll_call: RollCall | None = None


@dataclass(frozen=True)
class MissingDependencies:
    """Declared dependencies that are not on this machine, and the command that fetches them."""

    names: Sequence[str]
    command: str


class Language(ABC, Generic[LayoutT, InterfaceT, BodyT]):
    """One family of languages. The three `_type` attributes tell msgspec how to decode what was stored."""

    layout_type: Any
    interface_type: Any
    body_type: Any
    own_rules: Mapping[str, Rule]

    def __init__(self, spec: LanguageSpec) -> None:
        self.spec = spec
        self.rules = {**SHARED_RULES, **self.own_rules}

    @abstractmethod
    def layout(self, files: ProjectFiles) -> LayoutT:
        """Sub-projects, source roots and path aliases. A change re-binds the whole family, so list no files in it.

        Project files are untrusted and may be broken: take what can be read, and raise nothing.
        """

    @abstractmethod
    def extract(self, source: Source) -> Facts[InterfaceT, BodyT]:
        """A pure function of the path and the text."""

    @abstractmethod
    def binder(self, project: Project[LayoutT, InterfaceT]) -> Binder[BodyT]: ...

    def declarations(self, interface: InterfaceT) -> Mapping[str, bytes]:
        """A digest for each key that `Project.declaration` may be asked, of all that a binder then reads.

        It is called only in an update, for the old and the new interface of an edited file. A digest must stay the
        same when only other declarations change, so it cannot depend on the places of terms; see `fingerprint`.
        """
        return {}

    def missing_dependencies(self, layout: LayoutT, files: ProjectFiles) -> MissingDependencies | None:
        """Asked again only when a project file or the installed dependencies change. Run nothing, and raise nothing."""
        return None

    def server_workspaces(self, layout: LayoutT, context: ServerContext) -> list[ServerWorkspace]:
        """The server runs that cover the files, made one after another. Raise `EdgewiseError` if none can be."""
        return [ServerWorkspace(context.files.root, context.files.sources)]

    def accept(self, site: Site, found: Sequence[Definition]) -> Sequence[str]:
        """The ids of the targets among the project symbols that a server named; all of them are taken to hold.

        The result is stored, so it must not depend on the site's verdict.
        """
        return [definition.id for definition in found if definition.name == site.name or site.kind == "import"]
