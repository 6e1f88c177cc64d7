"""Theorem 3.1, with the constants that its proof supports."""

import math
from dataclasses import replace

import numpy as np

from lemmalab import AtMost, claim
from lemmalab.mdp import LinearMDP, optimal_q
from lemmalab.mdp.assumptions import REPAIRED_ASSUMPTION_A
from lemmalab.runs.long.cases import first_horizon
from lemmalab.runs.radius import P, theory_radius

from . import PAPER
from .experiments import LONG_AT_THE_THEORY_RADIUS, with_a_probability
from .long_runs import Long, long_run


def regret_bound(d: int, H: int, K: int) -> float:
    """The sum of (16) and 2β times (18). The proof's last display loses that 2."""
    iota = math.log(2 * d * K * H / P)
    return 2 * H * math.sqrt(K * H * iota) + 2 * theory_radius(d, H, K) * H * math.sqrt(2 * d * K * iota)


def worst_loss(model: LinearMDP) -> float:
    """The regret of one episode of the worst policy."""
    V = np.zeros(model.S)
    for h in reversed(range(model.H)):
        V = (model.r[h] + model.P[h] @ V).min(axis=-1)
    return float(optimal_q(model)[0, model.start].max() - V[model.start])


@claim(
    "lsvi.thm3.1",
    reading="repaired",
    source=f"{PAPER}, Theorem 3.1, with explicit constants and Assumption A strengthened to bound every integral",
    statement=(
        r"\sum_{k \le K} [V_1^*(x_1) - V_1^{\pi_k}(x_1)] \le 2H\sqrt{T\iota} + 2\beta H\sqrt{2dK\iota},"
        r"\ \iota = \log(2dT/p),\ \text{with probability } 1 - p"
    ),
    hypotheses=REPAIRED_ASSUMPTION_A,
    uses=["lsvi.B5", "lsvi.B6", "lsvi.D2.upper"],
    run=long_run,
    experiments=[replace(experiment, failure_rate=P) for experiment in LONG_AT_THE_THEORY_RADIUS],
)
def regret(run: Long) -> AtMost:
    """Optimism bounds the regret by the bonuses collected, and the potential lemma bounds those by about √K.

    The regret is exact: each episode's policy is evaluated in the true model. β is the theory's radius, whichever the
    run used. A bound above the worst policy's regret could not fail, and is no evidence.
    """
    d, H, loss = run.model.d, run.model.H, worst_loss(run.model)
    bound = regret_bound(d, H, run.K)
    sides = AtMost(
        run.regret,
        bound,
        trivial=bound >= run.K * loss,
        informative_at=first_horizon(lambda K: regret_bound(d, H, K) < K * loss),
        figures={name: run.record.totals[name] for name in ("regret", "overestimate")},
    )
    return with_a_probability(sides, run)
