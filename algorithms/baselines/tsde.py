"""Thompson sampling with dynamic episodes (Ouyang, Gagrani, Nayyar and Jain)."""

import numpy as np
from numpy.typing import NDArray

from .common import Array, check_positive

LEAST = 1e-9  # of a sampled probability, so that every policy's chain has one class


def best_policy(P: Array, r: Array) -> NDArray[np.int64]:
    """Policy iteration for the average reward, on a kernel with no zeros."""
    states, policy = np.arange(len(r)), r.argmax(axis=1)
    while True:
        h = np.linalg.solve(np.eye(len(r)) - P[states, policy] + 1, r[states, policy])  # a bias; its sum is the gain
        Q = r + P @ (h - h.min())
        better = Q.max(axis=1) > Q[states, policy] + 1e-7 * (1 + np.ptp(h))
        if not better.any():
            return np.asarray(policy)
        policy = np.where(better, Q.argmax(axis=1), policy)


class TSDE:
    """It follows the best policy of a kernel drawn from the posterior, whose rows are Dirichlet(prior + counts).

    An episode ends when it is one step longer than the last, or when some pair's count has more than doubled.
    Reconstructed from descriptions at second hand. Appendix E lists it as model-free, which it is not.
    """

    def __init__(self, *, rewards: Array, rng: np.random.Generator, prior: float = 0.1) -> None:
        check_positive(prior=prior)
        self.r, self.rng, self.prior = rewards, rng, prior
        self.counts, self.n = np.zeros((*rewards.shape, len(rewards))), np.zeros(rewards.shape)
        self.t, self.start, self.episodes = 1, 0, 0
        self._plan()

    def _plan(self) -> None:
        self.previous_length, self.start, self.episodes = self.t - self.start, self.t, self.episodes + 1
        self.n_at_start, self.doubled = self.n.copy(), False
        weights = self.rng.standard_gamma(self.prior + self.counts) + 1e-300
        P = np.maximum(weights / weights.sum(axis=-1, keepdims=True), LEAST)
        self.policy = best_policy(P / P.sum(axis=-1, keepdims=True), self.r).tolist()

    def act(self, state: int) -> int:
        if self.doubled or self.t > self.start + self.previous_length:
            self._plan()
        return int(self.policy[state])

    def observe(self, state: int, action: int, next_state: int) -> None:
        self.t += 1
        self.counts[state, action, next_state] += 1
        self.n[state, action] += 1
        self.doubled = self.n[state, action] > 2 * self.n_at_start[state, action]
