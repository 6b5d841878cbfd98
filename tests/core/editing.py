"""Seeded sequences of edits to the projects of versions.py, after each of which an update must equal a clean build."""

import random
import shutil
import tempfile
from pathlib import Path

from core.versions import PROJECTS

import edgewise

_ACTIONS = ["rewrite"] * 10 + ["shift", "delete", "move", "revert"]
# With more files, an edit is published as a delta.
_PADDING = {f"padding/file{number}.sh": "true\n" for number in range(24)}
_ALL_ROWS = " UNION ALL ".join(
    f"SELECT '{view}', {view}::VARCHAR FROM {view}" for view in ("edges", "symbols", "routes")
)


def draw(language, seed, length):
    """Steps, each a list of the edits between two updates."""
    chance, names = random.Random(f"{language} {seed}"), list(PROJECTS[language])

    def edit():
        return chance.choice(_ACTIONS), chance.choice(names), chance.randrange(1, 60)

    return [[edit() for _ in range(chance.choice((1, 1, 1, 2)))] for _ in range(length)]


def _write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


def _apply(root, versions, action, name, number):
    path = root / name
    if action == "revert":
        shutil.rmtree(root / "moved", ignore_errors=True)
        _write(root, {name: texts[0] for name, texts in versions.items()})
    elif action == "rewrite" or not path.exists():
        texts = [text for text in versions[name] if not path.exists() or text != path.read_text()]
        _write(root, {name: texts[number % len(texts)]})
    elif action == "shift":
        path.write_text("\n" * (1 + number % 2) + path.read_text())
    else:
        _write(root, {f"moved/{path.name}": path.read_text()} if action == "move" else {})
        path.unlink()


def _contents(graph, everything):
    summary = graph.resolve(all=everything)
    rows = list(graph.sql(_ALL_ROWS))
    counts = summary.files, summary.symbols, sorted(summary.outcomes.items()), summary.pending, len(rows)
    return {*rows, ("counts", repr(counts))}


class Trial:
    """Sequences for one language, in a folder of its own. With `everything`, the server is asked about every site."""

    def __init__(self, folder, language, everything=False):
        self._folder, self._language, self._everything = Path(folder), language, everything
        self._clean_builds = {}
        self._start = self._folder / "start" / "project"
        _write(self._start, _PADDING | {name: texts[0] for name, texts in PROJECTS[language].items()})
        with edgewise.open(self._start) as graph:
            summary = graph.resolve(all=everything)
            assert summary.complete, summary.warnings
            self._clean_builds[_sources(self._start)] = _contents(graph, everything)

    def first_difference(self, steps):
        """None if all is well."""
        with tempfile.TemporaryDirectory(dir=self._folder) as scratch:
            root = shutil.copytree(self._start, Path(scratch, "project"))
            with edgewise.open(root) as graph:
                for number, edits in enumerate(steps):
                    for edit in edits:
                        _apply(root, PROJECTS[self._language], *edit)
                    updated, clean = _contents(graph, self._everything), self._clean_build(_sources(root))
                    if updated != clean:
                        lines = [f"{self._language}, everything={self._everything}, after {steps[: number + 1]}"]
                        lines += [f"  only in the update: {row}" for _, row in sorted(updated - clean)]
                        lines += [f"  only in a clean build: {row}" for _, row in sorted(clean - updated)]
                        return "\n".join(lines)
        return None

    def _clean_build(self, sources):
        if sources not in self._clean_builds:
            with tempfile.TemporaryDirectory(dir=self._folder) as scratch:
                _write(Path(scratch, "project"), dict(sources))
                with edgewise.open(Path(scratch, "project")) as graph:
                    self._clean_builds[sources] = _contents(graph, self._everything)
        return self._clean_builds[sources]


def _sources(root):
    files = (path for path in sorted(root.rglob("*")) if path.is_file() and ".edgewise" not in path.parts)
    return tuple((str(path.relative_to(root)), path.read_text()) for path in files)
