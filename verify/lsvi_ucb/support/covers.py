"""Real covers and real packings. A covering number is at most any ε-cover's size, and at least any 2ε-packing's."""

import math

import numpy as np

from lemmalab.maths import Array

MAX_CELLS_ACROSS, MAX_COUNTED_DIMENSION = 400, 21  # beyond either, a cover's cubes are counted by their volume


class BallCover:
    """An ε-cover of a ball: the centres of those cubes of a grid that meet it. A cube's half-diagonal is at most ε.

    The centres are counted and found by rounding, without being listed: there may be 10**1000.
    """

    def __init__(self, dimension: int, radius: float, epsilon: float) -> None:
        across = 1 if radius <= epsilon else radius * math.sqrt(dimension) / epsilon
        # In units of half a side, the ball's radius is n, which is also the number of cubes along one axis.
        self.dimension, self.radius, self._n = dimension, radius, math.ceil(across)

    @property
    def size(self) -> float:
        """Exact for a coarse grid, and otherwise from above."""
        return self._counted() if self._is_coarse else math.exp(self.log_size)

    @property
    def log_size(self) -> float:
        return math.log(self._counted()) if self._is_coarse else self.log_size_by_volume

    @property
    def log_size_by_volume(self) -> float:
        """The cubes that meet the ball lie within one whose radius is larger by a cube's diagonal."""
        d, n = self.dimension, self._n
        log_unit_ball = d / 2 * math.log(math.pi) - math.lgamma(d / 2 + 1)
        return min(log_unit_ball + d * math.log(n / 2 + math.sqrt(d)), d * math.log(n))

    @property
    def _is_coarse(self) -> bool:
        return self._n <= MAX_CELLS_ACROSS and self.dimension <= MAX_COUNTED_DIMENSION

    def _centres(self, cells: Array) -> Array:
        return 2 * cells - (self._n - 1)

    def _squared_gaps(self, cells: Array) -> Array:
        """From the origin to each cube, along each axis."""
        return np.asarray(np.maximum(np.abs(self._centres(cells)) - 1, 0) ** 2)

    def _counted(self) -> float:
        reach = self._n**2
        by_distance = np.zeros(reach + 1)  # how many cubes lie at each squared distance, one axis at a time
        by_distance[0] = 1
        for _ in range(self.dimension):
            before, by_distance = by_distance, np.zeros(reach + 1)
            for gap in self._squared_gaps(np.arange(float(self._n))).astype(int):
                by_distance[gap:] += before[: reach + 1 - gap]
        return float(by_distance.sum())

    def nearest(self, points: Array) -> Array:
        """The centre that covers each point. One outside the ball is pulled in, which brings it no further away."""
        n = float(self._n)
        cells = np.clip(np.floor((points / self.radius + 1) * n / 2), 0, n - 1)
        if (self._squared_gaps(cells).sum(axis=-1) > n**2 * (1 + 1e-12)).any():
            raise ArithmeticError("a point fell in a cube that the cover does not count")
        centres = self._centres(cells) / n
        return np.asarray(self.radius * centres / np.maximum(np.linalg.norm(centres, axis=-1, keepdims=True), 1))


def check_covered(distances: Array, epsilon: float, *, largest: float = 0) -> None:
    """A cover that misses a point bounds nothing, so its size must not reach a verdict.

    The distances are differences of numbers up to `largest`, and carry their rounding.
    """
    if not distances.max() <= epsilon * (1 + 1e-9) + 1e-13 * largest:
        raise ArithmeticError(f"the cover misses a point: it is {distances.max():g} away, and epsilon={epsilon:g}")


def packing(candidates: Array, separation: float, *, order: float = 2) -> Array:
    """A maximal subset of the candidates that are more than `separation` apart, by a sweep along the first axis."""
    kept = []
    left = candidates[np.argsort(candidates[:, 0], kind="stable")].T.copy()  # as columns, whose norms are quicker
    while left.shape[1]:
        kept.append(first := left[:, 0].copy())
        left = left.compress(np.linalg.norm(left - first[:, None], ord=order, axis=0) > separation, axis=1)
    return np.array(kept)


def points_in_ball(n: int, dimension: int, rng: np.random.Generator) -> Array:
    """Points of the unit ball. A third lie on its surface, where packings gain most and covers most often miss."""
    normal = rng.standard_normal((n, dimension))
    radii = np.minimum(1.5 * rng.random((n, 1)), 1) ** (1 / dimension)
    return np.asarray(radii * normal / np.linalg.norm(normal, axis=1, keepdims=True))
