"""All that an index is made from, taken without reading any source. Equal snapshots give equal indexes."""

import glob
import hashlib
import os
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from edgewise.languages import catalog
from edgewise.lsp.servers import ServerSpec, choose_servers, second_opinions
from edgewise.store.directory import IndexDirectory
from edgewise.workspace.discovery import Listing, discover
from edgewise.workspace.files import ProjectFiles
from edgewise.workspace.settings import Settings, load_settings
from edgewise.workspace.source import digest

_PACKAGE = Path(__file__).parents[1]
_CORE = ("binding", "indexing", "languages", "lsp", "resolution", "store", "syntax", "workspace")


@dataclass(frozen=True)
class Goal:
    """What an index is built to.

    `everything` asks about every site, `servers` replace the defaults, and `deep` gets second opinions.
    """

    layer: int
    everything: bool = False
    servers: tuple[str, ...] = ()
    deep: bool = False


class Snapshot:
    def __init__(self, directory: IndexDirectory, goal: Goal, listing: Listing | None = None) -> None:
        self.root = directory.root
        self.goal = goal
        self._observations = _size(directory.observations)
        self.settings: Settings = load_settings(self.root)
        is_project_file = catalog.project_file_pattern().match
        self.listing = listing or discover(
            self.root, self.settings, catalog.language_of, lambda name: bool(is_project_file(name)), directory.path
        )
        self.families = sorted({catalog.family_of(language) for language in self.listing.languages})
        chosen = choose_servers(goal.servers) if goal.layer == 2 else {}
        self.servers: dict[str, ServerSpec] = {
            language: spec
            for language, spec in chosen.items()
            if language in catalog.specs() and catalog.family_of(language) in self.families
        }
        slower = second_opinions() if goal.deep else {}
        self.second_opinions = {language: spec for language, spec in slower.items() if language in self.servers}
        self.programs = {spec.name: spec.find(self.root) for _, spec in self.askings()}
        # Taken now, so that what changes during a run is not recorded as part of it.
        self.set_up = self._set_up()

    def askings(self) -> list[tuple[str, ServerSpec]]:
        """Each family with each of its servers, second opinions last."""
        chosen = (*sorted(self.servers.items()), *sorted(self.second_opinions.items()))
        return list({(catalog.family_of(n), s.name): (catalog.family_of(n), s) for n, s in chosen}.values())

    def project_files(self, family: str) -> list[str]:
        return sorted(filter(catalog.specs()[family].is_project_file, self.listing.project_files))

    def server_identity(self, family: str, spec: ServerSpec) -> str:
        """Changes when the server, its description or the project's installed dependencies do."""
        program = self.programs[spec.name]
        folders = sorted({"", *(path.rpartition("/")[0] for path in self.project_files(family))})
        patterns = [os.path.join(glob.escape(f), p) for f in folders for p in catalog.specs()[family].dependencies]
        installed = [path for p in patterns for path in sorted(glob.glob(p, root_dir=self.root, include_hidden=True))]
        description = [value for key, value in vars(spec).items() if key != "origin"]
        return _digest(description, program and _size(program), [(p, _size(self.root / p)) for p in installed])

    def project_file_digests(self, family: str) -> list[tuple[str, bytes]]:
        files = ProjectFiles(self.root, (), ())
        return [(path, digest((files.text(path) or "").encode())) for path in self.project_files(family)]

    @cached_property
    def malformed_project_files(self) -> list[str]:
        paths = sorted({path for family in self.families for path in self.project_files(family)})
        return ProjectFiles(self.root, (), paths).malformed()

    def _set_up(self) -> str:
        """A digest of all but the source files."""
        return _digest(
            self.goal,
            self.settings,
            self._observations,
            [code_identity(family) for family in ("", *self.families)],
            [self.server_identity(family, spec) for family, spec in self.askings()],
            [self.project_file_digests(family) for family in self.families],
        )

    @cached_property
    def digest(self) -> str:
        """Empty if some file is too newly written for its stamp to be relied on."""
        return _digest(self.set_up, self.listing.digest) if self.listing.is_settled else ""


@cache
def code_identity(family: str = "") -> str:
    """A digest of the code and tables that index a family, or of the core's. A version number could stay the same."""
    if family:
        folders = [spec.folder for spec in catalog.specs().values() if spec.family == family]
        if not (catalog.specs()[family].folder / "language.py").exists():
            folders.append(_PACKAGE / "languages" / "generic")
    else:
        folders = [_PACKAGE / name for name in _CORE]
    files = sorted(entry.path for folder in folders for entry in os.scandir(folder) if entry.is_file())
    return hashlib.sha256(b"".join(Path(file).read_bytes() for file in files)).hexdigest()[:32]


def _size(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode("utf-8", "surrogateescape")).hexdigest()[:32]
