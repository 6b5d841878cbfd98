"""javac as the oracle, through its Tree API. It compiles copies, and runs no plug-in or processor of the project's.

Where the sources use Lombok, the one in Maven's or Gradle's cache runs, as nothing compiles without its members.
"""

import bisect
import itertools
import os
import posixpath
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from edgewise.accuracy.oracles.base import Truth, TruthSite, TruthTarget
from edgewise.errors import EdgewiseError
from edgewise.jvm.classpath import BUILD_FILES, class_path, fetch_command, lombok_jar
from edgewise.lsp.servers import known_servers, search_path
from edgewise.workspace.files import ProjectFiles, folders_above
from edgewise.workspace.source import Source, UnreadableError, read_source

_SECONDS = 3600
_JARS = ("lib/*.jar", "libs/*.jar", "**/target/dependency/*.jar")
_OPENED_TO_LOMBOK = ("code", "comp", "file", "jvm", "main", "model", "parser", "processing", "tree", "util")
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
    project = _project(root, paths)
    warnings: list[str] = []
    with tempfile.TemporaryDirectory(prefix="edgewise-") as scratch:
        for number, path in enumerate(path for path in paths if Path(path).name != "module-info.java"):
            try:
                source = read_source(root, path)
            except UnreadableError:
                continue
            files[str(number)] = _File(source)
            Path(scratch, str(number)).mkdir()
            Path(scratch, str(number), Path(path).name).write_bytes(source.data)
            Path(scratch, str(number), "lombok.config").write_text(_lombok_settings(project, path))
        uses_lombok = any(b"lombok." in file.source.data for file in files.values())
        output = (
            _attributed(project, scratch, lombok_jar() if uses_lombok else None, warnings) if files else "version\t"
        )
    rows = [line.split("\t") for line in output.splitlines()]
    sites = dict.fromkeys(_site(files, *row) for row in rows if len(row) > 3)
    errors = [row for row in rows if row[0] == "error"]
    if errors:
        hint = f"if dependencies are the cause, `{fetch_command(project)}` fetches them"
        warnings.append(f"javac reports {len(errors)} errors" + (f"; {hint}" if project.project_files else ""))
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


def _project(root: Path, paths: Sequence[str]) -> ProjectFiles:
    """With the build files of the folders around the sources, and of their other modules."""
    folders = {folder for path in paths for folder in folders_above(path)}
    patterns = [f"{inner}{name}" for inner in ("", "*/") for name in BUILD_FILES]
    near = {folder for folder in folders if "src" not in folder.split("/")}
    found = {each for folder in near for pattern in patterns for each in (root / folder).glob(pattern)}
    return ProjectFiles(root, sorted(paths), sorted(each.relative_to(root).as_posix() for each in found))


def _lombok_settings(project: ProjectFiles, path: str) -> str:
    """Those of the folders around a file, the nearest last."""
    texts = (project.text(posixpath.join(folder, "lombok.config")) for folder in folders_above(path))
    lines = [line for text in reversed(list(filter(None, texts))) for line in text.splitlines()]
    return "\n".join(["config.stopBubbling = true", *(line for line in lines if line.lstrip().startswith("lombok."))])


def _attributed(project: ProjectFiles, folder: str, lombok: Path | None, warnings: list[str]) -> str:
    """The driver's output. A release of Lombok works only with the JDKs of its time, so each JDK is tried."""
    places = [str(known_servers()["jdtls"].home / "bin"), *search_path(project.root)]
    javas = list(
        dict.fromkeys(os.path.realpath(java) for place in places if (java := shutil.which("java", path=place)))
    )
    if not javas:
        raise EdgewiseError(f"the oracle for Java needs a JDK, 17 or later; {_INSTALL}")
    jars = [str(jar) for jar in class_path(project).jars]
    jars += sorted(str(jar) for pattern in _JARS for jar in project.root.absolute().glob(pattern) if jar.is_file())
    if lombok:
        for java in javas:
            if not (done := _run(java, folder, str(lombok), [str(lombok), *jars])).returncode:
                return done.stdout
        warnings.append(f"{lombok.name} works with none of the JDKs here, so its members are not judged")
    done = _run(javas[0], folder, "", jars)
    if done.returncode:
        cause = done.stderr.strip().partition("\n")[0]
        raise EdgewiseError(f"javac failed: {cause} (it needs a JDK, 17 or later; {_INSTALL})")
    return done.stdout


def _run(java: str, folder: str, lombok: str, jars: list[str]) -> subprocess.CompletedProcess[str]:
    options = ["-Xss64m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"]
    if lombok:
        options += [f"--add-opens=jdk.compiler/com.sun.tools.javac.{each}=ALL-UNNAMED" for each in _OPENED_TO_LOMBOK]
    command = [java, *options, str(Path(__file__).with_name("java_driver.java")), folder, lombok, *jars]
    try:
        return subprocess.run(
            command, cwd=folder, capture_output=True, encoding="utf-8", errors="replace", timeout=_SECONDS
        )
    except subprocess.TimeoutExpired as error:
        raise EdgewiseError(f"javac did not finish within {_SECONDS} s") from error
