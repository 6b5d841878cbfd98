"""The dialects of markup: Vue's, Svelte's, Astro's, Angular's and plain HTML."""

import posixpath
import re
from collections.abc import Callable
from typing import NamedTuple

from edgewise.binding.terms import Ref
from edgewise.languages.typescript import listings
from edgewise.languages.typescript import terms as t
from edgewise.languages.typescript.paths import camel_case, folder_of, pascal_case
from edgewise.languages.typescript.reading import calls
from edgewise.languages.typescript.reading.components import ComponentFile, without_server_syntax
from edgewise.languages.typescript.reading.markup import Attribute, Closing, Code, Opening, Span, scan
from edgewise.languages.typescript.reading.nodes import name_of, value_under
from edgewise.languages.typescript.reading.snippets import Snippets
from edgewise.languages.typescript.reading.table import Scope
from edgewise.languages.typescript.reading.walk import Walk
from edgewise.syntax.parsing import text

_VUE_LOOP = re.compile(rb"\s*\(?(.*?)\)?\s+(?:in|of)\s(.*)", re.DOTALL)
_SVELTE_BLOCK = re.compile(rb"\s*(?:([#:/@])(else if|\w+)|\.\.\.)?")
_SVELTE_HEADS = {
    b"each": re.compile(rb"(?P<value>.*?)(?:\sas\s(?P<names>.*?)(?:\((?P<key>.*)\))?)?\s*\Z", re.DOTALL),
    b"await": re.compile(rb"(?P<value>.*?)(?:\s(?:then|catch)\b(?P<names>.*))?(?P<key>)\Z", re.DOTALL),
}
_SVELTE_FUNCTIONS = ("use", "transition", "in", "out", "animate")
_SNIPPET = re.compile(rb"\s*([\w$]+)\s*\((.*)\)", re.DOTALL)
_DEFINITION = re.compile(rb"([^=]*)=(.*)", re.DOTALL)
_ANGULAR = re.compile(rb"\s(?:\([\w.-]+\)|\[\(?[\w.-]+\)?\]|\*\w+)=[\"']|@(?:if|for|switch)\s*\(")
_ANGULAR_LOOP = re.compile(rb"\s*(?:let\s)?\s*([\w$]+)\s+of\s([^;]*)")
_ANGULAR_CLAUSE = re.compile(rb"[^;]+")
_ANGULAR_ALIAS = re.compile(rb"(?:^|\s)as\s+([\w$]+)\s*\Z|\s*let\s+([\w$]+)")
_ANGULAR_KEYWORD = re.compile(rb"\s*\w+\s*:|\s*(?:track|trackBy|else|then)\s")
_PIPES = re.compile(rb"'[^']*'|\"[^\"]*\"|\|\||(\|\s*[\w$]+)|([:)])")
_PAGE_HANDLER = re.compile(rb"\son[a-z]+\s*=\s*[\"']", re.IGNORECASE)


class _Dialect(NamedTuple):
    """`element` takes in an opening tag, and `code` what stands in braces."""

    element: Callable[[Snippets, Opening], None]
    code: Callable[[Snippets, Code], None]
    single_braces: bool = False


def read_markup(walk: Walk, file: ComponentFile, extension: str) -> Ref:
    """Take in a file's markup. For a template, returns the term of the component that names it."""
    markup, component = file.markup, 0
    if extension in _COMPONENTS:
        dialect = _COMPONENTS[extension]
        walk.offers.is_module = True
        scope = _component_scope(walk, file, extension)
    elif _ANGULAR.search(markup) or not (file.has_scripts or _PAGE_HANDLER.search(markup)):
        component = walk.add(t.Listed("template", walk.file.path))
        dialect, scope = _ANGULAR_DIALECT, Scope(None, component=component)
    else:
        markup = without_server_syntax(markup)
        dialect, scope = _PAGE_DIALECT, Scope(walk.top)
    snippets = Snippets(walk, markup)
    for start, end in file.sources:
        _note_source(snippets, start, walk.file.data[start:end].decode())
    _read(snippets, (0, len(markup)), dialect, scope)
    return component if not file.has_scripts else 0


def _note_source(snippets: Snippets, offset: int, path: str) -> None:
    specifier = path if path.startswith((".", "/", "@", "~")) else f"./{path}"
    if not path.startswith("//"):
        snippets.use("loads", offset, path, snippets.walk.shared(t.Import(specifier, t.WHOLE)))


