"""The terms of both regret proofs, at each step of a short run."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lemmalab.maths import Array, inverse_norm

from .planning import SOLVER_TOLERANCE
from .runs import Run


@dataclass(frozen=True)
class Terms:
    """Arrays are (T,), unless they say otherwise."""

    run: Run

    @property
    def proof_applies(self) -> bool:
        """Whether every ellipsoid held θ*, and the learner chose every action."""
        return bool(self.run.covered.all() and (self.run.trace.chosen == self.run.actions).all())

    @property
    def tolerance(self) -> float:
        return SOLVER_TOLERANCE * self.run.T

    def _P(self, values: Array) -> Array:
        """The true mean at the next state, of each episode's values."""
        run = self.run
        return np.asarray((run.model.P[run.states, run.actions] * values[run.episode]).sum(axis=-1))

    @property
    def rewards(self) -> Array:
        return np.asarray(self.run.model.rewards[self.run.states, self.run.actions])

    @property
    def estimation(self) -> Array:
        """P_k w - P w, whose sum is I₁."""
        run = self.run
        return np.asarray(run.Q[run.episode, run.states, run.actions] - self.rewards - self._P(run.u))

    @property
    def drift(self) -> Array:
        """P w - w(s), whose sum is I₂."""
        w = self.run.trace.w
        return np.asarray(self._P(w) - w[self.run.episode, self.run.states])

    @property
    def noise(self) -> Array:
        """P w - w(s')."""
        w = self.run.trace.w
        return np.asarray(self._P(w) - w[self.run.episode, self.run.next_states])

    @property
    def variance(self) -> Array:
        w = self.run.trace.w
        return np.asarray(self._P(w**2) - self._P(w) ** 2)

    @cached_property
    def widths(self) -> Array:
        """‖φ_w‖ in the norm of that step's Σ̂⁻¹."""
        return np.asarray(inverse_norm(self.run.features, np.array(self.run.rebuilt.grams)))

    @property
    def radii(self) -> Array:
        """That of the step's episode."""
        return np.array([ellipsoid.radius for ellipsoid in self.run.rebuilt.ellipsoids])[self.run.episode]
