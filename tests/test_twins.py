"""Every claim is seen to fail: with a smaller constant, without a hypothesis, or on a faulty learner."""

import pytest
from faults import FAULTS, LSVI, VTR, edited, learner_from
from support import built_in, tightened
from test_long_rows import LONG_TWINS

from lemmalab.claims.discovery import built_in_claims
from lemmalab.evidence.judge import judge
from lemmalab.evidence.necessity import drop
from lemmalab.runs.roles import learners_replaced

SMALLER_CONSTANTS = {
    ("lsvi.D1", "printed"): 0.99,
    ("lsvi.eq25", "printed"): 0.99,
    ("lsvi.D2.lower", "printed"): 0.99,
    ("lsvi.D2.upper", "printed"): 0.7,
    ("lsvi.D5.packing", "printed"): 0.9,
    ("lsvi.D5", "printed"): 0.4,
    ("lsvi.D6", "printed"): 0.2,
    ("vtr.span", "printed"): 0.6,
    ("vtr.A3", "repaired"): 0.55,
    ("vtr.B2", "repaired"): 0.2,
    ("vtr.A5", "repaired"): 0.6,
    ("vtr.A6", "printed"): 0.99,
    ("vtr.thm5.3.rate", "printed"): 0.99,
    ("vtr.C3", "repaired"): 0.99,
    ("vtr.D1", "repaired"): 0.45,
    ("vtr.C4", "printed"): 0.15,
    ("vtr.C4.chain-rule", "printed"): 0.999,
}

# test_faults.py has the twins of the identities. These are those of the guarantees.
NO_BONUS, NO_ROOT = (FAULTS["lsvi-ucb"][name][1] for name in ("no bonus", "no square root"))
INFLATED = [(LSVI, "self._weighted_targets(h))", "self._weighted_targets(h) * 3)")]
EAGER = [(VTR, "math.log(2)", "math.log(1.1)")]
FAULTY_LEARNERS = [
    ("lsvi.B4.pathwise", "printed", None, INFLATED),
    ("lsvi.B4", "repaired", "calibrated", INFLATED),
    ("lsvi.B5.induction", "printed", None, NO_ROOT),
    ("lsvi.B5", "repaired", "theory", NO_BONUS),
    ("lsvi.B5", "repaired", "calibrated", NO_ROOT),
    ("lsvi.B6.pathwise", "printed", None, [(LSVI, "bonus, self.H)", "4 * bonus, self.H)")]),
    ("lsvi.B6", "repaired", "calibrated", INFLATED),
    ("vtr.alg1.variance", "printed", None, [(VTR, "-D / 2), D / 2)", "0), D / 2)")]),
    ("vtr.alg1.empty", "printed", None, [(VTR, "plausible.empty, u", "False, u")]),
    ("vtr.optimism", "printed", None, FAULTS["ucrl2-vtr"]["a discount in value iteration"][1]),
    ("vtr.A3", "repaired", "theory", EAGER),
    ("vtr.B2", "repaired", "theory", EAGER),
]


@pytest.fixture(autouse=True)
def little_shrinking(monkeypatch):
    monkeypatch.setattr("lemmalab.evidence.search.SHRINK_BUDGET", 0)


@pytest.mark.parametrize(("id", "reading"), SMALLER_CONSTANTS)
def test_a_smaller_constant_is_refuted(id, reading):
    twin = tightened(built_in(id, reading), SMALLER_CONSTANTS[id, reading])
    assert judge(twin, twin.regimes[0], profile="quick").verdict == "refuted"


@pytest.mark.parametrize(("id", "reading", "regime", "edits"), FAULTY_LEARNERS)
def test_a_faulty_learner_is_refuted(id, reading, regime, edits):
    role = "lsvi-ucb" if id.startswith("lsvi") else "ucrl2-vtr"
    with learners_replaced({role: learner_from(role, edited(edits))}):
        result = judge(built_in(id, reading), regime, profile="quick")
    assert result.verdict == "refuted"
    assert result.counterexample.file
    assert result.certificate != "float"


def test_a_learner_that_never_switches_does_not_pass():
    lazy = learner_from("ucrl2-vtr", edited([(VTR, "determinant_doubled or stalled", "False")]))
    with learners_replaced({"ucrl2-vtr": lazy}):
        result = judge(built_in("vtr.A3", "repaired"), "theory", profile="quick")
    assert (result.verdict, result.expected) == ("vacuous", False)


def test_every_claim_has_a_twin_or_is_an_erratum():
    twinned = {*SMALLER_CONSTANTS, *(row[:2] for row in FAULTY_LEARNERS)}
    twinned |= {(id, "printed") for faults in FAULTS.values() for id, _ in faults.values()}
    twinned |= {*LONG_TWINS, ("vtr.thm5.1", "printed"), ("vtr.thm5.1", "repaired")}  # in test_long_rows.py
    assert twinned == {(claim.id, claim.reading) for claim in built_in_claims() if not claim.erratum}


@pytest.mark.parametrize(
    ("id", "reading", "hypothesis"),
    [
        ("lsvi.D2.upper", "printed", "‖φ_t‖ ≤ 1"),
        ("vtr.A6", "printed", "A ⪰ B"),
        ("vtr.thm5.3.rate", "printed", "T ≥ D²d³"),
        ("vtr.D1", "repaired", "-δ/√2 ≤ ε"),
    ],
)
def test_a_dropped_hypothesis_is_missed(id, reading, hypothesis):
    claim = built_in(id, reading)
    necessity, _ = drop(claim, hypothesis, claim.experiments, profile="quick", seed=0, file="dropped")
    assert (necessity.finding, necessity.counterexample.outcome.precision != "float") == ("needed", True)


@pytest.mark.parametrize("id", ["vtr.A3", "vtr.B2", "vtr.A5"])
def test_an_erratum_does_not_depend_on_the_learner_under_test(id):
    claim = built_in(id)
    with learners_replaced({"ucrl2-vtr": object}):
        result = judge(claim, claim.regimes[0], profile="quick")
    assert result.verdict == "refuted"
    assert result.certificate == "interval"
    assert not any(evidence.undecided for evidence in result.evidence)
