"""The inner problem of extended value iteration: the largest ⟨θ, x⟩ over an ellipsoid and the valid kernels."""

import math
from typing import Any

import clarabel
import numpy as np
from numpy.typing import NDArray
from scipy import linalg, sparse

Array = NDArray[np.float64]

NEGLIGIBLE = 1e-8  # a singular value or a slope this small, relative to the features, is rounding


class PlanningError(RuntimeError):
    """No plan could be computed to the accuracy asked for."""


class ValidKernels:
    """The set 𝓑 of all θ for which ⟨φ(·|s,a), θ⟩ is a distribution at every (s, a).

    Rows sum to 1 on θ = origin + basis @ y. They are non-negative where faces @ θ ≥ 0.
    """

    def __init__(self, features: Array) -> None:
        d = features.shape[-1]
        mass = features.sum(axis=2).reshape(-1, d)  # ⟨mass, θ⟩ = 1
        self.origin: Array = np.asarray(np.linalg.lstsq(mass, np.ones(len(mass)), rcond=NEGLIGIBLE)[0], dtype=float)
        self.basis: Array = linalg.null_space(np.linalg.qr(mass, mode="r"), rcond=NEGLIGIBLE)
        rows = np.unique(features.reshape(-1, d), axis=0)
        varies = np.linalg.norm(rows @ self.basis, axis=1) > NEGLIGIBLE * np.abs(rows).max()
        self.faces: Array = rows[varies]
        if np.abs(mass @ self.origin - 1).max() > 1e-6 or (rows[~varies] @ self.origin < -1e-6).any():
            raise PlanningError("no parameter makes these features a transition kernel")


class ConfidenceSet:
    """C ∩ 𝓑, where C = {θ : ‖θ - center‖_gram ≤ radius}.

    On the affine hull of 𝓑, C is a ball: θ = middle + axes @ z with ‖z‖ ≤ reach.
    If C ∩ 𝓑 is empty, `empty` is true and the set stands for the valid θ nearest to the centre in the gram norm.
    """

    def __init__(self, valid: ValidKernels, center: Array, gram: Array, radius: float) -> None:
        root = np.linalg.cholesky(valid.basis.T @ gram @ valid.basis)
        self._axes: Array = np.linalg.solve(root, valid.basis.T).T
        self._middle: Array = valid.origin + self._axes @ (self._axes.T @ gram @ (center - valid.origin))
        reach_squared = radius**2 - float((self._middle - center) @ gram @ (self._middle - center))
        self._reach = math.sqrt(max(reach_squared, 0))

        # θ is valid where normals @ z ≤ offsets.
        slopes = valid.faces @ self._axes
        lengths = np.linalg.norm(slopes, axis=1)
        self._normals: Array = -slopes / lengths[:, None]
        self._offsets: Array = valid.faces @ self._middle / lengths

        self._nearest = self._nearest_valid()
        room = reach_squared - float(self._nearest @ self._nearest)
        self.empty = room < -NEGLIGIBLE * radius**2
        self._is_point = room <= NEGLIGIBLE * radius**2 or not self._nearest.size
        self._solver: Any = None

    def maximiser(self, x: Array) -> Array:
        """A θ in the set with the largest ⟨θ, x⟩."""
        gradient = x @ self._axes
        length = float(np.linalg.norm(gradient))
        if self._is_point or length == 0:
            z = self._nearest
        else:
            z = self._reach * gradient / length  # the best point of the ball
            if (self._normals @ z > self._offsets).any():
                z = self._best_valid(gradient / length)
        return self._middle + self._axes @ z

    def _nearest_valid(self) -> Array:
        n = self._axes.shape[1]
        if (self._offsets >= 0).all():
            return np.zeros(n)
        cones = [clarabel.NonnegativeConeT(len(self._offsets))]
        return _solution(_program(np.eye(n), np.zeros(n), self._normals, self._offsets, cones))

    def _best_valid(self, direction: Array) -> Array:
        """The second-order cone program. It is set up once, since only its objective changes."""
        if self._solver is None:
            n = len(direction)
            cuts = self._offsets < self._reach  # the other faces miss the ball
            A = np.vstack([self._normals[cuts], np.zeros(n), np.eye(n)])
            b = np.concatenate([self._offsets[cuts], [self._reach], np.zeros(n)])
            cones = [clarabel.NonnegativeConeT(int(cuts.sum())), clarabel.SecondOrderConeT(n + 1)]
            self._solver = _program(np.zeros((n, n)), -direction, A, b, cones)
        else:
            self._solver.update(q=-direction)
        return _solution(self._solver)


def _program(P: Array, q: Array, A: Array, b: Array, cones: list[Any]) -> Any:
    """Minimise zᵀPz/2 + ⟨q, z⟩ with b - Az in the cones."""
    settings = clarabel.DefaultSettings()
    settings.verbose = False
    settings.presolve_enable = False  # presolving forbids a later change of objective
    # The solver aims for 1e-8. These make "almost solved" mean 1e-6 or better.
    settings.reduced_tol_feas = settings.reduced_tol_gap_abs = settings.reduced_tol_gap_rel = 1e-6
    return clarabel.DefaultSolver(sparse.csc_array(P), q, sparse.csc_array(A), b, cones, settings)


def _solution(solver: Any) -> Array:
    solution = solver.solve()
    if solution.status not in (clarabel.SolverStatus.Solved, clarabel.SolverStatus.AlmostSolved):
        raise PlanningError(f"the cone solver stopped with status {solution.status}")
    return np.array(solution.x)
