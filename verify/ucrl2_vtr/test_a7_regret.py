"""Theorem 5.1, as the end of its proof gives it. We have not seen the statement in the main text."""

import math
from collections.abc import Callable
from dataclasses import replace

from lemmalab import AtMost, claim
from lemmalab.mdp import MixtureMDP
from lemmalab.mdp.assumptions import MIXTURE_ASSUMPTIONS
from lemmalab.mdp.average_reward import gain_and_gaps
from lemmalab.runs.long.cases import first_horizon
from lemmalab.runs.setting import P

from . import PAPER
from .long_runs import Long, compiled_runs, long_run

STATEMENT = (
    r"T\rho^* - \sum_t r_t \le 2\sqrt T + 6\hat\beta_T\sqrt{dT\log(1 + TD^2/\lambda)} + D\sqrt{2T\log(1/p)}"
    r" + Dd\,%s(2 + 2TD^2/\lambda),\ \text{with probability } 1 - 2p"
)


def regret_bound(T: int, *, d: int, D: float, B: float, count: Callable[[float], float] = math.log2) -> float:
    """At λ = 1/B² and ε = 1/√T. count is the logarithm of Lemma A.3."""
    growth = 1 + T * (D * B) ** 2
    beta = D * math.sqrt(d * math.log(growth / P)) + 1
    estimation = 6 * beta * math.sqrt(d * T * math.log(growth))
    return 2 * math.sqrt(T) + estimation + D * math.sqrt(2 * T * math.log(1 / P)) + D * d * count(2 * growth)


def worst_loss(model: MixtureMDP) -> float:
    """What the worst policy loses in each step, in the long run."""
    best, _ = gain_and_gaps(model)
    most_forgone, _ = gain_and_gaps(replace(model, rewards=1 - model.rewards))
    return float(best[model.start] - (1 - most_forgone[model.start]))


def regret_at_most(run: Long, count: Callable[[float], float]) -> AtMost:
    def bound(T: int) -> float:
        return regret_bound(T, d=run.model.d, D=run.told.D, B=run.told.B, count=count)

    T, totals, loss = run.record.horizon, run.record.totals, worst_loss(run.model)
    return AtMost(
        totals["regret"],
        bound(T),
        trivial=bound(T) >= T * loss,
        informative_at=first_horizon(lambda T: bound(T) < T * loss),
        caveat=run.caveat,
        figures={"regret": totals["pseudo_regret"]},
    )


@claim(
    "vtr.thm5.1",
    source=f"{PAPER}, Theorem 5.1 as we reconstruct it from the end of its proof",
    statement=STATEMENT % r"\log",
    hypotheses=MIXTURE_ASSUMPTIONS,
    uses=["vtr.optimism", "vtr.A2", "vtr.A3", "vtr.A5", "vtr.A6"],
    run=long_run,
    experiments=compiled_runs(failure_rate=2 * P),
)
def regret_of_option_1(run: Long) -> AtMost:
    """Optimism leaves only the model's error along the path, and each error shrinks the ellipsoid that allowed it.

    The last term is Lemma A.3, which is false with a natural logarithm. It is far too small a part of the bound for
    that to show. A bound above the worst policy's regret could not fail, and is no evidence.
    """
    return regret_at_most(run, math.log)


@regret_of_option_1.repaired(statement=STATEMENT % r"\log_2")
def regret_of_option_1_in_bits(run: Long) -> AtMost:
    """Optimism leaves only the model's error along the path, and each error shrinks the ellipsoid that allowed it.

    This is the bound that follows from the repaired Lemma A.3. One above the worst policy's regret is no evidence.
    """
    return regret_at_most(run, math.log2)
