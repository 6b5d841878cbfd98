"""The artifacts of Maven and Gradle builds, the Java packages in them, and their requirements."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from edgewise.jvm import gradle
from edgewise.jvm.caches import Caches
from edgewise.jvm.maven import Models, key_of, project_poms
from edgewise.languages.distribution import Distribution, Offered, Package, is_published, prefixes
from edgewise.languages.java.layout import is_test
from edgewise.workspace.files import ProjectFiles, folders_above, nearest_folder

_PACKAGE = re.compile(r"(?m)^[ \t]*package\s+([\w.]+)")
# An import, the file's own package, or a class that is named in full.
_DOTTED = re.compile(r"\b(?:import(?:\s+static)?|package)\s+([\w.]+)|\b((?:[a-z]\w*\.){2,})[A-Z]")
_SETTING = r"""(?m)^\s*{}\s*=?\s*["']?([\w.-]+)["']?\s*$"""
_GRADLE_FILES = (*gradle.SCRIPTS, "gradle.properties", "settings.gradle", "settings.gradle.kts")


class Implementation(Distribution):
    modules_are_exclusive = False

    def packages(self, files: ProjectFiles, tag: str) -> list[Offered]:
        coordinates = {posixpath.dirname(path): _of_gradle(files, path) for path in files.named(*gradle.SCRIPTS)}
        for folder, pom in project_poms(files).items():
            version = pom.findtext("{*}version") or pom.findtext("{*}parent/{*}version") or ""
            coordinates[folder] = ":".join(key_of(pom)), "" if "$" in version else version.strip()
        sources = defaultdict(list)
        for path in files.sources:
            if not is_test(path):
                sources[nearest_folder(path, coordinates)].append(path)
        offered = []
        for folder, (name, version) in sorted(coordinates.items()):
            modules = {each for path in sources[folder] for each in _PACKAGE.findall(files.text(path) or "")[:1]}
            if is_published(f"{folder}/"):
                offered.append(Offered(Package(name, version or tag, folder, tuple(sorted(modules))), sources[folder]))
        return offered

    def imports(self, path: str, text: str) -> Iterable[str]:
        names = {imported or spelled.rstrip(".") for imported, spelled in _DOTTED.findall(text)}
        return (each for name in names for each in prefixes(name, ".") if not each.rpartition(".")[2][:1].isupper())

    def requirements(self, files: ProjectFiles) -> Iterable[tuple[str, str]]:
        own = {key_of(pom): pom for pom in project_poms(files).values()}
        models = Models(Caches(), own)
        for model in (*map(models.of, own.values()), gradle.declared(files, models)):
            yield from ((":".join(each.key), each.version) for each in model.dependencies)

    def admits(self, required: str, version: str) -> bool:
        """A range is not looked into."""
        return not re.fullmatch(r"\d[\w.-]*", required) or _release(required) == _release(version)

    def joining_files(
        self, files: ProjectFiles, users: Sequence[str], packages: Sequence[Package]
    ) -> Mapping[str, str | None]:
        """A class is found by its name wherever it is."""
        return {}


def _release(version: str) -> str:
    return version.removesuffix("-SNAPSHOT")


def _of_gradle(files: ProjectFiles, script: str) -> tuple[str, str]:
    """The name and version, from the nearest files that spell them."""
    folder = posixpath.dirname(script)
    texts = [files.text(posixpath.join(above, name)) or "" for above in folders_above(script) for name in _GRADLE_FILES]
    group, version, root_name = (
        "".join(re.findall(_SETTING.format(key), "\n".join(texts))[:1])
        for key in ("group", "version", r"rootProject\.name")
    )
    artifact = posixpath.basename(folder) or root_name or files.root.name
    return f"{group}:{artifact}", version if version[:1].isdigit() else ""
