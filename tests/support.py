"""What the tests share: small projects on disk, and the installed command."""

import json
import subprocess
import sys
import sysconfig
import textwrap
import time
from pathlib import Path

import edgewise

EDGEWISE = str(Path(sysconfig.get_path("scripts"), "edgewise"))
PYTHON = sys.executable
CHECKOUT = Path(__file__).parents[1]
CASES = CHECKOUT / "tests" / "cases"


def write(root, files):
    """Write files below a folder. Text is dedented, bytes are written as they are, and None deletes."""
    for name, content in files.items():
        path = Path(root, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            path.unlink()
        else:
            path.write_bytes(content if isinstance(content, bytes) else textwrap.dedent(content).lstrip("\n").encode())
    return Path(root)


def run(root, *words, code=0, **options):
    """Run the installed command in a folder, and check its exit code."""
    done = subprocess.run(
        [EDGEWISE, *map(str, words)], cwd=root, capture_output=True, encoding="utf-8", timeout=300, **options
    )
    assert "Traceback" not in done.stderr, done.stderr
    assert done.returncode == code, done.stdout + done.stderr
    return done


def run_json(root, *words, **options):
    return json.loads(run(root, *words, "--json", **options).stdout)


def wait_until(condition, seconds=60):
    """Wait for something that another process does. The limit only keeps a failure from hanging."""
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


def edges(graph):
    """Every edge of an open graph, in a fixed order."""
    return [edgewise.Edge(*row) for row in graph.sql("SELECT * FROM edges ORDER BY ALL")]


def built(root, layer=2):
    """Build the index, and return the run's summary and all edges."""
    with edgewise.open(root) as graph:
        summary = graph.resolve() if layer == 2 else graph.index()
        return summary, edges(graph)
