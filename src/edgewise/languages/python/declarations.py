"""Reads `def`, `class`, `lambda` and `type`: the things that open a scope."""

import re
from typing import Literal

from tree_sitter import Node

from edgewise.binding.sites import Arguments
from edgewise.languages.python import terms as t
from edgewise.languages.python.expressions import local_id, parts
from edgewise.languages.python.scopes import Scope
from edgewise.languages.python.shapes import Class, Function
from edgewise.languages.python.statements import StatementReader
from edgewise.syntax.facts import Definition, Parameter, SymbolKind, Trait
from edgewise.syntax.parsing import one_line, text
from edgewise.workspace.source import Source

# These leave a function callable as it is written.
_TRANSPARENT = frozenset(
    {"abstractmethod", "classmethod", "staticmethod", "overload", "override", "final", "wraps", "cache", "lru_cache"}
    | {"contextmanager", "asynccontextmanager", "dataclass", "total_ordering", "runtime_checkable"}
)
_ACCESSORS = ("setter", "deleter", "getter")
_IMPLICIT_CLASS_METHODS = ("__new__", "__init_subclass__", "__class_getitem__")
_ESCAPES = {"\n": "", "\\": "\\", '"': '"', "'": "'", "n": "\n", "t": "\t"}
_RECEIVERS = re.compile(r"_*(self|cls|mcs|mcls|metacls|klass|this|)_*")
_NOT_PARAMETERS = ("positional_separator", "keyword_separator")


