"""Lemmas B.1 and B.2: the weights are bounded."""

import numpy as np
from hypothesis import strategies as st

from lemmalab import AtMost, claim
from lemmalab.maths import norm, sqrt
from lemmalab.mdp.assumptions import ASSUMPTION_A, REPAIRED_ASSUMPTION_A
from lemmalab.mdp.named import trap
from lemmalab.mdp.strategies import linear_mdps
from lemmalab.runs.supervision import unless_waived

from ..common import built
from . import PAPER
from .experiments import AT_SMALL_RADII, LONG_AT_THE_THEORY_RADIUS
from .guarantees import with_a_probability
from .long_runs import Long, long_run
from .normalisation import NORMALISATION_GAP, STRENGTHENED, far_below_zero
from .policies import ALWAYS_PAYING, ANY_LINEAR, PolicyValues, evaluated, policies_on
from .replay import LIKELY, Replay, replayed
from .runs import Run, lsvi_ucb_run

SIGNED = policies_on("signed measures", linear_mdps(kinds=["signed"]))
TRAPS = st.builds(trap, tilt=st.sampled_from([0.5, 0.1, 0.01]))


@claim(
    "lsvi.B1",
    source=f"{PAPER}, Lemma B.1",
    statement=r"\|w_h^\pi\| \le 2H\sqrt d",
    hypotheses=ASSUMPTION_A,
    uses=["lsvi.prop2.3"],
    erratum=NORMALISATION_GAP,
    run=evaluated,
    experiments=[SIGNED],
)
def weights_of_a_policy(values: PolicyValues) -> AtMost:
    """A weight is a reward plus an integral of values in [0, H], which the proof bounds by H times the mass.

    That is wrong for a signed measure. Masses of -6 and 7 have a net mass of 1, and integrate values of 0 and 1 to 7.
    """
    return values.weights_are_bounded


@weights_of_a_policy.repaired(
    source=f"{PAPER}, Lemma B.1, {STRENGTHENED}",
    hypotheses=REPAIRED_ASSUMPTION_A,
    without={"‖∫ f dμ_h‖ ≤ √d whenever |f| ≤ 1": {"model": TRAPS}},
    experiments=[ANY_LINEAR, policies_on("every reward is 1", ALWAYS_PAYING, effort=0)],
)
def weights_under_bounded_integrals(values: PolicyValues) -> AtMost:
    """A weight is a reward plus an integral of values in [0, H - 1], so its norm is at most H√d.

    Half the bound is reached when every reward is 1.
    """
    return values.weights_are_bounded


@claim(
    "lsvi.B2",
    source=f"{PAPER}, Lemma B.2",
    statement=r"\|w_h^k\| \le 2H\sqrt{dk/\lambda}",
    hypotheses=ASSUMPTION_A,
    uses=["lsvi.alg1.weights", "lsvi.D1", "lsvi.B2.targets"],
    run=unless_waived("lsvi.alg1.weights", lsvi_ucb_run),
    experiments=[AT_SMALL_RADII],
)
def weights_of_the_learner(run: Run) -> AtMost:
    """A ridge fit of k bounded targets has a norm of order √k, which is all that the covering argument needs.

    The printed proof takes the targets to be bounded, and with signed measures they are not. The statement holds all
    the same: docs/lsvi-ucb.md has a proof that does without that.
    """
    bound = 2 * run.model.H * sqrt(run.model.d * run.k[:, None] / run.ridge)
    return AtMost(norm(run.own_w), bound, axes=run.axes(), trivial=run.k[:, None] == 1)


def targets_are_bounded(plans: Replay) -> AtMost:
    """Those of the transitions that were seen. A value at the cap, or after the last step, is no evidence."""
    model, V = plans.model, plans.V_next[:, :, None, None]
    return AtMost(
        np.abs(model.r[..., None] + V),
        2 * model.H,
        axes=plans.axes("state", "action", "next state"),
        given=plans.counts > 0,
        trivial=(model.H == V) | (V == 0),
    )


@claim(
    "lsvi.B2.targets",
    source=f"{PAPER}, the proof of Lemma B.2",
    statement=r"|r_h^\tau + \max_a Q_{h+1}^k(x_{h+1}^\tau, a)| \le 2H",
    hypotheses={**ASSUMPTION_A, **LIKELY},
    erratum=NORMALISATION_GAP,
    run=replayed,
    experiments=[built("a value far below zero", regime="theory", **far_below_zero(10**4))],
)
def regression_targets(plans: Replay) -> AtMost:
    """Values are capped above, but nothing stops them from below. Here a fit is extended to far below zero."""
    return targets_are_bounded(plans)


@regression_targets.repaired(
    source=f"{PAPER}, the proof of Lemma B.2, {STRENGTHENED}, on the event of Lemma B.3",
    hypotheses=REPAIRED_ASSUMPTION_A,
    uses=["lsvi.B5"],
    run=long_run,
    experiments=LONG_AT_THE_THEORY_RADIUS,
)
def targets_under_optimism(run: Long) -> AtMost:
    """Optimism at the next step keeps its values above 0, so the algorithm needs no clip from below.

    The plans that are checked are those of ten episodes in each decade.
    """
    return with_a_probability(targets_are_bounded(run.checkpoints), run)
