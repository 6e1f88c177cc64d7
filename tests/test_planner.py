"""The inner maximum and extended value iteration."""

import types

import clarabel
import numpy as np
import pytest
from support import STAY_OR_SWITCH, draws, known_mdp

from lemmalab import mdp
from lemmalab.algorithms import confidence_set
from lemmalab.algorithms.confidence_set import ConfidenceSet, PlanningError, ValidKernels
from lemmalab.algorithms.extended_value_iteration import extended_value_iteration
from lemmalab.arithmetic.balls import Balls
from lemmalab.arithmetic.conversion import in_floats
from lemmalab.mdp.strategies import mixture_mdps
from lemmalab.verify.ucrl2_vtr.support.inner_maximum import ByConeProgram, OnASegment
from lemmalab.verify.ucrl2_vtr.support.models import TWO_UNKNOWNS

COIN = np.eye(2).reshape(1, 1, 2, 2).repeat(2, axis=0)  # θ is the law of the next state
HEADS = np.array([1.0, 0.0])


def coin_set(center, radius):
    return ConfidenceSet(ValidKernels(COIN), np.array(center), np.eye(2), radius)


def around(model, radius):
    return ConfidenceSet(ValidKernels(model.features), model.theta, np.eye(model.d), radius)


@pytest.mark.parametrize(
    ("center", "radius", "best"),
    [
        ([0.5, 0.5], 0.1 * 2**0.5, 0.6),  # the ellipsoid binds
        ([0.5, 0.5], 10, 1),  # the valid kernels bind
        ([0.8, 0.8], 0.5 * 2**0.5, 0.9),  # the centre is off the plane of distributions
    ],
)
def test_the_inner_maximum_by_hand(center, radius, best):
    plausible = coin_set(center, radius)
    assert not plausible.empty
    assert plausible.maximiser(HEADS) == pytest.approx([best, 1 - best], abs=1e-7)


@pytest.mark.parametrize(("center", "nearest"), [([2.0, 2.0], [0.5, 0.5]), ([-1.0, 2.0], [0, 1])])
def test_an_empty_set_says_so_and_stands_for_the_nearest_valid_kernel(center, nearest):
    plausible = coin_set(center, 0.1)
    assert plausible.empty
    assert plausible.maximiser(HEADS) == pytest.approx(nearest, abs=1e-6)


@pytest.mark.parametrize("size", [1e-2, 1e-4, 1e-6, 1e-8])
def test_a_small_set_at_the_edge_is_empty_only_if_it_is(size):
    """The centre is 0.6√2 = 0.849 sizes from the valid kernels."""
    center = [-0.6 * size, 1 + 0.6 * size]
    assert [coin_set(center, share * size).empty for share in (1, 0.85, 0.848)] == [False, False, True]
    assert coin_set(center, size).maximiser(HEADS)[0] == pytest.approx((0.5**0.5 - 0.6) * size, rel=1e-4)


@pytest.mark.parametrize("size", [1e-2, 1e-4, 1e-6])
@pytest.mark.parametrize("scale", [1, 1e6], ids=["by its radius", "by its Gram matrix"])
def test_both_planners_are_accurate_where_a_small_ellipsoid_and_a_face_bind(size, scale):
    """The set is a disc about (1 - 0.6·size, 0), less what lies beyond 1. The maximum is where the two edges meet."""
    center, x = np.array([1 - 0.6 * size, 0, 1]), np.array([1.0, 0.5, 0])
    problem = center, scale**2 * np.eye(3), scale * size
    by_the_learner = ConfidenceSet(ValidKernels(TWO_UNKNOWNS.features), *problem).maximiser(x) @ x
    for best in (by_the_learner, ByConeProgram(TWO_UNKNOWNS.features, *problem)(x)):
        assert best - 1 == pytest.approx(0.4 * size, rel=1e-6)


def test_theta_is_held_to_the_valid_kernels_and_not_to_the_simplex():
    features = np.tile(np.array([[0.6, 0.4], [0.4, 0.6]]), (2, 1, 1, 1))
    plausible = ConfidenceSet(ValidKernels(features), np.array([0.5, 0.5]), np.eye(2), 100)
    assert plausible.maximiser(features[0, 0, 0]) == pytest.approx([3, -2], abs=1e-6)


def test_features_that_allow_no_kernel_are_refused():
    with pytest.raises(PlanningError, match="no parameter"):
        ValidKernels(np.array([[[[1.0]], [[2.0]]]]))


def test_the_inner_maximum_agrees_with_the_harnesss_cone_program():
    rng = np.random.default_rng(0)
    for model in draws(mixture_mdps(), 80):
        root = rng.normal(size=(model.d, model.d)) * 10 ** rng.uniform(-1, 2, model.d)
        gram, radius, away = root @ root.T + np.eye(model.d), 10 ** rng.uniform(-1, 2), rng.normal(size=model.d)
        center = model.theta + 0.9 * radius * away / np.sqrt(away @ gram @ away)
        plausible = ConfidenceSet(ValidKernels(model.features), center, gram, radius)
        reference = ByConeProgram(model.features, center, gram, radius)
        for x in (rng.normal(size=model.S) @ model.features)[:, 0]:
            theta = plausible.maximiser(x)
            assert theta @ x == pytest.approx(reference(x), abs=1e-6)
            assert (model.features @ theta).min() > -1e-6
            assert (model.features @ theta).sum(axis=-1) == pytest.approx(1)
            assert (theta - center) @ gram @ (theta - center) <= radius**2 * (1 + 1e-6)


