"""From measurements to confidences."""

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edgewise.binding.sites import Site, external, ranked, resolved
from edgewise.languages.catalog import implementation, specs
from edgewise.resolution.confidence import Band, Calibration, Measurement, Table

TABLES = sorted(name for name, spec in specs().items() if (spec.folder / "calibration.json").exists())


def table(rules):
    return Calibration("python", Table(rules=rules))


@pytest.mark.parametrize(
    ("measurement", "settled"),
    [
        (Measurement(1000, 1000, 1000), True),
        (Measurement(1000, 1000, 990), False),
        (Measurement(10, 10, 10), False),
        (Measurement(100_000, 1000, 1000), False),
    ],
    ids=["precise", "imprecise", "few samples", "rarely judged"],
)
def test_only_a_rule_that_is_proved_skips_the_server(measurement, settled):
    measured = table({"call import syntactic resolved": measurement})
    assert measured.is_settled(Site("call", 1, 1, "f", "a.py", resolved("import", "b.py::f"))) == settled
    assert not measured.is_settled(Site("call", 1, 1, "f", "a.py", external("import")))


def test_a_narrower_case_starts_from_the_wider_one():
    wide = {"call return-flow syntactic resolved": Measurement(1000, 1000, 900)}
    assert table(wide).precision("reference", "return-flow", "unconfirmed") == pytest.approx(0.9, abs=0.002)
    both = table(wide | {"call return-flow unconfirmed resolved": Measurement(1000, 1000, 600)})
    assert both.precision("call", "return-flow", "unconfirmed") == pytest.approx(0.6, abs=0.01)
    assert both.precision("call", "return-flow", "syntactic") == pytest.approx(0.9, abs=0.002)


def test_a_share_becomes_the_precision_measured_at_that_share():
    bands = [Band(0.2, 1000, 50), Band(0.6, 1000, 800)]
    measured = table({"call same-name syntactic ambiguous": Measurement(2000, 2000, 850, bands=bands)})
    verdict = ranked("same-name", {"a": 0.6, "b": 0.2}, 0.2)
    assert measured.confidences("call", verdict, "syntactic") == pytest.approx([0.8, 0.05], abs=0.005)


@settings(deadline=None, derandomize=True, database=None)
@given(
    rights=st.lists(st.integers(0, 100), min_size=1, max_size=9),
    weights=st.lists(st.floats(0.01, 10), min_size=1, max_size=6),
    elsewhere=st.floats(0, 3),
)
def test_guesses_keep_their_order_are_never_sure_and_sum_to_at_most_one(rights, weights, elsewhere):
    bands = [Band((number + 1) / len(rights), 100, right) for number, right in enumerate(rights)]
    row = Measurement(100 * len(bands), 100 * len(bands), sum(rights), bands=bands)
    verdict = ranked("same-name", {str(number): weight for number, weight in enumerate(weights)}, elsewhere)
    confidences = table({"call same-name syntactic ambiguous": row}).confidences("call", verdict, "syntactic")
    assert confidences == sorted(confidences, reverse=True)
    assert 0 <= confidences[-1] <= confidences[0] < 0.9
    assert sum(confidences) <= 1 + 1e-9


@pytest.mark.parametrize("language", TABLES)
def test_a_shipped_table_is_of_todays_rules_and_marks_the_cautious_ones(language):
    shipped = msgspec.json.decode((specs()[language].folder / "calibration.json").read_bytes(), type=Table)
    assert shipped.corpora
    for case, row in shipped.rules.items():
        _, evidence, stage, _ = case.split()
        assert stage == "server" or evidence.rstrip("?") in implementation(language).rules, case
        assert row.right <= row.samples <= row.edges
        assert row.cautious == row.is_scant
