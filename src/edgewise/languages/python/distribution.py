"""Python's distributions, the modules that they install, and their requirements."""

import posixpath
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from email.parser import HeaderParser

import tomlkit
from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import Version

from edgewise.languages.distribution import (
    Distribution,
    Offered,
    Package,
    in_semver_range,
    is_published,
    prefixes,
    within,
)
from edgewise.languages.python.configuration import read_configuration, strings, table
from edgewise.languages.python.layout import Layout, find_layout
from edgewise.languages.python.shapes import words
from edgewise.workspace.files import ProjectFiles, nearest_folder

_MANIFESTS = ("pyproject.toml", "setup.cfg", "setup.py")
_METADATA = re.compile(r"PKG-INFO|[^/]+\.dist-info/METADATA")
_NOT_INSTALLED = words("setup conftest noxfile manage test tests testing doc docs example examples benchmarks scripts")
_IMPORT = re.compile(r"(?m)^[ \t]*(?:from[ \t]+(\w[\w.]*)[ \t]+import[ \t]*(\([^)]*\)|.*)|import[ \t]+(.+))")
_IN_SETUP = r"""\b{}\s*=\s*["']([\w.+!-]+)["']"""
_VERSION_IN_CODE = re.compile(r"""(?m)^__version__\b[^"'\n]*["'](\d[\w.+!-]*)["']\s*(?:#|$)""")
_VERSION_FILES = words("__init__.py __about__.py __version__.py _version.py version.py")
_REQUIRED_IN_SETUP = re.compile(r"""["']([\w.-]+(?:\[[^]"']*\])?\s*[<>=!~]=?[^"'\n]*)["']""")
_LISTED_IN_SETUP = re.compile(r"(?s)install_requires\s*=\s*\[(.*?)\]\s*[,)\n]")
_LISTS = (
    ("project", "dependencies"),
    ("project", "optional-dependencies", "*"),
    ("dependency-groups", "*"),
    ("options", "install_requires"),
)
_DEEPEST_MODULE = 4


class Implementation(Distribution):
    def packages(self, files: ProjectFiles, tag: str) -> list[Offered]:
        layout = find_layout(files)
        manifests = defaultdict(list)
        for path in sorted(_manifests(files), key=lambda path: not _METADATA.fullmatch(path)):
            manifests["" if _METADATA.fullmatch(path) else posixpath.dirname(path)].append(path)
        sources = defaultdict(list)
        for path in files.sources:
            sources[nearest_folder(path, manifests)].append(path)
        offered = []
        for folder, paths in sorted(manifests.items()):
            said = [_name_and_version(path, files.text(path) or "") for path in paths]
            name = next((name for name, _ in said if name), "")
            if not name and any(path.endswith("setup.py") for path in paths):
                name = (files.root / folder).name
            # A manifest without a name holds only the settings of tools.
            if not name or folder not in layout.projects:
                continue
            mentioned = {*re.split(r"[-_.]", name.lower()), re.sub(r"[-.]", "_", name.lower())}
            mentioned.update(word for path in paths for word in _quoted_words(files, path))
            roots, modules = _modules(layout, folder, sources[folder], mentioned)
            held = sorted(path for each in modules.values() for path in each)
            version = next((version for _, version in said if version), "") or _version_in_code(files, held) or tag
            package = Package(canonicalize_name(name), version, folder, tuple(sorted(modules)), roots)
            offered.append(Offered(package, held))
        return offered

    def imports(self, path: str, text: str) -> Iterable[str]:
        for module, members, listed in _IMPORT.findall(text):
            names = [f"{module}.{each}" for each in re.findall(r"\w+", members)] if module else listed.split(",")
            for name in (module, *(each.strip().partition(" ")[0] for each in names)):
                if name and name.partition(".")[0] not in sys.stdlib_module_names:
                    yield from prefixes(name, ".")[:_DEEPEST_MODULE]

    def requirements(self, files: ProjectFiles) -> Iterable[tuple[str, str]]:
        for path in [*_manifests(files), *filter(is_published, files.named("requirements.txt"))]:
            text = files.text(path) or ""
            settings = read_configuration(posixpath.basename(path), text)
            for name, wanted in table(settings, "tool", "poetry", "dependencies").items():
                versions = table(wanted).get("version", wanted)
                yield canonicalize_name(name), versions if isinstance(versions, str) else ""
            listed = [line for keys in _LISTS for each in strings(settings, *keys) for line in each.splitlines()]
            yield from _parsed(listed + _lines_of_requirements(path, text))

    def admits(self, required: str, version: str) -> bool:
        if required.startswith(("^", "~")) and not required.startswith("~="):
            return in_semver_range(required, version)
        try:
            wanted, given = SpecifierSet(f"=={required}" if required[:1].isdigit() else required), Version(version)
        except ValueError:
            return True
        return wanted.contains(given, prereleases=True) or wanted.contains(given.base_version)

    def joining_files(
        self, files: ProjectFiles, users: Sequence[str], packages: Sequence[Package]
    ) -> Mapping[str, str | None]:
        """Each repository is a project of its own, inside one whose source roots are those of the packages."""
        present = {*files.sources, *files.project_files}
        plain = [user for user in users if present.isdisjoint(f"{user}/{n}" for n in (*_MANIFESTS, "__init__.py"))]
        roots = list(dict.fromkeys(root for package in packages for root in package.roots))
        return {f"{user}/setup.cfg": "" for user in plain} | {
            "ty.toml": tomlkit.dumps({"environment": {"root": roots}})
        }


