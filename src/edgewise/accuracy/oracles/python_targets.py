"""Follows mypy's expressions and symbols to the definitions in the project.

Each answer is the project's targets, an empty tuple if there is none, or None where mypy cannot tell.
"""

import ast
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from mypy import nodes, types
from mypy.build import BuildResult

from edgewise.accuracy.oracles.base import TruthTarget

Found = tuple[TruthTarget, ...] | None

FUNCTIONS = (nodes.FuncDef, nodes.Decorator, nodes.OverloadedFuncDef)
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
MODULE = 0, ""
_NESTED = ("defs", "body", "else_body", "finally_body", "handlers", "bodies", "items", "impl", "func")


def statements(node: nodes.Node) -> Iterator[nodes.Statement]:
    """All statements below a node. A compiled mypy's visitors cannot be subclassed."""
    for attribute in _NESTED:
        value = getattr(node, attribute, None)
        for child in value if isinstance(value, list) else [value]:
            if isinstance(child, nodes.Statement):
                yield child
                yield from statements(child)


def assigned(statement: nodes.Statement) -> Iterator[nodes.Expression]:
    waiting = list(statement.lvalues) if isinstance(statement, nodes.AssignmentStmt) else []
    while waiting:
        yield (target := waiting.pop())
        waiting += target.items if isinstance(target, nodes.TupleExpr | nodes.ListExpr) else []


class Outline:
    """One file as Python parses it.

    `spellings` gives, by a definition's line and name, all that its scope has of that name: overloads, accessors and
    branches. `variables` gives, by a class's line and name, the assignments to each of its fields; the module's are
    under `MODULE`. `imports` gives the top-level modules that a name is imported from, with "" for a relative import.
    """

    def __init__(self, root: Path, path: str) -> None:
        text = (root / path).read_text("utf-8")
        self.path = path
        self.lines = text.split("\n")
        self.tree = ast.parse(text)
        self.spellings: dict[tuple[int, str], tuple[TruthTarget, ...]] = {}
        self.variables = {MODULE: self._assignments(self.tree)}
        self.imports: dict[str, list[str]] = defaultdict(list)
        self._read_scope(self.tree)

    def name_position(self, definition: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef) -> tuple[int, int]:
        name = re.compile(rf"(?<!\w){re.escape(definition.name)}(?!\w)")
        for number in range(definition.lineno, definition.body[0].lineno + 1):
            if match := name.search(self.lines[number - 1]):
                return number, match.start() + 1
        return definition.lineno, 1

    def _read_scope(self, scope: ast.AST) -> None:
        by_name, waiting = defaultdict(list), list(ast.iter_child_nodes(scope))
        while waiting:
            node = waiting.pop()
            if isinstance(node, DEFINITIONS):
                by_name[node.name].append(node)
                self._read_scope(node)
            elif isinstance(node, ast.Import | ast.ImportFrom):
                for alias in node.names:
                    module = alias.name if isinstance(node, ast.Import) else "" if node.level else node.module or ""
                    self.imports[alias.asname or alias.name.partition(".")[0]].append(module.partition(".")[0])
            elif not isinstance(node, ast.expr):
                waiting += ast.iter_child_nodes(node)
        for name, group in by_name.items():
            group.sort(key=lambda node: node.lineno)
            starts = [min(each.lineno for each in (node, *node.decorator_list)) for node in group]
            lines = [self.name_position(node)[0] for node in group]
            targets = tuple(
                TruthTarget(self.path, line, start, name) for line, start in zip(lines, starts, strict=True)
            )
            self.spellings |= {(n, name): targets for t in targets for n in range(t.start, t.line + 1)}
            for node, target in zip(group, targets, strict=True):
                if isinstance(node, ast.ClassDef):
                    fields = self._assignments(node)
                    self.variables |= {(n, name): fields for n in range(target.start, target.line + 1)}

    def _assignments(self, scope: ast.Module | ast.ClassDef) -> dict[str, tuple[TruthTarget, ...]]:
        """By name and in the order of the text: those of the scope itself, and in a class those on `self`."""
        places: list[tuple[int, str]] = []
        waiting = list(ast.iter_child_nodes(scope))
        while waiting:
            node = waiting.pop()
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                places.append((node.lineno, node.id))
            elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and isinstance(scope, ast.ClassDef):
                places += _assigned_on_receiver(node)
            elif not isinstance(node, (*DEFINITIONS, ast.Lambda, ast.comprehension, ast.For, ast.withitem)):
                waiting += ast.iter_child_nodes(node)
        found: dict[str, tuple[TruthTarget, ...]] = {}
        for line, name in sorted(places):
            found[name] = (*found.get(name, ()), TruthTarget(self.path, line, line, name))
        return found


