"""The regret bounds that the proofs support, and the links that lead to them. docs/lsvi-ucb.md derives them."""

import math
from collections.abc import Callable

import numpy as np

from lemmalab import AtMost
from lemmalab.mdp import LinearMDP, optimal_q
from lemmalab.runs.long.cases import first_horizon
from lemmalab.runs.radius import iota, theory_growth, theory_radius

from .guarantees import with_a_probability
from .long_runs import Long


def _squared_radii(first: float, growth: float, K: int) -> float:
    """At least Σ (first + growth·√k)², and equal to it without growth."""
    return (first * math.sqrt(K) + growth * math.sqrt(K * (K + 1) / 2)) ** 2


def _azuma(d: int, H: int, K: int) -> float:
    """(16)."""
    return 2 * H * math.sqrt(K * H * iota(d, H, K))


def regret_bound(d: int, H: int, K: int, zeta: float = 0) -> float:
    """Theorem 3.2, which at ζ = 0 is Theorem 3.1."""
    radii = _squared_radii(theory_radius(d, H, K, zeta=zeta), theory_growth(d, H, zeta), K)
    bonuses = H * math.sqrt(2 * d * iota(d, H, K) * radii)
    return _azuma(d, H, K) + 2 * bonuses + 8 * H * K * H * zeta


def worst_loss(model: LinearMDP) -> float:
    """The regret of one episode of the worst policy."""
    V = np.zeros(model.S)
    for h in reversed(range(model.H)):
        V = (model.r[h] + model.P[h] @ V).min(axis=-1)
    return float(optimal_q(model)[0, model.start].max() - V[model.start])


def regret_at_most(run: Long, bound: float, ahead: Callable[[int], float] | None = None) -> AtMost:
    """A bound above the worst policy's regret could not fail. ahead gives it at other horizons."""
    loss = worst_loss(run.model)
    sides = AtMost(
        run.regret,
        bound,
        trivial=bound >= run.K * loss,
        informative_at=first_horizon(lambda K: ahead(K) < K * loss) if ahead else None,
        figures={name: run.total(name) for name in ("regret", "overestimate")},
    )
    return with_a_probability(sides, run)


def theorem(run: Long) -> AtMost:
    def bound(K: int) -> float:
        return regret_bound(run.model.d, run.model.H, K, run.model.zeta)

    return regret_at_most(run, bound(run.K), bound)


def decomposition(run: Long) -> float:
    """The right side of (15), or of (19) with its 8HTζ."""
    return run.total("martingale") + 2 * run.total("bonuses") + 8 * run.model.H**2 * run.K * run.model.zeta


def chain(run: Long) -> dict[str, float]:
    """Each bound is named for the step that leads to it."""
    d, H, K = run.model.d, run.model.H, run.K
    bias = 4 * H**2 * K * run.model.zeta
    radii = H * _squared_radii(run.first_beta, run.growth, K)
    rest = _azuma(d, H, K) + 2 * bias  # all but the bonuses

    def with_potential(potential: float) -> float:
        return rest + 2 * math.sqrt(radii * potential)

    return {
        "the regret": run.regret,
        "optimism": run.total("overestimate") + bias,
        "the recursion": decomposition(run),
        "Azuma": rest + 2 * run.total("bonuses"),
        "Cauchy-Schwarz": with_potential(run.total("potential")),
        "the potential lemma": with_potential(2 * run.total("log_det")),
        "the determinant's bound": with_potential(2 * d * H * math.log1p(K)),
        "log(1 + K) ≤ ι": with_potential(2 * d * H * iota(d, H, K)),
    }
