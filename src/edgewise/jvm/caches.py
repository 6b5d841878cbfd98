"""Maven's and Gradle's caches on this machine."""

import os
import re
from pathlib import Path
from xml.etree import ElementTree

_NAME = re.compile(r"\w[\w.+-]{0,200}")


def is_name(text: str) -> bool:
    """Whether this can be a group, an artifact or one version. They are untrusted, and must not lead out of a cache."""
    return bool(_NAME.fullmatch(text))


def parse_xml(content: str | bytes) -> ElementTree.Element:
    """A document that is broken, or that declares entities, counts as empty."""
    declares_entities = "<!ENTITY" in content if isinstance(content, str) else b"<!ENTITY" in content
    try:
        return ElementTree.fromstring("" if declares_entities else content)
    except (ElementTree.ParseError, ValueError, LookupError):
        return ElementTree.Element("project")


def read_xml(path: Path) -> ElementTree.Element:
    try:
        return parse_xml(path.read_bytes())
    except OSError:
        return parse_xml("")


class Caches:
    def __init__(self) -> None:
        home = Path.home()
        moved = read_xml(home / ".m2/settings.xml").findtext("{*}localRepository", "").strip()
        self._maven = Path(moved.replace("${user.home}", str(home))) if moved else home / ".m2/repository"
        self._gradle = Path(os.environ.get("GRADLE_USER_HOME") or home / ".gradle", "caches/modules-2/files-2.1")

    def folders(self, group: str, artifact: str) -> list[Path]:
        """Where each cache keeps an artifact's versions."""
        if not is_name(group) or not is_name(artifact):
            return []
        return [self._maven.joinpath(*group.split("."), artifact), self._gradle / group / artifact]

    def file(self, group: str, artifact: str, version: str, ending: str) -> Path | None:
        """`ending` follows the version in the file's name, as `.pom` or `-tests.jar` does."""
        name = f"{artifact}-{version}{ending}"
        if not is_name(version) or not is_name(name):
            return None
        for folder in self.folders(group, artifact):
            # Gradle keeps each file in a folder of its own, named after its digest.
            for inner in ("", *_entries(folder / version)):
                if os.path.isfile(path := folder / version / inner / name):
                    return path
        return None

    def installed(self, group: str, artifact: str, wanted: str, ending: str) -> str | None:
        """The wanted version if it is there, and else the newest: Gradle and version ranges choose the highest."""
        if self.file(group, artifact, wanted, ending):
            return wanted
        versions = {version for folder in self.folders(group, artifact) for version in _entries(folder)}
        newest_first = sorted(versions, key=lambda each: ([*map(int, re.findall(r"\d+", each))], each), reverse=True)
        return next((version for version in newest_first if self.file(group, artifact, version, ending)), None)


def _entries(folder: Path) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except OSError:
        return []
