"""LSVI-UCB on cases that can be worked out by hand, and where it must explore."""

import math

import numpy as np
import pytest

from lemmalab import mdp
from lemmalab.algorithms.lsvi_ucb import LSVIUCB
from lemmalab.runs import record_episodes

TWO_ACTIONS = np.eye(2)


def test_two_episodes_by_hand():
    learner = LSVIUCB(d=2, H=2, beta=0.5)
    learner.plan()
    assert learner.q_values(0, TWO_ACTIONS).tolist() == [0.5, 0.5]
    learner.observe(0, TWO_ACTIONS[0], 0.2, TWO_ACTIONS)
    learner.observe(1, TWO_ACTIONS[1], 1.0, TWO_ACTIONS)
    assert learner.q_values(0, TWO_ACTIONS).tolist() == [0.5, 0.5]  # the plan stands until the next episode
    learner.plan()
    bonus = 0.5 / math.sqrt(2)
    assert learner.q_values(1, TWO_ACTIONS) == pytest.approx([0.5, 1 / 2 + bonus])
    assert learner.q_values(0, TWO_ACTIONS) == pytest.approx([(0.2 + 1 / 2 + bonus) / 2 + bonus, 0.5])
    assert (learner.act(0, TWO_ACTIONS), learner.act(1, TWO_ACTIONS)) == (0, 1)


def test_a_radius_for_each_episode_and_the_cap():
    learner, values = LSVIUCB(d=2, H=2, beta=lambda k: 0.9 * k), []
    for _ in range(3):
        learner.plan()
        values.append(learner.q_values(0, TWO_ACTIONS)[0])
    assert values == [0.9, 1.8, 2]


@pytest.mark.parametrize(
    ("options", "message"),
    [({"beta": math.nan}, "beta=nan"), ({"beta": lambda k: -1}, "beta=-1"), ({"lam": 0}, "lam=0"), ({"d": 0}, "d=0")],
)
def test_a_bad_argument_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        LSVIUCB(**{"d": 2, "H": 2, "beta": 1} | options)


@pytest.mark.parametrize(("beta", "opens"), [(1.2, True), (0, False)])
def test_the_lock_opens_only_with_a_bonus(beta, opens):
    combination = [2, 0, 1, 1]
    lock = mdp.combination_lock(combination=combination, actions=3)
    trace = record_episodes(LSVIUCB(d=lock.d, H=lock.H, beta=beta), lock, episodes=400, rng=np.random.default_rng(0))
    share = (trace.history[-100:, :, 1] == combination).all(axis=1).mean()
    assert share > 0.8 if opens else share == 0


def test_it_learns_on_a_continuous_state_space():
    """A state is x in [0, 1]. Action 0 pays x and action 1 pays 1 - x, and no state is ever seen twice."""
    rng = np.random.default_rng(0)
    learner, losses = LSVIUCB(d=2, H=2, beta=0.3), []

    def features(x):
        return np.array([[x, 1 - x], [1 - x, x]])

    for _ in range(150):
        learner.plan()
        x = rng.random()
        for h in range(2):
            phi, x_next = features(x)[learner.act(h, features(x))], rng.random()
            learner.observe(h, phi, phi[0], features(x_next))
            losses.append(max(x, 1 - x) - phi[0])
            x = x_next
    assert np.mean(losses[-100:]) < 0.01  # a coin would lose 0.25


def test_where_states_repeat_planning_does_not_grow_with_the_history():
    class Counting(LSVIUCB):
        evaluated = 0

        def q_values(self, h, features):
            self.evaluated += features.size
            return super().q_values(h, features)

    model = mdp.episodic_hard_instance(signs=[1, 1], delta=0.4, gap=0.1, H=3)
    learner, costs = Counting(d=model.d, H=model.H, beta=1), []
    for episodes in (30, 300):
        record_episodes(learner, model, episodes=episodes, rng=np.random.default_rng(0))
        learner.evaluated = 0
        learner.plan()
        costs.append(learner.evaluated)
    assert costs == [(model.H - 1) * model.features.size] * 2
