"""Extended value iteration (Wu, Zhou and Gu, Algorithm 2), reconstructed from that paper's appendix.

Departure: each sweep moves u only half way to its backup. The full step can cycle for ever on a periodic model.
The stopping rule is the printed one, on the full backup, so its guarantees stand.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .confidence_set import ConfidenceSet, PlanningError

Array = NDArray[np.float64]

MAX_SWEEPS = 20_000  # a model needs a few times its diameter


@dataclass(frozen=True)
class OptimisticValues:
    """The last iterate, and its backup."""

    u: Array  # (S,)
    Q: Array  # (S, A): r + max_θ ⟨θ, φ_u⟩, or an upper bound for an action more than epsilon/10 below the best
    gain: float  # within epsilon/2 of the best gain of any model in the set


def extended_value_iteration(
    features: Array, rewards: Array, plausible: ConfidenceSet, *, epsilon: float, max_sweeps: int = MAX_SWEEPS
) -> OptimisticValues:
    """Value iteration in which each (s, a) picks its own most favourable θ. features is (S, A, S, d)."""
    if not epsilon > 0 or max_sweeps < 1:
        raise ValueError(f"epsilon={epsilon} and max_sweeps={max_sweeps} must both be positive")
    u = np.zeros(len(rewards))
    for _ in range(max_sweeps):
        phi_u = u @ features  # (S, A, d)
        Q = _backup(plausible, rewards, phi_u, margin=epsilon / 10)
        change = Q.max(axis=1) - u
        if np.ptp(change) < epsilon:
            return OptimisticValues(u=u, Q=Q, gain=float(change.max() + change.min()) / 2)
        u = u + change / 2
        u -= u.min()  # a constant shift changes nothing, and keeps u small
    raise PlanningError(
        f"extended value iteration did not stop in {max_sweeps} sweeps: the change has span {np.ptp(change):.3g}, "
        f"above epsilon={epsilon:.3g}. The set may hold no communicating model; if it does, raise max_sweeps"
    )


def _backup(plausible: ConfidenceSet, rewards: Array, phi_u: Array, *, margin: float) -> Array:
    """`backup` is a shortcut for `maximiser`. A set that redefines only that one is asked for each state and action."""
    owner = next((cls for cls in type(plausible).__mro__ if {"backup", "maximiser"} & vars(cls).keys()), object)
    if "backup" in vars(owner):
        return plausible.backup(rewards, phi_u, margin=margin)
    return np.asarray(rewards + np.array([[plausible.maximiser(x) @ x for x in row] for row in phi_u]))
