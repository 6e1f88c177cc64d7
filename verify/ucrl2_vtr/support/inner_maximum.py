"""The reference's inner problem: x ↦ max ⟨θ, x⟩ over the θ in an ellipsoid that make every row a distribution."""

from collections.abc import Callable
from functools import cached_property, reduce
from typing import Any, NoReturn

import clarabel
import numpy as np
from scipy import linalg, sparse

from lemmalab import InputError, shared
from lemmalab.maths import Array, Value, is_rigorous, maximum, minimum, needs_floats, sqrt

NEGLIGIBLE = 1e-8  # a slope this small, relative to the features, is rounding
ACCURACY = 1e-6  # the least that the solver may settle for


def inner_maximum(features: Array, center: Array, gram: Array, radius: float) -> Callable[[Array], Value]:
    method = OnASegment if is_rigorous() else ByConeProgram
    return method(features, center, gram, radius)


@shared
def _valid_kernels(features: Array) -> tuple[Array, Array, Array]:
    """Rows sum to 1 on θ = origin + hull @ y. Also the features of those probabilities that vary with y."""
    d = features.shape[-1]
    masses = np.unique(features.sum(axis=2).reshape(-1, d), axis=0)
    origin = np.linalg.lstsq(masses, np.ones(len(masses)), rcond=NEGLIGIBLE)[0]
    hull = linalg.null_space(np.linalg.qr(masses, mode="r"), rcond=NEGLIGIBLE)
    entries = np.unique(features.reshape(-1, d), axis=0)
    varies = np.linalg.norm(entries @ hull, axis=1) > NEGLIGIBLE * np.abs(entries).max()
    return np.asarray(origin, dtype=float), hull, entries[varies]


class ByConeProgram:
    """In floats, for any model.

    The solver's tolerances are absolute, so the program is posed in coordinates y in which the set has a size near 1.
    θ = middle + axes @ y has rows that sum to 1, and each column of `axes` is a semi-axis, cut to at most 1.
    """

    def __init__(self, features: Array, center: Array, gram: Array, radius: float) -> None:
        origin, hull, entries = _valid_kernels(features)
        root = np.linalg.cholesky(gram).T / radius
        left, stiffness, right = np.linalg.svd(root @ hull, full_matrices=False)
        directions = hull @ right.T
        self.middle = origin + directions @ (left.T @ root @ (center - origin) / stiffness)
        room = 1 - float(((root @ (self.middle - center)) ** 2).sum())
        if room < -NEGLIGIBLE:
            raise ArithmeticError("the ellipsoid holds no valid kernel")
        semi_axes = np.sqrt(max(room, NEGLIGIBLE**2)) / stiffness
        lengths = np.minimum(semi_axes, 1)
        self.axes, self.stretch = directions * lengths, semi_axes / lengths

        slopes, heights = entries @ self.axes, entries @ self.middle  # the probabilities are heights + slopes @ y
        can_bind = heights < np.linalg.norm(slopes * self.stretch, axis=1)
        sizes = np.linalg.norm(slopes[can_bind], axis=1)
        self.slopes, self.heights = slopes[can_bind] / sizes[:, None], heights[can_bind] / sizes

    @cached_property
    def solver(self) -> Any:
        n = len(self.stretch)
        A = np.vstack([-self.slopes, np.zeros(n), np.diag(1 / self.stretch)])
        b = np.concatenate([self.heights, [1], np.zeros(n)])
        cones = [clarabel.NonnegativeConeT(len(self.heights)), clarabel.SecondOrderConeT(n + 1)]
        settings = clarabel.DefaultSettings()
        settings.verbose = settings.presolve_enable = False
        settings.reduced_tol_feas = settings.reduced_tol_gap_abs = settings.reduced_tol_gap_rel = ACCURACY
        return clarabel.DefaultSolver(sparse.csc_array((n, n)), np.ones(n), sparse.csc_array(A), b, cones, settings)

    def __call__(self, x: Array) -> float:
        gradient = x @ self.axes
        if not (size := np.linalg.norm(gradient)) or not len(self.heights):  # the ellipsoid alone decides
            return float(x @ self.middle + np.linalg.norm(gradient * self.stretch))
        self.solver.update(q=-gradient / size)
        solution = self.solver.solve()
        if solution.status not in (clarabel.SolverStatus.Solved, clarabel.SolverStatus.AlmostSolved):
            raise ArithmeticError(f"the reference's cone program ended as {solution.status}")
        return float(x @ self.middle + gradient @ solution.x)


