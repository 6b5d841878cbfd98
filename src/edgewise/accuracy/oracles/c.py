"""Truth for C and C++ from libclang, which parses each source file and then each header that none includes."""

import glob
import importlib.metadata
import importlib.util
from collections.abc import Sequence
from pathlib import Path

from edgewise.accuracy.oracles.base import Truth
from edgewise.errors import EdgewiseError
from edgewise.lsp.servers import known_servers
from edgewise.workspace.compilation import SOURCE_ENDINGS, Compilation
from edgewise.workspace.files import ProjectFiles, folders_above


def judge(root: Path, paths: Sequence[str], trust: bool) -> Truth:
    if importlib.util.find_spec("clang") is None:
        raise EdgewiseError("the oracle for C and C++ needs libclang; install it with `pip install libclang`")
    from edgewise.accuracy.oracles.c_sites import Reading

    folders = {folder for path in paths for folder in folders_above(path)}
    stated = [
        Path(folder, name) for folder in sorted(folders) for name in ("compile_flags.txt", "compile_commands.json")
    ]
    files = ProjectFiles(root, paths, [str(path) for path in stated if (root / path).is_file()])
    compilation, reading, built_in = Compilation(files, trust), Reading(root, paths), _compiler_headers()
    for path in sorted(paths, key=lambda path: not path.endswith(SOURCE_ENDINGS)):
        if path not in reading.included:
            reading.read(path, [*compilation.arguments(path), "-isystem", built_in])
    broken = reading.broken
    warning = f"libclang found errors in {len(broken)} files, and judges only a part of them; the first: "
    return Truth(
        f"libclang {importlib.metadata.version('libclang')}",
        *reading.sites(),
        warnings=(warning + broken[0],) if broken else (),
    )


def _compiler_headers() -> str:
    """libclang's wheel lacks stddef.h and its like."""
    for pattern in (
        "/usr/lib/gcc/*/*/include",
        "/usr/lib/llvm-*/lib/clang/*/include",
        f"{glob.escape(str(known_servers()['clangd'].home))}/lib/clang/*/include",
    ):
        if found := sorted(glob.glob(f"{pattern}/stddef.h")):
            return str(Path(found[-1]).parent)
    raise EdgewiseError("libclang needs a compiler's own headers; install them with `edgewise servers install c`")
