"""What the baselines share."""

import math

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

TIE = 1e-10


def best_action(values: Array, rng: np.random.Generator) -> int:
    """Ties are broken at random. With 128 actions that look alike, a fixed rule would decide the outcome."""
    [best] = (values >= values[values.argmax()] - TIE).nonzero()
    return int(best[0] if len(best) == 1 else best[rng.integers(len(best))])


def check_positive(**values: float) -> None:
    for name, value in values.items():
        if not 0 < value < math.inf:
            raise ValueError(f"{name}={value} must be positive and finite")
