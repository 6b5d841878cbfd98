"""All that an index is made from, taken without reading any source. Equal snapshots give equal indexes."""

import contextlib
import glob
import hashlib
import json
import os
import sys
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from importlib.util import find_spec
from pathlib import Path

from edgewise.indexing.loan import Loan
from edgewise.languages import catalog
from edgewise.lsp.servers import ServerSpec, choose_servers, second_opinions
from edgewise.store.directory import IndexDirectory, write_atomically
from edgewise.workspace.consulted import Consulted, LeftOut
from edgewise.workspace.discovery import Listing, stamp_of
from edgewise.workspace.files import ProjectFiles
from edgewise.workspace.settings import Settings, load_settings
from edgewise.workspace.source import digest, plain_stamp, read_table

_PACKAGE = Path(__file__).parents[1]
_CORE = (
    "binding",
    "compilers",
    "frameworks",
    "indexing",
    "languages",
    "lsp",
    "resolution",
    "store",
    "syntax",
    "workspace",
)
_PARSERS = ("tree_sitter", "tree_sitter_language_pack", "chardet", "msgspec")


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
        self.loan = Loan()
        self._observations = plain_stamp(directory.observations)
        self.settings: Settings = load_settings(self.root)
        self.listing = listing or catalog.list_files(self.root, self.settings, directory.path)
        self.families = sorted({catalog.family_of(language) for language in self.listing.languages})
        self._consulted_file = directory.path / "consulted.json"
        self._consulted_before = read_table(self._consulted_file)
        self.consulted = {family: self._consulted(family) for family in self.families}
        self._installed = {family: self._installed_dependencies(family) for family in self.families}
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

    def save_consulted(self) -> None:
        """For the writer, whenever it has committed work that read such files."""
        stored: dict[str, object] = {family: consulted.stored() for family, consulted in self.consulted.items()}
        if stored != self._consulted_before:
            write_atomically(self._consulted_file, json.dumps(stored).encode())
            self._consulted_before = stored
        sniffed = self._consulted_file.with_name(catalog.SNIFFED)
        if self.listing.sniffed != read_table(sniffed):
            write_atomically(sniffed, json.dumps(self.listing.sniffed).encode())

    def _consulted(self, family: str) -> Consulted:
        def is_own(name: str) -> bool:
            language = catalog.language_of(name)
            return language is not None and catalog.family_of(language) == family

        left_out = LeftOut(self.listing.left_out, is_own, catalog.specs()[family].sees_neighbours)
        return Consulted(self.root, self._consulted_before.get(family), left_out)

    def server_identity(self, family: str, spec: ServerSpec) -> str:
        """Changes when the server, its description or the project's installed dependencies do."""
        program = self.programs[spec.name]
        description = [value for key, value in vars(spec).items() if key != "origin"]
        return _digest(description, program and plain_stamp(program), self._installed[family])

    def project_file_digests(self, family: str) -> list[tuple[str, bytes]]:
        """All that a family's layout is made from, apart from the paths of its sources."""
        digests = [(path, _text_digest(self.root, path)) for path in self.project_files(family)]
        return [*digests, ("", f"{self.consulted[family].version} {self._installed[family]}".encode())]

    def _installed_dependencies(self, family: str) -> str:
        folders = sorted({"", *(path.rpartition("/")[0] for path in self.project_files(family))})
        places = catalog.specs()[family].dependencies
        patterns = [os.path.join(glob.escape(folder), place) for folder in folders for place in places]
        paths = [path for each in patterns for path in glob.glob(each, root_dir=self.root, include_hidden=True)]
        return _digest([(path, plain_stamp(self.root / path)) for path in sorted(paths)])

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
            [_text_digest(self.root, path) for path in self.settings.frameworks],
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
        if (catalog.specs()[family].folder / "graph.scm").exists():
            folders.append(_PACKAGE / "languages" / "generic")
        folders += [each.parent for folder in folders for each in folder.glob("*/__init__.py")]
    else:
        models = next(filter(Path.is_dir, (_PACKAGE / "framework_models", _PACKAGE.parents[1] / "frameworks")))
        folders = [*(_PACKAGE / name for name in _CORE), models]
        folders += [each for each in (_PACKAGE / "jvm", *_PACKAGE.glob("compilers/*_server")) if each.is_dir()]
    files = sorted(entry.path for folder in folders for entry in os.scandir(folder) if entry.is_file())
    code = b"".join(Path(file).read_bytes() for file in files)
    return hashlib.sha256(code + repr(_parser_versions()).encode()).hexdigest()[:32]


@cache
def _parser_versions() -> list[object]:
    """Python's version, and the names of the metadata folders, which is far cheaper than `importlib.metadata`."""
    homes = [Path(spec.origin).parents[1] for name in _PARSERS if (spec := find_spec(name)) and spec.origin]
    names = {name for home in set(homes) for name in os.listdir(home) if name.endswith(".dist-info")}
    return [sys.version_info[:2], *sorted(name for name in names if name.startswith(_PARSERS))]


def _text_digest(root: Path, path: str) -> bytes:
    with contextlib.suppress(OSError, ValueError):
        if stamp := stamp_of(os.stat(root / path)):
            return _stamped_text_digest(root, path, stamp)
    return _stamped_text_digest.__wrapped__(root, path, "")


@lru_cache(maxsize=8192)
def _stamped_text_digest(root: Path, path: str, stamp: str) -> bytes:
    """Lock files are large, and a long-lived process asks before each query."""
    return digest((ProjectFiles(root, (), ()).text(path) or "").encode())


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode("utf-8", "surrogateescape")).hexdigest()[:32]
