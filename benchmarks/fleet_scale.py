"""How a store's cost grows: some hundred real packages from PyPI, at a quarter, a half and all of them.

    python benchmarks/fleet_scale.py [--packages N] [--layer 1|2] [--whole-only]

The packages are in fleet.toml, in a drawn order, so each smaller store is a sample of the whole. The driver's memory
is that of its own process, without the workers. Nothing else should be running on the machine.
"""

import argparse
import contextlib
import random
import shutil
import subprocess
import sys
import tempfile
import time
import tomllib
from pathlib import Path
from statistics import median

import psutil
from corpora import CACHE, command
from packaging.utils import canonicalize_name, parse_wheel_filename
from timing import EDGEWISE, NEW_FUNCTION, folder_megabytes, print_table, timed

import edgewise

PACKAGES = tomllib.loads(Path(__file__).with_name("fleet.toml").read_text())["scale"]["packages"].split()
PROVIDER, LEAF, SYMBOL = "werkzeug", "flask-login", "werkzeug.utils.redirect"


def fetched(requirements: list[str]) -> list[Path]:
    """Their wheels, unpacked."""
    folders = {canonicalize_name(each.partition("==")[0]): CACHE / "fleet" / each for each in requirements}
    if missing := [folder.name for folder in folders.values() if not folder.exists()]:
        (CACHE / "fleet").mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            pip = sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:"
            command(*pip, *missing, folder=Path(scratch))
            for wheel in list(Path(scratch).iterdir()):
                shutil.unpack_archive(wheel, Path(scratch, "unpacked"), "zip")
                Path(scratch, "unpacked").rename(folders[parse_wheel_filename(wheel.name)[0]])
    return list(folders.values())


def run_fleet(store: Path, repositories: list[Path], layer: int) -> tuple[float, float]:
    """The wall time, and the driver's peak megabytes."""
    started, peak = time.perf_counter(), 0
    words = [EDGEWISE, "fleet", store, *repositories, f"--layer={layer}", "--strict"]
    with subprocess.Popen(words, stdout=sys.stderr) as driver:
        while driver.poll() is None:
            with contextlib.suppress(psutil.Error):
                peak = max(peak, psutil.Process(driver.pid).memory_info().rss)
            time.sleep(0.1)
    if driver.returncode:
        raise SystemExit("edgewise fleet failed")
    return time.perf_counter() - started, peak / 1e6


def build(store: Path, repositories: list[Path], layer: int) -> tuple[float, list[object]]:
    seconds, driver = run_fleet(store, repositories, layer)
    with edgewise.open(store) as graph:
        [(lines,)] = graph.sql("SELECT sum(end_line) FROM symbols WHERE kind = 'module'")
    figures = f"{lines:,}", f"{seconds:.0f}", f"{seconds / lines * 1e6:.0f}", f"{driver:.0f}"
    return seconds, [len(repositories), *figures, f"{folder_megabytes(store):.0f}"]


def updates(store: Path, repositories: list[Path], layer: int, whole: float) -> list[list[object]]:
    home, rows = repositories[0].parent, []
    leaf, provider = home / LEAF / "flask_login/utils.py", home / PROVIDER / "werkzeug/utils.py"

    def add_function(file: Path, number: int) -> None:
        file.write_text(file.read_text() + NEW_FUNCTION.replace("(", f"_{number}(", 1))

    def change_signature() -> None:
        provider.write_text(provider.read_text().replace("def redirect(", "def redirect(first=None, /,", 1))

    for title, edit, named in (
        ("No change, all named", lambda: None, repositories),
        (f"A new function in {LEAF}, all named", lambda: add_function(leaf, 1), repositories),
        (f"A new function in {LEAF}, it alone named", lambda: add_function(leaf, 2), [home / LEAF]),
        (f"A new function in {PROVIDER}, it alone named", lambda: add_function(provider, 1), [home / PROVIDER]),
        (f"Another signature in {PROVIDER}, it alone named", change_signature, [home / PROVIDER]),
    ):
        edit()
        seconds, _ = run_fleet(store, named, layer)
        rows.append([title, f"{seconds:.1f}", f"{seconds / whole:.3f}"])
    return rows


def queries(store: Path, project: Path) -> list[list[object]]:
    timed([EDGEWISE, "resolve"], project)
    turns = [[timed([EDGEWISE, "callers", SYMBOL], root).wall for root in (project, store)] for _ in range(9)]
    alone, together = map(median, zip(*turns, strict=True))
    return [[f"`callers {SYMBOL}`", f"{alone:.2f}", f"{together:.2f}", f"{together / alone:.2f}"]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--packages", type=int, default=len(PACKAGES))
    parser.add_argument("--layer", type=int, default=2)
    parser.add_argument("--whole-only", action="store_true")
    given = parser.parse_args()
    drawn = random.Random(1).sample(PACKAGES, len(PACKAGES))
    drawn.sort(key=lambda each: each.partition("==")[0] not in (PROVIDER, LEAF))
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch).resolve()
        copies = {
            each: home / "repositories" / each.name.partition("==")[0] for each in fetched(drawn[: given.packages])
        }
        repositories, rows = [shutil.copytree(each, copy) for each, copy in copies.items()], []
        for share in (1,) if given.whole_only else (4, 2, 1):
            seconds, row = build(
                store := home / f"store-{share}", repositories[: len(repositories) // share], given.layer
            )
            rows.append(row)
        print_table(("Repositories", "Lines", "Wall s", "s a million lines", "Driver MB", "Store MB"), rows)
        alone = shutil.copytree(home / "repositories" / PROVIDER, home / "alone")
        print_table(("From a cold process", f"{PROVIDER} alone, s", "The store, s", "Ratio"), queries(store, alone))
        print_table(("Update", "Wall s", "Share of the build"), updates(store, repositories, given.layer, seconds))


if __name__ == "__main__":
    main()
