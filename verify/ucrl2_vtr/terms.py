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
    def promised(self) -> bool:
        """Whether the proofs apply: every ellipsoid held θ*, and the learner chose every action."""
        return bool(self.run.covered.all() and (self.run.trace.chosen == self.run.trace.history[:, 1]).all())

    @property
    def tolerance(self) -> float:
        return SOLVER_TOLERANCE * self.run.T

    def _played(self, values: Array) -> Array:
        return np.asarray(values[self.run.trace.history[:, 0], self.run.trace.history[:, 1]])

    def _next(self, values: Array) -> Array:
        """The true mean at the next state, of each episode's values."""
        return np.asarray((self._played(self.run.model.P) * values[self.run.episode]).sum(axis=-1))

    @property
    def rewards(self) -> Array:
        return self._played(self.run.model.rewards)

    @property
    def estimation(self) -> Array:
        """P_k w - P w, whose sum is I₁."""
        run = self.run
        return np.asarray(run.Q[run.episode, *run.trace.history[:, :2].T] - self.rewards - self._next(run.u))

    def w_at(self, column: int) -> Array:
        """At the step's state (0), or at its next state (2)."""
        return np.asarray(self.run.trace.w[self.run.episode, self.run.trace.history[:, column]])

    @property
    def drift(self) -> Array:
        """P w - w(s), whose sum is I₂."""
        return np.asarray(self._next(self.run.trace.w) - self.w_at(0))

    @property
    def noise(self) -> Array:
        """P w - w(s')."""
        return np.asarray(self._next(self.run.trace.w) - self.w_at(2))

    @property
    def variance(self) -> Array:
        return np.asarray(self._next(self.run.trace.w**2) - self._next(self.run.trace.w) ** 2)

    @cached_property
    def widths(self) -> Array:
        """‖φ_w‖ in the norm of that step's Σ̂⁻¹."""
        return np.asarray(inverse_norm(self.run.features, np.array(self.run.rebuilt.grams)))

    @property
    def radii(self) -> Array:
        """That of the step's episode."""
        return np.array([ellipsoid.radius for ellipsoid in self.run.rebuilt.ellipsoids])[self.run.episode]
