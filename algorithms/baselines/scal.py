"""SCAL (Fruit, Pirotta, Lazaric and Ortner): UCRL2 for a known bound on the span of the bias."""

import math

import numpy as np

from .common import Array, best_action, check_positive
from .ucrl2 import UCRL2, value_iteration


def best_in_box(low: Array, high: Array, v: Array) -> Array:
    """The largest ⟨q, v⟩ over the distributions q between low and high, for each row."""
    order = (-v).argsort()
    spare = 1 - low.sum(axis=-1, keepdims=True)
    given = np.minimum((high - low)[..., order].cumsum(axis=-1), spare)  # to the best states first
    return np.asarray(low @ v + given @ (v[order] - np.append(v[order[1:]], 0)))


class SCAL(UCRL2):
    """Each entry of the kernel has a Bernstein interval, and no optimistic value may be more than `span` above another.

    Where a value is cut, the policy mixes the greedy action with the worst one so as to earn just that.
    Reconstructed from a description of its authors' code, which leaves out the paper's perturbation of the kernel.
    Departure: the rewards are known, though they may still be lowered to 0.
    """

    def __init__(
        self, *, rewards: Array, rng: np.random.Generator, span: float, radius_factor: float = 1.0, p: float = 0.05
    ) -> None:
        check_positive(span=span)
        self.span = span
        super().__init__(rewards=rewards, rng=rng, radius_factor=radius_factor, p=p)

    def _plan(self, n: Array, p_hat: Array) -> None:
        ell, N = self.radius_factor * math.log(2 * n.size * self.t / self.p), n[..., None]
        radius = np.sqrt(14 * p_hat * (1 - p_hat) * ell / np.maximum(N, 1)) + 49 * ell / (3 * np.maximum(N - 1, 1))
        radius[n == 0] = 1
        low, high = np.maximum(p_hat - radius, 0), np.minimum(p_hat + radius, 1)

        def truncated(v: Array) -> Array:
            Lv = (self.r + best_in_box(low, high, v)).max(axis=1)
            return np.asarray(np.minimum(Lv, Lv.min() + self.span))

        self.v = v = value_iteration(truncated, len(n), 1 / math.sqrt(self.t))
        upper, lower = self.r + best_in_box(low, high, v), -best_in_box(low, high, -v)
        self.policy, self.worst = ([best_action(row, self.rng) for row in Q] for Q in (upper, -lower))
        top, bottom = upper.max(axis=1), lower.min(axis=1)
        cut = top.min() + self.span  # never below `bottom`, since v spans at most `span`
        self.greedy_share = np.where(top > cut, (cut - bottom) / np.maximum(top - bottom, 1e-300), 1).tolist()

    def _choose(self, state: int) -> int:
        share = self.greedy_share[state]
        return self.policy[state] if share == 1 or self.rng.random() < share else self.worst[state]
