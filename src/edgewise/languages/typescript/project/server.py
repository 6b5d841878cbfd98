"""Sets up TypeScript's server. Each folder with settings gets a tsconfig.json that exists only in the server's memory.

That one lists the folder's indexed files, JavaScript and tests included, and spells `baseUrl`, project references and
workspace packages as `paths`. So the server finds sources whether or not anything is installed or built.
"""

import json
import posixpath
import re
from pathlib import Path

from edgewise.languages.base import ServerWorkspace
from edgewise.languages.typescript.project.aliases import Patterns
from edgewise.languages.typescript.project.layout import ConfigReader, Layout, Table, read_json, strings
from edgewise.languages.typescript.project.modules import Modules
from edgewise.workspace.files import ProjectFiles, nearest_folder

_SCRIPT = re.compile(r"\.[cm]?[jt]sx?$")
_MOST_FILES = 2500
_MOST_PROJECTS = 8
"""The server keeps every project that it has loaded, so a run covers only so many files and projects."""

_KEPT_OPTIONS = (
    "customConditions", "experimentalDecorators", "jsx", "jsxFactory", "jsxImportSource", "lib", "moduleDetection",
    "moduleSuffixes", "noImplicitAny", "noImplicitThis", "strict", "strictNullChecks", "types",
)  # fmt: skip
_DEFAULTS: Table = {"strict": True, "types": ["*"], "jsx": "preserve"}
_FORCED: Table = {
    "allowJs": True,
    "noEmit": True,
    "target": "esnext",
    "module": "preserve",
    "moduleResolution": "bundler",
    "disableSizeLimit": True,
    "allowImportingTsExtensions": True,
}


def workspaces(layout: Layout, files: ProjectFiles) -> list[ServerWorkspace]:
    projects: dict[str, list[str]] = {}
    for path in files.sources:
        if _SCRIPT.search(path):
            projects.setdefault(nearest_folder(path, layout.configs) or "", []).append(path)
    writer = _ConfigWriter(layout, files)
    runs: list[tuple[list[str], dict[Path, str]]] = []
    for folder, paths in sorted(projects.items()):
        if not runs or len(runs[-1][0]) + len(paths) > _MOST_FILES or len(runs[-1][1]) >= _MOST_PROJECTS:
            runs.append(([], {}))
        runs[-1][0].extend(paths)
        runs[-1][1][files.root / folder / "tsconfig.json"] = json.dumps(writer.config(folder, paths))
    return [ServerWorkspace(files.root, paths, overlays=overlays) for paths, overlays in runs]


class _ConfigWriter:
    def __init__(self, layout: Layout, files: ProjectFiles) -> None:
        self._layout, self._files = layout, files
        self._modules = Modules(layout, set(files.sources).__contains__)
        self._exports = {home: self._exported(home) for home in layout.packages}
        self._reader = ConfigReader(files, layout.packages)

    def config(self, folder: str, sources: list[str]) -> Table:
        root, config = self._files.root, self._layout.configs.get(folder)
        given = self._reader.options(config.file) if config and config.file else {}
        options: Table = {key: given[key].value for key in _KEPT_OPTIONS if key in given}
        if "typeRoots" in given:
            roots, home = given["typeRoots"]
            options["typeRoots"] = [str(root / home / each) for each in strings(roots)]
        paths = self._package_paths(folder)
        if config:
            aliases = self._modules.aliases_of(config)
            for pattern in config.paths | aliases:
                paths[pattern] = [*config.paths.get(pattern, ()), *aliases.get(pattern, ())]
            if config.base is not None:
                paths.setdefault("*", []).append(posixpath.join(config.base, "*"))
            options["rootDirs"] = [str(root / each) for each in config.root_folders]
        options["paths"] = {
            pattern: [str(root / each) for each in targets] for pattern, targets in paths.items() if targets
        }
        table = read_json(self._files, config.file) if config and config.file else {}
        # Declarations that the project takes from beside or above its folder.
        shared = [
            each for each in strings(table.get("include")) + strings(table.get("files")) if each.startswith("../")
        ]
        listed = [str(root / path) for path in sources]
        return {"compilerOptions": _DEFAULTS | options | _FORCED, "files": listed, "include": shared}

    def _package_paths(self, folder: str) -> Patterns:
        """The repository's own packages, by the names that import them."""
        packages = self._layout.packages.items()
        visible = (home for home, package in packages if self._modules.package(folder, package.name) == home)
        return {pattern: list(paths) for home in visible for pattern, paths in self._exports[home].items()}

    def _exported(self, home: str) -> Patterns:
        package, paths = self._layout.packages[home], {}
        for key, targets in package.exports.items():
            candidates = self._modules.with_sources(home, targets)
            paths[package.name + key[1:]] = (
                candidates if "*" in key else list(filter(None, [self._modules.first(candidates)]))
            )
        return paths
