"""Downloads a pinned server into the user's cache. This runs only when the user asks for it.

A server's `[install]` table lists packages under `conda` (conda-forge), `npm`, `pip` or `debian` (unpacked,
so without root). Its `manual` is the command to print where those fail or there are none.
"""

import fcntl
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from edgewise.errors import EdgewiseError
from edgewise.lsp.servers import ServerSpec

_SECONDS = 1800
# In a process of its own, and leaving without clean-up: py-rattler can crash while the interpreter exits.
_CONDA = """
import asyncio, os, pathlib, sys, rattler
async def main():
    records = await rattler.solve(["conda-forge"], sys.argv[3:], virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, sys.argv[1], cache_dir=pathlib.Path(sys.argv[2]), show_progress=False)
asyncio.run(main())
os._exit(0)
"""
_DEBIAN = r"""
set -e
lacking=$(apt-get install --simulate --no-install-recommends "$@" | sed -n 's/^Inst \([^ ]*\).*/\1/p')
apt-get download "$@" $lacking
for package in *.deb; do dpkg-deb --extract "$package" . && rm "$package"; done
"""


def install(spec: ServerSpec) -> None:
    """Does nothing if these very packages are installed already."""
    packages = {route: spec.install[route] for route in ("conda", "pip", "npm", "debian") if route in spec.install}
    manual = f"; to install it by hand: {spec.install['manual']}" if "manual" in spec.install else ""
    if not packages:
        raise EdgewiseError(f"edgewise has no way to install {spec.name}{manual}")
    home, receipt = spec.home, spec.home / "installed.json"
    home.parent.mkdir(parents=True, exist_ok=True)
    with home.with_name(f"{home.name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if receipt.exists() and receipt.read_text() == json.dumps(packages) and _is_at_home(spec):
            return
        shutil.rmtree(home, ignore_errors=True)
        home.mkdir()
        try:
            for route, names in packages.items():
                for command in _commands(route, names, home):
                    _run(command, home)
            if not _is_at_home(spec):
                raise EdgewiseError(f"the packages hold none of {', '.join(spec.programs)}")
        except BaseException as error:
            shutil.rmtree(home, ignore_errors=True)
            if isinstance(error, EdgewiseError):
                raise EdgewiseError(f"could not install {spec.name}: {error}{manual}") from error
            raise
        receipt.write_text(json.dumps(packages))


def _is_at_home(spec: ServerSpec) -> bool:
    program = spec.find(None)
    return program is not None and program.is_relative_to(spec.home)


def _commands(route: str, names: list[str], home: Path) -> list[list[str]]:
    if route == "conda":
        return [[sys.executable, "-P", "-c", _CONDA, str(home), str(home.parents[1] / "packages"), *names]]
    if route == "debian":
        return [["sh", "-c", _DEBIAN, "sh", *names]]
    if route == "npm":
        return [["npm", "install", "--prefix", str(home), "--ignore-scripts", "--no-audit", "--no-fund", *names]]
    return [[sys.executable, "-P", "-m", "venv", str(home)], [str(home / "bin/python"), "-m", "pip", "install", *names]]


def _run(command: list[str], directory: Path) -> None:
    name = os.path.basename(command[0])
    try:
        done = subprocess.run(
            command, cwd=directory, stdin=subprocess.DEVNULL, capture_output=True, errors="replace", timeout=_SECONDS
        )
    except FileNotFoundError as error:
        raise EdgewiseError(f"{name} is needed, and is not on PATH") from error
    except subprocess.TimeoutExpired as error:
        raise EdgewiseError(f"{name} did not finish within {_SECONDS} s") from error
    if done.returncode:
        raise EdgewiseError(" ".join(done.stderr.strip().splitlines()[-2:]) or f"{name} exited with {done.returncode}")
