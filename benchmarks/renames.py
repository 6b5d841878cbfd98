"""Seeds renames of fields and props, and compares the breaks of `impact --diff` with the errors of mypy or tsc.

    python benchmarks/renames.py [--seed N] [--changes N] [--layer 1|2] [CORPUS ...]

The fields are drawn from the syntax tree alone, among those whose name is written at least three times, and renamed
together as one diff: in TypeScript where they are declared, and in Python also on `self` within their class. Up to half
are props. An error counts if it is new and its message has an old or a new name. It is found if a break that is shown
by default lies on its line, or on the next line that has the name. A break is false if it belongs to no new error.

Comments that silence the checker are taken out first. tsc reports only one fault of a literal, so a break is also held
against the errors that its own field's rename gives alone.
"""

import argparse
import ast
import json
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from corpora import Corpus, command, corpora

import edgewise
from edgewise.syntax.parsing import parse, text

SUFFIX = "Renamed"
MOST_LINES_BELOW = 25
_TSC_ERROR = re.compile(r"^(\S+)\((\d+),\d+\): error TS\d+: (.*(?:\n .*)*)", re.MULTILINE)
_TSCONFIG = {
    "strict": True,
    "baseUrl": "src",
    "esModuleInterop": True,
    "jsx": "react-jsx",
    "moduleResolution": "bundler",
    "module": "esnext",
    "target": "es2020",
}
_INSTALL = ["npm", "install", "--ignore-scripts", "--no-package-lock", "--legacy-peer-deps", "typescript@5.6.3"]
_REACT = ["@types/react@18.3.12", "@types/react-dom@18.3.1"]


def _react_project(package: str, version: str, *needs: str) -> Corpus:
    files = {"package.json": "{}", "tsconfig.json": json.dumps({"compilerOptions": _TSCONFIG, "include": ["src"]})}
    prepare = [[*_INSTALL, *_REACT, *needs]]
    return Corpus(
        package,
        "typescript",
        "report",
        "npm",
        package,
        version,
        keep=["src"],
        drop=["**/*.test.*"],
        files=files,
        prepare=prepare,
    )


REACT_PROJECTS = [
    _react_project("react-arborist", "3.4.0", "react-dnd@14.0.5", "redux@5.0.1", "@types/react-window@1.8.8"),
    _react_project("react-day-picker", "8.10.1", "date-fns@3.6.0"),
]


class Field(NamedTuple):
    """`ends` are the line and the byte column at which each place of the name ends."""

    file: Path
    name: str
    ends: list[tuple[int, int]]
    is_prop: bool = False


def python_fields(file):
    for owner in (node for node in ast.parse(file.read_bytes()).body if isinstance(node, ast.ClassDef)):
        declared = [node.target for node in owner.body if isinstance(node, ast.AnnAssign)]
        declared += [target for node in owner.body if isinstance(node, ast.Assign) for target in node.targets]
        declared = [node for node in declared if isinstance(node, ast.Name)]
        attributes = (node for node in ast.walk(owner) if isinstance(node, ast.Attribute))
        on_self = [node for node in attributes if getattr(node.value, "id", "") == "self"]
        names = {node.id for node in declared} | {node.attr for node in on_self if isinstance(node.ctx, ast.Store)}
        for name in sorted(names - {getattr(node, "name", "") for node in owner.body}):
            places = [node for node in declared if node.id == name] + [node for node in on_self if node.attr == name]
            if not name.startswith("_"):
                yield Field(file, name, [(node.end_lineno, node.end_col_offset) for node in places])


def typescript_fields(file):
    waiting = [(parse("tsx" if file.suffix == ".tsx" else "typescript", file.read_bytes()), "")]
    while waiting:
        node, owner = waiting.pop()
        name = node.child_by_field_name("name")
        if node.type in ("interface_declaration", "type_alias_declaration", "class_declaration"):
            owner = text(name)
        elif node.type in ("property_signature", "public_field_definition"):
            if owner and name.type == "property_identifier":
                yield Field(file, text(name), [(name.end_point[0] + 1, name.end_point[1])], "Props" in owner)
            continue
        if node.type not in ("method_definition", "function_type", "method_signature"):
            waiting += [(child, owner) for child in node.named_children]


