"""The claims' sides against values found another way, and the saved counterexamples in exact arithmetic."""

import json
import math
from fractions import Fraction

import numpy as np
import pytest
import sympy
from support import built_in

from lemmalab import mdp
from lemmalab.claims.discovery import built_in_claims
from lemmalab.claims.instances import witnesses
from lemmalab.claims.measurement import compare
from lemmalab.evidence.case import evaluate
from lemmalab.evidence.judge import judge
from lemmalab.verify.lsvi_ucb import radii
from lemmalab.verify.lsvi_ucb.calibrate import calibrate
from lemmalab.verify.ucrl2_vtr.neighbours import decision_points

BANDIT = mdp.LinearMDP.tabular([[[[1], [1]]]], [[[0.9, 0.2]]])


def sides(id, reading="printed", **inputs):
    outcome = compare(built_in(id, reading)(**inputs))
    return outcome.lhs, outcome.rhs


def kl(p, q):
    return p * math.log(p / q) + (1 - p) * math.log((1 - p) / (1 - q))


def test_potentials_by_hand():
    features = np.array([[1.0, 0], [1, 0], [0, 1]])
    assert sides("lsvi.D1", features=features, ridge=1) == pytest.approx((2 / 3 + 1 / 2, 2))
    assert sides("lsvi.D2.lower", features=features, gram0=np.eye(2)) == pytest.approx((math.log(6), 2.5))
    assert sides("lsvi.D2.upper", features=features, gram0=np.eye(2)) == pytest.approx((2.5, 2 * math.log(6)))
    assert sides("vtr.A5", features=features, ridge=1) == pytest.approx((3, 4 * math.log(2.5)))
    assert sides("vtr.A5", "repaired", features=features, ridge=1) == pytest.approx((2.5, 4 * math.log(2.5)))


def test_optimism_by_hand():
    """After three pulls of the better arm, its Q is 2.7/4 + 0.3/2, which falls short of 0.9 by half its bonus."""
    outcome = evaluate(
        built_in("lsvi.B5", "repaired"), {"model": BANDIT, "beta": 0.3, "history": [[[0, 0, 0]]] * 3}
    ).outcome
    assert (outcome.status, outcome.lhs, outcome.tightness) == ("violated", pytest.approx(0.075), pytest.approx(1.5))
    assert outcome.where == {"episode": 3, "step": 0, "state": 0, "action": 0}


def test_the_divergence_of_a_constant_policy_is_that_of_a_markov_chain():
    delta, gap, steps = 0.3, 0.1, 7
    policy = dict.fromkeys(decision_points(steps), (1, 1))
    rises = [delta, delta + gap]  # under θ' and θ

    def visits(rise, horizon):
        P = np.array([[1 - rise, rise], [delta, 1 - delta]])
        return sum(np.linalg.matrix_power(P, t)[0, 0] for t in range(horizon))

    expected = kl(*rises) * visits(rises[0], steps - 1), 16 * gap**2 / (4 * delta) * visits(rises[1], steps)
    found = sides("vtr.C4", delta=delta, gap=gap, signs=[1, 1], flip=0, steps=steps, policy=policy)
    assert found == pytest.approx(expected)


def test_the_divergence_follows_the_history():
    """The second action is used only after the path 00."""
    lhs, _ = sides("vtr.C4", delta=0.3, gap=0.1, signs=[1], flip=0, steps=3, policy={"0": [1], "00": [-1]})
    assert lhs == pytest.approx(kl(0.2, 0.4) + 0.8 * kl(0.4, 0.2))


@pytest.mark.parametrize(
    ("d", "H", "K", "beta"), [(2, 2, 10**3, 56.86), (2, 2, 10**7, 73.57), (4, 3, 10**3, 150.42), (8, 5, 10**4, 502.84)]
)
def test_the_theory_radius(d, H, K, beta):
    assert radii.theory_radius(d, H, K) == pytest.approx(beta, abs=0.005)


