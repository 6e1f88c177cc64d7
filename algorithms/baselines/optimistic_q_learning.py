"""Optimistic Q-learning (Wei, Jafarnia-Jahromi, Luo, Sharma and Jain)."""

import math

import numpy as np

from .common import Array, best_action, check_positive


class OptimisticQLearning:
    """Discounted Q-learning with a bonus, whose estimates only ever fall.

    Reconstructed from a description of its authors' experiments, where H = γ/(1 - γ) and the bonus is bonus·√(H/n).
    """

    def __init__(self, *, rewards: Array, rng: np.random.Generator, discount: float = 0.99, bonus: float = 1.0) -> None:
        if not 0 < discount < 1:
            raise ValueError(f"discount={discount} must lie in (0, 1)")
        check_positive(bonus=bonus)
        self.r, self.rng, self.gamma, self.bonus, self.H = rewards, rng, discount, bonus, discount / (1 - discount)
        self.Q, self.Q_hat = np.full(rewards.shape, self.H), np.full(rewards.shape, self.H)
        self.V_hat, self.n = np.full(len(rewards), self.H), np.zeros(rewards.shape)

    def act(self, state: int) -> int:
        return best_action(self.Q_hat[state], self.rng)

    def observe(self, state: int, action: int, next_state: int) -> None:
        pair, H = (state, action), self.H
        self.n[pair] = n = self.n[pair] + 1
        target = self.r[pair] + self.gamma * self.V_hat[next_state] + self.bonus * math.sqrt(H / n)
        self.Q[pair] += (H + 1) / (H + n) * (target - self.Q[pair])
        if self.Q[pair] < self.Q_hat[pair]:
            self.Q_hat[pair] = self.Q[pair]
            self.V_hat[state] = self.Q_hat[state].max()