def _component_scope(walk: Walk, file: ComponentFile, extension: str) -> Scope:
    """Also offers the component's props, and lists it under the tags that stand for it without an import."""
    exports = walk.offers.exports
    if extension == "astro" and "Props" in walk.top.declared:
        exports[t.PROPS] = [walk.shared(t.Reference(walk.mention("Props", "type")))]
    if extension != "vue":
        return Scope(walk.top)
    inside = f"/{walk.file.path}".rpartition("/components/")
    if inside[1]:
        itself = walk.shared(t.Import(f"./{posixpath.basename(walk.file.path)}", "default"))
        walk.offers.listed += [(listings.TAG, name, itself) for name in _automatic_names(inside[2])]
    declared = [ref for ref, term in enumerate(walk.terms) if _is_call_of(walk, term, "defineProps")]
    if instance := declared or exports.get("default"):
        exports[t.PROPS] = instance[:1]
    return Scope(walk.top if file.has_setup else None, component=instance[0] if instance else 0)


def _is_call_of(walk: Walk, term: t.Term, name: str) -> bool:
    return isinstance(term, t.Call) and walk.terms[term.callee] == t.Global(name)


def _automatic_names(path: str) -> list[str]:
    """A component's file name, and as in Nuxt, the same after those of its folders that it does not repeat."""
    *folders, name = (pascal_case(part) for part in path.partition(".")[0].split("/"))
    name = "" if name == "Index" else name
    start = next((number for number, folder in enumerate(folders) if name.startswith(folder)), len(folders))
    return list(dict.fromkeys(filter(None, ("".join(folders[:start]) + name, name))))


def read_decorated(walk: Walk) -> None:
    """Take in what the decorators of classes say of their selectors and templates."""
    snippets: Snippets | None = None
    for ref, options in walk.notes.templates:
        instance = walk.shared(t.This(ref))
        selector, inline, path = (value_under(options, key) for key in ("selector", "template", "templateUrl"))
        for tag in name_of(selector).split(",") if selector and selector.type == "string" else ():
            walk.offers.listed.append((listings.TAG, tag.strip(), ref))
        state = walk.enter(walk.symbols.get(walk.shape(ref).symbol))
        if path and path.type == "string":
            template = posixpath.normpath(posixpath.join(folder_of(walk.file.path), name_of(path)))
            walk.offers.listed.append((listings.TEMPLATE, template, instance))
            walk.use("loads", path, walk.shared(t.Import(f"./{name_of(path)}", t.WHOLE)))
        elif inline and inline.type in ("string", "template_string") and "${" not in text(inline):
            snippets = snippets or Snippets(walk, walk.file.data)
            span = inline.start_byte + 1, inline.end_byte - 1
            _read(snippets, span, _ANGULAR_DIALECT, Scope(None, component=instance))
        walk.restore(state)


def _read(snippets: Snippets, span: Span, dialect: _Dialect, scope: Scope) -> None:
    walk = snippets.walk
    state = walk.state()
    walk.scope, walk.this = scope, scope.component
    for piece in scan(bytes(snippets.data), span, single_braces=dialect.single_braces):
        if isinstance(piece, Code):
            dialect.code(snippets, piece)
        elif isinstance(piece, Closing):
            snippets.close(piece.name)
        else:
            snippets.open(piece.name)
            dialect.element(snippets, piece)
            if piece.is_empty:
                snippets.close(piece.name)
    snippets.close_all()
    walk.restore(state)


def _component_tag(snippets: Snippets, tag: Opening, callee: Ref) -> Ref:
    """Returns the object of the tag's attributes, or 0 for an element of the host."""
    if not callee:
        return 0
    name = tag.name.rpartition(".")[2]
    snippets.use("tag", tag.start + len(tag.name) - len(name), name, callee)
    return calls.tag_call(snippets.walk, callee, [])


def _imported_component(walk: Walk, tag: str) -> Ref:
    first, *rest = tag.split(".")
    name = pascal_case(first) if not rest else first
    is_host = first[0].islower() and "-" not in first and not rest
    if is_host or name not in walk.top.declared:
        return 0
    callee = walk.table.mention(walk.top, name, "value")
    for member in rest:
        callee = walk.member(callee, member)
    return callee


def _prop(snippets: Snippets, props: Ref, offset: int, written: str) -> Ref:
    """An attribute of a component writes its prop. Returns the type that is expected of the value."""
    if not props or not written:
        return 0
    member = snippets.walk.member(snippets.walk.shape(props).context, camel_case(written))
    snippets.use("key", offset, written, member, props)
    return member


def _interpolation(snippets: Snippets, code: Code) -> None:
    if not code.block:
        snippets.expression(code.span)