class DeclarationReader(StatementReader):
    """`hidden` holds the byte ranges of the function bodies from which no other file's types can follow."""

    def __init__(self, source: Source, module_name: str) -> None:
        super().__init__(source, module_name)
        self.functions: dict[str, Function] = {}
        self.classes: dict[str, Class] = {}
        self.hidden: list[tuple[int, int]] = []
        self._overloads: set[str] = set()

    def read_decorated_definition(self, node: Node) -> int:
        inner = node.child_by_field_name("definition")
        decorators = [parts(child)[0] for child in node.named_children if child.type == "decorator" and parts(child)]
        if inner is None:
            return self.read_parenthesized_expression(node)
        read = self.read_class_definition if inner.type == "class_definition" else self.read_function_definition
        return read(inner, decorators)

    def read_function_definition(self, node: Node, decorators: list[Node] | None = None) -> int:
        outer, outer_source, field = self.scope, self.source_id, node.child_by_field_name
        marks = [_decorator_name(decorator) for decorator in decorators or ()]
        symbol = self._define(node, "method" if outer.kind == "class" else "function", decorators or [], marks)
        name, identifier = symbol.name, self.source_id
        role = _role(name, marks) if outer.kind == "class" else "function"
        if outer.kind == "class" and not any(mark in _ACCESSORS for mark in marks) and "overload" not in marks:
            self.use("overrides", field("name") or node, name, self.enclosing_class())
        type_parameters = self._type_parameters(field("type_parameters"))
        parameters, bindings = self._parameters(field("parameters"), identifier)
        returns = field("return_type")
        result = self.terms.add(t.TYPED, (self.annotation(returns),)) if returns else t.ANYTHING
        if type_parameters:
            self.leave()
        scope = self.enter("function", symbol)
        receiver = "self"
        if role not in ("function", "static") and parameters and parameters[0].passing in ("position", "either"):
            receiver = parameters.pop(0).name
            scope.receiver = bindings[receiver] = self.terms.add(t.SELF, (), local_id(outer.symbol.id), role == "class")
        for bound, term in (type_parameters | bindings).items():
            scope.bind(bound, term)
        self.value(field("body"))
        self.leave()
        if scope.yields and (not returns or any(mark.endswith("contextmanager") for mark in marks)):
            element = self.terms.add(t.ITERATED, (result,)) if returns else self.terms.union(scope.yields)
            result = self.terms.add(t.CONTAINER, (element,), "generator")
        elif not returns:
            result = self.terms.union(scope.returns) if scope.returns else t.ANYTHING
        given = (bindings[parameter.name] for parameter in parameters[:2])
        echoes = next(
            (n for n, term in enumerate(given) if result and result in (term, *self.terms.table[term][1])), -1
        )
        self._hide(node, scope, outer)
        wrapped = any(mark not in _TRANSPARENT and not _is_property(mark) for mark in marks)
        owner = local_id(outer.symbol.id) if outer.kind == "class" else ""
        self.functions[identifier] = Function(role, owner, tuple(parameters), result, bool(returns), wrapped, echoes)
        # A function in a class whose first parameter is not the receiver is a helper, or is made static later.
        symbol.parameters = tuple(parameters) if _RECEIVERS.fullmatch(receiver) else None
        traits: dict[Trait, bool] = {
            "abstract": "abstractmethod" in marks,
            "constructor": bool(owner) and name in ("__init__", "__new__"),
            "property": role == "property",
            "special": name.startswith("__") and name.endswith("__"),
        }
        symbol.traits += tuple(trait for trait, holds in traits.items() if holds)
        if not any(mark in _ACCESSORS for mark in marks):
            self.bind(name, self.terms.add(t.DEFINED, (), identifier))
        self.source_id = outer_source
        return t.ANYTHING

    def _hide(self, node: Node, scope: Scope, outer: Scope) -> None:
        body = node.child_by_field_name("body")
        outer.shapes_others |= scope.shapes_others
        is_async_generator = scope.yields and node.children[0].type == "async"
        if body and outer.kind != "function" and not scope.shapes_others and not is_async_generator:
            self.hidden.append((body.start_byte, body.end_byte))

    def read_class_definition(self, node: Node, decorators: list[Node] | None = None) -> int:
        outer_source, field = self.source_id, node.child_by_field_name
        symbol = self._define(node, "class", decorators or [], [_decorator_name(each) for each in decorators or ()])
        identifier = self.source_id
        shape = self.classes[identifier] = Class([], {}, {})
        type_parameters = self._type_parameters(field("type_parameters"))
        for base in parts(bases) if (bases := field("superclasses")) else ():
            if base.type == "keyword_argument":
                value = self.value(base)
                shape.metaclass = value if text(base.child(0)) == "metaclass" else shape.metaclass
            elif base.type == "subscript":
                shape.bases.append(self.named(base.children[0], "inherits"))
                for argument in parts(base)[1:]:
                    self.annotation(argument)
            else:
                shape.bases.append(self.named(base, "inherits"))
        scope = self.enter("class", symbol)
        self.value(field("body"))
        self.leave()
        if type_parameters:
            self.leave()
        shape.members = {name: term for name, term in scope.state.items() if isinstance(name, str)}
        if "__init__" not in scope.symbols:
            symbol.parameters = _record_parameters(node, decorators or [])
        for name, assignments in self.fields.pop(identifier, {}).items():
            places = [target.children[-1] for target, _ in assignments]
            if name not in scope.symbols:
                scope.symbols[name] = self.variable(places.pop(0), "field", symbol, _statement_of(assignments[0][0]))
            scope.symbols[name].also += tuple(self.source.position(place.start_point) for place in places)
            declared = [value for _, value in assignments if self.terms.table[value][0] == t.TYPED]
            annotated = [value for target, value in assignments if _statement_of(target).child_by_field_name("type")]
            value = self.terms.union(annotated[:1] if declared and annotated else [value for _, value in assignments])
            if name not in scope.declared:
                shape.fields[name] = self.terms.add(t.VARIABLE, (value,), local_id(scope.symbols[name].id))
        self.bind(symbol.name, self.terms.add(t.DEFINED, (), identifier))
        self.source_id = outer_source
        return t.ANYTHING

    def _define(self, node: Node, kind: SymbolKind, decorators: list[Node], marks: list[str]) -> Definition:
        """Add the symbol, make it the source of what follows, and read its decorators."""
        scope, name_node, body = self.scope, node.child_by_field_name("name") or node, node.child_by_field_name("body")
        name, position = text(name_node), self.source.position(name_node.start_point)
        span = (decorators[0] if decorators else node).start_point[0] + 1, node.end_point[0] + 1
        symbol = scope.symbols.get(name)
        if symbol and symbol.id in self._overloads:
            self._overloads.remove(symbol.id)
            symbol.also += ((symbol.line, symbol.column),)
            symbol.line, symbol.column, symbol.end_line = *position, span[1]
        else:
            symbol = self.definitions.add(name, kind, position, span, scope.symbol)
            if not any(mark in _ACCESSORS for mark in marks):
                scope.symbols[name] = symbol
        if "overload" in marks:
            self._overloads.add(symbol.id)
        colon = next((child for child in reversed(node.children) if child.type == ":"), body or node)
        head = self.source.data[node.start_byte : colon.start_byte].decode("utf-8", "replace")
        symbol.signature = one_line(re.sub(r"(?m)\s#[^'\"\n]*$", "", head) if "#" in head else head)
        symbol.doc = docstring(body) or symbol.doc
        foreign = any(mark not in _TRANSPARENT and not _is_property(mark) for mark in marks)
        traits: dict[Trait, bool] = {"decorated": foreign, "local": scope.kind == "function"}
        symbol.traits = tuple(trait for trait, holds in traits.items() if holds)
        self.source_id = local_id(symbol.id)
        for decorator, mark in zip(decorators, marks, strict=True):
            if mark not in _ACCESSORS:
                self.named(decorator, "call", Arguments(1))
        return symbol

    def _type_parameters(self, node: Node | None) -> dict[str, int]:
        """Open a scope with a definition's type parameters, if it has any."""
        names = {}
        for parameter in parts(node) if node else ():
            inner = parameter.children[0] if parameter.child_count else parameter
            if inner.type == "constrained_type":
                self.annotation(inner.children[-1])
            name = text(inner).lstrip("*").partition(":")[0].strip()
            names[name] = self.terms.add(t.LOCAL, (t.ANYTHING,), name)
        if names:
            scope = self.enter("inline", self.scope.symbol)
            for name, term in names.items():
                scope.bind(name, term)
        return names

    def _parameters(self, node: Node | None, function: str) -> tuple[list[Parameter], dict[str, int]]:
        parameters: list[Parameter] = []
        bindings = {}
        after_star = False
        for item in parts(node) if node else ():
            if item.type == "positional_separator":
                parameters = [Parameter(each.name, "position", each.optional) for each in parameters]
            if item.type in _NOT_PARAMETERS:
                after_star |= item.type == "keyword_separator"
                continue
            named = item.children[0] if item.type.endswith("parameter") else item
            spelled, annotation = text(named), item.child_by_field_name("type")
            name, default = spelled.lstrip("* "), item.child_by_field_name("value")
            term = self.terms.add(t.TYPED, (self.annotation(annotation),)) if annotation else t.ANYTHING
            fallback = self.value(default) if default else self.terms.add(t.NONE, ())
            if spelled.startswith("**"):
                parameters.append(Parameter(name, "keyword_rest", True))
                term = self.terms.add(t.CONTAINER, (term, self.terms.add(t.BUILT, (), "str")), "dict")
            elif spelled.startswith("*"):
                parameters.append(Parameter(name, "rest", True))
                term, after_star = self.terms.add(t.CONTAINER, (term,), "tuple"), True
            else:
                parameters.append(Parameter(name, "keyword" if after_star else "either", default is not None))
                term = term if annotation else self.terms.add(t.PARAMETER, (fallback,), function, name)
            is_plain = self.terms.table[term][0] == t.PARAMETER
            bindings[name] = term if is_plain else self.terms.add(t.LOCAL, (term,), name)
        return parameters, bindings

    def read_lambda(self, node: Node) -> int:
        _, bindings = self._parameters(node.child_by_field_name("parameters"), "")
        scope = self.enter("function", self.scope.symbol)
        for name, term in bindings.items():
            scope.bind(name, term)
        self.value(node.child_by_field_name("body"))
        self.leave()
        return t.ANYTHING

    def read_type_alias_statement(self, node: Node) -> int:
        left, right = node.children[1].children[0], node.children[-1]
        if left.type not in ("identifier", "generic_type"):
            # The grammar takes `type(a).b = c` for an alias.
            self.use("call", node.children[0], "type", self.scope.read("type"), -1, "", Arguments(1))
            self.value(left.children[0] if left.child_count else None)
            return self.value(right)
        name = left.children[0] if left.type == "generic_type" else left
        type_parameters = self._type_parameters(left.children[-1] if left.type == "generic_type" else None)
        # The value is read lazily, so it may name what is defined further down.
        self.enter("function", self.scope.symbol)
        value = self.annotation(right)
        for _ in range(1 + bool(type_parameters)):
            self.leave()
        symbol = self.scope.symbols[text(name)] = self.variable(name, "type", self.scope.symbol, node)
        self.bind(symbol.name, self.terms.add(t.VARIABLE, (value,), local_id(symbol.id)))
        return t.ANYTHING


