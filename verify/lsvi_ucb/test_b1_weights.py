"""Lemmas B.1 and B.2: the weights are bounded.

Lemma B.1 is about a drawn policy on a drawn model, whose weights θ_h + ∫ V_{h+1} dμ_h are `values.w`. Lemma B.2 is
about a run: `run.w` holds the learner's weights in the episodes `run.k`, and `run.V_next` is its max_a Q_{h+1}.

`run.remarks()` only adds the run's regret, and a note on its radius, to the report.

`NORMALISATION_GAP` is the erratum: Assumption A bounds only the net mass of the signed measures μ. The repair also
assumes that ‖∫ f dμ_h‖ ≤ √d whenever |f| ≤ 1. `P` is p = 0.05. The theory's radius is the β that the repaired proof
supports.

`AT_SMALL_RADII` are short runs of the learner under test on drawn models. `waived_with` names the lines of Algorithm 1
without which a claim does not apply to a learner.

`replayed` computes the one plan that Algorithm 1 makes after a given history. `LIKELY_HISTORY` requires that history to
have probability at least p/2. In `far_below_zero(m)` two states have features about 1/m apart, and different values.
The fit extends that slope to a third state, whose value falls far below zero.
"""

from typing import Any

import numpy as np
from hypothesis import strategies as st

from lemmalab import AtMost, Example, Learner, Search, spaces
from lemmalab.fields import Count, Index, NonNegative, Positive
from lemmalab.maths import maximum, norm, sqrt
from lemmalab.mdp import ASSUMPTION_A, REPAIRED_ASSUMPTION_A, EpisodicModel, trap
from lemmalab.mdp.strategies import linear_mdps
from lemmalab.runs import CountedHistory, EpisodeHistory

from .errata import NORMALISATION_GAP
from .paper import PAPER
from .support.lines import AT_A_SMALL_RADIUS
from .support.long_runs import long_run
from .support.look_alikes import far_below_zero
from .support.policies import ALWAYS_PAYING, POLICIES_ON_ANY_LINEAR_MDP, PolicyValues, evaluated, policies_on
from .support.radius import P
from .support.replay import LIKELY_HISTORY, replayed
from .support.run import Run
from .support.run_cases import AT_SMALL_RADII, IN_ANY_SETTING, long_runs_at_the_theory_radius
from .support.step_by_step import step_by_step

SIGNED = policies_on("signed measures", linear_mdps(kinds=["signed"]))
# A trap has two actions whose features are about `tilt` apart. Signed masses of about 1/tilt send them different ways.
TRAPS = st.builds(trap, tilt=st.sampled_from([0.5, 0.1, 0.01]))


@PAPER.claim(
    "lsvi.B1",
    "Lemma B.1",
    statement=r"\|w_h^\pi\| \le 2H\sqrt d",
    hypotheses=ASSUMPTION_A,
    uses=["lsvi.prop2.3"],
    erratum=NORMALISATION_GAP,
    run=evaluated,
    cases=SIGNED,
)
def weights_of_a_policy(values: PolicyValues) -> AtMost:
    """A weight is a reward plus an integral of values in [0, H], which the proof bounds by H times the mass.

    That is wrong for a signed measure. Masses of -6 and 7 have a net mass of 1, and integrate values of 0 and 1 to 7.
    """
    d, H = values.model.d, values.model.H
    return AtMost(norm(values.w), 2 * H * sqrt(d), axes=["step"])


@weights_of_a_policy.repaired(
    "Lemma B.1, with the integrals against μ bounded",
    hypotheses=REPAIRED_ASSUMPTION_A,
    without={"‖∫ f dμ_h‖ ≤ √d whenever |f| ≤ 1": {"model": TRAPS}},
    cases=[POLICIES_ON_ANY_LINEAR_MDP, policies_on("every reward is 1", ALWAYS_PAYING, n=10)],
)
def weights_under_bounded_integrals(values: PolicyValues) -> AtMost:
    """A weight is a reward plus an integral of values in [0, H - 1], so its norm is at most H√d.

    Half the bound is reached when every reward is 1.
    """
    d, H = values.model.d, values.model.H
    return AtMost(norm(values.w), 2 * H * sqrt(d), axes=["step"])


