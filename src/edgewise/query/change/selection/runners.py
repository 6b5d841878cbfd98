"""The files that a test runner takes, and the rules for what it does by itself: set-up, fixtures and shared files."""

import fnmatch
import posixpath
import re
from collections.abc import Mapping

from edgewise.query.change.selection.edges import EdgeRules
from edgewise.query.change.selection.logic import Fact, Reason, Rules
from edgewise.query.change.selection.modules import TOKEN
from edgewise.query.change.selection.program import (
    FUNCTIONS,
    File,
    Item,
    Program,
    any_test,
    held,
    hosting,
    named,
    started,
)
from edgewise.query.change.selection.text import WORD, TextRules
from edgewise.query.hierarchy import TYPES, Hierarchy, closure
from edgewise.workspace.files import folders_above

_GLOB = re.compile(r"[\w*?./-]*\*[\w*?./-]*|[\w./-]+\.\w+")

_SHARED = "{} is loaded for every test below it"
_SET_UP = "the runner's settings load {} for every test"
_HELPER = "nothing imports {}, so it may be loaded in another way"
_SAMPLE = "a string names {}, or its folder"
_EXAMPLE = "the examples in the docs of {} are run as tests"
_AUTOMATIC = "{} is a fixture that no test has to ask for"


def below(family: str, folder: str) -> tuple[str, ...]:
    """A test runs whose file is in this folder, or below it."""
    return "below", family, folder


