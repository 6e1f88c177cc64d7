"""Lemma B.5: the learner's values are never below the optimal ones."""

from dataclasses import replace

import numpy as np

from lemmalab import AtMost, claim
from lemmalab.mdp.assumptions import ASSUMPTION_A, REPAIRED_ASSUMPTION_A

from . import PAPER
from .experiments import AT_MIDDLING_RADII, AT_THE_THEORY_RADIUS, ON_HARD_INSTANCES, calibrated
from .guarantees import shortfall, with_a_probability
from .long_runs import Long, short_or_long_run
from .normalisation import NORMALISATION_GAP, STRENGTHENED, look_alikes
from .replay import LIKELY, Replay, replayed
from .runs import Run, lsvi_ucb_run


@claim(
    "lsvi.B5.induction",
    source=f"{PAPER}, the proof of Lemma B.5",
    statement=(
        r"|\phi^\top w_h^k - r_h - \mathbb{P}_h V_{h+1}^k| \le \beta_k \|\phi\|_{(\Lambda_h^k)^{-1}}"
        r"\ \text{for all } h \ge h_0 \ \Rightarrow\ Q_{h_0}^k \ge Q_{h_0}^*"
    ),
    uses=["lsvi.alg1.weights", "lsvi.alg1.q"],
    run=lsvi_ucb_run,
    experiments=[AT_MIDDLING_RADII, ON_HARD_INSTANCES],
)
def optimism_by_induction(run: Run) -> AtMost:
    """Where the bonus covers the regression's error at this step and all later ones, optimism follows.

    This is the proof without its probability, so it holds on every run, at any radius. Steps at which the bonus does
    not cover the error are left out.
    """
    covered = np.all(run.bellman_error <= run.own_bonus, axis=(2, 3), keepdims=True)
    from_here_on = np.logical_and.accumulate(covered[:, ::-1], axis=1)[:, ::-1]
    return replace(shortfall(run), given=from_here_on)


@claim(
    "lsvi.B5",
    source=f"{PAPER}, Lemma B.5",
    statement=r"Q_h^k(x,a) \ge Q_h^*(x,a) \ \text{for all } x, a, h, k,\ \text{on the event of Lemma B.3}",
    hypotheses={**ASSUMPTION_A, **LIKELY},
    uses=["lsvi.B5.induction", "lsvi.B4"],
    erratum=NORMALISATION_GAP,
    run=replayed,
    experiments=[look_alikes(overrated=False)],
)
def optimism_as_printed(plans: Replay) -> AtMost:
    """A good state that looks like a well-known poor one is rated as poor, whatever the constant of the radius."""
    return shortfall(plans)


@optimism_as_printed.repaired(
    source=f"{PAPER}, Lemma B.5, {STRENGTHENED}",
    statement=(
        r"Q_h^k(x,a) \ge Q_h^*(x,a) \ \text{for all } x, a, h, k,"
        r"\ \text{with probability } 1 - p/2 \ \text{at the theory's } \beta"
    ),
    hypotheses=REPAIRED_ASSUMPTION_A,
    run=short_or_long_run,
    experiments=[*AT_THE_THEORY_RADIUS, *calibrated("optimism")],
)
def optimism(run: Run | Long) -> AtMost:
    """The learner may overrate an action, but never underrates one, so it cannot give up on the best for good.

    Tightness is the largest share of the bonus that was needed to reach Q*. The theory's radius keeps every value at
    the cap for thousands of episodes, so only the compiled runs test it. The calibrated radii are our experiment, not
    the paper's claim: each is near the smallest that works on its model, and optimism may fail there in 5% of runs.
    """
    return with_a_probability(shortfall(run), run)
