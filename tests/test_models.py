"""Validators, named instances, and what the strategies reach."""

import itertools
import math

import numpy as np
import pytest
from support import STAY_OR_SWITCH, draws, known_mdp

from lemmalab import mdp
from lemmalab.mdp import LinearMDP, MixtureMDP, validate
from lemmalab.mdp.strategies import linear_mdps, mixture_mdps

ONE_STATE = {"features": [[[1.0]]], "mu": [[[1.0]]], "theta": [[0.5]]}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"mu": [[[0.9]]]}, "sum to 1, but step 0, state 0, action 0 has 0.9"),
        ({"theta": [[1.5]]}, r"rewards must lie in \[0, 1\]"),
        ({"theta": [[0.5, 0.5]]}, r"theta has shape \(1, 2\).*\(H=1, d=1\)"),
        ({"theta": [[math.nan]]}, "theta holds NaN"),
        ({"features": [[[1.0], [1.0, 0.0]]]}, "rectangular"),
        ({"start": 1}, "start=1"),
    ],
)
def test_what_is_not_an_mdp_cannot_be_built(changes, message):
    with pytest.raises(ValueError, match=message):
        LinearMDP(**ONE_STATE | changes)


def test_a_negative_probability_is_located():
    with pytest.raises(ValueError, match=r"negative, but state 1, action 0, next state 1 has -0\.5"):
        known_mdp([[[1, 0]], [[1.5, -0.5]]], [[0], [0]])


@pytest.mark.parametrize(
    ("model", "assumption"),
    [
        (LinearMDP([[[2.0]]], [[[0.5]]], [[0.25]]), r"‖φ\(s, a\)‖ ≤ 1"),
        (LinearMDP([[[0.5]]], [[[2.0]]], [[0.25]]), r"‖μ_h\(S\)‖ ≤ √d"),
        (LinearMDP([[[1.0, 0]]], [[[1.0], [0]]], [[0.5, 9]]), "‖θ_h‖ ≤ √d"),
        (MixtureMDP([[[[2.0]]]], [0.5], [[0]]), "φ_F"),
        (known_mdp([[[1, 0]], [[0, 1]]], [[0], [1]]), "every state can reach"),
    ],
)
def test_the_validator_names_the_assumption(model, assumption):
    with pytest.raises(ValueError, match=assumption):
        validate(model)


def test_signed_measures_meet_assumption_a_as_printed_but_not_its_repair():
    model = LinearMDP([[[1, 0], [0.9, 0.1]], [[1, 0], [1, 0]]], [[[1, 0], [-9, 10]]], [[0, 1]])
    validate(model, repaired=False)
    with pytest.raises(ValueError, match=r"∫ f dμ_h.*19\.02"):  # at f = (1, -1), the integral is (1, -19)
        validate(model)


def test_a_large_model_is_validated_without_listing_corners():
    rng = np.random.default_rng(0)
    features, mu = rng.dirichlet(np.ones(3), (60, 2)), rng.dirichlet(np.ones(60), (2, 3))
    U = np.linalg.qr(rng.normal(size=(3, 3))).Q
    validate(LinearMDP(features @ U, U.T @ mu, np.zeros((2, 3))))
    squeeze = 0.1 * np.eye(3) + 0.3
    with pytest.raises(ValueError, match=r"fails '‖∫ f dμ_h"):
        validate(LinearMDP(features @ squeeze, np.linalg.solve(squeeze, mu), np.zeros((2, 3))))


def test_a_model_cannot_be_changed_through_its_arrays():
    theta = np.array([[0.5]])
    model = LinearMDP(**ONE_STATE | {"theta": theta})
    theta[:] = 1
    assert model.r.item() == 0.5
    with pytest.raises(ValueError, match="read-only"):
        model.features[0, 0, 0] = 2


def test_the_hard_instance_has_its_stated_kernel_in_both_forms():
    signs, delta, gap = [1, -1, 1], 0.2, 0.06
    mixture = mdp.hard_instance(signs=signs, delta=delta, gap=gap)
    rise = [delta + np.dot(a, signs) * gap / 3 for a in itertools.product((-1, 1), repeat=3)]
    assert mixture.P[0, :, 1] == pytest.approx(rise)
    assert mixture.P[1, :, 0] == pytest.approx(delta)
    assert np.linalg.norm(mixture.theta) == pytest.approx(1 + gap)
    linear = mdp.episodic_hard_instance(signs=signs, delta=delta, gap=gap, H=2)
    assert np.allclose(linear.P, mixture.P)
    assert np.allclose(linear.r, mixture.rewards)
    validate(mixture)
    validate(linear)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: mdp.hard_instance(signs=[1], delta=0.1, gap=0.2), "gap=0.2.*negative"),
        (lambda: mdp.hard_instance(signs=[2], delta=0.1, gap=0.01), "signs"),
        (lambda: mdp.hard_instance(signs=[1] * 40, delta=0.1, gap=0.01), "1 to 16"),
        (lambda: mdp.river_swim(states=2), "states=2"),
        (lambda: mdp.river_swim(states=10**6), "limit"),
        (lambda: mdp.combination_lock(combination=[0, 3], actions=3), "from 0 to 2"),
        (lambda: linear_mdps(kinds=["convex"]), "simplex"),
    ],
)
def test_a_bad_argument_is_named(make, message):
    with pytest.raises(ValueError, match=message):
        make()


def test_only_the_whole_combination_opens_the_lock():
    lock = mdp.combination_lock(combination=[2, 0, 1], actions=3)
    values = {
        actions: mdp.policy_values(lock, np.repeat(actions, 2).reshape(3, 2))[0, 0]
        for actions in itertools.product(range(3), repeat=3)
    }
    assert values.pop((2, 0, 1)) == 1
    assert list(values.values()) == pytest.approx([0.1] * 26)


@pytest.mark.parametrize("kind", ["tabular", "simplex", "rotated", "signed"])
def test_drawn_linear_mdps_are_valid_and_their_sizes_all_differ(kind):
    models = draws(linear_mdps(kinds=[kind]), 60)
    for model in models:
        validate(model, repaired=kind != "signed")
        assert len({model.S, model.A, model.d, model.H}) == 4
    assert len({(model.S, model.H) for model in models}) > 5
    assert any((model.features < -0.1).any() for model in models) == (kind == "rotated")
    assert any((model.mu < -1).any() for model in models) == (kind in ("signed", "rotated"))
    assert any(np.ptp(mdp.optimal_q(model), axis=-1).max() > 0.3 for model in models) or kind == "signed"


@pytest.mark.parametrize("kind", ["convex", "rotated", "tabular", "hard"])
def test_drawn_mixtures_are_valid_and_their_sizes_all_differ(kind):
    models = draws(mixture_mdps(kinds=[kind]), 60)
    for model in models:
        validate(model)
        assert len({model.S, model.A, model.d}) == 3
    assert max(map(mdp.diameter, models)) > 3


def test_drawn_mixtures_include_deterministic_ones():
    assert any(np.isclose(model.P.max(axis=-1), 1).all() for model in draws(mixture_mdps()))
    validate(known_mdp(STAY_OR_SWITCH, [[0, 0], [1, 1]]))
