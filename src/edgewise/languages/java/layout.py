"""The modules and dependencies of Maven and Gradle builds, read from their files without running them."""

import posixpath
import re
import zipfile
from functools import lru_cache
from pathlib import Path

from msgspec import Struct

from edgewise.jvm import gradle
from edgewise.jvm.classpath import class_path
from edgewise.jvm.maven import project_poms
from edgewise.workspace.files import ProjectFiles, nearest_folder

_TEST_PATH = re.compile(r"(^|/)src/(test\w*|it|\w+Test)/|^tests?/")
_GRADLE_PROJECT = re.compile(r"""\bproject\s*\(\s*(?:path\s*[:=]\s*)?["']([\w:.-]+)["']|\bprojects\.([\w.]+)""")


class Jar(Struct, array_like=True):
    path: str
    packages: list[str]


class Layout(Struct):
    """Each module's folder, with the modules that it declares a dependency on.

    `declared` and `missing` are the libraries that the builds name, as `group:artifact`.
    """

    modules: dict[str, list[str]]
    jars: list[Jar] = []
    declared: list[str] = []
    missing: list[str] = []

    def reach(self, path: str) -> list[str]:
        """A file's module, then those that it depends on, nearest first."""
        own = nearest_folder(path, self.modules)
        found = [] if own is None else [own]
        for module in found:
            found += [other for other in self.modules[module] if other not in found]
        return found

    def distance(self, path: str, other: str) -> tuple[bool, int, bool, int]:
        """Orders the files that declare one class, as seen from a path. It starts with whether it is out of reach."""
        reach, module = self.reach(path), nearest_folder(other, self.modules)
        shared = len(posixpath.commonprefix([path.split("/"), other.split("/")]))
        place = reach.index(module) if module in reach else len(reach)
        return place == len(reach), place, is_test(other) and not is_test(path), -shared


def is_test(path: str) -> bool:
    return bool(_TEST_PATH.search(path))


def find_layout(files: ProjectFiles) -> Layout:
    found = class_path(files)
    return Layout(_modules(files), [Jar(str(jar), _packages(jar)) for jar in found.jars], found.declared, found.missing)


@lru_cache(maxsize=1024)
def _packages(jar: Path) -> list[str]:
    try:
        with zipfile.ZipFile(jar) as archive:
            folders = {name.rpartition("/")[0] for name in archive.namelist() if name.endswith(".class")}
    except (OSError, ValueError, zipfile.BadZipFile):
        return []
    return sorted(folder.replace("/", ".") for folder in folders if folder and not folder.startswith("META-INF"))


def _modules(files: ProjectFiles) -> dict[str, list[str]]:
    poms = project_poms(files)
    by_artifact = {pom.findtext("{*}artifactId", "").strip(): folder for folder, pom in poms.items()}
    modules = {}
    for folder, pom in poms.items():
        named = [(each.text or "").strip() for each in pom.iterfind("{*}dependencies/{*}dependency/{*}artifactId")]
        named.append(pom.findtext("{*}parent/{*}artifactId", "?").strip())
        modules[folder] = [by_artifact[name] for name in named if name in by_artifact]
    scripts = {posixpath.dirname(path): files.text(path) or "" for path in files.named(*gradle.SCRIPTS)}
    by_ending: dict[str, list[str]] = {}
    for folder in scripts:
        names = folder.split("/")
        for start in range(len(names)):
            by_ending.setdefault(_letters("".join(names[start:])), []).append(folder)
    for folder, script in scripts.items():
        needed = modules.setdefault(folder, [])
        for quoted, accessor in _GRADLE_PROJECT.findall(script):
            if fitting := by_ending.get(_letters(quoted or accessor)):
                needed.append(max(fitting, key=lambda other: len(posixpath.commonprefix([folder, other]))))
    return modules


def _letters(name: str) -> str:
    """What `:core:data-model`, `core.dataModel` and the folder `core/data-model` have in common."""
    return re.sub(r"[\W_]", "", name).lower()
