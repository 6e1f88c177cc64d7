"""Option 2 as printed, along a forced path. It is the harness's reference, and can be repeated in ball arithmetic."""

from dataclasses import dataclass

import numpy as np

from lemmalab import AtMost
from lemmalab.arithmetic.border import in_floats
from lemmalab.errors import InputError
from lemmalab.maths import Array, Indices, Value, log
from lemmalab.mdp import MixtureMDP
from lemmalab.mdp.fields import MixtureModel
from lemmalab.runs.environment import streams
from lemmalab.runs.history import StepHistory, checked_history
from lemmalab.runs.setting import P, Ridge, Setting

from .reference import Reference


@dataclass(frozen=True)
class Forced:
    """Arrays are (T,)."""

    told: Setting
    d: int
    K: int
    covered: bool  # whether θ* was in the ellipsoid at every step
    radius: Value  # at the last step
    variance: Array
    estimate: Array
    offset: Array
    noise_2: Array  # P w² - w²(s')


def _path(model: MixtureMDP, history: StepHistory) -> Indices:
    path = checked_history(in_floats(history), (3,), model.S, model.A)
    if not len(path) or (path[:, 0] != [model.start, *path[:-1, 2]]).any() or (model.P[*path.T] <= 0).any():
        raise InputError("history must be a path from the start state, with a positive probability at each step")
    return path


def is_likely(model: MixtureMDP, history: StepHistory) -> AtMost:
    return AtMost(log(3) + log(P), log(model.P[*_path(model, history).T]).sum())


def forced(model: MixtureModel, history: StepHistory, ridge: Ridge = None) -> Forced:
    """The history forces only the next states. Its actions must be the algorithm's own, with ties to the first."""
    path = _path(model, history)
    told = Setting.of(model, "bernstein", len(path), ridge, None, 1)
    learner = Reference(**told.arguments(model, streams(0)[1]), as_printed=True)
    covered, starts, steps = True, set[int](), []
    for t, (s, a, s_next) in enumerate(path.tolist(), start=1):
        if (chosen := learner.act(s)) != a:
            raise InputError(f"history has the action {a} at step {t}, where the algorithm plays {chosen}")
        w, ellipsoid = learner.episode.own_w, learner.fits.ellipsoid()
        covered &= ellipsoid.holds(model.theta)
        starts.add(learner.episode.start)
        estimate, offset, _ = learner.fits.observe(w, s, a, s_next)
        mean, second_moment = model.P[s, a] @ w, model.P[s, a] @ w**2
        steps.append([second_moment - mean**2, estimate, offset, second_moment - w[s_next] ** 2])
    return Forced(told, model.d, len(starts), covered, ellipsoid.radius, *np.array(steps).T)
