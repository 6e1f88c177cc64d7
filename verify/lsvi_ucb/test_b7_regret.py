"""(15) and Theorem 3.1: false as printed, and true with the constants that the repaired proof supports."""

from lemmalab import AtMost, Equal, claim, spaces
from lemmalab.claims.fields import Count, Positive
from lemmalab.mdp.assumptions import REPAIRED_ASSUMPTION_A
from lemmalab.mdp.named import trap

from ..common import drawn, links
from . import PAPER, bounds
from .experiments import LONG_AT_THE_THEORY_RADIUS, WITH_AZUMA
from .long_runs import Long, long_run, reference_run
from .normalisation import (
    IN_THE_TRAP,
    NORMALISATION_GAP,
    STRENGTHENED,
    TRAPS_FOR_ANY_CONSTANT,
    TRAPS_FOR_ANY_RADIUS,
    Stuck,
    stuck,
)


def in_the_trap(tilt: Positive, episodes: Count, beta: Positive) -> Long:
    return reference_run(trap(tilt=tilt), episodes, beta)


@claim(
    "lsvi.trap",
    source=f"Ours, against Theorem 3.1 of {PAPER}, on the harness's compiled Algorithm 1",
    statement=r"\mathrm{Regret}(K) = K \ \text{on a two-state linear MDP, ties going to action 0, for every } \beta",
    hypotheses=IN_THE_TRAP,
    without={"tilt·(K + 1) ≤ 2": {"tilt": spaces.reals(0.01, 1)}},
    run=in_the_trap,
    experiments=[
        drawn(
            {
                "episodes": spaces.integers(1, 50_000, log=True),
                "tilt": lambda episodes: spaces.reals(0.1 / episodes, 1 / episodes),
                "beta": spaces.reals(0.01, 1000, log=True),
            },
            effort=0.05,
            refine=0,
        )
    ],
)
def never_leaves(run: Long) -> Equal:
    """The good action's feature is a hair away from the poor one's, so it is never the more uncertain of the two.

    The model meets Assumption A as printed, and Algorithm 1 loses every episode, with ties to the first action. These
    runs confirm the closed form on which the printed theorems are refuted. With one feature for each action, the same
    MDP is learnt.
    """
    return Equal(run.regret, run.K)


@claim(
    "lsvi.eq15",
    source=f"{PAPER}, (15)",
    statement=r"\mathrm{Regret}(K) \le \sum_{k,h} \zeta_{h+1}^k + 2\beta \sum_{k,h} \|\phi_h^k\|_{(\Lambda_h^k)^{-1}}",
    hypotheses=IN_THE_TRAP,
    uses=["lsvi.B5", "lsvi.B6"],
    erratum=NORMALISATION_GAP,
    run=stuck,
    experiments=[TRAPS_FOR_ANY_RADIUS],
)
def decomposition_as_printed(run: Stuck) -> AtMost:
    """In the trap optimism is lost: the regret grows like K, and the bonuses collected like √K."""
    return AtMost(run.regret, 2 * run.bonuses)


@decomposition_as_printed.repaired(
    source=f"{PAPER}, (15), {STRENGTHENED}",
    hypotheses=REPAIRED_ASSUMPTION_A,
    run=long_run,
    experiments=LONG_AT_THE_THEORY_RADIUS,
)
def decomposition(run: Long) -> AtMost:
    """An optimistic learner loses no more than it overestimates, and it overestimates by its bonuses and some noise."""
    return bounds.regret_at_most(run, bounds.decomposition(run))


@claim(
    "lsvi.thm3.1.chain",
    reading="repaired",
    source=f"{PAPER}, the proof of Theorem 3.1, {STRENGTHENED}",
    statement=r"\mathrm{Regret} \le \sum_k \delta_1^k \le \dots \le 2H\sqrt{T\iota} + 2\beta H\sqrt{2dK\iota}",
    hypotheses=REPAIRED_ASSUMPTION_A,
    uses=["lsvi.eq15", "lsvi.eq16", "lsvi.eq17", "lsvi.eq18"],
    run=long_run,
    experiments=WITH_AZUMA,
)
def link_by_link(run: Long) -> AtMost:
    """Every link of the proof on one run, with what each loses. No link is very loose, but their losses multiply."""
    return links(bounds.chain(run))


@claim(
    "lsvi.thm3.1",
    source=f"{PAPER}, Theorem 3.1",
    statement=r"\mathrm{Regret}(K) \le C\sqrt{d^3H^3T\iota^2}\ \text{with probability } 1 - p",
    hypotheses=IN_THE_TRAP,
    uses=["lsvi.thm3.1.last-step"],
    erratum=NORMALISATION_GAP,
    run=stuck,
    experiments=[TRAPS_FOR_ANY_CONSTANT],
)
def regret_as_printed(run: Stuck) -> AtMost:
    """For each K there is a trap in which the regret is K whatever the radius, so no constant is large enough.

    The instance depends on K, which the theorem allows, and ties go to the first action.
    lsvi.trap shows the runs themselves.
    """
    return run.within_the_rate


@regret_as_printed.repaired(
    source=f"{PAPER}, Theorem 3.1, with explicit constants, and {STRENGTHENED}",
    statement=(
        r"\sum_{k \le K} [V_1^*(x_1) - V_1^{\pi_k}(x_1)] \le 2H\sqrt{T\iota} + 2\beta H\sqrt{2dK\iota},"
        r"\ \iota = \log(2dT/p),\ \text{with probability } 1 - p"
    ),
    hypotheses=REPAIRED_ASSUMPTION_A,
    uses=["lsvi.thm3.1.last-step", "lsvi.thm3.1.chain"],
    run=long_run,
    experiments=WITH_AZUMA,
)
def regret(run: Long) -> AtMost:
    """Optimism bounds the regret by the bonuses collected, and the potential lemma bounds those by about √K.

    The regret is exact: each episode's policy is evaluated in the true model. β is the theory's radius, whichever the
    run used. A bound above the worst policy's regret could not fail, and is no evidence.
    """
    return bounds.theorem(run)
