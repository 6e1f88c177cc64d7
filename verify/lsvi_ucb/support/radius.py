"""The radius of LSVI-UCB: how it grows with the episodes, and the one that the proof supports."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from lemmalab.maths import Value, in_floats, log, log1p, sqrt
from lemmalab.mdp import LinearMDP

P = 0.05  # the paper's p
C = 6  # the absolute constant of Lemmas B.3 and C.3, which lsvi.B3.constant checks


@dataclass(frozen=True)
class Radius:
    """The radius of each episode. It grows only under misspecification, as Theorem 3.2 asks."""

    beta: float
    growth: float = 0.0

    def __call__(self, k: Value) -> Value:
        """β_k, for the episode k = 1, 2, ... or an array of them."""
        return self.beta + self.growth * sqrt(k)

    @classmethod
    def of_the_theory(cls, model: LinearMDP, K: int) -> "Radius":
        d, H, zeta = model.d, model.H, in_floats(model.zeta)
        return cls(theory_radius(d, H, K, zeta=zeta, random_rewards=model.random_rewards), theory_growth(d, H, zeta))


@lru_cache(4096)
def theory_radius(d: int, H: int, K: int, *, p: float = P, zeta: float = 0, random_rewards: bool = False) -> float:
    """The β at which Lemma B.4 holds with probability 1 - p/2, for λ = 1. docs/findings/lsvi-ucb.md derives it.

    Under misspecification Lemma C.5 adds theory_growth·√k. The last episode's radius bounds the value class whose
    covering number β pays for, so β is a fixed point. The map is increasing and logarithmic, so iterating from above
    stays above it.
    """
    beta = 1e6 * d * H
    for _ in range(20):
        largest = in_floats(Radius(beta, theory_growth(d, H, zeta))(float(K)))
        noise = squared_noise(d, H, float(K), largest, p=p / (2 * H), random_rewards=random_rewards)
        beta, last = 4 * H * math.sqrt(d) + math.sqrt(in_floats(noise)), beta
        if beta == last:
            break
    return beta


def theory_growth(d: int, H: int, zeta: float) -> float:
    return 2 * H * zeta * math.sqrt(d)


def squared_noise(d: int, H: int, k: Value, beta: Value, *, p: Value, random_rewards: bool = False) -> Value:
    """The right side of (13) at λ = 1 and ε = dH/k, where Lemma D.4 may fail with probability p.

    Its H is half the range of what is random in a target. A random reward adds 1 to that range.
    """
    half_range = H + 0.5 if random_rewards else H
    log_cover = d * log1p(8 * k * sqrt(k) / sqrt(d)) + d**2 * log1p(8 * (beta * k / H) ** 2 / (d * sqrt(d)))
    return 4 * half_range**2 * (d * log1p(k) / 2 + log_cover - log(p)) + 8 * d**2 * H**2


def iota(d: int, H: int, K: int, p: Value = P) -> Value:
    """ln(2dT/p)."""
    return log(2 * d * K * H) - log(p)


def chi(d: int, H: int, K: int, beta: Value) -> Value:
    """ln(2(c + 1)dT/p), where β = c·dH√ι."""
    return iota(d, H, K) + log(1 + beta / (d * H * sqrt(iota(d, H, K))))


def first_uncapped_horizon(model: LinearMDP) -> int:
    """The least K at which the theory's bonus can be under the cap H. A width is at least ‖φ‖/√K."""
    shortest = float(np.linalg.norm(in_floats(model.features), axis=-1).min())
    K = 1
    while (needed := math.floor((Radius.of_the_theory(model, K).beta * shortest / model.H) ** 2) + 1) > K:
        K = needed
    return K


def whole_radius(c: float, *, d: int, H: int, K: int) -> tuple[float, float]:
    """c and β = c·dH√ι, with c raised just enough to make β a whole number."""
    unit = d * H * math.sqrt(iota(d, H, K))
    beta = float(math.ceil(c * unit))
    return beta / unit, beta
