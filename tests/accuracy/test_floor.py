"""The floors that docs/accuracy.md states, on a real project that the calibration was not fitted on."""

import subprocess

import pytest

from support import CHECKOUT, PYTHON, run_json


@pytest.mark.parametrize(("corpus", "precision", "recall"), [("flask", 0.98, 0.98), ("flask-blanked", 0.97, 0.88)])
def test_flask_stays_above_its_floor(corpus, precision, recall, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("EDGEWISE_BENCHMARKS", str(tmp_path_factory.getbasetemp() / "benchmarks"))
    fetched = subprocess.run([PYTHON, CHECKOUT / "benchmarks/corpora.py", corpus], capture_output=True, text=True)
    assert fetched.returncode == 0, fetched.stderr
    _, root, truth = fetched.stdout.split()
    report = run_json(root, "accuracy", ".", "--truth", truth, "--min-precision", precision, "--min-recall", recall)
    assert report["judged"] > 1000
    others = [
        score for score in report["results"] if score["by"] == "all" and score["kind"] not in ("call", "reference")
    ]
    assert min(min(score["precision"], score["recall"]) for score in others) >= 0.98
