"""The project's files that are no source, and that a program may read: templates, manifests, settings and data."""

import posixpath
import re
from typing import NamedTuple

from edgewise.query.change.selection.logic import Fact
from edgewise.query.change.selection.modules import Modules
from edgewise.query.change.selection.program import Program
from edgewise.query.texts import Texts

_LARGEST_FILE = 256 * 1024
_FOR_PEOPLE = re.compile(
    r"""\.(md|markdown|rst|adoc|asciidoc)$ | (^|/)(docs?|\.github|\.vscode|\.idea|\.claude|__pycache__)/
    | (^|/)(licen[cs]e|copying|notice|authors|readme|changelog|changes|history|codeowners)(\.txt)?$
    | (^|/)\.(gitignore|gitattributes|gitmodules|editorconfig|mailmap|pre-commit-config\.yaml|gitlab-ci\.yml)$""",
    re.IGNORECASE | re.VERBOSE,
)
# Lists of files that tools write, which name everything and load nothing.
_INVENTORIES = ("SOURCES.txt", "PKG-INFO", "RECORD", "MANIFEST.in", ".lock", "-lock.json", "-lock.yaml", ".map")
_MANIFEST = re.compile(r"(?:\.toml|\.cfg|entry_points\.txt)$")
_TEST_DATA = re.compile(r"(?:^|/)(?:tests?|__tests__)/((?!.*templates/).+)")


class Plugin(NamedTuple):
    """Code that a manifest offers under a key. `reached` is what of its `module` is meant."""

    key: str
    manifest: str
    module: str
    reached: Fact


class Others:
    """`texts` are those that may name code for a program, and `unclaimed` the same without the lines of `plugins`.

    `markup` are the indexed files that may be read as templates too.
    """

    def __init__(self, program: Program, files: Texts) -> None:
        self._program = program
        self.modules = Modules(program)
        paths = (path for path in files.paths if not is_prose(path) and not path.endswith(_INVENTORIES))
        found = {path: files.data(path) for path in paths}
        self.texts = {path: data.decode() for path, data in found.items() if len(data) <= _LARGEST_FILE}
        self.markup = {path: "\n".join(file.lines) for path, file in program.files.items() if file.is_markup}
        self.data_names = {name for path in (*self.texts, *self.markup) for name in data_names(path)}
        self.plugins: list[Plugin] = []
        self.unclaimed = dict(self.texts)
        for path in filter(is_manifest, self.texts):
            # The name of a section may look like a module's.
            lines = [line for line in self.texts[path].split("\n") if not line.startswith("[")]
            offered = {line: self._plugin(path, line) for line in lines}
            self.plugins += filter(None, offered.values())
            self.unclaimed[path] = "\n".join(line for line, plugin in offered.items() if plugin is None)

    def _plugin(self, manifest: str, line: str) -> Plugin | None:
        for module, reached in self.modules.named_by(line.rpartition("=")[2].strip("\"', "), ""):
            if offered := self._program.files[module].conventions.plugins.fullmatch(line):
                return Plugin(offered[1], manifest, module, reached)
        return None


def is_manifest(path: str) -> bool:
    return _MANIFEST.search(path) is not None


def data_names(path: str) -> list[str]:
    """The names by which code would find a file of the tests' data: its own, and those of its folders."""
    found = _TEST_DATA.search(path)
    return [*found[1].split("/"), posixpath.basename(path).partition(".")[0]] if found else []


def is_prose(path: str) -> bool:
    """Whether a file is for people or their tools, so that tests read it only if some code names it."""
    return _FOR_PEOPLE.search(path) is not None
