"""Lemmas C.3 and C.5 to C.7: concentration, the Bellman error, optimism and the recursion, under misspecification.

Assumption B has the gap of Assumption A, so the printed readings fail on the same linear models, at ζ = 0.
"""

from dataclasses import replace

import numpy as np

from lemmalab import AtMost, claim, spaces
from lemmalab.claims.result import Erratum
from lemmalab.mdp.assumptions import ASSUMPTION_B
from lemmalab.mdp.models import NearlyLinearMDP
from lemmalab.mdp.strategies import linear_mdps, nearly

from ..common import all_with, built, unrefined
from . import PAPER
from .concentration import NOISE, C, noise_with_constant
from .experiments import BOUNDED_VALUES, MISSPECIFIED, SMALL_RADIUS_RUNS
from .guarantees import RECURSION, as_played, at_the_first_step, gap_gained, shortfall, steps_left, with_a_probability
from .long_runs import Long, misspecified_run
from .normalisation import EVER_NOISIER, NORMALISATION_GAP, STRENGTHENED, look_alikes
from .replay import LIKELY, Replay, replayed
from .runs import Run, nearly_linear_run

AS_PRINTED = {**ASSUMPTION_B, **LIKELY}
ON_LONG_RUNS = {"hypotheses": BOUNDED_VALUES, "run": misspecified_run, "experiments": MISSPECIFIED}
RADIUS = r"\ \text{at } \beta_k = \beta + 2H\zeta\sqrt{dk}"


def allowance(run: Run) -> float:
    return 4 * run.model.H * run.model.zeta


@claim(
    "lsvi.C3",
    source=f"{PAPER}, Lemma C.3",
    statement=NOISE + r" \le C\,dH\sqrt\chi\ \text{for an absolute } C,\ \text{with probability } 1 - p/2",
    hypotheses=AS_PRINTED,
    uses=["lsvi.eq13", "lsvi.B3.constant"],
    erratum=NORMALISATION_GAP,
    run=replayed,
    experiments=[EVER_NOISIER],
)
def concentration_as_printed(plans: Replay) -> AtMost:
    """It fails as Lemma B.3 does: a value far below zero enters the sum by the toss of a coin."""
    return noise_with_constant(plans, plans.constant, plans.beta[-1])


@concentration_as_printed.repaired(
    source=f"{PAPER}, Lemma C.3, {STRENGTHENED}",
    statement=NOISE + rf" \le {C}\,dH\sqrt\chi,\ \text{{with probability }} 1 - p/2",
    hypotheses=BOUNDED_VALUES,
    run=misspecified_run,
    experiments=all_with(MISSPECIFIED, vacuous="the values' span bounds the noise"),
)
def concentration_when_misspecified(run: Long) -> AtMost:
    """The noise is measured against the true kernel, so it is a martingale whether or not the model is linear.

    The growing radius enlarges the class only inside a logarithm. The plans that are checked are those of ten episodes
    in each decade.
    """
    return with_a_probability(noise_with_constant(run.checkpoints, C, run.first_beta), run)


ERROR = r"|\phi^\top w_h^k - r_h - \mathbb{P}_h V_{h+1}^k| \le \beta_k \|\phi\|_{(\Lambda_h^k)^{-1}} + 4H\zeta"


@claim(
    "lsvi.C5",
    source=f"{PAPER}, Lemma C.5",
    statement=ERROR,
    hypotheses=AS_PRINTED,
    uses=["lsvi.C1", "lsvi.C2", "lsvi.C3", "lsvi.C4", "lsvi.eq14"],
    erratum=NORMALISATION_GAP,
    run=replayed,
    experiments=[look_alikes(overrated=True)],
)
def error_as_printed(plans: Replay) -> AtMost:
    """It fails as Lemma B.4 does: a state gets the fit and the small bonus of one that it only looks like."""
    return AtMost(plans.bellman_error, plans.bonus + allowance(plans), axes=plans.axes("state", "action"))


@error_as_printed.repaired(source=f"{PAPER}, Lemma C.5, {STRENGTHENED}", statement=ERROR + RADIUS, **ON_LONG_RUNS)
def error_when_misspecified(run: Long) -> AtMost:
    """The bias enters twice: through the data, which the growing radius covers, and at the point asked about."""
    return with_a_probability(run.worst("bellman_error", lambda error, allowed, _: AtMost(error, allowed)), run)


NEAR_OPTIMISM = r"Q_h^k(x,a) \ge Q_h^*(x,a) - 4H(H + 1 - h)\zeta"


