"""Lemma B.6: the gap between promise and value passes down the steps, growing by twice the bonus at each."""

from dataclasses import replace

import numpy as np

from lemmalab import AtMost, claim
from lemmalab.maths import Array
from lemmalab.mdp.assumptions import REPAIRED_ASSUMPTION_A

from . import PAPER
from .experiments import AT_MIDDLING_RADII, AT_THE_THEORY_RADIUS, calibrated, with_a_probability
from .long_runs import Long, short_or_long_run
from .runs import Run, lsvi_ucb_run

STATEMENT = r"\delta_h^k - \delta_{h+1}^k - \zeta_{h+1}^k \le 2\beta \|\phi_h^k\|_{(\Lambda_h^k)^{-1}}"


def as_played(values: Array, run: Run) -> Array:
    """(K, H), from (K, H, S, A)."""
    k, h = np.indices(run.played.shape[:2])
    return np.asarray(values[k, h, run.played[..., 0], run.played[..., 1]])


def gap_gained(run: Run) -> AtMost:
    """The policy's own values cancel from δ_h - δ_{h+1} - ζ_{h+1}, which leaves V_h(x) - r(x, a) - P V_{h+1}(x, a)."""
    V = np.broadcast_to(run.trace.Q.max(axis=-1, keepdims=True), run.trace.Q.shape)
    allowed = 2 * as_played(run.own_bonus, run)
    return AtMost(as_played(V - run.backup, run), allowed, axes=run.axes(), trivial=allowed >= run.model.H)


@claim(
    "lsvi.B6.pathwise",
    source=f"{PAPER}, the proof of Lemma B.6",
    statement=STATEMENT + r"\ \text{wherever the bonus covers the regression's error}",
    uses=["lsvi.alg1.q", "lsvi.alg1.greedy"],
    run=lsvi_ucb_run,
    experiments=[AT_MIDDLING_RADII],
)
def one_step_of_the_recursion(run: Run) -> AtMost:
    """Optimism is paid for twice: once for the bonus, and once for the error that the bonus has to cover.

    This is the proof without its probability, so it holds on every run, at any radius.
    """
    return replace(gap_gained(run), given=as_played(run.bellman_error, run) <= as_played(run.own_bonus, run))


@claim(
    "lsvi.B6",
    reading="repaired",
    source=f"{PAPER}, Lemma B.6, with Assumption A strengthened to bound every integral against μ",
    statement=STATEMENT + r"\ \text{for all } k, h,\ \text{with probability } 1 - p/2",
    hypotheses=REPAIRED_ASSUMPTION_A,
    uses=["lsvi.B6.pathwise", "lsvi.B4"],
    run=short_or_long_run,
    experiments=[*AT_THE_THEORY_RADIUS, *calibrated("Bellman error")],
)
def recursion(run: Run | Long) -> AtMost:
    """Summed over the steps, this bounds an episode's regret by its bonuses and a martingale.

    A value is at most H, so a step whose bonus is H/2 or more is no evidence. The calibrated radii are Lemma B.4's.
    """
    if isinstance(run, Long):
        return with_a_probability(run.worst("gap_gained", lambda gained, allowed, _: AtMost(gained, allowed)), run)
    return with_a_probability(gap_gained(run), run)
