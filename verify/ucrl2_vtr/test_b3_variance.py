"""Lemma B.3: option 2's ellipsoid holds θ*, and its estimate of the variance is within E_t."""

from dataclasses import replace

import numpy as np

from lemmalab import AtMost, claim
from lemmalab.claims.result import Erratum
from lemmalab.mdp.assumptions import MIXTURE_ASSUMPTIONS
from lemmalab.runs.setting import P

from ..common import all_with, built
from . import PAPER
from .forced import Forced, forced, is_likely
from .long_runs import OF_OPTION_2, Long, clipped_at_zero, compiled, long_run_of_option_2
from .models import LOPSIDED, stay_or_switch

CLIP = Erratum(
    kind="wrong step",
    cause="The mean of the centred w may be negative: clip it to [-D/2, D/2], and the second moment to [0, D²/4].",
    main_result_survives=True,
)
ESTIMATE = r"\theta^* \in \hat{\mathcal{C}}_t,\quad |\bar{\mathbb{V}}_t w_k - \mathbb{V}w_k| \le E_t"
WITH_PROBABILITY = r"\ \text{for all } t,\ \text{with probability } 1 - 3p"


@claim(
    "vtr.B3",
    source=f"{PAPER}, Lemma B.3, with the estimates clipped only from above, as section D.4 displays them",
    statement=ESTIMATE + WITH_PROBABILITY,
    hypotheses={**MIXTURE_ASSUMPTIONS, "ours: the path has probability at least 3p": is_likely},
    erratum=CLIP,
    run=forced,
    experiments=[built("one toss", regime="theory", model=LOPSIDED, history=[[0, 0, 1], [1, 0, 0]], ridge=1 / 11**2)],
)
def unclipped_mean(path: Forced) -> AtMost:
    """With no clip from below the squared mean is unbounded, while E_t is capped. Here λ = 1/B² for the bound B = 11.

    The second step's estimate depends only on the first toss, so this happens with probability 1/2.
    """
    return AtMost(np.abs(path.estimate - path.variance), path.offset, axes=[("step", 1)])


def estimate_is_good(run: Long) -> AtMost:
    """The sides are the largest ratios. An E_t at its cap of D²/2 covers any estimate, and is no evidence."""
    capped = run.total("offsets") >= 0.999 * run.T * run.told.D**2 / 2
    ratios = [run.total("coverage"), run.total("variance_error")]
    return AtMost(ratios, 1, axes=["part"], trivial=[not any(run.cuts), capped], caveat=run.caveat)


@unclipped_mean.repaired(
    source=(
        f"{PAPER}, Lemma B.3, with the mean clipped to [-D/2, D/2], the second moment to [0, D²/4], and the radii that "
        "Lemma B.1 supports"
    ),
    hypotheses=MIXTURE_ASSUMPTIONS,
    uses=["vtr.B1", "vtr.alg1.variance", "vtr.feature-norm"],
    run=long_run_of_option_2,
    experiments=all_with(OF_OPTION_2, failure_rate=3 * P),
)
def variance_estimate(run: Long) -> AtMost:
    """Two crude regressions bound the variance, and weights built on that bound allow a third, sharper radius.

    Part 0 is the largest error over that radius, and part 1 the largest error of the variance over E_t.
    """
    return estimate_is_good(run)


@claim(
    "vtr.B3.clip",
    source=f"{PAPER}, Lemma B.3, with the mean clipped to [0, D/2], as section D.4 argues",
    statement=ESTIMATE + WITH_PROBABILITY,
    hypotheses=MIXTURE_ASSUMPTIONS,
    erratum=CLIP,
    run=clipped_at_zero,
    experiments=[
        replace(
            compiled("a slow chain, D = 10", stay_or_switch(0.1, 0.01), 12 * 10**6, deep_only=True),
            failure_rate=3 * P,
            stand_in="",
        )
    ],
)
def mean_clipped_at_zero(run: Long) -> AtMost:
    """A negative mean that is clipped to 0 leaves a bias of its square. E_t shrinks past it after millions of steps."""
    return estimate_is_good(run)