def _assigned_on_receiver(method: ast.FunctionDef | ast.AsyncFunctionDef) -> Iterator[tuple[int, str]]:
    receivers = [parameter.arg for parameter in (*method.args.posonlyargs, *method.args.args)][:1]
    for node in ast.walk(method):
        is_assigned = isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
        if is_assigned and isinstance(node, ast.Attribute) and getattr(node.value, "id", None) in receivers:
            yield node.end_lineno or node.lineno, node.attr


class Targets:
    def __init__(self, root: Path, result: BuildResult, project_names: Collection[str]) -> None:
        """`project_names` are those of the project's files and folders, which an import that fails may mean."""
        self.result = result
        self.outlines: dict[str, Outline] = {}
        self._project_names = project_names
        self._defined: dict[nodes.SymbolNode, Found] = {}
        self._fields: dict[nodes.TypeInfo, dict[str, tuple[TruthTarget, ...]]] = {}
        self._assignments: Counter[nodes.SymbolNode | None] = Counter()
        for module, tree in result.files.items():
            if Path(tree.path).is_relative_to(root) and Path(tree.path).is_file():
                self._read(module, tree, Outline(root, Path(tree.path).relative_to(root).as_posix()))

    def _read(self, module: str, tree: nodes.MypyFile, outline: Outline) -> None:
        self.outlines[module] = outline
        for statement in statements(tree):
            if isinstance(statement, (nodes.ClassDef, *FUNCTIONS)):
                symbol = statement.info if isinstance(statement, nodes.ClassDef) else statement
                self._defined[symbol] = outline.spellings.get((statement.line, statement.name))
            if isinstance(statement, nodes.ClassDef):
                self._fields[statement.info] = outline.variables.get((statement.line, statement.name), {})
            if isinstance(statement, nodes.FuncDef):
                self._assignments[statement.original_def] += 1
            self._assignments.update(each.node for each in assigned(statement) if isinstance(each, nodes.RefExpr))

    def of_symbol(self, symbol: nodes.SymbolNode | None) -> Found:
        """For a function or a class, or an alias of one."""
        if isinstance(symbol, nodes.TypeAlias):
            aliased = types.get_proper_type(symbol.target)
            if isinstance(aliased, types.TupleType):
                aliased = aliased.partial_fallback
            return self.of_symbol(aliased.type) if isinstance(aliased, types.Instance) else None
        if symbol is None or isinstance(symbol, nodes.MypyFile):
            return None
        if symbol in self._defined:
            return self._defined[symbol]
        return () if self.is_outside(symbol) else None

    def of_type_name(self, symbol: nodes.SymbolNode | None) -> Found:
        """An alias or a type variable is a target itself."""
        if not isinstance(symbol, nodes.TypeAlias | nodes.TypeVarLikeExpr):
            return self.of_symbol(symbol)
        if outline := self.outlines.get(self._module_of(symbol)):
            return TruthTarget(outline.path, symbol.line, symbol.line, symbol.name), *(self.of_symbol(symbol) or ())
        return ()

    def of_callee(self, callee: nodes.Expression) -> Found:
        if self._is_from_missing_import(callee):
            return ()
        return _joined(self._called(symbol, callee) for symbol in self.symbols(callee))

    def of_value(self, value: nodes.Expression) -> Found:
        """A field that holds data is no target; one that may hold a function or a class is not judged."""
        found: list[Found] = []
        for symbol in self.symbols(value):
            if isinstance(symbol, nodes.Var):
                held = types.get_proper_type(symbol.type)
                is_alias = symbol.is_initialized_in_class and isinstance(held, types.FunctionLike)
                found.append(() if isinstance(value, nodes.MemberExpr) and not value.node and not is_alias else None)
            else:
                found.append(None if isinstance(symbol, nodes.TypeAlias) else self.of_symbol(symbol))
        return _joined(found)

    def of_data(self, expression: nodes.Expression) -> Found:
        """The field or the module's variable that is read or written. A function, a class or a module is none."""
        return _joined(map(self._variable, self.symbols(expression)))

    def of_keyword(self, callee: nodes.Expression, name: str) -> Found:
        """The field that a keyword sets, in a constructor that is generated from the fields."""
        record = callee.node if isinstance(callee, nodes.RefExpr) else None
        if not isinstance(record, nodes.TypeInfo):
            return None
        constructor = record.get("__init__")
        if not (record.is_named_tuple or record.typeddict_type or (constructor and constructor.plugin_generated)):
            return None
        return next(filter(None, (self._fields.get(owner, {}).get(name) for owner in record.mro)), None)

    def _variable(self, symbol: nodes.SymbolNode | None) -> Found:
        if isinstance(symbol, (*FUNCTIONS, nodes.TypeInfo, nodes.MypyFile)):
            return ()
        if not isinstance(symbol, nodes.Var) or symbol.is_suppressed_import:
            return None
        if symbol.info:
            return () if self.is_outside(symbol.info) else self._fields.get(symbol.info, {}).get(symbol.name)
        if outline := self.outlines.get(symbol.fullname.rpartition(".")[0]):
            return outline.variables[MODULE].get(symbol.name)
        return () if self.is_outside(symbol) else None

    def symbols(self, expression: nodes.Expression) -> list[nodes.SymbolNode | None]:
        """What a name or an attribute stands for: one symbol for each member of a union."""
        if isinstance(expression, nodes.SuperExpr):
            given = expression.call.args[:1]
            after = given[0].node if given and isinstance(given[0], nodes.RefExpr) else expression.info
            order = expression.info.mro if expression.info else []
            above = order[order.index(after) + 1 :] if isinstance(after, nodes.TypeInfo) and after in order else []
            return [_member(above, expression.name, any(each.fallback_to_any for each in order))]
        if isinstance(expression, nodes.MemberExpr) and expression.kind is None:
            return list(self._members(self.result.types.get(expression.expr), expression.name))
        return [expression.node if isinstance(expression, nodes.RefExpr) else None]

    def is_outside(self, symbol: nodes.SymbolNode) -> bool:
        if isinstance(symbol, nodes.Var) and symbol.is_suppressed_import:
            missing = getattr(types.get_proper_type(symbol.type), "missing_import_name", None) or ""
            return self._imports_outside(missing.rpartition(".")[0], symbol.name)
        module = self._module_of(symbol)
        return bool(module) and module not in self.outlines

    def _imports_outside(self, module: str, name: str) -> bool:
        """Whether every import of a name, which mypy could not follow, is of a module that the project lacks."""
        outline = self.outlines.get(module)
        origins = outline.imports.get(name, ()) if outline else ()
        return bool(origins) and all(origin and origin not in self._project_names for origin in origins)

    def _is_from_missing_import(self, expression: nodes.Expression) -> bool:
        while isinstance(expression, nodes.MemberExpr):
            expression = expression.expr
        symbol = expression.node if isinstance(expression, nodes.NameExpr) else None
        return isinstance(symbol, nodes.Var) and symbol.is_suppressed_import and self.is_outside(symbol)

    def _module_of(self, symbol: nodes.SymbolNode) -> str:
        name = symbol.fullname
        while name and name not in self.result.files:
            name = name.rpartition(".")[0]
        return name if name != symbol.fullname else ""

    def _called(self, symbol: nodes.SymbolNode | None, callee: nodes.Expression) -> Found:
        if _is_property(symbol):
            return None
        if not isinstance(symbol, nodes.Var) or self.is_outside(symbol):
            return self.of_symbol(symbol)
        held = types.get_proper_type(self.result.types.get(callee))
        if symbol.is_cls or symbol.is_self:
            return _joined(map(self.of_symbol, _classes(held))) if symbol.is_cls else None
        if isinstance(held, types.CallableType) and symbol.is_inferred and self._assignments[symbol] == 1:
            # mypy types a variable by its first value, so only one that has no other is taken for an alias.
            is_field = isinstance(callee, nodes.MemberExpr) and callee.kind is None
            return None if is_field or held.is_type_obj() else self.of_symbol(held.definition)
        is_parameter = not self._assignments[symbol] and not symbol.is_inferred and "." not in symbol.fullname
        return () if is_parameter or (isinstance(held, types.CallableType) and _is_declared(symbol, held)) else None

    def _members(self, of: types.Type | None, name: str) -> Iterator[nodes.SymbolNode | None]:
        receiver = types.get_proper_type(of)
        if isinstance(receiver, types.UnionType):
            for item in receiver.relevant_items():
                if not isinstance(types.get_proper_type(item), types.NoneType):
                    yield from self._members(item, name)
        elif isinstance(receiver, types.TypeVarType):
            yield from self._members(receiver.upper_bound, name)
        elif classes := list(_classes(receiver)):
            for each in classes:
                metaclass = each.metaclass_type.type.mro if each and each.metaclass_type else []
                yield _member([*each.mro, *metaclass], name) if each else None
        else:
            instance = getattr(receiver, "partial_fallback", None) or getattr(receiver, "fallback", receiver)
            yield _member(instance.type.mro, name) if isinstance(instance, types.Instance) else None


