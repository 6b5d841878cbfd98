"""Reads imports, exports and namespaces, and the types that JSDoc comments import or define."""

import re

from tree_sitter import Node

from edgewise.binding.terms import Ref
from edgewise.languages.typescript import terms as t
from edgewise.languages.typescript.reading import annotations, shapes
from edgewise.languages.typescript.reading.nodes import first_part, last_name, name_of, parts
from edgewise.languages.typescript.reading.walk import Naming, Walk, handling
from edgewise.syntax.parsing import text

_DOCUMENTED_IMPORT = re.compile(r"@import\s+([^@'\"]+?)\s*\bfrom\s*['\"]([^'\"]+)")
_VARIABLES = ("lexical_declaration", "variable_declaration")
_BOUND_NAMES = ("identifier", "shorthand_property_identifier_pattern")


def _comment(walk: Walk, node: Node, _: Ref) -> None:
    comment = "" if walk.typed else text(node)
    if not comment.startswith("/**"):
        return
    for clause, specifier in _DOCUMENTED_IMPORT.findall(comment):
        _documented_import(walk, clause, specifier)
    if "@typedef" in comment:
        _documented_types(walk, comment)


def _documented_import(walk: Walk, clause: str, specifier: str) -> None:
    plain, _, listed = clause.replace("\n", " ").partition("{")
    for part in plain.split(","):
        if words := part.split():
            walk.declare(words[-1], walk.shared(t.Import(specifier, t.WHOLE if "as" in words else "default")))
    for part in listed.split(","):
        if words := re.findall(r"[\w$]+", part):
            walk.declare(words[-1], walk.shared(t.Import(specifier, words[0])))


def _documented_types(walk: Walk, comment: str) -> None:
    members: t.Members = {}
    for kind, spelled, name in annotations.tags(comment):
        if kind == "typedef" and name:
            members = {}
            if spelled in ("", "Object", "object") and "@prop" in comment:
                meant = walk.add(t.Shape("literal", name=name, members=members))
            else:
                meant = annotations.documented(walk, spelled)
            alias = walk.add(t.Alias("", [], meant))
            walk.declare(name, alias)
            walk.offers.exports.setdefault(name, []).append(alias)
        elif kind in ("property", "prop") and name:
            declared = annotations.documented(walk, spelled)
            members[name] = [walk.add(t.Variable("", declared, [], "field", optional=True))]


def _import(walk: Walk, node: Node, _: Ref) -> None:
    walk.offers.is_module |= walk.scope is walk.top
    clause = first_part(node)
    source = node.child_by_field_name("source") or (clause and clause.child_by_field_name("source"))
    if clause is None or source is None:
        return
    specifier, before = name_of(source), len(walk.uses)

    def bind(site: Node, local: Node, name: str) -> None:
        term = walk.shared(t.Import(specifier, name))
        walk.declare(text(local), term)
        walk.use("import", site, term)

    for part in parts(clause) if clause.type != "string" else ():
        if part.type == "identifier":
            bind(part, part, "default" if clause.type == "import_clause" else t.REQUIRED)
        elif part.type == "namespace_import":
            bind(last_name(part), last_name(part), t.WHOLE)
        elif part.type == "named_imports":
            for each in parts(part):
                if name := each.child_by_field_name("name"):
                    bind(name, each.child_by_field_name("alias") or name, name_of(name))
    if len(walk.uses) == before:
        walk.use("import", source, walk.shared(t.Import(specifier, t.WHOLE)))


def _import_alias(walk: Walk, node: Node, _: Ref) -> None:
    name, target = parts(node)[0], parts(node)[-1]
    term = annotations.qualified(walk, target)
    walk.use("import", last_name(target), term)
    walk.declare(text(name), walk.add(t.Variable(values=[term], fixed=True)))
    walk.declare(text(name), walk.add(t.Alias("", [], walk.shared(t.Reference(term)))))


def _export(walk: Walk, node: Node, _: Ref) -> None:
    walk.offers.is_module |= walk.scope is walk.top
    keywords = {child.type: child for child in node.children if not child.is_named}
    if declaration := node.child_by_field_name("declaration"):
        walk.visit(declaration)
        for name in _declared_names(declaration):
            _offer(walk, "default" if "default" in keywords else name, walk.mention(name, "both"))
        if "default" in keywords and (name_node := declaration.child_by_field_name("name")):
            _mark_default(walk, text(name_node))
    elif "default" in keywords or "=" in keywords:
        _export_value(walk, node, keywords.get("default") or keywords["="])
    elif "namespace" not in keywords:
        _export_list(walk, node)


def _mark_default(walk: Walk, name: str) -> None:
    made = walk.symbols.get(name)
    if made and made.signature and not made.signature.startswith("export default"):
        made.signature = f"export default {made.signature}"


def _declared_names(node: Node) -> list[str]:
    if node.type == "ambient_declaration" and (inner := first_part(node)):
        return _declared_names(inner)
    if node.type in _VARIABLES:
        patterns = filter(None, (each.child_by_field_name("name") for each in parts(node)))
        return [name for each in patterns for name in _bound_names(each)]
    name = first_part(node) if node.type == "import_alias" else node.child_by_field_name("name")
    return [text(name).partition(".")[0]] if name else []


