"""Build constraints: which files are compiled together.

A *build* is the set of tags that hold. Each file is bound in the build nearest to the host's that includes it.
"""

import itertools
import re
from functools import lru_cache

_UNIX = {
    *("aix", "android", "darwin", "dragonfly", "freebsd", "hurd", "illumos", "ios", "linux", "netbsd", "openbsd"),
    *("solaris",),
}
_SYSTEMS = _UNIX | {"js", "nacl", "plan9", "wasip1", "windows", "zos"}
_PROCESSORS = {
    *("386", "amd64", "arm", "arm64", "loong64", "mips", "mipsle", "mips64", "mips64le", "ppc", "ppc64"),
    *("ppc64le", "riscv64", "s390", "s390x", "sparc64", "wasm"),
}
_IMPLIED = {"android": "linux", "illumos": "solaris", "ios": "darwin"}
_TOKEN = re.compile(r"[\w.]+|&&|\|\||[!()]")
_MOST_TOKENS = 200
_MOST_CUSTOM_TAGS = 6


def constraint_of(path: str, header: str, uses_c: bool) -> str:
    """One expression for the file's name and the comments above its package clause."""
    name = path.rpartition("/")[2]
    parts = re.findall(r"^//go:build[ \t]+(.*)", header, re.MULTILINE)[:1] or [
        "||".join(line.split()).replace(",", "&&") for line in re.findall(r"^// *\+build (.*)", header, re.MULTILINE)
    ]
    words = name.partition(".")[0].removesuffix("_test").split("_")[1:]
    if words and words[-1] in _PROCESSORS:
        parts.append(words.pop())
    if words and words[-1] in _SYSTEMS:
        parts.append(words.pop())
    parts += ["cgo"] * uses_c + ["ignore"] * name.startswith(("_", "."))
    return "&&".join(f"({part})" for part in parts)


@lru_cache(maxsize=4096)
def build_for(constraint: str, system: str, processor: str) -> frozenset[str]:
    tags = [tag for tag in dict.fromkeys(_TOKEN.findall(constraint)[:_MOST_TOKENS]) if tag[0] not in "&|!()"]
    systems = dict.fromkeys([system, *(tag for tag in tags if tag in _SYSTEMS), "darwin", "windows", "linux", "plan9"])
    processors = dict.fromkeys([processor, *(tag for tag in tags if tag in _PROCESSORS), "arm64", "386", "wasm"])
    custom = [tag for tag in tags if tag not in _SYSTEMS | _PROCESSORS | {"unix"}][:_MOST_CUSTOM_TAGS]
    for count in range(len(custom) + 1):
        for each in itertools.product(systems, processors, itertools.combinations(custom, count)):
            if holds(constraint, build := _build(*each)):
                return build
    return _build(system, processor, ())


def _build(system: str, processor: str, custom: tuple[str, ...]) -> frozenset[str]:
    return frozenset({system, _IMPLIED.get(system, system), processor, "gc", *custom, *["unix"] * (system in _UNIX)})


@lru_cache(maxsize=16_384)
def holds(constraint: str, build: frozenset[str]) -> bool:
    tokens = _TOKEN.findall(constraint)[:_MOST_TOKENS][::-1]

    def take(token: str) -> bool:
        return tokens[-1:] == [token] and bool(tokens.pop())

    def either() -> bool:
        result = both()
        while take("||"):
            result |= both()
        return result

    def both() -> bool:
        result = single()
        while take("&&"):
            result &= single()
        return result

    def single() -> bool:
        if take("!"):
            return not single()
        if take("("):
            result = either()
            take(")")
            return result
        return not tokens or (tag := tokens.pop()) in build or tag.startswith("go1.")

    return either()