def _is_property(symbol: nodes.SymbolNode | None) -> bool:
    """Calling a property calls its value. A project's own kinds of property are known by their names."""
    if isinstance(symbol, nodes.Decorator):
        names = (
            each.name for each in symbol.original_decorators if isinstance(each, nodes.NameExpr | nodes.MemberExpr)
        )
        return symbol.func.is_property or any(name.endswith("property") for name in names)
    return isinstance(symbol, nodes.FuncBase) and symbol.is_property


def _is_declared(variable: nodes.Var, held: types.CallableType) -> bool:
    """Whether a variable is annotated as some callable, which no one definition stands for."""
    return not variable.is_inferred and held.definition is None and not held.is_type_obj()


def _member(order: list[nodes.TypeInfo], name: str, is_open: bool = False) -> nodes.SymbolNode | None:
    """A base that mypy could not find may define anything, and `object` comes after it."""
    is_open = is_open or any(each.fallback_to_any for each in order)
    owner = next((each for each in order if name in each.names), None)
    if owner is None or (owner.fullname == "builtins.object" and is_open):
        return None
    return owner.names[name].node


def _classes(value: types.ProperType | None) -> Iterator[nodes.TypeInfo | None]:
    """The classes that a value is, if it is a class at all."""
    if isinstance(value, types.FunctionLike) and value.is_type_obj():
        yield value.type_object()
    elif isinstance(value, types.TypeType):
        item = types.get_proper_type(
            value.item.upper_bound if isinstance(value.item, types.TypeVarType) else value.item
        )
        item = item.partial_fallback if isinstance(item, types.TupleType) else item
        yield item.type if isinstance(item, types.Instance) else None


def _joined(parts: Iterable[Found]) -> Found:
    found = list(parts)
    if not found or None in found:
        return None
    return tuple(dict.fromkeys(target for part in found for target in part or ()))
