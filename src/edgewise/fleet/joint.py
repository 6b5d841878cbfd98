"""A temporary tree whose top folders are repositories, indexed as one project.

Its manifests are set so that imports lead into the packages beside them. The binders and servers then work across
repositories as they do within one, and no language needs a linker.
"""

import contextlib
import posixpath
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace as with_fields
from pathlib import Path

import tomlkit
from msgspec.structs import replace

from edgewise.fleet.archive import Archive, Contents
from edgewise.fleet.facts import Facts
from edgewise.fleet.planning import Borrowing
from edgewise.indexing.loan import Loan
from edgewise.indexing.pool import WorkerPool
from edgewise.indexing.run import Run
from edgewise.indexing.snapshot import Goal, Snapshot
from edgewise.indexing.work import Effort, Work
from edgewise.languages.catalog import family_of, is_project_file, specs
from edgewise.languages.distribution import Package, distribution
from edgewise.resolution.running import ServerPool
from edgewise.store.directory import IndexDirectory
from edgewise.store.records import Extracted
from edgewise.workspace.discovery import Found, Listing, stamp_of
from edgewise.workspace.files import ProjectFiles, folders_above
from edgewise.workspace.settings import Settings


class JointTree:
    """`lenders` gives the borrowing of each file that was added for one."""

    def __init__(self, scratch: Path) -> None:
        self.root = scratch / "tree"
        self.directory = IndexDirectory(self.root, scratch / "index")
        self.lenders: dict[str, Borrowing] = {}
        self._others: list[str] = []
        self._listing = Listing(self.root, lambda: self._others)
        self._facts: dict[str, Facts] = {}
        self._borrowed: dict[str, str] = {}
        self._users: list[str] = []
        self._packages: dict[str, list[Package]] = defaultdict(list)
        self._settings = Settings()

    def add_user(self, name: str, archive: Archive, facts: Facts | None, bound: Collection[str] | None = None) -> None:
        """All of a repository. Its files are bound, or only those among `bound`. The first one's settings hold."""
        contents = archive.contents()
        archive.unpack(self.root / name)
        self._list(name, contents, contents.sources, contents.project_files, facts)
        self._others += [f"{name}/{path}" for path in contents.others]
        self._listing.skipped |= {f"{name}/{path}": reason for path, reason in contents.skipped.items()}
        self._listing.lost += [f"{name}/{path}" for path in contents.lost]
        if bound is not None:
            self._borrowed |= {path: "" for each in contents.sources if (path := f"{name}/{each}") not in bound}
        if not self._users:
            models = tuple(f"{name}/{path}" for path in contents.settings.frameworks)
            self._settings = with_fields(contents.settings, include=(), exclude=(), frameworks=models)
        self._users.append(name)

    def add_package(self, borrowing: Borrowing, archive: Archive, facts: Facts, has_own_facts: bool = True) -> None:
        """The files that a package's users can reach, with the manifests in and above its folder."""
        name, package = borrowing.repository, borrowing.package
        if name not in self._users:
            contents, held = archive.contents(), facts.held[borrowing.family][borrowing.number]
            folders = {folder for path in held for folder in folders_above(path)}
            manifests = [path for path in contents.project_files if posixpath.dirname(path) in folders]
            archive.unpack(self.root / name, {*held, *manifests})
            self._list(name, contents, held, manifests, facts if has_own_facts else None)
            for path in held:
                self._borrowed[f"{name}/{path}"] = f"{_module_of(package, path)}."
                self.lenders[f"{name}/{path}"] = borrowing
        self.offer(name, borrowing.family, package)

    def offer(self, name: str, family: str, package: Package) -> None:
        """Have imports lead into a package whose files are in the tree."""
        folder, *roots = (posixpath.join(name, each).rstrip("/") for each in (package.folder, *package.roots))
        self._packages[family].append(replace(package, folder=folder, roots=tuple(roots)))

    def _list(
        self, name: str, contents: Contents, sources: Iterable[str], manifests: Iterable[str], facts: Facts | None
    ) -> None:
        self._listing.files |= {f"{name}/{path}": Found(contents.sources[path], "") for path in sources}
        self._listing.project_files += [f"{name}/{path}" for path in manifests]
        if facts:
            self._facts[name] = facts

    def index(self, layer: int, jobs: int | None = 1) -> Snapshot:
        self._join()
        (self.root / "edgewise.toml").write_text(tomlkit.dumps(_as_table(self._settings)), encoding="utf-8")
        files = self._listing.files
        for path, found in files.items():
            # Nothing else writes here, so a stamp that is too new can be relied on all the same.
            files[path] = Found(found.language, stamp_of((self.root / path).stat()) or "new")
        snapshot = Snapshot(self.directory, Goal(layer), self._listing)
        snapshot.loan = Loan(self._extracted, self._borrowed)
        effort = Effort(lambda *_: None, asks=layer == 2, is_requested=True, jobs=jobs)
        self.directory.path.mkdir()
        with contextlib.closing(ServerPool()) as servers:
            Run(self.directory, snapshot, None, effort, (WorkerPool(self.root, self.directory.cache), servers)).update(
                Work()
            )
        return snapshot

    def _extracted(self, path: str) -> Extracted | None:
        name, _, inner = path.partition("/")
        return self._facts[name].of(inner) if name in self._facts else None

    def _join(self) -> None:
        listing, sources = self._listing, defaultdict(list)
        for path, found in sorted(listing.files.items()):
            sources[family_of(found.language)].append(path)
        manifests = set(listing.project_files)
        for family, paths in sources.items():
            rules = distribution(family)
            files = ProjectFiles(self.root, paths, sorted(filter(specs()[family].is_project_file, manifests)))
            for path, text in rules.joining_files(files, self._users, self._packages[family]).items() if rules else ():
                if text is None:
                    (self.root / path).unlink()
                else:
                    (self.root / path).write_text(text, encoding="utf-8")
                manifests.add(path)
        listing.project_files = sorted(p for p in manifests if is_project_file(p) and (self.root / p).exists())


def _module_of(package: Package, path: str) -> str:
    """The one whose name is in the path, or else the first."""
    spelled = (module for module in package.modules if f"/{module.replace('.', '/')}/" in f"/{path}")
    return max(spelled, key=len, default=package.modules[0])


def _as_table(settings: Settings) -> dict[str, object]:
    return {name: value for name, value in vars(settings).items() if value is not None}
