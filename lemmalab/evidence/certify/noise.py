"""Could rounding or overflow explain a violation? Each test watches lhs - rhs while something is disturbed."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext, suppress
from functools import partial
from typing import Any

import numpy as np

from lemmalab.arithmetic.containers import mapped
from lemmalab.arithmetic.interposers import Nudged, Widened, widened
from lemmalab.arithmetic.libraries import interposing
from lemmalab.arithmetic.rationals import short
from lemmalab.arithmetic.rounding import directed_modes, rounding
from lemmalab.claims.claim import Check
from lemmalab.claims.measurement import Mask, Measurement
from lemmalab.evidence.case import Inputs, measured
from lemmalab.maths import Array

LAST_DIGITS = 2.0**-48  # a relative move of about twenty roundings
MARGIN = 100  # a violation must be this many times the noise
NEIGHBOURS = 6
TURNS = 6
POSITIONS = np.sort(np.random.default_rng(0).uniform(-1, 1, 24)).tolist()  # along a line
HALVINGS, SMOOTH = 30, 1e-4  # a step that shrinks to this share of itself, in so many halvings, is no jump

Measure = Callable[[Inputs], Measurement | None]
Line = Callable[[float], Inputs]

_is_short = np.vectorize(lambda x: bool(np.isfinite(x)) and short(float(x)) is not None, otypes=[bool])


def moved(inputs: Inputs, direction: int, size: float, floor: float = 0, *, only_long: bool = False) -> Inputs:
    """Each real x moves by up to size·max(|x|, floor). Its own bits decide how far, so equal entries stay equal.

    With only_long, a number such as 0.5 or 1/3 stays, since it is the rounding of nothing else.
    """

    def move(x: Any) -> Any:
        bits = np.array(x, dtype=float, ndmin=1).view(np.uint64) + np.uint64(direction)
        for odd in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB, 0x9E3779B97F4A7C15):
            bits = (bits ^ (bits >> np.uint64(31))) * np.uint64(odd)
        step = size * np.maximum(np.abs(x), floor) * (bits / 2.0**63 - 1).reshape(np.shape(x))
        near = x + (np.where(_is_short(x), 0, step) if only_long else step)
        return near if isinstance(x, np.ndarray) else type(x)(near)

    return mapped(inputs, move)


def neighbours(inputs: Inputs, size: float, *, only_long: bool = False) -> Iterator[Inputs]:
    """In opposite pairs, so that they straddle any edge that the inputs lie on."""
    for direction, sign in itertools.product(range(NEIGHBOURS // 2), (1, -1)):
        with suppress(Exception):  # a model that has moved may be no model
            yield moved(inputs, direction, sign * size, only_long=only_long)


def input_noise(
    measure: Measure, inputs: Inputs, seen: Measurement, *, size: float = LAST_DIGITS, only_long: bool = False
) -> Array:
    """How far each entry moves when the inputs' last digits do.

    A drawn probability vector sums to 1 only to sixteen digits, so even an exact evaluation can mislead by this much.
    """
    return _spread(_excesses(measure, neighbours(inputs, size, only_long=only_long), seen), seen)


def rounding_noise(measure: Measure, inputs: Inputs, seen: Measurement, *, in_floats: bool) -> Array:
    """How far each entry moves when the libraries' results are a little off and, in floats, all else rounds up or down.

    This shows rounding that is flat in the inputs: (1 - cos x)/x² at 1e-9, or a ceiling at its step.
    """
    modes, rows = directed_modes() if in_floats else {}, []
    for direction, mixed in itertools.product((1, -1), (False, True)):
        mode = rounding(modes[direction]) if direction in modes else nullcontext()
        with mode:
            with interposing(Nudged(direction, mixed=mixed)):
                nudged = list(_excesses(measure, [inputs], seen))
            rows += nudged or list(_excesses(measure, [inputs], seen))  # a nudge may leave the function's domain
    return _spread(np.array(rows).reshape(len(rows), len(seen.excess)), seen)


def _spread(excesses: Array, seen: Measurement) -> Array:
    """An infinite violation has no noise for as long as it stays a violation."""
    is_infinite = np.isinf(seen.excess)
    finite = np.where(np.isfinite(excesses) & ~is_infinite, excesses, np.where(is_infinite, 0, seen.excess))
    with np.errstate(all="ignore"):
        spread = np.abs(finite - np.where(is_infinite, 0, seen.excess)).max(axis=0, initial=0)
    return np.where(is_infinite & (excesses <= 0).any(axis=0), np.inf, spread)


def zigzag_noise(
    measure: Measure, inputs: Inputs, seen: Measurement, entries: Mask, *, stop: Callable[[], bool]
) -> Array:
    """How far these entries zigzag along a line through the inputs, at any scale.

    A kink or a jump turns a few times at most, and a wave turns smoothly. Rounding jumps to and fro.
    """
    noise = np.zeros_like(seen.excess)
    if not entries.any():
        return noise
    # A large integer is a size only if the next one gives nearly the same sides. Otherwise it may be a seed.
    following = _excesses(measure, [_with_large_integers(inputs, lambda n: n + 1)], seen)
    are_sizes = bool(following.size) and np.allclose(following, seen.excess, rtol=0, atol=1e-4 * seen.size.max())

    def along(line: Line, t: float) -> Array:
        with suppress(Exception):  # a model that has moved may be no model
            return np.asarray(_excesses(measure, [line(t)], seen)[0])
        return np.full_like(noise, np.nan)

    for line in _lines(inputs, are_sizes):
        points = [(t, along(line, t)) for t in itertools.takewhile(lambda _: not stop(), POSITIONS)]
        points = [(t, excess) for t, excess in points if np.isfinite(excess).all()]
        steps = np.diff(np.reshape([excess for _, excess in points], (-1, len(noise))), axis=0)
        for entry in np.flatnonzero(entries).tolist():
            moves = steps[:, entry][steps[:, entry] != 0]
            turns = np.minimum(abs(moves[1:]), abs(moves[:-1]))[np.diff(np.sign(moves)) != 0]
            if len(turns) >= TURNS and (zigzag := np.sort(turns)[-TURNS]) > noise[entry]:
                rise, fall = steps[:, entry].argmax(), steps[:, entry].argmin()
                ends = ((points[i][0], points[i + 1][0]) for i in (rise, fall))
                matters = seen.excess[entry] <= MARGIN * zigzag
                if not (matters and all(_jump(partial(along, line), entry, *pair) < SMOOTH * zigzag for pair in ends)):
                    noise[entry] = zigzag
    return noise


def _jump(excesses: Callable[[float], Array], entry: int, left: float, right: float) -> float:
    """What is left of the entry's change between these points, on following the half that has more of it."""
    at_left, at_right = excesses(left)[entry], excesses(right)[entry]
    for _ in range(HALVINGS):
        at_middle = excesses(middle := (left + right) / 2)[entry]
        if abs(at_middle - at_left) > abs(at_right - at_middle):
            right, at_right = middle, at_middle
        else:
            left, at_left = middle, at_middle
    return float(abs(at_right - at_left))


