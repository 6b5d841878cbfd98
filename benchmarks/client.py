"""Layer 2's own CPU time for each site, beside multilspy's for the same sites and the same ty."""

import contextlib
import json
import shutil
import sys
import tempfile
import time
from pathlib import Path

from corpora import CACHE, command
from timing import print_table

import edgewise
from edgewise.lsp.servers import known_servers
from edgewise.lsp.session import Document, Session
from edgewise.store.cache import Cache
from edgewise.store.directory import IndexDirectory

_MULTILSPY = "multilspy==0.1.1"


def compare_clients(root: Path) -> None:
    """The first row does what multilspy does: it asks, and parses the locations. The second is all of layer 2, which
    also chooses the sites, checks each answer against the symbols, and stores it.
    """
    moments = []
    shutil.rmtree(root / ".edgewise", ignore_errors=True)
    with edgewise.open(root, progress=lambda *_: moments.append(time.process_time())) as graph:
        graph.index()
        started = time.process_time()
        asked = graph.resolve().asked
    ours = (moments[-1] - started) / asked
    with contextlib.closing(Cache(IndexDirectory(root).cache)) as cache:
        sites = {path: _asked_in(cache, path) for path in cache.paths("python")}
    alone = _asking_alone(root, sites)
    # It cannot share an environment with pygls 3.
    python = CACHE / "tools" / _MULTILSPY / "bin" / "python"
    if not python.exists():
        command(sys.executable, "-m", "venv", python.parents[1])
        command(python, "-m", "pip", "install", _MULTILSPY)
    listed = root.with_name("sites.json")
    listed.write_text(json.dumps(sites))
    driver = Path(__file__).with_name("multilspy_driver.py")
    theirs = float(command(python, "-P", driver, known_servers()["ty"].find(None), root, listed).split()[-1])
    costs = {"edgewise's client": alone, "edgewise's whole layer 2": ours, "multilspy": theirs}
    rows = [[name, f"{cost * 1e6:.0f}", f"{cost / theirs:.2f}"] for name, cost in costs.items()]
    print_table([f"client CPU, {sum(map(len, sites.values())):,} sites", "µs a site", "ratio"], rows)


def _asked_in(cache: Cache, path: str) -> list[tuple[int, int]]:
    return [place for place, answer in cache.answers(path)[0].items() if not answer.spared]


def _asking_alone(root: Path, sites: dict[str, list[tuple[int, int]]]) -> float:
    spec = known_servers()["ty"]
    with (
        tempfile.TemporaryDirectory() as scratch,
        contextlib.closing(Session(spec, spec.find(None), root, Path(scratch), {})) as session,
    ):
        session.start(spec.start_seconds)
        started = time.process_time()
        documents = (Document(root / p, "python", (root / p).read_text(), at) for p, at in sites.items() if at)
        count = sum(1 for _ in session.definitions(documents, 30))
        return (time.process_time() - started) / count
