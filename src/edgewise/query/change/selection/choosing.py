"""From a change to its tests."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from edgewise.languages.catalog import family_of, language_of, specs
from edgewise.query.change.selection.edges import EdgeRules
from edgewise.query.change.selection.gates import Gates
from edgewise.query.change.selection.holding import HoldingRules
from edgewise.query.change.selection.loading import LoadingRules
from edgewise.query.change.selection.logic import Fact, Reason, Rules, Solver
from edgewise.query.change.selection.others import Others, is_prose
from edgewise.query.change.selection.program import Program, any_test, loading, started
from edgewise.query.change.selection.runners import Runners, below
from edgewise.query.change.selection.text import TextRules
from edgewise.query.conventions import conventions
from edgewise.query.hierarchy import Hierarchy
from edgewise.query.reader import Reader
from edgewise.query.texts import Texts, naming_texts
from edgewise.syntax.facts import path_of
from edgewise.wording import counted

_MOST_REASONS = 5
_MOST_SYMBOLS = 2_000_000  # Choosing holds every symbol in memory, with the rules about it.


class Choice(NamedTuple):
    """The test files, and why those are among them from which no edges lead to the change."""

    files: tuple[str, ...]
    widened: tuple[str, ...]


class Changed(NamedTuple):
    """What tests are chosen for.

    `symbols` are ids, `loaded` the source files whose loading has changed, and `others` the files that are not in the
    index, each with `added`, `removed` or `changed`. The `doubted` symbols may be used where no edge says so.
    """

    symbols: Sequence[str]
    loaded: Sequence[str] = ()
    others: Mapping[str, str] = {}
    doubted: Sequence[str] = ()


def choose_tests(reader: Reader, changed: Changed) -> Choice:
    if not (changed.symbols or changed.loaded or changed.others):
        return Choice((), ())
    reach = reader.around([*map(path_of, changed.symbols), *changed.loaded, *changed.others])
    is_too_large = reach.reader.pointer.tally.get("symbols", 0) > _MOST_SYMBOLS
    choice = _all_tests(reach.reader) if is_too_large else chooser(reach.reader).choose(changed)
    return choice._replace(files=tuple(file for file in choice.files if file.startswith(reach.folders)))


def _all_tests(reader: Reader) -> Choice:
    query = "SELECT path, language, path IN (SELECT path FROM symbol_rows WHERE test) FROM file_rows ORDER BY 1"
    files = tuple(
        path
        for path, language, has_tests in reader.rows(query)
        if has_tests or conventions(family_of(language)).test_files.search(f"/{path}")
    )
    return Choice(files, ("the graph is too large to choose tests, so run them all; these files look like tests",))


def chooser(reader: Reader) -> "Chooser":
    """Kept for as long as the index and the project's other files stay as they are."""
    kept, now = reader.kept(_kept_choosers), naming_texts(reader)
    if not kept or kept[0].texts is not now:
        kept[:] = [Chooser(reader, now)]
    return kept[0]


def _kept_choosers(_: Reader) -> "list[Chooser]":
    return []


