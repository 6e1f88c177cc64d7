"""Input spaces: how Hypothesis draws an input, and how an instance file spells it.

A size given by name, such as dimension="d", is drawn once for a case and shared by all of its inputs.
"""

import math
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from hypothesis import strategies as st

from lemmalab.claims.fields import Integer, Real, shaped
from lemmalab.errors import InputError
from lemmalab.maths import Array

__all__ = ["definite_matrices", "integers", "reals", "vector_sequences"]

MAX_ENTRIES = 500  # Hypothesis gives up on a case that takes many more draws
MAX_DRAWN_SIZE = 6  # of a size given by name


@dataclass(frozen=True)
class Space:
    strategy: st.SearchStrategy[Any]
    field: Any  # the type that reads a value from an instance file


def reals(low: float, high: float, *, shape: int | str | tuple[int | str, ...] = (), log: bool = False) -> Space:
    """Numbers in [low, high], or arrays of them. With log=True they spread over the orders of magnitude."""
    if not (low <= high and math.isfinite(high - low)):
        raise InputError(f"low={low} and high={high} must be finite, with low <= high")
    if log and low <= 0:
        raise InputError(f"low={low} must be positive when log=True")
    numbers = _magnitudes(low, high) if log else _numbers(low, high)
    sizes = shape if isinstance(shape, tuple) else (shape,)
    if not sizes:
        return Space(numbers, Real)
    _check_sizes(shape=sizes)
    shapes = st.tuples(*map(_sizes, sizes))
    return Space(shapes.flatmap(lambda drawn: arrays_of(numbers, *drawn)), Annotated[Array, shaped(*sizes)])


def integers(low: int, high: int) -> Space:
    """Whole numbers from low to high, both included."""
    if not (isinstance(low, int) and isinstance(high, int) and low <= high):
        raise InputError(f"low={low!r} and high={high!r} must be integers, with low <= high")
    return Space(st.integers(low, high), Integer)


def vector_sequences(*, dimension: int | str, max_norm: float = 1.0, max_length: int = 40) -> Space:
    """Arrays of shape (n, dimension), 1 ≤ n ≤ max_length, whose rows have norm at most max_norm.

    Rows are often on the boundary, tiny, or repeats of an earlier row.
    """
    if not 0 < max_norm < math.inf:
        raise InputError(f"max_norm={max_norm} must be positive and finite")
    _check_sizes(max_length=(max_length,), dimension=(max_length, dimension))

    @st.composite
    def sequences(draw: st.DrawFn) -> Array:
        d = draw(_sizes(dimension))
        norms = st.one_of(st.just(1.0), _numbers(0, 1), _magnitudes(1e-4, 1))
        rows: list[Array] = []
        for _ in range(draw(st.integers(1, max_length))):
            if rows and draw(st.integers(0, 3)) == 3:
                rows.append(draw(st.sampled_from(rows[:])))
            else:
                rows.append(max_norm * draw(norms) * draw(directions(d)))
        return np.array(rows)

    return Space(sequences(), Annotated[Array, shaped(None, dimension)])


def definite_matrices(*, dimension: int | str, min_eigenvalue: float = 1e-3, max_eigenvalue: float = 1e3) -> Space:
    """Symmetric matrices with eigenvalues between the two limits, in any basis."""
    if not 0 < min_eigenvalue <= max_eigenvalue < math.inf:
        raise InputError(f"min_eigenvalue={min_eigenvalue} must lie in (0, max_eigenvalue={max_eigenvalue}]")
    _check_sizes(dimension=(dimension, dimension))

    @st.composite
    def matrices(draw: st.DrawFn) -> Array:
        d = draw(_sizes(dimension))
        eigenvalues, U = draw(arrays_of(_magnitudes(min_eigenvalue, max_eigenvalue), d)), draw(rotations(d))
        matrix = (U * eigenvalues) @ U.T
        return np.asarray((matrix + matrix.T) / 2)

    return Space(matrices(), Annotated[Array, shaped(dimension, dimension)])


def arrays_of(entries: st.SearchStrategy[float], *shape: int) -> st.SearchStrategy[Array]:
    """Arrays whose every entry is its own draw. Hypothesis's NumPy strategy fills most of an array with one value."""
    n = math.prod(shape)
    return st.lists(entries, min_size=n, max_size=n).map(lambda flat: np.array(flat, dtype=float).reshape(shape))


def directions(d: int) -> st.SearchStrategy[Array]:
    """Unit vectors. They shrink to the first axis."""
    return arrays_of(st.integers(-9, 9), d).map(lambda v: v / np.linalg.norm(v) if v.any() else np.eye(d)[0])


def rotations(d: int) -> st.SearchStrategy[Array]:
    """Orthogonal matrices. They shrink to the identity."""
    return arrays_of(st.integers(-9, 9), d, d).map(lambda M: np.asarray(np.linalg.qr(M).Q, dtype=float))


def _numbers(low: float, high: float) -> st.SearchStrategy[float]:
    """Hypothesis's own floats crowd around 0, so two in three draws come from an even grid instead."""
    steps = st.tuples(st.integers(0, 20), st.integers(0, 49)).map(lambda pair: 50 * pair[0] + pair[1])
    coarse = st.integers(0, 20).map(lambda i: i / 20)
    grid = [shares.map(lambda x: min(low + x * (high - low), high)) for shares in (coarse, steps.map(_thousandths))]
    return st.one_of(*grid, st.floats(float(low), float(high))).map(float)


def _thousandths(n: int) -> float:
    return min(n, 1000) / 1000


def _magnitudes(low: float, high: float) -> st.SearchStrategy[float]:
    return _numbers(math.log10(low), math.log10(high)).map(lambda power: float(min(max(10**power, low), high)))


def _sizes(size: int | str) -> st.SearchStrategy[int]:
    return st.just(size) if isinstance(size, int) else st.shared(_NAMED_SIZES, key=("lemmalab size", size))


_NAMED_SIZES = st.integers(1, MAX_DRAWN_SIZE)


def _check_sizes(**shapes: tuple[int | str, ...]) -> None:
    for name, sizes in shapes.items():
        for size in sizes:
            if not (isinstance(size, str) or (isinstance(size, int) and size >= 1)):
                raise InputError(f"{name} has the size {size!r}; use a positive integer, or a name such as 'd'")
        entries = math.prod(MAX_DRAWN_SIZE if isinstance(size, str) else size for size in sizes)
        if entries > MAX_ENTRIES:
            raise InputError(f"{name} gives arrays of shape {sizes}; at most {MAX_ENTRIES} entries can be drawn")
