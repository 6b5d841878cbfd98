"""Layer 2's own CPU time for each site, beside multilspy's for the same sites and the same ty."""

import contextlib
import json
import shutil
import sys
import time
from pathlib import Path

from corpora import CACHE, command
from timing import print_table

import edgewise
from edgewise.lsp.servers import known_servers
from edgewise.store.cache import Cache
from edgewise.store.directory import IndexDirectory

_MULTILSPY = "multilspy==0.1.1"


def compare_clients(root: Path) -> None:
    """Ours counts from the start of `resolve` on a fresh layer 1 to the last answer, read, checked and stored."""
    moments = []
    shutil.rmtree(root / ".edgewise", ignore_errors=True)
    with edgewise.open(root, progress=lambda *_: moments.append(time.process_time())) as graph:
        graph.index()
        started = time.process_time()
        asked = graph.resolve().asked
    ours = (moments[-1] - started) / asked
    with contextlib.closing(Cache(IndexDirectory(root).cache)) as cache:
        sites = {path: list(cache.answers(path)[0]) for path in cache.paths("python")}
    # It cannot share an environment with pygls 3.
    python = CACHE / "tools" / _MULTILSPY / "bin" / "python"
    if not python.exists():
        command(sys.executable, "-m", "venv", python.parents[1])
        command(python, "-m", "pip", "install", _MULTILSPY)
    listed = root.with_name("sites.json")
    listed.write_text(json.dumps(sites))
    driver = Path(__file__).with_name("multilspy_driver.py")
    theirs = float(command(python, "-P", driver, known_servers()["ty"].find(None), root, listed).split()[-1])
    rows = [["edgewise", f"{ours * 1e6:.0f}", f"{ours / theirs:.2f}"], ["multilspy", f"{theirs * 1e6:.0f}", "1.00"]]
    print_table([f"client CPU, {asked:,} sites", "µs a site", "ratio"], rows)
