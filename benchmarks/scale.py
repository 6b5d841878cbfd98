"""Large projects: Home Assistant with both layers, beside Django, and the Linux kernel with layer 1.

    python benchmarks/scale.py [python] [kernel]

The kernel comes from Debian's `linux-source-6.1`, and needs 4 GB of disk.
"""

import sys
import tempfile
from pathlib import Path

from corpora import CACHE, Corpus, command, corpora
from timing import EDGEWISE, edit_body, folder_megabytes, print_table, timed, working_copy

import edgewise

_HEAD = ["corpus", "lines", "wall s", "peak MB", "index MB", "s a million lines", "MB a million lines"]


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
        edit_body(root / "homeassistant/util/__init__.py", "slug = unicode_slug.slugify(", 1)
        print(f"One body edit: {timed([EDGEWISE, 'resolve'], root).wall:.2f} s")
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
    print_table(_HEAD, [built("Linux 6.1", root, "index")])
    print(f"`callers kmalloc`: {timed([EDGEWISE, 'callers', 'include/linux/slab.h::kmalloc'], root).wall:.2f} s")


if __name__ == "__main__":
    for part in sys.argv[1:] or ("python", "kernel"):
        {"python": python, "kernel": kernel}[part]()