class Runners:
    """`files` are the test files, in order."""

    def __init__(
        self,
        program: Program,
        hierarchy: Hierarchy,
        edges: EdgeRules,
        text: TextRules,
        others: Mapping[str, str],
        rules: Rules,
    ) -> None:
        self._program, self._hierarchy, self._edges, self._modules = program, hierarchy, edges, text.modules
        self._hosts = text.hosts
        self._rules = rules
        self._globs: dict[str, list[str]] = {}
        self._runs_examples: set[str] = set()
        for file in {file.family: file for file in program.files.values()}.values():
            self._read_settings(file, others)
        self._taken = {path for path, file in program.files.items() if self._is_taken(file)}
        self.files: list[str] = []
        for file in program.files.values():
            if file.path in self._taken:
                self._add_test_file(file)
            else:
                self._add_helper(file)
            self._add_fixtures(file)
            if examples := self._examples(file):
                self._add_examples(file, examples)
            if examples or file.path in self._taken:
                self._add_start(file)

    def _read_settings(self, sample: File, others: Mapping[str, str]) -> None:
        """`sample` is any file of the family."""
        conventions, family, files = sample.conventions, sample.family, self._program.files
        self._globs[family] = []
        if conventions.examples and not conventions.example_settings:
            self._runs_examples.add(family)
        for path in (*others, *files):
            if not conventions.settings_files.search(f"/{path}"):
                continue
            folder = posixpath.dirname(path)
            text = others[path] if path in others else "\n".join(files[path].lines)
            if conventions.example_settings.search(text):
                self._runs_examples.add(family)
            for setting in conventions.file_settings.captured(text):
                self._globs[family] += map(posixpath.basename, _GLOB.findall(setting))
            for token in TOKEN.findall(" ".join(conventions.setup_settings.captured(text))):
                found = [module for module, _ in self._modules.named_by(token, folder)]
                for module in found or self._modules.by_name.get(token, []):
                    self._rules.add(below(family, folder), held(module), Reason(_SET_UP, module))

    def _is_taken(self, file: File) -> bool:
        conventions, path = file.conventions, f"/{file.path}"
        if conventions.shared_files.search(path) or conventions.settings_files.search(path):
            return False
        if conventions.test_files.search(path) or (conventions.marked_files and file.is_test):
            return not self._edges.users.get(file.path) or self._holds_a_test(file)
        name = posixpath.basename(path)
        if any(fnmatch.fnmatchcase(name, glob) for glob in self._globs[file.family]):
            return True
        return bool(conventions.files_with_tests.search(path)) and self._holds_a_test(file)

    def _holds_a_test(self, file: File) -> bool:
        if any(map(file.conventions.test_calls.fullmatch, self._edges.called_names.get(file.path, ()))):
            return True
        types = [item.id for item in file.items if item.kind in TYPES and "abstract" not in item.traits]
        lineage = [*types, *closure(types, self._hierarchy.bases)]
        members = [member for owner in lineage for member in self._program.members.get(owner, ())]
        functions = [item for item in file.items if self._program.type_of(item) is None]
        return any(self._is_test(file, item) for item in (*functions, *members))

    def _is_test(self, file: File, item: Item) -> bool:
        conventions = file.conventions
        if item.kind not in FUNCTIONS or any(map(conventions.fixtures.fullmatch, item.decorators)):
            return False
        if conventions.marked_files:
            return "test" in item.traits
        is_marked = any(map(conventions.test_decorators.fullmatch, item.decorators))
        return is_marked or (bool(conventions.test_names.fullmatch(item.name)) and not self._is_product(file))

    def _is_product(self, file: File) -> bool:
        """Whether the project's own code uses a file, whatever it and its functions are named."""
        return any(not self._program.files[user].is_test for user in self._edges.users.get(file.path, ()))

    def _add_start(self, file: File) -> None:
        self.files.append(file.path)
        self._rules.add(started(file.path), any_test(file.family))
        for folder in folders_above(file.path):
            self._rules.add(started(file.path), below(file.family, folder))

    def _examples(self, file: File) -> list[str]:
        if file.family not in self._runs_examples:
            return []
        return [each for each in file.conventions.examples.captured("\n".join(file.lines)) if each]

    def _add_examples(self, file: File, examples: list[str]) -> None:
        """They are no part of the graph, so each of their words may mean whatever has that name."""
        rules, start, reason = self._rules, started(file.path), Reason(_EXAMPLE, file.path)
        rules.add(start, file.path, reason)
        for word in sorted(set(WORD.findall("\n".join(examples)))):
            rules.add(start, named(file.family, word), reason)
            for item in self._program.top_level.get(word, ()):
                if self._program.files[item.path].family == file.family:
                    rules.add(start, item.id, reason)

    def _add_test_file(self, file: File) -> None:
        rules, start = self._rules, started(file.path)
        # A file may hold the code and its tests side by side.
        is_mixed = not file.is_test and any(item.test for item in file.items)
        rules.add(start, file.path if is_mixed else held(file.path))
        for item in file.items:
            if item.test or not is_mixed:
                rules.add(start, item.id)
        for site in self._edges.imports.get(file.path, ()):
            if site.target in self._taken and not is_mixed and not file.conventions.folder_is_package:
                rules.add(start, held(site.target), Reason("the tests of {} may be imported", site.target))
        if file.conventions.folder_is_package:
            rules.add(start, ("beside", file.folder))
            rules.add(("beside", file.folder), file.path)

    def _add_helper(self, file: File) -> None:
        rules, conventions, family = self._rules, file.conventions, file.family
        if conventions.shared_files.search(f"/{file.path}"):
            rules.add(below(family, file.folder), file.path, Reason(_SHARED, file.path))
        elif file.is_test and conventions.folder_is_package:
            rules.add(("beside", file.folder), file.path)
        elif file.is_test:
            self._add_sample(file, is_imported=bool(self._edges.users.get(file.path)))
        for item in file.items:
            if item.test and item.parent == file.path and self._is_test(file, item):
                rules.add(file.path, item.id, Reason("the tests of {} may be imported", file.path))

    def _add_sample(self, file: File, *, is_imported: bool) -> None:
        """A file beside the tests may start them, be loaded by its name, or lie in a folder that a test names."""
        rules, family = self._rules, file.family
        for name in (self._modules.last_names[file.path], *file.folder.split("/")[1:]):
            rules.add(("string", family, name), held(file.path), Reason(_SAMPLE, file.path))
        if is_imported or posixpath.basename(file.path) == file.conventions.package_file:
            return
        starts_the_tests = file.path in self._hosts and file.path.count("/") < 2
        loader = any_test(family) if file.conventions.helpers_are_loaded or starts_the_tests else hosting(family)
        rules.add(loader, held(file.path), Reason(_HELPER, file.path))

    def _add_fixtures(self, file: File) -> None:
        """A fixture is asked for by a parameter of its name, or by a string."""
        rules, conventions = self._rules, file.conventions
        for item in (item for item in file.items if item.kind in FUNCTIONS):
            is_fixture = any(map(conventions.fixtures.fullmatch, item.decorators))
            if is_fixture or item.test or file.path in self._taken:
                for word in sorted(set(WORD.findall(item.signature.partition("(")[2]))):
                    rules.add(item.id, _asked_for(file.family, word))
            if not is_fixture:
                continue
            # One outside the tests is a plug-in's, which the runner may load for any test.
            scope: Fact = file.path if file.is_test else any_test(file.family)
            if conventions.automatic_fixtures.search(file.head_of(item)):
                rules.add(scope, item.id, Reason(_AUTOMATIC, item.id))
            rules.add_both(_asked_for(file.family, item.name), scope, item.id)
            rules.add(named(file.family, item.name), _asked_for(file.family, item.name))


def _asked_for(family: str, name: str) -> tuple[str, ...]:
    return "asked for", family, name
