"""Large projects: Home Assistant with both layers, beside Django, and the Linux kernel with layer 1.

    python benchmarks/scale.py [python] [kernel]

The kernel comes from Debian's `linux-source-6.1`, and needs 4 GB of disk.
"""

import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from corpora import CACHE, Corpus, command, corpora
from timing import (
    DJANGO_EDITS,
    EDGEWISE,
    Edit,
    add_function,
    add_parameter,
    edit_body,
    folder_megabytes,
    print_table,
    spread,
    timed,
    working_copy,
)

import edgewise

_HEAD = ["corpus", "lines", "wall s", "peak MB", "index MB", "s a million lines", "MB a million lines"]
_HOME_ASSISTANT_EDITS: dict[str, Edit] = {
    "one body edit": lambda root, n: edit_body(root / "homeassistant/util/__init__.py", "unicode_slug.slugify(", n),
    "a new function": lambda root, n: add_function(root / "homeassistant/util/__init__.py", n),
    "a new parameter": lambda root, n: add_parameter(root / "homeassistant/core.py", "async_services", n),
}
_RUNS = 3


def edit_seconds(root: Path, edit: Edit, word: str = "resolve") -> list[float]:
    seconds = []
    for number in range(_RUNS):
        edit(root, number)
        seconds.append(timed([EDGEWISE, word], root).wall)
    return seconds


def lines_of(root: Path) -> int:
    with edgewise.open(root, refresh=False) as graph:
        return graph.sql("SELECT sum(end_line) FROM symbols WHERE kind = 'module'")[0][0]


def built(name: str, root: Path, word: str) -> list[object]:
    cost, lines = timed([EDGEWISE, word, "."], root, memory=True), lines_of(root)
    figures = cost.wall, cost.megabytes, folder_megabytes(root / ".edgewise")
    rates = cost.wall / lines * 1e6, cost.megabytes / lines * 1e6
    return [f"{name}, `{word}`", f"{lines:,}", *(f"{figure:,.0f}" for figure in (*figures, *rates))]


def python() -> None:
    [django] = [corpus for corpus in corpora("django") if corpus.name == "django"]
    large = Corpus("homeassistant", "python", "report", "pypi", "homeassistant", "2026.12.2", keep=["homeassistant"])
    with tempfile.TemporaryDirectory() as scratch:
        roots = {corpus.name: working_copy(corpus.root(), Path(scratch, corpus.name)) for corpus in (django, large)}
        print_table(_HEAD, [built(name, root, "resolve") for name, root in roots.items()])
        root = roots[large.name]
        rows = []
        for name, edit in _HOME_ASSISTANT_EDITS.items():
            small, own = edit_seconds(roots[django.name], DJANGO_EDITS[name]), edit_seconds(root, edit)
            rows.append([name, spread(small), spread(own), f"{median(own) / median(small):.2f}"])
        print_table(["`resolve` from a cold process", "Django s", "Home Assistant s", "ratio"], rows)
        print(f"`callers`: {timed([EDGEWISE, 'callers', 'homeassistant.util.slugify'], root).wall:.2f} s\n")


def kernel() -> None:
    root = CACHE / "corpora" / "linux-source-6.1"
    if not root.exists():
        root.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=root.parent) as scratch:
            command("apt-get", "download", root.name, folder=Path(scratch))
            command("dpkg-deb", "--extract", *Path(scratch).glob("*.deb"), scratch)
            command("tar", "-xf", Path(scratch, "usr/src", f"{root.name}.tar.xz"), "-C", scratch)
            # Debian adds a rule for its own packaging, which ignores all at the top but debian/.
            ignores = Path(scratch, root.name, ".gitignore")
            ignores.write_text(ignores.read_text().replace("\n/*\n", "\n"))
            Path(scratch, root.name).rename(root)
    command("rm", "-rf", root / ".edgewise")
    started = time.perf_counter()
    print_table(_HEAD, [built("Linux 6.1", root, "index")])
    cold, edited = time.perf_counter() - started, root / "kernel/fork.c"
    original = edited.read_text()
    head = "void free_task(struct task_struct *tsk)\n{\n"
    assert head in original

    def edit(_: Path, number: int) -> None:
        edited.write_text(original.replace(head, f'{head}\tpr_debug("{number}");\n'))

    try:
        seconds = edit_seconds(root, edit, "index")
        print(f"One body edit: {spread(seconds)} s, 1/{cold / median(seconds):.0f} of the cold build")
    finally:
        edited.write_text(original)
    timed([EDGEWISE, "index"], root)
    print(f"`callers kmalloc`: {timed([EDGEWISE, 'callers', 'include/linux/slab.h::kmalloc'], root).wall:.2f} s")


if __name__ == "__main__":
    for part in sys.argv[1:] or ("python", "kernel"):
        {"python": python, "kernel": kernel}[part]()
