"""Go's modules, and their requirements."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from edgewise.languages.distribution import Distribution, Offered, Package, is_published, prefixes
from edgewise.languages.go.layout import directives, find_layout
from edgewise.workspace.files import ProjectFiles

_IMPORT = re.compile(r'(?m)^[ \t]*(?:import[ \t(]*)?(?:[\w.]+[ \t]+)?"([\w./~-]+)"')
_RELEASE = re.compile(r"v?(\d+\.\d+\.\d+)(?:\+incompatible)?")


class Implementation(Distribution):
    def packages(self, files: ProjectFiles, tag: str) -> list[Offered]:
        """A module has no version but its tag, and one below the top has tags of its own."""
        layout, sources = find_layout(files), defaultdict(list)
        for path in files.sources:
            if not path.endswith("_test.go") and "/testdata/" not in f"/{path}":
                sources[layout.module_of(path)].append(path)
        return [
            Offered(Package(module.path, "" if folder else tag, folder, (module.path,)), sources[folder])
            for folder, module in sorted(layout.modules.items())
            if is_published(f"{folder}/")
        ]

    def imports(self, path: str, text: str) -> Iterable[str]:
        """`x/v2/y` cannot mean the module `x`."""
        for imported in _IMPORT.findall(text):
            major = re.match(r".*/v[2-9]\d*(?=/|$)", imported)
            yield from (each for each in prefixes(imported, "/") if not major or each != major[0].rpartition("/")[0])

    def requirements(self, files: ProjectFiles) -> Iterable[tuple[str, str]]:
        for path in filter(is_published, files.named("go.mod")):
            lines = list(directives(files.text(path) or ""))
            replaced = {words[0] for verb, words in lines if verb == "replace"}
            for verb, words in lines:
                if verb == "require":
                    yield words[0], "" if words[0] in replaced else words[-1]

    def admits(self, required: str, version: str) -> bool:
        """A pseudo-version names a commit, and tells nothing here."""
        wanted, given = _RELEASE.fullmatch(required), _RELEASE.fullmatch(version)
        return not wanted or not given or wanted[1] == given[1]

    def joining_files(
        self, files: ProjectFiles, users: Sequence[str], packages: Sequence[Package]
    ) -> Mapping[str, str | None]:
        """One workspace. The go command would want each required version downloaded, unless that is replaced."""
        if not packages:
            return {}
        folders = {package.name: package.folder for package in packages}
        for folder, module in sorted(find_layout(files).modules.items()):
            if folder.partition("/")[0] in users and "/testdata/" not in f"{folder}/":
                folders.setdefault(module.path, folder)
        manifests = (directives(files.text(f"{folder}/go.mod") or "") for folder in folders.values())
        required = {(w[0], w[-1]) for lines in manifests for verb, w in lines if verb == "require" and w[0] in folders}
        lines = [f'use "./{folder}"' for folder in folders.values()]
        lines += [f'replace {name} {version} => "./{folders[name]}"' for name, version in sorted(required)]
        return dict.fromkeys(files.named("go.work")) | {"go.work": "\n".join(lines) + "\n"}
