"""Seeds signature changes in typed Python projects, and compares the breaks of `impact --diff` with mypy's errors.

    python benchmarks/impact.py [--seed N] [--changes N] [--layer 1|2] [CORPUS ...]

The changes are drawn from the syntax tree alone, among the functions whose name is called at least twice, and are
made together as one diff. A call error is one that mypy reports after the changes and not before. It is found if a
break that is shown by default lies at that call, and such a break is false if mypy has no error there. Cached
functions are left alone, since mypy checks no call of them.
"""

import argparse
import ast
import copy
import json
import random
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from corpora import command, corpora

import edgewise

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
CALL_ERRORS = ("Too many", "Too few", "Missing positional", "Missing named", "Unexpected keyword", "multiple values")


def add_required(arguments, first):
    arguments.args.insert(len(arguments.args) - min(len(arguments.defaults), len(arguments.args)), ast.arg("seeded"))
    return len(arguments.defaults) <= len(arguments.args) - 1


def add_required_keyword(arguments, first):
    arguments.kwonlyargs.append(ast.arg("seeded"))
    arguments.kw_defaults.append(None)
    return True


def remove_last(arguments, first):
    if len(arguments.args) <= first:
        return False
    arguments.args.pop()
    arguments.defaults = arguments.defaults[:-1]
    return True


def rename_keyword(arguments, first):
    optional = arguments.kwonlyargs or (arguments.args[-len(arguments.defaults) :] if arguments.defaults else [])
    for parameter in optional[:1]:
        parameter.arg += "_renamed"
    return bool(optional)


def remove_default(arguments, first):
    return bool(arguments.defaults and arguments.defaults.pop(0))


def make_keyword_only(arguments, first):
    if len(arguments.args) <= first or arguments.vararg:
        return False
    arguments.kwonlyargs.insert(0, arguments.args.pop())
    arguments.kw_defaults.insert(0, arguments.defaults.pop() if arguments.defaults else None)
    return True


CHANGES = (add_required, remove_last, rename_keyword, remove_default, make_keyword_only, add_required_keyword)


def callee(call):
    return getattr(call.func, "attr", None) or getattr(call.func, "id", None)


def seed_changes(root, count, chance):
    """Edit the files, keeping each line's number. Returns what was done."""
    trees = {file: ast.parse(file.read_bytes()) for file in sorted(root.rglob("*.py"))}
    called = Counter(callee(node) for tree in trees.values() for node in ast.walk(tree) if isinstance(node, ast.Call))
    candidates = [
        (file, node, owner)
        for file, tree in trees.items()
        for owner in (tree, *(node for node in tree.body if isinstance(node, ast.ClassDef)))
        for node in owner.body
        if isinstance(node, FUNCTIONS)
        and called[owner.name if node.name == "__init__" and owner is not tree else node.name] >= 2
        and sum(getattr(other, "name", None) == node.name for other in owner.body) == 1
        and node.body[0].lineno > node.lineno
        and not any("cache" in ast.unparse(decorator) for decorator in node.decorator_list)
    ]
    chance.shuffle(candidates)
    done = []
    for file, node, owner in candidates:
        change, head = CHANGES[len(done) % len(CHANGES)], copy.deepcopy(node)
        is_static = any(getattr(decorator, "id", "") == "staticmethod" for decorator in node.decorator_list)
        if not change(head.args, first=int(isinstance(owner, ast.ClassDef) and not is_static)):
            continue
        head.body, head.decorator_list = [ast.Pass()], []
        lines = file.read_text().split("\n")
        end = min(each.lineno for each in (node.body[0], *getattr(node.body[0], "decorator_list", ()))) - 1
        lines[node.lineno - 1 : end] = [" " * node.col_offset + ast.unparse(head).partition("\n")[0]]
        lines[node.lineno : node.lineno] = [""] * (end - node.lineno)
        file.write_text("\n".join(lines))
        done.append(f"{change.__name__}: {file.relative_to(root)}:{node.lineno} {node.name}")
        if len(done) == count:
            return done
    raise SystemExit(f"only {len(done)} functions can be changed")


def mypy_errors(root, cache):
    """The places of the errors about calls' arguments, and of those about overrides."""
    options = ["--check-untyped-defs", "--ignore-missing-imports", "--explicit-package-bases", "--config-file="]
    line = [sys.executable, "-m", "mypy", *options, "--output=json", "."]
    output = ""
    # mypy is silent about the code for another platform than the one it is given.
    for platform in ("linux", "win32"):
        own = ["--platform", platform, "--cache-dir", cache / platform]
        done = subprocess.run([*line, *own], cwd=root, capture_output=True, text=True)
        if done.returncode > 1:
            raise SystemExit(done.stdout + done.stderr)
        output += done.stdout
    calls, overrides = set(), set()
    for error in map(json.loads, filter(None, output.split("\n"))):
        if error["severity"] != "error":
            continue
        if error["code"] == "override":
            overrides.add((error["file"], error["line"]))
        elif error["code"] == "call-arg" or (
            error["code"] == "misc" and any(w in error["message"] for w in CALL_ERRORS)
        ):
            calls.add(site_of(root, error))
    return calls, overrides


def site_of(root, error):
    """The line of the callee's name, for an error that mypy places at the call's start or at an argument."""
    place = error["line"], error["column"]
    calls = [node for node in ast.walk(ast.parse((root / error["file"]).read_bytes())) if isinstance(node, ast.Call)]
    around = [c for c in calls if (c.lineno, c.col_offset) <= place < (c.end_lineno, c.end_col_offset)]
    named = [call for call in around if f'"{callee(call)}"' in error["message"]] or around
    return error["file"], named[-1].func.end_lineno if named else error["line"]


def measure(corpus, count, seed, layer):
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(
            shutil.copytree(corpus.root(), Path(scratch, "project"), ignore=shutil.ignore_patterns(".edgewise"))
        )
        for words in (["init"], ["add", "."], ["-c", "user.name=-", "-c", "user.email=-", "commit", "-m", "Start"]):
            command("git", *words, folder=root)
        old_calls, old_overrides = mypy_errors(root, Path(scratch, "mypy"))
        changes = seed_changes(root, count, random.Random(seed))
        calls, overrides = mypy_errors(root, Path(scratch, "mypy"))
        with edgewise.open(root) as graph:
            summary = graph.resolve() if layer == 2 else graph.index()
            if not summary.complete:
                raise SystemExit("\n".join(summary.warnings))
            impact = graph.impact(diff="HEAD")
    print(f"{corpus.name} {corpus.version}, {len(changes)} changes, seed {seed}, layer {layer}")
    for change in changes:
        print(f"  {change}")
    for kind, errors in (("call", calls - old_calls), ("overrides", overrides - old_overrides)):
        breaks = {(b.path, b.line): b for b in impact.breaks if (b.kind == "overrides") == (kind == "overrides")}
        missed, false = sorted(errors - breaks.keys()), sorted(breaks.keys() - errors)
        print(f"{kind}: found {len(errors) - len(missed)} of {len(errors)}; {len(false)} of {len(breaks)} breaks false")
        for path, line in missed:
            print(f"  missed {path}:{line}")
        for each in map(breaks.get, false):
            print(f"  false {each.path}:{each.line} ({each.confidence}) {each.reason}: {each.text}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", nargs="*", default=["rich"])
    parser.add_argument("--changes", type=int, default=20)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--layer", type=int, choices=(1, 2), default=2)
    options = parser.parse_args()
    for corpus in corpora(*options.corpus):
        measure(corpus, options.changes, options.seed, options.layer)


if __name__ == "__main__":
    main()
