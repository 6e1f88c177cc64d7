"""Lemma B.6: the gap between promise and value passes down the steps, growing by twice the bonus at each."""

from dataclasses import replace

from lemmalab import AtMost, claim
from lemmalab.mdp.assumptions import ASSUMPTION_A, REPAIRED_ASSUMPTION_A

from . import PAPER
from .experiments import AT_MIDDLING_RADII, AT_THE_THEORY_RADIUS, ON_HARD_INSTANCES, calibrated
from .guarantees import RECURSION, as_played, at_the_first_step, gap_gained, with_a_probability
from .long_runs import Long, short_or_long_run
from .normalisation import NORMALISATION_GAP, STRENGTHENED, look_alikes
from .replay import LIKELY, Replay, replayed
from .runs import Run, lsvi_ucb_run


@claim(
    "lsvi.B6.pathwise",
    source=f"{PAPER}, the proof of Lemma B.6",
    statement=RECURSION + r"\ \text{wherever the bonus covers the regression's error}",
    uses=["lsvi.alg1.q", "lsvi.alg1.greedy"],
    run=lsvi_ucb_run,
    experiments=[AT_MIDDLING_RADII, ON_HARD_INSTANCES],
)
def one_step_of_the_recursion(run: Run) -> AtMost:
    """Optimism is paid for twice: once for the bonus, and once for the error that the bonus has to cover.

    This is the proof without its probability, so it holds on every run, at any radius.
    """
    return replace(gap_gained(run), given=as_played(run.bellman_error, run) <= as_played(run.own_bonus, run))


@claim(
    "lsvi.B6",
    source=f"{PAPER}, Lemma B.6",
    statement=RECURSION + r"\ \text{for all } k, h,\ \text{on the event of Lemma B.3}",
    hypotheses={**ASSUMPTION_A, **LIKELY},
    uses=["lsvi.B6.pathwise", "lsvi.B4"],
    erratum=NORMALISATION_GAP,
    run=replayed,
    experiments=[look_alikes(overrated=True)],
)
def recursion_as_printed(plans: Replay) -> AtMost:
    """A poor state that looks like a well-known good one is overrated by far more than twice its bonus."""
    return at_the_first_step(plans)


@recursion_as_printed.repaired(
    source=f"{PAPER}, Lemma B.6, {STRENGTHENED}",
    statement=RECURSION + r"\ \text{for all } k, h,\ \text{with probability } 1 - p/2",
    hypotheses=REPAIRED_ASSUMPTION_A,
    run=short_or_long_run,
    experiments=[*AT_THE_THEORY_RADIUS, *calibrated("Bellman error")],
)
def recursion(run: Run | Long) -> AtMost:
    """Summed over the steps, this bounds an episode's regret by its bonuses and a martingale.

    A value is at most H, so a step whose bonus is H/2 or more is no evidence. The calibrated radii are Lemma B.4's.
    """
    return with_a_probability(gap_gained(run), run)
