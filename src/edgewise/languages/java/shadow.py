"""An Eclipse workspace outside the repository that links to its sources, so that jdtls runs no build."""

import os
import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree, SubElement

from edgewise.jvm.classpath import repository_jars
from edgewise.languages.base import ServerContext, ServerWorkspace
from edgewise.languages.java.layout import Layout
from edgewise.workspace.files import ProjectFiles

_PACKAGE = re.compile(r"""/\*.*?\*/|//[^\n]*|"[^"\n]*"|\bpackage\s+([\w$.\s]+);|\b(?:import|class|interface)\s""", re.S)
_MOST_NEIGHBOURS = 60
_HINT = "a file is not in the folder that its `package` line names"


def shadow_workspace(layout: Layout, context: ServerContext) -> ServerWorkspace:
    """One project for all, unless a class is declared twice: then one for each source root, nearest others first."""
    files = context.files
    roots: dict[str, list[str]] = {}
    strays: dict[str, str] = {}
    declared: Counter[str] = Counter()
    for path in files.sources:
        if posixpath.basename(path) == "module-info.java":
            continue
        inner = "/".join([*_package(files, path), posixpath.basename(path)])
        declared[inner] += not inner.endswith("package-info.java")
        if f"/{path}".endswith(f"/{inner}"):
            roots.setdefault(path.removesuffix(inner).rstrip("/"), []).append(path)
        else:
            strays.setdefault(inner, path)
    folder = context.scratch / "shadow"
    jars = [Path(jar.path) for jar in layout.jars] + (repository_jars(files) if context.trust else [])
    folder.mkdir(exist_ok=True)
    if max(declared.values(), default=0) < 2:
        _write_project(folder / "all", files.root, roots, strays, [], jars)
    else:
        names = {root: f"root{number}" for number, root in enumerate(roots)}
        _write_project(folder / "strays", files.root, {}, strays, list(names.values())[:_MOST_NEIGHBOURS], jars)
        for root, paths in roots.items():
            others = sorted(set(roots) - {root}, key=lambda other: (layout.distance(paths[0], roots[other][0]), other))
            neighbours = [*(names[other] for other in others[:_MOST_NEIGHBOURS]), "strays"]
            _write_project(folder / names[root], files.root, {root: paths}, {}, neighbours, jars)
    return ServerWorkspace(folder, files.sources, hint=_HINT if strays else "")


def _package(files: ProjectFiles, path: str) -> list[str]:
    for match in _PACKAGE.finditer(files.text(path) or ""):
        if match[0][0] not in '/"':
            return "".join(match[1].split()).split(".") if match[1] else []
    return []


def _write_project(
    folder: Path, root: Path, roots: dict[str, list[str]], strays: dict[str, str], others: list[str], jars: list[Path]
) -> None:
    project, classpath = Element("projectDescription"), Element("classpath")
    SubElement(project, "name").text = folder.name
    SubElement(SubElement(project, "natures"), "nature").text = "org.eclipse.jdt.core.javanature"
    links = SubElement(project, "linkedResources")
    (folder / "strays").mkdir(parents=True, exist_ok=True)
    SubElement(classpath, "classpathentry", kind="src", path="strays")
    linked = {f"strays/{inner}": path for inner, path in strays.items()}
    for number, (source_root, paths) in enumerate(roots.items()):
        (folder / f"source{number}").mkdir(exist_ok=True)
        SubElement(classpath, "classpathentry", kind="src", path=f"source{number}")
        linked |= {f"source{number}/{inner}": path for inner, path in _links(root, source_root, paths)}
    for name, path in linked.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        link = SubElement(links, "link")
        SubElement(link, "name").text = name
        SubElement(link, "type").text = "1" if path.endswith(".java") else "2"
        SubElement(link, "locationURI").text = (root / path).as_uri()
    SubElement(classpath, "classpathentry", kind="con", path="org.eclipse.jdt.launching.JRE_CONTAINER")
    for other in others:
        SubElement(classpath, "classpathentry", kind="src", path=f"/{other}", combineaccessrules="false")
    for jar in jars:
        SubElement(classpath, "classpathentry", kind="lib", path=str(jar))
    SubElement(classpath, "classpathentry", kind="output", path="classes")
    ElementTree(project).write(folder / ".project", encoding="utf-8")
    ElementTree(classpath).write(folder / ".classpath", encoding="utf-8")


def _links(root: Path, source_root: str, paths: list[str]) -> Iterator[tuple[str, str]]:
    """Links that cover exactly these files: to a whole folder where it holds no other source and no link."""
    own = set(paths)
    folders = {above for path in paths for above in map(str, Path(path).parents)}

    def cover(folder: str) -> list[str]:
        inner, whole = [], folder != source_root
        with os.scandir(root / folder) as entries:
            for entry in sorted(entries, key=lambda entry: entry.name):
                path = posixpath.join(folder, entry.name)
                if path in own:
                    inner.append(path)
                elif path in folders:
                    inner += (below := cover(path))
                    whole &= below == [path]
                else:
                    whole &= entry.is_file(follow_symlinks=False) and not path.endswith(".java")
        return [folder] if whole else inner

    return ((path.removeprefix(source_root).lstrip("/"), path) for path in cover(source_root))