def test_a_solver_that_stalls_along_a_face_tries_again_with_shorter_steps():
    """From a run of 1e12 steps. The direction is a face's normal, and the ball is far wider than the faces."""
    normals = np.array(
        [
            [6.81009180e-05, 3.29710666e-06, 7.55474467e-01, 6.55178087e-01],
            [-1.31264834e-04, -3.64930590e-05, -9.51113772e-01, 3.08840693e-01],
            [-1.20167407e-04, -4.00571133e-05, -9.00705995e-01, 4.34429159e-01],
            [2.25447109e-04, 2.52531315e-05, -1.09847272e-01, 9.93948452e-01],
        ]
    )
    offsets = [0.53278587, 0.5785586, 0.91652167, 6.76676639, 4.50268626, 1.73912006, 1.45959709, 1.62014934]
    A = np.vstack([normals, -normals[::-1], np.zeros(4), np.eye(4)])
    cones = [clarabel.NonnegativeConeT(8), clarabel.SecondOrderConeT(5)]

    def program(reach):
        return confidence_set._program(np.zeros((4, 4)), normals[3], A, np.array([*offsets, reach, 0, 0, 0, 0]), cones)

    reaches = np.linspace(1000, 1200, 300)
    assert clarabel.SolverStatus.InsufficientProgress in [program(reach).solve().status for reach in reaches]
    best = np.array([-normals[3] @ confidence_set._solution(program(reach)) for reach in reaches])
    assert np.abs(np.diff(best, 2)).max() < 1e-5  # the maximum is smooth in the reach


def test_a_solver_failure_is_raised(monkeypatch):
    failed = types.SimpleNamespace(status=clarabel.SolverStatus.NumericalError, x=[0.0])
    monkeypatch.setattr(confidence_set, "_program", lambda *_: types.SimpleNamespace(solve=lambda: failed))
    with pytest.raises(PlanningError, match="NumericalError"):
        coin_set([0.5, 0.5], 10).maximiser(HEADS)


def test_a_tiny_set_gives_the_true_gain_and_a_larger_one_is_optimistic():
    for model in draws(mixture_mdps(), 25):
        gain = mdp.gain_and_bias(model, mdp.optimal_policy(model))[0][0]
        exact = extended_value_iteration(model.features, model.rewards, around(model, 1e-9), epsilon=1e-4)
        assert exact.gain == pytest.approx(gain, abs=1e-4)
        wide = extended_value_iteration(model.features, model.rewards, around(model, 0.5), epsilon=1e-2)
        assert wide.gain >= gain - 1e-2
        assert np.ptp(wide.u) <= mdp.diameter(model) + 1e-6


def test_the_hard_instance_with_a_wide_set_has_its_closed_form():
    """Every action may then reach state 1 with probability 2δ, so the gain is 2/3 and the span is 1/(3δ)."""
    model = mdp.hard_instance(signs=[1, -1], delta=0.1, gap=0.025)
    values = extended_value_iteration(model.features, model.rewards, around(model, 100), epsilon=1e-6)
    assert (values.gain, np.ptp(values.u)) == pytest.approx((2 / 3, 10 / 3), abs=1e-5)


@pytest.mark.parametrize("period", [2, 7])
def test_it_stops_on_a_periodic_model(period):
    ring = known_mdp(np.roll(np.eye(period), 1, axis=1)[:, None], np.eye(period)[:, :1])
    values = extended_value_iteration(ring.features, ring.rewards, around(ring, 1), epsilon=1e-8)
    assert values.gain == pytest.approx(1 / period, abs=1e-8)


def test_the_iteration_cap_is_raised():
    apart = known_mdp(np.array(STAY_OR_SWITCH)[:, :1], [[0], [1]])
    with pytest.raises(PlanningError, match="did not stop in 50 sweeps"):
        extended_value_iteration(apart.features, apart.rewards, around(apart, 1), epsilon=0.1, max_sweeps=50)


@pytest.mark.parametrize("radius", [0.3, 0.6, 5])
def test_the_rigorous_inner_maximum_agrees_with_the_cone_program(radius):
    problem = COIN, np.array([0.8, 0.3]), np.array([[2, 0.5], [0.5, 1]]), radius
    for x in np.random.default_rng(0).normal(size=(5, 2)):
        balls = Balls(128)
        with balls.active():
            rigorous = in_floats(OnASegment(*map(balls.inputs, problem))(balls.inputs(x)))
        assert rigorous == pytest.approx(ByConeProgram(*problem)(x), abs=1e-6)


def test_a_set_that_redefines_only_its_maximiser_is_obeyed():
    model = mdp.river_swim(states=3)

    class Known(ConfidenceSet):
        def __init__(self):
            pass

        def maximiser(self, x):
            return model.theta

    values = extended_value_iteration(model.features, model.rewards, Known(), epsilon=1e-6)
    assert values.gain == pytest.approx(mdp.gain_and_bias(model, mdp.optimal_policy(model))[0][0], abs=1e-6)
