"""UCRL2 (Jaksch, Ortner and Auer)."""

import math
from collections.abc import Callable

import numpy as np

from .common import Array, best_action, check_positive

DAMPING = 0.9  # of a sweep, against periodic models
MAX_SWEEPS = 100_000


def best_in_ball(p: Array, radius: Array, u: Array) -> Array:
    """The largest ⟨q, u⟩ over the distributions q within this L1 distance of each row of p."""
    order = u.argsort()
    others = p[..., order[:-1]]
    moved = np.minimum(others.cumsum(axis=-1), radius[..., None] / 2)  # to the best state, from the worst ones first
    return np.asarray(p @ u + moved @ (u[order[1:]] - u[order[:-1]]))


def value_iteration(backup: Callable[[Array], Array], S: int, epsilon: float) -> Array:
    """An iterate whose backup rises by the same amount everywhere, to within epsilon."""
    u = np.zeros(S)
    for _ in range(MAX_SWEEPS):
        change = backup(u) - u
        if change.max() - change.min() < epsilon:
            return u
        u = u + DAMPING * (change - change[0])
    raise RuntimeError(f"value iteration did not stop in {MAX_SWEEPS} sweeps")


class UCRL2:
    """Optimism over an L1 ball about each row of the empirical kernel. The theory has radius_factor = 1.

    An episode ends before a pair would be played more often in it than before it. Reconstructed from descriptions of
    public implementations. Departure: the rewards are known, so they need no radius.
    """

    def __init__(
        self, *, rewards: Array, rng: np.random.Generator, radius_factor: float = 1.0, p: float = 0.05
    ) -> None:
        check_positive(radius_factor=radius_factor, p=p)
        self.r, self.rng, self.radius_factor, self.p = rewards, rng, radius_factor, p
        self.counts = np.zeros((*rewards.shape, len(rewards)))
        self.t, self.episodes = 1, 0
        self._begin()

    def _begin(self) -> None:
        n = self.counts.sum(axis=-1)
        self.plays_left, self.episodes = np.maximum(n, 1), self.episodes + 1
        self._plan(n, np.where(n[..., None] > 0, self.counts / self.plays_left[..., None], 1 / len(n)))

    def _plan(self, n: Array, p_hat: Array) -> None:
        S, A = n.shape
        radius = self.radius_factor * np.sqrt(14 * S * math.log(2 * A * self.t / self.p) / np.maximum(n, 1))
        radius[n == 0] = 2

        def Q(u: Array) -> Array:
            return self.r + best_in_ball(p_hat, radius, u)

        u = value_iteration(lambda u: Q(u).max(axis=1), S, 1 / math.sqrt(self.t))
        self.policy = [best_action(values, self.rng) for values in Q(u)]

    def _choose(self, state: int) -> int:
        return self.policy[state]

    def act(self, state: int) -> int:
        if self.plays_left[state, action := self._choose(state)] > 0:
            return action
        self._begin()
        return self._choose(state)

    def observe(self, state: int, action: int, next_state: int) -> None:
        self.t += 1
        self.counts[state, action, next_state] += 1
        self.plays_left[state, action] -= 1
