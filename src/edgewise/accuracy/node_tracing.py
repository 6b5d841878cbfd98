"""The runtime oracle for JavaScript and TypeScript: runs a command in a copy whose functions report that they run.

Runners compile a project's files each in their own way. Marks in the source survive all of them.
"""

import json
import os
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Collection, Container, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from tree_sitter import Node

from edgewise.accuracy.trace import Function, Observation, Tally, Trace
from edgewise.accuracy.tracer import LOG_VARIABLE
from edgewise.accuracy.tracing import run_traced
from edgewise.errors import EdgewiseError
from edgewise.syntax.parsing import parse, text
from edgewise.workspace.source import Source, UnreadableError, digest, read_bytes

_GRAMMARS = {".ts": "typescript", ".mts": "typescript", ".cts": "typescript", ".tsx": "tsx"}
_GRAMMARS |= dict.fromkeys((".js", ".jsx", ".mjs", ".cjs"), "javascript")
_GENERATORS = ("generator_function", "generator_function_declaration")
_FUNCTIONS = ("function_declaration", "function_expression", "arrow_function", "method_definition", *_GENERATORS)
_NAME_FIELDS = ("name", "key", "property", "left")
_PROGRAMS = ("node", "npm", "npx", "pnpm", "yarn", "corepack")
_PACKAGES = "node_modules"
_LEFT_OUT = (".git", ".edgewise", ".venv", _PACKAGES)


class _Marked(NamedTuple):
    """A function that reports. `function` is None without a name. `calls` are the places of its calls, by name."""

    function: Function | None
    digest: str
    is_generator: bool
    calls: dict[str, list[tuple[int, int]]]


def starts_node(command: Sequence[str], paths: Collection[str]) -> bool:
    """Whether a command is to be traced as Node's. One that does not tell is so in a project without Python."""
    if not any(map(is_script, paths)):
        return False
    program = shutil.which(command[0]) or ""
    is_node = os.path.basename(command[0]) in _PROGRAMS or _PACKAGES in Path(program or command[0]).resolve().parts
    return is_node or not any(path.endswith(".py") for path in paths)


def is_script(path: str) -> bool:
    return os.path.splitext(path)[1] in _GRAMMARS and ".d." not in os.path.basename(path)


def trace_node(root: Path, command: Sequence[str], paths: Collection[str], tests: Container[str]) -> tuple[Trace, int]:
    """What ran of these files, and the command's exit code. `tests` are the files that the runner takes."""
    scripts = sorted(filter(is_script, paths))
    marked: list[_Marked] = []
    with tempfile.TemporaryDirectory(prefix="edgewise-trace-") as scratch:
        copy, log = Path(scratch).resolve() / root.name, Path(scratch, ".log")
        _copy_project(root, copy)
        for number, path in enumerate(scripts):
            _mark_file(copy, path, number if path in tests else None, marked)
        log.touch()
        preload = f"--require {json.dumps(str(Path(__file__).with_name('node_tracer.cjs')), ensure_ascii=False)}"
        variables = {"NODE_OPTIONS": f"{preload} {os.environ.get('NODE_OPTIONS', '')}", LOG_VARIABLE: str(log)}
        folder = copy / Path.cwd().relative_to(root) if Path.cwd().is_relative_to(root) else copy
        words = [str(copy) + word[len(str(root)) :] if word.startswith(f"{root}/") else word for word in command]
        code = run_traced(words, folder, variables | {"PWD": str(folder)})
        entries = {tuple(map(int, line.split())) for line in log.read_text().split("\n")[:-1]}
    tally = Tally()
    calls: set[Observation] = set()
    for number, above, test in entries:
        callee = marked[number]
        caller = marked[above] if above >= 0 and not callee.is_generator else None
        if callee.function:
            test_file = scripts[test] if test >= 0 else None
            tally.add(callee.function, callee.digest, caller.function if caller else None, test_file)
            calls.update(_observed(caller, callee.function, callee.digest) if caller else ())
    return [*sorted(calls, key=Observation.order), *tally.lines()], code


def _observed(caller: _Marked, target: Function, target_digest: str) -> Iterator[Observation]:
    """A frame tells only the calling function, so a call is placed if just one there has the name."""
    places = caller.calls.get(target.name, [])
    if caller.function and len(places) == 1:
        site = caller.function.path, *places[0], target.name, caller.digest
        yield Observation(*site, target.path, target.line, target.name, target_digest, True)


