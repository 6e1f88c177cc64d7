"""Could rounding explain a violation? Each test watches lhs - rhs while the inputs or the rounding are disturbed."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from lemmalab.arithmetic.containers import copied, mapped
from lemmalab.arithmetic.rounding import directed_modes, rounding
from lemmalab.claims.measurement import Mask, Measurement
from lemmalab.evidence.case import Inputs
from lemmalab.maths import Array

LAST_DIGITS = 2.0**-48  # a relative move of about twenty roundings
MARGIN = 100  # a violation must be this many times the noise
NEIGHBOURS = 6
TURNS = 6

Measure = Callable[[Inputs], Measurement | None]


def moved(inputs: Inputs, direction: int, size: float, floor: float = 0) -> Inputs:
    """Each real x moves by up to size·max(|x|, floor). Its own bits decide how far, so equal entries stay equal."""

    def move(x: Any) -> Any:
        bits = np.array(x, dtype=float, ndmin=1).view(np.uint64) + np.uint64(direction)
        for odd in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB, 0x9E3779B97F4A7C15):
            bits = (bits ^ (bits >> np.uint64(31))) * np.uint64(odd)
        near = x + size * np.maximum(np.abs(x), floor) * (bits / 2.0**63 - 1).reshape(np.shape(x))
        return near if isinstance(x, np.ndarray) else type(x)(near)

    return mapped(copied(inputs), move)


def neighbours(inputs: Inputs, size: float) -> Iterator[Inputs]:
    """In opposite pairs, so that they straddle any edge that the inputs lie on."""
    return (moved(inputs, direction, sign * size) for direction in range(NEIGHBOURS // 2) for sign in (1, -1))


def input_noise(measure: Measure, inputs: Inputs, seen: Measurement) -> Array:
    """How far each entry moves when the inputs' last digits do.

    A drawn probability vector sums to 1 only to sixteen digits, so even an exact evaluation can mislead by this much.
    """
    excesses = _excesses(measure, neighbours(inputs, LAST_DIGITS), seen)
    return np.asarray(np.ptp(excesses, axis=0)) if len(excesses) else np.zeros_like(seen.excess)


def float_noise(measure: Measure, inputs: Inputs, seen: Measurement) -> Array:
    """How far each entry zigzags along a line through the inputs, at any scale.

    A smooth function, a kink or a jump turns a few times at most. Rounding within the function turns at every step.
    """
    noise = np.zeros_like(seen.excess)
    # A large integer is a size only if the next one gives nearly the same sides. Otherwise it may be a seed.
    following = _excesses(measure, [_with_large_integers(inputs, lambda n: n + 1)], seen)
    are_sizes = bool(following.size) and np.allclose(following, seen.excess, rtol=0, atol=1e-4 * seen.size.max())
    for line in _lines(inputs, are_sizes):
        steps = np.diff(_excesses(measure, line, seen), axis=0)
        for entry in np.flatnonzero(seen.violated):
            moves = steps[:, entry][steps[:, entry] != 0]
            turns = np.minimum(abs(moves[1:]), abs(moves[:-1]))[np.diff(np.sign(moves)) != 0]
            if len(turns) >= TURNS:
                noise[entry] = max(noise[entry], np.sort(turns)[-TURNS])
    return noise


def decided_by_rounding(measure: Measure, inputs: Inputs, seen: Measurement) -> Mask:
    """The entries that hold when every operation rounds up, or down: ln(1 + x)/x at 1e-17, or a ceiling at its step."""
    vanishes = np.zeros_like(seen.violated)
    for mode in directed_modes():
        with suppress(Exception):
            with rounding(mode):
                other = measure(copied(inputs))
            if other and other.excess.shape == seen.excess.shape:
                vanishes |= np.isfinite(other.excess) & ~other.violated
    return seen.violated & vanishes


def _lines(inputs: Inputs, scale_integers: bool) -> Iterator[list[Inputs]]:
    positions = np.sort(np.random.default_rng(0).uniform(-1, 1, 24)).tolist()
    for size, floor in [*((size, 0) for size in (1e-13, 1e-10, 1e-7, 1e-5, 1e-3, 0.3)), (1e-13, 1), (1e-10, 1)]:
        yield [moved(inputs, 1, size * t, floor) for t in positions]
    # The 1 + x or 1 + 1/n in a formula rounds in steps as large as x or 1/n themselves.
    for factors in ([4 ** (t + 1) for t in positions], [4 ** -(t + 1) for t in positions]):
        yield [_scaled(inputs, factor, scale_integers) for factor in factors]


def _scaled(inputs: Inputs, factor: float, scale_integers: bool) -> Inputs:
    """Its tiny reals, and perhaps its large integers."""

    def real(x: Any) -> Any:
        return x * np.where(np.abs(x) < 1e-9, factor, 1) if np.ndim(x) else x * (factor if abs(x) < 1e-9 else 1)

    return mapped(_with_large_integers(inputs, lambda n: round(n * factor) if scale_integers else n), real)


def _with_large_integers(inputs: Inputs, change: Callable[[int], int]) -> Inputs:
    """Those too large to be a count of steps."""
    return mapped(copied(inputs), lambda x: x, lambda n: change(n) if type(n) is int and 1e6 < abs(n) < 1e300 else n)


def _excesses(measure: Measure, points: Iterable[Inputs], seen: Measurement) -> Array:
    """(points, entries), without the points where the function is undefined."""
    rows = []
    for point in points:
        with suppress(Exception):
            near = measure(point)
            if near and near.excess.shape == seen.excess.shape and np.isfinite(near.excess).all():
                rows.append(near.excess)
    return np.array(rows).reshape(len(rows), len(seen.excess))
