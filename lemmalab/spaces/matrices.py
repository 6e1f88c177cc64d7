"""Symmetric matrices with bounded eigenvalues: positive definite ones, and those above a given matrix."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
from hypothesis import strategies as st
from numpy.typing import ArrayLike

from lemmalab import maths
from lemmalab.errors import InputError
from lemmalab.maths import Array, Indices, Value
from lemmalab.spaces.base import (
    NEAR,
    Chart,
    Interval,
    Rounding,
    Size,
    Space,
    amount,
    check_sizes,
    fixed_size,
    holds_exactly,
)
from lemmalab.spaces.draws import arrays_of, magnitudes, rotations
from lemmalab.spaces.patterns import Part

SMALLEST_GAP = 1e-6  # as a share of the largest; a gap may also be 0
MAX_EXACT = 8  # a larger matrix counts as inside its space only if floats leave no doubt


def definite_matrices(*, dimension: Size, min_eigenvalue: float = 1e-3, max_eigenvalue: float = 1e3) -> "Spectra":
    """Symmetric matrices with eigenvalues between the two limits, in any basis."""
    if not 0 < min_eigenvalue <= max_eigenvalue < math.inf:
        raise InputError(f"min_eigenvalue={min_eigenvalue} must lie in (0, max_eigenvalue={max_eigenvalue}]")
    check_sizes(dimension=(dimension, dimension))
    return Spectra(dimension, float(min_eigenvalue), float(max_eigenvalue), np.zeros(()))


def matrices_above(B: ArrayLike, *, max_gap: float = 1e3) -> "Spectra":
    """Symmetric A with B ⪯ A ⪯ B + max_gap·I. A - B often has low rank, and need not commute with B.

    B is usually an earlier input, as in "A": lambda B: matrices_above(B).
    """
    base = np.array(B, dtype=float)
    if base.ndim != 2 or base.shape != base.T.shape or not (base == base.T).all():
        raise InputError(f"B, of shape {base.shape}, must be a symmetric matrix; (B + B.T) / 2 is one if B is square")
    if not 0 < max_gap < math.inf:
        raise InputError(f"max_gap={max_gap} must be positive and finite")
    check_sizes(B=base.shape)
    return Spectra(len(base), 0.0, float(max_gap), base)


@dataclass(frozen=True, eq=False)
class Spectra(Space):
    """base + U diag(λ) Uᵀ, with U orthogonal and each λ in [low, high]."""

    dimension: Size
    low: float
    high: float
    base: Array

    @property
    def sizes(self) -> tuple[Size, Size]:
        return (self.dimension, self.dimension)

    @cached_property
    def strategy(self) -> st.SearchStrategy[Array]:
        spread = magnitudes(self.low or SMALLEST_GAP * self.high, self.high)
        eigenvalues = spread if self.low else st.one_of(st.just(0.0), spread)
        return self.of_any_shape(lambda d, _: st.builds(self._matrix, arrays_of(eigenvalues, d), rotations(d)))

    def in_words(self) -> str:
        whose = "above a given matrix by eigenvalues" if self.base.ndim else "with eigenvalues"
        return f"of shape {self.dimension} × {self.dimension} {whose} in [{amount(self.low)}, {amount(self.high)}]"

    def _matrix(self, eigenvalues: Array, U: Array) -> Array:
        matrix = (U * eigenvalues[..., None, :]) @ U.swapaxes(-1, -2)
        return np.asarray(self.base + (matrix + matrix.swapaxes(-1, -2)) / 2)

    def chart(self, start: Array, *, zoom: bool) -> Chart:
        """The eigenvalues, and a turn away from the start's basis: the Cayley transform of a skew matrix."""
        eigenvalues, U = np.linalg.eigh(start - self.base)
        interval, n = Interval(self.low, self.high, self.low or SMALLEST_GAP * self.high), eigenvalues.size
        d = start.shape[-1]
        (i, j), stack = _above_the_diagonal(d), start.shape[:-2]
        widest = 2 * min(1, math.sqrt(6 / d))  # of an entry; many large ones together would turn nothing but the sign

        def values(points: Array) -> Array:
            skew = np.zeros((len(points), *start.shape))
            skew[..., i, j] = widest * (2 * points[:, n:].reshape(len(points), *stack, len(i)) - 1)
            skew -= skew.swapaxes(-1, -2)
            turn = np.linalg.solve(np.eye(d) - skew, np.eye(d) + skew)
            return self._matrix(interval.at(points[:, :n]).reshape(-1, *eigenvalues.shape), U @ turn)

        origin = np.concatenate([interval.share(eigenvalues), np.full(n // d * len(i), 0.5)])
        return Chart(origin, values, [Part(eigenvalues.shape, 0), Part((*stack, len(i)), 0.5)])

    def blank(self, shape: tuple[int, ...]) -> Array:
        return np.broadcast_to(self.base + self.low * np.eye(shape[-1]), shape)

    def rounded(self, value: Array, rounding: Rounding) -> Array | None:
        """Rounding moves the eigenvalues too, so it may take a nudge along the diagonal to stay within the limits."""
        d = value.shape[-1]
        last_digit = np.abs(value).max() / 10 ** (rounding.digits - 1)
        for nudge in (0, 1, d, -1, -d):
            near = rounding(value + nudge * last_digit * np.eye(d))
            if self.contains(near):
                return near
        return None

    def contains(self, value: Array) -> bool:
        def inside(A: Value, base: Value, low: Value, high: Value) -> Value:
            eigenvalues = maths.eigenvalues(A - base)
            return (eigenvalues >= low) & (eigenvalues <= high)

        eigenvalues, blur = np.linalg.eigvalsh(value - self.base), 1e-14 * value.shape[-1] * np.abs(value).max()
        margin = min(eigenvalues.min() - self.low, self.high - eigenvalues.max())
        if abs(margin) > blur or value.shape[-1] > MAX_EXACT:
            return bool(margin > blur)
        return holds_exactly(inside, value, self.base, self.low, self.high)

    def resized(self, sizes: Mapping[str | None, int]) -> "Spectra":
        return replace(self, dimension=fixed_size(self.dimension, sizes))

    def beyond(self, value: Array, step: float) -> Iterator[tuple[str, Array]]:
        eigenvalues, U = np.linalg.eigh(value - self.base)
        for end, factor, word in ((self.low, 1 / (1 + step), "least"), (self.high, 1 + step, "largest")):
            if end and (on_it := np.abs(eigenvalues - end) <= NEAR * end).any():
                moved = np.where(on_it, factor * eigenvalues, eigenvalues)
                yield f"at its {word} eigenvalue, {amount(end)}", self._matrix(moved, U)


@lru_cache(maxsize=16)
def _above_the_diagonal(d: int) -> tuple[Indices, ...]:
    return np.triu_indices(d, 1)