def _copy_project(root: Path, copy: Path) -> None:
    def left_out(folder: str, names: list[str]) -> list[str]:
        if _PACKAGES in names:
            installed.append(Path(folder, _PACKAGES))
        return [name for name in names if name in _LEFT_OUT]

    installed: list[Path] = []
    try:
        shutil.copytree(root, copy, symlinks=True, ignore=left_out)
        for folder in installed:
            _link_packages(folder, copy / folder.relative_to(root), root, copy)
        if above := next((each / _PACKAGES for each in root.parents if (each / _PACKAGES).is_dir()), None):
            _link_packages(above, copy.parent / _PACKAGES, root, copy)
    except OSError as error:
        raise EdgewiseError(f"cannot copy {root} for the run: {error}") from error


def _link_packages(installed: Path, links: Path, root: Path, copy: Path) -> None:
    """A package that is the project's own, as in a workspace, is the copy's. Caches are left behind."""
    links.mkdir()
    for entry in installed.iterdir():
        real = entry.resolve()
        if entry.name.startswith("@") and entry.is_dir():
            _link_packages(entry, links / entry.name, root, copy)
        elif real.is_relative_to(root) and _PACKAGES not in real.relative_to(root).parts and entry.is_symlink():
            (links / entry.name).symlink_to(copy / real.relative_to(root))
        elif entry.name == ".bin" or not entry.name.startswith("."):
            (links / entry.name).symlink_to(real)


def _mark_file(copy: Path, path: str, test: int | None, marked: list[_Marked]) -> None:
    """Rewrite a file of the copy, and add its functions to `marked`. `test` is its number, if it is a test file."""
    try:
        raw = read_bytes(copy / path)
        source = Source(path, raw)
    except UnreadableError:
        return
    grammar = _GRAMMARS[os.path.splitext(path)[1]]
    root, content = parse(grammar, source.data), digest(raw).hex()
    process = "globalThis.process?." if grammar == "javascript" else "(globalThis as any).process?."
    if test is None:
        opening, closing = f"{process}__edgewiseLoading?.(1);", f"\n;{process}__edgewiseLoading?.(-1);\n"
    else:
        opening, closing = f"{process}__edgewiseTest?.({test});", ""
    insertions = [(_after_directives(root, 0), 0, f";{opening}"), (len(source.data), 1, closing)]
    waiting: list[tuple[Node, _Marked | None]] = [(root, None)]
    while waiting:
        node, around = waiting.pop()
        body = node.child_by_field_name("body") if node.type in _FUNCTIONS and not node.has_error else None
        if body:
            report = f"{process}__edgewise?.({len(marked)}{'' if test is None else f', {test}'})"
            around = _Marked(_function(node, source), content, _is_generator(node), defaultdict(list))
            marked.append(around)
            if body.type == "statement_block":
                insertions.append((_after_directives(body, body.start_byte + 1), 0, f";{report};"))
            else:
                insertions += [(body.start_byte, 0, f"({report}, "), (body.end_byte, -1, ")")]
        elif around and (name := _called_name(node)):
            around.calls[text(name)].append(source.position(name.start_point))
        waiting += [(child, around) for child in node.named_children]
    parts, done = [], 0
    for offset, _, words in sorted(insertions):
        parts += [source.data[done:offset], words.encode()]
        done = offset
    (copy / path).write_bytes(b"".join(parts))


def _after_directives(block: Node, start: int) -> int:
    """`"use strict"` counts only before every other statement, and so does a comment that a compiler reads."""
    for node in block.named_children:
        is_directive = node.type == "expression_statement" and node.named_children[0].type == "string"
        if is_directive:
            start = node.end_byte
        elif node.type not in ("comment", "hash_bang_line"):
            return node.start_byte
    return start if block.parent else block.end_byte


def _function(node: Node, source: Source) -> Function | None:
    """A function is known by what it is assigned to, or else by its own name."""
    parent = node.parent
    is_assigned = parent and node in (parent.child_by_field_name("value"), parent.child_by_field_name("right"))
    name = _name_of(parent) if parent and is_assigned and parent.type != "binary_expression" else None
    name = name or node.child_by_field_name("name")
    return Function(text(name), source.path, *source.position(name.start_point)) if name else None


def _name_of(node: Node) -> Node | None:
    name = next(filter(None, map(node.child_by_field_name, _NAME_FIELDS)), None)
    return name.child_by_field_name("property") if name and name.type == "member_expression" else name


def _called_name(node: Node) -> Node | None:
    callee = node.child_by_field_name("function") if node.type == "call_expression" else None
    if callee and callee.type == "member_expression":
        return callee.child_by_field_name("property")
    return callee if callee and callee.type == "identifier" else None


def _is_generator(node: Node) -> bool:
    return node.type in _GENERATORS or any(child.type == "*" for child in node.children)