def test_optimism_at_the_theory_radius_is_vacuous_until_the_stated_horizon():
    """With one action and no reward, Q is the bonus alone, so the horizon is exact."""
    model, claim = mdp.LinearMDP([[[1.0]]], [[[1.0]]], [[0.0]]), built_in("lsvi.B5", "repaired")
    horizon = radii.first_uncapped_horizon(model)
    for K, status in [(horizon - 1, "trivial"), (horizon, "holds")]:
        assert evaluate(claim, {"model": model, "beta": radii.theory_radius(1, 1, K), "episodes": K}).status == status
    result = judge(claim, "theory", profile="quick")
    assert (result.verdict, result.expected) == ("vacuous", True)
    assert result.informative_at > 100


def test_a_calibrated_radius_is_near_the_smallest_that_works():
    assert calibrate(built_in("lsvi.B5", "repaired"), BANDIT, episodes=5, clean_runs=3) == pytest.approx(
        0.9 * 1.02, abs=0.002
    )
    for name, model in radii.NAMED_MODELS.items():
        mdp.validate(model)
        inputs = {
            "model": model,
            "beta": 0.7 * radii.calibrated_radius("optimism", name),
            "episodes": radii.CALIBRATED_EPISODES,
        }
        outcomes = (evaluate(built_in("lsvi.B5", "repaired"), inputs | {"seed": seed}) for seed in range(20))
        assert any(outcome.status == "violated" for outcome in outcomes)


WITNESSED = ["lsvi.B1", "lsvi.C2", "vtr.A3", "vtr.A5", "vtr.B2", "vtr.C2.x0", "vtr.C3", "vtr.D1", "vtr.feature-norm"]


def test_no_witness_is_lost_or_left_untested():
    assert {claim.id for claim in built_in_claims() if claim.erratum and any(witnesses(claim))} == set(WITNESSED)


@pytest.mark.parametrize("id", WITNESSED)
def test_each_witness_refutes_the_printed_reading_and_not_the_repair(id):
    printed, repaired = built_in(id), built_in(id, "repaired")
    assert {evaluate(printed, inputs).status for _, inputs in witnesses(printed)} == {"violated"}
    assert {evaluate(repaired, inputs).status for _, inputs in witnesses(repaired)} <= {"holds", "trivial", "unmet"}


def test_the_fibonacci_witness_in_exact_arithmetic():
    [(path, _)] = witnesses(built_in("vtr.A5"))
    squares = [Fraction(x) ** 2 for [x] in json.loads(path.read_bytes(), parse_float=Fraction)["inputs"]["features"]]
    lhs = sum(min(1, square / (1 + sum(squares[: max(t - 1, 0)]))) for t, square in enumerate(squares))
    rhs = 2 * sympy.log(sympy.Rational(1 + len(squares) * max(squares)))
    assert (sympy.Rational(lhs) - rhs).evalf(50) > 0.01


def test_the_other_witnesses_in_exact_arithmetic():
    half, twentieth = sympy.Rational(1, 2), sympy.Rational(1, 20)
    divergence = half * sympy.log(half / twentieth) + half * sympy.log(half / (1 - twentieth))
    bound = 2 * (half - twentieth) ** 2 / half
    exact = {"vtr.D1": (divergence, bound), "vtr.A3": (6, sympy.log(314)), "vtr.B2": (1, 2 * sympy.log(3 * half))}
    for id, (lhs, rhs) in exact.items():
        assert lhs > rhs
        assert sides(id, **witnesses(built_in(id))[-1][1]) == pytest.approx((float(lhs), float(rhs)))


def test_every_claim_is_described_and_uses_only_claims_that_exist():
    claims = built_in_claims()
    for claim in claims:
        assert all([claim.source, claim.statement, claim.intuition])
        assert set(claim.uses) <= {other.id for other in claims} - {claim.id}
