"""What a repository provides to others, and what it may want of them."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from msgspec import Struct

from edgewise.fleet.archive import Contents
from edgewise.languages.catalog import family_of
from edgewise.languages.distribution import Distribution, Package, distribution
from edgewise.workspace.files import ProjectFiles


class Trade(Struct):
    """Of one family. `imports` are the modules that any file may mean, and `package_imports` those of each package."""

    packages: list[Package]
    package_imports: list[list[str]]
    imports: list[str]
    requirements: list[tuple[str, str]]


Offer = dict[str, Trade]
"""By family."""

Held = dict[str, list[list[str]]]
"""By family, the sources of each package."""


def offer_of(root: Path, contents: Contents) -> tuple[Offer, Held]:
    sources = defaultdict(list)
    for path, language in sorted(contents.sources.items()):
        sources[family_of(language)].append(path)
    described = sorted({*contents.project_files, *contents.others})
    offer, held = {}, {}
    for family, paths in sources.items():
        if rules := distribution(family):
            offer[family], held[family] = _trade(rules, ProjectFiles(root, paths, described), contents)
    return offer, held


def _trade(rules: Distribution, files: ProjectFiles, contents: Contents) -> tuple[Trade, list[list[str]]]:
    offered = [each for each in rules.packages(files, contents.tag) if each.paths]
    imports = {path: set(rules.imports(path, files.text(path) or "")) for path in files.sources}
    manifests = defaultdict(list)
    for path in contents.project_files:
        if path not in imports:
            imports[path] = set(rules.imports(path, files.text(path) or ""))
            manifests[posixpath.dirname(path)].append(path)

    def imported_by(paths: Iterable[str]) -> list[str]:
        return sorted({name for path in paths for name in imports[path]})

    trade = Trade(
        packages=[each.package for each in offered],
        package_imports=[imported_by([*each.paths, *manifests[each.package.folder]]) for each in offered],
        imports=imported_by(imports),
        requirements=sorted(set(rules.requirements(files))),
    )
    return trade, [each.paths for each in offered]
