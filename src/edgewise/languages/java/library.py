"""The signatures of classes outside the project: the JDK's, those in the installed jars, and those in library.txt.

So types can be followed through them on a machine without Java.
"""

import gzip
import re
import zipfile
import zlib
from functools import cache, lru_cache
from pathlib import Path

import msgspec

from edgewise.languages.java.classfile import read_class
from edgewise.languages.java.extraction import extract
from edgewise.languages.java.layout import Layout
from edgewise.languages.java.shapes import PARTIAL, PUBLIC, Shape
from edgewise.workspace.source import Source

# These count as libraries where no build file says so.
_WIDELY_USED = (
    *("java.", "javax.", "jakarta.", "jdk.", "sun.", "com.sun.", "javafx.", "android.", "androidx.", "kotlin."),
    *("org.springframework.", "org.junit.", "junit.", "org.mockito.", "org.assertj.", "org.hamcrest.", "org.testng."),
    *("org.slf4j.", "org.apache.", "org.hibernate.", "org.jetbrains.annotations.", "org.jspecify.", "lombok."),
    *("com.google.common.", "com.google.gson.", "com.google.errorprone.", "com.fasterxml.", "io.netty.", "reactor."),
    *("org.checkerframework.", "com.google.inject.", "org.json.", "org.yaml.", "okhttp3.", "io.swagger."),
)
_SAY_NOTHING = frozenset({"com", "org", "net", "io", "cn", "de", "me", "dev", "github", "gitlab"})


class Libraries:
    def __init__(self, layout: Layout) -> None:
        self._jars: dict[str, list[str]] = {}
        for jar in layout.jars:
            for package in jar.packages:
                self._jars.setdefault(package, []).append(jar.path)
        self._declared_words = {word for name in layout.declared for word in re.split(r"\W", name)}
        self._shapes: dict[str, Shape | None] = {}
        self._archive = lru_cache(maxsize=64)(zipfile.ZipFile)

    def shape(self, name: str) -> Shape | None:
        try:
            return self._shapes[name]
        except KeyError:
            found = self._shapes[name] = _jdk_class(name) or self._from_jars(name) or _listed().get(name)
            return found

    def has_package(self, package: str) -> bool:
        """Whether all its classes are known."""
        return package in self._jars or package in _jdk_packages()

    def accounts_for(self, name: str, own_package: str) -> bool:
        """Whether there is evidence that a library has a dotted name, which a file of `own_package` imports.

        A dependency counts if its coordinates have the first word in which the name differs from the file's package.
        """
        words, own = name.split("."), own_package.split(".")
        if any(self.has_package(".".join(words[:count])) for count in range(2, len(words) + 1)):
            return True
        shared = next(
            (place for place, pair in enumerate(zip(words, own, strict=False)) if pair[0] != pair[1]), len(own)
        )
        telling = next((word for word in words[shared:] if word not in _SAY_NOTHING), "")
        # A project below one of these prefixes accounts for nothing that is below its own.
        is_widely_used = any(f"{name}.".startswith(each) and shared <= each.count(".") for each in _WIDELY_USED)
        return is_widely_used or telling in self._declared_words

    def _from_jars(self, name: str) -> Shape | None:
        words = name.split(".")
        for count in range(len(words) - 1, 0, -1):
            entry = f"{'/'.join(words[:count])}/{'$'.join(words[count:])}.class"
            for jar in self._jars.get(".".join(words[:count]), ()):
                try:
                    return read_class(self._archive(jar).read(entry))
                except (KeyError, OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error):
                    continue
        return None


def is_jdk(name: str) -> bool:
    return name in _jdk_rows()


@cache
def is_common_method(name: str) -> bool:
    """Whether a class of the JDK's core packages has a method of this name."""
    return f'"{name}":[[' in _jdk_core()


@cache
def _jdk_rows() -> dict[str, str]:
    table = gzip.decompress(Path(__file__).with_name("jdk.tsv.gz").read_bytes()).decode()
    return dict(line.split("\t") for line in table.splitlines())


def _jdk_class(name: str) -> Shape | None:
    row = _jdk_rows().get(name)
    return msgspec.json.decode(row, type=Shape) if row else None


@cache
def _jdk_packages() -> frozenset[str]:
    return frozenset(name.rpartition(".")[0] for name in _jdk_rows())


@cache
def _jdk_core() -> str:
    return "".join(
        row for name, row in _jdk_rows().items() if name.startswith(("java.lang.", "java.util.", "java.io."))
    )


@cache
def _listed() -> dict[str, Shape]:
    found = {}
    for section in Path(__file__).with_suffix(".txt").read_text().split("\n== ")[1:]:
        package, _, code = section.partition("\n")
        for shape in extract(Source("library", f"package {package};\n{code}".encode())).interface.classes.values():
            shape.flags |= PUBLIC | PARTIAL
            found[shape.name] = shape
    return found
