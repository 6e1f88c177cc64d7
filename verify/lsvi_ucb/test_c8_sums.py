"""(21), (23) and (24): the sum of the bonuses, when the radius grows."""

from typing import Annotated

import numpy as np

from lemmalab import AtMost, claim, spaces
from lemmalab.claims.fields import Count, NonNegative, shaped
from lemmalab.errors import InputError
from lemmalab.maths import Array, Value, norm, sqrt
from lemmalab.runs.radius import iota

from ..common import drawn
from ..parameters import Horizon, Probability
from ..quantities import widths
from . import PAPER
from .sequences import ANY_NORM, FEATURES, H_AND_P, NORM_AT_MOST_1, short_and_long


def radii(d: int, H: int, K: int, zeta: Value, p: Value) -> Value:
    """β_1 to β_K. Both sides are proportional to c, which is 1 here."""
    return (d * sqrt(iota(d, H, K, p)) + zeta * sqrt(np.arange(1, int(K) + 1) * d)) * H


@claim(
    "lsvi.eq21",
    source=f"{PAPER}, (21)",
    statement=(
        r"\sum_k \beta_k \|\phi_h^k\|_{(\Lambda_h^k)^{-1}} \le \Big(\sum_k \beta_k^2\Big)^{1/2}"
        r" \Big(\sum_k \|\phi_h^k\|_{(\Lambda_h^k)^{-1}}^2\Big)^{1/2}"
    ),
    experiments=[drawn(FEATURES | {"betas": lambda features: spaces.reals(0, 100, shape=len(features))}, refine=0.01)],
)
def cauchy_schwarz(features: Array, betas: Annotated[Array, shaped(None)]) -> AtMost:
    """It parts the radii from the widths. It is tight when they are in proportion, which in a run they are not."""
    if len(betas) != len(features):
        raise InputError(f"betas has {len(betas)} entries, and must have one for each of the {len(features)} features")
    return AtMost(betas @ widths(features), norm(betas) * norm(widths(features)))


@claim(
    "lsvi.eq23",
    source=f"{PAPER}, (23)",
    statement=r"\Big(\sum_{k \le K} \beta_k^2\Big)^{1/2} \le \sqrt2\,c\,(d\sqrt{HT\iota} + \zeta T\sqrt d)",
    experiments=[
        drawn(
            {"d": spaces.integers(1, 20), "K": spaces.integers(1, 300), "zeta": spaces.reals(0, 1)} | H_AND_P,
            refine=0.01,
        )
    ],
)
def squared_radii(d: Count, K: Horizon, zeta: NonNegative, H: Count, p: Probability) -> AtMost:
    """The growing part of the radius sums to ζT, which becomes the regret's linear term. The √2 is spare."""
    bound = sqrt(2) * (d * sqrt(H * K * H * iota(d, H, K, p)) + zeta * K * H * sqrt(d))
    return AtMost(norm(radii(d, H, K, zeta, p)), bound)


@claim(
    "lsvi.eq24",
    source=f"{PAPER}, (24)",
    statement=(
        r"\sum_k \beta_k \sum_h \|\phi_h^k\|_{(\Lambda_h^k)^{-1}}"
        r" \le 2c\,(\sqrt{d^3H^3T\iota^2} + \zeta dHT\sqrt\iota)"
    ),
    hypotheses=NORM_AT_MOST_1,
    without=ANY_NORM,
    uses=["lsvi.eq21", "lsvi.eq18", "lsvi.eq23"],
    experiments=short_and_long(H_AND_P | {"zeta": spaces.reals(0, 1)}),
)
def sum_of_growing_bonuses(features: Array, H: Count, p: Probability, zeta: NonNegative) -> AtMost:
    """The bonuses of Theorem 3.1, and a linear part in proportion to ζ. Each step has the same features here."""
    K, d = features.shape
    i = iota(d, H, K, p)
    bound = 2 * (sqrt(d**3 * H**4 * K) * i + zeta * d * H**2 * K * sqrt(i))
    return AtMost(H * (radii(d, H, K, zeta, p) @ widths(features)), bound, trivial=not features.any())
