"""Lemma B.4: the variances sum to about DT."""

from dataclasses import replace

import numpy as np
from hypothesis import strategies as st

from lemmalab import AtMost, claim, spaces
from lemmalab.claims.definition import Input
from lemmalab.claims.result import Erratum
from lemmalab.maths import log, log1p, minimum, sqrt
from lemmalab.mdp.assumptions import MIXTURE_ASSUMPTIONS
from lemmalab.runs.setting import P

from ..common import all_with, built
from ..quantities import span
from . import PAPER
from .bounds import NOT_YET, Sizes, total_at_most
from .experiments import FREE_OPTION_2
from .forced import Forced, forced
from .long_runs import OF_OPTION_2, Long, long_run_of_option_2
from .models import PAYING_COIN, stay_or_switch
from .planning import SOLVER_TOLERANCE
from .runs import Run, by_the_book
from .terms import Terms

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
    return AtMost(
        np.abs(terms.drift),
        bound,
        axes=[("step", 1)],
        given=terms.proof_applies,
        trivial=trivial,
        tolerance=SOLVER_TOLERANCE,
    )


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
    D, T = path.told.D, len(path.variance)
    azuma = sqrt(-2 * T * log(P))
    lemma_b3_holds = path.covered and (np.abs(path.estimate - path.variance) <= path.offset).all()
    in_widths = D**2 * path.radius * sqrt(2 * path.d * log1p(T / path.told.ridge))
    bound = D**2 / 4 * (azuma + path.K + 1) + 2 * D * T + in_widths
    return AtMost(path.variance.sum(), bound, given=lemma_b3_holds and path.noise_2.sum() <= D**2 / 4 * azuma)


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
