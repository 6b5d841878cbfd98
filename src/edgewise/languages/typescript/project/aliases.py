"""The aliases that Vite, webpack, Babel and Jest are given, as far as they are written as literals. Nothing is run."""

import posixpath
import re
from collections.abc import Iterator

from tree_sitter import Node

from edgewise.languages.typescript.reading.nodes import arguments_of, name_of, parts, unwrapped, value_under
from edgewise.syntax.parsing import parse, text
from edgewise.workspace.files import ProjectFiles, join

Patterns = dict[str, list[str]]
"""Specifiers, with at most one `*`, and the paths from the root that each stands for."""

CONFIG_NAME = re.compile(
    r"(?:vite|vitest|jest|babel|vue|nuxt|svelte|astro|next|craco|rollup|rspack|rsbuild)[\w.-]*\.config\.[\w.]+"
    r"|webpack[\w.-]*\.[cm]?[jt]s|\.babelrc[\w.]*|package\.json"
)

_MENTIONS = re.compile(r"alias|moduleNameMapper|modulePaths|moduleDirectories|modules\b|module-resolver")
_ROOT_LISTS = ("modules", "modulePaths", "moduleDirectories", "root")
_OWN_FOLDER = ("__dirname", "import.meta.dirname")
_SIMPLE_EXPRESSION = re.compile(r"\^?((?:[\w@~#/-]|\\[/.$@~-])+)(/?\((?:/?\.[*+]|\\?/\.[*+]|\?:/\.\*)\)\??)?(\$?)")
_DEEPEST = 8


def read_aliases(files: ProjectFiles, path: str, home: str) -> Patterns:
    """`home` is the folder of the package, from which the tool is run."""
    written = files.text(path) or ""
    if not _MENTIONS.search(written):
        return {}
    is_json = path.endswith((".json", ".babelrc"))
    root = parse("tsx", (f"({written})" if is_json else written).encode())
    return _Reader(root, posixpath.dirname(path), home).aliases()