def docstring(block: Node | None) -> str | None:
    first = block.named_child(0) if block and block.named_child_count else None
    while first and first.is_extra:
        first = first.next_named_sibling
    if first is None or first.type != "string" or (opening := text(first.child(0)).lower()).strip("ru\"'"):
        return None
    content = text(first)[len(opening) : -len(opening.lstrip("ru"))]
    if "\\" in content and "r" not in opening:
        content = re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[0]), content, flags=re.DOTALL)
    return _dedented(content) or None


def _record_parameters(node: Node, decorators: list[Node]) -> tuple[Parameter, ...] | None:
    """The constructor's parameters of a dataclass or a named tuple, where its own body shows them all."""
    bases = text(node.child_by_field_name("superclasses")).strip("()").rpartition(".")[2]
    is_dataclass = [_decorator_name(each) for each in decorators] == ["dataclass"] and not bases
    if not (is_dataclass or bases == "NamedTuple") or "init" in "".join(map(text, decorators)):
        return None
    by_keyword = "kw_only=True" in "".join(map(text, decorators))
    parameters = []
    for statement in parts(node.child_by_field_name("body") or node):
        annotation, default = (text(statement.child_by_field_name(name)) for name in ("type", "right"))
        by_keyword |= annotation.endswith("KW_ONLY")
        if statement.type != "assignment" or not annotation or re.search(r"ClassVar|KW_ONLY", annotation):
            continue
        options = default if re.match(r"(\w+\.)?field\(", default) else ""
        if "init=False" not in options:
            passing: Literal["keyword", "either"] = "keyword" if by_keyword or "kw_only=True" in options else "either"
            parameters.append(Parameter(text(statement.child(0)), passing, "default" in options or default != options))
    return tuple(parameters)


def _decorator_name(node: Node) -> str:
    return text(node.children[0] if node.type == "call" else node).rpartition(".")[2]


def _is_property(mark: str) -> bool:
    return mark.lower().endswith("property") or mark in _ACCESSORS


def _role(name: str, marks: list[str]) -> str:
    if any(map(_is_property, marks)):
        return "property"
    if "staticmethod" in marks:
        return "static"
    return "class" if "classmethod" in marks or name in _IMPLICIT_CLASS_METHODS else "method"


def _statement_of(node: Node) -> Node:
    parent = node.parent
    return parent if parent and parent.type == "assignment" else node


def _dedented(doc: str) -> str:
    first, *rest = doc.expandtabs().split("\n")
    margin = min((len(line) - len(line.lstrip()) for line in rest if line.strip()), default=0)
    return "\n".join([first, *(line[margin:] for line in rest)]).strip()
