"""One file's sites, each with the target that mypy binds it to."""

import ast
from collections.abc import Iterator

from mypy import nodes
from mypy.server.subexpr import get_subexpressions

from edgewise.accuracy.oracles.base import TruthSite
from edgewise.accuracy.oracles.python_targets import DEFINITIONS, FUNCTIONS, Found, Targets, statements

_Name = ast.Name | ast.Attribute
_Scopes = tuple[ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef, ...]


class FileSites:
    """Python's own tree says what is a site and where. mypy's nodes are found from it by where they end."""

    def __init__(self, targets: Targets, path: str, tree: nodes.MypyFile) -> None:
        self.sites: dict[tuple[str, int, int], TruthSite] = {}
        self.unjudged = 0
        self._targets = targets
        self._path = path
        self._module = tree
        self._outline = targets.outlines[tree.fullname]
        self._classes = {(s.line, s.name): s.info for s in statements(tree) if isinstance(s, nodes.ClassDef)}
        self._expressions = {
            (each.end_line, each.end_column, each.name): each
            for root in (tree, *_detached(tree))
            for each in get_subexpressions(root)
            if isinstance(each, nodes.NameExpr | nodes.MemberExpr | nodes.SuperExpr)
        }
        self._visit(self._outline.tree, ())

    def _visit(self, node: ast.AST, scopes: _Scopes, kind: str = "reference") -> None:
        if isinstance(node, _Name) and isinstance(node.ctx, ast.Load):
            self._name(node, kind)
        if isinstance(node, _Name):
            self._access(node, kind)
        elif isinstance(node, ast.AugAssign) and isinstance(node.target, _Name):
            self._access(node.target, "update")
        elif isinstance(node, ast.Call) and isinstance(node.func, _Name):
            self._keywords(node.func, node.keywords)
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and scopes:
            self._override(node, scopes[-1])
        for field, value in ast.iter_fields(node):
            inner = (*scopes, node) if field == "body" and isinstance(node, DEFINITIONS) else scopes
            for child in value if isinstance(value, list) else [value]:
                if not isinstance(child, ast.AST):
                    continue
                if field in ("annotation", "returns") or (field == "value" and _declares_alias(node)):
                    self._annotation(child, scopes)
                elif field in ("func", "decorator_list"):
                    self._visit(child, scopes, "call")
                elif field == "bases" or (kind == "inherits" and isinstance(node, ast.Subscript) and field == "value"):
                    self._visit(child, scopes, "inherits")
                elif kind == "inherits" and field == "slice":
                    self._annotation(child, scopes)
                else:
                    self._visit(child, inner)

    def _name(self, node: _Name, kind: str) -> None:
        name, line, column = self._place(node)
        expression = self._expressions.get((line, node.end_col_offset, name))
        targets, found = self._targets, None
        if expression and kind == "call":
            found = targets.of_callee(expression)
        elif expression and kind == "inherits":
            found = targets.of_symbol(next(iter(targets.symbols(expression)), None))
        elif expression:
            found = targets.of_value(expression)
        elif name == "super" and isinstance(node, ast.Name):
            found = ()  # mypy takes `super().name` as a whole.
        self.unjudged += found is None and kind == "call"
        if found or kind != "reference" or isinstance(node, ast.Attribute):
            self._add(kind, name, line, column, found)

    def _access(self, node: _Name, kind: str) -> None:
        """A read or a write. The assignment that declares a name is neither, nor is a call of a module's variable."""
        name, line, column = self._place(node)
        expression = self._expressions.get((line, node.end_col_offset, name))
        if expression is None or kind == "inherits":
            return
        is_member = isinstance(expression, nodes.SuperExpr) or (isinstance(node, ast.Attribute) and not expression.kind)
        found = self._targets.of_data(expression)
        if isinstance(node.ctx, ast.Load) or kind == "update":
            if (found and (is_member or kind != "call")) or (is_member and kind != "call"):
                self._add("read", name, line, column, found)
        elif isinstance(node, ast.Attribute) or (found and (found[0].path, found[0].line) != (self._path, line)):
            self._add("write", name, line, column, found)

    def _keywords(self, callee: _Name, keywords: list[ast.keyword]) -> None:
        name, line, _ = self._place(callee)
        expression = self._expressions.get((line, callee.end_col_offset, name))
        for keyword in keywords:
            if expression and keyword.arg:
                before = self._outline.lines[keyword.lineno - 1].encode()[: keyword.col_offset].decode(errors="ignore")
                found = self._targets.of_keyword(expression, keyword.arg)
                self._add("write", keyword.arg, keyword.lineno, len(before) + 1, found)

    def _override(self, method: ast.FunctionDef | ast.AsyncFunctionDef, owner: ast.stmt) -> None:
        marks = {ast.unparse(decorator).rpartition(".")[2] for decorator in method.decorator_list}
        info = self._class(owner)
        if not info or marks & {"overload", "setter", "deleter", "getter"}:
            return
        name = method.name
        is_private = name.startswith("__") and not name.endswith("__")
        above = [base.names[name] for base in info.mro[1:] if name in base.names and not base.names[name].implicit]
        found: Found = ()
        if info.bad_mro or (info.fallback_to_any and (not above or above[0] is info.mro[-1].names.get(name))):
            found = None
        elif above and not is_private:
            found = self._targets.of_symbol(above[0].node) if isinstance(above[0].node, FUNCTIONS) else None
        self._add("overrides", name, *self._outline.name_position(method), found)

    def _annotation(self, node: ast.AST, scopes: _Scopes) -> None:
        if isinstance(node, _Name):
            self._add("type_ref", *self._place(node), self._targets.of_type_name(self._look_up(node, scopes)))
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            for quoted in self._quoted(node, node.value):
                self._annotation(quoted, scopes)
        elif isinstance(node, ast.Subscript):
            self._annotation(node.value, scopes)
            generic = ast.unparse(node.value).rpartition(".")[2]
            given = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
            for argument in given[: {"Literal": 0, "Annotated": 1}.get(generic)]:
                self._annotation(argument, scopes)
        elif isinstance(node, ast.BinOp | ast.List | ast.Tuple | ast.Starred):
            for child in ast.iter_child_nodes(node):
                self._annotation(child, scopes)

    def _quoted(self, node: ast.Constant, text: str) -> Iterator[ast.expr]:
        """The type in a plain string on one line, at its place in the file."""
        if node.end_lineno == node.lineno and node.end_col_offset == node.col_offset + len(text.encode()) + 2:
            try:
                yield ast.parse("\n" * (node.lineno - 1) + f"({' ' * node.col_offset}{text})", mode="eval").body
            except (SyntaxError, ValueError):
                return

    def _look_up(self, node: ast.expr, scopes: _Scopes) -> nodes.SymbolNode | None:
        """mypy keeps no symbols of functions, so a name that a function around it binds is not judged."""
        if isinstance(node, ast.Attribute):
            holder = self._look_up(node.value, scopes)
            if isinstance(holder, nodes.Var) and holder.is_suppressed_import:
                return holder
            entry = holder.names.get(node.attr) if isinstance(holder, nodes.MypyFile | nodes.TypeInfo) else None
            return entry.node if entry else None
        if not isinstance(node, ast.Name):
            return None
        if any(_binds(scope, node.id) for scope in scopes if not isinstance(scope, ast.ClassDef)):
            return None
        owner = self._class(scopes[-1]) if scopes else None
        for table in (
            *([owner.names] if owner else []),
            self._module.names,
            self._targets.result.files["builtins"].names,
        ):
            symbol = table[node.id].node if node.id in table else None
            is_member = owner and table is owner.names and isinstance(symbol, (nodes.Var, *FUNCTIONS))
            if symbol and not is_member:
                return symbol
        return None

    def _class(self, node: ast.stmt) -> nodes.TypeInfo | None:
        if not isinstance(node, ast.ClassDef):
            return None
        lines = [node.lineno, *(decorator.lineno for decorator in node.decorator_list)]
        return next(filter(None, (self._classes.get((line, node.name)) for line in lines)), None)

    def _place(self, node: _Name) -> tuple[str, int, int]:
        name, line = node.id if isinstance(node, ast.Name) else node.attr, node.end_lineno or node.lineno
        before_end = self._outline.lines[line - 1].encode()[: node.end_col_offset].decode(errors="ignore")
        return name, line, len(before_end) - len(name) + 1

    def _add(self, kind: str, name: str, line: int, column: int, found: Found) -> None:
        # Before Python 3.12, places inside an f-string of several lines are not to be relied on.
        if found is not None and self._outline.lines[line - 1].startswith(name, column - 1):
            self.sites[kind, line, column] = TruthSite(kind, self._path, line, column, name, found)


def _detached(tree: nodes.MypyFile) -> Iterator[nodes.Expression]:
    """What mypy takes out of its tree once it has understood it, such as `@property` and `Generic[T]`."""
    for statement in statements(tree):
        if isinstance(statement, nodes.Decorator):
            yield from statement.original_decorators
        elif isinstance(statement, nodes.ClassDef):
            yield from statement.removed_base_type_exprs


def _declares_alias(node: ast.AST) -> bool:
    if isinstance(node, ast.AnnAssign):
        return ast.unparse(node.annotation).endswith("TypeAlias")
    return type(node).__name__ == "TypeAlias"  # From Python 3.12.


def _binds(function: ast.AST, name: str) -> bool:
    for node in ast.walk(function):
        if isinstance(node, ast.alias):
            if (node.asname or node.name.partition(".")[0]) == name:
                return True
        elif isinstance(node, ast.Name):
            if node.id == name and isinstance(node.ctx, ast.Store):
                return True
        elif isinstance(node, ast.ClassDef) and node.name == name:
            return True
    return False
