"""Balls and simplices."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from hypothesis import strategies as st

from lemmalab.arithmetic.rationals import spelled
from lemmalab.errors import InputError
from lemmalab.maths import Array
from lemmalab.spaces.base import (
    MAX_DRAWN_SIZE,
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
from lemmalab.spaces.draws import arrays_of, directions, magnitudes, numbers
from lemmalab.spaces.patterns import Part

ROOM_TO_TURN = 1.25  # a direction starts this far inside the cube of its coordinates


def balls(*, dimension: Size, radius: float = 1.0) -> "Ball":
    """Vectors of Euclidean norm at most the radius. They are often on the boundary, or tiny."""
    if not 0 < radius < math.inf:
        raise InputError(f"radius={radius} must be positive and finite")
    check_sizes(dimension=(dimension,))
    return Ball(dimension, float(radius))


def simplices(*, dimension: Size, min_entry: float = 0.0) -> "Simplex":
    """Probability vectors with this many entries. Entries are often equal, tiny, or as small as allowed."""
    check_sizes(dimension=(dimension,))
    most = MAX_DRAWN_SIZE if isinstance(dimension, str) else dimension
    if not 0 <= min_entry < 1 / most:
        raise InputError(f"min_entry={min_entry} must lie in [0, 1/{most})")
    return Simplex(dimension, float(min_entry))


@dataclass(frozen=True)
class Ball(Space):
    dimension: Size
    radius: float

    @property
    def sizes(self) -> tuple[Size]:
        return (self.dimension,)

    @cached_property
    def strategy(self) -> st.SearchStrategy[Array]:
        shares = st.one_of(st.just(1.0), numbers(0, 1), magnitudes(1e-4, 1))
        return self.of_any_shape(
            lambda d: st.builds(lambda share, unit: self.radius * share * unit, shares, directions(d))
        )

    def in_words(self) -> str:
        return f"of dimension {self.dimension} and norm at most {amount(self.radius)}"

    def chart(self, start: Array, *, zoom: bool) -> Chart:
        """A length, and a point of the cube [-1, 1]^d for the direction."""
        lengths = np.linalg.norm(start, axis=-1, keepdims=True)
        interval, n = Interval.about(lengths, 0, self.radius, zoom=zoom), lengths.size

        def values(points: Array) -> Array:
            turned = _unit_vectors(2 * points[:, n:].reshape(-1, *start.shape) - 1)
            return interval.at(points[:, :n]).reshape(-1, *lengths.shape) * turned

        direction = _unit_vectors(start)
        direction /= np.abs(direction).max(axis=-1, keepdims=True) * ROOM_TO_TURN
        origin = np.concatenate([interval.share(lengths), (direction.ravel() + 1) / 2])
        return Chart(origin, values, [Part(start.shape[:-1], 0), Part(start.shape, 0.5)])

    def blank(self, shape: tuple[int, ...]) -> Array:
        return np.zeros(shape)

    def rounded(self, value: Array, rounding: Rounding) -> Array | None:
        for near in (rounding(value), rounding(value * (1 - 1e-14), towards_zero=True)):
            if self.contains(near):
                return near
        return None

    def contains(self, value: Array) -> bool:
        return holds_exactly(lambda x, r: (x * x).sum(axis=-1) <= r * r, value, self.radius)

    def resized(self, sizes: Mapping[str | None, int]) -> "Ball":
        return replace(self, dimension=fixed_size(self.dimension, sizes))

    def beyond(self, value: Array, step: float) -> Iterator[tuple[str, Array]]:
        if (on_it := np.linalg.norm(value, axis=-1, keepdims=True) >= (1 - NEAR) * self.radius).any():
            yield f"at its largest norm, {amount(self.radius)}", np.where(on_it, (1 + step) * value, value)


@dataclass(frozen=True)
class Simplex(Space):
    dimension: Size
    min_entry: float

    @property
    def sizes(self) -> tuple[Size]:
        return (self.dimension,)

    @cached_property
    def strategy(self) -> st.SearchStrategy[Array]:
        kinds = st.sampled_from([st.integers(0, 9).map(float), numbers(0, 1), magnitudes(1e-12, 1)])
        return self.of_any_shape(lambda d: kinds.flatmap(lambda kind: arrays_of(kind, d)).map(self._normalised))

    def in_words(self) -> str:
        least = f" with entries of at least {amount(self.min_entry)}" if self.min_entry else ""
        return f"in the simplex of dimension {self.dimension}{least}"

    def _normalised(self, weights: Array) -> Array:
        weights = np.where(weights.any(axis=-1, keepdims=True), weights, 1)
        free = 1 - weights.shape[-1] * self.min_entry
        return np.asarray(self.min_entry + free * (weights / weights.sum(axis=-1, keepdims=True)))

    def chart(self, start: Array, *, zoom: bool) -> Chart:
        weights = np.maximum(start - self.min_entry, 0)
        weights /= np.maximum(weights.max(axis=-1, keepdims=True), 1e-300)
        interval = Interval.about(weights[weights > 0].min(initial=1), 0, 1, zoom=zoom)

        def values(points: Array) -> Array:
            return self._normalised(interval.at(points).reshape(-1, *start.shape))

        return Chart(interval.share(weights), values, [Part(start.shape, 0)])

    def blank(self, shape: tuple[int, ...]) -> Array:
        if shape[-1] * self.min_entry >= 1:
            raise InputError(f"{shape[-1]} entries of at least {amount(self.min_entry)} leave no probability vector")
        return np.full(shape, self.min_entry)

    def rounded(self, value: Array, rounding: Rounding) -> Array | None:
        """The largest entry takes up what the others leave."""
        near = np.maximum(rounding(value), self.min_entry)
        for row in near.reshape(-1, near.shape[-1]):
            top = row.argmax()
            row[top] = 1 - sum(map(spelled, np.delete(row, top).tolist()))
        return near if self.contains(near) else None

    def contains(self, value: Array) -> bool:
        return holds_exactly(lambda p, least: (p >= least).all(axis=-1) & (p.sum(axis=-1) == 1), value, self.min_entry)

    def resized(self, sizes: Mapping[str | None, int]) -> "Simplex":
        if isinstance(n := fixed_size(self.dimension, sizes), int) and n * self.min_entry >= 1:
            raise InputError(f"{self.dimension}={n} must be below 1/min_entry, which is {amount(1 / self.min_entry)}")
        return replace(self, dimension=n)

    def beyond(self, value: Array, step: float) -> Iterator[tuple[str, Array]]:
        if self.min_entry and (on_it := value <= (1 + NEAR) * self.min_entry).any():
            weights = np.where(on_it, value / (1 + step), value)
            yield f"at its least entry, {amount(self.min_entry)}", weights / weights.sum(axis=-1, keepdims=True)


def _unit_vectors(vectors: Array) -> Array:
    """The first axis stands in for a zero vector."""
    lengths = np.sqrt((vectors * vectors).sum(axis=-1, keepdims=True))
    if lengths.min() > 1e-150:
        return np.asarray(vectors / lengths)
    first_axis = np.eye(1, vectors.shape[-1])[0]
    return np.asarray(np.where(lengths > 1e-150, vectors / np.maximum(lengths, 1e-150), first_axis))
