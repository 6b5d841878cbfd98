"""Large projects: Home Assistant with both layers, beside Django, and the Linux kernel with layer 1.

    python benchmarks/scale.py [python] [kernel] [fetch]

The kernel comes from Debian's `linux-source-6.1`, and needs 8 GB of disk. `fetch` only downloads the projects.
"""

import sys
import tempfile
from pathlib import Path
from statistics import median

from corpora import CACHE, Corpus, command, corpora
from timing import (
    DJANGO_EDITS,
    EDGEWISE,
    NEW_FUNCTION,
    Edit,
    folder_megabytes,
    print_table,
    spread,
    timed,
    working_copy,
)

import edgewise

_HEAD = ["corpus", "lines", "wall s", "peak MB", "index MB", "s a million lines", "MB a million lines"]
_HOME_ASSISTANT = Corpus(
    "homeassistant", "python", "report", "pypi", "homeassistant", "2026.12.2", keep=["homeassistant"]
)
_HOME_ASSISTANT_EDITS = {
    "one body edit": Edit(
        "homeassistant/util/__init__.py", "unicode_slug.slugify(text", "unicode_slug.slugify(text.strip()"
    ),
    "a new function": Edit("homeassistant/util/__init__.py", "", NEW_FUNCTION),
    "a new parameter": Edit("homeassistant/core.py", "def async_services(self", "def async_services(self, added=None"),
}
_FREE_TASK = "void free_task(struct task_struct *tsk)\n{\n"
_KERNEL_EDIT = Edit("kernel/fork.c", _FREE_TASK, _FREE_TASK + '\tpr_debug("freed");\n')
_RUNS = 3


def edit_seconds(root: Path, edit: Edit, word: str = "resolve") -> list[float]:
    seconds = []
    for _ in range(_RUNS):
        with edit.made(root):
            seconds.append(timed([EDGEWISE, word], root).wall)
        timed([EDGEWISE, word], root)
    return seconds


def lines_of(root: Path) -> int:
    with edgewise.open(root, refresh=False) as graph:
        return graph.sql("SELECT sum(end_line) FROM symbols WHERE kind = 'module'")[0][0]


def built(name: str, root: Path, word: str) -> tuple[float, list[object]]:
    """The seconds, and a row of the table."""
    cost, lines = timed([EDGEWISE, word, "."], root, memory=True), lines_of(root)
    figures = cost.wall, cost.megabytes, folder_megabytes(root / ".edgewise")
    rates = cost.wall / lines * 1e6, cost.megabytes / lines * 1e6
    return cost.wall, [f"{name}, `{word}`", f"{lines:,}", *(f"{figure:,.0f}" for figure in (*figures, *rates))]


def django_root() -> Path:
    return next(corpus for corpus in corpora("django") if corpus.name == "django").root()


def python() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        django = working_copy(django_root(), Path(scratch, "django"))
        root = working_copy(_HOME_ASSISTANT.root(), Path(scratch, "homeassistant"))
        print_table(_HEAD, [built("Django", django, "resolve")[1], built("Home Assistant", root, "resolve")[1]])
        rows = []
        for name, edit in _HOME_ASSISTANT_EDITS.items():
            small, own = edit_seconds(django, DJANGO_EDITS[name]), edit_seconds(root, edit)
            rows.append([name, spread(small), spread(own), f"{median(own) / median(small):.2f}"])
        print_table(["`resolve` from a cold process", "Django s", "Home Assistant s", "ratio"], rows)
        print(f"`callers`: {timed([EDGEWISE, 'callers', 'homeassistant.util.slugify'], root).wall:.2f} s\n")


def kernel_root() -> Path:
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
    return root


def kernel() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        _, django = built("Django", working_copy(django_root(), Path(scratch, "django")), "index")
    root = kernel_root()
    command("rm", "-rf", root / ".edgewise")
    cold, row = built("Linux 6.1", root, "index")
    print_table(_HEAD, [django, row])
    seconds = edit_seconds(root, _KERNEL_EDIT, "index")
    print(f"One body edit: {spread(seconds)} s, 1/{cold / median(seconds):.0f} of the cold build")
    print(f"`callers kmalloc`: {timed([EDGEWISE, 'callers', 'include/linux/slab.h::kmalloc'], root).wall:.2f} s")


def fetch() -> None:
    print(django_root(), _HOME_ASSISTANT.root(), kernel_root(), sep="\n")


if __name__ == "__main__":
    for part in sys.argv[1:] or ("python", "kernel"):
        {"python": python, "kernel": kernel, "fetch": fetch}[part]()