def _bound_names(pattern: Node) -> list[str]:
    if pattern.type in _BOUND_NAMES:
        return [text(pattern)]
    only = pattern.child_by_field_name("value") or pattern.child_by_field_name("left")
    return [name for part in ([only] if only else parts(pattern)) for name in _bound_names(part)]


def _offer(walk: Walk, name: str, term: Ref) -> None:
    offered = walk.offers.current.setdefault(name, [])
    if term not in offered:
        offered.append(term)


def _export_value(walk: Walk, node: Node, keyword: Node) -> None:
    value, is_default = parts(node)[-1] if parts(node) else node.children[-1], keyword.type == "default"
    if value.type == "identifier":
        term = walk.mention(text(value), "both")
        walk.use("read", value, term)
    elif is_default and (named := shapes.named_value(walk, value, 0, Naming(keyword, node), any_call=True)):
        term = shapes.exported_as_is(walk, named)
    else:
        is_options = is_default and value.type == "object" and walk.file.path.endswith(".vue")
        found = _component_options(walk, value) if is_options else walk.visit(value)
        term = walk.add(t.Variable("", 0, [found], fixed=True, local=False))
    _offer(walk, "default" if is_default else t.REQUIRED, term)


def _component_options(walk: Walk, value: Node) -> Ref:
    """The object that a Vue file exports means what it would as the argument of `defineComponent`."""
    call = t.Call(walk.shared(t.Import("vue", "defineComponent")))
    ref = walk.add(call)
    call.arguments.append(walk.visit(value, walk.add(t.Expected(ref, 0))))
    return ref


def _export_list(walk: Walk, node: Node) -> None:
    source, clause = node.child_by_field_name("source"), first_part(node)
    if clause and clause.type == "export_clause":
        for each in parts(clause):
            if name := each.child_by_field_name("name"):
                _export_name(walk, name, each.child_by_field_name("alias") or name, source)
    elif source and clause:
        whole = walk.shared(t.Import(name_of(source), t.WHOLE))
        if clause.type == "namespace_export":
            _offer(walk, name_of(clause.children[-1]), whole)
            walk.use("import", clause.children[-1], whole)
            return
        if walk.scope is walk.top:
            walk.offers.stars.append(name_of(source))
        walk.use("import", source, whole)


def _export_name(walk: Walk, name: Node, alias: Node, source: Node | None) -> None:
    if source is None:
        term = walk.mention(name_of(name), "both")
    else:
        term = walk.shared(t.Import(name_of(source), name_of(name)))
        walk.use("import", name, term)
    _offer(walk, name_of(alias), term)


def _ambient_declaration(walk: Walk, node: Node, _: Ref) -> None:
    was_ambient, walk.is_ambient = walk.is_ambient, True
    for part in parts(node):
        if part.type == "statement_block":
            _global_block(walk, part)
        else:
            walk.visit(part)
    walk.is_ambient = was_ambient


def _global_block(walk: Walk, block: Node) -> None:
    state = walk.enter(hoists=True)
    for statement in block.named_children:
        walk.visit(statement.child_by_field_name("declaration") or statement)
    for name, declarations in walk.scope.declared.items():
        walk.offers.globals.setdefault(name, []).extend(declarations)
    walk.restore(state)


def _namespace(walk: Walk, node: Node, _: Ref) -> None:
    name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
    if name is None or body is None:
        return
    state, outer = walk.state(), walk.offers.current
    for position, part in enumerate(_dotted(name)):
        ref = shapes.reopened(walk, part, ("namespace",))
        ref = ref or shapes.declared_shape(walk, node, part, "namespace", "module")
        shape = walk.shape(ref)
        if part.type == "string":
            del walk.scope.declared[shape.name][-1]
            walk.offers.modules.setdefault(shape.name, []).append(ref)
        elif position:
            _offer(walk, shape.name, ref)
        walk.enter(walk.symbols[shape.symbol], hoists=True)
        # The blocks of one namespace see each other's names.
        walk.scope = walk.namespaces.setdefault(ref, walk.scope)
        walk.offers.current = shape.statics
    for statement in body.named_children:
        walk.visit(statement)
    if walk.is_ambient:
        offer_all(walk)
    walk.offers.current = outer
    walk.restore(state)


def offer_all(walk: Walk) -> None:
    """In an ambient namespace or a declaration file, all that is declared is exported."""
    for name, declarations in walk.scope.declared.items():
        if name not in walk.offers.current and not all(type(walk.terms[ref]) is t.Import for ref in declarations):
            _offer(walk, name, walk.mention(name, "both"))


def _dotted(name: Node) -> list[Node]:
    inner = parts(name) if name.type in ("nested_identifier", "member_expression") else []
    return [*_dotted(inner[0]), inner[-1]] if inner else [name]


HANDLERS = handling(
    {
        "internal_module module": _namespace,
        "ambient_declaration": _ambient_declaration,
        "import_statement": _import,
        "import_alias": _import_alias,
        "export_statement": _export,
        "comment": _comment,
    }
)
