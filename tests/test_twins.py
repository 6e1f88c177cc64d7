"""Every claim is seen to fail: with a smaller constant, without a hypothesis, or on a faulty learner."""

import pytest
from support import built_in, mutant, tightened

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

BONUS = "self.beta * width(features, self._Lambda_inverse[h])"
LSVI_FAULTS = {
    "no bonus": (BONUS, "0"),
    "no square root": ("np.sqrt(squared)", "squared"),
    "Gram matrix for its inverse": (BONUS, BONUS.replace("_Lambda_inverse", "Lambda")),
    "radius ignores the episode": ("self._checked_radius(self.k)", "self._checked_radius(1)"),
    "no cap": ("bonus, self.H)", "bonus, np.inf)"),
    "argmin": ("Q.max() == Q", "Q.min() == Q"),
    "forward pass": ("reversed(range(self.H))", "range(self.H)"),
    "hidden discount": ("+ V_next @", "+ 0.99 * V_next @"),
    "one Gram matrix": ("self._gram[h] +=", "self._gram +="),
}
VTR_FAULTS = {"switches at 1.1": ("math.log(2)", "math.log(1.1)")}

FAULTY_LEARNERS = [
    ("lsvi.alg1.gram", "printed", None, "one Gram matrix"),
    ("lsvi.alg1.weights", "printed", None, "forward pass"),
    ("lsvi.alg1.weights", "printed", None, "hidden discount"),
    ("lsvi.alg1.q", "printed", None, "no bonus"),
    ("lsvi.alg1.q", "printed", None, "no square root"),
    ("lsvi.alg1.q", "printed", None, "Gram matrix for its inverse"),
    ("lsvi.alg1.q", "printed", None, "radius ignores the episode"),
    ("lsvi.alg1.q", "printed", None, "no cap"),
    ("lsvi.alg1.greedy", "printed", None, "argmin"),
    ("lsvi.B5.induction", "printed", None, "no square root"),
    ("lsvi.B5", "repaired", "theory", "no bonus"),
    ("lsvi.B5", "repaired", "calibrated", "no square root"),
    ("vtr.A3", "repaired", "theory", "switches at 1.1"),
    ("vtr.B2", "repaired", "theory", "switches at 1.1"),
]


@pytest.fixture(autouse=True)
def little_shrinking(monkeypatch):
    monkeypatch.setattr("lemmalab.evidence.search.SHRINK_BUDGET", 0)


@pytest.mark.parametrize(("id", "reading"), SMALLER_CONSTANTS)
def test_a_smaller_constant_is_refuted(id, reading):
    twin = tightened(built_in(id, reading), SMALLER_CONSTANTS[id, reading])
    assert judge(twin, twin.regimes[0], profile="quick").verdict == "refuted"


@pytest.mark.parametrize(("id", "reading", "regime", "fault"), FAULTY_LEARNERS)
def test_a_faulty_learner_is_refuted(id, reading, regime, fault):
    role, faults = ("lsvi-ucb", LSVI_FAULTS) if id.startswith("lsvi") else ("ucrl2-vtr", VTR_FAULTS)
    with learners_replaced({role: mutant(role, *faults[fault])}):
        result = judge(built_in(id, reading), regime, profile="quick")
    assert result.verdict == "refuted"
    assert result.counterexample.file
    assert result.certificate != "float"


def test_a_learner_that_never_switches_does_not_pass():
    with learners_replaced({"ucrl2-vtr": mutant("ucrl2-vtr", "determinant_doubled or stalled", "False")}):
        result = judge(built_in("vtr.A3", "repaired"), "theory", profile="quick")
    assert (result.verdict, result.expected) == ("vacuous", False)


def test_every_claim_has_a_twin_or_is_an_erratum():
    twinned = {*SMALLER_CONSTANTS, *(row[:2] for row in FAULTY_LEARNERS)}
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


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (
            "self._Lambda_inverse[h] @ self._weighted_targets(h)",
            "np.linalg.solve(self.Lambda[h], self._weighted_targets(h))",
        ),
        ("best[0] if self.rng is None else best[self.rng.integers(len(best))]", "best[-1]"),
    ],
)
def test_a_sound_rewrite_raises_no_alarm(old, new):
    with learners_replaced({"lsvi-ucb": mutant("lsvi-ucb", old, new)}):
        ids = ["lsvi.alg1.weights", "lsvi.alg1.greedy", "lsvi.B5.induction"]
        assert [judge(built_in(id), profile="quick").verdict for id in ids] == ["holds"] * 3
