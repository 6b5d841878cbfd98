"""After any sequence of edits, an updated index equals a clean build. benchmarks/sequences.py runs many more."""

import pytest
from core.editing import Trial, draw

# Fewer steps where the server is slow to start.
STEPS = {"python": 6, "typescript": 4, "go": 3, "c": 2, "cpp": 2, "rust": 1, "java": 1}


@pytest.mark.parametrize("language", STEPS)
def test_an_update_equals_a_clean_build(tmp_path, language):
    assert Trial(tmp_path, language, everything=True).first_difference(draw(language, 0, STEPS[language])) is None


def test_so_it_does_when_a_file_moves_and_comes_back(tmp_path):
    steps = [[("rewrite", "pkg/factory.py", 1)], [("move", "pkg/kinds.py", 1)], [("revert", "", 0)]]
    assert Trial(tmp_path, "python").first_difference(steps) is None


def test_so_it_does_when_an_imported_module_starts_further_down(tmp_path):
    assert Trial(tmp_path, "typescript", everything=True).first_difference([[("shift", "src/factory.ts", 0)]]) is None
