"""What a POM says once its parents, its properties and the BOMs that it imports are taken in."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from xml.etree.ElementTree import Element

from edgewise.jvm.caches import Caches, parse_xml, read_xml
from edgewise.workspace.files import ProjectFiles

Key = tuple[str, str]
"""A group and an artifact."""

_PROPERTY = re.compile(r"\$\{([^}]+)\}")
_DEEPEST_PROPERTY = 8
_LONGEST_VALUE = 500
_MOST_PARENTS = 20


@dataclass(frozen=True)
class Dependency:
    group: str
    artifact: str
    version: str = ""
    scope: str = ""
    type: str = ""
    classifier: str = ""
    optional: bool = False
    exclusions: frozenset[Key] = frozenset()

    @property
    def key(self) -> Key:
        return self.group, self.artifact

    def managed_by(self, managed: dict[Key, "Dependency"], *, overrides: bool = False) -> "Dependency":
        """With what `dependencyManagement` says of it. The project's own `overrides` a library's choice of version."""
        rule = managed.get(self.key)
        if rule is None:
            return self
        version = (rule.version or self.version) if overrides else (self.version or rule.version)
        scope = self.scope or ("" if overrides else rule.scope)
        return replace(self, version=version, scope=scope, exclusions=self.exclusions | rule.exclusions)


@dataclass
class Model:
    """`is_whole` if all its parents and BOMs were found."""

    dependencies: list[Dependency] = field(default_factory=list)
    managed: dict[Key, Dependency] = field(default_factory=dict)
    is_whole: bool = False


def project_poms(files: ProjectFiles) -> dict[str, Element]:
    """By folder."""
    return {posixpath.dirname(path): parse_xml(files.text(path) or "") for path in files.named("pom.xml")}


def key_of(pom: Element) -> Key:
    return _text(pom, "groupId") or _text(pom, "parent/groupId"), _text(pom, "artifactId")


class Models:
    """A parent or a BOM is looked for among the project's `own` POMs first."""

    def __init__(self, caches: Caches, own: dict[Key, Element]) -> None:
        self._caches = caches
        self._own = own
        self._poms: dict[tuple[str, str, str], Element | None] = {}
        self._models: dict[Element, Model] = {}

    def named(self, dependency: Dependency) -> Model:
        pom = self._pom(dependency.group, dependency.artifact, dependency.version)
        return Model() if pom is None else self.of(pom)

    def of(self, pom: Element) -> Model:
        if pom not in self._models:
            self._models[pom] = Model()  # What a cycle of imports meets.
            self._models[pom] = self._effective(self._lineage(pom))
        return self._models[pom]

    def _pom(self, group: str, artifact: str, version: str) -> Element | None:
        if (group, artifact) in self._own:
            return self._own[group, artifact]
        if (group, artifact, version) not in self._poms:
            installed = self._caches.installed(group, artifact, version, ".pom")
            path = installed and self._caches.file(group, artifact, installed, ".pom")
            self._poms[group, artifact, version] = read_xml(path) if path else None
        return self._poms[group, artifact, version]

    def _lineage(self, pom: Element) -> list[Element]:
        """A POM and its parents, nearest first."""
        found = [pom]
        while len(found) < _MOST_PARENTS:
            parent = self._pom(*(_text(found[-1], f"parent/{tag}") for tag in ("groupId", "artifactId", "version")))
            if parent is None or parent in found:
                break
            found.append(parent)
        return found

    def _effective(self, lineage: list[Element]) -> Model:
        sections = [section for pom in lineage for section in _sections(pom)]
        properties = _properties(lineage[0], sections)
        rules = [each for section in sections for each in _listed(section, "dependencyManagement/", properties)]
        model = Model(is_whole=lineage[-1].find("{*}parent") is None)
        for rule in rules:
            if rule.scope != "import" and not rule.classifier and rule.type != "test-jar":
                model.managed.setdefault(rule.key, rule)
        for rule in rules:
            if rule.scope == "import":
                bom = self.named(rule)
                model.managed = bom.managed | model.managed
                model.is_whole &= bom.is_whole
        listed = [each for section in sections for each in _listed(section, "", properties)]
        model.dependencies = [each.managed_by(model.managed) for each in listed]
        moved = lineage[0].find("{*}distributionManagement/{*}relocation")
        if moved is not None:
            group, artifact = key_of(lineage[0])
            version = _text(moved, "version") or properties["project.version"]
            new_name = _text(moved, "groupId") or group, _text(moved, "artifactId") or artifact
            model.dependencies.append(Dependency(*new_name, version))
        return model


def _text(element: Element, path: str) -> str:
    return element.findtext("/".join(f"{{*}}{tag}" for tag in path.split("/")), "").strip()


def _sections(pom: Element) -> list[Element]:
    """The profiles that are active by default, and the POM itself."""
    profiles = pom.iterfind("{*}profiles/{*}profile")
    return [*(each for each in profiles if _text(each, "activation/activeByDefault") == "true"), pom]


def _properties(pom: Element, sections: list[Element]) -> dict[str, str]:
    found = {
        each.tag.rpartition("}")[2]: (each.text or "").strip()
        for section in reversed(sections)
        for each in section.iterfind("{*}properties/*")
    }
    found["project.groupId"], found["project.artifactId"] = key_of(pom)
    found["project.version"] = _text(pom, "version") or _text(pom, "parent/version")
    found |= {f"project.parent.{tag}": _text(pom, f"parent/{tag}") for tag in ("groupId", "version")}
    return found


def _filled(value: str, properties: dict[str, str]) -> str:
    for _ in range(_DEEPEST_PROPERTY):
        if "${" not in value:
            break
        value = _PROPERTY.sub(lambda name: properties.get(name[1], "")[:_LONGEST_VALUE], value[:_LONGEST_VALUE])
    return value


def _listed(section: Element, within: str, properties: dict[str, str]) -> Iterator[Dependency]:
    for each in section.iterfind(f"{'{*}' if within else ''}{within}{{*}}dependencies/{{*}}dependency"):
        said = {child.tag.rpartition("}")[2]: _filled((child.text or "").strip(), properties) for child in each}
        excluded = each.iterfind("{*}exclusions/{*}exclusion") if "exclusions" in said else ()
        yield Dependency(
            said.get("groupId", ""),
            said.get("artifactId", ""),
            said.get("version", ""),
            said.get("scope", ""),
            said.get("type", ""),
            said.get("classifier", ""),
            said.get("optional") == "true",
            frozenset((_text(one, "groupId"), _text(one, "artifactId")) for one in excluded),
        )