def _vue_element(snippets: Snippets, tag: Opening) -> None:
    walk = snippets.walk
    callee = _imported_component(walk, tag.name)
    if not callee and (tag.name[0].isupper() or "-" in tag.name):
        callee = walk.shared(t.Listed("tag", pascal_case(tag.name)))
    props = _component_tag(snippets, tag, callee)
    # The names of a loop are seen by the other attributes, and those of a slot are not.
    order = {"v-for": 0, "v-slot": 2, "#": 2}
    for attribute in sorted(tag.attributes, key=lambda each: order.get(_vue_directive(each.name)[0], 1)):
        _vue_attribute(snippets, attribute, props)


def _vue_directive(name: str) -> tuple[str, str]:
    """An attribute's directive, and what follows it without the modifiers."""
    if name[:1] in (":", "@", "#"):
        return name[0], name[1:].partition(".")[0]
    if not name.startswith("v-"):
        return "", name
    directive, _, argument = name.partition(".")[0].partition(":")
    return directive, argument


def _vue_attribute(snippets: Snippets, attribute: Attribute, props: Ref) -> None:
    (directive, argument), value = _vue_directive(attribute.name), attribute.value
    expected = 0
    if directive in ("", ":", "v-bind", "v-model"):
        expected = _prop(snippets, props, attribute.start + attribute.name.rfind(argument), argument)
    if not directive or value is None:
        return
    if directive == "v-for" and (loop := _VUE_LOOP.match(bytes(snippets.text(value)))):
        items = snippets.expression(_within(value, loop.span(2)))
        snippets.declare(_within(value, loop.span(1)), snippets.walk.operation("element", items))
    elif directive in ("#", "v-slot"):
        snippets.declare(value)
    elif directive in ("@", "v-on"):
        snippets.handler(value)
    elif directive == "v-model":
        snippets.bound(value)
    else:
        _give(snippets, expected, snippets.expression(value, expected))


def _give(snippets: Snippets, prop: Ref, value: Ref) -> None:
    if prop:
        snippets.walk.notes.field_values.append((prop, value))


def _within(outer: Span, inner: Span) -> Span:
    return outer[0] + inner[0], outer[0] + inner[1]


def _braced_element(snippets: Snippets, tag: Opening) -> None:
    """An element of Svelte or Astro."""
    props = _component_tag(snippets, tag, _imported_component(snippets.walk, tag.name))
    for attribute in tag.attributes:
        directive, _, argument = attribute.name.partition("|")[0].rpartition(":")
        start = attribute.start + len(directive) + bool(directive)
        name: Span = start, start + len(argument)
        if directive == "let":
            snippets.declare(attribute.code[0] if attribute.code else name)
        elif directive == "bind":
            _prop(snippets, props, start, argument)
            snippets.bound(attribute.code[0] if attribute.code else name)
        else:
            if directive in _SVELTE_FUNCTIONS:
                snippets.handler(name)
            elif directive in ("class", "style") and not attribute.code and not attribute.value:
                snippets.expression(name)
            _braced_value(snippets, attribute, 0 if directive else props)


def _braced_value(snippets: Snippets, attribute: Attribute, props: Ref) -> None:
    for span in attribute.code or [(0, 0)]:
        spelled = snippets.text(span).decode("utf-8", "replace")
        if attribute.name:
            expected = _prop(snippets, props, attribute.start, attribute.name)
        else:
            expected = _prop(snippets, props, span[0], spelled if spelled.isidentifier() else "")
        if spelled.lstrip().startswith("..."):
            snippets.expression((span[0] + spelled.index("...") + 3, span[1]))
        elif spelled and not props and attribute.name.startswith("on"):
            snippets.handler(span)
        elif spelled:
            _give(snippets, expected, snippets.expression(span, expected))
        props = 0


def _svelte_code(snippets: Snippets, code: Code) -> None:
    block = _SVELTE_BLOCK.match(snippets.text(code.span))
    assert block is not None
    sign, keyword, rest = block[1], block[2], (code.span[0] + block.end(), code.span[1])
    if sign == b"/":
        snippets.close(f"#{keyword.decode()}")
        return
    if keyword == b"snippet" and (snippet := _SNIPPET.match(snippets.text(rest))):
        snippets.declare_words(_within(rest, snippet.span(1)))
        snippets.open("#snippet")
        snippets.declare(_within(rest, snippet.span(2)))
        return
    if sign == b"#":
        snippets.open(f"#{keyword.decode()}")
    if keyword in _SVELTE_HEADS and (head := _SVELTE_HEADS[keyword].match(snippets.text(rest))):
        value = snippets.expression(_within(rest, head.span("value")))
        if head["names"]:
            taken = snippets.walk.operation("element" if keyword == b"each" else "await", value)
            snippets.declare(_within(rest, head.span("names")), taken)
        if head["key"]:
            snippets.expression(_within(rest, head.span("key")))
    elif keyword in (b"then", b"catch"):
        snippets.declare(rest)
    elif keyword == b"const":
        _definition(snippets, rest)
    else:
        snippets.expression(rest)