def _manifests(files: ProjectFiles) -> list[str]:
    """An unpacked wheel or source archive has its metadata."""
    return [*filter(is_published, files.named(*_MANIFESTS)), *filter(_METADATA.fullmatch, files.project_files)]


def _name_and_version(path: str, text: str) -> tuple[str, str]:
    if _METADATA.fullmatch(path):
        fields = HeaderParser().parsestr(text)
        return fields.get("Name", ""), fields.get("Version", "")
    if path.endswith(".py"):
        call = text.rpartition("setup(")[2]
        name, version = ("".join(re.findall(_IN_SETUP.format(key), call)[:1]) for key in ("name", "version"))
        return name, version
    settings = read_configuration(posixpath.basename(path), text)
    own = table(settings, "project") or table(settings, "tool", "poetry") or table(settings, "metadata")
    name, version = ("".join(strings(own, key)) for key in ("name", "version"))
    return name, version if version[:1].isdigit() else ""


def _quoted_words(files: ProjectFiles, path: str) -> list[str]:
    return re.findall(r"""(?:["']|^\s+|modules\s*=\s*)(\w+)(?:["'.*]|$)""", files.text(path) or "", re.MULTILINE)


def _version_in_code(files: ProjectFiles, held: Sequence[str]) -> str:
    depth = min((path.count("/") for path in held), default=0)
    likely = [p for p in held if p.count("/") == depth and (len(held) == 1 or posixpath.basename(p) in _VERSION_FILES)]
    return next((found for path in likely for found in _VERSION_IN_CODE.findall(files.text(path) or "")), "")


def _modules(
    layout: Layout, folder: str, sources: Sequence[str], mentioned: set[str]
) -> tuple[tuple[str, ...], dict[str, list[str]]]:
    """The source roots that hold what is installed, and the files of each module in them.

    Beside a package at the project's top, a script or a plain folder counts only if a manifest names it.
    """
    present, roots = set(sources), layout.projects[folder]
    by_root: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    packages = set()
    for path in sources:
        root = nearest_folder(path, roots) or ""
        names = posixpath.splitext(within(root, path))[0].split("/")
        heads = prefixes("/".join(names[:-1]), "/") if names[:-1] else []
        package = next((each for each in heads if posixpath.join(root, each, "__init__.py") in present), None)
        module = (package or "/".join(names)).replace("/", ".")
        is_installed = names[0] not in _NOT_INSTALLED and is_published(f"{within(folder, root)}/")
        if is_installed and all(map(str.isidentifier, module.split("."))):
            by_root[root][module].append(path)
            packages.update([module] if package == names[0] else [])
    modules: dict[str, list[str]] = {}
    for root, found in by_root.items():
        takes_all = root != folder or (len(by_root) == 1 and not packages)
        for module, paths in found.items():
            if takes_all or module in packages or module.partition(".")[0] in mentioned:
                modules.setdefault(module, paths)
    for name, place in layout.packages.items():
        if renamed := [path for path in sources if not place or path.startswith(f"{place}/")]:
            modules = {module: paths for module, paths in modules.items() if paths[0] not in renamed} | {name: renamed}
    return tuple(root for root in roots if root in by_root), modules


def _lines_of_requirements(path: str, text: str) -> list[str]:
    if _METADATA.fullmatch(path):
        return HeaderParser().parsestr(text).get_all("Requires-Dist", [])
    if path.endswith(".py"):
        plain = [
            name for listed in _LISTED_IN_SETUP.findall(text) for name in re.findall(r"""["']([\w.-]+)["']""", listed)
        ]
        return plain + _REQUIRED_IN_SETUP.findall(text)
    return [re.split(r"\s#|\\|\s--", line)[0] for line in text.splitlines()] if path.endswith(".txt") else []


def _parsed(lines: Iterable[str]) -> Iterator[tuple[str, str]]:
    """The versions that are asked for only under a condition are left out."""
    for line in lines:
        try:
            requirement = Requirement(line.strip())
        except InvalidRequirement:
            continue
        yield canonicalize_name(requirement.name), "" if requirement.marker else str(requirement.specifier)
