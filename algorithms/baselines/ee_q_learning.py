"""Exploration-enhanced Q-learning (Jafarnia-Jahromi, Wei, Jain and Luo)."""

import math

import numpy as np

from .common import Array, best_action, check_positive


class EEQLearning:
    """Always greedy. It overestimates the gain by bonus/√t, which lowers whatever it tries and so makes it move on.

    Unverified: the whole rule is recalled, and we found neither the paper's text nor its code to check it against.
    """

    def __init__(self, *, rewards: Array, rng: np.random.Generator, bonus: float = 2.0) -> None:
        check_positive(bonus=bonus)
        self.r, self.rng, self.bonus = rewards, rng, bonus
        self.Q, self.n, self.V = np.zeros(rewards.shape), np.zeros(rewards.shape), np.zeros(len(rewards))
        self.t, self.earned = 0, 0.0

    def act(self, state: int) -> int:
        return best_action(self.Q[state], self.rng)

    def observe(self, state: int, action: int, next_state: int) -> None:
        pair = state, action
        self.t, self.earned = self.t + 1, self.earned + self.r[pair]
        self.n[pair] += 1
        J = self.earned / self.t + self.bonus / math.sqrt(self.t)
        self.Q[pair] += (self.r[pair] - J + self.V[next_state] - self.Q[pair]) / math.sqrt(self.n[pair])
        self.V[state] = self.Q[state].max()
