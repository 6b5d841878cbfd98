"""The rules that the text gives, for the uses that have no edge: names in strings, reflection, and loading by name."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache
from typing import NamedTuple

from edgewise.model import SURE
from edgewise.query.change.selection.edges import EdgeRules
from edgewise.query.change.selection.gates import Gates
from edgewise.query.change.selection.logic import Fact, Reason, Rules
from edgewise.query.change.selection.modules import TOKEN
from edgewise.query.change.selection.others import Others
from edgewise.query.change.selection.program import (
    FUNCTIONS,
    File,
    Item,
    Program,
    all_plugins,
    held,
    hosting,
    listing,
    loading,
    named,
    quoted_by_test,
    reflecting,
    some_plugins,
    spelled,
)
from edgewise.query.hierarchy import TYPES
from edgewise.query.reader import Reader

WORD = re.compile(r"[\w$]+")
_KEY = re.compile(r"[\w-]+")
_MEMBER = re.compile(r"(?:\.|->|::)#?([\w$]+)")
_WORD_LIST = re.compile(r"""["']([\w\s,]+)["']+\)?\.split\(""")

_BY_STRING = "a string in {} names code on the way"
_BY_IMPORT = "an import in {} could not be followed"


class _Strings(NamedTuple):
    """Patterns for how strings start, and for the two ends of a name that is put together."""

    token: re.Pattern[str]
    prefix: re.Pattern[str]
    suffix: re.Pattern[str]


@cache
def _strings(quotes: str) -> _Strings:
    quote = f"[{quotes}]"
    return _Strings(
        re.compile(rf"{quote}({TOKEN.pattern})"),
        re.compile(rf"{quote}(\w{{2,}})(?:\$?\{{|#\{{|%[s(]|{quote}\s*\+|(?<=_){quote})"),
        re.compile(rf"(?:\}}|%s|\+\s*{quote})(\w{{3,}}){quote}"),
    )


class TextRules:
    """`mentioned` gathers the names that are used, and `hosts` the files that start a framework or a process.

    `in_strings` and `in_tests_strings` gather the names of modules and of the tests' data that strings hold.
    """

    def __init__(
        self, reader: Reader, program: Program, edges: EdgeRules, gates: Gates, others: Others, rules: Rules
    ) -> None:
        self._program, self._edges, self._gates, self._rules = program, edges, gates, rules
        self.modules = others.modules
        self.mentioned: set[str] = set()
        self.hosts: set[str] = set()
        self._names = {item.name for item in program.items.values()}
        self._types = {item.name for item in program.items.values() if item.kind in TYPES}
        self._forwards = sorted(item.name for item in program.items.values() if item.kind in (*FUNCTIONS, *TYPES))
        self._backwards = sorted(name[::-1] for name in self._forwards)
        self._families = sorted({file.family for file in program.files.values()})
        folders = {name for file in program.files.values() if file.is_test for name in file.folder.split("/")}
        self._loadable = self.modules.by_name.keys() | folders | others.data_names
        self.in_strings: set[str] = set()
        self.in_tests_strings: set[str] = set()
        explained: dict[str, dict[int, list[str]]] = defaultdict(dict)
        for path, line, names in reader.rows(_EXPLAINED):
            explained[path][line] = names
        for file in program.files.values():
            self._add_source(file, explained[file.path])
        self._add_unaccounted()

    def add_data(self, read: Fact, text: str) -> None:
        """For a file that is no code, such as a template."""
        self._add_words(read, text)
        for family in self._families:
            self._add_names(read, family, _MEMBER.findall(text))

    def _add_source(self, file: File, explained: Mapping[int, list[str]]) -> None:
        conventions, module = file.conventions, self._program.items.get(file.path)
        docs = [each.doc for each in (*file.items, module) if each]
        prose = {line.strip() for doc in docs for line in doc.split("\n")}
        imports = {site.line for site in self._edges.imports.get(file.path, ()) if site.outcome != "unresolved"}
        texts: dict[tuple[Fact, str], list[str]] = defaultdict(list)
        names: dict[Fact, set[str]] = defaultdict(set)
        words = WORD if conventions.autoloaded or file.is_partial else _MEMBER
        for number, line in enumerate(file.lines, 1):
            line = line.strip()
            if line.strip("\"'") in prose or line.startswith(conventions.comments):
                continue
            owner = file.owner_at(number)
            actor = self._edges.actor(file, number, owner)
            if number in imports:
                self._add_hosts(file, actor, line)
                continue
            # A type in a quoted annotation has its edge.
            for name in self._types.intersection(explained.get(number, ())):
                line = line.replace(f'"{name}"', "").replace(f"'{name}'", "")
            texts[actor, owner.id if owner else ""].append(line)
            self._gates.add_line(file, actor, number, line)
            found = words.findall(line)
            defined = [owner.name] if owner and owner.line == number else []
            for name in (*explained.get(number, ()), *defined):
                if name in found:
                    found.remove(name)
            names[actor].update(found)
        for actor, found_names in names.items():
            self._add_names(actor, file.family, found_names)
        for (actor, owner_id), lines in texts.items():
            text = "\n".join(lines)
            self._add_strings(file, actor, text)
            self._add_hosts(file, actor, text)
            self._add_words(actor, text)
            self._add_reflection(file, actor, self._program.items.get(owner_id), text)

    def _add_names(self, actor: Fact, family: str, names: Iterable[str]) -> None:
        for name in sorted(self._names.intersection(names)):
            self.mentioned.add(name)
            self._rules.add(actor, named(family, name))

    def _add_words(self, actor: Fact, text: str) -> None:
        words = self._gates.words
        for word in sorted(words.intersection([*WORD.findall(text), *_KEY.findall(text)]) if words else ()):
            self._rules.add(actor, spelled(word))

    def _add_strings(self, file: File, actor: Fact, text: str) -> None:
        patterns, names = _strings(file.conventions.quotes), set()
        for token in sorted(set(patterns.token.findall(text))):
            words = WORD.findall(token)
            if not words:
                continue
            if "/" not in token:
                names.add(words[-1])
            for word in sorted({token.strip("./").rpartition("/")[2], words[-1]} & self._loadable):
                self.in_strings.add(word)
                self._rules.add(actor, ("string", file.family, word))
                if file.is_test:
                    self.in_tests_strings.add(word)
                    self._rules.add(actor, quoted_by_test(word))
            for _, fact in self.modules.named_by(token, file.folder):
                self._rules.add(actor, fact, Reason(_BY_STRING, file.path))
        for listed in _WORD_LIST.findall(text):
            names.update(WORD.findall(listed))
        for prefix in set(patterns.prefix.findall(text)):
            names.update(_starting(self._forwards, prefix))
        for suffix in set(patterns.suffix.findall(text)):
            names.update(name[::-1] for name in _starting(self._backwards, suffix[::-1]))
        self._add_names(actor, file.family, names)
        for lister in file.conventions.subtype_listers:
            if lister in text:
                self._rules.add(actor, named(file.family, lister))

    def _add_hosts(self, file: File, actor: Fact, text: str) -> None:
        conventions = file.conventions
        if conventions.hosts.search(text) or (file.is_test and conventions.hosts_in_tests.search(text)):
            self._rules.add(actor, hosting(file.family))
            self.hosts.add(file.path)
        if conventions.loaders.search(text):
            self._rules.add(actor, loading(file.family))
        if conventions.listings.search(text):
            self._rules.add(actor, listing(file.family))
        if conventions.plugin_loaders.search(text):
            self._rules.add(actor, some_plugins(file.family))
            if not conventions.plugin_choices.search(text):
                self._rules.add(actor, all_plugins(file.family))

    def _add_reflection(self, file: File, actor: Fact, owner: Item | None, text: str) -> None:
        for subject in sorted(set(file.conventions.reflection.captured(text))):
            if subject not in file.conventions.self_words:
                self._rules.add(actor, reflecting(file.family))
            if not subject:
                self._rules.add(actor, held(file.path))
            elif subject in file.conventions.self_words:
                around = owner
                while around and around.kind not in TYPES:
                    around = self._program.holder(around)
                if around:
                    self._rules.add(actor, ("reflects", around.id))
            else:
                for site in self._edges.imports.get(file.path, ()):
                    if site.name == subject and site.target in self._program.files:
                        self._rules.add(actor, held(site.target))

    def _add_unaccounted(self) -> None:
        """A name from an import that leads nowhere may mean any symbol or module of that name."""
        for actor, site in self._edges.unaccounted:
            reason, files = Reason(_BY_IMPORT, site.path), self._program.files
            found = [(item.path, item.id) for item in self._program.top_level.get(site.name, ())]
            if site.kind == "import":
                last = WORD.findall(site.name)[-1:]
                paths = [path for word in last for path in self.modules.by_name.get(word, ())]
                found = [(path, path) for path in (*paths, *(path for path, _ in found))]
            for path, fact in found:
                if files[path].family == files[site.path].family:
                    self._rules.add(actor, fact, reason)


def _starting(names: list[str], start: str) -> list[str]:
    """Of sorted names."""
    return names[bisect_left(names, start) : bisect_left(names, start + "\U0010ffff")]


# The names on each line that surely mean one symbol, and so no other.
_EXPLAINED = f"""
SELECT path, line, list(name) FROM (
    SELECT DISTINCT e.path, e.line, e."column", e.name
    FROM edge_rows e JOIN symbol_rows s ON s.id = e.target LEFT JOIN symbol_rows t ON t.id = s.parent
    WHERE e.outcome = 'resolved' AND e.confidence >= {SURE} AND e.kind NOT IN ('dispatch', 'overrides')
        AND NOT contains(s.traits, 'abstract') AND coalesce(t.kind, '') NOT IN ('interface', 'type')
    -- What lies deeper in a library, as behind a proxy, may be the project's own.
    UNION SELECT path, line, "column", name FROM edge_rows
    WHERE evidence = 'outside-import' AND confidence >= {SURE} AND regexp_full_match(target, '[a-z_]+[.]\\w+')
) GROUP BY ALL"""
