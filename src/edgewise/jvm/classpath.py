"""The jars that a project's sources compile against, as far as they are on this machine. Nothing is fetched."""

from collections import deque
from dataclasses import dataclass, field, replace
from pathlib import Path

from edgewise.jvm import gradle
from edgewise.jvm.caches import Caches, is_name
from edgewise.jvm.maven import Dependency, Key, Model, Models, key_of, project_poms
from edgewise.workspace.files import ProjectFiles

BUILD_FILES = ("pom.xml", *gradle.SCRIPTS, "gradle.properties", "libs.versions.toml")

_MOST_ARTIFACTS = 3000
_MOST_WATCHED = 100


@dataclass
class ClassPath:
    """One for all modules, nearest first. `declared` and `missing` are direct dependencies, as `group:artifact`."""

    jars: list[Path] = field(default_factory=list)
    declared: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)


def class_path(files: ProjectFiles) -> ClassPath:
    """As in Maven, the nearest mention of an artifact decides its version. The project's own modules are sources."""
    caches = Caches()
    own = {key_of(pom): pom for pom in project_poms(files).values()}
    models = Models(caches, own)
    roots = [*map(models.of, own.values()), gradle.declared(files, models)]
    waiting = deque((each, root, True) for root in roots for each in root.dependencies)
    found = ClassPath()
    seen: set[tuple[Key, str]] = set()
    while waiting and len(seen) < _MOST_ARTIFACTS:
        dependency, root, is_direct = waiting.popleft()
        ending = _ending(dependency)
        is_own = dependency.key in own or ("", dependency.artifact) in own
        if is_own or (dependency.key, ending) in seen or dependency.scope == "system":
            continue
        seen.add((dependency.key, ending))
        version = caches.installed(*dependency.key, dependency.version, ending)
        if version and ending != ".pom" and (jar := caches.file(*dependency.key, version, ending)):
            found.jars.append(jar)
        model = models.named(replace(dependency, version=version or dependency.version))
        if is_direct:
            found.declared.append(":".join(dependency.key))
            # No build can fetch what has no version, unless a parent or a BOM that is missing too gives one.
            can_be_fetched = dependency.version or not root.is_whole
            if version is None and can_be_fetched and not _is_only_a_pom(caches, dependency, model):
                found.missing.append(":".join(dependency.key))
            if version != dependency.version and len(found.missing) <= _MOST_WATCHED:
                _watch(files, caches, dependency)
        waiting += [(each, root, False) for each in _passed_on(dependency, model, root)]
    return found


def repository_jars(files: ProjectFiles) -> list[Path]:
    """Those that the repository itself holds, in `lib/` and `libs/` beside its build files."""
    folders = sorted({files.root, *((files.root / path).parent for path in files.project_files)})
    return [jar for folder in folders for name in ("lib", "libs") for jar in sorted(folder.glob(f"{name}/*.jar"))]


def lombok_jar() -> Path | None:
    """The newest that is installed, which supports the most JDKs."""
    caches, key = Caches(), ("org.projectlombok", "lombok")
    version = caches.installed(*key, "", ".jar")
    return caches.file(*key, version, ".jar") if version else None


def fetch_command(files: ProjectFiles) -> str:
    """`dependency:resolve` would stop at the first module that depends on another of the project."""
    return "mvn test-compile" if files.named("pom.xml") else "gradle testClasses"


def _ending(dependency: Dependency) -> str:
    if dependency.type == "pom":
        return ".pom"
    classifier = dependency.classifier or ("tests" if dependency.type == "test-jar" else "")
    return f"-{classifier}.jar" if classifier else ".jar"


def _is_only_a_pom(caches: Caches, dependency: Dependency, model: Model) -> bool:
    """An artifact that was moved, or that only gathers others, has no jar of its own."""
    return any(caches.installed(*each.key, each.version, ".jar") for each in model.dependencies[-1:])


def _watch(files: ProjectFiles, caches: Caches, dependency: Dependency) -> None:
    """Have the coming of the declared version noticed, or of any if none is spelled out."""
    is_spelled = is_name(dependency.version)
    for folder in caches.folders(*dependency.key):
        files.depend_on(folder / dependency.version if is_spelled else folder)


def _passed_on(dependency: Dependency, model: Model, root: Model) -> list[Dependency]:
    """What the users of a library get with it."""
    return [
        replace(each, exclusions=each.exclusions | dependency.exclusions).managed_by(root.managed, overrides=True)
        for each in model.dependencies
        if each.scope in ("", "compile", "runtime") and not each.optional
        if dependency.exclusions.isdisjoint([each.key, (each.group, "*"), ("*", "*")])
    ]
