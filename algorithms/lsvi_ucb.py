"""LSVI-UCB (Jin, Yang, Wang and Jordan, Algorithm 1). Comments give the line of the pseudocode.

A state reaches the learner only as its features, an (A, d) array, so the state space may be continuous.

Departures, none of which changes a value:
- Steps run from 0 to H - 1 here, and from 1 to H in the paper.
- The sums over past episodes are kept running, and grouped by next state. Where states repeat, planning
  therefore costs the same in every episode.
"""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


def width(phi: Array, Lambda_inverse: Array) -> Array:
    """‖φ‖ in the norm of Λ⁻¹, for each feature along the last axis of phi."""
    squared: Array = ((phi @ Lambda_inverse) * phi).sum(axis=-1)
    return np.sqrt(squared)


class Transitions:
    """All that line 5 needs from the past episodes at one step."""

    def __init__(self, d: int) -> None:
        self.phi_r = np.zeros(d)  # Σ φ r
        self.next_states: dict[bytes, Array] = {}  # the (A, d) features of each distinct next state
        self.phi_into: dict[bytes, Array] = {}  # Σ φ over the transitions into it

    def add(self, phi: Array, reward: float, next_features: Array) -> None:
        self.phi_r += phi * reward
        key = next_features.tobytes()
        self.next_states.setdefault(key, next_features.copy())
        self.phi_into[key] = self.phi_into.get(key, 0.0) + phi


class LSVIUCB:
    """Least-squares value iteration with an upper confidence bonus.

    beta is the radius: a number, or a function of the episode k = 1, 2, ... as in Theorem 3.2.
    Ties go to the first action, or to a random one if rng is given.
    """

    def __init__(
        self,
        *,
        d: int,
        H: int,
        beta: float | Callable[[int], float],
        lam: float = 1.0,
        rng: np.random.Generator | None = None,
    ) -> None:
        if d < 1 or H < 1:
            raise ValueError(f"d={d} and H={H} must both be at least 1")
        if not 0 < lam < math.inf:
            raise ValueError(f"lam={lam} must be positive and finite")
        self.H, self.rng = H, rng
        self._radius = beta if callable(beta) else lambda k: beta
        self._gram = np.tile(lam * np.eye(d), (H, 1, 1))  # λI + Σ φφᵀ, up to the latest observation
        self._past = [Transitions(d) for _ in range(H)]

        # The plan of episode k. It stays fixed while that episode is played.
        self.k = 0
        self.beta = self._checked_radius(1)
        self.Lambda = self._gram.copy()  # (H, d, d)
        self._Lambda_inverse = np.linalg.inv(self.Lambda)
        self.w = np.zeros((H, d))

    def plan(self) -> None:
        """Lines 3 to 6: the backward pass that opens an episode."""
        self.k += 1
        self.beta = self._checked_radius(self.k)
        for h in reversed(range(self.H)):  # line 3
            self.Lambda[h] = self._gram[h]  # line 4
            self._Lambda_inverse[h] = np.linalg.inv(self.Lambda[h])
            self.w[h] = self._Lambda_inverse[h] @ self._weighted_targets(h)  # line 5

    def _weighted_targets(self, h: int) -> Array:
        """Σ φ [r + max_a Q_{h+1}(x', a)] over past episodes, with this episode's Q, which is 0 after the last step."""
        past = self._past[h]
        if h == self.H - 1 or not past.next_states:
            return past.phi_r
        V_next = self.q_values(h + 1, np.array(list(past.next_states.values()))).max(axis=-1)
        return np.asarray(past.phi_r + V_next @ np.array(list(past.phi_into.values())))

    def q_values(self, h: int, features: Array) -> Array:
        """Line 6: Q_h for features of shape (..., A, d)."""
        bonus = self.beta * width(features, self._Lambda_inverse[h])
        Q: Array = np.minimum(features @ self.w[h] + bonus, self.H)
        return Q

    def act(self, h: int, features: Array) -> int:
        """Line 8: a greedy action in the state whose (A, d) features are given."""
        Q = self.q_values(h, features)
        best = np.flatnonzero(Q.max() == Q)
        return int(best[0] if self.rng is None else best[self.rng.integers(len(best))])

    def observe(self, h: int, phi: Array, reward: float, next_features: Array) -> None:
        """Remember one transition: the (d,) feature played, its reward and the next state's (A, d) features."""
        self._gram[h] += np.outer(phi, phi)
        self._past[h].add(phi, reward, np.asarray(next_features, dtype=float))

    def _checked_radius(self, k: int) -> float:
        beta = self._radius(k)
        if not 0 <= beta < math.inf:
            raise ValueError(f"beta={beta} in episode {k} must be finite and at least 0")
        return beta
