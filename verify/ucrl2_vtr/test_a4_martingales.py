"""Lemmas A.4 and B.1: the two concentration inequalities."""

import math

import numpy as np
from hypothesis import strategies as st

from lemmalab import AtMost, claim, spaces
from lemmalab.claims.fields import Index, Positive
from lemmalab.maths import log, sqrt

from ..common import drawn
from ..martingales import Design, Steps, self_normalised, worst_tail
from ..parameters import Horizon, Probability, Small
from . import PAPER


@claim(
    "vtr.A4",
    source=f"{PAPER}, Lemma A.4",
    statement=(
        r"|X_k - X_{k-1}| \le \mu \ \Rightarrow\ "
        r"\mathbb{P}\big(X_n - X_0 > \mu\sqrt{2n\log(1/\delta)}\big) \le \delta"
    ),
    experiments=[
        drawn(
            {"mu": spaces.integers(1, 4), "n": spaces.integers(1, 80), "delta": spaces.reals(0.001, 0.999)}, refine=0.01
        )
    ],
)
def azuma_hoeffding(mu: Small, n: Steps, delta: Probability) -> AtMost:
    """No way of placing bounded fair bets gets far ahead often.

    The left side is exact, for the worst of all martingales whose steps are integers of size at most μ.
    """
    moves = tuple((up, down) for up in range(1, int(mu) + 1) for down in range(1, int(mu) + 1))
    tail = worst_tail(moves, n, mu * sqrt(2 * n * log(1 / delta)))
    return AtMost(tail, delta, trivial=tail == 0)


@claim(
    "vtr.B1",
    source=f"{PAPER}, Lemma B.1, at R = 1",
    statement=(
        r"\big\|\textstyle\sum_{i \le t} x_i\eta_i\big\|_{Z_t^{-1}} \le \beta_t,\ "
        r"\|\mu_t - \mu^*\|_{Z_t} \le \beta_t + \sqrt\lambda\|\mu^*\|,\ "
        r"\beta_t = 8\sigma\sqrt{d\log(1 + \tfrac{tL^2}{d\lambda})\log\tfrac{4t^2}{\delta}}"
        r" + 4R\log\tfrac{4t^2}{\delta}"
    ),
    experiments=[
        drawn(
            {
                "d": spaces.integers(1, 3),
                "sigma": spaces.reals(0.01, 1, log=True),
                "length": spaces.reals(0.1, 10, log=True),
                "ridge": spaces.reals(0.1, 10, log=True),
                "size": spaces.reals(0, 3),
                "steps": spaces.integers(8000, 60_000),
                "design": st.sampled_from(["pursue", "explore"]),
                "delta": spaces.reals(0.05, 0.5),
            },
            failure_rate=lambda delta: delta,
            refine=0.008,
        )
    ],
)
def bernstein_for_vectors(
    d: Small,
    sigma: Probability,
    length: Positive,
    ridge: Positive,
    size: float,
    steps: Horizon,
    design: Design,
    delta: Probability,
    seed: Index,
) -> AtMost:
    """Noise that is rarely as large as its bound R pays for its variance under the root, and for R only outside.

    The noise here is as skewed as it can be: 1 with a small probability, and otherwise -σ². The features adapt, and μ*
    has this size. The sum is at most R√t whatever happens, so the first several thousand steps are no evidence.
    """
    is_large = np.random.default_rng(seed).random(steps) < sigma**2 / (1 + sigma**2)
    noise = np.where(is_large, 1, -(sigma**2))
    start = np.outer([0, ridge * size], np.eye(d)[0])  # 0 and λμ*, as Z(μ_t - μ*) = Σ xη - λμ*
    squares, _ = self_normalised(noise, start=start, length=length, ridge=ridge, design=design)
    t = np.arange(1.0, steps + 1)[:, None]
    iota = np.log(4 * t**2 / delta)
    beta = 8 * sigma * np.sqrt(d * np.log1p(t * length**2 / (d * ridge)) * iota) + 4 * iota
    bounds = beta + np.array([0, math.sqrt(ridge) * abs(size)])
    return AtMost(np.sqrt(squares), bounds, axes=[("step", 1), "inequality"], trivial=np.sqrt(t) <= beta)
