"""javac as the oracle, through its Tree API. It compiles copies, and runs no annotation processor or plug-in."""

import bisect
import itertools
import os
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from edgewise.accuracy.oracles.base import Truth, TruthSite, TruthTarget
from edgewise.errors import EdgewiseError
from edgewise.lsp.servers import known_servers, search_path
from edgewise.workspace.source import Source, UnreadableError, read_source

_SECONDS = 3600
_JARS = ("lib/*.jar", "libs/*.jar", "**/target/dependency/*.jar")
_GET_JARS = "if dependencies are the cause, `mvn dependency:copy-dependencies` gives it their jars"
_INSTALL = "`edgewise servers install java` brings one"


class _File:
    def __init__(self, source: Source) -> None:
        self.source = source
        lengths = (len(line.encode("utf-16-le", "replace")) // 2 + 1 for line in source.lines)
        self._starts = [0, *itertools.accumulate(lengths)]

    def position(self, offset: str) -> tuple[int, int]:
        """The line and column of an offset in UTF-16 units."""
        line = bisect.bisect_right(self._starts, int(offset))
        before = self.source.lines[line - 1].encode("utf-16-le", "replace")[
            : 2 * (int(offset) - self._starts[line - 1])
        ]
        return line, len(before.decode("utf-16-le", "replace")) + 1


def judge(root: Path, paths: Sequence[str], trust: bool) -> Truth:
    files: dict[str, _File] = {}
    with tempfile.TemporaryDirectory(prefix="edgewise-") as scratch:
        for number, path in enumerate(path for path in paths if Path(path).name != "module-info.java"):
            try:
                source = read_source(root, path)
            except UnreadableError:
                continue
            files[str(number)] = _File(source)
            Path(scratch, str(number)).mkdir()
            Path(scratch, str(number), Path(path).name).write_bytes(source.data)
        rows = [line.split("\t") for line in _run(root, scratch).splitlines()] if files else [["version", ""]]
    sites = dict.fromkeys(_site(files, *row) for row in rows if len(row) > 3)
    errors = [row for row in rows if row[0] == "error"]
    warnings = [f"javac reports {len(errors)} errors; {_GET_JARS}"] if errors else []
    # javac takes the first of the files that declare one class, whichever module it is in.
    twins = {Path(files[row[2]].source.path).name for row in errors if row[1] == "compiler.err.duplicate.class"}
    warnings += [f"files such as {min(twins)} declare the same class, and are not judged"] if twins else []
    doubtful = {path for path in paths if Path(path).name in twins}
    kept = [site for site in sites if doubtful.isdisjoint([site.path, *(target.path for target in site.targets)])]
    unjudged = sum(row[0] == "unjudged" for row in rows)
    return Truth(f"javac {rows[-1][1]}".strip(), kept, unjudged, warnings=tuple(warnings))


def _site(files: dict[str, _File], kind: str, number: str, offset: str, name: str, *target: str) -> TruthSite:
    file, targets = files[number], []
    if target:
        other = files[target[0]]
        line = other.position(target[1])[0]
        targets.append(TruthTarget(other.source.path, line, line, target[2]))
    return TruthSite(kind, file.source.path, *file.position(offset), name, tuple(targets))


def _run(root: Path, folder: str) -> str:
    places = [str(known_servers()["jdtls"].home / "bin"), *search_path(root)]
    java = shutil.which("java", path=os.pathsep.join(places))
    if java is None:
        raise EdgewiseError(f"the oracle for Java needs a JDK, 17 or later; {_INSTALL}")
    driver = Path(__file__).with_name("java_driver.java")
    jars = sorted(str(jar) for pattern in _JARS for jar in root.absolute().glob(pattern) if jar.is_file())
    command = [java, "-Xss64m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", str(driver), folder, *jars]
    try:
        done = subprocess.run(
            command, cwd=folder, capture_output=True, encoding="utf-8", errors="replace", timeout=_SECONDS
        )
    except subprocess.TimeoutExpired as error:
        raise EdgewiseError(f"javac did not finish within {_SECONDS} s") from error
    if done.returncode:
        cause = done.stderr.strip().partition("\n")[0]
        raise EdgewiseError(f"javac failed: {cause} (it needs a JDK, 17 or later; {_INSTALL})")
    return done.stdout