class Chooser:
    """`files` are all the test files."""

    def __init__(self, reader: Reader, texts: Texts) -> None:
        self.texts = texts
        rules, hierarchy = Rules(), reader.kept(Hierarchy)
        self._program = program = Program(reader)
        others = Others(program, texts)
        self._others = others.texts
        gates = Gates(reader, program, rules)
        gates.words.update(plugin.key for plugin in others.plugins)
        edges = EdgeRules(reader, program, gates, rules)
        text = TextRules(reader, program, edges, gates, others, rules)
        LoadingRules(program, edges, text, others, rules)
        HoldingRules(reader, program, edges, gates, text.mentioned, rules)
        self.files = Runners(program, hierarchy, edges, text, self._others, rules).files
        self._solver = Solver(rules, {started(path): 1 << number for number, path in enumerate(self.files)})
        self._families = sorted({program.files[path].family for path in self.files})

    def choose(self, changed: Changed) -> Choice:
        solver, symbols = self._solver, list(changed.symbols)
        chosen, widenings = solver.tests(symbols), solver.widenings(symbols)
        for facts, reason in self._further(changed):
            if more := solver.tests(facts) & ~chosen:
                widenings.append((more, reason))
                chosen |= more
        counts: dict[str, int] = {}
        for tests, reason in widenings:
            counts[str(reason)] = counts.get(str(reason), 0) + tests.bit_count()
        ranked = sorted(counts, key=lambda reason: -counts[reason])
        told = [f"{counted(counts[reason], 'test file')} more: {reason}" for reason in ranked[:_MOST_REASONS]]
        if rest := ranked[_MOST_REASONS:]:
            told.append(f"{counted(sum(counts[each] for each in rest), 'test file')} more, for other such reasons")
        return Choice(tuple(path for number, path in enumerate(self.files) if chosen >> number & 1), tuple(told))

    def _further(self, changed: Changed) -> Iterator[tuple[list[Fact], Reason]]:
        for path in changed.loaded:
            yield [path], Reason("what {} does when it is loaded has changed", path)
            yield from self._for_settings(path)
        for item in filter(None, map(self._program.items.get, changed.doubted)):
            if not self._solver.tests([item.id]):
                holder = item.parent if self._solver.tests([item.parent]) else item.path
                yield [holder], Reason("{} may be used where no edge says so, so all that holds it counts", item.id)
        sources = {*changed.loaded, *map(path_of, changed.symbols)} & self._program.files.keys()
        markup = {path: "changed" for path in sorted(sources) if self._program.files[path].is_markup}
        for path, fate in {**markup, **changed.others}.items():
            yield from self._for_other(path, fate)

    def _for_settings(self, path: str) -> Iterator[tuple[list[Fact], Reason]]:
        for family in self._families:
            known = conventions(family)
            is_shared = known.settings_files.search(f"/{path}") or known.shared_files.search(f"/{path}")
            if is_shared or specs()[family].is_project_file(path):
                tests = [below(family, posixpath.dirname(path))]
                # A package's settings also matter to the tests of those that use the package.
                inside = [each for each in self._program.files if each.startswith(posixpath.dirname(path) + "/")]
                facts: list[Fact] = [*tests, *(() if known.shared_files.search(f"/{path}") else inside)]
                yield facts, Reason("{} sets up the tests or their build", path)

    def _for_other(self, path: str, fate: str) -> Iterator[tuple[list[Fact], Reason]]:
        """A file is read by the code that names it or its folder. If none does, any test may read it."""
        settings = list(self._for_settings(path))
        yield from settings
        folder, name = posixpath.split(path)
        by_name = self._naming(name)
        yield by_name, Reason("code names {}", path)
        if own_test := [started(each) for each in self.files if name.startswith(f"{posixpath.basename(each)}.")]:
            yield list(own_test), Reason("{} is named after them", path)
            return
        if settings or (is_prose(path) and "test" not in folder):
            return
        yield self._naming(posixpath.basename(folder)), Reason("code names the folder of {}", path)
        if language_of(name):
            facts: list[Fact] = [loading(family) for family in self._families]
            yield facts, Reason("{} is not in the index, and may be loaded by name", path)
            if fate == "removed":
                return
        is_included = any(name in text for other, text in self._others.items() if other != path)
        if fate != "added" and (is_included or not self._solver.tests(by_name)):
            yield [any_test(family) for family in self._families], Reason("nothing tells which code reads {}", path)

    def _naming(self, name: str) -> list[Fact]:
        """The code that has a file's or a folder's name in a string or a path."""
        pattern = re.compile(rf"""["'`/ ]{re.escape(name)}["'`/?]|(?<![\w.]){re.escape(name)}$""")
        found: list[Fact] = []
        for file in self._program.files.values() if name else ():
            for number, line in enumerate(file.lines, 1):
                if name in line and pattern.search(line):
                    owner = file.owner_at(number)
                    # What the top level reads, it reads when it is loaded.
                    found.append(owner.id if owner and owner.kind in ("function", "method") else file.path)
        return found
