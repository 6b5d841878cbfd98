"""Which exported symbols other projects can use. In an application there are none."""

import fnmatch
import posixpath
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from edgewise.languages.reflection import Publication, finds, reflection
from edgewise.model import Symbol
from edgewise.query.hierarchy import Tests, closure
from edgewise.query.reader import Reader
from edgewise.query.reexports import Reexports
from edgewise.query.sources import contents
from edgewise.workspace.files import folders_above
from edgewise.workspace.source import Source, UnreadableError


class Publications:
    """For one answer. `application` decides for the whole project; with None each file's manifest does.

    `undecided` says that a symbol was taken to be offered only for want of a manifest that tells.
    """

    def __init__(self, reader: Reader, application: bool | None) -> None:
        self._reader = reader
        self._application = application
        self._manifests: dict[tuple[str, str], tuple[str, str] | None] = {}
        self._front_modules: dict[str, set[str]] = {}
        self.undecided = False

    def offers(self, symbol: Symbol) -> bool:
        """Whether an exported symbol is within the reach of other projects."""
        if self._application is not None:
            return not self._application
        rules = reflection(symbol.language).publication
        folder, manifest = self._manifest(symbol.language, posixpath.dirname(symbol.path)) or ("", None)
        if manifest is not None and finds(rules.application, manifest):
            return False
        if manifest is not None and (finds(rules.library, manifest) or self._has(folder, rules.library_files)):
            is_closed = symbol.parent == symbol.path and finds(rules.closed, manifest)
            return not is_closed or self._is_at_front(symbol, rules, manifest)
        if manifest is not None and (rules.otherwise_application or self._has(folder, rules.program_files)):
            return False
        self.undecided = True
        return True

    def _manifest(self, language: str, folder: str) -> tuple[str, str] | None:
        """The nearest folder with manifests, and their text."""
        if (language, folder) not in self._manifests:
            self._manifests[language, folder] = None
            patterns = reflection(language).publication.manifests
            for above in folders_above(posixpath.join(folder, "file")):
                if names := [name for each in patterns for name in fnmatch.filter(self._names[above], each)]:
                    texts = (self._text(posixpath.join(above, name)) for name in names)
                    self._manifests[language, folder] = above, "\n".join(texts)
                    break
        return self._manifests[language, folder]

    def _has(self, folder: str, files: Sequence[str]) -> bool:
        return any(posixpath.join(folder, each) in self._reader.kept(contents) for each in files)

    def _text(self, path: str) -> str:
        try:
            return Source(path, self._reader.tree.read(path)).text
        except UnreadableError:
            return ""

    @cached_property
    def _names(self) -> dict[str, list[str]]:
        """The names of the files in each folder."""
        names = defaultdict(list)
        for path in (*self._reader.listing().others, *self._reader.kept(contents)):
            folder, name = posixpath.split(path)
            names[folder].append(name)
        return names

    def _is_at_front(self, symbol: Symbol, rules: Publication, manifest: str) -> bool:
        stem = posixpath.basename(symbol.path).partition(".")[0]
        if f"/{stem}." in manifest or f'/{stem}"' in manifest:
            return True
        if rules.reexports not in self._front_modules:
            self._front_modules[rules.reexports] = self._passed_on(rules)
        return symbol.path in self._front_modules[rules.reexports]

    def _passed_on(self, rules: Publication) -> set[str]:
        """The front files, those that nothing imports and so may be such, and all that they pass on whole."""
        tests = self._reader.kept(Tests)
        rows = self._reader.rows(
            "SELECT DISTINCT path, target FROM edge_rows WHERE kind = 'import' AND outcome = 'resolved'"
        )
        imported = {target.partition("::")[0] for path, target in rows if not tests.holds(path)}
        passes_on = self._reader.kept(Reexports, rules.reexports).passes_on
        fronts = [p for p in self._reader.kept(contents) if p not in imported or finds(rules.front_files, p)]
        return {*fronts, *closure(fronts, passes_on)}
