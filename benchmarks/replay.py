"""Replays real releases over one index, and checks after each that it equals a clean build, both layers.

python benchmarks/replay.py
"""

import dataclasses
import io
import shutil
import sys
import tempfile
from pathlib import Path

from corpora import corpora
from timing import print_table, working_copy

import edgewise

_VERSIONS = [f"5.2.{patch}" for patch in range(1, 8)]


def contents(graph: edgewise.Graph) -> tuple[bytes, object]:
    exported = io.BytesIO()
    graph.export("jsonl", exported)
    return exported.getvalue(), graph.sql("SELECT * FROM symbols ORDER BY id").results


def main() -> int:
    [django] = [corpus for corpus in corpora("django") if corpus.name == "django"]
    rows = []
    with tempfile.TemporaryDirectory() as scratch, edgewise.open(Path(scratch)) as graph:
        for version in _VERSIONS:
            release = dataclasses.replace(django, version=version).root()
            shutil.rmtree(graph.root / "django", ignore_errors=True)
            working_copy(release / "django", graph.root / "django")
            summary = graph.resolve()
            with (
                tempfile.TemporaryDirectory() as other,
                edgewise.open(working_copy(release, Path(other, "a"))) as clean,
            ):
                clean.resolve()
                rows.append([version, summary.parsed, summary.bound, summary.asked, contents(graph) == contents(clean)])
    print_table(["Django", "files parsed", "files bound", "sites asked", "equals a clean build"], rows)
    return int(not all(row[-1] for row in rows))


if __name__ == "__main__":
    sys.exit(main())
