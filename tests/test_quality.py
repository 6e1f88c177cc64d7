"""The search, measured: with no witnesses, on inequalities whose constants are known."""

import pytest
from sharp import SHARP, scaled
from support import built_in, tightened

from lemmalab.evidence.judge import judge


@pytest.mark.parametrize("name", SHARP)
def test_a_hundredth_of_a_per_cent_too_strong_is_refuted(name):
    assert judge(scaled(name, 0.9999)).verdict == "refuted"


@pytest.mark.parametrize("name", SHARP)
def test_the_sharp_constant_raises_no_alarm(name):
    """A search that finds nothing spends its whole budget, so benchmarks/sharp_constants.py has the default profile."""
    result = judge(scaled(name, 1), profile="quick")
    assert result.verdict == "holds"
    assert result.tightness <= 1 + 1e-9


@pytest.mark.parametrize("id", ["vtr.C3", "vtr.D1"])
def test_an_erratum_is_found_and_certified_without_its_witness(id):
    result = judge(tightened(built_in(id), 1), profile="quick")
    assert (result.verdict, result.certificate) == ("refuted", "interval")
    assert "saved witnesses" not in [evidence.name for evidence in result.evidence]


@pytest.mark.parametrize(
    ("id", "supremum"), [("lsvi.D1", 1), ("lsvi.D2.lower", 1), ("lsvi.D2.upper", 0.72135), ("vtr.A6", 1)]
)
def test_the_tightness_is_near_the_supremum(id, supremum):
    result = judge(built_in(id))
    assert 0.98 * supremum <= result.unaided.tightness <= supremum
