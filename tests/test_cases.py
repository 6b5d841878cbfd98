"""The one checker of resolution cases. tests/cases/README.md describes the format."""

import shutil
import tomllib

import pytest

import edgewise
from support import CASES, edges

SEVERAL_TARGETS = {"implements", "overrides", "dispatch"}
MANIFESTS = sorted(CASES.rglob("case.toml"))


def fault(expected, found):
    site = expected["kind"], expected["at"], expected["name"]
    here = [edge for edge in found if (edge.kind, f"{edge.path}:{edge.line}", edge.name) == site]
    target = expected["target"]
    floor = 0.9 if target == "unsure" else 0 if expected.get("possible") else 0.5
    claimed = {f"{e.target_path}:{e.target_line}" for e in here if e.target_path and e.confidence >= floor}
    if target in ("none", "unsure"):
        holds = not claimed
    elif target == "external":
        holds = not claimed and any(edge.outcome == "external" for edge in here)
    else:
        accepted = {target} if isinstance(target, str) else set(target)
        several = expected["kind"] in SEVERAL_TARGETS or expected.get("possible")
        holds = bool(claimed & accepted) and (claimed <= accepted or several)
    holds = holds and expected.get("not") not in claimed
    if "source" in expected and {edge.source for edge in here} != {expected["source"]}:
        return f"{' '.join(site)}: expected source {expected['source']}, found {[edge.source for edge in here]}"
    seen = [(e.target, e.target_line, e.outcome, e.confidence, e.evidence) for e in here] or "no such site"
    return None if holds else f"{' '.join(site)}: expected {target}, found {seen}"


@pytest.mark.parametrize("manifest", MANIFESTS, ids=[m.parent.relative_to(CASES).as_posix() for m in MANIFESTS])
def test_case(manifest, tmp_path):
    case = tomllib.loads(manifest.read_text(encoding="utf-8"))
    root = shutil.copytree(manifest.parent, tmp_path / manifest.parent.name, ignore=shutil.ignore_patterns("case.toml"))
    with edgewise.open(root) as graph:
        for layer in case.get("layers", [2]):
            summary = graph.resolve() if layer == 2 else graph.index()
            assert [each for each in summary.warnings if not each.startswith("dependencies are not installed")] == []
            assert summary.complete
            found = edges(graph)
            faults = [f"layer {layer}: {wrong}" for expected in case["edge"] if (wrong := fault(expected, found))]
            assert not faults, "\n".join(faults)


@pytest.mark.parametrize(
    "change", [{"target": "a.py:9"}, {"target": "none"}, {"target": "external"}, {"source": "a.py"}, {"not": "a.py:1"}]
)
def test_the_checker_notices_a_wrong_answer(change):
    edge = edgewise.Edge(
        "call", "a.py", 5, 1, "f", "a.py::g", "a.py::f", "a.py", 1, "resolved", False, "syntactic", 1, ""
    )
    right = {"kind": "call", "at": "a.py:5", "name": "f", "target": "a.py:1", "source": "a.py::g"}
    assert fault(right, [edge]) is None
    assert fault(right | change, [edge])
