"""The symbols that nothing uses. Whatever might be used in a way that leaves no edge is set aside."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

from edgewise.query.hierarchy import TYPES, VALUES, Hierarchy, Tests, closure
from edgewise.query.naming import last_name
from edgewise.query.reader import Entry, Reader, among
from edgewise.query.sources import Owners, contents, read_indexed
from edgewise.query.usage.records import Unused
from edgewise.query.usage.relations import awaiting
from edgewise.query.usage.unseen import Lookalikes, library_base
from edgewise.workspace.discovery import discover
from edgewise.workspace.source import Source, UnreadableError

_TRAITS = {
    "entry": "an entry point",
    "exported": "exported",
    "special": "called by the language",
    "constructor": "a constructor",
    "decorated": "decorated",
}
# Templates, manifests and scripts name code; prose and data only speak of it.
_NAMING_FILES = re.compile(
    r"(?:Dockerfile|Makefile|Procfile|.*\.(?:html?|jinja2?|j2|tm?pl|.*-tpl|gohtml|ejs|hbs|mustache|erb|twig|vue|svelte"
    r"|astro|mdx|jsp|ftl|cshtml|razor|xaml|f?xml|toml|ya?ml|json|ini|cfg|conf|properties|gradle|cmake|def|[sS]|asm"
    r"|sh|pyx|ipynb|kml|txt))"
)
_WORD = re.compile(r"[^\W\d]\w*")
_COMMENT = re.compile(r"""^\s*(?:#(?![\w\[!])|//|/\*|\*\s).*|\s(?:#|//)\s[^"'`]*$""")
# The fixed start or end of a name that is put together: "visit_" + kind, "as_%s", f"{field}_changed".
_NAME_START = re.compile(r"""["'`](\w{2,}_|[a-z]{3,}(?=["']\s*\+\s*\w+[.(\[]))(?:["']|%[s(]|\$?\{)""")
_NAME_END = re.compile(r"""(?:%s|\}|\+\s*["'])(_\w{3,})["'`]""")
_SEARCH = re.compile(r"\b(\w+)\.__subclasses__\(|issubclass\(\w+, (?:\w+\.)*(\w+)\)")
_LISTS_MEMBERS = re.compile(r"\b(?:getmembers|dir|vars)\(|__dict__\.(?:values|items)")
_REFLECTION = re.compile(r"getattr|hasattr|getMethod|getDeclaredMethod|MethodByName|GetMethod|startswith|\w\[")


def unused(reader: Reader, condition: str, with_values: bool, limit: int | None, index: Path) -> Unused:
    """`condition` is on a symbol's columns, and `index` is the index's folder."""
    entries = {entry.symbol.id: entry for entry in reader.entries("true")}
    used = _used(reader, entries)
    left_out = ("module",) if with_values else ("module", *VALUES)
    chosen = reader.rows(f"SELECT id FROM symbol_rows WHERE {condition} AND NOT {among('kind', left_out)}")
    wanted = {id for (id,) in chosen} - used
    suspects = [entry for id, entry in entries.items() if id in wanted]
    open_names: dict[str, str] = dict(
        reader.rows(
            """SELECT name, min(path || ':' || line) FROM edge_rows
            WHERE capped OR outcome = 'unresolved' GROUP BY 1"""
        )
    )
    reasons = {}
    for entry in suspects:
        site = open_names.get(entry.symbol.name)
        if reason := _by_role(reader, entry, entries) or (site and f"an unresolved site has its name: {site}"):
            reasons[entry.symbol.id] = reason
    remaining = [entry for entry in suspects if entry.symbol.id not in reasons]
    reasons |= _by_text(reader, remaining, entries, index)
    dead = {entry.symbol.id for entry in remaining} - reasons.keys()
    # An unused class stands for its members.
    outermost = [entry.symbol for entry in suspects if dead.isdisjoint(_around(entry.symbol.id, entries)[1:])]
    [(pending,)] = reader.rows('SELECT count(DISTINCT (path, line, "column")) FROM edge_rows WHERE pending')
    return Unused(
        **reader.common([symbol for symbol in outermost if symbol.id in dead], limit, awaiting(pending)),
        set_aside={symbol.id: reasons[symbol.id] for symbol in outermost if symbol.id in reasons},
    )


def _around(identifier: str | None, entries: Mapping[str, Entry]) -> list[str]:
    """A symbol and those that it lies in, innermost first."""
    chain: list[str] = []
    while identifier and identifier in entries and identifier not in chain:
        chain.append(identifier)
        identifier = entries[identifier].symbol.parent
    return chain


def _used(reader: Reader, entries: Mapping[str, Entry]) -> set[str]:
    """What has an edge from outside itself. The use of a member is a use of its type."""
    used: set[str] = set()
    chains = {identifier: _around(identifier, entries) for identifier in entries}
    for source, target, dispatch in reader.rows(
        """SELECT DISTINCT source, target, kind = 'dispatch' FROM all_edge_rows
        WHERE outcome IN ('resolved', 'ambiguous')"""
    ):
        chain = chains.get(target, [])
        used.update(each for each in (chain[:1] if dispatch else chain) if each not in chains.get(source, ()))
    hierarchy = reader.kept(Hierarchy)
    return used | {each for owner in used for each in hierarchy.constructors.get(owner, ()) if "(" not in each}


def _by_role(reader: Reader, entry: Entry, entries: Mapping[str, Entry]) -> str | None:
    symbol, hierarchy = entry.symbol, reader.kept(Hierarchy)
    if reader.kept(Tests).holds(symbol.id):
        return "a test, or among tests"
    if trait := next((trait for trait in _TRAITS if trait in entry.traits), None):
        return _TRAITS[trait]
    if re.search(r"#\d+$", symbol.id) or f"{symbol.id}#2" in entries:
        return "one of several definitions of its name"
    if symbol.kind not in TYPES:
        if outside := hierarchy.outside_bases.get(symbol.id):
            return f"overrides a library's method: {outside[0]}"
        if bases := hierarchy.bases.get(symbol.id):
            return f"overrides a method: {bases[0]}"
        if wanted := reader.kept(Lookalikes).fitted.get(symbol.id):
            return f"fits a structural type: {wanted[0]}"
    owner = entries.get(symbol.parent or "")
    inside = owner if owner and owner.symbol.kind in TYPES else None
    if symbol.kind == "method" and not inside:
        return "a method of an object, which may be handed on"
    if inside and "exported" in inside.traits and not symbol.name.startswith(("_", "#")):
        return "a member of an exported type"
    if inside and symbol.kind in TYPES:
        return "a nested type, which its owner may look up"
    if symbol.kind in TYPES:
        family = [symbol.id, *closure([symbol.id], hierarchy.bases)]
        for each in family:
            if f"{each}.__init_subclass__" in entries or "metaclass=" in (entries[each].symbol.signature or ""):
                return f"its base may register it: {each}"
    elif inside and (base := library_base(reader, inside.symbol.id)):
        return f"may override a method of a library's class: {base}"
    return None


def _by_text(reader: Reader, suspects: Collection[Entry], entries: Mapping[str, Entry], index: Path) -> dict[str, str]:
    """The suspects whose name is in the text where no site or definition accounts for it, as in a string."""
    named = defaultdict(list)
    for entry in suspects:
        named[entry.symbol.name].append(entry)
    explained: dict[tuple[str, int, str], int] = defaultdict(int)
    docs: dict[str, set[str]] = defaultdict(set)
    for symbol, *_ in entries.values():
        explained[symbol.path, symbol.line, symbol.name] += 1
        docs[symbol.path].update(line.strip() for line in (symbol.doc or "").split("\n"))
    sites = f"""SELECT DISTINCT path, line, name, "column" FROM edge_rows
        WHERE {among("name", named)} AND target IS NOT NULL AND outcome != 'ambiguous'"""
    for path, line, name, _ in reader.rows(sites):
        explained[path, line, name] += 1
    reasons: dict[str, str] = {}
    starts: dict[str, str] = {}
    ends: dict[str, str] = {}
    searched: dict[str, str] = {}
    for source in _texts(reader, index) if named else ():
        path = source.path
        searched |= _searched_bases(reader, source) if path in entries else {}
        present = named.keys() & set(_WORD.findall(source.text))
        is_code = path in entries
        reflects = is_code and bool(_REFLECTION.search(source.text))
        for number, line in enumerate(source.lines, 1) if present or reflects else ():
            if is_code and line.strip().strip("\"'") in docs[path]:
                continue
            if reflects and ('"' in line or "'" in line or "`" in line):
                for fragments, pattern in ((starts, _NAME_START), (ends, _NAME_END)):
                    for fragment in pattern.findall(line):
                        fragments.setdefault(fragment, f"{path}:{number}")
            words = _WORD.findall(_COMMENT.sub("", line) if is_code else line) if present else []
            for name in present.intersection(words):
                if words.count(name) > explained.get((path, number, name), 0):
                    for symbol, start, *_ in named[name]:
                        if not (symbol.path == path and start <= number <= symbol.end_line):
                            reasons.setdefault(symbol.id, f"its name is in the text: {path}:{number}")
    for name, own in named.items():
        places = [place for start, place in starts.items() if name.startswith(start) and _splits(name, start)]
        places += [place for end, place in ends.items() if name.endswith(end)]
        for entry in own if places else ():
            reasons.setdefault(entry.symbol.id, f"its name may be put together: {places[0]}")
    for entry in suspects:
        for base in closure([entry.symbol.id], reader.kept(Hierarchy).bases):
            if place := searched.get(last_name(base)):
                reasons.setdefault(entry.symbol.id, f"the subclasses of its base are searched for: {place}")
    return reasons


def _searched_bases(reader: Reader, source: Source) -> dict[str, str]:
    """The names of the classes whose subclasses a file finds by reflection, and where it does so."""
    found = {}
    for match in _SEARCH.finditer(source.text) if "subclass" in source.text else ():
        if match[1] or _LISTS_MEMBERS.search(source.text):
            name, line = match[1] or match[2], source.text.count("\n", 0, match.start()) + 1
            if name == "cls":
                name = last_name(Owners(reader, [source.path]).at(source.path, line).rpartition(".")[0])
            found[name] = f"{source.path}:{line}"
    return found


def _splits(name: str, start: str) -> bool:
    return start.endswith("_") or name[len(start) :][:1].isupper()


def _texts(reader: Reader, index: Path) -> Iterator[Source]:
    def naming(name: str) -> str | None:
        return "text" if _NAMING_FILES.fullmatch(name) else None

    others = discover(reader.root, reader.settings, naming, lambda _: False, index).files
    # Plain text is a template only in a folder of templates.
    kept = (path for path in others if not path.endswith(".txt") or "template" in path or "CMake" in path)
    for path in sorted({*reader.kept(contents), *kept}):
        try:
            yield Source(path, read_indexed(reader, path))
        except UnreadableError:
            continue
