"""Lemma B.4: the regression's error is at most the bonus."""

import numpy as np

from lemmalab import AtMost, claim
from lemmalab.maths import inverse_norm, norm, sqrt
from lemmalab.mdp.assumptions import ASSUMPTION_A, REPAIRED_ASSUMPTION_A
from lemmalab.runs.supervision import unless_waived

from . import PAPER
from .experiments import AT_SMALL_RADII, AT_THE_THEORY_RADIUS, ON_HARD_INSTANCES, calibrated
from .guarantees import error_over_width, with_a_probability
from .long_runs import Long, short_or_long_run
from .normalisation import NORMALISATION_GAP, STRENGTHENED, look_alikes
from .policies import true_weights
from .replay import LIKELY, Replay, replayed
from .runs import Run, lsvi_ucb_run


@claim(
    "lsvi.B4.pathwise",
    source=f"{PAPER}, the proof of Lemma B.4",
    statement=(
        r"|\phi^\top w_h^k - r_h - \mathbb{P}_h V_{h+1}^k| \le \Big(\|\textstyle\sum_{\tau<k} \phi_h^\tau"
        r" \eta_h^\tau\|_{(\Lambda_h^k)^{-1}} + \sqrt\lambda\,\|\theta_h + \int V_{h+1}^k\,d\mu_h\|\Big)"
        r" \|\phi\|_{(\Lambda_h^k)^{-1}}"
    ),
    uses=["lsvi.alg1.weights"],
    run=unless_waived("lsvi.alg1.weights", lsvi_ucb_run),
    experiments=[AT_SMALL_RADII, ON_HARD_INSTANCES],
)
def noise_plus_bias(run: Run) -> AtMost:
    """A ridge fit errs by its noise and by its pull towards 0, and each is a multiple of the width.

    The noise η is V(x') - PV(x, a), with this episode's V. Lemma B.3 bounds its sum with high probability; here it is
    measured, so the bound holds on every run, at any radius. It is about the fit of line 5, and is waived with it.
    """
    noise = inverse_norm(run.noise(run.V_next), run.Lambda)
    bias = sqrt(run.ridge) * norm(true_weights(run.model, run.V_next))
    error = np.abs(run.fit(run.trace.w) - run.backup)
    return AtMost(error, (noise + bias)[..., None, None] * run.width, axes=run.axes("state", "action"))


STATEMENT = (
    r"|\phi^\top w_h^k - r_h - \mathbb{P}_h V_{h+1}^k| \,/\, \|\phi\|_{(\Lambda_h^k)^{-1}} \le \beta"
    r"\ \text{for all } x, a, h, k,\ \text{with probability } 1 - p/2"
)


@claim(
    "lsvi.B4",
    source=f"{PAPER}, Lemma B.4",
    statement=STATEMENT + r",\ \text{for } \beta = c\,dH\sqrt\iota \text{ and an absolute } c",
    hypotheses={**ASSUMPTION_A, **LIKELY},
    uses=["lsvi.B4.split", "lsvi.B3", "lsvi.eq14"],
    erratum=NORMALISATION_GAP,
    run=replayed,
    experiments=[look_alikes(overrated=True)],
)
def bellman_error_as_printed(plans: Replay) -> AtMost:
    """A state that looks like a well-known one gets its small bonus and its fit, though it leads somewhere else."""
    return error_over_width(plans)


@bellman_error_as_printed.repaired(
    source=f"{PAPER}, Lemma B.4, {STRENGTHENED}",
    statement=STATEMENT,
    hypotheses=REPAIRED_ASSUMPTION_A,
    uses=["lsvi.B4.pathwise", "lsvi.B4.split", "lsvi.B3", "lsvi.eq14"],
    run=short_or_long_run,
    experiments=[*AT_THE_THEORY_RADIUS, *calibrated("Bellman error")],
)
def bellman_error(run: Run | Long) -> AtMost:
    """The fit tracks one true backup of the learner's own values, more closely where it has more data.

    The printed statement names a policy, which cancels. A bonus above H + 1 spans every possible backup, so such an
    entry is no evidence. The calibrated radii are our experiment, and the bound may fail there in 5% of runs.
    """
    return with_a_probability(error_over_width(run), run)