def drawn_fields(root, is_python, count, chance):
    files = sorted(root.rglob("*.py") if is_python else (root / "src").rglob("*.ts*"))
    written = Counter(word for file in files for word in re.findall(r"\w+", file.read_text()))
    fields = [field for file in files for field in (python_fields if is_python else typescript_fields)(file)]
    chance.shuffle(fields)
    distinct = list({field.name: field for field in fields if written[field.name] >= 3}.values())
    props = [field for field in distinct if field.is_prop][: count // 2]
    return props + [field for field in distinct if not field.is_prop][: count - len(props)]


def rename(root, fields):
    """These fields alone, starting from the commit."""
    command("git", "checkout", ".", folder=root)
    for file, (line, column) in sorted(((field.file, end) for field in fields for end in field.ends), reverse=True):
        lines = file.read_bytes().split(b"\n")
        lines[line - 1] = lines[line - 1][:column] + SUFFIX.encode() + lines[line - 1][column:]
        file.write_bytes(b"\n".join(lines))


def unsilence(root):
    for file in [*root.rglob("*.py"), *(root / "src").rglob("*.ts*")]:
        file.write_bytes(re.sub(rb"@ts-ignore|@ts-expect-error|(?<=# )type: ignore", b"", file.read_bytes()))


def mypy_errors(root):
    options = ["--check-untyped-defs", "--ignore-missing-imports", "--explicit-package-bases", "--config-file="]
    found = set()
    # mypy is silent about the code for another platform than the one it is given.
    for platform in ("linux", "win32"):
        own = ["--platform", platform, "--cache-dir", root.parent / platform, "--output=json"]
        done = subprocess.run([sys.executable, "-m", "mypy", *options, *own, "."], cwd=root, capture_output=True)
        errors = (each for each in map(json.loads, filter(None, done.stdout.split(b"\n"))))
        found |= {(each["file"], each["line"], each["message"]) for each in errors if each["severity"] == "error"}
    return found


def tsc_errors(root):
    words = ["node", "node_modules/typescript/bin/tsc", "--noEmit", "--skipLibCheck", "--noErrorTruncation"]
    output = subprocess.run(words, cwd=root, capture_output=True, text=True).stdout
    return {(path, int(line), message) for path, line, message in _TSC_ERROR.findall(output)}


def places_of(root, error, names):
    """An error's line, and for each name of which it complains the next line that has it."""
    path, line, _ = error
    below = (root / path).read_text().split("\n")[line - 1 : line + MOST_LINES_BELOW]
    places = {(path, line)}
    for name in names:
        having = [line + step for step, each in enumerate(below) if re.search(rf"\b{name}\b", each)]
        places.update((path, number) for number in having[:1])
    return places


def measure(corpus, count, seed, layer):
    is_python = corpus.language == "python"
    check = mypy_errors if is_python else tsc_errors
    with tempfile.TemporaryDirectory() as scratch:
        left_out = shutil.ignore_patterns(".edgewise", "node_modules")
        root = Path(shutil.copytree(corpus.root(), Path(scratch, "project"), ignore=left_out))
        if not is_python:
            (root / "node_modules").symlink_to(corpus.root() / "node_modules")
        unsilence(root)
        for words in (["init"], ["add", "."], ["-c", "user.name=-", "-c", "user.email=-", "commit", "-m", "Start"]):
            command("git", *words, folder=root)
        earlier = check(root)
        fields = drawn_fields(root, is_python, count, random.Random(seed))
        quoted = re.compile(rf"""["']({"|".join(field.name for field in fields)})(?:{SUFFIX})?["']""")

        def new_errors():
            new = [e for e in check(root) if (*e[:2], e[2].replace(SUFFIX, "")) not in earlier]
            return {error: places_of(root, error, quoted.findall(error[2])) for error in new}

        rename(root, fields)
        places = new_errors()
        with edgewise.open(root) as graph:
            summary = graph.resolve() if layer == 2 else graph.index()
            if not summary.complete:
                raise SystemExit("\n".join(summary.warnings))
            breaks = {(each.path, each.line): each for each in graph.impact(diff="HEAD").breaks}
        false = breaks.keys() - set().union(*places.values())
        for field in [] if is_python else fields:
            if any(breaks[place].target.endswith(f".{field.name}") for place in false):
                rename(root, [field])
                false -= set().union(*new_errors().values())
    errors = sorted(error for error in places if quoted.search(error[2]))
    missed = [error for error in errors if places[error].isdisjoint(breaks)]
    print(f"{corpus.name} {corpus.version}, seed {seed}, layer {layer}: {', '.join(field.name for field in fields)}")
    print(f"found {len(errors) - len(missed)} of {len(errors)}; {len(false)} of {len(breaks)} breaks false")
    for path, line, message in missed:
        print(f"  missed {path}:{line} {' '.join(message.split())[:80]} ... {' '.join(message.split())[-80:]}")
    for each in map(breaks.get, sorted(false)):
        print(f"  false {each.path}:{each.line} ({each.confidence}) {each.reason}: {each.text}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", nargs="*", default=["rich", "react-arborist"])
    parser.add_argument("--changes", type=int, default=20)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--layer", type=int, choices=(1, 2), default=2)
    options = parser.parse_args()
    react = {each.name: each for each in REACT_PROJECTS}
    for name in options.corpus:
        measure(react.get(name) or corpora(name)[0], options.changes, options.seed, options.layer)


if __name__ == "__main__":
    main()
