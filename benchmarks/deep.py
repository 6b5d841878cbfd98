"""What jedi's second opinion adds to `resolve` on untyped code, and what it costs.

python benchmarks/deep.py [NAME ...]
"""

import sys
import tempfile
import time
from pathlib import Path

from corpora import corpora
from timing import print_table

from edgewise.accuracy.layout import figure
from edgewise.accuracy.measuring import measure
from edgewise.accuracy.sources import Sources
from edgewise.model import LIKELY


def main() -> None:
    rows = []
    for corpus in corpora(*sys.argv[1:] or ("rich-blanked", "flask-blanked")):
        truth, cells, seconds = corpus.truth(), [], []
        for deep in (False, True):
            with tempfile.TemporaryDirectory() as index:
                started = time.perf_counter()
                claims = corpus.claims(Path(index), 2, deep=deep)
                seconds.append(time.perf_counter() - started)
            scores = measure(Sources(corpus.root()), claims, truth, LIKELY, 0).results
            [calls] = [score for score in scores if (score.layer, score.kind, score.by) == (2, "call", "all")]
            cells.append(f"{figure(calls.precision)} / {figure(calls.recall)}")
        rows.append([corpus.name, *cells, f"{seconds[1] / seconds[0]:.1f}"])
    print_table(["corpus", "resolve", "resolve --deep", "times as long"], rows)


if __name__ == "__main__":
    main()