class Segment:
    """The valid θ of a model with at most one unknown, as origin + z·direction, beside an ellipsoid."""

    def __init__(self, features: Array, center: Array, gram: Array, radius: float) -> None:
        d = len(center)
        self.origin, self.direction = _line_of_unit_mass(features.sum(axis=2).reshape(-1, d))
        entries, away = features.reshape(-1, d), self.origin - center
        heights, slopes = entries @ self.origin, entries @ self.direction  # the probabilities are heights + z·slopes
        if (heights[slopes == 0] < 0).any():
            _give_up("no kernel is valid")
        self.lows, self.highs = (list(-heights[side] / slopes[side]) for side in (slopes > 0, slopes < 0))
        # The ellipsoid is a z² + 2 b z + c ≤ 0.
        self.a, self.b = self.direction @ gram @ self.direction, self.direction @ gram @ away
        self.c = away @ gram @ away - radius**2

    def nearest(self) -> tuple[Array, Value]:
        """The valid θ nearest to the centre, and by how much its squared distance exceeds the squared radius."""
        z = -self.b / self.a if self.direction.any() else 0
        z = reduce(minimum, self.highs, reduce(maximum, self.lows, z))
        return self.origin + z * self.direction, self.a * z**2 + 2 * self.b * z + self.c


class OnASegment(Segment):
    """Rigorously, for a model with at most one unknown: the maximum is at an end."""

    def __init__(self, features: Array, center: Array, gram: Array, radius: float) -> None:
        super().__init__(features, center, gram, radius)
        if self.nearest()[1] > 0:
            _give_up("the ellipsoid holds no valid kernel")
        low = high = 0
        if self.direction.any():
            reach = sqrt(self.b**2 - self.a * self.c)
            low = reduce(maximum, self.lows, (-self.b - reach) / self.a)
            high = reduce(minimum, self.highs, (-self.b + reach) / self.a)
        self.ends = self.origin + low * self.direction, self.origin + high * self.direction

    def __call__(self, x: Array) -> Value:
        return maximum(x @ self.ends[0], x @ self.ends[1])


def _line_of_unit_mass(masses: Array) -> tuple[Array, Array]:
    """A point and a direction, which may be 0, for {θ : masses @ θ = 1}. Gauss-Jordan elimination, in rationals."""
    d = masses.shape[1]
    rows, pivots = np.column_stack([masses, 0 * masses[:, 0] + 1]), list[int]()
    for j in range(d + 1):
        r = len(pivots)
        if (below := np.flatnonzero(rows[r:, j])).size:
            rows[[r, r + below[0]]] = rows[[r + below[0], r]]
            pivot = rows[r] / rows[r, j]
            rows = rows - np.outer(rows[:, j], pivot)
            rows[r] = pivot
            pivots.append(j)
    free = [j for j in range(d) if j not in pivots]
    if d in pivots or len(free) > 1:
        _give_up("the valid kernels are not a point or a segment")
    origin, direction = 0 * masses[0], 0 * masses[0]
    origin[pivots] = rows[: len(pivots), d]
    for j in free:
        direction[pivots], direction[j] = -rows[: len(pivots), j], direction[j] + 1
    return origin, direction


def _give_up(reason: str) -> NoReturn:
    """A rigorous evaluation leaves the case to floats."""
    needs_floats()
    raise InputError(reason)
