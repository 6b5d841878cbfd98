"""What an index claims at each site, for layer 1 alone and for both layers."""

import contextlib
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from edgewise.indexing.snapshot import code_identity
from edgewise.indexing.updater import FOREVER, NoIndexError
from edgewise.lsp.servers import choose_servers
from edgewise.resolution.confidence import calibration, measured_as
from edgewise.resolution.verdicts import Rulings
from edgewise.store.cache import DAMAGE, Cache
from edgewise.store.directory import DamagedIndexError, IndexDirectory, Pointer
from edgewise.syntax.facts import Definition

_NOT_CALLED = frozenset({"module", "field", "constant", "variable"})


class Claim(NamedTuple):
    """An edge, with what calibration needs. Without a `target_path`, it says that the project holds no target."""

    kind: str
    path: str
    line: int
    column: int
    name: str
    target_path: str | None
    target_line: int
    confidence: float
    evidence: str = ""
    stage: str = "syntactic"
    outcome: str = "resolved"
    share: float = 1.0


@dataclass(frozen=True)
class Claims:
    """`layers` lacks layer 2 if the index does. `languages` is by file, and the `pending` files await a server."""

    layers: dict[int, list[Claim]]
    languages: dict[str, str]
    definitions: dict[str, list[Definition]]
    pending: set[str]

    def hard_names(self) -> set[str]:
        """The names that two or more functions or types have."""
        names = Counter(d.name for file in self.definitions.values() for d in file if d.kind not in _NOT_CALLED)
        return {name for name, count in names.items() if count > 1}


def read_claims(directory: IndexDirectory) -> Claims:
    """Only the writer's cache keeps layer 1's verdicts beside the servers', so this takes the writer's lock."""
    unusable = f"{directory.cache} is damaged or from another edgewise; `edgewise resolve --rebuild` builds it again"
    if directory.pointer() is None:
        raise NoIndexError(directory)
    with directory.writing(FOREVER, lambda: None):
        pointer = directory.pointer()
        if pointer is None or directory.cache.is_symlink() or not directory.cache.is_file():
            raise DamagedIndexError(unusable)
        try:
            with contextlib.closing(Cache(directory.cache)) as cache:
                if cache.note("code") != code_identity():
                    raise DamagedIndexError(unusable)
                return _claims(cache, pointer)
        except DAMAGE as error:
            raise DamagedIndexError(unusable) from error


def _claims(cache: Cache, pointer: Pointer) -> Claims:
    files = [file for file in cache.files().values() if not file.skipped]
    definitions = {file.path: cache.definitions(file.path) for file in files}
    places = {d.id: (path, d.line) for path, defined in definitions.items() for d in defined}
    servers = choose_servers(tuple(pointer.servers))
    layers: dict[int, list[Claim]] = {layer: [] for layer in range(1, pointer.layer + 1)}
    rulings, pending = Rulings(cache), set()
    for file in files:
        sites = [site for site in cache.bound(file.path).sites if site.kind not in ("import", "dispatch")]
        table, server = calibration(file.language), servers.get(file.language)
        for layer, claims in layers.items():
            asked = server.name if server and layer == 2 else None
            for site, verdict, stage, is_pending in rulings.of(file, sites, asked, pointer.everything):
                if is_pending:
                    pending.add(file.path)
                where = site.kind, file.path, site.line, site.column, site.name
                targets = verdict.targets if verdict.in_project else ()
                confidences = table.confidences(site.kind, verdict, stage)
                for number, target in enumerate(targets or ("",)):
                    share = verdict.shares[number] if verdict.shares else 1.0
                    why = measured_as(verdict), stage, verdict.outcome, share
                    target_path, target_line = places.get(target, (None, 0))
                    claims.append(Claim(*where, target_path, target_line, confidences[number], *why))
    return Claims(layers, {file.path: file.language for file in files}, definitions, pending)
