"""A run of the project's PHPUnit tests as the oracle, recorded with Xdebug."""

import json
import os
import re
import shutil
import subprocess
import threading
from collections.abc import Sequence
from pathlib import Path

from edgewise.accuracy.oracles.base import Truth
from edgewise.accuracy.oracles.recorded import SECONDS, Recording, copy_to_run, last_words
from edgewise.errors import EdgewiseError

_SETTINGS = (
    "memory_limit=-1",
    "xdebug.mode=trace",
    "xdebug.start_with_request=no",
    "xdebug.use_compression=0",
    "xdebug.max_nesting_level=-1",
    *(f"xdebug.var_display_max_{what}=0" for what in ("children", "data", "depth")),
)
# A call's line in a trace: its depth, number, 0, time and memory; its name, a flag, an included file, and its place.
_CALL = re.compile(rb"^\d+\t\d+\t0\t[^\t]*\t\d+\t([^\t]*)\t\d\t\t([^\t]*)\t(\d+)", re.MULTILINE)
_CHUNK_BYTES = 2**22


def judge(root: Path, paths: Sequence[str], trust: bool) -> Truth:
    with copy_to_run(root, trust, "PHP") as copy:
        php, own = shutil.which("php"), copy / "vendor/bin/phpunit"
        phpunit = str(own) if own.exists() else shutil.which("phpunit")
        if php is None or phpunit is None:
            raise EdgewiseError("the oracle for PHP needs `php` with Xdebug, and PHPUnit")
        settings = *_SETTINGS, f"auto_prepend_file={Path(__file__).with_name('php_driver.php')}"
        done, calls = _traced([php, *(f"-d{setting}" for setting in settings), phpunit], copy)
        if not copy.with_name("declared.json").exists():
            raise EdgewiseError(f"the tests were not recorded; is Xdebug installed? {last_words(done)}")
        declared = json.loads(copy.with_name("declared.json").read_bytes())
    recording = Recording(root, copy, paths)
    for called, file, line in ((os.fsdecode(name), os.fsdecode(file), int(line)) for name, file, line in calls):
        owner, _, name = called.replace("->", "::").rpartition("::")
        places = declared["functions"].get(f"{owner}::{name}".lower() if owner else name.lower())
        name = name.rpartition("\\")[2]
        if not name.isidentifier() or (owner and not places):
            continue
        found = [recording.target(home, start, name) for home, start in places or ()]
        targets = [target for each in found for target in each] if found and found[0] else []
        before = r"(?:->|::)\s*" if owner else r"(?<![\w$>:])(?<!new )(?<!function )"
        if not recording.add("call", file, line, rf"{before}({name})\s*\(", targets) and name == "__construct":
            for short, home, start in declared["classes"].get(owner.lower(), ()):
                pattern = rf"\bnew\s+[\w\\]*?\b({re.escape(short)})\b(?!\\)"
                recording.add("call", file, line, pattern, recording.target(home, start, short))
    return recording.truth(f"a run of the tests with PHP {declared['version']}", last_words(done))


def _traced(command: Sequence[str], copy: Path) -> tuple[subprocess.CompletedProcess[bytes], set[tuple[bytes, ...]]]:
    """Each distinct call's name, file and line. A trace takes gigabytes, so it goes through a pipe."""
    calls: set[tuple[bytes, ...]] = set()
    pipe = copy.with_name("calls")
    os.mkfifo(pipe)
    # While this end is open, the reader does not take Xdebug's opening and closing for the end.
    held = os.open(pipe, os.O_RDWR)

    def read() -> None:
        with trace:
            while chunk := trace.read(_CHUNK_BYTES) + trace.readline():
                calls.update(_CALL.findall(chunk))

    trace, reader = pipe.open("rb"), threading.Thread(target=read)
    reader.start()
    try:
        done = subprocess.run(command, cwd=copy, stdin=subprocess.DEVNULL, capture_output=True, timeout=SECONDS)
    except subprocess.TimeoutExpired as error:
        raise EdgewiseError(f"the tests did not finish within {SECONDS} s") from error
    finally:
        os.close(held)
        reader.join()
    return done, calls
