"""The signatures of the JDK's API, so that types can be followed through it on a machine without Java."""

import gzip
from functools import cache
from pathlib import Path

import msgspec

from edgewise.languages.java.shapes import Shape


@cache
def _rows() -> dict[str, str]:
    table = gzip.decompress(Path(__file__).with_name("jdk.tsv.gz").read_bytes()).decode()
    return dict(line.split("\t") for line in table.splitlines())


@cache
def _decoded(name: str) -> Shape:
    return msgspec.json.decode(_rows()[name], type=Shape)


def jdk_class(name: str) -> Shape | None:
    return _decoded(name) if name in _rows() else None


@cache
def jdk_packages() -> frozenset[str]:
    return frozenset(name.rpartition(".")[0] for name in _rows())


@cache
def is_common_method(name: str) -> bool:
    """Whether a class of the JDK's core packages has a method of this name."""
    return f'"{name}":[[' in _core()


@cache
def _core() -> str:
    return "".join(row for name, row in _rows().items() if name.startswith(("java.lang.", "java.util.", "java.io.")))
