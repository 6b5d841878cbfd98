"""Sets gopls up for each module or workspace as it is found, changing no file."""

import json
import os
import re
import shutil
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from edgewise.errors import EdgewiseError
from edgewise.languages.base import ServerContext, ServerWorkspace
from edgewise.languages.go.layout import Layout, directives
from edgewise.languages.go.names import folder_of, is_standard, likely_name
from edgewise.lsp.servers import search_path
from edgewise.workspace.files import ProjectFiles, folders_above

_GO_LINE = re.compile(r"^([ \t]*go[ \t]+)(\d+(?:\.\d+)*)\S*", re.MULTILINE)
_PACKAGE = re.compile(r"^package[ \t]+(\w+)", re.MULTILINE)
_IMPORT = re.compile(r'^(?:import)?[ \t]+(?:[\w.]+[ \t]+)?"([\w./~-]+)"', re.MULTILINE)


def workspaces(layout: Layout, context: ServerContext) -> list[ServerWorkspace]:
    """One for each `go.work`, each module outside any, and the files outside any module."""
    files, root = context.files, context.files.root
    go, version = _toolchain(context)
    groups: dict[tuple[str, str], list[str]] = {}
    for path in files.sources:
        home = layout.module_of(path)
        if home is not None and layout.modules[home].path == "std":
            # gopls would answer with the installed standard library, and call the project's own packages external.
            continue
        workspace = None if home is None else layout.modules[home].workspace
        key = ("go.work", workspace) if workspace is not None else ("", "") if home is None else ("go.mod", home)
        groups.setdefault(key, []).append(path)
    lowered = {} if context.trust else _lowered(files, version)
    found = []
    for (manifest, folder), paths in groups.items():
        overlays, hint = dict(lowered), ""
        if not manifest and not any((above / "go.mod").is_file() for above in root.parents):
            overlays[root / "go.mod"] = f"module {_module_path(files, paths)}\n\ngo {version}\n"
            hint = "there is no go.mod, so the project's import path was guessed; `go mod init` makes one"
        elif lowered:
            hint = f"the project wants a newer Go than {version}, which is {go}"
        work = "" if context.trust and not manifest else "off"
        if manifest == "go.work":
            work = str(root / folder / manifest if context.trust else _copy_workspace(context, folder, version))
        # `own` is None, which leaves a variable as the user has it.
        variables = {"go_folder": str(go.parent), "work": work, "own": None}
        found.append(ServerWorkspace(root / folder, paths, variables, overlays, hint))
    return found


def _toolchain(context: ServerContext) -> tuple[Path, str]:
    """The `go` beside the server or on PATH, and its version."""
    folders = [str(context.program.parent), *search_path(context.files.root)]
    go = shutil.which("go", path=os.pathsep.join(folders))
    if go is None:
        raise EdgewiseError("it needs the go command, which is not on PATH; `edgewise servers install go` brings one")
    environment = {**os.environ, "GOTOOLCHAIN": "local", "GOROOT": ""}
    try:
        said = subprocess.run(
            [go, "version"], cwd=context.scratch, env=environment, capture_output=True, errors="replace", timeout=60
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise EdgewiseError(f"{go} does not run: {error}") from error
    if not (version := re.search(r"go(\d+(?:\.\d+)+)", said.stdout)):
        raise EdgewiseError(f"{go} does not tell its version: {said.stderr.strip()[:200]}")
    return Path(go), version[1]


def _lowered(files: ProjectFiles, version: str) -> dict[Path, str]:
    """The manifests that want a newer Go, asking for this one instead: the go command would refuse them whole."""
    overlays = {}
    for path in files.named("go.mod"):
        text = files.text(path) or ""
        if (wanted := _GO_LINE.search(text)) and _numbers(wanted[2]) > _numbers(version):
            overlays[files.root / path] = _GO_LINE.sub(rf"\g<1>{version}", text)
    return overlays


def _copy_workspace(context: ServerContext, folder: str, version: str) -> Path:
    """A `go.work` outside the project, since the go command writes `go.work.sum` beside it."""
    files, lines = context.files, [f"go {version}"]
    for verb, words in directives(files.text(os.path.join(folder, "go.work")) or ""):
        if verb in ("use", "replace"):
            place = files.root / folder / words[-1]
            is_folder = verb == "use" or words[-1].startswith((".", "/"))
            last = json.dumps(os.path.normpath(place), ensure_ascii=False) if is_folder else words[-1]
            # One module that is not checked out would fail them all.
            if verb == "replace" or os.path.isfile(place / "go.mod"):
                lines.append(" ".join([verb, *words[:-1], last]))
    copy = Path(tempfile.mkdtemp(dir=context.scratch), "go.work")
    copy.write_text("\n".join(lines) + "\n")
    copy.with_name("go.work.sum").write_text(files.text(os.path.join(folder, "go.work.sum")) or "")
    return copy


def _numbers(version: str) -> list[int]:
    return [int(number[:9]) for number in version.split(".")]


def _module_path(files: ProjectFiles, paths: list[str]) -> str:
    """The prefix under which most of the project's folders are imported."""
    folders = {folder_of(path) for path in paths}
    imported = {name for path in paths for name in _IMPORT.findall(files.text(path) or "") if not is_standard(name)}
    votes = Counter(
        prefix
        for name in sorted(imported)
        for prefix in folders_above(name)
        if prefix and name[len(prefix) + 1 :] in folders and not prefix.startswith(".")
    )
    at_root = {name for path in paths if "/" not in path for name in _PACKAGE.findall(files.text(path) or "")}
    votes.update(name for name in sorted(imported) if likely_name(name) in at_root and not name.startswith("."))
    return max(votes, key=lambda prefix: votes[prefix], default="project")
