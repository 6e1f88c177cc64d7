"""The radius of LSVI-UCB that its proof supports."""

import math

from lemmalab.arithmetic.number import using
from lemmalab.maths import Value, log, log1p, sqrt

P = 0.05  # the paper's p


@using(None)
def theory_radius(d: int, H: int, K: int, *, p: float = P, zeta: float = 0) -> float:
    """The β at which Lemma B.4 holds with probability 1 - p/2, for λ = 1. docs/lsvi-ucb.md derives it.

    Under misspecification Lemma C.5 adds theory_growth·√k. The last episode's radius bounds the value class whose
    covering number β pays for, so β is a fixed point. The map is increasing and logarithmic, so iterating from above
    stays above it.
    """
    beta = 1e6 * d * H
    for _ in range(20):
        largest = beta + theory_growth(d, H, zeta) * math.sqrt(K)
        beta = 4 * H * math.sqrt(d) + math.sqrt(squared_noise(d, H, float(K), largest, p=p / (2 * H)))
    return beta


def theory_growth(d: int, H: int, zeta: float) -> float:
    return 2 * H * zeta * math.sqrt(d)


def squared_noise(d: int, H: int, k: Value, beta: Value, *, p: Value) -> Value:
    """The right side of (13) at λ = 1 and ε = dH/k, where Lemma D.4 may fail with probability p."""
    log_cover = d * log1p(8 * k * sqrt(k) / sqrt(d)) + d**2 * log1p(8 * (beta * k / H) ** 2 / (d * sqrt(d)))
    return 4 * H**2 * (d * log1p(k) / 2 + log_cover - log(p)) + 8 * d**2 * H**2


def iota(d: int, H: int, K: int, p: Value = P) -> Value:
    """ln(2dT/p)."""
    return log(2 * d * K * H) - log(p)
