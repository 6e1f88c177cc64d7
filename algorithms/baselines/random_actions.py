"""Uniformly random play."""

import numpy as np

from .common import Array


class RandomActions:
    """It learns nothing. On the hard instance its gain is exactly 1/2."""

    def __init__(self, *, rewards: Array, rng: np.random.Generator) -> None:
        self.A, self.rng = rewards.shape[1], rng

    def act(self, state: int) -> int:
        return int(self.rng.random() * self.A)

    def observe(self, state: int, action: int, next_state: int) -> None:
        pass
