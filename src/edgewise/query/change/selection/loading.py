"""The rules for what is loaded without an import: by a worked-out name, by a manifest, or by a framework."""

import posixpath

from edgewise.languages.catalog import is_project_file
from edgewise.query.change.selection.edges import EdgeRules
from edgewise.query.change.selection.logic import Fact, Reason, Rules
from edgewise.query.change.selection.modules import TOKEN
from edgewise.query.change.selection.others import Others, data_names, is_manifest
from edgewise.query.change.selection.program import (
    File,
    Program,
    all_plugins,
    any_test,
    held,
    hosting,
    listing,
    loading,
    quoted_by_test,
    some_plugins,
    spelled,
)
from edgewise.query.change.selection.text import TextRules

_BY_FILE = "{} names code on the way"
_BY_LOADER = "{} may be loaded by a name that is worked out"
_BY_HOST = "{} may be loaded by a framework, or in another process"


class LoadingRules:
    def __init__(self, program: Program, edges: EdgeRules, text: TextRules, others: Others, rules: Rules) -> None:
        self._program, self._edges, self._text, self._rules = program, edges, text, rules
        self._families = sorted({file.family for file in program.files.values()})
        self._offered = {plugin.module for plugin in others.plugins}
        for family in self._families:
            rules.add(hosting(family), loading(family))
            rules.add(hosting(family), all_plugins(family))
        for plugin in others.plugins:
            family, reason = program.files[plugin.module].family, Reason(_BY_FILE, plugin.manifest)
            rules.add_both(some_plugins(family), spelled(plugin.key), plugin.reached, reason)
            rules.add(all_plugins(family), plugin.reached, reason)
        for path, content in (others.unclaimed | others.markup).items():
            self._add_data(path, content)
        for path, content in others.unclaimed.items():
            self._add_named_modules(path, content)
        for file in program.files.values():
            if not file.is_test and not is_project_file(file.path):
                self._add_module(file)

    def _add_data(self, path: str, content: str) -> None:
        """The tests' own data is read by the tests that name it, if any do. Any test may read a template."""
        read, names = ("read", path), self._text.in_tests_strings.intersection(data_names(path))
        self._text.add_data(read, content)
        readers: list[Fact] = [*map(quoted_by_test, sorted(names))] or [*map(any_test, self._families)]
        for reader in readers:
            self._rules.add(reader, read)

    def _add_named_modules(self, path: str, content: str) -> None:
        for token in sorted(set(TOKEN.findall(content))):
            for module, reached in self._text.modules.named_by(token, posixpath.dirname(path)):
                file = self._program.files[module]
                # The paths in a project's settings are for its tools.
                is_settings = is_manifest(path) and file.conventions.settings_files.search(f"/{path}")
                if not (is_settings and ("/" in token or token == posixpath.basename(module))):
                    self._rules.add(loading(file.family), reached, Reason(_BY_FILE, path))

    def _add_module(self, file: File) -> None:
        """A module that the project's own code does not import is there for something else to load."""
        rules, family, conventions = self._rules, file.family, file.conventions
        rules.add(hosting(family), file.path, Reason(_BY_HOST, file.path))
        if conventions.only_loaded.search(f"/{file.path}") or conventions.command_files.search(f"/{file.path}"):
            return
        users, module = self._edges.users.get(file.path, set()), self._program.items.get(file.path)
        is_for_others = all(self._program.files[user].is_test for user in users)
        if is_for_others or (module and "entry" in module.traits):
            rules.add(hosting(family), held(file.path), Reason(_BY_HOST, file.path))
        if self._text.modules.last_names[file.path] in self._text.in_strings:
            is_front = bool(users) and posixpath.basename(file.path) == conventions.package_file
            self._add_by_name(file, is_imported=is_front or not is_for_others)
        elif not users and file.path not in self._offered:
            rules.add(loading(family), held(file.path), Reason(_BY_LOADER, file.path))

    def _add_by_name(self, file: File, *, is_imported: bool) -> None:
        rules, name, reason = self._rules, self._text.modules.last_names[file.path], Reason(_BY_LOADER, file.path)
        by_name = "loaded by name", file.path
        rules.add_both(loading(file.family), ("string", file.family, name), by_name)
        if not is_imported or not file.conventions.listings:
            rules.add(by_name, held(file.path), reason)
            return
        # The string is more likely a plain word. If not, what is taken is named, listed, or called after the module.
        rules.add(by_name, file.path, reason)
        rules.add_both(by_name, listing(file.family), held(file.path), reason)
        for item in file.items:
            if item.parent == file.path and item.name.lower().startswith(name.replace("_", "")):
                rules.add(by_name, item.id, reason)
