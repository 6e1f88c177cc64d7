"""Lemmas B.3 to B.5: the variance estimate is good, the variances sum to about DT, and its errors to about √T."""

from dataclasses import replace

import numpy as np
from hypothesis import strategies as st

from lemmalab import AtMost, claim, spaces
from lemmalab.claims.definition import Input
from lemmalab.claims.fields import Positive
from lemmalab.claims.result import Erratum
from lemmalab.maths import Array, largest_norm, log, log1p, minimum, sqrt
from lemmalab.mdp.assumptions import MIXTURE_ASSUMPTIONS
from lemmalab.runs.setting import P

from ..common import all_with, built, drawn
from ..quantities import span, widths
from . import PAPER
from .bounds import Sizes, total_at_most
from .experiments import FREE_OPTION_2
from .forced import Forced, forced, is_likely
from .long_runs import OF_OPTION_2, Long, clipped_at_zero, compiled, long_run_of_option_2
from .models import LOPSIDED, PAYING_COIN, stay_or_switch
from .runs import Run, by_the_book
from .terms import Terms

CLIP = Erratum(
    kind="wrong step",
    cause="The mean of the centred w may be negative: clip it to [-D/2, D/2], and the second moment to [0, D²/4].",
    main_result_survives=True,
)
ESTIMATE = r"\theta^* \in \hat{\mathcal{C}}_t,\quad |\bar{\mathbb{V}}_t w_k - \mathbb{V}w_k| \le E_t"
WITH_PROBABILITY = r"\ \text{for all } t,\ \text{with probability } 1 - 3p"
NOT_YET = "no step could add enough to reach the bound"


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


# Here w spans far more than a reward, and the radius is small enough to show it.
SLOW_CHAINS: dict[str, Input] = {
    "model": st.builds(stay_or_switch, st.sampled_from([0.1, 0.05]), st.sampled_from([0.05, 0.01])),
    "radius_factor": spaces.reals(1e-3, 5e-3),
    "ridge": spaces.reals(0.1, 1),
    "steps": spaces.integers(60, 120),
}


@claim(
    "vtr.B4.pathwise",
    source=f"{PAPER}, the proof of Lemma B.4, with the factor 2√2 that it drops",
    statement=(
        r"|w_k(s_t) - \mathbb{P}w_k(s_t,a_t)| \le 1 + \epsilon"
        r" + \min\{D,\ 2\sqrt2\,\hat\beta_{t_k}\|\phi_{w_k}\|_{\hat\Sigma_t^{-1}}\}"
    ),
    reading="repaired",
    uses=["vtr.A1", "vtr.det-ratio", "vtr.A6", "vtr.alg1.greedy"],
    run=by_the_book,
    experiments=[
        *FREE_OPTION_2,
        replace(
            FREE_OPTION_2[0],
            name="bernstein on slow chains",
            inputs={**FREE_OPTION_2[0].inputs, **SLOW_CHAINS},
            effort=0,
        ),
    ],
)
def values_move_slowly(run: Run) -> AtMost:
    """On average w changes by only a reward in each step, though it spans D. So its variance is of order D, not D².

    A bound above the span of w is no evidence.
    """
    terms = Terms(run)
    bound = 1 + run.told.epsilon + minimum(run.told.D, 2 * sqrt(2) * terms.radii * terms.widths)
    trivial = bound >= span(run.trace.w)[run.episode]
    return AtMost(np.abs(terms.drift), bound, axes=[("step", 1)], given=terms.promised, trivial=trivial, tolerance=1e-5)


TOTAL_VARIANCE = (
    r"\sum_t \mathbb{V}w_k(s_t,a_t) \le \tfrac{D^2}{4}\sqrt{2T\log\tfrac1p} + \tfrac{D^2}{4}(K(T) + 1) + 2DT"
    r" + D^2\hat\beta_T\sqrt{2d%s\log(1 + T/\lambda)}"
)


@claim(
    "vtr.B4",
    source=f"{PAPER}, Lemma B.4",
    statement=TOTAL_VARIANCE % "" + r"\ \text{on } \mathcal{E}_0 \text{ and } \mathcal{E}_1",
    hypotheses=MIXTURE_ASSUMPTIONS,
    erratum=Erratum(
        kind="typo",
        cause="Lemma B.4 lacks a T under its last root, which its proof has.",
        main_result_survives=True,
    ),
    run=forced,
    experiments=[built("8,000 heads", regime="theory", deep_only=True, model=PAYING_COIN, history=[[1, 0, 1]] * 8000)],
)
def total_variance_without_t(path: Forced) -> AtMost:
    """If a fair coin keeps landing heads, the learner keeps believing in it, and each step has a variance near D²/4.

    Both events hold on that path, so it refutes the implication. No sample would find it, at 2^-8000.
    """
    D, T, azuma = path.told.D, len(path.variance), sqrt(-2 * len(path.variance) * log(P))
    good = path.covered and (np.abs(path.estimate - path.variance) <= path.offset).all()
    in_widths = D**2 * path.radius * sqrt(2 * path.d * log1p(T / path.told.ridge))
    bound = D**2 / 4 * (azuma + path.K + 1) + 2 * D * T + in_widths
    return AtMost(path.variance.sum(), bound, given=good and path.noise_2.sum() <= D**2 / 4 * azuma)


@total_variance_without_t.repaired(
    source=f"{PAPER}, Lemma B.4, with T restored, K(T) from Lemma B.2, and also the mirror image of the event E₂",
    statement=TOTAL_VARIANCE % "T" + r",\ \text{with probability } 1 - 5p",
    uses=["vtr.B3", "vtr.optimism", "vtr.A1", "vtr.B4.pathwise", "vtr.A4", "vtr.A5", "vtr.B2"],
    run=long_run_of_option_2,
    experiments=all_with(OF_OPTION_2, failure_rate=5 * P, vacuous=NOT_YET),
)
def total_variance(run: Long) -> AtMost:
    """The variances telescope, up to how far w moves in a step. This is the law of total variance, which saves √D.

    vtr.B4.pathwise alone leaves a factor 2√2. For λ ≤ 1 it is not needed: optimism gives y = w - Pw ≥ -1 - ε, so that
    |y| ≤ y + 2(1 + ε), and the y telescope on the mirrored event.

    No variance is above D²/4, so the bound says something only if D > 8, and only after 1e8 steps or so.
    """
    return total_at_most(run, "variances", Sizes.variances, run.told.D**2 / 4)


def doubling(D: int, steps: int) -> dict[str, object]:
    """Each feature doubles the Gram matrix, until they reach their largest length."""
    gram, features = 1.0, []
    for _ in range(steps):
        features.append([min(int(10 * gram**0.5) / 10, D**2 / 4)])
        gram += features[-1][0] ** 2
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
def length_not_squared(features: Array, D: Positive) -> AtMost:
    """The logarithm has the features' length where it needs their squared length. No run is known to reach this."""
    return second_potential(features, D**2 / 4)


@length_not_squared.repaired(statement=SECOND_POTENTIAL % "TD^4/16d")
def length_squared(features: Array, D: Positive) -> AtMost:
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
