"""Lemma B.5: the errors of the variance estimate sum to about √T."""

import numpy as np

from lemmalab import AtMost, claim, spaces
from lemmalab.claims.fields import Positive
from lemmalab.claims.result import Erratum
from lemmalab.maths import Array, largest_norm, log1p, minimum
from lemmalab.mdp.assumptions import MIXTURE_ASSUMPTIONS
from lemmalab.runs.setting import P

from ..common import all_with, drawn
from ..parameters import Rows
from ..quantities import widths
from . import PAPER
from .bounds import NOT_YET, Sizes, total_at_most
from .long_runs import OF_OPTION_2, Long, long_run_of_option_2


def doubling(D: int, steps: int) -> dict[str, object]:
    """Each feature doubles the Gram matrix, until they reach their largest length."""
    gram, features = 1.0, []
    for _ in range(steps):
        length = min(int(10 * gram**0.5) / 10, D**2 / 4)  # to one decimal, which a certificate reads exactly
        features.append([length])
        gram += length**2
    return {"features": np.array(features), "D": float(D)}


def second_potential(features: Array, squared_length: float) -> AtMost:
    T, d = features.shape
    bound = 2 * d * log1p(T * squared_length / d)
    return AtMost((minimum(1, widths(features)) ** 2).sum(), bound, trivial=bound >= T)


SECOND_POTENTIAL = (
    r"\|z_t\| \le D^2/4 \ \Rightarrow\ \sum_t \min\{1, \|z_t\|_{\tilde\Sigma_t^{-1}}^2\} \le 2d\log(1 + %s)"
)


@claim(
    "vtr.B5.potential",
    source=f"{PAPER}, the proof of Lemma B.5, at λ = 1",
    statement=SECOND_POTENTIAL % "TD^2/4d",
    hypotheses={"‖z‖ ≤ D²/4": lambda features, D: AtMost(largest_norm(features), D**2 / 4)},
    uses=["vtr.A5"],
    erratum=Erratum(
        kind="wrong step",
        cause="The feature of w² has a length of up to D²/4, and Lemma A.5 takes its square.",
        main_result_survives=True,
    ),
    experiments=[
        drawn({"D": spaces.integers(2, 200), "steps": spaces.integers(1, 60)}, derive=doubling, refine=0, shared=True)
    ],
)
def length_not_squared(features: Rows, D: Positive) -> AtMost:
    """The logarithm has the features' length where it needs their squared length. No run is known to reach this."""
    return second_potential(features, D**2 / 4)


@length_not_squared.repaired(statement=SECOND_POTENTIAL % "TD^4/16d")
def length_squared(features: Rows, D: Positive) -> AtMost:
    """Lemma A.5, for the regression of w²."""
    return second_potential(features, D**4 / 16)


TOTAL_ERROR = (
    r"\sum_t E_t \le \tilde\beta_T\sqrt{2Td\log(1 + \tfrac{%s}{%sd\lambda})}"
    r" + D^2\check\beta_T\sqrt{2Td\log(1 + T/\lambda)}"
)


@claim(
    "vtr.B5",
    source=f"{PAPER}, Lemma B.5, at the radii that Lemma B.1 supports",
    statement=TOTAL_ERROR % ("TD^2", 4),
    hypotheses=MIXTURE_ASSUMPTIONS,
    uses=["vtr.B5.potential", "vtr.A5", "vtr.B3"],
    run=long_run_of_option_2,
    experiments=all_with(OF_OPTION_2, failure_rate=3 * P, vacuous=NOT_YET),
)
def total_error(run: Long) -> AtMost:
    """Each E_t is a radius times a width, and widths sum to about √T. No run shows the slip in its proof."""
    return total_at_most(run, "offsets", Sizes.offsets, run.told.D**2 / 2, printed=True)


@total_error.repaired(statement=TOTAL_ERROR % ("TD^4", 16))
def total_error_with_the_square(run: Long) -> AtMost:
    """Each E_t is a radius times a width, and widths sum to about √T. The trivial bound is TD²/2."""
    return total_at_most(run, "offsets", Sizes.offsets, run.told.D**2 / 2)
