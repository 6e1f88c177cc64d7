"""The least regret that any learner can have on the hard instance, averaged over θ: that of the Bayes-optimal one."""

import itertools
import math
from functools import lru_cache

import numpy as np

from lemmalab import InputError
from lemmalab.maths import Array, Indices

MAX_STEPS = {2: 1000, 3: 17}  # by d. There are about 2T² posteriors for d = 2, and T⁸/8! for d = 3


@lru_cache(maxsize=4)
def _posteriors(d: int, depth: int) -> tuple[Array, Indices, Indices]:
    """All that `depth` tosses can lead to, nearest first: counts that give each, its successors, and each layer's end.

    A toss is an action and an outcome. A posterior's key is its counts, as digits. For d = 2 the same outcome of the
    two actions cancels, so the digits are differences. The successors are by action, outcome and posterior: NumPy
    takes the best of a few long rows many times faster than that of many short ones.
    """
    tosses, base = 2**d, 2 * depth + 3
    moves = np.array([1, base, -1, -base]) if d == 2 else base ** np.arange(tosses)
    keys, counts = [np.zeros(1, np.int64)], [np.zeros((1, tosses), np.int16)]
    for _ in range(depth):
        reached, first = np.unique(keys[-1][:, None] + moves, return_index=True)
        new = ~np.isin(reached, np.concatenate(keys[-2:]))
        keys.append(reached[new])
        counts.append(counts[-1][first[new] // tosses] + np.eye(tosses, dtype=np.int16)[first[new] % tosses])
    every, ends = np.concatenate(keys), np.cumsum([len(layer) for layer in keys])
    order = every.argsort()
    successors = order[np.searchsorted(every, np.concatenate(keys[:-1])[:, None] + moves, sorter=order)]
    return np.concatenate(counts[:-1]), successors.T.reshape(tosses // 2, 2, -1).copy(), ends


def bayes_regret(d: int, delta: float, gap: float, steps: int) -> float:
    """By backward induction over the state and the posterior, from state 0 and a uniform prior."""
    if steps > MAX_STEPS.get(d, 0):
        raise InputError(f"d={d} and T={steps} must be d=2 and T ≤ {MAX_STEPS[2]}, or d=3 and T ≤ {MAX_STEPS[3]}")
    if not gap < min(delta, 1 - delta):
        raise InputError(f"Δ={gap:.4g} must be below both δ={delta:.4g} and 1 - δ; a longer horizon makes it smaller")
    depth = steps if d > 2 else min(64 * math.ceil(steps / 64), MAX_STEPS[d])  # so that nearby horizons share the work
    counts, successors, ends = _posteriors(d, max(depth - 1, 1))
    corners = np.array(list(itertools.product((-1, 1), repeat=d - 1)))
    rise = delta + gap * corners @ corners.T / (d - 1)  # by action and θ
    likelihoods = np.stack([1 - rise, rise], axis=1).reshape(2**d, -1)  # by toss and θ
    evidence = np.log(likelihoods).T @ counts[: ends[max(steps - 2, 0)]].T  # by θ and posterior
    weights = np.exp(evidence - evidence.max(axis=0))
    chances = rise @ (weights / weights.sum(axis=0))  # to rise, by action and posterior

    poor, good = np.zeros(ends[steps - 1]), np.ones(ends[steps - 1])  # the reward to come, from each state
    for n in ends[: steps - 1][::-1]:
        stay, up = poor.take(successors[:, 0, :n]), good.take(successors[:, 1, :n])
        poor, good = (stay + chances[:, :n] * (up - stay)).max(axis=0), 1 + good[:n] + delta * (poor[:n] - good[:n])
    return float(steps * (delta + gap) / (2 * delta + gap) - poor[0])
