"""The radius of LSVI-UCB that its proof supports."""

import math

P = 0.05  # the paper's p


def theory_radius(d: int, H: int, K: int, *, p: float = P) -> float:
    """The β at which Lemma B.4 holds with probability 1 - p/2, for λ = 1. docs/claims.md derives it.

    β bounds the value class whose covering number it pays for, so it is a fixed point. The map is increasing and
    logarithmic, so iterating from above stays above it.
    """
    beta = 1e6 * d * H
    for _ in range(20):
        log_det = d / 2 * math.log1p(K)
        log_cover = d * math.log1p(8 * K**1.5 / math.sqrt(d)) + d**2 * math.log1p(8 * (beta * K / H) ** 2 / d**1.5)
        noise = math.sqrt(4 * H**2 * (log_det + log_cover + math.log(2 * H / p)) + 8 * d**2 * H**2)
        beta = 4 * H * math.sqrt(d) + noise
    return beta
