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
_VIEWS = ("edges", "symbols", "routes")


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
    rows = [(view, repr(row)) for view in _VIEWS for row in graph.sql(f"SELECT * FROM {view}")]
    counts = summary.files, summary.symbols, sorted(summary.outcomes.items()), summary.pending, len(rows)
    return {*rows, ("counts", repr(counts))}


def first_difference(language, steps, everything=False, clean_builds=None):
    """None if all is well. `everything` asks the server about every site. `clean_builds` are kept by their sources."""
    versions, clean_builds = PROJECTS[language], {} if clean_builds is None else clean_builds
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch, "project")
        _write(root, _PADDING)
        _apply(root, versions, "revert", "", 0)
        with edgewise.open(root) as graph:
            if not graph.resolve(all=everything).complete:
                return f"layer 2 is incomplete from the start: {graph.status().warnings}"
            for number, edits in enumerate(steps):
                for edit in edits:
                    _apply(root, versions, *edit)
                updated = _contents(graph, everything)
                files = (path for path in sorted(root.rglob("*")) if path.is_file() and ".edgewise" not in path.parts)
                sources = {str(path.relative_to(root)): path.read_text() for path in files}
                key = everything, tuple(sources.items())
                if key not in clean_builds:
                    _write(Path(scratch, str(number), "project"), sources)
                    with edgewise.open(Path(scratch, str(number), "project")) as other:
                        clean_builds[key] = _contents(other, everything)
                if updated != (clean := clean_builds[key]):
                    lines = [f"{language}, everything={everything}, after {steps[: number + 1]}"]
                    lines += [f"  only in the update: {row}" for _, row in sorted(updated - clean)]
                    return "\n".join(lines + [f"  only in a clean build: {row}" for _, row in sorted(clean - updated)])
    return None
