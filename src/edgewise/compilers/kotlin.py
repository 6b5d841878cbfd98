"""Builds and starts our program around the Kotlin compiler's front end. No build script or plug-in is run."""

import json
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from edgewise.compilers.building import built_once, compile_with
from edgewise.errors import EdgewiseError
from edgewise.jvm.classpath import class_path, repository_jars
from edgewise.workspace.files import ProjectFiles

_HINT = "`edgewise servers install kotlin` brings the compiler and a JDK"
_LIBRARIES = ("kotlin-stdlib", "kotlin-reflect", "kotlin-test", "kotlinx-coroutines-core-jvm", "annotations-13.0")
_FAST_START = ("-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1")


def command(kotlinc: Path) -> list[str]:
    """The start of a command line. The program is built, in a few seconds, when first needed."""
    compiler, jdk = kotlinc.parents[1] / "lib" / "kotlin-compiler.jar", kotlinc.parents[3] / "lib" / "jvm" / "bin"
    sources = sorted(Path(__file__).with_name("kotlin_server").glob("*.java"))
    javac = [str(jdk / "javac"), *(f"-J{option}" for option in _FAST_START), "-nowarn", "-proc:none", "-d", "."]
    javac += ["-cp", str(compiler), *map(str, sources)]
    folder = built_once(compiler, sources, lambda draft: compile_with(javac, draft, os.environ, _HINT))
    return [str(jdk / "java"), *_FAST_START, "-Xss64m", "-cp", f"{folder}{os.pathsep}{compiler}", "Main"]


def jars(files: ProjectFiles, kotlinc: Path) -> list[Path]:
    """The compiler's own libraries, the declared dependencies that are on this machine, and the repository's."""
    own = [kotlinc.parents[1] / "lib" / f"{name}.jar" for name in _LIBRARIES]
    return [*own, *class_path(files).jars, *(jar.absolute() for jar in repository_jars(files))]


def write_project(file: Path, sources: Sequence[Path], libraries: Sequence[Path]) -> None:
    """What the program is to read. Scripts are left out, as their meaning depends on who runs them."""
    paths = [str(path) for path in sources if path.suffix != ".kts" and path.name != "module-info.java"]
    file.write_text(json.dumps({"sources": paths, "jars": [str(jar) for jar in libraries]}))


if __name__ == "__main__":
    try:
        words = command(Path(sys.argv[1]))
        os.execv(words[0], [*words, *sys.argv[2:]])
    except (EdgewiseError, OSError) as failure:
        sys.exit(str(failure))