class _Reader:
    def __init__(self, root: Node, folder: str, home: str) -> None:
        self._folder, self._home = folder, home
        self._nodes = list(_descendants(root))
        declarators = (node for node in self._nodes if node.type == "variable_declarator")
        self._constants = {text(node.children[0]): node.child_by_field_name("value") for node in declarators}

    def aliases(self) -> Patterns:
        found: Patterns = {}
        for node in self._nodes:
            key, value = self._entry(node)
            if value is None:
                continue
            if key in ("alias", "moduleNameMapper"):
                for name, target in self._pairs(value, _DEEPEST):
                    self._add(found, name, target, is_expression=key == "moduleNameMapper")
            elif key in _ROOT_LISTS and value.type == "array" and (key != "modules" or _is_under(node, "resolve")):
                roots = (self._path(each, _DEEPEST) for each in parts(value))
                found.setdefault("*", []).extend(
                    posixpath.join(each, "*") for each in roots if each is not None and "node_modules" not in each
                )
        return {pattern: paths for pattern, paths in found.items() if paths}

    def _entry(self, node: Node) -> tuple[str, Node | None]:
        """The name and the value of `name: value`, of `{name}`, and of `a.name = value`."""
        if node.type == "pair":
            return name_of(node.children[0]), self._value(node.child_by_field_name("value"))
        if node.type == "shorthand_property_identifier":
            return text(node), self._value(node)
        if node.type == "assignment_expression":
            return text(node.children[0]).rpartition(".")[2], self._value(node.child_by_field_name("right"))
        return "", None

    def _value(self, node: Node | None) -> Node | None:
        if node and node.type in ("identifier", "shorthand_property_identifier"):
            node = self._constants.get(text(node)) or node
        return node and unwrapped(node)

    def _pairs(self, listed: Node | None, depth: int) -> Iterator[tuple[Node, Node]]:
        for part in parts(listed) if listed and depth and listed.type in ("object", "array") else ():
            if part.type == "spread_element":
                yield from self._pairs(self._value(parts(part)[0]), depth - 1)
            elif part.type == "pair" and (value := part.child_by_field_name("value")):
                yield part.children[0], value
            elif part.type == "object":
                find, replacement = value_under(part, "find"), value_under(part, "replacement")
                if find and replacement:
                    yield find, replacement

    def _add(self, found: Patterns, name: Node, target: Node, *, is_expression: bool) -> None:
        values = parts(target) if target.type == "array" else [target]
        paths = [path for value in values if (path := self._path(value, _DEEPEST)) is not None]
        key = text(name.child_by_field_name("pattern")) if name.type == "regex" else name_of(name).replace("\\\\", "\\")
        if not (is_expression or name.type == "regex" or key.startswith("^")):
            # In webpack, a `$` at the end asks for the exact name.
            stem = key.removesuffix("$").removesuffix("/*").rstrip("/")
            paths = [path.removesuffix("/*") for path in paths]
            found.setdefault(stem, paths)
            if not key.endswith("$"):
                found.setdefault(f"{stem}/*", [posixpath.join(path, "*") for path in paths])
        elif match := _SIMPLE_EXPRESSION.fullmatch(key):
            self._add_expression(found, match, paths)

    def _add_expression(self, found: Patterns, match: re.Match[str], paths: list[str]) -> None:
        """A regular expression that is a prefix, with at most one group for the rest."""
        prefix, group, is_anchored = match[1].replace("\\", ""), match[2], match[3]
        if group:
            targets = [re.sub(r"/?[$\\]1", "/*", path).lstrip("/") for path in paths]
            found.setdefault(f"{prefix}/*" if "/" in group else f"{prefix}*", targets)
        elif is_anchored or not prefix.endswith("/"):
            found.setdefault(prefix, paths)
        else:
            found.setdefault(f"{prefix}*", [posixpath.join(path, "*") for path in paths])

    def _path(self, node: Node, depth: int) -> str | None:
        """The path from the root that an expression spells, if it lies in the project."""
        spelled = self._spelled(node, depth)
        if spelled is None:
            return None
        spelled = spelled.replace("<rootDir>", f"\0{self._folder}/")
        if spelled.startswith("\0"):
            return join("", "./" + spelled[1:])
        return join(self._home, "./" + spelled)

    def _spelled(self, given: Node, depth: int) -> str | None:
        """A string's value. One that starts with NUL is a path from the root, and any other is from the package."""
        if text(given) in _OWN_FOLDER:
            return f"\0{self._folder}"
        node = self._value(given)
        if node is None or not depth:
            return None
        if node.type == "string":
            return name_of(node).replace("\\\\", "\\")
        if node.type == "string_fragment":
            return text(node)
        if node.type in ("template_string", "template_substitution", "binary_expression"):
            pieces = [self._spelled(part, depth - 1) for part in parts(node)]
            return None if None in pieces else "".join(filter(None, pieces))
        if node.type == "member_expression" and text(node).endswith(".pathname"):
            return self._spelled(node.children[0], depth - 1)
        return self._called(node, depth - 1) if node.type in ("call_expression", "new_expression") else None

    def _called(self, call: Node, depth: int) -> str | None:
        """`path.resolve`, `new URL` and their like. A helper of the file's own is taken to start at the package."""
        name = text(call.child_by_field_name("function") or call.child_by_field_name("constructor")).rpartition(".")[2]
        arguments = arguments_of(call)
        if name == "cwd":
            return f"\0{self._home}"
        if name == "dirname" and arguments and re.search(r"import\.meta\.url|__filename", text(arguments[0])):
            return f"\0{self._folder}"
        if name == "URL" and len(arguments) == 2:
            relative = self._spelled(arguments[0], depth)
            return None if relative is None else f"\0{self._folder}/{relative}"
        pieces = [self._spelled(argument, depth) for argument in arguments]
        if not pieces or None in pieces or (name == "resolve" and text(call).startswith("require.")):
            return None
        return "/".join(filter(None, pieces))


def _descendants(root: Node) -> Iterator[Node]:
    waiting = [root]
    while waiting:
        node = waiting.pop()
        yield node
        waiting += reversed(node.named_children)


def _is_under(pair: Node, key: str) -> bool:
    outer = pair.parent and pair.parent.parent
    return outer is not None and outer.type == "pair" and name_of(outer.children[0]) == key
