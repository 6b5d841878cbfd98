"""The modules of Maven and Gradle builds, read from their files without running them."""

import posixpath
import re
from collections.abc import Iterator
from xml.etree import ElementTree

from msgspec import Struct

from edgewise.workspace.files import ProjectFiles, nearest_folder

GRADLE_SCRIPTS = ("build.gradle", "build.gradle.kts")
_TEST_PATH = re.compile(r"(^|/)src/(test\w*|it|\w+Test)/|^tests?/")
_GRADLE_PROJECT = re.compile(r"""\bproject\s*\(\s*(?:path\s*[:=]\s*)?["']([\w:.-]+)["']|\bprojects\.([\w.]+)""")


class Layout(Struct):
    """Each module's folder, with the modules that it declares a dependency on."""

    modules: dict[str, list[str]]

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
    poms = dict(read_poms(files))
    by_artifact = {pom.findtext("{*}artifactId", "").strip(): folder for folder, pom in poms.items()}
    modules = {}
    for folder, pom in poms.items():
        named = [(each.text or "").strip() for each in pom.iterfind("{*}dependencies/{*}dependency/{*}artifactId")]
        named.append(pom.findtext("{*}parent/{*}artifactId", "?").strip())
        modules[folder] = [by_artifact[name] for name in named if name in by_artifact]
    scripts = {posixpath.dirname(path): files.text(path) or "" for path in files.named(*GRADLE_SCRIPTS)}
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
    return Layout(modules)


def read_poms(files: ProjectFiles) -> Iterator[tuple[str, ElementTree.Element]]:
    """Each POM with its folder. One that is broken, or that declares entities, counts as empty."""
    for path in files.named("pom.xml"):
        content = files.text(path) or ""
        try:
            pom = ElementTree.fromstring("" if "<!ENTITY" in content else content)
        except (ElementTree.ParseError, ValueError):
            pom = ElementTree.Element("project")
        yield posixpath.dirname(path), pom


def _letters(name: str) -> str:
    """What `:core:data-model`, `core.dataModel` and the folder `core/data-model` have in common."""
    return re.sub(r"[\W_]", "", name).lower()
