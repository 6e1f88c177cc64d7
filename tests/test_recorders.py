"""The recorders: faithful to the model, and not to be fooled by a learner."""

from types import SimpleNamespace

import numpy as np
import pytest

from lemmalab import mdp
from lemmalab.algorithms.lsvi_ucb import LSVIUCB
from lemmalab.errors import CannotJudge
from lemmalab.runs import record_episodes, record_steps

EPISODIC = mdp.episodic_river_swim(states=3, H=4)
RIVER = mdp.river_swim(states=3)


class AlwaysRight:
    """Offers nothing but actions, under either protocol."""

    action = 1

    def plan(self):
        pass

    def act(self, *state):
        return self.action

    def observe(self, *transition):
        pass


def episodes_of(learner, episodes=3, **options):
    return record_episodes(learner, EPISODIC, episodes=episodes, rng=np.random.default_rng(0), **options)


def frequencies(path):
    counts = np.zeros((3, 3))
    np.add.at(counts, (path[:, 0], path[:, 2]), 1)
    return counts / counts.sum(axis=1, keepdims=True)


def test_transitions_follow_the_kernel_and_each_other():
    path = record_steps(AlwaysRight(), RIVER, steps=20_000, rng=np.random.default_rng(0)).history
    assert (path[1:, 0] == path[:-1, 2]).all()
    assert frequencies(path) == pytest.approx(RIVER.P[:, 1], abs=0.05)
    assert ((frequencies(path) == 0) == (RIVER.P[:, 1] == 0)).all()

    history = episodes_of(AlwaysRight(), 3000).history
    assert not history[:, 0, 0].any()
    assert (history[:, 1:, 0] == history[:, :-1, 2]).all()
    assert frequencies(history.reshape(-1, 3)) == pytest.approx(RIVER.P[:, 1], abs=0.05)


def test_feeding_a_history_gives_the_plan_that_playing_it_gave():
    played = episodes_of(LSVIUCB(d=6, H=4, beta=1), 8)
    fed = episodes_of(LSVIUCB(d=6, H=4, beta=1), 1, history=played.history[:7])
    assert fed.fed == 7
    assert (played.Q[7] == fed.Q[0]).all()
    assert (played.Q[7] != played.Q[0]).any()  # so each plan was copied


def test_what_a_learner_does_not_offer_cannot_be_read():
    with pytest.raises(CannotJudge, match="q_values"):
        _ = episodes_of(AlwaysRight()).Q
    with pytest.raises(CannotJudge, match="episode"):
        _ = record_steps(AlwaysRight(), RIVER, steps=3, rng=np.random.default_rng(0)).starts


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"action": -1}, "action -1"),
        ({"action": 0.5}, "action 0.5"),
        ({"w": np.zeros(6)}, r"w has shape \(6,\)"),
        ({"w": np.full((4, 6), np.nan)}, "w holds NaN"),
        ({"act": lambda self, h, features: features.fill(0)}, "read-only"),
    ],
)
def test_a_broken_protocol_is_named(fault, message):
    with pytest.raises(ValueError, match=message):
        episodes_of(type("Faulty", (AlwaysRight,), fault)())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"episodes": 0}, "episodes=0"),
        ({"episodes": 10**12}, "the most that a trace can hold"),
        ({"history": [[[0, 0, 0]]]}, r"shape \(n, 4, 3\)"),
        ({"history": [[[0, 2, 0]] * 4]}, r"step \[0, 2, 0\]"),
    ],
)
def test_a_bad_argument_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        episodes_of(AlwaysRight(), **options)


def test_a_member_of_another_meaning_troubles_only_those_who_read_it():
    learner = AlwaysRight()
    learner.episode = SimpleNamespace(start=1, w=np.zeros(3), radius=len, u=np.zeros(7))
    trace = record_steps(learner, RIVER, steps=3, rng=np.random.default_rng(0))
    assert trace.w.shape == (1, 3)
    with pytest.raises(ValueError, match=r"episode.u has shape \(7,\)"):
        trace.member("episode.u")
