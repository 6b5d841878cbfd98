"""The TypeScript 5 compiler as the oracle for TypeScript and JavaScript. It shares no code with the server."""

import json
import os
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

import msgspec

from edgewise.accuracy.oracles.base import Truth
from edgewise.errors import EdgewiseError
from edgewise.lsp.servers import known_servers, search_path


def judge(root: Path, paths: Sequence[str], trust: bool) -> Truth:
    node = shutil.which("node", path=os.pathsep.join(search_path(root)))
    if node is None:
        raise EdgewiseError("the TypeScript oracle needs Node.js, and `node` is not on PATH")
    compiler = known_servers()["tsgo"].home / "node_modules" / "typescript5"
    if not compiler.is_dir():
        raise EdgewiseError("the TypeScript oracle needs its compiler; `edgewise servers install typescript` brings it")
    scripts = [path for path in paths if not path.endswith((".vue", ".svelte"))]
    done = subprocess.run(
        [node, "--max-old-space-size=4096", str(Path(__file__).with_name("typescript_driver.cjs"))],
        input=json.dumps({"compiler": str(compiler), "root": str(root.resolve()), "paths": scripts}).encode(),
        cwd=compiler,
        capture_output=True,
    )
    if done.returncode:
        lines = done.stderr.decode("utf-8", "replace").splitlines()
        cause = next((line for line in lines if "Error" in line or "ERROR" in line), f"exit code {done.returncode}")
        raise EdgewiseError(f"the TypeScript oracle failed: {cause[:300]}")
    return msgspec.json.decode(done.stdout, type=Truth)