def without_overflow(check: Check, inputs: Inputs) -> Measurement | None:
    """The sides with floats in place of NumPy's integers, if the function takes those and then gives something else."""
    with suppress(Exception):
        with interposing(Widened()):
            wide = measured(check, mapped(inputs, lambda x: x, widened))
        own = measured(check, inputs)
        if wide.lhs.shape == own.lhs.shape and not np.allclose([wide.lhs, wide.rhs], [own.lhs, own.rhs], 1e-6, 0):
            return wide
    return None


def _lines(inputs: Inputs, scale_integers: bool) -> Iterator[Line]:
    for size, floor in [*((size, 0) for size in (1e-13, 1e-10, 1e-7, 1e-5, 1e-3, 0.3)), (1e-13, 1), (1e-10, 1)]:
        yield lambda t, size=size, floor=floor: moved(inputs, 1, size * t, floor)  # type: ignore[misc]
    # The 1 + x or 1 + 1/n in a formula rounds in steps as large as x or 1/n themselves.
    yield lambda t: _scaled(inputs, 4 ** (t + 1), scale_integers)
    yield lambda t: _scaled(inputs, 4 ** -(t + 1), scale_integers)


def _scaled(inputs: Inputs, factor: float, scale_integers: bool) -> Inputs:
    """Its tiny reals, and perhaps its large integers."""

    def real(x: Any) -> Any:
        return x * np.where(np.abs(x) < 1e-9, factor, 1) if np.ndim(x) else x * (factor if abs(x) < 1e-9 else 1)

    return mapped(_with_large_integers(inputs, lambda n: round(n * factor) if scale_integers else n), real)


def _with_large_integers(inputs: Inputs, change: Callable[[int], int]) -> Inputs:
    """Those too large to be a count of steps."""
    return mapped(inputs, lambda x: x, lambda n: change(n) if type(n) is int and 1e6 < abs(n) < 1e300 else n)


def _excesses(measure: Measure, points: Iterable[Inputs], seen: Measurement) -> Array:
    """(points, entries), without the points where the function is undefined."""
    rows = []
    for point in points:
        with suppress(Exception):
            near = measure(point)
            if near and near.excess.shape == seen.excess.shape and not np.isnan(near.excess).any():
                rows.append(near.excess)
    return np.array(rows).reshape(len(rows), len(seen.excess))
