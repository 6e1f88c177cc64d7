"""Structure in an array: which of its entries are equal, and random points of the unit cube that have such structure.

Counterexamples are seldom generic. They are sparse, periodic, constant on blocks, symmetric or of low rank.
"""

import math
from typing import NamedTuple

import numpy as np

from lemmalab.maths import Array, Indices


class Part(NamedTuple):
    """One array among the coordinates of a value."""

    shape: tuple[int, ...]
    zero: float  # the coordinate of an entry that is 0, or as near 0 as its space allows
    grain: float = 0  # if its entries are integers, a step of the coordinate below which none need be tried

    @property
    def size(self) -> int:
        return math.prod(self.shape)


def groups(shape: tuple[int, ...], rng: np.random.Generator, *, most: int) -> Indices:
    """A label from 0 for each entry, flattened. Entries with one label are to be equal, and there are few labels."""
    is_square = len(shape) > 1 and shape[-1] == shape[-2]
    if len(shape) > 1 and rng.random() < (0.6 if is_square else 0.15):
        labels = np.broadcast_to(_groups_of_a_matrix(shape[-2], shape[-1], rng), shape)
    else:
        labels, room = np.zeros(shape, dtype=np.int64), most
        for axis in rng.permutation(len(shape)):
            count = _few(min(shape[axis], room), rng)
            along = _groups_along(shape[axis], count, rng)
            labels, room = labels * count + along.reshape(-1, *[1] * (len(shape) - 1 - axis)), room // count
    distinct, numbered = np.unique(labels.ravel(), return_inverse=True)
    return numbered * min(most, len(distinct)) // max(len(distinct), 1)


def _few(n: int, rng: np.random.Generator) -> int:
    """How many groups to make of n entries."""
    return max(1, min(n, (1, 2, 2, 2, 3, 3, 4, int(rng.integers(1, n + 2)), n, n)[rng.integers(10)]))


def _groups_along(n: int, count: int, rng: np.random.Generator) -> Indices:
    places, kind = np.arange(n), rng.integers(6)
    if kind < 2 or count == n:
        return places % count
    if kind == 2:  # blocks that end anywhere
        return np.searchsorted(np.sort(rng.choice(n - 1, count - 1, replace=False)), places)
    if kind == 3:  # the same from both ends
        return np.asarray(np.minimum(places, n - 1 - places) * count // ((n + 1) // 2))
    if kind == 4:
        return rng.integers(count, size=n)
    # Blocks that grow geometrically from one end give a spike or a power law.
    ends = np.maximum(n ** (np.arange(count) / max(count - 1, 1)) + 0.5 if count > 1 else n, np.arange(1, count + 1))
    blocks: Indices = np.searchsorted(ends.astype(int), places, side="right")
    return blocks if rng.integers(2) else blocks[::-1]


def _groups_of_a_matrix(rows: int, columns: int, rng: np.random.Generator) -> Indices:
    i, j = np.indices((rows, columns))
    n = max(rows, columns)
    block = _groups_along(n, min(n, int(rng.integers(2, 4))), rng)
    kinds = (
        lambda: (j - i) % columns,  # circulant
        lambda: abs(j - i),  # symmetric, and constant along each diagonal
        lambda: np.minimum(i, j) * n + np.maximum(i, j),  # symmetric
        lambda: i % columns == j,  # unchanged by any permutation
        lambda: 2 * (block[i] * n + block[j]) + (i == j),  # unchanged by permutations within blocks
        lambda: np.clip(j - i, -2, 2),  # banded or triangular
    )
    return np.asarray(kinds[rng.integers(len(kinds))](), dtype=np.int64)


def levels(count: int, zero: float, rng: np.random.Generator) -> Array:
    """Coordinates that are generic, at the ends, mostly zero, of many magnitudes, or in order."""
    u, kind = rng.random(count), rng.integers(9)
    if kind == 0:
        return u.round()
    if kind == 1:
        return np.array([0, zero, 1])[rng.integers(3, size=count)]
    if kind == 2:
        return np.where(rng.random(count) * count < count ** rng.random(), u.round() if rng.integers(2) else u, zero)
    if kind == 3:
        return zero + (u - zero) * 10 ** -(rng.uniform(1, 8) * rng.random(count))
    if kind == 4:
        return zero + (np.sort(u) - zero)[:: rng.choice([1, -1])] * rng.uniform(0.5, 1) ** np.arange(count)
    return np.full(count, u[:1]) if kind == 5 and rng.integers(2) else u


def patterned(part: Part, rng: np.random.Generator) -> Array:
    """Random coordinates for one part, flattened."""
    kind, zero = rng.integers(8), part.zero
    if part.size < 3 or kind < 3:
        return levels(part.size, zero, rng)
    if kind == 3 and len(part.shape) > 1:  # of low rank, or nearly so
        rank, (*stack, rows, columns) = int(rng.integers(1, 3)), part.shape
        left = rng.random((*stack, rows, rank)) - zero
        right = left if rows == columns and rng.integers(2) else rng.random((*stack, columns, rank)) - zero
        product = (left @ right.swapaxes(-1, -2)).ravel()
        noise = rng.normal(size=part.size) * rng.integers(2) * 10 ** -rng.uniform(1, 6)
        return np.asarray((zero + product / abs(product).max() * max(zero, 1 - zero) + noise).clip(0, 1))
    labels = groups(part.shape, rng, most=part.size)
    return levels(int(labels.max()) + 1, zero, rng)[labels]
