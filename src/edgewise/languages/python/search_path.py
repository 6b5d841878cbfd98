"""The folders that a file puts on `sys.path`, where it spells them with literals and `__file__`."""

import ast
import posixpath
import warnings

from edgewise.languages.python.shapes import words

_UNCHANGED = words("abspath realpath normpath str fspath Path PurePath resolve absolute as_posix")
_ROOT = "/root"  # stands for the project's root, so that a path which leaves it can be told


def inserted_folders(path: str, data: bytes) -> list[str]:
    """From the project's root. A relative literal may start there, or in the file's own folder."""
    if b"sys.path" not in data and b"addsitedir" not in data:
        return []
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(data.decode())
    except (SyntaxError, ValueError, MemoryError):
        return []
    file = f"{_ROOT}/{path}"
    known = {"__file__": file}
    folders = []
    statements = (node for node in ast.walk(tree) if isinstance(node, ast.Assign | ast.AugAssign | ast.Expr))
    for statement in sorted(statements, key=lambda node: node.lineno):
        for inserted in filter(None, (_evaluated(node, known) for node in _inserted(statement))):
            folders += [
                posixpath.normpath(posixpath.join(start, inserted)) for start in (posixpath.dirname(file), _ROOT)
            ]
        if isinstance(statement, ast.Assign) and (value := _evaluated(statement.value, known)):
            known |= {target.id: value for target in statement.targets if isinstance(target, ast.Name)}
    inside = [folder for folder in folders if f"{folder}/".startswith(f"{_ROOT}/")]
    return list(dict.fromkeys(folder.removeprefix(_ROOT).lstrip("/") for folder in inside))


def _inserted(statement: ast.stmt) -> list[ast.expr]:
    match statement:
        case ast.Expr(ast.Call(ast.Attribute(ast.Attribute(attr="path"), "insert" | "append"), [*_, folder])):
            return [folder]
        case ast.Expr(ast.Call(ast.Attribute(ast.Attribute(attr="path"), "extend"), [ast.List(folders)])):
            return folders
        case ast.Expr(ast.Call(ast.Attribute(attr="addsitedir"), [folder])):
            return [folder]
        case ast.AugAssign(ast.Attribute(attr="path"), _, ast.List(folders)):
            return folders
        case ast.Assign([ast.Subscript(ast.Attribute(attr="path"))], ast.List(folders)):
            return folders
        case ast.Assign([ast.Attribute(attr="path")], ast.BinOp(ast.List(folders))):
            return folders
    return []


def _evaluated(node: ast.expr, known: dict[str, str]) -> str | None:
    match node:
        case ast.Constant(str(value)):
            return value
        case ast.Name(name):
            return known.get(name)
        case ast.Attribute(attr="pardir"):
            return ".."
        case ast.Attribute(path, "parent"):
            return _above(_evaluated(path, known), 1)
        case ast.Subscript(ast.Attribute(path, "parents"), ast.Constant(int(number))) if number < 32:
            return _above(_evaluated(path, known), number + 1)
        case ast.BinOp(left, ast.Div() | ast.Add() as operator, right):
            start, end = _evaluated(left, known), _evaluated(right, known)
            if start is None or end is None:
                return None
            return start + end if isinstance(operator, ast.Add) else posixpath.join(start, end)
        case ast.Call(ast.Attribute(holder, "resolve" | "absolute" | "as_posix" | "joinpath"), arguments):
            return _joined([holder, *arguments], known)
        case ast.Call(ast.Attribute(attr=function) | ast.Name(function), arguments) if arguments:
            if function == "dirname":
                return _above(_evaluated(arguments[0], known), 1)
            return _joined(arguments, known) if function == "join" or function in _UNCHANGED else None
    return None


def _joined(nodes: list[ast.expr], known: dict[str, str]) -> str | None:
    pieces = [piece for node in nodes if (piece := _evaluated(node, known)) is not None]
    return posixpath.join(*pieces) if len(pieces) == len(nodes) else None


def _above(path: str | None, levels: int) -> str | None:
    return None if path is None else posixpath.normpath(path + "/.." * levels)
