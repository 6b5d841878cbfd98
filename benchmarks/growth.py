"""How cost grows with input, on generated projects whose shapes tempt it to grow faster.

    python benchmarks/growth.py [SHAPE ...] [--size 200] [--only index,callers]

Each shape is built and queried at a size, at ten times that, and at size 2 for what any run costs. A figure is the CPU
time or the peak memory of the largest process, above that of size 2. It may grow 13 times. Figures below 0.15 s and
10 MB count as that much, since they cannot be told from noise. The exit code is 1 if something grows faster.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from timing import EDGEWISE, print_table

_MOST_GROWTH = 13
_LEAST_SECONDS, _LEAST_MEGABYTES = 0.15, 10
_MOST_SECONDS = 120


class Shape(NamedTuple):
    """`caller` leads to `callee` by calls, and `base` is a type."""

    files: dict[str, str]
    caller: str
    callee: str
    base: str = ""


def lines(size: int, line: Callable[[int], str], head: str = "") -> str:
    return head + "".join(line(number) + "\n" for number in range(1, size + 1))


def wide_interface(size: int) -> Shape:
    """Every class implements one interface, and calls it."""
    members = "public void run() {} void go(Base b) { b.run(); }"
    text = lines(size, lambda n: f"class C{n} implements Base {{ {members} }}", "interface Base { void run(); }\n")
    return Shape({"A.java": text}, "C1.go", "C2.run", "Base")


def wide_family(size: int) -> Shape:
    """Half the subclasses override a method, and the others call it on themselves."""
    members = "def run(self): ...", "def go(self): self.run()"
    text = lines(size, lambda n: f"class C{n}(Base):\n    {members[n % 2]}", "class Base:\n    def run(self): ...\n")
    return Shape({"a.py": text}, "C1.go", "Base.run", "Base")


def call_chain(size: int) -> Shape:
    text = lines(size, lambda n: f"def f{n}(): f{n - 1}()", "def f0(): ...\n")
    return Shape({"a.py": text}, f"f{size}", "f0")


def import_chain(size: int) -> Shape:
    files = {f"m{n}.py": f"from m{n - 1} import f{n - 1}\ndef f{n}(): f{n - 1}()\n" for n in range(1, size + 1)}
    return Shape(files | {"m0.py": "def f0(): ...\n"}, f"f{size}", "f0")


def namesakes(size: int) -> Shape:
    """Every class has a method of one name, and every function calls it on something unknown."""
    text = lines(size, lambda n: f"class C{n}:\n    def run(self): ...\ndef f{n}(thing): thing.run()")
    return Shape({"a.py": text}, "f1", "C1.run")


def barrel(size: int) -> Shape:
    files = {
        f"m{n}.ts": f'import {{ f0 }} from "./index";\nexport function f{n}() {{ f0(); }}\n' for n in range(1, size + 1)
    }
    index = lines(size, lambda n: f'export * from "./m{n}";') + 'export * from "./m0";\n'
    return Shape(files | {"index.ts": index, "m0.ts": "export function f0() {}\n"}, "f1", "f0")


def go_interfaces(size: int) -> Shape:
    """Each type fits one of the interfaces, and all share one method."""

    def line(n: int) -> str:
        return (
            f"type I{n} interface {{ Run(); M{n}() }}\ntype T{n} struct{{}}\nfunc (T{n}) Run() {{}}\n"
            f"func (T{n}) M{n}() {{}}\nfunc f{n}(i I{n}) {{ i.Run() }}"
        )

    return Shape({"go.mod": "module example.com/m\n", "a.go": lines(size, line, "package m\n")}, "f1", "T1.Run", "I1")


def rust_conversions(size: int) -> Shape:
    def line(n: int) -> str:
        return (
            f"pub struct C{n};\nimpl From<C{n}> for E {{ fn from(_: C{n}) -> E {{ made() }} }}\n"
            f"fn g{n}(c: C{n}) -> E {{ E::from(c) }}"
        )

    manifest = '[package]\nname = "a"\nversion = "0.1.0"\nedition = "2021"\n'
    text = lines(size, line, "pub struct E;\nfn made() -> E { E }\n")
    return Shape({"Cargo.toml": manifest, "src/lib.rs": text}, "g1", "made")


def cpp_overloads(size: int) -> Shape:
    def line(n: int) -> str:
        return f"struct C{n} {{}};\nvoid take(C{n} c) {{ last(); }}\nvoid g{n}(C{n} c) {{ take(c); }}"

    return Shape({"a.cpp": lines(size, line, "void last() {}\n")}, "g1", "last")


def java_overloads(size: int) -> Shape:
    def line(n: int) -> str:
        return f"class C{n} {{}}\nvoid take(C{n} c) {{ last(); }}\nvoid g{n}(C{n} c) {{ take(c); }}"

    return Shape({"A.java": lines(size, line, "class A {\nvoid last() {}\n") + "}\n"}, "g1", "last")


SHAPES = {
    shape.__name__: shape
    for shape in (
        *(wide_interface, wide_family, call_chain, import_chain, namesakes, barrel),
        *(go_interfaces, rust_conversions, cpp_overloads, java_overloads),
    )
}


def commands(shape: Shape) -> list[list[str]]:
    return [
        ["index", "--jobs", "1"],
        ["callers", shape.callee],
        ["callees", shape.caller],
        ["references", shape.callee],
        ["impact", shape.callee],
        ["path", shape.caller, shape.callee],
        ["show", shape.callee],
        ["explore", shape.callee],
        ["unused"],
        ["overview"],
        *([["implementations", shape.base]] if shape.base else []),
    ]


def costs(shape: Shape, only: list[str]) -> dict[str, tuple[float, float]]:
    """CPU seconds and megabytes by command. One that fails, or drops a file, costs infinitely much."""
    found = {}
    with tempfile.TemporaryDirectory() as root:
        for name, text in shape.files.items():
            Path(root, name).parent.mkdir(exist_ok=True)
            Path(root, name).write_text(text)
        for words in commands(shape):
            if only and words[0] not in ("index", *only):
                continue
            limited = ["sh", "-c", f'ulimit -t {_MOST_SECONDS}; exec "$@"', "sh", EDGEWISE, *words]
            with subprocess.Popen(limited, cwd=root, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
                errors = process.stderr.read().decode()
                _, status, used = os.wait4(process.pid, 0)
            found[words[0]] = used.ru_utime + used.ru_stime, used.ru_maxrss / 1024
            if status or "could not be indexed" in errors:
                print(f"`{' '.join(words)}` failed: {errors.strip()[:200]}", file=sys.stderr)
                found[words[0]] = float("inf"), float("inf")
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("shapes", nargs="*", metavar="SHAPE", help=", ".join(SHAPES))
    parser.add_argument("--size", type=int, default=200)
    parser.add_argument("--only", type=lambda text: text.split(","), default=[])
    options = parser.parse_args()
    if not set(options.shapes) <= set(SHAPES):
        parser.error(f"the shapes are {', '.join(SHAPES)}")
    too_fast = 0
    for name in options.shapes or SHAPES:
        least, small, large = (costs(SHAPES[name](size), options.only) for size in (2, options.size, 10 * options.size))
        rows = []
        for command in large:
            cells, growths = [], []
            for part, floor in enumerate((_LEAST_SECONDS, _LEAST_MEGABYTES)):
                before, after = (max(floor, each[command][part] - least[command][part]) for each in (small, large))
                growths.append(after / before)
                cells += [f"{before:.2f} to {after:.2f}", f"{after / before:.1f}"]
            is_bounded = all(growth <= _MOST_GROWTH for growth in growths)
            too_fast += not is_bounded
            rows.append([command, *cells, "" if is_bounded else "too fast"])
        print_table([name, "CPU s", "growth", "MB", "growth", ""], rows)
    sys.exit(bool(too_fast))


if __name__ == "__main__":
    main()