def _definition(snippets: Snippets, span: Span) -> None:
    if match := _DEFINITION.match(snippets.text(span)):
        snippets.declare(_within(span, match.span(1)), snippets.expression(_within(span, match.span(2))))


def _angular_element(snippets: Snippets, tag: Opening) -> None:
    walk = snippets.walk
    props = _component_tag(snippets, tag, walk.shared(t.Listed("tag", tag.name)) if "-" in tag.name else 0)
    for attribute in sorted(tag.attributes, key=lambda each: not each.name.startswith("*")):
        name, value = attribute.name, attribute.value
        bare = name.strip("[()]")
        if name.startswith(("#", "let-")):
            # A reference is seen in all of the template, and a template's variable only inside it.
            declared = name.removeprefix("#").removeprefix("let-")
            walk.declare(declared, walk.add(t.Variable()), walk.scope.hoisting() if name[0] == "#" else None)
            continue
        expected = _prop(snippets, props, attribute.start + name.find(bare), bare if bare.isidentifier() else "")
        if value is None or name[:1] not in ("*", "[", "("):
            for span in attribute.code:
                _angular_expression(snippets, span)
        elif name.startswith("*"):
            _angular_clauses(snippets, value)
        elif name.startswith("[("):
            snippets.bound(value)
        elif name.startswith("("):
            snippets.handler(value)
        else:
            _give(snippets, expected, _angular_expression(snippets, value))


def _angular_code(snippets: Snippets, code: Code) -> None:
    if code.block == "let":
        _respell_pipes(snippets, code.span)
        _definition(snippets, code.span)
    elif code.block:
        snippets.open("}")
        _angular_clauses(snippets, code.span)
    else:
        _angular_expression(snippets, code.span)


def _angular_clauses(snippets: Snippets, span: Span) -> None:
    """`let item of items; trackBy: same`, `user$ | async as user` and the like."""
    value = 0
    for number, clause in enumerate(_ANGULAR_CLAUSE.finditer(snippets.text(span))):
        start, end = _within(span, clause.span())
        if not number and (loop := _ANGULAR_LOOP.match(clause[0])):
            items = _angular_expression(snippets, _within((start, end), loop.span(2)))
            snippets.declare(_within((start, end), loop.span(1)), snippets.walk.operation("element", items))
            continue
        alias = _ANGULAR_ALIAS.search(clause[0])
        keyword = _ANGULAR_KEYWORD.match(clause[0]) if number else None
        code = start + (keyword.end() if keyword else 0), start + alias.start() if alias else end
        if code[0] < code[1] and not (number and alias):
            value = _angular_expression(snippets, code)
        if alias:
            is_of_value = alias[1] and (not number or not clause[0][: alias.start()].strip())
            snippets.declare(_within((start, end), alias.span(alias.lastindex or 0)), value if is_of_value else 0)


def _angular_expression(snippets: Snippets, span: Span) -> Ref:
    _respell_pipes(snippets, span)
    return snippets.expression(span)


def _respell_pipes(snippets: Snippets, span: Span) -> None:
    """`a | date: b` is read as `a || _ + b`: the same names, and a value that may be anything."""
    in_pipe = False
    for match in _PIPES.finditer(snippets.text(span)):
        start, end = _within(span, match.span())
        if match[1] and end - start >= 3:
            in_pipe = True
            snippets.blank((start, end))
            snippets.data[start : start + 2], snippets.data[end - 1] = b"||", ord("_")
        elif match[2] == b":" and in_pipe:
            snippets.data[start] = ord("+")
        elif match[2] == b")":
            in_pipe = False


def _page_element(snippets: Snippets, tag: Opening) -> None:
    for attribute in tag.attributes:
        if attribute.value and attribute.name.lower().startswith("on") and attribute.name.isalpha():
            snippets.handler(attribute.value)


_COMPONENTS = {
    "vue": _Dialect(_vue_element, _interpolation),
    "svelte": _Dialect(_braced_element, _svelte_code, single_braces=True),
    "astro": _Dialect(_braced_element, _interpolation, single_braces=True),
}
_ANGULAR_DIALECT = _Dialect(_angular_element, _angular_code)
_PAGE_DIALECT = _Dialect(_page_element, lambda *_: None)
