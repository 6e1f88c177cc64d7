"""(17), (18) and the last display of the proof of Theorem 3.1: the bonuses sum to about √K."""

import numpy as np

from lemmalab import AtMost, claim, spaces
from lemmalab.claims.definition import Input
from lemmalab.claims.fields import Count, Positive, Real
from lemmalab.claims.result import Erratum
from lemmalab.maths import Array, Value, log1p, norm, sqrt
from lemmalab.runs.radius import iota

from ..common import drawn
from ..parameters import Probability
from ..quantities import widths
from . import PAPER
from .sequences import ANY_NORM, H_AND_P, NORM_AT_MOST_1, short_and_long


@claim(
    "lsvi.eq17",
    source=f"{PAPER}, (17)",
    statement=r"\sum_{k \le K} \|\phi_h^k\|_{(\Lambda_h^k)^{-1}}^2 \le 2d\log(1 + K)",
    hypotheses=NORM_AT_MOST_1,
    without=ANY_NORM,
    uses=["lsvi.D2.upper"],
    experiments=short_and_long({}),
)
def potential(features: Array) -> AtMost:
    """K features of length at most 1 can raise each eigenvalue only to 1 + K, which bounds the determinant."""
    K, d = features.shape
    return AtMost(np.square(widths(features)).sum(), 2 * d * log1p(K), trivial=not features.any())


@claim(
    "lsvi.eq18",
    source=f"{PAPER}, (18) and (22)",
    statement=(
        r"\sum_{k \le K} \sum_{h \le H} \|\phi_h^k\|_{(\Lambda_h^k)^{-1}}"
        r" \le \sum_h \Big[K\sum_k \|\phi_h^k\|_{(\Lambda_h^k)^{-1}}^2\Big]^{1/2} \le H\sqrt{2dK\iota}"
    ),
    hypotheses=NORM_AT_MOST_1,
    without=ANY_NORM,
    uses=["lsvi.eq17"],
    experiments=short_and_long(H_AND_P),
)
def sum_of_widths(features: Array, H: Count, p: Probability) -> AtMost:
    """Squares that sum to a logarithm leave the widths themselves a sum of about √K.

    The steps are bounded one by one, so the worst case has the same features at each. Part 0 has the left side and
    part 1 the middle, which is (22).
    """
    K, d = features.shape
    at_one_step, bound = widths(features), H * sqrt(2 * d * K * iota(d, H, K, p))
    lhs = [H * at_one_step.sum(), H * sqrt(K) * norm(at_one_step)]
    return AtMost(lhs, bound, axes=["part"], trivial=not features.any())


TERMS: dict[str, Input] = {
    "d": spaces.integers(1, 100, log=True),
    "H": spaces.integers(1, 100, log=True),
    "K": spaces.integers(1, 10**9, log=True),
    "c": spaces.reals(0.1, 20, log=True),
    "noise": spaces.reals(-1, 1),
    "bonuses": spaces.reals(0, 1),
}


def last_display(d: int, H: int, K: int, c: Value, noise: Value, bonuses: Value, *, factor: int) -> AtMost:
    """noise and bonuses are the shares of (16) and (18) that a run has used."""
    i = iota(d, H, K)
    beta = c * d * H * sqrt(i)
    martingale = 2 * H * sqrt(K * H * i)  # (16)
    collected = beta * H * sqrt(2 * d * K * i)  # β times (18)
    display = martingale + factor * collected
    rate = (2 + factor * sqrt(2) * c) * sqrt(d**3 * H**4 * K) * i
    return AtMost([noise * martingale + 2 * bonuses * collected, display], [display, rate], axes=["inequality"])


LAST = (
    r"(15), (16), (18) \ \Rightarrow\ \mathrm{Regret} \le 2H\sqrt{T\iota} + %s\beta H\sqrt{2dK\iota}"
    r" \le c'\sqrt{d^3H^3T\iota^2}"
)


@claim(
    "lsvi.thm3.1.last-step",
    source=f"{PAPER}, the last display of the proof of Theorem 3.1",
    statement=LAST % "",
    hypotheses={"(16) and (18) hold": lambda noise, bonuses: AtMost([noise, bonuses], 1)},
    uses=["lsvi.eq15", "lsvi.eq16", "lsvi.eq18"],
    erratum=Erratum(kind="typo", cause="The factor 2 before β in (15) is dropped.", main_result_survives=True),
    experiments=[drawn(TERMS, refine=0.01, shared=True)],
)
def without_the_two(d: Count, H: Count, K: Count, c: Positive, noise: Real, bonuses: Real) -> AtMost:
    """(15) has twice the bonuses and the display has them once, so it does not follow. No run is known to break it."""
    return last_display(d, H, K, c, noise, bonuses, factor=1)


@without_the_two.repaired(statement=LAST % "2")
def with_the_two(d: Count, H: Count, K: Count, c: Positive, noise: Real, bonuses: Real) -> AtMost:
    """With β = c·dH√ι the bonuses dominate, and the theorem's constant is c' = 2 + 2√2·c."""
    return last_display(d, H, K, c, noise, bonuses, factor=2)
