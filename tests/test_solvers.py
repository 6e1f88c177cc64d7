"""The exact solvers, against closed forms and against brute force."""

import itertools
import math

import numpy as np
import pytest
from support import STAY_OR_SWITCH, draws, known_mdp

from lemmalab import mdp
from lemmalab.mdp.strategies import linear_mdps, mixture_mdps


def test_q_star_by_hand():
    model = mdp.LinearMDP.tabular([STAY_OR_SWITCH] * 2, [[[0.3, 0], [1, 0]]] * 2)
    assert mdp.optimal_q(model).tolist() == [[[0.6, 1], [2, 0.3]], [[0.3, 0], [1, 0]]]


def test_no_policy_beats_q_star_and_its_greedy_policy_attains_it():
    rng = np.random.default_rng(0)
    for model in draws(linear_mdps(), 40):
        Q = mdp.optimal_q(model)
        assert mdp.policy_values(model, Q.argmax(axis=-1)) == pytest.approx(Q.max(axis=-1))
        other = mdp.policy_values(model, rng.integers(model.A, size=(model.H, model.S)))
        assert (other <= Q.max(axis=-1) + 1e-12).all()


def test_a_policy_with_an_unknown_action_is_refused():
    with pytest.raises(ValueError, match="action -1"):
        mdp.gain_and_bias(mdp.river_swim(states=3), [0, -1, 0])


def test_river_swim_has_its_reference_figures():
    river = mdp.river_swim()
    mdp.validate(river)
    policy = mdp.optimal_policy(river)
    gain, bias = mdp.gain_and_bias(river, policy)
    assert policy.tolist() == [1] * 6
    assert gain == pytest.approx(0.428622, abs=1e-6)
    assert (np.ptp(bias), mdp.diameter(river)) == pytest.approx((6.3103, 14.7223), abs=1e-4)


def test_the_hard_instance_has_its_closed_forms():
    delta, gap = 0.1, 0.025
    model = mdp.hard_instance(signs=[1, -1, -1], delta=delta, gap=gap)
    policy = mdp.optimal_policy(model)
    gain, bias = mdp.gain_and_bias(model, policy)
    assert policy[0] == 0b100
    assert gain == pytest.approx((delta + gap) / (2 * delta + gap))
    assert (np.ptp(bias), mdp.diameter(model)) == pytest.approx((1 / (2 * delta + gap), 1 / delta))


def test_a_periodic_policy():
    gain, bias = mdp.gain_and_bias(known_mdp(STAY_OR_SWITCH, [[0, 0], [0, 1]]), [1, 1])
    assert [*gain, *bias] == pytest.approx([0.5, 0.5, -0.25, 0.25])


def test_a_model_that_does_not_communicate():
    """From state 0 the reward of 1 leads to a poor trap, and the patient action to either trap."""
    model = known_mdp([[[0, 1, 0], [0, 0.5, 0.5]], [[0, 1, 0]] * 2, [[0, 0, 1]] * 2], [[1, 0], [0.2, 0.2], [0.6, 0.6]])
    assert mdp.gain_and_bias(model, mdp.optimal_policy(model))[0] == pytest.approx([0.4, 0.2, 0.6])
    assert mdp.diameter(model) == math.inf


def test_gain_bias_and_diameter_against_brute_force():
    for model in draws(mixture_mdps(), 40):
        states, best = np.arange(model.S), 0
        for policy in map(list, itertools.product(range(model.A), repeat=model.S)):
            P, r = model.P[states, policy], model.rewards[states, policy]
            gain, bias = mdp.gain_and_bias(model, policy)
            assert gain == pytest.approx(np.linalg.matrix_power((np.eye(model.S) + P) / 2, 2**16) @ r, abs=1e-8)
            assert gain + bias == pytest.approx(r + P @ bias, abs=1e-8)
            best = np.maximum(best, gain)
        assert mdp.gain_and_bias(model, mdp.optimal_policy(model))[0] == pytest.approx(best, abs=1e-9)

        times = np.zeros((model.S, model.S))
        for _ in range(3000):
            times = (1 + (model.P @ times).min(axis=1)) * (1 - np.eye(model.S))
        assert mdp.diameter(model) == pytest.approx(times.max())