def played_or_replayed(
    learner: Learner,
    model: EpisodicModel,
    beta: NonNegative,
    ridge: Positive = 1.0,
    growth: NonNegative = 0.0,
    history: EpisodeHistory = (),
    episodes: Count = 1,
    seed: Index = 0,
    replay: CountedHistory = (),
) -> Run:
    """`replay` is a history too long to feed to the learner, so the harness's own Algorithm 1 plans after it."""
    if replay:
        return replayed(model, beta, ridge, growth, replay)
    return step_by_step(model, beta, ridge, growth, history, episodes, seed, learner=learner)


def steep_fit(m: int) -> dict[str, Any]:
    """Its weights have a norm of order m after 2m² episodes, so they grow like √k."""
    instance = far_below_zero(m)
    return {"model": instance["model"], "beta": 0.0, "replay": instance["history"]}


STEEP_FITS = Search(
    {"m": spaces.integers(10, 10**4, log=True)},
    name="steep fits, replayed",
    derive=steep_fit,
    n=10,
    evaluations=600,
    profile="default",
)


@PAPER.claim(
    "lsvi.B2",
    "Lemma B.2",
    statement=r"\|w_h^k\| \le 2H\sqrt{dk/\lambda}",
    hypotheses=ASSUMPTION_A,
    uses=["lsvi.alg1.weights", "lsvi.D1", "lsvi.B2.targets"],
    run=played_or_replayed,
    waived_with=["lsvi.alg1.weights"],
    cases=[AT_SMALL_RADII, IN_ANY_SETTING, STEEP_FITS],
    constants={"k_power": 0.5},
    lines=AT_A_SMALL_RADIUS,
)
def weights_of_the_learner(run: Run, k_power: float) -> AtMost:
    """A ridge fit of k bounded targets has a norm of order √k, which is all that the covering argument needs.

    The printed proof takes the targets to be bounded, and with signed measures they are not. The statement holds all
    the same: docs/findings/lsvi-ucb.md has a proof that does without that.
    """
    d, H, k = run.model.d, run.model.H, run.k[:, None]
    k = maximum(k, run.counts.totals())  # a learner that weights its regression may count for more
    no_evidence = (run.k[:, None] == 1) | run.only_first_step  # a replay says nothing about the learner under test
    return AtMost(norm(run.w), 2 * H * sqrt(d / run.ridge) * k**k_power, axes=run.axes(), trivial=no_evidence)


@PAPER.claim(
    "lsvi.B2.targets",
    "the proof of Lemma B.2",
    statement=r"|r_h^\tau + \max_a Q_{h+1}^k(x_{h+1}^\tau, a)| \le 2H",
    hypotheses=ASSUMPTION_A | LIKELY_HISTORY,
    erratum=NORMALISATION_GAP,
    run=replayed,
    cases=Example("a value far below zero", far_below_zero(10**4), regime="theory", profile="default"),
)
def regression_targets(run: Run) -> AtMost:
    """Values are capped above, but nothing stops them from below. Here a fit is extended to far below zero."""
    H, V = run.model.H, run.V_next[:, :, None, None]
    return AtMost(
        np.abs(run.model.r[..., None] + V),
        2 * H,
        axes=run.axes("state", "action", "next state"),
        given=np.array(list(run.counts)) > 0,  # the transitions that were seen
        trivial=(V == H) | (V == 0),  # at the cap, or after the last step
    )


@regression_targets.repaired(
    "the proof of Lemma B.2, with the integrals against μ bounded, on the event of Lemma B.3",
    hypotheses=REPAIRED_ASSUMPTION_A,
    uses=["lsvi.B5"],
    run=long_run,
    cases=long_runs_at_the_theory_radius(failure_rate=P / 2),
)
def targets_under_optimism(run: Run) -> AtMost:
    """Optimism at the next step keeps its values above 0, so the algorithm needs no clip from below.

    About ten plans are checked for each tenfold growth of k.
    """
    H, V = run.model.H, run.V_next[:, :, None, None]
    return AtMost(
        np.abs(run.model.r[..., None] + V),
        2 * H,
        axes=run.axes("state", "action", "next state"),
        given=np.array(list(run.counts)) > 0,  # the transitions that were seen
        trivial=(V == H) | (V == 0),  # at the cap, or after the last step
        **run.remarks(),
    )
