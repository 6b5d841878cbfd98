"""npm's packages, and their requirements."""

import glob
import json
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from edgewise.languages.distribution import Distribution, Offered, Package, in_semver_range, is_published, within
from edgewise.languages.typescript.project.layout import read_json, split_specifier, strings, table_of
from edgewise.workspace.files import ProjectFiles, nearest_folder

_IMPORT = re.compile(r"""\b(?:from|import|require|module)\s*\(?\s*["'`]([@\w][^"'`\s]*)["'`]""")
_TEST = re.compile(r"^(?:tests?|e2e|examples?|docs?|benchmarks?)/|__tests__/|\.(?:test|spec)\.\w+$")
_DEPENDENCY_KEYS = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")


class Implementation(Distribution):
    def packages(self, files: ProjectFiles, tag: str) -> list[Offered]:
        manifests = {posixpath.dirname(path): read_json(files, path) for path in files.named("package.json")}
        named = {folder: manifest for folder, manifest in manifests.items() if isinstance(manifest.get("name"), str)}
        sources = defaultdict(list)
        for path in files.sources:
            sources[nearest_folder(path, named)].append(path)
        offered = []
        for folder, manifest in sorted(named.items()):
            name, version = str(manifest["name"]), "".join(strings(manifest.get("version")))
            held = [path for path in sources[folder] if not _TEST.search(within(folder, path))]
            # A release tool puts the real version in place of such a one.
            version = tag if version.startswith("0.0.0") or not version else version
            if is_published(f"{folder}/"):
                offered.append(Offered(Package(name, version, folder, (name,)), held))
        return offered

    def imports(self, path: str, text: str) -> Iterable[str]:
        return (split_specifier(specifier)[0] for specifier in _IMPORT.findall(text))

    def requirements(self, files: ProjectFiles) -> Iterable[tuple[str, str]]:
        for path in filter(is_published, files.named("package.json")):
            manifest = read_json(files, path)
            for key in _DEPENDENCY_KEYS:
                yield from ((name, str(versions)) for name, versions in table_of(manifest.get(key)).items())

    def admits(self, required: str, version: str) -> bool:
        return in_semver_range(re.sub(r"(?<=[<>=~^])\s+", "", required), version)

    def joining_files(
        self, files: ProjectFiles, users: Sequence[str], packages: Sequence[Package]
    ) -> Mapping[str, str | None]:
        """One workspace. A repository is a package in any case, as aliases such as `@/` start there."""
        plain = {f"{user}/package.json": "{}" for user in users if f"{user}/package.json" not in files.project_files}
        return plain | {"package.json": json.dumps({"workspaces": [glob.escape(each.folder) for each in packages]})}
