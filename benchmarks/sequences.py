"""Checks that updates equal clean builds, over seeded sequences of edits to what files can see of each other.

    python benchmarks/sequences.py [LANGUAGE[=SEQUENCES] ...] [--steps 2] [--seed 1]

By default it runs 500 sequences, fewest where the server is slow to start. Every other one asks the server about all
sites. The projects and edits are those of tests/core/versions.py.
"""

import argparse
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from core.editing import Trial, draw

_SEQUENCES = {"python": 200, "typescript": 140, "cpp": 50, "go": 50, "c": 40, "rust": 10, "java": 10}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("languages", nargs="*", default=list(_SEQUENCES))
    parser.add_argument("--steps", type=int, default=2)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    faults = 0
    for language, _, given in (word.partition("=") for word in options.languages):
        count, differing = int(given or _SEQUENCES[language]), 0
        with tempfile.TemporaryDirectory() as scratch:
            trials = [Trial(Path(scratch, str(everything)), language, everything) for everything in (False, True)]
            for seed in range(options.seed, options.seed + count):
                if difference := trials[seed % 2].first_difference(draw(language, seed, options.steps)):
                    differing += 1
                    print(f"seed {seed}: {difference}", flush=True)
        print(f"{language}: {differing} of {count} sequences differ from clean builds", flush=True)
        faults += differing
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
