"""Recording a learner on one trajectory of a linear mixture MDP."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from lemmalab.arithmetic.containers import Numeric
from lemmalab.errors import InputError
from lemmalab.maths import Array, Indices
from lemmalab.mdp.models import MixtureMDP
from lemmalab.runs.environment import FaultyLearner, check_length, checked_action, checked_copy, draw_state, offered
from lemmalab.runs.history import checked_history
from lemmalab.runs.protocols import AverageRewardLearner


@dataclass(frozen=True)
class AverageRewardTrace(Numeric):
    """The raw history of a run, and the learner's K episodes."""

    model: MixtureMDP
    history: Indices  # (T, 3): [state, action, next state]
    _episodes: dict[int, Array]  # w, by the step at which the episode began

    @property
    def starts(self) -> Indices:
        """(K,): the step at which each episode began, counting from 1."""
        return np.array(list(offered("episode", self._episodes or None)))

    @property
    def w(self) -> Array:
        """(K, S): the centred values of each episode."""
        return np.array(list(offered("episode", self._episodes or None).values()))


def record_steps(
    learner: AverageRewardLearner, model: MixtureMDP, *, steps: int, rng: np.random.Generator, history: ArrayLike = ()
) -> AverageRewardTrace:
    """Run for this many steps in all. The first follow the history, if any, whatever the learner chooses."""
    forced = checked_history(history, (3,), model.S, model.A)
    check_length("steps", steps, 3)
    if len(forced) > steps:
        raise InputError(f"steps={steps} counts the history too, so it must be at least {len(forced)}")
    path = np.empty((steps, 3), dtype=np.int64)
    episodes: dict[int, Array] = {}
    s, start = model.start, None
    for t in range(1, steps + 1):
        if t <= len(forced):
            s = int(forced[t - 1, 0])
        a = checked_action(learner.act(s), model.A)
        if hasattr(learner, "episode") and learner.episode.start != start:
            start = learner.episode.start
            if start != t:
                raise FaultyLearner(f"the learner began an episode at step {t}, but gave episode.start={start!r}")
            episodes[t] = checked_copy("episode.w", learner.episode.w, (model.S,))
        a, s_next = forced[t - 1, 1:].tolist() if t <= len(forced) else (a, draw_state(model.P[s, a], rng))
        learner.observe(s, a, s_next)
        path[t - 1], s = (s, a, s_next), s_next
    return AverageRewardTrace(model, path, episodes)
