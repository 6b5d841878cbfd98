"""The parts of the benchmarks that shape a figure."""

import ast
import importlib
import re

import pytest

from edgewise.accuracy.claims import Claim
from edgewise.accuracy.oracles.base import TruthSite, TruthTarget
from edgewise.accuracy.scoring import judge
from support import CHECKOUT


@pytest.fixture
def benchmark_module(monkeypatch):
    monkeypatch.syspath_prepend(CHECKOUT / "benchmarks")
    return importlib.import_module


def test_blanking_removes_every_annotation_and_moves_no_call(benchmark_module):
    typed = """class Loom:
    width: Gone
    depth: (  # why
        Gone
    ) = one()
    def weave(self, wool: "Gone[é]" = two(), *more: Gone) -> Gone[
        Gone,  # which: Gone
    ]: return three()
"""
    blanked = benchmark_module("blanking").blanked(typed.encode()).decode()

    def calls(text):
        return [(n, m.start()) for n, line in enumerate(text.split("\n")) for m in re.finditer(r"\w+\(\)", line)]

    assert "Gone" not in blanked
    assert calls(blanked) == calls(typed)
    assert sum(isinstance(node, ast.Call) for node in ast.walk(ast.parse(blanked))) == 3


def test_calibration_takes_only_the_best_of_the_candidates_that_the_truth_accepts(benchmark_module):
    calibrate = benchmark_module("calibrate")
    site = TruthSite("call", "a.py", 1, 1, "f", (TruthTarget("b.py", 1, 1, "f"), TruthTarget("b.py", 2, 2, "f")))
    claims = [
        Claim("call", "a.py", 1, 1, "f", "b.py", line, share, outcome="ambiguous", share=share)
        for line, share in ((1, 0.7), (2, 0.3))
    ]
    row = calibrate.measurement(2, list(calibrate.exclusive(judge(claims, [site]))))
    assert [(band.share, band.samples, band.right) for band in row.bands] == [(0.3, 1, 0), (0.7, 1, 1)]
    assert row.cautious


def test_no_project_is_both_fitted_and_reported(benchmark_module):
    corpora = benchmark_module("corpora").corpora
    fitted, reported = ({(c.package, c.folder, *c.keep) for c in corpora(role=role)} for role in ("fit", "report"))
    assert fitted and reported
    assert fitted.isdisjoint(reported)
