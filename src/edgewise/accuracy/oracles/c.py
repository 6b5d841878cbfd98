"""Truth for C and C++ from libclang, which parses each source file and then each header that none includes."""

import glob
import importlib.metadata
import importlib.util
from collections.abc import Sequence
from pathlib import Path

from edgewise.accuracy.oracles.base import Truth
from edgewise.accuracy.oracles.c_flags import Flags, is_unit
from edgewise.errors import EdgewiseError
from edgewise.lsp.servers import known_servers

_NEVER_ALONE = (".inc", ".def", ".cu", ".cuh", ".ino")
"""Lists that make sense only where they are included, and what needs another toolkit's headers."""


def judge(root: Path, paths: Sequence[str], trust: bool) -> Truth:
    if importlib.util.find_spec("clang") is None:
        raise EdgewiseError("the oracle for C and C++ needs libclang; install it with `pip install libclang`")
    from edgewise.accuracy.oracles.c_sites import Reading

    flags, reading, built_in = Flags(root, paths, trust), Reading(root, paths), _compiler_headers()
    for path in sorted(paths, key=lambda path: not is_unit(path)):
        if path not in reading.included and not path.endswith(_NEVER_ALONE):
            reading.read(path, [*flags.of(path), "-isystem", built_in])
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
