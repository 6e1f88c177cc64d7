"""A lower bound on every learner's mean regret at d = 2, for horizons that the exact recursion cannot reach.

The belief is held to a grid, by splitting each posterior between its two neighbours. That tells the learner something
about θ for free: the reward to come is convex in the belief, so it can only rise.
"""

import numpy as np

from lemmalab.errors import InputError
from lemmalab.maths import Array, Indices
from lemmalab.runs.long.intrinsics import jit

MAX_STEPS = 10**7
BELIEFS = (1 + np.linspace(-1, 1, 801) ** 3) / 2  # that θ is positive. A small gap keeps it near 1/2


@jit()  # not cached: pytest and the installed suite import this file under different names
def _induct(values: Array, below: Indices, weights: Array, delta: float, steps: int) -> None:
    """values[t % 2, state] is the reward to come with t + 1 steps left."""
    for t in range(1, steps):
        later, now = values[1 - t % 2], values[t % 2]
        for i in range(len(below)):
            best = 0.0
            for action in range(2):
                value = 0.0
                for state in range(2):
                    j, (low, high) = below[i, action, state], weights[i, action, state]
                    value += low * later[state, j] + high * later[state, j + 1]
                best = max(best, value)
            now[0, i], now[1, i] = best, 1 + later[1, i] + delta * (later[0, i] - later[1, i])


def regret_at_least(delta: float, gap: float, steps: int) -> float:
    if steps > MAX_STEPS or not gap < min(delta, 1 - delta):
        raise InputError(f"T={steps} must be at most {MAX_STEPS}, and Δ={gap:.4g} below both δ={delta:.4g} and 1 - δ")
    rise = delta + gap * np.array([1, -1])
    given_positive = np.stack([1 - rise, rise], axis=1)  # by action and next state
    prior = BELIEFS[:, None, None]
    chance = prior * given_positive + (1 - prior) * given_positive[::-1]  # by belief, action and next state
    posterior = prior * given_positive / chance
    below = (np.searchsorted(BELIEFS, posterior) - 1).clip(0, len(BELIEFS) - 2)
    share = (posterior - BELIEFS[below]) / np.diff(BELIEFS)[below]  # of the neighbour above
    values = np.zeros((2, 2, len(BELIEFS)))
    values[0, 1] = 1  # the last step pays in state 1
    _induct(values, below, np.stack([chance * (1 - share), chance * share], axis=-1), delta, steps)
    return float(steps * (delta + gap) / (2 * delta + gap) - values[(steps - 1) % 2, 0, len(BELIEFS) // 2])
