"""One file's facts."""

import re
from collections.abc import Iterable

from edgewise.binding.terms import Excerpt, Ref
from edgewise.languages.typescript import terms as t
from edgewise.languages.typescript.paths import DECLARATION_FILES, MARKUP_FILES
from edgewise.languages.typescript.reading import (
    annotations,
    assignments,
    calls,
    components,
    expressions,
    functions,
    imports,
    props,
    settling,
    shapes,
    statements,
    templates,
)
from edgewise.languages.typescript.reading.catalogue import Catalogue
from edgewise.languages.typescript.reading.grammar import parse_script
from edgewise.languages.typescript.reading.walk import Walk
from edgewise.languages.typescript.terms import Body, Interface, Use
from edgewise.syntax.facts import Facts
from edgewise.syntax.parsing import first_error_line
from edgewise.workspace.source import Source

_HANDLERS = (
    assignments.HANDLERS
    | calls.HANDLERS
    | expressions.HANDLERS
    | functions.HANDLERS
    | imports.HANDLERS
    | shapes.HANDLERS
    | statements.HANDLERS
)
_TYPE_HANDLERS = annotations.TYPE_HANDLERS | functions.TYPE_HANDLERS | shapes.TYPE_HANDLERS
_SUFFIXES = {"ts": "ts", "mts": "ts", "cts": "ts", "tsx": "tsx"}
_ALWAYS_MODULES = (".mjs", ".cjs", ".mts", ".cts")
_LISTS_EXPORTS = re.compile(rb"^export\s*(?:\{|=|default\s+[\w$]+;)", re.MULTILINE)


def extract(source: Source) -> Facts[Interface, Body]:
    extension = source.path.rpartition(".")[2].lower()
    file = components.split(source.data, extension) if f".{extension}" in MARKUP_FILES else None
    suffix = file.suffix if file else _SUFFIXES.get(extension, "js")
    root = parse_script(file.scripts if file else source.data, suffix)
    walk = Walk(source, _HANDLERS, _TYPE_HANDLERS, typed=suffix != "js")
    walk.visit(root)
    component = templates.read_markup(walk, file, extension) if file else 0
    templates.read_decorated(walk)
    catalogue = Catalogue(walk, _settle(walk))
    interface, body = _parted(walk, catalogue.entries, component)
    error_line = None if file and file.is_generated else first_error_line(root)
    return Facts(walk.definitions.all, interface, body, catalogue.postings, walk.notes.hidden_bodies, error_line)


def _settle(walk: Walk) -> list[Ref]:
    """Returns the shapes whose members may be added to a type that is declared elsewhere."""
    offers, path = walk.offers, walk.file.path
    if path.endswith(DECLARATION_FILES) and offers.is_module and not _LISTS_EXPORTS.search(walk.file.data):
        imports.offer_all(walk)
    if not offers.is_module and not path.endswith(_ALWAYS_MODULES):
        offers.globals |= walk.top.declared
    walk.table.bind_names(has_stores=path.endswith(".svelte"))
    declared = [ref for refs in (*offers.globals.values(), *offers.modules.values()) for ref in refs]
    additions = _interfaces_among(walk, declared)
    if offers.is_module:
        # There, `declare module` adds to a module and does not declare it.
        offers.modules.clear()
    additions += settling.apply_assignments(walk)
    settling.define_members(walk)
    settling.hide_typed_values(walk)
    settling.mark_traits(walk)
    props.set_parameters(walk)
    return additions


def _interfaces_among(walk: Walk, refs: Iterable[Ref]) -> list[Ref]:
    """The interfaces among some declarations, and in the namespaces among them."""
    found = []
    for ref in dict.fromkeys(map(walk.table.bound, refs)):
        term = walk.terms[ref]
        if isinstance(term, t.Shape) and term.kind == "interface":
            found.append(ref)
        elif isinstance(term, t.Shape) and term.kind == "namespace":
            inner = [each for refs in term.statics.values() for each in refs]
            found += _interfaces_among(walk, (each for each in inner if walk.table.bound(each) > ref))
    return found


def _parted(walk: Walk, entries: t.Members, component: Ref) -> tuple[Interface, Body]:
    """The terms that the entries reach come first, so an edit elsewhere leaves their numbers as they were."""
    excerpt = Excerpt(walk.terms, walk.table.bound)
    entries = excerpt.take(entries)
    count = len(excerpt.close())
    uses = [use for use in walk.uses if use.kind not in ("read", "base", "write") or _may_matter(walk, use)]
    position, take = walk.file.position, excerpt.take
    receivers = {use.term: use.name for use in walk.uses if use.kind == "base"}
    spellings = {take(ref): name for ref, name in receivers.items() if type(walk.terms[ref]) is not t.Member}
    for use in uses:
        use.line, use.column = position((use.line, use.column))
        use.term = take(use.term)
        use.other = use.other and take(use.other)
    component = take(component)
    terms = excerpt.close()
    callables = [
        t.Callable(symbol, made.name, made.line, made.column)
        for symbol, made in walk.symbols.items()
        if not walk.typed and made.kind in ("function", "method", "class") and "local" not in made.traits
    ]
    interface = Interface(terms[:count], entries, walk.offers.stars, walk.typed)
    return interface, Body(terms[count:], uses, callables, spellings, component)


def _may_matter(walk: Walk, use: Use) -> bool:
    """Whether a name that is read or written may stand for a symbol."""
    term = walk.table.at(use.term)
    if type(term) is t.Variable:
        return bool(term.symbol) or (term.fixed and not term.local)
    return type(term) is not t.Parameter
