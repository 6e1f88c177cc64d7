"""(19) and Theorem 3.2. As printed they fail in the trap, which is linear, so ζ = 0."""

from lemmalab import AtMost, claim
from lemmalab.runs.radius import P

from ..common import all_with, links
from . import PAPER, bounds
from .experiments import BOUNDED_VALUES, MISSPECIFIED
from .long_runs import Long, misspecified_run
from .normalisation import (
    IN_THE_TRAP,
    NORMALISATION_GAP,
    STRENGTHENED,
    TRAPS_FOR_ANY_CONSTANT,
    TRAPS_FOR_ANY_RADIUS,
    Stuck,
    stuck,
)

TOO_SHORT = "the bound is above the worst policy's regret until the deep profile's horizon"
RUNS = all_with(MISSPECIFIED, vacuous=TOO_SHORT)
WITH_AZUMA = all_with(RUNS, failure_rate=P)
DECOMPOSITION = (
    r"\mathrm{Regret}(K) \le \sum_{k,h} \zeta_{h+1}^k + 2\sum_{k,h} \beta_k \|\phi_h^k\|_{(\Lambda_h^k)^{-1}}"
    r" + %sHT\zeta"
)


@claim(
    "lsvi.eq19",
    source=f"{PAPER}, (19)",
    statement=DECOMPOSITION % 4,
    hypotheses=IN_THE_TRAP,
    uses=["lsvi.C6", "lsvi.C7"],
    erratum=NORMALISATION_GAP,
    run=stuck,
    experiments=[TRAPS_FOR_ANY_RADIUS],
)
def misspecified_decomposition_as_printed(run: Stuck) -> AtMost:
    """It fails as (15) does: in the trap the regret grows like K, and the bonuses collected like √K."""
    return AtMost(run.regret, 2 * run.bonuses)


@misspecified_decomposition_as_printed.repaired(
    source=f"{PAPER}, (19), with Lemma C.7's 4Hζ, and {STRENGTHENED}",
    statement=DECOMPOSITION % 8,
    hypotheses=BOUNDED_VALUES,
    run=misspecified_run,
    experiments=RUNS,
)
def misspecified_decomposition(run: Long) -> AtMost:
    """The bias is paid twice at each step: once because optimism is only near, and once in the recursion."""
    return bounds.regret_at_most(run, bounds.decomposition(run))


@claim(
    "lsvi.thm3.2.chain",
    reading="repaired",
    source=f"{PAPER}, the proof of Theorem 3.2, {STRENGTHENED}",
    statement=r"\mathrm{Regret} \le \sum_k (\delta_1^k + 4H^2\zeta) \le (19) \le \dots \le \text{the theorem's bound}",
    hypotheses=BOUNDED_VALUES,
    uses=["lsvi.eq19", "lsvi.eq16", "lsvi.eq21", "lsvi.eq17"],
    run=misspecified_run,
    experiments=WITH_AZUMA,
)
def misspecified_link_by_link(run: Long) -> AtMost:
    """Every link of the proof on one misspecified run, with what each loses."""
    return links(bounds.chain(run))


@claim(
    "lsvi.thm3.2",
    source=f"{PAPER}, Theorem 3.2",
    statement=r"\mathrm{Regret}(K) \le C(\sqrt{d^3H^3T\iota^2} + \zeta dHT\sqrt\iota)\ \text{with probability } 1 - p",
    hypotheses=IN_THE_TRAP,
    uses=["lsvi.eq19", "lsvi.eq16", "lsvi.eq24"],
    erratum=NORMALISATION_GAP,
    run=stuck,
    experiments=[TRAPS_FOR_ANY_CONSTANT],
)
def misspecified_regret_as_printed(run: Stuck) -> AtMost:
    """It fails as Theorem 3.1 does: the trap has ζ = 0 and a regret of K, so no constant is large enough."""
    return run.within_the_rate


@misspecified_regret_as_printed.repaired(
    source=f"{PAPER}, Theorem 3.2, with explicit constants, and {STRENGTHENED}",
    statement=(
        r"\mathrm{Regret}(K) \le 2H\sqrt{T\iota} + 2H\sqrt{2d\iota}\,\big(\beta\sqrt K + H\zeta\sqrt{2dK(K+1)}\big)"
        r" + 8HT\zeta,\ \text{with probability } 1 - p"
    ),
    hypotheses=BOUNDED_VALUES,
    uses=["lsvi.thm3.2.chain", "lsvi.eq24"],
    run=misspecified_run,
    experiments=WITH_AZUMA,
)
def misspecified_regret(run: Long) -> AtMost:
    """A model that is wrong by ζ costs a share of every step in proportion to ζ, and no more.

    The radius is β + 2Hζ√(dk). A bound above the worst policy's regret could not fail, and is no evidence.
    """
    return bounds.theorem(run)