@claim(
    "lsvi.C6",
    source=f"{PAPER}, Lemma C.6",
    statement=NEAR_OPTIMISM,
    hypotheses=AS_PRINTED,
    uses=["lsvi.C5"],
    erratum=NORMALISATION_GAP,
    run=replayed,
    experiments=[look_alikes(overrated=False)],
)
def near_optimism_as_printed(plans: Replay) -> AtMost:
    """It fails as Lemma B.5 does: a good state that looks like a well-known poor one is rated as poor."""
    sides = shortfall(plans)
    return replace(sides, lhs=np.asarray(sides.lhs) - allowance(plans) * steps_left(plans.model))


@near_optimism_as_printed.repaired(
    source=f"{PAPER}, Lemma C.6, {STRENGTHENED}", statement=NEAR_OPTIMISM + RADIUS, **ON_LONG_RUNS
)
def near_optimism(run: Long) -> AtMost:
    """Each step may lose 4Hζ of optimism, and hands that loss on. Tightness is the share of the bonus needed."""
    return with_a_probability(shortfall(run), run)


def where_c5_holds(run: Run, sides: AtMost) -> AtMost:
    covered = as_played(run.bellman_error, run) <= as_played(run.own_bonus, run) + allowance(run)
    return replace(sides, given=covered & np.asarray(sides.given))


# One feature, and two states that pay 1/5 and 0 where the linear model says 1/10. The radius is c = 1 at K = 10,000.
BIASED = NearlyLinearMDP(
    np.ones((2, 1, 1)),
    np.array([[[1.0, 0]]]),
    np.array([[0.1]]),
    start=1,
    kernel=np.array([[[[1.0, 0]], [[1.0, 0]]]]),
    rewards=np.array([[[0.2], [0]]]),
)


@claim(
    "lsvi.C7.pathwise",
    source=f"{PAPER}, the proof of Lemma C.7",
    statement=RECURSION + r"\ \text{wherever Lemma C.5's inequality holds, at any radius}",
    hypotheses=AS_PRINTED,
    erratum=Erratum(
        kind="wrong step",
        cause="The proof of Lemma C.7 derives a term 4Hζ and then drops it. As derived, (19) has 8HTζ for 4HTζ.",
        main_result_survives=True,
    ),
    run=replayed,
    experiments=[
        built("a biased reward", model=BIASED, beta=3.6, growth=0.1, history=[{"repeat": 9999, "episode": [[0, 0, 0]]}])
    ],
)
def dropped_bias(plans: Replay) -> AtMost:
    """After many visits to a state that pays more than its model says, one that pays less is overrated by 2ζ.

    So the step does not follow from Lemma C.5's inequality alone. This instance has c = 1, where that lemma's proof
    takes c ≥ 2, and at c ≥ 2 it meets the printed bound.
    """
    return where_c5_holds(plans, at_the_first_step(plans))


@dropped_bias.repaired(
    statement=RECURSION + r" + 4H\zeta\ \text{wherever Lemma C.5's inequality holds}",
    hypotheses=ASSUMPTION_B,
    uses=["lsvi.alg1.q", "lsvi.alg1.greedy"],
    run=nearly_linear_run,
    experiments=[
        unrefined(
            "misspecified runs",
            SMALL_RADIUS_RUNS | {"model": nearly(linear_mdps()), "beta": spaces.reals(0.05, 3, log=True)},
            effort=0.15,
            in_quick=0,
        )
    ],
)
def recursion_with_its_bias(run: Run) -> AtMost:
    """The step of Lemma B.6, with the bias that Lemma C.5 allows. It holds on every run, at any radius."""
    sides = gap_gained(run)
    allowed = np.asarray(sides.rhs) + allowance(run)
    return where_c5_holds(run, replace(sides, rhs=allowed, trivial=allowed >= run.model.H))


@claim(
    "lsvi.C7",
    source=f"{PAPER}, Lemma C.7",
    statement=RECURSION,
    hypotheses=AS_PRINTED,
    uses=["lsvi.C7.pathwise", "lsvi.C5"],
    erratum=NORMALISATION_GAP,
    run=replayed,
    experiments=[look_alikes(overrated=True)],
)
def misspecified_recursion_as_printed(plans: Replay) -> AtMost:
    """It fails as Lemma B.6 does, for every constant. Its proof also drops a term: see lsvi.C7.pathwise."""
    return at_the_first_step(plans)


@misspecified_recursion_as_printed.repaired(
    source=f"{PAPER}, Lemma C.7, with its 4Hζ, and {STRENGTHENED}",
    statement=RECURSION + r" + 4H\zeta" + RADIUS,
    **ON_LONG_RUNS,
)
def misspecified_recursion(run: Long) -> AtMost:
    """Each step of an episode adds twice its bonus and the model's bias, so the regret has a part that is linear."""
    return with_a_probability(gap_gained(run), run)
