"""The jars of a project's dependencies that are on this machine already. Nothing is fetched."""

import re
from collections.abc import Iterator
from pathlib import Path

from edgewise.languages.java.layout import GRADLE_SCRIPTS, read_poms
from edgewise.workspace.files import ProjectFiles

_COORDINATES = re.compile(r"""["']([\w.-]+):([\w.-]+)(?::([^"':@]*))?["']""")
_NAME = re.compile(r"\w[\w.-]*")


def find_jars(files: ProjectFiles, *, trust: bool) -> list[Path]:
    """The direct dependencies in Maven's and Gradle's caches and, with `trust`, the jars that the repository holds."""
    own = {pom.findtext("{*}artifactId", "").strip() for _, pom in read_poms(files)}
    found: dict[tuple[str, str], Path] = {}
    for group, artifact, version in _declared(files):
        if artifact not in own and _NAME.fullmatch(group) and _NAME.fullmatch(artifact):
            for jar in _installed(group, artifact, version)[-1:]:
                found[group, artifact] = jar
    folders = sorted({files.root, *((files.root / path).parent for path in files.project_files)}) if trust else []
    return [
        *found.values(),
        *(jar for f in folders for name in ("lib", "libs") for jar in sorted(f.glob(f"{name}/*.jar"))),
    ]


def _declared(files: ProjectFiles) -> Iterator[tuple[str, str, str]]:
    poms = [pom for _, pom in read_poms(files)]
    properties = {
        f"${{{each.tag.rpartition('}')[2]}}}": each.text for pom in poms for each in pom.iterfind("{*}properties/*")
    }
    for pom in poms:
        for dependency in pom.iterfind("{*}dependencies/{*}dependency"):
            group, artifact, version = (
                dependency.findtext(f"{{*}}{tag}", "").strip() for tag in ("groupId", "artifactId", "version")
            )
            yield group, artifact, properties.get(version) or version
    for path in files.named(*GRADLE_SCRIPTS, "libs.versions.toml"):
        yield from _COORDINATES.findall(files.text(path) or "")


def _installed(group: str, artifact: str, version: str) -> list[Path]:
    """The installed versions, with the best last: the declared one, or else the newest."""
    maven = Path.home().joinpath(".m2/repository", *group.split("."), artifact)
    gradle = Path.home() / ".gradle/caches/modules-2/files-2.1" / group / artifact
    jars = [jar for jar in maven.glob("*/*.jar") if jar.stem == f"{artifact}-{jar.parent.name}"]
    jars += [jar for jar in gradle.glob("*/*/*.jar") if jar.stem == f"{artifact}-{jar.parents[1].name}"]
    return sorted(
        jars, key=lambda jar: (jar.stem == f"{artifact}-{version}", [*map(int, re.findall(r"\d+", jar.stem))], jar)
    )
