"""The dependencies that Gradle's scripts and version catalogs spell out. A script is a program, so some are missed."""

import re
import tomllib
from collections.abc import Iterator

from edgewise.jvm.maven import Dependency, Model, Models
from edgewise.workspace.files import ProjectFiles

SCRIPTS = ("build.gradle", "build.gradle.kts")

_COMMENT = re.compile(r"^\s*//.*|/\*\s.*?\*/", re.MULTILINE)
_COORDINATES = re.compile(r"""(\w*)[ (]*["']([A-Za-z][\w.-]*):([A-Za-z][\w.-]*)(?::([^"':@]*))?[^"'\s]*["']""")
_BY_KEYWORDS = re.compile(
    r"""(\w*)[ (]*group\s*[:=]\s*["']([\w.-]+)["'],\s*name\s*[:=]\s*["']([\w.-]+)["']"""
    r"""(?:,\s*version\s*[:=]\s*["']([^"']*))?"""
)
_VARIABLE = re.compile(r"""(\w+)["'\]]*\s*[=,]\s*["']?(\d[\w.-]*)""")
_BOOT_PLUGIN = re.compile(r"""["']org\.springframework\.boot["']\)?\s+version[ (]*["']([^"']+)""")
_IMPORTS_A_BOM = ("platform", "enforcedPlatform", "mavenBom")
_FOR_THE_BUILD = ("classpath", "exclude", "force", "artifact")


def declared(files: ProjectFiles, models: Models) -> Model:
    """All the scripts as one model."""
    scripts = _COMMENT.sub("", "\n".join(files.text(path) or "" for path in files.named(*SCRIPTS)))
    settings = "\n".join(files.text(path) or "" for path in files.named("gradle.properties"))
    variables = dict(_VARIABLE.findall(f"{settings}\n{scripts}"))
    listed = [each for path in files.named("libs.versions.toml") for each in _catalog(files.text(path) or "", scripts)]
    for verb, group, artifact, version in _COORDINATES.findall(scripts) + _BY_KEYWORDS.findall(scripts):
        if verb and verb not in _FOR_THE_BUILD:
            version = variables.get(version.strip("${}").rpartition(".")[2], "") if "$" in version else version
            listed.append(Dependency(group, artifact, version, "import" if verb in _IMPORTS_A_BOM else ""))
    for version in _BOOT_PLUGIN.findall(scripts):
        listed.append(Dependency("org.springframework.boot", "spring-boot-dependencies", version, "import"))
    if "io.freefair.lombok" in scripts:
        listed.append(Dependency("org.projectlombok", "lombok"))
    model = Model()
    for each in listed:
        if each.scope == "import":
            model.managed = models.named(each).managed | model.managed
    model.dependencies = [each.managed_by(model.managed) for each in listed if each.scope != "import"]
    return model


def _catalog(text: str, scripts: str) -> Iterator[Dependency]:
    """The libraries that a script names, by themselves or in a bundle."""
    try:
        catalog = tomllib.loads(text)
    except (ValueError, RecursionError):
        return
    versions = _table(catalog.get("versions"))
    bundled = [alias for each in _table(catalog.get("bundles")).values() if isinstance(each, list) for alias in each]
    for alias, entry in _table(catalog.get("libraries")).items():
        if alias not in bundled and re.sub(r"[-_]", ".", alias) not in scripts and alias not in scripts:
            continue
        said = _table(entry)
        module = entry if isinstance(entry, str) else said.get("module") or f"{said.get('group')}:{said.get('name')}"
        group, artifact, version, *_ = [*str(module).split(":"), "", ""]
        given = versions.get(str(_table(said.get("version")).get("ref")), said.get("version"))
        scope = "import" if artifact.endswith(("-bom", "-dependencies")) else ""
        yield Dependency(group, artifact, given if isinstance(given, str) else version, scope)


def _table(value: object) -> dict[str, object]:
    return value if isinstance(value, dict) else {}
