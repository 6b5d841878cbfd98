"""Python's oracle: mypy's build API, in a process of its own.

mypy sees a copy of the sources and nothing else, so the project's mypy settings and plugins are never loaded. With
`trust`, the packages installed in the project's `.venv` give their types too.
"""

import ast
import importlib.metadata
import json
import re
import subprocess
import sys
import tempfile
import warnings
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import msgspec

from edgewise.accuracy.oracles.base import Truth
from edgewise.errors import EdgewiseError
from edgewise.workspace.files import folders_above, nearest_folder
from edgewise.workspace.source import UnreadableError, read_source

_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")
_SOURCE_FOLDERS = ("src", "lib", "python")


def judge(root: Path, paths: Sequence[str], trust: bool) -> Truth:
    try:
        version = importlib.metadata.version("mypy")
    except importlib.metadata.PackageNotFoundError:
        raise EdgewiseError("Python's oracle needs mypy; install it with `pip install mypy`") from None
    interpreter = root / ".venv" / "bin" / "python"
    with tempfile.TemporaryDirectory(prefix="edgewise-mypy-") as scratch:
        is_package = "__init__.py" in paths
        copy = Path(scratch, "sources", re.sub(r"\W", "_", root.name)).resolve()
        copied, unreadable = _copy(root, paths, copy)
        task = {
            "oracle": f"mypy {version}",
            "root": str(copy),
            "projects": [_project(copy, copy.parent, copied)] if is_package else _projects(root, copy, copied),
            "unreadable": unreadable,
            "interpreter": str(interpreter) if trust and interpreter.exists() else None,
        }
        command = [sys.executable, "-P", "-m", f"{__package__}.python_driver"]
        done = subprocess.run(command, input=json.dumps(task).encode(), capture_output=True, cwd=scratch)
    if done.returncode:
        last = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise EdgewiseError(f"mypy {version} failed: {last or f'it exited with code {done.returncode}'}")
    return msgspec.json.decode(done.stdout, type=Truth)


def _copy(root: Path, paths: Sequence[str], copy: Path) -> tuple[list[str], list[str]]:
    """The paths that were copied, as UTF-8, and those among them that are left empty, as Python cannot parse them."""
    known, unreadable = set(paths), []
    # A target is placed at its implementation, which a stub beside it would hide.
    copied = [path for path in paths if not (path.endswith(".pyi") and path[:-1] in known)]
    for path in copied:
        try:
            text = read_source(root, path).data.decode()
            with warnings.catch_warnings(action="ignore"):
                ast.parse(text)
        except (UnreadableError, SyntaxError, ValueError, RecursionError, MemoryError):
            text = ""
            unreadable.append(path)
        (copy / path).parent.mkdir(parents=True, exist_ok=True)
        (copy / path).write_text(re.sub(r"\A(.*\n)??([ \t\f]*#.*?)coding(?=[:=])", r"\1\2CODING", text), "utf-8")
    return copied, unreadable


def _projects(root: Path, copy: Path, paths: list[str]) -> list[dict[str, object]]:
    folders = {
        folder for path in paths for folder in folders_above(path) if not (copy / folder / "__init__.py").exists()
    }
    tops = {folder for folder in folders if any((root / folder / name).is_file() for name in _PROJECT_FILES)}
    own = defaultdict(list)
    for path in paths:
        own[nearest_folder(path, tops) or ""].append(path)
    return [_project(copy, copy / folder, its_paths) for folder, its_paths in sorted(own.items())]


def _project(copy: Path, folder: Path, paths: list[str]) -> dict[str, object]:
    """One build: where its imports start, and each file's module name."""
    inner = [folder / name for name in _SOURCE_FOLDERS if (folder / name).is_dir()]
    roots = [*(each for each in inner if not (each / "__init__.py").exists()), folder]
    modules: dict[str, str] = {}
    for path in sorted(paths, key=lambda path: not (copy / path).is_relative_to(roots[0])):
        base = next(each for each in roots if (copy / path).is_relative_to(each))
        parts = (copy / path).relative_to(base).with_suffix("").parts
        name = ".".join(part.replace(".", "-") for part in parts).removesuffix(".__init__")
        while name in modules:
            name += "-"
        modules[name] = path
    return {"roots": list(map(str, roots)), "modules": modules}
