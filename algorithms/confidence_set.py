"""The inner problem of extended value iteration: the largest ⟨θ, x⟩ over an ellipsoid and the valid kernels."""

import math
from functools import cached_property
from typing import Any

import clarabel
import numpy as np
from numpy.typing import NDArray
from scipy import linalg, sparse

Array = NDArray[np.float64]

NEGLIGIBLE = 1e-8  # a singular value or a slope this small, relative to the features, is rounding
LONGEST_AXIS = 100  # the solver's error grows with the axes, and must not pass on to later, smaller sets
REMEMBERED = 20_000  # directions, with their solutions
MANY_FACES = 1024  # beyond this, a cone program gets only the faces that turn out to matter
BLOCK = 10**6  # pairs of a point and a face that are tested at once
CAREFUL_STEP = 0.8  # of the way to the boundary, once the solver has stalled with its usual 0.99


class PlanningError(RuntimeError):
    """No plan could be computed to the accuracy asked for."""


class ValidKernels:
    """The set 𝓑 of all θ for which ⟨φ(·|s,a), θ⟩ is a distribution at every (s, a).

    Rows sum to 1 on θ = origin + basis @ y. They are non-negative where faces @ θ ≥ 0.
    `best` holds 𝓑's own maximiser for the directions in which a confidence set has reached it.
    """

    def __init__(self, features: Array) -> None:
        d = features.shape[-1]
        mass = features.sum(axis=2).reshape(-1, d)  # ⟨mass, θ⟩ = 1
        self.origin: Array = np.asarray(np.linalg.lstsq(mass, np.ones(len(mass)), rcond=NEGLIGIBLE)[0], dtype=float)
        self.basis: Array = linalg.null_space(np.linalg.qr(mass, mode="r"), rcond=NEGLIGIBLE)
        rows = np.unique(features[features.any(axis=-1)], axis=0)
        varies = np.linalg.norm(rows @ self.basis, axis=1) > NEGLIGIBLE * np.abs(rows).max(initial=0)
        self.faces: Array = rows[varies]
        if np.abs(mass @ self.origin - 1).max() > 1e-6 or (rows[~varies] @ self.origin < -1e-6).any():
            raise PlanningError("no parameter makes these features a transition kernel")
        self.best: dict[bytes, Array] = {}

    def directions(self, x: Array) -> list[bytes]:
        """For each row of x, a name that all rows with the same maximisers in 𝓑 share, up to rounding."""
        slopes = x @ self.basis
        units = np.round(slopes / _length(slopes)[:, None], 11) + 0.0  # adding 0 makes -0 into 0
        return [unit.tobytes() for unit in units]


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
        self._cuts = np.flatnonzero(self._offsets < self._reach)  # the other faces miss the ball

        self._unit = min(self._reach, 1)  # of a cone program's lengths, since the solver's tolerances are absolute
        self._nearest = self._nearest_valid(radius)
        room = reach_squared - float(self._nearest @ self._nearest)
        self.empty = room < -NEGLIGIBLE * radius**2
        self._is_point = room <= NEGLIGIBLE * radius**2 or not self._nearest.size
        self._valid, self._center, self._gram, self._radius = valid, center, gram, radius
        self._solver: Any = None
        self._solved: dict[bytes, Array] = {}

    def backup(self, rewards: Array, x: Array, *, margin: float) -> Array:
        """rewards + max ⟨θ, x⟩ for each state and action, where x is (S, A, d).

        An action that is sure to fall more than margin below its state's best gets an upper bound, which does too.
        """
        A, r, x = rewards.shape[1], rewards.ravel(), x.reshape(rewards.size, -1)
        theta, exact = self._best_of_ball(x)
        Q: Array = r + (theta * x).sum(axis=1)
        if exact.all():
            return Q.reshape(-1, A)

        names = dict(zip(np.flatnonzero(~exact).tolist(), self._valid.directions(x[~exact]), strict=True))
        for i, name in names.items():
            if (known := self._solved.get(name, self._corners.get(name))) is not None:
                Q[i], exact[i] = r[i] + known @ x[i], True
            elif name in self._valid.best:
                Q[i] = min(Q[i], r[i] + self._valid.best[name] @ x[i])

        best = np.where(exact, Q, -np.inf).reshape(-1, A).max(axis=1)
        for i in sorted(np.flatnonzero(~exact).tolist(), key=lambda i: -Q[i]):  # the most promising first
            if Q[i] >= best[i // A] - margin:
                Q[i] = r[i] + self._constrained(x[i], names[i]) @ x[i]
                best[i // A] = max(best[i // A], Q[i])
        return Q.reshape(-1, A)

    def maximiser(self, x: Array) -> Array:
        """A θ in the set with the largest ⟨θ, x⟩."""
        [theta], [exact] = self._best_of_ball(x[None])
        return np.asarray(theta if exact else self._constrained(x, *self._valid.directions(x[None])))

    def _best_of_ball(self, x: Array) -> tuple[Array, NDArray[np.bool_]]:
        """The closed form for each row of x, and whether it is valid. Where it is not, it gives an upper bound."""
        settled = self._is_point | (_length(x @ self._valid.basis) <= 1e-13 * _length(x))  # any θ will do
        gradients = x @ self._axes
        lengths = np.where(settled, 1, _length(gradients))
        z = np.where(settled[:, None], self._nearest, self._reach * gradients / lengths[:, None])
        return self._middle + z @ self._axes.T, settled | self._are_valid(z, ~settled)

    def _are_valid(self, z: Array, asked: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """Which of the points asked about are valid. The faces come in blocks, and a point that fails drops out."""
        valid, blocks = asked.copy(), 1 + len(z) * len(self._cuts) // BLOCK
        for first in range(blocks):
            faces = self._cuts[first::blocks]
            valid[valid] = (z[valid] @ self._normals[faces].T <= self._offsets[faces]).all(axis=1)
        return valid

    @cached_property
    def _corners(self) -> dict[bytes, Array]:
        """Maximisers that need no program of their own, by direction.

        A θ that lies on a face is a maximiser along that face's outward normal. Where the faces are many, a corner
        may lie on thousands, so we find two opposite corners. They are the maximisers along a lopsided direction
        and its opposite.
        """
        corners: dict[bytes, Array] = {}
        if len(self._cuts) > MANY_FACES:
            direction: Array = np.power(0.5, np.arange(self._axes.shape[1]), dtype=float)
            for z in map(self._best_valid, (direction, -direction)):
                touched = self._valid.faces[self._offsets - self._normals @ z <= NEGLIGIBLE * self._unit]
                corners |= dict.fromkeys(self._valid.directions(-touched), self._middle + self._axes @ z)
        return corners

    def _constrained(self, x: Array, name: bytes) -> Array:
        """The maximiser where some face binds. If the ellipsoid does not bind too, later sets can use it again."""
        if name not in self._solved:
            theta = self._valid.best.get(name)
            if theta is None or self._share_of_radius(theta) > 1:
                gradient = x @ self._axes
                z = self._best_valid(gradient / _length(gradient))
                theta = self._middle + self._axes @ z
                if _length(z) < 0.99 * self._reach and np.abs(self._axes).max() <= LONGEST_AXIS:
                    _remember(self._valid.best, name, theta)
            _remember(self._solved, name, theta)
        return self._solved[name]

    def _share_of_radius(self, theta: Array) -> float:
        return math.sqrt((theta - self._center) @ self._gram @ (theta - self._center)) / self._radius

    def _nearest_valid(self, radius: float) -> Array:
        n = self._axes.shape[1]
        if (self._offsets >= 0).all():
            return np.zeros(n)
        unit = min(max(radius, -self._offsets.min()), 1)
        far = np.maximum(self._offsets / unit, 1)  # a face is divided by this, so that a distant one sets no scale
        A, b = self._normals / far[:, None], self._offsets / unit / far
        return np.asarray(unit * _solution(_program(np.eye(n), np.zeros(n), A, b, [clarabel.NonnegativeConeT(len(b))])))

    def _best_valid(self, direction: Array) -> Array:
        """The second-order cone program. It is set up once, since only its objective changes."""
        if len(self._cuts) > MANY_FACES:
            return self._best_by_adding_faces(direction)
        if self._solver is None:
            self._solver = self._cone_program(direction, self._cuts)
        else:
            self._solver.update(q=-direction)
        return self._unit * _solution(self._solver)

    def _best_by_adding_faces(self, direction: Array) -> Array:
        """The same maximum. Start with the ball alone, and add the faces that the answer crosses most, until none."""
        faces, z = self._cuts[:0], self._reach * direction / _length(direction)
        while True:
            excess = self._normals @ z - self._offsets
            excess[faces] = 0  # the solver has met these, to its own accuracy
            crossed = np.flatnonzero(excess > NEGLIGIBLE * self._unit)
            if not len(crossed):
                return np.asarray(z)
            faces = np.append(faces, crossed[np.argsort(-excess[crossed])[: 2 * len(z)]])
            z = self._unit * _solution(self._cone_program(direction, faces))

    def _cone_program(self, direction: Array, faces: NDArray[np.intp]) -> Any:
        n = len(direction)
        A = np.vstack([self._normals[faces], np.zeros(n), np.eye(n)])
        b = np.concatenate([self._offsets[faces], [self._reach], np.zeros(n)]) / self._unit
        cones = [clarabel.NonnegativeConeT(len(faces)), clarabel.SecondOrderConeT(n + 1)]
        return _program(np.zeros((n, n)), -direction, A, b, cones)


def _length(vectors: Array) -> Array:
    return np.asarray(np.sqrt((vectors**2).sum(axis=-1)))


def _remember(solutions: dict[bytes, Array], name: bytes, theta: Array) -> None:
    if len(solutions) >= REMEMBERED:
        solutions.clear()
    solutions[name] = theta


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
    if solution.status == clarabel.SolverStatus.InsufficientProgress:  # as it may be where a whole face is optimal
        settings = solver.get_settings()
        settings.max_step_fraction = CAREFUL_STEP
        solver.update(settings=settings)
        solution = solver.solve()
    if solution.status not in (clarabel.SolverStatus.Solved, clarabel.SolverStatus.AlmostSolved):
        raise PlanningError(f"the cone solver stopped with status {solution.status}")
    return np.array(solution.x)
