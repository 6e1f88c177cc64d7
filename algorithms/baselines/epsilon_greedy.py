"""Relative Q-learning with ε-greedy exploration."""

import numpy as np

from .common import Array, best_action


class EpsilonGreedyQLearning:
    """The value of state 0 stands in for the gain, and the step size is 1/n.

    Reconstructed: this is the variant that the authors of Optimistic Q-learning compare with. Appendix E does not say
    which it used.
    """

    def __init__(self, *, rewards: Array, rng: np.random.Generator, epsilon: float = 0.05) -> None:
        if not 0 <= epsilon <= 1:
            raise ValueError(f"epsilon={epsilon} must lie in [0, 1]")
        self.r, self.rng, self.epsilon = rewards, rng, epsilon
        self.Q, self.n, self.V = np.zeros(rewards.shape), np.zeros(rewards.shape), np.zeros(len(rewards))

    def act(self, state: int) -> int:
        if self.rng.random() < self.epsilon:
            return int(self.rng.integers(len(self.Q[state])))
        return best_action(self.Q[state], self.rng)

    def observe(self, state: int, action: int, next_state: int) -> None:
        pair = state, action
        self.n[pair] += 1
        self.Q[pair] += (self.r[pair] + self.V[next_state] - self.V[0] - self.Q[pair]) / self.n[pair]
        self.V[state] = self.Q[state].max()
