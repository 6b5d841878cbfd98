"""Reflection that reaches a symbol without spelling its name: `getattr(self, name)`, `"visit_" + kind`, `dir(x)`."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from edgewise.languages.catalog import family_of
from edgewise.languages.reflection import finds
from edgewise.query.denials.documents import Document, Part
from edgewise.query.denials.mentions import by_file
from edgewise.query.denials.records import Line
from edgewise.query.hierarchy import TYPES, VALUES, Hierarchy, closure
from edgewise.query.naming import last_name
from edgewise.query.reader import Entry, Reader, among
from edgewise.query.texts import code_texts, offsets
from edgewise.syntax.facts import path_of

_HOLE = "\0"
_OWN = "<own>"
_LONGEST_LINE = 1000
_LINES_OF_A_CALL = 3
_WORD_BREAK = re.compile(r"(?<=[a-z\d])(?=[A-Z])")
_JOINED_BEFORE = re.compile(r"(?:\+|\s\.|\.\.)\s*[a-z]?$")
_JOINED_AFTER = re.compile(r"""\s*(?:\+|\.\s|\.\$|\.\.)(?:[^"'+,]+\+\s*["'](\w+)["'])?""")
_FOLLOWS_FIXED_START = re.compile(r"""\w["']\s*\+[^"'+,]+\+\s*$""")
_LITERAL = re.compile(r"""[a-z]?["'`]|:\w|\d""")
_ALL_HOLES = re.compile(r"""[a-z]?["'`](?:_|%s|[$#]?\{[^}]*\}?)+["'`]?(?:\.format\(.*)?""")
_ENDS_STATEMENT = re.compile(r"[^()]*[)\]];?\s*")
_ASSIGNED = re.compile(r"([\w$]+)\s*:?=[^=]*$")
_CALLED_AT_ONCE = re.compile(r"[)\]]!?\s*(?:\?\.)?\(|^\}?\(|[)\]]\.(?:call|apply|invoke|bind)\(")
_COMPARED = re.compile(r"[)\]]\s*(?:[!=<>]=|[-+*/%<>]\s|\.(?!call|apply|bind|invoke)\w)")
_NAMES_A_FIELD = re.compile(r"(?i)field|attr|col|slot|prop|key|param|opt|^[fijk]$|^(?:index|idx)$")


class Reach(Enum):
    """What a lookup finds."""

    CALLED_MEMBER = auto()
    FIELDS = auto()
    MEMBERS = auto()
    SUBTYPES = auto()


class Lookup(NamedTuple):
    """`on` is the last word of what is looked into: empty for the module, and `_OWN` for the object itself."""

    line: int
    on: str
    reach: Reach


class Template(NamedTuple):
    """A name that is put together. Where it is known that only some types or a file are meant, `only` holds them."""

    place: Line
    family: str
    pattern: re.Pattern[str]
    only: frozenset[str] | None


class _Span(NamedTuple):
    start: int
    end: int
    id: str
    kind: str


class Lookups:
    """Each file is searched once for an index, and only if a question leads to it."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._hierarchy = reader.kept(Hierarchy)
        self._spans: dict[str, list[_Span]] = {}
        self._templates: dict[str, list[Template]] = {}
        self._in_file: dict[str, list[Lookup]] = {}
        self._into: dict[str, list[tuple[Line, Reach]]] = {}

    def building(self, entries: Sequence[Entry]) -> dict[str, list[Line]]:
        """For each symbol, the strings from which its name may be put together."""
        fragments = {each.symbol.name: _fragments(each.symbol.name) for each in entries}
        self._find_templates({fragment for own in fragments.values() for fragment in own})
        found = {}
        for symbol in (each.symbol for each in entries):
            templates = [each for fragment in fragments[symbol.name] for each in self._templates[fragment]]
            places = {
                each.place
                for each in templates
                if each.family == family_of(symbol.language)
                and each.pattern.fullmatch(symbol.name)
                and (each.only is None or symbol.parent in each.only)
            }
            found[symbol.id] = sorted(places)
        return found

    def listing(self, entries: Sequence[Entry], holders: dict[str, Entry]) -> dict[str, list[Line]]:
        """For each symbol, the lookups in what holds it. `holders` has the parents of the symbols."""
        self._find_lookups(holders)
        found = {}
        for entry in entries:
            holder = holders.get(entry.symbol.parent or "")
            if holder is None:
                continue
            reaches = {Reach.MEMBERS, Reach.CALLED_MEMBER}
            if entry.symbol.kind in VALUES or "property" in entry.traits or holder.symbol.kind not in TYPES:
                reaches.add(Reach.FIELDS)
            kin = self.kin(holder.symbol.id)
            found[entry.symbol.id] = sorted({at for each in kin for at, reach in self._into[each] if reach in reaches})
        return found

    def searching_subtypes(self, ids: Sequence[str]) -> dict[str, list[Line]]:
        """For each type, the searches for the subtypes of its bases."""
        bases = {each: closure([each], self._hierarchy.bases) for each in ids}
        self._look_into({base for own in bases.values() for base in own})
        return {
            each: sorted({at for base in own for at, reach in self._into[base] if reach is Reach.SUBTYPES})
            for each, own in bases.items()
        }

    def kin(self, holder: str) -> list[str]:
        """A type, and all those whose code may run on an object that has its members."""
        heirs = [holder, *closure([holder], self._hierarchy.derived)]
        return [*heirs, *closure(heirs, self._hierarchy.bases)]

    def _find_lookups(self, holders: Iterable[str]) -> None:
        self._look_into({each for holder in holders for each in self.kin(holder)})

    def _look_into(self, holders: set[str]) -> None:
        """Fills `_into` from the holders' own files, and from the lines of other files that name them."""
        new = holders - self._into.keys()
        if not new:
            return
        self._into |= {holder: [] for holder in new}
        words: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
        for holder in new:
            if "::" in holder:
                words[path_of(holder)][last_name(holder)].add(holder)
        query = f"SELECT DISTINCT path, name, target FROM edge_rows WHERE {among('target', new)} AND confidence >= 0.5"
        for path, name, target in self._reader.rows(query):
            words[path][re.split(r"\W", name)[-1]].add(target)
        own_files = {path_of(holder) for holder in new}
        for path in sorted(own_files | words.keys()):
            document = Document(self._reader, path)
            named = _with_instances(document, words[path])
            lookups = self._all_in(document) if path in own_files else self._near(document, named)
            for lookup in lookups:
                if lookup.on == _OWN:
                    meant = {self._type_at(path, lookup.line)}
                else:
                    meant = named.get(lookup.on, set()) if lookup.on else {path}
                for holder in meant & new:
                    self._into[holder].append((Line(path, lookup.line), lookup.reach))

    def _all_in(self, document: Document) -> list[Lookup]:
        if document.path not in self._in_file:
            self._in_file[document.path] = self._on_lines(document, _lines_that_may_look(document))
        return self._in_file[document.path]

    def _near(self, document: Document, words: Iterable[str]) -> list[Lookup]:
        lines = {document.line_at(start) for word in words if word for start in offsets(document.data, word)}
        return [each for each in self._on_lines(document, sorted(lines)) if each.on not in ("", _OWN)]

    def _on_lines(self, document: Document, lines: Iterable[int]) -> list[Lookup]:
        found = []
        for line in lines:
            for match, reach in _matches(document, line):
                start = document.start_of(line) + len(match.string[: match.start()].encode())
                if document.part_at(start, start + 1) in (Part.REMARK, Part.STRING):
                    continue
                if "name" in match.re.groupindex:
                    function = self._function_text(document, line)
                    if _is_spelled_out(match["name"], function):
                        continue
                    reach = Reach.FIELDS if _is_data(match, function) else Reach.CALLED_MEMBER
                found.append(Lookup(line, _subject(match, document), reach))
        return found

    def _find_templates(self, fragments: set[str]) -> None:
        new = fragments - self._templates.keys()
        self._templates |= {fragment: [] for fragment in new}
        for path, present in by_file(code_texts(self._reader).holding(new)):
            document = Document(self._reader, path)
            for fragment in present:
                for start in offsets(document.data, fragment):
                    self._templates[fragment] += self._template_at(document, start, start + len(fragment.encode()))

    def _template_at(self, document: Document, start: int, end: int) -> Iterator[Template]:
        spelled = _spelled_around(document, start, end)
        if spelled is None or not document.reflects:
            return
        if document.part_at(start, end) not in (Part.STRING, Part.WHOLE_STRING):
            return
        path, line = document.path, document.line_at(start)
        function = self._function_text(document, line)
        subjects = {_subject(each, document) for p in document.rules.lookups for each in re.finditer(p, function)}
        owner = self._type_at(path, line)
        only: frozenset[str] | None = None
        if subjects == {_OWN} and owner:
            only = frozenset(self.kin(owner))
        elif not finds(document.rules.reflects, function):
            only = frozenset([path, *(self.kin(owner) if owner else ())])
        pattern = re.compile(r"\w+".join(map(re.escape, spelled.split(_HOLE))))
        yield Template(Line(path, line), document.family, pattern, only)

    def _around(self, path: str, line: int) -> list[_Span]:
        """The symbols around a line, outermost first."""
        if path not in self._spans:
            entries = self._reader.entries_by("path", [path])
            self._spans[path] = [_Span(e.start_line, e.symbol.end_line, e.symbol.id, e.symbol.kind) for e in entries]
        return [span for span in self._spans[path] if span.start <= line <= span.end]

    def _type_at(self, path: str, line: int) -> str:
        return next((span.id for span in reversed(self._around(path, line)) if span.kind in TYPES), "")

    def _function_text(self, document: Document, line: int) -> str:
        """The function around a line, or else the line."""
        functions = [span for span in self._around(document.path, line) if span.kind in ("function", "method")]
        return document.lines(functions[0].start, functions[0].end) if functions else document.lines(line, line)


def _fragments(name: str) -> list[str]:
    """The words that may stand alone in a string that builds this name: its starts and its ends."""
    underscores = [place for place, letter in enumerate(name) if letter == "_"]
    humps = [match.start() for match in _WORD_BREAK.finditer(name)]
    starts = [name[: place + 1] for place in underscores] + [name[:place] for place in humps]
    ends = [name[place:] for place in underscores + humps]
    return [each for each in starts + ends if len(each.strip("_")) >= 2 and each != name]


def _spelled_around(document: Document, start: int, end: int) -> str | None:
    """The name that the string around a word builds, with `_HOLE` for each variable part, if it builds one."""
    before, after = document.around(start, end)
    if not before.endswith(("'", '"', "`", "}", "s", ".", ":")) or after[:1] not in "\"'`%{$#":
        return None
    holes = document.rules.holes
    left = re.search(rf"""["'`](?:[\w.:{_HOLE}]*[.:])?([\w{_HOLE}]*)$""", re.sub(holes, _HOLE, before))
    right = re.match(rf"""([\w{_HOLE}]*)(?:\(\))?["'`]""", re.sub(holes, _HOLE, after))
    if not left or not right:
        return None
    spelled = left[1] + document.data[start:end].decode() + right[1]
    outside_before, outside_after = left.string[: left.start()], right.string[right.end() :]
    if _FOLLOWS_FIXED_START.search(outside_before):
        return None  # The string before it tells of the whole name.
    if _JOINED_BEFORE.search(outside_before):
        spelled = _HOLE + spelled
    if joined := _JOINED_AFTER.match(outside_after):
        spelled += _HOLE + (joined[1] or "")
    elif _HOLE not in spelled and spelled.endswith("_"):
        spelled += _HOLE  # a prefix that is kept in a variable, or tested for
    return spelled if _HOLE in spelled else None


def _patterns(document: Document) -> list[tuple[str, Reach]]:
    rules = document.rules
    by_reach = {
        Reach.CALLED_MEMBER: rules.lookups,
        Reach.MEMBERS: rules.listings,
        Reach.FIELDS: rules.field_listings,
        Reach.SUBTYPES: [*rules.subtype_searches, *rules.subtype_tests],
    }
    return [(pattern, reach) for reach, patterns in by_reach.items() for pattern in patterns]


def _lines_that_may_look(document: Document) -> list[int]:
    if not document.rules.may_look:
        return []
    found = re.finditer(document.rules.may_look.encode(), document.data)
    return sorted({document.line_at(match.start()) for match in found})


def _matches(document: Document, line: int) -> Iterator[tuple[re.Match[str], Reach]]:
    text = document.lines(line, line)[:_LONGEST_LINE]
    if not finds(document.rules.may_look, text):
        return
    end = len(text)
    if text.count("(") > text.count(")"):
        text = document.lines(line, line + _LINES_OF_A_CALL)[:_LONGEST_LINE]
    for pattern, reach in _patterns(document):
        for match in re.finditer(pattern, text):
            if match.start() < end and (pattern not in document.rules.subtype_tests or document.reflects):
                yield match, reach


def _subject(match: re.Match[str], document: Document) -> str:
    groups = match.groupdict()
    if groups.get("own") is not None or groups.get("on") in document.rules.own_object:
        return _OWN
    return (groups.get("on") or "").rpartition(".")[2]


def _with_instances(document: Document, words: dict[str, set[str]]) -> dict[str, set[str]]:
    """Adds the variables that are named after a holder, or are assigned a call of it."""
    named: dict[str, set[str]] = defaultdict(set)
    for word, holders in words.items():
        named[word] |= holders
        if word[:1].isupper():
            named[word.lower()] |= holders
            for start in offsets(document.data, word):
                before, after = document.around(start, start + len(word.encode()))
                if after.startswith("(") and (variable := re.search(r"(\w+)\s*=\s*(?:new )?$", before)):
                    named[variable[1]] |= holders
    return named


def _is_spelled_out(name: str, function: str) -> bool:
    """Whether the name that is looked up comes from strings, which are found by themselves."""
    if _ALL_HOLES.fullmatch(name):
        return False
    from_strings = rf"""(?<![\w.]){re.escape(name)}\s*(?:=|\bin\b|\bof\b)\s*[(\[]?\s*[a-z]?["'`]"""
    return bool(_LITERAL.match(name) or re.search(from_strings, function))


def _is_data(match: re.Match[str], function: str) -> bool:
    """What a lookup finds may be stored or handed on, and called elsewhere, unless the code shows it to be a field."""
    sources = re.findall(rf"\b{re.escape(match['name'])}\b[\w, )\]]* (?:in|of) (.*)", function)
    is_field = any(map(_NAMES_A_FIELD.search, (match["name"], *sources))) or _COMPARED.match(match.string, match.end())
    return bool(is_field) and not _is_called(match, function)


def _is_called(match: re.Match[str], function: str) -> bool:
    before, after = match.string[: match.start()], match.string[match.end() :]
    is_returned = before.strip() == "return" and _ENDS_STATEMENT.fullmatch(after)
    if "calls" in match.re.groupindex or _CALLED_AT_ONCE.search(after) or is_returned:
        return True
    variable = _ASSIGNED.search(before)
    used = variable and rf"(?<![\w.]){re.escape(variable[1])}(?:\(|\?\.\(|\.(?:call|apply|invoke)\()"
    return bool(used and re.search(used, function))
